"""Masking payment card numbers before anything stores them.

One long number in ten passes the Luhn check by chance, and a masked phone or booking id loses a
lead. So a card must also have an issuer's prefix and length, and be grouped or named as cards are.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from stdnum import luhn
from stdnum.br import cnpj

from orchestrator.text import fold
from states.events import CustomerWrote, FileAttached, Input

_SHORTEST, _LONGEST = 13, 19
_CNPJ_LENGTH = 14
_MOST_GROUPS = 5
_LABEL_REACH = 40

_GAP = r"[\s._,/\u2010-\u2015\u200b-]{1,3}"
_RUN = re.compile(rf"\d(?:(?:{_GAP})?\d){{{_SHORTEST - 1},}}")
_GROUP = re.compile(r"\d+")
_ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                    # Visa, Elo
      | (?:5[1-5]|2[2-7])\d{14}                  # Mastercard
      | 3[47]\d{13}                              # American Express
      | 3[0689]\d{12}                            # Diners
      | (?:3[05689]|5[06-9]|6\d)\d{14,17}        # Elo, Hipercard, JCB, Discover, Maestro
    """,
    re.VERBOSE,
)
_GROUPINGS: set[tuple[int, ...]] = {(4, 6, 5), (4, 6, 4)}
_GROUPINGS |= {(4, 4, 4, last) for last in (1, 2, 3, 4)} | {(4, 4, 4, 4, n) for n in (1, 2, 3)}

_CARD_WORDS = (
    r"cartao|cartoes|card|credito|debito|visa|master(?:card)?|amex|elo|hipercard|diners|cv[vc]"
)
_CODE_WORDS = r"reservas?|pedido|booking|localizador|voucher|protocolo|bilhete|ticket|proposta"
_OTHER_WORDS = (
    rf"cnpj|cpf|tel(?:efones?)?|fones?|cel(?:ular)?|whats(?:app)?|zap|datas?|dias?|{_CODE_WORDS}"
)
_LINKS = r"e|eh|sao|foi|n|no|nro|num|numeros?|cod|codigos?|id|de|o"
_NAMED_AS_A_CODE = re.compile(rf"(?<![a-z])(?:{_CODE_WORDS})(?:[^a-z]+(?:{_LINKS}))*[^a-z]*\Z")
_LABEL = re.compile(rf"(?<![a-z])(?:(?P<card>{_CARD_WORDS})|{_OTHER_WORDS})(?![a-z])")
_PAYING = re.compile(rf"(?<![a-z])(?:{_CARD_WORDS}|validade|pag[aou][a-z]*|cobr[a-z]+)(?![a-z])")
_PART_OF_A_CODE = re.compile(r"(?:[+#/=]|[A-Z]-?)\Z")
_NAMED_CODE = re.compile(
    r"""(?ix)(
        \b(?: cv[vc]2? | ccv | c[oó]d(?:igo)?\.?\ ?(?:de\ )?(?:seg(?:uran[cç]a)?|verifica[cç][aã]o)
            | (?:c[oó]d(?:igo)?|d[ií]gitos|n[uú]meros?)\ (?:d[eo]\ )?(?:a?tr[aá]s|verso) )
        (?![^\W\d])(?:\W{1,4}[^\W\d]{1,8}){0,5}?\W{0,5}    # a few words: "cvv dele é"
    )\d{3,4}(?!\d)(?!(?<=final\ \d{4})\])"""
)
# With no name, a code is what comes straight after a card, or after its expiry date.
_CODE_AFTER_A_CARD = re.compile(
    r"""(?ix)(
        \[cartão\ final\ \d{4}\]
        (?:\W{1,4}(?:(?:val|venc|exp)[a-z]{0,8}\W{0,3})?\d\d?\ ?[/-]\ ?(?:20)?\d\d)?
        \W{1,4}(?:c[oó]d(?:igo)?\W{0,3})?
    )\d{3,4}(?![\d/]|[,.]\d|\ ?(?:reais|euros|d[oó]lares))"""
)


def without_card_numbers(event: Input) -> Input:
    if isinstance(event, CustomerWrote) and (text := mask_card_numbers(event.text)) != event.text:
        return replace(event, text=text)
    if isinstance(event, FileAttached):
        return FileAttached(mask_card_numbers(event.name), mask_card_numbers(event.mime))
    return event


def mask_card_numbers(text: str) -> str:
    """Keep only each card's last four digits, and none of a security code."""
    if not _GROUP.search(text):
        return text
    pieces, done = [], 0
    for start, end, digits in _cards(text):
        pieces += [text[done:start], f"[cartão final {digits[-4:]}]"]
        done = end
    masked = _CODE_AFTER_A_CARD.sub(r"\1***", "".join(pieces) + text[done:])
    return _NAMED_CODE.sub(r"\1***", masked)


def _cards(text: str) -> Iterator[tuple[int, int, str]]:
    runs = list(_RUN.finditer(text))
    paying = bool(runs and _PAYING.search(fold(text)))
    for run in runs:
        groups, first = list(_GROUP.finditer(text, *run.span())), 0
        while first < len(groups):
            # Only a run's start may be grouped in any way at all, down to single digits.
            reach = _MOST_GROUPS if first else _LONGEST
            card = _card_at(text, groups[first : first + reach], paying, opens_run=first == 0)
            if card:
                yield card[0].start(), card[-1].end(), _digits(card)
            first += len(card) or 1


def _card_at(
    text: str, groups: list[re.Match[str]], paying: bool, *, opens_run: bool
) -> list[re.Match[str]]:
    """The first few groups, if they are a card. Its expiry date or code may come right after."""
    if len(groups[0][0]) < 4 and not opens_run:
        return []
    sizes = tuple(len(group[0]) for group in groups)
    mistyped = []
    for count, length in enumerate(accumulate(sizes), 1):
        if length > _LONGEST:
            break
        usual = count == 1 or sizes[:count] in _GROUPINGS
        if length < _SHORTEST or not (usual or opens_run):
            continue
        card = groups[:count]
        if not _ISSUED.fullmatch(digits := _digits(card)):
            continue
        before = text[max(0, card[0].start() - _LABEL_REACH) : card[0].start()]
        if luhn.is_valid(digits):
            if _reads_as_a_card(text, card, before, usual, paying):
                return card
        elif usual and length in (15, 16) and _label(before) == "card":
            mistyped = card  # one wrong digit hides next to nothing
    return mistyped


def _reads_as_a_card(
    text: str, card: list[re.Match[str]], before: str, usual: bool, paying: bool
) -> bool:
    digits, label = _digits(card), _label(before)
    if (len(card) == 1 or not usual) and cnpj.is_valid(digits):
        return False
    if label == "card":
        return True
    if not usual or len(digits) == _SHORTEST:  # as long as a phone with its country code
        return False
    if len(card) == 1:
        is_a_code = _PART_OF_A_CODE.search(before)
        if len(digits) == _CNPJ_LENGTH:
            return not (is_a_code or label)
        # Too long for a phone, a document or a date, so their words nearby excuse nothing.
        return paying or not (is_a_code or _NAMED_AS_A_CODE.search(fold(before)))
    gaps = [text[card[n - 1].end() : card[n].start()].strip() for n in range(1, len(card))]
    return gaps != ["-", "", "-"]  # two landlines


def _label(before: str) -> str | None:
    """What the nearest telling word says that the number is."""
    words = list(_LABEL.finditer(fold(before)))
    return (words[-1].lastgroup or "other") if words else None


def _digits(groups: list[re.Match[str]]) -> str:
    digits = "".join(group[0] for group in groups)
    return digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)
