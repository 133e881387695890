from decimal import Decimal

import pytest

from states.products import PlanKind, Product
from states.reading import Intent, Topic
from tests.support.rules import read

CARDS = (
    Product("barco", "Passeio de barco no Tejo", "Lisboa", price=Decimal(100)),
    Product("tuk", "Tour de tuk-tuk por Alfama", "Lisboa", price=Decimal(80)),
    Product("fado", "Noite de fado com jantar", "Lisboa", price=Decimal(300)),
)


@pytest.mark.parametrize(
    ("text", "asks", "intent"),
    [
        ("bom dia, tudo bem?", "request", Intent.GREETING),
        ("blz", "request", Intent.REMARK),
        ("tchau", "request", Intent.GOODBYE),
        ("encerrar", "name", Intent.GOODBYE),
        ("kkkk", "request", Intent.REMARK),
        ("xuxuzento", "request", Intent.UNKNOWN),
        ("snorkel", "request", Intent.SEARCH),
        ("algo legal", "request", Intent.SEARCH),
        ("quanto custa o passeio de barco em Capri?", "request", Intent.SEARCH),
        ("mais opções", "request", Intent.MORE),
        ("tenta de novo", "request", Intent.RETRY),
        ("tem desconto?", "request", Intent.COMMERCIAL_DOUBT),
        ("o pdf não abre", "request", Intent.PROPOSAL_PROBLEM),
        ("recomeçar", "email", Intent.RESTART),
        ("quero cancelar", "name company", Intent.CANCEL),
        ("quero cancelar minha reserva 123456", "request", Intent.SIDE_QUESTION),
        ("não sei", "start_date", Intent.DONT_KNOW),
        ("prefiro não informar", "phone", Intent.REFUSE),
        ("quero falar com um atendente", "name company", Intent.PERSON),
        ("sim, quero falar com o especialista", "accept_offer", Intent.YES),
        ("sim, somos 3 adultos", "accept_offer", Intent.YES),
        ("Não, obrigado", "accept_offer", Intent.NO),
        ("não quero falar com especialista", "accept_offer", Intent.NO),
        ("não, quero passeio de barco", "accept_offer", Intent.SEARCH),
        ("pode seguir assim", "products", Intent.DONE),
        ("só isso", "products", Intent.DONE),
    ],
)
def test_intent(text, asks, intent):
    assert read(text, asks).intent is intent


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("você é um robô?", Topic.WHO_ARE_YOU),
        ("por que precisa disso?", Topic.WHY_MY_DATA),
        ("quanto custa?", Topic.PRICE),
        ("vocês parcelam?", Topic.PAYMENT),
        ("quanto tempo demora?", Topic.HOW_LONG),
        ("qual a capital da França?", Topic.OTHER),
    ],
)
def test_a_side_question_has_a_topic_and_no_values(text, topic):
    reading = read(text, "name phone")
    assert (reading.intent, reading.topic) == (Intent.SIDE_QUESTION, topic)
    assert reading.values.known() == {}


def test_a_quote_is_noted_beside_a_request_for_a_person():
    reading = read("quero falar com um vendedor para cotar Roma")
    assert (reading.intent, reading.plan) == (Intent.PERSON, PlanKind.QUOTE)


@pytest.mark.parametrize(
    ("text", "intent", "add", "remove"),
    [
        ("o primeiro e o terceiro", Intent.PICK, ("barco", "fado"), ()),
        ("adiciona o de barco", Intent.PICK, ("barco",), ()),
        ("tira o 2", Intent.PICK, (), ("tuk",)),
        ("todos menos o último", Intent.PICK, ("barco",), ()),
        ("o de fado e pode fechar", Intent.DONE, ("fado",), ()),
        ("adiciona um passeio de balão", Intent.SEARCH, (), ()),
        ("quero o do barco. pra 3", Intent.PICK, ("barco",), ()),
        ("quanto custa o segundo?", Intent.SIDE_QUESTION, (), ()),
        ("somos 2 adultos", Intent.INFORM, (), ()),
    ],
)
def test_picking_cards(text, intent, add, remove):
    reading = read(text, "products", shown=CARDS, chosen=CARDS[1:2])
    assert (reading.intent, reading.add, reading.remove) == (intent, add, remove)


@pytest.mark.parametrize(
    ("text", "language"),
    [("I want a boat tour in Lisbon", "en"), ("hola, quiero un tour en Lisboa", "es")],
)
def test_other_languages_are_named_and_still_searched(text, language):
    reading = read(text)
    assert (reading.language, reading.intent) == (language, Intent.SEARCH)
    assert reading.values.destination == "Lisboa"


def test_uncommon_words_that_gave_no_value_are_listed():
    assert read("ah, vamos no dia 10 de maio, obrigada", "start_date").unread == ()
    assert read("isso é com o Zebulão", "start_date").unread == ("Zebulão",)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("pode ser, quero muito ver o balão", Intent.YES),
        ("ok, é na Capadócia mesmo", Intent.YES),
        ("pode ser, mas em Roma", Intent.SEARCH),
        ("Tem show de tango em Buenos Aires?", Intent.SEARCH),
        ("ok, e mergulho?", Intent.SEARCH),
    ],
)
def test_only_the_request_on_offer_can_follow_a_weak_yes(text, intent):
    known = {"destination": "Capadócia", "product": "passeio de balão"}
    assert read(text, "accept_offer", **known).intent is intent


@pytest.mark.parametrize(
    ("text", "dropped", "given"),
    [
        ("tira Roma", ("Roma",), (None, ())),
        ("não vou mais a roma", ("Roma",), (None, ())),
        ("cancela Roma e Carrancas", ("Roma", "Carrancas"), (None, ())),
        ("troca Roma por Florença", ("Roma",), (None, ("Florença",))),
        ("esquece Paris, prefiro Lisboa", (), ("Lisboa", ())),
    ],
)
@pytest.mark.parametrize("asks", ["request", "name email"])
def test_a_place_is_dropped_or_replaced(text, asks, dropped, given):
    reading = read(text, asks, destination="Paris", extra_destinations=("Roma", "Carrancas"))
    assert (reading.dropped_places, reading.corrects) == (dropped, True)
    assert (reading.values.destination, reading.values.extra_destinations) == given


@pytest.mark.parametrize("text", ["só o barco, tira o fado", "tira o fado, vou só pra Lisboa"])
def test_a_removal_takes_out_only_what_it_names(text):
    assert read(text, "products", shown=CARDS, chosen=CARDS[::2]).remove == ("fado",)


def test_giving_up_a_day_keeps_the_place():
    assert read("não vou a Paris no dia 10", destination="Paris").dropped_places == ()


def test_an_ellipsis_follows_on_and_corrects_nothing():
    reading = read("e em Roma?", destination="Paris")
    assert (reading.follows_on, reading.corrects) == (True, False)
    assert reading.values.destination == "Roma"


@pytest.mark.parametrize("text", ["quero esse", "pode ser esse"])
def test_the_only_card_needs_no_name(text):
    assert read(text, shown=CARDS[:1]).add == ("barco",)


@pytest.mark.parametrize("text", ["meu guia não apareceu e quero reembolso"])
def test_a_complaint_about_a_booking_is_no_search(text):
    reading = read(text)
    assert reading.intent is Intent.SIDE_QUESTION
    assert (reading.values.product, reading.values.destination) == (None, None)
