"""Settings of the remote agent."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, FilePath, SecretStr, model_validator

from orchestrator.environment import JsonMap, SecureUrl, SettingsGroup
from orchestrator.specialists.secrets import HeaderSecret
from orchestrator.specialists.summary import LOOSE_KEYS

OUTPUT_KEYS = ("status", "outcome")


def _keys_among(keys: tuple[str, ...]) -> Callable[[dict[str, str]], dict[str, str]]:
    def check(names: dict[str, str]) -> dict[str, str]:
        for key in names:
            if key not in keys:
                raise ValueError(f"{key!r} is not one of {', '.join(keys)}")
        if len(set(names.values())) < len(names):
            raise ValueError("two values have the same variable")
        return names

    return check


class RemoteAgentSettings(SettingsGroup):
    url: SecureUrl | None = Field(
        None,
        alias="REMOTE_AGENT_URL",
        description="The agent's base address, or its card's if that ends in .json.",
    )
    card: FilePath | None = Field(
        None,
        alias="REMOTE_AGENT_CARD",
        description="A JSON file with the agent's card, used instead of discovery.",
    )
    api_key: HeaderSecret | None = Field(
        None, alias="REMOTE_AGENT_API_KEY", description="An API key, sent in a header."
    )
    api_key_header: str = Field(
        "X-API-Key",
        alias="REMOTE_AGENT_API_KEY_HEADER",
        pattern=r"^[A-Za-z0-9_-]+$",
        description="The header that carries the API key.",
    )
    token_url: SecureUrl | None = Field(
        None,
        alias="REMOTE_AGENT_TOKEN_URL",
        description="The OAuth token endpoint, for client credentials.",
    )
    client_id: str | None = Field(
        None, alias="REMOTE_AGENT_CLIENT_ID", description="The OAuth client's id.", repr=False
    )
    client_secret: SecretStr | None = Field(
        None, alias="REMOTE_AGENT_CLIENT_SECRET", description="The OAuth client's secret."
    )
    scope: str | None = Field(
        None, alias="REMOTE_AGENT_SCOPE", description="OAuth scopes, separated by spaces."
    )
    google: Literal["access_token", "id_token"] | None = Field(
        None,
        alias="REMOTE_AGENT_GOOGLE",
        description="Google credentials: access_token for CX Agent Studio, id_token for Cloud Run.",
    )
    google_key_file: FilePath | None = Field(
        None,
        alias="REMOTE_AGENT_GOOGLE_KEY_FILE",
        description="A service account's key; Application Default Credentials when unset.",
    )
    input_variables: Annotated[JsonMap, AfterValidator(_keys_among(LOOSE_KEYS))] = Field(
        {},
        alias="REMOTE_AGENT_INPUT_VARIABLES",
        description='Variables to send, as JSON: {"customer_name": "nome"}.',
    )
    output_variables: Annotated[JsonMap, AfterValidator(_keys_among(OUTPUT_KEYS))] = Field(
        {},
        alias="REMOTE_AGENT_OUTPUT_VARIABLES",
        description='Variables that hold the result, as JSON: {"outcome": "resultado"}.',
    )
    task_per_turn: bool = Field(
        False,
        alias="REMOTE_AGENT_TASK_PER_TURN",
        description="The agent completes a task with every reply, so that does not end the relay.",
    )
    parts_field: Literal["parts", "content"] = Field(
        "parts",
        alias="REMOTE_AGENT_PARTS_FIELD",
        description="What a message's parts are called when sent over HTTP+JSON.",
    )
    timeout: float = Field(
        60,
        alias="REMOTE_AGENT_TIMEOUT",
        gt=0,
        le=3600,
        description="Seconds to wait for each answer.",
    )

    @model_validator(mode="after")
    def _one_kind_of_credentials(self) -> Self:
        if sum(map(bool, (self.api_key, self._oauth_begun, self.google))) > 1:
            raise ValueError(
                "Set only one of REMOTE_AGENT_API_KEY, REMOTE_AGENT_TOKEN_URL (with its client) "
                "and REMOTE_AGENT_GOOGLE"
            )
        return self

    @property
    def _oauth_begun(self) -> bool:
        return bool(self.token_url or self.client_id or self.client_secret)

    @property
    def missing(self) -> tuple[str, ...]:
        """The required variables that are unset."""
        needed = [] if self.card else ["url"]
        if self._oauth_begun:
            needed += ["token_url", "client_id", "client_secret"]
        if self.google_key_file:
            needed.append("google")
        return self.unset(*needed)
