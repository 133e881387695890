"""The time to read 100,000 products with all their facts."""

import csv
import random
import resource
import tempfile
import time
from pathlib import Path

from orchestrator.catalog.products import read_catalog

SIZE = 100_000


def row(number, rng):
    price = rng.randint(100, 999)
    return {
        "Código": number,
        "Nome": f"Passeio de escuna pelas ilhas {number}",
        "Destino": f"Cidade {number % 2_000}",
        "Tipo": rng.choice(["Barco", "Trilha", "Ingresso"]),
        "Preço": f"R$ {price},{rng.randint(0, 99):02}",
        "Preço promocional": rng.choice(["", "", "", f"R$ {price - 20},00"]),
        "Preço criança": rng.choice(["", "Grátis", f"R$ {price // 2},00 (6 a 11 anos)"]),
        "Cobrança": rng.choice(["por pessoa"] * 9 + ["por barco (até 8 pessoas)"]),
        "Descrição": f"Roteiro {number} pela baía, com paradas para banho e almoço à beira-mar.",
        "Duração": f"{rng.randint(1, 12)} horas",
        "Inclui": f"Guia, frutas e o kit {number}",
        "Não inclui": "Bebidas e taxa de embarque",
        "Idade mínima": rng.choice(["Livre", "5 anos", "12 anos"]),
        "Ponto de encontro": f"Cais de turismo, portão {number % 5_000}",
        "Horários": rng.choice(["9h e 14h", "10h30"]),
        "Dias": rng.choice(["Todos os dias", "Terça a domingo"]),
        "Idiomas": "Português e inglês",
        "Cancelamento": "Grátis até 24h antes",
        "Acessibilidade": rng.choice(["", "Acessível para cadeirantes"]),
        "O que levar": "Toalha e protetor solar",
        "Tags": "mar, família",
        "Link": f"https://shop.example/p/{number}",
        "Ativo": "Sim",
        "Custo": price // 2,
    }


def main():
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "catalog.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = csv.DictWriter(file, list(row(0, rng)))
            rows.writeheader()
            rows.writerows(row(number, rng) for number in range(SIZE))
        start = time.process_time()
        products = read_catalog(path).products
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1_000
        size = path.stat().st_size // 1_000_000
    print(f"{len(products):,} products, {size} MB: {seconds:.1f} s CPU, {peak} MB at the peak")


if __name__ == "__main__":
    main()
