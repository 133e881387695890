"""Which of the days in a message is the one on which the trip starts."""

from datetime import date, timedelta
from itertools import pairwise

from orchestrator.understanding.rules.calendar import exact
from orchestrator.understanding.rules.days import Day, DayFinder, Mention, may_name_a_time
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.numbers import number
from states.slots import Ask, Why

_BESIDE_A_DATE = frozenset((".", ",", "e", "no", "em", "para", "o", "ah"))


def read_dates(draft: Draft) -> list[Mention]:
    """Give the start date or the period, and return every day of the trip that is mentioned."""
    message = draft.message
    if not may_name_a_time(message):
        return []
    finder = DayFinder(draft)
    found = sorted(finder.find())
    mentions = [m for each in found if (m := _in_context(draft, each))]
    message.take_all("dates.duration")
    starts = [mention for mention in mentions if not mention.returns]
    due = Ask.START_DATE in draft.asks
    beside_an_answer = bool(draft.values) and not draft.known.start_date
    if draft.known.start_date and starts and not due:
        draft.corrects |= len(mentions) < len(found) and message.says("dates.not_this_but")
    on_the_way = message.says("trip.heading_for") and not message.says("trip.flights_or_lodging")
    told = on_the_way or (len(starts) == 1 and _is_all_that_is_said(message, starts[0]))
    may_change = due or draft.browsing or draft.corrects or beside_an_answer
    if starts and (may_change or told or message.before(starts[0].start, "trip.setting_out")):
        draft.give("start_date", _choose(draft, starts))
        if due:
            message.take_all("dates.travel_verb")
    elif finder.period and may_change and not starts:
        draft.give("period", finder.period)
        if due:
            draft.give("start_date", Why.NEEDS_DAY)
    return mentions


def _is_all_that_is_said(message: Message, mention: Mention) -> bool:
    """A day and its month, alone, can only be the trip's, whatever was asked."""
    rest = message.words[: mention.start] + message.words[mention.end :]
    dated = message.within(mention.start, mention.end, "dates.with_a_month")
    return dated is not None and _BESIDE_A_DATE.issuperset(rest)


def _in_context(draft: Draft, mention: Mention) -> Mention | None:
    message = draft.message
    start = mention.start
    if denial := message.before(start, "dates.denied"):
        message.take(denial.start, start)
    if denial or message.before(start, "dates.other_event"):
        return None
    if message.words[start].isdigit() and message.before(start, "dates.street"):
        return None  # "avenida 9 de Julho"
    if message.at(start, "dates.measure"):
        return None
    back = message.before(start, "dates.returning")
    if back and not message.before(start, "dates.not_returning"):
        message.take(back.start, start)
        return mention._replace(returns=True)
    offset = message.before(start, "dates.offset")
    if offset and isinstance(mention.day, date):
        days = number(offset.match["count"]) * (7 if offset.match["unit"][0] == "s" else 1)
        message.take(offset.start, start)
        shift = timedelta(days=-days if offset.match["way"] == "antes" else days)
        return mention._replace(day=mention.day + shift)
    if message.before(start, "dates.not_the_day"):
        return mention._replace(day=Why.AMBIGUOUS)
    if lead := message.before(start, "dates.approximately"):
        message.take(lead.start, start)
    return mention


def _is_taken_back(message: Message, mention: Mention, after: Span) -> bool:
    denied = message.word(mention.end) == "nao" and not message.is_word(mention.end + 1)
    return bool(
        denied
        or message.before(mention.start, "trip.moving")
        or message.before(mention.start, "dates.old_plan")
        or message.within(*after, "intents.self_correction")
        or message.within(*after, "dates.new_plan")
    )


def _is_only_the_occasion(message: Message, first: Mention, second: Mention) -> bool:
    """In "o casamento é dia 15, chegamos dia 13" the trip starts on the second day named."""
    if not message.before(second.start, "dates.leaving"):
        return False
    return bool(message.before(first.start, "dates.occasion")) and not message.before(
        first.start, "dates.leaving"
    )


def _choose(draft: Draft, starts: list[Mention]) -> Day:
    """The first day, unless the customer takes it back, offers two or ends on an impossible one."""
    message = draft.message
    chosen = starts[0]
    for previous, mention in pairwise(starts):
        between = Span(previous.end, max(previous.end, mention.start))
        if _is_taken_back(message, previous, between) or (
            chosen is previous and _is_only_the_occasion(message, previous, mention)
        ):
            chosen = mention
        elif "ou" in message.words[slice(*between)] and mention.day != chosen.day:
            return Why.AMBIGUOUS
    day = chosen.day
    return day if isinstance(day, Why) else exact(day.day, day.month, day.year, draft.today)
