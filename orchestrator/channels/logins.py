"""Verifying the site's login tokens."""

import logging
import math
from typing import Any, NamedTuple, TypeGuard

import jwt
from pydantic import Field, SecretStr
from starlette.requests import Request

from orchestrator.channels.key_set import KeySet, KeysUnavailable
from orchestrator.clock import Clock
from orchestrator.environment import CommaList, Environ, SettingsGroup, check_secure_url
from orchestrator.errors import SetupError
from orchestrator.text import is_storable
from states.events import Login

log = logging.getLogger(__name__)

MOST_TOKEN_CHARACTERS = 8192
MOST_CLAIM_CHARACTERS = 255
MOST_ROLES = 200
EARLY_SECONDS = 60  # the site's clock may run ahead of ours
SAFE_SECRET_BYTES = 32


class LoginSettings(SettingsGroup):
    secret: SecretStr | None = Field(
        None, alias="TRIP_JWT_SECRET", description="The key of the site's HS256 login tokens."
    )
    jwks_url: str | None = Field(
        None, alias="TRIP_JWKS_URL", description="Where the site publishes its tokens' public keys."
    )
    issuer: str | None = Field(
        None, alias="TRIP_JWT_ISSUER", description="If set, a token's `iss` must equal it."
    )
    audiences: CommaList = Field(
        (),
        alias="TRIP_JWT_AUDIENCE",
        description="If set, a token's `aud` must hold one of these comma-separated values.",
    )


class BadToken(Exception):
    """Its text names the cause, and holds nothing of the token."""


class CannotVerify(BadToken):
    """The site's keys cannot be fetched. The token may be good."""


class Verified(NamedTuple):
    login: Login
    expires: float  # epoch seconds


def bearer_token(request: Request) -> str | None:
    """None without an `Authorization: Bearer` header."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip(" \t") if scheme.lower() == "bearer" else None


class Logins:
    def __init__(self, environ: Environ, clock: Clock) -> None:
        self._settings = settings = LoginSettings.load(environ)
        self._clock = clock
        self._secret = _secret_key(settings.secret) if settings.secret else None
        self._keys = KeySet(_keys_url(settings.jwks_url), clock) if settings.jwks_url else None

    async def verify(self, token: str) -> Login:
        """Raises `BadToken`."""
        return (await self.read(token)).login

    async def read(self, token: str) -> Verified:
        """Like `verify`, for a connection that may outlast the token."""
        try:
            return self._verified(await self._claims(token))
        except BadToken as error:
            log.info("login refused", extra={"cause": str(error)})
            raise

    async def _claims(self, token: str) -> dict[str, Any]:
        if len(token) > MOST_TOKEN_CHARACTERS or not token.isascii():
            raise BadToken("not a token")
        settings = self._settings
        try:
            for key in await self._keys_for(jwt.get_unverified_header(token)):
                try:
                    return jwt.decode(
                        token,
                        key,
                        algorithms=[key.algorithm_name],
                        issuer=settings.issuer,
                        audience=settings.audiences or None,
                        # PyJWT would read the system's clock, and refuse a numeric `sub`.
                        options={
                            "verify_exp": False,
                            "verify_nbf": False,
                            "verify_iat": False,
                            "verify_sub": False,
                            "verify_jti": False,
                            "verify_aud": bool(settings.audiences),
                        },
                    )
                except jwt.InvalidSignatureError:
                    continue
        except (jwt.PyJWTError, RecursionError, TypeError, ValueError) as error:
            raise BadToken(type(error).__name__) from None
        raise BadToken("not signed by a known key")

    async def _keys_for(self, header: dict[str, Any]) -> list[jwt.PyJWK]:
        """The header only chooses among our keys: each key has one algorithm of its own."""
        if header.get("alg") == "HS256":
            return [self._secret] if self._secret else []
        if self._keys is None:
            return []
        try:
            return await self._keys.matching(header.get("kid"), header.get("alg"))
        except KeysUnavailable:
            raise CannotVerify("the key set cannot be fetched") from None

    def _verified(self, claims: dict[str, Any]) -> Verified:
        now = self._clock.now().timestamp()
        expires, starts = claims.get("exp"), claims.get("nbf", 0)
        if not (_is_time(expires) and _is_time(starts)):
            raise BadToken("no valid exp or nbf")
        if not starts - EARLY_SECONDS <= now < expires:
            raise BadToken("expired, or not valid yet")
        if (subject := _identifier(claims.get("sub"))) is None:
            raise BadToken("no valid sub")
        roles = claims.get("roles")
        roles = roles[:MOST_ROLES] if isinstance(roles, list) else [roles]
        login = Login(
            subject,
            name=_line(claims.get("name")),
            email=_line(claims.get("email")),
            roles=tuple(filter(None, map(_line, roles))),
            # Sites write "no partner" as 0 too.
            partner_code=_line(_identifier(claims.get("partner_code") or None)),
        )
        return Verified(login, expires)


def _secret_key(secret: SecretStr) -> jwt.PyJWK:
    raw = secret.get_secret_value().encode()
    try:
        jwt.get_algorithm_by_name("HS256").prepare_key(raw)
    except jwt.InvalidKeyError:
        raise SetupError("TRIP_JWT_SECRET: is a public key; use TRIP_JWKS_URL for those") from None
    if len(raw) < SAFE_SECRET_BYTES:
        log.warning("TRIP_JWT_SECRET is under 32 bytes: it can be guessed from any token")
    return jwt.PyJWK({"kty": "oct", "k": jwt.utils.base64url_encode(raw).decode()}, "HS256")


def _keys_url(url: str) -> str:
    """Kept as it was typed: without its last slash, it may be a redirect."""
    try:
        check_secure_url(url)
    except ValueError as error:
        raise SetupError(f"TRIP_JWKS_URL: {error}") from None
    return url


def _is_time(claim: object) -> TypeGuard[float]:
    return isinstance(claim, int | float) and abs(claim) < math.inf


def _identifier(claim: object) -> str | None:
    text = str(claim) if type(claim) is int else claim
    if not isinstance(text, str) or len(text) > MOST_CLAIM_CHARACTERS:
        return None
    return text if text.strip() and is_storable(text) else None


def _line(claim: object) -> str | None:
    text = _identifier(claim) if isinstance(claim, str) else None
    return text and " ".join(text.split())
