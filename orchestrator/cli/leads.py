"""`trip leads`: list, show, export or push."""

import argparse
import asyncio
import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from orchestrator.cli.stored import setting, stored_database
from orchestrator.clock import LOCAL_ZONE, Clock
from orchestrator.environment import Environ, read_environ
from orchestrator.errors import SetupError
from orchestrator.leads import printing
from orchestrator.leads.book import EVERY_LEAD, LeadBook, LeadFilter, StoredLead
from orchestrator.leads.export import as_csv, as_json
from orchestrator.settings import HandoffSettings
from orchestrator.text import one_line

_LISTED = 50
_FORMATS = {"csv": as_csv, "json": as_json}


def _day(text: str) -> date:
    for form in ("%Y-%m-%d", "%d/%m/%Y", "%d/%m/%y"):
        try:
            return datetime.strptime(text, form).replace(tzinfo=LOCAL_ZONE).date()
        except ValueError:
            continue
    raise argparse.ArgumentTypeError(f"{text!r} is not a day such as 31/01/2027 or 2027-01-31")


def _positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 up")
    return int(text)


def _add_filters(parser: argparse.ArgumentParser) -> None:
    # Without defaults, so that a filter counts before the action's name as well as after it.
    add = parser.add_argument_group("filters", argument_default=argparse.SUPPRESS).add_argument
    add("--outcome", action="append", help="such as failed or abandoned; may be repeated")
    add("--unrecovered", action="store_true", help="not finished by a specialist, and not pushed")
    add("--since", type=_day, metavar="DAY", help="created on or after this day")
    add("--until", type=_day, metavar="DAY", help="created on or before this day")
    add("--reference", "--key", action="append", help="a WhatsApp reference, or a lead's key")


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    listing = actions.add_parser("list", help="list leads, newest first (the default)")
    show = actions.add_parser("show", help="show a lead in full, or look up a WhatsApp reference")
    export = actions.add_parser("export", help="write CSV for Excel, or JSON")
    push = actions.add_parser("push", help="create or update the leads' Cases in Salesforce")
    for filtered in (parser, listing, export, push):
        _add_filters(filtered)
    for paged in (parser, listing):
        hint = f"how many to list; {_LISTED} unless told"
        paged.add_argument("--limit", type=_positive, default=argparse.SUPPRESS, help=hint)
    show.add_argument("name", nargs="+", metavar="REFERENCE", help="or a lead's key")
    export.add_argument("file", nargs="?", type=Path, metavar="FILE", help="else standard output")
    export.add_argument("--format", choices=_FORMATS, help="csv, unless FILE ends in .json")
    push.add_argument("keys", nargs="*", metavar="KEY", help="or choose by filter")
    push.add_argument("--dry-run", action="store_true", help="only say what would be pushed")
    push.add_argument(
        "--force", action="store_true", help="push a KEY that is a partner's, or still chatting"
    )


def run(args: argparse.Namespace) -> int:
    environ, given = read_environ(), vars(args)
    outcomes = [name.strip() for names in given.get("outcome", ()) for name in names.split(",")]
    wanted = LeadFilter(
        outcomes=tuple(dict.fromkeys((*outcomes, *map(str.lower, outcomes)))),
        since=given.get("since"),
        until=given.get("until"),
        references=(*given.get("reference", ()), *given.get("keys", ())),
        unrecovered=given.get("unrecovered", False),
    )
    idle_after = timedelta(minutes=HandoffSettings.load(environ).idle_minutes)
    with stored_database(environ) as database:
        book = LeadBook(database, Clock(), idle_after)
        match args.action:
            case "show":
                return _show(book, " ".join(args.name))
            case "export":
                return _export(book, wanted, args.file, args.format)
            case "push":
                return asyncio.run(_push(book, wanted, environ, args))
        return _list(book, wanted, given.get("limit", _LISTED))


def _list(book: LeadBook, wanted: LeadFilter, limit: int) -> int:
    leads = book.page(wanted, limit)
    if leads:
        print(*printing.table(leads), sep="\n")
        total = book.count(wanted) if len(leads) == limit else len(leads)
        more = "; --limit shows more" if total > len(leads) else ""
        print(f"\n{len(leads)} of {total} lead{'' if total == 1 else 's'}{more}")
    elif len(wanted.references) == 1 and not book.count(LeadFilter(references=wanted.references)):
        return _show(book, wanted.references[0])
    elif stored := book.outcomes():
        tally = ", ".join(f"{count} {outcome}" for outcome, count in stored.items())
        print(one_line(f"No lead matches. Stored: {tally}"))
    else:
        print("No leads yet.")
    return 0


def _show(book: LeadBook, reference: str) -> int:
    blocks = [printing.lead(lead) for lead in book.each(LeadFilter(references=(reference,)))]
    if found := book.conversation(reference):
        blocks = [printing.conversation(found), *(blocks or [["It has no lead."]])]
    if not blocks:
        print(f"trip: no lead or conversation is called {reference!r}", file=sys.stderr)
        return 1
    print("\n\n".join("\n".join(lines) for lines in blocks))
    return 0


def _export(book: LeadBook, wanted: LeadFilter, path: Path | None, form: str | None) -> int:
    suffix = path.suffix.lower().lstrip(".") if path else ""
    if not form and suffix not in ("", "txt", *_FORMATS):
        raise SetupError(f"{path}: name it .csv or .json, or give --format")
    pieces = _FORMATS.get(form or suffix, as_csv)(book.each(wanted))
    if path is None:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
        return 0
    try:
        # It holds personal data, so only its owner may read it.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.writelines(pieces)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    print(f"Wrote {path}")
    return 0


async def _push(
    book: LeadBook, wanted: LeadFilter, environ: Environ, args: argparse.Namespace
) -> int:
    # Imported here: only a push needs the HTTP client.
    from orchestrator.leads.push import push_leads, reason_to_hold
    from orchestrator.specialists.agentforce.settings import AgentforceSettings

    named = wanted.references
    if wanted == EVERY_LEAD:
        raise SetupError("name the leads to push: give keys, or a filter such as --unrecovered")
    if args.force and not named:
        raise SetupError("--force needs the leads' keys")
    for name in named:
        if not book.count(LeadFilter(references=(name,))):
            raise SetupError(f"no lead is called {name!r}; nothing was pushed")
    if not (named or wanted.outcomes):
        wanted = replace(wanted, unrecovered=True)
    allow_whitelabel = HandoffSettings.load(environ).allow_whitelabel
    counts: Counter[str] = Counter()

    def report(key: str, verdict: str, detail: str = "") -> None:
        counts[verdict] += 1
        print(one_line(f"{key}: {verdict}{detail and ': '}{detail}"))

    def chosen() -> Iterator[StoredLead]:
        for lead in book.each(wanted):
            hold = None if args.force else reason_to_hold(lead, allow_whitelabel=allow_whitelabel)
            if hold:
                report(lead.key, "skipped", f"{hold}; to push it, give its key and --force")
            elif not named and lead.pushed_at and not lead.unrecovered:
                report(lead.key, "skipped", "pushed before; to push it again, give its key")
            elif args.dry_run:
                report(lead.key, "would be pushed")
            else:
                yield lead

    if args.dry_run:
        list(chosen())
    else:
        settings, brand = AgentforceSettings.load(environ), setting(environ, "brand")
        async for key, result in push_leads(book, chosen(), settings, brand):
            if result.success:
                report(key, "created" if result.created else "updated", f"Case {result.case_id}")
            else:
                report(key, "failed", result.error)
    print(
        ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "No lead matches."
    )
    return 1 if counts["failed"] or (named and counts["skipped"]) else 0
