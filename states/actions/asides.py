"""Replying to what is no answer: side questions, small talk, wishes, a request to wait."""

from states.actions import trips
from states.actions.questions import tell
from states.buttons import buttons_for
from states.events import Action
from states.findings import Basis
from states.reading import Intent, Topic
from states.replies import Button
from states.slots import Source
from states.turn import Turn

_PERSON = Button(Action.PERSON)
_PHRASES = {
    Intent.PERSON: "of_course",
    Intent.REPEAT: "of_course",
    Intent.GREETING: "greeting",
    Intent.THANKS: "thanks",
    Intent.REMARK: "remark",
    Intent.DONT_KNOW: "understood",
    Intent.UNKNOWN: "not_understood",
}
# Trip has the whole answer to these. Any other question is one for the specialist.
_ANSWERED = (
    Topic.WHO_ARE_YOU,
    Topic.WHAT_CAN_YOU_DO,
    Topic.WHY_MY_DATA,
    Topic.HOW_LONG,
    Topic.MAY_I_ASK,
    Topic.UPSET,
)
_DOUBTED = {Intent.PERSON: _PERSON, Intent.CANCEL: Button(Action.CANCEL)}


def _question(turn: Turn) -> Topic | None:
    """The topic of a question that the catalogue and the FAQ did not answer."""
    reading = turn.reading
    if reading.finding and reading.finding.answers:
        return None
    if reading.intent in (Intent.COMMERCIAL_DOUBT, Intent.PROPOSAL_PROBLEM):
        return Topic.OTHER
    return reading.topic if reading.intent is Intent.SIDE_QUESTION or reading.also_asks else None


def keep_as_a_note(turn: Turn, phrase: str = "added_to_briefing") -> None:
    turn.draft(phrases=(phrase if trips.add_note(turn) else "notes_full",))


def answer_the_question(turn: Turn) -> None:
    """answer a side question, and keep a wish or a detail for the specialist"""
    if finding := turn.reading.finding:
        tell(turn, finding)
        if finding.about and not turn.conversation.plan:  # the answer may not have been enough
            turn.update(remark=turn.said[: trips.LINE_LENGTH])
    if topic := _question(turn):
        if not finding or (finding.basis is not Basis.WHICH_ENTRY and not finding.lines):
            turn.draft(opening=(f"topic_{topic}",))
        if topic is not Topic.MAY_I_ASK:
            turn.update(remark=turn.said[: trips.LINE_LENGTH])
    beside_an_answer = finding is not None and finding.answers and not turn.conversation.plan
    if turn.reading.intent is Intent.NOTE or (turn.reading.also_notes and not beside_an_answer):
        keep_as_a_note(turn)
    elif (
        (finding and finding.in_part)
        or turn.reading.detailed
        or turn.reading.also_notes
        or (topic and topic not in _ANSWERED)
    ):
        trips.add_note(turn)


def offer_a_person_for_it(turn: Turn) -> None:
    """where Trip could not help, show the button for a person"""
    if (topic := _question(turn)) and (topic not in _ANSWERED or topic is Topic.UPSET):
        turn.draft(buttons=() if turn.conversation.offer else (_PERSON,))


def keep_the_question_for_the_specialist(turn: Turn) -> None:
    """keep for the specialist a question that Trip cannot answer, or a further request"""
    topic, reading = _question(turn), turn.reading
    if topic and topic not in _ANSWERED:
        keep_as_a_note(turn, "question_kept")
        turn.update(remark="")
    elif reading.intent in (Intent.SEARCH, Intent.PLAN):
        keep_as_a_note(turn)


def acknowledge(turn: Turn) -> None:
    """answer small talk, or say that the message was not understood"""
    reading, draft = turn.reading, turn.conversation.draft
    if reading.intent in (Intent.UNKNOWN, Intent.REMARK) and turn.said:
        turn.update(remark=turn.said[: trips.LINE_LENGTH])
    if draft and (draft.noted or draft.rejected or draft.opening or draft.phrases or draft.told):
        return
    if reading.source is Source.BUTTON:
        turn.draft(opening=("old_button",))
    else:
        turn.draft(opening=(_PHRASES.get(reading.intent, "all_right"),))


def ask_what_was_meant(turn: Turn) -> None:
    """say what Trip thinks was meant, with a button for it"""
    doubt = turn.reading.doubt
    assert doubt
    buttons = (_DOUBTED[doubt],) if doubt in _DOUBTED else ()
    turn.draft(opening=(f"doubt_{doubt}",), buttons=buttons)


def wait(turn: Turn) -> None:
    """say that Trip will wait"""
    asks = turn.conversation.asks
    turn.say(asks=asks, question="waiting", buttons=buttons_for(asks))


def invite_the_question(turn: Turn) -> None:
    """invite the question"""
    asks = turn.conversation.asks
    turn.say(asks=asks, question="topic_may_i_ask", buttons=buttons_for(asks))
