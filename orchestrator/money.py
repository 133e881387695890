"""How Brazilians write an amount."""

from decimal import Decimal

from babel.numbers import format_currency


def format_money(amount: Decimal, currency: str) -> str:
    """Such as "R$ 1.250,50". No digit is rounded away."""
    text = format_currency(amount, currency, locale="pt_BR", decimal_quantization=False)
    return text.replace("\N{NO-BREAK SPACE}", " ")
