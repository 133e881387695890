"""The customer's budget."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from orchestrator.understanding.parts import SURE, Mark, Marked
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.vocabulary import FILLER, groups
from states.slots import Budget

CURRENCIES = groups("words", "currencies")
_SCALES = {"mil": 1000, "k": 1000, "milhao": 10**6, "milhoes": 10**6, "mi": 10**6}
_SMALLEST = 20  # "7 pau" is seven thousand to some


def read_budget(draft: Draft) -> None:
    message = draft.message
    stated = [Marked(Mark.BUDGET, hit.end - 1, hit.end) for hit in message.find("trip.budget_is")]
    for marked in (draft.marked(Mark.BUDGET) or stated)[-1:]:
        start, end = marked.start, marked.end
        while _belongs(message.word(start - 1)) and message.is_free(start - 1):
            start -= 1
        end += message.word(end - 1) in CURRENCIES and message.word(end)[0].isdigit()
        while end < len(message.words) and _goes_on(message.words[end : end + 3]):
            end += 1
        limit, rate = message.before(start, "trip.limit"), message.at(end, "trip.per_head")
        start, end = limit.start if limit else start, rate.end if rate else end
        words = message.words[start:end]
        codes = {CURRENCIES[word] for word in words if word in CURRENCIES}
        # A word after a bare figure may be a currency that is not listed.
        last = message.word(end) if words[-1][0].isdigit() or words[-1] in _SCALES else words[-1]
        named = codes or not last.isalpha() or last in FILLER
        whole = (
            len(codes) <= 1 and "" not in codes and not message.within(start, end, "trip.per_head")
        )
        amount = _amount(words) if whole and named else None
        budget = Budget(message.typed(start, end), amount, (codes.pop() or None) if codes else None)
        draft.give("budget", budget, sure=marked.chance >= SURE or bool(stated))
        message.take(start, end)


def _belongs(word: str) -> bool:
    return word in CURRENCIES or word in _SCALES


def _goes_on(words: Sequence[str]) -> bool:
    """After the marked words: "[mil] e 250 reais", "[2 milhões] de ienes"."""
    rest = words[1:] if words[0] in ("e", "de") else words
    figure = bool(rest) and rest[0][0].isdigit() and len(rest) > 1 and _belongs(rest[1])
    return figure or (bool(rest) and _belongs(rest[0]))


def _amount(words: Sequence[str]) -> Decimal | None:
    """None unless the words hold one figure: "entre 3 e 5 mil" holds two."""
    total, figure, scale = Decimal(0), None, None
    for word in words:
        if word[0].isdigit() or word in ("um", "meio"):
            if figure is not None:
                return None
            figure = figure_of(word)
            if figure is None or (scale and figure >= scale):
                return None
            if word == "meio" and scale:
                figure *= scale
        elif word in _SCALES:
            if scale and _SCALES[word] >= scale:
                return None
            scale = _SCALES[word]
            total, figure = total + (figure or 1) * scale, None
    total += figure or 0
    if total < _SMALLEST:
        return None
    return total.to_integral_value() if total == total.to_integral_value() else total


def figure_of(word: str) -> Decimal | None:
    if word.isalpha():
        return Decimal(1 if word == "um" else "0.5")
    decimal_point = len(word.partition(".")[2]) == 1  # "2.5 mil"
    try:
        return Decimal(word if decimal_point else word.replace(".", "").replace(",", "."))
    except InvalidOperation:
        return None
