"""The model words the sentence above a search's result, and the Case's summary."""

import logging
import unicodedata
from typing import Any

from pydantic import BaseModel

from orchestrator.understanding.model.completer import Completer
from orchestrator.understanding.model.prompt import LONGEST_MESSAGE, Prompt, record, shareable
from orchestrator.understanding.model.supplied import Supplied
from orchestrator.understanding.model.text_checks import Fault, reply_fault, summary_fault
from states.effects import WriteReply
from states.events import ReplyWritten

log = logging.getLogger(__name__)

SCHEMA = record(reply={"type": "string"}, summary={"type": "string"})


class Draft(BaseModel):
    reply: str = ""
    summary: str = ""


class ModelWriter:
    def __init__(self, completer: Completer, brand: str) -> None:
        self._completer = completer
        self._brand = brand
        self._prompt = Prompt("write", SCHEMA, Draft)

    async def write(self, request: WriteReply) -> ReplyWritten:
        supplied = Supplied.of(request, self._brand)
        draft = await self._prompt.ask(self._completer, _facts(request, supplied))
        if draft is None:
            return ReplyWritten()
        reply, summary = (_composed(text) for text in (draft.reply, draft.summary))
        return ReplyWritten(
            reply=_unless(reply_fault(reply, supplied), reply, "reply"),
            summary=_unless(summary_fault(summary, supplied), summary, "summary"),
        )


def _facts(request: WriteReply, supplied: Supplied) -> dict[str, Any]:
    return {
        "situation": request.situation,
        "message": shareable(request.text, LONGEST_MESSAGE),
        "product": shareable(supplied.product),
        "destinations": [shareable(place) for place in supplied.places],
        "when": shareable(supplied.when),
        "travellers": supplied.party,
        "results": [shareable(product.name) for product in supplied.results],
        "caller": shareable(request.caller_summary),
    }


def _unless(fault: Fault | None, text: str, part: str) -> str | None:
    if fault is None:
        return text
    log.info("The template replaces the model's text", extra={"part": part, "fault": fault})
    return None


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
