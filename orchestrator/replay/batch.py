"""Playing many fixtures, on several cores when there are enough of them to pay for it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from pathlib import Path

from orchestrator.replay.player import Player
from orchestrator.replay.remote import Target
from orchestrator.replay.results import Result

FEWEST_PER_WORKER = 100
MOST_WORKERS = 8


@contextmanager
def playing(paths: Sequence[Path], target: Target | None = None) -> Iterator[Iterator[Result]]:
    """The results as they come, in the order of `paths`."""
    count = min(os.cpu_count() or 1, MOST_WORKERS, len(paths) // FEWEST_PER_WORKER)
    if target or count < 2:
        with Player(target) as player:
            yield map(player.play, paths)
        return
    workers, pipes = [], []
    try:
        for first in range(count):
            ours, theirs = Pipe(duplex=False)
            worker = Process(target=_work, args=(paths[first::count], theirs))
            worker.start()
            theirs.close()
            workers.append(worker)
            pipes.append(ours)
        yield (pipes[index % count].recv() for index in range(len(paths)))
    finally:
        for pipe in pipes:
            with suppress(EOFError), pipe:
                while True:  # a worker whose pipe is full could not finish and tidy up
                    pipe.recv_bytes()
        for worker in workers:
            worker.join()


def _work(paths: Sequence[Path], pipe: Connection) -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError), Player() as player:
        for path in paths:
            pipe.send(player.play(path))
