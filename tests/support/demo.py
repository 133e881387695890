"""A real `trip demo` process."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

TRIP = "import sys; from orchestrator.cli import main; sys.exit(main())"


@asynccontextmanager
async def running_demo(directory, port, stop_with, code=Path(__file__).parents[2]):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", TRIP, "demo", "--port", str(port)),
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(code)},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        line = (await process.stdout.readline()).decode()
        assert line, await process.stderr.read()
        yield int(re.search(r"http://127\.0\.0\.1:(\d+)/", line)[1])
    finally:
        if process.returncode is None:
            process.send_signal(stop_with)
        _, complaints = await process.communicate()
    assert complaints == b""
