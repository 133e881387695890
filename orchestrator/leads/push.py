"""Sending leads' Cases to the org, and recording each one's result."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from itertools import islice

from sqlalchemy import update

from orchestrator.leads.book import LeadBook, StoredLead
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.agentforce.upsert import BATCH, Pushed, push_cases
from orchestrator.store.tables import LeadRow, table
from orchestrator.text import one_line

_LONGEST_ERROR = 500
_DAMAGED = Pushed(False, error="the stored lead is damaged")

_leads = table(LeadRow)


def reason_to_hold(lead: StoredLead, *, allow_whitelabel: bool) -> str | None:
    """Why this lead must not be pushed unless the operator insists."""
    if lead.envelope.whitelabel and not allow_whitelabel:
        return f"the customer belongs to the partner {lead.envelope.whitelabel}"
    if lead.under_way and not lead.damaged:
        return f"the conversation is still going on ({lead.outcome})"
    return None


async def push_leads(
    book: LeadBook, leads: Iterable[StoredLead], settings: AgentforceSettings, brand: str
) -> AsyncIterator[tuple[str, Pushed]]:
    """Cases are built anew, so a field map mended since the failure applies."""
    builder, waiting = CaseBuilder(settings, brand), iter(leads)
    # Taken before any lead is read, so that one that changes meanwhile counts as not pushed.
    began = book.clock.now().timestamp()
    while batch := list(islice(waiting, BATCH)):
        payloads = {lead.key: builder.payload(lead.envelope) for lead in batch if not lead.damaged}
        pushed = await push_cases(settings, book.clock, payloads)
        results = {lead.key: pushed.get(lead.key, _DAMAGED) for lead in batch}
        await asyncio.to_thread(_record, book, results, began)
        for result in results.items():
            yield result


def _record(book: LeadBook, results: Mapping[str, Pushed], at: float) -> None:
    with book.database.engine.begin() as connection:
        for key, result in sorted(results.items()):
            change = update(_leads).where(_leads.c.key == key)
            if result.success:
                change = change.values(pushed_at=at, case_id=result.case_id, push_error=None)
            else:
                change = change.values(push_error=one_line(result.error)[:_LONGEST_ERROR])
            connection.execute(change)
