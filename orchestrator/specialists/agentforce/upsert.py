"""Sending stored Cases to the org by Composite Upsert."""

from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from orchestrator.clock import Clock
from orchestrator.errors import SetupError
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.agentforce.field_map import load_fields
from orchestrator.specialists.agentforce.fields import KEY_FIELD
from orchestrator.specialists.agentforce.org import Org, Refused
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import ErrorCode

BATCH = 200

Record = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Pushed:
    """One record's result. The upsert is idempotent, so any failure may be pushed again."""

    success: bool
    case_id: str | None = None
    created: bool = False  # False: the Case was there already, and was updated
    error: str = ""


async def push_cases(
    settings: AgentforceSettings, clock: Clock, payloads: Mapping[str, Mapping[str, Any]]
) -> dict[str, Pushed]:
    """Upsert payloads made by `CaseBuilder`, keyed by hand-off key. Every key gets a result."""
    if unset := [name for name in settings.missing if name != "AGENTFORCE_AGENT_ID"]:
        raise SetupError(f"Set {', '.join(unset)} to push Cases")
    key_field = load_fields(settings.field_map)[KEY_FIELD].name
    records = [(key, payload["records"][0]) for key, payload in payloads.items()]
    results: dict[str, Pushed] = {}
    async with aclosing(Org(settings, clock)) as org:
        try:
            for start in range(0, len(records), BATCH):
                await _push(org, key_field, records[start : start + BATCH], results)
        except SpecialistError as error:
            # The org is down or shuts us out, so the remaining batches would only wait.
            unconfirmed = Pushed(False, error=f"not confirmed ({error.code}: {error.detail})")
            return dict.fromkeys(payloads, unconfirmed) | results
    return results


async def _push(
    org: Org, key_field: str, batch: list[tuple[str, Record]], results: dict[str, Pushed]
) -> None:
    body = {"allOrNone": False, "records": [record for _, record in batch]}
    try:
        reply = await org.data("PATCH", f"/composite/sobjects/Case/{key_field}", body)
    except Refused as error:
        # A refused token is a 400 too, but no record's fault.
        if error.status != 400 or error.code is not ErrorCode.REJECTED:
            raise
        # An unknown field or a wrong type refuses the whole request. Halve it to find the record.
        if len(batch) == 1:
            results[batch[0][0]] = Pushed(False, error=f"HTTP 400 {error.body}".strip())
        else:
            await _push(org, key_field, batch[: len(batch) // 2], results)
            await _push(org, key_field, batch[len(batch) // 2 :], results)
        return
    try:
        results |= {key: _result(item) for (key, _), item in zip(batch, reply, strict=True)}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise SpecialistError(ErrorCode.BAD_REPLY, "not one result for each record") from None


def _result(item: dict[str, Any]) -> Pushed:
    if item["success"] is True:
        return Pushed(True, item.get("id"), item.get("created") is True)
    causes = (
        " ".join([f"{error.get('statusCode')}: {error.get('message')}", *error.get("fields", ())])
        for error in item.get("errors") or ()
    )
    return Pushed(False, error="; ".join(causes) or "refused with no cause")
