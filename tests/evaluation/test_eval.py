import json
from pathlib import Path

import pytest

from orchestrator.cli import main
from orchestrator.evaluation import parallel
from orchestrator.evaluation.actor import MOST_ANSWERS
from orchestrator.evaluation.customers import Customer, read_customers
from orchestrator.evaluation.play import play
from orchestrator.evaluation.scores import score
from orchestrator.evaluation.ways import Way
from orchestrator.understanding.model.completer import ModelFailed
from tests.support.model_servers import ScriptedModel

SHIPPED = Path(__file__).parents[2] / "fixtures" / "customers.jsonl"
CASE = {"Nome__c": "ANA LUCIA", "Destino__c": ["Lisbon", "lisboa"], "Quantidade_de_adultos__c": 2}
ANA = {
    "id": "ana",
    "today": "2027-01-11",
    "opening": ["Quero um passeio de barco em Lisboa"],
    "says": {
        "accept_offer": "sim",
        "has_account": "não tenho",
        "account_type": "pessoal",
        "name": "Ana Lúcia",
        "email": "ana@example.com",
        "phone": "11 99999-0000",
        "start_date": "10 de maio",
        "travellers": "2 adultos",
        "flights_bought": "passagens sim",
        "lodging_booked": "hotel ainda não",
    },
    "expect": {"reason": ["produto_nao_encontrado"], "case": CASE},
}


def expecting(**case):
    return ANA | {"expect": ANA["expect"] | {"case": CASE | case}}


async def scored(*customers, model=None):
    return score(await play([Customer.model_validate(each) for each in customers], model))


async def test_fields_are_right_wrong_or_missing():
    differing = expecting(Quantidade_de_adultos__c=3, CNPJ__c="11222333000181", Valor__c=None)
    result = await scored(ANA, differing)
    assert (result.wholly_right, result.handed_off) == (1, 2)
    assert result.totals == {"right": 8, "wrong": 1, "missing": 1}
    assert [(item.field, item.got) for item in result.misses[0].differences] == [
        ("Quantidade_de_adultos__c", 2),
        ("CNPJ__c", None),
    ]


async def test_each_customer_lives_on_their_own_day():
    later = expecting(Data_da_Viagem__c="2031-05-10") | {"today": "2030-12-01"}
    assert (await scored(later, expecting(Data_da_Viagem__c="2027-05-10"))).wholly_right == 2


async def test_a_customer_who_never_reaches_the_handoff_is_a_miss():
    circling = ANA | {"opening": ["oi"], "says": {}, "plain": {"request": "oi"}}
    result = await scored(ANA | {"says": {}}, circling)
    assert (result.wholly_right, result.handed_off, result.turns) == (0, 0, 2 + MOST_ANSWERS)
    assert (result.repeats, result.customers_over_2_repeats) == (MOST_ANSWERS, 1)
    assert "accept_offer; the customer has no answer" in result.misses[0].stopped


async def test_model_calls_are_counted_by_turn():
    model = ScriptedModel(ModelFailed("timeout"))
    result = await scored(ANA, ANA, model=model)
    assert result.model_calls == result.failed_model_calls == len(model.calls) > 0
    assert 0 < result.turns_without_model < result.turns


async def test_the_command_reads_a_windows_file_and_leaves_the_database_alone(trip, tmp_path):
    lines = [json.dumps(ANA), "", json.dumps(expecting(Nome__c="Bia") | {"id": "bia"})]
    (tmp_path / "set.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    ran = await trip({"TRIP_DATABASE_URL": "sqlite:///mine.db"}, "eval", "set.jsonl")
    assert '[cooperative] bia: Nome__c is "Ana Lúcia"; expected "Bia"\n' in ran.out
    assert "Cases wholly right: 1 of 2 (50.0%)" in ran.out
    assert json.loads((await trip({}, "eval", "set.jsonl", "--json")).out)["wholly_right"] == 1
    assert [path.name for path in tmp_path.iterdir()] == ["set.jsonl"]


async def test_the_ways_can_be_chosen(trip, tmp_path):
    (tmp_path / "set.jsonl").write_text(json.dumps(ANA))

    async def played(*words):
        result = json.loads((await trip({}, "eval", "set.jsonl", "--json", *words)).out)
        ways = result.pop("ways")
        assert result == {"model": None} | next(iter(ways.values()))
        return list(ways)

    assert await played() == [*Way, "disturbed"]
    assert await played("--ways", "cooperative") == ["cooperative"]
    assert await played("--ways", "stalling,split") == ["stalling", "split", "disturbed"]
    assert await played("--ways", "split,cooperative") == ["cooperative", "split", "disturbed"]


def test_an_unknown_way_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["eval", "set.jsonl", "--ways", "rude"])
    assert "choose from cooperative, questions" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_several_processes_give_the_same_result(monkeypatch):
    customers = read_customers(SHIPPED)[:3]
    alone = parallel.play_on_all_cores(customers, list(Way))
    monkeypatch.setattr(parallel, "PLAYS_WORTH_A_PROCESS", 1)
    assert score(parallel.play_on_all_cores(customers, list(Way))) == score(alone)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "each line must be one whole JSON object"),
        (json.dumps(ANA | {"today": "ontem"}), "today: "),
        (json.dumps(ANA | {"says": {"nome": "Ana"}}), "says.nome: "),
        (json.dumps(ANA | {"correction": {"ask": "name"}}), "correction.first: "),
        (json.dumps(ANA | {"pieces": {"name": []}}), "pieces.name: "),
        (json.dumps(expecting(Nome="Ana")), "expect.case.Nome: not a field of the Case"),
    ],
)
async def test_a_bad_file_is_refused_by_line(trip, tmp_path, line, cause):
    (tmp_path / "set.jsonl").write_text(f"{json.dumps(ANA)}\n\n{line}")
    ran = await trip({}, "eval", "set.jsonl")
    assert ran.code == 2
    assert ran.err.startswith(f"trip: set.jsonl: line 3: {cause}")


async def test_the_shipped_customers_meet_the_bar_with_no_model():
    result = score(await play(read_customers(SHIPPED), None))
    assert result.wholly_right >= 0.9 * result.customers, result.misses
    assert result.totals["wrong"] <= 0.005 * sum(result.totals.values()), result.misses
