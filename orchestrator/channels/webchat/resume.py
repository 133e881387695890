"""Conversation ids, which staff read out, and the secrets that reopen a conversation."""

import hashlib
import hmac
import re
import secrets

_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # without those that look alike: i l 1, o 0
_ID_LENGTH = 14
_SECRET = re.compile(rf"([{_ALPHABET}]{{{_ID_LENGTH}}})\.[\w-]{{43}}", re.ASCII)


def new_secret() -> tuple[str, str]:
    """A conversation id and its secret, which starts with the id so as to need no index."""
    conversation_id = "".join(secrets.choice(_ALPHABET) for _ in range(_ID_LENGTH))
    return conversation_id, f"{conversation_id}.{secrets.token_urlsafe(32)}"


def conversation_of(secret: str) -> str | None:
    match = _SECRET.fullmatch(secret)
    return match[1] if match else None


def hashed(secret: str) -> str:
    """256 random bits need neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def opens(secret: str, stored_hash: str | None) -> bool:
    return stored_hash is not None and hmac.compare_digest(hashed(secret), stored_hash)
