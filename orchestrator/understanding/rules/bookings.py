"""Whether the flights are bought and the lodging is booked."""

from typing import NamedTuple

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import BREAKS, Message, Span
from orchestrator.understanding.rules.vocabulary import FILLER, THINGS, VAGUE
from states.slots import Ask, Booked

_BOTH = (Ask.FLIGHTS_BOUGHT, Ask.LODGING_BOOKED)
_SUBJECTS = {Ask.FLIGHTS_BOUGHT: "trip.flights", Ask.LODGING_BOOKED: "trip.lodging"}
_VERBS = {Ask.FLIGHTS_BOUGHT: "trip.to_buy", Ask.LODGING_BOOKED: "trip.booking"}
_ON_SALE = (THINGS | VAGUE) - {"pacote", "lugar", "carro", "onibus", "moto", "ferias"}
_OPPOSITE = {Booked.YES: Booked.NO, Booked.NO: Booked.YES}


class _Part(NamedTuple):
    span: Span
    subject: Ask | None
    answer: Booked | None


def read_bookings(draft: Draft) -> None:
    message = draft.message
    due = [ask for ask in _BOTH if ask in draft.asks]
    if due and message.says("trip.only_acknowledges"):
        return
    if due:
        message.take_all("trip.booking_idiom")
        clauses = list(message.runs())
    elif message.says("trip.flights_or_lodging"):
        clauses = [Span(hit.start, hit.end) for hit in message.find("trip.booking_told")]
        if draft.corrects and not clauses and not draft.browsing:
            clauses = list(message.runs())
    else:
        return
    parts = [part for clause in clauses for part in _parts(message, clause)]
    answers = _answers(message, parts, due)
    for slot, answer in answers.items():
        draft.give(slot.value, answer)
    for part in parts if answers else ():
        if part.subject in answers or (part.answer and due):
            message.take(*part.span)


def _parts(message: Message, clause: Span) -> list[_Part]:
    """A clause, cut in two where it speaks of both subjects."""
    start, end = clause
    hits = [(hit, ask) for ask in _BOTH if (hit := message.within(start, end, _SUBJECTS[ask]))]
    if len(hits) < 2:
        subject = hits[0][1] if hits else None
        words = message.words[start:end]
        for joint in ("mas", "e"):
            # "Sim e não", "comprei a passagem mas não reservei"
            if joint in words[1:-1]:
                cut = start + words.index(joint, 1)
                halves = [Span(start, cut), Span(cut + 1, end)]
                parts = [
                    _Part(
                        half,
                        subject if hits and half.start <= hits[0][0].start < half.end else None,
                        _answer(message, half),
                    )
                    for half in halves
                ]
                alike = subject and joint == "e" and parts[0].answer is parts[1].answer
                if (
                    all(part.answer for part in parts)
                    and not alike
                    and not _only_nearly(message, *parts)
                ):
                    return parts
        return [_Part(clause, subject, _answer(message, clause))]
    (first, one), (second, other) = sorted(hits, key=lambda each: each[0].start)
    link = message.within(first.end, max(first.end, second.start), "trip.booking_link")
    if link:
        cut = link.start
    elif _answer(message, Span(start, first.start)) and not _answer(message, Span(second.end, end)):
        cut = first.end
    else:
        cut = second.start
    left, right = Span(start, cut), Span(cut, end)
    answers = _answer(message, left), _answer(message, right)
    shared = answers[0] or answers[1]
    if (
        answers[0] is Booked.NO
        and message.words[cut] == "e"
        and not message.within(*right, "trip.booked_surely")
    ):
        answers = answers[0], answers[1] if answers[1] is not Booked.YES else None
    return [_Part(left, one, answers[0] or shared), _Part(right, other, answers[1] or shared)]


def _only_nearly(message: Message, first: _Part, second: _Part) -> bool:
    """In "já escolhi o hotel mas falta reservar" both halves are about the hotel."""
    if not first.subject or (first.answer, second.answer) != (Booked.YES, Booked.NO):
        return False
    [other] = (ask for ask in _BOTH if ask is not first.subject)
    moves_on = message.within(*second.span, _VERBS[other])
    done = message.within(*first.span, "trip.done_deal")
    return bool(message.within(*second.span, "trip.booking_verb")) and not (moves_on or done)


def _answer(message: Message, span: Span) -> Booked | None:
    if span.start >= span.end or _is_a_question(message, span):
        return None
    named = message.within(*span, "trip.flights_or_lodging") is not None
    if not named and _is_a_remark(message, span):
        return None
    if message.within(*span, "trip.booking_unknown") and not message.within(
        *span, "trip.undecided"
    ):
        return Booked.UNANSWERED
    if message.within(*span, "trip.not_booked"):
        return Booked.NO
    done = message.within(*span, "trip.done_deal")
    about_it = named or message.within(*span, "trip.booking_verb")
    if about_it and not done and message.within(*span, "trip.under_way"):
        return Booked.NO
    return Booked.YES if done or message.within(*span, "trip.booked") else None


def _is_a_question(message: Message, span: Span) -> bool:
    return message.word(span.end) == "?" and not message.within(*span, "trip.plain_answer")


