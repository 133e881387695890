"""Recognising an e-mail, a phone, a CNPJ or a login in stored text, however it was typed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import phonenumbers

_GAP = r"[\s.()/_\-‐-―\u200b-\u200f\u202a-\u202e]{0,3}"
_SPOKEN = {"@": r"\s*(?:@|arroba|\(at\)|\[at\])\s*", ".": r"(?:\s?[.,]\s?|\s+ponto\s+)"}
# The catalogue's words, where a supplier's phone is not the customer's.
_PRODUCT_LISTS = frozenset(("shown", "products", "chosen", "considered", "fits", "alternatives"))


class Likeness(IntEnum):
    NONE = 0
    SIMILAR = 1  # may be this person's, or someone else's
    SAME = 2


@dataclass(frozen=True, slots=True)
class Trace:
    """Patterns are for lower-case text."""

    kind: str
    value: str  # as a slot holds it
    hint: re.Pattern[str]  # quick, and found in the raw JSON wherever the others would be
    same: re.Pattern[str] | None = None  # None for a login, which is a claim and never free text
    similar: re.Pattern[str] | None = None

    def likeness(self, stored: str) -> Likeness:
        try:
            texts = list(_texts(json.loads(stored)))
        except ValueError:
            texts = [("", stored)]  # a damaged row still holds its words
        if self.same is None:
            return Likeness.SAME if ("subject", self.value) in texts else Likeness.NONE
        for likeness, pattern in ((Likeness.SAME, self.same), (Likeness.SIMILAR, self.similar)):
            if pattern and any(pattern.search(text.lower()) for _, text in texts):
                return likeness
        return Likeness.NONE


def _texts(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key in value.keys() - _PRODUCT_LISTS:
            yield from _texts(value[key], key)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, name)


def _as_in_json(text: str) -> str:
    return re.escape(json.dumps(text, ensure_ascii=False)[1:-1].lower())


def login(subject: str) -> Trace:
    return Trace("login", subject, re.compile(f'"subject":"{_as_in_json(subject)}"'))


def email(text: str) -> Trace | None:
    found = re.search(r"(?<![^\s<:\"])[^\s<>@:\"]+@[\w-]+(?:\.[\w-]+)+", text.lower())
    if found is None:
        return None
    parts = re.split(r"([@.])", found[0])
    body = "".join(_SPOKEN.get(part) or re.escape(part) for part in parts)
    # Neither mariana@ nor maria.ana@ is ana@, and example.com.br is not example.com.
    same = rf"(?<!\w)(?<!\w[.+'%-])(?<!\w ponto ){body}(?!\w|[.-]\w|\s+ponto\s+\w|\s?[.,]\s?br\b)"
    hint = _as_in_json(max(found[0].partition("@")[0].split("."), key=len))
    return Trace("e-mail", found[0], *map(re.compile, (hint, same, rf"\b{body}\b")))


def cnpj(text: str) -> Trace | None:
    """By its shape alone: one typed with a wrong check digit was stored too."""
    bare = re.sub(r"[\s./-]", "", text.lower())
    if not re.fullmatch(r"[a-z0-9]{12}[0-9]{2}", bare):
        return None
    body = _GAP.join(bare)
    return Trace("CNPJ", bare.upper(), re.compile(body), re.compile(rf"(?<!\d){body}(?!\d)"))


def phone(text: str) -> Trace | None:
    if re.search(r"[^\W\d]", text):
        return None
    try:
        number = phonenumbers.parse(text, "BR")
        if "+" not in text and not re.fullmatch(r"\d\d9\d{8}|\d{,10}", str(number.national_number)):
            number = phonenumbers.parse(f"+{text}")  # another country's, as the Case holds it
    except phonenumbers.NumberParseException:
        return None
    country, national = str(number.country_code), phonenumbers.national_significant_number(number)
    if len(national) not in ((10, 11) if country == "55" else range(7, 15)):
        return None
    tail = _GAP.join(national[-8:])
    if country != "55":
        whole = _GAP.join(national)
        same = rf"(?<!\d)(?:00)?{country}{_GAP}0?{_GAP}{whole}(?!\d)"
        similar = rf"(?<!\d)0?{whole}(?!\d)"
    else:
        # A mobile is the same with or without the ninth digit. A landline never has one.
        ninth = f"(?:9{_GAP})?" if national[-8] in "6789" else _GAP.join([*national[2:-8], ""])
        prefix = rf"(?:(?:00)?55{_GAP})?(?:0{_GAP}(?:\d\d{_GAP}|xx{_GAP})?)?"
        same = rf"(?<!\d){prefix}{national[:2]}{_GAP}{ninth}{tail}(?!\d)"
        similar = rf"(?<![\d)])(?<![\d)][ .-]){ninth}{tail}(?!\d)"  # with no area code
    return Trace("phone", country + national, *map(re.compile, (tail, same, similar)))


def traces_of(text: str) -> list[Trace]:
    """Every way to read what the operator typed. Any text may be a login's subject."""
    shaped = email(text) or cnpj(text) or phone(text)
    return [*filter(None, [shaped]), login(text)]
