import json
import random

import jsonschema
import pytest
import yaml

from orchestrator.replay.files import Mistake, find_fixtures, read_fixture
from orchestrator.replay.format import Expect, Fixture, Step, json_schema
from tests.support.replay import CONVERSATIONS, DOCS, DOCS_FIXTURE, ROOT, written

OI = "steps:\n  - say: Oi\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "empty"),
        ("- say: Oi", 1, "must be a mapping"),
        ("title: x", 1, "`steps` is missing"),
        ("title: x\nstep:\n  - say: Oi", 2, "did you mean `steps`?"),
        ("steps:\n  - sya: Oi", 2, "did you mean `say`?"),
        ("steps:\n  - Oi", 2, "must be a mapping"),
        ("steps:\n  - say:", 2, "does nothing"),
        ("steps:\n  - say: {a: b}", 2, "must be text"),
        ("steps:\n  - say: Nome: Ana", 2, "quote text"),
        ('steps:\n  - say: "Oi\n  - say: Tchau\n', 2, "close brackets and quotes"),
        (OI + "\t- say: Oi", 3, "spaces"),
        (OI + "    say: Tchau", 3, "already on line 2"),
        (OI + "    wait: 1 min", 2, "start a new one with `- wait:`"),
        (OI + "    state: ended", 3, "indent it under `expect:`"),
        (OI + "    expect:\n      fail: catalog", 4, "beside `expect:`"),
        (OI + "    expect:\n      stat: ended", 4, "did you mean `state`?"),
        (OI + "    expect:\n      state: relay", 4, "did you mean `relaying`?"),
        (OI + "    expect:\n      asks:\n        - name\n        - emial", 6, "`email`?"),
        (OI + "    expect:\n      slots:\n        destino: Roma", 5, "`destination`?"),
        (OI + "    expect:\n      text:", 4, "no value"),
        (OI + "    expect:\n      lead: {momento: M1}", 4, "`moment`?"),
        (OI + "    specialist:\n      - {hangs: true}", 4, "`hang`?"),
        (OI + "    specialist: {status: abc}", 3, "integer"),
        (OI + "    fail: catalogue", 3, "`catalog`?"),
        (OI + "    understood:\n      values: {nome: Ana}", 4, "`name`?"),
        (OI + "    search: {fits: LIS-1}", 3, "the catalogue has no `LIS-1`"),
        (OI + "  - press: {action: add, valeu: X}", 3, "`value`?"),
        (OI + "  - wait: 30", 3, "a number and a unit"),
        (OI + "  - restart: clean\n    settings: {AGENTFORCE_TIMEOUT: x}", 4, "AGENTFORCE_TIMEOUT"),
        (OI + "today: amanhã", 3, "write a date"),
        (OI + "origin: parceiro", 3, "not an origin"),
        (OI + "caller: {summary: x}", 3, "channel: a2a"),
        (OI + "catalog: missing.csv", 3, "there is no file"),
        (OI + "catalog:\n  - {id: A, name: B, destination: C}\n  - {id: D}", 5, "bad row"),
        (OI + "catalog:\n  - {id: A, name: B, destination: C, prize: 1}", 4, "`price`?"),
        (OI + "accounts:\n  - {id: A, email: a@example.com, cnjp: 1}", 4, "`cnpj`?"),
        (OI + "settings:\n  AGENTFORCE_IDLE: 5", 4, "`AGENTFORCE_IDLE_MINUTES`?"),
        (OI + "settings:\n  TRIP_BRAND: x\n  TRIP_SPECIALIST: bob", 5, "TRIP_SPECIALIST"),
        (OI + "settings:\n  TRIP_DATABASE_URL: sqlite:///x.db", 4, "database of its own"),
        (OI + "settings:\n  CHATWOOT_URL: http://127.0.0.1:1/x", 4, "only its stand-ins"),
        (OI + "---\n" + OI, 3, "one conversation"),
        ("steps: &loop [*loop]", 1, "refers to itself"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_a_suggestion(play, text, line, words):
    result = play(text)
    (problem,) = result.problems
    assert result.verdict == "invalid"
    assert words in problem.message
    assert problem.line == line


@pytest.mark.parametrize("typed", ["no", "011988887777", "10:30", "2026-05-10", "1.50", "true"])
def test_text_stays_as_typed(tmp_path, typed):
    file = read_fixture(written(tmp_path, f"steps:\n  - say: {typed}"))
    assert file.fixture.steps[0].say == typed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_the_clean_one(tmp_path, encoding):
    clean = read_fixture(written(tmp_path, DOCS_FIXTURE))
    saved = tmp_path / "windows.yaml"
    saved.write_text(DOCS_FIXTURE, encoding, newline="\r\n")
    assert (read_fixture(saved).fixture, read_fixture(saved).lines) == (clean.fixture, clean.lines)


def test_a_legacy_encoding_is_named(tmp_path):
    (tmp_path / "old.yaml").write_text("steps:\n  - say: Não sei", "cp1252")
    with pytest.raises(Mistake, match="save the file as UTF-8") as raised:
        read_fixture(tmp_path / "old.yaml")
    assert raised.value.where == 2


def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path):
    chance = random.Random(4)
    refused = 0
    for _ in range(400):
        at = chance.randrange(len(DOCS_FIXTURE))
        junk = chance.choice(["", ": ", "\n", "[", "{a: []}", "- ", "*x", "~\n", "? ", "!!x "])
        text = DOCS_FIXTURE[:at] + junk + DOCS_FIXTURE[at + chance.randrange(30) :]
        try:
            read_fixture(written(tmp_path, text))
        except Mistake as mistake:
            refused += 1
            assert 1 <= mistake.where <= text.count("\n") + 2
    assert refused > 100


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "fixtures" / "fixture.schema.json").read_bytes())
    assert published == json_schema(), "run: trip replay --schema > fixtures/fixture.schema.json"


def test_an_editor_accepts_every_fixture_and_flags_an_unknown_key():
    validator = jsonschema.Draft202012Validator(json_schema())
    for path in find_fixtures([CONVERSATIONS]):
        data = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        validator.validate(json.loads(json.dumps(data, default=str)))
    assert not validator.is_valid({"steps": [{"say": "Oi", "expect": {"stat": "ended"}}]})


@pytest.mark.parametrize("section", [Fixture, Step, Expect])
def test_the_docs_name_every_key(section):
    assert [name for name in section.model_fields if f"`{name}`" not in DOCS] in ([], ["steps"])
