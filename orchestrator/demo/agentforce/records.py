"""What the simulator can be told to do, and what it remembers."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, model_validator

Kind = Literal["token", "start", "message", "end", "upsert", "describe"]


class Reply(BaseModel):
    """One scripted reply. What it leaves unset happens as usual. A bare string is one text."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    texts: list[str] | None = None  # each becomes an Inform
    messages: list[dict[str, Any]] | None = None  # sent as they are, after the texts
    status: int = Field(200, ge=200, le=599)
    error: str = "SimulatedError"  # named in the body of a failed status
    body: str | None = None  # replaces the whole body
    delay: float = Field(0, ge=0)  # seconds, during which the session is busy
    hang: bool = False  # take the request and say nothing until the client gives up
    drop: bool = False  # take the request and cut the connection
    expire_token: bool = False  # every token dies just before this request, which gets 401
    times: int = Field(1, ge=1, le=10_000)

    @model_validator(mode="before")
    @classmethod
    def _bare_text(cls, value: Any) -> Any:
        return {"texts": [value]} if isinstance(value, str) else value

    def scripted_messages(self) -> list[dict[str, Any]] | None:
        if self.texts is None and self.messages is None:
            return None
        return [*map(inform, self.texts or ()), *(self.messages or ())]


def inform(text: str) -> dict[str, Any]:
    return {"type": "Inform", "message": text, "isContentSafe": True}


@dataclass(slots=True)
class Call:
    kind: Kind
    method: str
    path: str
    headers: dict[str, str]  # only those that carry meaning; never the token
    body: Any  # JSON, or the token's form with its secret masked
    status: int | None = None  # None while unanswered, and for good after a hang or a drop


class Received(NamedTuple):
    sequence: int
    text: str


@dataclass(slots=True)
class SimulatedSession:
    id: str
    key: str
    variables: dict[str, Any]
    messages: list[Received] = field(default_factory=list)
    end_reason: str | None = None
    busy: Literal["working", "hung"] | None = None

    @property
    def open(self) -> bool:
        return self.end_reason is None

    @property
    def payload(self) -> dict[str, Any] | None:
        """The Composite Upsert body, from whichever variable holds one."""
        for value in self.variables.values():
            try:
                payload = json.loads(value)
            except (TypeError, ValueError):
                continue
            if isinstance(payload, dict) and "records" in payload:
                return payload
        return None

    @property
    def case(self) -> dict[str, Any] | None:
        records = (self.payload or {}).get("records")
        return records[0] if records else None


class Refusal(Exception):
    def __init__(self, status: int, error: str, message: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.error = error
