"""What the model may answer when asked to read a message."""

from pydantic import BaseModel, Field

from orchestrator.understanding.model.prompt import record
from orchestrator.understanding.model.vocabulary import EVIDENCE
from states.reading import Topic

INTENTS = (*EVIDENCE["intents"], "none")
SLOTS = tuple(EVIDENCE["slots"])
MOST_VALUES = 2 * len(SLOTS)


def _choice(names: tuple[str, ...]) -> dict[str, object]:
    return {"type": "string", "enum": list(names)}


SCHEMA = record(
    intent=_choice(INTENTS),
    evidence={"type": "string"},
    topic=_choice(tuple(topic.value for topic in Topic)),
    values={
        "type": "array",
        "items": record(
            slot=_choice(SLOTS),
            span={"type": "string"},
            means=_choice(("text", "yes", "no", "viajante", "agencia", "private", "group")),
        ),
    },
)


class Proposal(BaseModel):
    slot: str
    span: str
    means: str = "text"  # for a slot with a closed list, which choice the span states


class Answer(BaseModel):
    """Names are plain text here, so that one wrong name does not cost the rest of the answer."""

    intent: str = "none"
    evidence: str = ""  # the words that show the intent
    topic: str = ""
    values: list[Proposal] = Field([], max_length=MOST_VALUES)
