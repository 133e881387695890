"""Putting Trip's replies into words, from `prompts/wording.toml`."""

import re
from typing import Any
from urllib.parse import quote

from orchestrator.recap import SEARCHES, TEXT, listed, recap, to_confirm
from orchestrator.settings import Settings
from orchestrator.shopping.words import (
    all_facts,
    card_facts,
    conditions_text,
    full_price_text,
    price_text,
)
from orchestrator.specialists.summary import describe_request
from orchestrator.text import one_line
from states.conversation import Channel, Conversation
from states.events import Action, ButtonPressed, CustomerInput, CustomerWrote, FileAttached
from states.policy import TRIP_REQUIRED, missing
from states.products import Product, Query
from states.replies import Button, LinkKind, Relayed, Reply
from states.slots import Ask, Rejection

Fields = dict[str, Any]

LONGEST_PROBLEM = 600  # so that the link stays short enough for any browser
_TO_AGENTS = TEXT["phrases"] | TEXT["to_agents"]


def phrase(name: str, /, **values: str) -> str:
    return TEXT["phrases"][name].format(**values)


def _phrases(conversation: Conversation) -> dict[str, str]:
    return _TO_AGENTS if conversation.channel is Channel.A2A else TEXT["phrases"]


def attachment_notice(name: str, mime: str) -> str:
    """What the specialist gets in place of a file."""
    return phrase("attachment_notice", name=" ".join(name.split()), mime=" ".join(mime.split()))


def _product_name(conversation: Conversation, product_id: str) -> str:
    chosen = conversation.plan.products if conversation.plan else ()
    return next((p.name for p in (*chosen, *conversation.shown) if p.id == product_id), "")


def _label(conversation: Conversation, button: Button | ButtonPressed) -> str:
    labels = TEXT["buttons"]
    if button.action is Action.ANSWER:
        return labels.get(button.value, labels[button.action])
    if button.action is Action.ASK:
        return button.value or labels[button.action]
    if button.action is Action.FIX:
        return labels.get(f"fix {button.value}", labels[button.action])
    if own := labels.get(f"{button.action} {button.value}"):
        return own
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


def _card(conversation: Conversation, product: Product) -> Fields:
    chosen = conversation.plan and any(p.id == product.id for p in conversation.plan.products)
    button = Button(Action.REMOVE if chosen else Action.ADD, product.id)
    # Another agent cannot press a card to ask for more, so it gets every fact at once.
    for_agents = {"all_facts": all_facts(product)} if conversation.channel is Channel.A2A else {}
    return for_agents | {
        "id": product.id,
        "name": product.name,
        "price": None if product.price is None else float(product.price),
        "amount": None if product.price is None else str(product.price),
        "currency": product.currency,
        "price_text": price_text(product),
        "per_group": product.per_group,
        "full_price_text": full_price_text(product),
        "facts": card_facts(product),
        "destination": product.destination,
        "kind": product.type,
        "description": product.description,
        "url": product.url,
        "image": product.image,
        "actions": [_action(button, TEXT["buttons"][button.action])],
    }


def _rejection(rejection: Rejection) -> str:
    texts = TEXT["rejections"]
    text = texts.get(f"{rejection.slot}.{rejection.why}") or texts[rejection.why]
    return text.format(label=TEXT["labels"].get(rejection.slot, rejection.slot))


# Words that would not read as the object of "Não encontrei": a verb, "aquele...", a long stretch.
_DESCRIBES = re.compile(
    r"(?i)(?!(tour|jantar|transfer|bar|mar|guiar)\b)(\w*[aei]r|d?aquel\w+)\b|(\S+ ){7}"
)


def _wanted(conversation: Conversation) -> str:
    query, slots = conversation.query or Query(), conversation.slots
    what = query.terms or phrase("anything")
    if _DESCRIBES.match(what):
        what = phrase("something_like_it")
    if not query.destinations:
        return what
    if query.destinations == (slots.destination,) and slots.destination_preposition:
        return f"{what} {slots.destination_preposition} {slots.destination}"
    return f"{what} {phrase('somewhere', places=listed(query.destinations))}"


