"""Completes a reading with what the shop has for it: an answer, or what to search for."""

from dataclasses import replace
from datetime import date

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.words import split
from orchestrator.shopping.answers import links_to_buy
from orchestrator.shopping.findings import (
    ASKING,
    plainly_asked_for,
    with_a_finding,
    with_age_limits,
)
from orchestrator.shopping.inquiry import MOVES_ON, Inquirer
from orchestrator.shopping.narrowing import with_what_is_wanted
from orchestrator.shopping.second_opinion import second_opinion
from orchestrator.shopping.shares import priced_for_some, shares_said
from orchestrator.shopping.shop import Shop
from orchestrator.shopping.travellers import as_heard, with_the_party
from orchestrator.text import fold
from orchestrator.understanding import Understander
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.message import Message
from states.effects import Understand
from states.findings import Basis, Finding
from states.reading import Intent, Reading, Topic
from states.slots import Ask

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


def _would_rather_use_whatsapp(request: Understand, message: Message) -> bool:
    may = Ask.EMAIL in request.asks or (Ask.REQUEST in request.asks and not request.has_a_problem)
    return may and not message.identifiers and message.says("conditions.wants_whatsapp")


def _asks_after_an_earlier_proposal(
    reading: Reading, request: Understand, message: Message
) -> bool:
    """It is no purchase and no new request, and only sales has it."""
    if request.chosen or message.identifiers or reading.intent in (Intent.PERSON, Intent.YES):
        return False
    complains = reading.topic is Topic.AFTER_SALES and message.says("conditions.the_proposal")
    asks = complains or message.says("conditions.earlier_proposal")
    return asks and not message.says("conditions.has_bought")


class Adviser:
    def __init__(self, reader: Understander, shop: Shop) -> None:
        self._reader = reader
        self._shop = shop

    async def understand(self, request: Understand, today: date) -> Reading:
        if entry := self._shop.faq.exactly(request.text):
            return Reading(Intent.SIDE_QUESTION, finding=Finding(Basis.FAQ, (entry.answer,)))
        message = message_of(tidy(request.text), request.asks)
        if _would_rather_use_whatsapp(request, message):
            return Reading(Intent.WHATSAPP)
        browsing = OPEN_ASKS.issuperset(request.asks)
        reading = await self._reader.understand(as_heard(request) if browsing else request, today)
        if _asks_after_an_earlier_proposal(reading, request, message):
            asking = Reading(Intent.SIDE_QUESTION, topic=Topic.EARLIER_PROPOSAL, finding=Finding())
            return replace(asking, model_called=reading.model_called)
        only_asks = browsing and reading.intent is Intent.SIDE_QUESTION and not reading.pointers
        if only_asks and (search := self._as_a_search(request, message, today)):
            return search
        asks = reading.intent in ASKING or reading.also_asks
        if finding := plainly_asked_for(self._shop, request, reading, message):
            return Reading(Intent.SIDE_QUESTION, finding=finding, model_called=reading.model_called)
        may_share = browsing or (request.chosen and Ask.TRAVELLERS not in request.asks)
        if (
            may_share
            and reading.intent in _MAY_SAY_WHO
            and (shares := shares_said(message, request))
        ):
            return await priced_for_some(self._shop.catalog, reading, request, message, shares)
        if browsing or asks or Ask.TRAVELLERS in request.asks:
            reading = with_the_party(reading, request, message)
        inquirer = Inquirer(self._shop, request, reading, message)
        if not (asks or (browsing and reading.intent in _ABOUT_THE_SHOP)):
            return await with_age_limits(reading, inquirer)
        try:
            reading = await second_opinion(reading, inquirer) if browsing else reading
            inquirer.note_the_edits(reading)
            reading = await with_a_finding(reading, inquirer, browsing)
        except SiteUnavailable:  # then nothing is known of the product, which is what Trip says
            intent = Intent.SIDE_QUESTION if reading.intent is Intent.BOOK else reading.intent
            reading = replace(reading, intent=intent, finding=Finding() if asks else None)
        if reading.intent is Intent.PICK and "link" in message.words and not reading.finding:
            reading = replace(reading, finding=links_to_buy(inquirer.selection))
        if reading.intent in (Intent.PICK, Intent.DONE, Intent.INFORM):
            reading = await with_age_limits(reading, inquirer)
        unanswered = reading.intent is Intent.SIDE_QUESTION and reading.finding == Finding()
        if browsing and unanswered and not request.known.destination:
            return self._with_the_place_asked_about(reading, request)
        if browsing and reading.intent in _SHAPE_A_SEARCH:
            reading = with_what_is_wanted(self._with_the_place(reading, request), request, message)
            return await self._anew_at_a_sight(reading)
        return reading

    def _as_a_search(self, request: Understand, message: Message, today: date) -> Reading | None:
        """ "Quanto custa um guia em Jeri?" asks for one. The cards then say what it costs."""
        for hit in message.find("conditions.price_of_one", taken_too=True)[:1]:
            wish = f"quero {message.typed(hit.end, len(message.words)).rstrip('?')}"
            reading = self._shop.rules.read(replace(request, text=wish), today)
            if reading.values.places and reading.values.product and not reading.values.travellers:
                return with_what_is_wanted(reading, request, message_of(wish, ()))
        return None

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

    def _with_the_place_asked_about(self, reading: Reading, request: Understand) -> Reading:
        """A question may go to the specialist. Its place is then shown for confirmation."""
        places = self._shop.catalog.places_in(split(request.text))
        if len(places) != 1 or reading.values.places:
            return reading
        values = replace(reading.values, destination=places[0])
        return replace(reading, values=values, unsure=(*reading.unsure, "destination"))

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
