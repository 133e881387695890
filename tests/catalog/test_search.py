import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.catalog.search import LocalCatalog
from states.products import Matches, Product, Query
from tests.support.catalog import sample_products

SAMPLE = LocalCatalog(sample_products().values())


async def fits(terms, *places, catalog=SAMPLE):
    matches = await catalog.search(Query(terms, places, limit=200))
    return " ".join(product.id for product in matches.fits)


def only(name, destination="Roma", description=""):
    return LocalCatalog([Product("it", name, destination, description=description)])


@pytest.mark.parametrize(
    ("terms", "places", "expected"),
    [
        ("iate em Lisboa", [], "LIS-10"),
        ("ingressos pro louvre", [], "PAR-01"),
        ("entradas", ["Louvre", "Paris"], "PAR-01"),
        (None, ["Versailles"], "PAR-04"),
        (None, ["Sintra"], "LIS-03"),
        (None, ["floripa"], "FLN-01 FLN-02 FLN-03"),
        ("MUSEUS", ["paris"], "PAR-01"),
        ("guia", ["roma"], "ROM-05 ROM-01"),
        ("guia com carro", ["Roma"], "ROM-05"),
        ("barco", ["Portugal"], "OPO-03 LIS-04 LIS-10"),
        ("barco no rio Sena", ["Paris"], "PAR-03"),
        ("vinho do Porto", [], "OPO-01 OPO-02"),
        ("helicóptero no rio", [], "RIO-06"),
        ("elicoptero", ["NY"], "NYC-04"),
        ("helicoptro no rio de janero", [], "RIO-06"),
        ("ingreso torre eifel", ["pariz"], "PAR-02"),
        ("mergulio", ["cancum"], "CUN-03 CUN-02"),
        ("traslado do aeroporto pro hotel", ["lisbao", "Capadocia"], "LIS-08 CAP-05"),
        ("trilhas", ["rio de janeiro - RJ"], "RIO-05"),
        ("museu ou show", ["Madrid"], "MAD-02 MAD-01"),
        ("um jantar romântico e legal", ["Paris França"], "PAR-03"),
        ("passeio barato", ["Porto"], "OPO-03 OPO-04 OPO-01 OPO-02"),
        ("cataratas sem guia", ["Foz"], "IGU-02"),
        ("ingresso sem fila", ["Roma"], "ROM-03 ROM-02 ROM-01"),
        ("casa de fado", ["Lisboa"], "LIS-02"),
        ("santuário de Fátima", ["Lisboa"], "LIS-09"),
        ("cassino de Lisboa", ["Lisboa"], ""),
        ("transfer", ["Londres"], ""),
        ("hotel", ["Paris"], ""),
        ("passeio de balão", [], ""),
        ("passeio barato", [], ""),
        ("iate", ["Porto"], ""),
        ("barco com massagem", ["Lisboa"], ""),
        (None, ["Porto Seguro", "Porto Alegre", "Santiago de Cuba", "Santiago, Espanha"], ""),
    ],
)
async def test_what_fits_in_the_sample(terms, places, expected):
    assert await fits(terms, *places) == expected


@pytest.mark.parametrize(
    ("terms", "places"), [("passeio de balão", ("capadocia",)), ("balões na Capadócia", ())]
)
async def test_another_kind_in_the_right_place_is_only_an_alternative(terms, places):
    matches = await SAMPLE.search(Query(terms, places))
    assert not matches.fits
    assert not matches.more
    assert [product.destination for product in matches.alternatives] == ["Capadócia"] * 4


async def test_the_nearest_kind_leads_the_alternatives():
    matches = await SAMPLE.search(Query("lancha", ("Lisboa",)))
    assert [product.id for product in matches.alternatives[:2]] == ["LIS-04", "LIS-10"]


async def test_with_no_place_the_sight_gives_the_alternatives():
    matches = await SAMPLE.search(Query("jantar no Louvre"))
    assert (matches.fits, [product.id for product in matches.alternatives]) == ((), ["PAR-01"])
    assert await SAMPLE.search(Query("balão")) == Matches()


async def test_an_unknown_place_has_no_alternatives():
    assert await SAMPLE.search(Query("barco", ("Ushuaia",))) == Matches()


async def test_pages_hold_each_product_once_and_end():
    pages = [await SAMPLE.search(Query(None, ("Lisboa",), offset)) for offset in (0, 4, 8, 12)]
    assert [page.more for page in pages] == [True, True, False, False]
    assert [p.id for page in pages for p in page.fits] == [f"LIS-{n:02}" for n in range(1, 11)]
    assert pages[-1] == Matches()


