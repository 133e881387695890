from collections import Counter

import pytest

from orchestrator.catalog.places import Place, gazetteer, spelling
from orchestrator.catalog.search import LocalCatalog
from orchestrator.catalog.words import listed, load_data, split
from states.products import Product, Query

DATA = load_data("places.toml")


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("rio", Place("Rio de Janeiro", "no", wide=False, ambiguous=True)),
        ("rio de janeiro", Place("Rio de Janeiro", "no", wide=False, ambiguous=False)),
        ("bahia", Place("Bahia", "na", wide=True, ambiguous=False)),
        ("italy", Place("Itália", "na", wide=True, ambiguous=False)),
        ("cingapura", Place("Singapura", "em", wide=False, ambiguous=False)),
        ("orlando", Place("Orlando", "em", wide=False, ambiguous=True)),
        ("arraial d ajuda", Place("Arraial d'Ajuda", "em", wide=False, ambiguous=False)),
    ],
)
def test_a_spelling_gives_its_place(written, place):
    assert gazetteer().named[written] == place


@pytest.mark.parametrize(
    ("name", "searched"), [("Manhattan", "nova york"), ("San Pedro de Atacama", "atacama")]
)
def test_a_part_keeps_its_name_though_searched_as_the_whole(name, searched):
    assert gazetteer().named[spelling(name)].name == name
    assert gazetteer().key(name) == searched


def test_towns_and_sights_have_the_form_of_keys():
    known = gazetteer()
    assert {"sabara", "alta floresta d oeste"} <= known.towns
    assert "torre eiffel" in known.sights
    assert all(name == " ".join(split(name)) for name in known.towns)
    assert known.sights.isdisjoint(known.named)


def test_every_fact_is_about_a_listed_place_and_given_once():
    known = gazetteer()
    usual = {place.name for place in known.named.values()}
    aliases = [listed(line) for line in DATA["aliases"]]
    with_article = [name for names in DATA["prepositions"].values() for name in listed(names)]
    members = [name for names in DATA["within"].values() for name in listed(names)]
    assert {*with_article, *members, *listed(DATA["wide"]), *(each[0] for each in aliases)} <= usual
    for names in with_article, [name for each in aliases for name in each]:
        assert max(Counter(map(spelling, names)).values()) == 1
    for name in listed(DATA["also_words"]) + listed(DATA["also_names"]):
        assert known.named[spelling(name)].ambiguous
    assert all(key in known.around(key) for key in known.keys.values())  # a cycle would not end


@pytest.mark.parametrize(
    ("asked", "name", "destination", "found"),
    [
        ("Sabará", "Passeio de camelo", "Saara", False),
        ("Santa Maria", "Passeio de barco", "Santa Marta", False),
        ("Barreirinha", "Passeio de barco", "Barreirinhas", False),
        ("Cajazeiras", "Bate-volta a Cajazeiras", "João Pessoa", True),
        ("Belém", "Torre de Belém", "Lisboa", True),
        ("Saara", "Noite no Saara", "Marrakech", True),
    ],
)
async def test_a_real_place_is_searched_as_written(asked, name, destination, found):
    catalog = LocalCatalog([Product("it", name, destination)])
    assert bool((await catalog.search(Query(None, (asked,)))).fits) is found
