"""One call to a model. Fixture replays script this, so it imports no model library."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict

Purpose = Literal["understand", "write"]
Schema = Mapping[str, Any]


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class ModelFailed(Exception):
    """No usable answer. The text is a short cause, such as "timeout", that is safe to log."""


class Completer(Protocol):
    async def complete(self, purpose: Purpose, messages: Sequence[Message], schema: Schema) -> str:
        """The model's raw text, which should be JSON that fits `schema`."""


class ConnectedCompleter(Completer, Protocol):
    """One that holds connections. Whoever made it closes it."""

    async def aclose(self) -> None: ...


class WatchedCompleter:
    """A prompt hides a failure, so that a turn can go on. This keeps it, and counts the calls."""

    def __init__(self, completer: Completer) -> None:
        self._completer = completer
        self.calls = 0
        self.failures: list[ModelFailed] = []

    async def complete(self, purpose: Purpose, messages: Sequence[Message], schema: Schema) -> str:
        self.calls += 1
        try:
            return await self._completer.complete(purpose, messages, schema)
        except ModelFailed as failure:
            self.failures.append(failure)
            raise
