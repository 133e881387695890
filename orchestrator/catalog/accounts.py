"""The site's users and agencies, from a file."""

import re
from collections.abc import Iterable
from pathlib import Path

from stdnum.br import cnpj as cnpj_rules
from stdnum.br import cpf

from orchestrator.catalog.tables import (
    Layout,
    Problem,
    Row,
    code_text,
    columns,
    identifier,
    read_table,
    was_rounded,
)
from states.handoff import Match, Presence

_OF = "( (d[oa] )?(conta|cliente|usuario|agencia|empresa))?"
LAYOUT = Layout(
    headers={
        "id": ("id", f"(id|cod|codigo){_OF}|(account|user) id"),
        "email": (f"e ?mail{_OF}", "e ?mail .*|endereco de e ?mail"),
        "cnpj": (f"cnpj{_OF}", ".*cnpj.*"),
    },
    required=(("id",), ("email", "cnpj")),
)
_BLANK = re.compile(r"[-–—]*|n/?[ad]|null|n[ãa]o (tem|possui|informado)", re.IGNORECASE)
_NEW = Match(Presence.NEW)


class LocalAccounts:
    """Rows are mappings with `id`, and `email` or `cnpj`. A bad one raises ValueError."""

    remote = False

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._emails: dict[str, Match] = {}
        self._cnpjs: dict[str, Match] = {}
        for row in rows:
            self.add(row)

    @property
    def size(self) -> int:
        return len(self._emails) + len(self._cnpjs)

    def add(self, row: Row) -> None:
        """Keep what is valid in the row before raising. Causes hold no personal data."""
        headers = columns(LAYOUT, tuple(row))
        cells = {name: code_text(row[header]) for name, header in headers.items()}
        match = Match(Presence.EXISTING, identifier(cells.get("id")))
        cells = {name: text for name, text in cells.items() if not _BLANK.fullmatch(text)}
        email = cells.get("email", "").lower()
        cnpj = cnpj_rules.compact(cells.get("cnpj", "").removesuffix(".0"))
        if not (email or cnpj):
            raise ValueError("there is neither an e-mail nor a CNPJ")
        causes = []
        if email.count("@") == 1 and " " not in email and "." in email.partition("@")[2]:
            _remember(self._emails, email, match)
        elif email:
            causes.append("the e-mail is not one address")
        # Spreadsheets drop leading zeros; the check digits confirm the repair.
        if cnpj and cnpj_rules.is_valid(cnpj.zfill(14)):
            _remember(self._cnpjs, cnpj.zfill(14), match)
        elif was_rounded(cells.get("cnpj", "")):
            causes.append("the CNPJ was rounded by a spreadsheet; format the column as text")
        elif cnpj and not cpf.is_valid(cnpj):  # a "CPF/CNPJ" column holds both
            causes.append("the CNPJ is not valid")
        if causes:
            raise ValueError(" and ".join(causes))

    async def by_email(self, email: str) -> Match:
        return self._emails.get(email.strip().lower(), _NEW)

    async def by_cnpj(self, cnpj: str) -> Match:
        return self._cnpjs.get(cnpj_rules.compact(cnpj), _NEW)

    async def aclose(self) -> None:
        pass


def _remember(known: dict[str, Match], key: str, match: Match) -> None:
    if known.setdefault(key, match) != match:
        known[key] = Match(Presence.EXISTING)  # shared by several accounts: no id is guessed


def read_accounts(path: Path) -> tuple[LocalAccounts, list[Problem]]:
    table = read_table(path, LAYOUT)
    accounts = LocalAccounts()
    for number, row in table.rows:
        try:
            accounts.add(row)
        except ValueError as error:
            table.report(number, error)
    return accounts, sorted(table.problems)
