from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.catalog import traits

HOUR, DAY = 60, 24 * 60
SHORT_DAYS = ("seg", "ter", "qua", "qui", "sex", "sab", "dom")
WEEK = " ".join(SHORT_DAYS)

quick = settings(derandomize=True, deadline=None, max_examples=200)


def days(cell):
    found = traits.weekdays(cell)
    return " ".join(s for s, day in zip(SHORT_DAYS, traits.WEEKDAYS, strict=True) if day in found)


@pytest.mark.parametrize(
    ("length", "cells"),
    [
        (30, "30 min|meia hora|1/2 hora|30'|0,5 h|00:30"),
        (65, "1 hora e 5 minutos|1h05"),
        (90, "1h30|1h30min|1h 30m|1,5 hora|uma hora e meia|1:30|01:30:00|90 minutos"),
        (4 * HOUR, "4h|4hs|Aprox. 4 horas|quatro horas|4 hours|Meio dia (4h)|4h (saída às 9h)"),
        (4 * HOUR, "Das 8h às 12h|8 às 12h|08:00 - 12:00|22h às 2h|4h (1h de barco)"),
        (9 * HOUR, "Dia inteiro (8h às 17h)|Dia inteiro (9 horas)"),
        (DAY, "24 horas|1440 min"),
        (3 * DAY, "3 dias|3 dias e 2 noites|3D/2N"),
    ],
)
def test_a_duration_reads_the_same_however_it_is_written(length, cells):
    read = {cell: traits.minutes(cell) for cell in cells.split("|")}
    assert read == dict.fromkeys(read, (length, length))


@pytest.mark.parametrize(
    ("cell", "span"),
    [
        ("2 a 3 horas", (120, 180)),
        ("Entre 2 e 3 horas", (120, 180)),
        ("2h-3h", (120, 180)),
        ("1h30 a 2h", (90, 120)),
        ("45min - 1h30", (45, 90)),
        ("1h30 ou 3h", (90, 180)),
        ("4h / 2h", (120, 240)),
        ("2h + 1h de traslado", (120, 180)),
        ("15 min de voo, 3h no total", (15, 180)),
        ("Até 4 horas", (0, 240)),
        ("A partir de 2 horas", (120, inf)),
        ("Mínimo 3h", (180, inf)),
        ("1 dia", traits.FULL_DAY),
        ("Dia inteiro (1h de barco)", traits.FULL_DAY),
        ("1/2 dia", traits.HALF_DAY),
        ("Meio período ou dia inteiro", (traits.HALF_DAY[0], traits.FULL_DAY[1])),
        ("1 a 2 dias", (traits.FULL_DAY[0], 2 * DAY)),
        *((cell, None) for cell in ("", "Sob consulta", "Variável", "4", "12 km")),
    ],
)
def test_a_range_keeps_both_its_ends(cell, span):
    assert traits.minutes(cell) == span


@pytest.mark.parametrize(
    ("parts", "cells"),
    [
        ("morning", "8h|08:30|8.30|9 am|Manhã|4h30|8h às 12h|8hs às 12hs|8 às 12h|8:00h às 12:00h"),
        ("morning", "Saída 8h, retorno 17h|Saída 8h, desembarque 17h|8h (almoço às 13h)"),
        ("morning", "Manhã; não opera à noite|9h (confirmado 24h antes)|9h; à tarde sob consulta"),
        ("morning", "8h, com tarde livre|9h, até 17h30 no hotel"),
        ("afternoon", "14h|2 pm|3 da tarde|Pôr do sol|12h|14h, chegar 1h antes"),
        ("night", "19h|8h da noite|7:30 pm|Noturno|20h (chegar 1h antes)|22h às 4h|00h30"),
        ("morning afternoon", "9h e 14h|9h / 14h|Manhã ou tarde|Manhã (8h) ou tarde (14h)"),
        ("morning afternoon", "Horário livre, das 9h às 17h|8h (retorno 12h) ou 14h|O dia todo"),
        ("morning afternoon night", "24h|24 horas|A qualquer hora|Flexível|Das 9h às 22h"),
        ("", "|A combinar|Sob consulta|Conforme a maré|Informado 24h antes|Após o café da manhã"),
    ],
)
def test_only_a_start_confirms_a_part_of_the_day(parts, cells):
    read = {cell: traits.day_parts(cell, "8h" * ("hotel" in cell)) for cell in cells.split("|")}
    assert read == dict.fromkeys(read, frozenset(parts.split()))


def test_a_tour_that_fills_its_hours_starts_only_at_the_first():
    assert traits.day_parts("8h às 17h", "9 horas") == {"morning"}
    assert traits.day_parts("8h às 17h", "A partir de 2h") == {"morning"}
    assert traits.day_parts("8h às 17h", "1 hora") == {"morning", "afternoon"}


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (WEEK, "Todos os dias|Diariamente|Todos|Domingo a domingo|De segunda a segunda|Daily"),
        (WEEK, "Todos os dias, exceto feriados|Diariamente; aos domingos só de manhã"),
        (WEEK[4:], "Todos os dias, exceto segunda|Fechado às segundas|Exceto 2ª|Ter. a dom."),
        (WEEK[4:], "Segunda fechado|Terça a domingo (segunda: fechado)|Terça ao domingo"),
        (WEEK[4:], "Todos os dias (sem saída às segundas)|Diário, menos segunda-feira"),
        (WEEK[:19], "Seg-Sex|2ª a 6ª|Dias úteis|Segunda à sexta-feira|Mon to Fri|Dias de semana"),
        (WEEK[:19], "Seg a sex; sábado sob consulta|Seg a sex, sábado e domingo (sob consulta)"),
        (WEEK[:19], "Todos os dias, exceto fins de semana|Não opera sáb. e dom."),
        ("sab dom", "Fins de semana e feriados|Sáb/Dom|Sábados, domingos"),
        ("sab", "Todos os sábados|Sábados (não opera em feriados)|Sábados, exceto feriados"),
        ("seg sex sab dom", "Sexta a segunda"),
        ("", "|Sob consulta|De junho a setembro|Todos os feriados|Quase todos os dias"),
        ("", "Sábado sob consulta|Seg, qua e sex sob consulta|Segunda quinzena de julho"),
    ],
)
def test_a_day_that_is_excepted_or_in_doubt_is_not_confirmed(expected, cells):
    read = {cell: days(cell) for cell in cells.split("|")}
    assert read == dict.fromkeys(read, expected)


