"""The token, Agent API and Case endpoints of a simulated org."""

import asyncio
import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, get_args
from urllib.parse import parse_qsl

import jwt
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from orchestrator.clock import Clock
from orchestrator.demo.agentforce import agent, requests
from orchestrator.demo.agentforce.cases import CaseObject
from orchestrator.demo.agentforce.records import (
    Call,
    Kind,
    Received,
    Refusal,
    Reply,
    SimulatedSession,
    inform,
)

AGENT_ID = "0XxSIM000000001AAA"
CLIENT_ID = "simulated-client"
CLIENT_SECRET = "simulated-secret"
# The org's name in `instanceConfig`. It is never called, and keeps the port out of snapshots.
ENDPOINT = "https://simulated-org.invalid"
VARIABLES = (
    "Sales_Case_Payload",
    "Trip_Session_Id",
    "Handoff_Reason",
    "Account_Type",
    "Customer_Name",
    "Customer_Email",
    "Customer_Phone",
    "Summary",
    "Channel",
    "Whitelabel",
)

_AGENT_API = "/einstein/ai-agent/v1"
_DATA_API = "/services/data/v62.0"
_SIGNING_KEY = "the simulator checks tokens by memory, not by signature"
_USUAL = Reply()

# A handler checks the request, then returns the work, which runs unless a script refuses it.
Work = Callable[[Reply], Any]
Handler = Callable[[Request, Any], Work]


