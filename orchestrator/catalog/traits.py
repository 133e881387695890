"""What a product's cells confirm, in a form that can be compared. None is "not confirmed"."""

import re
from functools import lru_cache
from math import inf

from orchestrator.text import fold

DAY_PARTS = ("morning", "afternoon", "night")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
LANGUAGES = {
    "português": r"portugu[eê]s\w*|pt|br|brasileir[oa]",
    "inglês": r"ingles|english|en|ing",
    "espanhol": r"espanhol|espanol|spanish|castelhano|es|esp|portunhol",
    "francês": r"frances|french|fr",
    "italiano": r"italiano?|it|ita",
    "alemão": r"alemao|german|ale",
    "libras": r"libras",
    "japonês": r"japones|japanese",
    "mandarim": r"mandarim|chines",
    "russo": r"russo",
    "hebraico": r"hebraico",
}
FULL_DAY = (7 * 60, 12 * 60)
HALF_DAY = (3 * 60, 6 * 60)

_CACHED = 10_000
_COUNTS = {"uma": "1", "um": "1", "duas": "2", "dois": "2", "tres": "3", "quatro": "4"}
_COUNTS |= {"cinco": "5", "seis": "6", "sete": "7", "oito": "8", "nove": "9", "dez": "10"}
_COUNTS |= {"onze": "11", "doze": "12"}
_THROUGH = ("a", "as", "ao", "ate", "ate as", "ate o", "ate a", "-", "–", "to")

_DOUBT = (
    r"(?:sob|mediante|a) (?:consulta\w*|confirma\w+|combinar|definir)|consult\w+|em breve"
    r"|(?:sujeit[oa]s? a|conforme|mediante|sob) disponibilidade|indisponive\w+|on request"
)
# "segunda: fechado", "inglês (sob consulta)"
_REFUSED_BEFORE = re.compile(
    rf"(?:^|(?<=[,;|(])|(?<=\. ))((?:[^,;|(.]|\.(?! \w\w))*?)\(?\b(?:{_DOUBT}|fechad[oa]s?|folga"
    r"|closed|nao(?: (?:ha|tem|temos|opera|abre|sai|funciona|disponivel))?(?: saidas?)?"
    r"|sem saidas?) ?(?=$|[,;.|)])"
)
# "exceto segunda e terça", "sem guia em inglês"
_REFUSED_AFTER = re.compile(
    rf"\b(?:exceto|excecao|(?<!pelo )menos|fecha\w*|folga|nao|sem|salvo|except|closed|not|{_DOUBT})"
    r"\b([^;|()]*)"
)

_NUMBER = r"(?<![\d.,])\d{1,4}(?:[.,]\d\d?)?"
_LENGTH = re.compile(
    rf"(?:(?P<low>{_NUMBER}) ?(?:a|-|–|ou|e|to) ?)?(?P<count>{_NUMBER}) ?"
    r"(?:(?P<days>d(?:ias?|ays?)?\b)|(?P<hours>h(?:oras?|ours?|rs?|s)?(?![a-z])|:)"
    r"(?: ?(?:e )?(?P<and>meia|\d\d?(?= ?m)|\d\d(?!\d| ?h))(?::\d\d)?)?|(?P<minutes>min|'))"
)
_NAMED_LENGTHS = (
    (re.compile(r"meio[- ](dia|periodo)|half"), HALF_DAY),
    (re.compile(r"dia (inteiro|todo|completo)|integral|full"), FULL_DAY),
)
_HOUR = r"(\d\d?) ?(?:(?:h(?:oras|rs?|s)?|:)(\d\d)?h?)?"
_FROM_TO = re.compile(rf"(?<![\d:]){_HOUR} ?(?:as|ate as|[-–](?= ?[12]\d:)) ?{_HOUR}")

_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?)(?: ?h(?:oras?|rs?|s|\d\d(?:min)?)?|[:.]\d\d(?::\d\d| ?h(?:rs?|s)?)?"
    r"|(?= ?[ap]m| da | as \d))(?! ?(?:\w* )?(?:antes|de antec|de dura)) ?"
    r"(am\b|pm\b|da tarde|da noite)?"
)
_NOT_A_START = re.compile(r"\b(retorn|volta|termin|chegad|desembar|encerr|fim\b|dura)[^,;|/)]*")
_PART_WORDS = (
    re.compile(r"\b(manha|matutin\w+|amanhecer|nascer do sol|madrugada|morning|sunrise)\b"),
    re.compile(r"\b(tarde|vespertin\w+|por do sol|entardecer|afternoon|sunset)\b"),
    re.compile(r"\b(noite|noturn\w+|jantar|night|evening|luau|balada)\b"),
)
_NO_DAY_PART = re.compile(r"cafe da manha|\b\d+ noite")
_ANY_TIME = re.compile(r"qualquer hor|flexive|(^|horarios? )livre|a sua escolha|dia todo")
_ALL_HOURS = re.compile(r"(^|aberto |disponivel )24 ?h\w*(?![\w ]*ante)")

