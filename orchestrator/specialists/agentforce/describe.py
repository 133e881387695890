"""Comparing the fields that Trip sends with an org's own description of its Case."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from orchestrator.specialists.agentforce.fields import KEY_FIELD, CaseField, Kind

SHORTEST_KEY_FIELD = 64

_TEXT_TYPES = ("string", "textarea", "email", "phone", "combobox")
_ORG_TYPES = {
    Kind.TEXT: _TEXT_TYPES,
    Kind.LINES: ("textarea", "string"),
    Kind.IDENTIFIER: _TEXT_TYPES,
    Kind.REFERENCE: ("reference", "string"),
    Kind.PICKLIST: ("picklist", "multipicklist", *_TEXT_TYPES),
    Kind.MULTIPICKLIST: ("multipicklist", *_TEXT_TYPES),
    Kind.NUMBER: ("double", "currency", "int"),
    Kind.DATE: ("date",),
    Kind.TIME: ("time",),
}
_IN_MAP = "in the AGENTFORCE_FIELD_MAP file"


class Mismatch(NamedTuple):
    cause: str
    fix: str


def compare(
    fields: Mapping[str, CaseField], record_type: str, describe: Mapping[str, Any]
) -> Iterator[Mismatch]:
    """`fields` is keyed by Trip's own names, as the mapping file is."""
    theirs = {field["name"].lower(): field for field in describe["fields"]}
    sent = {field.name.lower() for field in fields.values()}
    unsent = [field for name, field in theirs.items() if name not in sent]
    for own_name, field in fields.items():
        if found := theirs.get(field.name.lower()):
            yield from _compare_field(own_name, field, found)
            continue
        close = difflib.get_close_matches(field.name, [other["name"] for other in unsent], n=1)
        yield Mismatch(
            f"Case has no field {field.name}, or the app's user may not see it"
            + (f" (it has {close[0]})" if close else ""),
            f"Grant access to it, or rename or drop {own_name} under [fields] {_IN_MAP}",
        )
    for other in unsent:
        optional = other["nillable"] or other["defaultedOnCreate"] or other["type"] == "boolean"
        if other["createable"] and not optional:
            yield Mismatch(
                f"Case requires {other['name']}, which Trip does not send",
                "Give it a default, or make it optional",
            )
    usable = [info for info in describe["recordTypeInfos"] if info["available"]]
    # An id's first 15 characters identify it; the other three are a checksum.
    if "RecordTypeId" in fields and all(i["recordTypeId"][:15] != record_type[:15] for i in usable):
        choices = ", ".join(f"{info['recordTypeId']} ({info['name']})" for info in usable)
        yield Mismatch(
            f"The app's user has no Case record type {record_type}",
            f"Assign it, or set AGENTFORCE_CASE_RECORD_TYPE_ID to one of: {choices or 'none'}",
        )


def _compare_field(own_name: str, ours: CaseField, theirs: Mapping[str, Any]) -> Iterator[Mismatch]:
    name, kind = ours.name, theirs["type"]
    if not theirs["createable"]:
        yield Mismatch(f"{name} is read-only for the app's user", "Grant edit access to it")
    if own_name == KEY_FIELD and not theirs["externalId"]:
        yield Mismatch(f"{name} is not an external id", "Mark it as External ID and Unique")
    if kind not in _ORG_TYPES[ours.kind]:
        yield Mismatch(
            f"{name} has the type {kind}; Trip sends {_ORG_TYPES[ours.kind][0]}",
            f"Change its type, or rename or drop {own_name} under [fields] {_IN_MAP}",
        )
    elif kind in ("picklist", "multipicklist"):
        active = {item["value"] for item in theirs["picklistValues"] if item["active"]}
        if absent := [value for value in ours.choices.values() if value not in active]:
            yield Mismatch(
                f"{name} has no active value {', '.join(map(repr, absent))}",
                f"Add the values, or rename or drop them under [values.{own_name}] {_IN_MAP}",
            )
    elif own_name == KEY_FIELD:
        if theirs["length"] < SHORTEST_KEY_FIELD:
            yield Mismatch(
                f"{name} holds {theirs['length']} characters, too few for a hand-off's key",
                f"Lengthen it to {SHORTEST_KEY_FIELD} or more",
            )
    elif ours.kind in (Kind.TEXT, Kind.LINES, Kind.IDENTIFIER) and theirs["length"] < ours.length:
        yield Mismatch(
            f"{name} holds {theirs['length']} characters; Trip may send {ours.length}",
            f"Lengthen it, or put {own_name} = {theirs['length']} under [lengths] {_IN_MAP}",
        )
