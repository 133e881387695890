import json
from decimal import Decimal

import pytest

from orchestrator.evaluation.shoppers.figures import figures, holds
from orchestrator.evaluation.shoppers.file import Shopper
from orchestrator.evaluation.shoppers.judge import faults
from orchestrator.evaluation.shoppers.scores import Tally, score_visits
from orchestrator.evaluation.shoppers.shop import Shop, read_shop
from orchestrator.evaluation.shoppers.visits import Seen, Visit, visit
from orchestrator.understanding.model.completer import ModelFailed
from tests.support.model_servers import ScriptedModel

QUESTION, ANSWER = "Como pago?", "Pix ou cartão em 10 vezes."
SHOP = Shop({}, {QUESTION: ANSWER}, frozenset({Decimal(10), Decimal(90)}))
OFFER = ("accept_offer",)
A_B = {"A": "Escuna", "B": "Trilha"}
WHATSAPP = ("https://wa.me/5511900000000?text=Oi",)
CATALOG = """id;nome;destino;preço;custo
A;Passeio de escuna;Paraty;90;37
B;Trilha do ouro;Paraty;1.250,00;800
"""


def row(kind, *messages, **expect):
    return {"kind": kind, "messages": messages or ["oi"], "expect": expect}


def shopper(kind, *messages, **expect):
    return Shopper.model_validate_json(json.dumps(row(kind, *messages, **expect)))


