"""Every transition in words, as Markdown."""

from collections.abc import Mapping, Sequence

from orchestrator.diagram.graph import Graph, Transition

_NAMED_FIXTURES = 3

Takers = Mapping[str, Sequence[str]]  # for each transition's id, its fixtures as Markdown


def table(graph: Graph, takers: Takers | None = None) -> str:
    headers = ["When", "If", "Trip does", "Calls", "Next", "Moments"]
    headers += ["Fixtures"] if takers is not None else []
    lines = [
        "# Transitions",
        "",
        f"All {len(graph.transitions)} transitions, written by `trip diagram` from the machine. "
        "The rows of one state and event are tried from the top.",
    ]
    for state, words in graph.states.items():
        lines += ["", f"## {words} (`{state}`)", "", _row(headers), _row(["---"] * len(headers))]
        for transition in graph.transitions:
            if transition.source == state:
                cells = _cells(graph, transition)
                if takers is not None:
                    cells.append(_fixtures(takers[transition.id]))
                lines.append(_row(cells))
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _cells(graph: Graph, transition: Transition) -> list[str]:
    onward = [f"**`{transition.target}`**"] if transition.leaves else []
    onward += [f"then: {transition.then.words}"] if transition.then else []
    return [
        transition.event.words,
        graph.condition(transition),
        transition.does,
        "; ".join(call.words for call in transition.calls),
        ", ".join(onward),
        " ".join(transition.moments),
    ]


def _fixtures(names: Sequence[str]) -> str:
    more = len(names) - _NAMED_FIXTURES
    return (", ".join(names[:_NAMED_FIXTURES]) or "**none**") + (f" and {more} more" * (more > 0))
