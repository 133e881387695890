"""Saying no to a client, in the words of `prompts/errors.toml`."""

from typing import Any

from orchestrator.packaged import read_toml
from orchestrator.runner.frames import frame

_TEXT = read_toml("prompts", "errors.toml")


class Refusal(Exception):
    def __init__(self, code: str, cause: str, *, retry_after: int = 0, **values: object) -> None:
        self.code = code
        self.message: str = _TEXT[code][cause].format(**values)
        self.retry_after = retry_after
        self.input_id: str | None = None

    def as_frame(self) -> str:
        fields: dict[str, Any] = {"code": self.code, "message": self.message}
        if self.input_id is not None:
            fields["id"] = self.input_id
        if self.retry_after:
            fields["retry_after"] = self.retry_after
        return frame("error", **fields).text