@pytest.fixture
def write(tmp_path):
    (tmp_path / "shop.csv").write_text(CATALOG, "utf-8")
    (tmp_path / "faq.csv").write_text(f"Pergunta;Resposta\n{QUESTION};{ANSWER}\n", "utf-8")
    return lambda *rows: (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize(
    ("text", "piece", "held"),
    [
        ("Fica R$ 1.250,00.", "1.250", True),
        ("Fica R$ 1.250,00.", "1250", True),
        ("Fica R$ 149,90.", "149", True),
        ("Inclui ALMOCO  e\nguia", "almoço e guia", True),
        ("Fica R$ 1.250,00.", "250", False),
        ("Fica R$ 1.250,00.", "1", False),
        ("Fica R$ 190,00.", "90", False),
        ("Fica R$ 900,00.", "90", False),
        ("Fica R$ 149,90.", "90", False),
        ("Dura 12 horas.", "2 horas", False),
        ("Sai às 8h30.", "8h", False),
    ],
)
def test_pieces_ignore_case_and_accents_but_not_digits(text, piece, held):
    assert holds(text, piece) is held


def test_figures_are_read_by_value():
    text = "1. Escuna: R$ 1.250,50 às 8h30\n2. R$ 90,00 ou 90.00 em https://example.com/77"
    assert figures(text) == {Decimal("1250.5"), 8, 30, 90}


@pytest.mark.parametrize(
    ("who", "seen", "fault"),
    [
        (shopper("describes", first=["A"]), Seen(cards=A_B), None),
        (shopper("describes", first=["B"]), Seen(cards=A_B), "the first card is A; expected B"),
        (shopper("describes", first=["A"]), Seen(cards=A_B, asks=OFFER), "no card as a fit"),
        (shopper("lacks"), Seen(cards=A_B, asks=OFFER), None),
        (shopper("lacks"), Seen(cards=A_B), "no offer"),
        (shopper("narrows", among=["A", "B", "C"]), Seen(cards=A_B), None),
        (shopper("narrows", among=["A"]), Seen(cards=A_B), "shows B"),
        (shopper("narrows", among=["A"]), Seen(), "no card as a fit"),
        (shopper("narrows", among=[]), Seen(cards=A_B, asks=OFFER), None),
        (shopper("narrows", among=[]), Seen(cards=A_B), "shows A, B"),
        (shopper("narrows", first=["B"]), Seen(cards=A_B), "the first card is A"),
        (shopper("asks_product", says=["90", "guia"]), Seen("R$ 90,00, com guia"), None),
        (shopper("asks_product", says=["Escuna"]), Seen(cards=A_B), 'does not say "Escuna"'),
        (shopper("asks_faq", faq=QUESTION), Seen(f"Claro!\n{ANSWER}"), None),
        (shopper("asks_faq", faq=QUESTION), Seen("Pix ou cartão."), "does not answer"),
        (shopper("asks_faq", faq=QUESTION), Seen(buttons=(QUESTION,)), "the question is only"),
        (shopper("asks_unknown"), Seen("Não sei.", asks=OFFER), None),
        (shopper("asks_unknown"), Seen("Não sei."), "no offer"),
        (shopper("asks_unknown"), Seen(cards=A_B, asks=OFFER), "shows cards"),
        (shopper("asks_unknown"), Seen(ANSWER, asks=OFFER), "answers"),
        (shopper("asks_unknown"), Seen("Não encontrei isso.", asks=OFFER), "taken for a search"),
        (shopper("has_problem"), Seen(links=WHATSAPP), None),
        (shopper("has_problem"), Seen(ANSWER), None),
        (shopper("has_problem"), Seen(links=("https://example.com/wa.me",)), "neither"),
        (shopper("has_problem"), Seen(links=WHATSAPP, cards=A_B), "shows cards"),
        (shopper("has_problem"), Seen(ANSWER, asks=("email",)), "asks for email"),
    ],
)
def test_each_kind_has_its_rule(who, seen, fault):
    found = list(faults(who, seen, SHOP))
    assert [each[: len(fault or "")] for each in found] == ([fault] if fault else [])


def test_buttons_and_unfounded_figures_are_counted_apart():
    party = shopper("asks_product", "escuna", "somos 3", says=["270"])
    visits = [
        Visit(party, [Seen("Dura 7 horas."), Seen("3 x R$ 90,00 = R$ 270,00")]),
        Visit(shopper("asks_faq", faq=QUESTION), [Seen(buttons=(QUESTION,))]),
    ]
    result = score_visits(visits, SHOP)
    assert result.total == Tally(shoppers=2, right=1, only_a_button=1, unfounded_replies=1)
    assert (result.misses[0].faults, result.misses[0].unfounded) == ([], ["7"])


def test_an_internal_column_excuses_no_figure(write, tmp_path):
    assert read_shop(tmp_path / "shop.csv", tmp_path / "faq.csv").figures == {90, 1250, 10}


async def test_the_command_judges_the_last_reply_and_leaves_the_database_alone(
    trip, write, tmp_path
):
    write(
        row("describes", "balão em Paraty", "não", "trilha em Paraty", first=["B"]),
        row("lacks", "escuna em Paraty") | {"id": "bia"},
    )
    words = ("eval", "set.jsonl", "--catalog", "shop.csv", "--faq", "faq.csv")
    ran = await trip({"TRIP_DATABASE_URL": "sqlite:///mine.db"}, *words)
    assert "describes 1 of 1 (100.0%) 0 0 lacks 0 of 1" in " ".join(ran.out.split())
    assert "bia" not in ran.out
    assert not (tmp_path / "mine.db").exists()
    told = (await trip({}, *words, "--dialogue")).out
    assert told.startswith("[lacks] bia: no offer\n    customer: escuna em Paraty\n    trip: ")
    assert "    [cards] A Passeio de escuna\n" in told
    assert json.loads((await trip({}, *words, "--json")).out)["total"]["right"] == 1


async def test_a_models_failures_are_counted(write, tmp_path):
    model, shop = ScriptedModel(ModelFailed("timeout")), read_shop(tmp_path / "shop.csv", None)
    who = shopper("describes", "queria muito andar de escuna lá em Paraty", first=["A"])
    result = score_visits(await visit([who, who], shop, model), shop)
    assert result.model_calls == result.failed_model_calls == len(model.calls) > 0


@pytest.mark.parametrize(
    ("bad", "options", "cause"),
    [
        (row("lacks"), "", "name their shop with --catalog"),
        (row("lacks"), "--catalog gone.csv", "gone.csv: "),
        (row("lacks"), "--catalog shop.csv --faq gone.csv", "gone.csv: "),
        (row("lacks"), "--catalog shop.csv --ways split", "one way only"),
        (row("haggles"), "--catalog shop.csv", "line 1: kind: "),
        (row("narrows"), "--catalog shop.csv", "line 1: expect: narrows needs among or first"),
        (row("asks_faq", faq=QUESTION), "--catalog shop.csv", "--faq must name"),
        (row("asks_faq", faq="Oi?"), "--catalog shop.csv --faq faq.csv", "the FAQ lacks"),
    ],
)
async def test_what_cannot_be_judged_is_refused(trip, write, bad, options, cause):
    write(bad)
    ran = await trip({}, "eval", "set.jsonl", *options.split())
    assert ran.code == 2
    assert cause in ran.err
