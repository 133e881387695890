"""Reading the agent's reply."""

import logging
import re
from typing import Any

from orchestrator.specialists import SpecialistError
from orchestrator.text import storable
from states.handoff import Answer, ErrorCode, Status

DEFAULT_OUTCOME = "encerrado"
NO_PRODUCT = "sem_produto"
FAILED_ENDINGS = ("Error", "InfiniteLoopDetected", "TransferFailedNotConfigured")
LONGEST_OUTCOME = 100

_MARKER = re.compile(r"SessionEnded(?::(.*))?")

log = logging.getLogger(__name__)


def read_answer(reply: Any) -> Answer:
    messages = reply.get("messages") if isinstance(reply, dict) else None
    if not isinstance(messages, list) or not all(isinstance(item, dict) for item in messages):
        raise SpecialistError(ErrorCode.BAD_REPLY, "no list of messages")
    texts: list[str] = []
    outcome = failure = ""
    escalated = closed = False
    for message in messages:
        match kind := message.get("type"):
            case "Inform":
                text, marked = _split_marker(_text(message))
                texts.append(text)
                outcome = outcome or marked
            case "Inquire" | "Confirm":
                texts.append(_text(message))
            case "Escalate" | "Escalation":
                escalated = True
            case "Failure":
                escalated |= message.get("code") == "ESCALATE"
                log.warning("agent action failed", extra={"code": api_word(message.get("code"))})
            case "SessionEnded":
                closed = True
                if message.get("reason") in FAILED_ENDINGS:
                    failure = message["reason"]
            case "Error":
                failure = failure or "Error"
                log.warning("agent error", extra={"code": api_word(message.get("error"))})
            case _:
                log.warning("unknown agent message type", extra={"type": api_word(kind)})
    shown = tuple(text for text in texts if text.strip())
    if failure:
        return Answer(shown, Status.FAILED, failure, closed)
    if escalated:
        return Answer(shown, Status.ESCALATED, session_closed=closed)
    if outcome or closed:
        status = Status.RETURN_TO_TRIAGE if outcome == NO_PRODUCT else Status.COMPLETED
        return Answer(shown, status, outcome or DEFAULT_OUTCOME, closed)
    return Answer(shown)


def api_word(value: object) -> str:
    """A code from the API, for logs. Free text could quote the customer, so it is dropped."""
    return value if isinstance(value, str) and re.fullmatch(r"[A-Za-z_.]{1,100}", value) else ""


def _text(message: dict[str, Any]) -> str:
    text = message.get("message")
    return storable(text) if isinstance(text, str) else ""


def _split_marker(text: str) -> tuple[str, str]:
    """The text without its end marker, and the marker's reason if there is one."""
    before, _, last_line = text.rstrip().rpartition("\n")
    if marker := _MARKER.fullmatch(last_line.strip()):
        return before.rstrip(), (marker[1] or "").strip()[:LONGEST_OUTCOME] or DEFAULT_OUTCOME
    return text, ""
