"""The facts that Trip gives the model to write from, and the ways in which each may be spelled."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Self

from orchestrator.understanding.model.vocabulary import WRITING
from states.effects import WriteReply
from states.products import PAGE_SIZE, Product
from states.slots import Slots

MOST_PLACES = 6


@dataclass(frozen=True, slots=True)
class Supplied:
    """No price, link or identity is among these, so none can be in a text that passes."""

    found: bool
    message: str
    brand: str
    product: str
    places: tuple[str, ...]
    when: str
    party: str
    results: tuple[Product, ...]
    figures: tuple[str, ...]  # the date and the party, each number beside what it counts

    @classmethod
    def of(cls, request: WriteReply, brand: str) -> Self:
        trip, found = request.trip, request.situation == "found"
        dates = list(_spell_date(trip.start_date)) if trip.start_date else []
        if trip.period and not dates:
            dates = [trip.period, trip.period.partition(" ")[2]]
        counts = [spell_count(number, unit) for number, unit in _party(trip) if number]
        split = counts[1:] if trip.adults and trip.children else counts[:1]
        places = filter(None, (trip.destination, *trip.extra_destinations))
        return cls(
            found=found,
            message=request.text,
            brand=brand,
            product=trip.product or "",
            places=tuple(places)[:MOST_PLACES],
            when=dates[0] if dates else "",
            party=" e ".join(spellings[0] for spellings in split),
            # Alternatives are Trip's to offer.
            results=request.products[:PAGE_SIZE] if found else (),
            figures=(*dates, *(spelling for spellings in counts for spelling in spellings)),
        )


def spell_count(number: int, unit: str) -> list[str]:
    """Such as "2 pessoas" and "duas pessoas"."""
    numbers = [str(number), *WRITING["numbers"].get(str(number), "").split()]
    nouns = WRITING["units"][unit]["one" if number == 1 else "many"].split()
    return [f"{spelled} {noun}" for spelled in numbers for noun in nouns]


def _party(trip: Slots) -> list[tuple[int | None, str]]:
    return [(trip.travellers, "people"), (trip.adults, "adults"), (trip.children, "children")]


def _spell_date(day: date) -> Iterator[str]:
    month = WRITING["months"].split()[day.month - 1]
    for start in (f"{day.day} de {month}", f"{day:%d} de {month}", month):
        yield f"{start} de {day.year}"
        yield start
    yield f"{day:%d/%m/%Y}"
    yield f"{day:%d/%m}"