async def test_every_product_is_found_by_its_own_name():
    for product in sample_products().values():
        assert product.id in await fits(product.name, product.destination), product.name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("balão", "salão"),
        ("barco", "banco"),
        ("trilha", "trilho"),
        ("caverna", "taverna"),
        ("concerto", "conserto"),
        ("escalada", "escada"),
        ("vela", "vila"),
        ("lancha", "lanche"),
        ("canto", "cantor"),
        ("pesca", "peça"),
    ],
)
async def test_one_real_word_is_never_a_typo_of_another(one, other):
    assert not await fits(one, catalog=only(other))
    assert not await fits(other, catalog=only(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Roma", "Rota"),
        ("Bali", "Mali"),
        ("Porto", "Porto Seguro"),
        ("Porto Alegre", "Porto Seguro"),
        ("Rio", "Rio Branco"),
        ("Áustria", "Austrália"),
        ("Gramado", "Granada"),
        ("Palma", "Palmas"),
        ("São Paulo", "Morro de São Paulo"),
        ("Rio", "Paraty, RJ"),
        ("Colônia", "Colômbia"),
        ("Cabo", "Cabo Frio"),
        ("Campos", "Campos do Jordão"),
    ],
)
async def test_one_place_is_never_taken_for_another(one, other):
    assert not await fits(None, one, catalog=only(f"City tour em {other}", other))
    assert not await fits(None, other, catalog=only(f"City tour em {one}", one))


@pytest.mark.parametrize(
    ("typed", "destination"),
    [
        ("paris", "Paris, França"),
        ("franca", "Paris, França"),
        ("Paris, França", "Paris"),
        ("Colmar, França", "Colmar"),
        ("Europa", "Colmar (França)"),
        ("gramado", "Gramado-RS"),
        ("Brasil", "Cabo Frio/RJ"),
        ("Rio", "Copacabana, Rio de Janeiro"),
        ("Nova Iorque", "New York"),
        ("Capri", "Ilha de Capri"),
        ("a Capadoçia", "Capadócia"),
        ("Lodz", "Łódź"),
        ("Pirenopoles", "Pirenópolis"),
    ],
)
async def test_a_place_is_found_however_it_is_written(typed, destination):
    assert await fits(None, typed, catalog=only("Tour", destination))


@pytest.mark.parametrize(
    ("terms", "name", "description", "fit"),
    [
        ("transfer", "Coliseu", "Não inclui transfer.", False),
        ("transfer", "Coliseu", "Inclui transfer.", False),
        ("transfer", "Coliseu com transfer", "", False),
        ("guia", "Coliseu sem guia", "", False),
        ("balão", "Café com vista para os balões", "", False),
        ("café no balão", "Café no terraço", "Veja os balões.", False),
        ("seguro", "Tour por Porto Seguro", "", False),
        ("barco com almoço", "Barco", "Inclui almoço.", True),
        ("barco com almoço", "Barco", "Não inclui bebidas, guia nem almoço.", False),
        ("barco com almoço", "Barco", "Duas horas. Almoço não incluso.", False),
        ("barco com almoço", "Barco", "Almoço à parte.", False),
        ("barco com almoço", "Barco", "Sem bebidas, com almoço.", True),
        ("ingresso pro coliseu", "Coliseu sem fila", "Entrada com hora marcada.", True),
        ("ingresso", "Barco", "Entrada à parte.", False),
        ("transfer privativo", "Transfer", "Em carro particular.", True),
        ("transfer privativo", "Transfer", "Em van compartilhada.", False),
    ],
)
async def test_a_mention_confirms_details_only(terms, name, description, fit):
    assert bool(await fits(terms, catalog=only(name, "Porto Seguro", description))) is fit


@pytest.mark.parametrize(
    ("terms", "name", "fit"),
    [
        ("roda gigante High Roller", "High Roller", True),
        ("estúdios do Harry Potter", "Warner Bros.: Harry Potter", True),
        ("ingresso pro Burj Khalifa", "Burj Khalifa", True),
        ("visita guiada ao Panteão", "Panteão", True),
        ("topo do Burj Khalifa", "Burj Khalifa", True),
        ("barco no rio Tibre", "Cruzeiro pelo Tibre", True),
        ("museu do chocolate", "Fábrica de chocolate", False),
        ("show no Camp Nou", "Camp Nou", False),
        ("jantar no Burj Khalifa", "Burj Khalifa", False),
        ("Casa Milà", "Casa Batlló", False),
        ("estádio", "High Roller", False),
        ("castelo de Roma", "High Roller", False),
        ("hotel", "Traslado Fiumicino - Hotel", False),
    ],
)
async def test_a_name_need_not_say_what_its_sight_is(terms, name, fit):
    assert bool(await fits(terms, "Roma", catalog=only(name))) is fit


