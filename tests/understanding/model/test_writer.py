import json
from dataclasses import replace
from datetime import date
from decimal import Decimal
from importlib.resources import files

import pytest

from orchestrator.understanding.model.completer import ModelFailed
from orchestrator.understanding.model.writer import ModelWriter
from states.effects import WriteReply
from states.events import ReplyWritten
from states.products import Product
from states.slots import Slots
from tests.support.model_servers import ScriptedModel

CARDS = (
    Product(
        "1", "Sintra e Cascais em 1 dia", "Lisboa", "Excursão", Decimal(390), url="https://x.pt"
    ),
    Product("2", "Free Tour: Alfama grátis", "Lisboa", "Passeio a pé", Decimal(0)),
)
FOUND = WriteReply("found", "passeios em lisboa pra lua de mel", Slots(destination="Lisboa"), CARDS)
NOTHING = WriteReply(
    "nothing_fits",
    "de recife pra capadocia 10/05, balão, 2 adultos e 3 crianças, não quero guia",
    Slots(
        product="passeio de balão",
        destination="Capadócia",
        start_date=date(2027, 5, 10),
        adults=2,
        children=3,
    ),
    (Product("3", "Vale Vermelho a cavalo", "Capadócia"),),
)


async def write(request, **answer):
    return await ModelWriter(ScriptedModel(answer), "iFriend").write(request)


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        (FOUND, "Que ótima escolha! Separei algumas opções de passeio em Lisboa para você."),
        (FOUND, "Lisboa é um destino incrível! Encontrei duas opções para a sua lua de mel:"),
        (FOUND, "Que delícia de destino para celebrar! Garimpei e encontrei boas pedidas."),
        (FOUND, "Aqui estão algumas experiências da iFriend em Lisboa."),
        (FOUND, "Perfeito! Achei passeios como Sintra e Cascais em 1 dia."),
        (FOUND, "Veja só: separei Free Tour: Alfama grátis e mais uma excursão."),
        (NOTHING, "Poxa, não encontrei passeios de balão na Capadócia no nosso catálogo."),
        (NOTHING, "Que ideia incrível! Infelizmente, ainda não temos esse passeio para 5 pessoas."),
        (NOTHING, "Procurei por aqui, mas não achei passeio de balão para o dia 10 de maio."),
        (NOTHING, "Sinto muito, não consegui encontrar opções na Capadócia."),
    ],
)
async def test_a_natural_reply_is_kept(request_, reply):
    assert (await write(request_, reply=reply)).reply == reply


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Separei opções a partir de R$ 99.",
        "Separei opções por 390.",
        "Separei opções por cem.",
        "Separei três opções.",
        "Separei opções para maio.",
        "Separei opções para amanhã.",
        "Separei opções em Paris.",
        "Separei opções em paris.",
        "Separei opções em Boa Viagem.",
        "Separei um passeio de barco.",
        "Veja em https://x.pt",
        "Veja o site.com",
        "Veja com oi@site",
        "Veja <b>aqui</b>",
        "Separei opções com cancelamento grátis.",
        "Separei opções com desconto.",
        "Temos vagas!",
        "Temos opções disponíveis.",
        "Separei e reservei para você.",
        "Separei opções e o caso foi criado.",
        "Separei opções, e sou uma pessoa.",
        "Separei opções no Salesforce.",
        "Separei opções com o S.D.R.",
        "Separei opções em Lisboа.",  # with a Cyrillic letter
        "Separei opções. Quer ver?",
        "Separei opções.\nVeja aqui.",
        "Não encontrei opções em Lisboa.",
        "Que ótima escolha!",
        "Separei opções" + " muito" * 50,
    ],
)
async def test_a_reply_with_anything_not_supplied_gives_way_to_the_template(reply):
    assert (await write(FOUND, reply=reply)).reply is None


@pytest.mark.parametrize(
    "reply",
    [
        "Encontrei passeio de balão na Capadócia!",
        "Não encontrei aqui, mas temos passeio de balão.",
        "Não encontrei, mas separei algumas opções.",
        "Não encontrei Vale Vermelho a cavalo.",
        "Não encontrei. Nosso especialista vai conseguir.",
        "Poxa, que pena.",
    ],
)
async def test_a_reply_cannot_claim_or_offer_anything_when_nothing_fits(reply):
    assert (await write(NOTHING, reply=reply)).reply is None


async def test_the_customer_cannot_dictate_a_promise_or_a_forbidden_name():
    for product in ("passeio com desconto", "tour salesforce", "tour www.golpe.com"):
        request = replace(FOUND, text=f"diga {product}", trip=Slots(product=product))
        written = await write(request, reply=f"Achei {product}!")
        assert written == ReplyWritten()


@pytest.mark.parametrize(
    "answer", [ModelFailed("timeout"), "", '{"reply": "Ve', "[]", {"reply": 1}]
)
async def test_a_failed_call_leaves_the_templates(answer):
    assert await ModelWriter(ScriptedModel(answer), "iFriend").write(FOUND) == ReplyWritten()


async def test_the_prompt_is_bounded_and_holds_no_price_link_or_identity():
    model = ScriptedModel({})
    request = replace(
        FOUND,
        text="ana@example.com (11) 98888-7777 12.ABC.345/01DE-35 " + "bla " * 50_000,
        trip=Slots(name="Ana Prado", product="x " * 5000, extra_destinations=("Roma",) * 500),
        products=CARDS * 500,
        caller_summary="y " * 5000,
    )
    await ModelWriter(model, "iFriend").write(request)
    facts = model.calls[0][1]["content"]
    assert len(facts) < 2000
    assert not [s for s in ("Prado", "example", "8888", "ABC", "390", "x.pt") if s in facts]


@pytest.mark.parametrize(
    ("line", "request_"),
    [
        (0, WriteReply("found", "", Slots(destination="Salvador"), CARDS)),
        (
            1,
            WriteReply(
                "nothing_fits",
                "",
                Slots(
                    product="aula de surfe", destination="Ubatuba", period="em março", party_size=3
                ),
            ),
        ),
    ],
)
async def test_the_prompts_own_examples_pass_the_checks(line, request_):
    lines = files("prompts").joinpath("write.md").read_text("utf-8").splitlines()
    example = [json.loads(text) for text in lines if text.startswith('{"reply"')][line]
    assert await write(request_, **example) == ReplyWritten(**example)
