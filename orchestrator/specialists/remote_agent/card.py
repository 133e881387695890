"""The agent's card, and which of its addresses Trip may call."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from a2a.client.card_resolver import parse_agent_card
from a2a.types import AgentCard
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from google.protobuf.json_format import ParseError

from orchestrator.environment import check_secure_url, is_loopback
from orchestrator.errors import SetupError

BINDINGS = ["JSONRPC", "HTTP+JSON"]


def address_of_card(url: str) -> str:
    return url if urlsplit(url).path.endswith(".json") else url + AGENT_CARD_WELL_KNOWN_PATH


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def read_card_file(path: Path) -> AgentCard:
    try:
        return read_card(path.read_bytes())
    except (OSError, ValueError) as error:
        raise SetupError(f"REMOTE_AGENT_CARD: {error}") from None


def read_card(text: bytes, found_at: str | None = None) -> AgentCard:
    """The card with only its usable interfaces. Raises `ValueError`.

    Credentials and the customer's data go only to a host that the operator named.
    """
    try:
        card = parse_agent_card(json.loads(text))
    except (ValueError, ParseError, RecursionError):
        raise ValueError("not an agent card in JSON") from None
    cause = f"the card lists no {' or '.join(BINDINGS)} interface"
    usable = []
    for interface in card.supported_interfaces:
        if interface.protocol_binding not in BINDINGS:
            continue
        try:
            check_secure_url(interface.url)
        except ValueError as error:
            cause = f"the card's address {error}"
            continue
        if found_at and _host(interface.url) != _host(found_at):
            cause = "the card's address is on another host: to trust it, set REMOTE_AGENT_CARD"
            continue
        usable.append(interface)
    if not usable:
        raise ValueError(cause)
    return AgentCard(name=card.name, supported_interfaces=usable)


def _host(url: str) -> str:
    host = urlsplit(url).hostname or ""
    return "localhost" if is_loopback(host) else host
