"""What happens in the relay."""

from states.events import (
    Action,
    ButtonPressed,
    CustomerWrote,
    SpecialistAnswered,
    SpecialistWrote,
)
from states.handoff import Line, Status
from states.turn import Turn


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
