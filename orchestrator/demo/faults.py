"""Scripted trouble on the wire, for the stand-ins."""

import asyncio
from collections.abc import Awaitable, Callable

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response


class Fault(BaseModel):
    """What it leaves unset happens as usual."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    status: int = Field(200, ge=200, le=599)  # a failed one refuses the request unread
    body: str | None = None  # replaces the whole body
    delay: float = Field(0, ge=0)  # seconds
    hang: bool = False  # take the request and say nothing until the client gives up
    drop: bool = False  # take the request and cut the connection
    unread: bool = False  # hang or drop without taking the request
    times: int = Field(1, ge=1, le=10_000)

    async def apply(self, request: Request, work: Callable[[], Awaitable[Response]]) -> Response:
        await request.body()
        if self.status >= 300 or self.unread:
            response: Response = JSONResponse({"error": "A scripted failure"}, self.status)
        else:
            response = await work()
        if self.delay:
            await asyncio.sleep(self.delay)
        if self.drop:
            request.state.hang_up(request.client)
        if self.hang or self.drop:
            await request.receive()  # all that is left to come is the disconnection
        return response if self.body is None else Response(self.body, self.status)
