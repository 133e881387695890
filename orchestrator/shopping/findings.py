"""Puts on a reading what the shop has to say to it."""

from contextlib import suppress
from dataclasses import replace

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.places import gazetteer, spelling
from orchestrator.shopping.answers import (
    answer,
    from_the_faq,
    joined,
    links_to_buy,
    to_buy,
    where_we_sell,
    with_its_own_terms,
)
from orchestrator.shopping.faq import sure_entry
from orchestrator.shopping.inquiry import Inquirer
from orchestrator.shopping.quotes import age_warnings
from orchestrator.shopping.second_opinion import ABOUT_TRIP, HAVE_A_FALLBACK
from orchestrator.shopping.shop import Shop
from orchestrator.shopping.travellers import known_party
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.places import listed_places
from states.effects import Understand
from states.findings import Basis, Finding
from states.reading import Intent, Reading, Topic

ASKING = (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT)
_DESTINATIONS = "quais destinos vocês atendem?"
_TERMS_OF_SALE = (
    "total",
    "discount",
    "group_discount",
    "half_price",
    "invoice",
    "partners",
    "payment",
    "instalments",
    "elderly",
)


async def with_a_finding(reading: Reading, inquirer: Inquirer, browsing: bool) -> Reading:
    if reading.intent is Intent.BOOK:
        finding = to_buy(await inquirer.question())
        asks_for_links = len(finding.about) > 1 and "link" in inquirer.message.words
        if asks_for_links and (links := links_to_buy(finding.about)):
            finding = replace(finding, lines=(*finding.lines, *links.lines))
        return replace(reading, finding=finding)
    only_asks = reading.intent in ASKING
    if not (only_asks or reading.also_asks) or reading.topic in ABOUT_TRIP:
        return reading
    if inquirer.message.says("conditions.the_specialists_fee"):  # no product's price answers it
        return replace(reading, topic=Topic.OTHER, finding=Finding())
    if reading.topic in HAVE_A_FALLBACK:
        entry = sure_entry(inquirer.entries) if inquirer.may_use_the_faq(reading.topic) else None
        told = with_its_own_terms(from_the_faq(entry), await inquirer.question()) if entry else None
        return replace(reading, finding=told)
    commercial = reading.intent is Intent.COMMERCIAL_DOUBT
    parts = inquirer.each_question()
    findings = {part.asked: await _answer(part, commercial=commercial) for part in parts}
    several = parts[1:] and joined(findings)
    finding = several or await _answer(inquirer, commercial=commercial)
    may_ask_which = browsing and reading.intent is Intent.SIDE_QUESTION
    if finding.basis is Basis.WHICH_PRODUCT and not may_ask_which:
        finding = Finding()  # Trip has a question of its own to put
    # An agency's doubt that the FAQ settles is no pending issue.
    settled = only_asks and finding.basis is Basis.FAQ and not finding.in_part
    return replace(
        reading, intent=Intent.SIDE_QUESTION if settled else reading.intent, finding=finding
    )


async def _answer(inquirer: Inquirer, *, commercial: bool) -> Finding:
    """What the shop tells travellers does not answer an agency's doubt about its commission."""
    finding = answer(await inquirer.question())
    return Finding() if commercial and inquirer.topic[0] not in _TERMS_OF_SALE else finding


async def with_age_limits(reading: Reading, inquirer: Inquirer) -> Reading:
    """A child is not left to find out at the door."""
    party = reading.party or known_party(inquirer.request)
    if reading.finding or not (party.ages and (reading.add or reading.party)):
        return reading
    inquirer.note_the_edits(reading)
    new = [each for each in inquirer.selection if reading.party or each.id in reading.add]
    with suppress(SiteUnavailable):
        if lines := tuple(age_warnings(await inquirer.shop.catalog.in_full(new), party)):
            return replace(reading, finding=Finding(Basis.FACTS, lines))
    return reading


def plainly_asked_for(
    shop: Shop, request: Understand, reading: Reading, message: Message
) -> Finding | None:
    """The shop's destinations; or, in the middle of a hand-off, the link to buy alone."""
    goes_on = (
        request.question == _DESTINATIONS
        and message.says("trip.and_in")
        and listed_places(message.plain)
    )
    asks = message.says("conditions.destinations") or goes_on  # "e no Brasil?"
    if asks and (places := _places_asked_for(shop, message)):
        return replace(where_we_sell(places), question=_DESTINATIONS)
    if OPEN_ASKS.issuperset(request.asks):
        return None
    if not message.says("conditions.buys") or message.says("conditions.not_buying"):
        return None
    if message.identifiers or {"link", "site", "?"}.isdisjoint(message.words):
        return None
    in_view = [product for product in request.shown if product.id in request.focus]
    return links_to_buy(request.chosen or in_view or request.shown[: request.on_screen == 1])


def _places_asked_for(shop: Shop, message: Message) -> list[str]:
    """Those of the shop's destinations that lie in the region named, if any is."""
    named = listed_places(message.plain)
    regions = {gazetteer().key(" ".join(message.plain[slice(*span)])) for span in named}
    return [
        place
        for place in shop.catalog.destinations
        if not regions or regions & gazetteer().covering(place) - {gazetteer().key(spelling(place))}
    ]
