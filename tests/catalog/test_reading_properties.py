import csv
import html
from contextlib import suppress
from decimal import Decimal

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orchestrator.catalog.cells import cell_text
from orchestrator.catalog.markup import plain_lines, plain_text
from orchestrator.catalog.product_columns import LAYOUT
from orchestrator.catalog.products import read_catalog
from orchestrator.catalog.tables import BadFile
from tests.support.catalog_files import product, read_text

quick = settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)


def joined(pieces, glue="", most=8):
    return st.lists(st.sampled_from(pieces.split("|")), max_size=most).map(glue.join)


CELLS = joined(
    "R$|€|$|1|50|0|.|,|-|%|(|)| |/|por |de |até |a |barco|pessoas|anos|grátis|<p>|²|٣|e9"
)
VALUES = st.one_of(
    CELLS, st.none(), st.booleans(), st.floats(), st.integers(), st.lists(CELLS, max_size=2)
)
AMOUNTS = st.decimals(1, 99_999, places=2)


@quick
@given(st.dictionaries(st.sampled_from([*LAYOUT.headers, "price_cents"]), VALUES, max_size=4))
def test_any_row_gives_a_sound_product_or_a_cause(cells):
    with suppress(ValueError):
        if read := product(cells):
            assert read.price is None or read.price >= 0
            assert read.child_price is None or read.child_price >= 0
            assert read.full_price is None or read.full_price > read.price
            assert read.per_group or read.group_size is None


@quick
@given(
    joined("Preço|Valor|price|venda|adulto|criança|promo|R$|USD|por pessoa|final", " ", 3),
    st.sampled_from(["custo", "NET", "compra", "comissão", "supplier", "agência", "xyz"]),
    st.sampled_from(["{} ({})", "{}_{}", "{1} {0}", "{} - {}", "{} [{}]"]),
)
def test_no_header_with_an_internal_or_unknown_word_gives_an_amount(words, mark, shape):
    with suppress(ValueError):
        assert product({shape.format(words, mark): 55}) == product({})


@quick
@given(AMOUNTS, AMOUNTS, st.integers(2, 99), st.sampled_from(",;\t"))
def test_prices_survive_a_csv_writer(tmp_path, usual, sale, size, separator):
    def typed(amount):
        return f"R$ {amount:,}".translate(str.maketrans(",.", ".,"))

    with (tmp_path / "c.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, delimiter=separator)
        rows.writerow(["id", "nome", "destino", "preço", "preço promo", "criança"])
        price = f"{typed(usual)} por barco, até {size} pessoas"
        rows.writerow([1, "A", "Rio", price, typed(sale), f"{typed(sale)} (2 a 9 anos)"])
    (read,) = read_catalog(tmp_path / "c.csv").products
    assert (read.price, read.child_price, read.group_size) == (min(usual, sale), sale, size)


@quick
@given(st.integers(1, 999), st.integers(0, 99), joined(",description|,url|,inclui", most=2))
def test_an_unquoted_decimal_comma_never_loses_its_cents(tmp_path, units, cents, more):
    with suppress(BadFile):
        file = read_text(tmp_path, f"id,name,destination,price{more}\n1,A,Rio,{units},{cents:02}")
        assert [item.price for item in file.products] in ([], [Decimal(f"{units}.{cents:02}")])


@quick
@given(joined('id;nome;destino|;preço|;Adulto|;NET|\n|\n|;|,|"|1|Rio|valores em euros', most=20))
def test_any_text_is_read_or_refused(tmp_path, text):
    with suppress(BadFile):
        read_text(tmp_path, text)


@quick
@given(joined("<p>|</p>|<li>|<a href>|</a>|<![|<!--|<|>|&#|&amp;|x|9|- |<script>|\n", most=12))
def test_any_markup_gives_text(markup):
    assert "\n" not in plain_text(cell_text(markup))


@quick
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_escaped_text_reads_back(text):
    assert plain_lines(f"<p>{html.escape(text)}</p>") == text
