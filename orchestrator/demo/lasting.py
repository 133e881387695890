"""A simulator whose sessions outlive a restart of the demo, as a real org's would."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.requests import Request

from orchestrator.demo.agentforce import Kind, Reply, SimulatedSession, Simulator
from orchestrator.demo.agentforce.simulator import Work
from orchestrator.errors import SetupError

_SESSION = TypeAdapter(SimulatedSession)


class LastingSimulator(Simulator):
    """Each change appends the session to a file. Its last line there wins."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        try:
            path.touch()
            lines = path.read_bytes().splitlines()
        except OSError as error:
            raise SetupError(f"cannot keep the demo's data in {path}: {error.strerror}") from None
        for line in lines:
            with suppress(ValidationError):  # a line cut short by a crash
                self.restore(_SESSION.validate_json(line))

    async def perform(
        self, kind: Kind, request: Request, work: Work, reply: Reply
    ) -> tuple[int, Any]:
        status, content = await super().perform(kind, request, work, reply)
        if kind in ("start", "message", "end"):
            session = self.sessions[request.path_params.get("session") or content["sessionId"]]
            with self._path.open("ab") as file:
                file.write(b"\n" + _SESSION.dump_json(session, exclude={"busy"}))
        return status, content
