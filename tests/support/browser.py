"""The system's Chromium, driven through Playwright's async API."""

import os
import shutil
from contextlib import asynccontextmanager

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
PATIENCE_MS = 30_000  # only a failing test waits this long

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_chromium():
    """Without one the test is skipped, except in CI."""
    named = os.environ.get("TRIP_TEST_CHROMIUM")
    if path := next(filter(None, map(shutil.which, [named] if named else _NAMES)), None):
        return path
    reason = "Chromium is not on PATH; install it, or name it in TRIP_TEST_CHROMIUM"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@asynccontextmanager
async def chromium():
    path = find_chromium()
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def visitor(browser, device=DESKTOP):
    """A page in a new profile. An uncaught error in any of its tabs fails the test."""
    context = await browser.new_context(locale="pt-BR", reduced_motion="reduce", **device)
    context.set_default_timeout(PATIENCE_MS)
    errors = []
    context.on("weberror", lambda event: errors.append(event.error))
    try:
        yield await context.new_page()
    finally:
        await context.close()
    assert not errors, errors


async def accessibility_faults(page):
    """What axe finds, of any gravity, as `rule: elements`."""
    results = await Axe().run(page)
    return [
        f"{violation['id']}: {[node['target'] for node in violation['nodes']]}"
        for violation in results.response["violations"]
    ]
