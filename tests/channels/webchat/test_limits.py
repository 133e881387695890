import asyncio
import json
from datetime import timedelta

import pytest

from orchestrator.app import web_app
from orchestrator.channels import limits
from orchestrator.runner.runner import MOST_WAITING
from tests.support.core import M1_DIALOGUE, environ_for, running_core, simulated_org
from tests.support.webchat import Closed, Refused, connected, joined, served


@pytest.fixture(params=["webchat", "sse"])
def channel(request):
    return request.param


@pytest.fixture
async def chat(tmp_path, channel):
    async with served(environ_for(tmp_path)) as (_, url), joined(url, channel) as client:
        yield client


def result(frames):
    return frames[-1].get("code", "taken")


def behind_proxy(address):
    return {"headers": {"X-Forwarded-For": address}}


@pytest.mark.parametrize("character", ["a", "😀"])
async def test_message_length(chat, character):
    (error,) = await chat.send("message", id="over", text=character * 4001)
    assert (error["code"], error["id"]) == ("too_long", "over")
    assert "4.000" in error["message"]
    assert result(await chat.say(character * 4000)) == "taken"


async def test_frame_size(chat):
    frame = {"type": "message", "id": "a", "text": "Oi", "padding": ""}
    room = 64 * 1024 - len(json.dumps(frame))
    assert result(await chat.send(**frame | {"padding": "x" * (room + 1)})) == "too_large"
    assert result(await chat.send(**frame | {"padding": "x" * room})) == "taken"


async def test_a_body_of_unstated_length_is_cut_off_too(tmp_path):
    async def endless():
        while True:
            yield b" " * 4096
            await asyncio.sleep(0.001)

    async with served(environ_for(tmp_path)) as (_, url), connected(url, "sse") as client:
        answer = await client.session.post("/sse/hello", data=endless())
        assert (answer.status, (await answer.json())["code"]) == (413, "too_large")


async def test_nesting(chat):
    def nested(levels):
        return json.loads("[" * levels + "]" * levels)

    (error,) = await chat.send("message", id="over", text="Oi", extra=nested(32))
    assert (error["code"], error["id"]) == ("bad_frame", "over")
    assert result(await chat.send("message", text="[{" * 99, extra=nested(31))) == "taken"


async def test_id_and_file_name_length(chat):
    assert result(await chat.send("message", id="a" * 129, text="Oi")) == "bad_frame"
    assert result(await chat.send("attachment", name="a" * 501)) == "bad_frame"
    assert result(await chat.send("attachment", id="a" * 128, name="a" * 500)) == "taken"


async def test_queued_inputs(tmp_path, channel, monkeypatch):
    async with served(environ_for(tmp_path)) as (core, url), joined(url, channel) as chat:
        go_on, perform = asyncio.Event(), core.performer.perform

        async def held_up(*args, **options):
            await go_on.wait()
            return await perform(*args, **options)

        monkeypatch.setattr(type(core.performer), "perform", staticmethod(held_up))
        monkeypatch.setattr(type(core.performer), "leaves_the_process", lambda *_: True)
        for n in range(1 + MOST_WAITING):  # one runs, and the rest wait
            await chat.send_raw(json.dumps({"type": "message", "id": str(n), "text": "Oi"}))
            await chat.until("ack", id=str(n))
        assert result(await chat.send("message", id="over", text="Oi")) == "queue_full"
        go_on.set()
        await chat.until("turn", id=str(MOST_WAITING))
        assert result(await chat.send("message", id="over", text="Oi")) == "taken"


async def test_messages_a_minute_hold_across_connections(tmp_path, channel):
    async with served(environ_for(tmp_path)) as (core, url):
        async with joined(url) as first:
            for _ in range(120):
                assert result(await first.send("message", id="a", text="Oi")) == "taken"
        async with joined(url, channel, resume=first.resume, after=2) as chat:
            (error,) = await chat.send("message", id="b", text="Oi")
            assert (error["code"], error["id"], error["retry_after"]) == ("rate_limited", "b", 1)
            core.clock.advance(timedelta(seconds=1))
            assert result(await chat.send("message", id="b", text="Oi")) == "taken"


async def test_messages_a_minute_from_one_address(tmp_path, channel):
    environ = environ_for(tmp_path, TRIP_ADDRESS_MESSAGES_PER_MINUTE="2")
    async with served(environ) as (_, url):
        for expected in ("taken", "taken", "rate_limited"):
            async with joined(url, channel) as chat:
                assert result(await chat.say("Oi")) == expected


