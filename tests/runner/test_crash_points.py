"""Stop the runner before and after every commit and outside call, restart it, and take stock."""

import asyncio
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count

import pytest

from orchestrator.clock import ManualClock
from orchestrator.store.records import StoreUnavailable
from orchestrator.understanding.model.completer import ModelFailed
from states.conversation import Channel
from states.events import CustomerWrote
from states.step import begin
from tests.support.core import START, running_core
from tests.support.journeys import (
    JOURNEYS,
    MAY_NOT_HAVE_ARRIVED,
    RELAYED,
    end_reasons,
    forwarded,
    leads_of,
    sample_site,
)
from tests.support.serve import eventually
from tests.support.store import sql, transcript

UNREPEATABLE = ("OpenSession", "Brief", "Forward")


class SilentModel:
    async def complete(self, purpose, messages, schema):
        raise ModelFailed("timeout")


class Tripwire:
    """Names each point that the runner passes, and acts at the chosen one."""

    def __init__(self):
        self.arm(None)

    def arm(self, point, action=None):
        self.passed, self._point, self._action = [], point, action

    def around(self, call, name_of):
        async def wrapped(first, *more, **named):
            await self._pass(f"before {name_of(first)}")
            result = await call(first, *more, **named)
            await self._pass(f"after {name_of(first)}")
            return result

        return wrapped

    async def _pass(self, name):
        self.passed.append(name)
        if len(self.passed) - 1 == self._point:
            await self._action()


@dataclass
class Outcome:
    messages: list
    sent_to_specialist: list
    end_reasons: list
    leads: list


class Rig:
    """A server that can crash, and a customer who behaves as the chat page does."""

    def __init__(self, environ, simulator, moment):
        self.environ, self.simulator = environ, simulator
        self.login, inputs = JOURNEYS[moment]
        self.inputs = (*inputs, *map(CustomerWrote, RELAYED))
        self.wire, self.clock = Tripwire(), ManualClock(START)
        self.stack = AsyncExitStack()
        self._numbers = count()

    async def restart(self):
        await self.stack.aclose()
        site = sample_site(remote=True)
        core = running_core(self.environ, clock=self.clock, site=site, completer=SilentModel())
        self.core = core = await self.stack.enter_async_context(core)
        core.store.commit = self.wire.around(core.store.commit, lambda _: "commit")
        core.store.enqueue = self.wire.around(core.store.enqueue, lambda _: "enqueue")
        for name in ("perform", "close"):
            call = self.wire.around(getattr(core.performer, name), lambda e: type(e).__name__)
            object.__setattr__(core.performer, name, call)

    async def begin(self):
        self.id, self.acked, self.seen = f"c{next(self._numbers):04}", 0, []
        self.simulator.reset()
        await self.core.runner.create(begin(self.id, Channel.WEBCHAT, login=self.login))

    async def converse(self):
        """Resume by offset, and send only what was never acknowledged."""
        runner = self.core.runner
        async with runner.watch(self.id, len(self.seen)) as (_, feed):
            reader = asyncio.create_task(self._read(feed))
            try:
                for number in range(self.acked, len(self.inputs)):
                    await self._submit(number, feed)
                    self.acked = number + 1
                    await runner.settle()
                await runner.settle()
                feed.close()
                await reader
            finally:
                reader.cancel()

    async def _submit(self, number, feed):
        await self.core.runner.submit(self.id, str(number), self.inputs[number], sender=feed)

    async def _read(self, feed):
        async for frames in feed:
            self.seen += [json.loads(frame.text) for frame in frames if frame.offset]

    async def crash_at(self, point):
        """Return the effect that the database says may have begun."""
        reached = asyncio.Event()

        async def stop():
            reached.set()
            await asyncio.Future()

        await self.begin()
        self.wire.arm(point, stop)
        customer = asyncio.create_task(self.converse())
        async with asyncio.timeout(60):
            await reached.wait()
        customer.cancel()
        await asyncio.wait([customer])
        await self.restart()
        pending = self._column("pending")
        # The sweep alone must finish the turn: the customer may never come back.
        await eventually(self._swept_clean)
        await self.converse()
        return json.loads(pending)[0][0] if pending else None

    async def _swept_clean(self):
        await self.core.runner.sweep()
        await self.core.runner.settle()
        return self._column("owner") is None

    def _column(self, name):
        query = f"SELECT {name} FROM conversation WHERE id = :id"
        return sql(self.core.database, query, id=self.id)[0][0]

    async def outcome(self):
        """Check what must hold after any crash, and return the rest for comparison."""
        stored = transcript(self.core.database, self.id)
        assert self.seen == stored
        assert [m["offset"] for m in stored] == list(range(1, len(stored) + 1))
        ids = [m["id"] for m in stored if m["author"] == "customer"]
        assert ids == [str(number) for number in range(len(self.inputs))]
        assert sql(self.core.database, "SELECT * FROM input WHERE turn IS NULL") == []

        if self._column("state") == "relaying":
            self.clock.advance(timedelta(minutes=31))
            await self._swept_clean()
            self.clock.advance(timedelta(minutes=-31))
        assert self._column("state") != "relaying"
        assert [self._column(name) for name in ("owner", "pending", "deadline")] == [None] * 3

        calls = self.simulator.calls
        assert sum(call.kind == "start" for call in calls) <= 1
        sequences = [c.body["message"]["sequenceId"] for c in calls if c.kind == "message"]
        assert sequences == sorted(set(sequences))
        ((outcome, case),) = leads_of(self.core, self.id)
        assert "@" in json.dumps(case)
        return Outcome(
            [(m["author"], m["text"]) for m in stored],
            forwarded(self.simulator),
            end_reasons(self.simulator),
            [outcome],
        )


