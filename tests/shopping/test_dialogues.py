"""Short dialogues with the demo's shop and no model. Each checks the reply to the last message."""

import json
import random
import re
from importlib.resources import files

import pytest

from orchestrator.training.questions import read_questions
from tests.support.core import chat_with, environ_for, running_core

SHOP = files("orchestrator.demo") / "data"


@pytest.fixture
async def reply(tmp_path):
    async with running_core(environ_for(tmp_path, TRIP_FAQ=str(SHOP / "faq.csv"))) as core:

        async def reply(dialogue):
            async with chat_with(core) as chat:
                *earlier, last = dialogue.split(" | ")
                for text in earlier:
                    await chat.say(text)
                frames = await chat.say(last)
            ours = [frame for frame in frames if frame.get("author") == "trip"]
            return json.dumps(ours, ensure_ascii=False)

        yield reply


FAMILY = "vou pra Lisboa com meu marido e nossa filha de 7 anos, o que tem de bom?"
TRANSFER = "quanto fica o transfer do aeroporto de Paris pra 4 pessoas?"
SCHOONER = "escuna em Salvador | somos 2 adultos, ele de 4 e minha filha de 8. total?"
CANCUN = "passeios em Cancún, 2 adultos e 2 crianças de 6 e 9 | o catamarã e o mergulho"
COLOSSEUM = "roma | o segundo é reembolsável?"
FOOD = "vinho no Porto | E em Lisboa, tem algo de comida?"
BOAT = "lancha em salvador? somos 10 | e pra nós 10 fica quanto?"
DISNEY = "Quero ingresso da Disney | a de orlando"
TUSCANY = "roteiro em Roma e Florença | Quero o Coliseu com guia e a Uffizi"
FOZ = "Vou pra Foz com duas crianças, 4 e 10 anos"
PARIS = "roteiro em Paris pra 2 | louvre e torre"

