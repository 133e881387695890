"""The customer's budget."""

from decimal import Decimal

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Hit
from orchestrator.understanding.rules.vocabulary import word_set
from states.slots import Budget

_CURRENCIES = {
    "reais": "BRL",
    "real": "BRL",
    "conto": "BRL",
    "dolar": "USD",
    "euro": "EUR",
    "libra": "GBP",
}
_MONEY_WORDS = word_set("money_words")


def read_budget(draft: Draft, *, expected: bool = False) -> None:
    message = draft.message
    if not expected and message.vocabulary.isdisjoint(_MONEY_WORDS):
        return
    for hit in message.find("trip.amount"):
        lead = message.before(hit.start, "trip.budget_lead")
        tail = message.at(hit.end, "trip.budget_tail")
        marked = hit.match["before"] or hit.match["after"] or hit.match["scale"]
        if not marked and not (
            expected or (lead and message.within(lead.start, lead.end, "trip.budget_word"))
        ):
            continue
        if not marked and (message.at(hit.end, "trip.not_money") or _value(hit) < 100):
            continue
        start, end = lead.start if lead else hit.start, tail.end if tail else hit.end
        message.take(start, end)
        if (lead or tail or expected) and not message.before(hit.start, "trip.a_price"):
            limit = message.before(hit.start, "trip.limit")
            text = message.typed(limit.start if limit else hit.start, end)
            whole = not hit.match["low"] and not message.within(start, end, "trip.per_head")
            amount = _value(hit) if whole and "budget" not in draft.values else None
            draft.give("budget", Budget(text, amount, _currency(hit)))
    if "budget" not in draft.values:
        for hit in message.take_all("trip.budget_in_words"):
            draft.give("budget", Budget(message.typed(hit.start, hit.end)))


def _value(hit: Hit) -> Decimal:
    figure, scale = hit.match["figure"], hit.match["scale"]
    if figure == "mil":
        value = Decimal(1000)
    elif scale and len(figure.partition(".")[2]) == 1:
        value = Decimal(figure)  # "2.5 mil"
    else:
        value = Decimal(figure.replace(".", "").replace(",", "."))
    value *= 1000 if scale else 1
    value += Decimal(hit.match["rest"] or 0)
    return value.to_integral_value() if value == value.to_integral_value() else value


def _currency(hit: Hit) -> str | None:
    word = hit.match["before"] or hit.match["after"] or ""
    return next((code for name, code in _CURRENCIES.items() if word.startswith(name)), None)
