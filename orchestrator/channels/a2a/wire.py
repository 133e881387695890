"""Reading a sent message in any of the spellings in use: 0.3, 1.0, and mixtures of the two.

The SDK refuses the mixtures and turns every integer into a float. So the message is read here, and
the SDK is given the same message in the one spelling that its route takes.
"""

import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, Literal

from a2a.utils.errors import (
    ContentTypeNotSupportedError,
    InvalidParamsError,
    PushNotificationNotSupportedError,
    TaskNotFoundError,
)
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from orchestrator.channels.limits import MOST_TEXT_CHARACTERS, parse_json
from orchestrator.specialists import gecx
from orchestrator.text import is_storable

MOST_ID_CHARACTERS = 255

Json = dict[str, Any]

_FILE_KEYS = ("file", "raw", "url")
_PUSH_KEYS = (
    "taskPushNotificationConfig",
    "task_push_notification_config",
    "pushNotificationConfig",
    "pushNotification",
)


class Dialect(Enum):
    V1 = auto()
    JSONRPC_0_3 = auto()
    REST_0_3 = auto()


@dataclass(frozen=True, slots=True)
class Incoming:
    message_id: str
    context_id: str | None
    text: str
    sources: list[Json]  # of caller context, in order of precedence
    variables: Json | None  # None: they could not be read

    def spelled(self, dialect: Dialect) -> Json:
        if dialect is Dialect.JSONRPC_0_3:
            role, part = "user", {"kind": "text", "text": self.text}
        else:
            role, part = "ROLE_USER", {"text": self.text}
        parts = "content" if dialect is Dialect.REST_0_3 else "parts"
        return {"message": {"messageId": self.message_id, "role": role, parts: [part]}}


def _role(role: object) -> object:
    if type(role) is int:  # protobuf's JSON may give an enum by its number
        return {1: "user", 2: "agent"}.get(role)
    return role.lower().removeprefix("role_") if isinstance(role, str) else role


def _named(*names: str, **options: Any) -> Any:
    return Field(validation_alias=AliasChoices(*names), **options)


class _Part(BaseModel, extra="allow"):
    text: str | None = None
    data: Any = None


class _Message(BaseModel):
    message_id: str = _named("messageId", "message_id", min_length=1, max_length=MOST_ID_CHARACTERS)
    context_id: str | None = _named(
        "contextId", "context_id", default=None, max_length=MOST_ID_CHARACTERS
    )
    task_id: str | None = _named("taskId", "task_id", default=None)
    role: Annotated[Literal["user", "agent"], BeforeValidator(_role)]
    parts: list[_Part] = _named("parts", "content", min_length=1, fail_fast=True)
    metadata: Json | None = None


class _Params(BaseModel):
    message: _Message = _named("message", "request")
    configuration: Json | None = None
    metadata: Json | None = None


def read_message(params: Json) -> Incoming:
    """Raises an `A2AError` that names the cause and quotes nothing."""
    try:
        sent = _Params.model_validate(params)
    except ValidationError as error:
        raise _invalid(error) from None
    message = sent.message
    if message.task_id:
        raise TaskNotFoundError("Trip keeps no tasks: continue a conversation by its contextId")
    if any(map((sent.configuration or {}).get, _PUSH_KEYS)):
        raise PushNotificationNotSupportedError
    if any((part.model_extra or {}).get(key) for part in message.parts for key in _FILE_KEYS):
        raise ContentTypeNotSupportedError("Trip reads text and data parts, not files")
    text = "\n".join(part.text for part in message.parts if part.text).strip()
    if not text:
        raise InvalidParamsError("The message needs a text part that says what to search for")
    if len(text) > MOST_TEXT_CHARACTERS:
        raise InvalidParamsError(f"The text is longer than {MOST_TEXT_CHARACTERS} characters")
    if not is_storable(f"{text} {message.message_id} {message.context_id}"):
        raise InvalidParamsError("The text or an id holds a NUL or half a surrogate pair")
    data = [_unwrapped(part.data) for part in message.parts if isinstance(part.data, dict)]
    variables = _variables(message.metadata, sent.metadata)
    sources = list(filter(None, (*data, message.metadata, sent.metadata, variables)))
    return Incoming(message.message_id, message.context_id or None, text, sources, variables)


def _invalid(error: ValidationError) -> InvalidParamsError:
    first = error.errors()[0]
    if first["type"] == "string_too_long":
        fault = f"is longer than {MOST_ID_CHARACTERS} characters"
    else:
        fault = "is missing" if first["type"] == "missing" else "is not valid"
    return InvalidParamsError(f"{'.'.join(map(str, first['loc']))} {fault}")


def _unwrapped(data: Json) -> Json:
    """The protobuf form of 0.3 has `{"data": {"data": {...}}}`."""
    inner = data.get("data")
    return inner if len(data) == 1 and isinstance(inner, dict) else data


def _variables(*metadata: Json | None) -> Json | None:
    """None for a context in a form that we do not know, since Google publishes none."""
    try:
        variables = dict((gecx.read(*metadata) or gecx.AgentContext()).variables)
    except gecx.ContextTooLong as error:
        raise InvalidParamsError(str(error)) from None
    except gecx.BadContext:
        return None
    try:
        parse_json(json.dumps(variables, ensure_ascii=False, allow_nan=False).encode())
    except (ValueError, RecursionError):
        raise InvalidParamsError(f"{gecx.KEY} is too deep, or is not valid JSON text") from None
    return variables
