"""What the catalogue and the FAQ have for a customer's question."""

from dataclasses import dataclass
from enum import StrEnum, auto

from states.products import Product


class Basis(StrEnum):
    FACTS = auto()  # a product's cells answer it
    FAQ = auto()
    WHICH_PRODUCT = auto()  # it is about a product, and it is unclear which
    WHICH_ENTRY = auto()  # some of the FAQ's entries may answer it
    NOTHING = auto()


@dataclass(frozen=True, slots=True)
class Finding:
    basis: Basis = Basis.NOTHING
    lines: tuple[str, ...] = ()  # for the customer; with NOTHING, what little is known
    choices: tuple[str, ...] = ()  # the FAQ's questions, or the products' names
    about: tuple[Product, ...] = ()
    question: str = ""  # about a product, so that "e o segundo?" can ask it again
    in_part: bool = False  # another question of the message is left open

    @property
    def answers(self) -> bool:
        return self.basis in (Basis.FACTS, Basis.FAQ)
