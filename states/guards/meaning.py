"""What the customer means."""

from states import policy
from states.conversation import Cause
from states.guards.discovery import caller_is_an_agent, has_access
from states.guards.handoff import not_eligible
from states.handoff import Moment
from states.merging import merge
from states.reading import Intent, Topic
from states.slots import IDENTITY_SLOTS, TRIP_SLOTS, Ask, Source
from states.turn import Turn

QUESTIONS = (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT, Intent.PROPOSAL_PROBLEM)
# None of these is a try at the pending question.
ASIDES = (
    *QUESTIONS,
    Intent.GREETING,
    Intent.THANKS,
    Intent.REMARK,
    Intent.NOTE,
    Intent.REPEAT,
    Intent.SEARCH,
    Intent.PLAN,
    Intent.BOOK,
)


def _names_a_request(turn: Turn) -> bool:
    """The message names a place or product other than the current ones."""
    said, known = turn.reading.values, turn.conversation.slots
    return (
        said.destination not in (None, known.destination)
        or said.product not in (None, known.product)
        or bool(said.extra_destinations)
    )


def _answers_the_question(turn: Turn) -> bool:
    return any(map(turn.reading.values.answers, turn.conversation.asks))


def _identity_missing_after(turn: Turn) -> tuple[Ask, ...]:
    slots = merge(turn.conversation.slots, turn.reading.values)
    return policy.missing(slots, policy.identity_required(slots))


def asks_for_a_person(turn: Turn) -> bool:
    """asks for a person"""
    return turn.reading.intent is Intent.PERSON


def accepts_the_offer(turn: Turn) -> bool:
    """accepts the offer of a specialist"""
    return turn.conversation.offer is not None and turn.reading.intent is Intent.YES


def declines_the_offer(turn: Turn) -> bool:
    """declines the offer"""
    declines = turn.reading.intent in (Intent.NO, Intent.REFUSE, Intent.CANCEL)
    return turn.conversation.offer is not None and declines and not _names_a_request(turn)


def passes_over_the_offer(turn: Turn) -> bool:
    """goes on to something else, after the offer of a specialist for a question or a condition"""
    conversation, finding = turn.conversation, turn.reading.finding
    offer, asks_on = conversation.offer, finding is not None and bool(finding.about)
    for_a_condition = asks_on and not conversation.empty_search
    return offer is not None and (
        offer.moment is Moment.M2 or (offer.moment is Moment.M1 and for_a_condition)
    )


def restarts(turn: Turn) -> bool:
    """wants to start again"""
    return turn.reading.intent is Intent.RESTART


def says_goodbye(turn: Turn) -> bool:
    """says goodbye"""
    return turn.reading.intent is Intent.GOODBYE


def cancels(turn: Turn) -> bool:
    """cancels"""
    return turn.reading.intent in (Intent.CANCEL, Intent.GOODBYE)


def asks_for_a_moment(turn: Turn) -> bool:
    """asks for a moment"""
    return turn.reading.intent is Intent.WAIT


def announces_a_question(turn: Turn) -> bool:
    """says that a question is coming"""
    reading = turn.reading
    return reading.intent is Intent.SIDE_QUESTION and reading.topic is Topic.MAY_I_ASK


def wants_the_menu(turn: Turn) -> bool:
    """wants the first options"""
    return turn.reading.intent is Intent.MENU


def goes_back(turn: Turn) -> bool:
    """wants to go back"""
    return turn.reading.intent is Intent.BACK


def goes_back_a_question(turn: Turn) -> bool:
    """wants to go back, and there was a question before this one"""
    return goes_back(turn) and len(turn.handoff.questions) > 1


def undoes_a_change(turn: Turn) -> bool:
    """wants to go back, and there is a change to undo"""
    return goes_back(turn) and turn.conversation.undo is not None


def is_unclear(turn: Turn) -> bool:
    """perhaps consents, refuses, cancels or wants a person, but Trip is unsure"""
    return turn.reading.doubt is not None


def calls_a_value_wrong(turn: Turn) -> bool:
    """says that a value is wrong, without giving the right one"""
    return bool(turn.reading.disowned)


def adds_to_what_was_sent(turn: Turn) -> bool:
    """gives a value or a wish after the hand-off"""
    conversation, reading = turn.conversation, turn.reading
    amends = reading.intent in (Intent.INFORM, Intent.NOTE)
    sent = conversation.trip_sent and conversation.handoff is not None
    return sent and amends and (reading.corrects or not _names_a_request(turn))


def corrects_what_was_sent(turn: Turn) -> bool:
    """corrects a value or adds a wish after the hand-off"""
    reading = turn.reading
    starts_a_trip = not reading.values.known().keys().isdisjoint(TRIP_SLOTS)
    meant = reading.corrects or reading.intent is Intent.NOTE or _answers_the_question(turn)
    return adds_to_what_was_sent(turn) and (meant or not starts_a_trip)


def looks_at_another_place(turn: Turn) -> bool:
    """with an offer or a plan under way, asks what there is in another place"""
    conversation, reading = turn.conversation, turn.reading
    places = () if conversation.trip_sent else conversation.slots.places
    under_way = conversation.offer is not None or conversation.plan is not None
    elsewhere = under_way and bool(places) and reading.values.destination not in (None, *places)
    return reading.browses and elsewhere and not caller_is_an_agent(turn)


def wants_to_see_the_plan(turn: Turn) -> bool:
    """wants to see the selection"""
    return turn.reading.intent is Intent.SHOW_PLAN


def means_an_unclear_product(turn: Turn) -> bool:
    """adds or removes a product, but which one is unclear"""
    return turn.reading.intent is Intent.PICK and not picks_products(turn)


