from dataclasses import replace
from datetime import date

import pytest

from orchestrator.specialists.summary import (
    briefing,
    describe_request,
    request_lines,
    summarise,
)
from states.handoff import IssueKind, Moment, PendingIssue, Reason
from states.products import Product
from states.slots import Slots
from tests.support.agentforce import BALLOON, BARE, with_slots

TRIP = "na Capadócia para 2 pessoas em maio"
DOUBT = PendingIssue(IssueKind.COMMERCIAL_DOUBT, "tem comissão?")


@pytest.mark.parametrize(
    ("envelope", "summary"),
    [
        (BALLOON, f"Procura passeio de balão {TRIP}"),
        (BARE, "Pediu atendimento humano"),
        (replace(BARE, reason=Reason.QUOTE), "Pediu atendimento humano durante um orçamento"),
        (
            with_slots(BARE, destination="Roma", extra_destinations=("Pisa",), adults=1),
            "Pediu atendimento humano. "
            "Procura opções de viagem em Roma (também Pisa) para 1 pessoa",
        ),
        (
            with_slots(start_date=date(2026, 6, 1)),
            "Procura passeio de balão na Capadócia para 2 pessoas a partir de 01/06/2026",
        ),
        (
            replace(
                BALLOON,
                moment=Moment.M3,
                reason=Reason.CUSTOM_TOUR,
                chosen=(Product("1", "Jipe", "Göreme"), Product("2", "Jantar", "Göreme")),
            ),
            f"Quer um tour personalizado {TRIP}: passeio de balão, Jipe, Jantar",
        ),
        (
            replace(BARE, moment=Moment.M4, reason=Reason.QUOTE, issue=DOUBT),
            "Está montando uma proposta. Pendência: dúvida comercial — tem comissão?",
        ),
        (
            replace(BALLOON, written_summary="Quer voar\nde balão."),
            "Quer voar de balão. Viagem na Capadócia para 2 pessoas em maio.",
        ),
    ],
)
def test_the_summary_says_only_what_is_known(envelope, summary):
    assert summarise(envelope) == summary


def test_the_request_holds_no_personal_data():
    slots = replace(BALLOON.slots, special_needs="diabetes", booking_id="R1")
    assert describe_request(slots) == f"Procuro passeio de balão {TRIP}."
    assert describe_request(Slots(name="Ana", email="ana@example.com")) is None


def test_a_request_is_quoted_only_when_it_says_more_than_the_summary():
    assert request_lines(replace(BALLOON, briefing=("queria passeio de balao na capadocia",))) == []
    more = "Passeio de balão ao nascer do sol, é nosso aniversário de casamento"
    assert request_lines(replace(BALLOON, briefing=(more,))) == [f"Briefing: {more}"]


def test_a_request_for_a_person_carries_its_topic_and_what_is_pending():
    envelope = replace(BARE, briefing=("cobrança duplicada",), pending=("destination", "phone"))
    assert request_lines(envelope) == [
        "Tópico: cobrança duplicada",
        "Dados pendentes: destino, telefone",
    ]


def test_the_neutral_briefing_holds_the_whole_envelope_and_no_case():
    text = briefing(BALLOON, "iFriend")
    assert set(text.split("\n")) >= {
        "Contato: Ana Souza | ana@viajebem.com.br | 5511999990000",
        "Início da viagem: 2026-05-10",
        "Dados confirmados: nome, e-mail, telefone, destino, data de início",
        f"Handoff: {BALLOON.key}",
        "Ambiente: test",
    }
    assert "Case" not in text
