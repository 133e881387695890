import asyncio
import base64
import hmac
import json
import random
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import cache
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from orchestrator.channels import key_set
from orchestrator.channels.logins import BadToken, CannotVerify, Logins
from orchestrator.clock import ManualClock
from orchestrator.demo.hosting import hosted
from orchestrator.errors import SetupError
from states.events import Login
from tests.support.core import START
from tests.support.webchat import SECRET, token

NOW = int(START.timestamp())


def logins(**environ):
    return Logins({"TRIP_JWT_SECRET": SECRET} | environ, ManualClock(START))


def segment(data):
    raw = data if isinstance(data, bytes) else json.dumps(data).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def signed(header, claims, key=SECRET):
    """Built by hand, because PyJWT declines to make most bad tokens."""
    body = f"{segment(header)}.{segment(claims)}"
    return f"{body}.{segment(hmac.digest(key.encode(), body.encode(), 'sha256'))}"


async def test_a_good_token_gives_its_claims():
    given = token(name=" Ana\nSouza ", email="a@b.com", roles=["ROLE_USER"], partner_code="P1")
    expected = Login("ana", "Ana Souza", "a@b.com", ("ROLE_USER",), "P1")
    assert await logins().verify(given) == expected


@pytest.mark.parametrize(
    ("claims", "login"),
    [
        ({"sub": 42, "partner_code": 7}, Login("42", partner_code="7")),
        ({"roles": "ROLE_USER"}, Login("ana", roles=("ROLE_USER",))),
        ({"roles": [1, None, ["x"], "A", "B" * 256]}, Login("ana", roles=("A",))),
        ({"roles": {"ROLE_X_ADMIN": False}}, Login("ana")),
        ({"name": 3, "email": ["a@b.com"], "partner_code": True}, Login("ana")),
        ({"name": "a\0", "email": "\ud800", "partner_code": 0}, Login("ana")),
        ({"name": "a" * 255, "email": "a" * 256, "partner_code": " "}, Login("ana", "a" * 255)),
        ({"exp": NOW + 1, "nbf": NOW + 60, "iat": NOW + 60}, Login("ana")),
        ({"aud": "the-site", "iss": "anyone", "jti": 5}, Login("ana")),
    ],
)
async def test_odd_claims_are_read_or_dropped(claims, login):
    assert await logins().verify(token(**claims)) == login


BAD = {
    "forged": token(key="another-secret-of-at-least-thirty-two-bytes"),
    "unsigned": f"{segment({'alg': 'none'})}.{segment({'sub': 'ana', 'exp': NOW + 9})}.",
    "signature cut": token().rpartition(".")[0] + ".",
    "claims swapped": token().replace(token().split(".")[1], token("bia").split(".")[1]),
    "another algorithm": signed({"alg": "HS512"}, {"sub": "ana", "exp": NOW + 9}),
    "algorithm in a list": signed({"alg": ["HS256"]}, {"sub": "ana", "exp": NOW + 9}),
    "expired": token(exp=NOW),
    "early": token(nbf=NOW + 61),
    "no exp": token(exp=None),
    "exp as text": token(exp="never"),
    "exp infinite": token(exp=float("inf")),
    "exp not a number": token(exp=float("nan")),
    "no sub": token(sub=None),
    "blank sub": token(sub=" "),
    "sub true": token(sub=True),
    "sub a list": token(sub=["ana"]),
    "sub too long": token(sub="a" * 256),
    "sub with NUL": token(sub="a\0"),
    "claims a list": signed({"alg": "HS256"}, []),
    "deep header": signed(b"[" * 5000, {}),
    "too long": token(padding="x" * 7000),
    "not ASCII": "\ud800.é.c",
    "empty": "",
}


@pytest.mark.parametrize("kind", BAD)
async def test_a_bad_token_is_refused(kind):
    with pytest.raises(BadToken):
        await logins().verify(BAD[kind])


async def test_no_change_to_a_token_gets_through_or_crashes():
    rng, good, checker = random.Random(3), token(), logins()
    for _ in range(1000):
        at = rng.randrange(len(good) - 1)
        changed = good[:at] + rng.choice("AZaz09-_.\0é") + good[at + rng.randint(0, 1) :]
        if changed != good:
            with pytest.raises(BadToken):
                await checker.verify(changed)


async def test_with_no_key_every_token_is_refused():
    with pytest.raises(BadToken):
        await logins(TRIP_JWT_SECRET="").verify(signed({"alg": "HS256"}, {"sub": "a"}, key=""))


async def test_issuer_and_audience_are_required_once_set():
    checker = logins(TRIP_JWT_ISSUER="https://site", TRIP_JWT_AUDIENCE="trip, app")
    assert await checker.verify(token(iss="https://site", aud=["x", "trip"])) == Login("ana")
    for iss, aud in [("https://", "trip"), (None, "trip"), ("https://site", "t"), ([], {})]:
        with pytest.raises(BadToken):
            await checker.verify(token(iss=iss, aud=aud))
    with pytest.raises(BadToken):
        await checker.verify(token(iss="https://site"))


