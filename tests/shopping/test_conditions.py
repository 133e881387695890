import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.shopping.conditions import read_conditions, read_lifted
from orchestrator.shopping.words import conditions_text
from orchestrator.understanding.rules.intake import message_of, tidy
from states.conditions import Aspect, Bound

SIGNS = {Bound.AT_MOST: "<=", Bound.UNDER: "<", Bound.AT_LEAST: ">=", Bound.OVER: ">"}


def message(text):
    return message_of(tidy(text), ())


def read(text):
    """Such as "price <=150 BRL, day_part morning"."""
    said = []
    for each in read_conditions(message(text)):
        limit = "" if each.amount is None else f"{SIGNS[each.bound]}{float(each.amount):g}"
        said.append(" ".join(filter(None, (each.aspect, limit, each.word))))
    return ", ".join(said)


def assert_all_read_as(expected, texts):
    found = {text: read(text) for text in texts.split("|")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("price <=150 BRL", "até 150 reais|ate R$150|150 conto no máximo|tem um de 150 reais?"),
        ("price <=150", "até cento e cinquenta|não quero gastar mais de 150|nada acima de 150"),
        ("price <=150", "no máximo 150 por pessoa|até 150 vocês têm?|até 150 quais tem?"),
        ("price <=1500", "até 1.500|até 1,5 mil|até mil e quinhentos"),
        ("price <=2500.5 BRL", "até R$ 2.500,50"),
        ("price <=2500 BRL", "até 2 mil e 500 reais"),
        ("price <100", "menos de 100|não tem nada abaixo de 100?"),
        ("price >=100", "a partir de 100|não quero nada abaixo de 100"),
        ("price >100, price <300", "acima de 100 e abaixo de 300"),
        ("price >=100 BRL, price <=200 BRL", "de R$ 100 a R$ 200|entre 200 e 100 reais"),
        ("price >=1000, price <=2000", "entre 1 e 2 mil"),
        ("price <=50 EUR", "até 50 euros|até € 50|até 50€"),
        ("price <=50 USD", "até 50 dólares|até US$ 50"),
        ("price <=5000 JPY", "até 5000 ienes|até 5 mil ienes"),
        ("price <=200 XXX", "até 200 pesos|até 200 soles"),
    ],
)
def test_a_price_keeps_its_bound_and_its_currency(expected, texts):
    assert_all_read_as(expected, texts)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("duration <=90", "até 1h30|até 1 hora e meia|no máximo 1,5 hora|até 90 minutos"),
        ("duration <=180", "tenho 3 horas livres|passeio de três horas|não mais que 3h"),
        ("duration >=180", "pelo menos 3 horas|não menos de 3 horas"),
        ("duration >=60, duration <=120", "entre 1 e 2 horas|entre 1h e 2h|de 1 hora a 2 horas"),
        ("duration >=30, duration <=120", "de 30 minutos a 2 horas"),
        ("duration <=360", "de meio dia|meio período"),
        ("duration >=420", "dia inteiro|não sei, quero um de dia inteiro|que dure o dia todo"),
        ("duration <420", "não quero ficar o dia todo"),
    ],
)
def test_a_duration(expected, texts):
    assert_all_read_as(expected, texts)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("day_part morning", "de manhã|boa tarde, tem de manhã?|de manhã não tem nada?"),
        ("day_part morning", "não tem nada de manhã?"),
        ("day_part afternoon night", "à tarde ou à noite|não quero de manhã|de manhã não posso"),
        ("day_part afternoon night", "de manhã não|de manhã eu trabalho|nada de manhã"),
        ("day_part afternoon", "de manhã não, à tarde|chego de manhã e quero algo à tarde"),
        ("weekday saturday", "no sábado|domingo não, sábado|sábado não tem?"),
        ("weekday saturday sunday", "sábado ou domingo|fim de semana|no fds"),
        ("weekday friday saturday sunday", "de sexta a domingo|de sexta-feira até domingo"),
        ("weekday thursday", "na quinta|quinta-feira|quinta da semana que vem"),
    ],
)
def test_a_time_that_is_refused_is_not_asked_for(expected, texts):
    assert_all_read_as(expected, texts)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("age <=4", "criança de 4 anos|filhos de 9 e 4 anos|minha filha tem 4|ele faz 4 anos"),
        ("age <=4", "eu tenho 40 anos e meu filho 4 anos"),
        ("age <=2", "bebê de 2 anos|eu e um bebê de 2 anos"),
        ("age <=1", "bebê de 18 meses|1 ano e meio"),
        ("age <=0", "bebê de 8 meses|com bebê de colo|um bebê e um filho de 8 anos"),
        ("age <=0", "sem idade mínima|um filho de 8 anos e um bebê"),
        ("accessibility", "sou cadeirante|não tem nada acessível?|não anda sem cadeira de rodas"),
        ("language português", "guia brasileiro|não falo inglês, tem em português?"),
        ("language inglês", "com guia em inglês|não tem nada em inglês?"),
        ("language libras", "tem em libras?"),
        ("inclusion almoço", "com almoço|almoço incluso|que inclua o almoço"),
        ("inclusion almoço, inclusion transporte", "com almoço e transporte"),
        ("inclusion transporte", "que busque no hotel"),
        ("order cheapest", "o mais barato|tá muito caro|nada muito caro|algo mais acessível"),
        ("order cheapest", "não tem nada mais barato?|não tem um mais em conta?"),
        ("order shortest", "o mais curto|algo rápido"),
    ],
)
def test_who_goes_what_they_need_and_in_what_order(expected, texts):
    assert_all_read_as(expected, texts)


