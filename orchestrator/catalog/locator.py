"""Finding the customer's places and words among a catalogue's, typos allowed."""

from collections.abc import Callable, Iterator, Sequence

from orchestrator.catalog.index import Index, starts_at
from orchestrator.catalog.meanings import meanings
from orchestrator.catalog.places import Place, bare, gazetteer, parts, spelling
from orchestrator.catalog.spelling import mend
from orchestrator.catalog.tokens import (
    COUNTRY_UNKNOWN,
    EVERYTHING,
    NOTHING,
    Expression,
    Field,
    all_of,
    any_of,
    named,
    summarised,
    token,
)
from orchestrator.catalog.words import Phrases, Role, split, stem, vocabulary

MOST_WORDS = 40  # a longer request or place name fits nothing
MOST_DESTINATIONS = 20
_LEADS = ("em", "pra", "para", "a", "pro", "ate", "ver", "conhecer", "visitar")
_A_NICKNAME = 4  # letters: "slz" and "piri" are more likely the shop's own towns than others
_TOWN = Place("", None, wide=False, ambiguous=False)


def _is_common(word: str) -> bool:
    return stem(word) in vocabulary().speller or meanings().knows(word)


class Locator:
    """Places come back as index expressions."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._spellings = {gazetteer().key(name): name for name in index.place_names}
        self._unplaced = [key for key in self._spellings if key not in gazetteer().keys]
        self._nicknames = Phrases(index.nicknames)

    def where(self, destinations: Sequence[str]) -> Expression | None:
        places, landmarks = [], []
        for names in filter(None, map(parts, destinations[:MOST_DESTINATIONS])):
            if key := self._key(names[0]):
                places.append(self._qualified(key, names[1:3]))
            else:
                landmarks.append(self._sight(split(names[0])))
        if not (places or landmarks):
            return None
        # Paris and the Louvre is the Louvre, not all of Paris.
        return any_of(*(self._narrow(place, landmarks) for place in places), *landmarks)

    def are_sights(self, destinations: Sequence[str]) -> bool:
        """Whether none is a destination of the catalogue, as "Louvre" and "Sintra" may not be."""
        names = [each[0] for each in map(parts, destinations[:MOST_DESTINATIONS]) if each]
        return bool(names) and all(self._key(name) not in self._index.places for name in names)

    def in_passing(self, destinations: Sequence[str], request: str) -> list[str] | None:
        """The real places among these, unless the request goes to any: "o cânion do Arizona".

        The others are words that the reader took for a place, even if a town has that name.
        """
        known, text, places = gazetteer(), f" {' '.join(split(request))} ", []
        for name in filter(None, map(spelling, destinations[:MOST_DESTINATIONS])):
            is_a_place = name in known.named or (
                not all(map(_is_common, name.split())) and len(name) > _A_NICKNAME
            )
            led = any(f" {lead} {name} " in text for lead in ("em", "pra", "para"))
            if self._key(name) in self._index.places or (
                led and (is_a_place or name in known.towns)
            ):
                return None
            if name in known.named and f" {name} " not in text:
                return None  # given in a message of its own, as where to go
            if is_a_place and f" {name} " in text:
                places.append(name)
        return places if request else None

    def nearby(self, destinations: Sequence[str], *, loosely: bool) -> Expression:
        """Products elsewhere that serve these places: they start there, go there or are close."""
        known, index, found = gazetteer(), self._index, list[Expression]()
        for names in filter(None, map(parts, destinations[:MOST_DESTINATIONS])):
            name = spelling(names[0])
            key = self._key(name) or name
            if key in index.places:
                regions = (r for r in known.around(key) if not known.named.get(r, _TOWN).wide)
                found += [token(Field.PLACE, r) for r in regions if r != key]
                found.append(starts_at(key))
                if loosely and known.named.get(key, _TOWN).wide:  # Trip may not know a town's state
                    found += [token(Field.PLACE, town) for town in self._unplaced]
            elif " " not in name:  # "Porto" for "Porto de Galinhas", in a shop with no Porto
                longer = [place for place in self._spellings if place.startswith(f"{name} ")]
                found += [token(Field.PLACE, place) for place in longer if loosely]
            if key in known.keys and known.is_unmistakable(name):
                found.append(self.landmark(split(bare(name)), summarised))
        return any_of(NOTHING, *found)

    def place(self, key: str) -> Expression:
        """A destination or, failing that, the stop of a day trip."""
        return token(Field.PLACE if key in self._index.places else Field.VISITS, key)

    def place_at(self, words: Sequence[str], start: int) -> int:
        """How many words the place's name has; 0 when none starts here."""
        return max(gazetteer().phrases.at(words, start), self._index.place_phrases.at(words, start))

    def places_in(self, words: Sequence[str]) -> tuple[str, ...]:
        """The catalogue's own destinations among the words, as it spells them."""
        words = self.mended(words[: 2 * MOST_WORDS])
        keys = (self._key(" ".join(words[start:end])) for start, end in self._destinations(words))
        return tuple(dict.fromkeys(self._spellings[key] for key in keys if key in self._spellings))

    def without_places(self, words: Sequence[str]) -> list[str]:
        taken = {at for span in self._destinations(words) for at in range(*span)}
        return [word for at, word in enumerate(words[: 2 * MOST_WORDS]) if at not in taken]

    def _destinations(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        known, index, start = gazetteer(), self._index, 0
        while start < min(len(words), 2 * MOST_WORDS):
            size = self.place_at(words, start) or self._nicknames.at(words, start)
            name = " ".join(words[start : start + size])
            sold = known.key(name) in index.places or name in index.nicknames
            before, after = (
                words[at] if 0 <= at < len(words) else "" for at in (start - 1, start + size)
            )
            common = _is_common(name)
            led = before in _LEADS or (before in ("na", "da") and name in index.nicknames)
            led = led or (before == "no" and after not in ("de", "da", "do") and name != "rio")
            if before in ("de", "") and name not in index.nicknames:
                led = not (common and after in ("de", "da", "do"))  # "porto de pesca"
            if (
                size
                and sold
                and (led or (known.is_unmistakable(name) and name not in index.nicknames))
            ):
                yield start, start + size
            start += size or 1

    def country(self, destinations: Sequence[str]) -> Expression:
        """The products in the same country as these places, as far as that is known."""
        known = gazetteer()
        keys = (self._key(each[0]) for each in map(parts, destinations[:MOST_DESTINATIONS]) if each)
        countries = {wide for key in keys if key for wide in known.around(key) & known.countries}
        tokens = (token(Field.PLACE, country) for country in countries)
        return any_of(COUNTRY_UNKNOWN, *tokens) if countries else EVERYTHING

    def landmark(
        self, words: Sequence[str], found: Callable[[str], Expression] = named
    ) -> Expression:
        if len(words) > MOST_WORDS:
            return NOTHING
        senses = list(vocabulary().senses(self.mended(words)))
        if all(sense.role is Role.SOFT for sense in senses):
            return NOTHING
        return all_of(*(found(sense.key) for sense in senses))

    def _sight(self, words: Sequence[str]) -> Expression:
        """The products that name it or, when none does, those whose summary does."""
        in_name = self.landmark(words)
        return in_name if self._index.mask(in_name).any() else self.landmark(words, summarised)

    def mended(self, words: Sequence[str]) -> list[str]:
        return " ".join(map(self._mend, words)).split()

    def _qualified(self, key: str, wider_names: Sequence[str]) -> Expression:
        place = self.place(key)
        for wider in filter(None, map(self._key, wider_names)):
            if wider in gazetteer().countries:
                place = all_of(place, any_of(self.place(wider), COUNTRY_UNKNOWN))
            else:
                place = self._narrow(place, [self.place(wider)])
        return place

    def _narrow(self, place: Expression, others: Sequence[Expression]) -> Expression:
        both = all_of(place, any_of(NOTHING, *others))
        return both if others and self._index.mask(both).any() else place

    def _key(self, name: str) -> str | None:
        known = gazetteer()
        typed = spelling(name)
        for text in dict.fromkeys((typed, bare(typed))):
            if text in known.keys or text in self._index.places:
                return known.key(text)
            if text in self._index.nicknames:
                return self._index.nicknames[text]
            if stem(text) in vocabulary().speller or stem(text) in self._index.speller:
                continue  # a real word is no typo
            if text in known.named or text in known.towns:
                continue  # nor is a real place: Santa Maria is not Santa Marta
            meant = set(map(known.key, mend(text, known.speller, self._index.place_speller)))
            if len(meant) == 1:
                return meant.pop()
        # "Paris França": a place, then one that holds it.
        words = typed.split()
        if size := self.place_at(words, 0):
            key = known.key(" ".join(words[:size]))
            if known.key(" ".join(words[size:])) in known.around(key):
                return key
        return None

    def _mend(self, word: str) -> str:
        """The word as typed, unless it is unknown and just one sense is a slip away."""
        spellers = vocabulary().speller, self._index.speller
        place_words = gazetteer().word_speller
        if word in gazetteer().words or word in self._index.places or meanings().knows(word):
            return word
        if any(stem(word) in speller for speller in spellers):
            return word
        # A slip in the ending misleads the stemmer, so the whole word is tried too.
        meant = mend(stem(word), *spellers) or mend(word, *spellers)
        if not meant:
            meant = [key] if (key := self._key(word)) else mend(word, place_words)
        senses = {vocabulary().at([each], 0)[0].key for each in meant}
        return meant[0] if len(senses) == 1 else word
