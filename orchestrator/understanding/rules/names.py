"""The names of people and companies, with or without a label."""

import re

from orchestrator.understanding.rules.contact import LONGEST_IDENTIFIER
from orchestrator.understanding.rules.draft import IDENTITY_ASKS, Draft
from orchestrator.understanding.rules.message import BREAKS, Message, Span
from orchestrator.understanding.rules.places import Places
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import (
    FILLER,
    FIRST_NAMES,
    ORDINARY,
    PARTICLES,
    SURNAMES,
    word_set,
)
from states.slots import AccountType, Ask, Why

_TRADE_WORDS = word_set("trade_words")
_SPEECH = word_set("speech")
_REPLIES = word_set("replies")
_LOWER_CASE = PARTICLES - {"el", "al"} | {"a", "o", "em", "na", "no", "com", "para", "por"}
_NAME_WORDS = FIRST_NAMES | SURNAMES
_MOST_WORDS = 40  # far past the longest name, so that one too long is refused rather than cut


def proper(text: str) -> str:
    """Capitals as a name has them. Those that the customer placed inside a word stay."""
    words: list[str] = []
    for word in text.split():
        if (
            words
            and word.lower() in _LOWER_CASE
            and (len(word) > 1 or word.lower() == "e" or word.islower())
        ):
            word = word.lower()
        elif word.islower() or (word.isupper() and not re.fullmatch("[IVX]+", word)):
            word = word.title()
        words.append(word)
    return " ".join(words)


def read_labelled_names(draft: Draft, places: Places) -> None:
    """Read "me chamo Ana" and "a agência se chama Viaje Bem", in any message."""
    message = draft.message
    for hit in message.find("identity.company_label"):
        span = _company_from(message, _after_colon(message, hit.end))
        if span and _may_be_company(message, span):
            _give_company(draft, span)
            message.take(hit.start, span.end)
    for hit in message.find("identity.name_label"):
        if span := _name_from(message, _after_colon(message, hit.end), sure=True):
            _give_name(draft, span)
            message.take(hit.start, span.end)
    if "name" not in draft.values:
        for hit in message.find("identity.introduction"):
            span = _name_from(message, hit.end)
            if span and _is_introduction(draft, span):
                _give_name(draft, span)
                message.take(hit.start, span.end)
                break
    if "company" not in draft.values:
        _read_employer(draft, places)


def _is_introduction(draft: Draft, span: Span) -> bool:
    """Tell "sou a Ana" from "sou aposentada"."""
    message = draft.message
    if message.plain[span.start] in FIRST_NAMES:
        return True
    if message.words[span.start] in ORDINARY:
        return False
    if Ask.NAME in draft.asks:
        return span.end - span.start > 1 or message.word(span.start - 1) in ("a", "o")
    return message.capitalised(span.start) and message.word(span.start - 1) in ("a", "o")


def _read_employer(draft: Draft, places: Places) -> None:
    """Read "sou da Viaje Bem" and "agência Viaje Bem", where the words can only be a name."""
    message = draft.message
    asked = Ask.COMPANY in draft.asks
    for hit in message.find("identity.employer"):
        span = _company_from(message, hit.end)
        if not span or not _may_be_company(message, span) or message.words[span.start] == "de":
            continue
        if not message.is_free(hit.end - 1) or places.exactly(message, span):
            continue
        words = message.words[span.start : span.end]
        traded = not _TRADE_WORDS.isdisjoint(words) and not ORDINARY.issuperset(words)
        named = message.capitalised(span.start) and not message.text.isupper()
        kind = message.words[hit.end - 1] in ("agencia", "empresa", "operadora")
        if asked or (named and (kind or traded)) or (traded and words[0] not in FILLER):
            # A capital makes "Agência" part of the name.
            own = (
                kind and message.capitalised(hit.end - 1) and message.word(hit.end - 1) != "empresa"
            )
            _give_company(draft, Span(span.start - own, span.end))
            message.take(hit.start, span.end)
            if (kind or traded) and not draft.known.account_type:
                draft.give("account_type", AccountType.AGENCY)
            return


