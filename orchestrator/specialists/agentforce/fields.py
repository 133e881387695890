"""Every Case field that Trip sends: its API name, its source, its type and its limits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from states.slots import AccountType, Booked, Preference, Service

KEY_FIELD = "External_ID__c"


class Kind(StrEnum):
    TEXT = auto()  # one line, cut to length
    LINES = auto()  # Trip's own lines, cut to length
    IDENTIFIER = auto()  # never cut
    REFERENCE = auto()
    PICKLIST = auto()
    MULTIPICKLIST = auto()
    NUMBER = auto()
    DATE = auto()
    TIME = auto()


class When(StrEnum):
    ALWAYS = auto()
    AGENCY = auto()
    NO_ACCOUNT = auto()  # the account is not known to exist
    TRANSFER = auto()


@dataclass(frozen=True, slots=True)
class CaseField:
    name: str
    source: str  # a slot, or a value that CaseBuilder works out
    kind: Kind = Kind.TEXT
    length: int = 255  # a custom text field's most; the mapping file can lower it
    choices: Mapping[Any, str] = field(default_factory=dict)
    when: When = When.ALWAYS


_YES_NO = {True: "Sim", False: "Não"}
_BOOKED = {Booked.YES: "Sim", Booked.NO: "Não", Booked.UNANSWERED: "Não respondeu"}
_ACCOUNT_TYPES = {AccountType.TRAVELLER: "B2C", AccountType.AGENCY: "B2B"}
_PREFERENCES = {Preference.PRIVATE: "Privativo", Preference.GROUP: "Grupo"}
_SERVICES = {
    Service.GUIDE: "Guia",
    Service.GUIDE_WITH_CAR: "Guia com carro",
    Service.TICKET: "Ingresso_ticket",
    Service.REGULAR_EXPERIENCE: "Experiência Regular",
    Service.PRIVATE_EXPERIENCE: "Experiencia_privativa",
    Service.TRANSFER: "Transfer",
    Service.VEHICLE_AT_DISPOSAL: "Veículo à disposição",
    Service.OTHER: "Outros",
}

FIELDS = (
    CaseField("RecordTypeId", "record_type", Kind.REFERENCE),
    CaseField(KEY_FIELD, "key", Kind.REFERENCE),
    CaseField("Subject", "subject"),
    CaseField("Description", "summary", length=32_000),
    CaseField("Reason", "case_reason", Kind.PICKLIST, choices={"quote": "Cotação"}),
    CaseField("Origin", "origin", Kind.PICKLIST, choices={"chat": "Chat"}),
    CaseField("Tipo_registro_conta__c", "account_type", Kind.PICKLIST, choices=_ACCOUNT_TYPES),
    CaseField("CNPJ__c", "cnpj", Kind.IDENTIFIER, 14, when=When.AGENCY),
    CaseField("Nome__c", "name"),
    CaseField("ID_da_Reserva_mais_de_uma__c", "booking_id", Kind.IDENTIFIER),
    CaseField("SuppliedName", "name", length=80, when=When.NO_ACCOUNT),
    CaseField("SuppliedEmail", "email", Kind.IDENTIFIER, 80, when=When.NO_ACCOUNT),
    CaseField("SuppliedPhone", "phone", Kind.IDENTIFIER, 40, when=When.NO_ACCOUNT),
    CaseField("SuppliedCompany", "company", length=80, when=When.NO_ACCOUNT),
    CaseField("Destino__c", "destination"),
    CaseField("Destinos_adicionais__c", "extra_destinations"),
    CaseField("Data_da_Viagem__c", "start_date", Kind.DATE),
    CaseField("Servicos_solicitados__c", "services", Kind.MULTIPICKLIST, choices=_SERVICES),
    CaseField("Ja_comprou_as_passagens__c", "flights_bought", Kind.PICKLIST, choices=_BOOKED),
    CaseField("J_comprou_a_hospedagem__c", "lodging_booked", Kind.PICKLIST, choices=_BOOKED),
    CaseField("Valor__c", "reais", Kind.NUMBER),
    CaseField("Quantidade_de_adultos__c", "adults", Kind.NUMBER),
    CaseField("Quantidade_de_crian_as__c", "children", Kind.NUMBER),
    CaseField("Ja_possui_roteiro__c", "has_itinerary", Kind.PICKLIST, choices=_YES_NO),
    CaseField("Tem_prefer_mcia__c", "preference", Kind.PICKLIST, choices=_PREFERENCES),
    CaseField(
        "Possui_alguma_necessidade_especial__c", "has_special_needs", Kind.PICKLIST, choices=_YES_NO
    ),
    CaseField("Necessidades_especiais__c", "special_needs"),
    CaseField("Produto__c", "product"),
    CaseField("Origem_Ida__c", "outbound_from", when=When.TRANSFER),
    CaseField("Destino_Ida__c", "outbound_to", when=When.TRANSFER),
    CaseField("Data_Ida_viagem__c", "outbound_date", Kind.DATE, when=When.TRANSFER),
    CaseField("Hora_Ida_da_Viagem__c", "outbound_time", Kind.TIME, when=When.TRANSFER),
    CaseField("Origem_volta__c", "return_from", when=When.TRANSFER),
    CaseField("Destino_Volta__c", "return_to", when=When.TRANSFER),
    CaseField("Data_Volta_da_Viagem__c", "return_date", Kind.DATE, when=When.TRANSFER),
    CaseField("Hora_Volta_viagem__c", "return_time", Kind.TIME, when=When.TRANSFER),
    CaseField("Quantidade_de_malas_pequenas__c", "small_bags", Kind.NUMBER, when=When.TRANSFER),
    CaseField("Quantidade_de_malas_grandes__c", "large_bags", Kind.NUMBER, when=When.TRANSFER),
    CaseField("Informa_es_adicionais__c", "notes", Kind.LINES, 32_000),
)
