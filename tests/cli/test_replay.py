import asyncio
import json
import socket
from xml.etree import ElementTree

import pytest

from orchestrator.cli import main
from orchestrator.clock import Clock
from tests.support.core import environ_for, simulated_org
from tests.support.replay import DOCS_FIXTURE, IN_A_RELAY, written
from tests.support.webchat import SECRET, served

FAILING = 'steps:\n  - say: "<script>[red]Oi\\e[2J"\n    expect: {state: ended}'


@pytest.fixture
def folder(tmp_path):
    written(tmp_path, DOCS_FIXTURE, "a_passing.yaml")
    written(tmp_path, FAILING, "b_failing.yml")
    written(tmp_path, "steps:\n  - sya: Oi", "c_invalid.yaml")
    return tmp_path


def test_a_passing_run_says_so_in_one_line(folder, capsys):
    assert main(["replay", str(folder / "a_passing.yaml")]) == 0
    out, err = capsys.readouterr()
    assert (out.partition(" in ")[0], out.count("\n"), err) == ("1 passed", 1, "")


def test_a_difference_exits_1_and_the_others_still_run(folder, capsys):
    assert main(["replay", str(folder)]) == 1
    out = capsys.readouterr().out
    assert "b_failing.yml:3: state differs\n  - expected: ended\n  + got:      discovering" in out
    assert "c_invalid.yaml:2: unknown key `sya`" in out
    assert "1 failed, 1 invalid, 1 passed" in out
    assert r"<script>[red]Oi\x1b[2J" in out


def test_junit_tells_failures_from_mistakes(folder):
    main(["replay", str(folder), "--junit", str(folder / "out" / "junit.xml")])
    (suite,) = ElementTree.parse(folder / "out" / "junit.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[part.tag for part in case] for case in suite] == [[], ["failure"], ["error"]]


def test_the_html_report_stands_alone_and_keeps_text_as_text(folder):
    main(["replay", str(folder), "--html", str(folder / "report.html")])
    page = (folder / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "Sales_Case_Payload" in page
    assert not [tag for tag in ("<script", "<link", "<img", 'href="http') if tag in page]


def test_coverage_names_what_is_missed_and_fails(folder, capsys):
    assert main(["replay", str(folder / "a_passing.yaml"), "--coverage"]) == 1
    out = capsys.readouterr().out
    assert "missed: relaying/customer_wrote/wants_to_leave/ended" in out
    assert "missed: relaying/customer_wrote/otherwise/relaying" not in out


def test_the_schema_can_be_printed(capsys):
    assert main(["replay", "--schema"]) == 0
    assert json.loads(capsys.readouterr().out)["required"] == ["steps"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name a fixture"),
        (["nowhere"], "no such file"),
        (["."], "holds no .yaml"),
        ([".", "--url", "localhost"], "--url"),
    ],
)
def test_a_bad_command_exits_2(arguments, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["replay", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_a_server_that_is_down_is_named(folder, capsys):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        assert main(["replay", str(folder / "b_failing.yml"), "--url", url]) == 2
    assert "cannot connect" in capsys.readouterr().err


@pytest.fixture
async def against_a_server(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TRIP_JWT_SECRET", SECRET)
    async with simulated_org() as (_, variables):
        environ = environ_for(tmp_path, TRIP_JWT_SECRET=SECRET, **variables)
        async with served(environ, clock=Clock()) as (_, url):

            async def replay(text):
                arguments = ["replay", str(written(tmp_path, text)), "--url", url]
                return await asyncio.to_thread(main, arguments), capsys.readouterr().out

            yield replay


async def test_a_running_server_is_played_through_its_websocket(against_a_server):
    code, out = await against_a_server("""
    steps:
      - say: Tem show de tango em Buenos Aires?
        connection: drop
      - connection: resume
        expect: {cards: BUE-01}
      - resend: last
        expect: {authors: []}
      - attach: foto.png
      - login: {sub: "1", name: Marina Duarte, email: marina@example.com}
      - press: Falar com um especialista
        expect: {state: identifying_account, asks: phone}
      - together: [21 98888-7777, Em julho]
        expect: {state: relaying, authors: [trip, specialist, specialist]}
    """)
    assert (code, out.partition(" in ")[0]) == (0, "1 passed")


async def test_a_difference_on_a_running_server_fails(against_a_server):
    code, out = await against_a_server(FAILING)
    assert (code, "fixture.yaml:3: state differs" in out) == (1, True)


async def test_it_says_what_it_cannot_do_there(against_a_server, monkeypatch):
    code, out = await against_a_server(IN_A_RELAY + "    expect: {calls: []}\n  - wait: 1 h")
    assert (code, "1 passed in part" in out) == (0, True)
    assert "fixture.yaml:5: not visible from outside, so not checked: calls" in out
    assert "fixture.yaml:6: cannot do `wait` on a running server" in out
    monkeypatch.delenv("TRIP_JWT_SECRET")
    _, out = await against_a_server(IN_A_RELAY)
    assert "fixture.yaml:1: a login needs the server's TRIP_JWT_SECRET" in out
    assert "1 skipped" in out