DIALOGUES = [
    # Some of the party may sit a product out.
    (f"{CANCUN} | mergulho só pro pai", "Total: US$ 360,00", "idade mínima"),
    (f"{CANCUN} | mergulho é só 1 adulto | qual o total?", "Total: US$ 360,00", "Para 1 adulto"),
    (f"{CANCUN} | as crianças não vão no mergulho | quero comprar", "US$ 480,00", "4 ×"),
    (f"{CANCUN} | mergulho só pra mim | no mergulho vão todos", "US$ 720,00", "só para"),
    (f"{CANCUN} | na verdade somos só 2 adultos", "corrigi", "só para"),
    ("harry potter | qto fica 2 adultos e 1 de 16 anos | minha sogra vai tb. refaz", "426,00", "—"),
    ("harry potter | quanto custa? | são 3 adultos e 1 de 16 anos", "£ 426,00", "idade mínima"),
    ("vaticano | quanto fica pra 22 pessoas?", "sem nenhum desconto", "—"),
    (
        "passeios no Porto | o segundo tem almoço? | quanto fica pra 2 junto com o barco?",
        "Total: € 260,00",
        "—",
    ),
    (
        "roteiro em Roma | quero o coliseu guiado, pisa e a gondola em veneza",
        "3. ",
        "Ingresso para o Coliseu",
    ),
    ("Barcelona | faz um roteiro com sagrada familia e parque guell", "2. ", "Quais pass"),
    ("machu picchu | inclui almoço e a entrada?", "Não inclui: Almoço", "Louvre"),
    ("madri | quanto tempo dura o de toledo e que dias sai?", "Todos os dias", "—"),
    ("o guia não apareceu | e agora? ninguém apareceu ainda", "wa.me", "reembolso"),
    ("vinícola em Santiago | quanto dá a do Maipo pra 4? | então vou fechar", "scl-01", "—"),
    ("buenos aires | o tango inclui transfer do hotel?", "Busca no hotel", "voucher"),
    ("que destinos vocês atendem?", "Temos passeios em Lisboa", "Para qual"),
    ("Quanto custa um guia em Jericoacoara?", "Não encontrei", "€"),
    (
        "escuna em Salvador | quanto fica pra 5? | e se for só 4? minha tia desistiu",
        "4 ×",
        "Cancel",
    ),
    ("fado em Lisboa | quero esse | somos 2 adultos e 1 criança de 8 anos", "12 anos", "—"),
    ("Sintra, criança de 7 anos | quero esse | e a noite de fado também", "fado", "problema"),
    ("veleiro em Lisboa | quanto fica pra 2 adultos e 1 criança de 15 anos?", "a idade", "—"),
    ("aceitam pix?", "“Quais são as formas de pagamento?”", "—"),
    (
        "bondinho no Rio | então vou na terça às 14h. só eu. reserva pra mim",
        "Para 1 adulto",
        "14 pessoas",
    ),
    ("transfer em Lisboa | ida e volta pra 2 pessoas fica quanto?", "cobre ida e volta", "—"),
    ("helicóptero no Rio | esse é em Salvador?", "Fica em Rio de Janeiro", "essa informação"),
    ("fado em Lisboa | quero cotar esse pra 2 pessoas", "1. Noite de fado", "Para qual"),
    ("balão no Japão | tá. tem seguro nos passeios?", "especialista", "Você já tem conta"),
    ("fui cobrado duas vezes | me passa o whats de novo", "wa.me", "Você já tem conta"),
    ("vaticano | somos 12, qual o total? tem desconto pra grupo?", "12 ×", "—"),
    # A total is that of what the customer means now.
    (f"{PARIS} | troca a torre por Montmartre. e qual o total?", "Total: € 214,00", "Eiffel"),
    (
        "parque em Barcelona | parques em Orlando | qual o total dos dois parques pra 2 adultos?",
        "US$ 318,00",
        "Güell",
    ),
    ("escuna em Salvador | abre na terça?", "Todos os dias", "essa informação"),
    ("louvre | tem na sexta?", "Quarta a segunda", "essa informação"),
    ("louvre | tem wifi? | quero pagar | quero pagar", "par-01", "certeza"),
    ("louvre | quero comprar", "Quarta a segunda", "conecte"),
    ("barco em Amsterdã | tem wifi? | sim | me manda o link pra comprar", "ams-01", "Abra a"),
    ("mergulho em Cancún | tem algum outro passeio em português?", "CUN-01", "CUN-02"),
    # The party outlasts the message that gave it.
    (f"{FAMILY} | quanto fica sintra e oceanário pra nós três?", "Total: € 272,00", "3 pessoas"),
    (f"{TRANSFER} | reserva o transfer pra mim", "4 × € 48,00", "1 adulto"),
    (f"{TRANSFER} | reserva o transfer | somos 5!", "5 × € 48,00", "O que você procura"),
    (f"{SCHOONER} | então quanto fica certinho? ele tem 4 e ela 8", "R$ 415,00", "1 adulto"),
    (f"{TRANSFER} | são 2 adultos, refaz a conta", "2 × € 48,00", "4 ×"),
    ("veleiro em Lisboa | Quanto fica para 2 adultos?", "Para 2 adultos", "como adultos"),
    ("orlando c 2 crianças qto fica a disney", "quantos adultos", "1 adulto"),
    (
        f"{FAMILY} | os dois primeiros | quero comprar os dois",
        "2 adultos e 1 criança",
        "como adultos",
    ),
    (
        "passeios no Rio | o cristo, quanto dá pra mim, minha esposa e o pequeno?",
        "2 adultos",
        "1 adulto",
    ),
    (
        "roteiro em Roma, 2 pessoas | o primeiro | na verdade vamos em 3, minha sogra vai junto",
        "3 pessoas",
        "5 pessoas",
    ),
    (f"{SCHOONER} | ops, confundi. são 6 e 8. quanto fica?", "R$ 500,00", "7 adultos"),
    (
        "passeios em Lisboa | quanto é Sintra pra 2? | e com o veleiro, quanto dá os dois juntos?",
        "Total",
        "—",
    ),
    # Each question is answered, or named as open.
    (f"{TRANSFER} | o motorista fala português? e se o voo atrasar?", "Francês e inglês", "Champ"),
    (
        "barco em Amsterdã | o barco sai de onde? posso levar mala?",
        "Sobre “posso levar mala?”",
        "—",
    ),
    ("passeios em Barcelona | o do parque guell tem guia em português?", "Idiomas", "Sua seleção"),
    (
        "passeios em Lisboa | o que vem incluído no pacote de Sintra?",
        "Inclui: Transporte",
        "descrição",
    ),
    # Every way of wanting to buy leads to the link.
    ("barco em Amsterdã | vou querer esse | pode | não, quero comprar direto", "ams-01", "conecte"),
    ("passeios em Barcelona | quanto dura o do parque guell? | como eu compro?", "bcn-02", "Abra"),
    (
        "passeios no Porto | o primeiro e o terceiro | tira as caves | quero comprar",
        "opo-03",
        "Caves",
    ),
    ("passeios no Rio | não pedi transfer. só o bondinho, quero comprar", "rio-02", "De qual"),
    ("cancelar o passeio de Sintra que comprei | manda o link do whatsapp", "wa.me", "lis-03"),
    # Choosing
    ("roteiro em Paris | o primeiro, e faltou Champagne", "2. Champagne", "Não tive certeza"),
    ("roteiro em Paris | o terceiro | troca o cruzeiro por Montmartre", "1. Guia part", "Cruzeiro"),
    (
        "van em Florença | quero falar com o especialista pra ver guia em português",
        "Claro",
        "cards",
    ),
    (
        "Paris | quanto fica o louvre e a torre pra 2? | tira a torre e põe versalhes, quanto dá?",
        "Total: € 260,00",
        "Eiffel",
    ),
    ("roteiro em Paris pra 2 | quero o louvre e a torre. quanto dá?", "Total: € 162,00", "—"),
    (f"{PARIS} | tira a torre e me manda o link", "Para comprar Ingresso para o Museu", "Eiffel"),
    (f"{PARIS} | o link", "Não consigo ver a disponibilidade", "não entendi"),
    (
        "roteiro em Lisboa | o fado | faltou Sintra",
        "2. Sintra",
        "Encontrei",
    ),
    ("roteiro em Lisboa | o fado | tem algo em Sintra? | sim", "2. Sintra", "não entendi"),
    ("roteiro em Lisboa | o fado | tem algo em Sintra? | esse mesmo", "2. Sintra", "não entendi"),
    ("oceanário | blz vou nesse, só eu", "Ver datas e reservar", "algo mais"),
    ("oceanário | quanto fica pra nós dois no pix?", "sem nenhum desconto", "—"),
    ("oceanário | qto fica p 2 adulto e 1 menino de 12", "2 adultos e 1 criança", "Se me disser"),
    ("transfer do aeroporto de Nova York | e se o voo atrasar?", "voo", "Helicóptero"),
    # The product that is meant
    ("qual a diferença entre o ingresso do coliseu e a visita guiada?", "€ 29,00", "—"),
    (f"{COLOSSEUM} | quero COMPRAR a visita guiada do coliseu", "rom-01", "rom-02"),
    (f"{COLOSSEUM} | vou na guiada que da pra cancelar. 2 pessoas, link pfv", "rom-01", "Sinto"),
    (f"{SCHOONER} | vou fica com a escuna mesmo, quero compra", "ssa-02", "outlets"),
    (f"{FOOD} | Quero esse e o do Douro. Somos um casal, qual o total?", "€ 358,00", "—"),
    (f"{FOOD} | quanto fica esse e o do Douro pra 2?", "€ 358,00", "—"),
    ("Roma | o Vaticano e o guia particular com carro. Quanto sai para nós duas?", "404,00", "—"),
    ("qnto fica o iate privativo em lisboa? é pra um pedido de casamento", "sob consulta", "—"),
    ("tem guia em português em Tóquio? casal, 3 dias em outubro", "Não encontrei", "Idiomas"),
    ("quanto custa o guia particular com carro em Tóquio?", "Roma", "—"),
    ("Tem audiência com o Papa? Vou levar minha mãe de 82 anos a Roma", "Não encontrei", "não sei"),
    ("Quero ver um jogo da NBA e um musical em Nova York", "NBA", "NBA e um musical"),
    ("barco em salvador | tem almoço incluso? e a lancha sai quanto pra nois 4", "1.800", "—"),
    ("disney paris | quanto fica pra 2? tem onibus pra leva?", "184,00", "Não encontrei"),
    (
        "tango e vinho em Buenos Aires | quanto fica os dois pra 4? | o tango começa qdo?",
        "20h",
        "Para 4",
    ),
    ("cadeirante em Roma | a visita guiada ao Coliseu é em português?", "piso irregular", "—"),
    ("oceanário | adiciona esse | pode seguir assim | so o link msm", "lis-05", "não entendi"),
    (f"{BOAT} | vixe, duas lanchas? e a escuna sai quanto pra gente?", "1.650,00", "5.250"),
    (f"{BOAT} | e a escuna, sai quanto? | não, só a escuna, sem a lancha", "Escuna", "5.250"),
    (f"{DISNEY} | somos 2 adultos, quero a universal também. quanto dá tudo?", "616,00", "—"),
    (
        f"{DISNEY} | quanto é a universal pra 2? | e o magic kingdom? o total dos dois",
        "616,00",
        "—",
    ),
    ("Lisboa | Em quais dias sai a de Fátima? O almoço está incluído?", "Terça", "Rio de Janeiro"),
    ("Paris | a torre eiffel pode cancelar se chover?", "Não reembolsável", "—"),
    ("horarios da escuna de salvador", "9h", "Sinto"),
    ("oq levar pro dia de neve em valle nevado", "levar", "Encontrei"),
    ("qual o nome do guia do city tour do Pelourinho?", "essa informação", "Preço"),
    (f"{PARIS} | cadê o link pra comprar?", "Para comprar", "—"),
    (f"{TUSCANY} | troca a Uffizi pelas vinícolas do Chianti", "Chianti com", "observações"),
    ("vocês reservam hotel em Orlando?", "especialista", "Transfer privativo do aeroporto ao"),
    ("trilha em Florianópolis | a trilha é puxada? precisa levar oq", "repelente", "—"),
    ("quais destinos vocês têm no Brasil?", "Salvador", "Lisboa"),
    ("Ainda não decidi o destino, vocês atendem quais lugares?", "Lisboa", "—"),
    (
        "queria saber da proposta que vocês me mandaram semana passada",
        "propostas já pedidas",
        "compra",
    ),
    # The party that is meant
    ("harry potter | meu filho tem 7 anos, vamos só eu e ele. qto da?", "208,00", "317"),
    ("tenho 71 anos e gostaria de ir a Fátima com minha irmã. Quanto custa?", "170,00", "255"),
    ("Fátima | total? | Não, meu filho, somos só duas, eu e minha irmã.", "170,00", "1 criança"),
    ("tango pra mim e minha guria | quanto fica pros dois? | somos 2 adultos", "178,00", "223"),
    (f"{FOZ} | quanto fica o parque das aves pra mim, meu marido e as duas?", "2 crianças", "—"),
    ("escuna salvador | a gente vai com um bebê de 1 ano | quero reservar", "ssa-02", "1 adulto"),
    ("harry potter com minha filha | ela tem 11 anos, quanto fica nós duas?", "208,00", "317"),
    ("harry potter | total? | somos só eu e ela. 1 adulto e 1 criança", "208,00", "317"),
    ("louvre | meu filho de 15 paga? | quero 2 adultos e ele. manda o link", "1 criança", "—"),
    ("levar 25 funcionários pro Rio | city tour para os 25. Quanto fica?", "25 ×", "26"),
    ("vaticano | quanto fica pra 22 pessoas?", "8%", "—"),
    ("oceanário pra 12 adultos | não tem desconto acima de 10 pax? | total?", "12 ×", "10 ×"),
    # Searches
    ("neve em Santiago | o menor tem 3 anos, pode ir? | o que fazer com ele?", "3 anos", "SCL-03"),
    ("ver neve com minha filha | queria bariloche, tem?", "Não encontrei", "Atenção ao local"),
    ("neve | não quero santiago, tem alguém que possa me ajudar?", "Claro", "Santiago"),
    ("vcs tem passagem aerea pra orlando?", "especialista", "Helicóptero"),
    ("Orlando | que helicoptero? quero passagem de aviao", "especialista", "helicoptero"),
    ("minha esposa só bebe vinho branco, queria uma vinícola", "Encontrei", "idade mínima."),
    ("veleiro em Lisboa no fim da tarde", "LIS-04", "não confirma"),
    ("qual o produto mais caro da loja", "maior preço", "—"),
    ("passeios em Lisboa até 50 euros | e em Roma, mesmo valor?", "ROM-", "Lisboa"),
    (
        "quero um fotógrafo pro pedido de casamento na torre em Paris",
        "Não encontrei",
        "Encontrei e",
    ),
    ("aquele trem que sobe até o Cristo", "Encontrei", "Duração: "),
    ("vou pra Londres com meus netos de 10 e 13", "LON-", "de até"),
    ("tá chovendo aqui no porto, o que dá pra fazer?", "OPO-", "LIS-"),
    ("passeios em Santiago | o que tem pra fazer em janeiro lá?", "SCL-", "RIO-"),
    ("passeios no Rio | não! eu NÃO quero transfer. quero passeio de manhã", "RIO-01", "seleção"),
    ("chego em Lisboa de avião e preciso de alguém que me leve até o hotel", "LIS-08", "LIS-01"),
    ("quero ver como fazem os tapetes voadores na Capadócia", "algo assim", "encontrei ver"),
    ("Lisboa até 30 euros | esquece o preço, quero os que saem de manhã", "de manhã", "€ 30,00"),
    (
        "rio | quanto dá o cristo pra mim e minha guria? | não, é minha namorada, são 2 adultos",
        "268,00",
        "criança",
    ),
    ("louvre | nao quero comprar, ja comprei. quero trocar o dia", "wa.me", "certeza"),
    (
        "roma | o coliseu sem guia e o vaticano, quanto dá pra 2 adultos?",
        "Total: € 142,00",
        "guiada",
    ),
    ("roma | o coliseu e o vaticano, quanto dá pra 2 adultos?", "€ 84,00", "Total"),
    ("foz do iguaçu | o barco inclui a entrada do parque?", "Não inclui: Ingresso", "Aves"),
    ("foz do iguaçu | o barco sai de onde? | quanto fica os três pra 2 adultos?", "1.382,00", "—"),
    (
        "buenos aires | o city tour pega no hotel? | vou querer esse. e o tango quanto é?",
        "89,00",
        "—",
    ),
    ("se chover o passeio de veleiro é cancelado? | e quanto custa?", "€ 45,00", "—"),
    ("o louvre abre terça? | e o que tem pra fazer na terça então?", "PAR-", "LIS-"),
    ("roma | e no pix tem desconto?", "especialista", "8%"),
    ("quais destinos vcs tem? | e no Brasil?", "Salvador", "Lisboa"),
    ("queria saber como está a proposta que pedi", "propostas já pedidas", "destino"),
    ("minha mãe é cadeirante, preciso de um passeio com van em Roma", "ROM-05", "ROM-01"),
    (
        "cotação em Buenos Aires | Tango e city tour. Preciso também de ônibus privativo",
        "2. ",
        "Ezeiza",
    ),
    (
        "quanto é a disney em orlando pra 2? | e a universal? | e os dois parques juntos?",
        "616,00",
        "596,00",
    ),
    (
        "floripa | vo quere o barco, eu e minha neta de 6 ano | quanto fica nois duas",
        "340,00",
        "440,00",
    ),
    (
        "floripa | quanto fica o barco pra nós duas? | mas minha neta é criança, tem 6 anos",
        "340,00",
        "440,00",
    ),
    (
        "Lisboa | Sintra mais o fado pra nós dois, quanto fica?"
        " | Fico só com Sintra, o fado deixa pra lá. Como reservo?",
        "158,00",
        "288,00",
    ),
    (
        "Douro | somos três casais, quanto fica? | Um dos casais desistiu. Pode refazer a conta?",
        "440,00",
        "660,00",
    ),
    (
        "neve no Chile | o menor tem 3 anos, pode ir? | tem outro passeio que o pequeno possa ir?",
        "SCL-02",
        "SCL-01",
    ),
    ("amsterdam | quero comprar o museu, 3 ingressos", "78,00", "Se me disser"),
    ("o ingresso do Louvre dá pra trocar a data?", "Não reembolsável", "—"),
    ("vaticano | somos 10 adultos, quanto fica o total com o desconto?", "fica € 386,40", "—"),
    ("vaticano | somos 9 adultos, quanto fica o total com o desconto?", "€ 378,00", "valerem"),
    ("floripa tem aula de surf? | mas a prancha ta inclusa?", "Inclui: Prancha", "Não tenho"),
    ("quero ver neve no chile em janeiro", "De junho a setembro", "—"),
    ("vaticano | o que posso fazer em Roma no domingo?", "ROM-02", "ROM-03"),
    (
        "meu filho de 8 anos pode fazer o mergulho em cancun? | o que tem la que ele pode ir?",
        "CUN-02",
        "CUN-03",
    ),
    ("quanto fica a lancha em Salvador pra 10?", "até 8 pessoas", "—"),
    ("queria saber como está a minha proposta", "propostas já pedidas", "destino"),
    (
        "passeios em Nova York até 100 dólares | e o helicoptero, quanto tempo dura?",
        "Manhattan",
        "Cristo",
    ),
    (
        "nova york | disney | o que tem em orlando? | quanto fica os dois ingressos pra 2?",
        "616,00",
        "—",
    ),
    (
        "preço do bondinho | e o cristo? | qto fica o trem + bondinho pra 3 adulto",
        "987,00",
        "—",
    ),
    ("vinho em buenos aires ou santiago | o de santiago busca no hotel?", "Maipo", "Palermo"),
    ("Preciso cancelar um passeio que comprei", "wa.me", "outlets"),
    ("neve em Santiago | vou em dezembro, funciona?", "De junho a setembro", "Não tenho"),
    ("floripa tem aula de surf? | mas a prancha vcs dão?", "Inclui: Prancha", "Não tenho"),
    (
        "cancun | quanto dura o catamarã? | minha filha de 3 anos pode ir no catamarã",
        "5 anos",
        "Duração",
    ),
    (
        "orlando | quanto fica disney e universal pra 2? | Isso em reais dá quanto? tem IOF?",
        "616,00",
        "—",
    ),
    ("aceitam pix? | obg", "algo mais", "O que você procura"),
    (
        "Tem cruzeiro pelo Caribe? | Não, eu queria navio mesmo, de 7 noites",
        "te conecte",
        "Tudo bem",
    ),
    (
        "catamarã | quero reservar pra 2 adultos | minha sobrinha de 3 anos pode ir junto?",
        "5 anos",
        "Para 1 adulto",
    ),
    ("quanto é o parque das aves pra 2? | e somando com as cataratas com guia?", "610,00", "—"),
    (
        "rio | o cristo e o bondinho pra 3 pessoas da quanto | quero reservar os dois",
        "987,00",
        "De qual",
    ),
    ("guia em Roma | Gostaria de contratar o guia particular para nós dois", "320,00", "Abra"),
    ("veleiro em Lisboa | quanto fica pra 2 em reais?", "câmbio do dia", "—"),
    ("tem um whatsapp pra eu falar com alguém?", "wa.me", "e-mail"),
    ("balão na Capadócia | quero sim, mas dá pra parcelar?", "6 vezes", "te conecte"),
    (
        "quanto é a lancha em salvador pra 10? | na verdade vão só 8, quanto fica?",
        "R$ 1.800,00",
        "3.600",
    ),
    ("roteiro em Florença | o chianti e a uffizi | Quanto fica tudo para o casal?", "Total", "—"),
    ("Bom dia meu filho eu queria ir em Fatima | quanto fica?", "85,00", "1 criança"),
    (
        "quanto é o oceanário pra 2 adultos? | minha sogra vai junto tbm, refaz a conta",
        "Para 3 adultos",
        "—",
    ),
    ("gôndola em Veneza | essa é compartilhada, eu quero privativa", "especialista", "seleção"),
    ("Quanto é o iate privativo no Tejo? É pra um pedido de casamento", "sob consulta", "—"),
    ("roteiro em Roma | Não é transfer, é motorista à disposição todos os dias", "pedido", "Sinto"),
    ("Foz | quanto fica cataratas e parque das aves pra 2 adultos?", "Total: R$ 610,00", "Barco"),
    (
        "minha mãe é cadeirante, o que tem em Paris? | E a Torre Eiffel, não dá pra ela?",
        "elevador",
        "confirma",
    ),
    ("balão na Grécia | Esse especialista cobra alguma coisa?", "não sei", "depende"),
    (
        "quanto é o iate privativo? | sim, quero saber o valor pra 12 pessoas dia 20 de março",
        "equipe",
        "algo mais",
    ),
    (
        "algo sob medida em Paris | não é ingresso que eu quero, é alguém que organize o pedido",
        "pedido",
        "Sinto",
    ),
    ("Paris | aliás, o guia de ontem não apareceu", "wa.me", "observações"),
    (
        "Paris | o terceiro não preciso. quanto dá o Louvre e a torre pra duas pessoas?",
        "162,00",
        "Sena",
    ),
    ("Salvador | fico com a escuna mesmo, só nós 4. como pago?", "Escuna", "Lancha"),
    ("qual excursão tem no domingo em Lisboa?", "LIS-03", "LIS-09"),
    (
        "fui cobrada duas vezes | não tenho whatsapp, tem outro jeito?",
        "Falar com um especialista",
        "—",
    ),
    ("roteiro em Roma | já disse que nenhum desses serve", "te conecte", "Quais passeios"),
    (
        "lancha em Salvador | somos 8 adultos | quero reservar pra 15 de março",
        "R$ 1.800,00",
        "15 pessoas",
    ),
    ("Santiago | somos 5 gurias, quanto dá a vinícola?", "310,00", "criança"),
    (
        "oceanário | quanto fica 2 adultos e 1 criança? | não tem criança nenhuma",
        "Para 2 adultos:",
        "—",
    ),
    ("Fui cobrada duas vezes no cartão, quero meu dinheiro de volta", "wa.me", "asa-delta"),
    ("show de tango | somos 4 adultos, dia 12 de dezembro", "356,00", "—"),
    (
        "roma | o ingresso do coliseu tem guia? | quanto fica a visita guiada pra nós 3?",
        "186,00",
        "—",
    ),
    (
        "quero uma proposta | Não é viagem nova, é a proposta que vocês já me mandaram",
        "propostas já",
        "compra",
    ),
    ("Paris | Quero falar com o comercial sobre comissão", "wa.me", "por pessoa"),
    (
        "Madri | quanto fica o estádio pra 2? | show, depois eu volto pra comprar",
        "algo mais",
        "flamenco",
    ),
    ("Madri | flamenco nao, é o do estadio. quanto fica pra 2?", "Bernabéu", "Total"),
    (
        "harry potter | quanto custa pra minha filha de 15? | ela pode ir sozinha?",
        "Harry Potter",
        "Para 1 adulto",
    ),
    (
        "minha fia vai pra londres e ama harry poter, tem o passeio? | quero um atendente",
        "wa.me",
        "tamb%C3%A9m",
    ),
    ("fui cobrada duas vezes | ta bom, vou chamar lá", "disposição", "acrescentei"),
    (
        "aula de surf em floripa | precisa leva prancha? | mas a prancha ta inclusa?",
        "Inclui: Prancha",
        "Não tenho",
    ),
    ("show de tango | buscam no hotel? ficamos em Palermo", "Busca no hotel", "Degustação"),
]


