"""From the words in which a customer describes an outing to those that a catalogue uses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any

from orchestrator.catalog.associations import Thing, associations, family, is_inflected, names
from orchestrator.catalog.words import Phrases, Role, listed, load_data, split, stem, vocabulary

_ENDING = re.compile(
    r"(?<=...)(z?inh[oa]|[aei]ndo|[ai]d[oa]|[aei]mos|[ae]ram|aria|eir[oa]|[aei]r|[ae]m|ei|ou|[aeo])$"
)
# Verbs and adjectives say what is done with a thing, or what it is like.
_SAYS_HOW = re.compile(
    r"...([aei]r|[aei]ndo|inh[oa]|ense|ano|oso|ic[oa]|ad[oa]|vel|[aiv]am|[^d]am|iu)$"
)
_DENIED = re.compile(
    r"\b(sem|nao|nem|exceto|menos|odeio|detesto|tira|nada(?= de))"
    r"( quero| precisar| precise| ter que| gosto| curto| sei| saber)?( de| o| a)?$"
)
_LINKS = frozenset(split("a o as os um uma de do da dos das d em no na nos nas num numa com que e"))
_REACH = 3  # words between the parts of a scattered phrase


@dataclass(frozen=True)
class Idea:
    """A word or phrase of a request."""

    key: str
    role: Role
    forms: frozenset[str]  # of its words
    meant: Thing = ()  # what a fitting product may hold instead
    decisive: bool = False  # a product that lacks it is something else

    @property
    def evokes(self) -> tuple[str, ...]:
        """The telling key of each name."""
        return tuple(name[-1] for name in self.meant)

    @property
    def is_phrase(self) -> bool:
        return " " in self.key

    @cached_property
    def form(self) -> str:
        return associations().form(self.key)

    @cached_property
    def said_of(self) -> Mapping[Thing, bool]:
        """What the word brings to mind, and whether it says what that is."""
        forms = () if self.is_phrase else (self.form, *sorted(self.forms))
        return next(filter(None, map(associations().things, forms)), {})


@lru_cache(maxsize=100_000)
def root(key: str) -> str:
    """Shared by a noun, its diminutive and its verb. Only a hint: "porto" and "porta" share one."""
    return _ENDING.sub("", key).replace("qu", "c")


def _stems(phrase: str) -> str:
    return " ".join(map(stem, split(phrase)))


def _forms(words: Iterable[str]) -> list[str]:
    return [associations().form(word) for word in words if word not in _LINKS]


def _may_hint(word: str) -> bool:
    return associations().is_everyday(word) or (
        is_inflected(word) and bool(associations().things(associations().form(word)))
    )


class Meanings:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.chatter = frozenset(map(_stems, listed(data["chatter"])))
        self.broad = frozenset(name[0] for name in names(data["broad"]))
        self._scenery = {re.sub("a$", "o", _stems(word)) for word in listed(data["scenery"])}
        self._evokes: dict[str, str] = {}
        for said, meant in data["evokes"].items():
            for phrase in map(_stems, listed(said)):
                self._evokes[phrase] = f"{self._evokes.get(phrase, '')},{meant}"
        self._by_family = {family(word): word for word in self._evokes if " " not in word}
        self._phrases = Phrases(self._evokes)
        self._by_form: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
        self._evoked_by: dict[str, list[str]] = defaultdict(list)
        for phrase, meant in self._evokes.items():
            if len(first := names(meant)[0]) == 1:
                self._evoked_by[first[0]].append(phrase)
            if len(forms := frozenset(_forms(phrase.split()))) > 1:
                self._by_form[min(forms)][phrase] = forms

    def knows(self, word: str) -> bool:
        listed = any(stem(word) in known for known in (self.chatter, self._scenery, self._evokes))
        return listed or associations().is_everyday(word)

    def signs(self, key: str, *, sure: bool) -> Thing:
        """What in a product's own text suggests this: "jubarte" for "baleia"."""
        said = (name for phrase in self._evoked_by.get(key, ()) for name in names(phrase))
        return tuple(n for n in said if sure == (len(n) == 1 and not self._is_plain(n[0])))

    def _is_plain(self, key: str) -> bool:
        return associations().is_everyday(key) or self.is_scenery(key) or key in self.broad

    def is_scenery(self, key: str) -> bool:
        return re.sub("a$", "o", key) in self._scenery

    def ideas(self, words: Sequence[str], *, idle_too: bool = False) -> list[Idea]:
        """With `idle_too`, also words such as "subir", which only help beside others."""
        stems, ideas, at = list(map(stem, words)), list[Idea](), 0
        while at < len(stems):
            sense, size = vocabulary().at(stems, at)
            longer = self._phrases.at(stems, at)
            phrase = " ".join(stems[at : at + max(size, longer)])
            forms = frozenset(_forms(phrase.split()))
            idle = sense.role is Role.FILLER or (
                sense.role is Role.OTHER and phrase in self.chatter
            )
            if _DENIED.search(" ".join(words[max(0, at - 3) : at])):
                pass
            elif longer > size:  # its words still count, though not for what each evokes
                ideas.append(Idea(phrase, Role.OTHER, forms, names(self._evokes[phrase])))
                inner = (self.ideas([w], idle_too=idle_too) for w in words[at : at + longer])
                ideas += (replace(each, meant=()) for each in chain(*inner))
                size = longer
            elif not idle:
                inflected = is_inflected(phrase) and sense.role is not Role.KIND
                related = self._by_family.get(family(phrase), "") if inflected else ""
                meant = names(self._evokes.get(phrase) or self._evokes.get(related, ""))
                says_how = _SAYS_HOW.search(phrase) and not associations().is_a_thing(sense.key)
                decisive = sense.role is Role.KIND or (
                    sense.role is Role.OTHER and not (says_how or self.is_scenery(phrase))
                )
                ideas.append(Idea(sense.key, sense.role, forms, meant, decisive))
            elif idle_too and size == 1 and _may_hint(phrase):
                ideas.append(Idea(sense.key, Role.FILLER, forms))
            at += size
        return ideas

    def scattered(self, words: Sequence[str]) -> list[Idea]:
        """Phrases in other words or another order: "morro todo colorido" is "montanha colorida"."""
        forms, found = _forms(words), {}
        for at, form in enumerate(forms):
            near = set(forms[max(0, at - _REACH) : at + _REACH + 1])
            for phrase, needed in self._by_form.get(form, {}).items():
                if needed <= near:
                    found[needed] = Idea(phrase, Role.OTHER, needed, names(self._evokes[phrase]))
        return list(found.values())


@cache
def meanings() -> Meanings:
    return Meanings(load_data("meanings.toml"))
