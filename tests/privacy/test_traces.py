import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.privacy.traces import Likeness, traces_of

SAME, SIMILAR, NONE = Likeness.SAME, Likeness.SIMILAR, Likeness.NONE


def likeness(asked, typed):
    stored = json.dumps([["CustomerWrote", {"text": typed}]], ensure_ascii=False)
    trace = traces_of(asked)[0]
    return trace.likeness(stored) if trace.hint.search(stored.lower()) else NONE


@pytest.mark.parametrize(
    ("asked", "typed", "expected"),
    [
        ("ana@example.com", "Oi\nANA@EXAMPLE.COM.", SAME),
        ("Ana <Ana@Example.com>", "é ana @ example.com, obrigada", SAME),
        ("ana@example.com", "ana arroba example ponto com", SAME),
        ("ana@example.com", "mariana@example.com", NONE),
        ("ana@example.com", "ana@example.community", NONE),
        ("ana@example.com", "maria.ana@example.com", SIMILAR),
        ("ana@example.com", "ana@example.com.br", SIMILAR),
        ("5511999990000", "zap (11) 9 9999-0000!", SAME),
        ("(11) 99999-0000", "+55 11 99999.0000", SAME),
        ("11 99999-0000", "011999990000", SAME),
        ("+55 11 99999-0000", "11 9999-0000", SAME),
        ("11999990000", "meu número: 99999-0000", SIMILAR),
        ("11999990000", "(21) 99999-0000", NONE),
        ("11999990000", "21 9 9999-0000", NONE),
        ("11999990000", "reserva 7119999900001", NONE),
        ("11 3333-4444", "11 93333-4444", NONE),
        ("55 99999-0000", "+55 (55) 99999-0000", SAME),
        ("351912345871", "+351 912 345 871", SAME),
        ("15417543010", "+1 (541) 754-3010", SAME),
        ("+1 541 754 3010", "+1 (541) 754-3010", SAME),
        ("11222333000181", "CNPJ11.222.333/0001-81", SAME),
        ("12.ABC.345/01DE-35", "12abc34501de35", SAME),
        ("11222333000181", "11.222.333/0002-62", NONE),
        ("ana", "sou a ana", NONE),
    ],
)
def test_a_value_is_known_however_it_was_typed_and_no_other_is(asked, typed, expected):
    assert likeness(asked, typed) is expected


def test_a_suppliers_phone_in_a_product_is_nobodys():
    stored = json.dumps({"shown": [{"description": "Dúvidas: 11 99999-0000"}]})
    assert traces_of("11999990000")[0].likeness(stored) is NONE


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.text('ab@.+-()*[\\ 0159é"', min_size=1, max_size=20))
def test_no_request_matches_a_text_without_it(asked):
    assert all(trace.likeness('{"text": "olá"}') is NONE for trace in traces_of(asked))
