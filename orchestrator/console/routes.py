"""The console's routes, all behind one gate."""

import logging
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qs

from sqlalchemy import exc
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from orchestrator.channels.limits import TooLarge, read_body
from orchestrator.console.access import Access, TooManyTries
from orchestrator.console.html import HEADERS, render
from orchestrator.console.pages import Pages
from orchestrator.core import Core
from orchestrator.store.database import cause_of, is_outage

log = logging.getLogger(__name__)

Page = Callable[[Request], Response]
Endpoint = Callable[[Request], Awaitable[Response]]

_WAIT = "Too many wrong tokens. Wait a minute, then try again."


def routes(core: Core, open_to_all: bool) -> list[BaseRoute]:
    token, pages = core.settings.console_token, Pages(core)
    if open_to_all:
        access = None
    elif token:
        access = Access(core, token.get_secret_value())
    else:
        return []
    paths: dict[str, Page] = {
        "": pages.traffic,
        "/funnel": pages.funnel,
        "/searches": pages.searches,
        "/conversations": pages.conversations,
        "/conversations/{id:path}": pages.conversation,
        "/fixtures/{id:path}": pages.fixture,
        "/leads": pages.leads,
        "/leads.csv": pages.leads_csv,
        "/deliveries": pages.deliveries,
    }
    gated = [Route(f"/console{path}", _gated(page, access)) for path, page in paths.items()]
    return [*gated, *(_session_routes(access) if access else ())]


def _login_form(request: Request, onward: str, fault: str = "", status: int = 401) -> Response:
    response = render(request, "login", status, onward=onward, fault=fault)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _gated(page: Page, access: Access | None) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
        try:
            if access and not access.admits(request):
                return _login_form(request, wanted)
            return await run_in_threadpool(page, request)
        except TooManyTries:
            return _login_form(request, wanted, _WAIT, 429)
        except HTTPException as refusal:
            return render(request, "problem", refusal.status_code, text=refusal.detail)
        except exc.SQLAlchemyError as error:
            if not is_outage(error):
                raise
            log.warning("the console cannot read the database", extra={"cause": cause_of(error)})
            return render(request, "problem", 503, text="The database does not answer. Try again.")

    return endpoint


def _session_routes(access: Access) -> list[Route]:
    async def log_in(request: Request) -> Response:
        try:
            form = parse_qs((await read_body(request)).decode(errors="replace"))
        except (TooLarge, ClientDisconnect):
            return _login_form(request, "/console", "That is too long to be the token.", 413)
        onward = form.get("onward", [""])[0]
        onward = onward if onward.startswith("/console") else "/console"
        try:
            if not access.accepts(request, form.get("token", [""])[0].encode()):
                return _login_form(request, onward, "That is not the console's token.")
        except TooManyTries:
            return _login_form(request, onward, _WAIT, 429)
        response = RedirectResponse(onward, 303, HEADERS)
        access.begin_session(request, response)
        return response

    async def log_out(request: Request) -> Response:
        response = RedirectResponse("/console", 303, HEADERS)
        access.end_session(response)
        return response

    return [
        Route("/console/login", log_in, methods=["POST"]),
        Route("/console/logout", log_out, methods=["POST"]),
    ]
