"""The model words the sentence above a search's result."""

from pydantic import BaseModel

from orchestrator.understanding.model.completer import Completer
from orchestrator.understanding.model.prompt import LONGEST_MESSAGE, Prompt, record, shareable
from orchestrator.understanding.model.text_checks import checked_reply
from states.effects import WriteReply
from states.events import ReplyWritten
from states.products import PAGE_SIZE

SCHEMA = record(reply={"type": "string"})
_MOST_PLACES = 6


class Written(BaseModel):
    reply: str = ""


class ModelWriter:
    def __init__(self, completer: Completer, brand: str) -> None:
        self._completer = completer
        self._brand = brand
        self._prompt = Prompt("write", SCHEMA, Written)

    async def write(self, request: WriteReply) -> ReplyWritten:
        results = request.products[:PAGE_SIZE] if request.situation == "found" else ()
        facts = {
            "situation": request.situation,
            "message": shareable(request.text, LONGEST_MESSAGE),
            "product": shareable(request.trip.product or ""),
            "destinations": [shareable(place) for place in request.trip.places[:_MOST_PLACES]],
            "results": [shareable(product.name) for product in results],
            "caller": shareable(request.caller_summary),
        }
        written = await self._prompt.ask(self._completer, facts)
        return ReplyWritten(checked_reply(written.reply, request, self._brand) if written else None)
