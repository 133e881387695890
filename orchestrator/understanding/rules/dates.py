"""Which of the days in a message is the one on which the trip starts, and which its last."""

from contextlib import suppress
from datetime import date, timedelta

from orchestrator.text import fold
from orchestrator.understanding.parts import LIKELY, SURE, Mark
from orchestrator.understanding.rules.calendar import exact
from orchestrator.understanding.rules.days import DayFinder, Mention, may_name_a_time
from orchestrator.understanding.rules.draft import Candidate, Draft
from orchestrator.understanding.rules.numbers import number
from orchestrator.understanding.rules.periods import MONTHS
from states.slots import Ask, Why

_UNTIL = frozenset(("a", "ao", "ate", "-", "e", "o", "dia"))


def read_dates(draft: Draft) -> list[Mention]:
    """Give the trip's dates or its period, and return every day that is mentioned."""
    marks = draft.marked(Mark.DATE)
    mentions: list[Mention] = []
    if may_name_a_time(draft.message):
        finder = DayFinder(draft)
        found = [_in_context(draft, mention) for mention in sorted(finder.find())]
        mentions = _with_ranges(draft, [mention for mention in found if mention])
        draft.message.take_all("dates.duration")
        starts = [mention for mention in mentions if not mention.returns]
        for mention in [each for each in starts if _is_only_the_transfers(draft, each, starts)]:
            draft.give("outbound_date", mention.day if isinstance(mention.day, date) else None)
            starts.remove(mention)
        _give_the_start(draft, starts, ranged=finder.last_day is not None)
        if finder.period and not mentions and (marks or Ask.START_DATE in draft.asks):
            draft.give("period", finder.period)
        ends = [mention.day for mention in mentions if mention.returns]
        _give_the_end(draft, ends[-1] if ends else finder.last_day)
    for marked in draft.marked(Mark.DATE) if "start_date" in draft.values else ():
        if any(word.isdecimal() for word in draft.message.words[marked.start : marked.end]):
            draft.unsure.add("start_date")  # another day, which the parser could not read
            draft.message.take(marked.start, marked.end)
    for marked in draft.marked(Mark.END):  # "volta 16" is no party of 16
        draft.message.take(marked.start, marked.end)
    if (start := draft.values.get("start_date")) and not _agrees(draft, start):
        draft.unsure.add("start_date")
    if marks and marks[-1].means:
        _take_what_was_worked_out(draft, marks[-1].means)
    if "period" in draft.values and Ask.START_DATE in draft.due:
        draft.give("start_date", None if "start_date" in draft.values else Why.NEEDS_DAY)
    return mentions


def _agrees(draft: Draft, start: date) -> bool:
    """Whether the day is plainly in the period that was named before, and is no mere window."""
    period = "" if draft.known.start_date else fold(draft.known.period or "")
    in_it = not period or MONTHS[start.month - 1] in period.split()
    return in_it and not draft.message.says("dates.a_window")


def _in_context(draft: Draft, mention: Mention) -> Mention | None:
    message, start = draft.message, mention.start
    if message.words[start].isdigit() and message.before(start, "dates.street"):
        return None  # "avenida 9 de Julho"
    told_of = message.words[start] != "," and message.before(start, "dates.other_event")
    if told_of or message.at(start, "dates.measure"):
        return None
    back = message.before(start, "dates.returning") or message.before(start, "dates.the_return")
    named_after = message.at(mention.end, "dates.is_the_return")
    if named_after or (back and not message.before(start, "dates.not_returning")):
        return mention._replace(returns=True)
    later = (hit for hit in message.find("dates.leaves_later") if hit.start > start)
    offset = message.before(start, "dates.offset") or next(later, None)
    if offset and isinstance(mention.day, date):
        days = number(offset.match["count"]) * (7 if offset.match["unit"][0] == "s" else 1)
        message.take(offset.start, offset.end)
        shift = timedelta(days=-days if offset.match["way"] == "antes" else days)
        return mention._replace(day=mention.day + shift, guessed=True)
    if message.before(start, "dates.not_the_day"):
        return mention._replace(day=Why.AMBIGUOUS)
    # With no word for a return, only a day after another can be one.
    follows = any(m.end <= start for m in draft.marks if m.mark is Mark.DATE)
    ends = draft.chance_of(Mark.END, start, mention.end) >= (LIKELY if follows else SURE)
    return mention._replace(returns=ends)


