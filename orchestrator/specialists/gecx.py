"""`gecx_a2a_agent_context`: CX Agent Studio's session variables, carried in A2A metadata.

Google publishes no schema for it. It is written as a JSON string in camel case, and read as a
string or an object, in either casing.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

KEY = "gecx_a2a_agent_context"
LONGEST = 16_384  # characters of JSON
_KEYS = (KEY, "gecxA2aAgentContext")


class BadContext(ValueError):
    """The message names the cause and quotes nothing."""


class ContextTooLong(BadContext):
    pass


@dataclass(frozen=True, slots=True)
class AgentContext:
    variables: Mapping[str, Any] = field(default_factory=dict)
    closed: bool = False


def read(*metadata: Mapping[str, Any] | None) -> AgentContext | None:
    """The context in the first of these metadata objects that has one. Raises `BadContext`."""
    found = (each[key] for each in metadata if each for key in _KEYS if each.get(key))
    value = next(found, None)
    if value is None:
        return None
    try:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        context = json.loads(text, parse_constant=str) if len(text) <= LONGEST else None
    except (ValueError, RecursionError):
        raise BadContext(f"{KEY} is not JSON") from None
    if len(text) > LONGEST:
        raise ContextTooLong(f"{KEY} is longer than {LONGEST} characters")
    if not isinstance(context, dict):
        raise BadContext(f"{KEY} is not a JSON object")
    variables = context.get("variables") or {}
    session = context.get("sessionMetadata") or context.get("session_metadata") or {}
    if not (isinstance(variables, dict) and isinstance(session, dict)):
        raise BadContext(f"{KEY}: variables and sessionMetadata must be objects")
    return AgentContext(variables, session.get("closed") is True)


def write(context: AgentContext) -> dict[str, str]:
    """The entry to add to a message's metadata."""
    value = {"variables": dict(context.variables), "sessionMetadata": {"closed": context.closed}}
    return {KEY: json.dumps(value, ensure_ascii=False)}
