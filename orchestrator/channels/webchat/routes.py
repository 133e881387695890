"""The webchat's addresses."""

from starlette.routing import BaseRoute, WebSocketRoute

from orchestrator.channels.webchat import pages, sse
from orchestrator.channels.webchat.chat import Webchat
from orchestrator.channels.webchat.websocket import WebsocketEndpoint
from orchestrator.core import Core


def routes(core: Core) -> list[BaseRoute]:
    chat = Webchat(core)
    return [WebSocketRoute("/ws", WebsocketEndpoint(chat)), *sse.routes(chat), *pages.routes(core)]
