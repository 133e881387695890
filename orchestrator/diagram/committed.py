"""The generated files under docs/diagrams."""

from collections import Counter
from pathlib import Path
from urllib.parse import quote

from orchestrator.diagram import mermaid
from orchestrator.diagram.graph import Graph
from orchestrator.diagram.moment import moment
from orchestrator.diagram.overview import overview
from orchestrator.diagram.table import Takers, table
from orchestrator.diagram.views import MOMENTS
from orchestrator.errors import SetupError

FOLDER, FIXTURES = Path("docs/diagrams"), Path("fixtures/conversations")


def find_checkout() -> Path | None:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / FIXTURES).is_dir()), None)


def play_fixtures(root: Path) -> Takers:
    """The shortest fixtures come first: they show a transition best."""
    from orchestrator.replay.coverage import fixtures_by_arrow

    coverage = fixtures_by_arrow([root / FIXTURES])
    lengths = Counter(path for paths in coverage.values() for path in paths)

    def link(path: Path) -> str:
        name = path.relative_to(root / FIXTURES).with_suffix("").as_posix()
        return f"[{name}](../../{quote(path.relative_to(root).as_posix())})"

    return {
        arrow: [link(path) for path in sorted(paths, key=lambda p: (lengths[p], p.as_posix()))]
        for arrow, paths in coverage.items()
    }


def generate(graph: Graph, takers: Takers) -> dict[str, str]:
    files = {"overview.svg": overview(graph), "overview.mmd": mermaid.overview(graph)}
    for name in MOMENTS:
        files[f"{name.lower()}.svg"] = moment(graph, name)
        files[f"{name.lower()}.mmd"] = mermaid.moment(graph, name)
    return files | {"transitions.md": table(graph, takers)}


def faults(folder: Path, files: dict[str, str]) -> dict[str, str]:
    """Each file that is "missing", "stale" or "extra"."""
    present = {path.name for path in folder.glob("[!.]*")}
    found = dict.fromkeys(present - files.keys(), "extra")
    for name, text in files.items():
        if name not in present:
            found[name] = "missing"
        elif (folder / name).read_text("utf-8", errors="replace") != text:
            found[name] = "stale"
    return dict(sorted(found.items()))


def write(folder: Path, files: dict[str, str]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise SetupError(f"cannot write {error.filename}: {error.strerror}") from None
