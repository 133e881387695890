"""What Trip says, as meaning. The words are in `prompts/wording.toml`."""

from dataclasses import dataclass
from enum import StrEnum, auto

from states.conditions import Condition
from states.events import Action
from states.products import Product
from states.slots import Ask, Rejection


@dataclass(frozen=True, slots=True)
class Button:
    action: Action
    value: str = ""


class LinkKind(StrEnum):
    WHATSAPP = auto()
    PROPOSAL = auto()
    PRODUCT = auto()


@dataclass(frozen=True, slots=True)
class Reply:
    """One message of Trip's, in the order that it is read."""

    opening: tuple[str, ...] = ()  # phrase names
    written: str | None = None  # the model's words, in place of the last opening phrase
    told: tuple[str, ...] = ()  # lines from the catalogue or the FAQ
    noted: tuple[str, ...] = ()  # slots to repeat back
    corrected: tuple[str, ...] = ()  # those of them that replace an earlier value
    rejected: tuple[Rejection, ...] = ()
    phrases: tuple[str, ...] = ()
    asks: tuple[Ask, ...] = ()
    question: str | None = None  # a phrase name, where the usual question for `asks` won't do
    conditions: tuple[Condition, ...] = ()  # those that the phrases speak of
    cards: tuple[Product, ...] = ()
    buttons: tuple[Button, ...] = ()
    link: LinkKind | None = None
    url: str = ""
    problem: str = ""  # for the WhatsApp text, when the conversation is about something else


@dataclass(frozen=True, slots=True)
class Relayed:
    """The specialist's words."""

    text: str
    buttons: tuple[Button, ...] = ()
