"""A model may point at the shop's products and questions. It never words what they say."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from orchestrator.understanding.model.answer import Answer
from orchestrator.understanding.model.prompt import shareable
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.money import CURRENCIES, figure_of
from states.effects import Understand
from states.products import Product
from states.reading import Pointers, Reading, Wanted

_NO_PRICE = re.compile(r"h|hr?s|horas?|min(utos)?|anos?|meses")


class Shortlist(NamedTuple):
    products: tuple[Product, ...] = ()
    questions: tuple[str, ...] = ()
    whole: bool = False  # these are all the shop's products

    def facts(self) -> dict[str, Any]:
        about = (
            f"{p.name} ({p.destination}) {p.description} {p.facts.tags}" for p in self.products
        )
        return {
            "products": {
                p.id: shareable(text.strip()) for p, text in zip(self.products, about, strict=True)
            },
            "faq": {str(number): shareable(text) for number, text in enumerate(self.questions, 1)},
        }


class Shortlisting(Protocol):
    topics: tuple[str, ...]

    async def shortlist(self, request: Understand, message: Message) -> Shortlist: ...


def pointed(
    reading: Reading, answer: Answer, shown: Shortlist, request: Understand, message: Message
) -> Reading:
    """An id, a number or a price that the model was not given is dropped."""
    listed = {each.id: each for each in (*shown.products, *request.shown, *request.chosen)}
    products = tuple(
        listed[each].in_brief() for each in dict.fromkeys(answer.products) if each in listed
    )
    entry = shown.facts()["faq"].get(answer.faq) and shown.questions[int(answer.faq) - 1]
    conditions = (_as_said(each, message) for each in answer.conditions.split(";"))
    lacking = shown.whole and not answer.products
    picked = tuple(product.id for product in products) if products or lacking else None
    return replace(
        reading,
        pointers=Pointers(answer.topic, entry or "", products, ", ".join(filter(None, conditions))),
        wanted=replace(reading.wanted or Wanted(), picked=picked if shown.products else None),
    )


def _figure_at(message: Message, at: int) -> tuple[Decimal | None, int]:
    """Its value and where it ends: "300", "1.500", "mil", "2 mil e 500"."""
    amount = figure_of(message.word(at)) if message.word(at)[0].isdigit() else None
    end = at + (amount is not None)
    if message.word(end) in ("mil", "k"):
        amount, end = (amount or Decimal(1)) * 1000, end + 1
        if message.word(end) == "e" and re.fullmatch(r"\d{3}", message.word(end + 1)):
            amount, end = amount + int(message.word(end + 1)), end + 2
    return amount, end


def _prices(message: Message) -> Iterator[tuple[Decimal, str]]:
    """Each figure that may be a price, with the currency's word beside it."""
    at = 0
    while at < len(message.words):
        amount, end = _figure_at(message, at)
        if amount and not _NO_PRICE.fullmatch(message.word(end)) and message.word(at - 1) != "h":
            beside = (message.word(at - 1), message.word(end))
            yield amount, next((word for word in beside if word in CURRENCIES), "")
        at = max(end, at + 1)


def _as_said(condition: str, message: Message) -> str:
    """A price keeps the customer's currency. It is dropped if they did not write its figure."""
    own = message_of(tidy(condition), ())
    amounts, said = [amount for amount, _ in _prices(own)], dict(_prices(message))
    if not amounts:
        return condition.strip()
    if not said.keys() >= {*amounts}:
        return ""
    currency = said[amounts[-1]] or next(filter(None, said.values()), "")
    words = [word for word in own.words if word not in CURRENCIES]
    last = max(at for at, word in enumerate(words) if word[0].isdigit() or word in ("mil", "k"))
    return " ".join(filter(None, (*words[: last + 1], currency, *words[last + 1 :])))
