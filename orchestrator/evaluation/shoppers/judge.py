"""Whether the last reply to a shopper is right, and if not, why."""

from collections.abc import Iterator
from decimal import Decimal
from urllib.parse import urlsplit

from orchestrator.evaluation.shoppers.figures import figures, holds
from orchestrator.evaluation.shoppers.file import Expectation, Kind, Shopper
from orchestrator.evaluation.shoppers.shop import Shop
from orchestrator.evaluation.shoppers.visits import Seen, Visit
from orchestrator.text import one_line
from states.slots import IDENTITY_SLOTS, asks_for

ONLY_A_BUTTON = "the question is only offered as a button"
_EMPTY_SEARCH = "Não encontrei"


def faults(shopper: Shopper, seen: Seen, shop: Shop) -> Iterator[str]:
    """Nothing for a right reply."""
    expect = shopper.expect
    match shopper.kind:
        case Kind.DESCRIBES | Kind.NARROWS:
            yield from _cards(expect, seen)
        case Kind.LACKS:
            if not seen.offers:
                yield "no offer"
        case Kind.ASKS_PRODUCT:
            lacking = (piece for piece in expect.says or () if not holds(seen.text, piece))
            yield from (f'does not say "{piece}"' for piece in lacking)
        case Kind.ASKS_FAQ:
            question = one_line(expect.faq or "")
            if question not in _answered(seen, shop):
                offered = question in map(one_line, seen.buttons)
                yield ONLY_A_BUTTON if offered else f'does not answer "{question}"'
        case Kind.ASKS_UNKNOWN:
            yield from _unknown(seen, shop)
        case Kind.HAS_PROBLEM:
            yield from _problem(seen, shop)


def _cards(expect: Expectation, seen: Seen) -> Iterator[str]:
    if not seen.fits:
        if wanted := expect.first or expect.among:
            yield f"no card as a fit; expected {', '.join(wanted)}"
        return
    if expect.first and seen.fits[0] not in expect.first:
        yield f"the first card is {seen.fits[0]}; expected {' or '.join(expect.first)}"
    if expect.among is not None and (wrong := [id for id in seen.fits if id not in expect.among]):
        yield f"shows {', '.join(wrong)}; only these fit: {', '.join(expect.among) or 'none'}"


def _answered(seen: Seen, shop: Shop) -> list[str]:
    """The questions whose answers the reply gives word for word."""
    text = f" {one_line(seen.text)} "
    return [question for question, answer in shop.answers.items() if f" {answer} " in text]


def _unknown(seen: Seen, shop: Shop) -> Iterator[str]:
    if not seen.offers:
        yield "no offer"
    if seen.cards:
        yield "shows cards"
    yield from (f'answers "{question}"' for question in _answered(seen, shop))
    if _EMPTY_SEARCH in seen.text:
        yield "taken for a search"


def _problem(seen: Seen, shop: Shop) -> Iterator[str]:
    to_whatsapp = any(urlsplit(link).hostname == "wa.me" for link in seen.links)
    if not to_whatsapp and not _answered(seen, shop):
        yield "neither WhatsApp nor an FAQ answer"
    if seen.cards:
        yield "shows cards"
    if asked := [ask for ask in asks_for(IDENTITY_SLOTS) if ask in seen.asks]:
        yield f"asks for {', '.join(asked)}"


def unfounded(visit: Visit, shop: Shop) -> Iterator[list[Decimal]]:
    """For each reply that has some, the figures that came from nowhere."""
    given = figures(" ".join([*visit.shopper.messages, *(visit.shopper.expect.says or ())]))
    for seen in visit.replies:
        if strange := figures(seen.text) - shop.figures - given:
            yield sorted(strange)
