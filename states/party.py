"""Whom a price is worked out for."""

from dataclasses import dataclass

from states.slots import Slots


@dataclass(frozen=True, slots=True)
class Share:
    """Those of the party who take one product."""

    product: str  # its id
    adults: int
    children: int

    @property
    def size(self) -> int:
        return self.adults + self.children


@dataclass(frozen=True, slots=True)
class Party:
    adults: int = 0
    children: int = 0
    split: bool = True  # False for "4 pessoas", who are priced as adults
    ages: tuple[int, ...] = ()  # of the children, as far as they were said
    apart: tuple[Share, ...] = ()  # the products that not everybody takes

    def taking(self, product: str) -> "Party":
        for share in self.apart:
            if share.product == product and share.size < self.size:
                return Party(share.adults, share.children, self.split, self.ages)
        return self

    @property
    def size(self) -> int:
        return self.adults + self.children

    @property
    def each_age(self) -> tuple[int | None, ...]:
        """One for each child. With more ages than children, it is unclear who goes."""
        known = self.ages if len(self.ages) <= self.children else ()
        return (*known, *[None] * (self.children - len(known)))


def party_of(
    slots: Slots, ages: tuple[int, ...] = (), apart: tuple[Share, ...] = ()
) -> Party | None:
    if not (size := slots.travellers):
        return None
    if slots.children is not None and slots.children <= size:
        return Party(size - slots.children, slots.children, ages=ages, apart=apart)
    return Party(size, split=slots.adults == size, ages=ages, apart=apart)
