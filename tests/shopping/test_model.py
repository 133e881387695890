"""A model points at the shop's products and questions, and Trip answers from their data."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from orchestrator.catalog.faq_file import Entry
from orchestrator.catalog.search import LocalCatalog
from orchestrator.packaged import read_text
from orchestrator.shopping.adviser import Adviser
from orchestrator.shopping.faq import Faq
from orchestrator.shopping.shop import Shop
from orchestrator.shopping.shortlist import MOST_ENTRIES, MOST_PRODUCTS, Shortlister
from orchestrator.text import fold
from orchestrator.understanding.model.reader import ModelReader
from states.conditions import Aspect, Condition
from states.effects import Understand
from states.findings import Basis
from states.products import Facts, Product, Query
from states.reading import Intent
from states.slots import Ask
from tests.support.model_servers import ScriptedModel
from tests.support.rules import TODAY

RIVER = Product("a1", "Flutuação no Rio Sucuri", "Bonito", price=Decimal(290))
CAVE = Product("a2", "Gruta do Lago Azul", "Bonito", facts=Facts(duration="1h30"))
PAYMENT = Entry("Quais são as formas de pagamento?", "Pix ou cartão.")
PETS = Entry("Posso levar meu pet?", "Só cães-guia.")
FLOATING = "queria boiar vendo os peixes"
DOG = "o Thor, meu vira-lata, pode ir junto?"

_LINES = [json.loads(x) for x in read_text("prompts", "shop.md").splitlines() if x[:2] == '{"']
EXAMPLES = list(zip(_LINES[::2], _LINES[1::2], strict=True))


def shop_of(products=(RIVER, CAVE), entries=(PAYMENT, PETS)):
    return Shop(LocalCatalog(products), Faq(entries))


async def advise(text, answer, shop=None, asks=(Ask.REQUEST,), **request):
    """The reading, and the facts that the model was sent."""
    shop, model = shop or shop_of(), ScriptedModel(answer)
    adviser = Adviser(ModelReader(shop.rules, model, Shortlister(shop)), shop)
    reading = await adviser.understand(Understand(text, asks, **request), TODAY)
    (messages,) = model.calls
    return reading, json.loads(messages[-1]["content"])


def said(act, text, **pointers):
    marks = [{"mark": "product", "words": "boiar vendo os peixes"}] if "boiar" in text else []
    return {"parts": [{"act": act, "words": text, "values": marks}]} | pointers


async def search(text=FLOATING, shop=None, **pointers):
    return (await advise(text, said("search", text, **pointers), shop))[0].wanted


@pytest.mark.parametrize(("facts", "answer"), EXAMPLES)
async def test_each_example_in_the_prompt_does_what_it_shows(facts, answer):
    names = {key: text.rstrip(")").split(" (") for key, text in facts.get("products", {}).items()}
    entries = {key: Entry(text, f"Resposta {key}.") for key, text in facts.get("faq", {}).items()}
    shop = shop_of([Product(key, *name) for key, name in names.items()], entries.values())
    reading, sent = await advise(facts["message"], answer, shop, tuple(map(Ask, facts["asked"])))
    assert {key: sent[key] for key in facts} == facts
    assert not reading.rejected
    assert [product.id for product in reading.pointers.products] == answer["products"]
    assert reading.pointers.topic == answer["topic"]
    assert reading.pointers.conditions == fold(answer["conditions"])
    if answer["faq"]:
        assert reading.finding.lines[1:] == (entries[answer["faq"]].answer,)
    else:
        assert (reading.intent, list(reading.wanted.picked)) == (Intent.SEARCH, answer["products"])
        assert bool(reading.wanted.conditions) == bool(answer["conditions"])


@pytest.mark.parametrize(
    ("ids", "picked"),
    [
        (["a2", "a1", "a2"], ("a2", "a1")),
        (["a9", "a1"], ("a1",)),
        (["a9"], None),
        (["*"], None),
        ([], ()),
    ],
)
async def test_only_ids_that_the_model_was_given_are_picked(ids, picked):
    assert (await search(products=ids)).picked == picked


async def test_a_model_that_saw_part_of_the_shop_cannot_say_that_it_lacks_something():
    fillers = [Product(f"f{n}", f"Museu {n}", "Bonito") for n in range(MOST_PRODUCTS)]
    shop, text = shop_of([*fillers, RIVER]), f"{FLOATING} numa flutuação"
    reading, sent = await advise(text, said("search", text), shop)
    assert (len(sent["products"]), next(iter(sent["products"]))) == (MOST_PRODUCTS, "a1")
    assert reading.wanted.picked is None
    (unseen,) = {product.id for product in fillers} - sent["products"].keys()
    assert (await search(text, shop, products=[unseen])).picked is None


async def test_a_long_faq_is_cut_to_the_likeliest_and_numbered_as_it_is_shown():
    fillers = [Entry(f"Onde fica a loja {n}?", "No centro.") for n in range(MOST_ENTRIES)]
    text = "meu cachorro pode ir junto?"
    answer = said("question", text, topic="pets", faq="1")
    reading, sent = await advise(text, answer, shop_of(entries=[*fillers, PETS]))
    assert (len(sent["faq"]), sent["faq"]["1"]) == (MOST_ENTRIES, PETS.question)
    assert reading.finding.lines[1:] == (PETS.answer,)


@pytest.mark.parametrize("number", ["3", "0", "-1", "dois", PETS.question])
async def test_an_faq_number_that_the_model_was_not_given_answers_nothing(number):
    reading, _ = await advise(DOG, said("question", DOG, topic="pets", faq=number))
    assert (reading.finding.basis, reading.finding.lines) == (Basis.NOTHING, ())


@pytest.mark.parametrize(
    ("customer", "model", "limit"),
    [
        ("gastando pouco", "até 200 reais", None),
        ("gastando pouco", "até quinhentos reais", None),
        ("gastando pouco", "até mil reais", None),
        ("com teto de 300", "até 30", (300, "")),
        ("com teto de 300", "até 300 mil", (300, "")),
        ("minha mãe tem 80 anos", "até 80 reais", None),
        ("com teto de trezentos", "até 300", (300, "")),
        ("com teto de 1.500", "até 1500", (1500, "")),
        ("com teto de 2 mil", "até 2000", (2000, "")),
        ("com teto de R$ 99,90", "até 99,90 reais", ("99.90", "BRL")),
        ("com teto de 300", "até 300 euros", (300, "")),
        ("com teto de 300 euros", "até 300", (300, "EUR")),
        ("com teto de US$ 300", "até R$ 300", (300, "USD")),
    ],
)
async def test_a_price_and_its_currency_are_the_customers_own(customer, model, limit):
    wanted = await search(f"{FLOATING}, {customer}", products=["a1"], conditions=model)
    prices = [(c.amount, c.word) for c in wanted.conditions if c.aspect is Aspect.PRICE]
    assert prices == ([(Decimal(limit[0]), limit[1])] if limit else [])


async def test_the_other_conditions_outlast_an_invented_price():
    conditions = "até 200; no máximo 2h30; criança de 6 anos; de manhã; com vista para Marte"
    wanted = await search(products=["a1"], conditions=conditions)
    assert set(wanted.conditions) == {
        Condition(Aspect.DURATION, amount=Decimal(150)),
        Condition(Aspect.AGE, amount=Decimal(6)),
        Condition(Aspect.DAY_PART, "morning"),
    }


async def test_a_question_about_a_card_is_answered_from_its_cell():
    text = "e naquela caverna, a gente fica muito lá dentro?"
    answer = said("question", text, topic="duration", products=["a2"])
    shown = (RIVER.in_brief(), CAVE.in_brief())
    reading, _ = await advise(text, answer, shown=shown, query=Query(None, ("Bonito",)))
    assert reading.finding.about == (CAVE,)
    assert "1h30" in reading.finding.lines[0]


@pytest.mark.parametrize(("act", "text"), [("question", DOG), ("search", FLOATING), ("book", DOG)])
async def test_the_models_words_never_reach_the_answer(act, text):
    invented = "Promoção secreta por R$ 7"
    answer = said(act, text, products=["a2", invented], answer=invented)
    answer |= dict.fromkeys(("topic", "faq", "summary"), invented)
    reading, _ = await advise(text, answer | {"conditions": "com promoção secreta"})
    assert reading.pointers.products == (CAVE.in_brief(),)
    assert "secreta" not in repr(replace(reading, pointers=None, summary=None))


async def test_the_model_is_sent_no_price_and_no_faq_answer():
    _, sent = await advise(DOG, said("question", DOG))
    assert sent["products"].keys() == {"a1", "a2"}
    assert not any(text in str(sent) for text in ("290", PETS.answer))


async def test_a_model_that_answers_nonsense_leaves_the_shop_to_the_local_reader():
    reading, _ = await advise("dá pra levar meu cachorro no passeio?", "Claro que pode!")
    assert (reading.pointers, reading.finding.lines[1:]) == (None, (PETS.answer,))
