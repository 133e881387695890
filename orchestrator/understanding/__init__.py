"""Turning a customer's words into a `Reading`."""

from datetime import date
from typing import Protocol

from states.effects import Understand, WriteReply
from states.events import ReplyWritten
from states.reading import Reading


class Understander(Protocol):
    async def understand(self, request: Understand, today: date) -> Reading: ...


class Writer(Protocol):
    async def write(self, request: WriteReply) -> ReplyWritten: ...
