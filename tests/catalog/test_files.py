import json
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from orchestrator.catalog.products import parse_product, read_catalog
from orchestrator.catalog.tables import BadFile
from states.products import Product
from tests.support.catalog import SAMPLES

EXCURSION = Product("007", "Excursão à ilha", "São Luís", price=Decimal("1250.50"))
EXCEL = "Código;Nome;Destino;Preço\r\n007;Excursão à ilha;São Luís;R$ 1.250,50\r\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="catalog.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_catalog(path)

    return read


def priced(price, **more):
    return parse_product({"id": 1, "name": "Tour", "destination": "Roma", "price": price} | more)


@pytest.mark.parametrize(
    "content",
    [
        *(EXCEL.encode(encoding) for encoding in ("cp1252", "utf-8", "utf-8-sig", "utf-16")),
        "Catálogo 2027, revisado;;;\n\n" + EXCEL + ";;;\n\n",
        "sep=;\n" + EXCEL,
        EXCEL.replace(";", "\t"),
        EXCEL.replace("\r\n", "\r"),
        EXCEL + EXCEL,
        EXCEL.replace("007", '="007"').replace("Destino", "Local"),
        'ID, NAME, DESTINATION, PRICE\n007, Excursão à ilha , São Luís,"1,250.50"',
        "Cidade;Valor por pessoa (R$);Nome do passeio;Cód.\nSão Luís;1250,5;Excursão à ilha\0;007",
        '[{"id": "007", "name": "Excursão à ilha", "destination": "São Luís", "price": 1250.5}]',
        json.dumps(
            {
                "itens": [
                    {"id": "007", "nome": EXCURSION.name, "destino": "São Luís", "preco": 1250.5}
                ]
            }
        ),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    file = read(content)
    assert (file.products, file.problems) == ([EXCURSION], [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_each_sample_row_keeps_its_accents_even_alone_in_a_file(read, encoding):
    header, *rows = (SAMPLES / "catalog.csv").read_text(encoding="utf-8").splitlines()
    for row, product in zip(rows, read_catalog(SAMPLES / "catalog.csv").products, strict=True):
        assert read(f"{header}\n{row}".encode(encoding)).products == [product]


def test_a_workbook_is_read_past_its_cover_and_title(tmp_path):
    book = Workbook()
    book.active.append(["Leia antes de usar"])
    sheet = book.create_sheet("Produtos")
    for row in (
        [],
        [None, "Catálogo"],
        [None, "Código", "Nome", "Destino", "Preço"],
        [None, "007", "Excursão à ilha", "São Luís", 1250.5],
        [None, 8, "Guia", "Belém", 89.9 * 1.1],
        [None, 9, None, "Belém", 10],
    ):
        sheet.append(row)
    book.save(tmp_path / "catalog.xlsx")
    file = read_catalog(tmp_path / "catalog.xlsx")
    assert file.products == [EXCURSION, Product("8", "Guia", "Belém", price=Decimal("98.89"))]
    assert list(map(str, file.problems)) == ["line 6: the name is empty"]


def test_a_workbook_is_read_as_it_shows(tmp_path):
    book = Workbook()
    sheet = book.active
    sheet.append(["id", "name", "destination", "price"])
    formats = ["[$€-2] #,##0.00", '"R$" #,##0.00', "[$R$-416] 0.00", '0.00 "USD"', "[$-416]0.00"]
    for number, shown_as in enumerate(formats, 2):
        sheet.append([number, "Tour", "Roma", 45])
        sheet.cell(number, 1).number_format = "0000"
        sheet.cell(number, 4).number_format = shown_as
    sheet.append([9, "Tour", "Roma", "#DIV/0!"])
    sheet.merge_cells("C2:C7")
    book.save(tmp_path / "catalog.xlsx")
    file = read_catalog(tmp_path / "catalog.xlsx")
    assert file.products == [
        Product(f"000{number}", "Tour", "Roma", price=Decimal(45), currency=currency)
        for number, currency in enumerate(["EUR", "BRL", "BRL", "USD", "BRL"], 2)
    ]
    assert [problem.number for problem in file.problems] == [7]


def test_a_header_alone_is_an_empty_catalogue(read):
    assert read("id,name,destination\n").products == []


def test_bad_rows_are_reported_by_line_and_left_out(read):
    file = read(
        "id,name,destination,price,currency\n"
        '1,"Two\nlines",Roma,10,\n'
        "1,Other,Roma,10,\n"
        "2,Tour,,10,\n"
        "3,Tour,Roma,-5,\n"
        "4,Tour,Roma,1250,50,\n"
        "5,Tour,Roma,€ 10,BRL\n"
        "1.23E+11,Tour,Roma,10,\n"
    )
    assert [product.name for product in file.products] == ["Two lines"]
    assert [str(problem).split(";")[0] for problem in file.problems] == [
        "line 4: the id '1' is already on line 2",
        "line 5: the destination is empty",
        "line 6: the price '-5' is not an amount such as 1.250,50",
        "line 7: 6 cells under 5 headers",
        "line 8: the price '€ 10' is in EUR, but the currency is BRL",
        "line 9: the id 1.23E+11 was rounded by a spreadsheet",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("id,name\n1,Tour", "a column for: destination"),
        ("id,name,destination,Preço,Valor\n", "'Preço' and 'Valor' both look like price"),
        ('id,name,destination\n1,"Tour,Roma\n2,Guia,Roma', "line 2: a quotation mark"),
        ('id,name,destination\n1,"Tour,Roma\n2,"Guia",Roma', "line 2: a quotation mark"),
        ('[{"id": 1,', "invalid JSON"),
        (b"PK\x03\x04 cut short", "save it as xlsx"),
        (bytes(range(256)), "not text"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(BadFile, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("R$ 1.250", "1250", "BRL"),
        ("1 250,5", "1250.5", "BRL"),
        ("US$89.90 por pessoa", "89.9", "USD"),
        ("45 €", "45", "EUR"),
        ("1.250.000", "1250000", "BRL"),
        ("Grátis", "0", "BRL"),
        ("Sob consulta", None, "BRL"),
        ("Consulte-nos!", None, "BRL"),
        ("R$ 99,90 p/ pessoa", "99.9", "BRL"),
        ("80 EUR pp", "80", "EUR"),
        ("R$ -", None, "BRL"),
        ("", None, "BRL"),
    ],
)
def test_prices_as_typed(text, amount, currency):
    product = priced(text)
    assert (product.price, product.currency) == (amount and Decimal(amount), currency)


@pytest.mark.parametrize(
    "text", ["R$ 5 mil", "100 a 200", "(50)", "$ 10", "1,2,3", "1.250", "#N/A", True, float("nan")]
)
def test_a_doubtful_price_is_never_guessed(text):
    with pytest.raises(ValueError, match="the price"):
        priced(text)


@pytest.mark.parametrize(("other", "read_as"), [("89,90", [1250]), ("90", [1250]), ("89.90", [])])
def test_the_other_prices_settle_what_a_lone_dot_means(read, other, read_as):
    file = read(f"id;name;destination;price\n1;A;Roma;{other}\n2;B;Roma;1.250")
    assert [product.price for product in file.products[1:]] == read_as


@settings(derandomize=True, deadline=None)
@given(
    st.decimals(0, 10**9, places=2),
    st.sampled_from(["BRL", "EUR", "GBP"]),
    st.sampled_from(["pt_BR", "pt_PT", "en_US", "de_DE", "fr_FR"]),
)
def test_a_formatted_price_reads_back(amount, currency, locale):
    text = format_currency(amount, currency, locale=locale).replace("£GB", "£")
    assert (priced(text).price, priced(text).currency) == (amount, currency)


def test_the_header_may_name_the_currency(read):
    assert read("id;nome;destino;Preço (US$)\n1;A;Roma;10").products[0].currency == "USD"
    assert read("id;nome;destino;Preço (R$)\n1;A;Roma;1.250").products[0].price == 1250


def test_place_columns_join_the_destination():
    assert priced("", Cidade="Ostia", País="Itália").destination == "Ostia, Roma, Itália"


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "data:image/png,x", "//a.test", "x.jpg"]
)
def test_only_web_addresses_survive(address):
    assert priced("", url=address, image=address) == priced("")
    assert priced("", url="https://example.com/a").url == "https://example.com/a"
