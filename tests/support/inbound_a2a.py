"""A calling agent that writes A2A's JSON by hand."""

import json
from contextlib import asynccontextmanager
from itertools import count

import httpx

from tests.support.core import environ_for
from tests.support.webchat import SECRET, served, token

EXTENSION = "https://theifriend.com/a2a/extensions/caller-context/v1"
GECX = "gecx_a2a_agent_context"
SEARCH = "Passeio em Lisboa"

_ids = count(1)


def bearer(sub="partner", roles=("ROLE_A2A_USER",), **claims):
    return {"Authorization": f"Bearer {token(sub, roles=list(roles), **claims)}"}


def message(text=SEARCH, *data, **fields):
    parts = [{"kind": "text", "text": text}, *({"kind": "data", "data": each} for each in data)]
    return {"role": "user", "messageId": f"m{next(_ids)}", "parts": parts} | fields


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def text_of(reply):
    return reply["parts"][0]["text"]


def data_of(reply):
    return reply["parts"][1]["data"]


def agent_context_of(reply):
    return json.loads(reply["metadata"][GECX])


def events_of(response):
    assert response.headers["content-type"].startswith("text/event-stream")
    return [json.loads(line[5:]) for line in response.text.splitlines() if line.startswith("data:")]


class Agent:
    def __init__(self, core, url, http):
        self.core, self.url, self.http = core, url, http

    async def post(self, body, path="/a2a/", headers=None):
        raw = body if isinstance(body, str | bytes) else json.dumps(body)
        headers = {"Content-Type": "application/json"} | (bearer() if headers is None else headers)
        return await self.http.post(path, content=raw, headers=headers)

    async def send(self, sent, sub="partner", **params):
        """The 0.3 reply to a message."""
        response = await self.post(rpc("message/send", message=sent, **params), headers=bearer(sub))
        assert "result" in response.json(), response.text
        return response.json()["result"]

    async def say(self, text=SEARCH, *data, **fields):
        return await self.send(message(text, *data, **{"contextId": "chat"} | fields))


@asynccontextmanager
async def calling(directory, settings=None, **parts):
    environ = environ_for(directory, TRIP_JWT_SECRET=SECRET) | (settings or {})
    async with (
        served(environ, **parts) as (core, url),
        httpx.AsyncClient(base_url=url, trust_env=False, verify=False, timeout=60) as http,
    ):
        yield Agent(core, url, http)
