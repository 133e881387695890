"""A model may point at the shop's products and questions. It never words what they say."""

import re
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from orchestrator.understanding.model.answer import Answer
from orchestrator.understanding.model.prompt import shareable
from orchestrator.understanding.rules.message import Message
from states.effects import Understand
from states.products import Product
from states.reading import Pointers, Reading, Wanted

_PRICE = re.compile(r"\d[\d.,]*(?![\d.,]| ?(h|min|ano))")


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
    products = tuple(listed[each].in_brief() for each in answer.products if each in listed)
    entry = shown.facts()["faq"].get(answer.faq) and shown.questions[int(answer.faq) - 1]
    conditions = (
        each
        for each in answer.conditions.split(";")
        if all(price[0] in message.words for price in _PRICE.finditer(each))
    )
    lacking = shown.whole and not answer.products
    picked = tuple(product.id for product in products) if products or lacking else None
    return replace(
        reading,
        pointers=Pointers(answer.topic, entry or "", products, ",".join(conditions)),
        wanted=replace(reading.wanted or Wanted(), picked=picked if shown.products else None),
    )
