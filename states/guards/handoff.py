"""How a hand-off stands, before its session opens."""

from states import policy
from states.guards.discovery import has_access
from states.handoff import Moment
from states.reading import Intent
from states.slots import Ask, Why
from states.turn import Turn

# After an answer to a hand-off's question


def does_not_know(turn: Turn) -> bool:
    """the customer does not know, or will not say"""
    return turn.reading.intent in (Intent.DONT_KNOW, Intent.REFUSE)


def gave_an_invalid_value(turn: Turn) -> bool:
    """a value is invalid; an area code alone, or a first month with no day, is only unfinished"""
    before, now = turn.before.slots, turn.conversation.slots
    names_a_month = now.period is not None and before.period is None
    unfinished = (Why.NEEDS_NUMBER, *((Why.NEEDS_DAY,) if names_a_month else ()))
    return any(fault.why not in unfinished for fault in turn.reading.faults)


def answered_half(turn: Turn) -> bool:
    """part of the question is answered, and only optional values are left"""
    left = policy.unanswered(turn.conversation)
    in_part = bool(left) and left != turn.conversation.asks
    return in_part and Ask.HAS_ACCOUNT not in left and set(left) <= set(policy.OPTIONAL_ASKS)


def told_something(turn: Turn) -> bool:
    """the customer gave a value or a piece of one, or tried to correct one"""
    reading = turn.reading
    mends = reading.corrects and any(map(str.isdigit, turn.said))  # "o final é 20"
    return bool(reading.values.known() or reading.faults or reading.dropped_places or mends)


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
        return not (offer.issue and has_access(turn))
    return offer.moment is Moment.M3 and has_access(turn)


def identity_failed_twice(turn: Turn) -> bool:
    """two tries at an identity value failed"""
    slots = turn.conversation.slots
    return policy.exhausted(turn.handoff, policy.missing(slots, policy.identity_required(slots)))


def identity_incomplete(turn: Turn) -> bool:
    """part of the identity is missing"""
    return bool(policy.identity_question(turn.conversation.slots, turn.handoff))


def identity_changed(turn: Turn) -> bool:
    """the identity has changed, or part of it was taken back"""
    slots = turn.conversation.slots
    return turn.handoff.account is None or bool(
        policy.missing(slots, policy.identity_required(slots))
    )


def required_field_failed_twice(turn: Turn) -> bool:
    """two tries at the destination or date failed, or the customer does not know"""
    question = policy.case_question(turn.conversation.slots, turn.handoff)
    return policy.exhausted(turn.handoff, tuple(a for a in question if a in policy.TRIP_REQUIRED))


def case_fields_missing(turn: Turn) -> bool:
    """the Case lacks fields (never in M2)"""
    return bool(policy.case_question(turn.conversation.slots, turn.handoff))


def confirmation_failed_twice(turn: Turn) -> bool:
    """a value is unsure, and the customer has twice not said whether it is right"""
    return a_value_is_unsure(turn) and policy.exhausted(turn.handoff, (Ask.CONFIRM,))


def a_value_is_unsure(turn: Turn) -> bool:
    """a value rests on an unsure reading"""
    return bool(turn.conversation.unsure)
