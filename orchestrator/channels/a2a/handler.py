"""The protocol's operations. Trip answers each message with a message, so it has no tasks."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import NoReturn

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.request_handler import RequestHandler
from a2a.types import ListTasksResponse, Message, Role
from a2a.utils.errors import (
    InternalError,
    PushNotificationNotSupportedError,
    TaskNotFoundError,
    UnsupportedOperationError,
)

from orchestrator.channels.a2a.conversations import Conversations, conversation_id, digest
from orchestrator.channels.a2a.wire import Incoming
from orchestrator.runner.performer import report_bug
from orchestrator.runner.runner import ShuttingDown, UnknownConversation
from orchestrator.specialists import gecx
from orchestrator.store.records import QueueFull, StoreUnavailable

_PASSING = (StoreUnavailable, ShuttingDown, UnknownConversation, TimeoutError)
_AGAIN = "Send it again shortly, with the same messageId"


@dataclass(slots=True)
class Call:
    """What the server has learnt of a request, and what the handler tells it back."""

    subject: str
    incoming: Incoming | None = None
    retry_status: int | None = None  # the HTTP status, when the same request may work later


class Handler(RequestHandler):
    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations

    async def on_message_send(self, params: object, context: ServerCallContext) -> Message:
        call: Call = context.state["call"]
        incoming = call.incoming
        assert incoming
        # Made from the message's id, so that a repeated first message finds its answer too.
        context_id = incoming.context_id or digest("context", call.subject, incoming.message_id)
        id = conversation_id(call.subject, context_id)
        try:
            answer = await self._conversations.answer(id, incoming)
            reply = Message(
                message_id=digest("reply", id, incoming.message_id),
                context_id=context_id,
                role=Role.ROLE_AGENT,
            )
            reply.parts.add(text=answer.text)
            reply.parts.add().data.struct_value.update(answer.data)
            reply.metadata.update(gecx.write(answer.agent_context))
        except QueueFull:
            call.retry_status = 429
            raise InternalError(
                f"Too many messages are waiting in this context. {_AGAIN}"
            ) from None
        except _PASSING:
            call.retry_status = 503
            raise InternalError(f"Trip cannot answer this message now. {_AGAIN}") from None
        except Exception:
            report_bug(id)
            raise InternalError from None  # the SDK would send the exception's text
        return reply

    async def on_message_send_stream(
        self, params: object, context: ServerCallContext
    ) -> AsyncGenerator[Message]:
        yield await self.on_message_send(params, context)

    async def on_list_tasks(self, params: object, context: ServerCallContext) -> ListTasksResponse:
        return ListTasksResponse()

    async def on_get_task(self, params: object, context: ServerCallContext) -> NoReturn:
        raise TaskNotFoundError

    async def on_subscribe_to_task(
        self, params: object, context: ServerCallContext
    ) -> AsyncGenerator[Message]:
        yield await self.on_get_task(params, context)

    async def on_get_extended_agent_card(
        self, params: object, context: ServerCallContext
    ) -> NoReturn:
        raise UnsupportedOperationError("Trip has no extended agent card")

    async def _refuse_push(self, params: object, context: ServerCallContext) -> NoReturn:
        raise PushNotificationNotSupportedError

    on_cancel_task = on_get_task
    on_create_task_push_notification_config = _refuse_push
    on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = _refuse_push
    on_delete_task_push_notification_config = _refuse_push
