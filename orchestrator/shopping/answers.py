"""Who answers a question: the product's facts, the FAQ, or nobody."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from orchestrator.catalog.faq_file import Entry
from orchestrator.catalog.traits import is_accessible
from orchestrator.catalog.words import split
from orchestrator.fares import totals
from orchestrator.money import format_money
from orchestrator.recap import listed
from orchestrator.shopping import facts
from orchestrator.shopping.faq import POSSIBLE, Ranked, sure_entry
from orchestrator.shopping.mentions import MOST_COMPARED, Mentions
from orchestrator.shopping.quotes import A_GROUP, quote
from orchestrator.shopping.topics import TOPICS, Chances, keys_of
from orchestrator.shopping.words import (
    TEXT,
    has_a_season,
    names_a_month,
    price_text,
    runs_only_some_days,
)
from orchestrator.text import fold
from states.conditions import Aspect
from states.findings import Basis, Finding
from states.party import Party
from states.products import Product

_TEXT = TEXT["answers"]
_NO_EXCHANGE = TEXT["totals"]["currencies"]
_NO_DISCOUNT = TEXT["totals"]["no_discount"]
_AGES_UNKNOWN = TEXT["totals"]["child_ages_unknown"]
_FIGURE = re.compile(r"(?i)\d|\b(dois|duas|três|quatro|cinco|seis|sete|oito|nove|dez)\b")
_LIKELY = 0.3
_ALSO = 0.2  # a second topic, as in "que dia e que horas?"
_PLAIN_ENTRY = 0.62  # such a match answers even what differs from product to product
_MOST_CHOICES = 3
_MOST_PLACES = 15
PRICES = ("price", "total", "child_price")
_PROVIDED = re.compile(r"(?i)inclu|fornec|empresta|\bd[ãa]o\b")
_CHANGES = ("cancellation", "reschedule", "refund_time")
_GROUP_SIZE = re.compile(r"(?i)a partir de (\d+) pessoas")
_RATE = re.compile(r"(\d{1,2}) ?% de desconto")
_NAMES_A_THING = ("meals", "equipment")
_FACT_OF = {
    Aspect.WEEKDAY: "days",
    Aspect.DAY_PART: "times",
    Aspect.LANGUAGE: "languages",
    Aspect.ACCESSIBILITY: "accessibility",
}
_INCLUSIONS = ("includes", "excludes", "meals", "fees", "equipment", "photos", "guide")


@dataclass(frozen=True)
class Question:
    text: str
    chances: Chances
    items: Sequence[str]  # its words that name neither the product nor the topic, as keys
    meant: Mentions
    entries: Sequence[Ranked]
    child_rule: Entry | None = None
    group_rule: Entry | None = None
    elsewhere: Sequence[Product] = ()  # of those meant
    on_wheels: bool = False  # the search was for somebody in a wheelchair
    on_terms: bool = False  # it names what may change a price: "no Pix", "estudante"
    terms: Entry | None = None  # what the FAQ says of that
    currency_rule: Entry | None = None
    words: str = ""  # of this message; `text` may be the question that it follows on from
    party: Party | None = None
    states_the_party: bool = False
    of_the_selection: bool = False
    gone: Sequence[str] = ()  # the names of products that were meant, and have left the catalogue
    counted: Sequence[str] = ()  # "degraus" in "quantos degraus?"
    gives_an_age: bool = False
    aspects: Sequence[Aspect] = ()  # of the conditions that it names: "na sexta"
    places: Sequence[str] = ()  # the shop's destinations that it names
    round_trip: bool = False
    in_reais: bool = False
    beyond_the_data: bool = False  # a make or a name, which no column holds
    about_inclusion: bool = False  # it has a word such as "incluso"

    @property
    def topic(self) -> str:
        topic, chance = next(iter(self.chances.items()), ("other", 0))
        return topic if chance >= _LIKELY else "other"


def from_the_faq(entry: Entry) -> Finding:
    """With its question, or its "Sim" would answer whatever the customer had asked."""
    return Finding(Basis.FAQ, (_TEXT["faq"].format(question=entry.question), entry.answer))


def answer(question: Question) -> Finding:
    finding = _with_caveats(_answer(question), question)
    foreign = any(product.currency != "BRL" for product in question.meant.products)
    if question.in_reais and foreign and finding.basis is Basis.FACTS:
        rule = from_the_faq(question.currency_rule).lines if question.currency_rule else ()
        return replace(finding, lines=tuple(dict.fromkeys((*finding.lines, _NO_EXCHANGE, *rule))))
    return finding


def _with_caveats(finding: Finding, question: Question) -> Finding:
    lines, products = list(finding.lines), question.meant.products
    # A shop often states its age bands once, in the FAQ.
    if question.child_rule and (question.topic == "child_price" or _AGES_UNKNOWN in lines):
        lines += from_the_faq(question.child_rule).lines
    if question.on_terms and question.topic in PRICES:
        lines += (_NO_DISCOUNT, *(from_the_faq(question.terms).lines if question.terms else ()))
    if (
        question.group_rule
        and _NO_DISCOUNT in lines
        and question.party
        and question.party.size >= A_GROUP
    ):
        lines += from_the_faq(question.group_rule).lines
        lines += _with_the_discount(question, question.group_rule)
    lines += (_TEXT["is_in"].format(name=p.name, place=p.destination) for p in question.elsewhere)
    if question.on_wheels and question.topic != "accessibility" and question.meant.clear:
        lines += _barriers(products)
    if question.round_trip and not any(map(facts.is_a_round_trip, products)):
        lines.append(_TEXT["one_way"])
    if finding.basis is Basis.FACTS:
        finding = replace(finding, lines=tuple(dict.fromkeys(lines)))
    return _with_what_is_gone(with_its_own_terms(finding, question), question)


def with_its_own_terms(finding: Finding, question: Question) -> Finding:
    """The FAQ's rule on changes and refunds depends on the product's own deadline."""
    meant = question.meant
    if finding.basis is not Basis.FAQ or question.topic not in _CHANGES or not meant.clear:
        return finding
    said = {word for word in split(question.text) if len(word) > 3}
    if meant.keys and any(said.isdisjoint(split(each.name)) for each in meant.products):
        return finding  # a deadline is too weighty to give for a product that was only evoked
    own = (
        _TEXT["one"].format(name=each.name, facts=facts.sentences([terms]))
        for each in meant.products
        for terms in facts.quoted(each, ("cancellation",))
    )
    return replace(finding, lines=(*finding.lines, *own), about=meant.products)


def _with_the_discount(question: Question, rule: Entry) -> Iterator[str]:
    """Only where the FAQ's rule is one size and one rate, and the party is that large."""
    size, rate = _GROUP_SIZE.findall(rule.answer), _RATE.findall(rule.answer)
    party, products = question.party, question.meant.products
    simple = len(size) == len(rate) == 1 and len(re.findall(r"\d+", rule.answer)) == 2
    if not (simple and party and question.meant.clear) or party.size < int(size[0]) or party.apart:
        return
    if all(each.price is not None and not each.per_group for each in products):
        sums = totals(products, party).items()
        amounts = (
            format_money(round(amount * (100 - int(rate[0])) / 100, 2), code)
            for code, amount in sums
        )
        yield TEXT["totals"]["discounted"].format(rate=rate[0], amounts=" + ".join(amounts))


