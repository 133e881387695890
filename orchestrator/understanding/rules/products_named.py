"""The listed products that some words point at: by name, by kind or by position."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA

from orchestrator.catalog.words import Role, split, stem, vocabulary
from orchestrator.text import fold
from orchestrator.understanding.rules.numbers import number
from orchestrator.understanding.rules.places import listed_names
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, THINGS, VAGUE, groups, word_set
from states.products import Product

POINTERS = groups("words", "pointers")
_COUNTED = word_set("counted")
_NO_NAME = FILLER - {"show"} | {"dia", "dias"}
_IN_A_LIST = word_set("in_a_list")
_TICKETS = ("ingresso", "entrada", "visita", "excurs", "ticket")
_NO_POSITION = ("dia", "para", "somos", "seremos")
_A_NUMBER = ("numero", "item")
_PLURAL = ("os", "as", "esses", "essas", "estes", "meus", "nos")


def by_position(words: Sequence[str], listed: Sequence[Product]) -> list[Product]:
    found: list[Product] = []
    row = ("", *words, "")
    for at, word in enumerate(words, 1):
        before, after, pointer = row[at - 1], row[at + 1], POINTERS.get(word)
        end = POINTERS.get(after) if after.endswith("s") else None
        if word.isdecimal() and end in ("first", "last"):
            found += listed[: int(word)] if end == "first" else listed[-int(word) :]
        elif word.isdecimal() and before == "ao" and row[at - 2].isdecimal():
            found += listed[int(row[at - 2]) : int(word)]  # "do 1 ao 3"
        elif word.isdecimal() and before in _PLURAL:
            people = before == "nos" and row[at - 2] in ("so", "para", "somos", "e", ",")
            found += listed if int(word) == len(listed) and not people else ()
        elif word.isdecimal() and int(word) > len(listed):
            found += [product for product in listed if product.price == int(word)]
        elif pointer in ("cheapest", "dearest"):
            priced = sorted((p for p in listed if p.price is not None), key=lambda p: p.price or 0)
            if len({product.currency for product in priced}) == 1 and before == "mais":
                found.append(priced[0 if pointer == "cheapest" else -1])
        elif before in _NO_POSITION or after in _COUNTED or (pointer and before.isdecimal()):
            continue
        elif word in ("cima", "baixo") and before != "de":
            continue  # "o de cima" points, "em cima" does not
        elif pointer == "first" and not before and after.isalpha() and after not in FILLER | VAGUE:
            continue  # "primeiro Londres"
        elif pointer in ("first", "last", "last_but_one"):
            found += {"first": listed[:1], "last": listed[-1:]}.get(pointer, listed[-2:-1])
        elif word.isalnum() and word.isascii() and (word[:2] != "um" or before in _A_NUMBER):
            found += listed[number(word) - 1 : number(word)] if number(word) else ()
    return found


@lru_cache(maxsize=2000)
def _senses(text: str) -> tuple[frozenset[str], ...]:
    """The words themselves; with their synonyms; and with their kinds: a "cruzeiro" is a boat."""
    words = [word for word in split(text) if word not in _NO_NAME and word not in VAGUE]
    senses = [sense for sense in vocabulary().senses(words) if sense.role is not Role.SOFT]
    own = frozenset(stem(word) for word in words if word.isalpha() and len(word) > 2)
    same = own.union(sense.key for sense in senses)
    return own, same, same.union(*(sense.broader for sense in senses))


@lru_cache(maxsize=2000)
def _name(name: str, destination: str) -> tuple[frozenset[str], ...]:
    place = _senses(destination)[0]
    return *(each - place for each in _senses(name)), place


def _fits(word: str, pool: Sequence[Product]) -> set[int]:
    """The products whose names hold the word, or failing that the nearest thing to it."""
    own, same, _ = _senses(word)
    names = [_name(product.name, product.destination) for product in pool]
    for holds in (
        lambda name: own & name[0],
        lambda name: same & name[2],
        lambda name: own & name[3],
        lambda name: word not in KNOWN and any(_is_mistyped(word, each) for each in name[0]),
    ):
        if found := {at for at, name in enumerate(names) if holds(name)}:
            return found
    whole = word[:-4].removesuffix("z").replace("qu", "c") + word[-1]  # "barquinho"
    return _fits(whole, pool) if word.endswith(("inho", "inha")) else set()


def by_name(words: Sequence[str], pool: Sequence[Product]) -> list[Product]:
    """Each word picks the products whose names hold it; the words together narrow them down."""
    stems = list(map(stem, words))
    terms = (" ".join(words[at : at + vocabulary().at(stems, at)[1]]) for at in range(len(words)))
    fits = [set() if term in _NO_NAME else _fits(term, pool) for term in terms]  # "Mona Lisa"
    for at, word in enumerate(words[2:], 2):
        if words[at - 1] == "sem" and not any(f"sem {word}" in fold(p.name) for p in pool):
            fits[at] = set(range(len(pool))) - fits[at] if fits[at] else set()  # "o sem guia"
    # "Passeio de balão no Sena" is not the cruise on the Seine that is on screen.
    named = [word for word, found in zip(words, fits, strict=True) if found]
    ticket = any(word.startswith(_TICKETS) for word in words)
    if len(named) <= 1 and THINGS.isdisjoint(named) and not (ticket or THINGS.isdisjoint(words)):
        return []
    sights = (span for span, kind in listed_names(words) if kind != "town")
    if any(not any(fits[span.start : span.end]) for span in sights):
        return []  # nor is "ingresso para o Vaticano" the ticket for the Colosseum
    telling = [found for found in fits if found]
    common = set.intersection(*telling) if telling else set()
    several = not {"dois", "duas", "todos", "ambos", "passeios"}.isdisjoint(words)
    sets = ([{at} for at in common] if several else [common]) if common else telling
    return [pool[at] for at in sorted({min(found) for found in sets if len(found) == 1})]


def only_names(words: Sequence[str], pool: Sequence[Product], *, loosely: bool) -> bool:
    """Whether the words are a bare list of names or positions, with nothing said of them."""
    held = _IN_A_LIST.union(VAGUE, POINTERS, *(split(product.name) for product in pool))
    others = {word for word in words if word not in held and (word[:2] == "um" or not number(word))}
    return all(loosely and _fits(word, pool) for word in others)


def _is_mistyped(word: str, name: str) -> bool:
    edits = 1 if len(word) < 8 else 3 if word[0] == name[0] else 1
    return len(word) > 3 and len(name) > 3 and OSA.distance(word, name) <= edits
