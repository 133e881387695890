import pytest

from tests.support.core import environ_for, running_core, simulated_org
from tests.support.model_servers import model_server
from tests.support.operator import trip  # noqa: F401
from tests.support.postgres import BOTH_DATABASES, free_port, new_database

# ruff: noqa: F811


def with_status(ran, status):
    return [line.split(None, 1)[1] for line in ran.out.splitlines() if line.startswith(status)]


@pytest.mark.parametrize("kind", BOTH_DATABASES)
async def test_a_sound_setup_passes_beside_its_server_and_leaves_no_session(trip, tmp_path, kind):
    async with simulated_org() as (simulator, org):
        environ = environ_for(tmp_path, TRIP_DATABASE_URL=new_database(kind, tmp_path)) | org
        async with running_core(environ):
            ran = await trip(environ, "doctor")
    passed = " ".join(line.split()[0] for line in with_status(ran, "ok"))
    assert passed == (
        "settings database catalogue accounts token session variable message close describe"
    )
    assert ran.code == 0
    assert not any(session.open for session in simulator.sessions.values())


async def test_it_creates_no_database(trip, tmp_path):
    assert (await trip(environ_for(tmp_path), "doctor")).code == 0
    assert list(tmp_path.iterdir()) == []
    ran = await trip(environ_for(tmp_path / "absent"), "doctor")
    assert with_status(ran, "FAIL") == [f"database   Cannot write to {tmp_path / 'absent'}"]


async def test_every_bad_setting_is_named_and_a_misspelt_one_is_noticed(trip):
    bad = {
        "TRIP_RETENTION_DAYS": "0",
        "TRIP_PUBLIC_URL": "ftp://x",
        "AGENTFORCE_TIMEOUT": "soon",
        "TRIP_RATE_LIMITS": "talvez",
        "PORT": "http",
    }
    ran = await trip(bad | {"TRIP_WHATSAP_NUMBER": "5511900000000"}, "doctor")
    named = {line.split()[1].rstrip(":") for line in with_status(ran, "FAIL")}
    assert (ran.code, named) == (1, {*bad, "TRIP_WHATSAPP_NUMBER", "TRIP_CATALOG"})
    assert "Is it TRIP_WHATSAPP_NUMBER?" in ran.out


@pytest.mark.parametrize(
    ("name", "sound", "risky"),
    [
        ("AGENTFORCE_CHANNELS", "SSE, webchat", "sse,web-chat"),
        ("TRIP_JWT_SECRET", "k" * 32, "k" * 31),
        ("TRIP_CONSOLE_TOKEN", "k" * 32, "admin"),
    ],
)
async def test_a_valid_but_risky_setting_is_pointed_out(trip, tmp_path, name, sound, risky):
    for value in (sound, risky):
        ran = await trip(environ_for(tmp_path, **{name: value}), "doctor")
        warned = any(name in line for line in with_status(ran, "warn"))
        assert (ran.code, warned) == (0, value == risky)


async def test_one_failure_stops_no_other_check_and_no_secret_is_printed(trip, tmp_path):
    async with simulated_org() as (simulator, org):
        secret = org["AGENTFORCE_CLIENT_SECRET"]
        simulator.script("token", {"status": 400, "body": f"invalid_client {secret}"})
        environ = environ_for(tmp_path) | org
        environ["TRIP_DATABASE_URL"] = f"postgresql://trip:hunter22@127.0.0.1:{free_port()}/trip"
        environ["TRIP_CATALOG"] = f"http://127.0.0.1:{free_port()}/search?key=hunter33"
        environ["TRIP_ACCOUNTS"] = "absent.csv"
        ran = await trip(environ, "doctor")
    failed = [line.split()[0] for line in with_status(ran, "FAIL")]
    assert (ran.code, failed) == (1, ["database", "catalogue", "accounts", "token"])
    assert "Fix: Copy AGENTFORCE_CLIENT_ID" in ran.out
    assert not any(text in ran.out + ran.err for text in (secret, "hunter"))


@pytest.mark.parametrize(
    ("text", "status", "seen"),
    [
        ("Pergunta;Resposta\nAceita Pix?;Sim.\n", "ok", "1 read"),
        (
            "Pergunta;Resposta\nAceita Pix?;Sim.\nE boleto?;\n",
            "warn",
            "line 3: the answer is empty",
        ),
        ("Pergunta;Resposta\n", "warn", "0 read"),
        ("Pergunta;Resposta\nAceita Pix?;\n", "FAIL", "most rows are bad"),
        ("Nome;Destino\nBarco;Paraty\n", "FAIL", "TRIP_FAQ"),
        (None, "FAIL", "No such file"),
    ],
)
async def test_the_faq_is_read_as_the_server_reads_it(trip, tmp_path, text, status, seen):
    if text:
        (tmp_path / "faq.csv").write_text(text)
    ran = await trip(environ_for(tmp_path, TRIP_FAQ=str(tmp_path / "faq.csv")), "doctor")
    (line,) = (each for each in with_status(ran, status) if each.startswith("faq"))
    assert seen in line
    assert ran.code == (status == "FAIL")


async def test_the_flag_without_credentials_fails(trip, tmp_path):
    ran = await trip(environ_for(tmp_path, ENABLE_AGENTFORCE_HANDOFF="true"), "doctor")
    assert (ran.code, "AGENTFORCE_CLIENT_SECRET" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("status", "text", "code", "seen"),
    [
        (200, '{"intent": "search", "values": []}', 0, "ok    model"),
        (200, "Olá!", 0, "not in Trip's format"),
        (401, "", 1, "Fix: Set a valid key"),
    ],
)
async def test_the_model_is_called_once(trip, tmp_path, status, text, code, seen):
    async with model_server() as server:
        server.status, server.text = status, text
        environ = environ_for(tmp_path, TRIP_MODEL="openai/small", TRIP_MODEL_API_BASE=server.url)
        ran = await trip(environ, "doctor")
    assert (ran.code, len(server.requests)) == (code, 1)
    assert seen in ran.out
