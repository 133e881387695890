"""Several worker processes on one socket, each replaced when it dies.

uvicorn's own supervisor cannot run our `Server`, which drains turns before it closes sockets.
"""

import logging
import multiprocessing
import signal
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from prometheus_client.multiprocess import mark_process_dead

log = logging.getLogger(__name__)

_CHECK_SECONDS = 0.5  # also the pause between tries, while workers cannot start
_EXIT_SECONDS = 10  # beyond the drain


def supervise(
    work: Callable[[], None], count: int, listener: socket.socket, drain_seconds: float
) -> None:
    """Return after SIGTERM or SIGINT, once every worker has stopped."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())

    def start() -> BaseProcess:
        # Forked, so that the workers share the loaded libraries and a replacement starts at once.
        worker = multiprocessing.get_context("fork").Process(target=work)
        worker.start()
        return worker

    workers = [start() for _ in range(count)]
    while not stopping.is_set():
        for place, worker in enumerate(workers):
            if worker.exitcode is not None:
                log.error("a worker died", extra={"pid": worker.pid, "status": worker.exitcode})
                mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
                workers[place] = start()
        time.sleep(_CHECK_SECONDS)

    listener.close()
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + drain_seconds + _EXIT_SECONDS
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()
