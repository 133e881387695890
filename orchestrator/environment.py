"""Reading a group of settings from environment variables."""

import ipaddress
import json
import os
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from orchestrator.errors import SetupError

Environ = Mapping[str, str]

OWN_PREFIXES = ("TRIP_", "AGENTFORCE_", "ENABLE_AGENTFORCE_", "CHATWOOT_", "REMOTE_AGENT_")


def read_environ() -> Environ:
    """The process's variables, over those of `.env` in the working directory."""
    saved = dotenv_values(".env", encoding="utf-8-sig", interpolate=False)
    return {name: value for name, value in saved.items() if value is not None} | dict(os.environ)


class BadSettings(SetupError):
    """Its text is the first fault. Values are left out: they may be secrets."""

    def __init__(self, error: ValidationError) -> None:
        self.faults = []
        for item in error.errors():
            cause = "must be set" if item["type"] == "missing" else item["msg"]
            parts = [*map(str, item["loc"][:1]), cause.removeprefix("Value error, ")]
            self.faults.append(": ".join(parts))
        super().__init__(self.faults[0])


class SettingsGroup(BaseModel):
    """Each field's alias is its variable. An empty variable counts as unset."""

    may_be_empty: ClassVar[tuple[str, ...]] = ()  # variables where empty means "off"

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def load(cls, environ: Environ) -> Self:
        names = [str(field.alias) for field in cls.model_fields.values()]
        given = {
            name: value
            for name in names
            if name in environ and ((value := environ[name].strip()) or name in cls.may_be_empty)
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise BadSettings(error) from None

    def unset(self, *fields: str) -> tuple[str, ...]:
        """The variables of those fields that have no value."""
        described = type(self).model_fields
        return tuple(str(described[name].alias) for name in fields if not getattr(self, name))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_secure_url(url: str) -> str:
    """Accept an address that credentials may be sent to."""
    parts = urlsplit(url)
    if not parts.hostname or parts.scheme not in ("http", "https") or parts.port == 0:
        raise ValueError("must be a URL that starts with https://")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise ValueError("must use https; plain http is for loopback only")
    return url.rstrip("/")


def _split_commas(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()]


def _parse_json(value: Any) -> Any:
    try:
        return json.loads(value)
    except ValueError as error:
        raise ValueError(f"must be a JSON object ({error})") from None


SecureUrl = Annotated[str, AfterValidator(check_secure_url)]
CommaList = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]
JsonMap = Annotated[dict[str, str], BeforeValidator(_parse_json)]
