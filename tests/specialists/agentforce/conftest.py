import pytest

from tests.support.agentforce import rigged


@pytest.fixture
async def rig():
    async with rigged() as rig:
        yield rig
