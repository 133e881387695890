"""The names of people and companies, with or without a label."""

import re

from orchestrator.understanding.rules.companies import (
    MOST_WORDS,
    SPEECH,
    TRADE_WORDS,
    company_from,
    company_in,
    is_about_something_else,
    is_traded,
    likeliest_company,
    may_be_company,
)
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
)
from states.slots import AccountType, Ask, Why

_LOWER_CASE = PARTICLES - {"el", "al"} | {"a", "o", "em", "na", "no", "com", "para", "por"}
_LAUGHS = frozenset({"haha", "rs"})
_NAME_WORDS = FIRST_NAMES | SURNAMES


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
    for hit in message.find("identity.company_label", taken_too=draft.corrects):
        span = company_from(message, _after_colon(message, hit.end))
        if span and may_be_company(message, span):
            _give_company(draft, span)
            message.take(hit.start, span.end)
    for hit in message.find("identity.name_label", taken_too=draft.corrects):
        span = _name_from(message, _after_colon(message, hit.end), sure=True)
        if (
            span
            and message.word(span.end) in TRADE_WORDS
            and Ask.COMPANY in draft.asks
            and "meu" not in hit.match[0]
        ):
            message.take(hit.start, hit.end)  # "o nome é Primavera Tours"
        elif span:
            _give_name(draft, span)
            message.take(hit.start, span.end)
    if "name" not in draft.values:
        for hit in message.find("identity.introduction"):
            span = _name_from(message, hit.end)
            if (
                span
                and not message.at(hit.start, "identity.in_a_role")
                and _is_introduction(draft, span)
            ):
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
        span = company_from(message, hit.end)
        if (
            not span
            or not may_be_company(message, span)
            or message.words[span.start] in ("de", "e")
        ):
            continue
        if not message.is_free(hit.end - 1) or places.exactly(message, span):
            continue
        inside = hit.end - hit.start == 1 and message.is_word(hit.start - 1)
        if (
            inside
            and message.capitalised(hit.start - 1)
            and message.word(hit.start - 1) not in FILLER
        ):
            continue  # "Savana Sul Operadora Ltda"
        words = message.words[span.start : span.end]
        traded = not TRADE_WORDS.isdisjoint(words) and not ORDINARY.issuperset(words)
        named = message.capitalised(span.start) and not message.text.isupper()
        kind = message.words[hit.end - 1] in ("agencia", "empresa", "operadora")
        if asked or (named and (kind or traded)) or (traded and words[0] not in FILLER):
            # A capital makes "Agência" part of the name.
            own = (
                kind and message.capitalised(hit.end - 1) and message.word(hit.end - 1) != "empresa"
            )
            own = own or (kind and message.words[span.start] in ("do", "da", "dos", "das"))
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
        span = company_in(message, span)
        if may_be_company(message, span) and not is_about_something_else(draft, span):
            companies.append(span)
    if not people and {"email", "phone"} <= values.keys() and len(companies) > wants_company:
        people = _lone_stranger(message, companies, places)
    if wants_name and people:
        likeliest = max(
            people, key=lambda span: _likeness(message, span) + 2 * _leads(message, span)
        )
        # With both due, a lone stretch is the company's unless it looks like a person's.
        lone = wants_company and companies == [likeliest] and not _likeness(message, likeliest)
        if "name" not in values and not (lone and message.word(likeliest.start - 1) == "#"):
            _give_name(draft, likeliest)
            if lead := message.before(likeliest.start, "identity.lead_in"):
                message.take(lead.start, lead.end)
        _read_full_name(draft, people, wants_company and set(companies) <= set(people))
    companies = [span for span in companies if message.is_free(span.start)]
    if wants_company and companies:
        likeliest = likeliest_company(message, companies)
        titled = is_traded(message, likeliest) and message.capitalised(likeliest.end - 1)
        if titled or Ask.COMPANY in draft.asks or has_contact:
            _give_company(draft, likeliest)


def _lone_stranger(message: Message, stretches: list[Span], places: Places) -> list[Span]:
    """The one stretch of unknown, capitalised words, if it leads up to the e-mail and phone."""
    strangers = [
        span
        for span in stretches
        if KNOWN.isdisjoint(set(message.words[slice(*span)]) - PARTICLES)
        and message.capitalised(span.start)
        and message.capitalised(span.end - 1)
        and not is_traded(message, span)
        and not places.exactly(message, span)
    ]
    return strangers if len(strangers) == 1 and _leads(message, strangers[0]) else []


