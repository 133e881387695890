"""The site's products and accounts, from files or from its API."""

from collections.abc import Collection, Sequence
from typing import Protocol

from states.handoff import Match
from states.products import Matches, Product, Query


class SiteUnavailable(Exception):
    """The site's API failed. That is never the same as "nothing found"."""


class Catalog(Protocol):
    @property
    def remote(self) -> bool:
        """Whether a search leaves the process."""

    @property
    def destinations(self) -> Collection[str]:
        """Place names as the catalogue spells them; empty when they cannot be listed."""

    async def search(self, query: Query) -> Matches: ...

    def places_in(self, words: Sequence[str]) -> tuple[str, ...]:
        """The catalogue's destinations that these words name."""

    async def resembling(self, words: str, count: int, places: Sequence[str]) -> Sequence[Product]:
        """The products that these words are likeliest to speak of. They need not fit."""

    async def in_full(self, products: Sequence[Product]) -> Sequence[Product]:
        """These products as they stand now, less any that is no longer sold."""

    async def aclose(self) -> None: ...


class Accounts(Protocol):
    """Read-only look-ups."""

    @property
    def remote(self) -> bool:
        """Whether a look-up leaves the process."""

    async def by_email(self, email: str) -> Match: ...

    async def by_cnpj(self, cnpj: str) -> Match: ...

    async def aclose(self) -> None: ...
