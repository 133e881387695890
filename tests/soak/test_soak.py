import pytest

from tests.soak.run import soak


@pytest.mark.postgres
async def test_a_short_soak_loses_nothing_and_repeats_nothing(tmp_path):
    faults, facts = await soak(tmp_path, conversations=60, kills=5, seed=1)
    assert {name: count for name, count in faults.items() if count} == {}
    assert facts["messages at the specialist"] and facts["reconnections"]
