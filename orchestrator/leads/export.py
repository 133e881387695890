"""Leads as a file, a piece at a time: CSV for Brazilian Excel, or JSON."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any

import phonenumbers
from pydantic_core import to_json
from stdnum.br import cnpj

from orchestrator.leads.book import StoredLead
from orchestrator.packaged import read_toml
from orchestrator.specialists.summary import summarise
from orchestrator.text import one_line

_TEXTS = read_toml("prompts", "leads.toml")
_COLUMNS: dict[str, str] = _TEXTS["columns"]
_PIECE = 65_536  # characters
# What Excel would run, after any invisible characters, or would turn into a number or a date.
_NOT_TEXT = re.compile(r"[^\w(]*?[=+\-@＝＋－＠]|[\d\s.,:/%()-]+$|\d+(?:[.,]\d+)?[eE][+-]?\d+$")
_HIGH_CONTROLS = re.compile(rb"\xc2([\x80-\x9f])")  # JSON allows them bare; a terminal obeys them


def format_phone(digits: str) -> str:
    """With the plus sign inside brackets, where it starts no formula."""
    if brazilian := re.fullmatch(r"55(\d\d)(\d{4,5})(\d{4})", digits):
        return "(+55) {} {}-{}".format(*brazilian.groups())
    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return digits
    spaced = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    return "({}) {}".format(*spaced.split(" ", 1))


def _cell(value: object) -> str:
    if isinstance(value, str):
        text = one_line(value)
        return f"'{text}" if _NOT_TEXT.match(text) else text
    if isinstance(value, datetime):
        return f"{value:%d/%m/%Y %H:%M}"
    if isinstance(value, date):
        return f"{value:%d/%m/%Y}"
    return "" if value is None else str(value)


def _row(lead: StoredLead) -> list[str]:
    envelope, slots, result = lead.envelope, lead.envelope.slots, lead.result
    values: dict[str, object] = {
        "key": lead.key,
        "reference": envelope.conversation_id,
        "created_at": lead.created_at,
        "outcome": lead.outcome,
        "unrecovered": _TEXTS["answers"]["yes" if lead.unrecovered else "no"],
        "pushed_at": lead.pushed_at,
        "case_id": lead.case_id,
        "push_error": lead.push_error,
        "status": result and result.status,
        "detail": result and result.summary,
        "error_code": result and result.error_code,
    }
    if not lead.damaged:
        values |= {
            "moment": envelope.moment,
            "reason": envelope.reason,
            "account_type": slots.account_type,
            "name": slots.name,
            "email": slots.email,
            "phone": slots.phone and format_phone(slots.phone),
            "company": slots.company,
            "destination": ", ".join(filter(None, (slots.destination, *slots.extra_destinations))),
            "start_date": slots.start_date,
            "travellers": slots.travellers,
            "adults": slots.adults,
            "children": slots.children,
            "flights_bought": _TEXTS["answers"].get(slots.flights_bought),
            "lodging_booked": _TEXTS["answers"].get(slots.lodging_booked),
            "product": slots.product or ", ".join(product.name for product in envelope.chosen),
            "summary": summarise(envelope),
            "channel": envelope.channel,
            "whitelabel": envelope.whitelabel,
        }
    cells = {name: _cell(value) for name, value in values.items()}
    if slots.cnpj:
        cells["cnpj"] = cnpj.format(slots.cnpj)  # its punctuation already makes it text
    return [cells.get(name, "") for name in _COLUMNS]


def as_csv(leads: Iterable[StoredLead]) -> Iterator[bytes]:
    """Excel needs the byte order mark to read UTF-8, and semicolons where commas are decimal."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer, delimiter=";")
    writer.writerow(_COLUMNS.values())
    # Quoted, so that a spreadsheet that also splits on commas starts no cell inside a value.
    writer = csv.writer(buffer, delimiter=";", quoting=csv.QUOTE_ALL)
    for lead in leads:
        writer.writerow(_row(lead))
        if buffer.tell() > _PIECE:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def facts_of(lead: StoredLead) -> dict[str, Any]:
    return {
        "key": lead.key,
        "reference": lead.envelope.conversation_id,
        "outcome": lead.outcome,
        "unrecovered": lead.unrecovered,
        "created_at": lead.created_at,
        "updated_at": lead.updated_at,
        "pushed_at": lead.pushed_at,
        "case_id": lead.case_id,
        "push_error": lead.push_error,
        "result": lead.result,
        "case": lead.case,
        "envelope": None if lead.damaged else lead.envelope,
    }


def as_json(leads: Iterable[StoredLead]) -> Iterator[bytes]:
    """One array, with a lead on each line."""
    yield b"["
    for number, lead in enumerate(leads):
        line = _HIGH_CONTROLS.sub(lambda code: b"\\u00%x" % code[1][0], to_json(facts_of(lead)))
        yield (b",\n" if number else b"\n") + line
    yield b"\n]\n"
