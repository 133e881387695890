"""Rules first; a model only for the words that they leave unread."""

from dataclasses import replace
from datetime import date
from typing import Any

from orchestrator.understanding.model.answer import SCHEMA, Answer
from orchestrator.understanding.model.completer import Completer
from orchestrator.understanding.model.grounding import Grounding
from orchestrator.understanding.model.intents import supported_intent
from orchestrator.understanding.model.prompt import LONGEST_MESSAGE, Prompt, shareable
from orchestrator.understanding.model.spans import Quotable
from orchestrator.understanding.rules import Rules
from states.effects import Understand
from states.products import PlanKind
from states.reading import Intent, Reading, Topic
from states.slots import Ask, Slots, Source

_DISCOVERY = {Ask.REQUEST, Ask.PRODUCTS, Ask.ACCEPT_OFFER}


class AssistedRules:
    def __init__(self, rules: Rules, completer: Completer) -> None:
        self._rules = rules
        self._completer = completer
        self._prompt = Prompt("understand", SCHEMA, Answer)

    async def understand(self, request: Understand, today: date) -> Reading:
        reading = self._rules.read(request, today)
        if not reading.unread:
            return reading
        answer = await self._prompt.ask(self._completer, _facts(request, reading))
        reading = replace(reading, model_called=True)
        return reading if answer is None else self._combine(request, today, reading, answer)

    def _combine(
        self, request: Understand, today: date, reading: Reading, answer: Answer
    ) -> Reading:
        message = Quotable(request.text, reading.unread)
        intent = supported_intent(answer, message, request.asks)
        corrects = reading.corrects or intent == "correction"
        grounded = Grounding(
            message,
            reading,
            request.asks,
            known=Slots() if corrects else request.known,
            validate=lambda slot, span: self._rules.read_span(slot, span, today),
        ).check(answer.values)
        reading = replace(
            reading,
            values=replace(reading.values, **grounded.values),
            rejected=(*reading.rejected, *dict.fromkeys(grounded.rejected)),
            corrects=corrects if grounded.values else reading.corrects,
            from_model=tuple(grounded.values),
        )
        if not _unsure(reading, intent):
            return reading
        changes = _meaning(intent, answer.topic) or _implied(reading, request)
        return replace(reading, source=Source.MODEL, **changes) if changes else reading


def _facts(request: Understand, reading: Reading) -> dict[str, Any]:
    return {
        "asked": request.asks,
        "known": list(request.known.known()),
        "already_read": list(reading.values.known()),
        "caller": shareable(request.caller_summary),
        "message": shareable(request.text, LONGEST_MESSAGE),
    }


def _unsure(reading: Reading, proposed: str | None) -> bool:
    """Whether the rules' intent is only what they say when nothing else fits."""
    if reading.intent is Intent.UNKNOWN:
        return True
    vague_question = reading.intent is Intent.SIDE_QUESTION and reading.topic is Topic.OTHER
    courtesy = reading.intent in (Intent.GREETING, Intent.THANKS)
    # A bare "obrigado" often declines, and a question never consents.
    return (vague_question or courtesy) and proposed not in (Intent.YES, Intent.DONE)


def _meaning(intent: str | None, topic: str) -> dict[str, Any]:
    if intent is None or intent == "correction":
        return {}
    if intent in tuple(PlanKind):
        return {"intent": Intent.PLAN, "plan": PlanKind(intent)}
    if intent == Intent.SIDE_QUESTION and topic in tuple(Topic):
        return {"intent": Intent.SIDE_QUESTION, "topic": Topic(topic)}
    return {"intent": Intent(intent)}


def _implied(reading: Reading, request: Understand) -> dict[str, Any]:
    """The intent of a message that gives values and shows no other."""
    if not reading.from_model:
        return {}
    names_a_wish = reading.values.product or reading.values.destination
    searches = names_a_wish and _DISCOVERY.intersection(request.asks)
    return {"intent": Intent.SEARCH if searches else Intent.INFORM}
