"""The thing that the customer wants, in their own words: what is left of the request."""

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.names import is_pronounceable
from orchestrator.understanding.rules.vocabulary import FILLER, ORDINARY, THINGS, VAGUE, word_set

_LONGEST = 120
_EMPTY = FILLER | VAGUE
_SCENERY = word_set("scenery")


def names_a_thing(message: Message) -> bool:
    return not (THINGS.isdisjoint(message.vocabulary) and VAGUE.isdisjoint(message.vocabulary))


def read_product(draft: Draft, *, unknown_words: bool) -> bool:
    """Whether anything is asked for, if only "passeios". With `unknown_words`, any noun will do."""
    message = draft.message
    message.take_all("trip.aside")
    pieces = [piece for run in message.runs() for piece in _pieces(message, run)]
    ranks = [_rank(message, piece, unknown_words) for piece in pieces]
    vague = [piece for piece in pieces if _is_vague(message, piece)]
    if any(ranks):
        best = ranks.index(max(ranks))
        spans = _with_neighbours(message, pieces, best)
        text = " ".join(message.typed(*span) for span in spans)
        if len(text) > _LONGEST:
            return False
        if message.words[spans[0].start] in ORDINARY and not text.isupper():
            text = text[0].lower() + text[1:]
        draft.give("product", text.lower() if text.isupper() else text)
        vague += spans
    for span in vague:
        message.take(*span)
    return bool(vague) or message.says("trip.something")


def _is_vague(message: Message, span: Span) -> bool:
    words = [word for word in message.words[slice(*span)] if not word.isdigit()]
    return bool(words) and _EMPTY.issuperset(words)


def _pieces(message: Message, run: Span) -> list[Span]:
    """A run cut where a new clause begins, without the filler around each part."""
    starts = [at for at in range(run.start + 1, run.end) if message.at(at, "trip.new_clause")]
    cuts = zip((run.start, *starts), (*starts, run.end), strict=True)
    spans = []
    for start, end in cuts:
        span = message.trim(start, end)
        if message.word(span.start - 1) == "show" and span.start > start:
            span = Span(span.start - 1, span.end)
        elif message.word(span.start - 2) == "show" and span.start - 1 > start:
            span = Span(span.start - 2, span.end)  # "show de tango", though "show!" is filler
        if span.end > span.start and not message.before(span.start, "trip.not_needed"):
            spans.append(span)
    return spans


def _rank(message: Message, span: Span, unknown_words: bool) -> int:
    words = [word for word in message.words[slice(*span)] if word not in _EMPTY]
    if not THINGS.isdisjoint(words):
        return 3
    unknown = any(
        word not in ORDINARY and len(word) > 2 and is_pronounceable(word) for word in words
    )
    if any(word.isalpha() for word in words) and not VAGUE.isdisjoint(message.words[slice(*span)]):
        return 2
    return unknown_words and (unknown or not _SCENERY.isdisjoint(words))


def _with_neighbours(message: Message, pieces: list[Span], at: int) -> list[Span]:
    """Mend a phrase that a place or a date has split: "passeio em Capri de barco"."""
    spans = [pieces[at]]
    after_an_outing = at and message.word(pieces[at - 1].end - 1) in ("passeio", "tour", "passeios")
    if after_an_outing and (tail := _continues(message, pieces[at - 1], pieces[at])):
        return [pieces[at - 1], tail]
    if at + 1 < len(pieces) and (tail := _continues(message, pieces[at], pieces[at + 1])):
        spans.append(tail)
    return spans


def _continues(message: Message, first: Span, second: Span) -> Span | None:
    link = message.before(second.start, "trip.complement")
    if (
        not link
        or link.start <= first.end
        or any(map(message.is_free, range(first.end, link.start)))
    ):
        return None
    return Span(link.start, second.end)
