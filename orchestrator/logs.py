"""Logs as one JSON object a line, on standard error."""

import logging
import sys
import traceback
from datetime import UTC, datetime

from pydantic_core import to_json

_STANDARD = frozenset(logging.makeLogRecord({}).__dict__) | {"message", "color_message"}


def _library_message(record: logging.LogRecord) -> str:
    """Its arguments and later lines may quote a customer. A traceback's places do not."""
    first, *rest = str(record.msg).split("\n")
    return "\n".join([first, *(line for line in rest if line.startswith('  File "'))])


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("orchestrator")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "severity": record.levelname,
            "message": record.getMessage() if ours else _library_message(record),
        }
        if ours:
            for name in record.__dict__.keys() - _STANDARD:
                line[name] = record.__dict__[name]
        else:
            line["logger"] = record.name
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text may quote a customer, so only its kind and place are logged.
            line["error"] = type(error).__name__
            line["stack"] = "".join(traceback.format_tb(error.__traceback__))
        return to_json(line, fallback=str).decode()


def log_to_stderr(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    # Libraries log addresses and payloads below WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("orchestrator").setLevel(level)
    # It warns of every batch that a repeated input rolls back.
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    logging.captureWarnings(True)
    # Our lines show none of these, and each turn writes one.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
