"""Reading the files that ship inside our packages."""

import tomllib
from importlib.resources import files
from typing import Any


def read_text(package: str, name: str) -> str:
    """`prompts/` is edited by hand, and some editors add a byte order mark."""
    return files(package).joinpath(name).read_text("utf-8-sig")


def read_toml(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(read_text(package, name))
