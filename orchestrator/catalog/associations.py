"""Words that come to mind with a thing. None proves that it is meant, but several together do."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, TypeAlias

from orchestrator.catalog.words import listed, load_data, split, stem, vocabulary

Name: TypeAlias = tuple[str, ...]  # keys that a product must hold together
Thing: TypeAlias = tuple[Name, ...]  # it goes by any of these names

_DIMINUTIVE = re.compile(r"(?<=...)(z?inh[oa]|zao|zona)$")
_ENDING = re.compile(
    r"(?<=...)(issim[oa]|[aei]ndo|[ai]d[oa]|[aei]mo|[aei]ram|avam?|iam|ista|[aei]dora?"
    r"|[aei]r|[ae]m|ei|ou|iu|[aeo])$"
)
_TELLING = 7  # letters: enough to join "construir" and "construção"
_SPELLINGS = (("qu", "c"), ("gu", "g"), ("m", "n"))


@lru_cache(maxsize=100_000)
def family(key: str) -> str:
    """What a word's forms have in common: "lago" and "laguinho", "puxar" and "puxada"."""
    known = vocabulary()
    if key in known.keys and key not in known.speller:  # several words: "montanharussa"
        return key
    short = key if key in known.speller else _DIMINUTIVE.sub("", key)  # not "golfinho"
    short = _ENDING.sub("", key) if short == key else short
    short = short[:_TELLING]
    return next((short.removesuffix(a) + b for a, b in _SPELLINGS if short.endswith(a)), short)


def is_inflected(word: str) -> bool:
    """A verb or a diminutive. Plain nouns of one family are other things: "lancha", "lanche"."""
    return len(family(word)) < len(word) - 1


@cache
def names(text: str) -> Thing:
    keys = (tuple(s.key for s in vocabulary().senses(split(name))) for name in listed(text))
    return tuple(dict.fromkeys(filter(None, keys)))


class Associations:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self._apart = frozenset(map(stem, split(data["apart"])))
        self._alike: dict[str, str] = {}
        self._verbs = {family(verb): key for verb, key in vocabulary().verbs.items()}
        for words in map(split, data["alike"]):
            self._alike |= dict.fromkeys(map(self.form, words), self.form(words[0]))
        self._words = {stem(w) for text in data["alike"] for w in split(text)}
        self._things: dict[str, dict[Thing, bool]] = defaultdict(dict)
        for named, said in data["about"].items():
            what_it_is, hints = map(split, said.split(";"))
            for word in (*hints, *what_it_is):
                self._things[self.form(word)][names(named)] = word in what_it_is
                self._words.add(stem(word))
        self._named = {name[0] for text in data["about"] for name in names(text) if not name[1:]}

    def form(self, word: str) -> str:
        """The same for a word's forms and synonyms, and for the words that are alike."""
        key = vocabulary().at([stem(word)], 0)[0].key
        if is_inflected(key) and key not in vocabulary().keys:
            key = self._verbs.get(family(key), key)  # "velejada" is "velejar", so "veleiro"
        own = key if key in self._apart else family(key)
        return self._alike.get(own, own)

    def things(self, form: str) -> Mapping[Thing, bool]:
        """Those that the word is said of, and whether it says what they are."""
        return self._things.get(form, {})

    def is_everyday(self, word: str) -> bool:
        return stem(word) in self._words

    def is_a_thing(self, key: str) -> bool:
        return key in self._named


@cache
def associations() -> Associations:
    return Associations(load_data("associations.toml"))
