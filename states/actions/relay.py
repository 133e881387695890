"""Passing messages both ways, and every way that a relay ends."""

from dataclasses import replace

from states import policy
from states.actions.collecting import conclude, give_whatsapp, keep_lead
from states.arrows import calls
from states.conversation import Cause
from states.effects import Brief, CloseSession, Forward
from states.events import (
    Action,
    CustomerWrote,
    FileAttached,
    SessionOpened,
    SpecialistAnswered,
    SpecialistFailed,
    SpecialistWrote,
)
from states.handoff import (
    CloseReason,
    ErrorCode,
    Line,
    NextAction,
    Outcome,
    Result,
    Session,
    Status,
)
from states.replies import Button, Relayed
from states.slots import Ask
from states.turn import Turn

_END = (Button(Action.END),)
# After these the specialist may have got the message, and may have made the Case.
_OUTCOME_UNKNOWN = (
    ErrorCode.TIMEOUT,
    ErrorCode.SERVER_ERROR,
    ErrorCode.BAD_REPLY,
    ErrorCode.UNCONFIRMED,
    ErrorCode.INTERNAL,
)


@calls(Brief)
def brief_the_specialist(turn: Turn) -> Brief:
    """send the context as message 1"""
    handoff, world = turn.handoff, turn.world
    session = Session(handoff.key, turn.event_as(SessionOpened).session_id, handoff.line)
    turn.update_handoff(session=session, deadline=world.now + world.policy.idle_after)
    turn.marks.append(f"relayed:{handoff.offer.moment}")
    return Brief(session, policy.envelope_of(turn.conversation, handoff, world.policy))


def _next_message(turn: Turn) -> Session:
    session = replace(turn.session, sequence=turn.session.sequence + 1)
    turn.update_handoff(session=session)
    return session


@calls(Forward)
def forward_the_text(turn: Turn) -> Forward:
    """pass it on unchanged"""
    return Forward(_next_message(turn), turn.event_as(CustomerWrote).text)


@calls(Forward)
def forward_a_file_notice(turn: Turn) -> Forward:
    """pass on a notice of the file"""
    file = turn.event_as(FileAttached)
    return Forward(_next_message(turn), file.name, attachment=file.mime)


def take_as_the_answer(turn: Turn) -> None:
    """take it as the specialist's answer"""
    turn.event = SpecialistAnswered(turn.event_as(SpecialistWrote).answer)


def pass_the_answer_on(turn: Turn) -> None:
    """show the text, or say that an answer will come, and restart the timer"""
    answer, handoff, world = turn.event_as(SpecialistAnswered).answer, turn.handoff, turn.world
    session = turn.session
    turn.messages += (Relayed(text, _END) for text in answer.texts)
    answered = handoff.answered or bool(answer.texts)
    if answered:
        deadline = world.now + world.policy.idle_after
    elif handoff.awaiting_answer and handoff.deadline:
        deadline = handoff.deadline  # writing again does not lengthen the wait for a first answer
    else:
        deadline = world.now + world.policy.answer_within
        turn.say(phrases=("please_wait",), buttons=_END)
    turn.update_handoff(
        session=session if answer.memory is None else replace(session, memory=answer.memory),
        silent_turns=0,
        answered=answered,
        awaiting_answer=answer.awaiting,
        deadline=deadline,
    )


def show_the_last_words(turn: Turn) -> None:
    """show the specialist's last text"""
    answer = turn.event_as(SpecialistAnswered).answer
    turn.messages += map(Relayed, answer.texts)
    if answer.session_closed:
        turn.update_handoff(session=None)


def ask_to_rephrase(turn: Turn) -> None:
    """show a neutral notice"""
    world = turn.world
    turn.update_handoff(silent_turns=1, deadline=world.now + world.policy.idle_after)
    turn.say(phrases=("no_reply",), buttons=_END)


def say_the_button_is_old(turn: Turn) -> None:
    """say that the specialist has the conversation"""
    turn.say(phrases=("with_specialist",), buttons=_END)


def warn_of_a_lost_message(turn: Turn) -> None:
    """say that the last message may not have arrived"""
    world = turn.world
    turn.update_handoff(deadline=world.now + world.policy.idle_after)
    turn.marks.append("undelivered")
    turn.say(phrases=("may_not_have_arrived",), buttons=_END)


# Closing the session. Each does nothing when no session is open.


def _close(turn: Turn, why: CloseReason) -> CloseSession | None:
    handoff = turn.conversation.handoff
    if handoff is None or handoff.session is None:
        return None
    turn.update_handoff(session=None)
    return CloseSession(handoff.session, why)


@calls(CloseSession)
def close_as_finished(turn: Turn) -> CloseSession | None:
    """close the session, if it is still open"""
    return _close(turn, CloseReason.FINISHED)


