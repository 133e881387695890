"""The scratch pad that guards read and actions write during one step."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from states.conversation import Conversation
from states.effects import Effect
from states.events import Event, Understood
from states.handoff import Handoff, Lead, Session
from states.policy import World
from states.reading import Reading
from states.replies import Relayed, Reply

E = TypeVar("E", bound=Event)
T = TypeVar("T", Conversation, Handoff)


def _changed(value: T, changes: dict[str, Any]) -> T:
    """`dataclasses.replace` at a tenth of its cost, for the two values that every step changes."""
    copy = object.__new__(type(value))
    vars(copy).update(vars(value), **changes)
    assert len(vars(copy)) == len(vars(value)), f"no such field among {list(changes)}"
    return copy


@dataclass(slots=True)
class Turn:
    conversation: Conversation
    event: Event
    world: World
    messages: list[Reply | Relayed] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    transitions: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)  # milestones, for the funnel and the metrics
    lead: Lead | None = None
    follow_up: str | None = None
    before: Conversation = field(init=False)  # as the step found it

    def __post_init__(self) -> None:
        self.before = self.conversation

    def event_as(self, kind: type[E]) -> E:
        assert isinstance(self.event, kind)
        return self.event

    @property
    def reading(self) -> Reading:
        return self.event_as(Understood).reading

    @property
    def said(self) -> str:
        """The message that was read; empty for a button."""
        return self.event_as(Understood).text

    @property
    def handoff(self) -> Handoff:
        assert self.conversation.handoff
        return self.conversation.handoff

    @property
    def session(self) -> Session:
        assert self.handoff.session
        return self.handoff.session

    def update(self, **changes: Any) -> None:
        self.conversation = _changed(self.conversation, changes)

    def update_handoff(self, **changes: Any) -> None:
        self.update(handoff=_changed(self.handoff, changes))

    def draft(self, **parts: Any) -> None:
        """Add to the next message. Tuples are appended to; other parts are replaced."""
        draft = self.conversation.draft or Reply()
        for name, part in parts.items():
            if isinstance(part, tuple):
                parts[name] = tuple(dict.fromkeys((*getattr(draft, name), *part)))
        self.update(draft=replace(draft, **parts))

    def say(self, **parts: Any) -> None:
        """Complete the next message and send it."""
        self.draft(**parts)
        reply = self.conversation.draft
        assert reply
        self.messages.append(reply)
        self.update(draft=None, asks=reply.asks)
