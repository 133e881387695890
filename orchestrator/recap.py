"""The customer's values in words: repeated back in a sentence, or listed."""

import re
from collections.abc import Collection, Iterable
from datetime import date, time
from enum import StrEnum
from typing import Any

from stdnum.br import cnpj

from orchestrator.packaged import read_toml
from states.conversation import Conversation
from states.policy import confirms_values
from states.replies import Reply
from states.slots import SLOTS, Budget, Group, Kind, Slots

TEXT: dict[str, dict[str, str]] = read_toml("prompts", "wording.toml")
_RECAP = TEXT["recap"]
_COUNTS = ("adults", "children", "party_size")
_ARTICLES = {"na": "a ", "no": "o ", "nas": "as ", "nos": "os "}
SEARCHES = ("found", "found_one", "found_that", "found_one_that", "nothing_fits", "nothing_meets")


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} {TEXT['values']['and']} {last}" if first else last


def _shown(name: str, value: object) -> str:
    match value:
        case bool():
            return TEXT["values"]["yes" if value else "no"]
        case StrEnum():
            return TEXT["values"][value]
        case date():
            return f"{value:%d/%m/%Y}"
        case time():
            return f"{value:%H:%M}"
        case Budget():
            return value.text
        case tuple():
            return listed(value)
        case str() if SLOTS[name].kind is Kind.PHONE:
            return re.sub(r"^\+55(\d\d)(\d{4,5})(\d{4})$", r"(\1) \2-\3", f"+{value}")
        case str() if SLOTS[name].kind is Kind.CNPJ:
            return str(cnpj.format(value))
    return str(value)


def _worth_showing(slots: Slots) -> dict[str, Any]:
    known = slots.known()
    if "start_date" in known:
        known.pop("period", None)
    if "adults" in known:
        known.pop("party_size", None)
    return known


def noted(conversation: Conversation) -> list[dict[str, str]]:
    """The known values. An unsure one is among them only while it is being confirmed."""
    known = _worth_showing(conversation.slots)
    hidden = () if confirms_values(conversation) else conversation.unsure
    return [
        {"slot": name, "label": label, "value": _shown(name, known[name])}
        for name, label in TEXT["labels"].items()
        if name in known and name not in hidden
    ]


def to_confirm(conversation: Conversation) -> str:
    line = TEXT["phrases"]["value_line"]
    values, plan = noted(conversation), conversation.plan
    if plan and plan.products:
        names = listed(product.name for product in plan.products)
        values = [each for each in values if each["slot"] != "product" or conversation.empty_search]
        values.append({"label": TEXT["phrases"]["chosen"], "value": names})
    return "\n".join(line.format(**value) for value in values)


def recap(conversation: Conversation, reply: Reply) -> str:
    """What the last message changed, less what the rest of the reply already shows."""
    slots, names = conversation.slots, set(reply.noted)
    if not set(SEARCHES).isdisjoint(reply.opening):
        names -= {"product", "destination", "extra_destinations", "preference"}
    said = _in_words(slots, names)
    corrected = _in_words(slots, reply.corrected).keys() & TEXT["corrected"].keys() & said.keys()
    fixes = [
        _RECAP["correction"].format(what=TEXT["corrected"][name], value=said.pop(name))
        for name in list(said)
        if name in corrected
    ]
    name = said.pop("name", None)
    pieces = {name: _piece(slots, name, value) for name, value in said.items()}
    contacts = [text for name, text in pieces.items() if _is_a_contact(name)]
    trip = [text for name, text in pieces.items() if text and not _is_a_contact(name)]
    sentences = (
        fixes and _RECAP["corrected"].format(values=listed(fixes)),
        name and _RECAP["thanks"].format(name=name),
        contacts and _RECAP["contacts"].format(values=listed(contacts)),
        trip and _RECAP["trip"].format(values=", ".join(trip)),
    )
    return " ".join(sentence for sentence in sentences if sentence)


def _is_a_contact(name: str) -> bool:
    slot = SLOTS.get(name)
    return slot is not None and slot.personal and slot.group is not Group.PARTY


def _in_words(slots: Slots, names: Collection[str]) -> dict[str, str]:
    """The counts of the party become one value, "travellers"."""
    known, words = _worth_showing(slots), dict[str, str]()
    for name in TEXT["labels"]:
        if name in _COUNTS and name in names and name in known:
            counts = [_counted(each, known[each]) for each in _COUNTS if known.get(each)]
            words |= {"travellers": listed(counts)} if counts else {}
        elif name in names and name in known:
            words[name] = _shown(name, known[name])
    return words


def _piece(slots: Slots, name: str, value: str) -> str:
    choice = getattr(slots, name, None)
    if name == "account_type":
        value = _RECAP[str(choice)]
    elif name == "destination":
        value = _ARTICLES.get(slots.destination_preposition or "", "") + value
    return _RECAP.get(f"{name} {choice}") or _RECAP.get(name, "").format(value=value)


def _counted(name: str, count: int) -> str:
    return f"{count} {_RECAP[name].split('|')[count != 1]}"
