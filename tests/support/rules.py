"""Reading one message with the rules, on a fixed Saturday."""

from datetime import date

from orchestrator.understanding.rules import Rules
from states.effects import Understand
from states.slots import Ask, Slots

TODAY = date(2027, 1, 2)
RULES = Rules()


def read(text, asks="request", *, shown=(), chosen=(), **known):
    """`asks` are names separated by spaces; other keywords are slots already known."""
    request = Understand(text, tuple(map(Ask, asks.split())), Slots(**known), shown, chosen)
    return RULES.read(request, TODAY)


def values(text, asks="request", **known):
    return read(text, asks, **known).values.known()


def rejections(text, asks="request", **known):
    return [(each.slot, each.why) for each in read(text, asks, **known).rejected]
