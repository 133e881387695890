"""The place among a shop's categories and tags."""

import re
from collections.abc import Sequence

from orchestrator.catalog.places import gazetteer, parts, spelling

_STATED = re.compile(
    r"(?:^|> ?)(?:destinos?|destinations?|cidades?|city|local|location) ?[:>_] ?(.+)", re.IGNORECASE
)


def is_place(name: str) -> bool:
    keys = [spelling(part) for part in parts(name)]
    return any(key in gazetteer().named or key in gazetteer().towns for key in keys)


def sort_labels(categories: Sequence[str], tags: Sequence[str]) -> tuple[str, str]:
    """The destination and the type; either may be empty. A category is a path: "Rio > Barco"."""
    steps = [step.strip() for path in categories for step in reversed(path.split(">"))]
    stated = [found[1] for label in (*categories, *tags) if (found := _STATED.search(label))]
    places = [step.strip() for path in stated for step in reversed(path.split(">"))]
    places = places or _known_places(steps, tags)
    kinds = (
        step
        for step in steps
        if step not in places
        and not _STATED.match(f"{step}: x")
        and step.lower() not in ("uncategorized", "sem categoria")
    )
    return ", ".join(dict.fromkeys(places)), next(kinds, "")


def _known_places(steps: Sequence[str], tags: Sequence[str]) -> list[str]:
    known = gazetteer()
    named = {label: known.named.get(spelling(label)) for label in (*steps, *tags)}
    wide = [label for label, place in named.items() if place and place.wide]
    cities = {label: place for label, place in named.items() if place and not place.wide}
    towns = [label for label in named if label not in wide and spelling(label) in known.towns]
    # Surest first: as a tag, "Natal" may be Christmas and "Cachoeira" a waterfall.
    tiers = (
        [label for label in steps if label in cities],
        [label for label, place in cities.items() if not place.ambiguous],
        [label for label in towns if label in steps],
        list(cities),
        [label for label in towns if " " in label],
    )
    return next(filter(None, tiers), []) + wide
