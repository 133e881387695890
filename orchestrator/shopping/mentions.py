"""Which products a question speaks of: by position, by name, or because they are in play."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from orchestrator.catalog.meanings import meanings, root
from orchestrator.catalog.places import gazetteer
from orchestrator.catalog.spelling import Speller, mend
from orchestrator.catalog.words import Role, split, stem, vocabulary
from orchestrator.text import fold
from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.draft import OPEN_ASKS
from orchestrator.understanding.rules.products_named import POINTERS, by_position
from orchestrator.understanding.rules.spelling import KNOWN
from states.effects import Understand
from states.products import Product

MOST_COMPARED = 4
_ARTICLES = frozenset(split("o a os as do da dos das no na nos nas ao pelo pela para esse essa"))
_LINKS = _ARTICLES | {"de"}
_BEFORE_A_NUMBER = frozenset(("o", "do", "no", "opcao", "numero", "item", "passeio"))
_ORDINALS = {*split("segundo segunda terceiro terceira quarto quarta"), *POINTERS}
_LISTING = frozenset(("e", "ou", ",", "entre", "x", "vs", "mais", "que", "diferenca"))
_COMMON = frozenset(split("barco trilha restaurante agua mar rio noite aula voo"))
_QUALITIES = ("privativ", "particular", "exclusiv", "guiad")
_NAME_NOTHING = ("motorista", "grupo", "sao")
_AS_WELL = frozenset(("junto", "juntos", "somando", "somado", "tambem"))
_THIS_AND = re.compile(
    r"\b(ess[ea] (ai |aqui |mesm[oa] )?(e|mais) (o|a)|(e|mais) ess[ea]( [,.?]|$)|total d[oa]s 2)"
)
_SO_MANY = re.compile(
    r"\b(?:d?[oa]s|esses) ([2-9])\b(?! (?:h|horas?|da|[:/]|adult|crianc|filh|pesso))"
)
_ONLY = re.compile(
    r"\bso (?:com |quero )?(?!para|(?:[oa]s? )?(?:\d|eu|nos|adult|crianc))"
    r"[^.?]*?(?= , (?![^,.?]* e )|[.?]|$)"
)
# A sentence that turns something down, before the one that asks.
_TURNED_DOWN = re.compile(
    r"^[^.?]*\b(nao (preciso|quero|precisa)|esquece|deixa)\b[^.?]*\. (?=\w.* [oa] )"
)
# "Show" as a cheer, where the customer stays, and the first name of "flamenco não, o estádio".
_NAMES_NOTHING = re.compile(
    r"^show [,.]|\b(?:ficamos|estamos|hospedad[oa]s?) (?:em|n[oa]) \w+"
    r"|(?:^|(?<=, ))(?:[oa] )?(?!(?:ah|ainda|eu) )\w+ nao ,"
)
_HAS = frozenset(("inclui", "tem", "vem", "possui", "oferece", "serve", "passa", "cobre"))
_WANTING = frozenset(("quero", "queria", "vou", "para", "como", "a"))
_BUYING = frozenset(("compra", "comprar", "compro", "reserva"))
_ALL = frozenset(("todos", "todas", "ambos", "ambas", "eles", "deles", "neles", "cada", "desses"))


class Mentions(NamedTuple):
    products: tuple[Product, ...] = ()
    named: bool = False  # by this message, not only in play
    clear: bool = False  # otherwise any one of them may be meant
    keys: frozenset[str] = frozenset()  # the words that named them


class _Word(NamedTuple):
    key: str
    evokes: tuple[str, ...]
    stands_out: bool  # after an article, or no everyday word: so it can name a product alone
    proper: bool  # and it is no common part of many tours, such as "parque"


def mentions(
    words: Sequence[str], request: Understand, others: Sequence[Product], asked: Collection[str]
) -> Mentions:
    """`others` are not on screen. `asked` are the words of the question's topic, such as "guia"."""
    words = _NAMES_NOTHING.sub("", _TURNED_DOWN.sub("", " ".join(words))).split()
    cards = request.shown[: request.on_screen]
    seen = request.chosen if request.plan_listed and request.chosen else cards
    if pointed := by_position(_pointers(words), seen):
        return Mentions(tuple(dict.fromkeys(pointed)), named=True, clear=True)
    pool = list({p.id: p for p in (*request.shown, *request.chosen, *others)}.values())
    pool = _less_the_unwanted(words, pool)
    words = _what_may_name(words, pool)
    near = {product.id: 0.15 for product in (*request.shown, *request.chosen)}
    near |= {product.id: 0.3 for product in cards} | dict.fromkeys(request.focus, 0.4)
    # In "não pedi transfer, só o bondinho", the first is named to be left out.
    only = _ONLY.search(" ".join(words))
    counted = _SO_MANY.search(" ".join(words))
    for stretch in (only[0].split() if only else (), _subject(words), words):
        if (found := _by_name(stretch, pool, near, asked)).products:
            this = _this_one(request) if found.clear and _adds_to_it(words) else ()
            meant = tuple({each.id: each for each in (*this, *found.products)}.values())
            if not counted or int(counted[1]) <= len(meant):
                return found._replace(
                    products=meant,
                    clear=found.clear or bool(counted and int(counted[1]) == len(meant)),
                )
            if all(len(each) != int(counted[1]) for each in (seen, request.chosen, request.shown)):
                return found._replace(products=meant)
    focus = tuple(product for product in pool if product.id in request.focus)
    if not OPEN_ASKS.issuperset(request.asks):
        # In a hand-off, the cards were alternatives to what the customer wants.
        return Mentions(request.chosen, clear=len(request.chosen) == 1)
    there = tuple(each for each in seen if f" {fold(each.destination)} " in f" {' '.join(words)} ")
    if 0 < len(there) < len(seen):  # "o de Santiago"
        return Mentions(there, named=True, clear=len(there) == 1)
    if counted:
        groups = [
            each
            for each in (focus, seen, request.chosen, request.shown)
            if len(each) == int(counted[1])
        ]
        if groups or counted[1] == "2":
            return Mentions(
                groups[0] if groups else request.shown[:MOST_COMPARED],
                named=bool(groups),
                clear=bool(groups),
            )
    if not _ALL.isdisjoint(words):
        return Mentions(focus if len(focus) > 1 else seen, clear=True)
    focus = focus or _asked_for(request, seen)
    return Mentions(focus or seen, clear=bool(focus) or len(seen) == 1)


