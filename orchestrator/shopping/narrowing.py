"""What a message asks of the search: the product, the conditions that it sets or lifts."""

import re
from dataclasses import replace
from decimal import Decimal

from orchestrator.catalog.meanings import meanings
from orchestrator.shopping.conditions import read_conditions, read_lifted
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.vocabulary import FILLER, VAGUE
from states.conditions import OF_THE_TRAVELLERS, Aspect, Bound, Condition, revised
from states.effects import Understand
from states.reading import Intent, Reading, Wanted
from states.slots import AND_ALSO, Ask, Service

_OF_THE_TRIP = (Aspect.DAY_PART, Aspect.WEEKDAY, Aspect.DURATION)
# With cards on screen, a condition in any of these narrows the search.
_MAY_NARROW = (Intent.MORE, Intent.NOTE, Intent.INFORM, Intent.REMARK, Intent.UNKNOWN, Intent.NO)
_LONGEST = 300
# A boat is hired with its crew, but a tour by jeep is no car hire.
_TO_RENT = re.compile(r"(?i)\balugar (uma? )?(?=carro|moto\b)")


def with_what_is_wanted(reading: Reading, request: Understand, message: Message) -> Reading:
    """Also tells a new search from a narrowing, where the reader could not."""
    intent, values = reading.intent, reading.values
    conditions = read_conditions(message)
    if reading.pointers:
        told = read_conditions(message_of(tidy(reading.pointers.conditions), ()))
        # A price limit is the parser's, where the model leaves it out.
        limits = [
            c
            for c in conditions
            if c.aspect is Aspect.PRICE and reading.intent is not Intent.INFORM
        ]
        conditions = list(revised(limits, told))
    ages = request.party.ages if request.party else ()
    if ages and not conditions and message.says("conditions.with_the_child"):
        conditions = [Condition(Aspect.AGE, amount=Decimal(min(ages)))]
    conditions = _that_apply(conditions, reading, message)
    terms = _terms(values.product, message)
    if intent is Intent.SEARCH and wants_a_transfer(message) and not reading.pointers:
        terms, conditions = "transfer", [c for c in conditions if c.aspect in OF_THE_TRAVELLERS]
        reading = replace(
            reading, values=replace(values, product=terms, services=(Service.TRANSFER,))
        )
    if values.product and not terms:  # "passeio mais barato" names no product
        reading = replace(reading, values=replace(values, product=None))
    earlier = reading.wanted or Wanted()
    wanted = replace(earlier, terms=terms, words=_words_left(message), conditions=tuple(conditions))
    if wanted.picked == () and not terms:  # a place or a condition alone is never lacking
        wanted = replace(wanted, picked=None)
    if values.places and not terms and message.afresh().says("conditions.any_outing"):
        wanted = replace(wanted, widens=True)
    searched = request.query is not None
    if searched and conditions and not terms and message.afresh().says("conditions.anything_else"):
        wanted = replace(wanted, widens=True)
    elsewhere = bool(values.places) and not (
        searched and {*values.places} <= {*request.known.places}
    )
    if intent is Intent.PLAN or terms or elsewhere or (wanted.picked and intent is Intent.SEARCH):
        intent = Intent.SEARCH if intent is Intent.NARROW else intent
        return replace(reading, intent=intent, wanted=wanted)
    if earlier.lifted:
        lifted = read_lifted(message.afresh() if _denies_them(message) else message)
        kept = () if _denies_them(message) else wanted.conditions
        wanted = replace(
            wanted, conditions=kept, lifted=lifted if not kept or len(lifted) < 3 else ()
        )
        return replace(reading, intent=Intent.NARROW, wanted=wanted)
    if conditions and (
        intent in (Intent.NARROW, Intent.SEARCH) or _narrows(reading, request, conditions)
    ):
        intent = Intent.NARROW if searched else Intent.SEARCH
        return replace(reading, intent=intent, wanted=_compared(wanted, request, message))
    if intent is Intent.NARROW:  # "algum com piscina?"
        return replace(reading, intent=Intent.SEARCH, wanted=wanted)
    return replace(reading, wanted=wanted) if intent is Intent.SEARCH else reading


