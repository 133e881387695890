"""A whole conversation, beside a model that makes everything up."""

import json
import re

from orchestrator.understanding.parts import Mark
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core, simulated_org
from tests.support.model_servers import ScriptedModel

ANSWER = {
    "parts": [
        {"act": "restart", "words": "recomeçar"},
        {
            "act": "inform",
            "words": "Zebedeu vai a Atlântida",
            "values": [{"mark": mark, "words": "Atlântida", "means": "17+0"} for mark in Mark],
        },
    ],
    "reply": "Encontrei um passeio em Atlântida por R$ 9.876, Zebedeu!",
    "summary": "Zebedeu procura passeio de balão na Capadócia e em Atlântida para 17 adultos.",
}
# With chatter, no answer is a set one, so the model is asked.
DIALOGUE = (
    M1_DIALOGUE[0],
    *(f"{text}. Eita, engasguei" for text in M1_DIALOGUE[1:3]),
    M1_DIALOGUE[3],
    "nossa, que calor que tá fazendo hoje",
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
