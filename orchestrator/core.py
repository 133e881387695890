"""The assembled product, as channels, the console and replays see it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from orchestrator.clock import Clock
from orchestrator.environment import Environ
from orchestrator.runner.performer import Performer
from orchestrator.runner.runner import Runner
from orchestrator.settings import Settings
from orchestrator.specialists import Specialist
from orchestrator.store.conversations import Store
from orchestrator.store.database import Database
from orchestrator.wording import Wording
from states.handoff import Line
from states.policy import Policy


@dataclass(frozen=True)
class Core:
    environ: Environ
    settings: Settings
    policy: Policy
    clock: Clock
    database: Database
    store: Store
    words: Wording
    performer: Performer
    runner: Runner
    closers: Sequence[Callable[[], Awaitable[None]]] = ()  # of what the performer does not hold

    @property
    def specialists(self) -> Mapping[Line, Specialist]:
        return self.performer.specialists

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run turns. Nothing sweeps by itself here: the web application starts that."""
        performer = self.performer
        async with AsyncExitStack() as stack:
            stack.callback(self.database.close)
            for adapter in (performer.shop.catalog, performer.accounts, *self.specialists.values()):
                if adapter:
                    stack.push_async_callback(adapter.aclose)
            for close in self.closers:
                stack.push_async_callback(close)
            await stack.enter_async_context(self.runner.running())
            yield