def _is_a_remark(message: Message, span: Span) -> bool:
    """Whether words that name neither subject speak of another: "só faltam os passeios"."""
    others = [word for word in message.words[slice(*span)] if word not in FILLER]
    if not _ON_SALE.isdisjoint(others):
        return True
    if message.within(*span, "trip.booking_verb"):
        return False
    at = span.start
    while at < span.end:
        hit = message.at(at, "trip.booking_word")
        if not hit and message.words[at] not in FILLER:
            return True
        at = hit.end if hit else at + 1
    return False


def _answers(message: Message, parts: list[_Part], due: list[Ask]) -> dict[Ask, Booked]:
    answers: dict[Ask, Booked] = {}
    loose: list[_Part] = []  # answers that name no subject
    waiting: list[Ask] = []  # "Hotel? Ainda não"
    last: Booked | None = None
    unnamed = set(due) - {part.subject for part in parts}
    for at, part in enumerate(parts):
        following = parts[at + 1] if at + 1 < len(parts) else None
        cut_short = message.word(part.span.end) not in BREAKS
        bare = len(range(*message.trim(*part.span))) <= 1 and not cut_short
        if part.subject and part.answer:
            if not (
                part.subject in answers
                and part.answer is Booked.NO
                and message.within(*part.span, "trip.booking_detail")
            ):
                answers[part.subject] = part.answer
            waiting.clear()
        elif part.subject and last and message.within(*part.span, "trip.also"):
            answers[part.subject] = last
            waiting = (
                [part.subject] if _is_answer(message, following, part.subject, unnamed) else []
            )
        elif part.subject and message.at(part.span.end - 1, "trip.only_then"):
            answers[part.subject] = Booked.NO
        elif part.subject and bare and message.within(*part.span, "trip.only"):
            answers[part.subject] = Booked.YES
        elif part.subject and bare:
            waiting.append(part.subject)
        elif part.subject:
            waiting = (
                [part.subject] if _is_answer(message, following, part.subject, unnamed) else []
            )
            continue
        elif part.answer and waiting:
            answers |= dict.fromkeys(waiting, part.answer)
            waiting.clear()
        elif part.answer:
            if not (last and message.within(*part.span, "trip.booking_detail")):
                loose.append(part)
        elif last and message.within(*part.span, "trip.also"):
            loose.append(part._replace(answer=last))
        last = part.answer or last
    _place_loose(message, parts, loose, due, answers)
    return answers


def _is_answer(message: Message, part: _Part | None, subject: Ask, unnamed: set[Ask]) -> bool:
    """In "as passagens estão caras, não comprei" the answer comes in the clause after."""
    if not part or not part.answer or part.subject:
        return False
    return not unnamed or bool(message.within(*part.span, _VERBS[subject]))


def _goes_on(message: Message, part: _Part, told: _Part) -> bool:
    """In "passagem sim, já paguei" the second clause is still about the flights."""
    next_to_it = part.span.start <= told.span.end + 1
    paying = next_to_it and part.answer is told.answer and message.within(*part.span, "trip.paying")
    return bool(paying) and not any(
        message.within(*part.span, name) for name in ("trip.also", "trip.both")
    )


def _is_the_exception(message: Message, told: _Part) -> bool:
    """Whether "só" sets it against the other: "só as passagens", "só falta o hotel"."""
    if told.answer is Booked.NO:
        return message.within(*told.span, "trip.lacking") is not None
    return told.answer is not Booked.UNANSWERED


def _place_loose(
    message: Message,
    parts: list[_Part],
    loose: list[_Part],
    due: list[Ask],
    answers: dict[Ask, Booked],
) -> None:
    """Give each answer without a subject to the question that it must be for."""
    open_asks = [ask for ask in due if ask not in answers]
    named = [part for part in parts if part.subject in answers]
    if len(open_asks) == 1 and named:
        [ask], [told, *_] = open_asks, named
        later = [
            part
            for part in loose
            if part.span.start > told.span.start and not _goes_on(message, part, told)
        ]
        earlier = [part for part in loose if part.span.start < told.span.start]
        # The flights are asked about first, so "sim, hotel não" answers both.
        by_verb = [part for part in loose if message.within(*part.span, _VERBS[ask])]
        only = message.within(*told.span, "trip.only") and not message.within(
            *told.span, "trip.only_later"
        )
        if only and told.subject:
            earlier = [part for part in earlier if part.answer != answers[told.subject]]
        theirs = by_verb or (later if ask is Ask.LODGING_BOOKED else earlier)
        if theirs and theirs[-1].answer:
            answers[ask] = theirs[-1].answer
        elif only and told.subject and _is_the_exception(message, told):
            answers[ask] = _OPPOSITE[answers[told.subject]]
        return
    if not loose or not open_asks:
        return
    told_apart = {
        ask: part.answer
        for part in loose
        for ask in open_asks
        if part.answer and message.within(*part.span, _VERBS[ask])
    }
    first, last = loose[0].answer, loose[-1].answer
    if first is None or last is None:
        return
    if len(open_asks) == 1 or len(told_apart) == 2:
        answers |= {open_asks[0]: last} | told_apart
    elif len(loose) == 1 and told_apart and not message.says("trip.both"):
        answers |= told_apart
    else:
        answers |= dict(zip(open_asks, (first, last), strict=True))
