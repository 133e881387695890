"""Sessions whose close failed, kept until one succeeds."""

import logging

from sqlalchemy import Connection, bindparam, delete, select, update

from orchestrator.store import codec
from orchestrator.store.conversations import Store
from orchestrator.store.records import Row
from orchestrator.store.tables import ClosingRow, table
from states.effects import CloseSession
from states.handoff import conversation_of

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 30  # doubled after each try
MOST_TRIES = 10
_MOST_AT_ONCE = 50

_closings = table(ClosingRow)
_DUE = select(_closings).where(_closings.c.due <= bindparam("now")).limit(_MOST_AT_ONCE)


def _id(close: CloseSession) -> str:
    return f"{close.session.line}:{close.session.id}"


def row_of(close: CloseSession, due: float) -> Row:
    return {
        "id": _id(close),
        "conversation_id": conversation_of(close.session.key),
        "due": due,
        "tries": 0,
        "effect": codec.dump(close),
    }


async def add(store: Store, close: CloseSession, due: float) -> None:
    row = row_of(close, due)
    statement = store.database.insert(ClosingRow).on_conflict_do_nothing()
    await store.run(lambda connection: connection.execute(statement, row).close())


async def remove(store: Store, close: CloseSession) -> None:
    statement = delete(_closings).where(_closings.c.id == _id(close))
    await store.run(lambda connection: connection.execute(statement).close())


async def take_due(store: Store, now: float) -> list[CloseSession]:
    """Each goes to one worker, and comes due again unless it is removed."""

    def query(connection: Connection) -> list[tuple[str, int]]:
        taken = []
        for row in connection.execute(_DUE.order_by(_closings.c.due), {"now": now}).all():
            unchanged = (_closings.c.id == row.id) & (_closings.c.tries == row.tries)
            tries = row.tries + 1
            later = update(_closings).values(tries=tries, due=now + FIRST_PAUSE_SECONDS * 2**tries)
            change = later if tries < MOST_TRIES else delete(_closings)
            if connection.execute(change.where(unchanged)).rowcount:
                taken.append((row.effect, tries))
        return taken

    closes = []
    for effect, tries in await store.run(query):
        closes.append(close := codec.load(CloseSession, effect))
        if tries == MOST_TRIES:
            log.warning("last try at closing a session", extra={"external_key": close.session.key})
    return closes
