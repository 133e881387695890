import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from orchestrator.diagram import mermaid
from orchestrator.diagram.graph import Graph, Part, machine_graph
from orchestrator.diagram.moment import moment
from orchestrator.diagram.overview import overview
from orchestrator.diagram.table import table
from orchestrator.diagram.views import MOMENTS, story
from states.handoff import Moment
from states.machine import arrows
from tests.support.browser import chromium

GRAPH = machine_graph()
# Texts that leave the picture or lie on each other, as the browser lays them out.
CLASHES = """() => {
  const frame = document.querySelector("svg").getBoundingClientRect();
  const texts = [...document.querySelectorAll("text")].map(t => [t, t.getBoundingClientRect()]);
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
  const within = (a, b) =>
    a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  const boxes = [...document.querySelectorAll(".card, .state, .event")]
    .map(box => box.getBoundingClientRect());
  return texts.filter(([text, at]) => !within(at, frame)
    || boxes.some(box => meet(at, box) && !within(at, box))
    || texts.some(([other, there]) => other !== text && meet(at, there))
  ).map(([text]) => text.textContent);
}"""


def drawn(svg):
    descriptions = ElementTree.fromstring(svg).iterfind(".//{*}desc")
    return sorted(id for each in descriptions for id in (each.text or "").split())


def words(svg):
    return " ".join(text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))


def with_a_new_state(guard_words="is unsure"):
    guard = Part("unsure", guard_words)
    new = replace(GRAPH.transitions[0], id="new", target="pondering", guard=guard, moments=("M1",))
    return Graph(GRAPH.states | {"pondering": "Thinking it over"}, (new, *GRAPH.transitions))


def test_the_overview_stands_for_every_transition_once():
    assert drawn(overview(GRAPH)) == sorted(arrow.id for arrow in arrows())


def test_the_mermaid_overview_has_one_arrow_for_each_pair_of_states():
    pairs = {(arrow.source, arrow.target) for arrow in arrows() if arrow.source != arrow.target}
    assert sorted(re.findall(r"(\w+) --> (\w+):", mermaid.overview(GRAPH))) == sorted(pairs)


def test_every_moment_has_a_picture():
    assert set(MOMENTS) == set(Moment) == {tag for arrow in arrows() for tag in arrow.moments}


@pytest.mark.parametrize("name", MOMENTS)
def test_a_moment_shows_its_transitions_and_their_calls(name):
    tagged = [arrow for arrow in arrows() if name in arrow.moments]
    picture, calls = moment(GRAPH, name), sum(len(arrow.calls) for arrow in tagged)
    assert drawn(picture) == sorted(arrow.id for arrow in tagged)
    assert words(picture).count("Call: ") == calls
    assert mermaid.moment(GRAPH, name).count(":::outside") == calls


def test_a_story_goes_from_the_request_to_the_specialist():
    told = [t.id.split("/")[1:3] for step in story(GRAPH, "M1") for t in step.transitions]
    landmarks = [
        ["understood", "makes_a_request"],
        ["searched", "otherwise"],
        ["understood", "accepts_the_offer"],
        ["next_step", "identity_incomplete"],
        ["account_looked_up", "otherwise"],
        ["next_step", "case_fields_missing"],
        ["session_opened", "otherwise"],
        ["specialist_answered", "ends_the_handoff"],
    ]
    assert [each for each in told if each in landmarks] == landmarks


def test_a_state_that_the_layout_does_not_know_is_drawn():
    graph = with_a_new_state()
    for picture in (overview(graph), moment(graph, "M1")):
        assert "Thinking it over" in words(picture)
        assert "new" in drawn(picture)
    assert "discovering --> pondering" in mermaid.overview(graph)


def test_punctuation_in_a_description_stays_text():
    graph = with_a_new_state('<b> "a|b";')
    assert '<b> "a|b";' in words(overview(graph))
    assert "#60;b#62; #34;a|b#34;#59;" in mermaid.moment(graph, "M1")
    assert r'"a\|b"' in table(graph)


def test_the_table_has_a_row_for_each_transition_with_its_fixtures():
    takers = {arrow.id: [] for arrow in arrows()} | {arrows()[0].id: list("abcde")}
    rows = re.findall(r"(?m)^\| (?!When|---).*", table(GRAPH, takers))
    assert len(rows) == len(arrows())
    assert rows[0].endswith("| a, b, c and 2 more |")
    assert rows[1].endswith("| **none** |")


def test_every_part_of_the_machine_is_described():
    parts = {p for t in GRAPH.transitions for p in (t.event, t.guard, *t.actions, *t.calls) if p}
    assert [
        part.name for part in parts if not part.words or part.words.startswith(part.name + "(")
    ] == []


@pytest.mark.browser
async def test_no_text_is_cut_off_or_lies_on_another():
    async with chromium() as browser:
        page = await browser.new_page()
        for picture in (overview(GRAPH), *(moment(GRAPH, name) for name in MOMENTS)):
            await page.set_content(picture)
            assert await page.evaluate(CLASHES) == []
