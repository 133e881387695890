"""The local reader's CPU on typical messages, on hostile ones, and with a large catalogue."""

import random
import string
import time
from datetime import date

from states.effects import Understand
from states.slots import Ask

TODAY = date(2027, 1, 2)
IDENTITY = (Ask.NAME, Ask.EMAIL, Ask.PHONE, Ask.COMPANY, Ask.CNPJ)
TRIP = (Ask.DESTINATION, Ask.START_DATE, Ask.TRAVELLERS)
BOOKINGS = (Ask.FLIGHTS_BOUGHT, Ask.LODGING_BOOKED)
TYPICAL = [
    Understand("boa tarde", (Ask.REQUEST,)),
    Understand("queria um passeio de barco em Capri em junho, 2 pessoas", (Ask.REQUEST,)),
    Understand("quero falar com um atendente", (Ask.REQUEST,)),
    Understand("pode ser", (Ask.ACCEPT_OFFER,)),
    Understand("ainda n tenho cadastro", (Ask.HAS_ACCOUNT, Ask.EMAIL)),
    Understand("é pessoal", (Ask.ACCOUNT_TYPE,)),
    Understand("Rui Melo, rui@example.com, (21) 99876-5432", IDENTITY[:3]),
    Understand("dia 14 de junho, eu e minha esposa", TRIP[1:]),
    Understand("passagens sim, hotel ainda não", BOOKINGS),
]
REPEATED = ["a", "1", "1 ", "1.", "a@", "a.", "em Xyz ", "Roma, ", "dia 1 ", "e ", "não ", "dois "]
REPEATED += ["eu e ", "Ana ", "Ana, ", "sou a ", "de a para ", "10/05 ", "hotel ", "meu nome é "]
REPEATED += ["⑴", "😀", "a@b.co ", "11 98765-4321 ", "tira o 2, "]


def cpu_per_call(rules, request, calls):
    start = time.process_time()
    for _ in range(calls):
        rules.read(request, TODAY)
    return (time.process_time() - start) / calls


def report_typical(label, rules):
    costs = [cpu_per_call(rules, request, 300) * 1e6 for request in TYPICAL]
    print(f"{label}: mean {sum(costs) / len(costs):.0f} µs, slowest {max(costs):.0f} µs")


def main():
    start = time.process_time()
    from orchestrator.understanding.rules import Rules

    rules = Rules()
    imported = time.process_time()
    for request in TYPICAL:
        rules.read(request, TODAY)
    warm = time.process_time() - imported
    print(f"import {(imported - start) * 1e3:.0f} ms, first conversation {warm * 1e3:.0f} ms")
    report_typical("typical message", rules)

    chance = random.Random(1)
    places = ["".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(50_000)]
    report_typical("with 50,000 places", Rules(places))

    for size in (1_000, 4_000):
        cost, unit = max(
            (cpu_per_call(rules, Understand((unit * size)[:size], asks), 2), unit)
            for unit in REPEATED
            for asks in ((Ask.REQUEST,), IDENTITY, TRIP, BOOKINGS)
        )
        print(f"worst {size:,} characters ({unit!r} repeated): {cost * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
