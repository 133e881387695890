"""What the customer is looking for, in their own words."""

from itertools import count, takewhile

from rapidfuzz.distance import OSA

from orchestrator.catalog.words import Role, split, stem, vocabulary
from orchestrator.understanding.parts import Act, Mark, Marked
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.places import listed_names
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, THINGS, VAGUE
from states.slots import AND_ALSO, Ask

_LONGEST = 120
_MOST = 3
_MOST_WORDS = 5
_LABELLED = ("product", "outbound_from", "outbound_to", "return_from", "return_to")
_EDGES = frozenset(split("de do da em no na nos nas para por com e o a os as um uma"))


def read_product(draft: Draft) -> None:
    """Runs after the places, whose names a mark may have run into."""
    message = draft.message
    marks = (each for each in draft.marks if each.mark is Mark.PRODUCT)
    spans = [_untaken(message, *span) for each in marks for span in _listed(message, each)]
    names: list[str] = []
    for span in (spans or _unmarked(draft)[:1])[:_MOST]:
        words = message.words[span.start : span.end]
        before = message.words[max(0, span.start - 3) : span.start]
        listed = not names or not {"e", ","}.isdisjoint(before)
        if (
            listed
            and not message.before(span.start, "trip.not_that")
            and not all(map(_is_vague, words))
            and not _is_a_mood(message, span)
        ):
            span = _with_its_complements(draft, span) if len(spans) <= 1 else span
            typed = message.typed(*span)[:_LONGEST]
            if _only_qualifies(words) and (thing := _spoken_of(draft)):  # "quero exclusiva"
                typed = f"{thing} {typed.split()[-1]}"[:_LONGEST]
            if words[:2] == ["transfer", "de"] and message.word(span.end) in ("para", "ate", "ao"):
                typed = "transfer"  # its route has fields of its own
            if message.before(span.start, "trip.renting") and words[0] in ("carro", "moto"):
                typed = f"aluguel de {typed}"
            opens = span.start == 0 and (words[0] in THINGS or words[0] in VAGUE)
            typed = typed.lower() if typed.isupper() else typed
            names.append(typed[0].lower() + typed[1:] if opens else typed)
            message.take(*span)
    # Cut out of a longer story, the words may be only a part of what is wanted, or what is not.
    plain = len(spans) <= 1 and all(each.end - each.start <= _MOST_WORDS for each in spans)
    turns = "nao" in message.words or "mas" in message.words
    if (
        len(names) == 1
        and f" {names[0]} " in f" {draft.known.product} "
        and not draft.marked(Mark.OLD)
        and "mesmo" in message.words
    ):
        names = [draft.known.product or ""]  # "quero o jogo mesmo"
    draft.give("product", AND_ALSO.join(names) or None, sure=plain and not turns)


def read_labelled_values(draft: Draft) -> None:
    """A free text that is corrected under the confirmation's own label is taken whole."""
    message = draft.message
    for slot in _LABELLED if Ask.CONFIRM in draft.due else ():
        for hit in message.find(f"trip.{slot}_label")[:1]:
            end = next(at for at in count(hit.end) if message.word(at) in (".", "?", ","))
            if end > hit.end:
                draft.give(slot, message.typed(hit.end, end)[:_LONGEST])
                draft.corrects = True
                message.take(hit.start, end)


def _listed(message: Message, marked: Marked) -> list[Span]:
    """One mark may hold two things: "um jogo da NBA e um musical"."""
    for at in range(marked.start + 1, marked.end - 2):
        if message.words[at] == "e" and message.words[at + 1] in ("um", "uma"):
            return [Span(marked.start, at), Span(at + 2, marked.end)]
    return [Span(marked.start, marked.end)]


