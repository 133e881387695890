"""The conditions in a message: "até 150 reais", "de manhã", "que aceite criança de 6 anos"."""

from collections.abc import Iterator
from decimal import Decimal

from orchestrator.catalog import traits
from orchestrator.understanding.rules.message import Hit, Message
from orchestrator.understanding.rules.money import CURRENCIES, figure_of
from states.conditions import Aspect, Bound, Condition

_ADULT = 18
_SMALLEST_PRICE = 10
_A_WHOLE_TRIP = 2000  # from here on, "orçamento de ..." is not for one tour
_BOUNDS = (Bound.AT_MOST, Bound.UNDER, Bound.AT_LEAST, Bound.OVER)
_ORDERS = ("cheapest", "dearest", "shortest", "longest")


def read_conditions(message: Message) -> list[Condition]:
    """Their words are taken from the message."""
    readers = (_ages, _durations, _prices, _order, _day_part, _weekday, _needs, _inclusions)
    return list(dict.fromkeys(each for read in readers for each in read(message)))


def read_lifted(message: Message) -> tuple[Aspect, ...]:
    """The aspects that a message gives up. Naming none, as in "mostra tudo", gives up all."""
    limits = [aspect for aspect in Aspect if aspect is not Aspect.ORDER]
    return tuple(a for a in limits if message.find(f"conditions.about_{a}")) or tuple(Aspect)


def _bound(message: Message, hit: Hit) -> Bound | None:
    """Also takes the words that say it."""
    for bound in _BOUNDS:
        if said := message.before(hit.start, f"conditions.{bound}"):
            message.take(said.start, said.end)
            return bound
    if message.at(hit.end, "conditions.or_more"):
        return Bound.AT_LEAST
    return Bound.AT_MOST if message.at(hit.end, "conditions.or_less") else None


def _ages(message: Message) -> Iterator[Condition]:
    ages = []
    for hit in message.find("conditions.age"):
        said = hit.match["years"] or hit.match["bare"] or hit.match["first"] or "0"
        if not message.at(hit.end, "conditions.anniversary"):
            ages.append(1 if said == "um" else int(said))
            ages += [int(message.words[hit.end - 2])] if hit.match["first"] else []
        message.take(hit.start, hit.end)
    ages = [age for age in ages if age < _ADULT] or [0] * len(
        message.take_all("conditions.any_age")
    )
    if ages:
        yield Condition(Aspect.AGE, amount=Decimal(min(ages)))


def _durations(message: Message) -> Iterator[Condition]:
    for hit in message.find("conditions.length"):
        found, low = hit.match, message.before(hit.start, "conditions.range")
        count = figure_of({"uma": "um"}.get(found["count"], found["count"]))
        unit = 1 if found["unit"].startswith("m") else 60
        extra = 30 if found["minutes"] == "meia" else int(found["minutes"] or 0)
        is_a_time = message.before(hit.start, "conditions.clock") or (count or 0) * unit > 16 * 60
        bound = _bound(message, hit)
        lasting = bound or low or (len(found["unit"]) > 2 and message.word(hit.start - 1) == "de")
        if count and lasting and not is_a_time:
            if low and (least := figure_of(low.match["low"])):
                yield Condition(Aspect.DURATION, amount=least * unit, bound=Bound.AT_LEAST)
            yield Condition(Aspect.DURATION, "", count * unit + extra, bound or Bound.AT_MOST)
        message.take(hit.start, hit.end)
    for name, amount, bound in (
        ("half_day", traits.HALF_DAY[1], Bound.AT_MOST),
        ("full_day", traits.FULL_DAY[0], Bound.AT_LEAST),
    ):
        for hit in message.find(f"conditions.{name}")[:1]:
            if message.word(hit.start - 1) in ("ao", "do", "depois", "antes"):
                continue  # noon
            message.take(hit.start, hit.end)
            denied = name == "full_day" and not {"nao", "sem"}.isdisjoint(
                message.words[: hit.start]
            )
            yield Condition(Aspect.DURATION, "", Decimal(amount), Bound.UNDER if denied else bound)