def _subject(words: Sequence[str]) -> Sequence[str]:
    """In "o barco inclui a entrada do parque?", the words after the verb name no product."""
    at = next((at for at, word in enumerate(words) if word in _HAS), 0)
    return () if _LISTING.intersection(words[at:]) - {","} or "?" in words[at:-1] else words[:at]


def _less_the_unwanted(words: Sequence[str], pool: Sequence[Product]) -> list[Product]:
    """ "O Coliseu sem guia" is not the guided visit, where the shop also sells the ticket."""
    lacking = [b for a, b in pairwise(w for w in words if w not in _ARTICLES) if a == "sem"]
    unwanted = [_Word(sense.key, (), True, True) for sense in vocabulary().senses(lacking)]
    if not unwanted:
        return list(pool)
    has_it = [
        product
        for product in pool
        if "sem" not in split(product.name) and any(_strength(w, product) >= 0.8 for w in unwanted)
    ]
    rest = [product for product in pool if product not in has_it]
    said = [word for word in _telling(_what_may_name(words, pool), pool, ()) if word.proper]
    lost = (
        all(_strength(w, p) < 1 for p in rest)
        for w in said
        if any(_strength(w, p) == 1 for p in has_it)
    )
    return list(pool) if any(lost) else rest


def _this_one(request: Understand) -> tuple[Product, ...]:
    """The product that "esse" can mean, if there is just one."""
    focus = tuple(product for product in request.shown if product.id in request.focus)
    in_view = focus or request.shown[: request.on_screen]
    return in_view if len(in_view) == 1 else ()


def _adds_to_it(words: Sequence[str]) -> bool:
    return not _AS_WELL.isdisjoint(words) or bool(_THIS_AND.search(" ".join(words)))


def _what_may_name(words: Sequence[str], pool: Sequence[Product]) -> list[str]:
    """Not the "guia" of "sem guia", nor the verb of "quero compra"."""
    kept = [w for before, w in pairwise(("", *words)) if before != "sem" or w not in _ARTICLES]
    return [
        ","
        if (before in _WANTING and word in _BUYING)
        or word in PEOPLE
        or word in ("comprei", "compramos", "comprou")
        or (before == "sem" and not any(f"sem {word}" in fold(each.name) for each in pool))
        else word
        for before, word in pairwise(("", *kept))
    ]