@pytest.fixture(params=JOURNEYS)
async def rig(request, environ, simulator):
    rig = Rig(environ, simulator, request.param)
    async with rig.stack:
        await rig.restart()
        await rig.begin()
        await rig.converse()
        rig.points, rig.clean = rig.wire.passed, await rig.outcome()
        assert replace(rig.clean, messages=[]) == Outcome(
            [], list(RELAYED), ["UserRequest"], ["case_criado"]
        )
        assert sql(rig.core.database, "SELECT moment FROM lead") == [(request.param,)]
        yield rig


async def test_a_crash_at_any_point_loses_nothing_and_repeats_nothing(rig):
    assert {f"after {name}" for name in (*UNREPEATABLE, "CloseSession")} <= set(rig.points)
    for point, name in enumerate(rig.points):
        in_doubt = await rig.crash_at(point)
        got, where = await rig.outcome(), f"point {point}, {name}"
        was_made = f"after {in_doubt}" in rig.points[max(point - 1, 0) : point + 1]
        if in_doubt not in UNREPEATABLE:
            assert got == rig.clean, where
        elif in_doubt == "Forward":
            notice = got.messages.index(("trip", MAY_NOT_HAVE_ARRIVED))
            _, doubted = got.messages[notice - 1]
            assert got.sent_to_specialist == [t for t in RELAYED if was_made or t != doubted], where
            assert None not in got.end_reasons, where
            assert got.leads in (["case_criado"], ["abandoned"]), where
        else:
            assert any("wa.me" in m.get("link", {}).get("url", "") for m in rig.seen), where
            assert got.sent_to_specialist == [], where
            # A session whose id was never stored cannot be closed. It never got a message.
            ends = ["Error"] if in_doubt == "Brief" else [None] * was_made
            assert got.end_reasons == ends, where
            assert got.leads == ["unknown" if in_doubt == "Brief" else "failed"], where


async def test_a_commit_that_fails_or_is_never_confirmed_changes_nothing(rig, monkeypatch):
    monkeypatch.setattr("orchestrator.runner.recovery.OUTAGE_PAUSE_SECONDS", 0)

    async def fail():
        raise StoreUnavailable

    for point, name in enumerate(rig.points):
        if name.endswith("commit"):
            await rig.begin()
            rig.wire.arm(point, fail)
            await rig.converse()
            assert await rig.outcome() == rig.clean, f"point {point}, {name}"
