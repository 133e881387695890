"""One fixture's conversation with the real runner, store and clients, in this process."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

from orchestrator.errors import SetupError
from orchestrator.replay.customer import Customer, Diverged, Frame
from orchestrator.replay.files import FixtureFile, Key, Mistake
from orchestrator.replay.format import Claims, Push, Step, suggestion
from orchestrator.replay.history import fallback_in
from orchestrator.replay.outside import QUIET
from orchestrator.replay.results import Seen
from orchestrator.replay.setting import site_of, with_settings
from orchestrator.replay.stage import Setup, Stage
from orchestrator.runner.feed import Feed
from orchestrator.runner.runner import Runner
from orchestrator.settings import normalise_origin
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.agentforce.client import Agentforce
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.breaker import FAILURES
from orchestrator.store.records import Record, StoreUnavailable
from states import events
from states.conversation import Channel
from states.handoff import Answer, Envelope, Line, Moment, Reason
from states.slots import Slots
from states.step import begin

CONVERSATION = "replay"
PATIENCE_SECONDS = 10  # for frames that are already due
_ANOTHER_CUSTOMER = Envelope(
    "another:00000000", "another", "replay", "webchat", Moment.M2, Reason.PERSON_REQUESTED, Slots()
)


class LocalPlay:
    cannot_see: frozenset[str] = frozenset()

    def __init__(self, stage: Stage, file: FixtureFile) -> None:
        self._stage, self._outside, self._org = stage, stage.outside, stage.org
        self._file, self._fixture = file, file.fixture
        self._customer = Customer()
        self._socket = AsyncExitStack()
        self._feed: Feed | None = None
        self._handoffs: list[str] = []  # their keys
        self._seen = Seen()
        self._last_step = 0

    @property
    def _runner(self) -> Runner:
        return self._server.core.runner

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        file, fixture, clock = self._file, self._fixture, self._outside.clock
        if fixture.caller and fixture.channel is not Channel.A2A:
            raise Mistake(("caller",), "a caller needs `channel: a2a`")
        environ = with_settings(self._stage.environ, fixture.settings, file, ("settings",))
        clock.advance(fixture.today - clock.now())
        try:
            self._server = await self._stage.take(Setup(environ, site_of(file), fixture.has_model))
        except SetupError as error:
            raise _bad_setting(("settings",), error) from None
        self._org.timeout = AgentforceSettings.load(environ).timeout
        try:
            login = _login(fixture.login) if fixture.login else None
            await self._runner.create(
                begin(CONVERSATION, fixture.channel, login=login, whitelabel=self._whitelabel())
            )
            await self._connect()
            yield
        finally:
            await self._socket.aclose()
            if self._runner.accepting:
                await self._stage.give_back(self._server)

    async def perform(self, step: Step, where: Key) -> Seen:
        seen = self._seen = Seen()
        self._check_search(step, where)
        if "breaker" in step.fail:
            await self._open_the_breaker()
        self._outside.begin(step, seen)
        self._org.begin(step)
        self._stage.others.begin(step)
        if self._outside.fails("database"):
            await self._connect()
            with self._server.disk_full():
                await self._act(step, where)
        else:
            await self._act(step, where)
        if step.connection == "drop":
            await self._disconnect()
        await self._settle(step, where)
        record = await self._record()
        await self._read_frames(record.last_offset)

        conversation = record.conversation
        seen.state, seen.asks = conversation.state, conversation.asks
        seen.slots, seen.case = conversation.slots, self._org.latest_case
        self._org.add_calls_to(seen.calls)
        if conversation.handoff and conversation.handoff.key not in self._handoffs:
            self._handoffs.append(conversation.handoff.key)
        if "lead" in step.expect.model_fields_set:
            seen.lead = await self._server.latest_lead(self._handoffs)
        for transitions, marks in await self._server.journal_after(self._last_step):
            seen.transitions += transitions.split()
            seen.fallback = fallback_in(marks.splitlines()) or seen.fallback
        self._last_step = record.last_step
        return seen

    def unused(self, step: Step) -> Iterator[Key]:
        """The step's scripts and faults that nothing met. Such a step tests less than it says."""
        planned = [
            *((name,) for name in ("search", "understood", "crash_during") if getattr(step, name)),
            *(("model", purpose) for purpose, answer in step.model if answer is not None),
            *(("fail", fault) for fault in step.fail if fault != "breaker"),
        ]
        yield from (key for key in planned if key not in self._outside.used)
        yield from self._org.unused_keys()
        if self._stage.others.unused_replies:
            yield ("remote_agent",)

    async def _act(self, step: Step, where: Key) -> None:
        if frames := self._customer.frames_for(step):
            await self._connect()
            for frame in frames:
                await self._send(frame)
        elif step.login:
            await self._submit_ours(events.LoggedIn(_login(step.login)), where)
        elif step.specialist_writes:
            await self._push(step.specialist_writes, where)
        elif step.wait is not None:
            self._outside.clock.advance(step.wait)
            await self._runner.sweep()
        elif step.restart or step.stored_state:
            await self._restart(step, where)
        elif step.connection == "resume":
            await self._connect()

    async def _send(self, frame: Frame) -> None:
        event: events.Input
        if frame["type"] == "message":
            event = events.CustomerWrote(
                frame["text"], self._outside.step.caller or self._fixture.caller
            )
        elif frame["type"] == "action":
            event = events.ButtonPressed(events.Action(frame["action"]), frame["value"])
        else:
            event = events.FileAttached(frame["name"], frame["mime"])
        try:
            await self._runner.submit(
                CONVERSATION, frame["id"], event, sender=self._feed, visitor=self._outside
            )
        except StoreUnavailable:
            self._seen.error = "unavailable"
        else:
            self._customer.unanswered.add(frame["id"])

    async def _submit_ours(self, event: events.Input, where: Key) -> None:
        try:
            await self._runner.submit(
                CONVERSATION, f"step{where[-1]}", event, visitor=self._outside
            )
        except StoreUnavailable:
            self._seen.error = "unavailable"

    async def _push(self, push: Push, where: Key) -> None:
        keys = self._handoffs
        number = push.handoff or len(keys)
        if not 1 <= number <= len(keys):
            raise Diverged("specialist_writes", f"there were {len(keys)} hand-offs so far")
        if await self._stage.others.write_at_the_desk(self._server.core, keys[number - 1], push):
            return
        if push.private:
            raise Diverged("specialist_writes", "only a ticket at the desk has private notes")
        answer = Answer(tuple(push.texts), push.status, push.outcome)
        await self._submit_ours(events.SpecialistWrote(keys[number - 1], answer), where)

    async def _settle(self, step: Step, where: Key) -> None:
        if step.crash_during:
            waits = (self._outside.stalled.wait(), self._runner.settle())
            tasks = [asyncio.create_task(wait) for wait in waits]
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in tasks:
                task.cancel()
            if self._outside.stalled.is_set():
                await self._restart(step, where)
        await self._runner.settle()

    async def _restart(self, step: Step, where: Key) -> None:
        old, connected = self._server, self._feed is not None
        environ = with_settings(old.setup.environ, step.settings, self._file, (*where, "settings"))
        conversation = (await self._record()).conversation
        if step.restart == "clean":
            await self._runner.drain()
        await self._disconnect()
        await old.running.aclose()
        if step.stored_state:
            old.overwrite(replace(conversation, state=step.stored_state))
        try:
            setup = replace(old.setup, environ=environ)
            self._server = await self._stage.start(setup, old.core.database.path)
        except SetupError as error:
            raise _bad_setting((*where, "settings"), error) from None
        self._org.timeout = AgentforceSettings.load(environ).timeout
        if connected:
            await self._connect()
        await self._runner.sweep()

    async def _connect(self) -> None:
        if self._feed is None:
            watch = self._runner.watch(CONVERSATION, self._customer.offset)
            _, self._feed = await self._socket.enter_async_context(watch)
            self._frames = aiter(self._feed)

    async def _disconnect(self) -> None:
        await self._socket.aclose()
        self._feed = None
        self._customer.unanswered.clear()

    async def _read_frames(self, last_offset: int) -> None:
        customer = self._customer
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while self._feed and (customer.unanswered or customer.offset < last_offset):
                    for frame in await anext(self._frames):
                        customer.receive(frame.text, self._seen)
        except (TimeoutError, StopAsyncIteration):
            raise Diverged("", "the turn never ended") from None

    async def _record(self) -> Record:
        record = await self._runner.find(CONVERSATION)
        assert record
        return record

    async def _open_the_breaker(self) -> None:
        """Other customers' calls fail, as often as it takes."""
        specialist = self._server.core.specialists.get(Line.FIRST)
        if not isinstance(specialist, Agentforce):
            raise Diverged("fail", "`breaker` needs Agentforce as the specialist, with credentials")
        self._outside.begin(QUIET, Seen())
        for _ in range(FAILURES):
            if specialist.available:
                self._org.script("start", {"status": 503})
                with suppress(SpecialistError):
                    await specialist.open(_ANOTHER_CUSTOMER)

    def _whitelabel(self) -> str | None:
        try:
            origin = self._fixture.origin and normalise_origin(self._fixture.origin)
        except ValueError as error:
            raise Mistake(("origin",), str(error)) from None
        return origin if origin in self._server.core.settings.whitelabels else None

    def _check_search(self, step: Step, where: Key) -> None:
        products = self._server.setup.site.products
        for id in (*step.search.fits, *step.search.alternatives) if step.search else ():
            if id not in products:
                hint = suggestion(id, products)
                raise Mistake((*where, "search"), f"the catalogue has no `{id}`; {hint}")


def _login(claims: Claims) -> events.Login:
    return events.Login(
        claims.sub, claims.name, claims.email, tuple(claims.roles), claims.partner_code
    )


def _bad_setting(where: Key, error: SetupError) -> Mistake:
    """The error's first word is the variable."""
    return Mistake((*where, str(error).split()[0].rstrip(":")), str(error))
