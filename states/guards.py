"""The conditions on the machine's transitions. Each docstring is the diagram's label."""

from states import policy
from states.conversation import Cause, Channel
from states.events import (
    Action,
    ButtonPressed,
    CustomerWrote,
    Searched,
    SpecialistAnswered,
    SpecialistWrote,
)
from states.handoff import Line, Moment, Status
from states.reading import Intent
from states.slots import IDENTITY_SLOTS, Ask, Source, merge
from states.turn import Turn

SMALL_TALK = (Intent.GREETING, Intent.THANKS)
QUESTIONS = (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT, Intent.PROPOSAL_PROBLEM)


def _has_access(turn: Turn) -> bool:
    return policy.has_proposal_access(turn.conversation.login)


def _names_a_request(turn: Turn) -> bool:
    """The message names a place or product other than the current ones."""
    said, known = turn.reading.values, turn.conversation.slots
    return (
        said.destination not in (None, known.destination)
        or said.product not in (None, known.product)
        or bool(said.extra_destinations)
    )


def _asks_about_another_product(turn: Turn) -> bool:
    return "?" in turn.said and _names_a_request(turn)


def _answers_the_question(turn: Turn) -> bool:
    return any(map(turn.reading.values.answers, turn.conversation.asks))


def _identity_missing_after(turn: Turn) -> tuple[Ask, ...]:
    slots = merge(turn.conversation.slots, turn.reading.values)
    return policy.missing(slots, policy.identity_required(slots))


# What the customer means


def asks_for_a_person(turn: Turn) -> bool:
    """asks for a person"""
    return turn.reading.intent is Intent.PERSON


def accepts_the_offer(turn: Turn) -> bool:
    """accepts the offer of a specialist"""
    accepts = turn.reading.intent is Intent.YES and not _asks_about_another_product(turn)
    return turn.conversation.offer is not None and accepts


def declines_the_offer(turn: Turn) -> bool:
    """declines the offer"""
    declines = turn.reading.intent in (Intent.NO, Intent.REFUSE, Intent.CANCEL)
    return turn.conversation.offer is not None and declines and not _names_a_request(turn)


def restarts(turn: Turn) -> bool:
    """wants to start again"""
    return turn.reading.intent is Intent.RESTART


def says_goodbye(turn: Turn) -> bool:
    """says goodbye"""
    return turn.reading.intent is Intent.GOODBYE


def cancels(turn: Turn) -> bool:
    """cancels"""
    return turn.reading.intent in (Intent.CANCEL, Intent.GOODBYE)


def raises_a_proposal_issue(turn: Turn) -> bool:
    """has proposal access, and raises a commercial doubt or a proposal error"""
    raised = turn.reading.intent in (Intent.COMMERCIAL_DOUBT, Intent.PROPOSAL_PROBLEM)
    return raised and _has_access(turn)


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
    """asks a side question, makes small talk, or presses an old button"""
    reading = turn.reading
    if reading.source is Source.BUTTON:
        return not reading.values.known() and turn.conversation.asks != (Ask.CONFIRM,)
    if reading.intent is Intent.SEARCH:
        return _asks_about_another_product(turn) and not _answers_the_question(turn)
    return reading.intent in QUESTIONS or (
        reading.intent in SMALL_TALK and not reading.values.known()
    )


def changes_the_request(turn: Turn) -> bool:
    """now wants something else (not in M2)"""
    reading, known = turn.reading, turn.conversation.slots
    if turn.handoff.offer.moment is Moment.M2:
        return False
    if reading.corrects:
        return reading.values.product not in (None, known.product)
    elsewhere = known.destination and reading.values.destination not in (None, known.destination)
    searches = reading.intent is Intent.SEARCH or reading.values.services
    return bool(searches and elsewhere) and "?" not in turn.said and not _answers_the_question(turn)


def picks_products(turn: Turn) -> bool:
    """adds or removes products"""
    return bool(turn.reading.add or turn.reading.remove)


def refuses_to_identify(turn: Turn) -> bool:
    """refuses to say who they are"""
    return turn.reading.intent is Intent.REFUSE and bool(_identity_missing_after(turn))


def accepts_a_partial_handoff(turn: Turn) -> bool:
    """agrees to go on without the value"""
    agrees = turn.reading.intent in (Intent.YES, Intent.DONE)
    return agrees and turn.conversation.asks == (Ask.CONFIRM,)


def gives_the_missing_identity(turn: Turn) -> bool:
    """gives the value that identification lacked"""
    result, reading = turn.handoff.result, turn.reading
    lacked = result is not None and result.summary == Cause.NOT_IDENTIFIED
    gives = not reading.values.known().keys().isdisjoint(IDENTITY_SLOTS)
    return lacked and gives and reading.intent is not Intent.REFUSE


def asks_for_something_else(turn: Turn) -> bool:
    """asks for something else"""
    idle = (*SMALL_TALK, Intent.YES, Intent.NO, Intent.INFORM, Intent.UNKNOWN, Intent.DONT_KNOW)
    # Asking again for a person who still cannot be had is the same lead, not another.
    in_vain = turn.reading.intent is Intent.PERSON and not_eligible(turn)
    return not (turn.reading.intent in idle or in_vain) or _names_a_request(turn)