def _barriers(products: Sequence[Product]) -> Iterator[str]:
    for each in products:
        if each.facts.accessibility and not is_accessible(each.facts.accessibility):
            yield _TEXT["barrier"].format(name=each.name, cell=each.facts.accessibility.rstrip("."))


def _with_what_is_gone(finding: Finding, question: Question) -> Finding:
    if not question.gone or finding.basis is Basis.FAQ:
        return finding
    lines = tuple(_TEXT["not_sold"].format(name=name) for name in question.gone)
    return (
        replace(finding, lines=(*lines, *finding.lines))
        if finding.answers
        else Finding(lines=lines)
    )


def _answer(question: Question) -> Finding:
    meant, topic, entry = question.meant, TOPICS[question.topic], sure_entry(question.entries)
    in_view = meant.products if meant.named and meant.clear else ()
    from_faq = entry and replace(from_the_faq(entry), about=in_view)
    speaks_of_a_product = meant.named or meant.clear or topic.per_product
    # With several cards on screen, "buscam no hotel?" is a question about the shop.
    own = (
        _from_products(question) if meant.products and (speaks_of_a_product or not entry) else None
    )
    # "Quando tem neve?" names the snow tour only in passing.
    in_passing = not (topic.facts or topic.per_product or meant.clear)
    if own and own.answers and not (from_faq and in_passing):
        settled = topic.facts or question.topic in (*_INCLUSIONS, "pickup")
        adds = from_faq and not topic.per_product and not (meant.clear and settled)
        return replace(own, lines=(*own.lines, *from_faq.lines)) if from_faq and adds else own
    if from_faq and not (own and topic.per_product and question.entries[0].score < _PLAIN_ENTRY):
        return from_faq
    sure = question.chances.get(question.topic, 0) >= 0.6
    if not meant.products and topic.per_product and sure and question.topic != "about":
        return Finding(Basis.WHICH_PRODUCT, question=question.text)
    if own and (meant.named or topic.per_product):
        return own
    if likely := [each.entry.question for each in question.entries if each.score >= POSSIBLE]:
        return Finding(Basis.WHICH_ENTRY, choices=tuple(likely[:_MOST_CHOICES]))
    return own or Finding()


