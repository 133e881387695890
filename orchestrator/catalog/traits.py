"""What a product's cells confirm, in a form that can be compared. None is "not confirmed"."""

import re
from functools import lru_cache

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
_NUMBER = r"\d{1,3}(?:[.,]\d)?"
_LENGTH = re.compile(
    rf"(?:(?P<low>{_NUMBER}) ?(?:h(?:oras?|rs?)? ?)?(?:a|-|–|ou|to) ?)?(?P<count>{_NUMBER}) ?"
    r"(?:(?P<days>d(?:ias?|ays?)?\b)|(?P<hours>h(?:oras?|ours?|rs?|s)?|:)(?: ?(?:e )?"
    r"(?P<and>\d\d|meia))?|(?P<minutes>min|'))"
)
_COUNTS = {"uma": "1", "um": "1", "duas": "2", "dois": "2", "tres": "3", "quatro": "4"}
_COUNTS |= {"cinco": "5", "seis": "6", "sete": "7", "oito": "8", "nove": "9", "dez": "10"}
_CLOCK = re.compile(r"(?<![\d:])(\d\d?)(?: ?h(?:\d\d)?|:\d\d|(?= ?[ap]m)) ?([ap]m)?")
_NOT_A_START = re.compile(r"\b(retorn|volta|termin|chegad)[^,;|/]*")
_PART_WORDS = (
    re.compile(r"\b(manha|matutin\w+|amanhecer|nascer do sol|madrugada|morning|sunrise)\b"),
    re.compile(r"\b(tarde|vespertin\w+|por do sol|entardecer|afternoon|sunset)\b"),
    re.compile(r"\b(noite|noturn\w+|jantar|night|evening|luau|balada)\b"),
)
_ANY_TIME = re.compile(r"qualquer hor|24 ?h|flexivel|livre|a sua escolha|dia todo")
_DAY = re.compile(
    r"\b(?:(seg|mon|2a)|(ter|tue|3a)|(qua|wed|4a)|(qui|thu|5a)|(sex|fri|6a)|(sab|sat)|(dom|sun))"
    r"(?:unda|ca|rta|nta|ta|ado|ingo|[a-z]*day)?s?(?:[- ]feiras?)?\b\.?"
)
_EVERY_DAY = re.compile(r"todos|todo dia|diari|daily|every day|qualquer")
_BUT = re.compile(r"\b(?:exceto|menos|fecha\w*|nao|salvo|except)\b")
_NO_LIMIT = re.compile(r"^$|livre|todas|qualquer|^sem\b|^nao (ha|tem)|nenhuma|^[-–—]$|all ages")
_NOT_ACCESSIBLE = re.compile(
    r"\b(nao|no|not|sem acess\w*|inacess\w*|parcial\w*|limitad\w*|consult\w*|dificil|restrit\w*)\b"
    r"(?! (?:veiculo|local|barco|carro|onibus|embarque|parque|museu|trem|percurso))"
)
_ACCESSIBLE = re.compile(r"^(sim|yes|s|total)\b|acessi|adaptad|cadeir|wheelchair|\bpcd\b|rampa")


@lru_cache(_CACHED)
def minutes(cell: str) -> tuple[float, float] | None:
    """The shortest and the longest that a duration may be."""
    text = re.sub(r"[a-z]+", lambda word: _COUNTS.get(word[0], word[0]), fold(cell))
    found = _LENGTH.search(text)
    if found is None:
        if re.search(r"meio[- ](dia|periodo)|half", text):
            return HALF_DAY
        if "meia hora" in text:
            return 30, 30
        return FULL_DAY if re.search(r"dia (inteiro|todo|completo)|integral|full", text) else None
    low, high = (
        float(n.replace(",", ".")) for n in (found["low"] or found["count"], found["count"])
    )
    if found["days"] and high == 1:
        return FULL_DAY
    unit = 24 * 60 if found["days"] else 60 if found["hours"] else 1
    extra = 30 if found["and"] == "meia" else int(found["and"] or 0)
    after = _LENGTH.match(text, found.end() + 3) if text[found.end() :].startswith(" a ") else None
    longest = minutes(after[0]) if after else None  # "1h30 a 2h"
    shortest = low * unit + (0 if found["low"] else extra)
    return shortest, longest[1] if longest else high * unit + extra


