"""The headers that prove who Trip is: an API key, an OAuth token or a Google token."""

import asyncio
import base64
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

import httpx

from orchestrator.clock import Clock
from orchestrator.http import Client
from orchestrator.specialists import SpecialistError, calls
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from states.handoff import ErrorCode

Headers = dict[str, str]

USUAL_LIFETIME = 300  # seconds, for a token that does not state its own
LONGEST_LIFETIME = 3600
GOOGLE_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


class Credentials:
    def __init__(
        self, settings: RemoteAgentSettings, clock: Clock, http: Client, audience: str
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._http = http
        self._audience = audience
        self.renewable = bool(settings.token_url or settings.google)
        self.headers = calls.Cached(self._fetch, clock)

    async def _fetch(self) -> tuple[Headers, datetime]:
        settings, asked_at = self._settings, self._clock.now()
        seconds: float = LONGEST_LIFETIME
        headers: Headers = {}
        if settings.token_url:
            headers, seconds = await self._oauth(settings.token_url)
        elif settings.google:
            headers, seconds = await self._google_in_time()
        elif settings.api_key:
            headers = {settings.api_key_header: settings.api_key.get_secret_value()}
        return headers, asked_at + timedelta(seconds=0.9 * max(0, min(LONGEST_LIFETIME, seconds)))

    async def _oauth(self, url: str) -> tuple[Headers, float]:
        """HTTP Basic is the form that servers must take, but some take only form fields."""
        settings = self._settings
        client = settings.client_id or ""
        secret = settings.client_secret.get_secret_value() if settings.client_secret else ""
        form = {"grant_type": "client_credentials"}
        if settings.scope:
            form["scope"] = settings.scope
        basic = base64.b64encode(f"{quote(client, '')}:{quote(secret, '')}".encode()).decode()
        requests = (
            httpx.Request("POST", url, data=form, headers={"Authorization": f"Basic {basic}"}),
            httpx.Request("POST", url, data=form | {"client_id": client, "client_secret": secret}),
        )
        try:
            for request in requests:
                status, body = await calls.send(self._http, request, settings.timeout)
                if status == 200:
                    return _bearer(calls.parse(body))
                if status not in (400, 401):
                    break
        except SpecialistError as error:
            raise SpecialistError(ErrorCode.UNREACHABLE, f"token: {error.detail}") from error
        raise SpecialistError(calls.code_of_token_refusal(status), f"token: HTTP {status}")

    async def _google_in_time(self) -> tuple[Headers, float]:
        try:
            return await asyncio.wait_for(asyncio.to_thread(self._google), self._settings.timeout)
        except TimeoutError:
            raise SpecialistError(ErrorCode.UNREACHABLE, "Google credentials: no reply") from None

    def _google(self) -> tuple[Headers, float]:
        from google.auth.exceptions import GoogleAuthError, TransportError
        from google.auth.transport.requests import Request

        request = Request()
        headers: Headers = {}
        try:
            credentials = self._google_credentials(request)
            credentials.refresh(request)
            credentials.apply(headers)
        except (GoogleAuthError, OSError, ValueError) as error:
            unwell = isinstance(error, TransportError) or getattr(error, "retryable", False)
            code = ErrorCode.UNREACHABLE if unwell else ErrorCode.NOT_AUTHORISED
            raise SpecialistError(code, f"Google credentials: {type(error).__name__}") from None
        if credentials.expiry is None:
            return headers, USUAL_LIFETIME
        return headers, (credentials.expiry.replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()

    def _google_credentials(self, request: Any) -> Any:
        import google.auth
        from google.oauth2 import id_token, service_account

        accounts: Any = service_account  # google-auth is only partly annotated
        id_tokens: Any = id_token
        file = self._settings.google_key_file
        if self._settings.google == "id_token":
            if file:
                load = accounts.IDTokenCredentials.from_service_account_file
                return load(file, target_audience=self._audience)
            return id_tokens.fetch_id_token_credentials(self._audience, request)
        if file:
            return accounts.Credentials.from_service_account_file(file, scopes=GOOGLE_SCOPES)
        return google.auth.default(GOOGLE_SCOPES, request)[0]


def _bearer(reply: Any) -> tuple[Headers, float]:
    headers = {"Authorization": f"Bearer {calls.access_token(reply)}"}
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        return headers, float(reply["expires_in"])
    return headers, USUAL_LIFETIME
