"""Logs as one JSON object a line, on standard error."""

import logging
import sys
import traceback
from datetime import UTC, datetime

from pydantic_core import to_json

_STANDARD = frozenset(logging.makeLogRecord({}).__dict__) | {"message", "color_message"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "severity": record.levelname,
            "message": record.getMessage(),
        }
        for name in record.__dict__.keys() - _STANDARD:
            line[name] = record.__dict__[name]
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
