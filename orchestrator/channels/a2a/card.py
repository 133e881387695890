"""The agent card: what Trip does for other agents, and how to call it."""

from importlib.metadata import version

from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict

from orchestrator.channels.a2a.context import ALIASES, EXTENSION

ROLE = "ROLE_A2A_USER"
_MODES = ["text/plain", "application/json"]


def agent_card(base_url: str, brand: str) -> AgentCard:
    """The SDK adds the 0.3 fields, because an interface of that version is listed."""
    interfaces = (("/", "JSONRPC", "1.0"), ("", "HTTP+JSON", "1.0"), ("/", "JSONRPC", "0.3"))
    caller_context = {
        "uri": EXTENSION,
        "description": "What you know about the customer, so that Trip does not ask for it. "
        "Send it as a data part, in message.metadata or in params.metadata.",
        "params": {
            "precedence": ["dataPart", "message.metadata", "params.metadata"],
            "fields": {name: aliases.split() for name, aliases in ALIASES.items()},
        },
    }
    search = {
        "id": "search_products",
        "name": "search_products",
        "description": "Finds tours, tickets, guides and transfers. Write in Portuguese, and name "
        "the destination and what the customer wants. Answers with prices, or says that there is "
        'no product. In the same context, "mais opções" gives the next results.',
        "tags": ["travel", "tours", "tickets", "transfers", "search"],
        "examples": ["Passeio de barco em Lisboa", "Ingressos em Paris para 2 adultos"],
    }
    bearer = {"scheme": "bearer", "bearerFormat": "JWT", "description": f"Needs the role {ROLE}."}
    card = {
        "name": "Trip",
        "description": f"Searches the travel catalogue of {brand}. It neither books nor hands the "
        "customer to anyone: the calling agent keeps the conversation.",
        "version": version("trip-orchestrator"),
        "supportedInterfaces": [
            {"url": f"{base_url}/a2a{end}", "protocolBinding": binding, "protocolVersion": protocol}
            for end, binding, protocol in interfaces
        ],
        "capabilities": {
            "streaming": True,
            "pushNotifications": False,
            "extensions": [caller_context],
        },
        "securitySchemes": {"bearer": {"httpAuthSecurityScheme": bearer}},
        "securityRequirements": [{"schemes": {"bearer": {}}}],
        "defaultInputModes": _MODES,
        "defaultOutputModes": _MODES,
        "skills": [search],
    }
    return ParseDict(card, AgentCard())
