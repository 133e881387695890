"""What the agent is told as a session opens: its variables and message 1."""

import json
from typing import Any

from orchestrator.specialists import summary
from orchestrator.specialists.agentforce.case import subject
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import Envelope, Moment

_TEXTS = summary.TEXTS["context"]


def context_message(envelope: Envelope, brand: str, case_variable: str) -> str:
    slots = envelope.slots
    case = [
        *summary.line("case", subject(envelope)),
        *summary.trip_lines(summary.trip_of(envelope)),
        *summary.request_lines(envelope),
    ]
    if case_variable:
        required = [slots.destination, slots.start_date]
        if envelope.moment is Moment.M2:  # elsewhere the Case says "Não respondeu"
            required += [slots.flights_bought, slots.lodging_booked]
        case.append(
            _TEXTS["complete" if all(required) else "partial"].format(variable=case_variable)
        )
    opening = [_TEXTS["header"].format(brand=brand), *summary.opening_lines(envelope, brand)]
    return summary.paragraphs(opening, case, [_TEXTS["footer"]])


def variables(
    envelope: Envelope, settings: AgentforceSettings, payload: dict[str, Any]
) -> dict[str, str]:
    """Values by the agent's own names. What is unknown is left out."""
    values = summary.variables(envelope, settings.context_variables)
    if not settings.case_variable:
        return values
    return {settings.case_variable: json.dumps(payload, ensure_ascii=False)} | values
