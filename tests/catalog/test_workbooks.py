import io
import tracemalloc
from datetime import time, timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from orchestrator.catalog.products import read_catalog
from orchestrator.catalog.tables import BadFile
from tests.support.catalog_files import causes, read_book, workbook

HEADER = ["id", "nome", "destino", "preço"]
SHEET = "xl/worksheets/sheet1.xml"


def one_row(*cells, more=()):
    return workbook({"Produtos": [[*HEADER, *more], [1, "Tour", "Roma", *cells]]})


def read_edited(folder, book, old, new):
    """As another program would have saved it."""
    saved = io.BytesIO()
    book.save(saved)
    with ZipFile(saved) as source, ZipFile(folder / "c.xlsx", "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            part = source.read(name).replace(b"<v/>", b"<v></v>").replace(b"<v />", b"<v></v>")
            assert name != SHEET or old in part
            target.writestr(name, part.replace(old, new) if name == SHEET else part)
    return read_catalog(folder / "c.xlsx")


@pytest.mark.parametrize(
    ("shown_as", "currency"),
    [
        ("[$$-409]#,##0.00", "USD"),
        (r"_-[$$-en-US]* #,##0.00_ ;_-[$$-en-US]* \-#,##0.00\ ", "USD"),
        ("[$$-2C0A] #,##0.00", "ARS"),
        ("[$USD] #,##0.00", "USD"),
        (r"\U\S\$\ #,##0.00", "USD"),
        ('"U$" 0.00', "USD"),
        ('0.00 "euros"', "EUR"),
        (r"#,##0.00\ [$€-816]", "EUR"),
        (r'_-"R$"\ * #,##0.00_-;\-"R$"\ * #,##0.00_-', "BRL"),
        (r"\R\$ 0.00;[Red]0.00", "BRL"),
        ('"$"#,##0.00', None),
        (r"\$#,##0.00", None),
        ("_($* #,##0.00_)", None),
        ("0%", None),
    ],
)
def test_a_format_gives_the_currency_or_a_bad_row(tmp_path, shown_as, currency):
    book = one_row(45)
    book.active["D2"].number_format = shown_as
    file = read_book(tmp_path, book)
    assert [(item.price, item.currency) for item in file.products] == [(45, currency)] * bool(
        currency
    )


def test_times_and_shares_read_as_they_show(tmp_path):
    more = ["Horário", "Duração", "Preço criança"]
    book = one_row(45, time(9, 30), timedelta(hours=26), 0.5, more=more)
    book.active["G2"].number_format = "0%"
    (read,) = read_book(tmp_path, book).products
    assert (read.facts.times, read.facts.duration) == ("09:30", "26:00")
    assert (read.child_price, read.facts.child_price) == (None, "50%")


@pytest.mark.parametrize(("result", "prices"), [(b"", []), (b"0", []), (b"54", [54])])
def test_a_formula_needs_its_saved_result(tmp_path, result, prices):
    file = read_edited(tmp_path, one_row("=45*1.2"), b"<v></v>", b"<v>%s</v>" % result)
    assert [item.price for item in file.products] == prices
    assert prices or causes(file) == ["line 2: the formula under 'preço' has no saved result"]


def test_a_formula_in_an_unread_column_does_not_matter(tmp_path):
    assert read_book(tmp_path, one_row(45, "=D2/2", more=["margem"])).products[0].price == 45


@pytest.mark.parametrize(
    "element",
    [
        b'<mergeCells><mergeCell ref="F1:XFD1048576"/></mergeCells>',
        b'<hyperlinks><hyperlink ref="F1:XFD1048576" location="A1"/></hyperlinks>',
    ],
)
def test_a_huge_range_costs_nothing(tmp_path, element):
    tracemalloc.start()
    try:
        file = read_edited(tmp_path, one_row(45), b"</sheetData>", b"</sheetData>" + element)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(file.products) == 1
    assert peak < 30_000_000


def test_a_wrong_stated_size_hides_no_row(tmp_path):
    assert read_edited(tmp_path, one_row(45), b'ref="A1:D2"', b'ref="A1"').products[0].price == 45


@pytest.mark.parametrize(
    ("row", "times", "cause"),
    [
        (b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', 1, "spans over"),
        (b"<row/>", 2_000_000, "unzips to 12 MB"),
    ],
)
def test_a_small_file_that_would_take_much_memory_is_refused(tmp_path, row, times, cause):
    with pytest.raises(BadFile, match=cause):
        read_edited(tmp_path, one_row(45), b"</sheetData>", row * times + b"</sheetData>")


def test_each_region_may_have_its_sheet(tmp_path):
    header = ["Código", "Passeio", "Preço"]
    book = workbook(
        {
            "Capa": [["Leia antes"]],
            "Paraty": [header, ["P1", "Escuna", 90], ["P2", None, 1]],
            "Passeios Lisboa (EUR)": [header, ["L1", "Fado", 45]],
            "Custos": [header, ["P1", "Escuna", 55]],
        }
    )
    file = read_book(tmp_path, book)
    assert [(item.destination, item.price, item.currency) for item in file.products] == [
        ("Paraty", 90, "BRL"),
        ("Lisboa", 45, "EUR"),
    ]
    assert causes(file) == ["sheet 'Paraty', line 3: the name is empty"]
    assert file.ignored_sheets == ["Custos"]


def test_a_list_of_something_else_is_no_region(tmp_path):
    book = workbook(
        {"Produtos": [HEADER, [1, "Tour", "Roma", 9]], "Guias": [["id", "nome"], [7, "Ana"]]}
    )
    assert [item.name for item in read_book(tmp_path, book).products] == ["Tour"]


@pytest.mark.parametrize(
    ("names", "header", "cause"),
    [
        (("2026", "2027"), HEADER, "both use the id '1'"),
        (("Passeios", "Transfers"), ["id", "nome", "obs", "preço"], "its name is no place"),
        (("Paraty",), ["id", "nome", "obs", "preço"], "a column for: destination"),
    ],
)
def test_sheets_that_cannot_be_joined_are_refused(tmp_path, names, header, cause):
    sheets = {name: [header, [1, "Tour", "Roma", price]] for price, name in enumerate(names)}
    with pytest.raises(BadFile, match=cause):
        read_book(tmp_path, workbook(sheets))


def test_a_merged_header_spans_adult_and_child(tmp_path):
    rows = [[*HEADER, None], [None, None, None, "Adulto", "Criança"], [1, "Tour", "Roma", 90, 50]]
    book = workbook({"Produtos": rows})
    for cells in ("A1:A2", "B1:B2", "C1:C2", "D1:E1"):
        book.active.merge_cells(cells)
    file = read_book(tmp_path, book)
    assert [(item.price, item.child_price) for item in file.products] == [(90, 50)]
    assert file.problems == []
