import random

import pytest
from stdnum import luhn
from stdnum.br import cnpj

from orchestrator.card_numbers import mask_card_numbers, without_card_numbers
from states.events import Action, ButtonPressed, CustomerWrote, FileAttached


def valid(prefix, length, rng=None):
    rng = rng or random.Random(prefix)
    body = prefix + "".join(rng.choices("0123456789", k=length - len(prefix) - 1))
    return body + luhn.calc_check_digit(body)


def grouped(number, sizes, gap):
    digits = iter(number)
    return gap.join("".join(next(digits) for _ in range(size)) for size in sizes)


BRANDS = {
    "visa": ("4", (4, 4, 4, 4)),
    "mastercard": ("55", (4, 4, 4, 4)),
    "mastercard 2": ("2221", (4, 4, 4, 4)),
    "elo": ("636368", (4, 4, 4, 4)),
    "elo 5": ("5067", (4, 4, 4, 4)),
    "hipercard": ("606282", (4, 4, 4, 4)),
    "hipercard 19": ("3841", (4, 4, 4, 4, 3)),
    "amex": ("37", (4, 6, 5)),
    "amex in fours": ("34", (4, 4, 4, 3)),
    "diners": ("36", (4, 6, 4)),
}


@pytest.mark.parametrize("gap", ["", " ", "-", ".", "  ", " - ", "\xa0", "\n", "–"])
@pytest.mark.parametrize("brand", BRANDS)
def test_a_card_keeps_only_its_last_four_digits(brand, gap):
    prefix, sizes = BRANDS[brand]
    number = valid(prefix, sum(sizes))
    masked = mask_card_numbers(f"segue {grouped(number, sizes, gap)}, obrigada")
    assert masked == f"segue [cartão final {number[-4:]}], obrigada"


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "{} 12/28",
        "somos 2 {}",
        "11 99999-0000 {}",
        "em 10/05/2026 {} 2 adultos",
        "cartao{}",
        "CARTÃO:{}.",
        "pode cobrar a reserva {}",
        "reserva 123456, nº {} validade 12/28",
        "({})",
        "meu telefone é 11 99999-0000 e {}",
        "CPF 123.456.789-09 {}",
        "reserva para o dia 10, usa o {}",
        "pode fazer a reserva com este: {}",
    ],
)
@pytest.mark.parametrize(
    "card", ["4111 1111 1111 1111", "4111111111111111", "４１１１" + "１" * 12]
)
def test_the_text_around_a_card_is_kept(template, card):
    assert mask_card_numbers(template.format(card)) == template.format("[cartão final 1111]")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4111111111111111 5555555555554444", "[cartão final 1111] [cartão final 4444]"),
        ("4111 1111 1111 1111 5555 5555 5555 4444", "[cartão final 1111] [cartão final 4444]"),
        ("cartão 41 11 11 11 11 11 11 11", "cartão [cartão final 1111]"),
        ("cartão 41111111 11111111", "cartão [cartão final 1111]"),
        ("visa 4222222222222", "visa [cartão final 2222]"),
        ("meu cartão é 4111 1111 1111 1112", "meu cartão é [cartão final 1112]"),
        ("CVV: 123 e código de segurança 4567", "CVV: *** e código de segurança ***"),
    ],
)
def test_several_oddly_grouped_or_mistyped_cards_and_security_codes(text, masked):
    assert mask_card_numbers(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "4111 1111 1111 1112",
        "reserva 4111111111111111",
        "localizador nº 5555555555554444",
        "o número da reserva é o 4111111111111111",
        "reservas 111222 e 4111111111111111",
        "IF-4111111111111111",
        "#4111111111111111",
        "https://example.com/p/4111111111111111",
        "5555-5555 5555-4444",
        f"+{valid('49', 13)}",
        valid("44", 13),
        f"cartão CNPJ {valid('36', 14)}",
        "IMG_20260302_101500123.jpg",
    ],
)
def test_numbers_that_only_look_like_cards_are_kept(text):
    assert mask_card_numbers(text) == text


def test_phones_documents_dates_and_bookings_are_never_masked_even_side_by_side():
    rng = random.Random(5)

    def digits(count):
        return "".join(rng.choices("0123456789", k=count))

    def company():
        root = rng.choice(["30", "36", "38", "41", "55"]) + digits(6) + "0001"
        return root + cnpj.calc_check_digits(root)

    kinds = [
        lambda: f"55{rng.randint(11, 99)}9{digits(8)}",
        lambda: f"+55 {rng.randint(11, 99)} 9{digits(4)}-{digits(4)}",
        lambda: f"{rng.randint(11, 99)} 9 {digits(4)} {digits(4)}",
        lambda: f"({rng.randint(11, 99)}) 3{digits(3)}-{digits(4)}",
        company,
        lambda: cnpj.format(company()),
        lambda: digits(11),
        lambda: f"{digits(3)}.{digits(3)}.{digits(3)}-{digits(2)}",
        lambda: f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/2026",
        lambda: f"{rng.randint(1, 28):02}{rng.randint(1, 12):02}2026",
        lambda: f"reserva {digits(rng.randint(5, 19))}",
    ]
    for _ in range(5000):
        text = rng.choice([" ", ", ", "\n", " - "]).join(k() for k in rng.choices(kinds, k=3))
        assert mask_card_numbers(text) == text


def test_masking_any_digits_twice_changes_nothing_more():
    rng = random.Random(7)
    for _ in range(500):
        parts = [valid("4", 16, rng), "4111 ", "1111", " ", "-", "x", "cartão ", "٤", "12/28"]
        once = mask_card_numbers(" ".join(rng.choices(parts, k=8)))
        assert parts[0] not in once
        assert mask_card_numbers(once) == once


def test_messages_and_file_names_are_masked_and_buttons_are_not():
    card, mask = "4111111111111111", "[cartão final 1111]"
    assert without_card_numbers(CustomerWrote(card)) == CustomerWrote(mask)
    masked = without_card_numbers(FileAttached(f"foto_{card}.png", "image/png"))
    assert masked == FileAttached(f"foto_{mask}.png", "image/png")
    assert without_card_numbers(ButtonPressed(Action.ADD, card)).value == card


@pytest.mark.parametrize(
    "text",
    [
        "o cvv dele é 737",
        "cod seg 737",
        "cvv 737/validade 12/29",
        "[cvv 737]",
        "Cód. de segurança do cartão: 7371",
        "os 3 dígitos de trás são 737",
        "código do verso 737",
        "4111111111111111 12/29 737",
        "4111 1111 1111 1111, validade 12/2029, cód 737",
        "4111111111111111 737 12/29",
    ],
)
def test_a_security_code_is_masked_by_its_name_or_its_place(text):
    masked = mask_card_numbers(text)
    assert "***" in masked
    assert "737" not in masked


@pytest.mark.parametrize(
    "text", ["código 737", "o cod segue igual, voo 737", "4111111111111111, 737 reais"]
)
def test_another_figure_is_no_security_code(text):
    assert "737" in mask_card_numbers(text)
