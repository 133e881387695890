import pytest

from tests.support.inbound_a2a import calling


@pytest.fixture
async def agent(tmp_path):
    async with calling(tmp_path) as agent:
        yield agent
