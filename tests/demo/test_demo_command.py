import json
import os
import signal
import socket

import httpx
from websockets.asyncio.client import connect

from orchestrator.cli import main
from orchestrator.demo.assembly import demo_environ
from orchestrator.demo.page import GUIDE
from orchestrator.specialists.agentforce.fields import FIELDS
from tests.support.core import M1_DIALOGUE
from tests.support.demo import running_demo


async def converse(port, texts, resume=None):
    """The welcome, and the last turn."""
    async with connect(f"ws://127.0.0.1:{port}/ws", proxy=None) as chat:
        await chat.send(json.dumps({"type": "hello"} | ({"resume": resume} if resume else {})))
        welcome = json.loads(await chat.recv())
        for text in texts:
            await chat.send(
                json.dumps({"type": "message", "id": os.urandom(8).hex(), "text": text})
            )
            while (frame := json.loads(await chat.recv()))["type"] != "turn":
                assert frame["type"] != "error", frame
    return welcome, frame


async def test_a_relay_goes_on_after_a_crash_and_production_settings_are_ignored(tmp_path):
    (tmp_path / ".env").write_text(
        "TRIP_DATABASE_URL=sqlite:///real.db\nTRIP_SPECIALIST=a2a\nAGENTFORCE_CHANNELS=none\n"
    )
    async with running_demo(tmp_path, 0, signal.SIGKILL) as port:
        welcome, turn = await converse(port, [*M1_DIALOGUE, "De manhã"])
        assert turn["state"] == "relaying"

    async with (
        running_demo(tmp_path, port, signal.SIGINT),
        httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):
        other, _ = await converse(port, M1_DIALOGUE)
        _, turn = await converse(port, ["Sim"], welcome["resume"])
        assert turn["state"] == "ended"
        (ended,) = (await client.get(f"/demo/handoffs/{welcome['conversation']}")).json()
        (going,) = (await client.get(f"/demo/handoffs/{other['conversation']}")).json()
        assert (ended["open"], going["open"]) == (False, True)
        assert ended["payload"]["records"][0]["Destino__c"] == "Capadócia"
        assert (await client.get("/", headers={"Host": "example.com"})).status_code == 400
    assert [path.name for path in tmp_path.glob("*.db")] == [f"trip-demo-{port}.db"]
    assert (tmp_path / f"trip-demo-{port}.specialist.jsonl").stat().st_size


def test_only_harmless_settings_pass(tmp_path):
    passing = {"TRIP_MODEL": "m", "GEMINI_API_KEY": "k", "TRIP_RATE_LIMITS": "false"}
    real = ("TRIP_CATALOG", "TRIP_JWKS_URL", "TRIP_ESCALATION", "AGENTFORCE_CLIENT_SECRET")
    environ = demo_environ(passing | dict.fromkeys(real, "real"), tmp_path / "demo.db")
    assert passing.items() <= environ.items()
    assert "real" not in environ.values()


def test_the_page_has_a_label_for_every_case_field():
    assert set(GUIDE["labels"]) == {field.name for field in FIELDS}


def test_a_port_in_use_is_one_line(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("orchestrator.cli.demo.log_to_stderr", lambda level: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["demo", "--port", str(port)]) == 2
    assert capsys.readouterr().err == (
        f"trip: cannot listen on 127.0.0.1 port {port}: Address already in use\n"
    )
    assert list(tmp_path.iterdir()) == []
