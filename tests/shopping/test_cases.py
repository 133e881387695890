"""Whole conversations with the demo's shop and no model. Each checks one field of the Case."""

from importlib.resources import files

import pytest

from tests.support.core import START, chat_with, environ_for, running_core, simulated_org

FAQ = str(files("orchestrator.demo") / "data" / "faq.csv")
PRODUCT, SERVICES, NOTES = "Produto__c", "Servicos_solicitados__c", "Informa_es_adicionais__c"
DAY, CHILDREN = "Data_da_Viagem__c", "Quantidade_de_crian_as__c"
LODGING = "J_comprou_a_hospedagem__c"
ADULTS = "Quantidade_de_adultos__c"
FOR_FIVE = f"Cotação — Capadócia — 5 pax — 05/{START.year}"
CAR = "Veículo à disposição"
MAY_10 = f"{START.year}-05-10"  # the answer when the day is asked again
ANSWERS = {
    "products": "pode seguir assim",
    "accept_offer": "sim",
    "has_account": "não tenho conta",
    "account_type": "pessoal",
    "name": "Lia Prado",
    "email": "lia@example.com",
    "phone": "21 98765-4321",
    "destination": "Lisboa",
    "start_date": "10 de maio",
    "travellers": "2 adultos",
    "flights_bought": "já comprei as passagens",
    "lodging_booked": "já reservei o hotel",
    "confirm": "sim",
    "request": "quero falar com um atendente",
}
WHO = "não tenho conta | pessoal | Lia Prado, lia@example.com, 21 98765-4321"
BALLOON = f"passeio de balão na Capadócia | sim | {WHO}"
TRANSFER = (
    f"transfer do aeroporto de Madri pro hotel dia 12/12 | sim | {WHO}"
    " | acho que 4 adultos | já temos as duas"
)


@pytest.fixture
async def case_after(tmp_path):
    """Says the dialogue, then answers whatever is asked until the specialist has the Case."""
    async with (
        simulated_org() as (org, environ),
        running_core(environ_for(tmp_path, TRIP_FAQ=FAQ, **environ)) as core,
        chat_with(core) as chat,
    ):

        async def case_after(dialogue):
            frames = await chat.say(*dialogue.split(" | "))
            for _ in range(10):
                turn = next(frame for frame in frames if frame["type"] == "turn")
                if turn["state"] == "relaying":
                    break
                asks = ["has_account"] if "has_account" in turn["asks"] else turn["asks"]
                frames = await chat.say(", ".join(ANSWERS[ask] for ask in asks))
            (session,) = org.sessions.values()
            return session.payload["records"][0]

        yield case_after


FIELDS = [
    # The product is whole.
    ("vocês vendem pacote com aéreo e hotel pra Orlando?", PRODUCT, "pacote com aéreo e hotel"),
    ("quero o dia em Champagne com motorista", PRODUCT, "dia em Champagne com motorista"),
    # A service is named by the customer or by the product. It is never guessed.
    ("Dubai | quero reservar o acampamento privativo", SERVICES, "Experiencia_privativa"),
    ("orçamento do iate privativo em Lisboa | o primeiro", SERVICES, "Experiencia_privativa"),
    ("quero ver um jogo em Manchester", SERVICES, None),
    ("quero voar de balão na Capadócia", SERVICES, "Experiência Regular"),
    # A hotel or an airline is not the customer.
    (f"{BALLOON} | 10/05, 2 adultos | sim | sim, Hilton Paddington", "Nome__c", "Lia Prado"),
    ("quero mudar a data do que comprei | é o louvre | quero um atendente", "Subject", "Pós-venda"),
    ("Veneza | a gôndola é só pra nós dois? | queria uma privativa", PRODUCT, "gôndola privativa"),
    ("roteiro em Dubai | o safári, mas em carro privativo", SERVICES, None),
    ("quero ver aurora boreal | sim, na Noruega ou Islândia", "Destino__c", "Noruega ou Islândia"),
    ("quanto é a lancha em salvador? | quero um atendente", "Destino__c", "Salvador"),
    (f"{BALLOON} | ano que vem | em maio, 2 adultos | dia 10", DAY, f"{START.year + 1}-05-10"),
    (f"{BALLOON} | ano que vem | 20 de dezembro", DAY, f"{START.year + 1}-12-20"),
    ("quero fazer a trilha inca de 4 dias", SERVICES, None),
    ("vcs vendem passagem aerea e hotel pra orlando?", "Destino__c", "Orlando"),
    ("cotação para 24 passageiros em Roma, com guia e ônibus", PRODUCT, "guia e ônibus"),
    ("quero ver um jogo do Real Madrid | quero o jogo mesmo", PRODUCT, "jogo do Real Madrid"),
    ("orçamento em Salvador | Não, é em Salvador, não no Rio", "Destino__c", "Salvador"),
    (f"{BALLOON} | 10/05, eu e minha irmã | Não compramos nada, meu filho", CHILDREN, 0),
    (f"{BALLOON} | ja falei, 22/06, eu e minha esposa", DAY, f"{START.year}-06-22"),
    (f"{TRANSFER} | O destino da ida é o hotel Riu España", "Destino_Ida__c", "hotel Riu España"),
    (f"{TRANSFER} | Não, vamos para o hotel Riu Plaza España", "Destino__c", "Madri"),
    (f"{TRANSFER} | Não, Riu Plaza España é o nome do hotel", "Nome__c", "Lia Prado"),
    (f"{BALLOON} | caso dia 18/09, viajamos dois dias depois", DAY, f"{START.year}-09-20"),
    ("aurora boreal | sim, pode ser na Noruega ou Islândia", "Destino__c", "Noruega ou Islândia"),
    ("aurora boreal ano q vem | sim, na Islândia | 15 de dezembro", DAY, f"{START.year + 1}-12-15"),
    (f"{BALLOON} | em abril, depois da Páscoa | lá pelo dia 12", DAY, f"{START.year}-04-12"),
    ("quero montar uma viagem pra Itália | só Roma, quero ver o Vaticano", "Destino__c", "Roma"),
    ("vcs alugam carro em lisboa?", PRODUCT, "aluguel de carro"),
    ("transfer do aeroporto de Milão até o Lago di Como", "Destino_Ida__c", "Lago di Como"),
    (f"{TRANSFER} | O destino da ida está só hotel. É Bellagio", "Destino_Ida__c", "Bellagio"),
    (f"{BALLOON} | qualquer um em abril | 10 de abril", DAY, f"{START.year}-04-10"),
    (f"{BALLOON} | 10/05, 2 adultos | temos o voo e vamos ficar num airbnb", LODGING, "Sim"),
    (f"{BALLOON} | 10/05, somos 5, minha irmã vai | todos adultos", "Subject", FOR_FIVE),
    (f"balão na Capadócia com minha filha de 6 anos | sim | {WHO} | 22/06, só eu e ela", ADULTS, 1),
    ("Moro nos EUA e quero levar meus sogros pra Bonito, tem rapel?", "Destino__c", "Bonito"),
    ("vamos pro Japão, tem guia em Tóquio? | sim | inclui Kyoto também", "Destino__c", "Tóquio"),
    ("fui cobrada duas vezes | deixa, quero um orçamento com especialista", "Subject", "Cotação"),
    (f"balão na Capadócia pra 26 pax | sim | {WHO} | todos adultos, mais 1 guia", ADULTS, 27),
    ("de Lisboa ao Porto, não quero passeio, quero um carro com motorista", SERVICES, CAR),
    (f"{BALLOON} | 3/10, 2 adultos, 1 idosa e 2 adolescentes de 13 e 16", ADULTS, 3),
    (f"{BALLOON} | em outubro, somente nós dois | não temos o dia. Outubro", DAY, MAY_10),
    ("Preciso de um transfer de Lisboa pro Porto", PRODUCT, "transfer"),
]


