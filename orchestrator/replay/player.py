"""Playing fixtures, for `trip replay` and for pytest."""

import asyncio
import logging
import time
import traceback
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from orchestrator.errors import SetupError
from orchestrator.replay.checks import differences
from orchestrator.replay.customer import Diverged
from orchestrator.replay.files import FixtureFile, Key, Mistake, read_fixture
from orchestrator.replay.format import Step
from orchestrator.replay.local import LocalPlay
from orchestrator.replay.loop import SkippingLoop
from orchestrator.replay.outside import PlantedBug
from orchestrator.replay.remote import RemotePlay, Target
from orchestrator.replay.results import PlayedStep, Problem, Result
from orchestrator.replay.stage import open_stage


class _Bugs(logging.Handler):
    """Trip apologises for its own bugs and goes on. A replay must not pass over one."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        if record.levelno >= logging.ERROR and error and not isinstance(error, PlantedBug):
            self.found.append("".join(traceback.format_exception(error)))


class Player:
    """A context manager with an event loop of its own, so use it outside `async` code.

    With a `target` it plays against that running server.
    """

    def __init__(self, target: Target | None = None) -> None:
        self._target = target
        self._loop = asyncio.Runner(loop_factory=SkippingLoop)
        self._stack = AsyncExitStack()
        self._bugs = _Bugs()

    def __enter__(self) -> Self:
        if self._target is None:
            self._stage = self._loop.run(self._stack.enter_async_context(open_stage()))
        return self

    def __exit__(self, *_: object) -> None:
        with self._loop:
            self._loop.run(self._stack.aclose())

    def play(self, path: Path) -> Result:
        result, started = Result(path), time.perf_counter()
        file, logger = None, logging.getLogger("orchestrator")
        logger.addHandler(self._bugs)
        try:
            file = read_fixture(path)
            result.title = file.fixture.title
            self._loop.run(self._play(file, result))
        except Mistake as mistake:
            line = file.line_of(mistake.where) if file else mistake.where
            assert isinstance(line, int)
            result.verdict, result.problems = "invalid", [Problem(line, str(mistake))]
        else:
            result.verdict = (
                "failed" if result.problems else "partial" if result.left_out else "passed"
            )
        finally:
            logger.removeHandler(self._bugs)
        result.seconds = time.perf_counter() - started
        return result

    async def _play(self, file: FixtureFile, result: Result) -> None:
        play: LocalPlay | RemotePlay
        steps = file.fixture.steps
        if self._target:
            play = RemotePlay(self._target, file)
            steps, result.left_out = play.possible_steps()
        else:
            play = LocalPlay(self._stage, file)
        if not steps:
            return
        where: Key = ()
        self._bugs.found.clear()
        try:
            async with play.opened():
                for index, step in enumerate(steps):
                    where = ("steps", index)
                    await self._play_step(play, file, step, where, result)
                    if result.problems:
                        return
        except Diverged as diverged:
            result.problems.append(Problem(file.line_of((*where, diverged.key)), str(diverged)))
        except (Mistake, SetupError):
            raise
        except Exception:  # the other fixtures still deserve their run
            message = f"the replay hit a bug:\n{traceback.format_exc()}"
            result.problems.append(Problem(file.line_of(where), message))

    async def _play_step(
        self,
        play: LocalPlay | RemotePlay,
        file: FixtureFile,
        step: Step,
        where: Key,
        result: Result,
    ) -> None:
        seen, line = await play.perform(step, where), file.line_of(where)
        result.steps.append(PlayedStep(line, _label(step), seen))
        problems = result.problems
        problems += (Problem(line, f"Trip hit a bug:\n{bug}") for bug in self._bugs.found)
        names = step.expect.model_fields_set - play.cannot_see
        for key, *difference in differences(step.expect, seen, names):
            problems.append(Problem(file.line_of((*where, "expect", *key)), *difference))
        for key in play.unused(step):
            message = f"`{' '.join(map(str, key))}` had no effect: Trip made no such call here"
            problems.append(Problem(file.line_of((*where, *key)), message))
        problems.sort(key=lambda problem: problem.line)


def _label(step: Step) -> str:
    """What happened besides the messages, which speak for themselves."""
    action = step.action
    parts = [f"{action} {getattr(step, action)}" if action in _WITH_VALUE else action]
    parts += (f"{fault} fails" for fault in step.fail)
    if step.crash_during:
        parts.append(f"crash during {step.crash_during}")
    if step.connection and action != "connection":
        parts.append("connection drop")
    return ", ".join(parts)


_WITH_VALUE = ("wait", "restart", "stored_state", "connection")
