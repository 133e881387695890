"""A reading in the making: what the rules were given, and what they have found so far."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from orchestrator.understanding.rules.message import Message
from states.slots import Ask, Rejection, Slots, Why

IDENTITY_ASKS = frozenset({Ask.ACCOUNT_TYPE, Ask.NAME, Ask.EMAIL, Ask.PHONE, Ask.COMPANY, Ask.CNPJ})
_OPEN_ASKS = frozenset({Ask.REQUEST, Ask.PRODUCTS, Ask.ACCEPT_OFFER})


@dataclass(slots=True)
class Findings:
    values: dict[str, Any] = field(default_factory=dict)
    rejected: list[Rejection] = field(default_factory=list)

    def give(self, slot: str, value: object) -> None:
        """Keep a value, or the reason why there is none."""
        if isinstance(value, Why):
            self.rejected.append(Rejection(slot, value))
        elif value is not None:
            self.values[slot] = value


@dataclass(slots=True, kw_only=True)
class Draft(Findings):
    message: Message
    asks: frozenset[Ask]
    known: Slots
    today: date
    corrects: bool = False
    guessed: list[int] = field(default_factory=list)  # words that gave a value, yet count as unread

    @property
    def browsing(self) -> bool:
        """No field was asked for, so the message may be any request."""
        return self.asks <= _OPEN_ASKS
