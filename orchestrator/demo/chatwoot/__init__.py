"""A stand-in for Chatwoot, reached over real HTTP by replays and tests."""

from orchestrator.demo.chatwoot.desk import Desk, Kind
from orchestrator.demo.chatwoot.records import Message, Ticket

__all__ = ["Desk", "Kind", "Message", "Ticket"]
