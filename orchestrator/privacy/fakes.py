"""Replacing a person's details with valid fakes, the same one wherever a detail appears."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import cycle

from stdnum.br import cnpj, cpf

from orchestrator.catalog.places import gazetteer
from orchestrator.text import fold
from orchestrator.understanding.rules.vocabulary import (
    FIRST_NAMES,
    ORDINARY,
    PARTICLES,
    SURNAMES,
    phrase_words,
)
from states.conversation import Conversation
from states.effects import Understand
from states.events import Caller, CustomerWrote, FileAttached, LoggedIn, Understood
from states.machine import TripMachine
from states.slots import Budget, Slots

_FIRST = ("Alice", "Bruno", "Camila", "Diego", "Elisa", "Fábio", "Gabriela", "Heitor", "Isabela")
_LAST = ("Almeida", "Barbosa", "Cardoso", "Esteves", "Fonseca", "Macedo", "Queiroz", "Teixeira")
_WORD = re.compile(r"[^\W\d_]+")
_DETAIL = re.compile(
    r"""(?P<email>(?<![\w.+%'-])[\w.+%'-]+(?:[ ]?@[ ]?|[ ]arroba[ ])[\w@-]+
        (?:(?:\.+|[ ]ponto[ ])[\w-]+)*)
    |(?P<address>https?://\S+|(?<![\w.-])[\w.-]+\.(?:com|br|net|org)\b(?:/\S*)?)
    |(?P<cnpj>(?:(?<![a-z0-9+])|(?<=cnpj))
        (?:\d\d[. ]{0,2}\d{3}[. ]{0,2}\d{3}[ /.-]{0,3}\d{4}[ /.-]{0,3}\d\d
          |[a-z0-9]{2}\.?[a-z0-9]{3}\.?[a-z0-9]{3}/?[a-z0-9]{4}-?\d\d)(?![a-z0-9]))
    |(?P<cpf>(?<![\d.])\d{3}\.\d{3}\.\d{3}-\d\d(?!\d))
    |(?P<kept>\b\d\d?[-./]\d\d?[-./](?:20)?\d\d\b(?![-.]\d)|\b20\d\d-[01]\d-[0-3]\d\b
        |[$€£][ ]?\d[\d.,]*)
    |(?P<number>\d(?:[ ().–-]{0,3}\d){7,})""",
    re.VERBOSE | re.IGNORECASE,
)
_TITLES = frozenset(
    ["sr", "sra", "dr", "dra", "dona", "senhor", "senhora", "chamo", "chama", "nome"]
)
_SAINTS = frozenset(["sao", "santo", "santa", "san"])
_LOCAL = 8  # the digits of a phone that follow its area code and a mobile's 9


def _overlay(typed: str, characters: str) -> str:
    """New letters and digits in the punctuation that was typed."""
    fresh = iter(characters)
    return "".join(next(fresh) if character.isalnum() else character for character in typed)


def people_in(conversation: Conversation | None, happened: Iterable[object]) -> Iterator[Slots]:
    """All that Trip ever held of the customer, from journal events and effects."""
    if conversation:
        yield conversation.slots
        if conversation.login:
            yield Slots(name=conversation.login.name)
    for item in happened:
        match item:
            case Understood(reading):
                yield reading.values
            case Understand(known=values) | CustomerWrote(caller=Caller(values=values)):
                yield values
            case LoggedIn(login):
                yield Slots(name=login.name)


def strangers_in(steps: Iterable[tuple[object, str]]) -> Iterator[str]:
    """Words that may be names though Trip took none, from journal events and their transitions."""
    for event, transitions in steps:
        # A message that ends the relay is a command, and must stay one.
        state = "" if "/wants_to_leave/" in transitions else transitions.partition("/")[0]
        if isinstance(event, Understood):
            identifying = state == TripMachine.identifying_account.value
            yield from (word for word in event.reading.unread if identifying or word.istitle())
        elif isinstance(event, FileAttached):
            yield event.name.rpartition(".")[0] or event.name
        elif isinstance(event, CustomerWrote) and state == TripMachine.relaying.value:
            for sentence in re.split(r"[.!?\n]", event.text):
                words = _WORD.findall(sentence)
                # A first word has its capital anyway, so it counts only alone or before another.
                start = 0 if all(map(str.istitle, words[:2])) else 1
                yield from filter(str.istitle, words[start:])


@cache
def _known_words() -> frozenset[str]:
    """Those of the rules' phrases and places, except places that are also people's names."""
    names = (name for name, place in gazetteer().named.items() if not place.ambiguous)
    words = set(" ".join(names).split())
    return frozenset(words | phrase_words() - SURNAMES) - FIRST_NAMES


class Fakes:
    """`people` holds what Trip understood, and `strangers` what it did not.

    Words in `keep` name products. To put something else in a detail's place, override `for_...`.
    """

    def __init__(
        self, people: Iterable[Slots], keep: Iterable[str] = (), strangers: Iterable[str] = ()
    ) -> None:
        people = list(people)
        places = (place or "" for p in people for place in (p.destination, *p.extra_destinations))
        keep = (*keep, *places)
        self._made: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._keep = ORDINARY | set(_WORD.findall(fold(" ".join(keep))))
        names = [_WORD.findall(fold(name)) for p in people for name in (p.name, p.client) if name]
        self._known = {word for name in names for word in name} - PARTICLES
        self._certain = self._known - self._keep | {name[0] for name in names if name}
        unknown = {word for word in _WORD.findall(fold(" ".join(strangers))) if len(word) > 2}
        self._certain |= unknown - self._keep - _known_words()
        self._names: dict[str, str] = {}
        self._phones = {p.phone[-_LOCAL:] for p in people if p.phone}
        self._phrases = {fold(p.company): "company" for p in people if p.company}
        for codes in (p.booking_id for p in people if p.booking_id):
            self._phrases |= dict.fromkeys(fold(codes).split(", "), "booking")
        spelt = sorted(map(re.escape, self._phrases), key=len, reverse=True)
        self._phrase = re.compile(rf"(?<![^\W_])(?:{'|'.join(spelt) or '(?!)'})(?![^\W_])")
        self._firsts, self._lasts = (
            cycle([name for name in pool if fold(name) not in self._known] + ["Fulano", "Beltrano"])
            for pool in (_FIRST, _LAST)
        )

    def number(self, kind: str, real: str) -> int:
        """1 for the first of its kind, 2 for the next, and the same again for the same one."""
        made = self._made[kind]
        return made.setdefault(real, len(made) + 1)

    def slots(self, slots: Slots) -> Slots:
        changes: dict[str, object] = {}
        for name, value in slots.known().items():
            if type(value) is str:
                changes[name] = self.text(value)
            elif isinstance(value, Budget):
                changes[name] = replace(value, text=self.text(value.text))
            elif name == "extra_destinations":
                changes[name] = tuple(map(self.text, value))
        return replace(slots, **changes)  # type: ignore[arg-type]

    def text(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        parts: list[str] = []
        end = 0
        for match in _DETAIL.finditer(text):
            kind, typed = str(match.lastgroup), match[0]
            parts.append(self._prose(text[end : match.start()]))
            parts.append(typed if kind == "kept" else self.for_detail(kind, typed))
            end = match.end()
        return "".join((*parts, self._prose(text[end:])))

    def for_detail(self, kind: str, typed: str) -> str:
        match kind:
            case "email":
                real = typed.lower().replace(" arroba ", "@").replace(" ponto ", ".")
                ending = ".com" if "." in real.partition("@")[2] else ""
                return f"pessoa{self.number('email', real.replace(' ', ''))}@example{ending}"
            case "address":
                scheme = "https://" if "://" in typed else ""
                return f"{scheme}site{self.number('address', typed.lower())}.example.com"
            case "cnpj":
                return self._cnpj(typed)
            case "cpf":
                base = f"1234{self.number('cpf', typed):05}"
                valid = next(c for n in range(100) if cpf.is_valid(c := f"{base}{n:02}"))
                return _overlay(typed, valid)
        return self._digits(typed)

    def for_phrase(self, kind: str, real: str) -> str:
        number = self.number(kind, real)
        if kind == "company":
            return f"{_LAST[-number % len(_LAST)]} Turismo"
        return str(900_000 + number)

    def _cnpj(self, typed: str) -> str:
        real = "".join(filter(str.isalnum, typed)).upper()
        if real[-_LOCAL:] in self._phones:
            return self._digits(typed)
        base = f"{'99' if real.isdecimal() else 'ZZ'}{self.number('cnpj', real):06}0001"
        check = int(cnpj.calc_check_digits(base))
        # A wrong one stays wrong, so that it is still refused.
        return _overlay(typed, f"{base}{(check + (not cnpj.is_valid(real))) % 100:02}")

    def _digits(self, typed: str) -> str:
        """The area code and the first digit stay, so a phone is as valid as it was."""
        digits = re.sub(r"\D", "", typed)
        if typed in self._phrases:
            return self._prose(typed)
        parts = re.split(f"({'|'.join(self._phones) or '(?!)'})", digits)
        for index, part in enumerate(parts):
            head = len(part) % _LOCAL
            blocks = (part[at : at + _LOCAL] for at in range(head, len(part), _LOCAL))
            fakes = (f"{block[0]}{self.number('phone', block):07}" for block in blocks)
            parts[index] = part[:head] + "".join(fakes)
        return _overlay(typed, "".join(parts))

    def _prose(self, text: str) -> str:
        folded = "".join(each if len(each := fold(c)) == 1 else c for c in text)
        parts: list[str] = []
        end = 0
        for match in self._phrase.finditer(folded):
            fake = self.for_phrase(self._phrases[match[0]], match[0])
            parts += (self._people(text[end : match.start()]), fake)
            end = match.end()
        return "".join((*parts, self._people(text[end:])))

    def _people(self, text: str) -> str:
        parts: list[str] = []
        end, before, in_name = 0, "", False
        for match in _WORD.finditer(text):
            typed, word = match[0], fold(match[0])
            gap = text[end : match.start()]
            in_name = in_name and gap in (" ", "_", "-", "'")
            if word not in PARTICLES or word == "e":
                is_name = self._is_name(typed, before, in_name)
                typed, in_name = self.for_name(typed, in_name) if is_name else typed, is_name
            parts += (gap, typed)
            end, before = match.end(), before if (before, word) == ("nome", "e") else word
        return "".join((*parts, text[end:]))

    def _is_name(self, typed: str, before: str, in_name: bool) -> bool:
        word = fold(typed)
        if typed.lower() == "março" or (word == "marco" and before in ("de", "em")):
            return False
        if word in self._certain or (in_name and word in self._known):
            return True
        if word in self._keep or len(word) < 3:
            return False
        if word in self._names or (word in FIRST_NAMES and before not in _SAINTS):
            return True
        return (in_name or before in _TITLES) and (typed.istitle() or word in SURNAMES)

    def for_name(self, typed: str, in_name: bool) -> str:
        word = fold(typed)
        if word not in self._names:
            pool = self._lasts if in_name else self._firsts
            self._names[word] = next(fake for fake in pool if fold(fake) != word)
        fake = self._names[word]
        return fake.upper() if typed.isupper() else fake.lower() if typed.islower() else fake
