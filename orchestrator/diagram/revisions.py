"""Loading the machine of a git revision, or of the working tree."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from orchestrator.diagram import graph
from orchestrator.diagram.graph import Code, Graph
from orchestrator.errors import SetupError


def _git(root: Path, *arguments: str, failure: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    except FileNotFoundError:
        raise SetupError("--diff needs git, which is not installed") from None
    if done.returncode:
        raise SetupError(failure)
    return done.stdout


def repository() -> Path:
    failure = "--diff must be run inside the project's git repository"
    top = _git(Path.cwd(), "rev-parse", "--show-toplevel", failure=failure)
    return Path(os.fsdecode(top).rstrip("\r\n"))


def machine_in(folder: Path, name: str) -> tuple[Graph, Code]:
    """In a process of its own, because two versions of `states` cannot share one."""
    if not (folder / "states" / "machine.py").is_file():
        raise SetupError(f"{name} has no states/machine.py")
    done = subprocess.run(
        [sys.executable, "-B", "-P", graph.__file__],
        env=os.environ | {"PYTHONPATH": str(folder)},
        capture_output=True,
        check=False,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SetupError(f"the machine of {name} does not load: {cause}")
    return graph.from_json(done.stdout)


def machine_at(root: Path, revision: str) -> tuple[Graph, Code]:
    unknown = f"git knows no revision {revision!r}; in a shallow clone, fetch it first"
    verify = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = _git(root, *verify, failure=unknown).decode().strip()
    absent = f"{revision} has no states/machine.py"
    archive = _git(root, "archive", "--format=zip", commit, "states", failure=absent)
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder)
        return machine_in(Path(folder), revision)