@pytest.mark.parametrize(("dialogue", "said", "unsaid"), DIALOGUES)
async def test_a_shopper_is_served(reply, dialogue, said, unsaid):
    text = await reply(dialogue)
    assert said in text
    assert unsaid not in text


async def test_no_answer_holds_a_figure_that_the_shop_does_not(reply):
    data = "".join((SHOP / name).read_text("utf-8") for name in ("catalog.csv", "faq.csv"))
    known = set(re.findall(r"\d+", data))
    questions = [text for topic, text in read_questions() if topic not in ("total", "price")]
    for question in random.Random(1).sample(questions, 80):
        (message, *_) = json.loads(await reply(f"Passeios em Lisboa | {question}"))
        figures = re.findall(r"\d+", re.sub(r"(?m)^.*(×|Para \d|Certo, ).*$", "", message["text"]))
        assert set(figures) <= known | set(re.findall(r"\d+", question)), question


async def test_a_day_trip_is_added_to_the_destination(reply):
    asked = "vê com um especialista, queria incluir um bate e volta pra Colonia no Uruguai"
    assert "Buenos%20Aires" in await reply(f"passeios em buenos aires | {asked}")


async def test_a_question_about_one_product_gives_the_hand_off_its_place(reply):
    assert "Lisboa" in await reply("quanto custa o iate privativo? | sim")
