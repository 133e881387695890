"""Questions, narrowing, buying, and problems with a purchase."""

from states import policy
from states.events import Action, ButtonPressed, Searched
from states.findings import Basis
from states.guards.discovery import caller_is_an_agent
from states.handoff import Reason
from states.reading import Intent, Topic
from states.turn import Turn


def _basis(turn: Turn) -> Basis | None:
    return turn.reading.finding.basis if turn.reading.finding else None


def presses_a_question(turn: Turn) -> bool:
    """the button holds one of the FAQ's questions, or a product's name"""
    button = turn.event_as(ButtonPressed)
    return button.action is Action.ASK and bool(button.value.strip())


def asks_about_an_unclear_product(turn: Turn) -> bool:
    """asks about a product, or wants to buy one, and it is unclear which"""
    only_asks = turn.reading.intent in (Intent.SIDE_QUESTION, Intent.BOOK)
    return only_asks and _basis(turn) is Basis.WHICH_PRODUCT


def asks_what_is_on_file(turn: Turn) -> bool:
    """asks what a product's facts or the FAQ answer"""
    reading = turn.reading
    answered = reading.finding is not None and reading.finding.answers
    return answered and reading.intent is Intent.SIDE_QUESTION


def asks_what_nothing_answers(turn: Turn) -> bool:
    """asks what nothing on file surely answers, with no offer open"""
    unanswered = _basis(turn) in (Basis.NOTHING, Basis.WHICH_ENTRY)
    asks = turn.reading.intent in (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT)
    return asks and unanswered and turn.conversation.offer is None and not caller_is_an_agent(turn)


def wants_to_buy(turn: Turn) -> bool:
    """wants to buy a product that has no link or no price"""
    return turn.reading.intent is Intent.BOOK and not caller_is_an_agent(turn)


def wants_to_buy_online(turn: Turn) -> bool:
    """wants to buy a product that has a link and a price"""
    finding = turn.reading.finding
    products = finding.about if finding and turn.reading.intent is Intent.BOOK else ()
    return bool(products) and all(product.sold_online for product in products)


def narrows_the_search(turn: Turn) -> bool:
    """sets or lifts a condition of the search"""
    return turn.reading.intent is Intent.NARROW


def a_condition_leaves_nothing(turn: Turn) -> bool:
    """products fit the request, but none is known to meet its conditions"""
    return bool(turn.event_as(Searched).matches.unmet)


def fits_in_another_place(turn: Turn) -> bool:
    """the product that was named is in another place"""
    matches = turn.event_as(Searched).matches
    return matches.elsewhere and bool(matches.fits)


def has_a_problem(turn: Turn) -> bool:
    """has a problem with a purchase, or complains"""
    reading = turn.reading
    reports = reading.intent is Intent.SIDE_QUESTION and reading.topic is Topic.AFTER_SALES
    return reports and not caller_is_an_agent(turn)


def has_a_problem_for_the_desk(turn: Turn) -> bool:
    """has a problem with a purchase that the FAQ does not answer, and a human desk is at hand"""
    world = turn.world
    at_hand = world.policy.desk is not None and policy.obstacle(turn.conversation, world) is None
    return at_hand and has_a_problem(turn) and _basis(turn) is not Basis.FAQ


def has_a_problem_beside_a_request(turn: Turn) -> bool:
    """has a problem with a purchase, in a hand-off for something else"""
    return has_a_problem(turn) and turn.handoff.offer.reason is not Reason.PERSON_REQUESTED


def link_is_for_a_problem(turn: Turn) -> bool:
    """the link was given for a problem with a purchase"""
    return bool(turn.conversation.problem) and not turn.conversation.asks


def adds_to_the_problem(turn: Turn) -> bool:
    """after the link for a problem, says more about it"""
    reading = turn.reading
    goes_on = (Intent.INFORM, Intent.NOTE, Intent.CANCEL, Intent.UNKNOWN, Intent.PICK)
    unanswered = _basis(turn) in (Basis.NOTHING, Basis.WHICH_ENTRY) or reading.topic is Topic.UPSET
    asks = reading.intent is Intent.SIDE_QUESTION and unanswered
    more = reading.intent in goes_on or asks or has_a_problem(turn)
    return link_is_for_a_problem(turn) and bool(turn.said) and more


def cancels_with_nothing_under_way(turn: Turn) -> bool:
    """cancels, with no request under way"""
    conversation = turn.conversation
    under_way = conversation.query or conversation.plan or conversation.offer
    idle = conversation.trip_sent or not under_way
    return turn.reading.intent is Intent.CANCEL and idle and not caller_is_an_agent(turn)
