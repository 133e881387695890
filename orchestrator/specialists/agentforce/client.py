"""The Agentforce agent as a specialist."""

from orchestrator.clock import Clock
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.context import context_message, variables
from orchestrator.specialists.agentforce.messages import read_answer
from orchestrator.specialists.agentforce.org import Org
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.breaker import Breaker
from states.handoff import Answer, CloseReason, Envelope, Session

END_REASONS = {
    CloseReason.FINISHED: "UserRequest",
    CloseReason.TRANSFER: "Transfer",
    CloseReason.IDLE: "Expiration",
    CloseReason.ERROR: "Error",
}


class Agentforce:
    """Only an answered message clears the breaker's count.

    Sessions can open and close while every message fails, and that is still an outage.
    """

    # The API cannot say whether a message arrived, nor does it promise to ignore a repeat.
    can_repeat = False

    def __init__(self, settings: AgentforceSettings, clock: Clock, brand: str) -> None:
        self._settings = settings
        self._brand = brand
        self._cases = CaseBuilder(settings, brand)
        self._org = Org(settings, clock)
        self._breaker = Breaker("agentforce", clock)

    @property
    def available(self) -> bool:
        return self._breaker.available

    async def open(self, envelope: Envelope, *, again: bool = False) -> str:
        values = variables(envelope, self._settings, self._cases.payload(envelope))
        with self._breaker.watching(clears=False):
            return await self._org.start_session(envelope.key, values)

    async def brief(self, session: Session, envelope: Envelope, *, again: bool = False) -> Answer:
        text = context_message(envelope, self._brand, self._settings.case_variable)
        return await self._send(session.id, 1, text)

    async def forward(self, session: Session, text: str, *, again: bool = False) -> Answer:
        return await self._send(session.id, session.sequence, text)

    async def close(self, session: Session, why: CloseReason) -> None:
        await self._org.end_session(session.id, END_REASONS[why])

    async def aclose(self) -> None:
        await self._org.aclose()

    async def _send(self, session_id: str, sequence: int, text: str) -> Answer:
        with self._breaker.watching():
            return read_answer(await self._org.send_message(session_id, sequence, text))
