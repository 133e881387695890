"""One question to a model: fixed instructions, facts as JSON, and a typed answer or none."""

import json
import logging
import re
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from orchestrator.packaged import read_text
from orchestrator.understanding.model.completer import (
    Completer,
    Message,
    ModelFailed,
    Purpose,
    Schema,
)

log = logging.getLogger(__name__)

LONGEST_MESSAGE = 1000
LONGEST_FACT = 200
LONGEST_ANSWER = 8000

# E-mails, long numbers (phones, CNPJs, cards) and tokens. The rules read those that matter.
_PRIVATE = re.compile(r"\S+@\S+|\S{40,}|(?<!\d)\d(?:[ ().-]{0,2}\d){9,}\S*|\d\d\.\w{3}\.\w{3}/\S+")

AnswerT = TypeVar("AnswerT", bound=BaseModel)


def shareable(text: str, limit: int = LONGEST_FACT) -> str:
    """The start of a text, without what a model has no need to see."""
    return _PRIVATE.sub("[…]", text[: 2 * limit])[:limit]


def record(**properties: Schema) -> Schema:
    """An object's schema in the form that every provider takes: no unions, defaults or refs."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


class Prompt(Generic[AnswerT]):
    """The instructions in `prompts/<purpose>.md`, and the answer that they ask for."""

    def __init__(
        self, purpose: Purpose, schema: Schema, answer: type[AnswerT], more: str = ""
    ) -> None:
        self._purpose = purpose
        self._schema = schema
        self._answer = answer
        self._instructions = read_text("prompts", f"{purpose}.md") + more

    async def ask(self, completer: Completer, facts: Mapping[str, Any]) -> AnswerT | None:
        """Customers' words travel only as JSON strings, never among the instructions."""
        given = {name: value for name, value in facts.items() if value}
        messages = (
            Message(role="system", content=self._instructions),
            Message(role="user", content=json.dumps(given, ensure_ascii=False)),
        )
        try:
            text = await completer.complete(self._purpose, messages, self._schema)
            # Models without a JSON mode put fences or a sentence around the object.
            body = text[text.find("{") : text.rfind("}") + 1]
            return self._answer.model_validate_json(body[:LONGEST_ANSWER])
        except ModelFailed as failure:
            cause = str(failure)
        except ValidationError:
            cause = "invalid"
        log.warning("No usable model answer", extra={"purpose": self._purpose, "cause": cause})
        return None
