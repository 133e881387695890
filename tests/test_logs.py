import json
import logging
import sys

from orchestrator.logs import JsonFormatter

EMAIL = "ana@example.com"


def line_of(name, message, *arguments, exc_info=None, **extra):
    logger = logging.getLogger(name)
    record = logger.makeRecord(
        name, logging.ERROR, "", 0, message, arguments, exc_info, extra=extra
    )
    text = JsonFormatter().format(record)
    assert "\n" not in text
    return json.loads(text)


def test_our_facts_become_fields():
    line = line_of("orchestrator.runner", "turn", conversation="c1\nforged", ms=1.5)
    assert line.pop("time").endswith("Z")
    assert line == {"severity": "ERROR", "message": "turn", "conversation": "c1\nforged", "ms": 1.5}


def test_an_exception_is_logged_by_kind_and_place_but_not_by_text():
    try:
        int(EMAIL)
    except ValueError:
        line = line_of("orchestrator.runner", "bug in a turn", exc_info=sys.exc_info())
    assert line["error"] == "ValueError" and "test_logs.py" in line["stack"]
    assert EMAIL not in json.dumps(line)


def test_a_librarys_arguments_fields_and_later_lines_are_left_out():
    message = f'Failed: %s\n  File "x.py", line 1\nValueError: {EMAIL}'
    line = line_of("asyncio", message, EMAIL, body=EMAIL)
    assert (line["logger"], line["message"]) == ("asyncio", 'Failed: %s\n  File "x.py", line 1')
    assert EMAIL not in json.dumps(line)
