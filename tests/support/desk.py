"""The Chatwoot client, or all of Trip, wired to the stand-in desk."""

from contextlib import aclosing, asynccontextmanager

from orchestrator.clock import ManualClock
from orchestrator.demo.chatwoot import Desk
from orchestrator.demo.hosting import hosted
from orchestrator.specialists.chatwoot.client import Chatwoot
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from tests.support.core import START


@asynccontextmanager
async def stand_in_desk(clock):
    """Yield the desk and the variables that point Trip at it."""
    desk = Desk(clock)
    async with hosted(desk.app) as url:
        yield desk, desk.environ(url)
        await desk.settle()


@asynccontextmanager
async def rigged(**more):
    """Yield the desk and a client of it."""
    clock = ManualClock(START)
    async with stand_in_desk(clock) as (desk, environ):
        settings = ChatwootSettings.load(environ | more)
        async with aclosing(Chatwoot(settings, clock, "iFriend")) as client:
            yield desk, client
