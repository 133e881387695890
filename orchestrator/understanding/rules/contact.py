"""E-mails, CNPJs, booking ids and phones. They are read first, from the text as it was typed."""

import re
from collections.abc import Callable, Collection
from itertools import islice
from typing import NamedTuple

import phonenumbers
from email_validator import EmailNotValidError, validate_email
from stdnum.br import cnpj, cpf

from orchestrator.text import fold
from orchestrator.understanding.rules.vocabulary import word_set
from states.slots import Ask, Why

IDENTIFIER = "\0"  # stands in the text for an e-mail, phone or code that was read before the words
LONGEST_IDENTIFIER = 80
_MOST_OF_A_KIND = 8
_MOST_GROUPS = 7  # of digits, in one phone

_EMAIL = re.compile(
    r"(?<![\w.+%'-])[\w.+%'-]{1,200}(?:@| @ ?|@ (?=[\w-]+\.\w))"
    r"[\w@-]*(?:(?:\.+"
    r"|[ ,]\.?(?=com(?:\.br)?(?:[,.]|$))|\. (?=(?:com|br)(?:[,.]|$)))[\w-]+)*"
)
_EMAIL_WITHOUT_AT = re.compile(r"(?<![\w.-])[\w-]+(?:\.[\w-]+){0,4}\.(?:com|br|net|org)\b")
_MISTYPED_DOMAINS = tuple(word_set("mistyped_domains"))
_WHATSAPP_LINK = re.compile(r"(?:https?://)?\bwa\.me/")
_LINK = re.compile(r"\b(?:https?://|www\.)\S+")
_CNPJ = re.compile(
    r"(?:(?<![a-z0-9+])|(?<=cnpj))[a-z0-9]{2}[. ]{0,2}[a-z0-9]{3}[. ]{0,2}[a-z0-9]{3}"
    r"(?: ?[/. -] ?)?[a-z0-9]{4}(?: ?[-. /] ?)?[0-9]{2}(?![a-z0-9])"
)
_LIKE_A_CNPJ = re.compile(r"(?<![\w.])\w{1,3}\.\w{2,4}\.\w{2,4}/\w{1,5}(?:-\w{0,3})?")
_LABELLED_CNPJ = re.compile(r"\bcnpj\W{1,3}(?:(?:e|eh)\W{1,3})?([a-z]{0,8}[0-9][a-z0-9./-]{2,25})")
_CODE = re.compile(r"(?<![\w./-])(?=[a-z./-]{0,12}[0-9])[a-z0-9][a-z0-9./-]{6,24}(?![\w/-])")
_OTHER_NUMBER = re.compile(
    r"\b(?:cpf|rg|cep|passaporte|cartao|conta)\b[a-z :]{0,20}[0-9][0-9.-]{4,20}"
    r"|\b[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}\b|(?:[*•]{2,19}[ -]?){1,4}[0-9]{4}\b"
)
_BOOKING = re.compile(
    r"\b(?:reservas?|localizador|pedido|voucher|booking)"
    r"(?:[ :#.]{1,3}(?:e|eh|o|a|n[oº°]?|nr|num|numero|de|id|cod|codigo|sao)(?![a-z0-9])){0,4}"
    r"[ :#.]{1,4}((?=[a-z-]{0,8}[0-9])[a-z0-9][a-z0-9-]{2,28}[a-z0-9])"
    r"(?![\w/]|[.,][0-9]| (?:reais|euros|dolares|pessoas))"
)
_FURTHER_BOOKING = re.compile(r"(?:, ?| e )((?=[a-z-]{0,8}[0-9])[a-z0-9-]{4,30})(?![\w/])")
_MOST_BOOKINGS = 5
_DATE = re.compile(r"[0-9]{1,2}[-.][0-9]{1,2}[-.](?:20)?[0-9]{2}\b|20[0-9]{2}-[0-9]{2}-[0-9]{2}")
_PHONE = re.compile(
    r"(?<![\w/+])(?:\+[ (]{0,2}[0-9][0-9 ()./–-]{5,28}|[0-9][0-9 ().–-]{5,28})[0-9]"
)
_PHONE_LABEL = re.compile(
    r"\b(?:tel|telefone|fone|cel|celular|zap|wpp|whats|whatsapp|ddd)(?![a-z])"
)
# What clings to a phone and is no part of it: a label, "0xx", a list's "3)", an extension.
_BESIDE_A_PHONE = re.compile(
    r"\b(?:tel|fone|cel|zap|wpp|whats|ddd)(?=[0-9])|\b0 ?xx"
    r"|(?<![\w(-])(?<!\( )[1-9]\) (?=[0-9(+])|\bramal:? [0-9]{1,5}"
)
_AREA_CODE = re.compile(
    r"\b(?:ddd|codigo(?: de area)?|prefixo)\W{1,3}(?:e |eh )?0?([0-9]{2})\b(?![ -]?[0-9])"
)
_ONLY_AN_AREA_CODE = re.compile(r"^\W{0,3}(?:(?:o )?ddd\W{1,3}(?:e |eh )?)?0?[1-9]{2}\W{0,3}$")
_SHORT_PHONE = re.compile(
    r"\b(?:telefone|celular|fone|zap|whatsapp)(?: [a-z]{2,9}){0,2}(?: e| eh|:)?"
    r" [0-9]{3,6}(?=[.!]?$|, )"
)
# What may be the start of an address that a slip has cut off: "lia,prado@".
_CUT_OFF = re.compile(r"[^\W\d_][^\w\s:(<\[\"“*=]{1,2}$")
_OLD_MOBILE = re.compile(r"((?:55)?0?[1-9]{2})([6-9][0-9]{7})")
_DIGITS = re.compile(r"[0-9]+")


