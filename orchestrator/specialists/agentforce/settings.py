"""Settings of the Salesforce org."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from orchestrator.environment import JsonMap, SecureUrl, SettingsGroup
from orchestrator.specialists.summary import LOOSE_KEYS


def _variable_name(name: str) -> str:
    if name and not re.fullmatch(r"(\$Context\.)?[A-Za-z]\w*", name, re.ASCII):
        raise ValueError(f"{name!r} is not a variable's API name, such as Sales_Case_Payload")
    return name


def _loose_variables(names: dict[str, str]) -> dict[str, str]:
    for key in names:
        if key not in LOOSE_KEYS:
            raise ValueError(f"{key!r} is not one of {', '.join(LOOSE_KEYS)}")
    return {key: _variable_name(name) for key, name in names.items() if name}


def _record_type(text: str) -> str:
    if not re.fullmatch(r"012[A-Za-z0-9]{12}([A-Za-z0-9]{3})?", text):
        raise ValueError("must be a record type's id: 15 or 18 characters, starting with 012")
    return text


class AgentforceSettings(SettingsGroup):
    may_be_empty = ("AGENTFORCE_CASE_VARIABLE",)

    my_domain_url: SecureUrl | None = Field(
        None,
        alias="AGENTFORCE_MY_DOMAIN_URL",
        description="The org's My Domain, which issues tokens: https://NAME.my.salesforce.com.",
    )
    instance_endpoint: SecureUrl | None = Field(
        None,
        alias="AGENTFORCE_INSTANCE_ENDPOINT",
        description="Sent as instanceConfig.endpoint; the token's instance_url when unset.",
    )
    agent_id: str | None = Field(
        None, alias="AGENTFORCE_AGENT_ID", description="The sales agent's id, starting with 0Xx."
    )
    client_id: str | None = Field(
        None,
        alias="AGENTFORCE_CLIENT_ID",
        description="The External Client App's consumer key.",
        repr=False,
    )
    client_secret: SecretStr | None = Field(
        None,
        alias="AGENTFORCE_CLIENT_SECRET",
        description="The External Client App's consumer secret.",
    )
    timeout: float = Field(
        60,
        alias="AGENTFORCE_TIMEOUT",
        gt=0,
        le=3600,
        description="Seconds to wait for each reply.",
    )
    token_lifetime_minutes: float = Field(
        20,
        alias="AGENTFORCE_TOKEN_LIFETIME_MINUTES",
        ge=0,
        le=525_600,
        description="How long a token is reused, unless it expires or is refused sooner.",
    )
    case_variable: Annotated[str, AfterValidator(_variable_name)] = Field(
        "Sales_Case_Payload",
        alias="AGENTFORCE_CASE_VARIABLE",
        description="The agent's variable that receives the Case; empty sends no Case.",
    )
    case_record_type_id: Annotated[str, AfterValidator(_record_type)] = Field(
        "012U4000001VcQDIA0",
        alias="AGENTFORCE_CASE_RECORD_TYPE_ID",
        description="The Case's record type, which differs between orgs.",
    )
    context_variables: Annotated[JsonMap, AfterValidator(_loose_variables)] = Field(
        {},
        alias="AGENTFORCE_CONTEXT_VARIABLES",
        description='Further variables to send, as JSON: {"handoff_reason": "Handoff_Reason"}.',
    )
    field_map: Path | None = Field(
        None,
        alias="AGENTFORCE_FIELD_MAP",
        description="A TOML file that renames or drops Case fields and picklist values.",
    )

    @model_validator(mode="after")
    def _variables_differ(self) -> Self:
        names = [self.case_variable, *self.context_variables.values()]
        if len(set(names)) < len(names):
            raise ValueError("AGENTFORCE_CONTEXT_VARIABLES: two values go to the same variable")
        return self

    @property
    def missing(self) -> tuple[str, ...]:
        """The credential variables that are unset."""
        return self.unset("my_domain_url", "agent_id", "client_id", "client_secret")