def raises_a_proposal_issue(turn: Turn) -> bool:
    """has proposal access, and raises a commercial doubt or a proposal error"""
    raised = turn.reading.intent in (Intent.COMMERCIAL_DOUBT, Intent.PROPOSAL_PROBLEM)
    return raised and has_access(turn)


def wants_more_or_a_retry(turn: Turn) -> bool:
    """asks for more options, or to try the search again"""
    intent, conversation = turn.reading.intent, turn.conversation
    retries = conversation.search_failed and intent is Intent.YES
    wants = retries or intent in (Intent.MORE, Intent.RETRY)
    return wants and conversation.query is not None and not _names_a_request(turn)


def works_on_the_plan(turn: Turn) -> bool:
    """adds or removes products, or finishes choosing"""
    conversation, reading, plan = turn.conversation, turn.reading, turn.conversation.plan
    if caller_is_an_agent(turn):
        return False
    if picks_products(turn):
        return True
    if plan is None or conversation.trip_sent or _names_a_request(turn):
        return False
    if conversation.asks == (Ask.TRAVELLERS,) and reading.values.travellers:
        return True
    agrees = reading.intent is Intent.YES and conversation.asks == (Ask.PRODUCTS,)
    wants_it_priced = reading.intent is Intent.PLAN and not plan.delivered
    return reading.intent is Intent.DONE or (bool(plan.products) and (agrees or wants_it_priced))


def makes_a_request(turn: Turn) -> bool:
    """asks for a product, a place, a custom tour or a quote"""
    intent = turn.reading.intent
    return intent in (Intent.SEARCH, Intent.PLAN) or (
        intent not in QUESTIONS and _names_a_request(turn)
    )


def says_something_aside(turn: Turn) -> bool:
    """asks a side question, remarks, adds a wish, or presses an old button"""
    reading = turn.reading
    if reading.source is Source.BUTTON:
        return not reading.values.known() and turn.conversation.asks != (Ask.CONFIRM,)
    if reading.intent in (Intent.SEARCH, Intent.PLAN):
        return reading.browses or (not _answers_the_question(turn) and _moves_elsewhere(turn))
    return reading.intent in ASIDES and not reading.values.known()


def _moves_elsewhere(turn: Turn) -> bool:
    known = turn.conversation.slots.destination
    return known is not None and turn.reading.values.destination not in (None, known)


def changes_the_request(turn: Turn) -> bool:
    """now wants something else (not in M2)"""
    reading, known = turn.reading, turn.conversation.slots
    in_place = policy.confirms_values(turn.conversation) and not reading.values.places
    if turn.handoff.offer.moment is Moment.M2 or reading.browses or in_place:
        return False
    if reading.corrects:
        return reading.values.product not in (None, known.product)
    searches = reading.intent is Intent.SEARCH and not reading.unsure and "?" not in turn.said
    return searches and _moves_elsewhere(turn) and not _answers_the_question(turn)


def picks_products(turn: Turn) -> bool:
    """adds or removes products"""
    return bool(turn.reading.add or turn.reading.remove)


def refuses_to_identify(turn: Turn) -> bool:
    """refuses to say who they are"""
    return turn.reading.intent is Intent.REFUSE and bool(_identity_missing_after(turn))


def would_rather_use_whatsapp(turn: Turn) -> bool:
    """would rather go on by WhatsApp"""
    return turn.reading.intent is Intent.WHATSAPP and not caller_is_an_agent(turn)


def accepts_a_partial_handoff(turn: Turn) -> bool:
    """agrees to go on without the value"""
    agrees = turn.reading.intent in (Intent.YES, Intent.DONE)
    return agrees and was_offered_a_way_out(turn)


def was_offered_a_way_out(turn: Turn) -> bool:
    """Trip had offered to go on without a value"""
    conversation = turn.conversation
    offered = conversation.asks == (Ask.CONFIRM,) and not policy.confirms_values(conversation)
    return offered and turn.reading.intent is not Intent.DONT_KNOW


def confirms_the_values(turn: Turn) -> bool:
    """says that the values shown are right"""
    agrees = turn.reading.intent in (Intent.YES, Intent.DONE) and not turn.reading.faults
    return policy.confirms_values(turn.conversation) and agrees


def corrects_a_value_shown(turn: Turn) -> bool:
    """gives one of the values shown anew"""
    gives = bool(turn.reading.values.known()) and not turn.reading.faults
    return policy.confirms_values(turn.conversation) and gives


def denies_the_values(turn: Turn) -> bool:
    """says that the values shown are not right"""
    reading = turn.reading
    denies = reading.intent is Intent.NO or reading.corrects or bool(reading.faults)
    return policy.confirms_values(turn.conversation) and denies


def gives_the_missing_identity(turn: Turn) -> bool:
    """gives the value that identification lacked"""
    handoff, reading = turn.conversation.handoff, turn.reading
    result = handoff.result if handoff else None
    lacked = result is not None and result.summary == Cause.NOT_IDENTIFIED
    gives = not reading.values.known().keys().isdisjoint(IDENTITY_SLOTS)
    return lacked and gives and reading.intent is not Intent.REFUSE


def asks_for_something_else(turn: Turn) -> bool:
    """asks for something else"""
    idle = (
        *(Intent.GREETING, Intent.THANKS, Intent.REMARK, Intent.REPEAT, Intent.WAIT, Intent.NOTE),
        *(Intent.YES, Intent.NO, Intent.INFORM, Intent.UNKNOWN, Intent.DONT_KNOW),
        Intent.WHATSAPP,
    )
    # Asking again for a person who still cannot be had is the same lead, not another.
    in_vain = turn.reading.intent is Intent.PERSON and not_eligible(turn)
    return not (turn.reading.intent in idle or in_vain) or _names_a_request(turn)
