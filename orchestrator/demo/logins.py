"""Sample logins: tokens such as the site would sign."""

from datetime import datetime, timedelta
from typing import Any

import jwt

# No secret: the demo listens on loopback, and its page hands these tokens to anyone.
SECRET = "the-demo-signs-its-sample-logins-with-this"
_LIFETIME = timedelta(days=30)

CLAIMS: dict[str, dict[str, Any]] = {
    "traveller": {
        "sub": "00101",
        "name": "Marina Duarte",
        "email": "marina.duarte@example.com",
        "roles": ["ROLE_USER"],
    },
    "agency": {
        "sub": "00202",
        "name": "Carlos Menezes",
        "email": "carlos@maresul.example.com",
        "roles": ["ROLE_AFFILIATED"],
        "partner_code": "MARESUL",
    },
    "agency_with_proposals": {
        "sub": "00201",
        "name": "Beatriz Lima",
        "email": "reservas@rotaazul.example.com",
        "roles": ["ROLE_AFFILIATED_PARENT"],
        "partner_code": "ROTAAZUL",
    },
}


def tokens(now: datetime) -> dict[str, str]:
    return {
        name: jwt.encode(claims | {"exp": now + _LIFETIME}, SECRET)
        for name, claims in CLAIMS.items()
    }