_DAY = re.compile(
    r"\b(?:(seg|mon|2a)|(ter|tue|3a)|(qua|wed|4a)|(qui|thu|5a)|(sex|fri|6a)|(sab|sat)|(dom|sun))"
    r"(?:unda|ca|rta|nta|ta|ado|ingo|[a-z]*day)?s?(?:[- ]feiras?)?\b(?! quinzena| semana)"
)
_EVERY_DAY = re.compile(
    r"(?<!quase )(todos(?= os dias| dias|\W*$|,| \()|todo dia)|diari|daily|every ?day|qualquer dia"
)

_AGE = re.compile(
    r"(?<![\d,.])(\d\d?)(?: ?[-–] ?\d\d? anos| ?(?:\+|anos?\b|years?|a\b|\.?$)| ?(meses))"
)
# These ages are about who pays or who comes along, or are an upper limit.
_NO_MINIMUM = re.compile(
    r"menores de \d+( anos)?,? (\w+ ){0,2}acompanhad|(?<!\d )\bate \d+( anos)?"
)
_NO_LIMIT = re.compile(
    r"^$|livre|(todas as|qualquer) idade|^todas$|^nao (ha|tem)$|nenhuma|^[-–—]$|all ages"
    r"|^(sem|nao ha|nao tem) (idade|limit|restri|minim)"
)

_NOT_ACCESSIBLE = re.compile(
    r"\b(nao|not|inacess\w*|parcial\w*|(?<!mobilidade )(limitad|reduzid|restrit)\w*|dificil"
    r"|pouc[oa]|baixa"
    rf"|impropri\w+|inadequad\w+|impossivel|inviavel|contra-?indicad\w+|exceto|{_DOUBT}"
    r"|sem (?!degrau|escada|barreira|obstaculo|custo|taxa|restric|desnive)\w+|nenhum\w*|ingremes?"
    r"|(apenas|somente|so)|acessivel (por|de|a pe)|no(?=\W*$| (wheelchair|access|ramp)))\b"
)
_FOR_WHEELS = re.compile(r"cadeirante|cadeiras? de rodas?|wheelchair|\bpcd\b|rampa|mobilidade")
_ACCESSIBLE = re.compile(r"^(sim|yes|s|total)\b|acessi|accessible|adaptad")
_OTHER_NEEDS = re.compile(r"libras|visua|auditiv|surd|ceg[oa]|braille|audiodescri")


def _sides(folded: str) -> tuple[str, str]:
    """What a text affirms, and what it denies or leaves in doubt."""
    refused = []
    for pattern in (_REFUSED_BEFORE, _REFUSED_AFTER):
        refused += pattern.findall(folded)
        folded = pattern.sub(";", folded)
    return folded, ";".join(refused)


def affirmed(folded: str) -> str:
    return _sides(folded)[0]


def _in_digits(cell: str) -> str:
    return re.sub(r"[a-z]+", lambda word: _COUNTS.get(word[0], word[0]), fold(cell))


@lru_cache(_CACHED)
def minutes(cell: str) -> tuple[float, float] | None:
    """The shortest and the longest that a duration may be."""
    text = re.sub(r"(1/2|0[.,]5|½) dia", "meio dia", _in_digits(cell))
    text = re.sub(r"(1/2|(?<!e )meia) hora", "30 min", text)
    text = re.sub(r"\bas \d[\dh:]*", "", _FROM_TO.sub(_time_between, text))
    lengths = [_length(found) for found in _LENGTH.finditer(text)]
    either = re.search(r"\bou\b|/", text)
    for words, named in _NAMED_LENGTHS:
        # "Dia inteiro (8h)" lasts 8 hours. "Dia inteiro (1h de barco)" does not last one.
        if words.search(text) and (either or all(high < named[0] for _, high in lengths)):
            lengths.insert(0, named)
    if not lengths:
        return None
    shortest = min(low for low, _ in lengths) if either else lengths[0][0]
    highs = [high for _, high in lengths]
    longest = sum(highs) if "+" in text else max(highs)
    if re.match(r"\W*(ate|(no )?max|menos de|up to)", text):
        return 0, longest
    if re.search(r"^\W*(a partir|(no )?minimo|mais de|pelo menos)|ou mais|\+$", text):
        return shortest, inf
    return shortest, longest


def _time_between(clocks: re.Match[str]) -> str:
    start, end = (int(clocks[at]) * 60 + int(clocks[at + 1] or 0) for at in (1, 3))
    return f"{(end - start) % (24 * 60)} min"