def _prices(message: Message) -> Iterator[Condition]:
    for hit in message.find("conditions.amount"):
        words = message.words[hit.start : hit.end]
        figure = 1000 if hit.match["amount"] == "mil" else figure_of(hit.match["amount"]) or 0
        amount = Decimal(figure) * (1000 if hit.match["thousands"] else 1)
        named = [word for word in words if word in CURRENCIES]
        if amount < _SMALLEST_PRICE or (not named and message.at(hit.end, "conditions.no_price")):
            continue
        if amount >= _A_WHOLE_TRIP and message.says("conditions.whole_trip"):
            continue
        currency = (CURRENCIES[named[0]] or "XXX") if named else ""  # XXX: one that is not listed
        low = message.before(hit.start, "conditions.range")
        if low and (least := figure_of(low.match["low"])):
            least *= 1000 if hit.match["thousands"] and least < 100 else 1
            yield Condition(Aspect.PRICE, currency, least, Bound.AT_LEAST)
        before, after = message.word(hit.start - 1), message.word(hit.end)
        opens_a_range = before in ("entre", "de") and after in ("e", "a", "ate", "-")
        opens_a_range = opens_a_range and message.word(hit.end + 1)[0] in "123456789r"
        bound = Bound.AT_MOST if low else _bound(message, hit)
        if (bound or named) and not opens_a_range:
            message.take(low.start if low else hit.start, hit.end)
            yield Condition(Aspect.PRICE, currency, amount, bound or Bound.AT_MOST)


def _order(message: Message) -> Iterator[Condition]:
    for word in _ORDERS:
        if message.take_all(f"conditions.{word}"):
            yield Condition(Aspect.ORDER, word)
            return
    if message.take_all("conditions.brief"):
        yield Condition(Aspect.ORDER, "shortest")


def _day_part(message: Message) -> Iterator[Condition]:
    wanted, refused = list[str](), list[str]()
    for part in traits.DAY_PARTS:
        for hit in message.take_all(f"conditions.{part}"):
            busy = message.at(hit.end, "conditions.busy")
            (refused if busy or message.before(hit.start, "conditions.denied") else wanted).append(
                part
            )
    if refused and not wanted:
        wanted = [part for part in traits.DAY_PARTS if part not in refused]
    if wanted:
        yield Condition(Aspect.DAY_PART, " ".join(dict.fromkeys(wanted)))


def _weekday(message: Message) -> Iterator[Condition]:
    days = []
    for hit in message.take_all("conditions.weekday"):
        if not message.before(hit.start, "conditions.denied"):
            days += sorted(traits.weekdays(hit.match[0].replace("fds", "fim de semana")))
    if days:
        yield Condition(Aspect.WEEKDAY, " ".join(dict.fromkeys(days)))


def _needs(message: Message) -> Iterator[Condition]:
    for hit in message.take_all("conditions.accessibility"):
        if not message.before(hit.start, "trip.nobody"):
            yield Condition(Aspect.ACCESSIBILITY)
    spoken: list[str] = []
    for hit in message.take_all("conditions.language"):
        refused = any(message.before(hit.start + n, "conditions.no_language") for n in (0, 1))
        if not refused:
            spoken += traits.languages(hit.match["language"] or hit.match["ours"])
    if spoken:
        yield Condition(Aspect.LANGUAGE, spoken[-1])


def _inclusions(message: Message) -> Iterator[Condition]:
    after = -1  # where the last one ended, for "com almoço e transporte"
    for hit in message.find("conditions.extra"):
        led = message.before(hit.start, "conditions.with")
        closed = message.at(hit.end, "conditions.included")
        listed = hit.start == after + 1 and message.word(after) in ("e", ",")
        if (led or closed or listed) and not message.before(
            (led or hit).start, "conditions.denied"
        ):
            yield Condition(Aspect.INCLUSION, message.typed(hit.start, hit.end).lower())
            message.take((led or hit).start, (closed or hit).end)
            after = hit.end
    if message.take_all("conditions.pickup"):
        yield Condition(Aspect.INCLUSION, "transporte")
