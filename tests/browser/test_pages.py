"""What the browser is served, seen without one."""

from contextlib import asynccontextmanager

import httpx
import pytest
from starlette.applications import Starlette

from orchestrator.channels.webchat import pages
from orchestrator.demo.hosting import hosted
from orchestrator.errors import SetupError
from tests.support.core import environ_for, running_core


@asynccontextmanager
async def served(directory, **settings):
    async with (
        running_core(environ_for(directory, **settings)) as core,
        hosted(Starlette(routes=pages.routes(core))) as url,
        httpx.AsyncClient(base_url=url, trust_env=False) as client,
    ):
        yield client


async def test_the_widget_is_under_30_kb_gzipped_and_is_not_sent_twice(tmp_path):
    async with served(tmp_path) as client:
        first = await client.get("/widget.js")
        again = await client.get("/widget.js", headers={"If-None-Match": first.headers["etag"]})
        plain = await client.get("/widget.js", headers={"Accept-Encoding": "identity"})
    assert first.headers["content-encoding"] == "gzip"
    assert int(first.headers["content-length"]) < 30_000
    assert (again.status_code, again.content) == (304, b"")
    assert "content-encoding" not in plain.headers
    assert plain.text == first.text
    assert not any(word in first.text.lower() for word in ("agentforce", "salesforce", "sdr"))


async def test_the_brand_and_its_colour_reach_the_page_as_text(tmp_path):
    async with served(tmp_path, TRIP_BRAND="<b>Sol & Mar", TRIP_BRAND_COLOR="C2185B") as client:
        page, widget = await client.get("/"), await client.get("/widget.js")
    assert "Atendimento &lt;b&gt;Sol &amp; Mar" in page.text
    assert '"colour": "#C2185B"' in widget.text
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy


def test_a_bad_colour_is_named():
    with pytest.raises(SetupError, match="TRIP_BRAND_COLOR: must be a colour"):
        pages.WidgetSettings.load({"TRIP_BRAND_COLOR": "verde"})
