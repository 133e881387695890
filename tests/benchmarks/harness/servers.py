"""The processes of a run, all on loopback: the stand-in, Trip and the peers."""

import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from orchestrator.store.database import Database
from tests.benchmarks.harness.accounting import cpu_seconds, resident_bytes
from tests.benchmarks.harness.customers import new_crowd
from tests.support.serve import TRIP, Served, process_environ

ROOT = Path(__file__).parents[3]
# Databases go here too: the system's temporary folder may be in memory, where a flush is free.
HOME = ROOT / ".bench"
SAMPLES = ROOT / "orchestrator/demo/data"
NO_TELEMETRY = {
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "DO_NOT_TRACK": "1",
}


def installed(peer):
    """The Python of the peer's own environment, which is made on first use."""
    requirements = ROOT / f"tests/benchmarks/peers/{peer}.txt"
    python, stamp = HOME / peer / "bin/python", HOME / peer / "installed.txt"
    if not (stamp.exists() and stamp.read_text() == requirements.read_text()):
        print(f"installing {peer} in .bench/{peer}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", HOME / peer], check=True)
        pip = [python, "-m", "pip", "install"]
        if uv := shutil.which("uv"):
            pip = [uv, "pip", "install", "--compile-bytecode", "--python", python]
        subprocess.run([*pip, "--quiet", "--requirement", requirements], check=True)
        shutil.copy(requirements, stamp)
    return python


class Server(Served):
    """Any command that serves on the port that stands for "{port}"."""

    def __init__(self, command, environ, directory):
        super().__init__(environ, directory)
        self._command = [str(part).replace("{port}", str(self.port)) for part in command]

    def _spawn(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                env=process_environ(self.environ),
                cwd=self._directory,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def cpu(self):
        return cpu_seconds(self.process.pid)

    def memory(self):
        return resident_bytes(self.process.pid)

    async def pragmas(self):
        """`journal_mode` and `synchronous`, as one of the server's own connections has them."""
        return (await self.get("/pragmas")).json()


class Trip(Server):
    async def pragmas(self):
        """`synchronous` belongs to a connection, so this one is opened by the server's code."""
        database = Database(self.environ["TRIP_DATABASE_URL"])
        try:
            with database.engine.connect() as connection:
                query = "SELECT * FROM pragma_journal_mode, pragma_synchronous"
                return list(connection.exec_driver_sql(query).one())
        finally:
            database.close()


class Bench:
    """Starts servers around one stand-in, and ends them when the run ends."""

    def __init__(self, stack, directory, crowd):
        self._stack, self._directory, self.crowd = stack, directory, crowd
        self.stand_in = None

    def _folder(self):
        return tempfile.mkdtemp(dir=self._directory)

    async def _start(self, server):
        self._stack.callback(server.kill)
        await server.start()
        return server

    async def module(self, python, name, *arguments):
        command = [python, "-m", f"tests.benchmarks.{name}", *arguments]
        environ = NO_TELEMETRY | {"PYTHONPATH": str(ROOT)}
        return await self._start(Server(command, environ, self._folder()))

    async def peer(self, peer, mode):
        python = installed(peer)
        return await self.module(python, f"peers.{peer}", mode, "{port}", self.stand_in.url)

    async def trip(self, *arguments, program=(TRIP,), **settings):
        """`trip serve` with its defaults, logs and metrics included, but for the rate limits."""
        folder = self._folder()
        environ = {
            "TRIP_DATABASE_URL": f"sqlite:///{folder}/trip.db",
            "TRIP_WHATSAPP_NUMBER": "5511999990000",
            "TRIP_CATALOG": str(SAMPLES / "catalog.csv"),
            "TRIP_ACCOUNTS": str(SAMPLES / "accounts.csv"),
            "TRIP_RATE_LIMITS": "false",
            "ENABLE_AGENTFORCE_HANDOFF": "true",
            "AGENTFORCE_MY_DOMAIN_URL": self.stand_in.url,
            "AGENTFORCE_AGENT_ID": "0Xx000000000001",
            "AGENTFORCE_CLIENT_ID": "benchmark",
            "AGENTFORCE_CLIENT_SECRET": "benchmark",
        }
        command = [*program, "serve", "--port", "{port}", *arguments]
        return await self._start(Trip(command, environ | settings, folder))

    async def relayed(self):
        """How many customers' messages have reached the stand-in."""
        return (await self.stand_in.get("/relayed")).json()


@asynccontextmanager
async def new_bench(parent=HOME):
    parent.mkdir(exist_ok=True)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if most == resource.RLIM_INFINITY else most
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
    async with AsyncExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="run-", dir=parent))
        bench = Bench(stack, directory, await stack.enter_async_context(new_crowd()))
        bench.stand_in = await bench.module(sys.executable, "harness.stand_in", "{port}")
        yield bench
