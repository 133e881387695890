"""Opening the catalogue and the accounts that the settings name."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from orchestrator.catalog import Accounts, Catalog
from orchestrator.catalog.accounts import read_accounts
from orchestrator.catalog.faq_file import Entry, read_faq
from orchestrator.catalog.products import read_catalog
from orchestrator.catalog.remote import RemoteAccounts, RemoteCatalog
from orchestrator.catalog.search import LocalCatalog
from orchestrator.catalog.tables import BadFile, Problem
from orchestrator.environment import SettingsGroup, check_secure_url
from orchestrator.errors import SetupError

logger = logging.getLogger(__name__)

_MOST_LOGGED = 50


def _is_url(source: str) -> bool:
    return "://" in source


def local_path(source: str | None) -> Path | None:
    return Path(source).expanduser() if source and not _is_url(source) else None


def _check_source(source: str) -> str:
    if _is_url(source):
        check_secure_url(source)
    return source


Source = Annotated[str, AfterValidator(_check_source)]


class CatalogSettings(SettingsGroup):
    catalog: Source = Field(
        alias="TRIP_CATALOG",
        description="The products: a CSV, xlsx or JSON file, or a search endpoint's URL.",
    )
    faq: str | None = Field(
        None,
        alias="TRIP_FAQ",
        description="The site's questions and answers: a CSV, xlsx or JSON file.",
    )
    accounts: Source | None = Field(
        None,
        alias="TRIP_ACCOUNTS",
        description="Where accounts are looked up: a file, or a look-up endpoint's URL.",
    )
    token: SecretStr | None = Field(
        None, alias="TRIP_SITE_TOKEN", description="The bearer token sent to the site's API."
    )
    timeout: float = Field(
        5,
        alias="TRIP_SITE_TIMEOUT_SECONDS",
        gt=0,
        le=120,
        description="How long a search or look-up on the site's API may take.",
    )

    @property
    def bearer(self) -> str | None:
        return self.token.get_secret_value() if self.token else None


def open_catalog(settings: CatalogSettings) -> Catalog:
    if _is_url(settings.catalog):
        return RemoteCatalog(settings.catalog, settings.bearer, settings.timeout)
    try:
        file = read_catalog(Path(settings.catalog).expanduser())
        _report("TRIP_CATALOG", file.problems, kept=len(file.products))
    except BadFile as error:
        raise SetupError(f"TRIP_CATALOG: {settings.catalog}: {error}") from None
    if file.ignored_columns:
        logger.warning("Catalogue columns ignored", extra={"columns": file.ignored_columns})
    if file.ignored_sheets:
        logger.warning("Catalogue sheets ignored", extra={"sheets": file.ignored_sheets})
    return LocalCatalog(file.products)


def read_entries(settings: CatalogSettings) -> list[Entry]:
    if settings.faq is None:
        return []
    try:
        file = read_faq(Path(settings.faq).expanduser())
        _report("TRIP_FAQ", file.problems, kept=len(file.entries))
    except BadFile as error:
        raise SetupError(f"TRIP_FAQ: {settings.faq}: {error}") from None
    return file.entries


def open_accounts(settings: CatalogSettings) -> Accounts | None:
    if settings.accounts is None:
        return None
    if _is_url(settings.accounts):
        return RemoteAccounts(settings.accounts, settings.bearer, settings.timeout)
    try:
        accounts, problems = read_accounts(Path(settings.accounts).expanduser())
        _report("TRIP_ACCOUNTS", problems, kept=accounts.size)
    except BadFile as error:
        raise SetupError(f"TRIP_ACCOUNTS: {settings.accounts}: {error}") from None
    return accounts


def _report(setting: str, problems: Sequence[Problem], kept: int) -> None:
    """One bad row must not take the chat down, but a mostly bad file is the wrong file."""
    if len(problems) > kept:
        raise BadFile(f"most rows are bad ({len(problems)}); the first is {problems[0]}")
    for problem in problems[:_MOST_LOGGED]:
        facts = {"setting": setting, problem.unit: problem.number, "cause": problem.cause}
        facts |= {"sheet": problem.sheet} if problem.sheet else {}
        logger.warning("Bad row", extra=facts)
    if len(problems) > _MOST_LOGGED:
        logger.warning("More bad rows", extra={"setting": setting, "total": len(problems)})
