from dataclasses import replace

from orchestrator.diagram.diff import describe
from orchestrator.diagram.graph import Graph, Part, Transition

EVENT, THEN = Part("Knocked", "Someone knocks"), Part("Again", "Once more")
FRIEND, FOE = Part("is_friend", "it is a friend"), Part("is_foe", "it is a foe")
GREET, RING = Part("greet", "greet them"), Part("Ring", "Ring the bell")
STATES = {"shut": "Shut", "open": "Open"}
LET_IN = Transition("1", "shut", "open", EVENT, FRIEND, (GREET,), (), None, ())
BAR = Transition("2", "shut", "shut", EVENT, FOE, (), (), None, ())
WAIT = Transition("3", "shut", "shut", EVENT, None, (), (), THEN, ())
CODE = {name: {name: "1", "helper": "1"} for name in ("is_friend", "is_foe", "greet", "is_known")}


def diff(*transitions, code=None, states=STATES):
    old = Graph(STATES, (LET_IN, BAR, WAIT)), CODE
    return describe(old, (Graph(states, transitions), CODE | (code or {})), "main")


def test_the_same_machine_has_no_difference():
    assert diff(LET_IN, BAR, WAIT) == "No transition differs from main.\n"


def test_additions_and_removals_are_told_whole():
    new = replace(LET_IN, source="open", target="ajar", calls=(RING,))
    assert diff(LET_IN, BAR, new, states=STATES | {"ajar": "Ajar"}).splitlines() == [
        "Transitions since main: 1 added, 1 removed, 0 altered.",
        *("", "### States added", "", "- `ajar`: Ajar", "", "### Added", ""),
        "- In `open`, on “Someone knocks”, if “it is a friend”: greet them; go to `ajar`."
        " Calls “Ring the bell” (`Ring`).",
        *("", "### Removed", ""),
        "- In `shut`, on “Someone knocks”, otherwise: then “Once more”.",
    ]


def test_each_altered_part_is_named():
    altered = replace(LET_IN, target="shut", actions=(), calls=(RING,), then=THEN, moments=("M1",))
    assert diff(altered, BAR, WAIT).splitlines()[5:] == [
        "  - goes to `shut`, not `open`",
        "  - actions: was “greet them” (`greet`); now none",
        "  - calls: was none; now “Ring the bell” (`Ring`)",
        "  - next event: was none; now “Once more” (`Again`)",
        "  - moments: was none; now M1",
    ]


def test_a_swapped_guard_is_one_alteration():
    text = diff(replace(LET_IN, guard=Part("is_known", "we know them")), BAR, WAIT)
    assert "0 added, 0 removed, 1 altered" in text
    assert "guard: was “it is a friend” (`is_friend`); now “we know them” (`is_known`)" in text


def test_a_new_order_is_told_once():
    text = diff(BAR, LET_IN, WAIT)
    assert "1 altered" in text
    assert "if “it is a foe”:\n  - is now tried before “it is a friend”" in text


def test_changed_code_and_changed_words_are_told():
    code = {"is_foe": {"is_foe": "1", "helper": "2"}, "greet": {"greet": "2"}}
    text = diff(replace(LET_IN, guard=Part("is_friend", "a pal")), BAR, WAIT, code=code)
    assert "“it is a friend” is now described as “a pal”" in text
    assert "the guard's code changed, in `helper`" in text
    assert "- “greet them”, in `greet`: 1 of the transitions in `shut`" in text
