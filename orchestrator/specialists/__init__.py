"""Whoever takes a conversation after a hand-off."""

from typing import Protocol

from states.handoff import Answer, CloseReason, Envelope, ErrorCode, Session


class SpecialistError(Exception):
    """A failed call. `detail` is for logs, so it holds no personal data or secret."""

    def __init__(self, code: ErrorCode, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}")
        self.code = code
        self.detail = detail


class Specialist(Protocol):
    """The runner makes one call at a time for each session. Failures are `SpecialistError`."""

    @property
    def available(self) -> bool:
        """False while the breaker is open."""

    @property
    def can_repeat(self) -> bool:
        """Whether a call cut short by a crash may be made again, with `again=True`.

        The specialist must then check what arrived the first time, so that nothing is doubled.
        """

    async def open(self, envelope: Envelope, *, again: bool = False) -> str:
        """Start a session and return its id."""

    async def brief(self, session: Session, envelope: Envelope, *, again: bool = False) -> Answer:
        """Send message 1: the context."""

    async def forward(self, session: Session, text: str, *, again: bool = False) -> Answer:
        """Send the customer's text as message `session.sequence`."""

    async def close(self, session: Session, why: CloseReason) -> None:
        """End the session. Safe to repeat."""

    async def aclose(self) -> None:
        """Release connections."""
