from decimal import Decimal

import pytest

from tests.support.catalog_files import causes, read_text

WOO_HEADERS = [
    "ID,Type,SKU,Name,Published,Visibility in catalog,Short description,Description,In stock?,"
    "Stock,Length (cm),Sale price,Regular price,Categories,Tags,Images,Parent,Attribute 1 name,"
    "Attribute 1 value(s),Attribute 1 visible,Cost of goods,Meta: _duracao,Meta: idiomas",
    "ID,Tipo,SKU,Nome,Publicado,Visibilidade no catálogo,Descrição curta,Descrição,Em estoque?,"
    "Estoque,Comprimento (cm),Preço promocional,Preço,Categorias,Tags,Imagens,Ascendente,"
    "Nome do atributo 1,Valores do atributo 1,Visibilidade do atributo 1,Custo,Metadado: _duracao,"
    "Metadado: idiomas",
]
WOO_ROWS = r"""
10,"simple, virtual",,Escuna,1,visible,Cinco ilhas,"<p>Sol &amp; mar</p>\n<ul><li>Guia</li><li>Frutas</li></ul>",1,,9,"79,9",90,"Paraty > Barco",mar,"https://a.test/1.jpg, https://a.test/2.jpg",,Duração,5 horas,1,55,x,Inglês
11,variable,JIPE,Jipe,1,visible,,,1,,,,,Aventura,Paraty,,,Idade,"Adulto, Criança",1,,,
12,variation,,Jipe - Adulto,1,visible,,,1,,,,120,,,,JIPE,Idade,Adulto,,,,
13,variation,,Jipe - Criança,1,visible,,,backorder,0,,,60,,,,id:11,Idade,Criança (6 a 11 anos),,,,
14,simple,,Rascunho,'-1,visible,,,1,,,,10,Paraty,,,,,,,,,
15,simple,,Oculto,1,hidden,,,1,,,,10,Paraty,,,,,,,,,
16,simple,,Esgotado,1,visible,,,0,0,,,10,Paraty,,,,,,,,,
17,variable,,Privado,0,visible,,,1,,,,,Paraty,,,,,,,,,
18,variation,,Privado - A,1,visible,,,1,,,,10,,,,id:17,Tipo,A,,,,
19,simple,,Camiseta,1,visible,,,1,,,,10,Roupas,,,,,,,,,
20,variation,,Órfã,1,visible,,,1,,,,10,,,,id:99,,,,,,
21,simple,,Trilha,1,visible,,,1,,,,10,"Destinos > Vale Perdido, Trilhas",,,,Inclui,segredo,0,,,
"""  # noqa: E501
SHOPIFY_HEADERS = [
    "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
    "Variant Compare At Price,Image Src,Cost per item,Status,Inclui (product.metafields.custom.i)",
    "URL handle,Title,Description,Vendor,Type,Tags,Published on online store,Option1 name,"
    "Option1 value,Inventory tracker,Inventory quantity,Continue selling when out of stock,Price,"
    "Compare-at price,Product image URL,Cost per item,Status,Inclui (product.metafields.custom.i)",
]
SHOPIFY_ROWS = """
escuna,Escuna,<p>Cinco ilhas</p><style>p{}</style>,Zé,Barco,"Paraty, fornecedor:Zé",TRUE,Title,Default Title,,0,deny,79.90,90.00,https://a.test/1.jpg,55.00,active,Guia
escuna,,,,,,,,,,,,,,https://a.test/2.jpg,,,
jipe,Jipe,,Zé,,destino:Cunha,true,Horário,9h,shopify,4,deny,120.00,,,,active,
jipe,,,,,,,,14h,shopify,0,continue,120.00,,,,,
jipe,,,,,,,,16h,shopify,0,deny,120.00,,,,,
lancha,Lancha,,Zé,,"Natal, Paraty",true,Tipo,Compartilhada,,,deny,200.00,,,,active,
lancha,,,,,,,,Privativa (até 8 pessoas),,,deny,1800.00,,,,,
lancha,,,,,,,,Tarifa agência,,,deny,150.00,,,,,
novo,Novo,,Zé,,Paraty,true,Title,Default Title,,,deny,10.00,,,,draft,
sob,Sob medida,,Zé,,Paraty,true,Title,Default Title,,,deny,0.00,,,,active,
"""  # noqa: E501


@pytest.mark.parametrize("header", WOO_HEADERS)
def test_a_woocommerce_export(tmp_path, header):
    file = read_text(tmp_path, header + WOO_ROWS)
    boat, jeep, trail = file.products
    assert (boat.id, boat.destination, boat.type) == ("10", "Paraty", "Barco")
    assert (boat.price, boat.full_price) == (Decimal("79.90"), 90)
    assert boat.description == "Cinco ilhas. Sol & mar: Guia, Frutas"
    assert boat.image == "https://a.test/1.jpg"
    assert (boat.facts.duration, boat.facts.languages) == ("5 horas", "Inglês")
    assert (jeep.name, jeep.destination, jeep.type) == ("Jipe", "Paraty", "Aventura")
    assert (jeep.price, jeep.child_price) == (120, 60)
    assert (trail.destination, trail.type, trail.facts.includes) == ("Vale Perdido", "Trilhas", "")
    assert file.unsold == 4
    assert causes(file) == [
        "line 11: no category or tag is a known place",
        "line 12: the variation's parent 'id:99' is not in the file",
    ]


@pytest.mark.parametrize("header", SHOPIFY_HEADERS)
def test_a_shopify_export(tmp_path, header):
    file = read_text(tmp_path, header + SHOPIFY_ROWS)
    assert [(item.name, item.destination, item.price) for item in file.products] == [
        ("Escuna", "Paraty", Decimal("79.90")),
        ("Jipe", "Cunha", 120),
        ("Lancha - Compartilhada", "Paraty", 200),
        ("Lancha - Privativa (até 8 pessoas)", "Paraty", 1800),
        ("Sob medida", "Paraty", None),
    ]
    boat, jeep, shared, private, _ = file.products
    assert (boat.description, boat.type, boat.full_price) == ("Cinco ilhas", "Barco", 90)
    assert (boat.facts.includes, boat.facts.tags) == ("Guia", "Paraty")
    assert jeep.facts.times == "9h, 14h"
    assert (shared.per_group, private.per_group, private.group_size) == (False, True, 8)
    assert (file.unsold, file.problems) == (3, [])
    assert file.ignored_columns == ["Vendor", "Cost per item"]
