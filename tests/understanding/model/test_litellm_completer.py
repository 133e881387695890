"""The real litellm path, against a loopback server. No other test module imports litellm."""

import json
import logging
import os
from unittest import mock

import pytest
from prometheus_client import REGISTRY

from orchestrator.errors import SetupError
from orchestrator.understanding.model import answer, writer
from orchestrator.understanding.model.completer import ModelFailed
from orchestrator.understanding.model.settings import ModelSettings
from states.effects import WriteReply
from states.events import ReplyWritten
from states.slots import Slots
from tests.support.model_servers import USAGE, model_server

pytestmark = [
    pytest.mark.xdist_group("litellm"),
    pytest.mark.filterwarnings("ignore:.*`ReadOnly` qualifier"),  # from litellm's own types
]

OPENAI, GEMINI = "openai/gpt-4o-mini", "gemini/gemini-2.5-flash"
MESSAGES = (
    {"role": "system", "content": "Answer in JSON."},
    {"role": "user", "content": "segredo do cliente"},
)
both_formats = pytest.mark.parametrize("model", [OPENAI, GEMINI])


@pytest.fixture
async def server():
    async with model_server() as server:
        yield server


@pytest.fixture
async def connect(server):
    made = []

    def connect(model, **variables):
        # Imported here, so that collecting the tests does not pay for it.
        from orchestrator.understanding.model.litellm_completer import LitellmCompleter

        environ = {"TRIP_MODEL": model, "TRIP_MODEL_API_BASE": server.url} | variables
        made.append(LitellmCompleter(ModelSettings.load(environ), environ))
        return made[-1]

    keyless = {name: value for name, value in os.environ.items() if "_API_KEY" not in name}
    safe = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "NO_GCE_CHECK": "true"}
    with mock.patch.dict(os.environ, keyless | safe, clear=True):
        yield connect
        for completer in made:
            await completer.aclose()


async def call(completer, schema=writer.SCHEMA):
    return await completer.complete("write", MESSAGES, schema)


def count(name, **labels):
    return REGISTRY.get_sample_value(f"trip_model_{name}_total", labels) or 0


@both_formats
async def test_an_answer_comes_back_and_is_counted(server, connect, model):
    def counts():
        tokens = [count("tokens", direction=way) for way in ("input", "output")]
        return [count("calls", purpose="write", result="ok"), *tokens]

    server.text = '{"reply": "Olá"}'
    before = counts()
    assert await call(connect(model)) == server.text
    assert [new - old for new, old in zip(counts(), before, strict=True)] == [1, *USAGE]


@both_formats
@pytest.mark.parametrize("schema", [writer.SCHEMA, answer.SCHEMA], ids=["write", "understand"])
async def test_the_schema_is_sent_without_unions_defaults_or_references(
    server, connect, model, schema
):
    before = json.dumps(schema)
    await call(connect(model), schema)
    body = server.requests[0].body
    sent = json.dumps(body.get("response_format") or body["generationConfig"])
    assert all(f'"{name}"' in sent for name in schema["required"])
    assert not [word for word in ("anyOf", "oneOf", '"default"', "$ref", "null") if word in sent]
    assert json.dumps(schema) == before


@pytest.mark.parametrize(
    ("model", "thinking"),
    [
        (GEMINI, {"thinkingBudget": 1}),
        ("gemini/gemini-2.5-pro", {"thinkingBudget": 128}),
        ("gemini/gemini-3-flash-preview", {"thinkingLevel": "minimal"}),
    ],
)
async def test_gemini_thinks_little_and_has_room_left_to_answer(server, connect, model, thinking):
    await call(connect(model))
    config = server.requests[0].body["generationConfig"]
    assert thinking.items() <= config["thinkingConfig"].items()
    assert config["max_output_tokens"] > 2000


async def test_a_reasoning_model_is_not_sent_the_temperature_that_it_refuses(server, connect):
    await call(connect("openai/gpt-5-mini"))
    assert "temperature" not in server.requests[0].body
    assert server.requests[0].body["reasoning_effort"] == "low"


async def test_a_local_server_needs_no_key_and_gets_the_schema(server, connect):
    await call(connect("openai/my-own-model"))
    assert server.requests[0].body["response_format"]["type"] == "json_schema"


@both_formats
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": None}, "empty"),
        ({"text": None, "cut_off": True}, "cut_off"),
        ({"text": '{"reply": "Sepa', "cut_off": True}, "cut_off"),
        ({"raw": "<html>"}, "error"),
        ({"raw": "{}"}, "error|empty"),
        ({"drop": True}, "error"),
        *[({"status": status}, "error") for status in (400, 401, 422, 429, 500, 503)],
    ],
    ids=str,
)
async def test_a_failure_takes_one_request_and_leaks_no_prompt(
    server, connect, model, script, cause, caplog, capfd
):
    caplog.set_level(logging.DEBUG)
    vars(server).update(script)
    with pytest.raises(ModelFailed, match=f"^({cause})$"):
        await call(connect(model, TRIP_MODEL_API_KEY="segredo-key"))
    assert len(server.requests) == 1
    out, err = capfd.readouterr()
    assert out == ""
    assert "segredo" not in err + repr([vars(record) for record in caplog.records])


@both_formats
async def test_a_slow_model_times_out(server, connect, model):
    server.hang = True
    before = count("calls", purpose="write", result="timeout")
    with pytest.raises(ModelFailed, match="timeout"):
        await call(connect(model, TRIP_MODEL_TIMEOUT_SECONDS="0.2"))
    assert count("calls", purpose="write", result="timeout") == before + 1


@both_formats
async def test_a_fenced_answer_is_read_and_prose_is_not(server, connect, model):
    model_writer = writer.ModelWriter(connect(model), "iFriend")
    request = WriteReply("nothing_fits", "roma", Slots(destination="Roma"))
    server.text = 'Claro!\n```json\n{"reply": "Não achei passeios em Roma."}\n```'
    assert await model_writer.write(request) == ReplyWritten("Não achei passeios em Roma.")
    server.text = "Não achei passeios em Roma."
    assert await model_writer.write(request) == ReplyWritten()


@pytest.mark.parametrize(
    ("model", "variable", "header", "value"),
    [
        (GEMINI, "GEMINI_API_KEY", "x-goog-api-key", "k1"),
        (GEMINI, "TRIP_MODEL_API_KEY", "x-goog-api-key", "k1"),
        (OPENAI, "OPENAI_API_KEY", "authorization", "Bearer k1"),
    ],
)
async def test_a_key_that_is_only_in_the_env_file_is_used(
    server, connect, model, variable, header, value
):
    await call(connect(model, **{variable: "k1"}))
    assert server.requests[0].headers[header] == value


async def test_a_missing_key_is_a_warning_at_start_up(connect, caplog):
    connect(GEMINI, TRIP_MODEL_API_BASE="")
    assert "GEMINI_API_KEY" in caplog.records[-1].missing


@pytest.mark.parametrize("model", ["gemni/flash", "my-model", ""])
async def test_a_name_that_litellm_cannot_place_stops_start_up(connect, model, capfd):
    with pytest.raises(SetupError, match=r"^TRIP_MODEL: "):
        connect(model)
    assert capfd.readouterr().out == ""
