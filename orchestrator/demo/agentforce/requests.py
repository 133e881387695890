"""The request bodies that the Agent API accepts. Anything else gets a 400."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

END_REASONS = ("UserRequest", "Transfer", "Expiration", "Error", "Other")


class _Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, alias_generator=to_camel, defer_build=True
    )


class Variable(_Strict):
    name: str
    type: Literal["Text"]  # the simulated agent has only text variables
    value: str


class InstanceConfig(_Strict):
    endpoint: str


class StreamingCapabilities(_Strict):
    chunk_types: list[Literal["Text", "LightningChunk"]]


class Start(_Strict):
    external_session_key: str = Field(min_length=1)
    instance_config: InstanceConfig
    tz: str | None = None
    variables: list[Variable] = []
    streaming_capabilities: StreamingCapabilities | None = None
    bypass_user: bool = False


class TextMessage(_Strict):
    type: Literal["Text"]
    sequence_id: int
    text: str


class Send(_Strict):
    message: TextMessage
    variables: list[Variable] = []


class Upsert(_Strict):
    all_or_none: bool = False
    records: list[dict[str, Any]] = Field(max_length=200)
