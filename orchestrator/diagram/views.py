"""What each picture shows, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from orchestrator.diagram.graph import Graph, Transition

MOMENTS = {
    "M1": "Nothing in the catalogue fits",
    "M2": "The customer asks for a person",
    "M3": "A custom tour or quote, without proposal access",
    "M4": "A pending issue in a proposal",
}
_ANSWERS = ("SpecialistAnswered", "SpecialistFailed")
# The events with which the runner answers each effect.
RESULTS = {
    "Understand": ("Understood",),
    "Search": ("Searched", "SearchFailed"),
    "WriteReply": ("ReplyWritten",),
    "MakeProposal": ("ProposalMade", "ProposalFailed"),
    "LookUpAccount": ("AccountLookedUp",),
    "OpenSession": ("SessionOpened", "SpecialistFailed"),
    "Brief": _ANSWERS,
    "Forward": _ANSWERS,
    "CloseSession": (),
}
_GO_WITHOUT_SAYING = ("Understood", "NextStep", "HandoffWanted")


def causes(transitions: Sequence[Transition]) -> list[str]:
    """Why an arrow of the overview is taken: one entry for each event, with its guards."""
    lines, guards = [], dict[str, list[str]]()
    for transition in transitions:
        guard = transition.guard and transition.guard.words.replace("`", "")
        if guard and transition.event.name in _GO_WITHOUT_SAYING:
            lines.append(guard[0].upper() + guard[1:])
        else:
            guards.setdefault(transition.event.words, []).append(guard or "")
    for event, reasons in guards.items():
        lines.append(f"{event}: {' / '.join(reasons)}" if all(reasons) else event)
    return lines


def next_events(transition: Transition) -> list[str]:
    """What can come next without the customer doing anything."""
    results = [event for call in transition.calls for event in RESULTS.get(call.name, ())]
    return [transition.then.name, *results] if transition.then else results


@dataclass(frozen=True)
class Step:
    """An event in a state, and the transitions that a moment may take on it."""

    transitions: tuple[Transition, ...]
    partial: bool  # the machine has others for this event, which are not shown

    @property
    def state(self) -> str:
        return self.transitions[0].source

    @property
    def words(self) -> str:
        return self.transitions[0].event.words

    def condition(self, transition: Transition) -> str:
        if transition.guard:
            return transition.guard.words
        return "on this path" if self.partial else "otherwise" if len(self.transitions) > 1 else ""

    def follows(self, transition: Transition) -> bool:
        event = self.transitions[0].event.name
        return self.state == transition.target and event in next_events(transition)


def story(graph: Graph, moment: str) -> list[Step]:
    """Every transition tagged with the moment, in the order that a conversation meets them."""
    tagged = [transition for transition in graph.transitions if moment in transition.moments]
    steps: list[Step] = []
    for transition in tagged:
        rivals = graph.rivals(transition)
        shown = tuple(rival for rival in rivals if rival in tagged)
        shared, alone = Step(shown, len(shown) < len(rivals)), Step((transition,), len(rivals) > 1)
        # What only the customer can start is a step of its own: each comes at its own time.
        step = shared if any(map(shared.follows, tagged)) else alone
        if step not in steps:
            steps.append(step)

    def chain(step: Step, seen: list[Step]) -> Iterator[Step]:
        """The step, and all that it leads to in its state."""
        if step not in seen:
            seen.append(step)
            yield step
            for other in steps:
                if other.state == step.state and any(map(other.follows, step.transitions)):
                    yield from chain(other, seen)

    def exits(step: Step) -> bool:
        return any(t.leaves for later in chain(step, []) for t in later.transitions)

    ordered: list[Step] = []
    for state in graph.states:
        own = [step for step in steps if step.state == state]
        entries = [s for s in own if any(t.leaves and s.follows(t) for t in tagged)]
        # The machine tries particular guards first, so the general request opens the story.
        starts = sorted((s for s in reversed(own) if not any(map(s.follows, tagged))), key=exits)
        seen: list[Step] = []
        told = [step for first in (*entries, *starts, *own) for step in chain(first, seen)]
        ordered += sorted(told, key=lambda step: all(t.leaves for t in step.transitions))
    return ordered
