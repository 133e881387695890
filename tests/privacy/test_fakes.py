import random
import re

import pytest
from stdnum.br import cnpj, cpf

from orchestrator.privacy.fakes import Fakes
from orchestrator.understanding.rules.contact import normalise_email, normalise_phone
from states.slots import Slots

CUSTOMER = Slots(
    name="Jandira Conceição dos Porto",
    email="jandira@viajebem.com.br",
    phone="5511987654321",
    company="Viaje Bem",
    cnpj="11222333000181",
    booking_id="AB-4471",
)


@pytest.fixture
def fakes():
    return Fakes([CUSTOMER], keep=["Porto", "João Pessoa"])


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("aqui é a JANDIRA", "jandira"),
        ("jandira conceicao dos porto", "conceicao|porto"),
        ("rg_jandira.pdf", "jandira"),
        ("meu marido Ricardo Zanzibarov vai junto", "ricardo|zanzibarov"),
        ("minha filha julia oliveira", "julia|oliveira"),
        ("fale com a Sra. Xênia Kowalski", "xênia|kowalski"),
        ("sou da viaje bem", "viaje"),
        ("escreve pra Outro.Nome+x@empresa.com.br", "outro|empresa"),
        ("fulano arroba firma ponto com", "fulano|firma"),
        ("instagram.com/perfil.dela", "perfil"),
        ("zap (11) 9 8765-4321", "765|4321"),
        ("11987654321 2 adultos", "765|4321"),
        ("liga +351 912 345 678", "345|678"),
        ("3456-7890 ou 21 99812-3344", "456|7890|812|3344"),
        ("cnpj11222333000181", "222333"),
        ("CNPJ 7k.2tr.p9a/0001-71", "2tr"),
        ("cpf 529.982.247-25 ou 52998224725", "247"),
        ("a reserva é ab-4471", "4471"),
    ],
)
def test_details_are_replaced_however_they_are_typed(fakes, text, secret):
    assert not re.search(secret, fakes.text(text), re.IGNORECASE)


@pytest.mark.parametrize(
    "text",
    [
        "Quero ir ao Porto e a João Pessoa em março, ou a São Paulo",
        "de 10-05-2026 a 2026-05-20, 2 adultos, até R$ 15.000,00",
        "Preciso de um transfer às 10:30 no dia 10/05/2026",
        "Pode ser, obrigada! Ainda não comprei as passagens.",
    ],
)
def test_the_rest_stays(fakes, text):
    assert fakes.text(text) == text


def test_a_value_gets_the_same_fake_everywhere(fakes):
    slots = fakes.slots(CUSTOMER)
    assert fakes.text("Oi, Jandira!") == f"Oi, {slots.name.split()[0]}!"
    assert fakes.text("JANDIRA@viajebem.com.br") == slots.email == normalise_email(slots.email)
    assert normalise_phone(fakes.text("(11) 98765-4321")) == slots.phone
    assert cnpj.compact(fakes.text("11.222.333/0001-81")) == slots.cnpj
    assert fakes.text("VIAJE BEM") == slots.company
    assert fakes.text("outra@viajebem.com.br") != slots.email


def test_what_was_valid_stays_valid_and_what_was_not_stays_invalid(fakes):
    chance = random.Random(4)
    for _ in range(200):
        start = chance.choice(["11 9", "21 9", "(31) 3", "48 2", "9", "20 9"])
        rest = (
            chance.randrange(10**7, 10**8) if start[-1] == "9" else chance.randrange(10**6, 10**7)
        )
        phone = f"{start}{rest}"
        assert bool(normalise_phone(fakes.text(phone))) == bool(normalise_phone(phone)), phone
        base = f"{chance.randrange(10**8):08}0001"
        code = cnpj.format(base + chance.choice([cnpj.calc_check_digits(base), "00"]))
        assert cnpj.is_valid(fakes.text(code)) == cnpj.is_valid(code)
    assert cpf.is_valid(fakes.text("529.982.247-25"))
    assert normalise_email(fakes.text("ana@viajebem")) is None
