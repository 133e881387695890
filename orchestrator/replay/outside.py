"""The world around Trip during a replay: it notes each call, and fails when a step says so."""

import asyncio
import json
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime

from orchestrator.catalog import SiteUnavailable
from orchestrator.clock import Clock, ManualClock
from orchestrator.proposals.shelf import Proposals
from orchestrator.replay.format import Step
from orchestrator.replay.results import Call, Seen
from orchestrator.replay.setting import Site
from orchestrator.runner.visitor import Visitor
from orchestrator.settings import Settings
from orchestrator.store.conversations import Store
from orchestrator.store.records import StoreUnavailable
from orchestrator.understanding import Understander
from orchestrator.understanding.model.completer import Message, ModelFailed, Purpose, Schema
from states.conversation import Conversation
from states.effects import MakeProposal, Understand
from states.events import Event, Interrupted
from states.handoff import Match
from states.policy import World
from states.products import Matches, Product, Query
from states.reading import Reading
from states.step import step
from states.turn import Turn

QUIET = Step(connection="resume")


class PlantedBug(Exception):
    """What `fail: bug` raises."""


class Outside(Visitor):
    """Also the model, and the address that the customer writes from."""

    base_url = "https://trip.example"

    def __init__(self) -> None:
        self.clock = ManualClock(datetime.fromtimestamp(0, UTC))
        self.begin(QUIET, Seen())

    def begin(self, step: Step, seen: Seen) -> None:
        self.step, self.seen = step, seen
        self.used: set[tuple[str, ...]] = set()  # the step's keys that took effect
        self.stalled = asyncio.Event()  # the call named by `crash_during` is waiting

    def fails(self, fault: str) -> bool:
        if fault in self.step.fail:
            self.used.add(("fail", fault))
        return fault in self.step.fail

    def crashes_during(self, call: str) -> bool:
        if crashes := self.step.crash_during == call and not self.stalled.is_set():
            self.used.add(("crash_during",))
            self.stalled.set()
        return crashes

    def may_hand_off(self) -> bool:
        return not self.fails("handoff_limit")

    def run_step(self, conversation: Conversation, event: Event, world: World) -> Turn:
        if not isinstance(event, Interrupted) and self.fails("bug"):
            raise PlantedBug
        return step(conversation, event, world)

    async def complete(self, purpose: Purpose, messages: Sequence[Message], schema: Schema) -> str:
        self.seen.calls.append(Call(f"model {purpose}"))
        if self.crashes_during("model"):
            await asyncio.Future()
        answer = getattr(self.step.model, purpose)
        if self.fails("model") or answer is None:
            raise ModelFailed("no scripted answer")
        self.used.add(("model", purpose))
        return answer if isinstance(answer, str) else json.dumps(answer)


class WatchedSite:
    """The catalogue and the accounts."""

    remote = False

    def __init__(self, site: Site, outside: Outside) -> None:
        self._site = site
        self._outside = outside

    @property
    def destinations(self) -> Collection[str]:
        return self._site.catalog.destinations

    async def search(self, query: Query) -> Matches:
        if query.only_if_plain:  # part of reading the message
            return await self._site.catalog.search(query)
        self._call("search", "catalog")
        found, products = self._outside.step.search, self._site.products
        if found is None:
            return await self._site.catalog.search(query)
        self._outside.used.add(("search",))
        return Matches(
            tuple(products[id] for id in found.fits),
            tuple(products[id] for id in found.alternatives),
            found.more,
            found.elsewhere,
            tuple(each for each in query.conditions if each.aspect in found.unmet),
        )

    def places_in(self, words: Sequence[str]) -> tuple[str, ...]:
        return self._site.catalog.places_in(words)

    async def resembling(self, words: str, count: int, places: Sequence[str]) -> Sequence[Product]:
        return await self._site.catalog.resembling(words, count, places)

    async def in_full(self, products: Sequence[Product]) -> Sequence[Product]:
        return await self._site.catalog.in_full(products)

    async def by_email(self, email: str) -> Match:
        self._call("accounts email", "accounts")
        assert self._site.accounts
        return await self._site.accounts.by_email(email)

    async def by_cnpj(self, cnpj: str) -> Match:
        self._call("accounts cnpj", "accounts")
        assert self._site.accounts
        return await self._site.accounts.by_cnpj(cnpj)

    async def aclose(self) -> None:
        """Other fixtures share the index."""

    def _call(self, name: str, fault: str) -> None:
        self._outside.seen.calls.append(Call(name))
        if self._outside.fails(fault):
            raise SiteUnavailable("a scripted failure")


class WatchedProposals(Proposals):
    def __init__(self, outside: Outside, store: Store, settings: Settings, clock: Clock) -> None:
        super().__init__(store, settings, clock)
        self._outside = outside

    async def make(self, proposal: MakeProposal, conversation_id: str, base_url: str) -> str:
        self._outside.seen.calls.append(Call("pdf"))
        if self._outside.fails("pdf"):
            raise StoreUnavailable("a scripted failure")
        return await super().make(proposal, conversation_id, base_url)


class ScriptedUnderstander:
    """A step's `understood`, or else the real reading."""

    def __init__(self, outside: Outside, real: Understander) -> None:
        self._outside = outside
        self._real = real

    async def understand(self, request: Understand, today: date) -> Reading:
        self._outside.used.add(("understood",))
        return self._outside.step.understood or await self._real.understand(request, today)
