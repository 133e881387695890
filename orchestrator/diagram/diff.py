"""What a change does to the machine, in words and as Markdown."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from orchestrator.diagram.graph import Code, Graph, Part, Transition

Machine = tuple[Graph, Code]

# Ways to recognise a transition in the other version, the surest first.
_SAME: tuple[Callable[[Transition], Hashable], ...] = (
    lambda t: (t.source, t.event.name, t.guard and t.guard.name),
    lambda t: (t.source, t.event.name, t.target, _names(t.actions), t.then and t.then.name),
)


def _names(parts: Sequence[Part | None]) -> tuple[str, ...]:
    return tuple(part.name for part in parts if part)


def _listed(parts: Sequence[Part | None]) -> str:
    return ", ".join(f"“{part.words}” (`{part.name}`)" for part in parts if part) or "none"


def _pair(old: Graph, new: Graph) -> dict[Transition, Transition]:
    """For each new transition that has one, its old self."""
    pairs: dict[Transition, Transition] = {}
    for key in _SAME:
        left = {key(t): t for t in old.transitions if t not in pairs.values()}
        for transition in new.transitions:
            if transition not in pairs and key(transition) in left:
                pairs[transition] = left.pop(key(transition))
    return pairs


def _heading(graph: Graph, transition: Transition) -> str:
    condition = f", if “{transition.guard.words}”" if transition.guard else ""
    condition = condition or (", otherwise" if graph.condition(transition) else "")
    return f"- In `{transition.source}`, on “{transition.event.words}”{condition}"


def _whole(graph: Graph, transition: Transition) -> str:
    parts = [transition.does] if transition.actions else []
    parts += [f"go to `{transition.target}`"] if transition.leaves else []
    parts += [f"then “{transition.then.words}”"] if transition.then else []
    calls = f" Calls {_listed(transition.calls)}." if transition.calls else ""
    return f"{_heading(graph, transition)}: {'; '.join(parts) or 'do nothing'}.{calls}"


def _changes(was: Transition, now: Transition, old: Code, new: Code) -> Iterator[str]:
    if was.target != now.target:
        yield f"goes to `{now.target}`, not `{was.target}`"
    for label, before, after in (
        ("guard", [was.guard], [now.guard]),
        ("actions", was.actions, now.actions),
        ("calls", was.calls, now.calls),
        ("next event", [was.then], [now.then]),
    ):
        if _names(before) != _names(after):
            yield f"{label}: was {_listed(before)}; now {_listed(after)}"
    if was.moments != now.moments:
        told = (" ".join(transition.moments) or "none" for transition in (was, now))
        yield "moments: was {}; now {}".format(*told)
    earlier = {part.name: part.words for part in (was.guard, *was.actions) if part}
    for part in (now.guard, *now.actions):
        if part and earlier.get(part.name, part.words) != part.words:
            yield f"“{earlier[part.name]}” is now described as “{part.words}”"
    if now.guard and (edited := _edited(now.guard, old, new)):
        yield f"the guard's code changed, in `{'`, `'.join(edited)}`"


def _edited(part: Part, old: Code, new: Code) -> list[str]:
    before = old.get(part.name, {})
    return sorted(name for name, code in new[part.name].items() if before.get(name, code) != code)


def _edited_actions(graph: Graph, old: Code, new: Code) -> Iterator[str]:
    """Many transitions share an action, so each change is told once."""
    users: dict[Part, list[Transition]] = {}
    for transition in graph.transitions:
        for action in transition.actions:
            users.setdefault(action, []).append(transition)
    for action, transitions in users.items():
        if edited := _edited(action, old, new):
            states = "`, `".join(dict.fromkeys(transition.source for transition in transitions))
            share = f"{len(transitions)} of the transitions in `{states}`"
            yield f"- “{action.words}”, in `{'`, `'.join(edited)}`: {share}"


def describe(before: Machine, after: Machine, revision: str) -> str:
    (old, old_code), (new, new_code) = before, after
    pairs = _pair(old, new)
    altered = []
    for now in (transition for transition in new.transitions if transition in pairs):
        was, rivals = pairs[now], new.rivals(now)
        changes = list(_changes(was, now, old_code, new_code))
        ahead = old.rivals(was)[: old.rivals(was).index(was)]
        if overtaken := [t for t in rivals[rivals.index(now) :] if pairs.get(t) in ahead]:
            conditions = ", ".join(f"“{new.condition(t)}”" for t in overtaken)
            changes.append(f"is now tried before {conditions}")
        if changes:
            altered.append("\n  - ".join((f"{_heading(new, now)}:", *changes)))
    sections = {
        "States added": [f"- `{s}`: {w}" for s, w in new.states.items() if s not in old.states],
        "States removed": [f"- `{s}`: {w}" for s, w in old.states.items() if s not in new.states],
        "Added": [_whole(new, t) for t in new.transitions if t not in pairs],
        "Removed": [_whole(old, t) for t in old.transitions if t not in pairs.values()],
        "Altered": altered,
        "Actions whose code changed": list(_edited_actions(new, old_code, new_code)),
    }
    if not any(sections.values()):
        return f"No transition differs from {revision}.\n"
    counts = (f"{len(sections[name])} {name.lower()}" for name in ("Added", "Removed", "Altered"))
    lines = [f"Transitions since {revision}: {', '.join(counts)}."]
    for name, entries in sections.items():
        lines += ["", f"### {name}", "", *entries] if entries else []
    return "\n".join(lines) + "\n"