def unseen(
    words: Sequence[str], request: Understand, others: Sequence[Product]
) -> tuple[Product, ...]:
    """Those of `others` that are named by words which no product in play holds."""
    in_play = {product.id: product for product in (*request.shown, *request.chosen)}
    new = [product for product in others if product.id not in in_play]
    own = [
        word
        for word in _telling(words, new, ())
        if word.proper and all(_strength(word, product) < 1 for product in in_play.values())
        if not word.key.startswith(_QUALITIES)
    ]
    named = ([product for product in new if _strength(word, product) == 1] for word in own)
    return tuple(dict.fromkeys(each[0].in_brief() for each in named if len(each) == 1))


def _asked_for(request: Understand, cards: Sequence[Product]) -> tuple[Product, ...]:
    """The first card, if the search named it and none of the others."""
    words = split(request.query.words if request.query else "")
    named = _by_name(words, cards, {}, ()).products
    return named if named == tuple(cards[:1]) else ()


def _pointers(words: Sequence[str]) -> list[str]:
    """Only the words that surely point: not "somos 4", "na segunda" or "primeira vez"."""
    row, kept = ("", *words, ""), []
    for before, word, after in zip(row, words, row[2:], strict=False):
        a_day = word in ("segunda", "quarta") and (before != "a" or after in ("feira", "-"))
        ordinal = word in _ORDINALS and before in (*_ARTICLES, "mais", "de", "2") and not a_day
        number = word.isdecimal() and len(word) == 1 and before in _BEFORE_A_NUMBER
        if (ordinal or number) and after not in ("vez", "dia", "horario", "saida", "pessoa"):
            kept += [before, word, after if after.endswith("s") and number else ","]
    return kept


@lru_cache(maxsize=2000)
def _strengths(name: str, kind: str, tags: str, destination: str) -> dict[str, float]:
    """How well each word names the product."""
    own = list(vocabulary().senses(split(name)))
    found = {sense.key: 0.6 for sense in vocabulary().senses(split(f"{kind} , {tags}"))}
    found |= {key: 0.8 for sense in own for key in (*sense.broader, root(sense.key))}
    found |= {sense.key: 0.3 if sense.role is Role.SOFT else 1.0 for sense in own}
    return found | {sense.key: 0.3 for sense in vocabulary().senses(split(destination))}


def _telling(words: Sequence[str], pool: Sequence[Product], asked: Collection[str]) -> list[_Word]:
    speller, pairs = _words_of(tuple(product.name for product in pool))
    known = [
        w if w in KNOWN else next(iter(mend(stem(w), speller)), w) for w in words if w.isalpha()
    ]
    common = vocabulary().labels | vocabulary().extras | vocabulary().implied | _COMMON
    stems, telling, at = list(map(stem, known)), [], 0
    in_a_name = _in_a_name(known, pairs)
    while at < len(stems):
        sense, size = vocabulary().at(stems, at)
        led = not at or known[at - 1] in _ARTICLES or known[at - 2 : at][:1] == ["passeio"]
        is_asked = sense.key in asked and (sense.key in vocabulary().extras or not led or not at)
        is_asked &= at not in in_a_name
        idle = sense.role is Role.FILLER or sense.key in _NAME_NOTHING
        if not idle and (not is_asked or (sense.key == "transfer" and led)):
            evokes = [k for idea in meanings().ideas(known[at : at + size]) for k in idea.evokes]
            stands_out = led or size > 1 or known[at] not in KNOWN or sense.role is Role.KIND
            proper = stands_out and sense.key not in common
            telling.append(_Word(sense.key, tuple(evokes) if led else (), stands_out, proper))
        at += size
    return telling


@lru_cache(maxsize=64)
def _words_of(names: tuple[str, ...]) -> tuple[Speller, set[tuple[str, str]]]:
    """The words of these names, alone and in pairs. One question looks them up several times."""
    rows = [split(name) for name in names]
    pairs = {pair for row in rows for pair in pairwise(w for w in row if w not in _LINKS)}
    return Speller(stem(word) for row in rows for word in row), pairs


def _in_a_name(words: Sequence[str], pairs: set[tuple[str, str]]) -> set[int]:
    """Where two words follow each other as in a product's name, neither is the question's topic."""
    own = [(at, word) for at, word in enumerate(words) if word not in _LINKS]
    return {at for a, b in pairwise(own) if (a[1], b[1]) in pairs for at in (a[0], b[0])}


