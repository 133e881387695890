"""The route that serves a proposal to whoever has its link."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from orchestrator.core import Core
from orchestrator.proposals.shelf import PATH
from orchestrator.store.records import StoreUnavailable
from orchestrator.wording import phrase

_HEADERS = {
    "Content-Disposition": 'inline; filename="proposta.pdf"',
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


def routes(core: Core) -> list[BaseRoute]:
    async def download(request: Request) -> Response:
        token = request.path_params["token"]
        try:
            pdf = await core.performer.proposals.find(token) if token.isprintable() else None
        except StoreUnavailable:
            return PlainTextResponse(phrase("proposal_unavailable"), 503)
        if pdf is None:
            return PlainTextResponse(phrase("proposal_gone"), 404)
        return Response(pdf, media_type="application/pdf", headers=_HEADERS)

    return [Route(PATH, download)]
