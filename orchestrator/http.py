"""The HTTP client for every outside call."""

import functools
import ssl
import urllib.request

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from orchestrator.environment import is_loopback

CONNECT_SECONDS = 10
# The request surely never left. After any other error, the server may have acted on it.
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

_TIMEOUT = httpx.Timeout(None, connect=CONNECT_SECONDS)
_EXTENSIONS = {"timeout": _TIMEOUT.as_dict()}


class ReplyTooLarge(httpx.TransportError):
    pass


class _NoCookies(httpx.Cookies):
    """A shared jar would replay one customer's cookies for the next, and is slow to fill."""

    def extract_cookies(self, response: httpx.Response) -> None:
        pass


class Client(httpx.AsyncClient):
    """It limits only the time to connect: wrap each call in `asyncio.timeout`.

    It keeps no cookies, follows no redirects and never resends a POST or a PATCH.
    """

    cookies = _NoCookies()  # type: ignore[assignment, override, unused-ignore]

    def __init__(self) -> None:
        self.transport = _Transport()
        super().__init__(transport=self.transport, timeout=_TIMEOUT)

    async def exchange(self, request: httpx.Request, most: int) -> tuple[int, bytes]:
        """The reply's status and body, which may not be longer than `most` bytes.

        This goes straight to the transport. `send` adds auth and redirect flows that we do not
        use, and leaves a reference cycle behind each call.
        """
        request.extensions = _EXTENSIONS
        response = await self.transport.handle_async_request(request)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        encoded = "content-encoding" in response.headers
        body = bytearray()
        try:
            async for chunk in response.aiter_bytes() if encoded else response.stream:
                body += chunk
                if len(body) > most:
                    raise ReplyTooLarge(f"over {most} bytes")
        except (*NEVER_SENT, aiohttp.http.HttpProcessingError) as error:
            raise httpx.ReadError(type(error).__name__) from error
        finally:
            await response.stream.aclose()
        return response.status_code, bytes(body)


class _Transport(httpx.AsyncBaseTransport):
    """aiohttp's pool, since httpx's own costs time quadratic in the requests in flight."""

    def __init__(self) -> None:
        # httpx reads no proxy variables once it is given a transport.
        proxy = urllib.request.getproxies().get("https")
        self._direct = _pool(None)
        self._proxied = _pool(proxy if "://" in proxy else f"http://{proxy}") if proxy else None
        self._bypasses = functools.lru_cache(256)(
            lambda host: is_loopback(host) or urllib.request.proxy_bypass(host)
        )

    def pool_for(self, url: httpx.URL) -> AiohttpTransport:
        if self._proxied and url.scheme == "https" and not self._bypasses(url.host):
            return self._proxied
        return self._direct

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await self.pool_for(request.url).handle_async_request(request)
        except httpx.ConnectError as error:
            # httpx-aiohttp also calls it a ConnectError when the server hangs up after reading.
            if isinstance(error.__cause__, aiohttp.ClientConnectorError):
                raise
            raise httpx.ReadError(str(error)) from error
        except (aiohttp.ClientError, UnicodeError) as error:
            # It lets these through when the reply is not HTTP. Their text would hold the URL.
            raise httpx.RemoteProtocolError(type(error).__name__) from None

    async def aclose(self) -> None:
        await self._direct.aclose()
        if self._proxied:
            await self._proxied.aclose()


def _pool(proxy: str | None) -> AiohttpTransport:
    # No cap, or customers would queue behind slow replies. Idle connections go before a server's
    # usual five seconds, because a POST on one that the server has just closed cannot be resent.
    limits = httpx.Limits(max_connections=None, keepalive_expiry=4)
    return AiohttpTransport(_tls(), limits=limits, proxy=httpx.Proxy(proxy) if proxy else None)


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
