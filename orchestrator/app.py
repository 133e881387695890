"""The only place that picks adapters."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from starlette.applications import Starlette
from starlette.routing import BaseRoute

from orchestrator import operations
from orchestrator.catalog import Accounts
from orchestrator.catalog.sources import CatalogSettings, open_accounts
from orchestrator.channels.a2a import routes as a2a
from orchestrator.channels.webchat import routes as webchat
from orchestrator.clock import Clock
from orchestrator.core import Core
from orchestrator.environment import Environ
from orchestrator.proposals import download
from orchestrator.proposals.shelf import Proposals
from orchestrator.runner.performer import Performer
from orchestrator.runner.runner import Runner
from orchestrator.runner.turns import Turns
from orchestrator.settings import HandoffSettings, Settings
from orchestrator.shopping.adviser import Adviser
from orchestrator.shopping.shop import Shop, open_shop
from orchestrator.specialists import Specialist
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.client import Agentforce
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.store.conversations import Store
from orchestrator.store.database import Database
from orchestrator.understanding import Understander, Writer
from orchestrator.understanding.model.completer import Completer, ConnectedCompleter
from orchestrator.understanding.model.settings import ModelSettings
from orchestrator.wording import Wording
from states.conversation import Conversation
from states.events import Event
from states.handoff import Line
from states.policy import Policy, World
from states.step import step
from states.turn import Turn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parts:
    """What a replay or a test supplies in place of what the settings name."""

    clock: Clock = field(default_factory=Clock)
    site: tuple[Shop, Accounts | None] | None = None
    completer: Completer | None = None
    step: Callable[[Conversation, Event, World], Turn] = step
    proposals: Callable[[Store, Settings, Clock], Proposals] = Proposals
    around_understanding: Callable[[Understander], Understander] | None = None


def assemble(environ: Environ, parts: Parts | None = None) -> Core:
    """Raises `SetupError` for a bad setting, before any outside call."""
    parts = parts or Parts()
    settings, handoff = Settings.load(environ), HandoffSettings.load(environ)
    clock, words = parts.clock, Wording(settings)
    case_builder = CaseBuilder(AgentforceSettings.load(environ), settings.brand)
    specialists = pick_specialists(environ, clock)
    shop, accounts = parts.site or _open_site(environ)
    own_completer = None if parts.completer else pick_completer(environ)
    completer = parts.completer or own_completer
    understander, writer = _pick_understanding(shop, completer, settings)
    if parts.around_understanding:
        understander = parts.around_understanding(understander)
    policy = Policy(
        environment=settings.environment,
        enabled=handoff.enabled,
        configured=Line.FIRST in specialists,
        channels=tuple(channel.lower() for channel in handoff.channels),
        allow_whitelabel=handoff.allow_whitelabel,
        has_escalation_line=Line.ESCALATION in specialists,
        desk=next((line for line in specialists if _kind_of(line, handoff) == "chatwoot"), None),
        model_writes=writer is not None,
        idle_after=timedelta(minutes=handoff.idle_minutes),
        answer_within=timedelta(minutes=handoff.answer_minutes),
    )

    database = Database(settings.database_url)
    database.prepare(settings.environment)
    store = Store(database)
    proposals = parts.proposals(store, settings, clock)
    performer = Performer(clock, understander, writer, shop, accounts, proposals, specialists)
    runner = Runner(Turns(store, performer, words, case_builder.payload, policy, clock, parts.step))
    closers = [own_completer.aclose] if own_completer else []
    return Core(
        environ, settings, policy, clock, database, store, words, performer, runner, closers
    )


def web_app(
    core: Core, *, extra_routes: Sequence[BaseRoute] = (), open_console: bool = False
) -> Starlette:
    """`extra_routes` come first, so the demo can put its own page at `/`."""
    routes = [
        *extra_routes,
        *webchat.routes(core),
        *download.routes(core),
        *operations.routes(core),
        *a2a.routes(core),
    ]
    if open_console or core.settings.console_token:
        from orchestrator.console import routes as console

        routes += console.routes(core, open_to_all=open_console)
    chores: list[operations.Chore] = []
    handoff = HandoffSettings.load(core.environ)
    if "chatwoot" in (handoff.specialist, handoff.escalation):
        from orchestrator.channels import desk_webhook

        routes += desk_webhook.routes(core)
        chores.append((desk_webhook.CATCH_UP_SECONDS, lambda: desk_webhook.catch_up(core)))
    return Starlette(routes=routes, lifespan=lambda _: operations.serving(core, chores))


def pick_specialists(environ: Environ, clock: Clock) -> dict[Line, Specialist]:
    """They are built even with the flag off, so that live relays can finish."""
    handoff = HandoffSettings.load(environ)
    kinds: dict[Line, str] = {Line.FIRST: handoff.specialist}
    if handoff.escalation not in ("whatsapp", handoff.specialist):
        kinds[Line.ESCALATION] = handoff.escalation
    specialists = {}
    for line, kind in kinds.items():
        made = _make_specialist(kind, environ, clock)
        if not isinstance(made, tuple):
            specialists[line] = made
        elif handoff.enabled:
            log.warning(
                "HAND-OFF IS ON BUT CREDENTIALS ARE MISSING: customers will get WhatsApp instead",
                extra={"missing": ", ".join(made)},
            )
    return specialists


def _kind_of(line: Line, handoff: HandoffSettings) -> str:
    return handoff.specialist if line is Line.FIRST else handoff.escalation


def _make_specialist(kind: str, environ: Environ, clock: Clock) -> Specialist | tuple[str, ...]:
    """The specialist, or the variables that it lacks."""
    brand = Settings.load(environ).brand
    if kind == "a2a":
        from orchestrator.specialists.remote_agent.client import RemoteAgent
        from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings

        agent = RemoteAgentSettings.load(environ)
        return agent.missing or RemoteAgent(agent, clock, brand)
    if kind == "chatwoot":
        from orchestrator.specialists.chatwoot.client import Chatwoot
        from orchestrator.specialists.chatwoot.settings import ChatwootSettings

        desk = ChatwootSettings.load(environ)
        return desk.missing or Chatwoot(desk, clock, brand)
    org = AgentforceSettings.load(environ)
    return org.missing or Agentforce(org, clock, brand)


def pick_completer(environ: Environ) -> ConnectedCompleter | None:
    settings = ModelSettings.load(environ)
    if settings.model is None:
        return None
    from orchestrator.understanding.model.litellm_completer import LitellmCompleter

    return LitellmCompleter(settings, environ)


def _open_site(environ: Environ) -> tuple[Shop, Accounts | None]:
    settings = CatalogSettings.load(environ)
    return open_shop(settings), open_accounts(settings)


def _pick_understanding(
    shop: Shop, completer: Completer | None, settings: Settings
) -> tuple[Understander, Writer | None]:
    if completer is None:
        return Adviser(shop.rules, shop), None
    from orchestrator.shopping.shortlist import Shortlister
    from orchestrator.understanding.model.reader import ModelReader
    from orchestrator.understanding.model.writer import ModelWriter

    reader = ModelReader(shop.rules, completer, Shortlister(shop))
    return Adviser(reader, shop), ModelWriter(completer, settings.brand)
