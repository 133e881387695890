"""What Trip made of one message or button. Every reader ends in this closed vocabulary."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal

from states.conditions import Aspect, Condition
from states.findings import Finding
from states.party import Party
from states.products import PlanKind, Product
from states.slots import Ask, Rejection, Slots, Source

CONTACT_LEFT_OUT = "[…]"  # in Reading.rest


class Intent(StrEnum):
    PERSON = auto()  # wants to talk to a person; wins over every other intent
    SEARCH = auto()  # names something to look for, or a place to look in
    PLAN = auto()  # wants a custom tour, quote or proposal: see Reading.plan
    MORE = auto()  # "mais opções"
    NARROW = auto()  # sets or lifts conditions of the search: see Reading.wanted
    BOOK = auto()  # wants to buy the products of Reading.finding
    RETRY = auto()  # "tenta de novo"
    PICK = auto()  # adds or removes products: see Reading.add and Reading.remove
    DONE = auto()  # has finished choosing: "pode seguir assim", "gera o PDF"
    YES = auto()  # to an offer or a confirmation; a yes that fills a slot is INFORM
    NO = auto()
    INFORM = auto()  # gives or corrects values, valid or not
    DONT_KNOW = auto()
    REFUSE = auto()  # will not give what was asked
    WHATSAPP = auto()  # would rather go on there
    CANCEL = auto()
    RESTART = auto()
    COMMERCIAL_DOUBT = auto()  # discount, commission, net rate, invoicing terms
    PROPOSAL_PROBLEM = auto()  # the proposal or its PDF is wrong, or does not open
    SIDE_QUESTION = auto()  # see Reading.topic
    GREETING = auto()
    THANKS = auto()
    GOODBYE = auto()
    WAIT = auto()  # "pera aí"
    BACK = auto()  # the question before, or the last change undone
    REPEAT = auto()
    MENU = auto()
    SHOW_PLAN = auto()
    NOTE = auto()  # a wish for whoever arranges the trip
    REMARK = auto()  # small talk, or an opinion
    UNKNOWN = auto()


class Topic(StrEnum):
    """Side questions that have an answer of their own."""

    WHO_ARE_YOU = auto()
    WHAT_CAN_YOU_DO = auto()
    WHY_MY_DATA = auto()
    PRICE = auto()
    PAYMENT = auto()
    CANCELLATION = auto()
    HOW_LONG = auto()  # until the specialist answers
    PRODUCT = auto()
    MAY_I_ASK = auto()
    AFTER_SALES = auto()
    EARLIER_PROPOSAL = auto()
    UPSET = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Wanted:
    """How a message shapes the search."""

    terms: str | None = None  # the product, less the words of the conditions
    words: str = ""  # the same, of the whole message
    conditions: tuple[Condition, ...] = ()
    lifted: tuple[Aspect, ...] = ()
    widens: bool = False  # looks beyond the product last asked for: "algo mais barato"
    picked: tuple[str, ...] | None = None  # the products that a model says fit


@dataclass(frozen=True, slots=True)
class Pointers:
    """What a model says that a question is about, among the things that it was shown."""

    topic: str = ""
    entry: str = ""  # the FAQ's question
    products: tuple[Product, ...] = ()
    conditions: str = ""  # in plain words, for the same parser that reads the customer's


@dataclass(frozen=True, slots=True)
class Reading:
    intent: Intent = Intent.UNKNOWN
    values: Slots = field(default_factory=Slots)  # only what this message says; with any intent
    unsure: tuple[str, ...] = ()  # slots to confirm: given here, or put in doubt
    rejected: tuple[Rejection, ...] = ()
    doubt: Intent | None = None  # what was perhaps meant, and needs a sure reading
    disowned: tuple[Ask, ...] = ()  # called wrong, with no new value: "errei o e-mail"
    browses: bool = False  # looks at a place without going there: "e em Paris, tem o quê?"
    corrects: bool = False  # amends what was said before: "na verdade..."
    follows_on: bool = False  # carries the last request over: "e em Roma?"
    dropped_places: tuple[str, ...] = ()  # known destinations that are no longer wanted
    plan: PlanKind | None = None  # the message speaks of a custom tour or quote; with any intent
    add: tuple[str, ...] = ()  # product ids
    remove: tuple[str, ...] = ()
    topic: Topic = Topic.OTHER
    also_asks: bool = False  # a side question on the topic comes with another intent
    also_notes: bool = False  # and so may a wish
    detailed: bool = False  # holds facts that no slot takes, such as the children's ages
    rest: str = ""  # the message less its contacts, if it has any
    language: Literal["pt", "en", "es"] = "pt"
    unread: tuple[str, ...] = ()  # uncommon words that gave no value; they may be names
    source: Source = Source.RULES  # of the intent, and of values not listed below
    from_model: tuple[str, ...] = ()  # slots that the model filled
    model_called: bool = False
    asked: str = ""  # the side question's words, when it comes with another intent
    pointers: Pointers | None = None
    wanted: Wanted | None = None
    unshown: tuple[Product, ...] = ()  # those of `add` that were never on a card
    party: Party | None = None  # whom prices are for, if the message speaks of that
    finding: Finding | None = None  # None when nothing was looked up
    summary: str | None = None  # the model's, of the request so far; already checked

    @property
    def faults(self) -> tuple[Rejection, ...]:
        """What the customer got wrong. The model's rejected proposals are only journalled."""
        return tuple(fault for fault in self.rejected if fault.source is not Source.MODEL)
