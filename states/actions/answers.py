"""Taking the answer to one of the hand-off's questions, and counting the tries that fail."""

from dataclasses import replace

from states import policy
from states.actions.asides import keep_as_a_note
from states.actions.plans import choose, show_the_plan, unpriced_issue
from states.actions.values import forget_answers, take_values
from states.handoff import IssueKind
from states.slots import Ask
from states.turn import Turn


def count_failures(turn: Turn, asks: tuple[Ask, ...]) -> None:
    tries = turn.handoff.failed_tries
    counted = tuple(ask for ask in asks if tries.count(ask) < policy.MOST_TRIES)
    turn.update_handoff(failed_tries=(*tries, *counted))


def revise_the_choice(turn: Turn) -> None:
    """add and remove products"""
    choose(turn)
    plan, offer = turn.conversation.plan, turn.handoff.offer
    if plan and offer.issue and offer.issue.kind is IssueKind.UNPRICED_ITEM:
        issue = unpriced_issue(plan) if plan.unpriced else None
        turn.update_handoff(offer=replace(offer, issue=issue))
    show_the_plan(turn)


def note_the_answer(turn: Turn) -> None:
    """note the values given"""
    known, values = turn.conversation.slots, turn.reading.values
    if known.product and values.product not in (None, known.product):
        values = replace(values, product=None)  # a further product is an addition
        keep_as_a_note(turn)
    take_values(turn, values)


# Failed tries


def count_the_invalid_values(turn: Turn) -> None:
    """count a failed try at each invalid value"""
    rejected = {fault.slot for fault in turn.reading.faults}
    count_failures(
        turn, tuple(ask for ask in policy.unanswered(turn.conversation) if ask in rejected)
    )


def count_the_half_left(turn: Turn) -> None:
    """leave the other half one more try"""
    asks = policy.unanswered(turn.conversation)
    count_failures(turn, tuple(ask for ask in asks if ask not in turn.handoff.failed_tries))


def count_a_failed_try(turn: Turn) -> None:
    """count a failed try at all that was asked"""
    asks = policy.unanswered(turn.conversation)
    # Beside "do you have an account?", the e-mail is only invited.
    count_failures(turn, (Ask.HAS_ACCOUNT,) if Ask.HAS_ACCOUNT in asks else asks)


def give_up_on_what_was_asked(turn: Turn) -> None:
    """leave no more tries at it, unless it is who the trip is for"""
    asks = policy.unanswered(turn.conversation)
    asks = (Ask.HAS_ACCOUNT,) if Ask.HAS_ACCOUNT in asks else asks
    count_failures(turn, tuple(ask for ask in asks if ask is not Ask.ACCOUNT_TYPE))


def forget_the_failed_tries(turn: Turn) -> None:
    """forget the failed tries"""
    turn.update_handoff(failed_tries=())


# Going back


def _reopen(turn: Turn, asks: tuple[Ask, ...]) -> None:
    forget_answers(turn, asks)
    handoff = turn.handoff
    turn.update_handoff(
        failed_tries=tuple(ask for ask in handoff.failed_tries if ask not in asks),
        asked=tuple(ask for ask in handoff.asked if ask not in asks),
        partial=handoff.partial and set(asks).isdisjoint(policy.TRIP_REQUIRED),
    )


def reopen_the_question_before(turn: Turn) -> None:
    """drop the answer to the question before"""
    *earlier, before, current = turn.handoff.questions
    _reopen(turn, (*before, *current))
    turn.update_handoff(questions=tuple(earlier))
    turn.draft(opening=("going_back",))


def drop_the_wrong_value(turn: Turn) -> None:
    """drop that value, so that it is asked again"""
    take_values(turn, turn.reading.values)
    _reopen(turn, turn.reading.disowned)
    turn.draft(opening=("lets_fix_it",))


def take_the_values_as_confirmed(turn: Turn) -> None:
    """take the values shown as confirmed, apart from any that the same message changes"""
    turn.update(unsure=())
    if turn.reading.values.known():
        turn.update(unsure=tuple(take_values(turn, turn.reading.values)))
