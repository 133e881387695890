"""What the judge knows of a shop: its FAQ, and the figures that it has on file."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from decimal import Decimal
from pathlib import Path

from orchestrator.catalog.faq_file import read_faq
from orchestrator.catalog.products import read_catalog
from orchestrator.catalog.tables import BadFile
from orchestrator.errors import SetupError
from orchestrator.evaluation.shoppers.figures import figures
from orchestrator.evaluation.shoppers.file import Shopper
from orchestrator.text import one_line
from states.products import Product


@dataclass(frozen=True, slots=True)
class Shop:
    settings: Mapping[str, str]  # that make Trip open its files
    answers: Mapping[str, str]  # by question, each on one line
    figures: frozenset[Decimal]

    def check(self, shoppers: Iterable[Shopper]) -> None:
        """A shopper whose entry is not in the FAQ could not be judged."""
        for shopper in shoppers:
            if shopper.expect.faq and one_line(shopper.expect.faq) not in self.answers:
                where = "the FAQ lacks" if self.answers else "--faq must name the file with"
                raise SetupError(f"{shopper.id}: {where} the question {shopper.expect.faq!r}")


def read_shop(catalog: Path, faq: Path | None) -> Shop:
    try:
        products = read_catalog(catalog).products
    except BadFile as error:
        raise SetupError(f"{catalog}: {error}") from None
    try:
        entries = read_faq(faq).entries if faq else []
    except BadFile as error:
        raise SetupError(f"{faq}: {error}") from None
    answers = {one_line(entry.question): one_line(entry.answer) for entry in entries}
    texts = [*map(_for_customers, products), *answers, *answers.values()]
    settings = {"TRIP_CATALOG": str(catalog)} | ({"TRIP_FAQ": str(faq)} if faq else {})
    return Shop(settings, answers, frozenset(each for text in texts for each in figures(text)))


def _for_customers(product: Product) -> str:
    """Without ids and internal columns, whose numbers would excuse a wrong figure."""
    words = (product.name, product.destination, product.type, product.description)
    amounts = (product.price, product.full_price, product.child_price, product.group_size)
    cells = (*words, *amounts, *astuple(product.facts))
    return " ".join(str(cell) for cell in cells if cell is not None)
