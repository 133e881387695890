import json
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.demo.agentforce.cases import CaseObject
from orchestrator.demo.agentforce.requests import Upsert
from orchestrator.errors import SetupError
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.context import context_message
from orchestrator.specialists.agentforce.describe import compare
from orchestrator.specialists.agentforce.fields import FIELDS
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import Account, IssueKind, Match, Moment, PendingIssue, Presence, Reason
from states.products import Product
from states.slots import AccountType, Booked, Budget, Preference, Service, Slots
from tests.support.agentforce import BALLOON, BARE, with_slots

DESCRIBE = Path(__file__).parents[3] / "fixtures" / "case_describe.json"
NOTES = "Informa_es_adicionais__c"
SUPPLIED = {"SuppliedName", "SuppliedEmail", "SuppliedPhone", "SuppliedCompany"}
CONTACT = "Contato: Ana Souza | ana@viajebem.com.br | 5511999990000"
EVERYTHING = with_slots(
    extra_destinations=("Istambul", "Éfeso"),
    children=1,
    services=tuple(Service),
    budget=Budget("R$ 5.000,50", Decimal("5000.50"), "BRL"),
    has_itinerary=False,
    preference=Preference.PRIVATE,
    special_needs="cadeira de rodas",
    booking_id="AB-123",
    outbound_from="Aeroporto",
    outbound_to="Hotel",
    outbound_date=date(2026, 5, 10),
    outbound_time=time(14, 30),
    return_from="Centro",
    return_to="Rodoviária",
    return_date=date(2026, 5, 15),
    return_time=time(0, 0),
    small_bags=0,
    large_bags=3,
)


def case(envelope, **environ):
    (record,) = CaseBuilder(AgentforceSettings.load(environ), "iFriend").payload(envelope)[
        "records"
    ]
    return record


def context(envelope):
    return context_message(envelope, "iFriend", "Sales_Case_Payload")


def errors_in_org(record):
    return CaseObject().upsert("External_ID__c", Upsert(records=[record]))[0]["errors"]


def test_the_balloon_request_gives_the_agreed_case():
    assert CaseBuilder(AgentforceSettings.load({}), "iFriend").payload(BALLOON) == {
        "allOrNone": True,
        "records": [
            {
                "attributes": {"type": "Case"},
                "RecordTypeId": "012U4000001VcQDIA0",
                "External_ID__c": "sse_u1_ab12cd34:9f3c1a2b",
                "Subject": "Cotação — Capadócia — 2 pax — 05/2026",
                "Description": "Procura passeio de balão na Capadócia para 2 pessoas em maio",
                "Reason": "Cotação",
                "Origin": "Chat",
                "Tipo_registro_conta__c": "B2B",
                "CNPJ__c": "11222333000181",
                "Nome__c": "Ana Souza",
                "SuppliedName": "Ana Souza",
                "SuppliedEmail": "ana@viajebem.com.br",
                "SuppliedPhone": "5511999990000",
                "SuppliedCompany": "Agência Viaje Bem",
                "Destino__c": "Capadócia",
                "Data_da_Viagem__c": "2026-05-10",
                "Servicos_solicitados__c": "Experiência Regular",
                "Ja_comprou_as_passagens__c": "Sim",
                "J_comprou_a_hospedagem__c": "Não",
                "Quantidade_de_adultos__c": 2,
                "Quantidade_de_crian_as__c": 0,
                "Produto__c": "passeio de balão",
                NOTES: "Origem: Trip (assistente do site) — motivo do handoff: "
                "produto_nao_encontrado\nSessão Trip: sse_u1_ab12cd34 | canal: sse\n"
                "Conta: agencia — nova",
            }
        ],
    }