def joined(findings: Mapping[str, Finding]) -> Finding | None:
    """One answer to several questions, which says what it leaves open. None if it has none."""
    answered = [finding for finding in findings.values() if finding.answers]
    lines = (
        finding.lines if finding.answers else (_TEXT["rest_unknown"].format(question=question),)
        for question, finding in findings.items()
    )
    if not answered:
        return None
    about = next((finding.about for finding in answered if finding.about), ())
    return replace(
        answered[-1],
        lines=tuple(dict.fromkeys(chain(*lines))),
        about=about,
        in_part=len(answered) < len(findings),
    )


def to_buy(question: Question) -> Finding:
    products = question.meant.products
    if not (products and question.meant.clear):
        names = tuple(product.name for product in products)
        return Finding(Basis.WHICH_PRODUCT, choices=names, question=question.text)
    lines = (*quote(products, question.party, together=True), *_limited_days(products))
    finding = Finding(Basis.FACTS, lines, (), products, question.text)
    return _with_caveats(finding, question)


def _limited_days(products: Sequence[Product]) -> Iterator[str]:
    """A buyer is told of a closing day or a season before paying."""
    for product in products:
        if runs_only_some_days(product):
            for days in facts.quoted(product, ("days",)):
                yield _TEXT["one"].format(name=product.name, facts=facts.sentences([days]))


def where_we_sell(places: Collection[str]) -> Finding:
    line = _TEXT["destinations" if len(places) <= _MOST_PLACES else "some_destinations"]
    return Finding(Basis.FACTS, (line.format(places=listed(islice(places, _MOST_PLACES))),))


def links_to_buy(products: Sequence[Product]) -> Finding | None:
    lines = [_TEXT["buy_at"].format(name=p.name, url=p.url) for p in products if p.sold_online]
    return Finding(Basis.FACTS, tuple(lines)) if lines else None