def read_bare_names(draft: Draft, places: Places) -> None:
    """Give the stretches that no label explains to the name and the company, when those are due."""
    message, known, values = draft.message, draft.known, draft.values
    has_contact = not values.keys().isdisjoint(("email", "phone", "cnpj"))
    if not (has_contact or draft.asks & IDENTITY_ASKS):
        return
    wants_name = Ask.NAME in draft.asks or not known.name
    wants_company = "company" not in values and (
        Ask.COMPANY in draft.asks
        or (not known.company and ("cnpj" in values or message.says("identity.agency")))
    )
    people, companies = [], []
    for run in message.runs():
        if message.word(run.end) == "?":
            continue
        span = _without_labels(message, run)
        if span.start == span.end:
            continue
        person = _person_in(draft, span)
        if person and _may_be_person(draft, person, places):
            people.append(person)
        if _may_be_company(message, span) and not _is_an_answer(draft, span):
            companies.append(span)
    if wants_name and people:
        likeliest = max(people, key=lambda span: _likeness(message, span))
        # With both due, a lone stretch is the company's unless it looks like a person's.
        lone = wants_company and companies == [likeliest] and not _likeness(message, likeliest)
        if "name" not in values and not (lone and message.word(likeliest.start - 1) == "#"):
            _give_name(draft, likeliest)
        _read_full_name(draft, people, wants_company and set(companies) <= set(people))
    companies = [span for span in companies if message.is_free(span.start)]
    if wants_company and companies:
        traded = [s for s in companies if not _TRADE_WORDS.isdisjoint(message.words[slice(*s)])]
        likeliest = (traded or companies)[-1]
        titled = traded and message.capitalised(likeliest.end - 1)
        if titled or Ask.COMPANY in draft.asks or has_contact:
            _give_company(draft, _whole_company(message, likeliest, companies))


def _whole_company(message: Message, span: Span, others: list[Span]) -> Span:
    """With the word before a comma ("Céu, Sol e Mar"), and without an unknown lead-in."""
    start, end = span
    if message.word(start - 1) == "," and Span(start - 2, start - 1) in others:
        return Span(start - 2, end) if "e" in message.words[start:end] else span
    while start < end - 1 and message.words[start] in KNOWN and not message.capitalised(start):
        start += 1
    return Span(start, end) if message.capitalised(start) and start < end - 1 else span


def _person_in(draft: Draft, span: Span) -> Span | None:
    """The stretch if it is all a name, or the name that ends it: "pode pôr Rute Lima"."""
    message = draft.message
    asked = Ask.NAME in draft.asks
    titled = span.end - span.start > 1 and message.capitalised(span.end - 1)
    sure = asked and (titled or message.plain[span.end - 1] in SURNAMES)
    if _name_from(message, span.start, sure=sure) == span:
        return span
    for at in range(span.start + 1, min(span.end - 1, span.start + 7) if asked else 0):
        before = message.words[at - 1]
        if before not in KNOWN or before in ("nao", "de", "da", "do", "em"):
            break
        named = message.capitalised(at) and not message.capitalised(at - 1) and len(before) <= 4
        if (named or message.plain[at] in FIRST_NAMES) and _name_from(message, at) == (
            at,
            span.end,
        ):
            return Span(at, span.end)
    return None


def _read_full_name(draft: Draft, people: list[Span], wants_company: bool) -> None:
    """Prefer the full name that follows a nickname: "Tati, Tatiane Borges"."""
    message = draft.message
    short = draft.values.get("name", " ")
    for span in people:
        if " " in short or not message.is_free(span.start) or span.end - span.start == 1:
            continue
        first = message.plain[span.start]
        alike = message.typed(*span)[:3].lower() == short[:3].lower()
        personal = _likeness(message, span) > 0
        if (alike and (personal or not wants_company)) or (
            first in FIRST_NAMES and not wants_company
        ):
            _give_name(draft, span)
            return


def _likeness(message: Message, span: Span) -> int:
    words = message.plain[span.start : span.end]
    return 2 * (words[0] in FIRST_NAMES) + (not SURNAMES.isdisjoint(words))


def _may_be_person(draft: Draft, span: Span, places: Places) -> bool:
    message = draft.message
    words = message.plain[span.start : span.end]
    if not _TRADE_WORDS.isdisjoint(words):
        return False
    if words[0] in FIRST_NAMES:
        asked = draft.asks & IDENTITY_ASKS
        return bool(asked) or not places.exactly(message, span)
    if places.exactly(message, span) or not all(map(is_pronounceable, words[:1])):
        return False
    if Ask.NAME in draft.asks:
        return not ORDINARY.issuperset(message.words[span.start : span.end])
    return len(words) > 1 and (words[-1] in SURNAMES and words[0] not in ORDINARY)


def is_pronounceable(word: str) -> bool:
    """False for keys struck at random."""
    return bool(re.search("[aeiouy]", word)) and not re.search(
        r"[^aeiouy\W]{6}|(.)\1\1|asd|sdf|dfg|fgh|hjk|jkl|qwe|zxc|xcv", word
    )


