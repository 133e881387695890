"""Score the reader on single messages: requests for a person, small talk, places and plan edits.

python -m tests.understanding.score_phrases fixtures/held_out/phrases.jsonl

It reads with the model that TRIP_MODEL names, if any.
"""

import asyncio
import json
import sys
from collections import Counter
from pathlib import Path

from orchestrator.app import pick_completer
from orchestrator.catalog.words import split
from orchestrator.environment import read_environ
from orchestrator.understanding.model.reader import ModelReader
from states.effects import Understand
from states.products import Product
from states.reading import Intent
from states.slots import Ask, Slots
from tests.support.rules import RULES, TODAY

CARDS = (
    Product("torre", "Torre Eiffel com acesso ao topo", "Paris"),
    Product("sena", "Cruzeiro pelo rio Sena", "Paris"),
    Product("louvre", "Museu do Louvre sem fila", "Paris"),
    Product("versalhes", "Palácio de Versalhes: bate-volta", "Paris"),
)
CHOSEN = CARDS[1:3]


def request_of(row):
    if row["kind"] != "plan":
        return Understand(row["text"], (Ask(row.get("ask", "request")),))
    known = Slots(destination="Paris")
    return Understand(row["text"], (Ask.PRODUCTS,), known, CARDS, CHOSEN, plan_listed=row["listed"])


def outcome(row, reading):
    found = reading.values
    match row["kind"]:
        case "person" | "no_person":
            return "seen" if reading.intent is Intent.PERSON else "not seen"
        case "small_talk":
            taken = found.name or found.company or found.destination or found.product
            return "taken as a value" if taken else "left alone"
        case "place" if found.destination is None:
            return "asked again"
        case "place":
            return "right" if split(found.destination) in map(split, row["place"]) else "wrong"
    before = {product.id for product in CHOSEN}
    dropped = reading.intent in (Intent.CANCEL, Intent.RESTART)
    after = set() if dropped else before - set(reading.remove) | set(reading.add)
    if after == before - set(row["remove"]) | set(row["add"]):
        return "right"
    return "left unchanged" if after == before else "wrong"


async def main(path):
    completer = pick_completer(read_environ())
    reader = ModelReader(RULES, completer) if completer else RULES
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    sizes, outcomes = Counter(row["kind"] for row in rows), Counter()
    for row in rows:
        outcomes[row["kind"], outcome(row, await reader.understand(request_of(row), TODAY))] += 1
    for (kind, name), count in sorted(outcomes.items()):
        print(f"{kind}: {name}: {count} of {sizes[kind]} ({count / sizes[kind]:.1%})")
    if completer:
        await completer.aclose()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
