"""Where a request comes from and where it reached us, behind trusted proxies too."""

import logging
import re
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Annotated

from pydantic import BeforeValidator, Field, IPvAnyNetwork
from starlette.requests import HTTPConnection

from orchestrator.environment import Environ, SettingsGroup

log = logging.getLogger(__name__)

Address = IPv4Address | IPv6Address

_HOST = re.compile(r"(?:[\w.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::\d{1,5})?", re.ASCII)
_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")
_MOST_HOPS = 16


class ProxySettings(SettingsGroup):
    trusted_proxies: Annotated[
        tuple[IPvAnyNetwork, ...], BeforeValidator(lambda text: text.replace(",", " ").split())
    ] = Field(
        (),
        alias="TRIP_TRUSTED_PROXIES",
        description="Comma-separated addresses or networks of your own proxies, whose "
        "X-Forwarded-For, -Proto and -Host headers are believed.",
    )


def _parse(text: str) -> Address | None:
    text = text.strip()
    if match := _WITH_PORT.fullmatch(text):
        text = match[1] or match[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _peer(connection: HTTPConnection) -> Address | None:
    return _parse(connection.client.host) if connection.client else None


class Addresses:
    def __init__(self, environ: Environ) -> None:
        self._proxies = ProxySettings.load(environ).trusted_proxies
        self._warned = False

    def client(self, connection: HTTPConnection) -> str:
        """The nearest address that is not our own proxy's. An IPv6 customer is a whole /64."""
        address = _peer(connection)
        forwarded = ",".join(connection.headers.getlist("x-forwarded-for"))
        if forwarded and not self._proxies and not self._warned and address and address.is_private:
            self._warned = True
            log.warning("behind a proxy, all customers share its limits: set TRIP_TRUSTED_PROXIES")
        # Each proxy appends its own peer, so only the right-hand end can be believed.
        for hop in reversed(forwarded.rsplit(",", _MOST_HOPS)):
            if not self._is_proxy(address) or (earlier := _parse(hop)) is None:
                break
            address = earlier
        if isinstance(address, IPv6Address):
            return str(IPv6Network((int(address), 64), strict=False))
        return str(address or "")

    def base_url(self, connection: HTTPConnection) -> str:
        """Trip's scheme and host as the client spelled them; empty if they make no sense."""
        headers, scheme = connection.headers, connection.scope["scheme"]
        host = headers.get("host", "")
        if self._proxies and self._is_proxy(_peer(connection)):
            scheme = headers.get("x-forwarded-proto", scheme).partition(",")[0].strip()
            host = headers.get("x-forwarded-host", host).partition(",")[0].strip()
        if not _HOST.fullmatch(host := host.lower()):
            return ""
        return f"{'https' if scheme in ('https', 'wss') else 'http'}://{host}"

    def _is_proxy(self, address: Address | None) -> bool:
        return address is not None and any(address in network for network in self._proxies)
