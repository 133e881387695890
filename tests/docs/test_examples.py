import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "understanding.md"


def test_the_example_of_the_rules_runs():
    result = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed
