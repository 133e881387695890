"""Keeping proposals, each behind a link that cannot be guessed."""

import asyncio
import secrets
from datetime import date

from sqlalchemy import insert, select

from orchestrator.clock import Clock
from orchestrator.settings import Settings
from orchestrator.store.conversations import Store
from orchestrator.store.tables import ProposalRow, table
from states.effects import MakeProposal

PATH = "/proposals/{token}.pdf"

_proposals = table(ProposalRow)


def _render(proposal: MakeProposal, brand: str, reference: str, issued: date) -> bytes:
    # Imported here, off the event loop: the PDF library is slow to load and rarely needed.
    from orchestrator.proposals.pdf import render

    return render(proposal, brand=brand, reference=reference, issued=issued)


class Proposals:
    def __init__(self, store: Store, settings: Settings, clock: Clock) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock

    async def make(self, proposal: MakeProposal, conversation_id: str, base_url: str) -> str:
        """Draw and store the PDF, and return its link."""
        brand, today = self._settings.brand, self._clock.today()
        row = {
            "token": secrets.token_urlsafe(24),
            "conversation_id": conversation_id,
            "created_at": self._clock.now().timestamp(),
            "pdf": await asyncio.to_thread(_render, proposal, brand, conversation_id, today),
        }
        await self._store.run(lambda c: c.execute(insert(_proposals), row).close())
        return (self._settings.public_url or base_url) + PATH.format(token=row["token"])

    async def find(self, token: str) -> bytes | None:
        query = select(_proposals.c.pdf).where(_proposals.c.token == token)
        pdf: bytes | None = await self._store.run(lambda connection: connection.scalar(query))
        return pdf
