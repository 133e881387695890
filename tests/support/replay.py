"""Fixture files for tests of the replay."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
CONVERSATIONS = ROOT / "fixtures" / "conversations"
DOCS = (ROOT / "docs" / "fixtures.md").read_text("utf-8")
DOCS_FIXTURE = re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1]

IN_A_RELAY = """\
login: {sub: "1", name: Marina Duarte, email: marina@example.com}
steps:
  - say: Quero falar com um atendente
  - say: 21 98888-7777
"""


def written(folder, text, name="fixture.yaml"):
    path = folder / name
    path.write_text(dedent(text), "utf-8")
    return path
