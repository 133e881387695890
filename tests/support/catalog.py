"""The sample catalogue, and a proposal made from it."""

from datetime import date
from functools import cache
from pathlib import Path

import orchestrator.demo
from orchestrator.catalog.products import read_catalog
from states.effects import MakeProposal
from states.slots import Slots

SAMPLES = Path(orchestrator.demo.__file__).parent / "data"


@cache
def sample_products():
    return {product.id: product for product in read_catalog(SAMPLES / "catalog.csv").products}


def sample_proposal(*ids):
    slots = Slots(
        name="Marina Duarte",
        company="Rota Azul Turismo",
        cnpj="11222333000181",
        email="reservas@example.com",
        phone="5511987654321",
        destination="Lisboa",
        extra_destinations=("Rio de Janeiro",),
        start_date=date(2027, 5, 10),
        adults=2,
        children=1,
    )
    products = tuple(sample_products()[each] for each in ids)
    return MakeProposal(slots, products, client="Família Andrade")
