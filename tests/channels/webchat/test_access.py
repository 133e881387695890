import asyncio
import json
from datetime import timedelta

import aiohttp
import pytest

from orchestrator.app import assemble, web_app
from orchestrator.channels.webchat import resume
from orchestrator.errors import SetupError
from states.conversation import Channel
from states.step import begin
from tests.support.core import START, WHATSAPP, environ_for
from tests.support.webchat import SECRET, Closed, Refused, joined, served, token

SITE, PARTNER, OTHER = "https://www.site.example", "https://partner.example", "https://b.example"
PARTNER_NUMBER = "5521988887777"
NOW = int(START.timestamp())


@pytest.fixture(params=["webchat", "sse"])
def channel(request):
    return request.param


@pytest.fixture
async def server(tmp_path):
    environ = environ_for(
        tmp_path,
        TRIP_JWT_SECRET=SECRET,
        TRIP_ALLOWED_ORIGINS=f"{SITE.upper()}:443/",
        TRIP_WHITELABELS=json.dumps({PARTNER: PARTNER_NUMBER, OTHER: "5531977776666"}),
    )
    async with served(environ) as running:
        yield running


async def outcome(url, channel, **hello):
    try:
        async with joined(url, channel, **hello):
            return "welcome"
    except Refused as refused:
        return refused.code


async def login_of(core, chat):
    await core.runner.settle()
    return (await core.runner.find(chat.id)).conversation.login


async def test_a_forged_expired_or_unsigned_token_gets_no_welcome(server, channel):
    unsigned = token(key=None, algorithm="none")
    for bad in (token(key="x" * 32), token(exp=NOW), unsigned, "junk"):
        assert await outcome(server[1], channel, jwt=bad) == "bad_jwt"


async def test_only_its_own_secret_opens_a_conversation(server, channel, tmp_path):
    core, url = server
    agents_id, agents_secret = resume.new_secret()
    await core.runner.create(begin(agents_id, Channel.A2A), resume.hashed(agents_secret))
    async with joined(url) as ana, joined(url) as bia:
        stolen = bia.resume.replace(bia.id, ana.id)
        stored = (await core.runner.find(ana.id)).resume_hash
        for bad in (ana.id, stolen, stored, resume.new_secret()[1], agents_secret, "\0\ud800"):
            assert await outcome(url, channel, resume=bad) == "bad_resume"
        assert await outcome(url, channel, resume=ana.resume) == "welcome"
    on_disk = b"".join(path.read_bytes() for path in tmp_path.glob("trip.db*"))
    assert stored.encode() in on_disk
    assert ana.resume.partition(".")[2].encode() not in on_disk


async def test_a_logged_in_conversation_is_for_that_user_alone(server, channel):
    core, url = server
    async with joined(url, channel, jwt=token(7, name="Ana")) as ana:
        pass
    for jwt, expected in [
        (None, "bad_resume"),
        (token("bia"), "bad_resume"),
        (token(7, exp=NOW), "bad_jwt"),
        (token("7", name="Ana", exp=NOW + 5), "welcome"),
    ]:
        assert await outcome(url, channel, resume=ana.resume, jwt=jwt) == expected
    await core.runner.settle()
    assert (await core.runner.find(ana.id)).last_input == 0


async def test_each_sse_request_needs_the_users_token(server):
    async with joined(server[1], "sse", jwt=token()) as chat:
        del chat.session.headers["X-Trip-Jwt"]
        (error,) = await chat.send("message", id="a", text="Oi")
        assert (error["code"], error["id"]) == ("bad_resume", "a")
        assert (await chat.session.get("/sse/events")).status == 401


async def test_logging_in_upgrades_the_conversation_and_so_do_new_claims(server, channel):
    core, url = server
    async with joined(url, channel) as first:
        await first.say("Oi")
    for name in ("Ana", "Ana Souza", "Ana"):
        async with joined(url, channel, resume=first.resume, jwt=token(name=name)) as chat:
            assert name in [item["value"] for item in chat.welcome["noted"]]
            assert (await login_of(core, chat)).name == name
    assert await outcome(url, channel, resume=first.resume) == "bad_resume"


async def test_a_login_frame_upgrades_once_and_never_changes_the_user(server):
    core, url = server
    async with joined(url) as chat:
        assert (await chat.send("login", jwt="junk"))[-1]["code"] == "bad_jwt"
        await chat.send_raw(json.dumps({"type": "login", "jwt": token(name="Ana")}))
        assert "Ana" in str((await chat.until("status"))[-1]["noted"])
        assert (await chat.send("login", jwt=token("bia")))[-1]["code"] == "bad_resume"
        assert (await chat.say("Oi"))[-1]["type"] == "turn"
        assert (await login_of(core, chat)).subject == "ana"


