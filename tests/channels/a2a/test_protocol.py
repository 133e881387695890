import json
import random
import subprocess
import sys
import time

import httpx
import pytest
from a2a.client import ClientConfig, create_client
from a2a.types import Message, Part, Role, SendMessageRequest

from tests.support import serve
from tests.support.core import environ_for
from tests.support.inbound_a2a import (
    EXTENSION,
    GECX,
    SEARCH,
    bearer,
    calling,
    data_of,
    events_of,
    message,
    rpc,
    text_of,
)
from tests.support.webchat import SECRET

HYBRID = {"messageId": "h1", "role": "ROLE_USER", "content": [{"text": SEARCH}]}


@pytest.mark.parametrize("root", ["", "/a2a"])
async def test_the_card_is_public_and_serves_both_versions(agent, root):
    response = await agent.http.get(f"{root}/.well-known/agent-card.json")
    card = response.json()
    assert card["url"] == f"{agent.url}/a2a/"
    assert [(i["protocolBinding"], i["protocolVersion"]) for i in card["supportedInterfaces"]] == [
        ("JSONRPC", "1.0"),
        ("HTTP+JSON", "1.0"),
        ("JSONRPC", "0.3"),
    ]
    (extension,) = card["capabilities"]["extensions"]
    assert (extension["uri"], extension["required"]) == (EXTENSION, False)
    again = await agent.http.get(response.url, headers={"If-None-Match": response.headers["etag"]})
    assert again.status_code == 304
    for example in card["skills"][0]["examples"]:
        assert data_of(await agent.send(message(example)))["status"] == "found"


async def test_the_card_prefers_the_public_url(tmp_path):
    async with calling(tmp_path, {"TRIP_PUBLIC_URL": "https://trip.example/chat/"}) as agent:
        card = (await agent.http.get("/.well-known/agent-card.json")).json()
    assert card["url"] == "https://trip.example/chat/a2a/"


def test_the_sdk_is_not_imported_at_start_up(tmp_path):
    script = (
        "import os, sys; from orchestrator.app import assemble, web_app\n"
        "web_app(assemble(os.environ)); sys.exit('a2a' in sys.modules)"
    )
    environ = serve.process_environ(environ_for(tmp_path, TRIP_JWT_SECRET=SECRET))
    assert subprocess.run([sys.executable, "-c", script], env=environ).returncode == 0


async def test_the_official_client_searches_against_trip_serve(tmp_path):
    environ = environ_for(tmp_path, TRIP_JWT_SECRET=SECRET)
    async with serve.served(environ, tmp_path) as server:
        for binding in ("JSONRPC", "HTTP+JSON"):
            for streaming in (False, True):
                http = httpx.AsyncClient(
                    headers=bearer(exp=time.time() + 600), trust_env=False, timeout=60
                )
                config = ClientConfig(
                    streaming=streaming, httpx_client=http, supported_protocol_bindings=[binding]
                )
                sent = Message(
                    message_id=f"{binding}{streaming}",
                    role=Role.ROLE_USER,
                    parts=[Part(text="Veleiro em Lisboa")],
                )
                async with await create_client(f"{server.url}/a2a", config) as client:
                    request = SendMessageRequest(message=sent)
                    (event,) = [event async for event in client.send_message(request)]
                text, data = event.message.parts
                assert "Veleiro no Tejo" in text.text
                assert data.data.struct_value["products"][0]["price"] == "45.00"
        assert await server.stop() == 0


@pytest.mark.parametrize("path", ["/a2a", "/a2a/"])
async def test_a_0_3_message_gets_a_0_3_reply(agent, path):
    body = (await agent.post(rpc("message/send", message=message(contextId="c")), path)).json()
    reply = body["result"]
    assert (body["id"], reply["kind"], reply["role"], reply["contextId"]) == (
        7,
        "message",
        "agent",
        "c",
    )
    assert [part["kind"] for part in reply["parts"]] == ["text", "data"]


