"""docs/settings.md is drawn from the settings' own definitions.

`python -m tests.docs.test_settings_page` rewrites it.
"""

import importlib
import json
import re
from pathlib import Path

from orchestrator.environment import OWN_PREFIXES

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "settings.md"
INTRODUCTION = """\
# Settings

Trip reads environment variables, then `.env` in the working directory. An empty variable counts as
unset. A bad value stops start-up with one line that names it; `trip doctor` lists them all.
Addresses that receive credentials must be `https`, except on loopback.
"""
SECTIONS = {
    "Core": ["settings.Settings", "server.ServerSettings"],
    "Catalogue and accounts": ["catalog.sources.CatalogSettings"],
    "Hand-off": ["settings.HandoffSettings"],
    "Agentforce": ["specialists.agentforce.settings.AgentforceSettings"],
    "Remote A2A specialist": ["specialists.remote_agent.settings.RemoteAgentSettings"],
    "Chatwoot desk": ["specialists.chatwoot.settings.ChatwootSettings"],
    "Model": ["understanding.model.settings.ModelSettings"],
    "Logins": ["channels.logins.LoginSettings"],
    "Webchat": [
        "channels.webchat.sites.SiteSettings",
        "channels.webchat.pages.WidgetSettings",
        "channels.addresses.ProxySettings",
        "channels.rates.RateSettings",
    ],
}


def fields_of(path):
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"orchestrator.{module}"), name).model_fields.values()


def default_of(field):
    value = field.default
    if field.is_required():
        return "required"
    if value in (None, "", (), {}):
        return ""
    if isinstance(value, tuple):
        value = ",".join(map(str, value))
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def page():
    lines = [INTRODUCTION]
    for title, groups in SECTIONS.items():
        lines += [f"## {title}\n", "| Variable | Default | Meaning |", "|---|---|---|"]
        for field in (field for group in groups for field in fields_of(group)):
            assert field.description, f"{field.alias} has no description"
            lines.append(f"| `{field.alias}` | {default_of(field)} | {field.description} |")
        lines.append("")
    return "\n".join(lines)


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == page(), "run: python -m tests.docs.test_settings_page"


def test_every_setting_in_the_source_is_on_the_page():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "orchestrator").rglob("*.py"))
    defined = set(re.findall(r'alias="([A-Z][A-Z0-9_]+)"', source))
    assert defined == set(re.findall(r"^\| `(\w+)`", page(), re.MULTILINE))


def test_every_setting_is_recognised_as_trips_own():
    names = re.findall(r"^\| `(\w+)`", page(), re.MULTILINE)
    assert [name for name in names if not name.startswith(OWN_PREFIXES)] == ["PORT"]


def test_the_docs_name_no_setting_that_does_not_exist():
    known = set(re.findall(r"^\| `(\w+)`", page(), re.MULTILINE)) | {"TRIP_TEST_CHROMIUM"}
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        named = re.findall(
            r"\b(?:TRIP|AGENTFORCE|CHATWOOT)_[A-Z_]*[A-Z]\b", path.read_text("utf-8")
        )
        assert set(named) <= known, path.name


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
