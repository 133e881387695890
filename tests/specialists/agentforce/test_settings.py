import pytest

from orchestrator.errors import SetupError
from orchestrator.specialists.agentforce.settings import AgentforceSettings


def test_unset_credentials_are_named():
    settings = AgentforceSettings.load({"AGENTFORCE_AGENT_ID": "0Xx", "AGENTFORCE_CLIENT_ID": " "})
    assert settings.missing == (
        "AGENTFORCE_MY_DOMAIN_URL",
        "AGENTFORCE_CLIENT_ID",
        "AGENTFORCE_CLIENT_SECRET",
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AGENTFORCE_MY_DOMAIN_URL", "http://org.example"),
        ("AGENTFORCE_TIMEOUT", "0"),
        ("AGENTFORCE_TOKEN_LIFETIME_MINUTES", "vinte"),
        ("AGENTFORCE_CASE_VARIABLE", "Sales Case"),
        ("AGENTFORCE_CASE_RECORD_TYPE_ID", "Fluxo de Vendas"),
        ("AGENTFORCE_CONTEXT_VARIABLES", "{handoff_reason}"),
        ("AGENTFORCE_CONTEXT_VARIABLES", '{"customer_cpf": "CPF"}'),
        ("AGENTFORCE_CONTEXT_VARIABLES", '{"summary": "Sales_Case_Payload"}'),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(SetupError, match=f"^{name}: "):
        AgentforceSettings.load({name: value})
