"""Masking payment card numbers before anything stores them."""

import re
from dataclasses import replace

from stdnum import luhn

from states.events import CustomerWrote, Input

_CARD = re.compile(r"(?<!\d)[2-6]\d{3}(?:[ .-]?\d){11,12}(?!\d)")


def _masked(match: re.Match[str]) -> str:
    digits = re.sub(r"\D", "", match[0])
    return f"[cartão final {digits[-4:]}]" if luhn.is_valid(digits) else match[0]


def mask_card_numbers(text: str) -> str:
    return _CARD.sub(_masked, text)


def without_card_numbers(event: Input) -> Input:
    if isinstance(event, CustomerWrote) and (text := mask_card_numbers(event.text)) != event.text:
        return replace(event, text=text)
    return event
