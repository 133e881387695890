"""The part of the shop that a model is shown with a message."""

from orchestrator.shopping.shop import Shop
from orchestrator.shopping.topics import TOPICS, topics_of
from orchestrator.understanding.model.pointing import Shortlist
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.message import Message
from states.effects import Understand

MOST_PRODUCTS = 40
MOST_ENTRIES = 25


class Shortlister:
    topics = tuple(TOPICS)

    def __init__(self, shop: Shop) -> None:
        self._shop = shop

    async def shortlist(self, request: Understand, message: Message) -> Shortlist:
        """A site's API is not asked: that would be an outside call for every message."""
        catalog, faq = self._shop.catalog, self._shop.faq
        words = " ".join(filter(str.isalpha, message.words))
        listed = OPEN_ASKS.issuperset(request.asks) and not catalog.remote
        found = (
            await catalog.resembling(words, MOST_PRODUCTS + 1, request.known.places)
            if listed
            else ()
        )
        entries = faq.entries
        if len(entries) > MOST_ENTRIES:
            ranked = faq.ranked(message.words, topics_of(message.words), MOST_ENTRIES)
            entries = tuple(each.entry for each in ranked)
        whole = listed and len(found) <= MOST_PRODUCTS
        return Shortlist(tuple(found[:MOST_PRODUCTS]), tuple(e.question for e in entries), whole)
