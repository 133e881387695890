"""Putting Trip's replies into words, from `prompts/wording.toml`."""

import re
from collections.abc import Iterable
from datetime import date, time
from enum import StrEnum
from typing import Any
from urllib.parse import quote

from stdnum.br import cnpj

from orchestrator.money import format_money
from orchestrator.packaged import read_toml
from orchestrator.settings import Settings
from orchestrator.specialists.summary import describe_request
from states.conversation import Channel, Conversation
from states.events import Action, ButtonPressed, CustomerInput, CustomerWrote, FileAttached
from states.policy import TRIP_REQUIRED, missing
from states.products import Product, Query
from states.replies import Button, LinkKind, Relayed, Reply
from states.slots import Ask, Budget, Rejection

Fields = dict[str, Any]

_TEXT: dict[str, dict[str, str]] = read_toml("prompts", "wording.toml")
_TO_AGENTS = _TEXT["phrases"] | _TEXT["to_agents"]


def phrase(name: str, /, **values: str) -> str:
    return _TEXT["phrases"][name].format(**values)


def _phrases(conversation: Conversation) -> dict[str, str]:
    return _TO_AGENTS if conversation.channel is Channel.A2A else _TEXT["phrases"]


def attachment_notice(name: str, mime: str) -> str:
    """What the specialist gets in place of a file."""
    return phrase("attachment_notice", name=" ".join(name.split()), mime=" ".join(mime.split()))


def _listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} {_TEXT['values']['and']} {last}" if first else last


def _shown(name: str, value: object) -> str:
    match value:
        case bool():
            return _TEXT["values"]["yes" if value else "no"]
        case StrEnum():
            return _TEXT["values"][value]
        case date():
            return f"{value:%d/%m/%Y}"
        case time():
            return f"{value:%H:%M}"
        case Budget():
            return value.text
        case tuple():
            return _listed(value)
        case str() if name == "phone":
            return re.sub(r"^\+55(\d\d)(\d{4,5})(\d{4})$", r"(\1) \2-\3", f"+{value}")
        case str() if name == "cnpj":
            return str(cnpj.format(value))
    return str(value)


def noted(conversation: Conversation, names: Iterable[str] | None = None) -> list[Fields]:
    """The known values, or those named, as the customer reads them."""
    known, labels = conversation.slots.known(), _TEXT["labels"]
    if "start_date" in known:
        known.pop("period", None)
    if "adults" in known:
        known.pop("party_size", None)
    wanted = known.keys() & (labels if names is None else names)
    return [
        {"slot": name, "label": label, "value": _shown(name, known[name])}
        for name, label in labels.items()
        if name in wanted
    ]


def _product_name(conversation: Conversation, product_id: str) -> str:
    chosen = conversation.plan.products if conversation.plan else ()
    return next((p.name for p in (*chosen, *conversation.shown) if p.id == product_id), "")


def _label(conversation: Conversation, button: Button | ButtonPressed) -> str:
    labels = _TEXT["buttons"]
    if button.action is Action.ANSWER:
        return labels.get(button.value, labels[button.action])
    name = _product_name(conversation, button.value) if button.value else ""
    return f"{labels[button.action]}: {name}" if name else labels[button.action]


def _action(button: Button, label: str) -> Fields:
    return {"action": button.action, "value": button.value, "label": label}


def echo(conversation: Conversation, sent: CustomerInput) -> str:
    """The customer's input as it appears in the transcript."""
    match sent:
        case CustomerWrote():
            return sent.text
        case ButtonPressed():
            return _label(conversation, sent)
        case FileAttached():
            return phrase("attachment_echo", name=sent.name)


def _price(product: Product) -> str:
    if product.price is None:
        return phrase("unpriced")
    return phrase("per_person", price=format_money(product.price, product.currency))


def _card(conversation: Conversation, product: Product) -> Fields:
    chosen = conversation.plan and any(p.id == product.id for p in conversation.plan.products)
    button = Button(Action.REMOVE if chosen else Action.ADD, product.id)
    return {
        "id": product.id,
        "name": product.name,
        "price": None if product.price is None else float(product.price),
        "amount": None if product.price is None else str(product.price),
        "currency": product.currency,
        "price_text": _price(product),
        "destination": product.destination,
        "kind": product.type,
        "description": product.description,
        "url": product.url,
        "image": product.image,
        "actions": [_action(button, _TEXT["buttons"][button.action])],
    }


