"""A remote A2A agent as a specialist, called through the official SDK."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

import httpx
from a2a.client import Client, ClientConfig, ClientFactory
from a2a.helpers import new_data_part
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    Message,
    Part,
    Role,
    SendMessageConfiguration,
    SendMessageRequest,
    Task,
)
from a2a.utils import errors
from google.protobuf.json_format import Error as ProtoJsonError

from orchestrator.clock import Clock
from orchestrator.specialists import SpecialistError, gecx, summary
from orchestrator.specialists.breaker import Breaker
from orchestrator.specialists.calls import Cached
from orchestrator.specialists.remote_agent import card
from orchestrator.specialists.remote_agent.envelope import envelope_data
from orchestrator.specialists.remote_agent.replies import UNFINISHED, Memory, read_answer
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from orchestrator.specialists.remote_agent.transport import Transport
from orchestrator.text import storable
from states.handoff import Answer, CloseReason, Envelope, ErrorCode, Session

CARD_LIFETIME = timedelta(hours=1)
FIRST_POLL_SECONDS = 0.1
SLOWEST_POLL_SECONDS = 2

_TEXTS = summary.TEXTS["context"]
_CODES: dict[type[Exception], ErrorCode] = {
    errors.TaskNotFoundError: ErrorCode.SESSION_GONE,
    errors.InternalError: ErrorCode.SERVER_ERROR,
    errors.InvalidAgentResponseError: ErrorCode.BAD_REPLY,
}


class RemoteAgent:
    # A2A lets an agent run a repeated message id again, and the official server does.
    can_repeat = False

    def __init__(self, settings: RemoteAgentSettings, clock: Clock, brand: str) -> None:
        self._settings = settings
        self._clock = clock
        self._brand = brand
        self._card = card.read_card_file(settings.card) if settings.card else None
        url = self._card.supported_interfaces[0].url if self._card else settings.url or ""
        self._transport = Transport(settings, clock, card.origin(url))
        self._http = httpx.AsyncClient(transport=self._transport, trust_env=False)
        self._client = Cached(self._connect, clock)
        self._breaker = Breaker("a2a", clock)

    @property
    def available(self) -> bool:
        return self._breaker.available

    async def open(self, envelope: Envelope, *, again: bool = False) -> str:
        """A2A has no call that opens a session: the agent names a context in its first reply."""
        with self._breaker.watching(clears=False):
            async with self._calling():
                await self._transport.authorise()
        return envelope.key

    async def brief(self, session: Session, envelope: Envelope, *, again: bool = False) -> Answer:
        header = _TEXTS["header"].format(brand=self._brand)
        text = f"{header}\n{summary.briefing(envelope, self._brand)}\n\n{_TEXTS['footer']}"
        parts = [Part(text=text), new_data_part(envelope_data(envelope), "application/json")]
        variables = summary.variables(envelope, self._settings.input_variables)
        return await self._send(session, parts, Memory(variables=dict(variables)))

    async def forward(self, session: Session, text: str, *, again: bool = False) -> Answer:
        return await self._send(session, [Part(text=storable(text))], Memory.load(session.memory))

    async def close(self, session: Session, why: CloseReason) -> None:
        """Only a task that still waits can be ended; a context has no end in A2A."""
        if task_id := Memory.load(session.memory).task_id:
            try:
                async with self._calling() as client:
                    await client.cancel_task(CancelTaskRequest(id=task_id))
            except SpecialistError as error:
                if error.code not in (ErrorCode.SESSION_GONE, ErrorCode.REJECTED):
                    raise

    async def aclose(self) -> None:
        await self._client.aclose()
        await self._http.aclose()

    async def _send(self, session: Session, parts: list[Part], memory: Memory) -> Answer:
        message = Message(
            message_id=str(uuid.uuid5(uuid.NAMESPACE_URL, f"{session.key}:{session.sequence}")),
            role=Role.ROLE_USER,
            context_id=memory.context_id,
            task_id=memory.task_id,
            parts=parts,
            metadata=gecx.write(gecx.AgentContext(memory.variables)),
        )
        no_history = SendMessageConfiguration(history_length=0)
        request = SendMessageRequest(message=message, configuration=no_history)
        with self._breaker.watching():
            async with self._calling() as client:
                (event,) = [event async for event in client.send_message(request)]
                is_task = event.HasField("task")
                reply = await self._finished(client, event.task) if is_task else event.message
                return read_answer(reply, memory, self._settings)

    async def _finished(self, client: Client, task: Task) -> Task:
        """Some agents answer at once and go on working, though asked to block."""
        pause, waited = FIRST_POLL_SECONDS, 0.0
        while task.status.state in UNFINISHED:
            if waited >= self._settings.timeout:
                raise TimeoutError
            await self._clock.sleep(pause)
            task = await client.get_task(GetTaskRequest(id=task.id, history_length=0))
            pause, waited = min(2 * pause, SLOWEST_POLL_SECONDS), waited + pause
        return task

    @asynccontextmanager
    async def _calling(self) -> AsyncIterator[Client]:
        """The SDK's errors may quote the customer, so only their class is kept."""
        client = await self._client.get()
        try:
            async with asyncio.timeout(self._settings.timeout):
                yield client
        except TimeoutError:
            detail = f"no answer in {self._settings.timeout:g} s"
            raise SpecialistError(ErrorCode.TIMEOUT, detail) from None
        except errors.A2AError as error:
            named = type(error).__module__ == errors.__name__  # else the SDK could not read it
            usual = ErrorCode.REJECTED if named else ErrorCode.BAD_REPLY
            raise SpecialistError(_CODES.get(type(error), usual), type(error).__name__) from None
        except (ProtoJsonError, ValueError, TypeError, RecursionError) as error:
            raise SpecialistError(ErrorCode.BAD_REPLY, type(error).__name__) from None

    async def _connect(self) -> tuple[Client, datetime]:
        config = ClientConfig(
            streaming=False, httpx_client=self._http, supported_protocol_bindings=card.BINDINGS
        )
        try:
            found = self._card
            if found is None:
                url = card.address_of_card(self._settings.url or "")
                found = card.read_card((await self._http.get(url)).content, url)
            return ClientFactory(config).create(found), self._clock.now() + CARD_LIFETIME
        except ValueError as error:
            raise SpecialistError(ErrorCode.UNREACHABLE, f"card: {error}") from None
        except SpecialistError as error:
            refused = error.code is ErrorCode.NOT_AUTHORISED
            code = error.code if refused else ErrorCode.UNREACHABLE
            raise SpecialistError(code, f"card: {error.detail}") from None
