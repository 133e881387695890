"""The HTTP client for every outside call."""

from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx
from httpx_aiohttp import AiohttpTransport


def new_client() -> httpx.AsyncClient:
    """A client with no timeout of its own: wrap each call in `asyncio.timeout`.

    httpx's own pool costs time quadratic in the requests in flight, and its limits would cap
    how many customers can wait on a specialist. Cookies would leak between customers.
    """
    limits = httpx.Limits(max_connections=10_000, keepalive_expiry=4)
    return httpx.AsyncClient(
        transport=AiohttpTransport(limits=limits),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=None,
    )