def _is_only_the_transfers(draft: Draft, mention: Mention, starts: list[Mention]) -> bool:
    """In a trip with tours, or with another first day, a transfer's day does not move the start."""
    named = "transfer" in draft.message.words[max(0, mention.start - 10) : mention.start]
    more = bool(draft.known.start_date and draft.request.chosen)
    return named and (more or (mention is not starts[0] and draft.known.start_date is not None))


def _with_ranges(draft: Draft, mentions: list[Mention]) -> list[Mention]:
    """The second day of "10/05 a 14/05" is the return; "dia 10 ou dia 11" names no day."""
    for at in range(1, len(mentions)):
        first, second = mentions[at - 1], mentions[at]
        between = draft.message.words[first.end : second.start]
        if between and _UNTIL.issuperset(between) and not draft.corrects:
            mentions[at] = second._replace(returns=True)
        elif between[:1] == ["ou"] and len(between) <= 3 and "melhor" not in between:
            mentions[at - 1] = first._replace(day=Why.AMBIGUOUS)
            mentions[at] = second._replace(day=Why.AMBIGUOUS)
    return mentions


def _give_the_start(draft: Draft, starts: list[Mention], *, ranged: bool) -> None:
    """The parser finds the days, and the reader's marks tell which is the trip's."""
    message = draft.message
    marked = [m for m in starts if draft.chance_of(Mark.DATE, m.start, m.end)]
    denied = [m for m in starts if message.before(m.start, "dates.denied")]
    spans = draft.known.start_date is None and ranged  # "de 3 a 12 de abril" is no birthday
    if not (marked or spans or draft.corrects or Ask.START_DATE in draft.asks):
        return
    elsewhere = any(m.mark is Mark.DATE for m in draft.marks)
    candidates = []
    marked.sort(key=lambda m: draft.chance_of(Mark.DATE, m.start, m.end) < SURE)
    for mention in starts if draft.corrects else marked or starts:
        day = mention.day
        if isinstance(day, date):
            day = exact(day.day, day.month, day.year, draft.today)
        expected = mention in marked or (Ask.START_DATE in draft.due and not elsewhere)
        alone = draft.corrects or all(other.day == mention.day for other in starts)
        sure = expected and alone and not mention.guessed and mention not in denied
        sure = sure and draft.tells(mention.start) >= SURE and not _has_more_to_it(draft, mention)
        candidates.append(Candidate(day, mention.start, mention.end, sure))
    if len(denied) < len(starts):
        candidates = [c for c in candidates if all(c.start != m.start for m in denied)]
    draft.settle("start_date", candidates)


def _has_more_to_it(draft: Draft, mention: Mention) -> bool:
    """In "na véspera do dia 10" the parser has read only some of the words that name the day."""
    message = draft.message
    marks = (m for m in draft.marks if m.mark is Mark.DATE)
    around = [m for m in marks if m.start < mention.end and mention.start < m.end]
    unread = any(m.start <= at < m.end for m in around for at in message.unread())
    return unread or message.before(mention.start, "dates.shifted") is not None


def _give_the_end(draft: Draft, day: date | Why | None) -> None:
    start = draft.values.get("start_date") or draft.known.start_date
    if draft.message.says("dates.a_window"):
        return  # its last day is the latest start
    if isinstance(day, date) and start and start <= day <= start + timedelta(days=180):
        draft.give("end_date", day, sure="start_date" not in draft.unsure)


def _take_what_was_worked_out(draft: Draft, means: str) -> None:
    """A model's date stands where the parser has none, or no sure one."""
    found = draft.values.get("start_date")
    if found and "start_date" not in draft.unsure:
        draft.give("start_date", found, sure=found.isoformat() == means)
    elif "period" not in draft.values or found:
        with suppress(ValueError):
            day = date.fromisoformat(means)
            if isinstance(valid := exact(day.day, day.month, day.year, draft.today), date):
                draft.rejected = [fault for fault in draft.rejected if fault.slot != "start_date"]
                draft.give("start_date", valid, sure=False)
