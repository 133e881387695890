"""The simulated sales agent: two questions, then a decision."""

import re
from typing import Any

from orchestrator.demo.agentforce.records import SimulatedSession, inform
from orchestrator.packaged import read_toml

TEXTS = read_toml("prompts", "simulator.toml")
CASE_CREATED = inform("SessionEnded:case_criado")

_WANTS_A_PERSON = re.compile(
    r"\b(humano|humana|atendente|gerente|pessoa (de verdade|real)"
    r"|falar com (uma pessoa|algu[eé]m))\b",
    re.IGNORECASE,
)
_DECLINES = re.compile(r"\W*(n[aã]o|n|nem|desisto|deixa)\b(?! tem problema)", re.IGNORECASE)


def answer(session: SimulatedSession) -> list[dict[str, Any]]:
    """Reply to the session's latest message."""
    turn, text = len(session.messages), session.messages[-1].text
    if turn == 1:
        case = session.case or {}
        name = str(case.get("Nome__c", "")).partition(" ")[0]
        hello = TEXTS["hello_by_name"].format(name=name) if name else TEXTS["hello"]
        if destination := case.get("Destino__c"):
            return [inform(f"{hello} {TEXTS['ask_wishes'].format(destination=destination)}")]
        return [inform(f"{hello} {TEXTS['ask_need']}")]
    if _WANTS_A_PERSON.search(text):
        return [inform(TEXTS["escalate"]), {"type": "Escalate", "targets": []}]
    if turn == 2:
        return [inform(TEXTS["ask_consent"])]
    if _DECLINES.match(text):
        return [inform(TEXTS["no_product"]), inform("SessionEnded:sem_produto")]
    return [inform(TEXTS["case_created"]), CASE_CREATED]
