"""What a calling agent says about its customer: found, validated, and kept between messages."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from orchestrator.card_numbers import mask_card_numbers
from orchestrator.specialists import gecx
from orchestrator.store import codec
from orchestrator.text import fold, one_line
from orchestrator.understanding.rules import Rules
from orchestrator.understanding.rules.contact import (
    LONGEST_IDENTIFIER,
    normalise_cnpj,
    normalise_email,
    normalise_phone,
)
from states.conversation import Conversation
from states.events import Caller
from states.slots import AccountType, Slots

EXTENSION = "https://theifriend.com/a2a/extensions/caller-context/v1"

# A key matches whatever its case, accents and separators, alone or under one of `_GROUPS`.
ALIASES = {
    "caller": "caller chamador solicitante",
    "case_id": "caseId idCaso",
    "contact_id": "contactId idContato",
    "account_id": "accountId contaId idConta",
    "channel": "channel canal",
    "language": "language idioma lang locale",
    "name": "name nome nomeCliente",
    "email": "email emailCliente",
    "phone": "phone telefone celular telefoneCliente",
    "company": "company empresa",
    "cnpj": "cnpj",
    "account_type": "account.type conta.tipo tipoConta",
    "has_account": "account.existing account.exists conta.existente hasAccount",
    "destination": "destination destino",
    "start_date": "startDate dataInicio",
    "adults": "adults adultos",
    "children": "children criancas",
    "party_size": "travellers travelers viajantes pessoas",
}
_CUSTOMER = ("customer", "cliente", "client", "contact", "contato")
_GROUPS = (*_CUSTOMER, "trip", "viagem")
_SUMMARY = {"name": "cliente", "channel": "canal", "language": "idioma"}

_SEPARATORS = re.compile(r"[\W_]+")
# These reach the model's prompt, so they must look like a label, never like a sentence.
_LABEL = re.compile(r"[\w.-]{1,24}(?: [\w.()-]{1,24}){0,2}")
_WORDS: dict[str, dict[str, object]] = {
    "has_account": dict.fromkeys(("true", "sim", "yes", "1"), True)
    | dict.fromkeys(("false", "nao", "no", "0"), False),
    "account_type": dict.fromkeys(("agencia", "agency", "empresa"), AccountType.AGENCY)
    | dict.fromkeys(("viajante", "traveller", "traveler", "pessoal"), AccountType.TRAVELLER),
}
_IDENTIFIERS = {"email": normalise_email, "phone": normalise_phone, "cnpj": normalise_cnpj}


def _key(text: str) -> str:
    return _SEPARATORS.sub("", fold(text))


_FIELDS = dict.fromkeys(_CUSTOMER, "name") | {
    group + _key(alias): name
    for name, aliases in ALIASES.items()
    for alias in aliases.split()
    for group in ("", *_CUSTOMER, *(_GROUPS if name != "name" else ()))
}
_FIELDS |= {"contatoid": "contact_id", "contacnpj": "cnpj", "accountcnpj": "cnpj"}
_NESTS = {*_GROUPS, "account", "conta"}


@dataclass(frozen=True, slots=True)
class Kept:
    """Stored as `Caller.context`."""

    fields: dict[str, str] = field(default_factory=dict)  # the valid ones, as they were sent
    name: str = ""  # as validated
    variables: dict[str, Any] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()  # the last message's invalid fields


def kept_by(caller: Caller | None) -> Kept:
    return codec.load(Kept, caller.context) if caller and caller.context else Kept()


def read_caller(
    sources: Iterable[Mapping[str, Any]],
    variables: dict[str, Any] | None,
    conversation: Conversation,
    rules: Rules,
    today: date,
) -> Caller:
    """This message's context, laid over what the earlier ones said."""
    before, known = kept_by(conversation.caller), conversation.slots.known()
    fields, ignored = dict(before.fields), [gecx.KEY] if variables is None else []
    values: dict[str, Any] = {}
    for name, sent in _found(sources).items():
        text = _text(sent)
        # Context repeated with every message must not undo an "e em Roma?" said since.
        if text and text == fields.get(name) and name in known:
            continue
        if not text or (slots := _validate(name, text, rules, today)) is None:
            ignored.append(name)
        else:
            fields[name] = text
            values |= slots
    latest = _masked(variables or {})
    merged = before.variables | latest
    if len(json.dumps(merged, ensure_ascii=False)) > gecx.LONGEST:
        merged = latest
    kept = Kept(fields, values.get("name", before.name), merged, tuple(ignored))
    return Caller(_summary(fields | {"name": kept.name}), Slots(**values), codec.dump(kept))


def _found(sources: Iterable[Mapping[str, Any]]) -> dict[str, object]:
    """Each field from the first source that has it."""
    found: dict[str, object] = {}
    for source in sources:
        for layer in (source.get(EXTENSION), source):
            for key, value in _flat(layer) if isinstance(layer, dict) else ():
                if (name := _FIELDS.get(key)) and value is not None and value != "":
                    found.setdefault(name, value)
    return found


def _flat(source: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in source.items():
        key = _key(name)
        if isinstance(value, dict) and key in _NESTS:
            yield from ((key + _key(inner), item) for inner, item in value.items())
        else:
            yield key, value


def _text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():  # protobuf clients have no integers
        value = int(value)
    text = one_line(str(value)) if isinstance(value, str | int) else ""
    return mask_card_numbers(text) if 0 < len(text) <= LONGEST_IDENTIFIER else None


def _validate(name: str, text: str, rules: Rules, today: date) -> dict[str, Any] | None:
    """The slots that a field fills, which may be none. None if its value is invalid."""
    if name in ("caller", "case_id", "contact_id", "account_id"):
        return {}
    if name in ("channel", "language"):
        return {} if _LABEL.fullmatch(text) else None
    if name in _WORDS or name in _IDENTIFIERS:
        value = _WORDS[name].get(fold(text)) if name in _WORDS else _IDENTIFIERS[name](text)
        return None if value is None else {name: value}
    if name in ("adults", "children", "party_size") and text.startswith("-"):
        return None  # the rules read chat, where a dash is punctuation
    return rules.read_span(name, text, today).values.known() or None


def _summary(fields: Mapping[str, str]) -> str:
    facts = [f"{label} {fields[name]}" for name, label in _SUMMARY.items() if fields.get(name)]
    return f"[Contexto do solicitante (via A2A): {', '.join(facts)}]" if facts else ""


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    # Numbers stay numbers: one long id in a few dozen would pass for a card.
    return mask_card_numbers(value) if isinstance(value, str) else value
