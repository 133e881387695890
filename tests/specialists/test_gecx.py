import pytest

from orchestrator.specialists import gecx

CONTEXT = gecx.AgentContext({"cidade": "São Paulo"}, closed=True)


def test_what_is_written_is_read_from_the_first_metadata_that_has_it():
    assert gecx.read(None, {}, gecx.write(CONTEXT), gecx.write(gecx.AgentContext())) == CONTEXT
    assert gecx.read({"other": 1}) is None


def test_an_object_in_snake_case_is_read():
    value = {"variables": CONTEXT.variables, "session_metadata": {"closed": True}}
    assert gecx.read({gecx.KEY: value}) == CONTEXT


@pytest.mark.parametrize(
    "value",
    ["text", "[1]", "[" * 9000, {"variables": 3}, {"variables": {"a": "x" * gecx.LONGEST}}],
    ids=["not JSON", "a list", "deep", "misshapen", "long"],
)
def test_a_bad_context_is_refused(value):
    with pytest.raises(gecx.BadContext):
        gecx.read({gecx.KEY: value})
