"""Taking the answer to one of Trip's questions, and deciding what is worth asking again."""

from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.listening import answer_the_aside, take_values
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
    if before.asks == (Ask.CONFIRM,):
        turn.update_handoff(failed_tries=())
    elif reading.intent in (Intent.DONT_KNOW, Intent.REFUSE):
        _take_it_as_unknown(turn, unanswered)
    else:
        told = (now.slots, now.briefing) != (before.slots, before.briefing)
        # A month is progress on the way to a day, not a failed try at it.
        if now.slots.period != before.slots.period and Ask.START_DATE in unanswered:
            return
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
    # Words that nobody could read may well have been the answer.
    retried = [
        ask for ask in optional if ask in rejected or turn.reading.unread or ask is Ask.HAS_ACCOUNT
    ]
    if told or rejected:
        count_failures(turn, tuple(a for a in unanswered if a in rejected or a in retried))
    else:
        count_failures(turn, _without_the_optional_email(unanswered))
        if retried or len(optional) < len(unanswered):
            turn.draft(opening=("not_understood",))

    passed_over = in_part or not (told or rejected)
    finished = [
        ask
        for ask in optional
        if (policy.exhausted(turn.handoff, (ask,)) if ask in retried else passed_over)
    ]
    _stop_asking(turn, unanswered, finished)


def _without_the_optional_email(asks: tuple[Ask, ...]) -> tuple[Ask, ...]:
    """Beside "do you have an account?", the e-mail is only invited."""
    return (Ask.HAS_ACCOUNT,) if Ask.HAS_ACCOUNT in asks else asks


def _stop_asking(turn: Turn, unanswered: tuple[Ask, ...], optional: list[Ask]) -> None:
    """An optional question stays for as long as a required one beside it must be put again."""
    if not any(ask in policy.TRIP_REQUIRED for ask in unanswered):
        turn.update_handoff(asked=(*turn.handoff.asked, *optional))