def _whatsapp_text(conversation: Conversation, problem: str) -> str:
    if problem:
        booking = conversation.slots.booking_id
        return phrase(
            "whatsapp_problem_text",
            booking=phrase("whatsapp_booking", booking=booking) if booking else "",
            problem=one_line(problem)[:LONGEST_PROBLEM],
            reference=conversation.id,
        )
    # Nobody confirms this text, and a doubtful further place is often no place at all.
    slots = conversation.slots.without({"extra_destinations"} & {*conversation.unsure})
    request = describe_request(slots)
    question = next((line for line in conversation.briefing if "?" in line), "")
    request = "".join(
        f" {each}" for each in (request, one_line(question)[:LONGEST_PROBLEM]) if each
    )
    return phrase("whatsapp_text", request=request, reference=conversation.id)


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
                fields["link"] = {"url": url, "label": TEXT["links"][message.link]}
        if message.buttons:
            fields["actions"] = [_action(b, _label(conversation, b)) for b in message.buttons]
        return fields

    def _text(self, conversation: Conversation, reply: Reply) -> str:
        opening = [self._phrase(conversation, name, reply) for name in reply.opening]
        if reply.written:
            opening[-1:] = [reply.written]
        if reply.question:
            question = self._phrase(conversation, reply.question, reply)
        else:
            question = self._question(reply.asks)
        said = "" if conversation.channel is Channel.A2A else recap(conversation, reply)
        first = " ".join(filter(None, opening))
        # A search's result is told last, next to its cards.
        searched = reply.opening[:1] and reply.opening[0] in SEARCHES and not reply.written
        paragraphs = (
            *((said, *reply.told, first) if searched else (first, said, *reply.told)),
            " ".join(map(_rejection, reply.rejected)),
            *(self._phrase(conversation, name, reply) for name in reply.phrases),
            question,
        )
        return "\n".join(filter(None, paragraphs)) or phrase("all_right")

    def _phrase(self, conversation: Conversation, name: str, reply: Reply) -> str:
        text = _phrases(conversation)[name]
        values = {"brand": self._settings.brand}
        if "{wanted}" in text:
            values["wanted"] = _wanted(conversation)
        if "{items}" in text:
            values["items"] = listed(TEXT["items"][ask] for ask in reply.asks)
        if "{conditions}" in text:
            values["conditions"] = conditions_text(reply.conditions)
        if "{elsewhere}" in text:
            values["elsewhere"] = listed(dict.fromkeys(card.destination for card in reply.cards))
        if "{lacking}" in text:
            lacking = missing(conversation.slots, TRIP_REQUIRED)
            values["lacking"] = listed(TEXT["items"][ask] for ask in lacking)
        if "{products}" in text and conversation.plan:
            values["products"] = "\n".join(
                phrase(
                    "plan_line", number=str(number), name=product.name, price=price_text(product)
                )
                for number, product in enumerate(conversation.plan.products, 1)
            )
        if "{values}" in text:
            values["values"] = to_confirm(conversation)
        return text.format(**values)

    def _question(self, asks: tuple[Ask, ...]) -> str:
        questions = TEXT["questions"]
        if not asks:
            return ""
        if question := questions.get(" ".join(asks)):
            return question.format(brand=self._settings.brand)
        return questions["other"].format(items=listed(TEXT["items"][ask] for ask in asks))

    def _url(self, conversation: Conversation, reply: Reply) -> str | None:
        if reply.link is not LinkKind.WHATSAPP:
            return reply.url
        number: str | None = self._settings.whatsapp_number
        if conversation.whitelabel:
            # A partner's customer never gets our number, even if the partner has since left.
            number = self._settings.whitelabels.get(conversation.whitelabel)
        text = _whatsapp_text(conversation, reply.problem or " ".join(conversation.problem))
        return number and f"https://wa.me/{number}?text={quote(text, safe='')}"
