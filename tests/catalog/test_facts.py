from decimal import Decimal

import pytest

from orchestrator.catalog.facts import LONGEST_FACT
from states.products import NO_FACTS
from tests.support.catalog_files import product, read_text

SPELLINGS = {
    "duration": "Duração; TEMPO DE DURAÇÃO; tempo de passeio; Duração aprox.; Tour length",
    "includes": "Inclui; O que está incluso; Itens inclusos; What's included; inclusions",
    "excludes": "Não inclui; NÃO INCLUSO; O que não está incluído; notIncluded; Exclusions",
    "min_age": "Idade mínima; IDADE MÍN.; minAge; Minimum age; Faixa etária",
    "meeting_point": "Ponto de encontro; Local de saída; Embarque; meeting_point; Pick-up",
    "times": "Horários; Horário de saída; Saídas; Start times; departureTime",
    "days": "Dias; Dias de operação; Dias da semana; Operating days; Frequência",
    "languages": "Idiomas; Idioma do guia; Línguas; Guide languages",
    "cancellation": "Cancelamento; CANCEL.; Política de cancelamento; Cancellation policy",
    "accessibility": "Acessibilidade; Acessível?; Wheelchair accessible; PCD",
    "bring": "O que levar; LEVAR; What to bring",
    "tags": "Tags; Palavras-chave; keywords",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_fact_is_found_under_its_usual_headers(name):
    for header in (name, *SPELLINGS[name].split("; ")):
        assert getattr(product({header: "texto"}).facts, name) == "texto", header


@pytest.mark.parametrize(
    "header",
    ["Obs", "Inclui (interno)", "Cancelamento do fornecedor", "Descrição (interna)", "Length (cm)"],
)
def test_any_other_column_is_never_read(header):
    assert product({header: "segredo"}) == product({})


@pytest.mark.parametrize(
    ("header", "value", "name", "text"),
    [
        ("includes", ["guia", "almoço"], "includes", "guia, almoço"),
        ("includes", "<ul><li>Guia</li><li>Água</li></ul>", "includes", "Guia, Água"),
        ("accessible", True, "accessibility", "Sim"),
        ("accessible", False, "accessibility", "Não"),
        ("Duração (h)", 2.5, "duration", "2.5 h"),
        ("Duração (h)", "2h30", "duration", "2h30"),
        ("durationMinutes", 90, "duration", "90 minutes"),
        ("Idade mínima (anos)", "8", "min_age", "8 anos"),
        ("Idade mínima", "<5 anos não", "min_age", "<5 anos não"),
        ("Idade mínima", 0, "min_age", "0"),
    ],
)
def test_a_fact_keeps_its_text(header, value, name, text):
    assert getattr(product({header: value}).facts, name) == text


def test_blank_and_structured_cells_are_unknown():
    assert product({"Inclui": "-", "days": None, "times": {"from": 9}}).facts is NO_FACTS


def test_a_long_fact_is_cut_between_words():
    text = product({"Inclui": "R$ 12345 " * 200}).facts.includes
    assert len(text) <= LONGEST_FACT + 1
    assert text.endswith(("12345…", "R$…"))


@pytest.mark.parametrize(
    ("cell", "amount", "text"),
    [
        ("R$ 60,00", 60, ""),
        (60, 60, ""),
        ("Grátis", 0, ""),
        ("não paga", 0, ""),
        ("R$ 60 por criança", 60, ""),
        ("R$ 60 (6 a 11 anos)", 60, "="),
        ("60,00 de 3 a 10 anos", 60, "="),
        ("6 a 11 anos: R$ 60", 60, "="),
        ("60 (6-11)", 60, "="),
        ("60 até 10a", 60, "="),
        ("até 5 anos grátis; 6 a 10 R$ 40", None, "="),
        ("Grátis até 5 anos", None, "="),
        ("50%", None, "="),
        ("mesmo valor", None, "="),
        ("40 a 60", None, "="),
        ("US$ 20", None, "US$ 20,00"),
        ("R$ 40 net", None, ""),
        ("", None, ""),
    ],
)
def test_a_child_price_is_an_amount_only_when_there_is_one(cell, amount, text):
    read = product({"Preço": 100, "Preço criança": cell})
    assert (read.child_price, read.facts.child_price) == (amount, cell if text == "=" else text)


def test_age_bands_may_be_in_the_headers():
    one = product({"Adulto": 100, "Criança (6 a 11 anos)": 60})
    assert (one.child_price, one.facts.child_price) == (60, "R$ 60,00 (6 a 11 anos)")
    two = product({"Adulto": 100, "CHD 0-5": 0, "CHD 6-11": 60})
    assert (two.child_price, two.facts.child_price) == (None, "Grátis (0-5); R$ 60,00 (6-11)")


@pytest.mark.parametrize(
    ("cells", "size"),
    [
        ({"price": "R$ 1.800 por barco, até 8 pessoas"}, 8),
        ({"price": "R$ 1.800,00 (até 8 pessoas)"}, 8),
        ({"price": "R$ 1.800 (casal)"}, 2),
        ({"price": "1800/grupo"}, None),
        ({"price": "1800 o casal"}, 2),
        ({"price": 1800, "Cobrança": "por veículo (até 4 pessoas)"}, 4),
        ({"price": 1800, "Unidade": "buggy", "name": "Buggy para 4 pessoas, 3 horas"}, 4),
        ({"price": 1800, "unit": "per_group", "description": "Up to 3 hours, six people"}, 6),
        ({"price": 1800, "unit": "grupo", "description": "Até 3 horas. Mínimo 2 pessoas."}, None),
        ({"price": 1800, "unit": "grupo", "Capacidade": 12}, 12),
        ({"price": 1800, "per_group": True, "group_size": 8}, 8),
        ({"Por pessoa": "", "Por grupo": 1800}, None),
        ({"Preço por grupo (até 6 pessoas)": 1800}, 6),
        ({"Preço por pessoa": "", "Preço por grupo": 1800}, None),
    ],
)
def test_a_price_for_a_group(cells, size):
    read = product(cells)
    assert (read.price, read.per_group, read.group_size) == (1800, True, size)


@pytest.mark.parametrize(
    "cells",
    [
        {"price": 90, "name": "Lancha para até 8 pessoas"},
        {"price": 90, "unit": "por pessoa (grupo de até 8)"},
        {"price": 90, "unit": "Privativo, por pessoa"},
        {"price": "R$ 90 por pessoa (mínimo 2 pessoas)"},
        {"price": 90, "perGroup": False, "groupSize": 8},
        {"Preço por pessoa": 90, "Preço por grupo": 500},
    ],
)
def test_a_price_for_each_person(cells):
    read = product(cells)
    assert (read.price, read.per_group, read.group_size) == (90, False, None)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"price": 90, "unit": "por hora"}, "unknown price unit 'por hora'"),
        ({"price": "90 por barco", "unit": "pessoa"}, "but its unit is"),
        ({"price": "R$ 90 por adulto, R$ 50 criança"}, "not one amount"),
        ({"price": 200, "Promoção": "10"}, "may be a discount"),
        ({"price": 200, "Preço promocional": "10%"}, "not an amount"),
        ({"price": "€ 200", "Preço promocional": "R$ 150"}, "different currencies"),
        ({"Status": "talvez"}, "neither on nor off"),
    ],
)
def test_what_cannot_be_told_is_a_bad_row(cells, cause):
    with pytest.raises(ValueError, match=cause):
        product(cells)


