"""Reading the agent's message or task as an `Answer`."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from a2a.types import Message, Part, Task, TaskState
from google.protobuf.json_format import MessageToDict

from orchestrator.specialists import gecx
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from orchestrator.text import one_line, storable
from states.handoff import Answer, Status

LONGEST_OUTCOME = 100
UNFINISHED = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_WAITING = (TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED)
_FAILURES = {
    TaskState.TASK_STATE_FAILED: "task_failed",
    TaskState.TASK_STATE_CANCELED: "task_canceled",
    TaskState.TASK_STATE_AUTH_REQUIRED: "auth_required",
    TaskState.TASK_STATE_UNSPECIFIED: "unknown_task_state",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Memory:
    """Stored in `Session.memory`."""

    context_id: str = ""
    task_id: str = ""  # of a task that waits for the customer
    variables: dict[str, Any] = field(default_factory=dict)  # by the agent's names
    seen: list[str] = field(default_factory=list)  # digests of what that task has said

    @classmethod
    def load(cls, text: str) -> Self:
        return cls(**json.loads(text or "{}"))

    def dump(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))


def read_answer(reply: Message | Task, before: Memory, settings: RemoteAgentSettings) -> Answer:
    task = reply if isinstance(reply, Task) else None
    message = reply.status.message if isinstance(reply, Task) else reply
    state = task.status.state if task else None
    said = _Said(before.seen if task and task.id == before.task_id else ())
    for artifact in task.artifacts if task else ():
        # An artifact's parts are the chunks of one streamed text.
        said.texts.append("".join(said.read(artifact.artifact_id, artifact.parts)))
    said.texts += said.read(message.message_id, message.parts)
    texts = tuple(dict.fromkeys(storable(text) for text in said.texts if text.strip()))

    context = _context(message, *([task] if task else []))
    variables = _merged(before.variables, context.variables if context else {})
    waiting = task if task and state in _WAITING else None
    memory = Memory(
        before.context_id or reply.context_id,
        waiting.id if waiting else "",
        variables,
        said.digests if waiting else [],
    ).dump()

    mapped = {key: variables.get(name) for key, name in settings.output_variables.items()}
    stated = _status(said.result.get("status")) or _status(mapped.get("status"))
    outcome = _word(said.result.get("outcome") or mapped.get("outcome"))
    closed = context is not None and context.closed
    over = closed or (task is not None and waiting is None)

    if state in _FAILURES:  # its text is for engineers, and often an exception's
        return Answer((), Status.FAILED, _FAILURES[state], over, memory=memory)
    if stated:
        return Answer(texts, stated, outcome, over, memory=memory)
    if state == TaskState.TASK_STATE_REJECTED:
        return Answer(texts, Status.RETURN_TO_TRIAGE, outcome or "recusado", over, memory=memory)
    if not (texts or closed):
        return Answer((), Status.FAILED, "empty_reply", over, memory=memory)
    # An agent that sends the context says there whether its session is over.
    by_task = context is None and not settings.task_per_turn
    if closed or (by_task and state == TaskState.TASK_STATE_COMPLETED):
        return Answer(texts, Status.COMPLETED, outcome, over, memory=memory)
    return Answer(texts, memory=memory)


class _Said:
    """What is new in a reply: a task repeats its artifacts in every turn."""

    def __init__(self, seen: Iterable[str]) -> None:
        self._seen = set(seen)
        self.digests: list[str] = []
        self.texts: list[str] = []
        self.result: dict[str, Any] = {}

    def read(self, owner: str, parts: Iterable[Part]) -> list[str]:
        texts = []
        for index, part in enumerate(parts):
            if part.HasField("data"):
                data = MessageToDict(part.data)
                if isinstance(data, dict) and _status(data.get("status")):
                    self.result = data
                continue
            text = part.text or (f"\n{part.url}\n" if part.url.startswith("https://") else "")
            digest = hashlib.blake2s(f"{owner} {index} {text}".encode(), digest_size=6).hexdigest()
            self.digests.append(digest)
            # Google's ADK sends its model's reasoning as text, marked like this.
            thought = "adk_thought" in part.metadata and part.metadata["adk_thought"]
            if not (thought or digest in self._seen):
                texts.append(text)
        return texts


def _context(*holders: Message | Task) -> gecx.AgentContext | None:
    try:
        return gecx.read(*(MessageToDict(holder.metadata) for holder in holders))
    except gecx.BadContext as error:
        log.warning("agent context ignored", extra={"cause": str(error)})
        return gecx.AgentContext()


def _merged(old: dict[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = old | dict(new)
    return merged if not new or len(json.dumps(merged)) <= gecx.LONGEST else dict(new)


def _status(value: object) -> Status | None:
    """Capitals only: a tool's result often has a `status` of "completed" or "failed"."""
    return Status.__members__.get(value) if isinstance(value, str) else None


def _word(value: object) -> str:
    return one_line(value)[:LONGEST_OUTCOME] if isinstance(value, str) else ""