@pytest.mark.parametrize(("proxies", "neighbour"), [("127.0.0.1", True), ("", False)])
async def test_new_conversations_from_one_address(tmp_path, channel, proxies, neighbour):
    async def welcomed(address, **hello):
        try:
            async with joined(url, channel, **behind_proxy(address), **hello) as chat:
                return chat
        except Refused as refused:
            assert refused.code == "rate_limited"

    environ = environ_for(tmp_path, TRIP_CONVERSATIONS_PER_MINUTE="2", TRIP_TRUSTED_PROXIES=proxies)
    async with served(environ) as (_, url):
        assert await welcomed("2001:db8::1")
        last = await welcomed("2001:db8::2")
        assert not await welcomed("192.0.2.9, 2001:db8::3")
        assert await welcomed("2001:db8::2", resume=last.resume)
        assert bool(await welcomed("192.0.2.9")) is neighbour


async def test_hand_offs_from_one_address_then_whatsapp(tmp_path, channel):
    more = {"TRIP_HANDOFFS_PER_HOUR": "2", "TRIP_TRUSTED_PROXIES": "127.0.0.1"}
    async with (
        simulated_org() as (_, org),
        served(environ_for(tmp_path, **org, **more)) as (_, url),
    ):
        handed_off = []
        for address in ("192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.2"):
            async with joined(url, channel, **behind_proxy(address)) as chat:
                handed_off.append((await chat.say(*M1_DIALOGUE))[-1]["state"] == "relaying")
                assert ("https://wa.me/" in str(chat.frames)) is not handed_off[-1]
        assert handed_off == [True, True, False, True]


async def test_turning_rate_limits_off_leaves_the_size_limits(tmp_path):
    ones = {"TRIP_MESSAGES_PER_MINUTE": "1", "TRIP_CONVERSATIONS_PER_MINUTE": "1"}
    environ = environ_for(tmp_path, TRIP_RATE_LIMITS="false", **ones)
    async with served(environ) as (_, url), joined(url), joined(url) as chat:
        assert result(await chat.say("Oi", "Oi")) == "taken"
        assert result(await chat.say("a" * 4001)) == "too_long"


async def test_time_to_say_hello(tmp_path, monkeypatch):
    async with served(environ_for(tmp_path)) as (_, url), joined(url) as prompt:
        monkeypatch.setattr(limits, "HELLO_SECONDS", 0.05)
        async with connected(url) as silent:
            assert (await silent.receive())["code"] == "hello_timeout"
            with pytest.raises(Closed):
                await silent.receive()
        assert result(await prompt.say("Oi")) == "taken"


async def test_time_to_finish_a_body(tmp_path, monkeypatch):
    async def unfinished():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(limits, "HELLO_SECONDS", 0.05)
    async with served(environ_for(tmp_path)) as (_, url), connected(url, "sse") as client:
        assert (await client.session.post("/sse/hello", data=unfinished())).status == 408


@pytest.mark.parametrize("stalls", [False, True])
async def test_a_reader_that_never_reads_is_let_go(tmp_path, channel, monkeypatch, stalls):
    """At the ASGI level, since the kernel's buffers would first take megabytes."""
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.05)
    environ = environ_for(tmp_path)
    async with served(environ) as (_, url), joined(url) as chat:
        await chat.say("Oi")
    incoming, replayed = asyncio.Queue(), asyncio.Event()
    headers = [(b"authorization", f"Bearer {chat.resume}".encode())]
    scope = {"scheme": "http", "headers": headers, "query_string": b""}
    if channel == "sse":
        scope |= {"type": "http", "method": "GET", "path": "/sse/events"}
    else:
        scope |= {"type": "websocket", "path": "/ws"}
        incoming.put_nowait({"type": "websocket.connect"})
        hello = json.dumps({"type": "hello", "resume": chat.resume})
        incoming.put_nowait({"type": "websocket.receive", "text": hello})

    async def send(message):
        if "customer" in str(message):
            replayed.set()
            if stalls:
                await asyncio.Event().wait()

    async with running_core(environ) as core:
        connection = asyncio.create_task(web_app(core)(scope, incoming.get, send))
        await replayed.wait()
        done, _ = await asyncio.wait([connection], timeout=30 if stalls else 0.2)
        assert bool(done) is stalls
        await core.runner.drain()
        await connection
