import json
import logging
import random

import pytest

from orchestrator.channels.webchat.frames import read_frame
from orchestrator.channels.webchat.refusals import Refusal
from states.buttons import ANSWERS
from states.events import Action
from tests.support.core import M1_DIALOGUE, environ_for, simulated_org
from tests.support.webchat import joined, served

both_channels = pytest.mark.parametrize("channel", ["webchat", "sse"])


def message(**fields):
    return json.dumps({"type": "message", "id": "a", "text": "Oi"} | fields)


WITHOUT_ID = [
    *("", "Oi", "null", "[]", "{}", "7", '{"type":', "[" * 60_000, b"\xff\x00"),
    *(message(id=bad) for bad in (None, "", 7, ["a"], "a\0", "a\n", "\ud800")),
]
WITH_ID = [
    *(message(type=bad) for bad in ("dance", "MESSAGE", None, 7, ["message"], {}, "\ud800")),
    *(message(text=bad) for bad in (None, 7, ["Oi"], "", " \n\t", "\u200b\xa0", "a\0b", "a\udc00")),
    message(type="action"),
    message(type="action", action="explode"),
    message(type="action", action="\ud800"),
    message(type="action", action="add", value={"a": 1}),
    message(type="action", action="add", value="\0"),
    message(type="attachment"),
    message(type="attachment", name="\ud800"),
    message(type="attachment", name="a.png", mime="\0"),
    message(type="login"),
    message()[:-1],
    message()[:-1] + ', "x": ' + "[" * 20_000 + "]" * 20_000 + "}",
    message()[:-1] + ', "x": ' + "9" * 5000 + "}",
]


@both_channels
async def test_a_malformed_frame_gets_an_error_and_the_conversation_goes_on(tmp_path, channel):
    async with served(environ_for(tmp_path)) as (_, url), joined(url, channel) as chat:
        for frames, input_id in ((WITHOUT_ID, None), (WITH_ID, "a")):
            for frame in frames:
                await chat.send_raw(frame)
                error = await chat.receive()
                assert (error.get("code"), error.get("id")) == ("bad_frame", input_id), frame[:80]
        assert (await chat.send("message", id="a", text="Oi"))[1]["offset"] == 1


ODD = [None, True, -1, 1e308, 10**30, "", " ", "\0", "\ud83d", "a" * 5000, [], {}, [[{"id": "x"}]]]
PIECES = [
    *" ".join(M1_DIALOGUE).split(),
    *("<b>", "{brand}", "%s", "'; --", "\\", "\u202e", "😀", "İ", "٣", "²", "\r\n", "\u2028", "@"),
    *("31/02", "0", "-1", "9" * 40, "R$", "4111 1111 1111 1111", "não", "atendente", "cancelar"),
]


def any_frame(rng, number):
    words = rng.choices(PIECES, k=rng.randint(1, 12))
    fields = rng.choice(
        [
            {"type": "message", "text": rng.choice(M1_DIALOGUE)},
            {"type": "message", "text": rng.choice([" ", ""]).join(words)},
            {"type": "message", "text": ("".join(words[:2]) * 4000)[:4000]},
            {"type": "action", "action": rng.choice(list(Action)), "value": words[0]},
            {"type": "action", "action": "answer", "value": rng.choice(list(ANSWERS))},
            {"type": "attachment", "name": " ".join(words), "mime": words[0]},
        ]
    ) | {"id": f"f{number}"}
    if rng.random() < 0.3:
        fields[rng.choice([*fields, "extra"])] = rng.choice(ODD)
    text = json.dumps(fields)
    if rng.random() < 0.15:
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice('{}[]",:\\') + text[at + rng.randint(0, 3) :]
    return text


def test_any_frame_is_either_refused_or_fit_to_store():
    rng, taken = random.Random(1), 0
    for number in range(5000):
        try:
            frame = read_frame(any_frame(rng, number))
        except Refusal as refusal:
            assert json.loads(refusal.as_frame())["message"]
        else:
            taken += 1
            assert b"\0" not in "".join(filter(None, frame.values())).encode()
    assert 2500 < taken < 4500


@pytest.mark.parametrize(("channel", "seed"), [("webchat", 1), ("webchat", 2), ("sse", 3)])
async def test_every_fuzzed_frame_is_answered_and_nothing_crashes(tmp_path, caplog, channel, seed):
    rng = random.Random(seed)
    async with (
        simulated_org() as (_, org),
        served(environ_for(tmp_path, TRIP_RATE_LIMITS="false", **org)) as (_, url),
    ):
        for opening in range(len(M1_DIALOGUE)):
            async with joined(url, channel) as chat:
                await chat.say(*M1_DIALOGUE[: opening + 1])
                for number in range(25):
                    await chat.send_raw(any_frame(rng, number))
                    while (await chat.receive())["type"] not in ("turn", "error"):
                        pass
                assert (await chat.say("Oi"))[-1]["type"] == "turn"
                offsets = [frame["offset"] for frame in chat.frames if "offset" in frame]
                assert offsets == list(range(1, len(offsets) + 1))
    assert [r.getMessage() for r in caplog.records if r.levelno >= logging.ERROR] == []