def wants_a_transfer(message: Message) -> bool:
    """As in "preciso de alguém que me leve até o hotel", which never names one."""
    anew = message.afresh()
    return anew.says("conditions.a_ride") and anew.says("conditions.to_or_from")


def _denies_them(message: Message) -> bool:
    """In "não precisa ser de manhã", the condition's words only say which one is lifted."""
    return message.says("conditions.lifts") and not message.says("conditions.but_keeps")


def _that_apply(conditions: list[Condition], reading: Reading, message: Message) -> list[Condition]:
    """A day, an hour or a budget may describe the trip, and not the product."""
    values = reading.values
    if reading.plan:
        return [each for each in conditions if each.aspect in OF_THE_TRAVELLERS]
    if Service.TRANSFER in values.services and values.product:
        return [each for each in conditions if each.aspect not in _OF_THE_TRIP]
    if values.product and {"qual", "quais"}.isdisjoint(message.words):
        return [each for each in conditions if each.aspect is not Aspect.WEEKDAY]
    return conditions


def _narrows(reading: Reading, request: Understand, conditions: list[Condition]) -> bool:
    query = request.query
    if (
        query is None
        or reading.intent not in _MAY_NARROW
        or (reading.corrects and not query.conditions)
    ):
        return False
    if Ask.ACCEPT_OFFER in request.asks and not query.conditions:
        return False  # nothing fitted, so this is a detail for the specialist
    if reading.intent is Intent.MORE or not request.chosen:
        return not (reading.values.start_date and reading.intent is Intent.INFORM)
    return reading.intent is not Intent.NOTE and conditions[0].aspect in (
        Aspect.PRICE,
        Aspect.ORDER,
    )


def _compared(wanted: Wanted, request: Understand, message: Message) -> Wanted:
    """With one product in view, "algo mais barato" means cheaper than it, of any kind."""
    cards = request.shown[: request.on_screen]
    in_view = [product for product in request.shown if product.id in request.focus] or cards
    cheaper = wanted.conditions == (Condition(Aspect.ORDER, "cheapest"),)
    if not (cheaper and len(in_view) == 1 and in_view[0].price) or message.says(
        "conditions.the_most"
    ):
        return wanted
    under = Condition(Aspect.PRICE, in_view[0].currency, in_view[0].price, Bound.UNDER)
    return replace(wanted, conditions=(under, *wanted.conditions), widens=len(cards) == 1)


def _terms(product: str | None, message: Message) -> str | None:
    """The product's words, less those that a condition took."""
    taken = {word for at, word in enumerate(message.words) if not message.is_free(at)}
    terms = []
    for each in _TO_RENT.sub("aluguel de ", product or "").split(AND_ALSO):
        own = message_of(tidy(each), ())
        kept = [at for at, word in enumerate(own.words) if word not in taken or word in FILLER]
        if any(own.words[at].isalpha() and own.words[at] not in FILLER | VAGUE for at in kept):
            start, end = own.trim(kept[0], kept[-1] + 1, FILLER)
            whole = len(kept) == len(own.words)
            terms.append(
                each if whole else " ".join(own.typed(n, n + 1) for n in kept if start <= n < end)
            )
    return AND_ALSO.join(terms) or None


def _words_left(message: Message) -> str:
    """Empty if none says anything of a product, as in "quero ver passeios dia 12"."""
    refused = {at for hit in message.find("conditions.refused") for at in range(hit.start, hit.end)}
    free = [
        word
        for at, word in enumerate(message.words)
        if message.is_free(at) and word.isalpha() and at not in refused
        if not (word == "dia" and message.word(at + 1)[0].isdigit())
    ]
    return " ".join(free)[:_LONGEST] if meanings().ideas(free) else ""
