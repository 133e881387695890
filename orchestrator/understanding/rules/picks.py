"""Which of the cards the customer adds to a tour or takes out of it.

The reader says whether a part edits the selection. The cues of `data/edits.toml` then say which way
each product goes, because a swap or a "menos" turns within a few words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from orchestrator.catalog.words import split
from orchestrator.understanding.parts import LIKELY, QUESTIONS, SURE, Act, Mark, Part
from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import BREAKS, Hit, Message
from orchestrator.understanding.rules.products_named import by_name, by_position, only_names
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import SUBJECTS, THINGS, table, word_set
from states.products import Product
from states.slots import Ask

_POSSIBLE, _PERHAPS = 0.01, 0.15
_VERBS = ("adds", "removes", "swaps", "only")
_ABOUT_IT = (Act.PRICE, Act.PRODUCT_QUESTION, Act.DONT_KNOW)
_ASKING = frozenset(("?", "quanto"))
_NO_OBJECT = word_set("after_a_lone_verb")
_WAYS: dict[str, str] = table("words")["cues"]
_DENIED: dict[str, str] = table("words")["denied_cues"]


class Picks(NamedTuple):
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


@dataclass(slots=True)
class _Phrase:
    """A cue and the words up to the next one."""

    cue: str
    at: int
    start: int  # after the cue
    end: int = 0
    way: str = ""
    told: bool = False  # by a cue of its own, and not by the one that opens its list
    part: Part | None = None  # if that edits


def read_picks(draft: Draft) -> Picks:
    request, message = draft.request, draft.message
    if not (request.shown or request.chosen) or message.says("edits.supposing"):
        return Picks()
    phrases = list(_cut(message, {part.start for part in draft.parts}))
    wanted, follows = dict[str, bool](), False
    for part in draft.parts:
        order = not _ASKING.isdisjoint(message.words) and message.within(
            part.start, part.end, "edits.order"
        )
        edit = replace(part, end=order.end, chances={Act.ADD: 1}) if order else part
        own = [phrase for phrase in phrases if edit.start <= phrase.at < edit.end]
        if follows := _edits(draft, edit, {phrase.cue for phrase in own}, follows=follows):
            ids = {marked.means for marked in part.marks}  # a model names what it means
            meant = [each.id for each in (*request.shown, *request.chosen) if each.id in ids]
            wanted |= dict.fromkeys(meant, part.act is Act.ADD)
            for phrase in () if meant else own:
                phrase.part = edit
    if any(phrase.part for phrase in phrases):
        wanted = _Editor(draft, phrases).wanted() | wanted
    chosen = {product.id for product in request.chosen}
    if not chosen and False in map(wanted.get, request.focus):
        # Products that were just priced together are edited as a selection would be.
        wanted = dict.fromkeys(request.focus, True) | wanted
    elif not wanted and _accepts_the_card(draft):
        wanted = {request.shown[0].id: True}
    again = all(wanted.values()) and chosen.issuperset(wanted)  # still answered as a choice
    new = [id_ for id_, adds in wanted.items() if adds and (id_ not in chosen or again)]
    return Picks(tuple(new), tuple(id_ for id_ in wanted if not wanted[id_] and id_ in chosen))


def _accepts_the_card(draft: Draft) -> bool:
    """ "Sim" or "esse mesmo", when Trip has asked whether to include the one that it found."""
    request, words = draft.request, draft.message.words
    asked = Ask.PRODUCTS in draft.due and request.on_screen == 1 and not request.plan_listed
    if not asked or request.shown[0] in request.chosen or {"nao", "sem", "?"} & {*words}:
        return False
    points = not word_set("that_one").isdisjoint(words)
    return draft.chance(Act.YES, *((Act.DONE, Act.OK, Act.ADD) if points else ())) >= LIKELY


def _edits(draft: Draft, part: Part, cues: set[str], *, follows: bool) -> bool:
    request, message, chance = draft.request, draft.message, part.chance(Act.ADD, Act.REMOVE)
    words, plain = message.words[part.start : part.end], message.plain[part.start : part.end]
    hints = ("but", "refuses", "goes", *(("wants", "and") if follows else ()))
    verb = not cues.isdisjoint((*_VERBS, *hints) if chance >= _PERHAPS else _VERBS)
    if "%" in words or not (draft.browsing or verb or chance >= LIKELY):
        return False
    asks = any(p.start == part.end and p.act in _ABOUT_IT for p in draft.parts)
    if asks and cues <= {"and", "pause"} and (words[-1] != "." or "?" not in message.words):
        return False  # "e a torre, quanto é"
    if "?" in words:
        return chance >= SURE or message.says("edits.may_i")
    if words[:1] in (["tira"], ["remove"]) and verb and part.chance(*QUESTIONS) >= LIKELY:
        return True
    acts = QUESTIONS, (Act.BOOK, Act.NARROW, Act.LIFT, Act.AFTER_SALES)
    if any(part.chance(*each) >= LIKELY for each in acts) or ("saber" in words and chance < LIKELY):
        return False  # "o Sena inclui jantar", "quero saber mais da torre"
    listed, cards = by_name(plain, request.shown), request.shown[: request.on_screen]
    other = part.chance(*QUESTIONS, Act.NOTE, Act.MORE, Act.JOINS, Act.LEAVES, Act.RESTART)
    if chance >= LIKELY or (verb and other < SURE and (chance >= _POSSIBLE or listed)):
        return True
    listed = [product for product in listed if product in cards]
    expected = len(listed) > (0 if Ask.PRODUCTS in draft.due else 1)
    if expected and only_names(words, cards, loosely=False):
        return True  # "Louvre, cruzeiro e Versalhes"
    # "Quero Versalhes" is a search, unless Versalhes is on screen.
    wants = message.within(part.start, part.end, "edits.wants_that") is not None
    place = draft.values.get("destination", "")
    elsewhere = place not in ("", *draft.known.places) and not by_name(split(place), listed)
    asked_for = max(1, sum(marked.mark is Mark.PRODUCT for marked in part.marks))
    wants &= len(listed) >= asked_for or message.says("edits.proposal_of_them")
    return wants and not elsewhere and other + part.chance(Act.CHATTER) < LIKELY


def _cut(message: Message, parts: set[int]) -> Iterator[_Phrase]:
    phrase, swaps = _Phrase("pause", 0, 0), False
    for at, word in enumerate(message.words):
        hits = ((cue, hit.end) for cue in _WAYS if (hit := message.at(at, f"edits.{cue}")))
        cue, end = next(hits, (SUBJECTS.get(word, ""), at + 1))
        cue = _DENIED[cue] if cue in _DENIED and message.before(at, "edits.not_to") else cue
        if cue not in _WAYS or (cue == "for" and not swaps) or message.typed(at, end) in ("é", "É"):
            cue, end = "", at
        opens = at in parts and not (at == phrase.start and phrase.cue in ("for", "becomes"))
        if at >= phrase.start and (cue or opens):
            yield replace(phrase, end=at)
            phrase = _Phrase(cue or "pause", at, end)
            swaps = cue == "swaps" or (swaps and word != ".")
    yield replace(phrase, end=len(message.words))


class _Editor:
    def __init__(self, draft: Draft, phrases: list[_Phrase]) -> None:
        request = draft.request
        self._message, self._chosen, self._phrases = draft.message, request.chosen, phrases
        self._cards = request.shown[: request.on_screen]
        self._pool = list({p.id: p for p in (*request.shown, *request.chosen)}.values())
        self._focus = [product for product in self._pool if product.id in request.focus]
        # A position counts in the list that the customer saw last.
        self._seen = request.chosen if request.plan_listed or not self._cards else self._cards

    def wanted(self) -> dict[str, bool]:
        """For each product that is meant, whether it is to be in the selection."""
        named = [phrase for phrase in self._directed() if phrase.part or phrase.way == "keeps"]
        found: dict[str, str] = {}
        # A name outranks "tudo" and "o resto", wherever it stands.
        for phrase in sorted(named, key=lambda each: bool(self._says(each, "set"))):
            way = phrase.way or self._guess(phrase, {e.way for e in named if e.part is phrase.part})
            outranks = way != "keeps" and phrase.told and not self._says(phrase, "set")
            meant = self._products(phrase, way) if way else ()
            found |= {product.id: way for product in meant if outranks or product.id not in found}
        chosen = {product.id for product in self._chosen}
        swapped = [id_ for id_ in found if found[id_] == "swaps"]
        comes = [id_ for id_ in found if found[id_] in ("adds", "only")]
        # Half a swap changes nothing. In "em vez do fado, Sintra", both halves follow the cue.
        comes = comes or [id_ for id_ in swapped if id_ not in chosen and chosen & {*swapped}]
        swapped = swapped if comes or self._message.says("edits.for_a_product") else []
        goes = [id_ for id_ in found if found[id_] == "removes"] + swapped
        # After "tira X", "deixa só Y" is about those two.
        clears = "only" in found.values() and "removes" not in found.values()
        goes += [product.id for product in self._chosen if clears and product.id not in found]
        return dict.fromkeys(goes, False) | dict.fromkeys(comes, True) if named else self._unnamed()

    def _directed(self) -> list[_Phrase]:
        """The phrases that name products, each with its way."""
        named, way = list[_Phrase](), ""
        for before, phrase in pairwise((self._phrases[0], *self._phrases)):
            cue, last = phrase.cue, named[-1] if named else None
            words = self._message.words[phrase.start : phrase.end]
            both = self._says(phrase, "that_many") and sum(not each.way for each in named) > 1
            names = not both and any(self._products(phrase, each) for each in _VERBS[:2])
            if cue in ("and", "pause"):
                goes_on = cue == "and" and phrase.part is before.part
                bare = way != "keeps" and only_names(words, self._pool, loosely=True)
                way = way if bare or (goes_on and not self._says(phrase, "comment")) else ""
            elif cue in ("goes", "stays", "comes"):
                denied = before.cue in ("removes", "keeps")  # "tira o Louvre não"
                if last is before and (cue == "goes" or not before.told):
                    self._turn(named, "keeps" if denied else _WAYS[cue], phrase)
                way = ""
            else:
                way = "keeps" if cue == "but" and way == "removes" else _WAYS[cue]
                if last and (back := self._looks_back(phrase, way, last, names=names)):
                    self._turn(named, back, phrase)
            if names:
                phrase.way, phrase.told = way, bool(way and _WAYS[cue])
                named.append(phrase)
        return named

    def _looks_back(self, phrase: _Phrase, way: str, last: _Phrase, *, names: bool) -> str:
        """In "já conheço o Louvre, pode tirar", the verb's object came before it."""
        if phrase.cue in ("for", "becomes") if names else way == "swaps":
            return "swaps" if {*self._products(last, "swaps")} & {*self._chosen} else ""
        leads_on = any(each.at == phrase.start and each.cue in _VERBS for each in self._phrases)
        taken = last.cue in _VERBS or (last.way and phrase.cue not in _VERBS and last.told)
        alone = _NO_OBJECT.issuperset(self._message.words[phrase.start : phrase.end])
        return way if alone and not (names or taken or leads_on) else ""

    def _turn(self, named: list[_Phrase], way: str, cue: _Phrase) -> None:
        """Gives a way to the last product named, and to the list that it ends."""
        listed = named[:-1] if named[-1].cue == "and" else []
        for each in (*(e for e in listed if not (e.way or self._says(e, "comment"))), named[-1]):
            each.way, each.told, each.part = way, True, cue.part or each.part

    def _guess(self, phrase: _Phrase, ways: set[str]) -> str:
        """With no cue the reader decides. A sentence only comments, unless the reader is sure."""
        sure = phrase.part and phrase.part.chance(Act.ADD, Act.REMOVE) >= SURE and not any(ways)
        if not sure and self._says(phrase, "comment"):
            return ""
        just = self._message.at(phrase.start, "edits.just")
        only = just and {*self._products(phrase, "only")} <= {*self._chosen}
        return "adds" if ways & {"removes", "swaps"} else "only" if only else _way_of(phrase.part)

    def _products(self, phrase: _Phrase, way: str) -> Sequence[Product]:
        plain, adds = self._message.plain[phrase.start : phrase.end], way == "adds"
        if named := by_name(plain, self._pool) + ([] if adds else by_name(plain, self._chosen)):
            return named
        whole = self._cards if adds else self._chosen
        others = [product for product in self._cards if product not in self._chosen]
        if self._says(phrase, "set") and THINGS.isdisjoint(plain):
            return others if adds and self._says(phrase, "the_rest") else whole
        if counted := self._says(phrase, "that_many"):
            lists = (whole, self._focus, self._chosen, others)
            return next((each for each in lists if len(each) == int(counted.match[1] or 2)), ())
        if adds and len(plain) <= 2 and word_set("that_one").intersection(plain[:1]):
            this = self._focus or self._cards  # "quero esse e o do Douro"
            return this if len(this) == 1 and plain[-1] not in THINGS else ()
        listed = whole if adds or self._says(phrase, "from_the_list") else self._seen
        return by_position(self._message.words[max(0, phrase.start - 1) : phrase.end], listed)

    def _unnamed(self) -> dict[str, bool]:
        """Such as "quero esse", where only one can be meant."""
        part = next(phrase.part for phrase in self._phrases if phrase.part)
        adds = _way_of(part) == "adds"
        listed = (self._focus if len(self._focus) == 1 else self._cards) if adds else self._chosen
        words = set(self._message.words[part.start : part.end]) - BREAKS
        somebody = not adds and not PEOPLE.keys().isdisjoint(words - {"eu", "mim"})
        somebody &= not self._message.within(part.start, part.end, "edits.removes")  # "tira ela"
        plain = words <= KNOWN and not words & THINGS and not somebody
        meant = plain or words & word_set("that_one")
        sure = part.chance(Act.ADD, Act.REMOVE) >= LIKELY and not self._message.says("edits.keeps")
        sure &= not (
            adds
            and self._message.says("trip.private")
            and "privativ" not in "".join(each.name for each in listed).lower()
        )
        return {listed[0].id: adds} if meant and sure and len(listed) == 1 else {}

    def _says(self, phrase: _Phrase, name: str) -> Hit | None:
        return self._message.within(phrase.start, phrase.end, f"edits.{name}")


def _way_of(part: Part | None) -> str:
    removes = part and part.chance(Act.REMOVE) > max(part.chance(Act.ADD), 0.2)
    return "removes" if removes else "adds"