@pytest.mark.parametrize(
    ("terms", "name", "description", "fit"),
    [
        ("barco", "Macuco Safari", "Barco inflável até as quedas.", True),
        ("barco", "Saco do Mamanguá", "Saia de barco para o fiorde.", True),
        ("guia", "Panteão", "Guia em português.", False),
        ("balão", "Café no terraço", "Balões ao amanhecer.", False),
        ("balão", "Vale Rosa", "Vista de balões.", False),
        ("balão no Vale Rosa", "Vale Rosa", "Dá para ver os balões.", False),
        ("balão no Vale Rosa", "Vale Rosa", "Duas horas. Voo de balão (opcional).", False),
        ("balão no Vale Rosa", "Vale Rosa", "Ideal depois do voo de balão.", False),
        ("estátua do Davi", "Accademia", "Veja o Davi de Michelangelo.", True),
        ("cavalos-marinhos", "Buggy", "Vai ao pontal dos cavalos-marinhos.", True),
        ("Panteão", "Barco", "Ponto de encontro em frente ao Panteão.", False),
        ("Panteão", "Jantar", "Mesa com vista para o Panteão.", False),
        ("Panteão", "Ostia", "Ruínas junto ao mar. Quem gosta do Panteão vai adorar.", False),
        ("Panteão", "Ostia", "Longe das multidões do Panteão.", False),
        ("ingresso do Panteão", "City tour", "Passa pelo Panteão.", False),
        ("hotel de selva", "Trilha", "Na selva, com busca no hotel.", False),
    ],
)
async def test_what_a_description_can_vouch_for(terms, name, description, fit):
    assert bool(await fits(terms, catalog=only(name, description=description))) is fit


async def test_a_ticket_alone_is_still_required():
    assert not await fits("ingressos em Roma", catalog=only("Transfer"))
    assert await fits("ingresso ou transfer em Roma", catalog=only("Museu do Papel"))


async def test_a_river_is_not_the_city_of_rio():
    assert await fits("flutuação no Rio da Prata", catalog=only("Flutuação no Rio da Prata"))


async def test_a_description_counts_only_when_no_name_fits():
    bus = Product("bus", "City tour", "Roma", description="Passa pelo Panteão.")
    both = LocalCatalog([bus, Product("sight", "Panteão", "Roma")])
    assert await fits("Panteão", catalog=both) == "sight"
    assert await fits(None, "Panteão", catalog=both) == "sight"
    assert await fits(None, "Panteão", catalog=LocalCatalog([bus])) == "bus"


async def test_a_sight_in_the_name_stands_for_a_destination():
    catalog = only("Parrachos de Maracajaú", "Natal", "Nos corais, com mergulho.")
    assert await fits("mergulho", "Maracajaú", catalog=catalog)
    assert await fits("mergulho", "Natal", catalog=catalog)
    assert not await fits("mergulho", "Pipa", catalog=catalog)


@pytest.mark.parametrize(
    ("terms", "fit"),
    [
        ("passeio de barco eletrizante", True),
        ("barco bem raiz", True),
        ("barco legal e instagramável", True),
        ("excursão de barco em maio", True),
        ("boat trip", True),
        ("paseo en barco", True),
        ("barco pirata", False),
        ("barco com acompanhante", False),
        ("passeio de elefante", False),
        ("passeio pelo Pelourinho", False),
        ("barco para o Oriente", False),
        ("visitar Alicante", False),
    ],
)
async def test_praise_and_foreign_words_do_not_exclude(terms, fit):
    assert bool(await fits(terms, "Roma", catalog=only("Passeio de barco"))) is fit


@pytest.mark.parametrize(
    ("name", "description", "fit"),
    [
        ("Cruzeiro com jantar", "", False),
        ("Cruzeiro com jantar", "Cancele até 2 dias antes.", False),
        ("Cruzeiro 4 noites", "", True),
        ("Cruzeiro pelas ilhas", "Sete dias a bordo.", True),
    ],
)
async def test_several_days_are_not_an_outing(name, description, fit):
    assert bool(await fits("cruzeiro de 7 dias", catalog=only(name, "Roma", description))) is fit


@pytest.mark.parametrize("terms", ['balão" OR all', "balão OR n*", "tokens:balão", "NEAR(balão)"])
async def test_text_is_never_query_syntax(terms):
    assert not await fits(terms, "Paris")
    assert not await fits(None, terms)


async def test_an_empty_catalogue_finds_nothing():
    assert await LocalCatalog([]).search(Query("barco", ("Rio",))) == Matches()


async def test_a_request_past_the_limit_fits_nothing():
    assert await fits("barco " * 40, "Lisboa")
    assert not await fits("barco " * 41, "Lisboa")


def test_destinations_are_listed_as_spelled():
    assert list(only("Tour", "São Luís, MA, Brasil").destinations) == ["São Luís", "Brasil"]


WORDS = st.sampled_from(["ou", "sem", "com", "no", "rio", "barco", "porto", "a", "(", "barato"])
TEXT = st.lists(WORDS | st.text(max_size=8), max_size=8).map(" ".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(terms=st.none() | TEXT, places=st.lists(TEXT, max_size=3))
async def test_any_text_gives_fits_or_alternatives_but_not_both(terms, places):
    matches = await SAMPLE.search(Query(terms, tuple(places)))
    assert not (matches.fits and matches.alternatives)
    assert len(matches.fits + matches.alternatives) <= 4
