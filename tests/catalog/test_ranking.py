import pytest

from orchestrator.catalog.associations import associations, names
from orchestrator.catalog.search import LocalCatalog
from orchestrator.catalog.words import listed, load_data
from states.products import Facts, Product, Query

SHOP = LocalCatalog(
    [
        Product("ash", "Pompeia", "Roma"),
        Product("arena", "Coliseu", "Roma"),
        Product("stripes", "Vinicunca", "Cusco"),
        Product("glider", "Voo duplo de asa-delta", "Rio de Janeiro"),
        Product("slum", "Rocinha a pé", "Rio de Janeiro"),
        Product("whales", "Jubartes", "Vitória"),
        Product("sail", "Velejada no canal", "Ilhabela"),
        Product("cart", "Centro em carruagem", "Cartagena"),
        Product("sand", "Sandboard", "Florianópolis", description="Prancha e instrutor nas dunas."),
        Product("gorge", "Voo sobre os cânions", "Cambará do Sul"),
        Product("glass", "Skyglass", "Canela"),
        Product("raft", "Jangada", "Porto de Galinhas"),
        Product("rocket", "Kennedy Space Center", "Orlando"),
        Product("beaches", "Francês e Gunga", "Maceió"),
        Product("canyon", "Grand Canyon", "Las Vegas"),
        Product(
            "falls", "Cachoeiras", "Presidente Figueiredo", facts=Facts(meeting_point="Em Manaus")
        ),
        Product("theatre", "Teatro Amazonas", "Manaus"),
        Product("snow", "Snowland", "Gramado"),
        Product("ski", "Aula de esqui", "Bariloche"),
        Product("bones", "Museu de paleontologia", "Trelew"),
        Product("slide", "Escuna", "Búzios", description="O barco tem toboágua."),
        Product("float", "Flutuação no Sucuri", "Bonito"),
        Product("baths", "Termas do Gravatal", "Gravatal"),
        Product("kites", "Aula de kitesurf", "Parnaíba"),
        Product("rocks", "Pinturas rupestres", "São Raimundo Nonato"),
    ]
)


async def first(words, terms=None, *places, **more):
    matches = await SHOP.search(Query(terms, places, words=words, **more))
    return matches.fits[0].id if matches.fits else None


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("a cidade que o vulcão destruiu", "ash"),
        ("onde os gladiadores lutavam com os leões", "arena"),
        ("aquele morro todo colorido", "stripes"),
        ("me jogar lá de cima e sair planando", "glider"),
        ("conhecer uma favela", "slum"),
        ("ver baleia", "whales"),
        ("passeio de veleiro", "sail"),
        ("andar de charrete", "cart"),
        ("descer os morros de areia em pé numa tábua", "sand"),
        ("cânion", "gorge"),
        ("ver dinossauro", "bones"),
    ],
)
async def test_a_description_needs_none_of_the_products_words(words, expected):
    assert await first(words) == await first(words, words) == expected


async def test_what_one_need_not_do_is_ruled_out():
    words = "brincar na neve sem precisar esquiar"
    assert await first(words, words) == "snow"


@pytest.mark.parametrize(
    "words",
    [
        "voar de parapente com vista pro mar",
        "aula de surf",
        "rapel na cachoeira",
        "ver golfinhos de veleiro",
        "teatro Colón",
        "mergulho com cilindro",
        "aquário",
        "parque aquático",
        "spa com massagem",
        "aula de culinária",
        "nadar com boto",
        "ver as luzes verdes dançando no céu",
    ],
)
async def test_what_is_near_does_not_make_up_for_what_is_asked(words):
    assert await first(words, words) is None


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("a cidade que o vulcão destruiu", "ash"),
        ("eu enjoo em veleiro", None),
        ("meu primo comprou um sapato colorido ontem", None),
    ],
)
async def test_a_remark_must_describe_plainly(words, expected):
    assert await first(words, only_if_plain=True) == expected


@pytest.mark.parametrize(
    ("words", "terms", "place", "expected"),
    [
        ("cachoeira em manaus", "cachoeira", "Manaus", "falls"),
        ("chão de vidro em gramado", "chão de vidro", "Gramado", "glass"),
        ("jangada em porto", "jangada", "Porto", "raft"),
        ("passeios em porto", None, "Porto", None),
        ("conhecer a praia do gunga", None, "Praia do Gunga", "beaches"),
        ("sou fissurado em foguete", None, "Foguete", "rocket"),
        ("o buraco gigante do arizona", "buraco gigante", "Arizona", "canyon"),
        ("arte rupestre no piauí", "arte rupestre", "Piauí", "rocks"),
        ("arte rupestre no ceará", "arte rupestre", "Ceará", None),
        ("cachoeira em taquaruçu", "cachoeira", "Taquaruçu", None),
        ("as cachoeiras de carolina", "cachoeiras", "Carolina", None),
        ("cachoeira em vitória", "cachoeira", "Vitória", None),
    ],
)
async def test_another_place_fits_only_if_it_serves_the_one_named(words, terms, place, expected):
    matches = await SHOP.search(Query(terms, (place,), words=words))
    assert [product.id for product in matches.fits] == ([expected] if expected else [])
    assert matches.elsewhere is bool(expected)


def test_a_mistyped_destination_is_found_in_a_request():
    assert SHOP.places_in(["passeios", "em", "cartajena"]) == ("Cartagena",)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("laguinho", "lagoa", True),
        ("puxada", "rebocar", True),
        ("construir", "construcao", True),
        ("golfinho", "golfe", False),
        ("casa", "casar", False),
        ("marido", "mar", False),
        ("cobra", "cobrir", False),
    ],
)
def test_the_forms_of_a_word(one, other, same):
    assert (associations().form(one) == associations().form(other)) is same


def test_every_listed_name_has_a_word_to_look_for():
    lines = *load_data("associations.toml")["about"], *load_data("meanings.toml")["evokes"].values()
    assert [name for line in lines for name in listed(line) if not names(name)] == []
