"""Erasing conversations by age."""

import asyncio
import logging
from datetime import timedelta
from functools import partial

from sqlalchemy import ColumnElement, Connection, Select, and_, delete, exists, select

from orchestrator.core import Core
from orchestrator.leads.book import UNRECOVERED
from orchestrator.privacy.erasure import erase
from orchestrator.store.database import Database, cause_of, is_outage
from orchestrator.store.records import StoreUnavailable
from orchestrator.store.tables import ConversationRow, InputRow, LeadRow, ProposalRow, table

log = logging.getLogger(__name__)

EMPTY_AFTER = timedelta(days=1)  # each opening of the chat makes a conversation
_FOUND_AT_ONCE = 5000
_ERASED_AT_ONCE = 20  # customers' turns wait behind each batch

_conversations, _inputs = table(ConversationRow), table(InputRow)
_leads, _proposals = table(LeadRow), table(ProposalRow)
_id = _conversations.c.id
# Made by a turn that was in flight when its conversation was forgotten.
_STRAY_PROPOSALS = select(_proposals.c.conversation_id).where(
    ~exists().where(_id == _proposals.c.conversation_id)
)


def _expired(core: Core) -> ColumnElement[bool]:
    now, row = core.clock.now(), _conversations.c
    old = row.updated_at < (now - timedelta(days=core.settings.retention_days)).timestamp()
    empty = (row.last_offset == 0) & (row.updated_at < (now - EMPTY_AFTER).timestamp())
    return and_(
        old | empty,
        row.owner.is_(None),
        row.deadline.is_(None),  # a relay is closed by its own timer first
        ~exists().where(_inputs.c.conversation_id == _id, _inputs.c.turn.is_(None)),
        ~exists().where(_leads.c.conversation_id == _id, UNRECOVERED),
    )


def _read_ids(database: Database, query: Select[tuple[str]]) -> list[str]:
    try:
        with database.engine.connect() as connection:
            return list(connection.scalars(query))
    except Exception as error:
        if is_outage(error):
            raise StoreUnavailable(cause_of(error)) from None
        raise


def _erase_if(expired: ColumnElement[bool], ids: list[str], connection: Connection) -> int:
    """Checked again under the rows' locks: a customer may have come back since the search."""
    locked = connection.scalars(select(_id).where(_id.in_(ids)).with_for_update(skip_locked=True))
    still = connection.scalars(select(_id).where(_id.in_(locked.all()), expired)).all()
    return erase(connection, still)[_conversations.name]


async def sweep_expired(core: Core) -> int:
    """How many conversations this worker erased. The long search runs on its own connection."""
    expired, after, erased = _expired(core), "", 0
    search = select(_id).where(expired).order_by(_id).limit(_FOUND_AT_ONCE)
    while found := await asyncio.to_thread(_read_ids, core.database, search.where(_id > after)):
        after = found[-1]
        for start in range(0, len(found), _ERASED_AT_ONCE):
            batch = found[start : start + _ERASED_AT_ONCE]
            unwatched = [id for id in batch if core.runner.current(id) is None]
            erased += await core.store.run(partial(_erase_if, expired, unwatched))
    if strays := await asyncio.to_thread(_read_ids, core.database, _STRAY_PROPOSALS):
        statement = delete(_proposals).where(_proposals.c.conversation_id.in_(strays))
        await core.store.run(lambda connection: connection.execute(statement).close())
    if erased:
        log.info("erased expired conversations", extra={"count": erased})
    return erased
