"""The built wheel works away from the checkout."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest
from hatchling.builders.wheel import WheelBuilder

from orchestrator.demo.page import GUIDE
from tests.support.demo import TRIP, running_demo
from tests.support.webchat import joined

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(directory), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(directory / "site")
    return directory / "site"


def python(installed, directory, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", *arguments],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_holds_the_three_packages_and_the_command(installed, tmp_path):
    code = "import orchestrator as a, states as b, prompts as c; print(*a.__path__, *b.__path__, "
    places = python(installed, tmp_path, code + "*c.__path__, sep='\\n')").splitlines()
    assert [Path(place).parent for place in places] == [installed] * 3
    (entry_points,) = installed.glob("trip_orchestrator-*.dist-info/entry_points.txt")
    assert "trip = orchestrator.cli:main" in entry_points.read_text()


def test_diagram_and_replay_work(installed, tmp_path):
    assert "collecting_case_fields" in python(installed, tmp_path, TRIP, "diagram")
    shutil.copytree(ROOT / "fixtures" / "conversations" / "m4", tmp_path / "m4")
    assert "passed" in python(installed, tmp_path, TRIP, "replay", "m4")


async def test_the_demo_runs_every_moment_and_serves_its_pages(installed, tmp_path):
    async with running_demo(tmp_path, 0, signal.SIGINT, installed) as port:
        url = f"http://127.0.0.1:{port}"
        async with httpx.AsyncClient(base_url=url, trust_env=False, follow_redirects=True) as web:
            tokens = (await web.get("/demo/guide")).json()["tokens"]
            reasons = []
            for script in GUIDE["scripts"]:
                jwt = tokens.get(script["login"])
                async with joined(url, **{"jwt": jwt} if jwt else {}) as chat:
                    assert (await chat.say(*script["messages"]))[-1]["state"] == "relaying"
                    (received,) = (await web.get(f"/demo/handoffs/{chat.id}")).json()
                    reasons.append(received["context"].splitlines()[1].split()[-1])
            for path in ("/", "/widget.js", "/console"):
                assert (await web.get(path)).status_code == 200
    assert reasons == ["produto_nao_encontrado", "pedido_humano", "tour_personalizado", "orcamento"]