def _with_its_complements(draft: Draft, span: Span) -> Span:
    """A mark may stop halfway through "pacote com aéreo e hotel" or "dia no Douro com guia"."""
    message, (start, end), part = draft.message, span, draft.part_at(span.start)
    if part is None:
        return span

    def names_a_thing(at: int) -> bool:
        marked = any(each.start <= at < each.end for each in part.marks)
        is_a_thing = message.word(at) in THINGS or names_a_kind(message.word(at))
        return at < part.end and message.is_word(at) and is_a_thing and not marked

    while message.word(end) in ("e", "com") and names_a_thing(end + 1):
        end += 2
    links = [
        at
        for at in range(max(part.start, start - _MOST_WORDS), start - 2)
        if message.words[at] == "com"
    ]
    if (
        links
        and message.word(start - 1) == "e"
        and all(map(message.is_word, range(links[-1], start)))
    ):
        start = links[-1] + 1  # "com guia e ônibus"
    elif message.word(start - 1) == "com":
        articles = (
            at for at in range(part.start, start - 2) if message.words[at] in ("o", "um", "uma")
        )
        head = max(articles, default=start) + 1
        if (
            message.is_word(head)
            and message.word(head) in ("dia", *VAGUE)
            and start - head <= _MOST_WORDS
        ):
            start = head
    return Span(start, end)


def _spoken_of(draft: Draft) -> str:
    """The product that was asked for, or the kind of the one that was asked about."""
    request = draft.request
    in_view = request.focus or tuple(each.id for each in request.shown[: request.on_screen])
    names = (each.name for each in request.shown if in_view == (each.id,))
    words = (word for name in names for word in name.lower().split())
    return next(filter(names_a_kind, words), "") or draft.known.product or ""


def names_a_kind(text: str) -> bool:
    return any(sense.role is Role.KIND for sense in vocabulary().senses(split(text)))


def _only_qualifies(words: list[str]) -> bool:
    points = {"fazer", "esse", "essa", "ele", "ela", "isso", "o", "mesmo"}.issuperset(words[:-1])
    return points and words[-1].startswith(("exclusiv", "privativ", "privad", "particular"))


def _is_a_mood(message: Message, span: Span) -> bool:
    """No shop lacks "algo romântico"."""
    senses = vocabulary().senses(message.words[span.start : span.end])
    led = message.word(span.start - 1) in ("algo", "coisa")
    return led and all(sense.role is Role.SOFT for sense in senses)


def _is_vague(word: str) -> bool:
    mistyped = word not in KNOWN and OSA.distance(word.rstrip("s"), "passeio") <= 2
    return mistyped or word in VAGUE or word in FILLER


def _untaken(message: Message, start: int, end: int) -> Span:
    while start < end and not message.is_free(start):
        start += 1
    stop = next((at for at in range(start, end) if not message.is_free(at)), end)
    if start < stop < end and message.capitalised(stop - 1) and message.is_word(stop - 2):
        return Span(start, end)  # the place is a part of its name: "jogo do Real Madrid"
    if message.word(stop) in ("de", "da", "do") and stop > start:  # "trilha da Pedra Furada"
        name = list(
            takewhile(lambda at: message.is_word(at) and message.capitalised(at), count(stop + 1))
        )
        stop = name[-1] + 1 if name else stop
    return message.trim(start, stop, _EDGES)


def _unmarked(draft: Draft) -> list[Span]:
    """A thing that is on sale, or a sight, in a request where the reader marked nothing."""
    message = draft.message
    if not draft.browsing:
        return []
    spans = [span for span, kind in listed_names(message.plain) if kind == "sight"]
    spans += [Span(at, at + 1) for at, word in enumerate(message.words) if word in THINGS]
    stems = list(map(stem, message.words))
    for at in range(len(stems)):
        sense, size = vocabulary().at(stems, at)
        wanted = not at or message.before(at, "trip.wanting_one")
        spans += [Span(at, at + size)] if sense.role is Role.KIND and wanted else []
    parts = [(span, draft.part_at(span.start)) for span in spans if message.is_free(span.start)]
    sought = [span for span, part in parts if part and part.act in (Act.SEARCH, Act.ADD)]
    # "Que helicóptero?" only echoes what Trip said.
    return [s for s in sought if (message.word(s.start - 1), message.word(s.end)) != ("que", "?")]