def normalise_email(text: str) -> str | None:
    """The address in lower case, if it is a valid one."""
    try:
        found = validate_email(text.strip(), check_deliverability=False, allow_smtputf8=False)
    except EmailNotValidError:
        return None
    return found.normalized.lower()


def normalise_cnpj(text: str) -> str | None:
    """The 14 characters in upper case, if the check digits agree."""
    code = re.sub(r"[\s./-]", "", text).upper()
    return code if code.isascii() and len(set(code)) > 1 and cnpj.is_valid(code) else None


def normalise_phone(text: str) -> str | None:
    """Digits with the country code. A number without one is taken to be Brazilian."""
    groups = _DIGITS.findall(text.replace("(0)", ""))
    digits = "".join(groups)
    if not 8 <= len(digits) <= 17 or re.search(r"[^\W\d]", text):
        return None
    if text.lstrip(" (").startswith("+") or digits.startswith("00"):
        return _dialled("+" + digits.lstrip("0"))
    # Three digits first are no area code, so they may be a country's: "351 912...".
    foreign = len(groups[0]) == 3 and len(digits) >= 12
    return _dialled(digits) or (_dialled("+" + digits) if foreign else None)


def _dialled(digits: str) -> str | None:
    try:
        number = phonenumbers.parse(digits, "BR")
    except phonenumbers.NumberParseException:
        return None
    national = str(number.national_number)
    if number.country_code == 55:
        # Service numbers such as 0800 and 4004 are valid, but nobody's phone.
        good = len(national) >= 10 and national[1] != "0" and phonenumbers.is_valid_number(number)
    else:
        length = phonenumbers.is_possible_number_with_reason(number)
        good = length == phonenumbers.ValidationResult.IS_POSSIBLE
    return (
        phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)[1:]
        if good
        else None
    )


class Identifier(NamedTuple):
    slot: str
    value: str | Why
    start: int  # in the text
    end: int
    sure: bool = True