async def test_an_anonymous_tab_sees_nothing_after_another_tab_logs_in(server, channel):
    _, url = server
    async with joined(url, channel) as anonymous:
        async with joined(url, resume=anonymous.resume, jwt=token(name="Ana")) as ana:
            await ana.say("Oi")
        with pytest.raises(Closed):
            await anonymous.receive()


async def test_of_two_users_logging_in_at_once_only_one_gets_the_conversation(server):
    core, url = server
    async with joined(url) as first:
        users = ("ana", "bia")
        await asyncio.gather(
            *[outcome(url, "webchat", resume=first.resume, jwt=token(user)) for user in users]
        )
        assert (await login_of(core, first)).subject in users
        assert (await core.runner.find(first.id)).last_input == 1


async def test_a_token_that_expires_while_connected_can_be_renewed(server):
    core, url = server
    async with joined(url, jwt=token(exp=NOW + 60)) as chat:
        core.clock.advance(timedelta(seconds=59))
        assert (await chat.say("Oi"))[-1]["type"] == "turn"
        core.clock.advance(timedelta(seconds=1))
        (error,) = await chat.send("message", id="a", text="Oi")
        assert (error["code"], error["id"]) == ("bad_jwt", "a")
        await chat.send_raw(json.dumps({"type": "login", "id": "in", "jwt": token()}))
        assert await chat.receive() == {"type": "ack", "id": "in"}
        assert (await chat.send("message", id="a", text="Oi"))[-1]["type"] == "turn"


async def test_an_expired_token_reads_nothing_more(server, channel):
    core, url = server
    async with joined(url, channel, jwt=token(exp=NOW + 60)) as old:
        core.clock.advance(timedelta(seconds=60))
        async with joined(url, resume=old.resume, jwt=token()) as new:
            await new.say("Oi")
        with pytest.raises(Closed):
            await old.receive()


async def test_only_listed_sites_and_our_own_may_embed_the_chat(server, channel):
    _, url = server
    for origin in (None, url, url.replace("http", "https"), SITE, PARTNER):
        assert await outcome(url, channel, origin=origin) == "welcome"
    lookalikes = (f"{SITE}.evil.example", f"{SITE}:8443", SITE.replace("https", "http"))
    for origin in ("https://evil.example", "null", "http://127.0.0.1:1", *lookalikes):
        assert await outcome(url, channel, origin=origin) == "origin"


@pytest.mark.parametrize("path", ["hello", "send", "events"])
async def test_browsers_get_cors_headers_for_allowed_sites_only(server, path):
    for origin, status, allowed in ((SITE, 204, SITE), ("https://evil.example", 403, None)):
        asked = aiohttp.request("OPTIONS", f"{server[1]}/sse/{path}", headers={"Origin": origin})
        async with asked as answer:
            assert answer.status == status
            assert answer.headers.get("Access-Control-Allow-Origin") == allowed


async def test_the_origin_alone_decides_whose_whatsapp_is_given(server, channel):
    for origin, claimed, number in ((PARTNER, None, PARTNER_NUMBER), (SITE, PARTNER, WHATSAPP)):
        async with joined(server[1], channel, origin=origin, whitelabel=claimed) as chat:
            link = (await chat.press("person"))[-2]["link"]["url"]
            assert link.startswith(f"https://wa.me/{number}?")
            assert chat.id in link


async def test_a_conversation_stays_with_its_label(server, channel):
    _, url = server
    async with joined(url, origin=PARTNER) as theirs, joined(url, origin=SITE) as ours:
        for chat, origin, expected in [
            (theirs, PARTNER, "welcome"),
            (theirs, OTHER, "bad_resume"),
            (theirs, SITE, "bad_resume"),
            (ours, PARTNER, "bad_resume"),
            (ours, url, "welcome"),
        ]:
            assert await outcome(url, channel, origin=origin, resume=chat.resume) == expected


def test_a_bad_origin_setting_is_named(tmp_path):
    core = assemble(environ_for(tmp_path, TRIP_ALLOWED_ORIGINS="www.site.example"))
    with pytest.raises(SetupError, match="TRIP_ALLOWED_ORIGINS"):
        web_app(core)
    core.database.close()
