from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client import REGISTRY

from orchestrator.clock import ManualClock
from orchestrator.specialists.breaker import Breaker
from states.handoff import ErrorCode


@pytest.fixture
def clock():
    return ManualClock(datetime(2026, 3, 2, tzinfo=UTC))


def fail(breaker, times, code=ErrorCode.TIMEOUT):
    for _ in range(times):
        breaker.failed(code)


def gauge():
    return REGISTRY.get_sample_value("trip_breaker_open", {"specialist": "test"})


def test_three_failures_in_a_row_open_it_for_a_minute(clock):
    breaker = Breaker("test", clock)
    fail(breaker, 2)
    breaker.succeeded()
    fail(breaker, 2)
    assert breaker.available
    fail(breaker, 1)
    clock.advance(timedelta(seconds=59))
    fail(breaker, 1)  # a call that was already in flight
    assert (breaker.available, gauge()) == (False, 1)
    clock.advance(timedelta(seconds=1))
    assert (breaker.available, gauge()) == (True, 0)


def test_after_the_pause_one_failure_opens_it_again(clock):
    breaker = Breaker("test", clock)
    fail(breaker, 3)
    clock.advance(timedelta(seconds=60))
    fail(breaker, 1)
    assert not breaker.available


@pytest.mark.parametrize("code", [ErrorCode.REJECTED, ErrorCode.SESSION_GONE])
def test_one_conversations_trouble_does_not_count(clock, code):
    breaker = Breaker("test", clock)
    fail(breaker, 5, code)
    assert breaker.available
