"""Who may see the console."""

import hmac
import logging

from starlette.requests import Request
from starlette.responses import Response

from orchestrator.channels.addresses import Addresses
from orchestrator.channels.logins import bearer_token
from orchestrator.channels.rates import Allowance
from orchestrator.core import Core

log = logging.getLogger(__name__)

COOKIE = "trip_console"
_SESSION_SECONDS = 12 * 3600
_WRONG_TRIES_A_MINUTE = 10


class TooManyTries(Exception):
    """This address must wait before it tries another token."""


class Access:
    """A session is its signed expiry, so it holds on every worker and dies with the token."""

    def __init__(self, core: Core, token: str) -> None:
        self._token, self._clock = token.encode(), core.clock
        self._addresses = Addresses(core.environ)
        self._wrong_tries = Allowance(_WRONG_TRIES_A_MINUTE, 60, core.clock)

    def admits(self, request: Request) -> bool:
        token = bearer_token(request)
        if token is not None and self.accepts(request, token.encode("latin-1")):
            return True
        cookie = request.cookies.get(COOKIE, "")
        expiry = cookie.partition(".")[0]
        signed = hmac.compare_digest(cookie.encode(), self._session(expiry).encode())
        return signed and int(expiry) > self._clock.now().timestamp()

    def accepts(self, request: Request, token: bytes) -> bool:
        address = self._addresses.client(request)
        if self._wrong_tries.wait(address):
            raise TooManyTries
        if hmac.compare_digest(token.strip(), self._token):
            return True
        self._wrong_tries.use(address)
        log.warning("a wrong console token was refused")
        return False

    def begin_session(self, request: Request, response: Response) -> None:
        expiry = int(self._clock.now().timestamp()) + _SESSION_SECONDS
        response.set_cookie(
            COOKIE,
            self._session(str(expiry)),
            max_age=_SESSION_SECONDS,
            path="/console",
            secure=self._addresses.base_url(request).startswith("https:"),
            httponly=True,
            samesite="lax",
        )

    def end_session(self, response: Response) -> None:
        response.delete_cookie(COOKIE, path="/console")

    def _session(self, expiry: str) -> str:
        return f"{expiry}.{hmac.digest(self._token, expiry.encode(), 'sha256').hex()}"
