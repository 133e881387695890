"""The reader does not know the shop. Its products and its FAQ can tell what a message is for."""

from collections.abc import Collection
from dataclasses import replace

from orchestrator.catalog.words import split
from orchestrator.shopping.answers import answer
from orchestrator.shopping.conditions import read_conditions
from orchestrator.shopping.inquiry import MOVES_ON, Inquirer
from orchestrator.shopping.mentions import Mentions
from orchestrator.shopping.topics import TOPICS
from states.conditions import Aspect
from states.findings import Basis
from states.products import Product, Query
from states.reading import Intent, Reading, Topic
from states.slots import Ask, Group, slots_in

ABOUT_TRIP = (Topic.WHO_ARE_YOU, Topic.WHY_MY_DATA, Topic.MAY_I_ASK, Topic.UPSET)
HAVE_A_FALLBACK = (Topic.WHAT_CAN_YOU_DO, Topic.HOW_LONG, Topic.AFTER_SALES)
_SAYS_LITTLE = (Intent.REMARK, Intent.UNKNOWN, Intent.NOTE, Intent.INFORM)
_SURE_TOPIC = 0.7
_OF_THE_SHOP = ("payment", "instalments", "money", "discount", "voucher", "documents", "fees")
# After a problem, "ninguém apareceu ainda" is not answered by the rule for those who come late.
_BEFORE_BUYING = ("late", "advance", "availability", "how_to_book", "pickup", "safety")
_OF_A_DESCRIPTION = ("about", "other", "getting_there", "photos", "meals", "swimming", "airport")
_NEEDS = ("has_special_needs", "special_needs")
_WHO_AND_WHEN = slots_in(Group.PARTY, Group.DATES)
# A request for one of these is a search, however much it sounds like a question.
_ON_SALE = ("airport", "lodging", "flights", "custom", "private", "about", "other", "guide")


