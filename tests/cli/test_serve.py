"""`trip serve` as an operator runs it: real processes, signals and sockets."""

import asyncio
import json
import resource
import socket
import subprocess

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.core import M1_DIALOGUE, environ_for, simulated_org
from tests.support.journeys import MAY_NOT_HAVE_ARRIVED, RELAYED, end_reasons, forwarded, said
from tests.support.postgres import free_port, postgres_server, shared_server
from tests.support.serve import TRIP, eventually, process_environ, served
from tests.support.store import prepared
from tests.support.webchat import Closed, joined

PERSONAL = ("Ana", "viajebem", "99999", "11.222", "11222333", "Capadócia", "manhã")


@pytest.fixture
async def org(tmp_path):
    async with simulated_org() as (simulator, variables):
        yield simulator, environ_for(tmp_path, **variables)


def refusal(directory, environ, *arguments):
    """The one line with which start-up stops."""
    done = subprocess.run(
        [TRIP, "serve", *arguments],
        env=process_environ({"PORT": "0"} | environ),
        cwd=directory,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 2
    (line,) = (done.stdout + done.stderr).splitlines()
    return line


async def status_is(server, path, status):
    return (await server.get(path)).status_code == status


def resumed(server, chat):
    after = max(frame.get("offset", 0) for frame in chat.frames)
    return joined(server.url, resume=chat.resume, after=after)


async def send_only(chat, id, text):
    await chat.send_raw(json.dumps({"type": "message", "id": id, "text": text}))
    await chat.until("ack", id=id)


@pytest.mark.parametrize(
    ("environ", "arguments", "named"),
    [
        ({"TRIP_WHATSAPP_NUMBER": ""}, (), "TRIP_WHATSAPP_NUMBER"),
        ({"TRIP_CATALOG": "missing.csv"}, (), "TRIP_CATALOG"),
        ({"AGENTFORCE_TIMEOUT": "soon"}, (), "AGENTFORCE_TIMEOUT"),
        ({"PORT": "http"}, (), "PORT"),
        ({}, ("--port", "70000"), "port 70000"),
        ({}, ("--workers", "0"), "--workers"),
        ({}, ("--workers", "2"), "PostgreSQL"),
    ],
)
def test_a_bad_setting_stops_start_up_with_one_line(tmp_path, environ, arguments, named):
    assert named in refusal(tmp_path, environ_for(tmp_path, **environ), *arguments)


@pytest.mark.postgres
def test_a_bad_setting_stops_several_workers_with_one_line(tmp_path):
    url = shared_server().new_database()
    environ = environ_for(tmp_path, TRIP_DATABASE_URL=url, TRIP_RATE_LIMITS="maybe")
    assert "TRIP_RATE_LIMITS" in refusal(tmp_path, environ, "--workers", "3")


def test_a_taken_port_from_the_port_variable_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", port := free_port())):
        line = refusal(tmp_path, environ_for(tmp_path, PORT=str(port)))
    assert line == f"trip: cannot listen on 127.0.0.1 port {port}: Address already in use"


async def test_another_environments_database_is_refused_before_any_outside_call(tmp_path, org):
    simulator, environ = org
    with prepared(environ["TRIP_DATABASE_URL"], "staging"):
        assert "'staging'" in await asyncio.to_thread(refusal, tmp_path, environ)
    assert simulator.calls == []


async def test_the_flag_without_credentials_warns_and_gives_whatsapp(tmp_path):
    environ = environ_for(tmp_path, ENABLE_AGENTFORCE_HANDOFF="true")
    async with served(environ, tmp_path) as server, joined(server.url) as chat:
        assert (await chat.press("person"))[-1]["state"] == "fallback_whatsapp"
        assert server.logs()[0]["severity"] == "WARNING"
        assert "AGENTFORCE_CLIENT_SECRET" in server.logs()[0]["missing"]


async def test_a_second_server_on_one_sqlite_file_is_refused(tmp_path):
    async with served(environ_for(tmp_path), tmp_path):
        assert "PostgreSQL" in await asyncio.to_thread(refusal, tmp_path, environ_for(tmp_path))


async def test_stopping_and_starting_mid_relay_continues_the_conversation(tmp_path, org):
    simulator, environ = org
    async with served(environ, tmp_path) as server:
        async with joined(server.url) as chat:
            await chat.say(*M1_DIALOGUE)
            simulator.script("message", {"delay": 0.5})
            await send_only(chat, "x", RELAYED[0])
            assert await server.stop() == 0
            assert said(await chat.until("turn", id="x"), "specialist")
            with pytest.raises(Closed):
                await chat.receive()
        await server.start()
        async with resumed(server, chat) as chat:
            assert chat.welcome["state"] == "relaying"
            assert (await chat.say(RELAYED[1]))[-1]["state"] == "ended"
    assert forwarded(simulator) == list(RELAYED)
    assert end_reasons(simulator) == ["UserRequest"]

    (key,) = simulator.cases.records
    lines = server.logs()
    assert len(lines) == len(server.output().splitlines())
    assert {(chat.id, key)} == {
        (line["conversation"], line["external_key"]) for line in lines if line.get("external_key")
    }
    assert {line["loop"] for line in lines if line["message"] == "serving"} == {"uvloop"}
    for private in (*PERSONAL, chat.resume, environ["AGENTFORCE_CLIENT_SECRET"]):
        assert private not in json.dumps(lines, ensure_ascii=False)


@pytest.mark.parametrize("ending", ["kill -9", "a drain that runs out"])
async def test_a_call_cut_short_is_not_repeated_and_the_customer_is_told(tmp_path, org, ending):
    simulator, environ = org
    async with served(environ | {"TRIP_DRAIN_SECONDS": "0"}, tmp_path) as server:
        async with joined(server.url) as chat:
            await chat.say(*M1_DIALOGUE)
            simulator.script("message", {"hang": True})
            for text in RELAYED:
                await send_only(chat, text, text)
            await eventually(lambda: forwarded(simulator))
            server.kill() if ending == "kill -9" else await server.stop()
        await server.start()
        await eventually(lambda: end_reasons(simulator) == ["UserRequest"])
        async with resumed(server, chat) as chat:
            assert said(await chat.until("message", author="specialist")) == MAY_NOT_HAVE_ARRIVED
    assert forwarded(simulator) == list(RELAYED)


async def refuses_then_recovers(server, chat, fail, mend):
    await asyncio.to_thread(fail)
    assert [f.get("code") for f in await chat.send("message", id="x", text="oi")] == ["unavailable"]
    assert await status_is(server, "/readyz", 503) and await status_is(server, "/healthz", 200)
    await asyncio.to_thread(mend)
    await eventually(lambda: status_is(server, "/readyz", 200))
    frames = await chat.send("message", id="x", text="oi")
    assert [frame["type"] for frame in frames] == ["ack", "message", "message", "turn"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
async def test_a_disk_that_takes_no_writes_refuses_input_and_recovers_by_itself(tmp_path, org):
    simulator, environ = org
    async with served(environ, tmp_path) as server, joined(server.url) as chat:
        await chat.say(*M1_DIALOGUE)

        def limit_files_to(size):
            limits = (size, resource.RLIM_INFINITY)
            return lambda: resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

        await refuses_then_recovers(
            server, chat, limit_files_to(1), limit_files_to(resource.RLIM_INFINITY)
        )
        soft, hard = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    assert forwarded(simulator) == ["oi"]
    assert soft == hard


@pytest.mark.postgres
async def test_a_database_outage_refuses_input_and_recovers_by_itself(tmp_path, org):
    simulator, environ = org
    with postgres_server() as postgres:
        environ |= {"TRIP_DATABASE_URL": postgres.new_database()}
        async with served(environ, tmp_path) as server, joined(server.url) as chat:
            await chat.say(*M1_DIALOGUE)
            await refuses_then_recovers(server, chat, postgres.stop, postgres.start)
    assert forwarded(simulator) == ["oi"]


@pytest.mark.postgres
async def test_workers_are_replaced_add_up_their_metrics_and_stop_together(tmp_path):
    environ = environ_for(tmp_path, TRIP_DATABASE_URL=shared_server().new_database())

    async def fallbacks():
        families = text_string_to_metric_families((await server.get("/metrics")).text)
        samples = [sample for family in families for sample in family.samples]
        return [(s.labels, s.value) for s in samples if s.name == "trip_fallbacks_total"]

    async with served(environ, tmp_path, "--workers", "2") as server:
        for generation in (1, 2):
            await eventually(lambda: len(server.workers()) == 2)
            for _ in range(6):
                async with joined(server.url) as chat:
                    await chat.press("person")
            for _ in range(4):
                assert await fallbacks() == [({"cause": "flag_off"}, 6 * generation)]
            workers = server.workers()
            if generation == 1:
                for worker in workers:
                    worker.kill()
                await asyncio.to_thread(psutil.wait_procs, workers)
        assert await server.stop() == 0
        assert not any(worker.is_running() for worker in workers)


@pytest.mark.postgres
async def test_workers_stop_when_their_supervisor_is_killed(tmp_path):
    environ = environ_for(tmp_path, TRIP_DATABASE_URL=shared_server().new_database())
    async with served(environ, tmp_path, "--workers", "2") as server:
        await eventually(lambda: len(server.workers()) == 2)
        server.process.kill()
        await eventually(lambda: [line["message"] for line in server.logs()].count("draining") == 2)
