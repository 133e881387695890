"""The checks of `trip doctor`. One that fails stops no other."""

import difflib
import os
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from orchestrator import app, server  # noqa: F401 - each defines settings groups
from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.accounts import read_accounts
from orchestrator.catalog.faq_file import read_faq
from orchestrator.catalog.products import read_catalog
from orchestrator.catalog.sources import CatalogSettings, open_accounts, open_catalog, read_entries
from orchestrator.catalog.tables import Problem
from orchestrator.channels.logins import SAFE_SECRET_BYTES, Logins
from orchestrator.cli.stored import NotPrepared, setting, stored_database
from orchestrator.clock import Clock
from orchestrator.environment import OWN_PREFIXES, BadSettings, Environ, SettingsGroup
from orchestrator.errors import SetupError
from orchestrator.settings import HandoffSettings
from orchestrator.specialists.agentforce.diagnosis import diagnose
from orchestrator.specialists.agentforce.field_map import load_fields
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from orchestrator.store.database import Database
from orchestrator.understanding.model.answer import SCHEMA, Answer
from orchestrator.understanding.model.completer import (
    WatchedCompleter,
)
from orchestrator.understanding.model.prompt import Prompt
from orchestrator.understanding.model.settings import ModelSettings
from states.conversation import Channel
from states.products import Query

_OURS = (*OWN_PREFIXES, "ENABLE_")  # the typo may be in the second word
_MUST_BE_LONG = ("TRIP_JWT_SECRET", "TRIP_CONSOLE_TOKEN")
_SITE_FIX = "Check the URL and TRIP_SITE_TOKEN against the contract in docs/catalog.md"
_KEY_FIX = "Set a valid key in TRIP_MODEL_API_KEY, or in the provider's own variable"
_MODEL_FIXES: dict[object, str] = {
    "timeout": "Check TRIP_MODEL_API_BASE, or raise TRIP_MODEL_TIMEOUT_SECONDS",
    "empty": "Choose a model that spends less of its answer on thinking",
    "cut_off": "Choose a model that spends less of its answer on thinking",
    401: _KEY_FIX,
    403: _KEY_FIX,
    404: "Check the name in TRIP_MODEL, and TRIP_MODEL_API_BASE",
    429: "Check the provider's quota and billing",
}


class Status(StrEnum):
    OK = "ok"
    WARNING = "warn"
    FAILED = "FAIL"
    SKIPPED = "skip"


class Check(NamedTuple):
    status: Status
    name: str
    seen: str
    fix: str = ""


async def check_all(environ: Environ) -> AsyncIterator[Check]:
    settings = list(_settings(environ))
    for check in (*settings, _database(environ)):
        yield check
    parts = {
        "catalogue": _catalog,
        "faq": _faq,
        "accounts": _accounts,
        "model": _model,
        "hand-off": _handoff,
    }
    for name, checks in parts.items():
        try:
            async for check in checks(environ):
                yield check
        except SiteUnavailable as error:
            yield Check(Status.FAILED, name, f"The site's API failed: {error}", _SITE_FIX)
        except SetupError as error:
            if isinstance(error.__context__, ValidationError):
                yield Check(Status.SKIPPED, name, "Mend its settings first")
            else:
                yield Check(Status.FAILED, name, str(error))


def _faults(error: SetupError) -> list[str]:
    return error.faults if isinstance(error, BadSettings) else [str(error)]


def _settings(environ: Environ) -> Iterator[Check]:
    groups, faults = SettingsGroup.__subclasses__(), []
    loads: list[Callable[[Environ], object]] = [
        *(group.load for group in groups),
        lambda environ: Logins(environ, Clock()),
        lambda environ: load_fields(AgentforceSettings.load(environ).field_map),
    ]
    for load in loads:
        try:
            load(environ)
        except SetupError as error:
            faults += _faults(error)
    for fault in dict.fromkeys(faults):
        yield Check(Status.FAILED, "settings", fault)
    known = {str(field.alias) for group in groups for field in group.model_fields.values()}
    for name in sorted(environ.keys() - known):
        close = name.upper().startswith(_OURS) and difflib.get_close_matches(
            name.upper(), known, n=1, cutoff=0.85
        )
        if close:
            yield Check(Status.WARNING, "settings", f"{name} is not read", f"Is it {close[0]}?")
    for name in _MUST_BE_LONG:
        if 0 < len(environ.get(name, "").strip().encode()) < SAFE_SECRET_BYTES:
            fix = f"Use {SAFE_SECRET_BYTES} random characters or more"
            yield Check(Status.WARNING, "settings", f"{name} is short enough to guess", fix)
    if not faults:
        yield Check(Status.OK, "settings", f"{len(known & environ.keys())} set, all valid")


def _database(environ: Environ) -> Check:
    try:
        try:
            with stored_database(environ) as database, database.engine.connect() as connection:
                seen = f"{'PostgreSQL' if database.is_postgres else database.path} is ready"
                read_only = database.is_postgres and (
                    connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on"
                )
        except NotPrepared:
            database, read_only = Database(setting(environ, "database_url")), False
            seen = "Not set up yet; trip serve does that when it starts"
    except SetupError as error:
        return Check(Status.FAILED, "database", str(error))
    if read_only:
        return Check(Status.FAILED, "database", "It is read-only", "Connect to the primary")
    if not database.is_postgres:
        for path in (database.path.absolute().parent, *filter(Path.exists, [database.path])):
            if not os.access(path, os.W_OK):
                fix = "Create the folder, or let this user write to it"
                return Check(Status.FAILED, "database", f"Cannot write to {path}", fix)
    return Check(Status.OK, "database", seen)


