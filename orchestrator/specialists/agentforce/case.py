"""The Case, as the body of a Composite Upsert."""

from typing import Any

from orchestrator.specialists import summary
from orchestrator.specialists.agentforce.field_map import load_fields
from orchestrator.specialists.agentforce.fields import CaseField, Kind, When
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.text import one_line
from states.handoff import Envelope, Moment, Presence
from states.slots import IDENTITY_SLOTS, AccountType, Booked, Service, Slots

_TEXTS = summary.TEXTS["case"]
_CONTACT = ("name", "email", "phone", "company", "cnpj")
_TEXT_KINDS = (Kind.TEXT, Kind.IDENTIFIER)


class CaseBuilder:
    def __init__(self, settings: AgentforceSettings, brand: str) -> None:
        self.fields = load_fields(settings.field_map)
        self._record_type = settings.case_record_type_id
        self._brand = brand

    def payload(self, envelope: Envelope) -> dict[str, Any]:
        values = self._values(envelope)
        slots = envelope.slots
        applies = {
            When.ALWAYS: True,
            When.AGENCY: slots.account_type is not AccountType.TRAVELLER,
            When.NO_ACCOUNT: envelope.account.presence is not Presence.EXISTING,
            When.TRANSFER: Service.TRANSFER in slots.services,
        }
        record: dict[str, Any] = {"attributes": {"type": "Case"}}
        whole: set[str] = set()  # the sources that some field carries uncut
        for field in self.fields.values():
            if field.source == "notes":  # the last field, so that it can take what found no room
                values["notes"] = self._notes(envelope, whole)
            value = values.get(field.source)
            if value is None or not applies[field.when]:
                continue
            if (encoded := _encode(field, value)) not in (None, ""):
                record[field.name] = encoded
                if field.kind not in _TEXT_KINDS or encoded == _as_text(value):
                    whole.add(field.source)
        return {"allOrNone": True, "records": [record]}

    def _values(self, envelope: Envelope) -> dict[str, Any]:
        slots = envelope.slots
        values = slots.known() | {
            "record_type": self._record_type,
            "key": envelope.key,
            "subject": subject(envelope),
            "summary": summary.summarise(envelope),
            "case_reason": None if envelope.problem else "quote",
            "origin": "chat",
            "product": summary.wanted_products(envelope),
            "services": summary.services(envelope) or None,
        }
        if envelope.moment is not Moment.M2:  # M2 never asks
            values.setdefault("flights_bought", Booked.UNANSWERED)
            values.setdefault("lodging_booked", Booked.UNANSWERED)
        if slots.account_type is AccountType.TRAVELLER:
            values.pop("company", None)
        if slots.has_special_needs is False:
            values.pop("special_needs", None)
        elif slots.special_needs:
            values["has_special_needs"] = True
        # The field has no currency code, so another currency stays in the notes.
        if slots.budget and slots.budget.currency in (None, "BRL"):
            values["reais"] = slots.budget.amount
        return values

    def _notes(self, envelope: Envelope, whole: set[str]) -> str:
        slots = envelope.slots
        kind = slots.account_type or summary.TEXTS["account"]["untyped"]
        lines = [
            _TEXTS["origin"].format(reason=envelope.reason),
            _TEXTS["session"].format(
                conversation=envelope.conversation_id, channel=envelope.channel
            ),
            *summary.line("account", f"{kind} — {summary.account_status(envelope)}"),
            *summary.id_lines(envelope, self._brand),
            *summary.line("whitelabel", envelope.whitelabel),
        ]
        if "reais" in whole and slots.budget and slots.budget.currency:
            whole = whole | {"budget"}
        left = [name for name in slots.known() if name not in whole]
        contact = _CONTACT[:3] if slots.account_type is AccountType.TRAVELLER else _CONTACT
        if any(name in left for name in contact):
            lines += summary.contact_lines(slots)
        skipped = (*IDENTITY_SLOTS, "destination_preposition")
        lines += summary.trip_lines(slots, [name for name in left if name not in skipped])
        lines += summary.request_lines(envelope) + summary.considered_lines(envelope)
        return "\n".join(lines)


def _problem_subject(slots: Slots) -> str:
    return " — ".join(
        filter(None, (_TEXTS["problem_subject"], summary.plain(slots.booking_id or "")))
    )


def subject(envelope: Envelope) -> str:
    return (_problem_subject if envelope.problem else _quote_subject)(envelope.slots)


def _quote_subject(slots: Slots) -> str:
    parts = (
        _TEXTS["subject"],
        # Short enough that the count and the month always fit.
        _cut(summary.plain(slots.destination or "").replace("—", "-"), 200),
        slots.travellers and _TEXTS["travellers"].format(count=slots.travellers),
        slots.start_date and f"{slots.start_date:%m/%Y}",
    )
    return " — ".join(str(part) for part in parts if part)


def _encode(field: CaseField, value: Any) -> Any:
    match field.kind:
        case Kind.TEXT:
            return _cut(_as_text(value), field.length)
        case Kind.LINES:
            return _cut(value, field.length)
        case Kind.IDENTIFIER:
            text = _as_text(value)
            return text if _cut(text, field.length) == text else None
        case Kind.REFERENCE:
            return value
        case Kind.PICKLIST:
            return field.choices.get(value)
        case Kind.MULTIPICKLIST:
            return ";".join(dict.fromkeys(filter(None, map(field.choices.get, value))))
        case Kind.NUMBER:
            return int(value) if value == int(value) else float(value)
        case Kind.DATE:
            return value.isoformat()
        case Kind.TIME:
            return f"{value:%H:%M:%S}.000Z"


def _as_text(value: str | tuple[str, ...]) -> str:
    return one_line(value if isinstance(value, str) else ", ".join(value))


def _cut(text: str, length: int) -> str:
    """Counts an emoji as two characters, so that the text fits however the org counts."""
    return text.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").rstrip()