class Identifiers:
    """Finds the identifiers of one message. `text` is what is left for the other readers."""

    def __init__(self, text: str, asks: Collection[Ask]) -> None:
        self.text = text
        self.found: list[Identifier] = []
        self._folded = fold(text)
        self._asks = asks
        self._found: set[str] = set()
        if "@" in text:
            self._scan(_EMAIL, self._email)
        if "wa.me/" in self._folded:
            self._scan(_WHATSAPP_LINK, lambda match: match.span())
        if "//" in text or "www." in self._folded:
            self._scan(_LINK, lambda match: match.span())
        if Ask.EMAIL in asks and "email" not in self._found:
            self._scan(_EMAIL_WITHOUT_AT, lambda match: self._note("email", None, match.span()))
        digits = sum(map(len, _DIGITS.findall(self._folded)))
        if digits:
            self._scan(_BOOKING, self._booking)
        if digits >= 3:
            self._numbers()
        if digits and "phone" not in self._found:
            self._scan(_SHORT_PHONE, lambda match: self._note("phone", None, match.span()))
            if Ask.PHONE in asks:
                self._scan(
                    _ONLY_AN_AREA_CODE,
                    lambda match: self._note("phone", Why.NEEDS_NUMBER, match.span()),
                )
        self.found.sort(key=lambda identifier: identifier.start)

    def _numbers(self) -> None:
        self._scan(_CNPJ, self._cnpj)
        self._scan(_LIKE_A_CNPJ, lambda m: self._note("cnpj", normalise_cnpj(m[0]), m.span()))
        self._scan(_LABELLED_CNPJ, lambda match: self._note("cnpj", None, match.span()))
        self._scan(_OTHER_NUMBER, self._other_number)
        self._scan(_BESIDE_A_PHONE, lambda match: match.span())
        self._labelled = _PHONE_LABEL.search(self._folded) is not None
        area = _AREA_CODE.search(self._folded)
        self._area = area[1] if area else ""
        self._scan(_PHONE, self._phone)
        if area and "phone" in self._found:
            self._scan(_AREA_CODE, lambda match: match.span())
        if Ask.CNPJ in self._asks and "cnpj" not in self._found:
            self._scan(_CODE, self._bad_cnpj)

    def _scan(
        self, pattern: re.Pattern[str], read: Callable[[re.Match[str]], tuple[int, int] | None]
    ) -> None:
        """Blank out the stretches that `read` accounts for."""
        matches = islice(pattern.finditer(self._folded), _MOST_OF_A_KIND)
        spans = [span for match in matches if (span := read(match))]
        if spans:
            self.text, self._folded = _blank(self.text, spans), _blank(self._folded, spans)

    def _note(
        self, slot: str, value: str | None, span: tuple[int, int], *, sure: bool = True
    ) -> tuple[int, int]:
        self._found.add(slot)
        self.found.append(Identifier(slot, value or Why.INVALID, *span, sure))
        return span

    def _email(self, match: re.Match[str]) -> tuple[int, int] | None:
        typed = self.text[match.start() : match.end()].lower().strip(".'-")
        address = re.sub(r" ?([@.]) ?", r"\1", typed)
        if "." not in address and " @" in typed and Ask.EMAIL not in self._asks:
            return None  # a handle on a social network
        if len(address) > LONGEST_IDENTIFIER:
            return self._note("email", Why.TOO_LONG, match.span())
        mistyped = address.endswith(_MISTYPED_DOMAINS)
        before = self.text[max(0, match.start() - 40) : match.start()]
        cut_off = _CUT_OFF.search(before) is not None
        # Alone, "lia,prado@" is one broken address. In a list with no spaces it may be two values.
        last = before.rpartition(" ")[2]
        if mistyped or (cut_off and (", " in self.text or last + match[0] == self._folded)):
            return self._note("email", None, (match.start() - len(last) * cut_off, match.end()))
        sure = not cut_off and address == typed
        return self._note("email", normalise_email(address), match.span(), sure=sure)

    def _booking(self, match: re.Match[str]) -> tuple[int, int] | None:
        if _DATE.fullmatch(match[1]) or re.fullmatch(r"20[0-9]{2}|[0-9]{1,2}-?[a-z]+", match[1]):
            return None
        codes, end = [match[1]], match.end()
        while match[0].startswith("reservas") and len(codes) < _MOST_BOOKINGS:
            further = _FURTHER_BOOKING.match(self._folded, end)
            if not further or len(further[1]) != len(match[1]):
                break
            codes.append(further[1])
            end = further.end()
        return self._note("booking_id", ", ".join(codes).upper(), (match.start(), end))

    def _cnpj(self, match: re.Match[str]) -> tuple[int, int] | None:
        # One run of words in a hundred has the right check digits by chance.
        if " " in match[0] and re.search("[a-z]", match[0]) and Ask.CNPJ not in self._asks:
            return None
        code = normalise_cnpj(match[0])
        return self._note("cnpj", code, match.span()) if code else None

    def _bad_cnpj(self, match: re.Match[str]) -> tuple[int, int] | None:
        if len(re.sub(r"\W", "", match[0])) < 9 and match[0] != self._folded.strip():
            return None
        return self._note("cnpj", None, match.span())

    def _other_number(self, match: re.Match[str]) -> tuple[int, int] | None:
        return None if _PHONE_LABEL.search(match[0]) else match.span()

    def _phone(self, match: re.Match[str]) -> tuple[int, int] | None:
        typed, start = match[0], match.start()
        if _DATE.match(typed) or self._folded[match.end() : match.end() + 1].isalpha():
            return None
        groups = list(_DIGITS.finditer(typed))
        digits = "".join(group[0] for group in groups)
        expected = self._labelled or Ask.PHONE in self._asks or typed[0] == "+"
        if not expected and len(groups) == 1 and cpf.is_valid(digits) and Ask.CNPJ in self._asks:
            return None
        # Another number may follow with only a space between: "11 99999-0000 2 adultos".
        for group in reversed(groups[:_MOST_GROUPS]):
            rest = typed[group.end() :]
            if rest[:1] in ("", " ") and (phone := normalise_phone(typed[: group.end()])):
                return self._note("phone", phone, (start, start + group.end()))
        if old := _OLD_MOBILE.fullmatch(digits):
            # WhatsApp shows many mobiles without the ninth digit, which they all have.
            phone = normalise_phone(f"{'+' * (len(old[1]) > 3)}{old[1]}9{old[2]}")
            if phone and (expected or len(groups) > 1):
                return self._note("phone", phone, match.span(), sure=False)
        if len(digits) in (8, 9) and typed[0] != "+" and len(groups[0][0]) != 2:
            if self._area:
                return self._note("phone", normalise_phone(self._area + digits), match.span())
            if expected:
                return self._note("phone", Why.NEEDS_AREA_CODE, match.span())
        if len(digits) >= 13 and typed[0] != "+" and not self._labelled:
            is_cnpj = Ask.CNPJ in self._asks or (len(digits) == 14 and not expected)
            if is_cnpj and "cnpj" not in self._found:
                return self._note("cnpj", None, match.span())
        mobile_shaped = re.fullmatch(r"[0-9]{2}\)? ?[0-9]{4,5}-[0-9]{3,5}", typed)
        if expected or mobile_shaped:
            return self._note("phone", None, match.span())
        return None


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    parts, at = [], 0
    for start, end in spans:
        parts += [text[at:start], IDENTIFIER * (end - start)]
        at = end
    return "".join((*parts, text[at:]))
