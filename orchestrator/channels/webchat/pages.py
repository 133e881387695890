"""The chat page and the widget's script, built once from `static/`."""

import base64
import gzip
import hashlib
import html
import json
import re
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator, Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from orchestrator.core import Core
from orchestrator.environment import SettingsGroup

_STATIC = files(__package__) / "static"
# Joined in this order into one function, so they share a scope that the host page cannot see.
_SCRIPTS = ("words", "dom", "colour", "transports", "saved", "session", "log", "panel", "main")


def _hex_colour(text: str) -> str:
    if not re.fullmatch(r"#?([0-9a-fA-F]{3}){1,2}", text):
        raise ValueError("must be a colour such as #0b6b63")
    return "#" + text.removeprefix("#")


class WidgetSettings(SettingsGroup):
    colour: Annotated[str, AfterValidator(_hex_colour)] = Field(
        "#0b6b63",
        alias="TRIP_BRAND_COLOR",
        description="The chat's colour, in hexadecimal. Its text keeps its contrast on any colour.",
    )


class Asset:
    """A text that never changes while the server runs: compressed once, revalidated by ETag."""

    def __init__(self, text: str, media_type: str, headers: dict[str, str]) -> None:
        self._plain = text.encode()
        self._compressed = gzip.compress(self._plain, mtime=0)
        self._media_type = media_type
        self._tag = f'"{hashlib.sha256(self._plain).hexdigest()[:20]}"'
        self._headers = {
            "ETag": f"W/{self._tag}",
            "Cache-Control": "no-cache",
            "Vary": "Accept-Encoding",
            "X-Content-Type-Options": "nosniff",
        } | headers

    async def serve(self, request: Request) -> Response:
        if self._tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=self._headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            headers = self._headers | {"Content-Encoding": "gzip"}
            return Response(self._compressed, headers=headers, media_type=self._media_type)
        return Response(self._plain, headers=self._headers, media_type=self._media_type)


def script(source: str) -> Asset:
    headers = {"Cross-Origin-Resource-Policy": "cross-origin", "Access-Control-Allow-Origin": "*"}
    return Asset(source, "text/javascript", headers)


def page(template: str, style: str, brand: str) -> Asset:
    """A page that may run only this server's scripts and its one style sheet."""
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'self'; style-src 'sha256-{digest}'; connect-src 'self'; "
        "img-src 'self' https: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    text = template.replace("{style}", style).replace("{brand}", html.escape(brand))
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"}
    return Asset(text, "text/html", headers)


def _read(name: str) -> str:
    return _STATIC.joinpath(name).read_text("utf-8")


def _widget(brand: str, colour: str) -> str:
    served = json.dumps({"brand": brand, "colour": colour, "css": _read("widget/widget.css")})
    parts = "\n".join(_read(f"widget/{name}.js") for name in _SCRIPTS)
    return f'(() => {{\n"use strict";\nconst SERVED = {served};\n{parts}}})();\n'


def routes(core: Core) -> list[BaseRoute]:
    brand, colour = core.settings.brand, WidgetSettings.load(core.environ).colour
    return [
        Route("/", page(_read("chat.html"), _read("chat.css"), brand).serve),
        Route("/widget.js", script(_widget(brand, colour)).serve),
    ]
