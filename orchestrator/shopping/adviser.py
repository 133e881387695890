"""Completes a reading with what the shop has for it: an answer, or what to search for."""

from dataclasses import replace
from datetime import date

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.words import split
from orchestrator.shopping.answers import answer, joined, links_to_buy, to_buy
from orchestrator.shopping.faq import sure_entry
from orchestrator.shopping.inquiry import MOVES_ON, Inquirer
from orchestrator.shopping.narrowing import with_what_is_wanted
from orchestrator.shopping.quotes import quote
from orchestrator.shopping.second_opinion import ABOUT_TRIP, HAVE_A_FALLBACK, second_opinion
from orchestrator.shopping.shares import shares_said, with_the_shares
from orchestrator.shopping.shop import Shop
from orchestrator.shopping.travellers import known_party, with_the_party
from orchestrator.text import fold
from orchestrator.understanding import Understander
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.message import Message
from states.effects import Understand
from states.findings import Basis, Finding
from states.party import Share
from states.products import Product
from states.reading import Intent, Reading

_ASKING = (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT)
_TERMS_OF_SALE = (
    "discount",
    "group_discount",
    "half_price",
    "invoice",
    "partners",
    "payment",
    "instalments",
    "elderly",
)
_SHAPE_A_SEARCH = (
    *(Intent.SEARCH, Intent.PLAN, Intent.NARROW, Intent.MORE, Intent.NOTE),
    *(Intent.INFORM, Intent.REMARK, Intent.UNKNOWN, Intent.NO),
)
_MAY_SAY_WHO = (*_SHAPE_A_SEARCH, Intent.PICK, Intent.SIDE_QUESTION)
_ABOUT_THE_SHOP = (
    *_SHAPE_A_SEARCH,
    *MOVES_ON,
    *(Intent.PICK, Intent.BOOK, Intent.SHOW_PLAN, Intent.CANCEL),
)


class Adviser:
    def __init__(self, reader: Understander, shop: Shop) -> None:
        self._reader = reader
        self._shop = shop

    async def understand(self, request: Understand, today: date) -> Reading:
        if entry := self._shop.faq.exactly(request.text):
            return Reading(Intent.SIDE_QUESTION, finding=Finding(Basis.FAQ, (entry.answer,)))
        reading = await self._reader.understand(request, today)
        browsing = OPEN_ASKS.issuperset(request.asks)
        asks = reading.intent in _ASKING or reading.also_asks
        message = message_of(tidy(request.text), request.asks)
        if not browsing and (links := _links_asked_for(request, message)):
            return Reading(Intent.SIDE_QUESTION, finding=links, model_called=reading.model_called)
        if (
            browsing
            and reading.intent in _MAY_SAY_WHO
            and (shares := shares_said(message, request))
        ):
            return await self._for_some(reading, request, shares)
        if browsing or asks:
            reading = with_the_party(reading, request, message)
        if not (asks or (browsing and reading.intent in _ABOUT_THE_SHOP)):
            return reading
        inquirer = Inquirer(self._shop, request, reading, message)
        try:
            reading = await second_opinion(reading, inquirer) if browsing else reading
            inquirer.note_the_edits(reading)
            reading = await _with_a_finding(reading, inquirer, browsing)
        except SiteUnavailable:  # then nothing is known of the product, which is what Trip says
            intent = Intent.SIDE_QUESTION if reading.intent is Intent.BOOK else reading.intent
            reading = replace(reading, intent=intent, finding=Finding() if asks else None)
        if browsing and reading.intent in _SHAPE_A_SEARCH:
            reading = with_what_is_wanted(self._with_the_place(reading, request), request, message)
            return await self._anew_at_a_sight(reading)
        return reading

    async def _for_some(
        self, reading: Reading, request: Understand, shares: dict[Product, Share]
    ) -> Reading:
        """The people whom it names take a product. They are not the whole party."""
        party = with_the_shares(known_party(request), shares)
        said = Reading(party=party, also_notes=True, model_called=reading.model_called)
        chosen = {product.id for product in request.chosen}
        if new := tuple(each for each in reading.add if each not in chosen):
            return replace(said, intent=Intent.PICK, add=new)
        meant = request.chosen if chosen >= {p.id for p in shares} else tuple(shares)
        try:
            products = await self._shop.catalog.in_full(meant)
        except SiteUnavailable:
            products = meant
        lines = tuple(quote(products, party, together=True))
        finding = Finding(Basis.FACTS, lines, about=tuple(shares))
        return replace(said, intent=Intent.SIDE_QUESTION, finding=finding)

    def _with_the_place(self, reading: Reading, request: Understand) -> Reading:
        """The reader can miss one of the shop's own destinations, which it has never seen."""
        values, catalog = reading.values, self._shop.catalog
        if reading.intent not in (Intent.SEARCH, Intent.NARROW, Intent.PLAN) or values.places:
            return reading
        first, *others = catalog.places_in(split(request.text)) or ("",)
        product = split(values.product or "")
        for place in catalog.places_in(["em", *product]):
            if split(place) == product:  # "um grupo para o Porto"
                first, values = place, replace(values, product=None)
        values = replace(values, destination=first, extra_destinations=tuple(others))
        return replace(reading, values=values) if first else reading

    async def _anew_at_a_sight(self, reading: Reading) -> Reading:
        """After the Louvre, "e Versalhes?" does not look for the Louvre in Versailles."""
        catalog, places, wanted = self._shop.catalog, reading.values.places, reading.wanted
        if catalog.remote or not (places and wanted) or wanted.terms:
            return reading
        is_a_sight = not catalog.places_in(["em", *split(places[0])]) and any(
            fold(places[0]) in fold(product.name)
            for product in await catalog.resembling(places[0], 1, ())
        )
        return replace(reading, wanted=replace(wanted, widens=True)) if is_a_sight else reading


