import pytest

from tests.support.console import served_console


@pytest.fixture
async def console(tmp_path):
    async with served_console(tmp_path) as served:
        yield served
