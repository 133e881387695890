"""Hiding personal details: what an exported fixture replaces, the console blanks out."""

from collections.abc import Iterable

from orchestrator.privacy.fakes import Fakes
from states.slots import Slots

HIDDEN = "•••"


class Masks(Fakes):
    """`strangers` are words that may be names. They are hidden unless ordinary, or in `keep`."""

    def __init__(
        self, people: Iterable[Slots], keep: Iterable[str] = (), strangers: Iterable[str] = ()
    ) -> None:
        people = list(people)
        # Health details are looked for as whole phrases, as a company's name is.
        needs = [Slots(company=person.special_needs) for person in people]
        super().__init__([*people, *needs], keep, strangers)

    def for_detail(self, kind: str, typed: str) -> str:
        return HIDDEN

    def for_phrase(self, kind: str, real: str) -> str:
        return HIDDEN

    def for_name(self, typed: str, in_name: bool) -> str:
        return HIDDEN
