"""Saying an expected value in the plainest words."""

import re

from orchestrator.evaluation.customers import Customer, Expectation
from orchestrator.packaged import read_toml
from states.slots import Ask

PHRASES = read_toml("orchestrator.evaluation", "phrases.toml")
_SAID_BARE = (Ask.ACCOUNT_TYPE, Ask.START_DATE, Ask.TRAVELLERS)


def spell(slot: str, value: str) -> str | None:
    """A value of the Case as people type it. None for a closed value such as "Não respondeu"."""
    if slot in PHRASES["closed"]:
        words: str | None = PHRASES["closed"][slot].get(value)
        return words
    if slot == Ask.PHONE:
        return re.sub(r"^\+55(\d\d)(\d{4,5})(\d{4})$", r"(\1) \2-\3", f"+{value}")
    return re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\3/\2/\1", value)


def party(adults: str, children: str | None) -> str:
    words = "1 adulto" if adults == "1" else f"{adults} adultos"
    if children in (None, "0"):
        return words
    return f"{words} e {children} {'criança' if children == '1' else 'crianças'}"


def expected_words(expect: Expectation, slot: str) -> str | None:
    if slot == Ask.TRAVELLERS:
        adults = expect.value_of("adults")
        return adults and party(adults, expect.value_of("children"))
    value = expect.value_of(slot)
    return value and spell(slot, value)


def labelled(slot: str, words: str, label: str = "") -> str:
    template: str | None = PHRASES["statements"].get(slot)
    return template.format(words) if template else f"{label or slot}: {words}"


def as_answer(ask: Ask, words: str) -> str:
    return words if ask in _SAID_BARE else labelled(ask, words)


def first_answer(customer: Customer, ask: Ask) -> str | None:
    return customer.says.get(ask) or PHRASES["usual"].get(ask)


def plainly(customer: Customer, ask: Ask) -> str | None:
    """What the customer says when asked for this again."""
    if ask in customer.plain:
        return customer.plain[ask]
    if ask is Ask.ACCEPT_OFFER:
        return "sim"
    if ask is Ask.REQUEST:
        return _request(customer)
    words = expected_words(customer.expect, ask)
    return as_answer(ask, words) if words else first_answer(customer, ask)


def _request(customer: Customer) -> str:
    reason = "pedido_humano" if customer.wants_a_person else customer.expect.reason[0]
    anywhere, somewhere = PHRASES["requests"].get(reason, [customer.opening[-1]] * 2)
    place = customer.expect.value_of(Ask.DESTINATION)
    return str(somewhere.replace("{}", place) if place else anywhere)