@pytest.mark.parametrize(("dialogue", "field", "value"), FIELDS)
async def test_a_field_holds_what_the_customer_meant(case_after, dialogue, field, value):
    assert (await case_after(dialogue)).get(field) == value


KEPT = [
    ("balão na Capadócia dia 18/04 pra 2 adultos | corrigindo: é dia 19/04", "19/04"),
    ("quanto tá o camarote da sapucaí? | sim! é pro domingo de carnaval", "domingo de"),
    (f"{BALLOON} | 10/05, 2 adultos e 1 bebe", "bebe"),
    ("passeio de barco | não, é em Salvador! me passa pra uma pessoa", "Salvador"),
    (f"{BALLOON}. Prefiro que não liguem, é surpresa", "não liguem"),
    (f"{BALLOON} | 10/05, 2 adultos | Aéreo emitido, hotel precisamos que cotem", "cotem"),
    (f"{BALLOON} | dia 18 de junho, volto 26", "06-26"),
    ("roteiro em Londres | o 1 e o 3 | tira o primeiro", "escolhido"),
    (f"{BALLOON} | entre 10 e 20 de junho, ainda flexível", "flexível"),
    (f"{BALLOON} | 18/07, eu, a patroa e 3 guris de 6, 10 e 14", "6, 10 e 14"),
    (f"{BALLOON} | 10/05, 2 adultos | Aéreo emitimos aqui, preciso só do terrestre", "terrestre"),
    ("orçamento de van com rampa em Roma pra 3 dias | quero um atendente", "3 dias"),
    ("Rio | na asa delta posso pesar 110kg? | quero um atendente", "conversa: ID RIO-04"),
    (f"{BALLOON} | de 3 a 14 de julho, as crianças têm 5 e 9", "5 e 9"),
    ("asa delta | tenho 17 anos pode? | quanto custa? | quero um atendente", "17 anos"),
]


@pytest.mark.parametrize(("dialogue", "words"), KEPT)
async def test_the_notes_hold_what_has_no_field(case_after, dialogue, words):
    assert words in (await case_after(dialogue))[NOTES]


LEFT_OUT = [
    ("passeio de barco | não, é em Salvador! me passa pra uma pessoa", "Veneza"),
    ("roteiro em Londres | o 1 e o 3 | tira o primeiro", "o 1 e o 3"),
    (f"{BALLOON} | entre 10 e 20 de junho, ainda flexível", "06-20"),
    ("orçamento de van com rampa em Roma pra 3 dias | quero um atendente", "3 pax"),
]


@pytest.mark.parametrize(("dialogue", "words"), LEFT_OUT)
async def test_the_notes_hold_nothing_stale_or_misread(case_after, dialogue, words):
    assert words not in (await case_after(dialogue))[NOTES]
