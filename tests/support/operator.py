"""Running an operator's command in-process, and storing leads for it to find."""

import asyncio
import logging
import os
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest
from pydantic_core import to_json
from sqlalchemy import insert, select
from sqlmodel import SQLModel

from orchestrator.cli import main
from orchestrator.environment import OWN_PREFIXES
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.store import codec
from orchestrator.store.database import Database
from orchestrator.store.tables import LeadRow, table
from states.handoff import NextAction, Result, Status
from tests.support.agentforce import BALLOON, with_slots

_CASES = CaseBuilder(AgentforceSettings.load({}), "iFriend")


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def trip(monkeypatch, tmp_path, capsys):
    """`await trip(environ, *words)`. It runs in a thread, so that this loop's servers answer."""
    monkeypatch.chdir(tmp_path)
    # A command sets up logging for its process, which here is the tests' own.
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)

    async def run(environ, *words):
        with monkeypatch.context() as patch:
            clean = {k: v for k, v in os.environ.items() if not k.startswith(OWN_PREFIXES)}
            patch.setattr(os, "environ", clean | environ)
            code = await asyncio.to_thread(main, list(words))
        return Ran(code, *capsys.readouterr())

    log = logging.getLogger("orchestrator")
    level = log.level
    yield run
    log.setLevel(level)


def lead_row(id, outcome="failed", at=None, whitelabel=None, **slots):
    at = (at or datetime.now(UTC)).timestamp()
    envelope = replace(
        with_slots(BALLOON, **slots),
        key=f"{id}:0000abcd",
        conversation_id=id,
        whitelabel=whitelabel,
    )
    ended = outcome not in ("collecting", "relaying")
    return {
        "key": envelope.key,
        "conversation_id": id,
        "moment": "M1",
        "outcome": outcome,
        "created_at": at,
        "updated_at": at,
        "result": codec.dump(Result(Status.FAILED, outcome, NextAction.NONE)) if ended else None,
        "envelope": codec.dump(envelope),
        "payload": to_json(_CASES.payload(envelope)).decode(),
    }


def store_leads(url, rows):
    with closing(Database(url)) as database:
        database.prepare("production")
        with database.engine.begin() as connection:
            connection.execute(insert(table(LeadRow)), rows)
    return {"TRIP_DATABASE_URL": url}


def everything_in(database):
    """Every row of every table, as one lower-case text."""
    with database.engine.connect() as connection:
        tables = SQLModel.metadata.sorted_tables
        return repr([connection.execute(select(each)).all() for each in tables]).lower()
