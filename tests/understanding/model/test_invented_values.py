"""A whole conversation, beside a model that makes everything up."""

import json
import re

from orchestrator.understanding.model.answer import SLOTS
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core, simulated_org
from tests.support.model_servers import ScriptedModel

INVENTED = {
    "name": "Zebedeu Falsário",
    "company": "Quimera Turismo",
    "email": "zebedeu@example.com",
    "phone": "21977776666",
    "cnpj": "45.723.174/0001-10",
    "start_date": "25/12/2026",
    "budget": "R$ 9.876",
    "adults": "17",
}
ANSWER = {
    "intent": "restart",
    "evidence": "recomeçar",
    "values": [{"slot": s, "span": INVENTED.get(s, "Atlântida"), "means": "yes"} for s in SLOTS],
    "reply": "Encontrei um passeio em Atlântida por R$ 9.876, Zebedeu!",
    "summary": "Zebedeu procura passeio de balão na Capadócia e em Atlântida para 17 adultos.",
}
# Chatter leaves words unread, so that the model is asked.
DIALOGUE = (
    M1_DIALOGUE[0],
    *(f"{text}. Eita, engasguei" for text in M1_DIALOGUE[1:3]),
    M1_DIALOGUE[3],
    "meu cachorro engoliu o carregador",
    *M1_DIALOGUE[4:],
)


async def converse(directory, model):
    """What the customer read and what the specialist was sent, without the hand-off's key."""
    directory.mkdir()
    async with (
        simulated_org() as (simulator, org),
        running_core(environ_for(directory, **org), completer=model) as core,
        chat_with(core) as chat,
    ):
        last = await chat.say(*DIALOGUE)
    assert last[-1]["state"] == "relaying"
    screen = [frame["text"] for frame in chat.frames if frame["type"] == "message"]
    sent = [call.body for call in simulator.calls if call.kind in ("start", "message")]
    return screen, re.sub(r"c1:\w{8}|127\.0\.0\.1:\d+", "", json.dumps(sent))


async def test_nothing_invented_reaches_the_case_or_the_screen(tmp_path):
    model = ScriptedModel(ANSWER)
    screen, sent = await converse(tmp_path / "with", model)
    assert len(model.calls) >= 3
    assert "Destino__c" in sent
    assert (screen, sent) == await converse(tmp_path / "without", None)
