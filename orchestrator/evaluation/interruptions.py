"""When a customer sends an aside or a stall in place of an answer."""

from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import cycle, islice
from random import Random

from orchestrator.evaluation.customers import Customer
from orchestrator.evaluation.plain import PHRASES
from orchestrator.evaluation.ways import Way
from states.slots import Ask

MOST_INTERRUPTIONS = 3
_CHANCE_OF_TWO_STALLS = 1 / 3


class Question(IntEnum):
    """Trip's questions, in their usual order."""

    OFFER = auto()
    ACCOUNT = auto()
    ACCOUNT_TYPE = auto()
    CONTACT = auto()
    TRIP = auto()
    BOOKINGS = auto()


_IDENTITY = (Question.ACCOUNT, Question.ACCOUNT_TYPE, Question.CONTACT)
_QUESTIONS = {
    Ask.ACCEPT_OFFER: Question.OFFER,
    Ask.HAS_ACCOUNT: Question.ACCOUNT,
    Ask.ACCOUNT_TYPE: Question.ACCOUNT_TYPE,
    **dict.fromkeys((Ask.NAME, Ask.EMAIL, Ask.PHONE, Ask.COMPANY, Ask.CNPJ), Question.CONTACT),
    **dict.fromkeys((Ask.DESTINATION, Ask.START_DATE, Ask.TRAVELLERS), Question.TRIP),
    **dict.fromkeys((Ask.FLIGHTS_BOUGHT, Ask.LODGING_BOOKED), Question.BOOKINGS),
}


class Interruptions:
    def __init__(self, customer: Customer, way: Way, random: Random) -> None:
        spread = (Question.OFFER, random.choice(_IDENTITY), Question.TRIP, Question.BOOKINGS)
        questions = _IDENTITY if customer.wants_a_person else spread
        planned = _messages(customer, way, random)
        self._due = list(zip(sorted(random.sample(questions, len(planned))), planned, strict=True))
        self._interrupted: set[Question] = set()

    def before(self, asks: Sequence[Ask]) -> list[str]:
        """Once for a question. What was meant for one that Trip skipped goes to the next."""
        question = next((_QUESTIONS[ask] for ask in asks if ask in _QUESTIONS), None)
        if question is None or question in self._interrupted:
            return []
        if not self._due or self._due[0][0] > question:
            return []
        self._interrupted.add(question)
        return self._due.pop(0)[1]


def _messages(customer: Customer, way: Way, random: Random) -> list[list[str]]:
    """Those of each interruption."""
    if way is Way.QUESTIONS:
        asides = customer.asides or PHRASES["asides"]
        return [[aside] for aside in random.sample(asides, min(len(asides), MOST_INTERRUPTIONS))]
    if way is Way.STALLING:
        pool = customer.stalls or PHRASES["stalls"]
        stalls = cycle(random.sample(pool, len(pool)))
        counts = [1 + (random.random() < _CHANCE_OF_TWO_STALLS) for _ in range(MOST_INTERRUPTIONS)]
        return [list(islice(stalls, count)) for count in counts]
    return []
