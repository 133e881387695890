"""Suspends calls to a specialist that keeps failing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from orchestrator import metrics
from orchestrator.clock import Clock
from orchestrator.specialists import SpecialistError
from states.handoff import ErrorCode

FAILURES = 3
PAUSE = timedelta(seconds=60)
# These say that the service is unwell. The rest can be one conversation's own trouble.
OUTAGES = frozenset(
    {
        ErrorCode.TIMEOUT,
        ErrorCode.UNREACHABLE,
        ErrorCode.UNCONFIRMED,
        ErrorCode.SERVER_ERROR,
        ErrorCode.OVERLOADED,
        ErrorCode.NOT_AUTHORISED,
    }
)

log = logging.getLogger(__name__)


class Breaker:
    """Opens after three failures in a row. After the pause, one more failure opens it again."""

    def __init__(self, name: str, clock: Clock) -> None:
        self._name = name
        self._clock = clock
        self._failures = 0
        self._until: datetime | None = None
        self._gauge = metrics.BREAKER_OPEN.labels(name)
        self._gauge.set(0)

    @property
    def available(self) -> bool:
        if self._until and self._clock.now() >= self._until:
            self._until = None
            self._gauge.set(0)
        return self._until is None

    @contextmanager
    def watching(self, *, clears: bool = True) -> Iterator[None]:
        """Refuse a call while open, and count its failure. If `clears`, success ends the count."""
        if not self.available:
            raise SpecialistError(ErrorCode.BREAKER_OPEN)
        try:
            yield
        except SpecialistError as error:
            self.failed(error.code)
            raise
        if clears:
            self.succeeded()

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, code: ErrorCode) -> None:
        if code not in OUTAGES:
            return
        self._failures += 1
        if self._failures >= FAILURES and self.available:
            self._until = self._clock.now() + PAUSE
            self._gauge.set(1)
            log.warning("breaker opened", extra={"specialist": self._name, "code": code})
