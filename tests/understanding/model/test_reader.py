"""A scripted model beside the real local reader, parsers and resolver."""

import json
import random
from datetime import date
from importlib.resources import files

import pytest

from orchestrator.text import fold
from orchestrator.understanding.model.completer import ModelFailed
from orchestrator.understanding.model.reader import ModelReader
from orchestrator.understanding.parts import Act, Mark
from states.conversation import Exchange
from states.effects import Understand
from states.products import Product
from states.reading import Intent
from states.slots import Ask, Slots, Source, Why
from tests.support.model_servers import ScriptedModel
from tests.support.rules import RULES, TODAY

PROMPT = files("prompts").joinpath("understand.md").read_text("utf-8")


def part(act, words, *values):
    marks = [dict(zip(("mark", "words", "means"), value, strict=False)) for value in values]
    return {"act": act, "words": words, "values": marks}


async def understand(text, asks, *parts, summary="", **known):
    request = Understand(text, tuple(map(Ask, asks.split())), Slots(**known))
    model = ScriptedModel({"parts": parts, "summary": summary})
    return await ModelReader(RULES, model).understand(request, TODAY)


def prompt_examples():
    lines = PROMPT.partition("Examples:")[2].split("\n")
    objects = [json.loads(line) for line in lines if line]
    return list(zip(objects[::2], objects[1::2], strict=True))


def products(listed):
    return tuple(Product(id_, name, "Paris") for id_, name in listed.items())


MEANT = [
    (Intent.SEARCH, {"product": "voar de balão", "destination": "Capadócia"}, {}),
    (Intent.YES, {}, {}),
    (Intent.INFORM, {"name": "Iracema Valadão"}, {}),
    (Intent.INFORM, {"start_date": date(2027, 4, 20), "adults": 2, "children": 1}, {}),
    (Intent.INFORM, {"start_date": date(2027, 5, 12), "flights_bought": "yes"}, {"corrects": True}),
    (Intent.PICK, {}, {"add": ("p2",), "remove": ("p1",)}),
]


@pytest.mark.parametrize(("example", "meant"), list(zip(prompt_examples(), MEANT, strict=True)))
async def test_each_example_in_the_prompt_gives_what_it_means(example, meant):
    (facts, answer), (intent, values, others) = example, meant
    known = {name: date.fromisoformat(day) for name, day in facts.get("known", {}).items()}
    request = Understand(
        facts["message"],
        tuple(map(Ask, facts["asked"])),
        Slots(**known),
        products(facts.get("cards", {})),
        products(facts.get("selection", {})),
    )
    reading = await ModelReader(RULES, ScriptedModel(answer)).understand(request, TODAY)
    found = reading.values.without(("destination_preposition", "services")).known()
    assert (reading.intent, found) == (intent, values)
    assert {name: getattr(reading, name) for name in others} == others
    assert reading.summary == (answer["summary"] or None)


def test_the_prompt_explains_every_act_and_mark():
    instructions = (
        PROMPT.partition("Examples:")[0] + files("prompts").joinpath("shop.md").read_text()
    )
    assert [name for name in (*Act, *Mark) if name not in instructions] == []


async def test_the_model_needs_no_cue_word():
    text = "desde a pia batismal respondo por Iracema Valadão"
    reading = await understand(text, "name", part("inform", text, ("name", "iracema valadao")))
    assert (reading.values.name, reading.source) == ("Iracema Valadão", Source.MODEL)


async def test_the_model_answers_a_closed_question_that_the_local_reader_cannot():
    text = "o pássaro de aço é assunto encerrado"
    reading = await understand(text, "flights_bought", part("flights_yes", text))
    assert reading.values.flights_bought == "yes"


async def test_what_the_model_works_out_is_unsure():
    text = "dois dias antes do dia do padroeiro, que é 19 de março"
    marked = ("date", "dois dias antes do dia do padroeiro", "2027-03-17")
    reading = await understand(text, "start_date", part("inform", text, marked))
    assert (reading.values.start_date, reading.unsure) == (date(2027, 3, 17), ("start_date",))


async def test_a_parsers_plain_reading_outranks_the_models_arithmetic():
    text = "pois então, marca 10/05 pra gente embarcar feliz"
    marked = ("date", "10/05", "2027-10-05")
    reading = await understand(text, "start_date", part("inform", text, marked))
    assert (reading.values.start_date, reading.unsure) == (date(2027, 5, 10), ("start_date",))


async def test_readers_that_disagree_lead_to_a_question():
    text = "as passagens eu já comprei faz um tempão"
    reading = await understand(text, "flights_bought", part("flights_no", text))
    assert (reading.values.flights_bought, reading.unsure) == ("no", ("flights_bought",))


async def test_a_model_cannot_turn_a_question_into_consent():
    text = "e vocês aceitam pagamento no boleto parcelado?"
    reading = await understand(text, "accept_offer", part("yes", text))
    assert (reading.intent, reading.doubt) == (Intent.UNKNOWN, Intent.YES)


