import json

import aiohttp
import pytest

from orchestrator.channels.webchat import sse
from orchestrator.store.records import StoreUnavailable
from tests.support.core import M1_DIALOGUE, environ_for, simulated_org
from tests.support.webchat import Closed, Refused, connected, joined, served

both_channels = pytest.mark.parametrize("channel", ["webchat", "sse"])


def messages(frames):
    return [frame for frame in frames if frame["type"] == "message"]


@both_channels
async def test_an_input_gets_its_ack_its_messages_and_its_turn(tmp_path, channel):
    async with served(environ_for(tmp_path)) as (core, url), joined(url, channel) as chat:
        assert chat.welcome["state"] == "discovering"
        assert chat.welcome["limits"] == {"message_length": 4000}
        assert "Trip" in chat.welcome["greeting"]
        ack, echo, reply, turn = await chat.send("message", id="a", text="Oi 😀", extra=[1])
        assert ack == {"type": "ack", "id": "a"}
        assert (echo["author"], echo["text"], echo["offset"]) == ("customer", "Oi 😀", 1)
        assert (reply["author"], reply["offset"]) == ("trip", 2)
        assert turn == {"type": "turn", "id": "a", "state": "discovering", "asks": ["request"]}
        assert await chat.send("message", id="a", text="Outra coisa") == [ack, turn]
        assert (await core.runner.find(chat.id)).conversation.channel == channel


@both_channels
async def test_m1_reaches_the_specialist_and_goes_on_after_a_restart(tmp_path, channel):
    async with simulated_org() as (_, org):
        environ = environ_for(tmp_path, **org)
        async with served(environ) as (_, url), joined(url, channel) as first:
            assert (await first.say(*M1_DIALOGUE))[-1]["state"] == "relaying"
        hello = {"resume": first.resume, "after": messages(first.frames)[-1]["offset"]}
        async with served(environ) as (_, url), joined(url, channel, **hello) as chat:
            assert chat.welcome["state"] == "relaying"
            frames = await chat.say("Pode ser de manhã")
            assert [m["author"] for m in messages(frames)] == ["customer", "specialist"]


@both_channels
@pytest.mark.parametrize(("after", "offsets"), [(None, [1, 2, 3, 4]), (3, [4]), (4, []), (99, [])])
async def test_resuming_replays_what_was_missed(tmp_path, channel, after, offsets):
    async with served(environ_for(tmp_path)) as (_, url):
        async with joined(url) as first:
            await first.say("Oi", "Olá")
        async with joined(url, channel, resume=first.resume, after=after) as chat:
            assert (chat.id, chat.welcome["offset"]) == (first.id, 4)
            await chat.say("Bom dia")
            assert [m["offset"] for m in messages(chat.frames)] == [*offsets, 5, 6]


async def test_two_tabs_on_different_channels_stay_in_step(tmp_path):
    async with (
        served(environ_for(tmp_path)) as (_, url),
        joined(url) as one,
        joined(url, "sse", resume=one.resume) as two,
    ):
        for speaker, listener in ((one, two), (two, one)):
            frames = await speaker.say("Oi")
            assert messages(await listener.until("turn")) == messages(frames)


@both_channels
async def test_a_card_number_is_never_shown_or_stored(tmp_path, channel):
    async with served(environ_for(tmp_path)) as (_, url), joined(url, channel) as chat:
        await chat.say("meu cartão é 4111111111111111")
        await chat.send("attachment", name="4111111111111111.png", mime="")
        stored = b"".join(path.read_bytes() for path in tmp_path.glob("trip.db*"))
    assert b"final 1111" in stored
    assert b"4111111111111111" not in stored + json.dumps(chat.frames).encode()


@both_channels
async def test_an_input_that_cannot_be_stored_gets_no_ack(tmp_path, channel, monkeypatch):
    async def fail(*_):
        raise StoreUnavailable("disk full")

    async with served(environ_for(tmp_path)) as (core, url), joined(url, channel) as chat:
        with monkeypatch.context() as patch:
            for write in ("commit", "enqueue", "create"):
                patch.setattr(core.store, write, fail)
            (error,) = await chat.send("message", id="a", text="Oi")
            assert (error["code"], error["id"]) == ("unavailable", "a")
            with pytest.raises(Refused, match="unavailable"):
                async with joined(url, channel):
                    pass
        assert len(messages(await chat.send("message", id="a", text="Oi"))) == 2


@both_channels
async def test_shutting_down_lets_readers_go_and_takes_nobody_new(tmp_path, channel):
    async with served(environ_for(tmp_path)) as (core, url), joined(url, channel) as chat:
        await core.runner.drain()
        with pytest.raises(Closed):
            await chat.receive()
        with pytest.raises(Refused, match="unavailable"):
            async with joined(url, channel):
                pass


async def test_a_socket_may_say_hello_after_a_mistake_but_only_once(tmp_path):
    async with served(environ_for(tmp_path)) as (_, url), connected(url) as chat:
        (early,) = await chat.send("message", id="a", text="Oi")
        assert (early["code"], early["id"]) == ("bad_frame", "a")
        assert (await chat.greet({"type": "hello", "after": "x"}))["code"] == "bad_frame"
        assert (await chat.greet({"type": "hello"}))["type"] == "welcome"
        assert (await chat.greet({"type": "hello"}))["code"] == "bad_frame"
        assert (await chat.say("Oi"))[-1]["type"] == "turn"


async def test_a_repeated_post_is_answered_with_its_turn(tmp_path):
    async with served(environ_for(tmp_path)) as (_, url), joined(url, "sse") as chat:
        sent = {"type": "message", "id": "a", "text": "Oi"}
        first = await (await chat.session.post("/sse/send", json=sent)).json()
        assert first == {"type": "ack", "id": "a"}
        turn = (await chat.until("turn"))[-1]
        again = await (await chat.session.post("/sse/send", json=sent)).json()
        assert again == first | {"turn": turn}


async def test_the_stream_numbers_its_messages_and_keeps_alive(tmp_path, monkeypatch):
    monkeypatch.setattr(sse, "KEEP_ALIVE_SECONDS", 0.01)
    async with served(environ_for(tmp_path)) as (_, url), joined(url) as chat:
        reply = messages(await chat.say("Oi"))[-1]
        headers = {"Authorization": f"Bearer {chat.resume}", "Last-Event-ID": "1"}
        async with aiohttp.request("GET", f"{url}/sse/events", headers=headers) as stream:
            assert stream.content_type == "text/event-stream"
            assert await stream.content.readline() == b"id: 2\n"
            assert json.loads((await stream.content.readline()).removeprefix(b"data:")) == reply
            rest = [await stream.content.readline() for _ in range(6)]
            assert rest == [b"\n", b": keep-alive\n"] * 3
        for more, status in (({"Last-Event-ID": "x"}, 400), ({"Authorization": ""}, 401)):
            async with aiohttp.request("GET", f"{url}/sse/events", headers=headers | more) as bad:
                assert (bad.status, (await bad.json())["type"]) == (status, "error")
