"""Trying each call against the configured org, and explaining what fails."""

import json
import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

from orchestrator.clock import Clock
from orchestrator.errors import SetupError
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.agentforce.describe import compare
from orchestrator.specialists.agentforce.field_map import load_fields
from orchestrator.specialists.agentforce.messages import read_answer
from orchestrator.specialists.agentforce.org import Org, Refused
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.summary import TEXTS
from orchestrator.text import one_line
from states.handoff import ErrorCode, Status

# An agent that runs its upsert on this creates nothing.
EMPTY_PAYLOAD = json.dumps({"allOrNone": True, "records": []})


@dataclass(frozen=True, slots=True)
class Finding:
    check: str  # settings, token, session, variable, message, close or describe
    ok: bool
    cause: str = ""  # what was seen, when the check passed
    fix: str = ""


@dataclass(frozen=True, slots=True)
class _Known:
    cause: str
    fix: str
    check: str | None = None  # None matches any
    status: int | None = None
    mentions: str = ""


_SCOPES = "api, refresh_token, chatbot_api and sfap_api"
_JWT_FIX = "In the External Client App's OAuth settings, issue JWT-based access tokens"
_ACTIVATE = "Activate a version of the agent in Agentforce Builder"
_MY_DOMAIN = "Set AGENTFORCE_MY_DOMAIN_URL to the org's https://NAME.my.salesforce.com"
# The first that matches is reported.
_KNOWN = (
    _Known("Salesforce is limiting requests", "Wait, then check the org's limits", status=429),
    _Known("Salesforce is unavailable", "Check Salesforce's status page, then retry", status=503),
    _Known(
        "The consumer key or secret is wrong",
        "Copy AGENTFORCE_CLIENT_ID and AGENTFORCE_CLIENT_SECRET from the External Client App",
        "token",
        mentions="invalid_client",
    ),
    _Known(
        "The client credentials flow is off or has no user, or the address is not the My Domain",
        f"Enable the flow and set its Run As user in the app's policies. {_MY_DOMAIN}",
        "token",
        400,
    ),
    _Known("This address issues no tokens", _MY_DOMAIN, "token"),
    _Known(
        "The app's user may not describe Case",
        "Give the app the api scope, and its Run As user API access and access to Case",
        "describe",
    ),
    _Known(
        "The agent does not let the API write the variable",
        'Enable API write access on it (visibility: "External" in Agent Script)',
        mentions="InternalVariableMutationAttemptException",
    ),
    _Known(
        "No org answers to instanceConfig.endpoint",
        "Set AGENTFORCE_INSTANCE_ENDPOINT to the org's My Domain, not its lightning.force.com name",
        mentions="EngineConfigLookupException",
    ),
    _Known(
        "A new token is refused too: the app is not attached to the agent, or lacks a scope",
        f"Add the app to the agent's connections, with the scopes {_SCOPES}",
        status=401,
    ),
    _Known("The app lacks a scope", f"Give it the scopes {_SCOPES}", status=403),
    _Known("The agent is inactive", _ACTIVATE, status=412),
    _Known("The agent's version cannot be determined", _ACTIVATE, status=422),
    _Known("The session stayed busy", "Look for a slow action in the agent's log", status=423),
    _Known(
        "The agent has no such variable, or not as text",
        "Create it as a custom Text variable that the API may set, or correct its name in Trip",
        "variable",
        400,
    ),
    _Known(
        "The agent's id is wrong, the agent has no user, or the org wants a UUID as session key",
        "Check AGENTFORCE_AGENT_ID (0Xx...), and assign the agent a user, which bypassUser needs",
        "session",
        400,
    ),
    _Known(
        "The agent has no active version, or the token or the host is wrong",
        f"{_ACTIVATE}. Check that the app has the scopes {_SCOPES}",
        "session",
        404,
    ),
    _Known(
        "The agent's id or the My Domain is wrong",
        "Check that AGENTFORCE_AGENT_ID and AGENTFORCE_INSTANCE_ENDPOINT belong to this org",
        "session",
        500,
    ),
    _Known(
        "The first message was refused, also after a pause",
        "Try the agent in Agentforce Builder's preview",
        "message",
        400,
    ),
    _Known("The session had already ended", "See the agent's event log", "message", 404),
    _Known(
        "The agent failed, or worked past Salesforce's 120 s limit",
        "Look for a failing or slow action in the agent's event log",
        "message",
        500,
    ),
)
_TRANSPORT_FIXES = {
    ErrorCode.UNREACHABLE: "Check AGENTFORCE_MY_DOMAIN_URL, DNS, the firewall and HTTPS_PROXY",
    ErrorCode.TIMEOUT: "Speed up the agent's actions, or raise AGENTFORCE_TIMEOUT (up to 120)",
}
_OTHER_FIX = "Check any proxy in between, and Salesforce's status page"


