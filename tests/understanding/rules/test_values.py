from datetime import date, time
from decimal import Decimal

import pytest

from orchestrator.understanding.rules import Rules
from orchestrator.understanding.rules.contact import (
    normalise_cnpj,
    normalise_email,
    normalise_phone,
)
from states.effects import Understand
from states.slots import Budget, Service, Why
from tests.support.rules import TODAY, read, rejections, values

IDENTITY = "name email phone company cnpj"
BOOKINGS = "flights_bought lodging_booked"


def test_an_opening_gives_everything_it_volunteers():
    reading = read("Passeio de balão na Capadócia em maio, 2 pessoas")
    assert reading.values.known() == {
        "destination": "Capadócia",
        "destination_preposition": "na",
        "period": "em maio",
        "party_size": 2,
        "product": "passeio de balão",
        "services": (Service.REGULAR_EXPERIENCE,),
    }
    assert (reading.rejected, reading.unread) == ((), ())


def test_one_unlabelled_line_gives_a_whole_identity():
    text = "Agência — Ana, ana@viajebem.com.br, 11 99999-0000, Viaje Bem, CNPJ 11.222.333/0001-81"
    assert values(text, "account_type") == {
        "account_type": "agencia",
        "name": "Ana",
        "email": "ana@viajebem.com.br",
        "phone": "5511999990000",
        "company": "Viaje Bem",
        "cnpj": "11222333000181",
    }


@pytest.mark.parametrize(
    ("text", "asks", "slot", "why"),
    [
        ("31/02", "start_date", "start_date", Why.INVALID),
        ("10/13/2027", "start_date", "start_date", Why.INVALID),
        ("10/05/2020", "start_date", "start_date", Why.PAST),
        ("páscoa de 2999", "start_date", "start_date", Why.INVALID),
        ("dia 10 de maio de 2020", "start_date", "start_date", Why.PAST),
        ("lia,prado@example.com", "email", "email", Why.INVALID),
        ("em maio", "start_date", "start_date", Why.NEEDS_DAY),
        ("no carnaval", "start_date", "start_date", Why.NEEDS_DAY),
        ("dia 10 ou 11 de maio", "start_date", "start_date", Why.AMBIGUOUS),
        ("2 adultos e crianças", "travellers", "travellers", Why.AMBIGUOUS),
        ("98765-4321", "phone", "phone", Why.NEEDS_AREA_CODE),
        ("11 98765-43210", "phone", "phone", Why.INVALID),
        ("ana@example", "email", "email", Why.INVALID),
        ("ana@gmail.con", "email", "email", Why.INVALID),
        ("a" * 70 + "@example.com", "email", "email", Why.TOO_LONG),
        ("11.222.333/0001-80", IDENTITY, "cnpj", Why.INVALID),
        ("11222333000180", IDENTITY, "cnpj", Why.INVALID),
        ("Maria " + "Albuquerque " * 7, "name", "name", Why.TOO_LONG),
        ("Horizonte " * 8 + "Viagens", "company", "company", Why.TOO_LONG),
    ],
)
def test_a_bad_value_is_rejected_with_its_reason(text, asks, slot, why):
    assert rejections(text, asks) == [(slot, why)]
    assert values(text, asks).keys() <= {"period"}


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("sim", IDENTITY),
        ("bom dia", IDENTITY),
        ("asdfgh", "name"),
        ("sou aposentada", "name"),
        ("Lisboa", "name phone"),
        ("cpf 123.456.789-09", "phone"),
        ("volto dia 20/05", "start_date"),
        ("eu e minha família", "travellers"),
        ("ainda não sei", "destination"),
        ("qual a moeda do Peru?", "request"),
        ("sou de Recife", "request"),
    ],
)
def test_words_that_settle_nothing_give_no_value(text, asks):
    assert values(text, asks) == {}


def test_where_a_phone_is_answered_from_is_no_destination():
    assert values("estou no Chile, +56 9 8765 4321", "phone") == {"phone": "56987654321"}


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("lia.d’avila@example.com", "email", "lia.d'avila@example.com"),
        ("SS Turismo Ltda", "company", "SS Turismo Ltda"),
        ("Sabará", "destination", "Sabará"),
        ("Santa Maria", "destination", "Santa Maria"),
        ("Alto Paraíso de Goiás", "destination", "Alto Paraíso de Goiás"),
        ("Dois Irmãos", "destination", "Dois Irmãos"),
        ("Domingos Martins", "destination", "Domingos Martins"),
    ],
)
def test_a_value_is_kept_as_it_was_written(text, slot, value):
    found = values(text, f"{slot} start_date travellers" if slot == "destination" else slot)
    assert found.items() - {("destination_preposition", "em")} == {(slot, value)}


@pytest.mark.parametrize(
    ("text", "asks", "slot"),
    [("31 8765-4321", "phone", "phone"), ("dia 15", "start_date", "start_date")],
)
def test_a_value_that_trip_completes_is_unsure(text, asks, slot):
    assert read(text, asks).unsure == (slot,)


def test_a_day_alone_belongs_to_the_month_already_said():
    assert values("dia 10", "start_date", period="em maio") == {"start_date": date(2027, 5, 10)}
    reading = read("na verdade é dia 12", BOOKINGS, start_date=date(2027, 5, 10))
    assert (reading.values.start_date, reading.corrects) == (date(2027, 5, 12), True)


