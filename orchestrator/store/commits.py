"""A commit's statements, compiled once: building them anew costs more than running them."""

from sqlalchemy import ClauseElement, Connection, bindparam, update

from orchestrator.store.database import Database
from orchestrator.store.peers import announce
from orchestrator.store.records import Commit, Conflict
from orchestrator.store.tables import (
    ConversationRow,
    InputRow,
    JournalRow,
    LeadRow,
    MarkRow,
    MessageRow,
    table,
)

_FIXED = ("id", "channel", "resume_hash", "created_at")
_LEAD_PROGRESS = ("moment", "outcome", "updated_at", "result", "envelope", "payload")


class CommitWriter:
    def __init__(self, database: Database, worker: int) -> None:
        def sql(statement: ClauseElement) -> str:
            return str(statement.compile(database.engine))

        conversation, inputs = table(ConversationRow), table(InputRow)
        self._announce_as = worker if database.is_postgres else None
        self._advance = sql(
            update(conversation)
            .where(conversation.c.id == bindparam("key"))
            .where(conversation.c.version == bindparam("read"))
            .values({c: bindparam(c.name) for c in conversation.c if c.name not in _FIXED})
        )
        lead = database.insert(LeadRow)
        self._statements = {
            "inputs": sql(database.insert(InputRow).inline()),
            "turns": sql(
                update(inputs)
                .where(inputs.c.conversation_id == bindparam("key"))
                .where(inputs.c.number == bindparam("finished"))
                .values(turn=bindparam("turn"))
            ),
            "messages": sql(database.insert(MessageRow).inline()),
            "journal": sql(database.insert(JournalRow).inline()),
            "marks": sql(database.insert(MarkRow).inline().on_conflict_do_nothing()),
            "leads": sql(
                lead.inline().on_conflict_do_update(
                    index_elements=["key"],
                    set_={name: lead.excluded[name] for name in _LEAD_PROGRESS},
                )
            ),
        }

    def __call__(self, connection: Connection, commits: list[Commit]) -> None:
        # In one order on every worker, so that two batches cannot deadlock.
        rows = sorted((commit.conversation for commit in commits), key=lambda row: row["key"])
        if connection.exec_driver_sql(self._advance, rows).rowcount != len(rows):
            raise Conflict
        for part, statement in self._statements.items():
            if values := [row for commit in commits for row in getattr(commit, part)]:
                connection.exec_driver_sql(statement, values)
        if self._announce_as:
            announce(connection, self._announce_as, [row["key"] for row in rows])