def _links_asked_for(request: Understand, message: Message) -> Finding | None:
    """In the middle of a hand-off, a customer may decide to buy alone."""
    if not message.says("conditions.buys") or message.says("conditions.not_buying"):
        return None
    if message.identifiers or not ("link" in message.words or "?" in message.words):
        return None
    in_view = [product for product in request.shown if product.id in request.focus]
    return links_to_buy(request.chosen or in_view or request.shown[: request.on_screen == 1])


async def _with_a_finding(reading: Reading, inquirer: Inquirer, browsing: bool) -> Reading:
    if reading.intent is Intent.BOOK:
        return replace(reading, finding=to_buy(await inquirer.question()))
    only_asks = reading.intent in _ASKING
    if not (only_asks or reading.also_asks) or reading.topic in ABOUT_TRIP:
        return reading
    if reading.topic in HAVE_A_FALLBACK:
        entry = sure_entry(inquirer.entries) if inquirer.may_use_the_faq(reading.topic) else None
        return replace(reading, finding=Finding(Basis.FAQ, (entry.answer,)) if entry else None)
    commercial = reading.intent is Intent.COMMERCIAL_DOUBT
    parts = [inquirer] if commercial else inquirer.each_question()
    several = parts[1:] and joined({part.asked: answer(await part.question()) for part in parts})
    finding = several or answer(await inquirer.question())
    may_ask_which = browsing and reading.intent is Intent.SIDE_QUESTION
    if finding.basis is Basis.WHICH_PRODUCT and not may_ask_which:
        finding = Finding()  # Trip has a question of its own to put
    if commercial and inquirer.topic[0] not in _TERMS_OF_SALE:
        finding = Finding()
    # An agency's doubt that the FAQ settles is no pending issue.
    settled = only_asks and finding.basis is Basis.FAQ
    return replace(
        reading, intent=Intent.SIDE_QUESTION if settled else reading.intent, finding=finding
    )
