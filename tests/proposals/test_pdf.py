import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from decimal import Decimal

from pypdf import PdfReader

from orchestrator.proposals.pdf import render
from states.effects import MakeProposal
from states.products import MOST_CHOSEN, Product
from states.slots import Slots
from tests.support.catalog import sample_products, sample_proposal


def draw(proposal):
    return render(proposal, brand="iFriend", reference="7F3A21", issued=date(2027, 1, 4))


def pages(proposal):
    reader = PdfReader(io.BytesIO(draw(proposal)))
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def test_it_shows_the_client_the_trip_and_exact_totals_by_currency():
    [text] = pages(sample_proposal("LIS-02", "LIS-03", "RIO-06"))
    for expected in (
        "iFriend",
        "Proposta 7F3A21 · Emitida em 4 de janeiro de 2027",
        "Marina Duarte Rota Azul Turismo CNPJ 11.222.333/0001-81",
        "Lisboa, Rio de Janeiro Início em 10 de maio de 2027 2 adultos e 1 criança",
        "com uma noite de fado",
        "R$ 1.250,50 3 R$ 3.751,50",
        "Total em EUR € 432,00 Total em BRL R$ 3.751,50",
    ):
        assert expected in text


def test_an_unpriced_item_is_never_counted_as_free():
    [text] = pages(sample_proposal("LIS-10"))
    assert "Sob consulta" in text
    assert "Total em" not in text


def test_an_unknown_party_gets_prices_per_person():
    [text] = pages(MakeProposal(Slots(), (sample_products()["LIS-02"],)))
    assert "Total por pessoa em EUR € 65,00" in text
    assert "Subtotal" not in text


def test_many_products_go_on_more_pages_under_the_same_header():
    ids = list(sample_products())[:MOST_CHOSEN]
    texts = pages(sample_proposal(*ids))
    assert len(texts) > 1
    assert all("Por pessoa" in text for text in texts if "cód." in text)
    assert all(" ".join(texts).count(f"cód. {each}") == 1 for each in ids)


def test_markup_stays_text_and_foreign_names_survive():
    markup = '<b>a</b> &amp; <img src="x"/> {0}'
    product = Product("<i>", markup, "Łódź", price=Decimal(1), description=markup)
    [text] = pages(
        MakeProposal(Slots(name="Şule 😍 Αθήνα 東", company=markup), (product,), (markup,))
    )
    assert text.count(markup) == 4
    assert "Łódź" in text
    assert "Şule Αθήνα ?" in text


def test_very_long_text_still_fits_the_pages():
    long = "W" * 5000
    product = Product(long, long, long, long, Decimal("999999999999.99"), description=long)
    slots = Slots(name=long, company=long, email=long, destination=long, period=long, adults=999)
    texts = pages(MakeProposal(slots, (product,), ("palavra " * 1000 + "fim",)))
    assert "palavra fim" in " ".join(texts)
    assert "Total em BRL" in texts[-1]


def test_a_partners_proposal_does_not_carry_our_brand():
    proposal = replace(sample_proposal("LIS-02"), whitelabel="https://www.parceiro.example")
    [text] = pages(proposal)
    assert "parceiro.example" in text
    assert "iFriend" not in text + str(PdfReader(io.BytesIO(draw(proposal))).metadata)


def test_the_same_proposal_gives_the_same_bytes_from_any_thread():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(draw, [sample_proposal("LIS-02")] * 8))) == 1