async def second_opinion(reading: Reading, inquirer: Inquirer) -> Reading:
    message, intent = inquirer.message, reading.intent
    if intent is Intent.CANCEL or intent in _SAYS_LITTLE or intent is Intent.PICK:
        if message.says("conditions.changes_a_purchase"):
            return _as_a_question(reading, Topic.AFTER_SALES)
        if intent is Intent.CANCEL:
            return reading
    if inquirer.request.has_a_problem and message.says("conditions.will_write_there"):
        return Reading(Intent.THANKS, model_called=reading.model_called)
    threatens = reading.topic is Topic.UPSET and message.says("conditions.complains_outside")
    again = inquirer.request.has_a_problem and message.says("conditions.whatsapp")
    if (
        threatens
        or (again and "?" not in message.words)
        or message.says("conditions.the_whatsapp_link")
    ):
        return _as_a_question(reading, Topic.AFTER_SALES)
    if message.says("conditions.same_there") and not reading.pointers and inquirer.request.query:
        return replace(_as_a_search(reading), follows_on=True)
    if await _asks_a_fact(reading, inquirer):
        return _as_a_question(reading, Topic.PRODUCT, _WHO_AND_WHEN)
    if inquirer.need_in_question and (await inquirer.question()).meant.named:
        return _as_a_question(reading, Topic.PRODUCT)
    adds_up = inquirer.request.focus and intent in (Intent.SEARCH, *_SAYS_LITTLE)
    if adds_up and message.says("conditions.a_sum") and (await inquirer.question()).meant.clear:
        return _as_a_question(reading, Topic.PRICE, _WHO_AND_WHEN)
    if reading.topic is Topic.AFTER_SALES and _is_about_the_proposal(inquirer):
        return replace(reading, intent=Intent.PROPOSAL_PROBLEM, topic=Topic.OTHER)
    if _objects_to_the_cards(reading, inquirer):
        return replace(reading, intent=Intent.NOTE, topic=Topic.OTHER, also_asks=False)
    names_it = intent in (Intent.SEARCH, *_SAYS_LITTLE) and not message.says(
        "conditions.wants_another"
    )
    if inquirer.request.has_a_problem and not inquirer.request.asks and names_it:
        return _as_a_question(reading, Topic.AFTER_SALES)  # "é o do Louvre"
    goes_on = inquirer.request.has_a_problem and intent is Intent.SIDE_QUESTION
    if goes_on and not reading.pointers and inquirer.topic[0] in _BEFORE_BUYING:
        return _as_a_question(reading, Topic.AFTER_SALES)
    if not message.says("conditions.not_buying") and await _buys(reading, inquirer):
        return replace(_as_a_question(reading, Topic.OTHER, _WHO_AND_WHEN), intent=Intent.BOOK)
    if await inquirer.goes_on_asking():
        asking = _as_a_question(reading, Topic.OTHER, _WHO_AND_WHEN)
        return replace(asking, intent=Intent.BOOK) if inquirer.was_buying else asking
    if intent is Intent.DONE and not reading.add and message.says("conditions.made_of"):
        chosen = await inquirer.all_named()  # "gera uma proposta com o primeiro e o terceiro"
        return replace(reading, add=tuple(product.id for product in chosen), unshown=chosen)
    if intent is Intent.WAIT and _is_an_opening(inquirer) and await inquirer.describes_a_product():
        return _as_a_search(reading)
    passes = Ask.PRODUCTS in inquirer.request.asks and message.says("conditions.none_of_them")
    if (
        passes
        and intent is not Intent.MORE
        and not (reading.values.places or reading.values.product or reading.remove)
    ):
        return replace(reading, intent=Intent.DONE, add=(), doubt=None)
    if intent in MOVES_ON:
        return reading
    if reading.values.known().keys() == {"client"} and intent in (Intent.SEARCH, Intent.PLAN):
        return replace(reading, intent=Intent.INFORM, plan=None)
    if intent in (Intent.SEARCH, Intent.PLAN) and (chosen := await _chosen(reading, inquirer)):
        return replace(reading, intent=Intent.PICK, add=tuple(p.id for p in chosen), unshown=chosen)
    if _only_asks(reading, inquirer):
        return await _question_or_search(_as_a_question(reading, reading.topic), inquirer)
    if reading.pointers:  # the model saw the shop's products and questions
        asks = reading.also_asks and intent in _SAYS_LITTLE and reading.values.special_needs
        return _as_a_question(reading, reading.topic, _NEEDS) if asks else reading
    if intent is Intent.BOOK and "precisa" in message.words and "?" in message.words:
        return _as_a_question(reading, Topic.PRODUCT)  # "precisa reservar pra ele?"
    if intent is Intent.BOOK:
        unlisted = reading.values.product and not (await inquirer.question()).meant.named
        return replace(reading, intent=Intent.SEARCH) if unlisted else reading
    if reading.topic is Topic.HOW_LONG and inquirer.topic[0] == "duration":
        meant = (await inquirer.question()).meant
        if meant.named or (meant.products and inquirer.request.query):
            return replace(reading, topic=Topic.PRODUCT)
    if reading.topic in (*ABOUT_TRIP, *HAVE_A_FALLBACK):
        return reading
    if intent in (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT):
        return await _question_or_search(reading, inquirer)
    if await _is_a_question(reading, inquirer):
        return _as_a_question(reading, reading.topic)
    if intent is Intent.PICK and (unshown := await inquirer.chosen_unseen()):
        add = (*reading.add, *(product.id for product in unshown))
        return replace(reading, add=add, unshown=unshown, also_notes=False, detailed=True)
    unplaced = intent is Intent.PICK and not (reading.add or reading.remove)
    says_little = (intent in _SAYS_LITTLE and not reading.corrects) or unplaced
    names_somebody = reading.values.client or reading.values.name  # "Helena Prado" is no museum
    explains = intent is Intent.NOTE and Ask.ACCEPT_OFFER in inquirer.request.asks
    if says_little and not (names_somebody or explains) and await inquirer.describes_a_product():
        return _as_a_search(reading)
    return reading


async def _asks_a_fact(reading: Reading, inquirer: Inquirer) -> bool:
    """With no question mark, as people type: "horários da lancha", "o que levar na trilha"."""
    message = inquirer.message
    doubted = reading.intent is Intent.SEARCH or reading.topic is Topic.AFTER_SALES
    if reading.pointers or not doubted or message.says("conditions.has_bought"):
        return False
    if not message.says("conditions.a_fact_of_it"):
        return False
    meant = (await inquirer.question()).meant
    return meant.named and meant.clear


def _objects_to_the_cards(reading: Reading, inquirer: Inquirer) -> bool:
    """ "Não é isso que eu quero" sounds like a complaint, but speaks of no purchase or mishap."""
    request, message = inquirer.request, inquirer.message
    if reading.topic is not Topic.AFTER_SALES or reading.pointers or request.has_a_problem:
        return False
    told = message.says("conditions.has_bought") or message.says("conditions.a_mishap")
    objects = message.says("conditions.not_that") and reading.intent is Intent.SIDE_QUESTION
    return request.query is not None and objects and not told


def _is_an_opening(inquirer: Inquirer) -> bool:
    """Nothing is on screen that the message could be about."""
    return not inquirer.request.shown and len(inquirer.message.words) > 3


def _is_choosing(inquirer: Inquirer) -> bool:
    return bool(inquirer.request.chosen) or Ask.PRODUCTS in inquirer.request.asks


