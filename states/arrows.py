"""How a row of the machine's table becomes a python-statemachine transition."""

import inspect
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from statemachine import State
from statemachine.transition import Transition

from states.effects import Effect
from states.turn import Turn

Guard = Callable[[Turn], bool]
Action = Callable[[Turn], None]


def trigger_of(event: type) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event.__name__).lower()


def in_words(thing: object) -> str:
    """The first line of a docstring, which is written for a product reader."""
    return inspect.cleandoc(thing.__doc__ or "").partition("\n")[0]


@dataclass(frozen=True)
class Arrow:
    source: str
    event: type
    guard: Guard | None
    target: str
    actions: tuple[Action, ...]
    then: type | None  # an event that the machine sends itself next, in the same step
    moments: tuple[str, ...]  # the moments whose usual path takes this arrow

    @cached_property
    def id(self) -> str:
        """Source, event, guard and target. The journal stores it."""
        guard = self.guard.__name__ if self.guard else "otherwise"
        return f"{self.source}/{trigger_of(self.event)}/{guard}/{self.target}"

    @property
    def calls(self) -> tuple[type, ...]:
        """The effects that this arrow can start."""
        return tuple(CALLS[action] for action in self.actions if action in CALLS)


def mark_of(arrow_id: str) -> str:
    """A short name under which traffic on an arrow is counted."""
    return f"t:{zlib.crc32(arrow_id.encode()):08x}"


ARROWS: dict[Transition, Arrow] = {}
CALLS: dict[Action, type] = {}


def calls(kind: type) -> Callable[[Callable[[Turn], Effect | None]], Action]:
    """Make an action of a function that names an effect. No other action can start one."""

    def decorate(name_effect: Callable[[Turn], Effect | None]) -> Action:
        @wraps(name_effect)
        def action(turn: Turn) -> None:
            if effect := name_effect(turn):
                assert type(effect) is kind
                turn.effects.append(effect)

        CALLS[action] = kind
        return action

    return decorate


def on(
    source: State,
    event: type,
    when: Guard | None = None,
    *,
    to: State | None = None,
    do: Sequence[Action] = (),
    then: type | None = None,
    moments: str = "",
) -> None:
    """Add a transition. Those of one state and event are tried in the order they are added."""
    target = source if to is None else to
    arrow = Arrow(source.value, event, when, target.value, tuple(do), then, tuple(moments.split()))
    follow_up = trigger_of(then) if then else None

    def take(turn: Turn) -> None:
        turn.transitions.append(arrow.id)
        turn.follow_up = follow_up
        for action in arrow.actions:
            action(turn)

    options: dict[str, Any] = {"event": trigger_of(event), "cond": when, "on": take}
    # Without a target nothing is left or entered, which is the library's quickest way to stay.
    (transition,) = source.to(to, **options)
    ARROWS[transition] = arrow
