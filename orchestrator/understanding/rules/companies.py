"""Which words of a message can be a company's name, and which are the likeliest."""

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, ORDINARY, word_set
from states.slots import Ask

TRADE_WORDS = word_set("trade_words")
SPEECH = word_set("speech")
MOST_WORDS = 40  # far past the longest name, so that one too long is refused rather than cut
_REPLIES = word_set("replies")
_BEFORE_A_NAME = frozenset({"a", "o", "da", "do", "na", "no", "pela", "e", "chama", "como"})


def company_from(message: Message, start: int) -> Span | None:
    end = start
    while end < start + MOST_WORDS and message.is_word(end):
        tail = end > start and message.at(end, "identity.after_company")
        if tail and not _is_titled(message, Span(end, tail.end)):
            break
        end += 1
    return Span(start, end) if end > start else None


def company_in(message: Message, run: Span) -> Span:
    """The name inside a sentence, where capitals show it: "sou dono da Rio Sul, viu"."""
    start, end = run
    if message.text.isupper() or end - start > MOST_WORDS:
        return run
    for at in range(start + 2, end):
        if message.capitalised(at) and message.words[at - 1] in _BEFORE_A_NAME:
            lead = range(start, at - 1)
            if message.words[start] in SPEECH or any(_is_prose(message, each) for each in lead):
                start = at
            break
    last = max((at for at in range(start, end) if message.capitalised(at)), default=start)
    if last > start and all(message.words[at] in FILLER for at in range(last + 1, end)):
        end = last + 1
    return Span(start, end)


def _is_prose(message: Message, at: int) -> bool:
    word = message.words[at]
    return len(word) > 2 and word in KNOWN and not message.capitalised(at)


def _is_titled(message: Message, span: Span) -> bool:
    """Written with a name's capitals."""
    return (
        not message.text.isupper()
        and message.capitalised(span.end - 1)
        and all(message.capitalised(at) or len(message.plain[at]) <= 3 for at in range(*span))
    )


def is_traded(message: Message, span: Span) -> bool:
    return not TRADE_WORDS.isdisjoint(message.words[span.start : span.end])


def may_be_company(message: Message, span: Span) -> bool:
    typed = message.plain[span.start : span.end]
    # A lone letter is an initial here, not chat for "sim" or "não".
    words = [message.words[at] if len(message.plain[at]) > 1 else "a" for at in range(*span)]
    if not any(word.isalpha() for word in typed):
        return False
    if message.before(span.end, "identity.some_business"):
        return False
    kind = message.at(span.start, "identity.only_a_kind")
    if kind and kind.end >= span.end:
        return False
    if len(words) > 1 and _is_titled(message, span):
        return words[-1] in TRADE_WORDS or _REPLIES.isdisjoint(words)
    if FILLER.issuperset(words):
        return False
    if not SPEECH.isdisjoint(words):
        return (
            len(words) <= 4
            and words[-1] in TRADE_WORDS - FILLER
            and words[0] not in SPEECH | FILLER
        )
    return len(words) <= 7 or is_traded(message, span) or words[0] not in ORDINARY


def is_about_something_else(draft: Draft, span: Span) -> bool:
    """Whether the words speak of the trip, the account or a number instead of naming a company."""
    message = draft.message
    titled = message.capitalised(span.end - 1) and span.end - span.start > 1
    if Ask.COMPANY not in draft.asks:
        if message.at(span.start, "identity.for_whom"):
            return True
        if KNOWN.issuperset(message.words[slice(*span)]) and not titled:
            return "cnpj" not in draft.values or message.word(span.start - 1) not in ("#", ",")
    if is_traded(message, Span(span.start + 1, span.end)) or (titled and _is_titled(message, span)):
        return False
    return _is_bracketed(message, span) or bool(message.within(*span, "identity.about_the_trip"))


def _is_bracketed(message: Message, span: Span) -> bool:
    near = range(max(0, span.start - 9), span.start)
    marks = [at for at in near if message.plain[at] in ("(", ")") or message.words[at] == "#"]
    return bool(marks) and message.plain[marks[-1]] == "(" and "#" in message.vocabulary


def likeliest_company(message: Message, spans: list[Span]) -> Span:
    """Remarks cling to an e-mail or a number, or follow the last one; a name stands apart."""
    identifiers = [at for at, word in enumerate(message.words) if word == "#"]

    def likeness(span: Span) -> tuple[int, int]:
        words = message.words[span.start : span.end]
        clings = "#" in (message.word(span.start - 1), message.word(span.end))
        score = 4 * is_traded(message, span) - 2 * clings - (words[0] in FILLER)
        score += _is_titled(message, span) * min(len(words) + 1, 3)
        score += bool(identifiers) and identifiers[0] < span.start < identifiers[-1]
        return score, span.start

    return _whole(message, max(spans, key=likeness), spans)


def _whole(message: Message, span: Span, others: list[Span]) -> Span:
    """With the word before a comma ("Céu, Sol e Mar"), and without an unknown lead-in."""
    start, end = span
    greeting = message.before(start, "intents.greeting")
    if greeting and message.capitalised(start) and is_traded(message, span):
        return Span(greeting.start, end)  # "Olá Mundo Viagens"
    if message.word(start - 1) == "," and Span(start - 2, start - 1) in others:
        return Span(start - 2, end) if "e" in message.words[start:end] else span
    while start < end - 1 and message.words[start] in KNOWN and not message.capitalised(start):
        if message.words[start].isdigit():
            break
        start += 1
    return Span(start, end) if message.capitalised(start) and start < end - 1 else span
