"""Seeded properties that hold for any message."""

import random
import re
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.text import fold
from orchestrator.understanding.rules import vocabulary
from states.products import Product
from states.slots import SLOTS, Ask
from tests.support.rules import RULES, TODAY, read, values

MONTHS = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
PIECES = [
    ",",
    ",",
    ".",
    "?",
    "-",
    "/",
    ":",
    "(",
    ")",
    "+",
    "@",
    "0",
    "1",
    "2",
    "5",
    "10",
    "29",
    "31",
    "99",
    "2027",
    "9999",
    "0000",
    "1.250,50",
    "2,5",
    "10/05",
    "31/12/9999",
    "1º",
    "14h30",
    "R$",
    "mil",
    "dez",
    "um",
    "dois",
    "vinte",
    "e",
    "e",
    "de",
    "de",
    "dia",
    "em",
    "no",
    "para",
    "até",
    "não",
    "sim",
    "eu",
    "meu",
    "sou",
    "só",
    "mais",
    "ou",
    "digo",
    "volta",
    "maio",
    "natal",
    "páscoa",
    "sexta",
    "última",
    "quinta",
    "semana",
    "mês",
    "ano",
    "daqui",
    "hoje",
    "adultos",
    "crianças",
    "filhos",
    "casal",
    "anos",
    "pessoas",
    "Roma",
    "Itália",
    "rio",
    "ilha",
    "Xyz",
    "Ana",
    "Souza",
    "agência",
    "nome",
    "é",
    "Viagens",
    "cnpj",
    "reserva",
    "ana@example.com",
    "11987654321",
    "hotel",
    "passagem",
    "comprei",
    "transfer",
    "do",
    "aeroporto",
    "malas",
    "passeio",
    "show",
    "tira",
    "primeiro",
    "todos",
    "quero",
    "falar",
    "com",
    "atendente",
    "orçamento",
    "😊",
    "ß",
    "İ",
    "٣",
    "½",
]
CARDS = (Product("1", "Passeio de barco", "Roma"), Product("2", "Show", "Roma"))


def check(text, asks):
    found = read(text, asks, shown=CARDS, chosen=CARDS[:1]).values
    assert found.start_date is None or found.start_date >= TODAY
    assert found.phone is None or found.phone[-8:] in re.sub(r"\D", "", text)
    assert all(len(value or "") <= 80 for value in (found.name, found.email, found.company))
    assert all((count or 0) >= 0 for count in (found.adults, found.children, found.party_size))


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_telling_words_gives_sound_values(seed):
    chance = random.Random(seed)
    for _ in range(1500):
        text = " ".join(chance.choices(PIECES, k=chance.randint(1, 9)))
        check(text, " ".join(chance.sample(list(Ask), chance.randint(0, 3))))
        RULES.read_span(chance.choice(list(SLOTS)), text, TODAY)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(max_size=60), st.sampled_from(Ask))
def test_any_text_is_read_without_error(text, ask):
    check(text, ask)


def test_every_day_of_the_coming_year_reads_back():
    for ahead in range(365):
        day = TODAY + timedelta(days=ahead)
        month = MONTHS.split()[day.month - 1]
        for text in (f"{day:%d/%m}", f"{day.day} de {month}", f"dia {day.day} de {month[:3]}"):
            found = values(f"{text}, 2 adultos", "start_date travellers")
            assert found == {"start_date": day, "adults": 2}, text


@pytest.mark.parametrize("file", vocabulary.PHRASE_FILES)
def test_every_phrase_compiles_with_its_shorthand_expanded(file):
    for name in vocabulary.table(file):
        assert not re.search(r"\{(?![0-9])|[~@]", vocabulary.phrase(f"{file}.{name}").pattern), name


def test_fold_drops_case_and_accents():
    assert fold("São JOÃO d'Ávila, Ç e\u0301") == "sao joao d'avila, c e"
