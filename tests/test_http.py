import asyncio
from contextlib import asynccontextmanager

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from orchestrator.demo.hosting import hosted
from orchestrator.http import NEVER_SENT, Client, ReplyTooLarge

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nSet-Cookie: who=ana\r\n\r\nok"


@asynccontextmanager
async def raw_server(*replies):
    """Answers bodiless requests with these bytes in turn, hanging up after any but OK."""
    requests, queue = [], iter(replies)

    async def serve(reader, writer):
        try:
            while True:
                requests.append(await reader.readuntil(b"\r\n\r\n"))
                writer.write(reply := next(queue, b""))
                if reply != OK:
                    break
        except asyncio.IncompleteReadError:
            pass
        finally:
            writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"localhost:{server.sockets[0].getsockname()[1]}", requests


async def test_no_cookie_is_replayed():
    async with raw_server(OK, OK) as (host, requests), Client() as http:
        await http.get(f"http://{host}")
        await http.get(f"http://{host}")
    assert b"cookie" not in requests[1].lower()


@pytest.mark.parametrize("method", ["POST", "PATCH"])
@pytest.mark.parametrize("reply", [b"", b"not http\r\n\r\n", OK[:-1]])
async def test_a_broken_reply_is_neither_resent_nor_taken_for_unsent(method, reply):
    async with raw_server(OK, reply) as (host, requests), Client() as http:
        await http.get(f"http://{host}")  # aiohttp resends only on a reused connection
        with pytest.raises(httpx.TransportError) as caught:
            await http.exchange(httpx.Request(method, f"http://{host}"), 100)
    assert not isinstance(caught.value, NEVER_SENT)
    assert len(requests) == 2


async def test_a_refused_connection_is_known_to_be_unsent():
    async with hosted(Starlette()) as url:
        pass
    async with Client() as http:
        with pytest.raises(NEVER_SENT):
            await http.post(url)


async def test_a_reply_past_the_limit_is_refused():
    async with raw_server(OK, OK) as (host, _), Client() as http:
        assert await http.exchange(httpx.Request("GET", f"http://{host}"), 2) == (200, b"ok")
        with pytest.raises(ReplyTooLarge):
            await http.exchange(httpx.Request("GET", f"http://{host}"), 1)


async def test_more_requests_than_the_usual_pool_limit_wait_at_once():
    everyone = asyncio.Barrier(150)

    async def wait(request):
        await everyone.wait()
        return Response()

    async with hosted(Starlette(routes=[Route("/", wait)])) as url, Client() as http:
        async with asyncio.timeout(60):
            replies = await asyncio.gather(*(http.get(url) for _ in range(150)))
    assert {reply.status_code for reply in replies} == {200}


async def test_https_goes_through_the_proxy_and_loopback_does_not(monkeypatch):
    refusal = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n"
    async with raw_server(refusal) as (proxy, requests):
        monkeypatch.setenv("https_proxy", proxy)
        monkeypatch.setenv("no_proxy", ".inside.invalid")
        async with Client() as http:
            pool_for = http.transport.pool_for
            for url in ("https://localhost", "https://127.0.0.1", "https://api.inside.invalid"):
                assert pool_for(httpx.URL(url)).proxy is None
            assert pool_for(httpx.URL("https://org.invalid")).proxy
            with pytest.raises(NEVER_SENT):
                await http.post("https://org.invalid/", headers={"Authorization": "secret"})
    assert requests[0].startswith(b"CONNECT org.invalid:443 ")
    assert b"secret" not in requests[0]
