"""The customer's side of a replay: which frames a step sends, and what came back."""

import json
import mimetypes
from typing import Any

from orchestrator.replay.format import AnyButton, Step, suggestion
from orchestrator.replay.results import Message, Seen

Frame = dict[str, Any]


class Diverged(Exception):
    """A step could not go as written. `key` is the step's key that it concerns."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Customer:
    def __init__(self) -> None:
        self.offset = 0
        self.unanswered: set[str] = set()
        self._messages: list[Message] = []
        self._last: list[Frame] = []
        self._sent = 0

    def frames_for(self, step: Step) -> list[Frame]:
        if step.resend:
            if not self._last:
                raise Diverged("resend", "nothing was sent yet")
            return self._last
        frames: list[Frame] = []
        if step.press:
            frames = [{"type": "action", **self._button(step.press)}]
        elif file := step.attach:
            mime = file.mime or mimetypes.guess_type(file.name)[0] or "application/octet-stream"
            frames = [{"type": "attachment", "name": file.name, "mime": mime}]
        elif texts := [step.say] if step.say else step.together:
            frames = [{"type": "message", "text": text} for text in texts]
        for frame in frames:
            self._sent += 1
            frame["id"] = f"m{self._sent}"
        self._last = frames[-1:] or self._last
        return frames

    def receive(self, text: str | bytes, seen: Seen) -> Frame:
        frame: Frame = json.loads(text)
        if frame["type"] == "message":
            if frame["offset"] != self.offset + 1:
                raise Diverged("", f"message {frame['offset']} came after message {self.offset}")
            self.offset += 1
            self._messages.append(frame)
            seen.messages.append(frame)
        elif frame["type"] == "error":
            seen.error = frame["code"]
            self.unanswered.discard(frame.get("id", ""))
        elif frame["type"] in ("welcome", "turn", "status"):
            seen.state, seen.asks = frame["state"], tuple(frame.get("asks", ()))
            self.unanswered.discard(frame.get("id", ""))
        return frame

    def _button(self, wanted: AnyButton | str) -> Frame:
        if isinstance(wanted, AnyButton):
            return {"action": wanted.action, "value": wanted.value}
        offered: dict[str, Frame] = {}
        for message in reversed(self._messages):
            buttons = [(button["label"], button) for button in message.get("actions", ())]
            for card in message.get("cards", ()):
                buttons += ((f"{b['label']}: {card['name']}", b) for b in card["actions"])
            for label, button in buttons:
                offered.setdefault(label, button)
                offered.setdefault(f"{button['action']} {button['value']}".strip(), button)
            if button := offered.get(wanted):
                return {"action": button["action"], "value": button["value"]}
        hint = suggestion(wanted, offered) if offered else "there are no buttons yet"
        raise Diverged("press", f"no button `{wanted}` was offered; {hint}")
