"""A problem with a purchase goes to the team at once. It is no sales lead."""

from states.actions import trips
from states.actions.collecting import begin_the_handoff
from states.actions.questions import finding_of
from states.actions.values import take_values
from states.events import Action
from states.findings import Basis
from states.handoff import Moment, Offer, Reason
from states.reading import Intent, Topic
from states.replies import Button, LinkKind
from states.turn import Turn

_MOST_LINES = 3


def _keep(turn: Turn) -> None:
    lines = tuple(dict.fromkeys((*turn.conversation.problem, turn.said[: trips.LINE_LENGTH])))
    turn.update(problem=(lines[0], *lines[1:][1 - _MOST_LINES :]))


def keep_any_problem(turn: Turn) -> None:
    """keep a problem with a purchase, if that is what it is about"""
    if turn.reading.plan and turn.reading.topic is not Topic.AFTER_SALES:
        turn.update(problem=())  # the person is wanted for a new request
    elif turn.reading.topic is Topic.AFTER_SALES or (turn.conversation.problem and turn.said):
        _keep(turn)


def note_the_problem(turn: Turn) -> None:
    """keep the problem and the booking, say sorry, and give the FAQ's answer if it has one"""
    reading, earlier = turn.reading, turn.conversation.problem
    take_values(turn, reading.values.only(("booking_id",)))
    _keep(turn)
    if reading.topic is Topic.AFTER_SALES or reading.intent is Intent.CANCEL:
        turn.draft(opening=("problem_again" if earlier else "problem",))
    if finding_of(turn).basis is Basis.FAQ:
        turn.draft(told=finding_of(turn).lines)
    turn.marks += () if earlier else ("after_sales",)


def give_whatsapp_for_the_problem(turn: Turn) -> None:
    """give the WhatsApp link, with the booking and the problem"""
    turn.update(offer=None)
    # Somebody who writes again may have no WhatsApp.
    buttons = (Button(Action.PERSON),) if turn.before.problem else ()
    turn.say(phrases=("whatsapp_problem",), link=LinkKind.WHATSAPP, buttons=buttons)


def add_whatsapp_for_the_problem(turn: Turn) -> None:
    """say sorry and give the WhatsApp link for it; the request goes on"""
    phrases = ("whatsapp_problem", "about_the_request")
    turn.draft(opening=("problem",), phrases=phrases, link=LinkKind.WHATSAPP, problem=turn.said)
    turn.marks.append("after_sales")


def add_the_problem_to_the_case(turn: Turn) -> None:
    """keep the problem for the specialist, give the WhatsApp link too, and note the values"""
    _keep(turn)
    take_values(turn, turn.reading.values)
    turn.draft(phrases=("problem_kept",), link=LinkKind.WHATSAPP, problem=turn.said)


def call_the_desk(turn: Turn) -> None:
    """start a hand-off to the desk, with no questions"""
    turn.update(offer=Offer(Moment.M2, Reason.AFTER_SALES))
    turn.marks.append(f"offered:{Moment.M2}")
    begin_the_handoff(turn)
    turn.update_handoff(line=turn.world.policy.desk)
    turn.say(phrases=("calling_the_team",))


def say_that_no_booking_is_cancelled(turn: Turn) -> None:
    """say that there is no request to cancel, and that Trip cannot cancel a booking"""
    turn.draft(opening=("nothing_to_cancel",))
