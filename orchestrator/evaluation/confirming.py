"""Checking what Trip has noted, as a truthful customer does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any

from orchestrator.evaluation.customers import Customer, Expectation
from orchestrator.evaluation.plain import expected_words, labelled, plainly
from orchestrator.evaluation.verdicts import judge
from orchestrator.specialists.agentforce.fields import CaseField
from states.slots import Ask, Slots

IDENTITY = (Ask.ACCOUNT_TYPE, Ask.NAME, Ask.EMAIL, Ask.PHONE)
AGENCY = (Ask.COMPANY, Ask.CNPJ)
REQUIRED = (*IDENTITY, *AGENCY, Ask.DESTINATION, Ask.START_DATE)
_PARTY = ("adults", "children", "party_size")


@dataclass(frozen=True, slots=True)
class View:
    """What a customer can tell from Trip's last turn."""

    asks: tuple[Ask, ...]
    slots: Slots = field(default_factory=Slots)
    noted: Mapping[str, str] = field(default_factory=dict)  # labels by slot, for `confirm`


def objection(customer: Customer, view: View, asked: Collection[Ask]) -> str | None:
    """None when all is right. A value that Trip has not yet asked for is not lacking."""
    expect = customer.expect
    wrong = [
        _statement(expect, slot, label)
        for slot, label in view.noted.items()
        if _is_wrong(expect, slot, getattr(view.slots, slot, None))
    ]
    lacking = [
        plainly(customer, ask)
        for ask in REQUIRED
        if ask in asked and expect.field_of(ask) and not view.slots.answers(ask)
    ]
    parts = ["não", *wrong, *lacking] if wrong else lacking
    return ", ".join(dict.fromkeys(filter(None, parts))) or None


def _is_wrong(expect: Expectation, slot: str, value: Any) -> bool:
    if value is None:
        return False
    if slot == "party_size":
        counts = [expect.value_of("adults") or "", expect.value_of("children") or "0"]
        return all(map(str.isdecimal, counts)) and value != sum(map(int, counts))
    carrier = expect.field_of(slot)
    if carrier is None:
        return False
    return judge(carrier.name, expect.case[carrier.name], _as_sent(carrier, value)) != "right"


def _as_sent(carrier: CaseField, value: Any) -> Any:
    match value:
        case tuple() if carrier.choices:
            return ";".join(carrier.choices[each] for each in value)
        case tuple():
            return ", ".join(value)
        case date():
            return value.isoformat()
        case time():
            return f"{value:%H:%M:%S}.000Z"
    return carrier.choices.get(value, value)


def _statement(expect: Expectation, slot: str, label: str) -> str | None:
    if slot in _PARTY and (words := expected_words(expect, Ask.TRAVELLERS)):
        # Restating the adults alone would keep children that Trip made up.
        none = " e nenhuma criança" if expect.value_of("children") == "0" else ""
        return labelled(Ask.TRAVELLERS, words + none)
    words = expected_words(expect, slot)
    return words and labelled(slot, words, label)
