"""`trip doctor`."""

import argparse
import asyncio
import logging
import re
from collections import Counter
from urllib.parse import unquote

from orchestrator.cli.checkup import Status, check_all
from orchestrator.environment import Environ, read_environ
from orchestrator.text import one_line

_SECRET_NAMES = ("SECRET", "TOKEN", "KEY", "PASSWORD", "CLIENT_ID")
_SHORTEST_SECRET = 6  # hiding anything shorter would garble ordinary words


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It calls the configured model once, and opens test sessions with the agent."


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(handlers=[logging.NullHandler()])  # each check says what it found
    counts = asyncio.run(_report(read_environ()))
    print(f"\n{counts[Status.FAILED]} failed, {counts[Status.WARNING]} to look at")
    return 1 if counts[Status.FAILED] else 0


def _secrets(environ: Environ) -> list[str]:
    """An outside service's error may quote what it was sent."""
    values = [value.strip() for name, value in environ.items() if name.endswith(_SECRET_NAMES)]
    for value in environ.values():
        in_urls = re.findall(r"://[^/:@\s]*:(\S+)@", value)
        in_urls += re.findall(r"(?i)[?&][\w-]*(?:key|token|secret|password)=([^&\s]+)", value)
        values += (*in_urls, *map(unquote, in_urls))
    return sorted((v for v in values if len(v) >= _SHORTEST_SECRET), key=len, reverse=True)


async def _report(environ: Environ) -> Counter[Status]:
    counts: Counter[Status] = Counter()
    secrets = _secrets(environ)

    def shown(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "***")
        return one_line(text)

    async for check in check_all(environ):
        counts[check.status] += 1
        print(f"{check.status:5} {check.name:10} {shown(check.seen)}", flush=True)
        if check.fix:
            print(f"{'':16} Fix: {shown(check.fix)}")
    return counts
