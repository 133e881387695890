"""The shop's catalogue and FAQ as they stand now. A file that changes is read again."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.catalog import Catalog
from orchestrator.catalog.sources import CatalogSettings, local_path, open_catalog, read_entries
from orchestrator.errors import SetupError
from orchestrator.shopping.faq import Faq
from orchestrator.understanding.rules import Rules

log = logging.getLogger(__name__)

RELOAD_SECONDS = 2
_Stamp = tuple[int, int, int] | None


class _Watched:
    def __init__(self, path: Path, load: Callable[[], None]) -> None:
        self._path, self.load = path, load
        self._loaded = self._seen = self._stamp()

    def _stamp(self) -> _Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def has_changed(self) -> bool:
        """Once for each change, and only when it has stood still, so never half written."""
        before, self._seen = self._seen, self._stamp()
        if changed := self._loaded != self._seen == before:
            self._loaded = self._seen
        return changed


@dataclass
class Shop:
    catalog: Catalog
    faq: Faq = field(default_factory=Faq)
    rules: Rules = field(init=False)  # they know the catalogue's places
    watched: list[_Watched] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rules = Rules(self.catalog.destinations)

    async def reload(self) -> None:
        for file in self.watched:
            if file.has_changed():
                try:
                    await asyncio.to_thread(file.load)
                except SetupError as error:
                    log.error(
                        "A changed file is bad; its old data stays", extra={"cause": str(error)}
                    )


def open_shop(settings: CatalogSettings) -> Shop:
    def load_catalog() -> None:
        shop.catalog = open_catalog(settings)
        shop.rules.know_places(shop.catalog.destinations)
        log.info("Reloaded", extra={"setting": "TRIP_CATALOG"})

    def load_faq() -> None:
        shop.faq = Faq(read_entries(settings))
        log.info("Reloaded", extra={"setting": "TRIP_FAQ"})

    # Stamped before the first reading, so that a change during it is not missed.
    files = ((local_path(settings.catalog), load_catalog), (local_path(settings.faq), load_faq))
    watched = [_Watched(path, load) for path, load in files if path]
    shop = Shop(open_catalog(settings), Faq(read_entries(settings)), watched)
    return shop
