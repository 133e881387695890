"""Which model Trip calls, if any."""

from pydantic import Field, SecretStr

from orchestrator.environment import SecureUrl, SettingsGroup


class ModelSettings(SettingsGroup):
    model: str | None = Field(
        None,
        alias="TRIP_MODEL",
        description="A litellm model name, such as gemini/gemini-2.5-flash. "
        "Unset, Trip uses rules and templates alone.",
    )
    api_base: SecureUrl | None = Field(
        None,
        alias="TRIP_MODEL_API_BASE",
        description="The model's address, when it is not the provider's usual one.",
    )
    api_key: SecretStr | None = Field(
        None,
        alias="TRIP_MODEL_API_KEY",
        description="The model's key. Unset, the provider's own variable is used, "
        "such as GEMINI_API_KEY.",
    )
    timeout_seconds: float = Field(
        8,
        alias="TRIP_MODEL_TIMEOUT_SECONDS",
        gt=0,
        le=300,
        description="How long one model call may take before rules and templates stand in.",
    )
