"""The customers' behaviour, against a scripted Trip."""

from datetime import date

import pytest

from orchestrator.evaluation.actor import MOST_ANSWERS, Actor
from orchestrator.evaluation.confirming import View
from orchestrator.evaluation.customers import Customer
from orchestrator.evaluation.plain import PHRASES, plainly
from orchestrator.evaluation.ways import Way
from states.slots import AccountType, Ask, Booked, Slots

CASE = {
    "Tipo_registro_conta__c": "B2C",
    "Nome__c": "Ana Lúcia",
    "SuppliedEmail": "ana@example.com",
    "SuppliedPhone": "5511999990000",
    "Destino__c": ["Lisboa", "Lisbon"],
    "Data_da_Viagem__c": "2027-05-10",
    "Quantidade_de_adultos__c": 2,
    "Quantidade_de_crian_as__c": 1,
    "Ja_comprou_as_passagens__c": "Sim",
    "J_comprou_a_hospedagem__c": "Não",
}
IDENTITY = ["has_account email", "account_type", "name email phone"]
M1 = [
    "accept_offer",
    *IDENTITY,
    "destination start_date travellers",
    "flights_bought lodging_booked",
]
ANSWERS = ["ACCEPT_OFFER", "HAS_ACCOUNT", "ACCOUNT_TYPE", "NAME, EMAIL, PHONE"]
ANSWERS += ["DESTINATION, START_DATE, TRAVELLERS", "FLIGHTS_BOUGHT, LODGING_BOOKED"]


def customer(reason="produto_nao_encontrado", case=CASE, **keys):
    """Each `says` phrase is its ask, in capitals."""
    says = {ask: ask.upper() for question in M1 for ask in question.split()}
    basics = {"id": "ana", "today": "2027-01-11", "opening": "oi", "says": says}
    return Customer.model_validate(basics | {"expect": {"reason": reason, "case": case}} | keys)


def opened(way=Way.COOPERATIVE, **keys):
    actor = Actor(customer(**keys), way)
    assert say(actor, "request") == ["oi"]
    return actor


def say(actor, *questions):
    return [actor.reply(View(tuple(map(Ask, question.split())))) for question in questions]


def until_answered(actor, questions):
    """The messages sent at each question, by a Trip that repeats it until it is answered."""
    sent = []
    for question in questions:
        sent.append(say(actor, question))
        while not sent[-1][-1].startswith(question.split()[0].upper()):
            sent[-1] += say(actor, question)
    return sent


def confirm(actor, **values):
    return actor.reply(View((Ask.CONFIRM,), Slots(**values), {slot: slot for slot in values}))


def test_a_cooperative_customer_answers_each_question_once():
    actor = opened(asides=["aceita pix?"], pieces={"name": ["a", "b"]})
    assert say(actor, *M1) == ANSWERS
    assert (actor.repeats, actor.disturbed) == (0, False)


@pytest.mark.parametrize(("reason", "questions"), [("orcamento", M1), ("pedido_humano", IDENTITY)])
def test_asides_come_before_three_answers_and_cause_no_repeat(reason, questions):
    actor = opened(Way.QUESTIONS, reason=reason, asides=["a?", "b?", "c?"])
    sent = until_answered(actor, questions)
    assert sorted(messages[:-1] for messages in sent if messages[:-1]) == [["a?"], ["b?"], ["c?"]]
    assert (actor.repeats, actor.disturbed) == (0, True)


def test_stalls_are_seeded_spread_and_sometimes_doubled():
    def played():
        return [until_answered(opened(Way.STALLING, id=id), M1) for id in range(30)]

    runs = played()
    assert runs == played()
    assert {len(messages) - 1 for sent in runs for messages in sent} == {0, 1, 2}
    assert all(any(sent[number][:-1] for sent in runs) for number in range(len(M1)))
    assert {text for sent in runs for each in sent for text in each[:-1]} <= {*PHRASES["stalls"]}


def test_after_an_aside_it_answers_what_is_then_asked_or_else_what_was_pending():
    keys = {"reason": "pedido_humano", "asides": ["a?"] * 3}
    assert say(opened(Way.QUESTIONS, **keys), "has_account", "") == ["a?", "HAS_ACCOUNT"]
    actor = opened(Way.QUESTIONS, **keys)
    assert say(actor, "has_account", "request") == ["a?", "quero falar com um atendente"]
    assert actor.repeats == 1


