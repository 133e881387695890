from datetime import date, time

import pytest

from states.slots import SLOTS, Why
from tests.support.rules import RULES, TODAY


@pytest.mark.parametrize(
    ("slot", "span", "found"),
    [
        ("name", "ana de souza", {"name": "Ana de Souza"}),
        ("company", "Viaje Bem", {"company": "Viaje Bem"}),
        ("phone", "11 98765-4321", {"phone": "5511987654321"}),
        ("destination", "xique-xique", {"destination": "Xique-Xique"}),
        ("extra_destinations", "Roma e Pisa", {"extra_destinations": ("Roma", "Pisa")}),
        ("start_date", "10/05, 2 adultos", {"start_date": date(2027, 5, 10)}),
        ("return_date", "volto dia 20/05", {"return_date": date(2027, 5, 20)}),
        ("return_time", "às 9h", {"return_time": time(9)}),
        ("travellers", "casal e um bebê", {"adults": 2, "children": 1}),
        ("children", "2", {"children": 2}),
        ("lodging_booked", "ainda não", {"lodging_booked": "no"}),
        ("booking_id", "ab1234", {"booking_id": "AB1234"}),
        ("product", "um passeio de barco", {"product": "passeio de barco"}),
    ],
)
def test_a_span_gives_its_slot_and_no_other(slot, span, found):
    assert RULES.read_span(slot, span, TODAY).values.known() == found


def test_a_month_gives_the_period_and_asks_for_a_day():
    reading = RULES.read_span("start_date", "maio", TODAY)
    assert (reading.values.period, reading.rejected[0].why) == ("em maio", Why.NEEDS_DAY)


@pytest.mark.parametrize("slot", [*SLOTS, "travellers"])
def test_a_greeting_fills_no_slot(slot):
    reading = RULES.read_span(slot, "bom dia", TODAY)
    assert reading.values.known() == {}
    assert [rejection.slot for rejection in reading.rejected] == [slot]


@pytest.mark.parametrize("slot", ["name", "company", "destination", "product", "outbound_from"])
@pytest.mark.parametrize(
    "span", ["sim", "não sei", "ana@example.com", "11 98765-4321", "10/05", ""]
)
def test_a_span_of_another_kind_is_refused(slot, span):
    assert RULES.read_span(slot, span, TODAY).values.known() == {}
