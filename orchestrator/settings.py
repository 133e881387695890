"""Settings of the core. Each adapter and channel keeps its own group beside its code."""

import re
from typing import Annotated, Literal

import phonenumbers
from pydantic import AfterValidator, Field, SecretStr

from orchestrator.environment import CommaList, JsonMap, SecureUrl, SettingsGroup


def _whatsapp_number(text: str) -> str:
    """Digits with the country code, as wa.me wants them."""
    digits = re.sub(r"[ ()+.-]", "", text)
    # Ten or eleven bare digits are a Brazilian number that lacks its 55.
    national = len(digits) <= 11 and not text.startswith("+")
    try:
        number = phonenumbers.parse(digits if national else f"+{digits}", "BR")
    except phonenumbers.NumberParseException:
        number = None
    if not (digits.isdecimal() and number and phonenumbers.is_possible_number(number)):
        raise ValueError("must be a phone number with its country code, such as 5511999990000")
    return f"{number.country_code}{phonenumbers.national_significant_number(number)}"


def normalise_origin(text: str) -> str:
    """An origin as a browser sends it."""
    origin = text.lower().rstrip("/")
    if not re.fullmatch(r"https?://[^/\s*?#@]+", origin):
        raise ValueError(f"{text!r} is not an origin such as https://www.example.com")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def _whitelabels(partners: dict[str, str]) -> dict[str, str]:
    return {normalise_origin(site): _whatsapp_number(number) for site, number in partners.items()}


class Settings(SettingsGroup):
    database_url: str = Field(
        "sqlite:///trip.db",
        alias="TRIP_DATABASE_URL",
        repr=False,
        description="An SQLite file for one server, or postgresql://... for any number.",
    )
    environment: str = Field(
        "production",
        alias="TRIP_ENVIRONMENT",
        description="This deployment's name. A database written under another name is refused.",
    )
    brand: str = Field(
        "iFriend", alias="TRIP_BRAND", description="The site's name, as customers read it."
    )
    public_url: SecureUrl | None = Field(
        None,
        alias="TRIP_PUBLIC_URL",
        description="Trip's own address, for proposal links and the agent card. "
        "Unset, it is the address that the request came to.",
    )
    whatsapp_number: Annotated[str, AfterValidator(_whatsapp_number)] = Field(
        alias="TRIP_WHATSAPP_NUMBER", description="The number of the WhatsApp fallback."
    )
    whitelabels: Annotated[JsonMap, AfterValidator(_whitelabels)] = Field(
        {},
        alias="TRIP_WHITELABELS",
        description="Partner sites, which may embed the chat, and their WhatsApp numbers, as JSON: "
        '{"https://partner.example": "5521988887777"}.',
    )
    console_token: SecretStr | None = Field(
        None, alias="TRIP_CONSOLE_TOKEN", description="Turns the console on, behind this token."
    )
    retention_days: int = Field(
        180,
        alias="TRIP_RETENTION_DAYS",
        ge=1,
        le=36_500,
        description="Days after its last activity that a conversation is erased, "
        "unless it holds an unrecovered lead.",
    )


class HandoffSettings(SettingsGroup):
    """Who may be handed off, and to whom. The Agentforce names apply to every specialist."""

    enabled: bool = Field(
        False,
        alias="ENABLE_AGENTFORCE_HANDOFF",
        description="Turns hand-offs on. Off, customers get WhatsApp and live relays finish.",
    )
    specialist: Literal["agentforce", "a2a", "chatwoot"] = Field(
        "agentforce",
        alias="TRIP_SPECIALIST",
        description="Who takes hand-offs: agentforce, a2a or chatwoot.",
    )
    escalation: Literal["whatsapp", "chatwoot"] = Field(
        "whatsapp",
        alias="TRIP_ESCALATION",
        description="Where the specialist's escalations go: whatsapp or chatwoot.",
    )
    channels: CommaList = Field(
        ("sse", "webchat"),
        alias="AGENTFORCE_CHANNELS",
        description="The channels whose customers may be handed off.",
    )
    allow_whitelabel: bool = Field(
        False,
        alias="AGENTFORCE_ALLOW_WHITELABEL",
        description="Hands partners' customers off too, instead of giving the partner's WhatsApp.",
    )
    idle_minutes: float = Field(
        30,
        alias="AGENTFORCE_IDLE_MINUTES",
        gt=0,
        le=525_600,
        description="Minutes without a message before a relay is closed.",
    )
    answer_minutes: float = Field(
        5,
        alias="TRIP_ANSWER_MINUTES",
        gt=0,
        le=525_600,
        description="Minutes to wait for the desk's first answer before giving WhatsApp.",
    )
