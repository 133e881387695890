"""Playing shoppers against the real product, and keeping what their client is sent."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestrator.app import Parts
from orchestrator.clock import Clock, ManualClock
from orchestrator.core import Core
from orchestrator.evaluation.shoppers.file import Shopper
from orchestrator.evaluation.shoppers.shop import Shop
from orchestrator.evaluation.stage import staged
from orchestrator.understanding.model.completer import Completer, WatchedCompleter
from states.conversation import Channel
from states.events import CustomerWrote
from states.slots import Ask
from states.step import begin


@dataclass(frozen=True, slots=True)
class Seen:
    """One turn's reply."""

    text: str = ""
    cards: dict[str, str] = field(default_factory=dict)  # names by id, in the order shown
    buttons: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()

    @property
    def offers(self) -> bool:
        return Ask.ACCEPT_OFFER in self.asks

    @property
    def fits(self) -> list[str]:
        """Cards that come with an offer of a specialist are only alternatives."""
        return [] if self.offers else list(self.cards)


@dataclass(frozen=True, slots=True)
class Visit:
    shopper: Shopper
    replies: list[Seen]  # one for each message
    model_calls: int = 0
    failed_calls: int = 0

    def dialogue(self) -> Iterator[str]:
        for message, seen in zip(self.shopper.messages, self.replies, strict=True):
            yield f"customer: {message}"
            yield from (f"trip: {line}" for line in seen.text.splitlines())
            cards = [f"{id} {name}" for id, name in seen.cards.items()]
            extras = {
                "cards": cards,
                "buttons": seen.buttons,
                "link": seen.links,
                "asks": seen.asks,
            }
            yield from (f"[{name}] {' | '.join(items)}" for name, items in extras.items() if items)


async def visit(
    shoppers: Sequence[Shopper], shop: Shop, completer: Completer | None
) -> list[Visit]:
    model = WatchedCompleter(completer) if completer else None
    parts = Parts(ManualClock(Clock().now()), completer=model)
    visits = []
    async with staged(parts, shop.settings) as (core, simulator):
        for number, shopper in enumerate(shoppers):
            simulator.reset()
            replies = await _converse(core, f"s{number}", shopper.messages)
            if model:
                visits.append(Visit(shopper, replies, model.calls, len(model.failures)))
                model.calls, model.failures = 0, []
            else:
                visits.append(Visit(shopper, replies))
    return visits


async def _converse(core: Core, id: str, messages: Sequence[str]) -> list[Seen]:
    await core.runner.create(begin(id, Channel.WEBCHAT))
    replies = []
    async with core.runner.watch(id) as (record, _):
        for turn, text in enumerate(messages):
            start = record.last_offset + 1
            await core.runner.submit(id, str(turn), CustomerWrote(text))
            await core.runner.settle()
            record = core.runner.current(id) or record
            stored = await core.store.messages(id, start, record.last_offset)
            frames = [json.loads(frame.text) for frame in stored]
            replies.append(_seen(frames, record.conversation.asks))
    return replies


def _seen(frames: Sequence[dict[str, Any]], asks: Sequence[str]) -> Seen:
    sent = [frame for frame in frames if frame["author"] != "customer"]
    return Seen(
        text="\n".join(frame["text"] for frame in sent),
        cards={card["id"]: card["name"] for frame in sent for card in frame.get("cards", ())},
        buttons=tuple(action["label"] for frame in sent for action in frame.get("actions", ())),
        links=tuple(frame["link"]["url"] for frame in sent if "link" in frame),
        asks=tuple(asks),
    )
