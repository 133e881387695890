"""A stand-in for a remote specialist, served by the official A2A SDK."""

from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Literal

from a2a.helpers import get_data_parts, get_text_parts, new_data_part, new_task
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    Message,
    Part,
    Role,
    TaskState,
)
from google.protobuf.json_format import MessageToDict
from pydantic import model_validator
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

from orchestrator.demo.faults import Fault
from orchestrator.packaged import read_toml
from orchestrator.specialists import gecx

TEXTS = read_toml("prompts", "simulator.toml")

State = Literal["input_required", "completed", "rejected", "failed", "canceled", "auth_required"]


class Reply(Fault):
    """One scripted reply. A bare string is one text."""

    texts: tuple[str, ...] = ()
    data: dict[str, Any] | None = None  # a data part, such as {"status": "ESCALATED"}
    state: State | None = None  # reply with a task in this state, not with a message
    artifacts: tuple[str, ...] = ()  # texts added to the task
    variables: dict[str, Any] | None = None  # this or `closed` sends `gecx_a2a_agent_context`
    closed: bool | None = None
    crash: bool = False  # the agent's code raises

    @model_validator(mode="before")
    @classmethod
    def _bare_text(cls, value: Any) -> Any:
        return {"texts": [value]} if isinstance(value, str) else value


@dataclass(frozen=True, slots=True)
class Received:
    context_id: str  # as sent: empty in a first message
    task_id: str
    text: str
    data: list[Any]
    variables: Mapping[str, Any]


class SdkAgent(AgentExecutor):
    """Serve `app` with `hosted`. Unscripted, it asks two questions and then opens a case."""

    def __init__(self, binding: str = "JSONRPC", version: str = "1.0") -> None:
        self.reset()
        self.card = AgentCard(
            name="Stand-in specialist",
            description="Plays a sales agent.",
            version="1",
            capabilities=AgentCapabilities(),
            default_input_modes=["text/plain", "application/json"],
            default_output_modes=["text/plain", "application/json"],
            skills=[AgentSkill(id="sales", name="Sales", description="Quotes.", tags=["sales"])],
            supported_interfaces=[
                AgentInterface(url="/", protocol_binding=binding, protocol_version=version)
            ],
        )
        self._handler = DefaultRequestHandler(self, InMemoryTaskStore(), self.card)
        legacy = version == "0.3"
        self.app = Starlette(
            routes=[
                *create_agent_card_routes(self.card),
                *create_jsonrpc_routes(self._handler, "/rpc", enable_v0_3_compat=legacy),
                *create_rest_routes(self._handler, enable_v0_3_compat=legacy, path_prefix="/rest"),
            ],
            middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._intercept)],
            lifespan=self._lifespan,
        )

    def reset(self) -> None:
        self.received: list[Received] = []
        self.headers: list[Headers] = []  # of every request
        self.cancelled: list[str] = []
        self._script: deque[Reply] = deque()
        self._replies: dict[str, tuple[Reply | None, Mapping[str, Any]]] = {}  # by message id
        self.contexts: dict[str, int] = {}  # how many messages each has had

    def environ(self, base_url: str) -> dict[str, str]:
        """Also puts the address in the card."""
        (interface,) = self.card.supported_interfaces
        interface.url = base_url + ("/rpc" if interface.protocol_binding == "JSONRPC" else "/rest")
        return {
            "ENABLE_AGENTFORCE_HANDOFF": "true",
            "TRIP_SPECIALIST": "a2a",
            "REMOTE_AGENT_URL": base_url,
        }

    def script(self, *replies: Reply | Mapping[str, Any] | str) -> None:
        """Queue replies for the next messages."""
        for reply in map(Reply.model_validate, replies):
            self._script.extend([reply] * reply.times)

    @property
    def unused(self) -> int:
        return len(self._script)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        asked, context_id, task_id = context.message, context.context_id, context.task_id
        assert asked and context_id and task_id
        scripted, sent = self._replies.pop(asked.message_id)
        given = gecx.read(MessageToDict(asked.metadata)) or gecx.AgentContext()
        text, data = "\n".join(get_text_parts(asked.parts)), get_data_parts(asked.parts)
        ids = sent.get("contextId", ""), sent.get("taskId", "")
        self.received.append(Received(*ids, text, data, given.variables))
        turn = self.contexts[context_id] = self.contexts.get(context_id, 0) + 1
        reply = scripted or _usual(turn)
        if reply.crash:
            raise RuntimeError("A scripted crash")

        parts = [Part(text=text) for text in reply.texts]
        parts += [new_data_part(reply.data)] if reply.data else []
        message = Message(
            message_id=f"{context_id}-{turn}", context_id=context_id, role=Role.ROLE_AGENT
        )
        message.parts.extend(parts or [Part(text="")])
        if reply.variables is not None or reply.closed is not None:
            state = gecx.AgentContext(reply.variables or {}, bool(reply.closed))
            message.metadata.update(gecx.write(state))
        if reply.state is None and context.current_task is None:
            await event_queue.enqueue_event(message)
            return
        if context.current_task is None:
            submitted = new_task(task_id, context_id, TaskState.TASK_STATE_SUBMITTED)
            await event_queue.enqueue_event(submitted)
        task = TaskUpdater(event_queue, task_id, context_id)
        for text in reply.artifacts:
            await task.add_artifact([Part(text=text)])
        name = f"TASK_STATE_{reply.state or 'input_required'}".upper()
        await task.update_status(getattr(TaskState, name), message)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        self.cancelled.append(context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    async def _intercept(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        self.headers.append(request.headers)
        body = await request.json() if await request.body() else {}
        message = body.get("params", body).get("message")
        if message is None:
            return await call_next(request)
        reply = self._script.popleft() if self._script else None
        self._replies[message["messageId"]] = reply, message
        return await (reply or Fault()).apply(request, lambda: call_next(request))

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        await self._handler.aclose()


def _usual(turn: int) -> Reply:
    if turn == 1:
        return Reply(texts=(f"{TEXTS['hello']} {TEXTS['ask_need']}",))
    if turn == 2:
        return Reply(texts=(TEXTS["ask_consent"],))
    result = {"status": "COMPLETED", "outcome": "case_criado"}
    return Reply(texts=(TEXTS["case_created"],), data=result, closed=True)
