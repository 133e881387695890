"""Which header holds which field."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from orchestrator.text import fold

_LONGEST_HEADER = 120


def spaced(header: str) -> str:
    """Folded, with camelCase and snake_case as separate words."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header))


def plain_header(header: str) -> str:
    """The words outside brackets."""
    return " ".join(re.findall(r"[a-z0-9]+", spaced(re.sub(r"\(.*\)|\[.*\]", "", header))))


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of one kind of file."""

    headers: Mapping[str, Sequence[str]]  # for each field, patterns for its header, best first
    required: Sequence[Sequence[str]]  # one field of each group
    plain: Callable[[str], str] = plain_header  # a header as the patterns see it
    lenient: Collection[str] = ()  # of two columns for such a field, the first is read
    nests: Callable[[str], bool] | None = None  # whether a header may stand under a wider one
    amounts: Collection[str] = ()  # fields in which a comma may mark the cents
    numbers: Collection[str] = ()  # fields that may hold a bare number

    @cached_property
    def _patterns(self) -> list[tuple[str, int, re.Pattern[str]]]:
        return [
            (name, rank, re.compile(pattern))
            for name, patterns in self.headers.items()
            for rank, pattern in enumerate(patterns)
        ]

    def claim(self, header: str) -> tuple[str, int] | None:
        """The first field that the header can hold, and its pattern's rank."""
        if len(header) > _LONGEST_HEADER:
            return None
        text = self.plain(header)
        fits = ((name, rank) for name, rank, pattern in self._patterns if pattern.fullmatch(text))
        return next(fits, None)

    def fields(self, headers: Iterable[str]) -> set[str]:
        return {claim[0] for claim in map(self.claim, headers) if claim}

    def missing(self, fields: Iterable[str]) -> list[str]:
        present = set(fields)
        return [" or ".join(group) for group in self.required if present.isdisjoint(group)]


@lru_cache(maxsize=1024)
def candidates(layout: Layout, headers: tuple[str, ...]) -> dict[str, list[str]]:
    """The headers that fit each field best."""
    ranked: dict[str, dict[int, list[str]]] = {name: {} for name in layout.headers}
    for header in headers:
        if claim := layout.claim(header):
            ranked[claim[0]].setdefault(claim[1], []).append(header)
    return {name: ranks[min(ranks)] for name, ranks in ranked.items() if ranks}


@lru_cache(maxsize=1024)
def columns(layout: Layout, headers: tuple[str, ...]) -> dict[str, str]:
    """The header that holds each field."""
    found = candidates(layout, headers)
    for name, hits in found.items():
        if len(hits) > 1 and (name not in layout.lenient or hits[0] in hits[1:]):
            raise ValueError(f"columns {hits[0]!r} and {hits[1]!r} both look like {name}")
    return {name: hits[0] for name, hits in found.items()}
