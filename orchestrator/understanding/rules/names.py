"""The customer's name and the company's, in the words that a reader marked."""

from dataclasses import replace
from itertools import takewhile

from rapidfuzz import fuzz

from orchestrator.text import fold
from orchestrator.understanding.parts import LIKELY, SURE, Act, Mark, Marked
from orchestrator.understanding.rules.contact import LONGEST_IDENTIFIER
from orchestrator.understanding.rules.draft import Candidate, Draft
from orchestrator.understanding.rules.message import BREAKS, Message, Span
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import (
    FILLER,
    FIRST_NAMES,
    PARTICLES,
    SURNAMES,
    word_set,
)
from states.policy import BOOKINGS, TRIP_REQUIRED
from states.slots import Ask, Why

TRADE_WORDS = word_set("trade_words")
_NAMES = FIRST_NAMES | SURNAMES
_TITLES = word_set("titles")
_BEFORE_A_COMPANY = word_set("before_a_company")
_AFTER_A_NAME = FILLER - {"bom", "boa", "da", "do", "de"}
_ONLY_SURNAMES = SURNAMES - KNOWN
_ONLY_A_FIRST_NAME = FIRST_NAMES - KNOWN
_NEVER_A_SURNAME = FIRST_NAMES - SURNAMES
_ENDS_A_NAME = PARTICLES | SURNAMES - FIRST_NAMES
_ABOUT_THE_TRIP = (*TRIP_REQUIRED, Ask.TRAVELLERS, *BOOKINGS)
_MOST_WORDS = 7
_ALIKE = 65  # of 100: "Sousa" and "Souza", but not "Sousa" and "Silva"


def capitalised(typed: str) -> str:
    """Text with no mixed case gets capitals, as a name has them."""
    if not (typed.islower() or typed.isupper()):
        return typed
    first, *rest = typed.title().split()
    return " ".join((first, *(word.lower() if fold(word) in PARTICLES else word for word in rest)))


def as_a_name(message: Message, span: Span) -> str | Why | None:
    words = message.plain[span.start : span.end]
    if not words or not all(word.replace("'", "").replace(" ", "").isalpha() for word in words):
        return None
    if _NAMES.isdisjoint(words) and KNOWN.issuperset(message.words[span.start : span.end]):
        return None
    typed = message.typed(*span)
    if len(typed) > LONGEST_IDENTIFIER:
        return Why.TOO_LONG
    typed += "." * (words[-1] == "jr" and f"{typed}." in message.text)
    # "Ana souza", as a phone's keyboard leaves it.
    return capitalised(typed.lower() if typed[1:].islower() else typed) if len(typed) > 1 else None


def as_a_company(message: Message, span: Span) -> str | Why | None:
    words = message.words[span.start : span.end]
    chat = len(words) <= 2 and FILLER.issuperset(words)
    if chat or "#" in words or not any(map(str.isalpha, words)):
        return None
    typed = message.typed(*span)
    if len(typed) > LONGEST_IDENTIFIER:
        return Why.TOO_LONG
    typed += "." * (typed[-2:-1] == ".")  # "S.A."
    return capitalised(typed) if typed.islower() else typed


def read_names(draft: Draft) -> None:
    if Ask.COMPANY in draft.due and draft.known.name and not draft.corrects:
        draft.parts = [
            replace(p, marks=tuple(_due(draft, m) for m in p.marks)) for p in draft.parts
        ]
    for mark, read in ((Mark.COMPANY, as_a_company), (Mark.NAME, as_a_name)):
        slot, message, candidates = mark.value, draft.message, []
        for marked in draft.marked(mark) or _unmarked(draft, mark):
            if not message.is_free(marked.start):
                continue
            span = _grown(draft, marked)
            value = read(message, span)
            sure = value is not None and _is_sure(draft, marked, span)
            if mark is Mark.NAME and isinstance(value, str):
                # The name may run on: "rosa maria bom tempo".
                sure &= marked.chance >= SURE or not message.word(span.end).isalpha()
                whole = _with_the_known_name(draft, value)
                value, sure = whole, sure and whole == value and _looks_like_a_name(message, span)
            # A doubtful name that nobody asked for does not replace a known one.
            first = not getattr(draft.known, slot) and bool(message.identifiers)
            expected = Ask(slot) in draft.asks or (draft.corrects and not draft.browsing) or first
            expected |= mark is Mark.COMPANY and (
                Ask.ACCOUNT_TYPE in draft.due or draft.chance(Act.AGENCY) >= SURE
            )
            # Nor does any name that comes with another answer: "sim, Hilton Paddington".
            labelled = message.before(span.start, f"trip.{mark}_label")
            other = draft.browsing or not draft.due.isdisjoint(_ABOUT_THE_TRIP)
            if getattr(draft.known, slot) and other and not (labelled or expected):
                sure = sure and bool(message.identifiers or message.before(span.start, "trip.i_am"))
            if _is_something_else(draft, mark, span) and not labelled:
                continue
            if value is not None and (sure or expected):
                candidates.append(Candidate(value, *span, sure))
                message.take(*span)
        nickname = candidates and candidates[0].end - candidates[0].start == 1
        if nickname and not draft.corrects:  # "sou o Edu, Eduardo Lima"
            candidates.sort(key=lambda each: each.start - each.end)
        draft.settle(slot, candidates)


