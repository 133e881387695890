"""The simulated org's Case object, which checks records against its own describe."""

import json
import re
from importlib.resources import files
from typing import Any

from orchestrator.demo.agentforce.records import Refusal
from orchestrator.demo.agentforce.requests import Upsert

_FORMATS = {"date": r"\d{4}-\d\d-\d\d", "time": r"\d\d:\d\d:\d\d\.\d{3}Z"}
_NUMBERS = ("double", "currency", "int")


def load_describe() -> dict[str, Any]:
    return dict(json.loads(files(__package__).joinpath("case_describe.json").read_bytes()))


class CaseObject:
    def __init__(self) -> None:
        self.describe = load_describe()
        self.records: dict[str, dict[str, Any]] = {}  # by external id
        self._count = 0

    def upsert(self, key_field: str, request: Upsert) -> list[dict[str, Any]]:
        fields = {field["name"]: field for field in self.describe["fields"]}
        if not fields.get(key_field, {}).get("externalId"):
            raise Refusal(404, "NOT_FOUND", f"{key_field} is not an external id")
        errors = [self._errors(record, fields, key_field) for record in request.records]
        if request.all_or_none and any(errors):
            rolled_back = [_error("ALL_OR_NONE_OPERATION_ROLLED_BACK", "Another record failed")]
            errors = [found or rolled_back for found in errors]
        return [
            {"success": False, "errors": found, "created": False}
            if found
            else self._save(record[key_field], record)
            for record, found in zip(request.records, errors, strict=True)
        ]

    def _save(self, key: str, record: dict[str, Any]) -> dict[str, Any]:
        if created := key not in self.records:
            self._count += 1
            self.records[key] = {"Id": f"500SIM{self._count:012}"}
        self.records[key] |= record
        return {"id": self.records[key]["Id"], "success": True, "errors": [], "created": created}

    def _errors(
        self, record: dict[str, Any], fields: dict[str, Any], key_field: str
    ) -> list[dict[str, Any]]:
        """The record's own errors. One that cannot be read at all refuses the whole request."""
        if record.get("attributes") != {"type": "Case"}:
            raise Refusal(400, "JSON_PARSER_ERROR", "Each record needs attributes.type")
        errors = []
        if not record.get(key_field):
            errors.append(_error("MISSING_ARGUMENT", "No external id", key_field))
        types = [info["recordTypeId"][:15] for info in self.describe["recordTypeInfos"]]
        for name, value in record.items():
            if name == "attributes" or value is None:
                continue
            if name not in fields:
                raise Refusal(400, "INVALID_FIELD", f"Case has no field {name}")
            field = fields[name]
            if not _readable(field["type"], value):
                raise Refusal(400, "JSON_PARSER_ERROR", f"{name} is not a {field['type']}")
            if field["type"] in ("picklist", "multipicklist"):
                allowed = {item["value"] for item in field["picklistValues"] if item["active"]}
                chosen = value.split(";") if field["type"] == "multipicklist" else [value]
                if not allowed.issuperset(chosen):
                    errors.append(_error("INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST", value, name))
            elif field["length"] and len(value.encode("utf-16-le")) > 2 * field["length"]:
                errors.append(_error("STRING_TOO_LONG", f"Over {field['length']} characters", name))
            elif name == "RecordTypeId" and value[:15] not in types:
                errors.append(_error("INVALID_CROSS_REFERENCE_KEY", "No such record type", name))
        return errors


def _readable(kind: str, value: Any) -> bool:
    if kind in _NUMBERS:
        return type(value) in (int, float)
    return isinstance(value, str) and bool(re.fullmatch(_FORMATS.get(kind, "(?s).*"), value))


def _error(code: str, message: str, *fields: str) -> dict[str, Any]:
    return {"statusCode": code, "message": message, "fields": fields}