@cache
def private_key(algorithm, _kid="k1"):
    if algorithm == "EdDSA":
        return ed25519.Ed25519PrivateKey.generate()
    if algorithm == "ES256":
        return ec.generate_private_key(ec.SECP256R1())
    return rsa.generate_private_key(65537, 2048)


def public_pem():
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return private_key("RS256", "k1").public_key().public_bytes(*form).decode()


def published(algorithm="RS256", kid="k1", **more):
    key = private_key(algorithm, kid).public_key()
    return jwt.get_algorithm_by_name(algorithm).to_jwk(key, as_dict=True) | {"kid": kid} | more


def issued(algorithm="RS256", kid="k1"):
    key = private_key(algorithm, kid)
    return token(key=key, algorithm=algorithm, headers={"kid": kid}, exp=NOW + 10**6)


@asynccontextmanager
async def site_with(*keys):
    site = SimpleNamespace(keys=list(keys), status=200, fetches=0, clock=ManualClock(START))

    async def serve(_):
        site.fetches += 1
        return JSONResponse({"keys": site.keys}, site.status)

    async with hosted(Starlette(routes=[Route("/keys/", serve)])) as url:
        site.verify = Logins({"TRIP_JWKS_URL": f"{url}/keys/"}, site.clock).verify
        site.wait = lambda seconds: site.clock.advance(timedelta(seconds=seconds))
        yield site


@pytest.mark.parametrize("algorithm", ["RS256", "PS256", "ES256", "EdDSA"])
async def test_a_key_set_is_fetched_once_for_many_logins(algorithm):
    async with site_with("junk", {"kty": "RSA"}, published(algorithm)) as site:
        found = await asyncio.gather(*[site.verify(issued(algorithm)) for _ in range(10)])
        assert set(found) == {Login("ana")}
        assert site.fetches == 1


async def test_a_token_without_a_kid_is_tried_against_each_key():
    async with site_with(published("ES256", "k1"), published("ES256", "k2")) as site:
        assert await site.verify(token(key=private_key("ES256", "k2"), algorithm="ES256"))


async def test_a_key_is_good_only_for_its_own_algorithm_and_use():
    shared = {"kty": "oct", "kid": "k3", "k": segment(SECRET.encode())}
    async with site_with(published(alg="RS256"), published("ES256", "k2", use="enc"), shared) as s:
        for bad in (
            token(key=private_key("RS256", "k1"), algorithm="PS256", headers={"kid": "k1"}),
            signed({"alg": "HS256", "kid": "k1"}, {"sub": "a", "exp": NOW + 9}, public_pem()),
            token(headers={"kid": "k3"}),
            issued("ES256", "k2"),
        ):
            with pytest.raises(BadToken):
                await s.verify(bad)
        assert await s.verify(issued())


async def test_a_new_key_works_at_once_and_a_withdrawn_one_stops():
    async with site_with(published("ES256", "k1")) as site:
        assert await site.verify(issued("ES256", "k1"))
        site.keys = [published("ES256", "k2")]
        assert await site.verify(issued("ES256", "k2"))
        site.keys = []
        site.wait(key_set.FRESH_SECONDS - 1)
        assert await site.verify(issued("ES256", "k2"))
        site.wait(1)
        with pytest.raises(BadToken):
            await site.verify(issued("ES256", "k2"))


async def test_unknown_keys_cannot_make_us_flood_the_site():
    async with site_with(published("ES256")) as site:
        for n in range(30):
            with pytest.raises(BadToken):
                await site.verify(issued("ES256", f"unknown{n}"))
        assert site.fetches == 2
        site.keys.append(published("ES256", "k2"))
        site.wait(key_set.PAUSE_SECONDS)
        assert await site.verify(issued("ES256", "k2"))


async def test_known_keys_outlast_an_outage_for_a_day():
    async with site_with(published("ES256")) as site:
        assert await site.verify(issued("ES256"))
        site.status = 500
        site.wait(key_set.KEPT_SECONDS - 1)
        assert await site.verify(issued("ES256"))
        site.wait(1)
        with pytest.raises(CannotVerify):
            await site.verify(issued("ES256"))
        site.status = 200
        site.wait(key_set.PAUSE_SECONDS)
        assert await site.verify(issued("ES256"))


def test_a_bad_setting_is_named():
    with pytest.raises(SetupError, match="TRIP_JWKS_URL"):
        logins(TRIP_JWKS_URL="http://example.com/keys")
    with pytest.raises(SetupError, match="TRIP_JWT_SECRET"):
        logins(TRIP_JWT_SECRET=public_pem())