def test_the_balloon_request_gives_the_agreed_context_message():
    assert context(BALLOON).split("\n") == [
        "[CONTEXTO DO TRIP — handoff automático do assistente do site iFriend]",
        "Motivo do handoff: produto_nao_encontrado",
        "Canal: site",
        "Conta: Agência (B2B) — nova (não encontrada na iFriend)",
        "Empresa: Agência Viaje Bem | CNPJ: 11222333000181",
        CONTACT,
        "Resumo: Procura passeio de balão na Capadócia para 2 pessoas em maio",
        "",
        "Case: Cotação — Capadócia — 2 pax — 05/2026",
        "Destino: Capadócia",
        "Início da viagem: 2026-05-10",
        "Adultos: 2",
        "Produto de interesse: passeio de balão",
        "Passagens compradas: sim",
        "Hospedagem reservada: não",
        "(Case completo, pronto para upsert, na variável de contexto Sales_Case_Payload)",
        "",
        "A partir da próxima mensagem você conversa diretamente com o cliente",
        "(as mensagens dele serão repassadas pelo Trip).",
    ]


def test_every_field_and_picklist_value_is_in_the_describe_file():
    describe = json.loads(DESCRIBE.read_bytes())
    assert list(compare({f.name: f for f in FIELDS}, "012U4000001VcQDIA0", describe)) == []


def test_a_customer_who_says_everything_fills_every_field():
    record = case(EVERYTHING)
    assert set(record) == {"attributes", *(field.name for field in FIELDS)}
    assert errors_in_org(record) == []
    expected = {
        "Subject": "Cotação — Capadócia — 3 pax — 05/2026",
        "Destinos_adicionais__c": "Istambul, Éfeso",
        "Servicos_solicitados__c": "Guia;Guia com carro;Ingresso_ticket;Experiência Regular;"
        "Experiencia_privativa;Transfer;Veículo à disposição;Outros",
        "Valor__c": 5000.5,
        "Ja_possui_roteiro__c": "Não",
        "Tem_prefer_mcia__c": "Privativo",
        "Possui_alguma_necessidade_especial__c": "Sim",
        "Necessidades_especiais__c": "cadeira de rodas",
        "ID_da_Reserva_mais_de_uma__c": "AB-123",
        "Origem_Ida__c": "Aeroporto",
        "Destino_Ida__c": "Hotel",
        "Data_Ida_viagem__c": "2026-05-10",
        "Hora_Ida_da_Viagem__c": "14:30:00.000Z",
        "Origem_volta__c": "Centro",
        "Destino_Volta__c": "Rodoviária",
        "Data_Volta_da_Viagem__c": "2026-05-15",
        "Hora_Volta_viagem__c": "00:00:00.000Z",
        "Quantidade_de_malas_pequenas__c": 0,
        "Quantidade_de_malas_grandes__c": 3,
        NOTES: case(BALLOON)[NOTES],
    }
    assert {name: record[name] for name in expected} == expected


def test_transfer_fields_are_for_transfers_and_their_values_are_not_lost():
    record = case(with_slots(EVERYTHING, services=(Service.GUIDE,)))
    assert "Origem_Ida__c" not in record
    assert "Transfer de ida, origem: Aeroporto" in record[NOTES].split("\n")


def test_a_case_with_nothing_known_is_valid_and_invents_nothing():
    record = case(BARE)
    assert errors_in_org(record) == []
    assert (record["Subject"], record["Description"]) == ("Cotação", "Pediu atendimento humano")
    assert not {"Ja_comprou_as_passagens__c", "Tipo_registro_conta__c", *SUPPLIED} & set(record)
    assert "(Case parcial" in context(BARE)


@pytest.mark.parametrize("answer", [None, Booked.UNANSWERED])
def test_unanswered_bookings_say_so(answer):
    assert case(with_slots(flights_bought=answer))["Ja_comprou_as_passagens__c"] == "Não respondeu"


def test_a_travellers_case_has_no_company():
    record = case(with_slots(account_type=AccountType.TRAVELLER))
    assert record["Tipo_registro_conta__c"] == "B2C"
    assert "Viaje Bem" not in str(record)
    assert "11222333000181" not in str(record)


