"""Authorised calls to one Salesforce org: the token, retries, and what each failure means."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

import httpx
import jwt

from orchestrator.clock import Clock
from orchestrator.environment import check_secure_url
from orchestrator.http import Client
from orchestrator.specialists import SpecialistError, calls
from orchestrator.specialists.agentforce.messages import api_word
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import ErrorCode

AGENT_API = "/einstein/ai-agent/v1"
DATA_API = "/services/data/v62.0"
USUAL_GATEWAY = "https://api.salesforce.com"
LARGEST_DATA_REPLY = 32 << 20  # a describe lists every picklist value of every field
BUSY = (423, 429)  # refused, not processed, so safe to send again


class Refused(SpecialistError):
    """A reply that is not a success. `body` may quote the request, so it is not for logs."""

    def __init__(self, status: int, body: bytes, code: ErrorCode | None = None) -> None:
        self.status = status
        self.body = body[:2000].decode(errors="replace")
        named = re.search(r'"error(?:Code)?"\s*:\s*"([^"]*)"', self.body)
        detail = f"HTTP {status} {api_word(named and named[1])}".rstrip()
        super().__init__(code or calls.code_of(status), detail)


@dataclass(frozen=True, slots=True)
class Token:
    value: str = field(repr=False)
    instance_url: str
    gateway: str
    is_jwt: bool


class Org:
    def __init__(self, settings: AgentforceSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._http = Client()
        self._token = calls.Cached(self._fetch_token, clock)

    async def start_session(self, key: str, variables: Mapping[str, str]) -> str:
        token = await self.token()
        body: dict[str, Any] = {
            "externalSessionKey": key,
            "instanceConfig": {"endpoint": self._settings.instance_endpoint or token.instance_url},
            "streamingCapabilities": {"chunkTypes": ["Text"]},
            "bypassUser": True,
        }
        if variables:
            body["variables"] = [
                {"name": name, "type": "Text", "value": value} for name, value in variables.items()
            ]
        path = f"{AGENT_API}/agents/{quote(self._settings.agent_id or '', safe='')}/sessions"
        try:
            reply = calls.parse(await self._call("POST", path, body))
        except Refused as error:
            if error.status == 404:  # there is no session yet to be gone
                error.code = ErrorCode.REJECTED
            raise
        session_id = reply.get("sessionId") if isinstance(reply, dict) else None
        if not (isinstance(session_id, str) and re.fullmatch(r"[!-~]{1,255}", session_id)):
            raise SpecialistError(ErrorCode.BAD_REPLY, "no sessionId")
        return session_id

    async def send_message(self, session_id: str, sequence: int, text: str) -> Any:
        body = {"message": {"type": "Text", "sequenceId": sequence, "text": text}}
        # A session that has only just started can refuse its first message with a 400.
        retried = (*BUSY, 400) if sequence == 1 else BUSY
        path = f"{_session_path(session_id)}/messages"
        return calls.parse(await self._call("POST", path, body, retried=retried))

    async def end_session(self, session_id: str, reason: str) -> None:
        try:
            headers = {"x-session-end-reason": reason}
            await self._call("DELETE", _session_path(session_id), headers=headers)
        except SpecialistError as error:
            if error.code is not ErrorCode.SESSION_GONE:
                raise

    async def data(self, method: str, path: str, body: Any = None) -> Any:
        """Call the org's REST API."""
        return calls.parse(await self._call(method, DATA_API + path, body))

    async def token(self) -> Token:
        return await self._token.get()

    async def aclose(self) -> None:
        await self._token.aclose()
        await self._http.aclose()

    async def _call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        headers: Mapping[str, str] | None = None,
        retried: Collection[int] = BUSY,
    ) -> bytes:
        sent = {"Accept": "application/json", **(headers or {})}
        content = None
        if body is not None:
            content = json.dumps(body).encode()
            sent["Content-Type"] = "application/json"
        is_data = path.startswith(DATA_API)
        pauses = iter(calls.RETRY_PAUSES)
        renewed = False
        while True:
            token = await self.token()
            sent["Authorization"] = f"Bearer {token.value}"
            url = calls.parsed_url((token.instance_url if is_data else token.gateway) + path)
            status, reply = await calls.send(
                self._http,
                httpx.Request(method, url, headers=sent, content=content),
                self._settings.timeout,
                LARGEST_DATA_REPLY if is_data else calls.LARGEST_REPLY,
            )
            if 200 <= status < 300:
                return reply
            if status == 401 and not renewed:
                renewed = True
                self._token.discard(token)
            elif status in retried and (pause := next(pauses, None)):
                await self._clock.sleep(pause)
            else:
                raise Refused(status, reply)

    async def _fetch_token(self) -> tuple[Token, datetime]:
        """However this fails, the call that needed the token has not left."""
        settings = self._settings
        if not (settings.my_domain_url and settings.client_id and settings.client_secret):
            raise SpecialistError(ErrorCode.NOT_AUTHORISED, f"unset: {', '.join(settings.missing)}")
        form = {
            "grant_type": "client_credentials",
            "client_id": settings.client_id,
            "client_secret": settings.client_secret.get_secret_value(),
        }
        url = f"{settings.my_domain_url}/services/oauth2/token"
        asked_at = self._clock.now()
        try:
            request = httpx.Request("POST", url, data=form)
            status, body = await calls.send(self._http, request, settings.timeout)
            if status == 200:
                return self._read_token(calls.parse(body), asked_at)
        except SpecialistError as error:
            raise SpecialistError(ErrorCode.UNREACHABLE, f"token: {error.detail}") from error
        raise Refused(status, body, calls.code_of_token_refusal(status))

    def _read_token(self, reply: Any, now: datetime) -> tuple[Token, datetime]:
        value = calls.access_token(reply)
        instance_url = _secure(reply, "instance_url", self._settings.my_domain_url)
        gateway = _secure(reply, "api_instance_url", USUAL_GATEWAY)
        seconds = self._settings.token_lifetime_minutes * 60
        claims = None
        with suppress(jwt.InvalidTokenError, KeyError, TypeError, ValueError):
            claims = jwt.decode(value, options={"verify_signature": False})
            # Counted from the token's own start, so that a wrong clock here does not matter.
            lifetime = float(claims["exp"]) - float(claims.get("iat", now.timestamp()))
            seconds = max(0, min(seconds, 0.9 * lifetime))
        stale_at = now + timedelta(seconds=seconds)
        return Token(value, instance_url, gateway, claims is not None), stale_at


def _secure(reply: dict[str, Any], name: str, default: str | None) -> str:
    try:
        return check_secure_url(str(httpx.URL(str(reply.get(name) or default))))
    except (ValueError, httpx.InvalidURL):
        raise SpecialistError(ErrorCode.BAD_REPLY, f"{name} is not an https URL") from None


def _session_path(session_id: str) -> str:
    return f"{AGENT_API}/sessions/{quote(session_id, safe='')}"
