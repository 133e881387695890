"""Answers that come with remarks, corrections or dictation, and remarks that answer nothing."""

from datetime import date, time

import pytest

from states.reading import Intent
from states.slots import Why
from tests.support.rules import read, rejections, values

IDENTITY = "name email phone company cnpj"
BOOKINGS = "flights_bought lodging_booked"
CONTACT = "Ana Lima, ana@example.com, (11) 98765-4321"


@pytest.mark.parametrize(
    ("text", "has_account"),
    [
        ("oxe, tenho não visse", False),
        ("nem sabia que precisava de conta", False),
        ("ainda não cheguei a criar", False),
        ("tenho conta não lembro o email", True),
        ("tenho, não lembro a senha", True),
        ("não me recordo", None),
        ("pra que isso", None),
    ],
)
def test_a_denial_counts_only_when_it_is_about_the_account(text, has_account):
    assert read(text, "has_account email").values.has_account is has_account


def test_lacking_a_cnpj_does_not_make_an_agency_a_traveller():
    assert values("ainda não tenho cnpj", "cnpj", account_type="agencia") == {}


def test_a_dictated_line_gives_a_whole_contact():
    text = (
        "meu nome é caio lima vírgula meu email é caio ponto lima arroba example ponto com"
        " e meu telefone é trinta e um nove nove oito sete seis meia cinco quatro três"
    )
    assert values(text, "name email phone") == {
        "name": "Caio Lima",
        "email": "caio.lima@example.com",
        "phone": "5531998766543",
    }


def test_a_dictated_address_with_no_clear_beginning_is_asked_again():
    text = "lucia maria vaz arroba example ponto com"
    assert rejections(text, "email") == [("email", Why.INVALID)]


@pytest.mark.parametrize(
    ("rest", "company"),
    [
        ("mundo afora, CNPJ/MF nº 11.222.333/0001-81", "Mundo Afora"),
        ("Santa Clara, 12ABC34501DE35 (é dos novos, com letra)", "Santa Clara"),
        ("Viaje Bem, CNPJ 11222333000181. Eita, engasguei", "Viaje Bem"),
        ("cnpj 11222333000181, aguardo retorno", None),
    ],
)
def test_a_remark_is_no_company(rest, company):
    assert read(f"{CONTACT}, {rest}", IDENTITY).values.company == company


@pytest.mark.parametrize(
    ("text", "adults", "children"),
    [
        ("dia 2 de março, aniversário do meu filho, eu e minha esposa", 2, 0),
        ("1/12 com 7 noites, 5 amigos", 5, 0),
        ("vou com meu marido dia 3 de abril, eu e meu marido", 2, 0),
        ("5 de maio, eu (35 anos), marido (40) e filho (5)", 2, 1),
    ],
)
def test_only_those_who_surely_travel_are_counted(text, adults, children):
    found = read(text, "start_date travellers").values
    assert (found.adults, found.children or 0) == (adults, children)


@pytest.mark.parametrize(
    "text",
    ["uns 10 ou 12 adultos", "2 casais, cada um com 1 filho", "eu e meu xodó", "eu e 2 filhos"],
)
def test_a_party_that_could_be_counted_otherwise_is_unsure(text):
    assert "adults" in read(text, "travellers").unsure


def test_pupils_and_teachers_are_a_total():
    assert values("42 alunos e 4 professores", "travellers") == {"party_size": 46}


def test_a_day_of_an_unknown_month_is_not_put_in_this_one():
    assert rejections("dia 10 de marte", "start_date") == [("start_date", Why.INVALID)]


@pytest.mark.parametrize(
    ("text", "flights", "lodging"),
    [
        ("sim, hotel reservado", None, "yes"),
        ("sim, só o hotel", "no", "yes"),
        ("não, já achei e fechei a pousada", "no", "yes"),
        ("ainda não, hotel só depois de fechar os passeios", None, "no"),
        ("passagem sim, já paguei", "yes", None),
        ("passagem já tenho, preciso de ajuda com o transfer", "yes", None),
        ("já comprei tudo, só faltam os passeios", "yes", "yes"),
        ("a primeira sim, a segunda não", "yes", "no"),
        ("tô dirigindo, já respondo", None, None),
        ("o hotel tem estacionamento?", None, None),
    ],
)
def test_a_remark_or_a_question_books_nothing(text, flights, lodging):
    found = read(text, BOOKINGS).values
    assert (found.flights_bought, found.lodging_booked) == (flights, lodging)


def test_waiting_for_a_better_fare_is_an_answer_and_no_commercial_doubt():
    reading = read("to esperando baixar o preço da passagem", "flights_bought")
    assert (reading.intent, reading.values.flights_bought) == (Intent.INFORM, "no")


def test_yes_to_both_is_no_party_of_two():
    assert values("sim pros dois", BOOKINGS).keys() == set(BOOKINGS.split())


@pytest.mark.parametrize("text", ["ninguém é cadeirante", "não precisa ser privativo"])
def test_what_is_denied_or_does_not_matter_is_no_wish(text):
    assert values(text, BOOKINGS).keys().isdisjoint(("has_special_needs", "preference"))


def test_a_round_trip_in_jargon_gives_both_legs():
    found = read("transfer in/out aeroporto x hotel em Santiago 10/06 14h e 15/06 9h").values
    assert (found.outbound_from, found.return_from) == ("aeroporto", "hotel")
    assert (found.return_date, found.return_time) == (date(2027, 6, 15), time(9))


def test_a_route_may_name_its_end_first():
    found = read("transfer pro aeroporto de Lisboa saindo do hotel Tivoli às oito e meia").values
    assert (found.outbound_from, found.outbound_to) == ("hotel Tivoli", "aeroporto de Lisboa")
    assert found.outbound_time == time(8, 30)


def test_days_after_a_relative_are_not_her_age():
    found = values("eu e minha esposa, de 3 a 10 de maio", "start_date travellers")
    assert found == {"start_date": date(2027, 5, 3), "end_date": date(2027, 5, 10), "adults": 2}


def test_one_of_two_phones_is_unsure():
    assert read("21 98877-1100 e 21 2555-1100", "phone").unsure == ("phone",)


@pytest.mark.parametrize(
    ("text", "asks", "destination"),
    [
        ("sim, vamos pela Gol", BOOKINGS, None),
        ("passagem sim, vou ficar no Ibis", BOOKINGS, None),
        ("chego no Galeão dia 10 de maio", "start_date", None),
        ("dia 10 de maio, mas vou para Roma", "start_date", "Roma"),
    ],
)
def test_an_airline_or_a_hotel_in_an_answer_is_no_new_destination(text, asks, destination):
    assert read(text, asks, destination="Lisboa").values.destination == destination
