"""The frames that the server sends."""

from typing import Any

from pydantic_core import to_json

from orchestrator.store.records import Frame


def frame(type: str, **fields: Any) -> Frame:
    return Frame(to_json({"type": type, **fields}).decode(), fields.get("offset"))
