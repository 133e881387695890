"""A turn's answer, built from stored rows alone, so that a repeated message gets the same one."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from pydantic_core import from_json
from sqlalchemy import Connection, bindparam, select

from orchestrator.channels.a2a.context import kept_by
from orchestrator.runner.ledger import CUSTOMER
from orchestrator.specialists.gecx import AgentContext
from orchestrator.store import codec
from orchestrator.store.conversations import Store
from orchestrator.store.records import Record
from orchestrator.store.tables import InputRow, JournalRow, MessageRow, table
from orchestrator.text import one_line
from states.events import Interrupted, Searched, SearchFailed, Understood
from states.machine import TripMachine
from states.slots import Ask

Json = dict[str, Any]

_inputs, _messages, _journal = table(InputRow), table(MessageRow), table(JournalRow)
_INPUT = select(_inputs.c.number, _inputs.c.event, _inputs.c.turn).where(
    _inputs.c.conversation_id == bindparam("key"), _inputs.c.id == bindparam("id")
)
_FRAMES = (
    select(_messages.c.frame)
    .where(_messages.c.conversation_id == bindparam("key"))
    .where(_messages.c.position > bindparam("after"), _messages.c.input == bindparam("number"))
    .order_by(_messages.c.position)
)
_STEPS = (
    select(_journal.c.event, _journal.c.marks)
    .where(_journal.c.conversation_id == bindparam("key"))
    .where(_journal.c.step > bindparam("after"), _journal.c.input == bindparam("number"))
    .order_by(_journal.c.step)
)
_CARD_FIELDS = ("id", "name", "destination", "currency", "description", "url", "image")


class Status(StrEnum):
    FOUND = auto()
    NO_PRODUCT = auto()
    NO_MORE = auto()
    SEARCH_FAILED = auto()
    NEEDS_DESTINATION = auto()
    ANSWERED = auto()
    NOT_SEARCHED = auto()


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    data: Json
    agent_context: AgentContext


async def stored_answer(store: Store, before: Record, message_id: str) -> Answer | None:
    """`before` is the conversation before the message was submitted. None if it is now erased."""
    key = before.conversation.id

    def query(connection: Connection) -> tuple[Any, list[str], list[Any]] | None:
        row = connection.execute(_INPUT, {"key": key, "id": CUSTOMER + message_id}).first()
        if row is None or row.turn is None:
            return None
        # Only a repeat has to look through the older rows.
        since = before if row.number > before.last_input else Record(before.conversation)
        own = {"key": key, "number": row.number}
        frames = connection.scalars(_FRAMES, own | {"after": since.last_offset})
        return row, list(frames), list(connection.execute(_STEPS, own | {"after": since.last_step}))

    rows = await store.run(query)
    return rows and _answer(*rows)


def _answer(sent: Any, frames: list[str], steps: list[Any]) -> Answer:
    turn, kept = from_json(sent.turn), kept_by(codec.load_items(sent.event)[0].caller)
    messages = [message for message in map(from_json, frames) if message["author"] != "customer"]
    status, more = _outcome(steps, turn["asks"])
    products = [_product(card) for message in messages for card in message.get("cards", ())]
    lines = [
        line
        for message in messages
        for line in (message["text"], *map(_product_line, message.get("cards", ())))
    ]
    data = {
        "status": status.value,
        "products": products if status is Status.FOUND else [],
        "alternatives": [] if status is Status.FOUND else products,
        "more": more,
        "ignored": list(kept.ignored),
    }
    closed = turn["state"] == TripMachine.ended.value
    return Answer("\n".join(lines), data, AgentContext(kept.variables, closed))


def _outcome(steps: list[Any], asks: list[str]) -> tuple[Status, bool]:
    """How the turn's search went, and whether it has a further page."""
    for step in reversed(steps):
        match codec.load_items(step.event):
            case [Searched(matches)] if matches.fits:
                return Status.FOUND, matches.more
            case [Searched(matches)] if matches.unmet:
                return Status.NO_PRODUCT, False
            case [Understood(reading)] if reading.finding and reading.finding.answers:
                return Status.ANSWERED, False
            case [Searched()] if Ask.DESTINATION not in asks:
                return Status.NO_PRODUCT if "missed:" in step.marks else Status.NO_MORE, False
            case [SearchFailed() | Interrupted()]:
                return Status.SEARCH_FAILED, False
    return Status.NEEDS_DESTINATION if Ask.DESTINATION in asks else Status.NOT_SEARCHED, False


def _product(card: Json) -> Json:
    """Money is a string, because a data part has only floats."""
    product = {name: card[name] for name in _CARD_FIELDS}
    prices = {"price": card["amount"], "per_group": card.get("per_group", False)}
    return product | {"type": card["kind"], **prices, "facts": card.get("all_facts", {})}


def _product_line(card: Json) -> str:
    """Many callers read only the text."""
    heading = f"• {card['name']} ({card['destination']}, {card['id']}): {card['price_text']}."
    heading += "".join(f" {fact['label']}: {fact['value']}." for fact in card.get("facts", ()))
    return one_line(f"{heading} {card['description']} {card['url']}")
