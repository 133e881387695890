"""Adapting the field table to another org, from the file in AGENTFORCE_FIELD_MAP."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from orchestrator.errors import SetupError
from orchestrator.specialists.agentforce.fields import FIELDS, KEY_FIELD, CaseField

_NewName = str | Literal[False]  # false, or an empty string, drops it


class _FieldMap(BaseModel):
    """Every table is keyed by Trip's own names."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    fields: dict[str, _NewName] = {}
    values: dict[str, dict[str, _NewName]] = {}
    lengths: dict[str, PositiveInt] = {}


def load_fields(path: Path | None) -> dict[str, CaseField]:
    """The fields to send, as the org has them, keyed by Trip's own names."""
    if path is None:
        return {field.name: field for field in FIELDS}
    try:
        return _adapt(_FieldMap.model_validate(tomllib.loads(path.read_text("utf-8-sig"))))
    except OSError as error:
        cause = error.strerror
    except UnicodeDecodeError:
        cause = "save it as UTF-8"
    except tomllib.TOMLDecodeError as error:
        cause = f"not valid TOML: {error}"
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'][:2]))}: {first['msg']}"
    except ValueError as error:
        cause = str(error)
    raise SetupError(f"AGENTFORCE_FIELD_MAP: {path}: {cause}")


def _adapt(changes: _FieldMap) -> dict[str, CaseField]:
    _check_known([*changes.fields, *changes.values, *changes.lengths], [f.name for f in FIELDS])
    adapted: dict[str, CaseField] = {}
    for field in FIELDS:
        values = changes.values.get(field.name, {})
        _check_known(values, field.choices.values())
        if not (name := changes.fields.get(field.name, field.name)):
            continue
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} is not a field's API name")
        if any(other.name.lower() == name.lower() for other in adapted.values()):
            raise ValueError(f"two fields are sent as {name}")
        choices = {key: new for key, old in field.choices.items() if (new := values.get(old, old))}
        length = changes.lengths.get(field.name, field.length)
        adapted[field.name] = replace(field, name=name, choices=choices, length=length)
    if KEY_FIELD not in adapted:
        raise ValueError(f"{KEY_FIELD} may be renamed but not dropped: the upsert needs it")
    return adapted


def _check_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise ValueError(f"Trip sends nothing called {name!r}{hint}")
