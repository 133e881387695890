"""The SDK's routes, behind what it leaves to us: logins, limits, spellings and quiet errors."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from functools import lru_cache

from a2a.server.context import ServerCallContext
from a2a.server.jsonrpc_models import JSONParseError
from a2a.server.request_handlers.response_helpers import build_error_response
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.routes.common import ServerCallContextBuilder
from a2a.utils import errors
from a2a.utils.constants import A2A_JSON_MEDIA_TYPE
from a2a.utils.error_handlers import build_rest_error_payload
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Match, Route
from starlette.types import Message

from orchestrator.channels import limits
from orchestrator.channels.a2a.card import ROLE, agent_card
from orchestrator.channels.a2a.context import EXTENSION
from orchestrator.channels.a2a.conversations import MOST_TURN_SECONDS, Conversations
from orchestrator.channels.a2a.handler import Call, Handler
from orchestrator.channels.a2a.wire import Dialect, Json, read_message
from orchestrator.channels.addresses import Addresses
from orchestrator.channels.logins import BadToken, CannotVerify, Logins, bearer_token
from orchestrator.core import Core
from orchestrator.text import is_storable

Endpoint = Callable[[Request], Awaitable[Response]]

_SENDS = {
    **dict.fromkeys(("SendMessage", "SendStreamingMessage"), Dialect.V1),
    **dict.fromkeys(("message/send", "message/stream"), Dialect.JSONRPC_0_3),
}
_REST_SENDS = {
    **dict.fromkeys(("message:send", "message:stream"), Dialect.V1),
    **dict.fromkeys(("v1/message:send", "v1/message:stream"), Dialect.REST_0_3),
}
_VERSIONS = re.compile(r"|0\.3(\.\d+)?|1(\.\d+){0,2}")
_UNPARSED = ("INVALID_ARGUMENT", "INTERNAL")
_GRPC_STATUS = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    403: {"WWW-Authenticate": 'Bearer error="insufficient_scope"'},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


class _Refused(Exception):
    """A refusal that HTTP has a status of its own for."""

    def __init__(self, status: int, message: str) -> None:
        self.status = status
        self.error = (errors.InternalError if status >= 500 else errors.InvalidRequestError)(
            message
        )


class _Contexts(ServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        return ServerCallContext(state=request.scope["a2a"])


class Server:
    def __init__(self, core: Core) -> None:
        self._settings = core.settings
        self._logins = Logins(core.environ, core.clock)
        self._addresses = Addresses(core.environ)
        handler, contexts = Handler(Conversations(core)), _Contexts()
        # A stream is one turn long, so a shutdown lets it finish.
        grace = MOST_TURN_SECONDS
        (rpc,) = create_jsonrpc_routes(
            handler, "/", contexts, enable_v0_3_compat=True, shutdown_grace_period=grace
        )
        rest = create_rest_routes(
            handler, contexts, enable_v0_3_compat=True, shutdown_grace_period=grace
        )
        self._rpc: Endpoint = rpc.endpoint
        self._rest = [route for route in rest if isinstance(route, Route)]  # no tenants

    async def card(self, request: Request) -> Response:
        base_url = self._settings.public_url or self._addresses.base_url(request)
        if not base_url:
            return PlainTextResponse("The Host header is not valid", 400)
        return await _card_endpoint(base_url, self._settings.brand)(request)

    async def call(self, request: Request) -> Response:
        operation = request.path_params.get("operation", "")
        body: object = None
        try:
            call = Call(await self._subject(request))
            body = await _body(request)
            if not _VERSIONS.fullmatch(request.headers.get("a2a-version", "")):
                raise errors.VersionNotSupportedError("A2A-Version must be 1.0 or 0.3")
            if operation:
                response = await self._call_rest(request, call, operation, body)
            else:
                response = await self._call_rpc(request, call, body)
        except _Refused as refused:
            response = _error(refused.error, operation, body, refused.status)
        except errors.A2AError as error:
            response = _error(error, operation, body)
        return _labelled(response, request)

    async def _subject(self, request: Request) -> str:
        if (token := bearer_token(request)) is None:
            raise _Refused(401, "Send a JWT as Authorization: Bearer")
        try:
            login = await self._logins.verify(token)
        except CannotVerify:
            raise _Refused(503, "Tokens cannot be checked now. Try again shortly") from None
        except BadToken:
            raise _Refused(401, "The token is not valid, or has expired") from None
        if ROLE not in login.roles:
            raise _Refused(403, f"The token lacks the role {ROLE}")
        return login.subject

    async def _call_rpc(self, request: Request, call: Call, body: object) -> Response:
        if not (
            isinstance(body, dict)
            and body.get("jsonrpc") == "2.0"
            and isinstance(method := body.get("method"), str)
            and _id_of(body) is not None
        ):
            raise errors.InvalidRequestError("Send one JSON-RPC 2.0 request, with method and id")
        params = _params(call, _SENDS.get(method), body.get("params", {}))
        body = {"jsonrpc": "2.0", "id": body["id"], "method": method, "params": params}
        return await _forward(self._rpc, request, call, body, old="/" in method)

    async def _call_rest(
        self, request: Request, call: Call, operation: str, body: object
    ) -> Response:
        scope = {"type": "http", "method": request.method, "path": f"/{operation}"}
        for route in self._rest:
            match, found = route.matches(scope)
            if match is Match.FULL:
                request.scope["path_params"] = found["path_params"]
                params = _params(call, _REST_SENDS.get(operation), body)
                old = operation.startswith("v1/")
                return await _forward(route.endpoint, request, call, params, old=old)
        raise errors.MethodNotFoundError


@lru_cache(maxsize=16)
def _card_endpoint(base_url: str, brand: str) -> Endpoint:
    (route,) = create_agent_card_routes(agent_card(base_url, brand), cache_control="max-age=300")
    return route.endpoint


async def _body(request: Request) -> object:
    try:
        async with asyncio.timeout(limits.HELLO_SECONDS):
            return limits.parse_json(await limits.read_body(request) or b"{}")
    except limits.TooLarge:
        raise _Refused(413, f"The request is over {limits.MOST_FRAME_BYTES} bytes") from None
    except (TimeoutError, ClientDisconnect):
        raise _Refused(408, "The request did not arrive whole") from None
    except limits.TooDeep:
        raise errors.InvalidRequestError(
            f"The JSON nests over {limits.MOST_NESTING} deep"
        ) from None
    except ValueError:
        if "json" not in request.headers.get("content-type", "json").lower():
            raise errors.ContentTypeNotSupportedError("The body must be application/json") from None
        raise errors.JSONParseError("The body is not JSON in UTF-8") from None


def _params(call: Call, sends: Dialect | None, params: object) -> Json:
    if not isinstance(params, dict):
        raise errors.InvalidParamsError("The parameters must be a JSON object")
    if sends is None:
        return params
    call.incoming = read_message(params)
    return call.incoming.spelled(sends)


async def _forward(
    endpoint: Endpoint, request: Request, call: Call, body: Json, *, old: bool
) -> Response:
    """The operation's name settles the version: hybrid callers leave the header out."""

    async def receive() -> Message:
        return {"type": "http.request", "body": json.dumps(body).encode()}

    state = {"call": call, "headers": {"a2a-version": "0.3" if old else "1.0"}}
    response = await endpoint(Request({**request.scope, "a2a": state}, receive))
    if isinstance(response, JSONResponse) and (call.retry_status or not call.incoming):
        error = json.loads(bytes(response.body)).get("error", {})
        if call.retry_status:
            raise _Refused(call.retry_status, error["message"])
        # The SDK could not parse the parameters, and quotes its exception.
        if error.get("code") in (-32602, -32603) or error.get("status") in _UNPARSED:
            raise errors.InvalidParamsError("The parameters are not valid for this operation")
    return response


