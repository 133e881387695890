"""Completes a reading with what the shop has for it: an answer, or what to search for."""

from dataclasses import replace
from datetime import date

from orchestrator.catalog import SiteUnavailable
from orchestrator.shopping.answers import answer, to_buy
from orchestrator.shopping.conditions import read_conditions
from orchestrator.shopping.faq import sure_entry
from orchestrator.shopping.inquiry import Inquirer
from orchestrator.shopping.narrowing import with_what_is_wanted
from orchestrator.shopping.shop import Shop
from orchestrator.understanding import Understander
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.message import Message
from states.effects import Understand
from states.findings import Basis, Finding
from states.reading import Intent, Reading, Topic

# The shop has no say in these.
_ABOUT_TRIP = (Topic.WHO_ARE_YOU, Topic.WHY_MY_DATA, Topic.MAY_I_ASK, Topic.UPSET)
_HAVE_A_FALLBACK = (Topic.WHAT_CAN_YOU_DO, Topic.HOW_LONG, Topic.AFTER_SALES)
_ASKING = (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT)
_SHAPE_A_SEARCH = (
    *(Intent.SEARCH, Intent.PLAN, Intent.NARROW, Intent.MORE, Intent.NOTE),
    *(Intent.INFORM, Intent.REMARK, Intent.UNKNOWN, Intent.NO),
)
_MAY_BE_A_QUESTION = (*_SHAPE_A_SEARCH, Intent.PICK, Intent.BOOK, Intent.SHOW_PLAN, Intent.REPEAT)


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
        if not (asks or reading.intent is Intent.BOOK or (browsing and reading.intent in _MAY_BE_A_QUESTION)):
            return reading
        message = message_of(tidy(request.text), request.asks)
        try:
            reading = await self._advised(reading, request, message, browsing)
        except SiteUnavailable:  # then nothing is known of the product, which is what Trip says
            reading = replace(reading, finding=Finding() if asks else None)
        if browsing and reading.intent in _SHAPE_A_SEARCH:
            return with_what_is_wanted(reading, request, message)
        return reading

    async def _advised(
        self, reading: Reading, request: Understand, message: Message, browsing: bool
    ) -> Reading:
        inquirer = Inquirer(self._shop, request, reading, message)
        if browsing:
            reading = await _second_opinion(reading, inquirer, message)
        if reading.intent is Intent.BOOK:
            return replace(reading, finding=to_buy(await inquirer.question()) if browsing else None)
        if not (reading.intent in _ASKING or reading.also_asks) or reading.topic in _ABOUT_TRIP:
            return reading
        if reading.topic in _HAVE_A_FALLBACK:
            entry = sure_entry(inquirer.entries) if inquirer.may_use_the_faq(reading.topic) else None
            return replace(reading, finding=Finding(Basis.FAQ, (entry.answer,)) if entry else None)
        finding = answer(await inquirer.question())
        if finding.basis is Basis.WHICH_PRODUCT and not (browsing and reading.intent in _ASKING):
            finding = Finding()  # Trip has a question of its own to put
        intent = Intent.SIDE_QUESTION if finding.answers and reading.intent in _ASKING else reading.intent
        return replace(reading, intent=intent, finding=finding)


async def _second_opinion(reading: Reading, inquirer: Inquirer, message: Message) -> Reading:
    """The reader does not know the shop. Its products and its FAQ can tell what a message is."""
    request, intent = inquirer.request, reading.intent
    asks = intent is Intent.SIDE_QUESTION and reading.topic not in (*_ABOUT_TRIP, *_HAVE_A_FALLBACK)
    if await inquirer.goes_on_asking():
        return Reading(Intent.BOOK if inquirer.was_buying else Intent.SIDE_QUESTION)
    if asks and message.says("conditions.among_the_cards") and read_conditions(message.afresh()):
        if not (await inquirer.question()).meant.named:
            return replace(reading, intent=Intent.NARROW)
    if intent is Intent.BOOK and reading.values.product and not (await inquirer.question()).meant.named:
        return replace(reading, intent=Intent.SEARCH)
    del request
    return reading