def _from_products(question: Question) -> Finding:
    meant, topic = question.meant, question.topic
    products = meant.products if question.of_the_selection else meant.products[:MOST_COMPARED]
    about = products if meant.clear else ()
    found = Finding(Basis.FACTS, about=about, question=question.text)
    prices = sum(question.chances.get(each, 0) for each in PRICES) >= _LIKELY
    adds_up = topic == "total" or question.states_the_party
    if prices and adds_up and any(product.price is not None for product in products):
        return replace(found, lines=tuple(quote(products, question.party, together=meant.clear)))
    if topic == "availability":
        return _availability(found, products)
    said = {product: _said(product, question) for product in products}
    if not any(said.values()):
        return replace(found, basis=Basis.NOTHING, lines=_not_on_file(about, question))
    if len(products) > 2 and not meant.clear and topic == "about":
        return replace(found, basis=Basis.WHICH_PRODUCT, choices=tuple(p.name for p in products))
    line = _TEXT["one" if len(products) == 1 else "each"]
    lines = (
        line.format(name=product.name, facts=facts.sentences(pieces or [_TEXT["unknown"]]))
        for product, pieces in said.items()
    )
    return replace(found, lines=tuple(lines))


def _said(product: Product, question: Question) -> list[str]:
    topic, items = question.topic, question.items
    further = [t for t, chance in question.chances.items() if chance >= _ALSO and t != topic]
    if question.beyond_the_data:
        return []
    if question.counted:
        return [
            each for each in facts.mentioning(product, question.counted) if _FIGURE.search(each)
        ]
    pieces = facts.mentioning(product, items) if topic in _NAMES_A_THING else []
    pieces = pieces or facts.about_the_topic(product, topic, items)
    if (
        not pieces
        and topic in (*_INCLUSIONS, "other")
        and (question.about_inclusion or len(items) == 1)
    ):
        pieces = facts.mentioning(product, items)
    if not pieces and has_a_season(product) and names_a_month(question.text):
        pieces = facts.quoted(product, ("days",))
    if not pieces and _PROVIDED.search(question.words):  # "prancha" also names the surf lesson
        listed_there = {*keys_of(f"{product.facts.includes} , {product.facts.excludes}")}
        pieces = facts.mentioning(product, listed_there.intersection(keys_of(question.words)))
    if not pieces and question.gives_an_age and "pode" in question.text.lower():
        pieces = facts.quoted(product, ("min_age",))
    if topic in ("other", "contact", "includes", "days", "times", "guide"):
        pieces += facts.quoted(product, filter(None, map(_FACT_OF.get, question.aspects)))
    if topic == "airport":
        pieces = facts.quoted(product, ("meeting_point",))
    if pieces and topic not in ("about", "compare"):
        for each in (name for name in further if name not in ("about", "compare", "includes")):
            pieces += facts.about_the_topic(product, each, items)
    elsewhere = all(fold(place) not in fold(product.destination) for place in question.places)
    elsewhere &= product not in question.elsewhere  # that is said below the answer
    if question.places and elsewhere and (pieces or topic in ("other", "address")):
        pieces.append(_TEXT["lies_in"].format(place=product.destination))
    return list(dict.fromkeys(pieces))


def _not_on_file(about: Sequence[Product], question: Question) -> tuple[str, ...]:
    if len(about) != 1:
        return ()
    product = about[0]
    if question.topic in PRICES:
        name = "no_price" if product.price is None else "no_child_price"
        return (_TEXT[name].format(name=product.name, price=price_text(product)),)
    lines = [_TEXT["not_on_file"].format(name=product.name)]
    known = facts.quoted(product, ("includes", "excludes"))
    if known and (question.topic in _INCLUSIONS or question.about_inclusion):
        lines.append(_TEXT["what_is_known"].format(facts=facts.sentences(known)))
    return tuple(lines)


def _availability(found: Finding, products: Sequence[Product]) -> Finding:
    lines = [_TEXT["no_availability"]]
    if len(products) == 1 and (days := facts.quoted(products[0], ("days", "times"))):
        lines.append(_TEXT["one"].format(name=products[0].name, facts=facts.sentences(days)))
    if len(products) == 1 and products[0].url:
        return replace(found, lines=(*lines, _TEXT["see_the_page"].format(url=products[0].url)))
    return replace(found, basis=Basis.NOTHING, lines=tuple(lines))
