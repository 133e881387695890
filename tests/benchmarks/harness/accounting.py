"""What a process and its children have used."""

import sys
import time
from contextlib import suppress

import psutil


def _family(pid):
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def _own_seconds(process):
    if sys.platform == "linux":
        # The id that clock_getcpuclockid(3) gives. It counts nanoseconds, and /proc only 10 ms.
        return time.clock_gettime(~process.pid << 3 | 2)
    return sum(process.cpu_times()[:2])


def cpu_seconds(pid):
    """User and system time of every thread and child, living or ended."""
    total = 0
    for process in _family(pid):
        with suppress(psutil.NoSuchProcess):  # a child that has just ended
            total += sum(process.cpu_times()[2:4]) + _own_seconds(process)
    return total


def resident_bytes(pid):
    return sum(process.memory_info().rss for process in _family(pid))
