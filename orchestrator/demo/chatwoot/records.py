"""What the stand-in holds, and how Chatwoot spells it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

ACCOUNT_ID = 1
INBOX_ID = 7
MESSAGE_TYPES = ("incoming", "outgoing", "activity", "template")


@dataclass(slots=True)
class Message:
    id: int
    created_at: int
    message_type: str
    content: str | None
    private: bool = False
    source_id: str | None = None
    status: str = "sent"
    attachments: list[dict[str, Any]] = field(default_factory=list)
    content_attributes: dict[str, Any] = field(default_factory=dict)

    def listed(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        if not self.attachments:
            del fields["attachments"]
        number = MESSAGE_TYPES.index(self.message_type)
        return fields | {"message_type": number, "content_type": "text", "inbox_id": INBOX_ID}

    def pushed(self, ticket: "Ticket", event: str = "message_created") -> dict[str, Any]:
        fields = self.listed() | {
            "event": event,
            "message_type": self.message_type,
            "created_at": datetime.fromtimestamp(self.created_at, UTC).isoformat(),
            "conversation": ticket.listed(),
            "account": {"id": ACCOUNT_ID},
            "inbox": {"id": INBOX_ID},
        }
        del fields["status"], fields["inbox_id"]
        return fields


@dataclass(slots=True)
class Ticket:
    id: int
    contact: dict[str, Any]
    additional_attributes: dict[str, Any]
    last_activity_at: int
    status: str = "open"
    messages: list[Message] = field(default_factory=list)

    @property
    def customer_texts(self) -> list[str | None]:
        return [message.content for message in self.messages if message.message_type == "incoming"]

    @property
    def notes(self) -> list[str | None]:
        return [message.content for message in self.messages if message.private]

    def listed(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "inbox_id": INBOX_ID,
            "status": self.status,
            "additional_attributes": self.additional_attributes,
            "custom_attributes": {},
            "last_activity_at": self.last_activity_at,
            "meta": {"sender": self.contact},
            "messages": [message.listed() for message in self.messages[-1:]],
        }