@lru_cache(_CACHED)
def day_parts(times: str, duration: str = "") -> frozenset[str]:
    """When a product can start. "9h às 16h" is its opening hours, unless it lasts that long."""
    text = _NOT_A_START.sub("", fold(times))
    clocks = list(_CLOCK.finditer(text))
    hours = [int(each[1]) % 12 + 12 if each[2] == "pm" else int(each[1]) for each in clocks]
    if _ANY_TIME.search(text):
        return frozenset(DAY_PARTS[: 2 if "dia todo" in text else 3])
    starts = hours[:1]
    for at in range(1, len(hours)):
        between, lasts = text[clocks[at - 1].end() : clocks[at].start()], minutes(duration)
        if between.strip() not in ("as", "a", "-", "–", "ate", "ate as", "to"):
            starts.append(hours[at])
        else:
            latest = hours[at] - (lasts[1] / 60 if lasts else 2)
            starts += range(hours[at - 1], int(latest) + 1)
    parts = {DAY_PARTS[(hour >= 12) + (hour >= 18)] for hour in starts if hour < 24}
    return frozenset(parts) or named_day_parts(text)


def named_day_parts(folded: str) -> frozenset[str]:
    folded = folded.replace("cafe da manha", "")
    named = zip(DAY_PARTS, _PART_WORDS, strict=True)
    return frozenset(part for part, words in named if words.search(folded))


@lru_cache(_CACHED)
def weekdays(cell: str) -> frozenset[str]:
    text = fold(cell).replace("ª", "a")
    text = re.sub(r"fi(m|ns|nais|nal) de semana|weekends?", "sab, dom", text)
    runs, *but = _BUT.split(text.replace("dias uteis", "seg a sex"), maxsplit=1)
    excepted = _listed_days("".join(but))
    every = _EVERY_DAY.search(runs) and not _DAY.search(runs)
    days = set(range(7)) if every or (excepted and not runs.strip()) else _listed_days(runs)
    return frozenset(WEEKDAYS[day] for day in days - excepted)


def _listed_days(text: str) -> set[int]:
    days: set[int] = set()
    before = None
    for found in _DAY.finditer(text):
        day = (found.lastindex or 1) - 1
        if before and text[before.end() : found.start()].strip() in ("a", "ate", "-", "–", "to"):
            first = (before.lastindex or 1) - 1
            days |= {(first + step) % 7 for step in range((day - first) % 7)}
        days.add(day)
        before = found
    return days


@lru_cache(_CACHED)
def youngest(cell: str) -> float | None:
    """In years. An empty cell is no limit; one that gives only a height confirms no age."""
    text = fold(cell).strip()
    years = re.search(r"(?<![\d,.])(\d\d?) ?(?:\+|anos?\b|years?|a\b|$)", text)
    if _NO_LIMIT.search(text):
        return 0
    if months := re.search(r"(\d\d?) ?meses", text):
        return int(months[1]) / 12
    if years:
        return int(years[1])
    return 18 if re.search(r"adult|maior", text) else None


@lru_cache(_CACHED)
def is_accessible(cell: str) -> bool:
    text = fold(cell)
    return bool(_ACCESSIBLE.search(text)) and not _NOT_ACCESSIBLE.search(text)


@lru_cache(_CACHED)
def languages(cell: str) -> frozenset[str]:
    words = re.findall(r"[a-z]+", fold(cell))
    return frozenset(
        name for name, forms in LANGUAGES.items() if any(re.fullmatch(forms, w) for w in words)
    )
