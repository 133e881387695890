"""A replay's results as text, JUnit XML and one HTML page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import unquote
from xml.etree import ElementTree

from orchestrator.packaged import read_text
from orchestrator.replay.coverage import coverage_of, missed
from orchestrator.replay.results import Message, PlayedStep, Problem, Result

STEPS_SHOWN = 3
# Not allowed in XML, and able to drive a terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_PROPOSAL_TOKEN = re.compile(r"(?<=/proposals/)[\w-]+")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def _hanging(label: str, text: str, width: int = 12) -> str:
    return f"  {label:<{width}}" + text.replace("\n", "\n" + " " * (width + 2))


def link_of(message: Message) -> str:
    """Decoded, and without a proposal's random token."""
    return _PROPOSAL_TOKEN.sub("TOKEN", unquote(message["link"]["url"]))


def _message_lines(message: Message) -> Iterator[str]:
    yield _hanging(f"{message['author']}:", message["text"])
    for card in message.get("cards", ()):
        yield _hanging("", f"<card {card['id']}> {card['name']}, {card['price_text']}")
    if "link" in message:
        yield _hanging("", f"<link> {link_of(message)}")
    if "actions" in message:
        yield _hanging("", " ".join(f"[{button['label']}]" for button in message["actions"]))


def transcript(steps: Sequence[PlayedStep]) -> str:
    lines = []
    for step in steps:
        seen = step.seen
        if step.label not in ("say", "attach"):
            lines.append(f"  ({step.label})")
        for message in seen.messages:
            lines += _message_lines(message)
        if seen.calls:
            lines.append(_hanging("calls:", ", ".join(call.name for call in seen.calls)))
        if seen.error:
            lines.append(_hanging("error:", seen.error))
        asks = f", asks {' '.join(seen.asks)}" if seen.asks else ""
        lines.append(_hanging("state:", seen.state + asks) + "\n")
    return printable("\n".join(lines))


def describe(result: Result, problem: Problem) -> str:
    lines = [f"{result.path}:{problem.line}: {problem.message}"]
    if problem.expected is not None and problem.actual is not None:
        lines += (_hanging("- expected:", problem.expected), _hanging("+ got:", problem.actual))
    return printable("\n".join(lines))


def explain(result: Result) -> str:
    """The differences at the first step that diverged, and the conversation up to it."""
    parts = [describe(result, problem) for problem in result.problems]
    if result.problems and result.steps:
        earlier = len(result.steps) - STEPS_SHOWN
        parts.append(f"\n  ... {earlier} earlier step(s)" if earlier > 0 else "")
        parts.append(transcript(result.steps[-STEPS_SHOWN:]))
        if taken := result.steps[-1].seen.transitions:
            parts.append(_hanging("last took:", "\n".join(taken)))
    return "\n".join(parts)


def tally(results: Sequence[Result]) -> str:
    counts = Counter(
        "skipped" if result.verdict == "partial" and not result.steps else result.verdict
        for result in results
    )
    words = {"partial": "passed in part"}
    return ", ".join(f"{count} {words.get(name, name)}" for name, count in sorted(counts.items()))


def junit(results: Sequence[Result]) -> bytes:
    suite = ElementTree.Element("testsuite", name="trip replay", tests=str(len(results)))
    for result in results:
        path = result.path
        names = {"classname": ".".join(path.parent.parts), "name": path.stem, "file": str(path)}
        names = {key: printable(name) for key, name in names.items()}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
        notes = "\n".join(describe(result, note) for note in result.left_out)
        if result.problems:
            first = result.problems[0]
            case.set("line", str(first.line))
            kind = "error" if result.verdict == "invalid" else "failure"
            element = ElementTree.SubElement(case, kind, message=printable(first.message))
            element.text = explain(result)
        elif not result.steps:
            ElementTree.SubElement(case, "skipped", message=notes)
        if notes:
            ElementTree.SubElement(case, "system-out").text = notes
    for count, kind in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{kind}"))))
    suite.set("time", f"{sum(result.seconds for result in results):.3f}")
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document


def html(results: Sequence[Result], *, with_coverage: bool) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    template = environment.from_string(read_text(__package__, "report.html"))
    coverage = coverage_of(results) if with_coverage else {}
    page = template.render(
        results=sorted(results, key=lambda result: result.ok),
        tally=tally(results),
        coverage=coverage,
        missed=missed(coverage) if coverage else {},
        link_of=link_of,
    )
    return printable(page)