async def diagnose(settings: AgentforceSettings, clock: Clock) -> AsyncIterator[Finding]:
    """A check that depends on a failed one is left out. No customer or Case is ever sent."""
    if settings.missing:
        cause = f"Not set: {', '.join(settings.missing)}"
        yield Finding("settings", False, cause, "Ask the Salesforce administrator for the values")
        return
    async with aclosing(Org(settings, clock)) as org:
        try:
            token = await org.token()
        except SpecialistError as error:
            yield _explain("token", error)
            return
        if token.is_jwt:
            yield Finding("token", True, f"Issued for {token.instance_url}")
            for finding in await _try_agent(org, settings):
                yield finding
        else:
            yield Finding(
                "token", False, "The token is opaque; the Agent API needs a JWT", _JWT_FIX
            )
        for finding in await _check_fields(org, settings):
            yield finding


async def _try_agent(org: Org, settings: AgentforceSettings) -> list[Finding]:
    """Returns only once its sessions are closed, so that a caller who stops early leaks none."""
    try:
        session = await org.start_session(_probe_key(), {})
    except SpecialistError as error:
        return [_explain("session", error)]
    findings = [Finding("session", True, "Opened")]
    sessions = [session]
    values = dict.fromkeys(settings.context_variables.values(), "teste")
    if settings.case_variable:
        values = {settings.case_variable: EMPTY_PAYLOAD} | values
    # A session for each, because a refusal need not say which variable it is about.
    for name, value in values.items():
        try:
            sessions.append(await org.start_session(_probe_key(), {name: value}))
            findings.append(Finding("variable", True, f"{name} is accepted"))
        except SpecialistError as error:
            findings.append(_explain("variable", error, f"{name}: "))
    findings.append(await _try_message(org, session))
    closed = Finding("close", True, "Closed")
    for opened in sessions:
        try:
            await org.end_session(opened, "UserRequest")
        except SpecialistError as error:
            closed = _explain("close", error)
    return [*findings, closed]


async def _try_message(org: Org, session: str) -> Finding:
    try:
        answer = read_answer(await org.send_message(session, 1, TEXTS["probe"]))
    except SpecialistError as error:
        return _explain("message", error)
    fix = "Try the agent in Agentforce Builder's preview, and read its event log"
    if answer.outcome == "TransferFailedNotConfigured":
        fix = "Give the agent an escalation route, or stop it from transferring"
    if answer.status is Status.FAILED:
        return Finding("message", False, f"The agent failed: {answer.outcome}", fix)
    if not (answer.texts or answer.status):
        return Finding("message", False, "The agent answered with no text", fix)
    return Finding("message", True, "Answered")


async def _check_fields(org: Org, settings: AgentforceSettings) -> list[Finding]:
    try:
        fields = load_fields(settings.field_map)
        describe = await org.data("GET", "/sobjects/Case/describe")
        mismatches = list(compare(fields, settings.case_record_type_id, describe))
    except SetupError as error:
        return [Finding("describe", False, str(error), "Mend the mapping file")]
    except SpecialistError as error:
        return [_explain("describe", error)]
    except (KeyError, TypeError):
        return [Finding("describe", False, "The reply is not a describe", _OTHER_FIX)]
    failures = [Finding("describe", False, *mismatch) for mismatch in mismatches]
    return failures or [Finding("describe", True, f"All {len(fields)} Case fields match")]


def _explain(check: str, error: SpecialistError, prefix: str = "") -> Finding:
    if not isinstance(error, Refused):
        fix = _TRANSPORT_FIXES.get(error.code, _OTHER_FIX)
        return Finding(check, False, f"{prefix}{error.code}: {error.detail}", fix)
    # The probe holds no customer's data, so Salesforce's own words may be shown.
    seen = f"HTTP {error.status} {one_line(error.body)[:300]}".rstrip()
    for known in _KNOWN:
        applies = known.check in (None, check) and known.status in (None, error.status)
        if applies and known.mentions in error.body:
            return Finding(check, False, f"{prefix}{known.cause} ({seen})", known.fix)
    return Finding(check, False, prefix + seen, _OTHER_FIX)


def _probe_key() -> str:
    """In a real key's form, since an org might refuse that form."""
    return f"trip-doctor:{secrets.token_hex(4)}"