@pytest.mark.parametrize("version", [None, "0.3", "1.0"])
async def test_every_spelling_works_on_every_route(agent, version):
    headers = bearer() | ({"A2A-Version": version} if version else {})
    snake = {"message_id": "s1", "role": 1, "parts": [{"type": "text", "text": SEARCH}]}
    for sent in (message(), HYBRID, snake):
        for target in ("message/send", "message/stream", "SendMessage", "SendStreamingMessage"):
            response = await agent.post(rpc(target, message=sent), headers=headers)
            (body,) = events_of(response) if "tream" in target else [response.json()]
            reply = body["result"] if "/" in target else body["result"]["message"]
            assert data_of(reply)["status"] == "found"
        for target in ("message:send", "message:stream", "v1/message:send", "v1/message:stream"):
            response = await agent.post({"message": sent}, f"/a2a/{target}", headers)
            (body,) = events_of(response) if "stream" in target else [response.json()]
            assert "LIS-01" in body["message"]["content" if "v1" in target else "parts"][0]["text"]


async def test_a_greeting_in_cx_agent_studios_form_is_answered(agent):
    sent = HYBRID | {"content": [{"text": "Hello!"}]}
    response = await agent.post({"message": sent}, "/a2a/message:send")
    assert response.headers["content-type"] == "application/json"
    assert text_of(response.json()["message"])


async def test_an_agent_context_in_an_unknown_form_does_not_stop_the_search(agent):
    sent = HYBRID | {"metadata": {GECX: "MY_SERIALIZED_AGENT_CONTEXT_STRING"}}
    reply = (await agent.post({"message": sent}, "/a2a/message:send")).json()["message"]
    assert (data_of(reply)["status"], data_of(reply)["ignored"]) == ("found", [GECX])


async def test_the_media_type_and_the_extension_are_confirmed_when_asked_for(agent):
    asked = {"Content-Type": "application/a2a+json", "A2A-Extensions": f"urn:other,{EXTENSION}"}
    response = await agent.post({"message": HYBRID}, "/a2a/message:send", bearer() | asked)
    assert response.headers["content-type"] == "application/a2a+json"
    assert response.headers["a2a-extensions"] == EXTENSION


@pytest.mark.parametrize("path", ["/a2a/", "/a2a/message:send", "/a2a/v1/message:stream"])
async def test_only_a_token_with_the_role_gets_in(agent, path):
    body = rpc("message/send", message=message()) | {"message": message()}
    for headers, status in (
        ({}, 401),
        ({"Authorization": "Basic YTpi"}, 401),
        (bearer(key="another-secret-of-at-least-32-bytes!"), 401),
        (bearer(exp=1), 401),
        (bearer(roles=["ROLE_SUPER_ADMIN", "ROLE_A2A_USERS"]), 403),
    ):
        response = await agent.post(body, path, headers)
        assert response.status_code == status
        assert response.headers["www-authenticate"].startswith("Bearer")
        assert response.json()["error"]["message"]
    assert (await agent.http.get("/a2a/tasks")).status_code == 401


async def test_without_a_key_every_token_is_refused(tmp_path):
    async with calling(tmp_path, {"TRIP_JWT_SECRET": ""}) as agent:
        assert (await agent.post(rpc("message/send", message=message()))).status_code == 401


BAD_MESSAGES = [
    (message(messageId=""), -32602, "message.messageId"),
    (message(contextId="c" * 256), -32602, "255"),
    (message(role="robot"), -32602, "message.role"),
    (message(parts=[]), -32602, "message.parts"),
    (message(parts=[{"text": 3}]), -32602, "message.parts.0.text"),
    (message(" \n", {"canal": "WhatsApp"}), -32602, "text part"),
    (message("a" * 4001), -32602, "4000"),
    (message("a\0"), -32602, "NUL"),
    (message(metadata={GECX: {"variables": {"a": "b" * 17_000}}}), -32602, "16384"),
    (message(metadata={GECX: '{"variables": {"a": 1e999}}'}), -32602, GECX),
    (message(metadata={GECX: '{"variables": {"a": %s}}' % ("[" * 300 + "]" * 300)}), -32602, GECX),
    (message(taskId="t"), -32001, "contextId"),
    (message(parts=[{"kind": "file", "file": {"bytes": "?"}}]), -32005, "files"),
    (message(parts=[{"text": SEARCH}, {"raw": "YQ=="}]), -32005, "files"),
]


