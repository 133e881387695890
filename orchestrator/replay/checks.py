"""Comparing what a step did with what the fixture expects."""

from collections.abc import Iterator, Mapping
from datetime import date, time
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple
from urllib.parse import unquote

from orchestrator.replay.files import Key
from orchestrator.replay.format import Expect, suggestion
from orchestrator.replay.results import Seen
from orchestrator.specialists.agentforce.fields import FIELDS
from states.slots import Budget

NOTHING = "(none)"


class Difference(NamedTuple):
    key: Key  # under the step's `expect`
    message: str
    expected: str
    actual: str


def spelt(value: Any) -> Any:
    """A value as a fixture writes it."""
    match value:
        case None | []:
            return None
        case bool():
            return str(value).lower()
        case list() | tuple():
            return [spelt(item) for item in value]
        case Budget():
            return value.text
        case time():
            return f"{value:%H:%M}"
        case date():
            return value.isoformat()
    return str(value)


def differences(expect: Expect, seen: Seen, names: set[str]) -> Iterator[Difference]:
    """Check the expectations called `names`."""
    replies = seen.replies
    said = "\n".join(reply["text"] for reply in replies)
    links = "\n".join(unquote(reply["link"]["url"]) for reply in replies if "link" in reply)
    exact = {
        "state": seen.state,
        "path": seen.path,
        "asks": seen.asks,
        "authors": [reply["author"] for reply in replies],
        "cards": [card["id"] for reply in replies for card in reply.get("cards", ())],
        "buttons": [item["label"] for reply in replies[-1:] for item in reply.get("actions", ())],
        "fallback": seen.fallback,
    }
    for name in exact:
        if name in names:
            yield from _equal((name,), getattr(expect, name), exact[name])
    yield from _equal(("error",), expect.error, seen.error)  # checked even when not written
    for index, passage in enumerate(expect.text):
        yield from _contains(("text", index), passage, said, "the replies")
    for index, passage in enumerate(expect.no_text):
        if _spaced(passage).casefold() in _spaced(said).casefold():
            yield Difference(("no_text", index), "the replies hold this", f"not: {passage}", said)
    if expect.link:
        yield from _contains(("link",), expect.link, links, "the link")
    elif "link" in names:
        yield from _equal(("link",), None, links or None)
    if "slots" in names:
        yield from _fields("slots", expect.slots, seen.slots.known())
    if "calls" in names:
        yield from _calls(expect.calls, [call.name for call in seen.calls])
    if "sent" in names:
        sent = "\n".join(call.text for call in seen.calls if call.text)
        for index, passage in enumerate(expect.sent):
            yield from _contains(("sent", index), passage, sent, "what the specialist got")
    if "case" in names:
        yield from _case(expect.case, seen.case)
    if "lead" in names:
        yield from _lead(expect, seen)


def _shown(value: Any) -> str:
    value = spelt(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return NOTHING if value is None else value


def _same(expected: Any, actual: Any) -> bool:
    if type(actual) in (int, float, Decimal):
        try:
            return Decimal(str(expected)) == Decimal(str(actual))
        except InvalidOperation:
            return False
    if isinstance(actual, tuple) and isinstance(expected, str):
        expected = [expected]
    if isinstance(actual, bool):
        expected = {"yes": "true", "no": "false"}.get(word := str(expected).lower(), word)
    return bool(spelt(expected) == spelt(actual))


def _equal(key: Key, expected: Any, actual: Any) -> Iterator[Difference]:
    if not _same(expected, actual):
        name = ".".join(map(str, key))
        yield Difference(key, f"{name} differs", _shown(expected), _shown(actual))


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _contains(key: Key, passage: str, text: str, where: str) -> Iterator[Difference]:
    if _spaced(passage) not in _spaced(text):
        yield Difference(key, f"not found in {where}", passage, text or NOTHING)


def _fields(
    name: str, expected: Mapping[str, Any], actual: Mapping[str, Any]
) -> Iterator[Difference]:
    for field, value in expected.items():
        yield from _equal((name, field), value, actual.get(field))


def _calls(expected: list[str], made: list[str]) -> Iterator[Difference]:
    pairs = enumerate(zip(expected, made, strict=False))
    wrong = [index for index, (start, call) in pairs if not f"{call} ".startswith(f"{start} ")]
    if wrong or len(expected) != len(made):
        yield Difference(("calls", *wrong[:1]), "calls differ", _shown(expected), _shown(made))


def _case(expected: dict[str, Any], case: dict[str, Any] | None) -> Iterator[Difference]:
    if case is None:
        yield Difference(("case",), "no Case was sent", "a Case", NOTHING)
        return
    known = {*case, *(field.name for field in FIELDS)}
    for name, value in expected.items():
        if name in known:
            yield from _equal(("case", name), value, case.get(name))
        else:
            message = f"a Case has no field `{name}`; {suggestion(name, sorted(known))}"
            yield Difference(("case", name), message, _shown(value), NOTHING)


def _lead(expect: Expect, seen: Seen) -> Iterator[Difference]:
    lead = seen.lead
    if expect.lead is None or lead is None:
        yield from _equal(("lead",), expect.lead and "a lead", lead and "a lead")
        return
    actual = {
        "moment": lead.envelope.moment,
        "reason": lead.envelope.reason,
        "outcome": lead.outcome,
        "status": lead.result and lead.result.status,
        "error": lead.result and lead.result.error_code,
    }
    yield from _fields("lead", expect.lead.model_dump(exclude_unset=True), actual)