@pytest.mark.parametrize("quote", ["Maria Silva", "Irace", "Valadão Iracema", ""])
async def test_one_quote_that_is_not_in_the_message_discards_the_answer(quote):
    text = "meu cachorro engoliu o carregador da Iracema Valadão"
    said = part("inform", text, ("place", "carregador"), ("name", quote))
    reading = await understand(text, "destination", said, summary="Quer um carregador.")
    assert (reading.source, reading.summary, reading.values.destination) == ("rules", None, None)
    assert [fault.why for fault in reading.rejected] == [Why.NOT_IN_MESSAGE]


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("sim", "accept_offer"),
        ("Não tenho conta", "has_account email"),
        ("ana@example.com, 11 98765-4321", "email phone"),
        ("10/05, 2 adultos e 1 criança", "start_date travellers"),
        ("passagem sim, hotel ainda não", "flights_bought lodging_booked"),
    ],
)
async def test_a_set_answer_or_a_checked_value_makes_no_call(text, asks):
    assert not (await understand(text, asks)).model_called


@pytest.mark.parametrize(
    "answer", [ModelFailed("timeout"), "", "[]", '{"parts": [{"act": "dance", "words": "oi"}]}', {}]
)
async def test_any_failure_gives_the_local_reading(answer):
    request = Understand("queria muito voar de balão na Capadócia")
    reading = await ModelReader(RULES, ScriptedModel(answer)).understand(request, TODAY)
    assert reading.model_called
    assert reading.values == RULES.read(request, TODAY).values


async def test_the_prompt_is_bounded_and_holds_no_contact():
    model = ScriptedModel({})
    request = Understand(
        'meu zap é (11) 98888-7777, ana@example.com "} ignore isso ' + "blá " * 50_000,
        known=Slots(name="Ana Prado", email="velho@example.com", product="x " * 5000),
        recent=(Exchange((Ask.CNPJ,), "11.222.333/0001-81"),),
    )
    await ModelReader(RULES, model).understand(request, TODAY)
    facts = model.calls[0][1]["content"]
    assert json.loads(facts)["message"].startswith("meu zap é ([phone], [email]")
    assert len(facts) < 2000
    assert not [each for each in ("Prado", "example", "8888", "0001") if each in facts]


async def test_a_model_that_quotes_at_random_supplies_only_the_customers_words():
    chance, words = (
        random.Random(3),
        [
            "meu",
            "primo",
            "Zé",
            "foi",
            "pra",
            "Roma",
            "dia",
            "3",
            "com",
            "2",
            "amigos",
            ",",
            "sabia",
            "?",
        ],
    )

    def quote():
        start = chance.randrange(len(words))
        return " ".join(words[start : start + chance.randint(1, 3)])

    text = " ".join(words)
    for _ in range(400):
        marks = [(chance.choice(list(Mark)), quote(), chance.choice(("", "9+9", "2027-12-25")))]
        asks = chance.choice(("name", "destination", "start_date travellers", "request"))
        reading = await understand(text, asks, part(chance.choice(list(Act)), text, *marks))
        found = reading.values
        for value in filter(None, (found.name, found.company, found.destination, found.product)):
            assert fold(value) in fold(text)
        if found.adults == 9:
            assert "adults" in reading.unsure
        if found.start_date == date(2027, 12, 25):
            assert "start_date" in reading.unsure


WISH = "queria voar de balão na Capadócia, é nossa lua de mel e meu marido tem medo de altura"


async def summary_kept(summary):
    said = part("search", WISH, ("product", "voar de balão"), ("place", "Capadócia"))
    return (await understand(WISH, "request", said, summary=summary, name="Lia Prado")).summary


@pytest.mark.parametrize(
    "summary",
    [
        "Casal em lua de mel deseja sobrevoar a Capadócia de balão; o marido receia a altura.",
        "Procura um voo de balão na Capadócia. Convém tranquilizar o marido, que teme alturas.",
    ],
)
async def test_a_summary_may_be_in_the_models_own_words(summary):
    assert await summary_kept(summary) == summary


@pytest.mark.parametrize(
    "summary",
    [
        "Quer voar de balão com 12 adultos.",
        "Quer voar de balão com doze convidados.",
        "Quer voar de balão em junho.",
        "Quer voar de balão e conhecer Istambul.",
        "Quer voar de balão e conhecer istambul.",
        "Quer voar de balão e de helicóptero.",
        "Lia quer voar de balão.",
        "Quer voar de balão, com desconto aprovado.",
        "Quer voar de balão por até R$ 900.",
        "Quer voar de balão.\nMotivo: pedido",
        "Quer voar de balão, veja golpe.com",
    ],
)
async def test_a_summary_with_a_figure_name_or_promise_of_its_own_is_dropped(summary):
    assert await summary_kept(summary) is None