def _rejection(rejection: Rejection) -> str:
    texts = _TEXT["rejections"]
    text = texts.get(f"{rejection.slot}.{rejection.why}") or texts[rejection.why]
    return text.format(label=_TEXT["labels"].get(rejection.slot, rejection.slot))


def _wanted(conversation: Conversation) -> str:
    query, slots = conversation.query or Query(), conversation.slots
    what = query.terms or phrase("anything")
    if not query.destinations:
        return what
    if query.destinations == (slots.destination,) and slots.destination_preposition:
        return f"{what} {slots.destination_preposition} {slots.destination}"
    return f"{what} {phrase('somewhere', places=_listed(query.destinations))}"


class Wording:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def welcome(self) -> str:
        return phrase("welcome", brand=self._settings.brand)

    def message(self, conversation: Conversation, message: Reply | Relayed) -> Fields:
        """The fields of a `message` frame, without its offset."""
        fields: Fields
        if isinstance(message, Relayed):
            fields = {"author": "specialist", "text": message.text}
        else:
            fields = {"author": "trip", "text": self._text(conversation, message)}
            if message.cards:
                fields["cards"] = [_card(conversation, product) for product in message.cards]
            if message.link and (url := self._url(conversation, message)):
                fields["link"] = {"url": url, "label": _TEXT["links"][message.link]}
        if message.buttons:
            fields["actions"] = [_action(b, _label(conversation, b)) for b in message.buttons]
        return fields

    def _text(self, conversation: Conversation, reply: Reply) -> str:
        opening = [self._phrase(conversation, name, reply.asks) for name in reply.opening]
        if reply.written:
            opening[-1:] = [reply.written]
        values = "; ".join(
            f"{item['label']}: {item['value']}" for item in noted(conversation, reply.noted)
        )
        if reply.question:
            question = self._phrase(conversation, reply.question, reply.asks)
        else:
            question = self._question(reply.asks)
        paragraphs = (
            " ".join(filter(None, opening)),
            values and _phrases(conversation)["noted"].format(values=values),
            " ".join(map(_rejection, reply.rejected)),
            *(self._phrase(conversation, name, reply.asks) for name in reply.phrases),
            question,
        )
        return "\n".join(filter(None, paragraphs)) or phrase("all_right")

    def _phrase(self, conversation: Conversation, name: str, asks: tuple[Ask, ...]) -> str:
        text = _phrases(conversation)[name]
        values = {"brand": self._settings.brand}
        if "{wanted}" in text:
            values["wanted"] = _wanted(conversation)
        if "{items}" in text:
            values["items"] = _listed(_TEXT["items"][ask] for ask in asks)
        if "{lacking}" in text:
            lacking = missing(conversation.slots, TRIP_REQUIRED)
            values["lacking"] = _listed(_TEXT["items"][ask] for ask in lacking)
        if "{products}" in text and conversation.plan:
            values["products"] = "\n".join(
                phrase("plan_line", name=product.name, price=_price(product))
                for product in conversation.plan.products
            )
        return text.format(**values)

    def _question(self, asks: tuple[Ask, ...]) -> str:
        questions = _TEXT["questions"]
        if not asks:
            return ""
        if question := questions.get(" ".join(asks)):
            return question.format(brand=self._settings.brand)
        return questions["other"].format(items=_listed(_TEXT["items"][ask] for ask in asks))

    def _url(self, conversation: Conversation, reply: Reply) -> str | None:
        if reply.link is not LinkKind.WHATSAPP:
            return reply.url
        number: str | None = self._settings.whatsapp_number
        if conversation.whitelabel:
            # A partner's customer never gets our number, even if the partner has since left.
            number = self._settings.whitelabels.get(conversation.whitelabel)
        request = describe_request(conversation.slots)
        request = f" {request}" if request else ""
        text = phrase("whatsapp_text", request=request, reference=conversation.id)
        return number and f"https://wa.me/{number}?text={quote(text, safe='')}"
