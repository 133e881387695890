"""Answering a question, from the message to the finding, with a small and a large FAQ."""

import asyncio
import random
import time
from datetime import date

from orchestrator.catalog.faq_file import Entry
from orchestrator.catalog.search import LocalCatalog
from orchestrator.shopping.adviser import Adviser
from orchestrator.shopping.faq import Faq
from orchestrator.shopping.shop import Shop
from orchestrator.training.questions import read_questions
from states.effects import Understand
from states.slots import Ask
from tests.support.catalog import sample_products

QUESTIONS = 1_000
TODAY = date(2027, 1, 2)


async def main():
    rng = random.Random(1)
    texts = sorted({text for _, text in read_questions()})
    products = list(sample_products().values())
    catalog = LocalCatalog(products)
    for size in (20, 1_000):
        start = time.process_time()
        answers = (" ".join(p.description for p in rng.sample(products, 3)) for _ in range(size))
        shop = Shop(catalog, Faq(map(Entry, rng.sample(texts, size), answers)))
        print(f"an FAQ of {size:,}: indexed in {time.process_time() - start:.2f} s")
        adviser, costs = Adviser(shop.rules, shop), []
        for text in rng.sample(texts, QUESTIONS):
            request = Understand(text, (Ask.REQUEST,), shown=tuple(rng.sample(products, 4)))
            start = time.process_time()
            await adviser.understand(request, TODAY)
            costs.append(time.process_time() - start)
        p50, p99 = (sorted(costs)[int(share * QUESTIONS)] * 1000 for share in (0.5, 0.99))
        print(f"  reading and answering: p50 {p50:.1f} ms, p99 {p99:.1f} ms")


if __name__ == "__main__":
    asyncio.run(main())