# Searching and building a plan


def request_is_too_vague(turn: Turn) -> bool:
    """there is not enough to search for"""
    conversation = turn.conversation
    query = conversation.query
    return query is None or not (query.destinations or (query.terms and not conversation.plan))


def something_fits(turn: Turn) -> bool:
    """something fits"""
    return bool(turn.event_as(Searched).matches.fits)


def all_were_shown(turn: Turn) -> bool:
    """all that fits was already shown"""
    query = turn.conversation.query
    return query is not None and query.offset > 0


def caller_is_an_agent(turn: Turn) -> bool:
    """the caller is another agent"""
    return turn.conversation.channel is Channel.A2A


def nothing_fits_a_plan(turn: Turn) -> bool:
    """nothing fits a custom tour or quote, without proposal access"""
    return turn.conversation.plan is not None and not _has_access(turn)


def proposal_has_an_unpriced_item(turn: Turn) -> bool:
    """has proposal access, and chose an unpriced item"""
    plan = turn.conversation.plan
    if plan is None or not _has_access(turn):
        return False
    return any(plan.finished or product.id in turn.reading.add for product in plan.unpriced)


def still_choosing(turn: Turn) -> bool:
    """is still choosing"""
    plan = turn.conversation.plan
    return plan is None or not plan.finished or (_has_access(turn) and not plan.products)


def lacks_proposal_access(turn: Turn) -> bool:
    """has finished, without proposal access"""
    return not _has_access(turn)


def travellers_unknown(turn: Turn) -> bool:
    """the number of travellers is unknown"""
    return not turn.conversation.slots.travellers


# Towards a hand-off


def not_eligible(turn: Turn) -> bool:
    """no specialist can take this conversation

    The flag is off, or credentials, channel, whitelabel, breaker, an earlier failure or
    escalation, or the address's limit rule it out.
    """
    return policy.obstacle(turn.conversation, turn.world) is not None


def access_gate_refuses(turn: Turn) -> bool:
    """M3 with proposal access; M4 without it, or with no issue left"""
    offer = turn.handoff.offer
    if offer.moment is Moment.M4:
        return not (offer.issue and _has_access(turn))
    return offer.moment is Moment.M3 and _has_access(turn)


def identity_failed_twice(turn: Turn) -> bool:
    """two tries at an identity value failed"""
    slots = turn.conversation.slots
    return policy.exhausted(turn.handoff, policy.missing(slots, policy.identity_required(slots)))


def identity_incomplete(turn: Turn) -> bool:
    """part of the identity is missing"""
    return bool(policy.identity_question(turn.conversation.slots, turn.handoff))


def identity_changed(turn: Turn) -> bool:
    """the identity has changed"""
    return turn.handoff.account is None


def required_field_failed_twice(turn: Turn) -> bool:
    """two tries at the destination or date failed, or the customer does not know"""
    question = policy.case_question(turn.conversation.slots, turn.handoff)
    return policy.exhausted(turn.handoff, tuple(a for a in question if a in policy.TRIP_REQUIRED))


def case_fields_missing(turn: Turn) -> bool:
    """the Case lacks fields (never in M2)"""
    return bool(policy.case_question(turn.conversation.slots, turn.handoff))


# The relay


def wants_to_leave(turn: Turn) -> bool:
    """just "encerrar" or "sair", and nothing else"""
    return turn.event_as(CustomerWrote).text.strip(" \t\r\n.!").lower() in ("encerrar", "sair")


def presses_end(turn: Turn) -> bool:
    """the "Encerrar" button"""
    return turn.event_as(ButtonPressed).action is Action.END


def belongs_to_this_handoff(turn: Turn) -> bool:
    """it belongs to this hand-off"""
    return turn.event_as(SpecialistWrote).key == turn.handoff.key


def relay_goes_on(turn: Turn) -> bool:
    """with text, or with an answer to come"""
    answer = turn.event_as(SpecialistAnswered).answer
    return answer.status is None and (bool(answer.texts) or answer.awaiting)


def escalates(turn: Turn) -> bool:
    """escalates"""
    return turn.event_as(SpecialistAnswered).answer.status is Status.ESCALATED


def escalates_to_the_desk(turn: Turn) -> bool:
    """escalates, and a second specialist takes escalations"""
    has_line = turn.world.policy.has_escalation_line and turn.handoff.line is Line.FIRST
    return has_line and escalates(turn)


def reports_a_failure(turn: Turn) -> bool:
    """reports a failure"""
    return turn.event_as(SpecialistAnswered).answer.status is Status.FAILED


def ends_the_handoff(turn: Turn) -> bool:
    """ends the hand-off"""
    return turn.event_as(SpecialistAnswered).answer.status is not None


def silent_at_opening_or_twice(turn: Turn) -> bool:
    """with no text, at the opening or twice in a row"""
    return turn.session.sequence == 1 or turn.handoff.silent_turns > 0


def nobody_answered(turn: Turn) -> bool:
    """the customer is still waiting for an answer"""
    return turn.handoff.awaiting_answer
