"""Taking the answer to one of Trip's questions, and deciding what is worth asking again."""

from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.discovery import choose, show_the_plan, unpriced_issue
from states.actions.listening import answer_the_aside, take_values
from states.handoff import IssueKind
from states.reading import Intent
from states.slots import Ask
from states.turn import Turn


def count_failures(turn: Turn, asks: tuple[Ask, ...]) -> None:
    tries = turn.handoff.failed_tries
    counted = tuple(ask for ask in asks if tries.count(ask) < policy.MOST_TRIES)
    turn.update_handoff(failed_tries=(*tries, *counted))


def _pass_on_as_a_note(turn: Turn) -> None:
    trips.add_to_briefing(turn, turn.said)
    turn.draft(opening=("added_to_briefing",))


def deal_with_the_aside(turn: Turn) -> None:
    """answer small talk or a side question; a question about products goes to the specialist"""
    if turn.reading.intent is Intent.SEARCH:
        _pass_on_as_a_note(turn)
    else:
        take_values(turn, turn.reading.values)
        answer_the_aside(turn)


def revise_the_choice(turn: Turn) -> None:
    """add and remove products"""
    choose(turn)
    plan, offer = turn.conversation.plan, turn.handoff.offer
    if plan and offer.issue and offer.issue.kind is IssueKind.UNPRICED_ITEM:
        issue = unpriced_issue(plan) if plan.unpriced else None
        turn.update_handoff(offer=replace(offer, issue=issue))
    show_the_plan(turn)


def note_the_answer(turn: Turn) -> None:
    """note the values given, and count failed tries"""
    before, reading = turn.conversation, turn.reading
    values = reading.values
    if before.slots.product and values.product not in (None, before.slots.product):
        values = replace(values, product=None)  # a further product is an addition
        _pass_on_as_a_note(turn)
    take_values(turn, values)

    now = turn.conversation
    unanswered = policy.missing(now.slots, before.asks)
    told = (now.slots, now.briefing) != (before.slots, before.briefing)
    # A first month is progress on the way to a day, not a failed try at it.
    names_a_month = now.slots.period and not before.slots.period and Ask.START_DATE in unanswered
    if before.asks == (Ask.CONFIRM,):
        if told or reading.intent is Intent.NO:
            turn.update_handoff(failed_tries=())
    elif reading.intent in (Intent.DONT_KNOW, Intent.REFUSE):
        _take_it_as_unknown(turn, unanswered)
    elif not names_a_month:
        _judge(turn, unanswered, told=told, in_part=unanswered != before.asks)


def _take_it_as_unknown(turn: Turn, unanswered: tuple[Ask, ...]) -> None:
    count_failures(turn, _without_the_optional_email(unanswered))
    count_failures(turn, tuple(ask for ask in unanswered if ask in policy.TRIP_REQUIRED))
    _stop_asking(turn, unanswered, [ask for ask in unanswered if ask in policy.OPTIONAL_ASKS])


def _judge(turn: Turn, unanswered: tuple[Ask, ...], *, told: bool, in_part: bool) -> None:
    """One value at a time is progress, and so is the correction of another value."""
    draft = turn.conversation.draft
    rejected = {rejection.slot for rejection in draft.rejected} if draft else set()
    optional = [ask for ask in unanswered if ask in policy.OPTIONAL_ASKS]
    if told or rejected:
        # Words that nobody could read may well have been the answer.
        doubtful = optional if turn.reading.unread else ()
        failed = tuple(ask for ask in unanswered if ask in rejected or ask in doubtful)
    else:
        failed = _without_the_optional_email(unanswered)
        turn.draft(opening=("not_understood",))
    count_failures(turn, failed)

    def finished(ask: Ask) -> bool:
        return policy.exhausted(turn.handoff, (ask,)) if ask in failed else in_part

    _stop_asking(turn, unanswered, list(filter(finished, optional)))


def _without_the_optional_email(asks: tuple[Ask, ...]) -> tuple[Ask, ...]:
    """Beside "do you have an account?", the e-mail is only invited."""
    return (Ask.HAS_ACCOUNT,) if Ask.HAS_ACCOUNT in asks else asks


def _stop_asking(turn: Turn, unanswered: tuple[Ask, ...], optional: list[Ask]) -> None:
    """An optional question stays for as long as a required one beside it must be put again."""
    if not any(ask in policy.TRIP_REQUIRED for ask in unanswered):
        turn.update_handoff(asked=(*turn.handoff.asked, *optional))