def _is_about_the_proposal(inquirer: Inquirer) -> bool:
    return bool(inquirer.request.chosen) and inquirer.message.says("conditions.the_proposal")


async def _chosen(reading: Reading, inquirer: Inquirer) -> tuple[Product, ...]:
    """While a tour is being built, "quero o Coliseu guiado e a gôndola" is a choice."""
    if reading.pointers or reading.corrects:
        return ()
    if not reading.values.product:  # "quero cotar esse"
        this = reading.plan and inquirer.message.says("conditions.this_one")
        meant = (await inquirer.question()).meant if this else Mentions()
        return tuple(map(Product.in_brief, meant.products)) if meant.clear else ()
    if not (_is_choosing(inquirer) or (reading.plan and inquirer.request.shown)):
        return ()
    named = await inquirer.all_named()
    return named if len(named) > 1 or inquirer.message.says("conditions.puts_in") else ()


async def _buys(reading: Reading, inquirer: Inquirer) -> bool:
    """Wants to buy what has been shown, where the reader saw a choice, a search or a question."""
    message, request = inquirer.message, inquirer.request
    if reading.intent is Intent.PICK and not (_is_choosing(inquirer) or reading.remove):
        return message.says("conditions.to_buy") or message.says("conditions.buys")
    bought = reading.topic is Topic.AFTER_SALES and message.says("conditions.has_bought")
    if reading.intent is Intent.BOOK or bought or reading.pointers:
        return False
    closes = message.says("conditions.closes") and not request.chosen
    if (
        not (closes or message.says("conditions.buys"))
        or reading.intent is Intent.PLAN
        or reading.remove
    ):
        return False
    agrees = reading.intent is Intent.YES
    if agrees and ("sim" in message.words or not (request.focus or request.chosen)):
        return False
    meant = (await inquirer.question()).meant
    seen = {product.id for product in (*request.shown, *request.chosen)}
    something_else = reading.values.product and not meant.named
    known = all(p.id in seen for p in meant.products) or "link" in message.words
    return meant.clear and known and not something_else


def _only_asks(reading: Reading, inquirer: Inquirer) -> bool:
    """ "O do parque tem guia?" names a card, and does not choose it."""
    chooses = _is_choosing(inquirer) or inquirer.message.says("conditions.picks_it")
    asks = "?" in inquirer.message.words or inquirer.message.says("conditions.the_price")
    picks = reading.intent is Intent.PICK and not reading.pointers
    return picks and (asks or reading.also_asks) and not chooses


def _as_a_question(reading: Reading, topic: Topic, kept: Collection[str] = ()) -> Reading:
    told = (
        (*_WHO_AND_WHEN, *slots_in(Group.PLACE))
        if reading.also_asks and topic is not Topic.AFTER_SALES
        else ()
    )
    values = reading.values.only((*kept, *told, "booking_id"))
    return Reading(
        Intent.SIDE_QUESTION,
        values,
        unsure=tuple(name for name in reading.unsure if name in values.known()),
        topic=topic,
        detailed=reading.detailed and not reading.values.product,
        party=reading.party,
        model_called=reading.model_called,
    )


def _as_a_search(reading: Reading, intent: Intent = Intent.SEARCH) -> Reading:
    return replace(reading, intent=intent, doubt=None, also_asks=False, topic=Topic.OTHER)


