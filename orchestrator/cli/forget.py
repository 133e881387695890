"""`trip forget`."""

import argparse
import asyncio
import sys
from collections.abc import Sequence

from sqlalchemy import exc

from orchestrator.cli.stored import stored_database
from orchestrator.clock import Clock
from orchestrator.environment import Environ, read_environ
from orchestrator.errors import SetupError
from orchestrator.privacy.erasure import rewrite_file
from orchestrator.privacy.forgetting import close_sessions, forget
from orchestrator.privacy.search import find_person
from orchestrator.privacy.traces import traces_of
from orchestrator.store.database import Database, cause_of
from orchestrator.text import one_line
from states.effects import CloseSession

_OUT_OF_REACH = (
    "Trip cannot reach Salesforce or another specialist's system, WhatsApp, the model's provider, "
    "the site's accounts, exported files or backups: erase the person there too."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "who",
        nargs="+",  # a phone typed without quotes is several words
        metavar="WHO",
        help="one e-mail, phone, CNPJ, login subject or conversation id",
    )
    parser.add_argument("--dry-run", action="store_true", help="only say what would be erased")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask, even at a terminal")


def run(args: argparse.Namespace) -> int:
    who, environ = one_line(" ".join(args.who)), read_environ()
    if not who or (len(args.who) > 1 and "@" in who):
        raise SetupError("give one e-mail, phone, CNPJ, login subject or conversation id")
    with stored_database(environ) as database:
        with database.engine.connect() as connection:
            found = find_person(connection, who)
        for id, why in found.theirs.items():
            print(one_line(f"Conversation {id}: {why}"))
        for id, why in found.doubtful.items():
            print(one_line(f"Kept {id}: it {why}. If it is theirs too: trip forget {id}"))
        if not found.theirs:
            print(_nothing_found(who))
        if args.dry_run:
            print("Nothing was erased: this is a dry run.")
            return 0
        if found.theirs:
            if not (args.yes or _confirmed()):
                print("Nothing was erased.")
                return 1
            _erase(database, list(found.theirs), environ)
        # Also when nothing is found, so that running the command again finishes a blocked erasure.
        if not database.is_postgres and (obstacle := _scrub(database)):
            print(f"trip: erased bytes may remain in the file: {obstacle}", file=sys.stderr)
            return 1
    return 0


def _nothing_found(who: str) -> str:
    kind = traces_of(who)[0].kind
    if kind != "login":
        return f"No conversation holds that {kind}."
    return (
        "No conversation has that id or login. It is not an e-mail, a CNPJ or a phone with its "
        "area code, and names are not searched."
    )


def _confirmed() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return True
    try:
        return (
            input("Erase them, with their leads, for good? [y/N] ").lower().startswith(("y", "s"))
        )
    except EOFError:
        return False


def _erase(database: Database, ids: Sequence[str], environ: Environ) -> None:
    removed, closes = forget(database, ids, Clock().now().timestamp())
    print("Erased rows: " + ", ".join(f"{count} {name}" for name, count in removed.items()))
    if closes:
        closed = asyncio.run(_close(database, closes, environ))
        rest = "" if closed == len(closes) else "; the server will close the rest"
        print(f"Closed {closed} of {len(closes)} open sessions with a specialist{rest}")
    print(_OUT_OF_REACH)


async def _close(database: Database, closes: Sequence[CloseSession], environ: Environ) -> int:
    from orchestrator.app import pick_specialists  # slow to import, and seldom needed

    try:
        specialists = pick_specialists(environ, Clock())
    except SetupError:
        return 0
    try:
        return await close_sessions(database, closes, specialists)
    finally:
        for specialist in specialists.values():
            await specialist.aclose()


def _scrub(database: Database) -> str | None:
    """What prevented it, if anything."""
    try:
        done = rewrite_file(database)
    except exc.DBAPIError as error:
        return f"{cause_of(error)}; mend that and run the command again"
    return None if done else "another program is reading it; run the command again"
