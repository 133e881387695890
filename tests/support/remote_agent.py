"""The remote agent's client wired to an agent that the official SDK serves."""

from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from orchestrator.clock import ManualClock
from orchestrator.demo.hosting import hosted
from orchestrator.demo.remote_agent import SdkAgent
from orchestrator.specialists.remote_agent.client import RemoteAgent
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from states.handoff import Session
from tests.support.agentforce import BALLOON
from tests.support.core import START


def client_for(environ, clock=None):
    settings = RemoteAgentSettings.load(environ)
    return aclosing(RemoteAgent(settings, clock or ManualClock(START), "iFriend"))


@asynccontextmanager
async def rigged(binding="JSONRPC", version="1.0", clock=None, **more):
    """Yield the agent and a client of it."""
    agent = SdkAgent(binding, version)
    async with hosted(agent.app) as url, client_for(agent.environ(url) | more, clock) as client:
        yield agent, client


class Relay:
    """Carries a session from call to call, as the machine does, for any specialist."""

    def __init__(self, client, envelope=BALLOON):
        self.client, self.envelope = client, envelope

    async def begin(self):
        self.session = Session(self.envelope.key, await self.client.open(self.envelope))
        return self._keep(await self.client.brief(self.session, self.envelope))

    async def say(self, text):
        self.session = replace(self.session, sequence=self.session.sequence + 1)
        return self._keep(await self.client.forward(self.session, text))

    def _keep(self, answer):
        if answer.memory is not None:
            self.session = replace(self.session, memory=answer.memory)
        return answer
