"""Gathers all that bears on one question: its topic, its products, the FAQ's entries, the party."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from orchestrator.catalog.meanings import meanings
from orchestrator.catalog.words import Role, split, stem, vocabulary
from orchestrator.shopping.answers import PRICES, Question
from orchestrator.shopping.conditions import read_conditions
from orchestrator.shopping.faq import Ranked
from orchestrator.shopping.mentions import Mentions, mentions, unseen
from orchestrator.shopping.shop import Shop
from orchestrator.shopping.topics import TOPICS, Chances, keys_of, topics_of
from orchestrator.shopping.travellers import known_party
from orchestrator.text import fold
from orchestrator.understanding.parts import LIKELY, SURE
from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.places import listed_places
from orchestrator.understanding.rules.vocabulary import FILLER, VAGUE
from states.conditions import Aspect
from states.effects import Understand
from states.party import Party
from states.products import Product, Query
from states.reading import Intent, Reading, Topic
from states.slots import AND_ALSO, Ask

# These are never questions, though one may come with a wish to buy.
MOVES_ON = (Intent.DONE, Intent.RETRY, Intent.WAIT, Intent.YES)
_MOST_CANDIDATES = 12
_MOST_ENTRIES = 3
_MOST_QUESTIONS = 3
_QUESTION = re.compile(
    r"(?i)[^?.!]{1,200}\?"
    r"|(?<=\?) (?:e )?(?:[oa] [^?.!]{1,60} )?(?:qua[ln]|que hora|onde|tem |precisa )[^?.!]{1,200}$"
)
_ASKS = r"(?:qua(?:l|is|nto)|que (?:dias?|horas?)|(?:de )?onde|o que)\b"
_TWO_IN_ONE = re.compile(rf"(?i)(\b{_ASKS}[^?.!]{{5,200}}?) e (?=(?:sai )?{_ASKS})")
_FROM_THE_PRICE = re.compile(
    r"(?:(?:(?<=[.?] )|(?<=^ ))e [oa] [^,.?]{1,60})?\b(?:quanto|total|valor|preco)\b[^,.?]*"
)
_TELLS_A_STORY = (Intent.NOTE, Intent.INFORM, Intent.REMARK)
_LONGEST_QUESTION = 200
_LONGEST_FOLLOW_UP = 16
# A product's name suggests these, as in "quanto fica o iate privativo?".
_IN_NAMES = ("private", "duration", "custom", "guide", "airport")
_OF_AN_AGE = ("min_age", "child_price", "half_price", "other")
_SETTLE_A_PROBLEM = (
    *("cancellation", "refund_time", "reschedule", "voucher", "invoice", "lost_items"),
    *("name_change", "weather", "flight_delay"),
)


class Inquirer:
    def __init__(self, shop: Shop, request: Understand, reading: Reading, message: Message) -> None:
        self.request, self.shop, self.message, self._reading = request, shop, message, reading
        self._text = request.text
        # The words that ask. A request beside them would mislead the classifier; a story helps it.
        apart = reading.asked and (
            reading.intent not in _TELLS_A_STORY or not OPEN_ASKS.issuperset(request.asks)
        )
        self._asking = message_of(tidy(reading.asked), ()) if apart else message
        self._question: Question | None = None
        self._edits = Reading()
        self._is_one_of_several = False

    def each_question(self) -> list["Inquirer"]:
        """One for each, where a message asks several things. A model gives one answer for all."""
        text = _TWO_IN_ONE.sub(r"\1? ", self._text)
        asked = [each.strip() for each in _QUESTION.findall(text) if len(each.split()) > 1]
        if len(asked) < 2 or self._reading.pointers or self._text != self.request.text:
            return [self]
        readings = (
            replace(self._reading, intent=Intent.SIDE_QUESTION, asked=each, topic=Topic.OTHER)
            for each in asked[:_MOST_QUESTIONS]
        )
        parts = [Inquirer(self.shop, self.request, each, self.message) for each in readings]
        for part in parts:
            part.note_the_edits(self._edits)
            part._is_one_of_several = True
        return parts

    @property
    def asked(self) -> str:
        return self._reading.asked

    @cached_property
    def chances(self) -> Chances:
        if self._reading.pointers and self._reading.pointers.topic:
            return {self._reading.pointers.topic: 1.0}
        return self._with_the_readers_vote(topics_of(self._asking.words))

    def _with_the_readers_vote(self, chances: Chances) -> Chances:
        """The reader has acts of its own for two of the topics."""
        voted = self._reading.topic
        if voted not in (Topic.PAYMENT, Topic.CANCELLATION):
            return chances
        votes = {topic: chance * (3 if topic == voted else 1) for topic, chance in chances.items()}
        total = sum(votes.values())
        return {topic: votes[topic] / total for topic in sorted(votes, key=lambda t: -votes[t])}

    @cached_property
    def entries(self) -> list[Ranked]:
        faq, pointers = self.shop.faq, self._reading.pointers
        if pointers:
            return [Ranked(entry, 1.0) for entry in filter(None, [faq.exactly(pointers.entry)])]
        return faq.ranked(self._asking.words, self.chances, _MOST_ENTRIES) if faq.entries else []

    @property
    def topic(self) -> tuple[str, float]:
        return next(iter(self.chances.items()), ("other", 0))

    @property
    def _counts_people(self) -> bool:
        """ "Meu filho de 4 anos paga?" gives an age, and asks for no sum."""
        said, known = self._reading.party or Party(), known_party(self.request)
        return said.size != known.size or not {"nos", "somos", "adultos"}.isdisjoint(
            self.message.words
        )

    @property
    def need_in_question(self) -> str:
        """The topic of "ela pode ir?", which depends on who she is."""
        if "?" not in self.message.words or not self.message.says("conditions.may_they_go"):
            return ""
        held = {each.aspect for each in (self.request.query or Query()).conditions}
        if Aspect.ACCESSIBILITY in held:
            return "accessibility"
        young = Aspect.AGE in held or known_party(self.request).ages
        return "min_age" if young and self.topic[1] < SURE else ""

    @property
    def names_by_name(self) -> bool:
        return self._question is not None and bool(self._question.meant.keys)

    async def describes_a_product(self) -> bool:
        """Whether the words plainly fit a product that the customer has not seen."""
        catalog, words = self.shop.catalog, " ".join(filter(str.isalpha, self.message.words))
        if catalog.remote:
            return False
        query = Query(None, catalog.places_in(words.split()), words=words, only_if_plain=True)
        first = (await catalog.search(query)).fits[:1]
        seen = {product.id for product in (*self.request.shown, *self.request.chosen)}
        return any(product.id not in seen for product in first)

    def _less_the_question(self) -> Message:
        return message_of(tidy(self.request.text.replace(self.asked, "")), ())

    async def chosen_unseen(self) -> tuple[Product, ...]:
        """Products that a choice names beside the cards: "os dois, e faltou a Torre Eiffel"."""
        request, message = self.request, self.message
        only_removes = self._reading.remove and not message.says("conditions.puts_in")
        edits = self._reading.add or self._reading.remove
        if only_removes or not edits or ("?" in message.words and not self.asked):
            return ()
        message = self._less_the_question()
        here = request.known.places
        others = await self.shop.catalog.resembling(" ".join(message.words), _MOST_CANDIDATES, here)
        seen = {each.destination for each in request.shown[: request.on_screen]}
        nearby = [p for p in others if p.destination in seen or p.is_in(here)]
        return () if "nao" in message.words else unseen(message.words, request, nearby)

    async def all_named(self) -> tuple[Product, ...]:
        """The products of a request, if it names each as one that the customer knows of."""
        if self._less_the_question().says("conditions.any_one"):
            return ()
        marked = (self._reading.values.product or "").split(AND_ALSO)
        meant = await self._meant(())
        covered = all(meant.keys.intersection(keys_of(each)) for each in marked if each)
        whole = meant.named and meant.clear and covered and len(meant.products) >= len(marked)
        return tuple(map(Product.in_brief, meant.products)) if whole else ()

    @property
    def selection(self) -> tuple[Product, ...]:
        """As it will be once this message's edits are made."""
        request, reading = self.request, self._edits
        added = (p for p in (*request.shown, *reading.unshown) if p.id in reading.add)
        return tuple(
            {p.id: p for p in (*request.chosen, *added) if p.id not in reading.remove}.values()
        )

    def note_the_edits(self, reading: Reading) -> None:
        """Once it is settled that the message does add or remove products."""
        if reading.add or reading.remove:
            self._edits, self._question = reading, None

    @property
    def was_buying(self) -> bool:
        return self._asking.says("conditions.to_buy") and "?" not in self._asking.words

    def may_use_the_faq(self, topic: Topic) -> bool:
        """The rules on lateness, say, do not answer "o motorista atrasou"."""
        told = self._reading.pointers is not None or topic is not Topic.AFTER_SALES
        return told or next(iter(self.chances), "") in _SETTLE_A_PROBLEM

    async def goes_on_asking(self) -> bool:
        """Whether the message only names a product or a party, for the question before it."""
        message, earlier = self.message, self.request.question
        if self._reading.intent is Intent.BOOK or self._reading.remove:
            return False
        again = earlier and self._reading.party and message.says("conditions.again")
        said, request = self._reading.party, self.request
        one_in_view = len(request.focus) == 1 or (request.on_screen == 1 and bool(request.shown))
        tells_who = self._reading.intent is Intent.INFORM and bool(said and said.adults)
        if tells_who and one_in_view and request.asks == (Ask.REQUEST,) and not request.chosen:
            self.chances = {"total": 1.0}
            return True
        if self.request.focus and (again or message.says("conditions.count_again")):
            self.chances = {"total": 1.0}
            return True
        moves_on = self._reading.intent in MOVES_ON
        if not earlier or moves_on or len(message.words) > _LONGEST_FOLLOW_UP:
            return False
        meant, asking = await self._meant(()), message_of(tidy(earlier), ())
        chances = topics_of(asking.words)
        if self._reading.party and not (
            meant.named or self._reading.values.places or self._reading.add
        ):
            priced = next(iter(chances), "") in PRICES or asking.says("conditions.to_buy")
            may = "pode" in message.words and not message.says("conditions.comes_too")
            if not priced or (
                self._reading.intent is Intent.SIDE_QUESTION and (may or self._items(meant))
            ):
                return False
            chances = {"total": 1.0}
        elif (
            not meant.named
            or (self._reading.intent is Intent.SEARCH and max(chances.values(), default=0) < LIKELY)
            or (self._items(meant) and not message.says("conditions.only_that"))
            or message.says("conditions.asks_anew")
            or (self.topic[0] not in (*chances, "other", "about") and self.topic[1] >= SURE)
            or (message.says("conditions.age") and next(iter(chances), "") not in PRICES)
            or message.says("conditions.picks_it")
        ):
            return False
        self._text, self._asking, self.chances = earlier, asking, chances
        return True

    async def question(self) -> Question:
        if self._question is None:
            self._question = await self._gather()
        return self._question

    async def _gather(self) -> Question:
        request, message = self.request, self.message
        topic = next(iter(self.chances), "other")
        meant = await self._meant(TOPICS[topic].keys)
        edits, selection = self._edits.add or self._edits.remove, self.selection
        chosen = {product.id for product in selection}
        this_one = len(request.focus) == 1 and not {"esse", "essa"}.isdisjoint(message.words)
        buying = self._reading.intent is Intent.BOOK and chosen >= {*request.focus} and not this_one
        # After an edit, a "quanto dá?" that names nothing is about all that is chosen.
        asking = _FROM_THE_PRICE.findall(self._asking.whole)
        unnamed = (
            edits and asking and not mentions(asking[-1].split(), request, meant.products, ()).named
        )
        whole = buying or (
            topic in ("price", "total") and (unnamed or message.says("conditions.whole_selection"))
        )
        if edits and asking and not unnamed:
            meant = mentions(asking[-1].split(), request, meant.products, ())
        if of_the_selection := bool(whole and selection and (edits or not meant.named)):
            meant = Mentions(selection, clear=True)
        elif kept := tuple(p for p in meant.products if p.id not in self._edits.remove):
            meant = meant._replace(products=kept)
        on_sale = tuple(await self.shop.catalog.in_full(meant.products))
        gone = [p.name for p in meant.products if all(p.id != each.id for each in on_sale)]
        meant = meant._replace(products=on_sale)
        if meant.keys and self._text == request.text and not self._reading.pointers:
            # A product's name only distracts the classifier: "noite de fondue" is not about meals.
            bare = topics_of(self._without(meant.keys))
            both = {
                t: (2 * bare.get(t, 0) + self.chances.get(t, 0)) / 3 for t in (*bare, *self.chances)
            }
            self.chances = dict(sorted(both.items(), key=lambda each: -each[1]))
            self.__dict__.pop("entries", None)
        if self._asking.says("conditions.how_much") and self.topic[0] in _IN_NAMES:
            self.chances = {"price": 1.0}
            self.__dict__.pop("entries", None)
        if meant.named and (need := self.need_in_question):
            self.chances = {need: 1.0}
        if meant.clear and self._asking.says("conditions.a_sum"):
            self.chances = {"total": 1.0}
        if meant.keys and self._asking.says("conditions.what_is") and not self._items(meant):
            self.chances = {"about": 1.0} if self.topic[0] == "other" else self.chances
        if meant.named and self._asking.says("conditions.cancelling"):
            self.chances = {"cancellation": 1.0}  # its own rule outranks the shop's on rain
        party = self._reading.party or known_party(request)
        how_many = self._asking.find("conditions.how_many", taken_too=True)
        states_the_party = bool(self._reading.party and party.adults and self._counts_people)
        # "São 3 adultos e 1 de 16 anos" asks about no age limit.
        asks = "?" in message.words or (
            topic not in _OF_AN_AGE and message.says("conditions.asking")
        )
        adds_up = states_the_party and not asks and (topic in _OF_AN_AGE or self.topic[1] < LIKELY)
        held = request.query.conditions if request.query else ()
        terms = [
            message.words[hit.start] for hit in message.find("conditions.terms", taken_too=True)
        ]
        on_other_terms = (
            {*terms} - {"desconto"} and not states_the_party and "grupo" not in message.words
        )
        return Question(
            text=self._text[:_LONGEST_QUESTION],
            chances={"total": 1.0} if of_the_selection or adds_up else self.chances,
            items=() if self._asking.says("conditions.what_is_included") else self._items(meant),
            meant=meant,
            gone=gone,
            # The discount for groups says nothing of one for Pix or for students.
            entries=[
                e for e in self.entries if e.entry != self.shop.faq.group_rule or not on_other_terms
            ],
            child_rule=self.shop.faq.child_rule,
            group_rule=self.shop.faq.group_rule,
            elsewhere=self._elsewhere(on_sale),
            on_wheels=any(each.aspect is Aspect.ACCESSIBILITY for each in held),
            on_terms=bool(terms),
            terms=self.shop.faq.on(terms),
            words=request.text[:_LONGEST_QUESTION],
            currency_rule=self.shop.faq.on(("moeda", "cobrado"))
            if message.says("conditions.in_reais")
            else None,
            party=party if party.adults else None,
            states_the_party=states_the_party,
            of_the_selection=of_the_selection,
            counted=keys_of(" ".join(hit.match["thing"] for hit in how_many)),
            gives_an_age=bool(
                self._reading.party and {"anos", "de"} & {*message.words} and party.ages
            ),
            aspects=[each.aspect for each in read_conditions(self._asking.afresh())],
            places=self.shop.catalog.places_in(split(self._asking.text)),
            round_trip=message.says("conditions.round_trip"),
            in_reais=message.says("conditions.in_reais"),
            beyond_the_data=self._asking.says("conditions.beyond_the_data"),
            about_inclusion=self._asking.says("conditions.inclusion"),
        )

    def _elsewhere(self, products: Sequence[Product]) -> list[Product]:
        """Those that the customer has seen no card of, and may take to be in another place."""
        named = [self.message.typed(*span) for span in listed_places(self.message.plain)]
        new = self._unseen_outside(products, named or self.request.known.places)
        return [p for p in new if fold(p.destination.split(",")[0]) not in fold(p.name)]

    def _unseen_outside(self, products: Sequence[Product], places: Sequence[str]) -> list[Product]:
        seen = {product.id for product in self.request.shown}
        return [each for each in products if each.id not in seen and not each.is_in(places)]

    async def _meant(self, asked: frozenset[str] | tuple[()]) -> Mentions:
        request, words, pointers = self.request, self.message.words, self._reading.pointers
        text = " ".join(word for word in words if word.isalpha())
        if pointers and pointers.products:
            return Mentions(pointers.products, named=True, clear=True)
        catalog = self.shop.catalog
        if pointers and not catalog.remote:  # the model saw the others, and named none
            return mentions(words, request, (), asked)
        others = await catalog.resembling(text, _MOST_CANDIDATES, request.known.places)
        if not OPEN_ASKS.issuperset(request.asks):  # the trip's place is settled
            others = [each for each in others if each.is_in(request.known.places)]
        if self._reading.values.places:  # a guide in Rome is no answer about Tokyo
            others = [each for each in others if each.is_in(self._reading.values.places)]
        meant = mentions(words, request, others, asked)
        if len(meant.keys) == 1 and self._names_another_place(meant.products):
            return Mentions()  # "hotel em Orlando" is not Lisbon's transfer to the hotel
        if self._is_one_of_several and len(meant.products) > 1:
            own = mentions(self._asking.words, request, meant.products, asked)
            return own if own.named and {*own.products} < {*meant.products} else meant
        return meant

    def _names_another_place(self, products: Sequence[Product]) -> bool:
        places = self.shop.catalog.places_in(split(self.message.text))
        return bool(places) and len(self._unseen_outside(products, places)) == len(products)

    def _without(self, keys: frozenset[str]) -> list[str]:
        words, kept, at = self._asking.words, list[str](), 0
        stems = list(map(stem, words))
        while at < len(words):
            sense, size = vocabulary().at(stems, at)
            named = sense.key in keys
            kept += (["passeio"] * ("passeio" not in kept[-2:])) if named else words[at : at + size]
            at += size
        return kept

    def _items(self, meant: Mentions) -> list[str]:
        """The things that the question asks about, such as "toalha" in "tem toalha?"."""
        places = {
            stem(w)
            for product in meant.products
            for w in message_of(tidy(product.destination), ()).words
        }
        asking = self._asking
        # In "o restaurante tem fraldário?", the restaurant is not what is asked about.
        start = next((hit.start for hit in asking.find("conditions.has", taken_too=True)), 0)
        words = [w for w in asking.words[start:] if w.isalpha() and w not in PEOPLE]
        senses = vocabulary().senses([w for w in words if w not in _POINTING or w in ("da", "de")])
        keys = (sense.key for sense in senses if sense.role is not Role.SOFT)
        return [
            k
            for k in keys
            if k not in meant.keys and k not in places and k not in meanings().chatter
        ]


_POINTING = (
    FILLER
    | VAGUE
    | {"primeiro", "primeira", "segundo", "terceiro", "terceira", "quarto", "ultimo", "ultima"}
)
