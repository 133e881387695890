"""Start-up and search times, from a replay's few products to 100,000."""

import asyncio
import csv
import random
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from orchestrator.catalog.products import read_catalog
from orchestrator.catalog.search import LocalCatalog
from states.conditions import Aspect, Condition
from states.products import Query
from tests.support.catalog import sample_products

SIZE = 100_000
SEARCHES = 3_000
REQUESTS = [
    None, "passeio de balão", "ingressos pro louvre", "guia", "passeio barato", "barco com jantar",
    "degustaçao de vinhs", "transfer sem guia", "museu ou show", "city tour romântico a pé",
    "ingresso de helicóptero com almoço", "mergulho em floripa", "excursão com guia e almoço",
    "ver os peixinhos com as crianças", "provar vinhos numa vinícola", "algo romântico à noite",
]  # fmt: skip
FACTS = ("duration", "times", "days", "min_age", "languages", "accessibility", "includes")
CONDITIONS = [
    Condition(Aspect.PRICE, amount=Decimal(150)),
    Condition(Aspect.DURATION, amount=Decimal(180)),
    Condition(Aspect.DAY_PART, "morning"),
    Condition(Aspect.WEEKDAY, "sunday"),
    Condition(Aspect.AGE, amount=Decimal(5)),
    Condition(Aspect.ACCESSIBILITY),
    Condition(Aspect.LANGUAGE, "inglês"),
    Condition(Aspect.INCLUSION, "almoço"),
    Condition(Aspect.ORDER, "cheapest"),
]


def invented(rng):
    syllables = (
        rng.choice("bcdfglmnprstv") + rng.choice("aeiou") for _ in range(rng.randint(3, 5))
    )
    return "".join(syllables).title()


def write_catalog(path, rng):
    """Half the products crowd into the sample's destinations. No two texts are the same."""
    samples = list(sample_products().values())
    towns = [invented(rng) for _ in range(2_000)]
    sights = [invented(rng) for _ in range(30_000)]
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, delimiter=";")
        rows.writerow(["Código", "Nome", "Destino", "Tipo", "Preço", "Descrição", *FACTS])
        for number in range(SIZE):
            like = rng.choice(samples)
            place = rng.choice(towns) if number % 2 else rng.choice(samples).destination
            name = f"{like.name} e {rng.choice(sights)}"
            about = f"{like.description} Passa por {rng.choice(sights)} e {rng.choice(sights)}."
            price = f"R$ {rng.randint(20, 999)},50"
            facts = (getattr(rng.choice(samples).facts, fact) for fact in FACTS)
            rows.writerow([number, name, place, like.type, price, about, *facts])
    return [product.destination for product in samples] + ["Europa", "Itália"], towns, sights


def mistyped(word, rng):
    at = rng.randrange(1, len(word))
    return word[:at] + word[at + 1 :] if rng.random() < 0.3 else word


async def main():
    rng = random.Random(1)
    few = list(sample_products().values())[:5]
    LocalCatalog(few)
    start = time.process_time()
    for _ in range(200):
        await LocalCatalog(few).aclose()
    print(f"building a catalogue of 5: {(time.process_time() - start) * 5:.2f} ms CPU")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "catalog.csv"
        cities, towns, sights = write_catalog(path, rng)
        start = time.process_time()
        products = read_catalog(path).products
    read = time.process_time()
    catalog = LocalCatalog(products)
    indexed = time.process_time()
    print(
        f"{len(products):,} products: read {read - start:.1f} s, index {indexed - read:.1f} s CPU"
    )

    wall, cpu, fitted = [], [], 0
    for _ in range(SEARCHES):
        terms = rng.choice(REQUESTS) if rng.random() < 0.8 else mistyped(rng.choice(sights), rng)
        pool = rng.choice((cities, cities, towns, sights))
        places = tuple(mistyped(place, rng) for place in rng.sample(pool, rng.choice((0, 1, 1, 3))))
        conditions = tuple(rng.sample(CONDITIONS, rng.choice((0, 1, 2, 4))))
        offset = rng.choice((0, 0, 4, 40))
        query = Query(terms, places, offset=offset, conditions=conditions, words=terms or "")
        start, began = time.perf_counter(), time.process_time()
        fitted += bool((await catalog.search(query)).fits)
        wall.append(time.perf_counter() - start)
        cpu.append(time.process_time() - began)
    print(f"{SEARCHES:,} searches, {fitted / SEARCHES:.0%} with products on the page")
    for name, times in (("elapsed", sorted(wall)), ("CPU", sorted(cpu))):
        p50, p99, worst = (times[int(q * (SEARCHES - 1))] * 1000 for q in (0.5, 0.99, 1))
        print(f"search, {name}: p50 {p50:.2f} ms, p99 {p99:.2f} ms, worst {worst:.1f} ms")


if __name__ == "__main__":
    asyncio.run(main())
