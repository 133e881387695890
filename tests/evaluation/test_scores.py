import pytest

from orchestrator.evaluation.customers import Customer
from orchestrator.evaluation.play import Played
from orchestrator.evaluation.report import report
from orchestrator.evaluation.scores import score_ways
from orchestrator.evaluation.verdicts import judge
from orchestrator.evaluation.ways import Way

FLIGHTS = "Ja_comprou_as_passagens__c"
EXPECT = {"reason": "orcamento", "case": {FLIGHTS: "Sim"}}
ANA = Customer(id="ana", today="2027-01-11", opening="oi", says={}, expect=EXPECT)


def played(way, flights, **counts):
    return Played(ANA, way, "orcamento", {FLIGHTS: flights}, model_calls=[0, 1], **counts)


PLAYS = [
    played(Way.SPLIT, "Não respondeu", repeats=3, disturbed=True, dialogue=["customer: oi"]),
    played(Way.COOPERATIVE, "Sim"),
    played(Way.STALLING, "Não", repeats=2, confirmations=1),
]


@pytest.mark.parametrize(
    ("name", "expected", "got", "verdict"),
    [
        (FLIGHTS, "Sim", "Não respondeu", "missing"),
        (FLIGHTS, "Sim", None, "missing"),
        (FLIGHTS, "Sim", "Não", "wrong"),
        (FLIGHTS, "Não respondeu", "Não respondeu", "right"),
        (FLIGHTS, None, "Não respondeu", "wrong"),
        ("Nome__c", "Ana", "Não respondeu", "wrong"),
    ],
)
def test_an_unanswered_question_is_missing(name, expected, got, verdict):
    assert judge(name, [expected], got) == verdict


def test_the_disturbed_ways_are_also_scored_together():
    scores = score_ways(PLAYS)
    assert list(scores) == ["cooperative", "split", "stalling", "disturbed"]
    both = scores["disturbed"]
    assert both.totals == {"right": 2, "wrong": 1, "missing": 1}
    assert (both.repeats_per_customer, both.customers_over_2_repeats) == (2.5, 1)
    assert [miss.way for miss in both.misses] == ["split", "stalling"]


def test_the_report_has_each_miss_once_and_a_row_for_each_way():
    lines = [" ".join(line.split()) for line in report(score_ways(PLAYS), None, True)]
    assert lines[:4] == [
        f'[split] ana: {FLIGHTS} is "Não respondeu"; expected "Sim"',
        "customer: oi",
        f'[stalling] ana: {FLIGHTS} is "Não"; expected "Sim"',
        "",
    ]
    assert f"{FLIGHTS} 1 0 0 0 1 1" in lines
    assert lines[-1] == "disturbed 1 0 of 2 (0.0%) 1 (25.0%) 1 (25.0%) 2.50 1 1 2.00 50.0%"