async def _question_or_search(reading: Reading, inquirer: Inquirer) -> Reading:
    message, question = inquirer.message, await inquirer.question()
    recalls = message.says("conditions.that_one") and not message.says("conditions.asking")
    if recalls and not inquirer.request.shown and inquirer.topic[0] not in _OF_THE_SHOP:
        return _as_a_search(reading)  # "aquele lugar que a gente fica boiando"
    aspects = {each.aspect for each in read_conditions(message.afresh())}
    finding, (topic, chance) = answer(question), inquirer.topic
    placed = inquirer.shop.catalog.places_in(split(inquirer.request.text))
    several = len(question.meant.products) > 1 or bool(placed) or not question.meant.products
    sorts = Aspect.ORDER in aspects and message.says("conditions.the_most") and several
    unanswered = finding.basis not in (Basis.FACTS, Basis.FAQ)
    if sorts and unanswered and not question.meant.keys:
        return _as_a_search(reading, Intent.NARROW)
    if (
        aspects
        and (topic in _NARROWED_BY or chance < _SURE_TOPIC)
        and (not inquirer.names_by_name or message.says("conditions.which_ones"))
    ):
        among = message.says("conditions.among_the_cards") or (placed and topic != "pickup")
        held = {each.aspect for each in (inquirer.request.query or Query()).conditions}
        moves_the_limit = Aspect.PRICE in aspects & held
        if (sorts and finding.basis is not Basis.FAQ) or among or moves_the_limit:
            return _as_a_search(reading, Intent.NARROW)
    looks_around = placed and message.says("conditions.what_to_do")
    looks_around = looks_around and ("sem" in message.words or not question.meant.keys)
    if looks_around and (unanswered or topic in ("about", "other")):
        return _as_a_search(reading)
    if (
        inquirer.request.shown
        and message.says("conditions.looks_around")
        and not question.meant.keys
    ):
        return _as_a_search(reading)
    if placed and finding.basis is Basis.WHICH_PRODUCT and not question.meant.products:
        return _as_a_search(reading)  # "Jalapão, quanto custa?": the cards say
    another = {each.id for each in question.meant.products}.isdisjoint(inquirer.request.focus)
    only_names = question.meant.keys and not (question.items or question.counted)
    if unanswered and chance < 0.5 and only_names and another:
        return _as_a_search(reading)  # "tem trilha?" asks nothing about the trail
    bare = _is_an_opening(inquirer) and "?" not in message.words
    bare = bare and not message.says("conditions.asking")  # "a cidade que o vulcão destruiu"
    vague = chance < 0.5 or (_is_an_opening(inquirer) and topic in _OF_A_DESCRIPTION)
    if finding.basis is not Basis.FAQ and bare and chance < _SURE_TOPIC:
        return _as_a_search(reading) if await inquirer.describes_a_product() else reading
    if unanswered and vague and not message.says("conditions.about_a_detail"):
        return _as_a_search(reading) if await inquirer.describes_a_product() else reading
    return reading


_NARROWED_BY = (
    *("price", "duration", "times", "days", "min_age", "accessibility", "languages", "compare"),
    *("meals", "pickup", "includes", "availability", "guide", "child_price", "elderly", "other"),
    "discount",
)


async def _is_a_question(reading: Reading, inquirer: Inquirer) -> bool:
    """A search, a narrowing or a remark that the shop's data answers as a question."""
    message, intent = inquirer.message, reading.intent
    if intent in (Intent.PLAN, Intent.MORE) or (
        intent is Intent.PICK and (reading.add or reading.remove)
    ):
        return False
    asks = reading.also_asks or "?" in message.words or message.says("conditions.asking")
    asks = asks or (intent is Intent.INFORM and message.says("conditions.the_price"))
    if not (asks or intent is Intent.UNKNOWN) or (reading.wanted and reading.wanted.lifted):
        return False
    anywhere = reading.values.places or message.says("conditions.anything_else")
    if (
        intent in (Intent.SEARCH, Intent.UNKNOWN)
        and anywhere
        and message.says("conditions.any_tour")
    ):
        return False  # "tem passeio acessível em Salvador?"
    question = await inquirer.question()
    (topic, chance), meant, finding = inquirer.topic, question.meant, answer(question)
    if intent is Intent.SEARCH and reading.also_asks:  # both: the cards, and the answer
        priced = topic in ("price", "total") and meant.named and bool(inquirer.request.shown)
        plain = priced or message.says("conditions.a_part_of_it")
        return meant.clear and not reading.values.places and plain
    if intent is Intent.SEARCH and reading.values.places and not finding.answers:
        return False
    if intent in _SAYS_LITTLE and reading.also_asks:
        return not reading.corrects and not (reading.values.places or reading.values.product)
    among = message.says("conditions.among_the_cards")
    cards = inquirer.request.shown[: inquirer.request.on_screen]
    on_screen = {product.id for product in meant.products} <= {card.id for card in cards}
    if intent is Intent.SEARCH and message.says("conditions.is_it") and meant.named and on_screen:
        return True  # "o barco é coberto?"
    if chance < _SURE_TOPIC or topic in _ON_SALE:
        return False
    if intent is Intent.SHOW_PLAN:
        return topic in ("price", "total")
    narrows = bool(read_conditions(message.afresh()))
    if intent is Intent.NARROW and narrows and (among or topic in _NARROWED_BY):
        one = meant.clear and not among
        return one and not {"mais", "menos", "ate"} & {*message.words}
    if intent is Intent.NOTE and narrows and "?" not in message.words:
        return False
    if intent is Intent.SEARCH:
        own = bool(TOPICS[topic].facts) or topic in ("price", "total", "child_price")
        if meant.named and not narrows:
            return own and finding.answers
        if meant.keys and meant.clear and not among:  # "a Rota do Malbec tem acessibilidade?"
            return own
        narrows = narrows and (topic in _NARROWED_BY or bool(reading.values.places))
        if reading.values.product or narrows or message.says("conditions.what_to_do"):
            return False
        return finding.basis is Basis.FAQ or (chance >= 0.9 and "?" in message.words and not among)
    return True
