"""The simulated org, as a replay scripts and reads it."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from starlette.requests import Request

from orchestrator.demo.agentforce import Kind, Reply, Simulator
from orchestrator.demo.agentforce.simulator import Work
from orchestrator.replay.files import Key
from orchestrator.replay.format import Step
from orchestrator.replay.loop import skip
from orchestrator.replay.outside import Outside
from orchestrator.replay.results import Call


class ReplayOrg(Simulator):
    """A slow or hung reply moves the clocks on, so that nobody waits for it."""

    timeout = 0.0  # the client's

    def __init__(self, outside: Outside) -> None:
        super().__init__(outside.clock)
        self._outside = outside
        self._places: list[int] = []  # of each call, among the step's other calls

    def begin(self, step: Step) -> None:
        self.calls.clear()
        self._places.clear()
        self.script("token", *step.agentforce.token)
        self.script("start", *step.agentforce.start)
        self.script("end", *step.agentforce.end)
        self.script("message", *step.specialist)

    def unused_keys(self) -> list[Key]:
        return [("specialist",) if k == "message" else ("agentforce", k) for k in self.unused]

    def add_calls_to(self, calls: list[Call]) -> None:
        for place, call in reversed(list(zip(self._places, self.calls, strict=True))):
            status = {200: None, None: "unanswered"}.get(call.status, call.status)
            words = (call.kind, call.headers.get("x-session-end-reason"), status)
            text = call.body["message"]["text"] if call.kind == "message" else ""
            calls.insert(place, Call(" ".join(map(str, filter(None, words))), asdict(call), text))

    @property
    def latest_case(self) -> dict[str, Any] | None:
        return next((session.case for session in reversed(self.sessions.values())), None)

    def arrived(self, kind: Kind, request: Request) -> None:
        self._places.append(len(self._outside.seen.calls))
        if self._outside.crashes_during(kind):
            request.state.crashing = True
            self.script_next(kind, Reply(hang=True))

    async def perform(
        self, kind: Kind, request: Request, work: Work, reply: Reply
    ) -> tuple[int, Any]:
        if reply.delay >= self.timeout:
            reply = reply.model_copy(update={"delay": 0, "hang": True})
        seconds = self.timeout if reply.hang else reply.delay
        if seconds and not hasattr(request.state, "crashing"):
            self._outside.clock.advance(timedelta(seconds=seconds))
            if reply.hang:
                skip(seconds)
            reply = reply.model_copy(update={"delay": 0})
        return await super().perform(kind, request, work, reply)
