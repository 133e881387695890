"""The model reads every message that is not plain, and outranks the local reader."""

from dataclasses import replace
from datetime import date
from typing import Any

from orchestrator.packaged import read_text
from orchestrator.understanding.model.answer import (
    SCHEMA,
    SHOP_SCHEMA,
    Answer,
    NotInMessage,
    Quotable,
)
from orchestrator.understanding.model.completer import Completer
from orchestrator.understanding.model.pointing import Shortlist, Shortlisting, pointed
from orchestrator.understanding.model.prompt import Prompt, shareable
from orchestrator.understanding.model.text_checks import checked_summary
from orchestrator.understanding.resolver import reconcile, resolve
from orchestrator.understanding.rules import Rules
from orchestrator.understanding.rules.values import doubt_the_last_answer
from states.effects import Understand
from states.products import Product
from states.reading import Reading
from states.slots import SLOTS, Budget, Rejection, Source, Why


class ModelReader:
    def __init__(
        self, rules: Rules, completer: Completer, shop: Shortlisting | None = None
    ) -> None:
        self._rules = rules
        self._completer = completer
        self._prompt = Prompt("understand", SCHEMA, Answer)
        self._shop = shop
        self._topics = shop.topics if shop else ()
        more = read_text("prompts", "shop.md").replace("{topics}", ", ".join(self._topics))
        self._shop_prompt = Prompt("understand", SHOP_SCHEMA, Answer, f"\n{more}")

    async def understand(self, request: Understand, today: date) -> Reading:
        local = self._rules.propose(request, today)
        if self._rules.is_plain(local):
            return resolve(local)
        message = Quotable(local.message)
        facts = _facts(request, today) | {"message": shareable(message.text, len(message.text))}
        shown = await self._shop.shortlist(request, local.message) if self._shop else Shortlist()
        if sells := bool(shown.products or shown.questions or request.shown):
            facts = shown.facts() | {"focus": request.focus} | facts
        answer = await (self._shop_prompt if sells else self._prompt).ask(self._completer, facts)
        try:
            parts = message.parts(answer) if answer else []
        except NotInMessage:
            reading = resolve(local)
            invented = Rejection("words", Why.NOT_IN_MESSAGE, Source.MODEL)
            return replace(reading, rejected=(*reading.rejected, invented), model_called=True)
        if not (answer and parts):
            return replace(resolve(local), model_called=True)
        proposed = self._rules.validate(local.message, parts, request, today)
        if not local.joined:
            doubt_the_last_answer(proposed)
        reading = reconcile(proposed, local)
        if sells:
            answer.topic = answer.topic if answer.topic in self._topics else ""
            reading = pointed(reading, answer, shown, request, local.message)
        summary = checked_summary(answer.summary, request, reading)
        return replace(reading, summary=summary, model_called=True)


def _facts(request: Understand, today: date) -> dict[str, Any]:
    known = request.known.known()
    known.pop("destination_preposition", None)
    return {
        "today": f"{today:%Y-%m-%d %A}",
        "caller": shareable(request.caller_summary),
        "summary": request.summary,
        "known": {name: _shared(name, value) for name, value in known.items()},
        "cards": _listed(request.shown[: request.on_screen]),
        "selection": _listed(request.chosen),
        "last_list": ("selection" if request.plan_listed else "cards") if request.chosen else "",
        "earlier": [
            {"asked": each.asks, "message": shareable(each.text)} for each in request.recent
        ],
        "asked": request.asks,
    }


def _shared(name: str, value: object) -> str:
    if SLOTS[name].personal:
        return "(given)"
    words = (
        value if isinstance(value, tuple) else (value.text if isinstance(value, Budget) else value,)
    )
    return shareable(", ".join(map(str, words)))


def _listed(products: tuple[Product, ...]) -> dict[str, str]:
    return {product.id: shareable(product.name) for product in products}