@pytest.mark.parametrize(
    ("age", "cells"),
    [
        (0, "|Livre|0|Todas as idades|Sem restrição|Não há|Livre; até 5 anos não paga"),
        (0, "Livre, menores de 18 anos acompanhados|Sem idade mínima"),
        (0.5, "6 meses"),
        (1.5, "1 ano e 6 meses|18 meses|1 ano e meio"),
        (12, "12|12+|+12|12 anos|Maiores de 12|De 12 a 65 anos|12-65 anos|Doze anos"),
        (12, "Qualquer pessoa acima de 12 anos|Sem menores de 12 anos|12 anos e 1,40 m"),
        (12, "12 anos, sem limite máximo|Não recomendado para menores de 12 anos"),
        (18, "Somente adultos|Maiores de idade"),
        (None, "1,20 m|120 cm|Altura mínima 1.40|Sob consulta|Sem informação|Sem crianças"),
    ],
)
def test_the_youngest_age(age, cells):
    read = {cell: traits.youngest(cell) for cell in cells.split("|")}
    assert read == dict.fromkeys(read, age)


@pytest.mark.parametrize(
    "cell",
    [
        *("Sim", "Acessível", "Acessível para cadeirantes", "Wheelchair accessible", "PCD"),
        *("Veículo adaptado, sob pedido", "Sim, rampa no embarque", "Acessível, sem degraus"),
        *("Acessível para mobilidade reduzida", "Sim, com elevador no prédio"),
    ],
)
def test_plain_words_confirm_accessibility(cell):
    assert traits.is_accessible(cell)


@pytest.mark.parametrize(
    "cell",
    [
        *("", "Não", "No", "Não acessível", "Inacessível", "Not wheelchair accessible"),
        *("No wheelchair access", "Sem acessibilidade", "Sem rampa", "Pouco acessível"),
        *("Sem adaptação para cadeirantes", "Impróprio para cadeirantes", "Parcialmente acessível"),
        *("Contraindicado para mobilidade reduzida", "Acessibilidade reduzida", "Rampa íngreme"),
        *("Cadeirantes: sob consulta", "Acessibilidade a confirmar", "Sim, exceto o mirante"),
        *("Acessível apenas por escada", "Acessível em Libras", "Cadeirinha de bebê"),
    ],
)
def test_a_denial_a_doubt_or_another_need_does_not(cell):
    assert not traits.is_accessible(cell)


@pytest.mark.parametrize(
    ("spoken", "cells"),
    [
        ("português inglês espanhol", "PT/EN/ES|Português, inglês e espanhol|pt-BR, en, es"),
        ("português", "Português (inglês sob consulta)|Português; não há guia em inglês"),
        ("português", "Português, inglês (a confirmar)|Português. Inglês: sob consulta"),
        ("espanhol", "Guía en español|Espanhol, sem guia em português"),
        ("", "|Sob consulta|Bilíngue"),
    ],
)
def test_a_language_that_is_denied_or_in_doubt_is_not_spoken(spoken, cells):
    read = {cell: traits.languages(cell) for cell in cells.split("|")}
    assert read == dict.fromkeys(read, frozenset(spoken.split()))


PIECES = (
    "0|1|2|12|30|99|٣|²|½|h|:|,|.|/|-|+|(|)|;| | a | às | e | ou |min|dias|meia|anos|meses|pm|até "
    "|seg|sáb|todos|exceto |não |fechado|sob consulta|dia inteiro|livre|inglês|noite"
)


@quick
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map("".join) | st.text())
def test_any_cell_gives_a_sound_reading(cell):
    shortest, longest = traits.minutes(cell) or (0, 0)
    assert 0 <= shortest <= longest
    assert traits.day_parts(cell, cell) <= {*traits.DAY_PARTS}
    assert traits.weekdays(cell) <= {*traits.WEEKDAYS}
    assert traits.languages(cell) <= {*traits.LANGUAGES}
    assert (traits.youngest(cell) or 0) >= 0
    assert not traits.is_accessible(f"Não acessível: {cell}")


@quick
@given(
    st.sampled_from(["Todos os dias", "Diariamente", "Seg a dom"]),
    st.sampled_from([", exceto {}", " (menos {})", "; {}: fechado", ". Não opera {}", " ({} não)"]),
    st.sets(st.sampled_from(SHORT_DAYS), min_size=1, max_size=3),
)
def test_no_wording_of_an_exception_confirms_its_days(every, but, closed):
    cell = every + but.format(" e ".join(sorted(closed)))
    assert {*days(cell).split()} == {*SHORT_DAYS} - closed