@pytest.mark.parametrize(
    ("authenticated", "lines"),
    [
        (True, ["Conta: agencia — existente (cliente logado)", "ID iFriend do usuário: u7"]),
        (False, ["ID iFriend do usuário: u7 (não verificado)"]),
    ],
)
def test_an_existing_account_has_its_contact_in_the_notes(authenticated, lines):
    account = Account(Match(Presence.EXISTING, "u7"), Match(Presence.NEW))
    record = case(replace(BALLOON, account=account, authenticated=authenticated))
    assert not SUPPLIED & set(record)
    assert set(record[NOTES].split("\n")) >= {
        *lines,
        CONTACT,
        "Empresa: Agência Viaje Bem | CNPJ: 11222333000181",
        "Cadastro: usuário existente; agência nova",
    }


def test_a_failed_look_up_is_unknown_and_still_supplies_the_contact():
    envelope = replace(BALLOON, account=Account(Match(Presence.NEW), Match(Presence.UNKNOWN)))
    assert set(case(envelope)) >= SUPPLIED
    assert "agencia — situação desconhecida" in case(envelope)[NOTES]
    assert "Agência (B2B) — situação desconhecida" in context(envelope)


@pytest.mark.parametrize(
    ("budget", "amount"),
    [
        (Budget("2 mil euros", Decimal(2000), "EUR"), None),
        (Budget("o mais barato possível"), None),
        (Budget("uns 5 mil", Decimal(5000)), 5000),
    ],
)
def test_a_budget_not_plainly_in_reais_is_kept_in_words(budget, amount):
    record = case(with_slots(budget=budget))
    assert record.get("Valor__c") == amount
    assert f"Orçamento: {budget.text}" in record[NOTES].split("\n")


def test_a_total_and_a_month_are_not_turned_into_adults_and_a_date():
    record = case(with_slots(adults=None, children=None, party_size=4, start_date=None))
    assert record["Subject"] == "Cotação — Capadócia — 4 pax"
    assert not {"Quantidade_de_adultos__c", "Data_da_Viagem__c"} & set(record)
    assert set(record[NOTES].split("\n")) >= {"Total de viajantes: 4", "Período: em maio"}


def test_long_text_is_cut_but_an_identifier_never_is():
    email, needs = "a" * 60 + "@" + "b" * 30 + ".com", "🦽" * 200
    record = case(with_slots(email=email, special_needs=needs, destination="x" * 400))
    assert errors_in_org(record) == []
    assert "SuppliedEmail" not in record
    assert record["Necessidades_especiais__c"] == "🦽" * 127
    assert record["Subject"].endswith("x — 2 pax — 05/2026")
    assert email in record[NOTES]
    assert needs in record[NOTES]


def test_a_proposal_carries_what_was_built_and_its_issue():
    envelope = replace(
        with_slots(product=None),
        moment=Moment.M4,
        reason=Reason.QUOTE,
        chosen=(
            Product("p1", "Jipe", "Göreme", price=Decimal(90), currency="EUR"),
            Product("p2", "Jantar", "Göreme"),
        ),
        considered=(Product("p3", "Museu", "Göreme", price=Decimal("45.5")),),
        issue=PendingIssue(IssueKind.UNPRICED_ITEM, "Jantar"),
    )
    record = case(envelope)
    lines = {
        "Briefing: Passeio de balão na Capadócia em maio, 2 pessoas",
        "Busca sem resultado: passeio de balão",
        "Produto escolhido: ID p1 | Jipe | 90.00 EUR",
        "Produto escolhido: ID p2 | Jantar | sem preço",
        "Pendência: item sem preço — Jantar",
    }
    assert record["Produto__c"] == "Jipe, Jantar"
    assert set(context(envelope).split("\n")) >= lines
    assert set(record[NOTES].split("\n")) >= {
        *lines,
        "Produto considerado na busca: ID p3 | Museu | 45.50 BRL",
    }


def saying(text):
    names = ("name", "company", "destination", "product", "special_needs", "period", "booking_id")
    return replace(
        with_slots(EVERYTHING, **dict.fromkeys(names, text), budget=Budget(text)),
        moment=Moment.M4,
        account=Account(Match(Presence.EXISTING, text)),
        briefing=(text,),
        empty_search=text,
        written_summary=text,
        issue=PendingIssue(IssueKind.COMMERCIAL_DOUBT, text),
        chosen=(Product(text, text, text),),
    )