@calls(CloseSession)
def close_as_transferred(turn: Turn) -> CloseSession | None:
    """close the session as transferred"""
    return _close(turn, CloseReason.TRANSFER)


@calls(CloseSession)
def close_as_idle(turn: Turn) -> CloseSession | None:
    """close the session as expired"""
    return _close(turn, CloseReason.IDLE)


@calls(CloseSession)
def close_as_failed(turn: Turn) -> CloseSession | None:
    """close the session with an error"""
    return _close(turn, CloseReason.ERROR)


# Endings


def _return_to_trip(turn: Turn, phrase: str) -> None:
    turn.say(phrases=(phrase,), asks=(Ask.REQUEST,), question="anything_else")


def record_the_ending(turn: Turn) -> None:
    """record the specialist's outcome, and take the conversation back"""
    answer = turn.event_as(SpecialistAnswered).answer
    status, outcome = answer.status or Status.COMPLETED, answer.outcome or "encerrado"
    next_action = NextAction.NONE if status is Status.COMPLETED else NextAction.RESUME_TRIP
    conclude(turn, outcome, Result(status, outcome, next_action))
    _return_to_trip(turn, "relay_ended")


def record_that_the_customer_left(turn: Turn) -> None:
    """record that the customer left, and take the conversation back"""
    result = Result(Status.RETURN_TO_TRIAGE, "customer_left", NextAction.RESUME_TRIP)
    conclude(turn, Outcome.ABANDONED, result)
    _return_to_trip(turn, "relay_left")


def record_the_idle_end(turn: Turn) -> None:
    """record the inactivity, and take the conversation back"""
    result = Result(Status.RETURN_TO_TRIAGE, "idle", NextAction.RESUME_TRIP)
    conclude(turn, Outcome.ABANDONED, result)
    _return_to_trip(turn, "relay_idle")


def move_to_the_escalation_line(turn: Turn) -> None:
    """say that the team is being called"""
    turn.update(barred=Cause.EARLIER_ESCALATION)
    turn.update_handoff(line=Line.ESCALATION, silent_turns=0, answered=False, awaiting_answer=False)
    keep_lead(turn, Outcome.ESCALATED)
    turn.say(phrases=("calling_the_team",))


def give_whatsapp_after_escalation(turn: Turn) -> None:
    """give the WhatsApp link; later requests go straight there"""
    turn.update(barred=Cause.EARLIER_ESCALATION)
    conclude(turn, Outcome.ESCALATED, Result(Status.ESCALATED, "escalated", NextAction.WHATSAPP))
    give_whatsapp(turn, Cause.ESCALATED, "whatsapp_escalated")


def _fail(turn: Turn, code: ErrorCode, cause: Cause, outcome: Outcome = Outcome.FAILED) -> None:
    turn.update(barred=turn.conversation.barred or Cause.EARLIER_FAILURE)
    conclude(turn, outcome, Result(Status.FAILED, cause, NextAction.WHATSAPP, code))
    give_whatsapp(turn, cause, f"whatsapp_{cause}")


def give_whatsapp_after_a_failed_opening(turn: Turn) -> None:
    """give the WhatsApp link; later requests go straight there"""
    _fail(turn, turn.event_as(SpecialistFailed).code, Cause.OPEN_FAILED)


def give_whatsapp_after_a_failed_call(turn: Turn) -> None:
    """give the WhatsApp link; later requests go straight there"""
    code = turn.event_as(SpecialistFailed).code
    cause = Cause.RELAY_FAILED if turn.handoff.answered else Cause.OPEN_FAILED
    turn.marks.append("undelivered")
    _fail(turn, code, cause, Outcome.UNKNOWN if code in _OUTCOME_UNKNOWN else Outcome.FAILED)


def give_whatsapp_after_a_reported_failure(turn: Turn) -> None:
    """give the WhatsApp link; later requests go straight there"""
    _fail(turn, ErrorCode.AGENT_ERROR, Cause.RELAY_FAILED)


def give_whatsapp_after_silence(turn: Turn) -> None:
    """give the WhatsApp link; later requests go straight there"""
    cause = Cause.RELAY_FAILED if turn.handoff.answered else Cause.OPEN_FAILED
    _fail(turn, ErrorCode.SILENT, cause)


def give_whatsapp_after_the_wait(turn: Turn) -> None:
    """give the WhatsApp link; later requests go straight there"""
    _fail(turn, ErrorCode.NO_ANSWER, Cause.NO_ANSWER)


def end_what_was_under_way(turn: Turn) -> None:
    """end any hand-off under way, and tell the customer"""
    handoff = turn.conversation.handoff
    turn.update(draft=None, offer=None)
    if handoff and handoff.result is None:
        result = Result(Status.FAILED, "unknown_state", NextAction.RESUME_TRIP, ErrorCode.INTERNAL)
        conclude(turn, Outcome.UNKNOWN, result)
    _return_to_trip(turn, "lost_track")
