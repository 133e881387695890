"""A real Agentforce client wired to the simulator, and envelopes to give it."""

from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from orchestrator.clock import ManualClock
from orchestrator.demo.agentforce import Simulator
from orchestrator.demo.hosting import hosted
from orchestrator.specialists.agentforce.client import Agentforce
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import Account, Envelope, Match, Moment, Presence, Reason, Session
from states.slots import AccountType, Booked, Service, Slots

NOW = datetime(2026, 3, 2, 15, tzinfo=UTC)

BALLOON = Envelope(
    key="sse_u1_ab12cd34:9f3c1a2b",
    conversation_id="sse_u1_ab12cd34",
    environment="test",
    channel="sse",
    moment=Moment.M1,
    reason=Reason.PRODUCT_NOT_FOUND,
    slots=Slots(
        has_account=False,
        account_type=AccountType.AGENCY,
        name="Ana Souza",
        email="ana@viajebem.com.br",
        phone="5511999990000",
        company="Agência Viaje Bem",
        cnpj="11222333000181",
        destination="Capadócia",
        destination_preposition="na",
        start_date=date(2026, 5, 10),
        period="em maio",
        adults=2,
        children=0,
        flights_bought=Booked.YES,
        lodging_booked=Booked.NO,
        product="passeio de balão",
        services=(Service.REGULAR_EXPERIENCE,),
    ),
    account=Account(Match(Presence.NEW), Match(Presence.NEW)),
    briefing=("Passeio de balão na Capadócia em maio, 2 pessoas",),
    empty_search="passeio de balão",
    confirmed=("name", "email", "phone", "destination", "start_date"),
)
BARE = Envelope("c:00000001", "c", "test", "webchat", Moment.M2, Reason.PERSON_REQUESTED, Slots())


def with_slots(envelope=BALLOON, **slots):
    return replace(envelope, slots=replace(envelope.slots, **slots))


@dataclass
class Rig:
    simulator: Simulator
    url: str
    clock: ManualClock
    settings: AgentforceSettings
    client: Agentforce

    async def open(self, envelope=BALLOON):
        return Session(envelope.key, await self.client.open(envelope))

    async def relay(self):
        """A session that has been briefed, ready for message 2."""
        session = await self.open()
        await self.client.brief(session, BALLOON)
        return replace(session, sequence=2)

    def statuses(self, kind):
        return [call.status for call in self.simulator.calls if call.kind == kind]


@asynccontextmanager
async def rigged(**environ):
    clock = ManualClock(NOW)
    simulator = Simulator(clock)
    async with hosted(simulator.app) as url:
        settings = AgentforceSettings.load(simulator.environ(url) | environ)
        async with aclosing(Agentforce(settings, clock, "iFriend")) as client:
            yield Rig(simulator, url, clock, settings, client)
