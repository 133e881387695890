"""The frames that a client sends. Fields that we do not know are ignored."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, StringConstraints, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from orchestrator.channels.limits import (
    MOST_FRAME_BYTES,
    MOST_NESTING,
    MOST_TEXT_CHARACTERS,
    TooDeep,
    parse_json,
)
from orchestrator.channels.webchat.refusals import Refusal
from states.events import Action, ButtonPressed, CustomerInput, CustomerWrote, FileAttached

MOST_ID_CHARACTERS = 128
MOST_NAME_CHARACTERS = 500
MOST_OFFSET = 2**31 - 1

# pydantic matches in linear time, and refuses half a surrogate pair wherever there is a pattern.
_NO_NUL = r"^[^\x00]*$"
Id = Annotated[str, StringConstraints(max_length=MOST_ID_CHARACTERS, pattern=r"^[^\x00-\x1f]+$")]
Name = Annotated[str, StringConstraints(max_length=MOST_NAME_CHARACTERS, pattern=_NO_NUL)]
Text = Annotated[str, StringConstraints(max_length=MOST_TEXT_CHARACTERS, pattern=_NO_NUL)]

_VISIBLE = re.compile(r"[^\s\x00-\x1f\x7f\xad\u200b-\u200f\u2060\ufeff]")
_ID_FIELD = re.compile(rf'"id"\s?:\s?"([^"\\]{{1,{MOST_ID_CHARACTERS}}})"')


class Hello(TypedDict):
    type: Literal["hello"]
    jwt: NotRequired[str | None]
    resume: NotRequired[str | None]
    after: NotRequired[Annotated[int, Field(ge=-1, le=MOST_OFFSET)] | None]


class LogIn(TypedDict):
    type: Literal["login"]
    id: NotRequired[Id]
    jwt: str


class Message(TypedDict):
    type: Literal["message"]
    id: Id
    text: Text


class Press(TypedDict):
    type: Literal["action"]
    id: Id
    action: Action
    value: NotRequired[Name | None]


class Attachment(TypedDict):
    type: Literal["attachment"]
    id: Id
    name: Name
    mime: NotRequired[Name | None]


ClientFrame = Hello | LogIn | Message | Press | Attachment

_FRAME: TypeAdapter[ClientFrame] = TypeAdapter(Annotated[ClientFrame, Field(discriminator="type")])
_ID: TypeAdapter[str] = TypeAdapter(Id)


def too_large() -> Refusal:
    return Refusal("too_large", "frame", most=MOST_FRAME_BYTES // 1024)


def read_frame(text: str) -> ClientFrame:
    """Raises `Refusal`, with the frame's id if it has a usable one."""
    fields = None
    try:
        fields = _parse(text)
        return _validate(fields)
    except Refusal as refusal:
        if fields is None and (found := _ID_FIELD.search(text)):
            fields = {"id": found[1]}
        with suppress(ValidationError):
            refusal.input_id = _ID.validate_python(fields and fields.get("id"))
        raise


def event_of(frame: Message | Press | Attachment) -> CustomerInput:
    if frame["type"] == "message":
        return CustomerWrote(frame["text"])
    if frame["type"] == "action":
        return ButtonPressed(frame["action"], frame.get("value") or "")
    # Browsers give no type for a file that they do not know.
    return FileAttached(frame["name"], frame.get("mime") or "application/octet-stream")


def _parse(text: str) -> dict[str, Any]:
    if len(text.encode()) > MOST_FRAME_BYTES:
        raise too_large()
    try:
        fields = parse_json(text)
    except TooDeep:
        raise Refusal("bad_frame", "too_deep", most=MOST_NESTING) from None
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise Refusal("bad_frame", "unreadable")
    return fields


def _validate(fields: dict[str, Any]) -> ClientFrame:
    try:
        frame = _FRAME.validate_python(fields)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = first["loc"][1] if len(first["loc"]) > 1 else "type"
        if (field, first["type"]) == ("text", "string_too_long"):
            most = f"{MOST_TEXT_CHARACTERS:,}".replace(",", ".")
            raise Refusal("too_long", "text", most=most) from None
        raise Refusal("bad_frame", "field", field=field) from None
    if frame["type"] == "message" and not _VISIBLE.search(frame["text"]):
        raise Refusal("bad_frame", "blank")
    return frame