async def test_an_invalid_message_gets_the_protocols_error_with_its_cause(agent):
    for sent, code, cause in BAD_MESSAGES:
        for method in ("message/send", "SendStreamingMessage"):
            body = (await agent.post(rpc(method, message=sent))).json()
            assert (body["id"], body["error"]["code"]) == (7, code)
            assert cause in body["error"]["message"]
        response = await agent.post({"message": sent}, "/a2a/message:send")
        assert response.status_code == (404 if code == -32001 else 400)
        assert cause in response.json()["error"]["message"]


async def test_an_invalid_request_gets_the_protocols_error(agent):
    for body, code in (
        ("{", -32700),
        (b"\xff", -32700),
        ("[" * 20_000, -32600),
        ([rpc("GetTask", id="t")], -32600),
        (rpc("GetTask") | {"jsonrpc": "1.0"}, -32600),
        (rpc("GetTask") | {"id": "\ud800"}, -32600),
        (rpc("Nothing"), -32601),
        (rpc(""), -32600),
        (rpc("SendMessage"), -32602),
        (rpc("SendMessage") | {"params": []}, -32602),
        (rpc("GetTask", id="t"), -32001),
        (rpc("tasks/cancel", id="t"), -32001),
        (rpc("SubscribeToTask", id="t"), -32001),
        (rpc("ListTaskPushNotificationConfigs", taskId="t"), -32003),
        (rpc("GetExtendedAgentCard"), -32004),
    ):
        assert (await agent.post(body)).json()["error"]["code"] == code, body
    for header, code in (({"A2A-Version": "2.0"}, -32009), ({"Content-Type": "text/xml"}, -32005)):
        body = rpc("ListTasks") if code == -32009 else "<a/>"
        assert (await agent.post(body, headers=bearer() | header)).json()["error"]["code"] == code
    assert (await agent.post("{", "/a2a/message:send")).status_code == 400
    assert (await agent.post({}, "/a2a/nothing")).status_code == 404
    assert (await agent.http.get("/a2a/tasks", headers=bearer())).json()["tasks"] == []


async def test_the_sdks_own_exceptions_are_not_quoted(agent):
    responses = [
        await agent.post(rpc("tasks/get", id=["marker"])),
        await agent.post(rpc("tasks/get", id="t", historyLength=10**30)),
        await agent.post(rpc("GetTask", id="t", historyLength="marker")),
        await agent.http.get("/a2a/tasks?pageSize=marker", headers=bearer()),
    ]
    for response in responses:
        assert "marker" not in response.text
        assert response.json()["error"]["message"].startswith("The parameters are not valid")


@pytest.mark.parametrize("path", ["/a2a/", "/a2a/message:send"])
async def test_a_large_request_is_refused(agent, path):
    response = await agent.post(rpc("message/send", message=message("a" * 70_000)), path)
    assert response.status_code == 413
    assert "65536" in response.json()["error"]["message"]


async def test_no_damage_to_a_request_is_an_internal_error(agent):
    chance = random.Random(7)
    junk = [None, True, -1, 1e308, 10**40, "", "x", "\ud800", "\0", [], [[]], {}, {"data": {}}]

    def damaged(value):
        if chance.random() < 0.06:
            return chance.choice(junk)
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items()}
        return [damaged(item) for item in value] if isinstance(value, list) else value

    context = {"cliente": {"nome": "Ana", "telefone": 11999990000}, "adultos": 2, "canal": "Web"}
    metadata = {GECX: {"variables": {"a": [1], "destino": "Roma"}}, EXTENSION: context}
    answered = 0
    for _ in range(200):
        method = chance.choice(["message/send", "SendMessage"])
        sent = message(SEARCH, context, contextId="c", metadata=metadata)
        body = (await agent.post(json.dumps(damaged(rpc(method, message=sent))))).json()
        assert body.get("error", {}).get("code") != -32603
        answered += "result" in body
    assert answered > 40
