"""The ways of naming a day. Dates are day first, and resolve to their next occurrence."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from orchestrator.text import fold
from orchestrator.understanding.parts import Mark
from orchestrator.understanding.rules import calendar
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.holidays import HOLIDAY_ENDINGS, Period, read_holidays
from orchestrator.understanding.rules.message import Hit, Message
from orchestrator.understanding.rules.numbers import number
from orchestrator.understanding.rules.periods import (
    MONTH_WORDS,
    is_next,
    month_number,
    odd_month,
    period_text,
    stated_year,
    year_of,
)
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import word_set
from states.slots import Ask, Why

_WEEKDAYS = ["seg", "ter", "qua", "qui", "sex", "sab", "dom"]
_NEAR_DAYS = {
    "hoje": 0,
    "esta noite": 0,
    "amanha": 1,
    "proximo dia": 1,
    "dia seguinte": 1,
    "depois de amanha": 2,
}
_TIME_WORDS = word_set("time_words") | MONTH_WORDS
_WEEKDAY_WORDS = word_set("weekdays")
_LOOSE = ("odd_month", "unspaced", "padded", "amended_day", "bare_day")
_DIGIT = re.compile("[0-9]")

Day = date | Why


class Mention(NamedTuple):
    start: int
    end: int
    day: Day
    returns: bool = False
    guessed: bool = False  # the words leave room for another day


def may_name_a_time(message: Message) -> bool:
    words = message.vocabulary
    cues = (_TIME_WORDS, _WEEKDAY_WORDS, HOLIDAY_ENDINGS)
    return not all(map(words.isdisjoint, cues)) or _DIGIT.search(message.line) is not None


class DayFinder:
    """Tries each way of naming a day, the most explicit first."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._message = draft.message
        self._today = draft.today
        self._asked = Ask.START_DATE in draft.asks
        self._found: list[Mention] = []
        self._guessed = False
        self.period: str | None = None
        self.last_day: date | None = None  # of a range

    def find(self) -> list[Mention]:
        words = self._message.vocabulary
        digits = _DIGIT.search(self._message.line) is not None
        named = not words.isdisjoint(MONTH_WORDS) or "mes" in words
        weekdays = not words.isdisjoint(_WEEKDAY_WORDS) or "a" in words
        if named:
            self._each("nth_weekday", self._nth_weekday)
        if digits:
            self._each("year_first", self._day_and_month)
            self._each("year_and_day", self._day_and_month)
            self._each("range", self._range)
        if named:
            self._each("named", self._day_and_month)
        if digits:
            self._each("slashed", self._day_and_month)
        if named:
            self._each("month_first", self._month_first)
        if digits:
            self._each("dashed", self._dashed)
            self._each("spaced", self._day_and_month)
            self._each("odd_month", self._odd_month)
        if digits and self._asked:
            self._each("unspaced", self._day_and_month)
            self._each("padded", self._day_and_month)
        if named:
            self._amend_months()
        explicit = bool(self._found)
        if not words.isdisjoint(HOLIDAY_ENDINGS):
            self._holidays(explicit)
        if weekdays and not explicit:
            self._each("weekday_alone", self._weekday_of_a_week)
        self._periods()
        if digits or "primeiro" in words:
            if weekdays:
                self._each("weekday_and_day", self._weekday_and_day)
            self._each("day_alone", self._day_alone)
            if self._found:
                self._each("amended_day", self._amended_day)
        self._each("from_a_day", self._from_now)
        self._each("from_now", self._from_now)
        self._each("near_day", self._near_day)
        if weekdays:
            self._each("weekday_alone", self._weekday_alone)
        if digits and self._found:
            self._each("day_of_return", self._day_alone)
        if digits and self._asked and not self._found:
            self._each("bare_day", self._bare_day)
        self._share_the_year()
        return self._found

    def _each(self, name: str, resolve: Callable[[Hit], Day | None]) -> None:
        for hit in self._message.find(f"dates.{name}"):
            self._guessed = name in _LOOSE
            if (day := resolve(hit)) is not None:
                self._found.append(Mention(hit.start, hit.end, day, guessed=self._guessed))
                self._message.take(hit.start, hit.end)

    def _share_the_year(self) -> None:
        """In "de 28/02 a 05/03/2029", the year is that of both days."""
        if len(self._found) != 2:
            return
        first, last = sorted(self._found)
        years = [re.search(r"20\d\d", self._message.typed(m.start, m.end)) for m in (first, last)]
        if (
            isinstance(first.day, date)
            and years[1]
            and not years[0]
            and last.start - first.end <= 4
        ):
            year = int(years[1][0])
            if isinstance(last.day, date):
                year -= (first.day.month, first.day.day) > (last.day.month, last.day.day)
            day = calendar.exact(first.day.day, first.day.month, year, self._today)
            self._found = [first._replace(day=day), last]

    def _year(self, words: str | None) -> int | None:
        return stated_year(words, self._today)

    def _month(self, words: str, year: str | None) -> tuple[int, int | None]:
        if words.isdigit():
            return int(words), self._year(year)
        if "mes" in words.split():
            month = self._today + relativedelta(months=is_next(words))
            return month.month, month.year
        return month_number(words), self._year(year)

    def _resolve(self, day: int, month: int, year: int | None) -> Day:
        if year is not None:
            return calendar.exact(day, month, year, self._today)
        soonest, year = calendar.next_day(day, month, self._today), self._year_in_mind()
        if year and isinstance(soonest, date) and soonest.year < year:
            self._guessed = True
            return calendar.exact(day, month, year, self._today)
        return soonest

    def _year_in_mind(self) -> int | None:
        """A year that the customer gave apart from the day: "ano que vem", then "10 de maio"."""
        known = self._draft.known
        if self._message.says("dates.this_year"):
            return None
        if known.start_date and known.start_date > self._today + relativedelta(years=1):
            return known.start_date.year
        return year_of(self._message.whole, self._today) or year_of(known.period or "", self._today)

    def _day_and_month(self, hit: Hit) -> Day | None:
        match = hit.match
        if (
            match["day"] == "um"
            and "dia um" not in match[0]
            and not (self._asked and "um de" in match[0])
        ):
            return None
        return self._resolve(number(match["day"]), *self._month(match["month"], match["year"]))

    def _odd_month(self, hit: Hit) -> Day | None:
        match = hit.match
        month = odd_month(match["month"])
        if not month or not (self._asked or "dia" in match[0] or match["year"]):
            return None
        return self._resolve(number(match["day"]), month, self._year(match["year"]))

    def _amend_months(self) -> None:
        """In "15 de fevereiro, digo, de março" only the month is taken back."""
        for at, (start, end, day, *_) in enumerate(self._found):
            hit = self._message.at(end, "dates.amended_month")
            if hit and isinstance(day, date):
                month = self._month(hit.match["month"], None)
                self._found[at] = Mention(start, hit.end, self._resolve(day.day, *month))
                self._message.take(hit.start, hit.end)

    def _dashed(self, hit: Hit) -> Day | None:
        sure = self._asked or hit.match["year"] or "dia" in hit.match[0]
        return self._day_and_month(hit) if sure else None

    def _month_first(self, hit: Hit) -> Day | None:
        # In "em maio, 2" the number may well be the party.
        loose = " , " in hit.match[0] and "dia" not in hit.match[0] and not hit.match["year"]
        short = len(hit.match["month"]) == 3 and not hit.match["year"] and not self._asked
        return None if loose or short else self._day_and_month(hit)

    def _range(self, hit: Hit) -> Day | None:
        match = hit.match
        if match["link"] == "ou":
            return Why.AMBIGUOUS
        if match["link"] in ("e", "para", "-") and not (
            self._asked
            or "dia" in match[0]
            or self._message.word(hit.start - 1) in ("entre", "de", ",")
        ):
            return None
        first, last = number(match["day"]), int(match["last"])
        if self._message.before(hit.start, "dates.moving"):
            first = last
        month, year = self._month(match["month"] or match["digits"], match["year"])
        if first <= last:
            start = self._resolve(first, month, year)
            if isinstance(start, date) and first < last:
                end = calendar.exact(last, month, start.year, self._today)
                self.last_day = end if isinstance(end, date) else None
            return start
        end = self._resolve(last, month, year)  # "de 28 a 3 de maio" starts in April
        if isinstance(end, Why):
            return end
        self.last_day, before = end, end - relativedelta(months=1)
        return calendar.exact(first, before.month, before.year, self._today)

    def _nth_weekday(self, hit: Hit) -> Day:
        match = hit.match
        nth = -1 if match["nth"].startswith("ultim") else number(match["nth"])
        month, year = self._month(match["month"], match["year"])
        for candidate in [year] if year else [self._today.year, self._today.year + 1]:
            if match["weekday"] == "dia":
                day = date(candidate, month, 1) + relativedelta(day=nth if nth > 0 else 31)
            else:
                day = calendar.nth_weekday(nth, _weekday(match["weekday"]), month, candidate)
            if day >= self._today:
                return day if day.month == month else Why.INVALID
        return Why.PAST

    def _holidays(self, explicit: bool) -> None:
        for span, when in read_holidays(self._draft, explicit):
            if isinstance(when, Period):
                self.period = when.text
            else:
                self._found.append(Mention(span.start, span.end, when))

    def _periods(self) -> None:
        message = self._message
        for hit in message.find("dates.period"):
            bare = hit.end - hit.start == 1
            if bare and message.plain[hit.start] == "marco" and message.is_word(hit.end):
                continue  # "Marco Zero"
            if message.word(hit.start - 1) in ("rio", "sao") and message.word(hit.start) != "em":
                continue  # "Rio de Janeiro", "São Marco"
            if not message.before(hit.start, "dates.returning"):
                # In a correction the last one stands, and a month says more than a holiday.
                month = not MONTH_WORDS.isdisjoint(message.words[hit.start : hit.end])
                vaguer = month and MONTH_WORDS.isdisjoint(fold(self.period or "").split())
                earlier = None if self._draft.corrects or vaguer else self.period
                self.period = earlier or period_text(message.typed(hit.start, hit.end))
            message.take(hit.start, hit.end)
        names_a_month = not MONTH_WORDS.isdisjoint(fold(self.period or "").split()[-1:])
        if names_a_month and (year := self._year_in_mind()):
            self.period = f"{self.period} de {year}"

    def _weekday_and_day(self, hit: Hit) -> Day | None:
        if self._month_in_mind():
            return self._day_alone(hit)
        wanted = _weekday(hit.match["weekday"])
        days = calendar.days_numbered(int(hit.match["day"]), self._today)
        return next((day for day in days if day.weekday() == wanted), Why.INVALID)

    def _month_in_mind(self) -> tuple[int, int | None] | Why | None:
        """The month that a day alone belongs to: this message's, or the one said before."""
        for mention in reversed(self._found[-1:]):
            if isinstance(mention.day, date):
                return mention.day.month, mention.day.year
        for hit in self._message.take_all("dates.months_ahead"):
            ahead = self._today + relativedelta(months=number(hit.match["count"]))
            return ahead.month, ahead.year
        known = self._draft.known
        if not self.period and known.start_date:
            return known.start_date.month, known.start_date.year
        words = re.findall(r"\w+", fold(self.period or known.period or ""))
        months = [word for word in words if word in MONTH_WORDS]
        years = [word for word in words if re.fullmatch(r"20\d\d", word)]
        text = " ".join(words)
        if len(months) == 1:
            relative = text if "ano" in words else None
            return self._month(months[0], years[0] if years else relative)
        if "mes" in words and not months and not years:
            return self._month(text, None)
        return Why.AMBIGUOUS if words and "semana" not in words else None

    def _day_alone(self, hit: Hit) -> Day:
        day = number(hit.match["day"])
        unknown = self._message.at(hit.end, "dates.unknown_month")
        if unknown and unknown.match["word"] not in KNOWN:
            return Why.INVALID
        month = self._month_in_mind()
        if isinstance(month, Why):
            return month
        if month:
            return self._resolve(day, *month)
        self._guessed = True
        return next(calendar.days_numbered(day, self._today), Why.INVALID)

    def _amended_day(self, hit: Hit) -> Day | None:
        amends = self._message.before(hit.start, "dates.correcting")
        follows = amends and any(0 <= amends.start - each.end <= 3 for each in self._found)
        return self._day_alone(hit) if follows else None

    def _bare_day(self, hit: Hit) -> Day | None:
        """A number alone may be the party, too."""
        draft = self._draft
        marked = draft.chance_of(Mark.DATE, hit.start, hit.end) > 0
        return self._day_alone(hit) if marked or draft.due == {Ask.START_DATE} else None

    def _from_now(self, hit: Hit) -> Day | None:
        groups = hit.match.groupdict()
        if self._found or (groups.get("lead") == "em" and not self._sets_out(hit)):
            return None  # "Roma em 3 dias" is how long the tour takes
        count, unit = number(groups["count"]), groups["unit"]
        if unit.startswith(("mes", "ano")):
            return self._today + relativedelta(months=count * (12 if unit[0] == "a" else 1))
        days = count * (7 if unit[0] == "s" else 1) + (groups.get("base") == "amanha")
        return self._today + timedelta(days=days)

    def _sets_out(self, hit: Hit) -> bool:
        return self._asked or self._message.before(hit.start, "dates.setting_out") is not None

    def _near_day(self, hit: Hit) -> Day | None:
        words = hit.match[0].strip().removeprefix("dia depois").strip()
        days = _NEAR_DAYS.get("depois " + words if words.startswith("de ") else words)
        if days is None:
            return Why.PAST if self._asked and not self._found else None
        if words == "hoje" and not self._asked and not self._message.says("dates.today_as_a_date"):
            return None
        if self._message.at(hit.end, "dates.days_hence"):
            return Why.AMBIGUOUS  # "de hoje a oito" is a week to some and eight days to others
        amends = self._draft.corrects or self._message.before(hit.start, "dates.correcting")
        if self._found and not amends and self._message.word(hit.end) != "ate":
            self._message.take(hit.start, hit.end)
            return None
        return self._today + timedelta(days=days)

    def _weekday_of_a_week(self, hit: Hit) -> Day | None:
        week = hit.match["week"] or hit.match["tail"] or ""
        if "semana" not in week or "passada" in week:
            return None
        days = _weekday(hit.match["weekday"]) - self._today.weekday() + 7 * is_next(week)
        return Why.PAST if days < 0 else self._today + timedelta(days=days)

    def _weekday_alone(self, hit: Hit) -> Day | None:
        message, match = self._message, hit.match
        lead, tail = match["lead"] or "", match["tail"] or ""
        if not tail and message.at(hit.end, "dates.not_a_weekday"):
            return None
        unsure = len(match["weekday"]) <= 3 or not (lead or tail or "feira" in match[0])
        if not self._asked and unsure and match["weekday"] not in ("sabado", "domingo"):
            return None
        goes_on = message.is_word(hit.end) or message.word(hit.end).isdigit()
        if match["weekday"][0].isdigit() and goes_on and not tail:
            return None  # "2 a 3 dias"
        if message.word(hit.start - 1) == "santo":
            return None
        if self.period or (self._found and not self._draft.corrects):
            message.take(hit.start, hit.end)
            return None
        if "ultim" in lead or "passad" in tail:
            return Why.PAST if self._asked else None
        return calendar.next_weekday(_weekday(match["weekday"]), self._today)


def _weekday(words: str) -> int:
    return int(words[0]) - 2 if words[0].isdigit() else _WEEKDAYS.index(words[:3])
