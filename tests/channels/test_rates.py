from datetime import timedelta

import pytest

from orchestrator.channels.rates import MOST_KEYS, Allowance, LimitedVisitor, RateLimited, Rates
from orchestrator.clock import ManualClock
from tests.support.core import START


@pytest.mark.parametrize("uses", [1, 7, 120, 3000])
def test_an_allowance_gives_exactly_its_uses_and_then_refills(uses):
    clock = ManualClock(START)
    allowance = Allowance(uses, 60, clock)
    for _ in range(2):
        for _ in range(uses):
            assert not allowance.wait("a")
            allowance.use("a")
        assert allowance.wait("a") == -(-60 // uses)
        assert not allowance.wait("b")
        clock.advance(timedelta(hours=1))


def test_memory_is_bounded_and_given_back():
    clock = ManualClock(START)
    allowance = Allowance(10, 60, clock)
    for key in range(MOST_KEYS + 10):
        allowance.use(str(key))
    assert len(allowance) == MOST_KEYS
    clock.advance(timedelta(minutes=1))
    allowance.use("late")
    assert len(allowance) == 1


def test_a_flooding_conversation_leaves_the_rest_of_its_address_its_share():
    visitor = LimitedVisitor(Rates({}, ManualClock(START)), "192.0.2.1", "")
    for conversation in range(25):
        for _ in range(120):
            visitor.count_message(str(conversation))
        with pytest.raises(RateLimited):
            visitor.count_message(str(conversation))
    with pytest.raises(RateLimited):
        visitor.count_message("the 3,001st message")


def test_the_default_conversations_and_hand_offs_of_an_address():
    visitor = LimitedVisitor(Rates({}, ManualClock(START)), "192.0.2.1", "")
    for _ in range(300):
        visitor.count_conversation()
    with pytest.raises(RateLimited):
        visitor.count_conversation()
    for _ in range(200):
        assert visitor.may_hand_off()
        visitor.count_handoff()
    assert not visitor.may_hand_off()
