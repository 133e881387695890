"""A mistake and its correction, for a customer whose file gives none."""

from datetime import date, timedelta
from random import Random

from orchestrator.evaluation.customers import Correction, Customer, Expectation
from orchestrator.evaluation.plain import PHRASES, as_answer, expected_words, party, spell
from orchestrator.text import fold
from states.slots import Ask, Slots


def invent_correction(customer: Customer, known: Slots, random: Random) -> Correction | None:
    """It is about something not yet `known`, since Trip will not ask for the rest."""
    asks = [Ask(name) for name in PHRASES["corrections"]]
    random.shuffle(asks)
    for ask in asks:
        if ask not in customer.says or known.answers(ask):
            continue
        new = expected_words(customer.expect, ask)
        if new and (old := _mistake(customer.expect, ask, random)):
            then = random.choice(PHRASES["corrections"][ask]).format(old=old, new=new)
            return Correction(ask=ask, first=as_answer(ask, old), then=then)
    return None


def _mistake(expect: Expectation, ask: Ask, random: Random) -> str | None:
    """A valid value that is not the expected one, in words."""
    value = expect.value_of("adults" if ask is Ask.TRAVELLERS else ask) or ""

    def another(pool: str) -> str:
        others = [each for each in PHRASES["mistakes"][pool] if fold(each) not in fold(value)]
        return str(random.choice(others or PHRASES["mistakes"][pool]))

    try:
        match ask:
            case Ask.NAME:
                return f"{value.partition(' ')[0]} {another('surnames')}"
            case Ask.EMAIL:
                return value.replace("@", f"{random.randint(1, 99)}@")
            case Ask.PHONE:
                return spell(ask, f"{value[:-1]}{(int(value[-1]) + random.randint(1, 9)) % 10}")
            case Ask.COMPANY:
                return another("companies")
            case Ask.DESTINATION:
                return another("destinations")
            case Ask.START_DATE:
                return spell(ask, str(date.fromisoformat(value) + timedelta(random.randint(1, 9))))
            case Ask.TRAVELLERS:
                return party(str(int(value) + 1), expect.value_of("children"))
    except (ValueError, OverflowError):  # the file expects something that is no number or date
        return None
    return next(str(words) for key, words in PHRASES["closed"][ask].items() if key != value)
