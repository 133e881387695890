"""The states in SVG, with one arrow for each pair.

The states stand in a column, in the machine's order. The fallback, which most of them lead to, is
a tall box beside it, and arrows that skip a state go round the other side. So no arrows cross.
"""

from collections.abc import Sequence

from orchestrator.diagram.graph import Graph, Transition
from orchestrator.diagram.svg import LINE, Canvas, Point, Traffic, wrap
from orchestrator.diagram.views import causes

_BESIDE = "fallback_whatsapp"
_TOP, _PITCH, _HEIGHT = 116, 230, 84
_LEFT, _RIGHT = 250, 510  # the column's sides
_SIDE_LEFT, _SIDE_RIGHT = 820, 1000
_MOST_LINES = 6


def overview(graph: Graph, traffic: Traffic | None = None) -> str:
    canvas = Canvas("The states of a conversation", traffic)
    canvas.text(24, 22, ["The states of a conversation"], "title")
    column = [state for state in graph.states if state != _BESIDE]
    tops = {state: _TOP + row * _PITCH for row, state in enumerate(column)}
    pairs = graph.between()
    middle = (_LEFT + _RIGHT) / 2

    canvas.arrow([(middle, _TOP - 36), (middle, _TOP - 2)])
    canvas.text(middle, _TOP - 56, ["A conversation begins"], "soft middle")
    for state, top in tops.items():
        _state(canvas, graph, state, (_LEFT, top), (_RIGHT, top + _HEIGHT))
    if _BESIDE in graph.states:
        near = [tops[s] for pair in pairs if _BESIDE in pair for s in pair if s in tops] or [_TOP]
        _state(canvas, graph, _BESIDE, (_SIDE_LEFT, min(near)), (_SIDE_RIGHT, max(near) + _HEIGHT))

    skips = []
    points: list[Point]
    y: float
    for (source, target), transitions in pairs.items():
        if source == target:
            continue
        if target == _BESIDE:
            y = tops[source] + 28
            points = [(_RIGHT, y), (_SIDE_LEFT - 2, y)]
            _edge(canvas, transitions, points, (_RIGHT + 40, y - 12), 280, rise=1)
        elif source == _BESIDE:
            y = tops[target] + 56
            points = [(_SIDE_LEFT, y), (_RIGHT + 2, y)]
            _edge(canvas, transitions, points, (_SIDE_LEFT - 14, y + 12), 270, kind="end")
        elif tops[target] - tops[source] == _PITCH:
            x, y = middle, tops[source] + _HEIGHT
            points = [(x, y), (x, tops[target] - 2)]
            room = 130 if (target, _BESIDE) in pairs else _SIDE_LEFT - x
            _edge(canvas, transitions, points, (x + 34, y + 73), room, rise=0.5)
        elif tops[source] - tops[target] == _PITCH:
            x, y = middle - 80, tops[source]
            points = [(x, y), (x, tops[target] + _HEIGHT + 2)]
            _edge(canvas, transitions, points, (x - 34, y - 96), 200, rise=0.5, kind="end")
        else:
            skips.append(transitions)
    _round_the_side(canvas, skips, tops)
    return canvas.finish(_SIDE_RIGHT + 24, max(tops.values()) + _HEIGHT + 40)


def _round_the_side(canvas: Canvas, skips: list[list[Transition]], tops: dict[str, int]) -> None:
    """The longest arrow takes the outermost lane, and the outermost place on each state."""
    skips.sort(key=lambda edge: -abs(tops[edge[0].source] - tops[edge[0].target]))
    used = dict.fromkeys(tops, 0)
    ends = [state for edge in skips for state in (edge[0].source, edge[0].target)]

    def port(state: str, other: str) -> float:
        step = min(30, (_HEIGHT - 24) / max(1, ends.count(state) - 1))
        inset = 12 + step * used[state]
        used[state] += 1
        return tops[state] + (inset if tops[other] > tops[state] else _HEIGHT - inset)

    for lane, transitions in enumerate(skips):
        source, target = transitions[0].source, transitions[0].target
        x, start, end = 20 + 14 * lane, port(source, target), port(target, source)
        points = [(_LEFT, start), (x, start), (x, end), (_LEFT - 2, end)]
        # Several arrows meet at the first state, so each is labelled at its lower end.
        place, rise = ((_LEFT - 10, start - 12), 1) if start > end else ((_LEFT - 10, end + 8), 0)
        _edge(canvas, transitions, points, place, _LEFT - x - 24, rise=rise, kind="end")


def _edge(
    canvas: Canvas,
    transitions: list[Transition],
    points: Sequence[Point],
    place: Point,
    width: float,
    *,
    rise: float = 0,
    kind: str = "",
) -> None:
    """`rise` is how much of the label stands above `place`."""
    reasons = causes(transitions)
    bullet = "• " if len(reasons) > 1 else ""
    lines = [line for reason in reasons for line in wrap(bullet + reason, width)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"… ({len(transitions)} transitions in all)"]
    (x1, y1), (x2, y2) = points[:2]
    with canvas.showing(transitions, f"{transitions[0].source} to {transitions[0].target}") as load:
        canvas.arrow(points, load)
        canvas.text(place[0], place[1] - rise * LINE * len(lines), lines, kind)
        canvas.badge((x1 + x2) / 2, (y1 + y2) / 2, load)


def _state(canvas: Canvas, graph: Graph, state: str, corner: Point, opposite: Point) -> None:
    (left, top), (right, bottom) = corner, opposite
    inner = graph.between().get((state, state), [])
    x, name = (left + right) / 2, wrap(graph.states[state], right - left - 30)
    with canvas.showing(inner, f"Inside {state}"):
        canvas.box(left, top, right - left, bottom - top, "state")
        y = canvas.text(x, (top + bottom - LINE * len(name)) / 2 - 20, name, "name middle")
        canvas.text(x, y + 4, [state, f"{len(inner)} inner transitions"], "soft middle")