def _first_word(name: str) -> list[str]:
    """ "As Cataratas" is sooner "Cataratas com guia" than "Barco até as Cataratas"."""
    return [sense.key for sense in vocabulary().senses(split(name)[:1])]


def _strength(word: _Word, product: Product) -> float:
    own = _strengths(product.name, product.type, product.facts.tags, product.destination)
    evoked = max((own.get(key, 0) for key in word.evokes), default=0)
    is_a_place = word.key in gazetteer().named  # Orlando does not come from "orla"
    related = 0 if is_a_place else min(own.get(root(word.key), 0), 0.8)
    return own.get(word.key) or max(related, 0.55 * (evoked >= 0.8))


def _without_strays(
    scores: dict[Product, float], words: Sequence[_Word], places: Collection[str]
) -> dict[Product, float]:
    """With Orlando's cards on screen, "os parques" is not Barcelona's Parque Güell."""
    here = [product for product in scores if product.destination in places]
    own = [word for word in words if all(_strength(word, each) < 0.55 for each in here)]
    return {
        product: score
        for product, score in scores.items()
        if product in here or any(_strength(word, product) for word in own)
    }


def _by_name(
    words: Sequence[str], pool: Sequence[Product], near: dict[str, float], asked: Collection[str]
) -> Mentions:
    """The best-named product; then, where the message lists several, the best for the rest."""
    left, found, used = _telling(words, pool, asked), list[Product](), set[str]()
    in_view = sum(bonus >= 0.3 for bonus in near.values()) == 1 or 0.4 in near.values()
    on_screen = {product.destination for product in pool if near.get(product.id, 0) >= 0.3}
    clear, listing = True, not _LISTING.isdisjoint(words)
    for _ in range(MOST_COMPARED if listing else 1):
        scores = {}
        here = {each.destination for each in pool if each.id in near or each in found}
        for product in (each for each in pool if each not in found):
            hits = {word: strength for word in left if (strength := _strength(word, product))}
            best = max((s for word, s in hits.items() if word.stands_out), default=0)
            enough = 0.55 if product.id in near and not found else 0.8
            if in_view and product.id not in near:
                # "A entrada do parque" is that of the tour in view.
                added = "mais" in words and product.destination in on_screen  # "o trem mais..."
                enough = (
                    1.0 if any((w.proper or added) and s == 1 for w, s in hits.items()) else 2.0
                )
            if used.issuperset(word.key for word in hits):
                continue
            own_words = sum(s for word, s in hits.items() if word.key not in used)
            afar = here and product.destination not in here
            if afar and sum(hits.values()) < 2 and not any(word.proper for word in hits):
                continue  # an everyday word names no tour in another city
            if best >= enough or own_words >= 1.6:
                opens = any(word.key in _first_word(product.name) for word in hits if word.proper)
                scores[product] = sum(hits.values()) + near.get(product.id, 0) + 0.1 * opens
        scores = _without_strays(scores, left, on_screen)
        tied = [product for product in scores if scores[product] > max(scores.values()) - 0.05]
        if listing:  # in "Sintra e Oceanário", two that tie are both meant
            own = [word for word in left if tied and _strength(word, tied[0]) > 0.3]
            tied = [p for p in tied if not own or any(_strength(word, p) > 0.3 for word in own)]
        by_a_name = tied and any(w.proper and _strength(w, tied[0]) == 1 for w in left)
        if not tied or (found and (len(tied) > 1 or not clear) and not by_a_name):
            break
        # Where two are compared, a word that only loosely fits one may name the other.
        loose = 0.8 if len(tied) == 1 and not found and "diferenca" in words else 0.3
        rivals = [each for each in pool if each.id in near and each not in (*found, *tied)]
        used |= {
            word.key
            for word in left
            if (strength := _strength(word, tied[0])) > loose
            if strength == 1 or not listing or all(_strength(word, each) < 1 for each in rivals)
        }
        # Where a name fits several, all are told, and no total leaves one out.
        clear &= len(tied) == 1
        found += tied
        shared = [w._replace(stands_out=False, proper=False) for w in left]
        # A word that is said twice may name two: "a lagoa azul ou a lagoa bonita".
        keys = [word.key for word in left]
        left = [w for at, w in enumerate(left) if w.key not in used or w.key in keys[:at]]
        # The word that two products share also counts for the second.
        left += [w for w in shared if w.key in used and w not in left]
    return Mentions(
        tuple(found if clear else found[:MOST_COMPARED]),
        named=True,
        clear=clear,
        keys=frozenset(used),
    )
