"""From the words in which a customer describes an outing to those that a catalogue uses."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from orchestrator.catalog.words import Phrases, Role, listed, load_data, split, stem, vocabulary

_ENDING = re.compile(
    r"(?<=...)(z?inh[oa]|[aei]ndo|[ai]d[oa]|[aei]mos|[ae]ram|aria|eir[oa]|[aei]r|[ae]m|ei|ou|[aeo])$"
)
# Verbs and adjectives say what is done with a thing, or what it is like.
_SAYS_HOW = re.compile(
    r"...([aei]r|[aei]ndo|inh[oa]|ense|ano|oso|ic[oa]|ad[oa]|vel|[aiv]am|[^d]am|iu)$"
)
_DENIED = re.compile(r"\b(sem|nao|nem|exceto|menos|odeio|detesto|tira)( quero)?( de| o| a)?$")


class Idea(NamedTuple):
    """A word or phrase of a request."""

    key: str
    role: Role
    evokes: tuple[str, ...] = ()  # keys that a fitting product may hold instead
    decisive: bool = False  # a product that lacks it is something else


@lru_cache(maxsize=100_000)
def root(key: str) -> str:
    """Shared by a noun, its diminutive and its verb. Only a hint: "porto" and "porta" share one."""
    return _ENDING.sub("", key).replace("qu", "c")


def is_inflected(word: str) -> bool:
    """A verb or a diminutive. Plain nouns with one root are other things: "lancha", "lanche"."""
    return len(root(word)) < len(word) - 1


def _stems(phrase: str) -> str:
    return " ".join(map(stem, split(phrase)))


class Meanings:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.chatter = frozenset(map(_stems, listed(data["chatter"])))
        self._scenery = {re.sub("a$", "o", _stems(word)) for word in listed(data["scenery"])}
        self._evokes: dict[str, str] = {}
        for said, meant in data["evokes"].items():
            for phrase in map(_stems, listed(said)):
                self._evokes[phrase] = f"{self._evokes.get(phrase, '')},{meant}"
        self._by_root = {root(word): word for word in self._evokes if " " not in word}
        self._phrases = Phrases(self._evokes)

    def knows(self, word: str) -> bool:
        return any(stem(word) in known for known in (self.chatter, self._scenery, self._evokes))

    def is_scenery(self, key: str) -> bool:
        return re.sub("a$", "o", key) in self._scenery

    def ideas(self, words: Sequence[str]) -> list[Idea]:
        stems, ideas, at = list(map(stem, words)), list[Idea](), 0
        while at < len(stems):
            sense, size = vocabulary().at(stems, at)
            longer = self._phrases.at(stems, at)
            phrase = " ".join(stems[at : at + max(size, longer)])
            idle = sense.role is Role.FILLER or (
                sense.role is Role.OTHER and phrase in self.chatter
            )
            if _DENIED.search(" ".join(words[max(0, at - 3) : at])):
                pass
            elif longer > size:  # its words still count by themselves, though none decides
                ideas.append(Idea(phrase, Role.OTHER, self._keys(phrase), decisive=True))
                inner = (each for word in words[at : at + longer] for each in self.ideas([word]))
                ideas += (each._replace(decisive=False, evokes=()) for each in inner)
                size = longer
            elif not idle:
                related = self._by_root.get(root(phrase), "") if is_inflected(phrase) else ""
                known = phrase if phrase in self._evokes else related
                decisive = sense.role is Role.KIND or (
                    sense.role is Role.OTHER
                    and not (self.is_scenery(phrase) or _SAYS_HOW.search(phrase))
                )
                ideas.append(Idea(sense.key, sense.role, self._keys(known), decisive))
            at += size
        return ideas

    def _keys(self, phrase: str) -> tuple[str, ...]:
        """Of a phrase that the vocabulary does not hold, the last word is the telling one."""
        phrases = (
            list(vocabulary().senses(split(p))) for p in listed(self._evokes.get(phrase, ""))
        )
        return tuple(dict.fromkeys(senses[-1].key for senses in phrases if senses))


@cache
def meanings() -> Meanings:
    return Meanings(load_data("meanings.toml"))