@pytest.mark.parametrize(
    "texts",
    [
        "até 15 pessoas|temos 12 convidados|mais de 20 alunos|até 20 de março|de 10 a 15 de março",
        "paguei 300 reais ontem|gostei, o de 890 reais|orçamento de 8 mil pra viagem",
        "até as 15h|até 15h|a partir de 14h|de 14h a 16h|voltar até 11h|volte até o meio-dia",
        "a menos de 2 horas de carro|até 30 minutos do hotel",
        "boa noite|mais tarde eu vejo|chego de manhã|chegamos sábado|sábado não posso",
        "a segunda opção|Quinta da Regaleira|passeios em Santo Domingo|menos domingo",
        "10 anos de casados|fui há 2 anos|grávida de 5 meses|minha mãe de 80 anos",
        "a gente não bebe|pra quem bebe vinho|sem bebê",
        "não sou cadeirante|preço acessível|não precisa ser acessível",
        "não falo inglês|não quero em inglês|posso pagar em libras?",
        "sem almoço|não precisa ter almoço incluso|não precisa buscar no hotel",
        "não quero o mais barato|não precisa ser o mais caro",
    ],
)
def test_words_that_only_look_like_a_condition_set_none(texts):
    assert_all_read_as("", texts)


def test_a_condition_takes_its_words_and_leaves_the_product():
    said = message("escuna de manhã até 150 reais com almoço")
    assert len(read_conditions(said)) == 3
    assert [said.words[at] for at in said.unread()] == ["escuna"]


@pytest.mark.parametrize(
    ("text", "lifted"),
    [
        ("tanto faz o preço", (Aspect.PRICE,)),
        ("qualquer horário, qualquer idioma", (Aspect.DAY_PART, Aspect.LANGUAGE)),
        ("mostra tudo", tuple(Aspect)),
    ],
)
def test_what_is_given_up(text, lifted):
    assert read_lifted(message(text)) == lifted


def test_one_message_gives_a_condition_up_and_sets_another():
    said = message("não precisa ser de manhã, mas até 200 reais")
    assert [each.aspect for each in read_conditions(said)] == [Aspect.PRICE]
    assert read_lifted(said) == (Aspect.DAY_PART,)


WORDS = (
    "até|entre|de|e|a|não|nem|sem|menos de|mais de|0|1|2|15|150|1,5|1.500|2.5|999999999999999|um"
    "|uma|meia|mil|k|R$|€|pesos|h|horas|min|anos|meses|bebê|filho|manhã|sexta|feira|sábado|fds"
    "|dia inteiro|meio dia|com|almoço|em|libras|mais barato|,|.|/|-|?|٣|²|a@example.com"
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=9).map(" ".join) | st.text())
def test_any_text_gives_conditions_that_can_be_put_in_words(text):
    said = message(text)
    conditions = read_conditions(said)
    assert all(each.amount is None or each.amount >= 0 for each in conditions)
    assert bool(conditions_text(conditions)) == bool(conditions)
    assert read_lifted(said)
