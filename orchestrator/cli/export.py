"""`trip export`: a stored conversation as an anonymised fixture."""

import argparse
import sys

from orchestrator.cli.stored import stored_database
from orchestrator.environment import read_environ
from orchestrator.errors import SetupError
from orchestrator.leads.book import spellings
from orchestrator.replay.export import fixture_text
from states.handoff import conversation_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "conversation", metavar="CONVERSATION", help="its id, WhatsApp reference or External_ID__c"
    )


def run(args: argparse.Namespace) -> int:
    given = args.conversation.strip()
    with stored_database(read_environ()) as database:
        names = spellings(given)
        for conversation_id in (*names, *map(conversation_of, names)):
            try:
                text = fixture_text(database, conversation_id)
            except LookupError:
                continue
            sys.stdout.buffer.write(text.encode())  # a fixture is UTF-8, whatever the terminal is
            return 0
    raise SetupError(f"there is no conversation {given!r} in this database")
