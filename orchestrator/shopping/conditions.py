"""The conditions in a message: "até 150 reais", "de manhã", "que aceite criança de 6 anos"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile

from orchestrator.catalog import traits
from orchestrator.understanding.rules.message import BREAKS, Hit, Message
from orchestrator.understanding.rules.money import CURRENCIES, figure_of
from orchestrator.understanding.rules.vocabulary import FILLER
from states.conditions import Aspect, Bound, Condition

_ADULT = 18
_SMALLEST_PRICE = 10
_A_WHOLE_TRIP = 2000  # from here on, "orçamento de ..." is not for one tour
_BOUNDS = (Bound.AT_MOST, Bound.UNDER, Bound.AT_LEAST, Bound.OVER)
_NOT_COUNTED = FILLER | {"apenas", "voces", "pratas", "todos", "todas", "menos"}
_ORDERS = ("cheapest", "dearest", "shortest", "longest")
# These are matched against the words of a clause, just before or just after a condition's own.
_LINKS = r"( (ser|seja|ter|tenha|de|do|da|o|a|um|uma|com|em|no|na|pela|que|nada|guia))* $"
_WAIVED = re.compile(rf" (nao (precisa\w*|faco questao|tem que)|sem necessidade|dispenso){_LINKS}")
_NOT_ASKED = r"(?<! tem)(?<! teria)(?<! tinha)(?<! ha)(?<! existe)"  # "não tem nada mais barato?"
_UNWANTED = re.compile(rf"{_NOT_ASKED} (nao( quero| queremos)?|nem|nada){_LINKS}")
_ARRIVING = re.compile(rf" (cheg(o|amos|arei|aremos)|voo( e| chega| sai)?|embora)( so)?{_LINKS}")
_SEEN_OR_PAID = re.compile(r" (paguei|pagamos|custou|(o|a|esse|essa|aquele|aquela) de) $")
_BY_THE_CLOCK = re.compile(r" (volt|retorn|termin|acab|sai|comec|cheg)\w* ")
_ELSEWHERE = re.compile(r" (d[oa]|daqui|a pe|de (carro|onibus|viagem|distancia|estrada)) ")
_CANNOT = re.compile(
    r" (posso|podemos|da|consigo|rola|quero|serve|vai dar)? ?$| (poss|pode|consig)"
)


def read_conditions(message: Message) -> list[Condition]:
    """Their words are taken from the message."""
    readers = (_ages, _durations, _prices, _order, _day_part, _weekday, _needs, _inclusions, _sale)
    return list(dict.fromkeys(each for read in readers for each in read(message)))


def read_lifted(message: Message) -> tuple[Aspect, ...]:
    """The aspects that a message gives up. Naming none, as in "mostra tudo", gives up all."""
    limits = [aspect for aspect in Aspect if aspect is not Aspect.ORDER]
    named = (
        aspect
        for aspect in limits
        for hit in message.find(f"conditions.about_{aspect}", taken_too=True)
        if message.is_free(hit.start) or _WAIVED.search(_before(message, hit.start))
    )
    return tuple(dict.fromkeys(named)) or tuple(Aspect)


def _before(message: Message, at: int) -> str:
    """The clause up to a word, with a space at each end."""
    words = takewhile(lambda word: word not in BREAKS, reversed(message.words[:at]))
    return " ".join(("", *reversed(list(words)), ""))


def _after(message: Message, at: int) -> str:
    return " ".join(("", *takewhile(lambda word: word not in BREAKS, message.words[at:]), ""))


def _is_wanted(message: Message, at: int) -> bool:
    before = _before(message, at)
    return not (_WAIVED.search(before) or _UNWANTED.search(before))


def _is_ruled_out(message: Message, hit: Hit) -> bool:
    """As in "menos domingo" or "de manhã não posso", but not "de manhã não tem nada?"."""
    busy = message.at(hit.end, "conditions.busy")
    if busy and message.word(busy.end - 1) == "nao":
        return bool(_CANNOT.match(_after(message, busy.end)))
    denied = message.before(hit.start, "conditions.denied")
    asked = denied and message.word(denied.start - 1) in ("tem", "teria", "tinha", "ha", "existe")
    return bool(busy or (denied and not asked))


def _is_aside(message: Message, hit: Hit) -> bool:
    """A time that is neither wanted nor refused: "chego sábado", "não precisa ser de manhã"."""
    before = _before(message, hit.start)
    return bool(_WAIVED.search(before) or _ARRIVING.search(before))


def _bound(message: Message, hit: Hit) -> Bound | None:
    """Also takes the words that say it."""
    for bound in _BOUNDS:
        if said := message.before(hit.start, f"conditions.{bound}"):
            message.take(said.start, said.end)
            denied = bound is Bound.UNDER and _UNWANTED.search(_before(message, said.start))
            return Bound.AT_LEAST if denied else bound
    if message.at(hit.end, "conditions.or_more"):
        return Bound.AT_LEAST
    return Bound.AT_MOST if message.at(hit.end, "conditions.or_less") else None


def _ages(message: Message) -> Iterator[Condition]:
    ages = []
    for hit in message.find("conditions.age"):
        said = hit.match["years"] or hit.match["bare"] or hit.match["first"] or "0"
        ago = re.search(r" ha $|(?<! el[ea])(?<! filh[oa]) faz $", _before(message, hit.start))
        if not (ago or message.at(hit.end, "conditions.anniversary")):
            ages.append(1 if said == "um" else int(said) + int(hit.match["months"] or 0) // 12)
            ages += [int(message.words[hit.end - 2])] if hit.match["first"] else []
        message.take(hit.start, hit.end)
    ages = [age for age in ages if age < _ADULT]
    for hit in message.find("conditions.any_age"):
        before, after = _before(message, hit.start), _after(message, hit.end)
        another = after.startswith(" e ") or re.search(r" e (uma?|1|o|a) $| e $", before)
        if ages and not (another and not re.match(r" (de|tem|com) ", after)):
            continue  # "bebê de 2 anos"
        if "bebê" in message.text.lower() or not message.says("conditions.a_drinker"):
            message.take(hit.start, hit.end)
            ages += [0] * (_is_wanted(message, hit.start) and not before.endswith(" sem "))
    if ages:
        yield Condition(Aspect.AGE, amount=Decimal(min(ages)))


def _length(message: Message, hit: Hit) -> tuple[Hit, Decimal]:
    """In minutes. "1,5 hora" is split at its comma, so the hit may grow."""
    found, start = hit.match, hit.start
    count = figure_of({"uma": "um"}.get(found["count"], found["count"])) or Decimal(0)
    if start > 1 and re.fullmatch(
        r"[0-9]{1,2}[.,][0-9]", typed := message.typed(start - 2, start + 1)
    ):
        count, start = Decimal(typed.replace(",", ".")), start - 2
    extra = 30 if found["minutes"] == "meia" else int(found["minutes"] or 0)
    return hit._replace(start=start), count * (1 if found["unit"][0] == "m" else 60) + extra


def _is_no_duration(message: Message, hit: Hit, length: Decimal) -> bool:
    """A time of day, "voltar até 11h", or a distance, "a 2 horas de carro"."""
    short = hit.match["unit"] in ("h", "hs", "hr", "hrs")
    timed = length >= 6 * 60 and _BY_THE_CLOCK.search(_before(message, hit.start))
    return bool(
        length > (12 if short else 16) * 60
        or (short and timed)
        or message.before(hit.start, "conditions.clock")
        or _ELSEWHERE.match(_after(message, hit.end))
    )


def _durations(message: Message) -> Iterator[Condition]:
    lengths = [_length(message, hit) for hit in message.find("conditions.length")]
    for at, (hit, length) in enumerate(lengths):
        unit, low = hit.match["unit"], message.before(hit.start, "conditions.range")
        least = (figure_of(low.match["low"]) or 0) * (1 if unit[0] == "m" else 60) if low else 0
        if at and _opens_a_range(message, lengths[at - 1][0]):
            least = lengths[at - 1][1]
        bound = _bound(message, hit)
        lasting = bound or least or (len(unit) > 2 and message.word(hit.start - 1) == "de")
        message.take(hit.start, hit.end)
        if _is_no_duration(message, hit, length) or _opens_a_range(message, hit):
            continue
        if length and least:
            yield Condition(Aspect.DURATION, amount=Decimal(least), bound=Bound.AT_LEAST)
        if length and lasting:
            yield Condition(Aspect.DURATION, "", length, bound or Bound.AT_MOST)
    for name, amount, bound in (
        ("half_day", traits.HALF_DAY[1], Bound.AT_MOST),
        ("full_day", traits.FULL_DAY[0], Bound.AT_LEAST),
    ):
        for hit in message.find(f"conditions.{name}")[:1]:
            before = _before(message, hit.start)
            noon = re.search(r" (ao|do|o|depois|antes|saida) $", before)
            if noon and name == "half_day":
                continue
            message.take(hit.start, hit.end)
            denied = name == "full_day" and re.search(r" (nao|sem|nada) ", before)
            if not _WAIVED.search(before):
                bound = Bound.UNDER if denied else bound
                yield Condition(Aspect.DURATION, "", Decimal(amount), bound)


def _opens_a_range(message: Message, hit: Hit) -> bool:
    before, after = message.word(hit.start - 1), message.word(hit.end)
    following = message.word(hit.end + 1)
    return (
        before in ("entre", "de")
        and after in ("e", "a", "ate", "-")
        and (following[0].isdigit() or following in CURRENCIES or following in ("uma", "mil"))
    )


def _amount(message: Message, hit: Hit) -> tuple[Hit, Decimal]:
    """The hit grows to the end of "2 mil e 500 ienes"."""
    figure = 1000 if hit.match["amount"] == "mil" else figure_of(hit.match["amount"]) or 0
    amount, end = Decimal(figure) * (1000 if hit.match["thousands"] else 1), hit.end
    rest = re.match(r" e ([0-9]{3}) ", _after(message, end))
    if rest and message.word(end - 1) == "mil":
        amount, end = amount + int(rest[1]), end + 2
    return hit._replace(end=end + (message.word(end) in CURRENCIES)), amount


def _counts_something(message: Message, hit: Hit) -> bool:
    """A plural follows: "12 convidados"."""
    word = message.word(hit.end)
    plural = len(word) > 4 and word.endswith("s") and not word.endswith(("mos", "ais", "ois"))
    return bool(message.at(hit.end, "conditions.no_price")) or (plural and word not in _NOT_COUNTED)


def _prices(message: Message) -> Iterator[Condition]:
    for found in message.find("conditions.amount"):
        hit, amount = _amount(message, found)
        named = [word for word in message.words[hit.start : hit.end] if word in CURRENCIES]
        if amount < _SMALLEST_PRICE or (not named and _counts_something(message, hit)):
            continue
        if amount >= _A_WHOLE_TRIP and message.says("conditions.whole_trip"):
            continue
        if _opens_a_range(message, hit) or not message.is_free(hit.start):
            continue
        currency = (CURRENCIES[named[0]] or "XXX") if named else ""  # XXX: one that is not listed
        low = message.before(hit.start, "conditions.range")
        if (
            low
            and not named
            and (message.word(low.start), message.word(low.end - 1)) == ("de", "e")
        ):
            continue  # "netos de 10 e 13"
        if low and (least := figure_of(low.match["low"])):
            least *= 1000 if hit.match["thousands"] and least < 100 else 1
            least, amount = sorted((least, amount))
            yield Condition(Aspect.PRICE, currency, least, Bound.AT_LEAST)
        bound = Bound.AT_MOST if low else _bound(message, hit)
        if bound or (named and not _SEEN_OR_PAID.search(_before(message, hit.start))):
            message.take(low.start if low else hit.start, hit.end)
            yield Condition(Aspect.PRICE, currency, amount, bound or Bound.AT_MOST)


def _order(message: Message) -> Iterator[Condition]:
    for word in _ORDERS:
        hits = message.take_all(f"conditions.{word}")
        # "Nada muito caro" does ask for the cheapest. "Não quero o mais caro" asks for no order.
        if any(_is_wanted(message, h.start) or message.word(h.start) != "mais" for h in hits):
            yield Condition(Aspect.ORDER, word)
            return
    if message.take_all("conditions.brief"):
        yield Condition(Aspect.ORDER, "shortest")


def _day_part(message: Message) -> Iterator[Condition]:
    wanted, refused = list[str](), list[str]()
    dusk = message.says("conditions.dusk")
    for part in traits.DAY_PARTS:
        for hit in message.take_all(f"conditions.{part}"):
            if not _is_aside(message, hit):
                (refused if _is_ruled_out(message, hit) else wanted).append(part)
    if dusk and "afternoon" in wanted:  # 18h counts as night
        wanted.append("night")
    if refused and not wanted:
        wanted = [part for part in traits.DAY_PARTS if part not in refused]
    if wanted:
        yield Condition(Aspect.DAY_PART, " ".join(dict.fromkeys(wanted)))


def _weekday(message: Message) -> Iterator[Condition]:
    days = []
    for hit in message.find("conditions.weekday"):
        after = _after(message, hit.end)
        estate = message.word(hit.start) == "quinta" and re.match(r" d[oa]s? (?!semana)", after)
        if estate or message.word(hit.start - 1) == "santo" or not message.is_free(hit.start):
            continue  # "Quinta da Regaleira", "Santo Domingo"
        through = re.match(
            r" (feira )?(a|ate) (segunda|terca|quarta|quinta|sexta|sab|dom)\w*", after
        )
        hit = hit._replace(end=hit.end + (len(through[0].split()) if through else 0))
        message.take(hit.start, hit.end)
        if not (_is_aside(message, hit) or _is_ruled_out(message, hit)):
            said = " ".join(message.words[hit.start : hit.end]).replace("fds", "fim de semana")
            days += sorted(traits.weekdays(said), key=traits.WEEKDAYS.index)
    if days:
        yield Condition(Aspect.WEEKDAY, " ".join(dict.fromkeys(days)))


def _sale(message: Message) -> Iterator[Condition]:
    if message.take_all("conditions.on_sale"):
        yield Condition(Aspect.ON_SALE)


def _needs(message: Message) -> Iterator[Condition]:
    for hit in message.take_all("conditions.accessibility"):
        if _is_wanted(message, hit.start) and not message.before(hit.start, "trip.nobody"):
            yield Condition(Aspect.ACCESSIBILITY)
    spoken: list[str] = []
    for hit in message.take_all("conditions.language"):
        refused = any(message.before(hit.start + n, "conditions.no_language") for n in (0, 1))
        money = hit.match["language"] == "libras" and re.search(r" (pag|prec|valor)", message.whole)
        if _is_wanted(message, hit.start) and not (refused or money):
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
            message.take((led or hit).start, (closed or hit).end)
            if not _WAIVED.search(_before(message, (led or hit).start)):
                yield Condition(Aspect.INCLUSION, message.typed(hit.start, hit.end).lower())
                after = hit.end
    pickups = message.take_all("conditions.pickup")
    if any(not _WAIVED.search(_before(message, hit.start)) for hit in pickups):
        yield Condition(Aspect.INCLUSION, "transporte")