def _length(found: re.Match[str]) -> tuple[float, float]:
    low, high = (
        float(n.replace(",", ".")) for n in (found["low"] or found["count"], found["count"])
    )
    low, high = sorted((low, high))
    if found["days"]:
        return FULL_DAY[0] if low == 1 else low * 1440, FULL_DAY[1] if high == 1 else high * 1440
    unit = 60 if found["hours"] else 1
    extra = 30 if found["and"] == "meia" else int(found["and"] or 0)
    return low * unit + (0 if found["low"] else extra), high * unit + extra


@lru_cache(_CACHED)
def day_parts(times: str, duration: str = "") -> frozenset[str]:
    """When a product can start. "9h às 16h" is its opening hours, unless it lasts that long."""
    text = _NOT_A_START.sub("", affirmed(fold(times)))
    if _ALL_HOURS.search(text):
        return frozenset(DAY_PARTS)
    if _CLOCK.search(without_asides := re.sub(r"\(.*?\)", "", text)):
        text = without_asides  # "8h (almoço às 13h)"
    clocks = list(_CLOCK.finditer(text))
    if not clocks and _ANY_TIME.search(text):
        return frozenset(DAY_PARTS[: 2 if "dia todo" in text else 3])
    hours = [
        int(each[1]) % 12 + 12 * (each[2] != "am") if each[2] else int(each[1]) for each in clocks
    ]
    starts = hours[:1]
    for at in range(1, len(hours)):
        between, lasts = text[clocks[at - 1].end() : clocks[at].start()], minutes(duration)
        if between.strip(" ,") not in _THROUGH:
            starts.append(hours[at])
        else:
            latest = hours[at] - (min(lasts[1] / 60, 24) if lasts else 2)
            starts += range(hours[at - 1], int(latest) + 1)
    # Until 3 it is still the night before.
    parts = {DAY_PARTS[(hour >= 12) + (hour >= 18) - (hour < 3)] for hour in starts if hour < 24}
    return frozenset(parts) or named_day_parts(text)


def named_day_parts(folded: str) -> frozenset[str]:
    if not any(words.search(folded) for words in _PART_WORDS):
        return frozenset()
    folded = affirmed(_NO_DAY_PART.sub("", folded))
    named = zip(DAY_PARTS, _PART_WORDS, strict=True)
    return frozenset(part for part, words in named if words.search(folded))


@lru_cache(_CACHED)
def weekdays(cell: str) -> frozenset[str]:
    text = re.sub(r"\b(seg|ter|qua|qui|sex|sab|dom)\.", r"\1", fold(cell).replace("ª", "a"))
    text = re.sub(r"fi(m|ns|nais|nal) de semana|weekends?", "sab e dom", text)
    text = re.sub(r"dias (uteis|de semana)|durante a semana|weekdays", "seg a sex", text)
    if not re.search(r" a |todos|diari|-", text):
        text = text.replace(", ", " e ")  # "seg, qua e sex sob consulta" is one list
    runs, refused = _sides(text)
    excepted = _listed_days(refused)
    # "Fechado às segundas" implies the other days. "Sábado sob consulta" does not.
    implied = excepted and not re.search(r"\w", runs) and not re.search(_DOUBT, text)
    days = set(range(7)) if implied or _EVERY_DAY.search(runs) else _listed_days(runs)
    return frozenset(WEEKDAYS[day] for day in days - excepted)


def _listed_days(text: str) -> set[int]:
    days: set[int] = set()
    before = None
    for found in _DAY.finditer(text):
        day = (found.lastindex or 1) - 1
        if before and text[before.end() : found.start()].strip() in _THROUGH:
            first = (before.lastindex or 1) - 1
            days |= {(first + step) % 7 for step in range((day - first) % 7 or 7)}
        days.add(day)
        before = found
    return days


@lru_cache(_CACHED)
def youngest(cell: str) -> float | None:
    """In years. An empty cell is no limit; one that gives only a height confirms no age."""
    text = _in_digits(cell).strip()
    free = _NO_LIMIT.search(text)
    if age := _AGE.search(_NO_MINIMUM.sub("", text) if free else text):
        months = re.match(r" e (?:(\d\d?) meses|meio)", age.string[age.end() :])
        extra = int(months[1] or 6) / 12 if months else 0
        return int(age[1]) / (12 if age[2] else 1) + extra
    if free:
        return 0
    return 18 if re.search(r"adult|maior", text) else None


@lru_cache(_CACHED)
def is_accessible(cell: str) -> bool:
    """For a wheelchair, and with no reservation."""
    text = fold(cell)
    said = _FOR_WHEELS.search(text) or (_ACCESSIBLE.search(text) and not _OTHER_NEEDS.search(text))
    return bool(said) and not _NOT_ACCESSIBLE.search(text)


@lru_cache(_CACHED)
def languages(cell: str) -> frozenset[str]:
    # In "guía en español", "en" is no code.
    words = re.findall(r"[a-z]+", re.sub(r"\ben (?=[a-z]{4})", "", affirmed(fold(cell))))
    return frozenset(
        name for name, forms in LANGUAGES.items() if any(re.fullmatch(forms, w) for w in words)
    )
