"""Logs and metrics of what was committed."""

import logging
from functools import cache

from prometheus_client import Counter, Histogram

from orchestrator import metrics
from states.conversation import Conversation
from states.handoff import Outcome
from states.turn import Turn

log = logging.getLogger("orchestrator.runner")

# A specialist may invent any ending, and each label value is a time series.
_OUTCOMES = {*Outcome, "case_criado", "sem_produto", "encerrado", "atendido"}


@cache
def _transition_counter(arrow_id: str) -> Counter:
    return metrics.TRANSITIONS.labels(arrow_id)


@cache
def _turn_timer(state: str) -> Histogram:
    return metrics.TURN_SECONDS.labels(state)


def keys(conversation: Conversation) -> dict[str, object]:
    handoff = conversation.handoff
    return {"conversation": conversation.id, "external_key": handoff.key if handoff else None}


def count_step(turn: Turn) -> None:
    for arrow_id in turn.transitions:
        _transition_counter(arrow_id).inc()
    for mark in turn.marks:
        kind, _, rest = mark.partition(":")
        if kind == "fallback":
            metrics.FALLBACKS.labels(rest).inc()
            log.warning("gave the WhatsApp link", extra=keys(turn.conversation) | {"cause": rest})
        elif kind == "result":
            moment, status, outcome = rest.split(":", 2)
            outcome = outcome if outcome in _OUTCOMES else "other"
            metrics.RESULTS.labels(moment, status, outcome).inc()
            facts = {"moment": moment, "status": status, "outcome": outcome}
            log.info("hand-off ended", extra=keys(turn.conversation) | facts)


def count_turn(source: str, conversation: Conversation, seconds: float) -> None:
    _turn_timer(source).observe(seconds)
    facts = {"source": source, "state": conversation.state, "ms": round(seconds * 1000, 1)}
    log.info("turn", extra=keys(conversation) | facts)
