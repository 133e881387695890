"""The same pictures as Mermaid text."""

import re
import textwrap
from itertools import groupby

from orchestrator.diagram.graph import Graph
from orchestrator.diagram.views import MOMENTS, causes, story


def _label(*paragraphs: str) -> str:
    """Mermaid reads punctuation as syntax, even in a label, so it is written as entities."""
    lines = (line for text in paragraphs for line in textwrap.wrap(text.replace("`", ""), 27))
    return "<br>".join(re.sub(r'["#;:<>&]', lambda m: f"#{ord(m[0])};", line) for line in lines)


def overview(graph: Graph) -> str:
    pairs = graph.between()
    lines = ["stateDiagram-v2"]
    for state, words in graph.states.items():
        inner = f"{len(pairs.get((state, state), ()))} inner transitions"
        lines.append(f'    state "{_label(words, state, inner)}" as {state}')
    lines.append(f"    [*] --> {next(iter(graph.states))}")
    for (source, target), transitions in pairs.items():
        if source != target:
            lines.append(f"    {source} --> {target}: {_label(*causes(transitions))}")
    return "\n".join(lines) + "\n"


def moment(graph: Graph, name: str) -> str:
    steps = list(enumerate(story(graph, name), 1))
    lines = ["---", f'title: "{name}: {MOMENTS[name]}"', "---", "flowchart TD"]
    links, exits = [], {}
    for state, own in groupby(steps, lambda numbered: numbered[1].state):
        lines.append(f'    subgraph {state} ["{_label(graph.states[state])}"]')
        for number, step in own:
            lines.append(f'        s{number}(["{_label(f"Step {number}", step.words)}"])')
            for index, transition in enumerate(step.transitions, 1):
                last = node = f"s{number}_{index}"
                lines.append(f'        {node}["{_label(transition.does or "nothing")}"]')
                condition = _label(step.condition(transition))
                links.append(f"s{number} -->" + (f'|"{condition}"| ' if condition else " ") + node)
                for call in transition.calls:
                    called = f"{node}_{call.name}"
                    lines.append(f'        {called}[["{_label(call.words)}"]]:::outside')
                    links.append(f"{last} --> {called}")
                    last = called
                onward = [n for n, other in steps if other.follows(transition)]
                links += (f"{last} --> s{n}" for n in onward)
                if transition.leaves and not onward:
                    exits[transition.target] = graph.states[transition.target]
                    links.append(f"{last} --> to_{transition.target}")
            # An invisible link keeps a step that the customer starts below the one before it.
            earlier = [t for _, other in steps[: number - 1] for t in other.transitions]
            if earlier and not any(map(step.follows, earlier)):
                links.append(f"s{number - 1}_1 ~~~ s{number}")
        lines.append("    end")
    lines += (f'    to_{state}("{_label(words)}")' for state, words in exits.items())
    lines += (f"    {link}" for link in links)
    lines.append("    classDef outside fill:#fff1d6,stroke:#7a4a00,color:#7a4a00")
    return "\n".join(lines) + "\n"