@pytest.mark.parametrize(
    ("cells", "price", "full"),
    [
        ({"Preço": 200, "Valor promo": "150,50"}, "150.50", 200),
        ({"Preço": 200, "salePrice": 250}, 200, None),
        ({"Preço": 200, "sale_price": "0,00"}, 200, None),
        ({"Preço": 200, "Promoção": "Sim"}, 200, None),
        ({"Preço de": 200, "Preço por": 150}, 150, 200),
        ({"Preço": "De R$ 200 por R$ 150"}, 150, 200),
        ({"price": 150, "compareAtPrice": 200}, 150, 200),
        ({"Regular price": 200, "Sale price": ""}, 200, None),
        ({"Cost price": 90, "Sale price": 150}, 150, None),
        ({"Preço": 200, "Preço promo": 150, "Promoção até": "31/12/2001"}, 200, None),
        ({"Preço": 200, "Preço promo": 150, "Promoção até": "2999-12-31"}, 150, 200),
    ],
)
def test_the_price_is_what_is_charged(cells, price, full):
    read = product(cells)
    assert (read.price, read.full_price) == (Decimal(price), full)


@pytest.mark.parametrize(
    ("header", "on", "off"),
    [
        ("Ativo?", "Sim", "Não"),
        ("active", True, False),
        ("Ativo", "", "0"),
        ("Status", "Publicado", "Rascunho"),
        ("Situação", "Disponível", "Fora de temporada"),
        ("Estado", "Ativo", "Inativo"),
        ("availability", "in stock", "out_of_stock"),
        ("Oculto", "não", "sim"),
        ("Estoque", 3, 0),
        ("stock_status", "instock", "outofstock"),
        ("Disponível", "todos os dias", "esgotado"),
    ],
)
def test_a_row_that_is_off_is_not_sold(header, on, off):
    assert product({header: on}) == product({})
    assert product({header: off, "price": "unreadable"}) is None


def test_a_file_counts_unsold_rows_and_names_its_columns(tmp_path):
    file = read_text(tmp_path, "ref;produto;cidade / região;ativo;obs\n1;A;Rio;s;\n2;B;Rio;n;\n")
    assert (len(file.products), file.unsold, file.ignored_columns) == (1, 1, ["obs"])
    assert file.sources["city"] == ["cidade / região"]


def test_base_is_the_unit_only_when_it_holds_one():
    assert product({"price": 90, "Base": "grupo até 4"}).group_size == 4
    assert product({"price": 90, "Base": "Niterói"}) == product({"price": 90})


def test_a_group_price_under_an_unknown_header_is_not_sold_per_person(tmp_path):
    file = read_text(tmp_path, "id;nome;destino;preço;X\n1;A;Rio;9;pessoa\n2;B;Rio;90;por barco\n")
    assert [item.id for item in file.products] == ["1"]
    assert "'X' says 'por barco'" in file.problems[0].cause
