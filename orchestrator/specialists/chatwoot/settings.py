"""Settings of the Chatwoot desk."""

from pydantic import Field, SecretStr

from orchestrator.environment import SecureUrl, SettingsGroup
from orchestrator.specialists.secrets import HeaderSecret


class ChatwootSettings(SettingsGroup):
    url: SecureUrl | None = Field(
        None, alias="CHATWOOT_URL", description="The desk's address: https://app.chatwoot.com."
    )
    account_id: int | None = Field(
        None,
        alias="CHATWOOT_ACCOUNT_ID",
        gt=0,
        description="The number after /accounts/ in the dashboard's address.",
    )
    inbox_id: int | None = Field(
        None, alias="CHATWOOT_INBOX_ID", gt=0, description="The API inbox that gets the tickets."
    )
    api_token: HeaderSecret | None = Field(
        None,
        alias="CHATWOOT_API_TOKEN",
        description="The access token of a user who is a member of that inbox.",
    )
    webhook_secret: SecretStr | None = Field(
        None,
        alias="CHATWOOT_WEBHOOK_SECRET",
        description="The secret with which the inbox signs its webhooks.",
    )
    timeout: float = Field(
        15,
        alias="CHATWOOT_TIMEOUT",
        gt=0,
        le=3600,
        description="Seconds to wait for each reply of the desk's API.",
    )

    @property
    def missing(self) -> tuple[str, ...]:
        """The required variables that are unset."""
        return self.unset("url", "account_id", "inbox_id", "api_token", "webhook_secret")
