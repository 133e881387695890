"""Whether a model's text may be shown or stored.

The words are the model's own. Each figure, name, place and kind of tour in them must come from
what Trip supplied, and there may be no price, link or promise.
"""

import logging
import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum, auto

from orchestrator.catalog.words import split, stem
from orchestrator.packaged import read_toml
from orchestrator.text import fold
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.periods import MONTH_WORDS, MONTHS
from orchestrator.understanding.rules.places import listed_names
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, FIRST_NAMES, THINGS
from states.effects import Understand, WriteReply
from states.reading import Reading
from states.slots import PERSONAL_SLOTS, Slots

log = logging.getLogger(__name__)

LONGEST_REPLY = 220
LONGEST_SUMMARY = 400


class Fault(StrEnum):
    LENGTH = auto()
    CHARACTERS = auto()  # a question, a second line, a link, markup or a currency sign
    PROMISE = auto()
    FIGURE = auto()
    NAME = auto()
    WRONG_SITUATION = auto()


def _any_of(words: str) -> re.Pattern[str]:
    choices = (fold(word).replace("*", r"\w*").replace("_", " ") for word in words.split())
    return re.compile(rf"\b(?:{'|'.join(choices)})\b")


_WORDS = {name: _any_of(words) for name, words in read_toml(__package__, "claims.toml").items()}
# A full stop that ends no sentence, or a slash beside a letter, is how links are made.
_ODD = re.compile(r"[^\w ,.!:;&'’()/–—-]|_|\.\w|[^\d]/|/[^\d]")
_FORBIDDEN = re.compile(r"agent\W*force|sales\W*force|\bs\W?d\W?rs?\b")
_ONLY_NAMES = FIRST_NAMES - KNOWN
_NOT_FOUND = re.compile(rf"\bnao (?:\w+ )?{_WORDS['finding'].pattern}")


def checked_reply(text: str, request: WriteReply, brand: str) -> str | None:
    """The sentence above a search's result. It may not say the opposite of that result."""
    text, found = _composed(text), request.situation == "found"
    products = request.products if found else ()  # alternatives are Trip's to offer
    names = [brand, *(name for p in products for name in (p.name, p.destination))]
    facts = [*names, *_spelt(request.trip), *(p.type for p in products), f"{len(products)} opções"]
    own = fold(_without(text, names))
    fault = _fault(text, LONGEST_REPLY, names, facts)
    if not fault and (
        _WORDS["promises"].search(own) or _WORDS["promises_to_a_customer"].search(own)
    ):
        fault = Fault.PROMISE
    denied, rest = _NOT_FOUND.search(own), _NOT_FOUND.sub("", own)
    if found == bool(denied or _WORDS["missing"].search(own)) or (
        found != bool(_WORDS["finding"].search(rest))
    ):
        fault = fault or Fault.WRONG_SITUATION
    return _unless(fault, text, "reply")


def checked_summary(text: str, request: Understand, reading: Reading) -> str | None:
    """What the customer wants, for a salesperson. It may repeat what the customer wrote."""
    if not (text := _composed(text)):
        return None
    said = [request.text, *(each.text for each in request.recent), request.summary or ""]
    names = [product.name for product in (*request.shown, *request.chosen)]
    facts = [*said, *names, *_spelt(request.known), *_spelt(reading.values)]
    fault = _fault(text, LONGEST_SUMMARY, names, facts)
    promised = {stem(word) for word in _WORDS["promises"].findall(fold(_without(text, names)))}
    if not promised <= _stems(said):
        fault = fault or Fault.PROMISE
    person = _stems(filter(None, (request.known.name, reading.values.name))) - KNOWN
    if person & _stems([text]) - _stems((*request.known.places, *reading.values.places, *names)):
        fault = fault or Fault.NAME
    return _unless(fault, text, "summary")


def _fault(text: str, longest: int, names: list[str], facts: list[str]) -> Fault | None:
    """`names` are the catalogue's own, and may hold what the model may not write."""
    if not 0 < len(text) <= longest:
        return Fault.LENGTH
    if _FORBIDDEN.search(fold(text)):
        return Fault.NAME
    own = _without(text, names)
    if _ODD.search(own):
        return Fault.CHARACTERS
    message, supplied = Message(own), _stems(facts)
    if not _figures(message) <= _figures(Message(" , ".join(facts)), bare_too=True):
        return Fault.FIGURE
    places = {
        at for span, kind in listed_names(message.plain) if kind != "town" for at in range(*span)
    }
    for at, word in enumerate(message.plain):
        opens = message.word(at - 1) in (".", ":")
        proper = message.capitalised(at) and not (opens and word not in _ONLY_NAMES)
        listed = at in places and word not in KNOWN
        claims = (
            proper
            or listed
            or (word in THINGS and not word.endswith("ar"))
            or (word in MONTH_WORDS and len(word) > 3)
        )
        if claims and word.isalpha() and stem(word) not in supplied:
            return Fault.NAME
    return None


def _figures(message: Message, *, bare_too: bool = False) -> set[tuple[str, str]]:
    """Each number with what it counts, so that "2 adultos" does not license "2 horas"."""
    found = set()
    for at, word in enumerate(message.words):
        if word[0].isdigit() or word in ("mil", "milhao", "milhoes"):
            unit = message.word(at + 1)
            counts = unit.isalpha() and unit not in FILLER
            found.add((word.lstrip("0"), stem(unit)[:4] if counts else ""))
            found |= {(word.lstrip("0"), "")} if bare_too else set()
            if bare_too and not counts:
                found.add((word.lstrip("0"), "ano"))  # "um filho de 6"
    return found


def _spelt(slots: Slots) -> list[str]:
    """The trip's values, as a sentence might give them."""
    trip = slots.without(PERSONAL_SLOTS)
    words = [*trip.places, trip.product or "", trip.period or ""]
    words += [f"{trip.adults} adultos", f"{trip.children} crianças", f"{trip.travellers} pessoas"]
    for day in filter(None, (trip.start_date, trip.end_date)):
        words.append(f"{day.day} de {MONTHS[day.month - 1]} de {day.year}, {day:%d/%m/%Y}")
    return words


def _stems(texts: Iterable[str]) -> set[str]:
    return {stem(word) for text in texts for word in split(text)}


def _without(text: str, phrases: Iterable[str]) -> str:
    for phrase in sorted(filter(None, phrases), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(phrase)}(?!\w)", "o", text, flags=re.IGNORECASE)
    return text


def _unless(fault: Fault | None, text: str, part: str) -> str | None:
    if fault is None:
        return text
    log.info("The template replaces the model's text", extra={"part": part, "fault": fault})
    return None


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
