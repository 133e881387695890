"""The shop's catalogue and FAQ as they stand now. A file that changes is read again."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orchestrator.catalog import Catalog
from orchestrator.catalog.sources import CatalogSettings, local_path, open_catalog, read_entries
from orchestrator.errors import SetupError
from orchestrator.shopping.faq import Faq
from orchestrator.understanding.rules import Rules

log = logging.getLogger(__name__)

RELOAD_SECONDS = 2
_Stamp = tuple[int, ...] | None


class _Watched:
    def __init__(self, path: Path, read: Callable[[], Any], keep: Callable[[Any], None]) -> None:
        self._path, self._read, self._keep = path, read, keep
        self._loaded = self._seen = self._stamp()

    def _stamp(self) -> _Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return None
        # ctime also moves on a chmod, and on a copy that keeps the file's date.
        return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size

    def has_changed(self) -> bool:
        """Once for each change, and only when it has stood still, so never half written."""
        before, self._seen = self._seen, self._stamp()
        if changed := self._loaded != self._seen == before:
            self._loaded = self._seen
        return changed

    def load(self) -> None:
        """A file that was written to during the reading waits until it stands still again."""
        data = self._read()
        if self._stamp() == self._loaded:
            self._keep(data)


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
    def read_faq() -> Faq:
        return Faq(read_entries(settings))

    def keep_catalog(catalog: Catalog) -> None:
        shop.catalog = catalog
        shop.rules.know_places(catalog.destinations)
        log.info("Reloaded", extra={"setting": "TRIP_CATALOG"})

    def keep_faq(faq: Faq) -> None:
        shop.faq = faq
        log.info("Reloaded", extra={"setting": "TRIP_FAQ"})

    # Stamped before the first reading, so that a change during it is not missed.
    watched = []
    if path := local_path(settings.catalog):
        watched.append(_Watched(path, lambda: open_catalog(settings), keep_catalog))
    if path := local_path(settings.faq):
        watched.append(_Watched(path, read_faq, keep_faq))
    shop = Shop(open_catalog(settings), read_faq(), watched)
    return shop
