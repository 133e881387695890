"""A moment's story in SVG: a band for each state, and in it a row for each step.

An arrow joins a step to the next row only. Any other continuation is named on its card, so the
picture has no long lines to follow.
"""

from itertools import groupby

from orchestrator.diagram.graph import Graph, Transition
from orchestrator.diagram.svg import LINE, Canvas, Traffic, width_of, wrap
from orchestrator.diagram.views import MOMENTS, Step, story

_WIDTH, _MARGIN, _GAP, _PAD = 880, 32, 14, 10
_MIDDLE = _WIDTH / 2
_WIDEST_CARD = 420
_KEY = "A numbered step is an event. Each card under it gives a condition, then what Trip does."

Lines = list[tuple[str, list[str]]]  # a card's paragraphs, each with its class


def moment(graph: Graph, name: str, traffic: Traffic | None = None) -> str:
    title, steps = f"{name}: {MOMENTS[name]}", story(graph, name)
    canvas = Canvas(title, traffic)
    canvas.text(24, 22, [title], "title")
    y = canvas.text(24, 48, [_KEY], "soft") + 12
    joins: list[tuple[float, float]] = []
    for state, own in groupby(steps, lambda step: step.state):
        top = y
        canvas.text(_MARGIN, y + 12, [graph.states[state]], "name onward")
        canvas.text(_MARGIN, y + 30, [state], "soft")
        y += 28
        for step in own:
            for x, bottom in joins:
                turn = y - 18
                canvas.arrow([(x, bottom), (x, turn), (_MIDDLE, turn), (_MIDDLE, y - 2)])
            y, joins = _step(canvas, graph, steps, step, y)
            y += 32
        y -= 16
        canvas.box(16, top, _WIDTH - 32, y - top, "band", behind=True)
        y += 10
    return canvas.finish(_WIDTH, y + 6)


def _step(
    canvas: Canvas, graph: Graph, steps: list[Step], step: Step, top: float
) -> tuple[float, list[tuple[float, float]]]:
    """Returns the row's bottom, and where the arrows to the next row begin."""
    number, count = steps.index(step) + 1, len(step.transitions)
    label = f"{number}. {step.words}"
    canvas.box(_MIDDLE - width_of(label) / 2 - 18, top, width_of(label) + 36, 24, "event")
    canvas.text(_MIDDLE, top + 4, [label], "figure middle")

    width = min(_WIDEST_CARD, (_WIDTH - 2 * _MARGIN + _GAP) // count - _GAP)
    cards = [_card(graph, steps, number, t, width - 2 * _PAD) for t in step.transitions]
    height = 2 * _PAD + max(sum(4 + LINE * len(lines) for _, lines in card) for card in cards) - 4
    card_top, joins = top + (42 if count == 1 else 54), []
    for index, (transition, card) in enumerate(zip(step.transitions, cards, strict=True)):
        x = _MIDDLE + (index - (count - 1) / 2) * (width + _GAP)
        left, turn = x - width / 2, top + 33 if count > 1 else top + 24
        described = f"{step.words}, {graph.condition(transition) or 'always'}"
        with canvas.showing([transition], described) as load:
            canvas.arrow([(_MIDDLE, top + 24), (_MIDDLE, turn), (x, turn), (x, card_top - 2)], load)
            canvas.box(left, card_top, width, height, "card")
            y = card_top + _PAD
            for kind, lines in card:
                if kind == "outside":
                    canvas.box(left + 5, y - 2, width - 10, LINE * len(lines) + 4, "call")
                y = canvas.text(left + _PAD, y, lines, kind) + 4
            canvas.badge(left + width - 38, card_top - 3, load)
        if steps[number:] and steps[number].follows(transition):
            joins.append((x, card_top + height))
    return card_top + height, joins


def _card(
    graph: Graph, steps: list[Step], number: int, transition: Transition, width: float
) -> Lines:
    condition = steps[number - 1].condition(transition)
    paragraphs = [
        ("strong", condition[:1].upper() + condition[1:]),
        ("", transition.does[:1].upper() + transition.does[1:]),
        *(("outside", f"Call: {call.words}") for call in transition.calls),
    ]
    onward = [n for n, step in enumerate(steps, 1) if step.follows(transition)]
    if transition.leaves:
        paragraphs.append(("onward", f"→ {graph.states[transition.target]}"))
    if onward and onward != [number + 1]:
        paragraphs.append(("soft", f"Next: step {' or '.join(map(str, onward))}"))
    elif not onward and not transition.leaves and not transition.then:
        paragraphs.append(("soft", "Then waits for the customer"))
    return [(kind, wrap(text, width)) for kind, text in paragraphs if text]
