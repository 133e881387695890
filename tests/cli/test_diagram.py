import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def trip(capsys, tmp_path, monkeypatch):
    """`trip diagram` in an empty folder, as with an installed wheel."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))

    def run(*arguments):
        status = main(["diagram", *arguments])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "fixtures" / "conversations"
    folder.mkdir(parents=True)
    (folder / "hello.yaml").write_text("title: A greeting\nsteps:\n  - say: Oi\n")
    return tmp_path


@pytest.fixture
def repository(trip, tmp_path):
    shutil.copytree(ROOT / "states", tmp_path / "states", ignore=shutil.ignore_patterns("*.pyc"))
    git = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=0"]
    for command in ("init", "commit --allow-empty -m Begin", "add states", "commit -m Machine"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    return tmp_path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ("", "stateDiagram-v2"),
        ("--format svg", "<svg"),
        ("--view M2", '---\ntitle: "M2'),
        ("--view m3 --format SVG", "<svg"),
        ("--view table", "# Transitions"),
    ],
)
def test_every_view_prints_outside_a_checkout(trip, arguments, start):
    status, text = trip(*arguments.split())
    assert (status, text[: len(start)]) == (0, start)


def test_check_names_each_stale_missing_and_extra_file_with_its_fix(trip, checkout):
    folder = checkout / "docs" / "diagrams"
    assert trip("--write")[0] == trip("--check")[0] == 0
    assert "[hello](../../fixtures/conversations/hello.yaml)" in (
        folder / "transitions.md"
    ).read_text("utf-8")

    edit(folder / "overview.svg", "Says goodbye", "Waves")
    (folder / "m1.mmd").rename(folder / "m5.mmd")
    status, text = trip("--check")
    assert status == 1
    assert text.splitlines() == [
        "docs/diagrams/m1.mmd is missing: run `trip diagram --write` and commit it",
        "docs/diagrams/m5.mmd is extra: delete it",
        "docs/diagrams/overview.svg is stale: run `trip diagram --write` and commit it",
    ]


def test_the_files_are_the_same_in_another_process(trip, checkout):
    trip("--write")
    command = [sys.executable, "-c", "from orchestrator.cli import main; exit(main())"]
    environ = os.environ | {"PYTHONHASHSEED": "7", "LC_ALL": "C"}
    done = subprocess.run([*command, "diagram", "--check"], env=environ, cwd=checkout / "docs")
    assert done.returncode == 0


def test_check_and_diff_say_where_they_must_run(trip):
    assert trip("--check") == (
        2,
        "trip: run this inside the project: there is no fixtures/conversations here\n",
    )
    assert "inside the project's git repository" in trip("--diff", "HEAD")[1]


def test_diff_ignores_comments_and_finds_changed_rows_and_code(trip, repository):
    guards = repository / "states" / "guards" / "meaning.py"
    signature = "def says_goodbye(turn: Turn) -> bool:"
    edit(guards, signature, f"{signature}  # a remark")
    assert trip("--diff", "HEAD") == (0, "No transition differs from HEAD.\n")

    edit(guards, "Intent.GOODBYE", "Intent.THANKS")
    machine = repository / "states" / "machine.py"
    edit(machine, "says.says_goodbye, to=ended", "says.says_goodbye, to=relaying")
    edit(machine, "on(ended, FileAttached,", "on(ended, Searched,")
    status, text = trip("--diff", "HEAD")
    assert status == 0
    assert "1 added, 1 removed" in text
    assert "if “says goodbye”:\n  - goes to `relaying`, not `ended`" in text
    assert "the guard's code changed" in text


def test_diff_explains_a_revision_that_it_cannot_use(trip, repository):
    assert trip("--diff", "mian")[1].startswith("trip: git knows no revision 'mian'")
    assert trip("--diff=--help")[0] == 2
    assert trip("--diff", "HEAD~1") == (2, "trip: HEAD~1 has no states/machine.py\n")
    edit(repository / "states" / "machine.py", "says.says_goodbye", "says.waves")
    assert "the working tree does not load: AttributeError" in trip("--diff", "HEAD")[1]