def test_split_answers_are_all_sent_whatever_trip_replies():
    actor = opened(Way.SPLIT, pieces={"name": ["Ana", "Lúcia"]})
    sent = say(actor, "name email phone", "request", "confirm", "")
    assert (sent, actor.repeats) == (["Ana", "Lúcia", "EMAIL", "PHONE"], 0)
    assert say(actor, "name email") == ["meu nome é Ana Lúcia, meu e-mail é ana@example.com"]
    assert actor.repeats == 1


def correcting(ask, **keys):
    return opened(Way.CORRECTIONS, correction={"ask": ask, "first": "x", "then": "y"}, **keys)


def test_a_correction_is_the_very_next_message():
    actor = correcting("email")
    assert say(actor, *M1[:4], M1[4], M1[4]) == [*ANSWERS[:3], "NAME, x, PHONE", "y", ANSWERS[4]]
    assert (actor.repeats, actor.disturbed) == (0, True)


def test_a_mistake_that_would_open_the_handoff_goes_alone():
    assert say(correcting("flights_bought"), *M1, "", "")[-3:] == ["x", "y", "LODGING_BOOKED"]
    actor = correcting("phone", reason="pedido_humano")
    assert say(actor, *IDENTITY, "", "")[-3:] == ["x", "y", "NAME, EMAIL"]


def test_a_mistake_in_the_only_value_left_is_corrected_in_the_same_message():
    known = Slots(account_type=AccountType.TRAVELLER, name="Ana", email="ana@example.com")
    assert correcting("phone", reason="pedido_humano").reply(View((Ask.PHONE,), known)) == "x, y"


def test_a_correction_whose_ask_is_never_put_is_not_played():
    actor = correcting("company")
    assert (say(actor, *M1), actor.disturbed) == (ANSWERS, False)


@pytest.mark.parametrize("ask", [ask for ask in PHRASES["corrections"] if ask != "company"])
def test_a_correction_is_invented_from_the_expected_case(ask):
    first, then = say(opened(Way.CORRECTIONS, says={ask: "usual"}), ask, "")
    right = plainly(customer(), Ask(ask))
    assert first not in (right, "usual")
    assert right.split(" é ")[-1] in then


def test_no_correction_is_invented_for_what_the_opening_gave():
    for id in range(10):
        actor = opened(Way.CORRECTIONS, id=id, says={"destination": "d", "start_date": "s"})
        assert actor.reply(View((Ask.START_DATE,), Slots(destination="Lisboa"))) != "s"


def test_asked_again_it_speaks_plainly():
    actor = opened(plain={"destination": "Lisboa mesmo"})
    say(actor, *M1)
    assert say(actor, *M1, "request") == [
        "sim",
        "HAS_ACCOUNT",
        "pessoal",
        "meu nome é Ana Lúcia, meu e-mail é ana@example.com, meu telefone é (11) 99999-0000",
        "Lisboa mesmo, 10/05/2027, 2 adultos e 1 criança",
        "passagens compradas, não reservei a hospedagem",
        "quero um passeio em Lisboa",
    ]
    assert actor.repeats == 7


def test_it_stops_with_no_answer_or_after_too_many():
    actor = opened()
    assert (say(actor, "cnpj"), actor.is_tired) == ([None], False)
    assert say(actor, *["name"] * (MOST_ANSWERS + 1)).count(None) == 1
    assert actor.is_tired


def test_right_values_are_confirmed():
    actor = opened()
    values = {"name": "ANA LUCIA", "destination": "lisbon", "start_date": date(2027, 5, 10)}
    assert confirm(actor, **values, flights_bought=Booked.YES, party_size=3, product="x") == "sim"
    assert actor.repeats == 0


def test_wrong_values_are_restated():
    actor = opened(case=CASE | {"Quantidade_de_crian_as__c": 0})
    reply = confirm(actor, name="Ana Lúcia", start_date=date(2027, 10, 5), adults=3, children=1)
    assert reply == "não, a data é 10/05/2027, vamos em 2 adultos e nenhuma criança"
    assert actor.repeats == 1


def test_it_gives_the_value_that_trip_offers_to_go_without():
    actor = opened()
    say(actor, "destination start_date")
    assert (confirm(actor, destination="Lisboa"), actor.repeats) == ("10/05/2027", 1)


def test_a_value_that_was_only_put_off_is_given_and_is_no_repeat():
    actor = opened(Way.QUESTIONS, asides=["a?"] * 3)
    assert say(actor, "start_date") == ["a?"]
    assert (confirm(actor), actor.repeats) == ("10/05/2027", 0)
    assert (confirm(actor), actor.repeats) == ("10/05/2027", 1)
