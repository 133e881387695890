"""What is pending while the customer looks around, and how a search or a plan stands."""

from states import policy
from states.conversation import Channel
from states.events import (
    Searched,
    Understood,
)
from states.products import Plan
from states.reading import Intent
from states.slots import Ask
from states.turn import Turn


def has_access(turn: Turn) -> bool:
    return policy.has_proposal_access(turn.conversation.login)


# What is pending while the customer looks around


def _open_plan(turn: Turn) -> Plan | None:
    return None if turn.conversation.trip_sent else turn.conversation.plan


def offer_is_open(turn: Turn) -> bool:
    """an offer of a specialist is open"""
    return turn.conversation.offer is not None


def proposal_awaits_the_travellers(turn: Turn) -> bool:
    """a proposal is waiting for the number of travellers"""
    asked = turn.conversation.asks == (Ask.TRAVELLERS,)
    return _open_plan(turn) is not None and asked and travellers_unknown(turn)


def plan_is_finished(turn: Turn) -> bool:
    """the selection was finished"""
    plan = _open_plan(turn)
    return plan is not None and plan.finished and bool(plan.products)


def plan_has_products(turn: Turn) -> bool:
    """products are being chosen"""
    plan = _open_plan(turn)
    return plan is not None and bool(plan.products)


def plan_has_a_place(turn: Turn) -> bool:
    """a custom tour or quote has a destination and no products"""
    return _open_plan(turn) is not None and turn.conversation.slots.destination is not None


def plan_is_begun(turn: Turn) -> bool:
    """a custom tour or quote has no destination"""
    return _open_plan(turn) is not None


def cards_are_being_shown(turn: Turn) -> bool:
    """cards are being shown"""
    draft = turn.conversation.draft
    return draft is not None and bool(draft.cards)


def cards_are_offered_for_a_plan(turn: Turn) -> bool:
    """cards are being shown, and products were chosen before"""
    return cards_are_being_shown(turn) and plan_has_products(turn)


def a_search_was_served(turn: Turn) -> bool:
    """a search was served, and the customer has not said that they want more"""
    wants_more = isinstance(turn.event, Understood) and turn.reading.intent is Intent.YES
    return turn.conversation.query is not None and not wants_more


def a_question_was_answered(turn: Turn) -> bool:
    """the catalogue or the FAQ has just answered a question, or the customer says thanks"""
    draft = turn.conversation.draft
    thanks = isinstance(turn.event, Understood) and turn.reading.intent is Intent.THANKS
    return thanks or (draft is not None and bool(draft.told))


# Searching and building a plan


def request_is_too_vague(turn: Turn) -> bool:
    """there is not enough to search for"""
    conversation = turn.conversation
    query = conversation.query
    if query is None:
        return True
    return not (
        query.destinations
        or ((query.terms or query.words or query.conditions) and not conversation.plan)
    )


def something_fits(turn: Turn) -> bool:
    """something fits"""
    return bool(turn.event_as(Searched).matches.fits)


def nothing_to_go_by(turn: Turn) -> bool:
    """nothing fits, and the request named neither a product nor a place"""
    query = turn.conversation.query
    return query is None or not (query.terms or query.destinations)


def all_were_shown(turn: Turn) -> bool:
    """all that fits was already shown"""
    query = turn.conversation.query
    return query is not None and query.offset > 0


def only_looking(turn: Turn) -> bool:
    """nothing is there, and the customer was only looking"""
    return turn.conversation.browsed is not None


def choosing_goes_on(turn: Turn) -> bool:
    """a custom tour or quote is under way, the customer is only looking, or an agent calls"""
    return plan_is_begun(turn) or only_looking(turn) or caller_is_an_agent(turn)


def model_words_the_reply(turn: Turn) -> bool:
    """a model is configured, and the request was typed and has no conditions"""
    conversation = turn.conversation
    narrowed = conversation.query is not None and bool(conversation.query.conditions)
    return turn.world.policy.model_writes and bool(conversation.request_text) and not narrowed


def caller_is_an_agent(turn: Turn) -> bool:
    """the caller is another agent"""
    return turn.conversation.channel is Channel.A2A


def nothing_fits_a_plan(turn: Turn) -> bool:
    """nothing fits a custom tour or quote, without proposal access"""
    return turn.conversation.plan is not None and not has_access(turn)


def proposal_has_an_unpriced_item(turn: Turn) -> bool:
    """has proposal access, and chose an unpriced item"""
    plan = turn.conversation.plan
    if plan is None or not has_access(turn):
        return False
    return any(plan.finished or product.id in turn.reading.add for product in plan.unpriced)


def still_choosing(turn: Turn) -> bool:
    """is still choosing"""
    plan = turn.conversation.plan
    return plan is None or not plan.finished or (has_access(turn) and not plan.products)


def lacks_proposal_access(turn: Turn) -> bool:
    """has finished, without proposal access"""
    return not has_access(turn)


def travellers_unknown(turn: Turn) -> bool:
    """the number of travellers is unknown"""
    return not turn.conversation.slots.travellers