def _file(name: str, count: int, problems: Sequence[Problem]) -> Check:
    if problems:
        seen = f"{count} read; {len(problems)} left out, the first at {problems[0]}"
        return Check(Status.WARNING, name, seen, "Mend the file's bad rows")
    return Check(Status.OK if count else Status.WARNING, name, f"{count} read")


async def _catalog(environ: Environ) -> AsyncIterator[Check]:
    settings = CatalogSettings.load(environ)
    async with aclosing(open_catalog(settings)) as catalog:
        await catalog.search(Query("passeio"))
    if catalog.remote:
        yield Check(Status.OK, "catalogue", "The site's API answered a search")
    else:
        file = read_catalog(Path(settings.catalog).expanduser())  # noqa: ASYNC240
        yield _file("catalogue", len(file.products), file.problems)


async def _faq(environ: Environ) -> AsyncIterator[Check]:
    settings = CatalogSettings.load(environ)
    if settings.faq is None:
        yield Check(Status.SKIPPED, "faq", "TRIP_FAQ is unset: only products' facts are answered")
        return
    read_entries(settings)  # refuses what the server would refuse
    file = read_faq(Path(settings.faq).expanduser())  # noqa: ASYNC240
    yield _file("faq", len(file.entries), file.problems)


async def _accounts(environ: Environ) -> AsyncIterator[Check]:
    settings = CatalogSettings.load(environ)
    if settings.accounts is None or (accounts := open_accounts(settings)) is None:
        yield Check(Status.SKIPPED, "accounts", "TRIP_ACCOUNTS is unset: no account is looked up")
        return
    async with aclosing(accounts):
        await accounts.by_email("trip-doctor@example.com")
    if accounts.remote:
        yield Check(Status.OK, "accounts", "The site's API answered a look-up")
    else:
        local, problems = read_accounts(Path(settings.accounts).expanduser())  # noqa: ASYNC240
        yield _file("accounts", local.size, problems)


async def _model(environ: Environ) -> AsyncIterator[Check]:
    name, completer = ModelSettings.load(environ).model, app.pick_completer(environ)
    if completer is None:
        yield Check(Status.SKIPPED, "model", "TRIP_MODEL is unset: rules and templates only")
        return
    watched = WatchedCompleter(completer)
    facts = {"asked": ["request"], "message": "Quero um passeio de barco em Lisboa"}
    answer = await Prompt("understand", SCHEMA, Answer).ask(watched, facts)
    await completer.aclose()
    if watched.failures:
        failure = watched.failures[-1]
        # Only the error's kind and status: its text may quote the key.
        status = getattr(failure.__context__, "status_code", None)
        cause = type(failure.__context__).__name__ if str(failure) == "error" else str(failure)
        fix = _MODEL_FIXES.get(str(failure)) or _MODEL_FIXES.get(status)
        fix = fix or "Check TRIP_MODEL, its key, TRIP_MODEL_API_BASE and the network"
        yield Check(Status.FAILED, "model", f"{name} failed: {cause}", fix)
    elif answer is None:
        fix = "Choose a model that follows a JSON schema; until then the rules work alone"
        yield Check(Status.WARNING, "model", f"{name} answered, but not in Trip's format", fix)
    else:
        yield Check(Status.OK, "model", f"{name} answered")


async def _handoff(environ: Environ) -> AsyncIterator[Check]:
    handoff = HandoffSettings.load(environ)
    if not handoff.enabled:
        seen = "ENABLE_AGENTFORCE_HANDOFF is off: customers get the WhatsApp link"
        yield Check(Status.WARNING, "hand-off", seen)
    if unknown := [name for name in handoff.channels if name.lower() not in tuple(Channel)]:
        seen = f"AGENTFORCE_CHANNELS names no channel of Trip's: {', '.join(unknown)}"
        fix = "The chat's are sse and webchat; customers on one left out get the WhatsApp link"
        yield Check(Status.WARNING, "hand-off", seen, fix)
    others: dict[str, type[RemoteAgentSettings | ChatwootSettings]] = {
        "a2a": RemoteAgentSettings,
        "chatwoot": ChatwootSettings,
    }
    for kind in sorted(others.keys() & {handoff.specialist, handoff.escalation}):
        if missing := others[kind].load(environ).missing:
            status = Status.FAILED if handoff.enabled else Status.SKIPPED
            yield Check(status, kind, f"Not set: {', '.join(missing)}")
        else:
            yield Check(Status.SKIPPED, kind, "Its settings are complete; no call was tried")
    if handoff.specialist != "agentforce":
        return
    org = AgentforceSettings.load(environ)
    if org.missing and not handoff.enabled:
        yield Check(Status.SKIPPED, "agentforce", f"Not set: {', '.join(org.missing)}")
        return
    async for finding in diagnose(org, Clock()):
        status = Status.OK if finding.ok else Status.FAILED
        yield Check(status, finding.check, finding.cause, finding.fix)
