"""Holidays by name: each is a day, a period, or only a word such as the city of Natal."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from orchestrator.understanding.rules import calendar
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Span
from orchestrator.understanding.rules.periods import period_text, stated_year
from states.slots import Ask, Why

HOLIDAY_ENDINGS = frozenset(name.split()[-1] for name in calendar.HOLIDAYS)
_MOST_WORDS = max(name.count(" ") for name in calendar.HOLIDAYS) + 1
_ARTICLES = frozenset({"no", "o", "dia", "feriado", "proximo"})
_LEADS = _ARTICLES | {"na", "a", "de", "do", "da", "para", "proxima"}


class Period(NamedTuple):
    text: str


_Found = tuple[Span, date | Why | Period]


def read_holidays(draft: Draft, explicit: bool) -> Iterator[_Found]:
    """Beside an `explicit` day, a holiday only describes it."""
    message = draft.message
    for end in range(len(message.words), 0, -1):
        if message.words[end - 1] not in HOLIDAY_ENDINGS or not message.is_free(end - 1):
            continue
        for start in range(max(0, end - _MOST_WORDS), end):
            if (name := " ".join(message.words[start:end])) in calendar.HOLIDAYS:
                if found := _holiday(draft, name, Span(start, end), explicit):
                    yield found
                break


def _holiday(draft: Draft, name: str, span: Span, explicit: bool) -> _Found | None:
    message, asked = draft.message, Ask.START_DATE in draft.asks
    first, end = span
    while first > max(0, span.start - 4) and message.word(first - 1) in _LEADS:
        first -= 1
    lead = message.words[first : span.start]
    around = message.before(span.start, "dates.around")
    if name == "natal" and _ARTICLES.isdisjoint(lead):
        alone = asked and Ask.DESTINATION not in draft.asks and not explicit
        if not alone and not around:
            return None  # the city
    if not (asked or around) and lead[-1:] in (["de"], ["do"], ["da"]) and "dia" not in lead:
        return None  # "ceia de réveillon" is what is wanted, not when
    year = message.at(end, "dates.year")
    offset = message.before(span.start, "dates.offset")
    vague = around if not offset else None
    whole = Span(min(first, vague.start) if vague else first, year.end if year else end)
    message.take(*whole)
    if explicit:
        return None
    # "Paris no réveillon" does not say on which day the trip starts.
    if vague or not (asked or offset or name.startswith("dia") or "dia" in lead):
        return whole, Period(period_text(message.typed(*whole)))
    stated = stated_year(year.match[0] if year else None, draft.today)
    day = calendar.holiday(name, stated or draft.today.year)
    if day < draft.today and not stated:
        day = calendar.holiday(name, draft.today.year + 1)
    return whole, Why.PAST if day < draft.today else day
