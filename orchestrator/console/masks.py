"""Hiding personal details: what an exported fixture replaces, the console blanks out."""

import re
from collections.abc import Iterable

from orchestrator.replay.fakes import Fakes
from orchestrator.text import fold
from states.slots import Slots

HIDDEN = "•••"
PERSONAL_SLOTS = ("name", "email", "phone", "company", "cnpj", "special_needs", "booking_id")


class Masks(Fakes):
    """`strangers` are words that may be names. They are hidden unless ordinary, or in `keep`."""

    def __init__(
        self, people: Iterable[Slots], keep: Iterable[str] = (), strangers: Iterable[str] = ()
    ) -> None:
        people = list(people)
        # Health details are looked for as whole phrases, as a company's name is.
        needs = [Slots(company=person.special_needs) for person in people]
        places = (place or "" for p in people for place in (p.destination, *p.extra_destinations))
        super().__init__([*people, *needs], [*keep, *places])
        self._certain |= set(re.findall(r"[^\W\d_]{3,}", fold(" ".join(strangers)))) - self._keep

    def _detail(self, match: re.Match[str]) -> str:
        return match[0] if match.lastgroup == "kept" else HIDDEN

    def _name(self, typed: str, in_name: bool) -> str:
        return HIDDEN

    def _prose(self, text: str) -> str:
        folded = "".join(each if len(each := fold(c)) == 1 else c for c in text)
        edges = [0, *(edge for match in self._phrase.finditer(folded) for edge in match.span())]
        between = zip(edges[::2], [*edges[1::2], len(text)], strict=True)
        return HIDDEN.join(self._people(text[start:end]) for start, end in between)