def layout(text):
    return [(line.partition(":")[0], line.count("|")) for line in text.splitlines()]


TRICKS = st.sampled_from([*"\n\r\v\f\x1c\x85\u2028\u2029\x00\ud800|｜", " | ", "Conta: x", "{0}"])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(TRICKS | st.text(max_size=3), max_size=8))
def test_customer_text_cannot_forge_a_line_or_a_field(pieces):
    forged, honest = saying(f"a{''.join(pieces)}z"), saying("az")
    assert layout(context(forged)) == layout(context(honest))
    assert layout(case(forged)[NOTES]) == layout(case(honest)[NOTES])
    assert errors_in_org(case(forged)) == []


def mapped(tmp_path, text, encoding="utf-8"):
    (tmp_path / "map.toml").write_text(text, encoding)
    return {"AGENTFORCE_FIELD_MAP": str(tmp_path / "map.toml")}


def test_a_mapping_file_adapts_the_case_to_another_org(tmp_path):
    text = """
        [fields]
        Destino__c = "Destination__c"
        Ja_possui_roteiro__c = false
        [values.Reason]
        "Cotação" = "Quote"
        [values.Servicos_solicitados__c]
        Guia = "Guide"
        Outros = false
        [lengths]
        Produto__c = 7
    """
    envelope = with_slots(has_itinerary=True, services=(Service.GUIDE, Service.OTHER))
    record = case(envelope, **mapped(tmp_path, text, "utf-8-sig"))
    assert not {"Destino__c", "Ja_possui_roteiro__c"} & set(record)
    names = ("Destination__c", "Reason", "Servicos_solicitados__c", "Produto__c")
    assert [record[name] for name in names] == ["Capadócia", "Quote", "Guide", "passeio"]
    assert "Já possui roteiro: sim" in record[NOTES]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[fields]\nDestino_c = "X__c"', "did you mean 'Destino__c'"),
        ('[values.Reason]\nCotacao = "Quote"', "did you mean 'Cotação'"),
        ('[fields]\nDestino__c = "subject"', "two fields are sent as subject"),
        ('[fields]\nExternal_ID__c = "a/b"', "not a field's API name"),
        ("[fields]\nExternal_ID__c = false", "not dropped"),
        ("[fields]\nOrigin = true", "fields.Origin"),
        ("[lengths]\nSubject = 0", "lengths.Subject"),
        ('[field]\nOrigin = "X"', "field: Extra inputs"),
        ("Origin: X", "not valid TOML"),
        ("# Cotação", "save it as UTF-8"),
    ],
)
def test_a_bad_mapping_file_is_refused_with_its_cause(tmp_path, text, cause):
    encoding = "cp1252" if "UTF-8" in cause else "utf-8"
    with pytest.raises(SetupError, match=f"^AGENTFORCE_FIELD_MAP: .*{cause}"):
        case(BALLOON, **mapped(tmp_path, text, encoding))


def test_the_manuals_examples_are_true(tmp_path):
    manual = (DESCRIBE.parents[1] / "docs" / "agentforce.md").read_text("utf-8")
    slots = Slots(
        account_type=AccountType.TRAVELLER,
        name="Rui Prado",
        email="rui@example.com",
        phone="5521988887777",
        destination="Bonito",
        start_date=date(2027, 7, 14),
        adults=2,
        product="mergulho",
        flights_bought=Booked.NO,
        lodging_booked=Booked.UNANSWERED,
    )
    envelope = replace(BALLOON, slots=slots, account=Account(Match(Presence.NEW)), briefing=())
    assert context(envelope) in manual
    mapping = manual.partition("```toml")[2].partition("```")[0]
    assert case(envelope, **mapped(tmp_path, mapping))["Destination__c"] == "Bonito"
    assert [field.name for field in FIELDS if f"`{field.name}`" not in manual] == []
