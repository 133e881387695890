"""The thing that the customer wants, in their own words: what is left of the request."""

import re
from itertools import pairwise

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.names import is_pronounceable
from orchestrator.understanding.rules.places import names_a_sight
from orchestrator.understanding.rules.vocabulary import (
    FILLER,
    FRAMING,
    ORDINARY,
    THINGS,
    VAGUE,
    word_set,
)
from states.slots import Preference

_LONGEST = 120
_EMPTY = FILLER | VAGUE
_SCENERY = word_set("scenery")
_VAGUE_FRAMING = VAGUE & FRAMING  # "opções", "dicas"
_LINKS = word_set("links")
_ARTICLES = frozenset(
    ("um", "uma", "o", "os", "as", "num", "numa", "sobre", "the", "an", "un", "una")
)
_PREPOSITIONS = frozenset(("de", "em", "com", "para", "por", "ate", "to", "of", "en"))
_VERB = re.compile(r"..(?:[aei](?:mos|ndo|riam|ssem)|[ae]ram|avam?|.mente|.ou|.ei|...iu)$")
_GUESS, _OUTING, _THING = 1, 2, 3


def names_a_thing(message: Message) -> bool:
    words = message.vocabulary
    return not (THINGS.isdisjoint(words) and VAGUE.isdisjoint(words)) or names_a_sight(message.line)


def read_product(draft: Draft, *, unknown_words: bool) -> bool:
    """Whether anything is asked for, if only "passeios". With `unknown_words`, any noun will do."""
    message = draft.message
    message.take_all("trip.aside")
    message.take_all("intents.circumstance")
    pieces = [
        _with_its_kind(message, piece, unknown_words)
        for run in message.runs()
        for piece in _pieces(message, run)
    ]
    ranks = [_rank(message, piece, unknown_words) for piece in pieces]
    vague = [piece for piece in pieces if _is_vague(message, piece)]
    if max(ranks, default=0) == _GUESS:
        ranks = [
            rank if _is_wanted(draft, piece) else 0
            for rank, piece in zip(ranks, pieces, strict=True)
        ]
    if any(ranks):
        best = ranks.index(max(ranks))
        spans = _with_neighbours(message, pieces, best)
        text = " ".join(message.typed(*span) for span in spans)
        if len(text) > _LONGEST:
            return False
        private = draft.values.get("preference") is Preference.PRIVATE
        if private and not any(message.within(*span, "trip.private") for span in spans):
            text += " PRIVATIVO" if text.isupper() else " privativo"
        if message.words[spans[0].start] in ORDINARY and not text.isupper():
            text = text[0].lower() + text[1:]
        draft.give("product", text.lower() if text.isupper() else text)
        backed = "destination" in draft.values and message.says("trip.request")
        if ranks[best] > _GUESS or backed:  # a bare guess stays unread, for the model to judge
            vague += spans
    elif unknown_words and message.says("trip.transfer_service"):
        draft.give("product", "transfer")  # "alguém para me buscar no aeroporto"
    for span in vague:
        message.take(*span)
    found = bool(vague or any(ranks)) or message.says("trip.something")
    found = found or not _VAGUE_FRAMING.isdisjoint(message.vocabulary)
    if found or "destination" in draft.values:
        for at in message.unread():
            if message.words[at] in FRAMING:
                message.take(at, at + 1)
    return found


def _with_its_kind(message: Message, span: Span, open_ended: bool) -> Span:
    """Other rules read "privativo", "de 7 dias" and "de carnaval", but they decide what fits."""
    kind = message.at(span.end, "intents.kind_of_product")
    if not kind or (_is_vague(message, span) and not (open_ended and _is_an_outing(message, span))):
        return span
    return Span(span.start, kind.end)


def _is_an_outing(message: Message, span: Span) -> bool:
    return message.within(*span, "intents.outing") is not None


def _is_wanted(draft: Draft, span: Span) -> bool:
    """Unknown words are a product after a wish, next to the place, or as the whole message."""
    message = draft.message
    if message.before(span.start, "intents.wishing") or message.at(span.end, "intents.on_sale"):
        return True
    if "destination" in draft.values and not message.says("intents.anything"):
        opens = not message.is_word(span.start - 1) or message.words[span.start - 1] in _LINKS
        return opens and not message.is_word(span.end)
    whole = all(span.start <= at < span.end for at in message.unread())
    return whole and message.stands_alone(*span)


