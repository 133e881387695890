"""The envelope as a data part. Ids and money are strings: A2A turns integers into floats."""

from typing import Any

from pydantic_core import to_jsonable_python

from orchestrator.specialists.summary import summarise
from states.handoff import Envelope, Match
from states.products import Product

_CUSTOMER = ("account_type", "name", "email", "phone", "company", "cnpj")
_INTERNAL = ("has_account", "destination_preposition")


def envelope_data(envelope: Envelope) -> dict[str, Any]:
    """What is unknown is left out."""
    known = envelope.slots.known()
    party = envelope.priced_for
    data = {
        "handoff_key": envelope.key,
        "session_id": envelope.conversation_id,
        "environment": envelope.environment,
        "channel": envelope.channel,
        "whitelabel": envelope.whitelabel,
        "moment": envelope.moment,
        "intent": envelope.reason,
        "summary": summarise(envelope),
        "authenticated": envelope.authenticated,
        "customer": {name: known[name] for name in _CUSTOMER if name in known},
        "user": _match(envelope.account.user, envelope.authenticated),
        "agency": envelope.account.agency and _match(envelope.account.agency, False),
        "trip": {name: known[name] for name in known if name not in _CUSTOMER + _INTERNAL},
        "request": envelope.briefing,
        "empty_search": envelope.empty_search,
        "chosen": [_product(product) for product in envelope.chosen],
        "considered": [_product(product) for product in envelope.considered],
        "priced_for": party and {"adults": party.adults, "children": party.children},
        "issue": envelope.issue,
        "confirmed": envelope.confirmed,
        "pending": envelope.pending,
    }
    result: dict[str, Any] = _without_nulls(to_jsonable_python(data))
    return result


def _match(match: Match, verified: bool) -> dict[str, Any]:
    return {"presence": match.presence, "id": match.id, "verified": verified}


def _product(product: Product) -> dict[str, Any]:
    price = None if product.price is None else f"{product.price:.2f}"
    return {"id": product.id, "name": product.name, "price": price, "currency": product.currency}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