def _person_in(draft: Draft, span: Span) -> Span | None:
    """The stretch if it is all a name, or the name that ends it: "pode pôr Rute Lima"."""
    message = draft.message
    asked = Ask.NAME in draft.asks
    titled = span.end - span.start > 1 and message.capitalised(span.end - 1)
    sure = asked and (titled or message.plain[span.end - 1] in SURNAMES)
    start = _after_the_prose(message, span) if asked and titled else span.start
    name = _name_from(message, start, sure=sure)
    if name and name.end > span.end:
        name = Span(name.start, span.end)  # without "falando" in "Rute Lima falando"
    if name and (name.end == span.end or (asked and _is_followed_by_talk(message, name))):
        return name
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


def _after_the_prose(message: Message, span: Span) -> int:
    """Where the capitals show that a name begins: "pode registrar como Rute Lima"."""
    if not TRADE_WORDS.isdisjoint(message.words[span.start : span.end]):
        return span.start
    for at in reversed(range(*span)):
        word = message.plain[at]
        links = word in PARTICLES and message.typed(at, at + 1) != "é"
        if not (message.capitalised(at) or links or word in _NAME_WORDS):
            named = at < span.end - 2 and message.capitalised(at + 1)
            return at + 1 if named and word not in ("nao", "em", "na", "no", "para") else span.start
    return span.start


def _is_followed_by_talk(message: Message, name: Span) -> bool:
    """As in "rute lima sou eu"."""
    talk = (
        message.words[name.end].isdigit()
        or message.words[name.end] in SPEECH
        or message.words[name.end] in _LAUGHS | {"mas", "que"}
    )
    return talk and name.end - name.start > 1 and _likeness(message, name) > 1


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


def _leads(message: Message, span: Span) -> bool:
    """The name is asked for first, so a full one usually comes before any e-mail or number."""
    return (
        span.end - span.start > 1
        and "#" in message.vocabulary
        and span.start < message.words.index("#")
    )


def _likeness(message: Message, span: Span) -> int:
    words = message.plain[span.start : span.end]
    return 2 * (words[0] in FIRST_NAMES) + (not SURNAMES.isdisjoint(words))


def _may_be_person(draft: Draft, span: Span, places: Places) -> bool:
    message = draft.message
    words = message.plain[span.start : span.end]
    if not TRADE_WORDS.isdisjoint(words):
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
    while at < start + MOST_WORDS and message.is_word(at):
        word, plain = message.words[at], message.plain[at]
        spelt_number = word[0].isdigit() and not (at > start and message.capitalised(at))
        if not plain[0].isalpha() or spelt_number or word in _LAUGHS:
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
    if word in FILLER or word in SPEECH or word in TRADE_WORDS:
        capital = message.capitalised(at) and not message.text.isupper()
        return (
            inside and capital and (word != message.plain[at] or word not in SPEECH | TRADE_WORDS)
        )
    after_capitals = at > 1 and message.capitalised(at - 1) and message.capitalised(at - 2)
    if word in ORDINARY and after_capitals and not message.capitalised(at):
        return False
    # Surnames are often ordinary words: Ponte, Flores, Barco.
    return inside or word not in ORDINARY


def _after_colon(message: Message, at: int) -> int:
    return at + (message.word(at) in (":", "-"))


def _without_labels(message: Message, run: Span) -> Span:
    start, end = run
    hit = message.at(start, "identity.lead_in")
    if hit and not (end - hit.end == 1 and message.words[hit.end] in TRADE_WORDS):
        start = min(hit.end, end)
    if hit := message.before(end, "identity.trailing_label"):
        end = max(start, hit.start)
    return Span(start, end)


def _after_a_bracket(message: Message, at: int) -> Span | None:
    """The rest of "Beatriz (Bia) Souza"."""
    aside = message.at(at, "identity.bracketed")
    if aside and (message.plain[at], message.plain[aside.end - 1]) == ("(", ")"):
        return _name_from(message, aside.end)
    return None


def _give_name(draft: Draft, span: Span) -> None:
    message = draft.message
    name = message.typed(*span)
    if rest := _after_a_bracket(message, span.end):
        name, span = f"{name} {message.typed(*rest)}", Span(span.start, rest.end)
    name = proper(name)
    draft.give("name", name if len(name) <= LONGEST_IDENTIFIER else Why.TOO_LONG)
    message.take(*span)


def _give_company(draft: Draft, span: Span) -> None:
    message = draft.message
    for at in (span.end, span.end - 1):
        if suffix := message.at(at, "identity.legal_suffix"):
            span = Span(span.start, max(span.end, suffix.end))
    name = re.sub(r"(?i)\bs\.a$", "S.A.", message.typed(*span))
    # After a label, the full stop ends a sentence; without one, it belongs to "Ltda.".
    unlabelled = message.word(span.start - 1) in BREAKS
    if unlabelled and message.plain[span.end - 1 : span.end + 1] == ["ltda", "."]:
        name += "."
    name = proper(name) if name.islower() else name
    draft.give("company", name if len(name) <= LONGEST_IDENTIFIER else Why.TOO_LONG)
    message.take(*span)