def _name_from(message: Message, start: int, *, sure: bool = False) -> Span | None:
    """The words from `start` on that can be a person's name."""
    end = at = start
    while at < start + _MOST_WORDS and message.is_word(at):
        word, plain = message.words[at], message.plain[at]
        if not plain[0].isalpha() or word[0].isdigit():
            break
        if plain in PARTICLES or (len(plain) == 1 and plain not in "ao"):
            if at == start or message.at(at, "identity.after_name"):
                break
        elif plain in _NAME_WORDS or _is_new_name(message, at, sure or at > start):
            end = at + 1
        else:
            break
        at += 1
    return Span(start, end) if end > start else None


def _is_new_name(message: Message, at: int, inside: bool) -> bool:
    word = message.words[at]
    if word in FILLER or word in _SPEECH or word in _TRADE_WORDS:
        capital = message.capitalised(at) and not message.text.isupper()
        return (
            inside and capital and (word != message.plain[at] or word not in _SPEECH | _TRADE_WORDS)
        )
    # Surnames are often ordinary words: Ponte, Flores, Barco.
    return inside or word not in ORDINARY


def _after_colon(message: Message, at: int) -> int:
    return at + (message.word(at) in (":", "-"))


def _company_from(message: Message, start: int) -> Span | None:
    end = start
    while end < start + _MOST_WORDS and message.is_word(end):
        if end > start and message.at(end, "identity.after_company"):
            break
        end += 1
    return Span(start, end) if end > start else None


def _without_labels(message: Message, run: Span) -> Span:
    start, end = run
    if hit := message.at(start, "identity.lead_in"):
        start = min(hit.end, end)
    if hit := message.before(end, "identity.trailing_label"):
        end = max(start, hit.start)
    return Span(start, end)


def _may_be_company(message: Message, span: Span) -> bool:
    typed = message.plain[span.start : span.end]
    # A lone letter is an initial here, not chat for "sim" or "não".
    words = [message.words[at] if len(message.plain[at]) > 1 else "a" for at in range(*span)]
    if not any(word.isalpha() for word in typed) or message.before(
        span.end, "identity.some_business"
    ):
        return False
    kind = message.at(span.start, "identity.only_a_kind")
    if kind and kind.end >= span.end:
        return False
    titled = not message.text.isupper() and all(
        message.capitalised(at) or len(message.plain[at]) <= 3 for at in range(*span)
    )
    if titled and len(words) > 1 and message.capitalised(span.end - 1):
        return words[-1] in _TRADE_WORDS or _REPLIES.isdisjoint(words)
    if not _SPEECH.isdisjoint(words) or FILLER.issuperset(words):
        return False
    return len(words) <= 7 or not _TRADE_WORDS.isdisjoint(words) or words[0] not in ORDINARY


def _is_an_answer(draft: Draft, span: Span) -> bool:
    """Whether the words speak of the trip or the account instead of naming a company."""
    message = draft.message
    traded = not _TRADE_WORDS.isdisjoint(message.words[span.start + 1 : span.end])
    if Ask.COMPANY not in draft.asks:
        titled = message.capitalised(span.end - 1) and span.end - span.start > 1
        if message.at(span.start, "identity.for_whom"):
            return True
        if KNOWN.issuperset(message.words[slice(*span)]) and not titled:
            return "cnpj" not in draft.values or message.word(span.start - 1) not in ("#", ",")
    if traded:
        return False
    return bool(message.within(*span, "identity.about_the_trip"))


def _give_name(draft: Draft, span: Span) -> None:
    name = proper(draft.message.typed(*span))
    draft.give("name", name if len(name) <= LONGEST_IDENTIFIER else Why.TOO_LONG)
    draft.message.take(*span)


def _give_company(draft: Draft, span: Span) -> None:
    message = draft.message
    if suffix := message.at(span.end, "identity.legal_suffix"):
        span = Span(span.start, suffix.end)
    name = re.sub(r"(?i)\bs\.a$", "S.A.", message.typed(*span))
    # After a label, the full stop ends a sentence; without one, it belongs to "Ltda.".
    unlabelled = message.word(span.start - 1) in BREAKS
    if unlabelled and message.plain[span.end - 1 : span.end + 1] == ["ltda", "."]:
        name += "."
    name = proper(name) if name.islower() else name
    draft.give("company", name if len(name) <= LONGEST_IDENTIFIER else Why.TOO_LONG)
    message.take(*span)