class Simulator:
    """Serve `app` with `hosted`. Of each thing, the latest `capacity` or more are remembered.

    A subclass may extend `arrived` and `perform`.
    """

    def __init__(self, clock: Clock | None = None, capacity: int = 10_000) -> None:
        self._clock = clock or Clock()
        self._capacity = capacity
        self._tokens: dict[str, float] = {}  # to its expiry
        self._token_count = 0
        self.reset()
        routes: tuple[tuple[Kind, str, str, Handler], ...] = (
            ("message", "POST", _AGENT_API + "/sessions/{session}/messages", self._message),
            ("start", "POST", _AGENT_API + "/agents/{agent}/sessions", self._start),
            ("end", "DELETE", _AGENT_API + "/sessions/{session}", self._end),
            ("token", "POST", "/services/oauth2/token", self._token),
            ("upsert", "PATCH", _DATA_API + "/composite/sobjects/Case/{key}", self._upsert),
            ("describe", "GET", _DATA_API + "/sobjects/Case/describe", self._describe),
        )
        self.app = Starlette(
            routes=[
                Route(path, partial(self._serve, kind, handler), methods=[method], name=kind)
                for kind, method, path, handler in routes
            ]
        )

    def reset(self) -> None:
        """Forget calls, sessions, Cases and scripts. Tokens stay good."""
        self.calls: list[Call] = []
        self.sessions: dict[str, SimulatedSession] = {}  # by id, oldest first
        self.cases = CaseObject()
        self.variables = set(VARIABLES)  # those that the API may write
        self.token_seconds = 1800
        self._scripts: defaultdict[Kind, deque[Reply]] = defaultdict(deque)
        self._session_count = 0

    def environ(self, base_url: str) -> dict[str, str]:
        return {
            "ENABLE_AGENTFORCE_HANDOFF": "true",
            "AGENTFORCE_MY_DOMAIN_URL": base_url,
            "AGENTFORCE_INSTANCE_ENDPOINT": ENDPOINT,
            "AGENTFORCE_AGENT_ID": AGENT_ID,
            "AGENTFORCE_CLIENT_ID": CLIENT_ID,
            "AGENTFORCE_CLIENT_SECRET": CLIENT_SECRET,
        }

    def restore(self, session: SimulatedSession) -> None:
        """Take back a session of an earlier run, whose number is then not used again."""
        self.sessions[session.id] = session
        self._session_count = max(self._session_count, int(session.id.rpartition("-")[2]))

    def script(self, kind: Kind, *replies: Reply | Mapping[str, Any] | str) -> None:
        """Queue replies for the next valid requests of one kind."""
        if kind not in get_args(Kind):
            raise ValueError(f"{kind!r} is not one of {', '.join(get_args(Kind))}")
        for reply in map(Reply.model_validate, replies):
            self._scripts[kind].extend([reply] * reply.times)

    def script_next(self, kind: Kind, reply: Reply) -> None:
        """Put one reply ahead of those that are queued."""
        self._scripts[kind].appendleft(reply)

    @property
    def unused(self) -> dict[Kind, int]:
        """How many scripted replies no request has taken."""
        return {kind: len(queue) for kind, queue in self._scripts.items() if queue}

    def expire_token(self) -> None:
        self._tokens.clear()

    async def _serve(self, kind: Kind, handler: Handler, request: Request) -> Response:
        try:
            call = self._record(kind, request, await request.body())
        except ClientDisconnect:
            return Response(status_code=400)
        self.arrived(kind, request)
        reply = _USUAL
        try:
            if kind != "token":
                self._authorise(request)
            work = handler(request, call.body)
            if queue := self._scripts[kind]:
                reply = queue.popleft()
            status, content = await self.perform(kind, request, work, reply)
        except ValidationError as error:
            first = error.errors()[0]
            refusal = Refusal(400, "BadRequestException", f"{first['loc']}: {first['msg']}")
            status, content = 400, self._error_body(call, refusal)
        except Refusal as refusal:
            status, content = refusal.status, self._error_body(call, refusal)
        if not (reply.hang or reply.drop):
            call.status = status
        body = json.dumps(content) if reply.body is None else reply.body
        return Response(body, status, media_type="application/json")

    def arrived(self, kind: Kind, request: Request) -> None:
        """Called for each request, once it is in `calls` and before it is checked."""

    async def perform(
        self, kind: Kind, request: Request, work: Work, reply: Reply
    ) -> tuple[int, Any]:
        """The status and content for a valid request. Raises `Refusal`."""
        if reply.expire_token:
            self.expire_token()
            raise Refusal(401, "Unauthorized", "The token has expired")
        session = self.sessions.get(request.path_params.get("session", ""))
        # A server error can come after the agent has read the message. A 4xx never does.
        taken = reply.status < 300 or (kind == "message" and reply.status >= 500)
        content = work(reply) if taken else None
        if session and session.open and reply.status == 404:
            session.end_reason = "Expiration"
        with _occupying(session, reply):
            if reply.delay:
                await asyncio.sleep(reply.delay)
            if reply.drop:
                request.state.hang_up(request.client)
            if reply.hang or reply.drop:
                await request.receive()  # all that is left to come is the disconnection
        if reply.status >= 300:
            raise Refusal(reply.status, reply.error, "A scripted failure")
        return reply.status, content

    def _record(self, kind: Kind, request: Request, raw: bytes) -> Call:
        body: Any = raw.decode(errors="replace") or None
        media_type = request.headers.get("content-type", "").partition(";")[0]
        if media_type == "application/json":
            with suppress(ValueError):
                body = json.loads(raw)
        elif kind == "token" and media_type == "application/x-www-form-urlencoded":
            body = dict(parse_qsl(body or ""))
            body["client_secret"] = "***" if body.get("client_secret") == CLIENT_SECRET else "wrong"
        reason = request.headers.get("x-session-end-reason")
        headers = {"x-session-end-reason": reason} if reason else {}
        call = Call(kind, request.method, request.scope["path"], headers, body)
        self._remember(self.calls, call)
        return call

    def _authorise(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme != "Bearer" or self._tokens.get(token, 0) <= self._clock.now().timestamp():
            raise Refusal(401, "Unauthorized", "The token is unknown or has expired")

    def _token(self, request: Request, form: Any) -> Work:
        if not isinstance(form, dict) or form.get("grant_type") != "client_credentials":
            raise Refusal(400, "unsupported_grant_type", "grant type not supported")
        if form.get("client_id") != CLIENT_ID:
            raise Refusal(400, "invalid_client_id", "client identifier invalid")
        if form.get("client_secret") != "***":
            raise Refusal(400, "invalid_client", "invalid client credentials")

        def issue(reply: Reply) -> Any:
            self._token_count += 1
            now = int(self._clock.now().timestamp())
            expiry = now + self.token_seconds
            claims = {"jti": str(self._token_count), "iat": now, "exp": expiry}
            token = jwt.encode(claims, _SIGNING_KEY)
            self._tokens[token] = expiry
            self._trim(self._tokens)
            return {
                "access_token": token,
                "token_type": "Bearer",
                "token_format": "jwt",
                "scope": "sfap_api chatbot_api api",
                "instance_url": _base_url(request),
                "api_instance_url": _base_url(request),
                "issued_at": str(now * 1000),
            }

        return issue

    def _start(self, request: Request, body: Any) -> Work:
        start = requests.Start.model_validate(body)
        if request.path_params["agent"] != AGENT_ID:
            raise Refusal(400, "BadRequestException", "Not a valid agent ID")
        if start.instance_config.endpoint not in (ENDPOINT, _base_url(request)):
            raise Refusal(500, "EngineConfigLookupException", "No org has this endpoint")
        for variable in start.variables:
            if variable.name not in self.variables:
                raise Refusal(400, "InternalVariableMutationAttemptException", variable.name)

        def open_session(reply: Reply) -> Any:
            self._session_count += 1
            session = SimulatedSession(
                f"00000000-0000-4000-8000-{self._session_count:012}",
                start.external_session_key,
                {variable.name: variable.value for variable in start.variables},
            )
            self.sessions[session.id] = session
            self._trim(self.sessions)
            messages = reply.scripted_messages()
            if messages is None:
                messages = [inform(agent.TEXTS["greeting"])]
            return {"sessionId": session.id} | _reply_body(session, messages)

        return open_session

    def _message(self, request: Request, body: Any) -> Work:
        message = requests.Send.model_validate(body).message
        session = self._open_session(request)
        if session.busy:
            raise Refusal(423, "Locked", "The session is busy")
        if session.messages and message.sequence_id <= session.messages[-1].sequence:
            raise Refusal(400, "BadRequestException", "sequenceId must rise")

        def converse(reply: Reply) -> Any:
            self._remember(session.messages, Received(message.sequence_id, message.text))
            messages = reply.scripted_messages()
            if messages is None:
                messages = agent.answer(session) if reply.status < 300 else []
            if agent.CASE_CREATED in messages and session.payload:
                with suppress(Refusal, ValidationError):  # as when the agent's own flow fails
                    self._save_cases("External_ID__c", session.payload)
            return _reply_body(session, messages)

        return converse

    def _end(self, request: Request, body: Any) -> Work:
        reason = request.headers.get("x-session-end-reason")
        if reason not in requests.END_REASONS:
            raise Refusal(400, "BadRequestException", "Bad x-session-end-reason")
        session = self._open_session(request)
        # A hung call does not block this: the client's giving up would race with it.
        if session.busy == "working":
            raise Refusal(423, "Locked", "The session is busy")

        def end(reply: Reply) -> Any:
            session.end_reason = reason
            return _reply_body(session, [{"type": "SessionEnded", "reason": "ClientRequest"}])

        return end

    def _upsert(self, request: Request, body: Any) -> Work:
        return lambda reply: self._save_cases(request.path_params["key"], body)

    def _describe(self, request: Request, body: Any) -> Work:
        return lambda reply: self.cases.describe

    def _save_cases(self, key_field: str, body: Any) -> Any:
        results = self.cases.upsert(key_field, requests.Upsert.model_validate(body))
        self._trim(self.cases.records)
        return results

    def _open_session(self, request: Request) -> SimulatedSession:
        session = self.sessions.get(request.path_params["session"])
        if session is None or not session.open:
            raise Refusal(404, "NotFoundException", "No such session")
        return session

    def _error_body(self, call: Call, refusal: Refusal) -> Any:
        if call.kind == "token":
            return {"error": refusal.error, "error_description": str(refusal)}
        if call.kind in ("upsert", "describe"):
            return [{"errorCode": refusal.error, "message": str(refusal)}]
        return {
            "status": refusal.status,
            "path": call.path,
            "requestId": "simulated",
            "error": refusal.error,
            "message": str(refusal),
            "timestamp": int(self._clock.now().timestamp() * 1000),
        }

    def _remember(self, items: list[Any], item: Any) -> None:
        items.append(item)
        if len(items) > 2 * self._capacity:
            del items[: -self._capacity]

    def _trim(self, items: dict[str, Any]) -> None:
        if len(items) > 2 * self._capacity:
            for key in list(items)[: -self._capacity]:
                del items[key]


@contextmanager
def _occupying(session: SimulatedSession | None, reply: Reply) -> Iterator[None]:
    if session is None or session.busy or reply.drop:
        yield
        return
    session.busy = "hung" if reply.hang else "working"
    try:
        yield
    finally:
        session.busy = None


def _reply_body(session: SimulatedSession, messages: list[dict[str, Any]]) -> dict[str, Any]:
    for message in messages:
        if message.get("type") == "SessionEnded" and session.open:
            session.end_reason = str(message.get("reason", "Action"))
    # As in Salesforce's own sample, this link leads to the streaming endpoint.
    stream = f"{ENDPOINT}{_AGENT_API}/sessions/{session.id}/messages/stream"
    return {"messages": messages, "_links": {"messages": {"href": stream}}}


def _base_url(request: Request) -> str:
    root: str = request.scope.get("root_path", "")
    return f"{request.url.scheme}://{request.url.netloc}{root}"
