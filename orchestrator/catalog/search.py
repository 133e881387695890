"""Deciding which products fit a request. docs/catalog.md states the rule."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from orchestrator.catalog.index import EVERYTHING, NOTHING, Field, Index, all_of, any_of, token
from orchestrator.catalog.places import gazetteer, parts, spelling
from orchestrator.catalog.spelling import mend
from orchestrator.catalog.words import Role, Sense, split, stem, vocabulary
from states.products import Matches, Product, Query

MOST_WORDS = 40  # a longer request fits nothing
MOST_DESTINATIONS = 20
_WITH = frozenset(("com", "incluindo", "inclua"))
_WITHOUT = frozenset(("sem", "nao", "exceto", "nem"))
_AT = frozenset(("em", "no", "na", "para", "pra", "pro", "pelo", "ao"))
_PLACE_PREFIX = re.compile(r"^(cidade|ilha|regiao|centro|estado|praias?|arredores) d[eoa]s? ")


@dataclass
class _Request:
    """What the terms ask for, as index expressions."""

    required: list[str] = field(default_factory=list)
    literal: list[str] = field(default_factory=list)  # the same, with no widening
    preferred: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)  # makes a better alternative
    places: list[str] = field(default_factory=list)

    def tiers(self, where: str | None) -> tuple[str, str, str]:
        """What fits, from the best fit to the loosest."""
        place = where or (any_of(*self.places) if self.places else None)
        if not (place or self.required):
            return NOTHING, NOTHING, NOTHING
        place = place or EVERYTHING
        fits = all_of(place, *self.required)
        if self.refused:
            fits = f"({fits} NOT {any_of(*self.refused)})"
        best = all_of(fits, any_of(*self.preferred)) if self.preferred else NOTHING
        return best, all_of(fits, *self.literal), fits


def _named(key: str) -> str:
    return any_of(token(Field.NAME, key), token(Field.BROADER, key))


def _mentioned(key: str) -> str:
    return any_of(_named(key), token(Field.DESCRIPTION, key))


class LocalCatalog:
    remote = False

    def __init__(self, products: Iterable[Product]) -> None:
        self._index = Index(tuple(products))

    @property
    def destinations(self) -> Collection[str]:
        return self._index.place_names.keys()

    async def search(self, query: Query) -> Matches:
        where = self._where(query.destinations[:MOST_DESTINATIONS])
        requests = self._read(split(query.terms or ""), placed=where is not None)
        if query.terms is None:
            where = where or EVERYTHING
        tiers = [any_of(*tier) for tier in zip(*(r.tiers(where) for r in requests), strict=True)]
        end = query.offset + query.limit
        if fits := self._index.first(end + 1, *tiers):
            return Matches(tuple(fits[query.offset : end]), more=len(fits) > end)

        places = [where] if where else [place for r in requests for place in r.places]
        nearby = any_of(NOTHING, *places)
        related = any_of(NOTHING, *(word for r in requests for word in r.related))
        alternatives = self._index.first(query.limit, all_of(nearby, related), nearby)
        return Matches(alternatives=tuple(alternatives))

    async def aclose(self) -> None:
        self._index.close()

    def _where(self, destinations: Sequence[str]) -> str | None:
        places, landmarks = [], []
        for destination in destinations:
            if not (names := parts(destination)):
                continue
            keys = [self._place_key(name) for name in names[:3]]
            if keys[0]:
                wider = [self._place(key) for key in keys[1:] if key]
                places.append(self._narrow(self._place(keys[0]), wider))
            else:
                landmarks.append(self._landmark(split(names[0])))
        if not (places or landmarks):
            return None
        # Paris and the Louvre is the Louvre, not all of Paris.
        return any_of(*(self._narrow(place, landmarks) for place in places), *landmarks)

    def _narrow(self, place: str, others: Sequence[str]) -> str:
        both = all_of(place, any_of(NOTHING, *others))
        return both if others and self._index.first(1, both) else place

    def _place_key(self, name: str) -> str | None:
        known = gazetteer()
        typed = spelling(name)
        for text in dict.fromkeys((typed, _PLACE_PREFIX.sub("", typed))):
            if text in known.keys or text in self._index.places:
                return known.key(text)
            if stem(text) in vocabulary().speller or stem(text) in self._index.speller:
                continue  # a real word is no typo
            meant = set(map(known.key, mend(text, known.speller, self._index.place_speller)))
            if len(meant) == 1:
                return meant.pop()
        # "Paris França": a place, then one that holds it.
        words = typed.split()
        if size := self._place_at(words, 0):
            key = known.key(" ".join(words[:size]))
            if known.key(" ".join(words[size:])) in known.around(key):
                return key
        return None

    def _place(self, key: str) -> str:
        return token(Field.PLACE if key in self._index.places else Field.VISITS, key)

    def _place_at(self, words: Sequence[str], start: int) -> int:
        return max(gazetteer().phrases.at(words, start), self._index.place_phrases.at(words, start))

    def _landmark(self, words: Sequence[str]) -> str:
        if len(words) > MOST_WORDS:
            return NOTHING
        senses = list(vocabulary().senses([self._mend(word) for word in words]))
        if all(sense.role is Role.SOFT for sense in senses):
            return NOTHING
        return all_of(*(_named(sense.key) for sense in senses))

    def _mend(self, word: str) -> str:
        """The word as typed, unless it is unknown and just one sense is a slip away."""
        if word in gazetteer().keys or word in self._index.places:
            return word
        known = vocabulary()
        meant = mend(stem(word), known.speller, self._index.speller)
        if meant == [stem(word)]:
            return word
        # The slip may be in the ending, where it misleads the stemmer.
        meant = meant or mend(word, known.speller, self._index.speller)
        if len({known.at([each], 0)[0].key for each in meant}) == 1:
            return meant[0]
        return word if meant else self._place_key(word) or word

    def _read(self, words: list[str], placed: bool) -> list[_Request]:
        """One request for each side of an "ou"."""
        if len(words) > MOST_WORDS:
            return [_Request(required=[NOTHING])]
        words = " ".join(map(self._mend, words)).split()
        stems = [stem(word) for word in words]
        places: list[str] = []
        requests = [_Request(places=places)]
        mood = ""  # the latest "com" or "sem"
        position = 0
        while position < len(words):
            request, word = requests[-1], words[position]
            sense, size = vocabulary().at(stems, position)
            place_size = self._place_at(words, position)
            if place_size >= size and self._is_place(words, position, place_size, sense):
                size = place_size
                self._ask_place(request, words[position : position + size], placed)
            elif word == "ou" and request.required and mood not in _WITHOUT:
                requests.append(_Request(places=places))
                mood = ""
            elif word in _WITH or word in _WITHOUT:
                mood = word
            elif sense.role is not Role.FILLER:
                _ask(request, sense, mood)
                if mood in _WITHOUT:
                    mood = ""
            position += size
        return [request for request in requests if request.required] or requests

    def _is_place(self, words: Sequence[str], start: int, size: int, sense: Sense) -> bool:
        """Tell "barco no Rio" from "barco no rio Sena" and "vinho do Porto"."""
        name = " ".join(words[start : start + size])
        if len(name) > 2 and name not in gazetteer().also_words:
            return size > 1 or sense.role is Role.OTHER
        after = vocabulary().senses(words[start + size : start + size + 1])
        introduced = words[start - 1] in _AT if start else len(words) == size
        return introduced and all(sense.role is Role.SOFT for sense in after)

    def _ask_place(self, request: _Request, words: Sequence[str], placed: bool) -> None:
        place = self._place(key := gazetteer().key(" ".join(words)))
        if placed:  # a second place is where the product goes: "transfer para Búzios"
            visits = token(Field.VISITS, key)
            request.required.append(any_of(place, visits, self._landmark(words)))
        else:
            request.places.append(place)


def _ask(request: _Request, sense: Sense, mood: str) -> None:
    if mood in _WITHOUT:
        request.preferred.append(token(Field.WITHOUT, sense.key))
        if sense.role is not Role.SOFT:
            request.refused.append(_named(sense.key))
    elif sense.role is Role.SOFT:
        request.preferred.append(_mentioned(sense.key))
    else:
        # A description can confirm a detail, but never what the product is.
        detail = request.literal and (mood in _WITH or sense.role is Role.OTHER)
        request.required.append(_mentioned(sense.key) if detail else _named(sense.key))
        request.literal.append(token(Field.NAME, sense.key))
        request.related += map(_mentioned, (sense.key, *sense.broader))
