"""One Chromium for a file's tests, so those run on the file's event loop."""

import pytest_asyncio

from tests.support.browser import chromium, visitor


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    async with visitor(browser) as page:
        yield page