def _is_something_else(draft: Draft, mark: Mark, span: Span) -> bool:
    """Once the trip is under discussion, "Riu Plaza" corrects nobody's name."""
    words, known = draft.message.plain[span.start : span.end], fold(draft.known.name or "").split()
    if mark is not Mark.NAME or not (known and words) or Ask.NAME in draft.asks:
        return False
    alike = any(fuzz.ratio(word, part) >= _ALIKE for word in words for part in known)
    return not alike and len(words) > 1 and _NAMES.isdisjoint(words)


def _due(draft: Draft, marked: Marked) -> Marked:
    """Where only the company is due, a name that does not begin as a person's is the company."""
    words = draft.message.plain[marked.start : marked.end]
    is_the_company = marked.mark is Mark.NAME and len(words) > 1 and words[0] not in _NAMES
    return replace(marked, mark=Mark.COMPANY, chance=LIKELY) if is_the_company else marked


def _unmarked(draft: Draft, mark: Mark) -> list[Marked]:
    """What follows "a empresa é", or a clause that can hardly be anything but the name."""
    message = draft.message
    labelled = [hit.end for hit in message.find(f"trip.{mark}_label")]
    due = Ask(mark) in draft.due and (mark is Mark.NAME or Ask.NAME not in draft.due)
    beside_contacts = mark is Mark.NAME and message.identifiers and not draft.known.name
    for start in labelled or range(len(message.words) if due or beside_contacts else 0):
        if not labelled and message.is_word(start - 1):
            continue
        end = start + len(list(takewhile(message.is_word, range(start, len(message.words)))))
        if not 0 < end - start <= _MOST_WORDS:
            continue
        if beside_contacts and message.plain[start] in _ONLY_A_FIRST_NAME:
            return [Marked(mark, start, start + 1, chance=LIKELY)]  # "Agência — Ana, ana@..."
        if labelled or (due and _is_written_as_a_name(draft, mark, Span(start, end))):
            return [Marked(mark, start, end, chance=0)]
    return []


def _is_written_as_a_name(draft: Draft, mark: Mark, span: Span) -> bool:
    message, ends = draft.message, {span.start, span.end - 1}
    capitals = len(ends) > 1 and all(map(message.capitalised, ends)) and not message.text.isupper()
    other = max(draft.chance_of(each, *span) for each in Mark if each is not Mark.PLACE)
    trades = mark is Mark.COMPANY and message.words[span.end - 1] in TRADE_WORDS
    alone = mark is Mark.COMPANY and len(ends) == 1 and message.words[span.start] not in KNOWN
    alone &= message.capitalised(span.start) and draft.due <= {Ask.COMPANY, Ask.CNPJ}
    return trades or alone or (capitals and other < SURE)


