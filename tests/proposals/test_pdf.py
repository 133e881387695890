import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from datetime import date
from decimal import Decimal

import pytest
from pypdf import PdfReader

from orchestrator.proposals.pdf import render
from states.effects import MakeProposal
from states.products import MOST_CHOSEN, Facts, Product
from states.slots import Budget, Slots
from tests.support.catalog import sample_products, sample_proposal

TIMES = "\N{MULTIPLICATION SIGN}"
TOUR = Product("T1", "Trilha", "Paraty", price=Decimal(100))
BOAT = Product("B1", "Lancha", "Paraty", price=Decimal(1800), per_group=True, group_size=8)


def draw(proposal):
    return render(proposal, brand="iFriend", reference="7F3A21", issued=date(2027, 1, 4))


def pages(proposal):
    reader = PdfReader(io.BytesIO(draw(proposal)))
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def text_of(*products, **slots):
    return " ".join(pages(MakeProposal(Slots(**slots), products))).replace(TIMES, "x")


def test_it_shows_the_client_the_trip_the_facts_and_exact_totals_by_currency():
    text = " ".join(pages(sample_proposal("LIS-02", "LIS-03", "RIO-06"))).replace(TIMES, "x")
    for expected in (
        "iFriend",
        "Proposta 7F3A21 · Emitida em 4 de janeiro de 2027",
        "Preparada para Família Andrade",
        "Lisboa · Rio de Janeiro Início em 10 de maio de 2027 2 adultos e 1 criança",
        "Duração: 9 horas",
        "Não inclui: Almoço",
        "2 adultos x € 79,00 1 criança x € 49,00 € 207,00",
        "3 pessoas x R$ 1.250,50 R$ 3.751,50",
        "Total em EUR € 402,00 Total em BRL R$ 3.751,50",
        "sem preço de criança no catálogo",
        "A disponibilidade não está confirmada",
    ):
        assert expected in text


def test_nothing_else_from_the_chat_is_printed():
    typed = dict.fromkeys(
        ("name", "company", "email", "destination", "product", "special_needs"), "segredo"
    )
    text = text_of(replace(TOUR, facts=Facts(tags="segredo")), budget=Budget("segredo"), **typed)
    assert "segredo" not in text
    assert "Preparada para" not in text


def test_a_groups_price_is_not_multiplied_by_its_people():
    assert "1 grupo x R$ 1.800,00 Até 8 pessoas por grupo R$ 1.800,00" in text_of(BOAT, adults=8)
    assert "Total em BRL R$ 3.600,00" in text_of(BOAT, adults=8, children=1)
    assert "Confirme a capacidade" in text_of(replace(BOAT, group_size=None), adults=9)
    assert "Confirme a capacidade" not in text_of(BOAT, adults=9)


def test_a_sale_shows_the_usual_price_and_no_dearer_one_for_a_child():
    facts = Facts(child_price="R$ 120")
    sale = replace(TOUR, full_price=Decimal(150), child_price=Decimal(120), facts=facts)
    text = text_of(sale, adults=1, children=1)
    assert "2 pessoas x R$ 100,00 Promoção; era R$ 150,00 R$ 200,00" in text
    assert "120" not in text


def test_a_childs_price_that_is_only_text_is_quoted_and_left_to_confirm():
    tour = replace(TOUR, facts=Facts(child_price="Grátis até 5 anos"))
    text = text_of(tour, adults=2, children=1)
    assert "Preço de criança: Grátis até 5 anos" in text
    assert "Valor de criança a confirmar R$ 300,00" in text
    assert "depende da regra descrita" in text
    assert "a confirmar" not in text_of(tour, adults=2)


def test_a_party_whose_split_is_unknown_is_priced_as_adults_and_told():
    tour = replace(TOUR, child_price=Decimal(40))
    text = text_of(tour, party_size=4)
    assert "Total em BRL R$ 400,00" in text
    assert "considera todos adultos" in text
    text = text_of(tour, party_size=4, children=1)
    assert "Total em BRL R$ 340,00" in text
    assert "considera todos adultos" not in text


def test_an_unpriced_item_is_never_counted_as_free():
    [text] = pages(sample_proposal("LIS-10"))
    assert "Sob consulta" in text
    assert "Total em" not in text


def test_an_unknown_party_gets_prices_per_person_apart_from_those_per_group():
    text = text_of(TOUR, BOAT)
    assert "Total por adulto em BRL R$ 100,00 Total dos itens por grupo em BRL R$ 1.800,00" in text
    assert "Subtotal" not in text


def test_many_products_go_on_more_pages_under_the_same_header():
    ids = list(sample_products())[:MOST_CHOSEN]
    texts = pages(sample_proposal(*ids))
    assert len(texts) > 1
    assert all("Subtotal" in text for text in texts if "cód." in text)
    assert all(" ".join(texts).count(f"cód. {each}") == 1 for each in ids)


def test_markup_stays_text_and_foreign_names_survive():
    markup = '<b>a</b> &amp; <img src="x"/> {0}'
    product = replace(TOUR, name=markup, destination="Łódź", description=markup)
    product = replace(product, facts=Facts(includes=markup))
    [text] = pages(MakeProposal(Slots(), (product,), client=f"Şule 😍 Αθήνα 東 {markup}"))
    assert text.count(markup) == 5
    assert "Łódź" in text
    assert "Şule Αθήνα ?" in text


@pytest.mark.parametrize("long", ["W" * 5000, "uma palavra " * 500], ids=["unbroken", "words"])
def test_very_long_text_still_fits_the_pages(long):
    facts = Facts(**{field.name: long for field in fields(Facts)})
    price = Decimal("999999999999.99")
    product = Product(long, long, long, long, price, description=long, facts=facts)
    slots = Slots(period=long, adults=999)
    texts = pages(MakeProposal(slots, (product, TOUR, product), client=long))
    assert " ".join(texts).count("Cancelamento:") == 2
    assert "Total em BRL" in " ".join(texts)


def test_a_partners_proposal_does_not_carry_our_brand():
    proposal = replace(sample_proposal("LIS-02"), whitelabel="https://www.parceiro.example")
    [text] = pages(proposal)
    assert "parceiro.example" in text
    assert "iFriend" not in text + str(PdfReader(io.BytesIO(draw(proposal))).metadata)


def test_the_same_proposal_gives_the_same_bytes_from_any_thread():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(draw, [sample_proposal("LIS-02")] * 8))) == 1
