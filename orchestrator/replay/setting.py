"""A fixture's settings, catalogue, FAQ and accounts. Nothing comes from the user's environment."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from orchestrator.catalog.accounts import LAYOUT as ACCOUNT_COLUMNS
from orchestrator.catalog.accounts import LocalAccounts, read_accounts
from orchestrator.catalog.faq_file import LAYOUT as FAQ_COLUMNS
from orchestrator.catalog.faq_file import Entry, parse_entry, read_faq
from orchestrator.catalog.products import LAYOUT as PRODUCT_COLUMNS
from orchestrator.catalog.products import parse_product, read_catalog
from orchestrator.catalog.search import LocalCatalog
from orchestrator.catalog.tables import BadFile, Layout, Problem, columns
from orchestrator.replay.files import FixtureFile, Key, Mistake
from orchestrator.replay.format import suggestion
from orchestrator.settings import HandoffSettings, Settings
from orchestrator.shopping.faq import Faq
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from states.products import Product

T = TypeVar("T")

_GROUPS = (Settings, HandoffSettings, AgentforceSettings, ChatwootSettings, RemoteAgentSettings)
_VARIABLES = [str(field.alias) for group in _GROUPS for field in group.model_fields.values()]
_INSTEAD = {
    "TRIP_CATALOG": "use `catalog:`",
    "TRIP_FAQ": "use `faq:`",
    "TRIP_ACCOUNTS": "use `accounts:`",
    "TRIP_MODEL": "use `model: true`",
    "TRIP_DATABASE_URL": "a replay has a database of its own",
}
_LEAD_OUTSIDE = {
    name
    for name in _VARIABLES
    if name.endswith(("_URL", "_CARD", "_GOOGLE", "_KEY_FILE")) and name != "TRIP_PUBLIC_URL"
}
_SAMPLES = files("orchestrator.demo") / "data"


class Site(NamedTuple):
    products: Mapping[str, Product]
    catalog: LocalCatalog
    accounts: LocalAccounts | None
    faq: Faq


def with_settings(
    environ: Mapping[str, str], settings: Mapping[str, Any], file: FixtureFile, where: Key
) -> dict[str, str]:
    changed = dict(environ)
    for name, value in settings.items():
        if name in _INSTEAD:
            raise Mistake((*where, name), f"{name} cannot be set here; {_INSTEAD[name]}")
        if name not in _VARIABLES:
            hint = suggestion(name, sorted(_VARIABLES))
            raise Mistake((*where, name), f"a replay has no setting `{name}`; {hint}")
        if value is None:
            changed[name] = ""
        elif name in _LEAD_OUTSIDE:
            raise Mistake(
                (*where, name), f"a replay calls only its stand-ins; {name} may be `null`"
            )
        elif name == "AGENTFORCE_FIELD_MAP":
            changed[name] = str(file.path.parent / str(value))
        elif isinstance(value, dict):
            changed[name] = json.dumps(value)
        else:
            changed[name] = ",".join(map(str, value)) if isinstance(value, list) else value
    return changed


def site_of(file: FixtureFile) -> Site:
    fixture, folder = file.fixture, file.path.parent
    products, catalog = _catalog(_source("catalog", fixture.catalog, folder))
    accounts = _accounts(_source("accounts", fixture.accounts, folder))
    return Site(products, catalog, accounts, _faq(_source("faq", fixture.faq, folder)))


_Source = str | tuple[Path, int] | None  # rows as JSON, or a file and when it changed


def _source(name: str, given: Any, folder: Path) -> _Source:
    if given in (None, "none"):
        return None
    if isinstance(given, list):
        return json.dumps(given)
    if not isinstance(given, str):
        raise Mistake((name,), f"`{name}` is `sample`, `none`, a file, or a list of rows")
    path = Path(str(_SAMPLES / f"{name}.csv")) if given == "sample" else folder / given
    if not path.is_file():
        raise Mistake((name,), f"there is no file {path}; use `sample`, `none`, a file or rows")
    return path, path.stat().st_mtime_ns


@lru_cache(16)
def _catalog(source: _Source) -> tuple[dict[str, Product], LocalCatalog]:
    def read(path: Path) -> tuple[list[Product], list[Problem]]:
        file = read_catalog(path)
        return file.products, file.problems

    if isinstance(source, tuple):
        products = _from_file("catalog", source[0], read)
    else:
        rows = _from_rows("catalog", PRODUCT_COLUMNS, source or "[]", parse_product)
        products = list(filter(None, rows))
    return {product.id: product for product in products}, LocalCatalog(products)


@lru_cache(16)
def _faq(source: _Source) -> Faq:
    def read(path: Path) -> tuple[list[Entry], list[Problem]]:
        file = read_faq(path)
        return file.entries, file.problems

    if isinstance(source, tuple):
        return Faq(_from_file("faq", source[0], read))
    return Faq(filter(None, _from_rows("faq", FAQ_COLUMNS, source or "[]", parse_entry)))


@lru_cache(16)
def _accounts(source: _Source) -> LocalAccounts | None:
    if source is None:
        return None
    if isinstance(source, tuple):
        return _from_file("accounts", source[0], read_accounts)
    accounts = LocalAccounts()
    _from_rows("accounts", ACCOUNT_COLUMNS, source, accounts.add)
    return accounts


def _from_file(name: str, path: Path, read: Callable[[Path], tuple[T, list[Problem]]]) -> T:
    try:
        content, problems = read(path)
    except BadFile as error:
        raise Mistake((name,), f"{path}: {error}") from None
    if problems:
        raise Mistake((name,), f"{path}: {problems[0]}")
    return content


def _from_rows(
    name: str, layout: Layout, rows: str, read: Callable[[dict[str, Any]], T]
) -> list[T]:
    items = []
    for index, row in enumerate(json.loads(rows)):
        try:
            if not isinstance(row, dict):
                raise ValueError("it must be a mapping such as `{id: A1, ...}`")
            known = columns(layout, tuple(row)).values()
            if unknown := next((key for key in row if key not in known), None):
                raise ValueError(f"unknown key `{unknown}`; {suggestion(unknown, layout.headers)}")
            items.append(read(row))
        except (ValueError, BadFile) as error:
            raise Mistake((name, index), f"bad row: {error}") from None
    return items
