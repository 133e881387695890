"""How long a proposal takes to draw."""

import statistics
import time
from datetime import date

from orchestrator.proposals.pdf import render
from states.products import MOST_CHOSEN
from tests.support.catalog import sample_products, sample_proposal


def draw(count):
    proposal = sample_proposal(*list(sample_products())[:count])
    start = time.process_time()
    pdf = render(proposal, brand="iFriend", reference="P-1", issued=date(2027, 1, 4))
    return (time.process_time() - start) * 1000, len(pdf)


def main():
    print(f"first proposal, which loads the fonts: {draw(3)[0]:.0f} ms CPU")
    for count in (3, MOST_CHOSEN):
        times, sizes = zip(*(draw(count) for _ in range(20)), strict=True)
        print(f"{count} products: {statistics.median(times):.0f} ms CPU, {sizes[0] // 1000} KB")


if __name__ == "__main__":
    main()
