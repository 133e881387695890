"""The fields that Trip reads of Chatwoot's objects, in its API and in its webhooks."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool

from orchestrator.text import storable

KEY = "trip_handoff_key"
SOURCE_PREFIX = "trip:"

Id = Annotated[int, Field(strict=True, gt=0, lt=1 << 63)]


class Contact(BaseModel):
    id: Id
    identifier: str | None = None


class Ticket(BaseModel):
    """What Chatwoot calls a conversation."""

    id: Id
    inbox_id: Id
    status: str
    additional_attributes: dict[str, Any] | None = None
    last_activity_at: float = 0

    @property
    def key(self) -> str | None:
        """The hand-off's, if Trip opened this ticket."""
        key = (self.additional_attributes or {}).get(KEY)
        return storable(key) if isinstance(key, str) else None


class Attachment(BaseModel):
    data_url: str | None = None


class Message(BaseModel):
    id: Id
    message_type: int | str  # a number in the API, a word in webhooks
    private: StrictBool  # required: a message that does not say is not shown
    content: str | None = None
    content_attributes: dict[str, Any] | None = None
    attachments: list[Attachment] = []
    source_id: str | None = None

    @property
    def from_trip(self) -> bool:
        return (self.source_id or "").startswith(SOURCE_PREFIX)

    @property
    def reply(self) -> str:
        """What the customer may read of it: nothing, unless it is a public reply."""
        deleted = (self.content_attributes or {}).get("deleted")
        if self.private or deleted or self.message_type not in (1, "outgoing"):
            return ""
        # Chatwoot's editor writes a line break as a backslash before it.
        text = (self.content or "").replace("\\\n", "\n")
        links = [file.data_url for file in self.attachments if file.data_url]
        return storable("\n".join([text, *links]).strip())


class ListedMessage(Message):
    created_at: float
    status: str | None = None
