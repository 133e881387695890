from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.catalog.search import LocalCatalog
from states.conditions import Aspect, Bound, Condition
from states.products import Query
from tests.support.catalog_files import product

MORNING = Condition(Aspect.DAY_PART, "morning")
ACCESSIBLE = Condition(Aspect.ACCESSIBILITY)
CHEAPEST, SHORTEST, LONGEST = (
    Condition(Aspect.ORDER, word) for word in ("cheapest", "shortest", "longest")
)


def price(amount, currency="", bound=Bound.AT_MOST):
    return Condition(Aspect.PRICE, currency, Decimal(amount), bound)


def hours(count, bound=Bound.AT_MOST):
    return Condition(Aspect.DURATION, "", Decimal(count * 60), bound)


def sift(rows, *conditions):
    """The products' ids are a, b, c and so on."""
    products = [product({"id": chr(97 + at)} | row) for at, row in enumerate(rows)]
    return LocalCatalog(products).narrowed(Query(conditions=conditions, limit=20))


def ids(products):
    return "".join(each.id for each in products)


def column(name, *cells):
    return [{name: cell} for cell in cells]


@pytest.mark.parametrize(
    ("bound", "fits"),
    [(Bound.AT_MOST, "ab"), (Bound.UNDER, "a"), (Bound.AT_LEAST, "bc"), (Bound.OVER, "c")],
)
def test_an_unpriced_product_meets_no_price(bound, fits):
    rows = column("price", "149,99", "150", "150,01", "Sob consulta")
    assert ids(sift(rows, price(150, bound=bound)).fits) == fits


def test_a_sale_is_compared_at_what_is_charged():
    assert ids(sift([{"price": 200, "sale_price": 140}, {"price": 200}], price(150)).fits) == "a"


def test_a_range_of_durations_must_lie_wholly_within_the_limit():
    rows = column("duration", "2h", "2 a 4 horas", "A partir de 2h", "Até 5h", "4h", "")
    assert ids(sift(rows, hours(3)).fits) == "a"
    assert ids(sift(rows, hours(3, Bound.AT_LEAST)).fits) == "e"
    assert ids(sift(rows, LONGEST).fits) == "dbeac"


@pytest.mark.parametrize(
    ("condition", "name", "meets", "others"),
    [
        (ACCESSIBLE, "accessibility", "Sim", ["Não acessível", "Sob consulta", ""]),
        (MORNING, "times", "9h e 14h", ["14h", "A combinar", ""]),
        (MORNING, "name", "Balão ao amanhecer", ["Tour com café da manhã"]),
        (Condition(Aspect.DAY_PART, "night"), "name", "Tour noturno", ["Tour sem jantar"]),
        (Condition(Aspect.DAY_PART, "night"), "name", "Luau", ["Travessia: 2 dias e 1 noite"]),
        (Condition(Aspect.WEEKDAY, "sunday monday"), "days", "Seg a sex", ["Exceto dom e seg", ""]),
        (Condition(Aspect.AGE, amount=Decimal(6)), "min_age", "", ["7 anos", "1,20 m"]),
        (Condition(Aspect.LANGUAGE, "inglês"), "languages", "PT/EN", ["Inglês sob consulta", ""]),
        (
            Condition(Aspect.LANGUAGE, "inglês"),
            "description",
            "Sem filas. Com guia em português e inglês.",
            ["Não há guia em inglês.", "Guia em inglês sob consulta.", "Placas em inglês."],
        ),
        (
            Condition(Aspect.INCLUSION, "almoço"),
            "includes",
            "Guia e almoço",
            ["Lanche", "Guia, sem almoço", "Almoço não incluso", "Almoço opcional", ""],
        ),
        (
            Condition(Aspect.INCLUSION, "almoço"),
            "description",
            "Passeio com almoço.",
            ["Não inclui almoço.", "Parada para almoço.", "Com almoço à parte."],
        ),
        (Condition(Aspect.INCLUSION, "café da manhã"), "includes", "Café da manhã", ["Café"]),
    ],
)
def test_only_what_the_data_confirms_fits(condition, name, meets, others):
    assert ids(sift(column(name, meets, *others), condition).fits) == "a"


def test_what_is_excluded_outweighs_the_description():
    rows = [{"description": "Passeio com almoço.", "excludes": "Almoço"}]
    lunch = Condition(Aspect.INCLUSION, "almoço")
    assert sift(rows, lunch).unmet == (lunch,)


