import base64
import json
from datetime import timedelta
from urllib.parse import parse_qsl

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from orchestrator.clock import ManualClock
from orchestrator.demo.hosting import hosted
from orchestrator.errors import SetupError
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from states.handoff import ErrorCode
from tests.support.core import START
from tests.support.remote_agent import Relay, rigged


class Issuer:
    def __init__(self):
        self.granted = []
        self.takes_basic = True
        self.app = Starlette(routes=[Route("/token", self._token, methods=["POST"])])

    async def _token(self, request):
        form = dict(parse_qsl((await request.body()).decode()))
        if "assertion" in form:
            claims = jwt.decode(form["assertion"], options={"verify_signature": False})
            self.granted.append(claims)
            identity = jwt.encode({"exp": claims["exp"]}, "k" * 32)
            return JSONResponse({"access_token": "google", "id_token": identity, "expires_in": 600})
        basic = base64.b64decode(request.headers.get("authorization", "")[6:])
        if not (basic == b"trip:s%3A1" if self.takes_basic else form.get("client_secret") == "s:1"):
            return JSONResponse({"error": "invalid_client"}, 401)
        self.granted.append(form)
        return JSONResponse({"access_token": f"t{len(self.granted)}", "expires_in": 600})

    def oauth(self, secret="s:1"):
        return {
            "REMOTE_AGENT_TOKEN_URL": self.url,
            "REMOTE_AGENT_CLIENT_ID": "trip",
            "REMOTE_AGENT_CLIENT_SECRET": secret,
            "REMOTE_AGENT_SCOPE": "a2a",
        }


@pytest.fixture
async def issuer():
    issuer = Issuer()
    async with hosted(issuer.app) as url:
        issuer.url = f"{url}/token"
        yield issuer


async def test_an_api_key_goes_with_every_request():
    more = {"REMOTE_AGENT_API_KEY": "k", "REMOTE_AGENT_API_KEY_HEADER": "X-Key"}
    async with rigged(**more) as (agent, client):
        await Relay(client).begin()
    assert [headers["x-key"] for headers in agent.headers] == ["k", "k"]


@pytest.mark.parametrize("takes_basic", [True, False])
async def test_a_token_is_reused_until_it_is_old_or_refused(issuer, takes_basic):
    issuer.takes_basic, clock = takes_basic, ManualClock(START)
    async with rigged(clock=clock, **issuer.oauth()) as (agent, client):
        relay = Relay(client)
        await relay.begin()
        clock.advance(timedelta(seconds=590))
        agent.script({"status": 401})
        await relay.say("oi")
    sent = [headers["authorization"] for headers in agent.headers]
    assert sent == ["Bearer t1", "Bearer t1", "Bearer t2", "Bearer t3"]
    assert len(agent.received) == 2
    assert issuer.granted[0]["scope"] == "a2a"


async def test_a_wrong_secret_fails_before_the_agent_hears_anything(issuer):
    async with rigged(**issuer.oauth("wrong")) as (agent, client):
        with pytest.raises(SpecialistError) as failure:
            await Relay(client).begin()
    assert (failure.value.code, agent.headers) == (ErrorCode.NOT_AUTHORISED, [])


@pytest.fixture(scope="module")
def private_key():
    key = rsa.generate_private_key(65537, 2048)
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(pem, pkcs8, serialization.NoEncryption()).decode()


@pytest.mark.parametrize("named_by", ["setting", "default"])
@pytest.mark.parametrize("kind", ["access_token", "id_token"])
async def test_a_service_account_gets_a_google_token(
    issuer, private_key, tmp_path, monkeypatch, kind, named_by
):
    file = tmp_path / "key.json"
    account = {"client_email": "trip@project.test", "project_id": "p", "token_uri": issuer.url}
    file.write_text(json.dumps({"type": "service_account", "private_key": private_key} | account))
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    more = {"REMOTE_AGENT_GOOGLE": kind}
    if named_by == "setting":
        more["REMOTE_AGENT_GOOGLE_KEY_FILE"] = str(file)
    else:
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(file))
    async with rigged(**more) as (agent, client):
        await Relay(client).begin()
    (claims,) = issuer.granted
    last = agent.headers[-1]
    if kind == "access_token":
        assert claims["scope"] == "https://www.googleapis.com/auth/cloud-platform"
        assert last["authorization"] == "Bearer google"
    else:
        assert claims["target_audience"] == f"http://{last['host']}"
        assert last["authorization"].startswith("Bearer ey")


def test_settings_name_what_is_missing():
    assert RemoteAgentSettings.load({"REMOTE_AGENT_CLIENT_ID": "trip"}).missing == (
        "REMOTE_AGENT_URL",
        "REMOTE_AGENT_TOKEN_URL",
        "REMOTE_AGENT_CLIENT_SECRET",
    )


@pytest.mark.parametrize(
    ("environ", "cause"),
    [
        ({"REMOTE_AGENT_URL": "http://agent.test"}, "https"),
        ({"REMOTE_AGENT_API_KEY": "k", "REMOTE_AGENT_GOOGLE": "id_token"}, "only one"),
        ({"REMOTE_AGENT_INPUT_VARIABLES": '{"nome": "n"}'}, "not one of trip_session_id"),
        ({"REMOTE_AGENT_CARD": "absent.json"}, "REMOTE_AGENT_CARD"),
    ],
)
def test_a_bad_setting_is_named(environ, cause):
    with pytest.raises(SetupError, match=cause):
        RemoteAgentSettings.load(environ)
