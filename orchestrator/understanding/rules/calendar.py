"""Arithmetic on days: the next occurrence of a day, a weekday or a holiday."""

from collections.abc import Iterator
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from orchestrator.understanding.rules.vocabulary import table
from states.slots import Why

_YEARS_AHEAD = 15  # a later year is a slip of the finger
HOLIDAYS: dict[str, dict[str, int]] = table("holidays")


def exact(day: int, month: int, year: int, today: date) -> date | Why:
    try:
        found = date(year, month, day)
    except ValueError:
        return Why.INVALID
    if year > today.year + _YEARS_AHEAD:
        return Why.INVALID
    return Why.PAST if found < today else found


def next_day(day: int, month: int, today: date) -> date | Why:
    for year in range(today.year, today.year + 9):  # leap days can be eight years apart
        if isinstance(found := exact(day, month, year, today), date):
            return found
    return Why.INVALID


def days_numbered(day: int, today: date) -> Iterator[date]:
    """That day in each of the coming months that has it."""
    for ahead in range(24):
        years, month = divmod(today.month - 1 + ahead, 12)
        if isinstance(found := exact(day, month + 1, today.year + years, today), date):
            yield found


def next_weekday(number: int, today: date) -> date:
    return today + timedelta(days=(number - today.weekday() - 1) % 7 + 1)


def nth_weekday(nth: int, number: int, month: int, year: int) -> date:
    """`nth` is -1 for the month's last."""
    return date(year, month, 1) + relativedelta(
        day=1 if nth > 0 else 31, weekday=weekday(number, nth)
    )


def holiday(name: str, year: int) -> date:
    rule = HOLIDAYS[name]
    if "day" in rule:
        return date(year, rule["month"], rule["day"])
    if "nth" in rule:
        day = nth_weekday(rule["nth"], rule["weekday"], rule["month"], year)
    else:
        day = easter(year)
    return day + timedelta(days=rule.get("after", 0))