def _grown(draft: Draft, marked: Marked) -> Span:
    """A mark that stops short of a name's ends is stretched to them."""
    message, mark = draft.message, marked.mark
    start, end = message.trim(marked.start, marked.end, ())

    def belongs(at: int) -> bool:
        word, plain = message.words[at], message.plain[at]
        other = Mark.COMPANY if mark is Mark.NAME else Mark.NAME
        if not message.is_word(at) or word in _TITLES or draft.chance_of(Mark.OLD, at, at + 1):
            return False
        if draft.chance_of(other, at, at + 1) > (0 if Ask(other) in draft.due else LIKELY):
            return False
        if draft.chance_of(mark, at, at + 1) or (mark is Mark.COMPANY and word in TRADE_WORDS):
            return word != "agencia"
        proper = message.capitalised(at) and not message.text.isupper()
        opens = message.word(at - 1) in BREAKS
        listed = plain in _NAMES and (word not in KNOWN or proper)
        return word.isalpha() and (listed or (proper and not opens))

    def beyond(edge: int, step: int) -> int:
        if step > 0 and message.word(edge) == "/" and message.word(edge + 1) == "a":
            return edge + 1  # "S/A"
        linked = message.word(edge) in (*PARTICLES, "&") and message.typed(edge, edge + 1) != "é"
        target = edge + step * linked
        return target if 0 <= target < len(message.words) and belongs(target) else -1

    while (at := beyond(end, 1)) >= 0:
        end = at + 1
    while (at := beyond(start - 1, -1)) >= 0 and message.word(start - 1) != "e":
        start = at
    for label in message.find(f"trip.{mark}_label", taken_too=True):
        if 0 < start - label.end <= 2 and all(map(message.capitalised, range(label.end, start))):
            start = label.end
    if mark is Mark.COMPANY and (department := message.at(start, "trip.department")):
        start = min(department.end, end)
    return message.trim(start, end, _TITLES if mark is Mark.NAME else ())


def _is_sure(draft: Draft, marked: Marked, span: Span) -> bool:
    message, known = draft.message, getattr(draft.known, marked.mark)
    labelled = message.before(span.start, f"trip.{marked.mark}_label")
    if known and span.end - span.start < len(known.split()) and not labelled:
        return False  # perhaps only the word that was wrong
    if span != message.trim(marked.start, marked.end, ()) or _may_go_on(draft, marked.mark, span):
        return False
    # A whole clause that begins with a first name, or holds a word such as "Turismo", needs less.
    words, is_a_name = message.plain[span.start : span.end], marked.mark is Mark.NAME
    telling = words[0] in FIRST_NAMES if is_a_name else not TRADE_WORDS.isdisjoint(words)
    expected = Ask(marked.mark) in draft.due or bool(message.identifiers)
    if telling and expected and message.stands_alone(*span) and marked.chance > 0:
        return draft.tells(span.start) >= SURE
    return draft.is_sure(marked)


def _may_go_on(draft: Draft, mark: Mark, span: Span) -> bool:
    """Whether words that are not marked may be the rest of it, or show that it is no name."""
    message, (start, end) = draft.message, span
    if message.is_word(end) and message.words[end] not in _AFTER_A_NAME:
        return True
    if mark is Mark.COMPANY:
        return message.is_word(start - 1) and message.words[start - 1] not in _BEFORE_A_COMPANY
    others = [at for at in message.unread() if not start <= at < end]
    introduced = message.identifiers or message.before(start, "trip.name_label")
    exclaims = end - start == 1 and others and not introduced  # "Socorro, que rápido"
    surname = any(message.plain[at] in _ONLY_SURNAMES for at in others if end <= at < end + 8)
    no_surname = draft.known.name and message.plain[end - 1] in _NEVER_A_SURNAME
    return bool(exclaims or surname or no_surname)


def _looks_like_a_name(message: Message, span: Span) -> bool:
    words = [word for word in message.plain[span.start : span.end] if word not in PARTICLES]
    everyday = any(word in KNOWN and word not in _NAMES for word in words)
    return bool(words) and not everyday and (words[0] in FIRST_NAMES or len(words) > 1)


def _with_the_known_name(draft: Draft, name: str) -> str:
    """In "é Souza, com z" the customer gives only the word that was wrong."""
    known, new = (draft.known.name or "").split(), name.split()
    rest = fold(new[0]) in _ENDS_A_NAME and {*map(fold, known)}.isdisjoint(map(fold, new))
    if len(known) == 1 and rest and not draft.corrects:
        return f"{known[0]} {name}"
    if len(new) >= len(known) or (len(new) > 1 and fold(new[0]) not in _ENDS_A_NAME):
        return name
    message = draft.message
    old = {fold(message.typed(m.start, m.end)) for m in draft.marked(Mark.OLD)}
    for sought, alike in ((old, 100), ({fold(name)}, _ALIKE)):
        starts = range(len(known) - len(new) + 1)
        scored = (
            (fuzz.ratio(fold(" ".join(known[at : at + len(new)])), words), at)
            for at in starts
            for words in sought
        )
        score, at = max(scored, default=(0, 0))
        if score >= alike:
            return " ".join((*known[:at], *new, *known[at + len(new) :]))
    is_whole = fold(new[0]) in FIRST_NAMES or not draft.corrects
    return name if is_whole else f"{known[0]} {name}"