def _id_of(body: object) -> str | int | None:
    id = body.get("id") if isinstance(body, dict) else None
    return id if type(id) is int or (isinstance(id, str) and is_storable(id)) else None


def _error(error: errors.A2AError, operation: str, body: object, status: int = 0) -> Response:
    """In JSON-RPC's form at the base address, and in HTTP+JSON's below it."""
    unreadable = isinstance(error, errors.JSONParseError)
    if not operation:
        # The SDK can write only its other class of this name.
        rpc_error = JSONParseError(message=error.message) if unreadable else error
        payload = build_error_response(_id_of(body), rpc_error)
        return JSONResponse(payload, status or 200, _HEADERS.get(status))
    if unreadable:  # HTTP+JSON has no such error
        error = errors.InvalidRequestError(error.message)
    payload = build_rest_error_payload(error)
    fields = payload["error"]
    fields.update(code=status or fields["code"], status=_GRPC_STATUS.get(status, fields["status"]))
    return JSONResponse(payload, fields["code"], _HEADERS.get(status))


def _labelled(response: Response, request: Request) -> Response:
    headers = request.headers
    # Callers written before A2A had a media type of its own expect plain JSON.
    asked = A2A_JSON_MEDIA_TYPE in headers.get("accept", "") + headers.get("content-type", "")
    if response.media_type == A2A_JSON_MEDIA_TYPE and not asked:
        response.headers["Content-Type"] = JSONResponse.media_type
    for name in ("A2A-Extensions", "X-A2A-Extensions"):
        if EXTENSION in "".join(headers.getlist(name)):
            response.headers[name] = EXTENSION
    return response