def _is_vague(message: Message, span: Span) -> bool:
    words = [word for word in message.words[slice(*span)] if not word.isdigit()]
    return bool(words) and _EMPTY.issuperset(words)


def _pieces(message: Message, run: Span) -> list[Span]:
    """The noun phrases of a run: what lies between its verbs, pronouns and framing words."""
    cuts = [at for at in range(*run) if _ends_a_phrase(message, at)]
    spans = []
    for before, end in pairwise((run.start - 1, *cuts, run.end)):
        start = before + 1
        while start < end and message.words[start] in _LINKS:
            start += 1
        while start < end and message.words[end - 1] in FILLER and message.words[end - 1] != "show":
            end -= 1
        if end > start and not message.before(start, "trip.not_needed"):
            spans += _from_its_head(message, Span(start, end))
    return spans


def _ends_a_phrase(message: Message, at: int) -> bool:
    word = message.words[at]
    if word in _LINKS or word in THINGS:
        return False
    if word in FILLER or word in FRAMING:
        return not message.at(at, "intents.inside_a_product")
    named = message.capitalised(at) and message.is_word(at - 1)
    return not named and _VERB.search(message.plain[at]) is not None


def _from_its_head(message: Message, span: Span) -> list[Span]:
    """Cut off what leads up to the thing: "jornal | um veleiro", "de olho | no passeio"."""
    words = message.words
    head = next((at for at in range(*span) if words[at] in THINGS or words[at] in VAGUE), None)
    if head is None:
        return [span]
    for at in range(head - 1, span.start, -1):
        leads_to_an_outing = at == head - 1 and words[at] in _LINKS and words[head] in VAGUE
        if leads_to_an_outing or (words[at] in _ARTICLES and words[at - 1] not in _PREPOSITIONS):
            return [message.trim(span.start, at), message.trim(at, span.end)]
    return [span]


def _rank(message: Message, span: Span, unknown_words: bool) -> int:
    words = [word for word in message.words[slice(*span)] if word not in _EMPTY]
    if not THINGS.isdisjoint(words) or names_a_sight(" ".join(message.plain[slice(*span)])):
        return _THING
    if message.at(span.start, "intents.a_flight"):
        return _THING
    if message.words[span.start] == "show" and (
        words or message.before(span.start, "trip.request")
    ):
        return _THING
    if any(word.isalpha() for word in words) and not VAGUE.isdisjoint(message.words[slice(*span)]):
        return _OUTING
    if unknown_words and message.at(span.start, "intents.a_journey"):
        start = span.start - (message.word(span.start - 1) in _ARTICLES)
        wished = message.before(span.start, "intents.wishing") or not message.is_word(start - 1)
        return _OUTING if wished else 0
    unknown = any(
        word not in ORDINARY and len(word) > 2 and is_pronounceable(word) for word in words
    )
    return _GUESS if unknown_words and (unknown or not _SCENERY.isdisjoint(words)) else 0


def _with_neighbours(message: Message, pieces: list[Span], at: int) -> list[Span]:
    """Mend a phrase that a place or a date has split: "passeio em Capri de barco"."""
    spans = [pieces[at]]
    is_a_ticket = message.word(pieces[at].end - 1) in ("ingresso", "ingressos", "camarote")
    if is_a_ticket and (feast := message.at(pieces[at].end, "intents.festivity")):
        return [Span(pieces[at].start, feast.end)]  # also read as the period
    after_an_outing = at and message.before(pieces[at - 1].end, "intents.bare_outing")
    if after_an_outing and (tail := _continues(message, pieces[at - 1], pieces[at])):
        return [pieces[at - 1], tail]
    if at + 1 < len(pieces) and (tail := _continues(message, pieces[at], pieces[at + 1])):
        spans.append(tail)
    return spans


def _continues(message: Message, first: Span, second: Span) -> Span | None:
    link = message.before(second.start, "trip.complement")
    if not link or link.start < first.end or message.is_free(link.start - 1):
        return None
    if any(map(message.is_free, range(first.end, link.start))):
        return None
    return Span(link.start, second.end)
