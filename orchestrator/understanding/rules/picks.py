"""Which of the cards the customer adds to a tour or takes out of it.

The reader says whether a part edits the selection. Its verbs then say which way each product
goes, because a swap or a "menos" turns within a few words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from orchestrator.catalog.words import split
from orchestrator.understanding.parts import LIKELY, QUESTIONS, SURE, Act, Part
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Span
from orchestrator.understanding.rules.products_named import POINTERS, by_name, by_position
from orchestrator.understanding.rules.spelling import KNOWN, respell
from orchestrator.understanding.rules.vocabulary import FILLER, SUBJECTS, THINGS, VAGUE
from states.products import Product
from states.slots import Ask

_POSSIBLE = 0.01
_BESIDE_A_NAME = (FILLER - {"nao", "sem"}).union(
    VAGUE, ["faltou"], (w for w in SUBJECTS if SUBJECTS[w] == "adds")
)
_ALL_RIGHT = ("bem", "certo", "ok", "bom")  # "tudo bem"
_MOST_PHRASES = 10


class Picks(NamedTuple):
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


class _Phrase(NamedTuple):
    span: Span
    way: str  # "adds", "removes", "keeps", or empty where no word tells


def read_picks(draft: Draft) -> Picks:
    request = draft.request
    if not (request.shown or request.chosen):
        return Picks()
    wanted: dict[str, bool] = {}
    edits = [part for part in draft.parts if _edits(draft, part)]
    turns = draft.message.says("trip.only_these") or draft.message.says("trip.instead_of")
    if edits and turns and not any(marked.means for marked in draft.marks):
        edits = [replace(edits[0], end=edits[-1].end)]  # each half needs the other
    for part in edits:
        wanted |= _by_id(draft, part) or _Editor(draft, part).wanted(part.start, part.end)
    if edits and not wanted:  # "o barco é lindo, mas a grana não dá. Tira"
        found = _Editor(draft, edits[-1]).wanted(0, len(draft.message.words))
        wanted = found if len(found) == 1 or all(found.values()) else {}
    chosen = {product.id for product in request.chosen}
    new = [id_ for id_, adds in wanted.items() if adds and (id_ not in chosen or len(wanted) == 1)]
    return Picks(tuple(new), tuple(id_ for id_ in wanted if not wanted[id_] and id_ in chosen))


def _edits(draft: Draft, part: Part) -> bool:
    words = draft.message.words[part.start : part.end]
    chance = part.chance(Act.ADD, Act.REMOVE)
    verb = any(SUBJECTS.get(word) in ("adds", "removes", "swaps") for word in words)
    if draft.message.says("trip.supposing") or not (draft.browsing or verb or chance >= LIKELY):
        return False
    if "%" in words:
        return False
    if "?" in words:
        return chance >= SURE or draft.message.says("trip.may_i_edit")
    request = draft.request
    listed = by_name(draft.message.plain[part.start : part.end], request.shown)
    other = part.chance(*QUESTIONS, Act.NOTE, Act.MORE, Act.JOINS, Act.LEAVES, Act.RESTART)
    if part.chance(Act.BOOK, Act.NARROW, Act.LIFT, Act.AFTER_SALES) >= LIKELY:
        return False
    if part.chance(*QUESTIONS) >= LIKELY or ("saber" in words and chance < LIKELY):
        return False  # "o Sena inclui jantar", "quero saber mais da torre"
    if chance >= LIKELY or (verb and other < SURE and (chance >= _POSSIBLE or listed)):
        return True
    if part.chance(*QUESTIONS) < LIKELY and _only_names_cards(draft, part):
        return True
    # "Quero Versalhes" is a search, unless Versalhes is on screen.
    wants = draft.message.within(part.start, part.end, "trip.wants_that") is not None
    listed = [product for product in listed if product in request.shown[: request.on_screen]]
    place = draft.values.get("destination", "")
    elsewhere = place not in ("", *draft.known.places) and not by_name(split(place), listed)
    return wants and bool(listed) and not elsewhere and other + part.chance(Act.CHATTER) < LIKELY


def _only_names_cards(draft: Draft, part: Part) -> bool:
    """A list of names, "Louvre, cruzeiro e Versalhes", perhaps after "bota" or "faltou"."""
    cards, message = draft.request.shown[: draft.request.on_screen], draft.message
    plain = [message.plain[at] for at in range(part.start, part.end) if message.words[at].isalpha()]
    telling = [word for word in plain if respell(word) not in _BESIDE_A_NAME]
    held = {word for product in cards for word in split(product.name)}
    building = Ask.PRODUCTS in draft.due or any(SUBJECTS.get(word) == "adds" for word in plain)
    listed = len(by_name(plain, cards)) > 1 or "e" in plain
    return bool(telling) and held.issuperset(telling) and (building or listed) and "um" not in plain


def _by_id(draft: Draft, part: Part) -> dict[str, bool]:
    """A model names the products that it means."""
    ids = {marked.means for marked in part.marks}
    listed = (*draft.request.shown, *draft.request.chosen)
    return {product.id: part.act is Act.ADD for product in listed if product.id in ids}


class _Editor:
    def __init__(self, draft: Draft, part: Part) -> None:
        request = draft.request
        self._message, self._chosen = draft.message, request.chosen
        self._cards = request.shown[: request.on_screen]
        self._pool = list({p.id: p for p in (*request.shown, *request.chosen)}.values())
        self._focus = tuple(product for product in request.shown if product.id in request.focus)
        # A position counts in the list that the customer saw last.
        self._seen = request.chosen if request.plan_listed or not self._cards else self._cards
        removes = part.chance(Act.REMOVE) > max(part.chance(Act.ADD), 0.2)
        self._way = "removes" if removes else "adds"
        self._sure = part.chance(Act.ADD, Act.REMOVE) >= LIKELY

    def wanted(self, start: int, end: int) -> dict[str, bool]:
        """For each product that is meant, whether it is to be in the selection."""
        message = self._message
        if but := message.within(start, end, "trip.all_but"):
            spared = self._products(Span(but.end, end), self._way)
            if spared and any(POINTERS.get(w) == "all" for w in message.words[start : but.start]):
                adds = "removes" not in map(SUBJECTS.get, message.words[start : but.start])
                return {
                    p.id: (p in spared) != adds for p in (self._cards if adds else self._chosen)
                }
        if only := message.within(start, end, "trip.only_these"):
            phrases = self._phrases(only.end, end)
            kept = [product for span, _ in phrases for product in self._products(span, "keeps")]
            return {p.id: p in kept for p in (*self._chosen, *kept)} if kept else {}
        wanted: dict[str, bool] = {}
        phrases = islice(self._phrases(start, end), _MOST_PHRASES)
        found = [(span, way, self._products(span, way or self._way)) for span, way in phrases]
        told = any(way and products for _, way, products in found)
        for span, way, products in found:
            # Beside a phrase with a verb, one with none only comments: "só o trem, tira o barco".
            if way != "keeps" and (way or not told or self._way == "adds"):
                named = by_name(message.plain[span.start : span.end], self._pool)
                for product in products:
                    new = self._way == "adds" or (product in named and product not in self._chosen)
                    wanted[product.id] = way == "adds" or (not way and new)
        return wanted or (self._unnamed(message.words[start:end]) if self._sure else {})

    def _phrases(self, start: int, end: int) -> Iterator[_Phrase]:
        message, first, way, swaps = self._message, start, "", False
        for at in range(start, end):
            word, turns_to = message.words[at], None
            verb = SUBJECTS.get(word)
            if message.at(at, "trip.keeping"):
                turns_to = "keeps"
            elif (
                word in ("quero", "prefiro")
                and not message.before(at, "trip.not_to")
                and at > first
            ):
                turns_to = "adds"
            elif word in ("quero", "queremos") and message.before(at, "trip.not_to"):
                turns_to = "removes"
            elif instead := message.at(at, "trip.instead_of"):
                way, turns_to, swaps = way or "adds", "removes", instead.start == start
            elif verb in ("adds", "removes", "swaps"):
                denied = message.before(at, "trip.not_to") is not None
                turns_to = "adds" if verb == "adds" else "removes"
                turns_to = {"adds": "removes", "removes": "keeps"}[turns_to] if denied else turns_to
                swaps = verb == "swaps"
                if not message.is_word(at + 1) or not way:
                    way = turns_to  # "o primeiro, pode tirar"; "Sena sai, Louvre entra"
            elif swaps and word in ("por", "pelo", "pela", "pelos", "para", ","):
                turns_to, swaps = "adds", False
            elif message.is_word(at - 1) and message.at(at, "trip.ruled_out"):
                way, turns_to = "keeps" if way == "removes" else "removes", ""  # "vinho não"
            elif word in ("fica", "mantem", "continua") and message.word(at + 1) in ".,":
                way, turns_to = "keeps", ""
            elif word in ("e", ",", ".", "mais") and POINTERS.get(message.word(at + 1)) is None:
                after = message.word(at + 1)
                goes_on = word not in ",." or after in ("o", "a", "os", "as") or after not in FILLER
                turns_to = way if goes_on else ""
            if turns_to is not None:
                yield _Phrase(Span(first, at), way)
                first, way = at, turns_to
        yield _Phrase(Span(first, end), way)

    def _products(self, span: Span, way: str) -> list[Product]:
        words = self._message.words[span.start : span.end]
        listed = self._cards if way == "adds" and self._cards else self._seen
        plain = [
            word for word in self._message.plain[span.start : span.end] if word not in SUBJECTS
        ]
        named = by_name(plain, self._chosen) if way == "removes" else []
        return named or by_name(plain, self._pool) or by_position(words, listed)

    def _unnamed(self, words: Sequence[str]) -> dict[str, bool]:
        """Either "todos", or "esse" where only one can be meant."""
        listed = self._cards if self._way == "adds" else self._chosen
        plain = all(word in KNOWN for word in words if word.isalpha())
        pairs = pairwise((*words, ""))
        every = plain and any(POINTERS.get(a) == "all" and b not in _ALL_RIGHT for a, b in pairs)
        if (
            not {"faltam", "outros", "restantes", "demais"}.isdisjoint(words)
            and self._way == "adds"
        ):
            return {product.id: True for product in listed if product not in self._chosen}
        if len(self._focus) == 1 and self._way == "adds" and not every:
            listed = self._focus
        vague = plain and THINGS.isdisjoint(words)
        that = not {"esse", "essa", "este", "esta", "desse", "dessa"}.isdisjoint(words)
        if every or (len(listed) == 1 and (that or (vague and not any(map(str.isdecimal, words))))):
            return {product.id: self._way == "adds" for product in listed}
        return {}
