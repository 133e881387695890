"""Running the machine once."""

import threading
from typing import get_args

from states.actions.listening import logged_in
from states.arrows import trigger_of
from states.conversation import Channel, Conversation
from states.events import CustomerInput, Event, LoggedIn, Login, SpecialistWrote
from states.machine import Position, StateUnknown, TripMachine
from states.policy import World
from states.turn import Turn

_TRIGGERS = {event: trigger_of(event) for event in get_args(Event)}

# Building a machine costs many steps' worth of time, so one serves every conversation.
_machine = TripMachine(Position())
_in_use = threading.Lock()


def begin(
    id: str, channel: Channel, *, login: Login | None = None, whitelabel: str | None = None
) -> Conversation:
    conversation = Conversation(id, channel, whitelabel)
    return logged_in(conversation, login) if login else conversation


def step(conversation: Conversation, event: Event, world: World) -> Turn:
    """The same arguments always give the same new conversation, messages and effects."""
    turn = Turn(conversation, event, world)
    trigger: str | None = _TRIGGERS[type(event)]
    with _in_use:
        if conversation.state in TripMachine.states_map:
            _machine.model.state = conversation.state
        else:
            _machine.model.state = TripMachine.ended.value
            _send(trigger_of(StateUnknown), turn)
            if not isinstance(event, CustomerInput | LoggedIn | SpecialistWrote):
                trigger = None  # a timer or a result, which only the lost state could use
        _send(trigger, turn)
        state = _machine.model.state
    if state != conversation.state:
        turn.update(state=state)
    return turn


def _send(trigger: str | None, turn: Turn) -> None:
    while trigger:
        _machine.send(trigger, turn)
        trigger = turn.follow_up