@pytest.mark.parametrize(
    ("condition", "fits", "currency"),
    [(price(100), "a", "BRL"), (price(100, "EUR"), "bc", "EUR"), (CHEAPEST, "a", "BRL")],
)
def test_one_currency_is_compared_and_the_others_are_owned_up_to(condition, fits, currency):
    found = sift(column("price", "R$ 90", "€ 20", "€ 80"), condition)
    assert (ids(found.fits), found.currency, found.other_currencies) == (fits, currency, True)


def test_a_bare_figure_is_in_the_only_currency_there_is():
    found = sift(column("price", "€ 20", "€ 120", ""), price(100))
    assert (ids(found.fits), found.currency, found.other_currencies) == ("a", "EUR", False)


def test_reais_are_never_compared_with_euros():
    found = sift(column("price", "€ 20"), price(100, "BRL"))
    assert (found.fits, found.unmet, found.other_currencies) == ((), (price(100, "BRL"),), True)
    assert not sift(column("price", "€ 20"), price(50, "EUR"), price(300, "BRL")).fits


def test_alternatives_in_several_currencies_are_not_sorted_by_price():
    found = sift(column("price", "R$ 90", "€ 20"), price(10, "USD"), CHEAPEST)
    assert ids(found.alternatives) == "ab"


def test_the_currency_is_that_of_the_products_that_suit():
    rows = [{"price": "R$ 90", "times": "20h"}, {"price": "€ 20", "times": "9h"}]
    found = sift(rows, MORNING, CHEAPEST)
    assert (ids(found.fits), found.currency) == ("b", "EUR")


def test_a_groups_price_is_sorted_after_the_prices_per_person():
    rows = column("price", "R$ 100 por grupo", "R$ 300", "R$ 200")
    assert ids(sift(rows, CHEAPEST).fits) == "cba"


def test_the_condition_that_left_nothing_is_named_and_the_others_still_hold():
    rows = [{"price": 300, "times": "9h"}, {"price": 200, "times": "8h"}, {"price": 150}]
    found = sift(rows, price(100), MORNING)
    assert (found.fits, found.unmet, ids(found.alternatives)) == ((), (price(100),), "ba")


def test_conditions_that_only_fail_together_are_all_named_and_the_newest_gives_way():
    found = sift([{"times": "9h"}, {"accessibility": "Sim"}], ACCESSIBLE, MORNING)
    assert (found.unmet, ids(found.alternatives)) == ((ACCESSIBLE, MORNING), "b")


def test_a_condition_that_is_met_is_not_blamed_for_an_order():
    found = sift([{"times": "9h"}, {"times": "20h", "duration": "1h"}], MORNING, SHORTEST)
    assert (found.unmet, ids(found.alternatives)) == ((SHORTEST,), "a")


# For each condition, its column, the cells that confirm it and those that do not.
TRUTH = {
    price(100, "BRL"): ("price", ["R$ 100", "Grátis"], ["R$ 101", "€ 5", ""]),
    hours(3): ("duration", ["3h", "1 a 2 horas"], ["2 a 4 horas", "Dia inteiro", ""]),
    MORNING: ("times", ["9h", "8h e 15h"], ["15h", "A combinar", ""]),
    Condition(Aspect.WEEKDAY, "monday"): ("days", ["Seg a sex"], ["Exceto segunda", ""]),
    Condition(Aspect.AGE, amount=Decimal(6)): ("min_age", ["6 anos", ""], ["8+", "Sob consulta"]),
    ACCESSIBLE: ("accessibility", ["Sim"], ["Não acessível", "Sob consulta", ""]),
}
ROWS = st.fixed_dictionaries({name: st.sampled_from(yes + no) for name, yes, no in TRUTH.values()})


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(ROWS, min_size=1, max_size=6),
    st.lists(st.sampled_from(list(TRUTH)), min_size=1, max_size=3, unique=True),
)
def test_exactly_the_confirmed_products_fit_or_a_condition_is_named(rows, conditions):
    def meeting(wanted):
        meets = (all(row[TRUTH[c][0]] in TRUTH[c][1] for c in wanted) for row in rows)
        return "".join(chr(97 + at) for at, fits in enumerate(meets) if fits)

    found = sift(rows, *conditions)
    assert ids(found.fits) == meeting(conditions)
    assert bool(found.unmet) != bool(found.fits)
    assert not (found.unmet and meeting(found.unmet))
