"""Reading what can still be read of a damaged conversation.

The result is in a state that the machine does not know, so its own rule for that case closes the
relay, settles the lead and tells the customer.
"""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, select

from orchestrator.store import codec
from orchestrator.store.tables import JournalRow, table
from states.conversation import Conversation
from states.effects import Brief, OpenSession
from states.handoff import Handoff, Offer
from states.products import Plan, PlanKind

UNREADABLE = "unreadable"

_journal = table(JournalRow)


def salvage(connection: Connection, row: Any) -> Conversation:
    stored = _fields(row.data)
    kept: dict[str, Any] = {"id": row.id}
    for name, value in ({"channel": row.channel} | stored).items():
        with suppress(ValueError):
            codec.load(Conversation, json.dumps(kept | {name: value}))
            kept[name] = value
    conversation = replace(codec.load(Conversation, json.dumps(kept)), state=UNREADABLE)
    if "handoff" in kept and ("slots" in kept or "slots" not in stored):
        return conversation
    return _with_journalled_handoff(connection, conversation, row.deadline)


def _fields(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(text), dict):
            return fields
    return {}


def _with_journalled_handoff(
    connection: Connection, conversation: Conversation, deadline: float | None
) -> Conversation:
    """Restore an unfinished hand-off from the envelope that went to the specialist."""
    steps = select(_journal.c.effects, _journal.c.marks).where(
        _journal.c.conversation_id == conversation.id
    )
    handoffs, call = 0, None
    for effects, marks in connection.execute(steps.order_by(_journal.c.step)):
        kinds = [mark.partition(":")[0] for mark in marks.splitlines()]
        handoffs += kinds.count("consented")
        with suppress(*codec.ERRORS):
            for effect in codec.load_items(effects):
                call = effect if isinstance(effect, OpenSession | Brief) else call
        if "result" in kinds:
            call = None
    # The next key comes from this count, and a repeated key would overwrite a lead.
    conversation = replace(conversation, handoffs=max(handoffs, conversation.handoffs))
    if call is None:
        return conversation
    sent = call.envelope
    offer = Offer(sent.moment, sent.reason, sent.issue)
    session = call.session if isinstance(call, Brief) else None
    due = datetime.fromtimestamp(deadline, UTC) if deadline else None
    return replace(
        conversation,
        whitelabel=sent.whitelabel,
        slots=sent.slots,
        briefing=sent.briefing,
        notes=sent.notes,
        summary=sent.written_summary,
        shown=sent.considered,
        empty_search=sent.empty_search,
        plan=Plan(PlanKind.CUSTOM_TOUR, sent.chosen) if sent.chosen else None,
        handoff=Handoff(sent.key, offer, account=sent.account, session=session, deadline=due),
    )
