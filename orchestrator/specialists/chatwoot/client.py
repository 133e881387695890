"""The desk as a specialist. Its replies come back through `channels/desk_webhook.py`."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from orchestrator.clock import Clock
from orchestrator.packaged import read_toml
from orchestrator.specialists import SpecialistError, summary
from orchestrator.specialists.breaker import Breaker
from orchestrator.specialists.calls import RETRY_PAUSES
from orchestrator.specialists.chatwoot.api import Api
from orchestrator.specialists.chatwoot.markup import literal
from orchestrator.specialists.chatwoot.records import SOURCE_PREFIX, Contact, Message, Ticket
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from orchestrator.text import one_line, storable
from states.handoff import Answer, CloseReason, Envelope, ErrorCode, Session

T = TypeVar("T")

TEXTS = read_toml("prompts", "desk.toml")
LONGEST_NAME = 255
_FINAL = (ErrorCode.NOT_AUTHORISED, ErrorCode.REJECTED, ErrorCode.SESSION_GONE)
_TAKEN = Answer(awaiting=True)


class Chatwoot:
    """Chatwoot ignores no repeat, so all that Trip writes carries an id by which to look for it."""

    can_repeat = True

    def __init__(self, settings: ChatwootSettings, clock: Clock, brand: str) -> None:
        self.api = Api(settings)
        self._clock = clock
        self._brand = brand
        self._breaker = Breaker("chatwoot", clock)

    @property
    def available(self) -> bool:
        return self._breaker.available

    async def open(self, envelope: Envelope, *, again: bool = False) -> str:
        with self._breaker.watching(clears=False):
            return str((await self._persist(lambda _: self._ticket(envelope), again)).id)

    async def brief(self, session: Session, envelope: Envelope, *, again: bool = False) -> Answer:
        header = TEXTS["header"].format(brand=self._brand)
        text = f"{header}\n\n{summary.briefing(envelope, self._brand)}"
        return await self._write(session, text, note=True, again=again)

    async def forward(self, session: Session, text: str, *, again: bool = False) -> Answer:
        return await self._write(session, text, note=False, again=again)

    async def close(self, session: Session, why: CloseReason) -> None:
        try:
            await self._persist(lambda _: self._close(session, why), again=False)
        except SpecialistError as error:
            if error.code is not ErrorCode.SESSION_GONE:
                raise

    async def aclose(self) -> None:
        await self.api.aclose()

    async def _persist(self, attempt: Callable[[bool], Awaitable[T]], again: bool) -> T:
        """`attempt` is told whether an earlier one may have got through."""
        pauses = iter(RETRY_PAUSES)
        unsure: SpecialistError | None = None
        while True:
            try:
                return await attempt(again)
            except SpecialistError as error:
                if error.code not in (*_FINAL, ErrorCode.UNREACHABLE, ErrorCode.OVERLOADED):
                    unsure = unsure or error
                if error.code in _FINAL or (pause := next(pauses, None)) is None:
                    raise (unsure or error) from None
            await self._clock.sleep(pause)
            again = True

    async def _ticket(self, envelope: Envelope) -> Ticket:
        """Each hand-off has its own contact, whose identifier Chatwoot keeps unique.

        It gets no e-mail or phone: those are unverified, and would tie it to someone's history.
        """
        identifier = SOURCE_PREFIX + envelope.key
        name = one_line(envelope.slots.name or "")[:LONGEST_NAME] or TEXTS["unnamed"]
        contact: Contact | None
        try:
            contact = await self.api.add_contact(identifier, name)
        except SpecialistError as error:
            taken = error.code is ErrorCode.REJECTED
            if not (taken and (contact := await self.api.find_contact(identifier))):
                raise
            if ticket := await self.api.find_ticket(contact, envelope.key):
                return ticket
        return await self.api.add_ticket(contact, identifier, envelope.key)

    async def _write(self, session: Session, text: str, *, note: bool, again: bool) -> Answer:
        source_id = _source_id(session, session.sequence)

        async def attempt(unsure: bool) -> None:
            if not (unsure and await self._has(session, source_id)):
                await self.api.add_message(
                    session.id, source_id, literal(storable(text)), note=note
                )

        with self._breaker.watching():
            await self._persist(attempt, again)
        return _TAKEN

    async def _has(self, session: Session, source_id: str) -> bool:
        """Trip writes one message at a time, so only its latest can be in doubt."""
        async for message in self.api.messages(session.id):
            if message.from_trip:
                return message.source_id == source_id
        return False

    async def _close(self, session: Session, why: CloseReason) -> None:
        """A ticket that still owes the customer an answer stays in the team's queue."""
        source_id = _source_id(session, "closed")
        noted = False
        last: Message | None = None
        async for message in self.api.messages(session.id):
            if message.source_id == source_id:
                noted = True
            elif message.from_trip or message.reply:
                last = message
                break
        answered = last is not None and not last.from_trip
        owed = why is CloseReason.ERROR or (why is CloseReason.IDLE and not answered)
        if not noted:
            text = TEXTS["closed"]["unanswered" if owed and why is CloseReason.IDLE else why]
            await self.api.add_message(session.id, source_id, text, note=True)
        if not owed:
            await self.api.resolve(session.id)


def _source_id(session: Session, part: int | str) -> str:
    return f"{SOURCE_PREFIX}{session.key}:{part}"
