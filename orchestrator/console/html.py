"""Turning a template into a response that runs no script and is never cached."""

import base64
import hashlib
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from orchestrator.clock import LOCAL_ZONE
from orchestrator.console.access import COOKIE
from orchestrator.diagram import svg
from orchestrator.diagram.graph import machine_graph
from orchestrator.diagram.views import MOMENTS
from orchestrator.packaged import read_text

_STYLE = read_text(__package__, "console.css") + svg.STYLE
_DIGEST = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
HEADERS = {
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_DIGEST}'; img-src data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def link(page: str, /, **query: Any) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"/console/{quote(page)}".rstrip("/") + (f"?{given}" if given else "")


def _when(time: float | datetime) -> str:
    local = time if isinstance(time, datetime) else datetime.fromtimestamp(time, LOCAL_ZONE)
    return f"{local:%Y-%m-%d %H:%M:%S}"


_TEMPLATES = Environment(
    loader=PackageLoader(str(__package__)),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {
    "style": Markup(_STYLE),
    "link": link,
    "graph": machine_graph(),
    "moments": MOMENTS,
}
_TEMPLATES.filters |= {"when": _when, "figure": "{:,}".format}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    def here(**changes: Any) -> str:
        query = {name: request.query_params.getlist(name) for name in request.query_params}
        return link(request.scope["path"].removeprefix("/console").lstrip("/"), **query | changes)

    page = _TEMPLATES.get_template(f"{template}.html")
    text = page.render(here=here, has_session=COOKIE in request.cookies, **values)
    return HTMLResponse(text, status, HEADERS)
