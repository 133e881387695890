"""A turn's steps, gathered as rows until the next commit."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic_core import to_json

from orchestrator import wording
from orchestrator.recap import noted
from orchestrator.runner.frames import frame
from orchestrator.store import codec
from orchestrator.store.conversations import row_of
from orchestrator.store.records import Commit, Frame, Record
from states.arrows import mark_of
from states.effects import Effect
from states.events import CustomerInput, Event
from states.handoff import Envelope, Lead
from states.turn import Turn

CaseOf = Callable[[Envelope], dict[str, Any]]

CUSTOMER, SYSTEM = "c:", "s:"  # so that a client's id can never collide with one of ours
_MARK_LENGTH = 200
_arrow_mark = cache(mark_of)


class Ledger:
    def __init__(
        self, record: Record, words: wording.Wording, case_of: CaseOf, marked: set[str]
    ) -> None:
        self.record = record.copy()
        self.agenda: list[Event | Effect] = list(record.pending)
        self.steps: list[Turn] = []  # not yet committed
        self._words = words
        self._case_of = case_of
        self._marked = marked
        self._told = record.conversation
        self._commit = Commit()

    def begin(self, input_id: str, event: Event, now: float, *, stored: bool) -> None:
        """Start the next input's turn. One that is not stored yet goes in with the first commit."""
        record = self.record
        record.last_input += 1
        record.turn_id = input_id
        self.agenda.append(event)
        if not stored:
            self._commit.inputs.append(
                {
                    "conversation_id": record.conversation.id,
                    "number": record.last_input,
                    "id": input_id,
                    "at": now,
                    "event": codec.dump_items([event]),
                    "turn": None,
                }
            )
        if isinstance(event, CustomerInput):
            text = wording.echo(record.conversation, event)
            self._add_message({"author": "customer", "text": text, "id": input_id[2:]}, now)

    def add(self, event: Event, turn: Turn) -> None:
        """Take a step in, whole or not at all."""
        record, conversation, now = self.record, turn.conversation, turn.world.now.timestamp()
        messages = [self._words.message(conversation, message) for message in turn.messages]
        leads = [self._lead_row(turn.lead, now)] if turn.lead else []
        marks = [" ".join(m.replace("\0", " ").split())[:_MARK_LENGTH] for m in turn.marks]
        entry = {
            "conversation_id": conversation.id,
            "step": record.last_step + 1,
            "input": record.last_input if record.turn_id else None,
            "at": now,
            "event": codec.dump_items([event]),
            "transitions": " ".join(turn.transitions),
            "effects": codec.dump_items(turn.effects),
            "marks": "\n".join(marks),
        }

        record.conversation = conversation
        record.last_step += 1
        self.agenda[:0] = turn.effects
        self.steps.append(turn)
        self._commit.journal.append(entry)
        self._commit.leads += leads
        for fields in messages:
            self._add_message(fields, now)
        for label in (*map(_arrow_mark, turn.transitions), *marks):
            if label not in self._marked:
                self._marked.add(label)
                row = {"label": label, "conversation_id": conversation.id, "at": now}
                self._commit.marks.append(row)

    def seal(self, worker: int, now: float) -> tuple[Commit, Record, Frame | None]:
        """The rows so far, the record that they leave, and the frame that closes a whole turn."""
        record, commit, key = self.record, self._commit, self.record.conversation.id
        closing = None if self.agenda else self._closing_frame()
        if closing and record.turn_id:
            if commit.inputs:
                commit.inputs[0]["turn"] = closing.text
            else:
                commit.turns.append(
                    {"key": key, "finished": record.last_input, "turn": closing.text}
                )
            record.turn_id = None
        record.pending = tuple(self.agenda)
        record.owner = worker if self.agenda else None
        record.version += 1
        commit.conversation = row_of(record, now)
        commit.conversation.update(key=key, read=record.version - 1)
        self._commit = Commit()
        return commit, record.copy(), closing

    def _closing_frame(self) -> Frame:
        conversation, input_id = self.record.conversation, self.record.turn_id or SYSTEM
        fields: dict[str, Any] = {"state": conversation.state, "asks": conversation.asks}
        told = self._told
        if conversation.slots is not told.slots or conversation.unsure or told.unsure:
            fields["noted"] = noted(conversation)
        if input_id.startswith(CUSTOMER):
            return frame("turn", id=input_id[2:], **fields)
        return frame("status", **fields)

    def _add_message(self, fields: dict[str, Any], now: float) -> None:
        record = self.record
        record.last_offset += 1
        self._commit.messages.append(
            {
                "conversation_id": record.conversation.id,
                "position": record.last_offset,
                "input": record.last_input if record.turn_id else None,
                "frame": frame("message", offset=record.last_offset, **fields, at=int(now)).text,
            }
        )

    def _lead_row(self, lead: Lead, now: float) -> dict[str, Any]:
        envelope = lead.envelope
        return {
            "key": envelope.key,
            "conversation_id": envelope.conversation_id,
            "moment": envelope.moment.value,
            "outcome": str(lead.outcome),
            "created_at": now,
            "updated_at": now,
            "pushed_at": None,
            "case_id": None,
            "push_error": None,
            "result": codec.dump(lead.result) if lead.result else None,
            "envelope": codec.dump(envelope),
            "payload": to_json(self._case_of(envelope)).decode(),
        }