def test_the_day_of_a_purchase_does_not_move_the_trip():
    found = values("vou comprar a passagem dia 10", BOOKINGS, start_date=date(2027, 5, 20))
    assert found == {"flights_bought": "no"}


def test_another_place_is_added_and_a_corrected_one_replaces():
    assert values("também Roma", "start_date", destination="Paris") == {
        "extra_destinations": ("Roma",)
    }
    assert read("na verdade é Roma", "start_date", destination="Paris").values.destination == "Roma"


def test_correcting_the_adults_keeps_the_children():
    assert values("na verdade são 3 adultos", BOOKINGS, adults=2, children=1) == {"adults": 3}


@pytest.mark.parametrize(
    ("text", "flights", "lodging"),
    [
        ("sim", "yes", None),
        ("sim e não", "yes", "no"),
        ("Não, Sim", "no", "yes"),
        ("só as passagens", "yes", "no"),
        ("falta só o hotel", "yes", "no"),
        ("nenhum dos dois", "no", "no"),
        ("passagem sim hotel nao", "yes", "no"),
        ("ja comprei passagem e hotel", "yes", "yes"),
        ("não comprei passagem nem hotel", "no", "no"),
        ("passagens compradas, hotel também", "yes", "yes"),
        ("hotel? ainda não", None, "no"),
        ("não sei", None, None),
    ],
)
def test_flights_and_lodging_are_told_apart(text, flights, lodging):
    found = read(text, BOOKINGS).values
    assert (found.flights_bought, found.lodging_booked) == (flights, lodging)


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("meu orçamento é R$ 5 mil", Budget("R$ 5 mil", Decimal(5000), "BRL")),
        ("temos uns 2.500,50 euros", Budget("uns 2.500,50 euros", Decimal("2500.50"), "EUR")),
        ("até R$ 300 por pessoa", Budget("até R$ 300 por pessoa", None, "BRL")),
        ("tenho entre 3 e 5 mil", Budget("entre 3 e 5 mil")),
        ("vi que custa R$ 300", None),
        (
            "posso gastar mil e duzentos e cinquenta reais",
            Budget("mil e duzentos e cinquenta reais", Decimal(1250), "BRL"),
        ),
        ("orçamento de R$ 1,5 milhão", Budget("R$ 1,5 milhão", Decimal(1_500_000), "BRL")),
        ("meu orçamento é 450.000 yen", Budget("450.000 yen", Decimal(450_000), "JPY")),
        ("meu orçamento é de 90 mil pesos", Budget("90 mil pesos")),
    ],
)
def test_a_budget_has_an_amount_only_when_one_figure_is_all_of_it(text, budget):
    reading = read(text)
    assert (reading.values.budget, reading.plan) == (budget, None)


def test_wishes_are_captured_when_volunteered():
    found = values("já tenho roteiro, quero guia privativo em Roma, meu pai é cadeirante")
    assert found["services"] == (Service.GUIDE,)
    assert (found["has_itinerary"], found["preference"]) == (True, "private")
    assert found["special_needs"] == "cadeirante"


def test_a_booking_id_is_not_also_a_phone():
    assert values("minha reserva é 11987654321") == {"booking_id": "11987654321"}


def test_a_transfer_gives_both_legs_and_the_bags():
    found = read(
        "transfer do aeroporto de Lisboa para o Hotel Avenida dia 10/05 às 14h30,"
        " volta dia 15/05 às 9h, 2 malas grandes e 1 de mão"
    ).values
    assert (found.outbound_from, found.outbound_to) == ("aeroporto de Lisboa", "Hotel Avenida")
    assert (found.return_from, found.return_to) == ("Hotel Avenida", "aeroporto de Lisboa")
    assert (found.outbound_date, found.outbound_time) == (date(2027, 5, 10), time(14, 30))
    assert (found.return_date, found.return_time) == (date(2027, 5, 15), time(9))
    assert (found.large_bags, found.small_bags) == (2, 1)


def test_a_tour_has_no_transfer_fields():
    found = values("passeio do hotel até o centro em Lisboa dia 10/05 às 9h, 2 malas grandes")
    assert not [slot for slot in found if slot.startswith(("outbound", "return", "large"))]


@pytest.mark.parametrize("typed", ["madri", "Madrid", "madird"])
def test_the_catalogues_spelling_wins(typed):
    reading = Rules(["Madrid"]).read(Understand(f"tour em {typed}"), TODAY)
    assert reading.values.destination == "Madrid"


def test_a_catalogue_place_that_is_an_everyday_word_needs_a_preposition():
    rules = Rules(["Sol"])
    assert rules.read(Understand("passeio ao pôr do sol"), TODAY).values.destination is None
    assert rules.read(Understand("passeio em Sol"), TODAY).values.destination == "Sol"


def test_pasted_text_reads_like_typed_text():
    assert values("Joa\u0303o\u00a0Sa\u0301\u200b, \u202a+55 11 98765\u20114321", "name phone") == {
        "name": "João Sá",
        "phone": "5511987654321",
    }


def test_identifiers_are_normalised_for_other_packages():
    assert normalise_email(" Ana@Example.COM ") == "ana@example.com"
    assert normalise_phone("(011) 98765-4321") == "5511987654321"
    assert normalise_cnpj("11.222.333/0001-81") == "11222333000181"
    assert normalise_email("ana") is None
    assert normalise_phone("0800 123 4567") is None
    assert normalise_cnpj("0" * 14) is None
