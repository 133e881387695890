"""Leads as lines for a terminal. Each value loses its control codes and line breaks."""

from collections.abc import Iterable, Sequence

from orchestrator.leads.book import Referenced, StoredLead
from orchestrator.specialists.summary import contact_lines, describe_request
from orchestrator.text import one_line

_WHEN = "%d/%m/%Y %H:%M"
_WIDEST = 28
_HEADER = ("KEY", "CREATED", "MOMENT", "OUTCOME", "PUSH", "NAME", "CONTACT", "DESTINATION")


def _short(text: str | None) -> str:
    text = one_line(text or "")
    return text if len(text) <= _WIDEST else text[: _WIDEST - 1] + "…"


def _row(item: StoredLead) -> tuple[str, ...]:
    slots = item.envelope.slots
    return (
        one_line(item.key),
        f"{item.created_at:{_WHEN}}",
        "?" if item.damaged else item.envelope.moment,
        _short(item.outcome),
        "failed" if item.push_error else "pushed" if item.pushed_at else "-",
        "(damaged)" if item.damaged else _short(slots.name),
        one_line(slots.email or slots.phone or ""),
        _short(slots.destination),
    )


def table(leads: Iterable[StoredLead]) -> list[str]:
    rows: list[Sequence[str]] = [_HEADER, *map(_row, leads)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _facts(facts: dict[str, object]) -> list[str]:
    """A value's later lines are indented, so that none can pass for a fact of its own."""
    lines = []
    for label, value in facts.items():
        if value is not None and value != "":
            first, *rest = str(value).split("\n")
            lines.append(f"  {one_line(label)}: {one_line(first)}")
            lines += (f"      {one_line(line)}" for line in rest)
    return lines


def lead(item: StoredLead) -> list[str]:
    envelope, result = item.envelope, item.result
    facts: dict[str, object] = {
        "Outcome": item.outcome + (" (unrecovered)" if item.unrecovered else ""),
        "Moment": "damaged" if item.damaged else f"{envelope.moment}, {envelope.reason}",
        "Partner": envelope.whitelabel,
        "Created": f"{item.created_at:{_WHEN}}",
        "Updated": f"{item.updated_at:{_WHEN}}",
        "Result": result and f"{result.status}, {result.summary}",
        "Error": result and result.error_code,
        "Next action": result and result.next_action,
        "Pending": ", ".join(envelope.pending),
        "Pushed": item.pushed_at and f"{item.pushed_at:{_WHEN}}, Case {item.case_id}",
        "Push error": item.push_error,
    }
    case = {name: value for name, value in item.case.items() if name != "attributes"}
    return [f"Lead {one_line(item.key)}", *_facts(facts), "Case", *_facts(case)]


def conversation(found: Referenced) -> list[str]:
    facts: dict[str, object] = {"State": found.state, "Updated": f"{found.updated_at:{_WHEN}}"}
    if known := found.conversation:
        facts |= {
            "Channel": known.channel,
            "Partner": known.whitelabel,
            "Request": describe_request(known.slots),
            "In their words": "\n".join(map(one_line, (*known.briefing, *known.notes))),
            "Chosen": known.plan and "\n".join(one_line(p.name) for p in known.plan.products),
            "Contact": "\n".join(contact_lines(known.slots)),
        }
    return [f"Conversation {one_line(found.id)}", *_facts(facts)]
