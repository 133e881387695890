"""Messages that go back on an earlier value, or that give another than the one asked for."""

from datetime import date

import pytest

from states.reading import Intent
from states.slots import Why
from tests.support.rules import read, rejections, values

BOOKINGS = "flights_bought lodging_booked"
IDENTITY = "name email phone"
TRIP = {"destination": "Capadócia", "start_date": date(2027, 5, 10), "adults": 2, "children": 2}


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("não é dia 10, é dia 12", {"start_date": date(2027, 5, 12)}),
        ("a data certa é 15/06", {"start_date": date(2027, 6, 15)}),
        ("dia 15/06", {"start_date": date(2027, 6, 15)}),
        ("não é Capadócia, é Istambul", {"destination": "Istambul"}),
        ("Istambul, não Capadócia", {"destination": "Istambul"}),
        ("as crianças não vão mais", {"children": 0}),
        ("na verdade só adultos, 3", {"adults": 3, "children": 0}),
        ("reservas 111222 e 333444", {"booking_id": "111222, 333444"}),
        ("comprei dia 15/06", {"flights_bought": "yes"}),
        ("vou comprar amanhã", {"flights_bought": "no"}),
        ("tkt emitido, hoteis a cotar", {"flights_bought": "yes", "lodging_booked": "no"}),
        ("passagens compradinhas", {"flights_bought": "yes"}),
        ("ok", {}),
        ("beleza, obrigado!", {}),
    ],
)
def test_only_what_is_said_changes_while_bookings_are_due(text, changed):
    found = values(text, BOOKINGS, **TRIP)
    found.pop("destination_preposition", None)
    assert found == changed


@pytest.mark.parametrize("text", ["vou para Roma dia 10/05", "10/05", "é dia 10 de maio"])
def test_a_date_is_kept_during_identification(text):
    assert values(text, IDENTITY)["start_date"] == date(2027, 5, 10)


@pytest.mark.parametrize(
    ("text", "asks", "rejection"),
    [
        ("errei, meu telefone é 1234", BOOKINGS, ("phone", Why.INVALID)),
        ("DDD 21", "phone", ("phone", Why.NEEDS_NUMBER)),
        ("10/05, 0 adultos", "start_date travellers", ("travellers", Why.INVALID)),
    ],
)
def test_an_impossible_value_is_rejected_with_its_cause(text, asks, rejection):
    assert rejections(text, asks) == [rejection]


@pytest.mark.parametrize(
    ("refusal", "intent"),
    [("não vou passar meu telefone", Intent.REFUSE), ("não vou passar meu cpf", Intent.INFORM)],
)
def test_refusing_a_value_that_is_due_keeps_the_one_given(refusal, intent):
    reading = read(f"Meu e-mail é bia@example.com, mas {refusal}", IDENTITY)
    assert (reading.intent, reading.values.email) == (intent, "bia@example.com")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("não é para uma agência não, é pessoal", "viajante"),
        ("não sou de agência", "viajante"),
        ("pessoal, Isabela Freitas, 11 98181-7171", "viajante"),
        ("não é pessoal, é pra empresa", "agencia"),
        ("não é agência, é empresa", "agencia"),
    ],
)
def test_the_account_types_own_words_decide_it(text, kind):
    assert read(text, "account_type").values.account_type == kind


def test_a_town_is_never_the_product():
    assert (
        read("queria algo com motorista, passando por San Gimignano e Siena").values.product
        != "Siena"
    )


def test_a_mistyped_word_for_tours_is_no_product():
    assert read("ola qro ver pasieos em paris").values.product is None


def test_having_something_else_is_not_having_an_account():
    assert values("olha, tenho labirintite, preciso de ajuda", "has_account email") == {}


def test_an_unknown_name_is_read_beside_contacts_and_a_company():
    text = "Agência — Zuleide Kowalczyk, zk@example.com, 11 97654-3210, Rota Verde"
    found = values(text, "account_type")
    assert (found["name"], found["company"]) == ("Zuleide Kowalczyk", "Rota Verde")


def test_an_unknown_place_is_taken_as_written_and_is_unsure():
    reading = read("passeio de barco em xiririca")
    assert (reading.values.destination, reading.unsure) == ("Xiririca", ("destination",))


@pytest.mark.parametrize("thing", ["traslado executivo", "barco pequeno"])
def test_a_word_that_describes_the_product_is_no_traveller(thing):
    found = values(f"preciso de {thing} em Lisboa para três adultos")
    assert (found["product"], found["adults"], found.get("children")) == (thing, 3, None)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2028-23-set", date(2028, 9, 23)),
        ("dezasseis de junho", date(2027, 6, 16)),
        ("o total é 10.05 euros", None),
        ("tenho de 2 a 5 malas", None),
        ("o preço é US$ 8.11", None),
        ("de 6 a 12", date(2027, 1, 6)),
        ("são 3/4 do total", None),
        ("a idade vai de 6 a 12", None),
    ],
)
def test_numbers_are_a_day_only_when_they_name_one(text, day):
    assert read(text, "start_date").values.start_date == day


def test_an_initial_that_is_also_shorthand_stays_in_the_name():
    assert values("joyce n. camargo, j@example.com", IDENTITY)["name"] == "Joyce N. Camargo"


def test_somebodys_occasion_is_no_sure_destination():
    reading = read("cotação pro retiro da empresa")
    assert reading.values.destination is None or "destination" in reading.unsure


@pytest.mark.parametrize(
    ("text", "asks", "party"),
    [
        ("na verdade a volta é dia 20, e minha mãe vai junto", "confirm", {"adults": 3}),
        ("eu e um amigo, talvez a namorada dele", "travellers", {"adults": 2}),
        ("nós dois e quem sabe minha sogra", "travellers", {"adults": 2}),
        ("não são 2 crianças, são 25 alunos e 3 professores", "confirm", {"party_size": 28}),
        ("os alunos têm 15 e 16 anos", "travellers", {}),
    ],
)
def test_only_those_who_surely_go_are_counted(text, asks, party):
    found = values(text, asks, **(TRIP if asks == "confirm" else {}))
    assert {slot: found[slot] for slot in ("adults", "party_size") if slot in found} == party
    assert found.get("children") in (None, TRIP["children"] if asks == "confirm" else 0)


@pytest.mark.parametrize(
    "text",
    [
        "não é ingresso que eu quero. tem fotógrafo?",
        "quero um guia em Roma, ingresso eu já tenho",
        "em vez de ingresso quero um guia em Roma",
    ],
)
def test_a_refused_service_is_not_asked_for(text):
    assert "ticket" not in values(text).get("services", ())


def test_a_name_before_its_company_is_no_part_of_it():
    found = values("aqui é Patrícia da Viaje Bem Turismo, CNPJ 11.222.333/0001-81")
    assert (found["name"], found["company"]) == ("Patrícia", "Viaje Bem Turismo")
