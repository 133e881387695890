"""The pieces that both kinds of SVG picture are drawn with."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import NamedTuple

from orchestrator.diagram.graph import Transition
from orchestrator.packaged import read_text

STYLE = read_text(__package__, "diagram.css")
LINE = 16  # the height of a line of text
_CHARACTER = 6.3  # a generous average width, as no font can be measured here

Point = tuple[float, float]


class Load(NamedTuple):
    """The real traffic on some transitions."""

    conversations: int | None  # None for a state, whose link leads to its transitions
    share: float  # of all conversations
    link: str


Traffic = Callable[[Sequence[Transition]], Load]


def wrap(text: str, width: float) -> list[str]:
    return textwrap.wrap(text.replace("`", ""), int(width / _CHARACTER), break_on_hyphens=False)


def width_of(text: str) -> float:
    return len(text) * _CHARACTER


class Canvas:
    """With `traffic` the picture is for a page that has `STYLE`; without, it is a file."""

    def __init__(self, title: str, traffic: Traffic | None) -> None:
        self._title, self.traffic = title, traffic
        self._parts: list[str] = []

    def box(
        self, x: float, y: float, width: float, height: float, kind: str, *, behind: bool = False
    ) -> None:
        radius = height / 2 if kind in ("event", "badge") else 8
        size = f'width="{width:g}" height="{height:g}" rx="{radius:g}"'
        shape = f'<rect class="{kind}" x="{x:g}" y="{y:g}" {size}/>'
        self._parts.insert(0 if behind else len(self._parts), shape)

    def text(self, x: float, top: float, lines: Sequence[str], kind: str = "") -> float:
        """Returns where the lines end."""
        style = f' class="{kind}"' if kind else ""
        for line in lines:
            self._parts.append(f'<text{style} x="{x:g}" y="{top + 12:g}">{escape(line)}</text>')
            top += LINE
        return top

    def arrow(self, points: Sequence[Point], load: Load | None = None) -> None:
        path = "M" + "L".join(f"{x:g} {y:g}" for x, y in points)
        kind = "line idle" if load and not load.conversations else "line"
        weight = 1.5 + (3 * min(load.share, 1) if load else 0)
        self._parts.append(
            f'<path class="{kind}" d="{path}" stroke-width="{weight:.1f}" marker-end="url(#head)"/>'
        )

    def badge(self, x: float, y: float, load: Load | None) -> None:
        if load and load.conversations is not None:
            figure = f"{load.conversations:,}"
            width = 18 + 7 * len(figure)
            with self.group("traffic" if load.conversations else "traffic idle"):
                self.box(x - width / 2, y - 10, width, 20, "badge")
                self.text(x, y - 8, [figure], "figure middle")

    @contextmanager
    def group(self, kind: str) -> Iterator[None]:
        self._parts.append(f'<g class="{kind}">')
        yield
        self._parts.append("</g>")

    @contextmanager
    def showing(self, transitions: Sequence[Transition], label: str) -> Iterator[Load | None]:
        """What is drawn inside stands for these transitions, and links to their traffic."""
        load = self.traffic(transitions) if self.traffic and transitions else None
        if load:
            counted = load.conversations is not None
            name = escape(f"{label}: {load.conversations:,} conversations" if counted else label)
            self._parts.append(f'<a href="{escape(load.link)}" aria-label="{name}">')
        with self.group("shown"):
            ids = "\n".join(transition.id for transition in transitions)
            self._parts.append(f"<desc>{escape(ids)}</desc>")
            yield load
        if load:
            self._parts.append("</a>")

    def finish(self, width: float, height: float) -> str:
        self.box(0, 0, width, height, "paper", behind=True)
        size = f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="diagram" {size} role="group" '
            f'aria-label="{escape(self._title)}">',
            *(() if self.traffic else [f"<style>\n{STYLE}</style>"]),
            '<marker id="head" markerUnits="userSpaceOnUse" markerWidth="11" markerHeight="12" '
            'refX="9" refY="6" orient="auto"><path class="head" d="M0 0L11 6L0 12z"/></marker>',
            *self._parts,
            "</svg>\n",
        ]
        return "\n".join(lines)
