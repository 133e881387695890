import json
from decimal import Decimal

import pytest

from orchestrator.catalog.tables import BadFile
from tests.support.catalog_files import causes, product, read_text

INTERNAL = """Preço (custo); Tarifa (NET); Preço de compra; netPrice; cost_price; Valor líquido
Tarifa agência; Preço fornecedor; Comissão (R$); Wholesale rate; Preço de venda (agência)
Custo adulto; Adulto NET; Tarifa operadora; Preço B2B; Preço criança (custo); Cost per item"""


@pytest.mark.parametrize("header", INTERNAL.replace("\n", "; ").split("; "))
def test_an_internal_rate_is_never_a_price(header):
    assert product({header: 55}) == product({})
    for public in ("Venda", "Preço", "Valor do passeio"):
        assert product({header: 55, public: 90}) == product({"price": 90})


@pytest.mark.parametrize("header", ["Tarifa acordo", "Preço (CVC)", "Valor da reserva"])
def test_a_rate_of_unknown_kind_is_left_out_or_refused(header):
    assert product({header: 55, "Preço": 90}).price == 90
    with pytest.raises(ValueError, match="may not be what a customer pays"):
        product({header: 55})


@pytest.mark.parametrize("cells", [{"price": "55 NET"}, {"price": 55, "unit": "pessoa (net)"}])
def test_a_cell_may_mark_a_rate_as_internal(cells):
    with pytest.raises(ValueError, match="internal rate"):
        product(cells)


@pytest.mark.parametrize(
    "cells",
    [
        {"Preço (criança)": 50, "Preço adulto": 90},
        {"Preço": 55, "Preço de venda": 90},
        {"Preço": 90, "Preço no Pix": 85, "Preço 2026": 80},
        {"ADT": 90, "CHD": 50},
        {"price_cents": 9000},
        {"Valor (em centavos)": "9000"},
    ],
)
def test_the_adults_selling_price_wins(cells):
    assert product(cells).price == 90


@pytest.mark.parametrize(
    ("cells", "currency"),
    [
        ({"Preço (USD/pessoa)": 45}, "USD"),
        ({"priceUsd": 45}, "USD"),
        ({"PRICE_EUR": 45}, "EUR"),
        ({"Valor em dólares": 45}, "USD"),
        ({"Preço€": 45}, "EUR"),
        ({"Preço (ISK)": 45}, "ISK"),
        ({"Valor (pesos chilenos)": 45}, "CLP"),
        ({"Adulto (US$)": 45}, "USD"),
        ({"price": 45, "currency_code": "eur"}, "EUR"),
        ({"price": 45, "priceCurrency": "GBP"}, "GBP"),
        ({"price": {"amount": "45.0", "currencyCode": "EUR"}}, "EUR"),
        ({"price_cents": 45, "currency": "JPY"}, "JPY"),
    ],
)
def test_the_currency_is_read_wherever_it_is_named(cells, currency):
    read = product(cells)
    assert (read.price, read.currency) == (45, currency)


@pytest.mark.parametrize(
    "cells",
    [
        {"Price ($)": 45},
        {"Valor em pesos": 45},
        {"Preço (US$)": 45, "Moeda": "EUR"},
        {"Preço (R$/US$)": 45},
        {"price_cents": "45.50"},
    ],
)
def test_a_doubtful_currency_or_scale_is_refused(cells):
    with pytest.raises(ValueError, match=r"\$|currency|cents"):
        product(cells)


@pytest.mark.parametrize(
    ("above", "below", "currency"),
    [
        ("Tabela 2027 - valores em euros", "", "EUR"),
        ("Passeios (USD)", "", "USD"),
        ("Moeda:;EUR", "", "EUR"),
        ("Preços em euros, pagamento em reais", "", "EUR"),
        ("Estrada Real e Euro Tour", "", "BRL"),
        ("Câmbio do dia: US$ 1 = R$ 5,40", "", "BRL"),
        ("Agência Sol: tabela de preços", "", "BRL"),
        ("", "* Valores em dólares, por pessoa", "USD"),
    ],
)
def test_a_title_or_a_note_may_name_the_currency(tmp_path, above, below, currency):
    file = read_text(
        tmp_path, f"{above}\nid;nome;destino;preço\n1;A;Roma;45\n2;B;Rio;R$ 9\n{below}"
    )
    assert [(item.price, item.currency) for item in file.products] == [(45, currency), (9, "BRL")]
    assert file.problems == []


def test_json_may_name_the_currency_beside_its_list(tmp_path):
    items = [{"id": 1, "name": "A", "destination": "Roma", "price": 45}]
    file = read_text(tmp_path, json.dumps({"currency": "EUR", "products": items}))
    assert file.products[0].currency == "EUR"


def test_a_title_may_say_that_the_prices_are_internal(tmp_path):
    text = "Tarifário NET 2027\nid;nome;destino;{}\n1;A;Roma;45\n"
    with pytest.raises(BadFile, match="the prices are internal"):
        read_text(tmp_path, text.format("Preço"))
    assert read_text(tmp_path, text.format("Preço de venda")).products[0].price == 45


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("price,description", "1,A,Roma,12,50"),
        ("price,description,url", "1,A,Roma,R$ 12,50,Bom"),
        ("price,description", "1,A,Roma,1,250.00"),
        ("price,min_age,url", "1,A,Roma,12,50"),
        ("price,child_price", "1,A,Roma,12,00"),
        ("price,min_age", "1,A,Roma,12,50,\n2,B,Roma,13,50,"),
        ("price,obs", "1,A,Roma,12,50\n2,B,Roma,,ligar antes"),
    ],
)
def test_an_amount_that_a_comma_split_is_refused(tmp_path, header, rows):
    file = read_text(tmp_path, f"id,name,destination,{header}\n{rows}\n")
    assert "may be one amount" in causes(file)[0]
    assert all(item.price is None for item in file.products)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("price,child_price", "12,10"),
        ("price,min_age", "12,18"),
        ("price,description", '12,"50"'),
        ("price,description", "12,3 horas de barco"),
        ("price,custo", "12,10"),
    ],
)
def test_two_numbers_side_by_side_stay_two(tmp_path, header, row):
    file = read_text(tmp_path, f"id,name,destination,{header}\n1,A,Roma,{row}\n")
    assert [item.price for item in file.products] == [12]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("id;nome;destino;Preço (€);\n;;;Adulto;Criança", "90;50"),
        (";;;Valores em euros;\nid;nome;destino;Adulto;Criança", "90;50"),
        (";;;Fornecedor;;Em euros;\nid;nome;destino;Fone;Valor;Adulto;Criança", "x;9;90;50"),
        (";;;NET;;Venda (€);\nid;nome;destino;Adulto;Criança;Adulto;Criança", "9;5;90;50"),
        ("id;nome;destino;Adulto €;;Criança €;\n;;;Custo;Venda;Custo;Venda", "9;90;5;50"),
    ],
)
def test_a_header_may_take_two_rows(tmp_path, heading, cells):
    file = read_text(tmp_path, f"{heading}\n1;A;Roma;{cells}\n")
    (read,) = file.products
    assert (read.price, read.child_price, read.currency) == (Decimal(90), Decimal(50), "EUR")
    assert file.problems == []
