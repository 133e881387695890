"""A real `trip serve` process on loopback."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.support.postgres import free_port

TRIP = Path(sys.executable).with_name("trip")
_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG")
_OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "NO_GCE_CHECK": "true"}


def process_environ(environ):
    """The given settings, and none from the developer's shell."""
    return (
        {name: os.environ[name] for name in _INHERITED if name in os.environ} | _OFFLINE | environ
    )


async def eventually(condition, seconds=60):
    """Poll a plain or async function until it gives something true, and return that."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.02)


class Served:
    """It keeps its port across restarts, and adds to one log in `directory`."""

    def __init__(self, environ, directory, *arguments):
        self.environ, self._directory, self._arguments = environ, Path(directory), arguments
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.ws_url = f"ws://127.0.0.1:{self.port}/ws"
        self._log = self._directory / f"serve-{self.port}.log"
        self.process = None

    async def start(self):
        """Return once it is ready."""
        self._spawn()
        await eventually(self._is_ready)

    def _spawn(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [TRIP, "serve", "--port", str(self.port), *self._arguments],
                env=process_environ(self.environ),
                cwd=self._directory,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    async def _is_ready(self):
        assert self.process.poll() is None, self.output()
        with suppress(OSError):
            _, probe = await asyncio.open_connection("127.0.0.1", self.port)
            probe.close()
            with suppress(httpx.TransportError):
                return (await self.get("/readyz")).is_success

    async def get(self, path):
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            return await client.get(self.url + path)

    async def stop(self):
        """SIGTERM, then its exit status."""
        self.process.terminate()
        return await asyncio.to_thread(self.process.wait, 60)

    def kill(self):
        """`kill -9`, with its workers."""
        if self.process and self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def workers(self):
        """The living worker processes that have said that they are ready."""
        ready = {line["pid"] for line in self.logs() if line["message"] == "serving"}
        children = psutil.Process(self.process.pid).children()
        with suppress(psutil.NoSuchProcess):
            return [c for c in children if c.pid in ready and c.status() != psutil.STATUS_ZOMBIE]
        return []

    def output(self):
        return self._log.read_text()

    def logs(self):
        lines = self.output().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]


@asynccontextmanager
async def served(environ, directory, *arguments):
    server = Served(environ, directory, *arguments)
    try:
        await server.start()
        yield server
    finally:
        server.kill()
