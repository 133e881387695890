"""What a fixture may say. Every YAML scalar arrives as text, so `no` and `007` stay as typed."""

import re
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    WithJsonSchema,
    model_validator,
)

from orchestrator.clock import LOCAL_ZONE
from orchestrator.demo.agentforce import Reply
from states.conditions import Aspect
from states.conversation import Cause, Channel
from states.events import Action, Caller
from states.handoff import ErrorCode, Moment, Reason, Status
from states.machine import TripMachine
from states.reading import Reading
from states.slots import SLOTS, Ask

T = TypeVar("T")

Fault = Literal[
    "catalog", "accounts", "model", "pdf", "database", "breaker", "handoff_limit", "desk", "bug"
]
INPUTS = ("say", "press", "attach", "together", "resend")
ACTIONS = (*INPUTS, "login", "wait", "restart", "specialist_writes", "stored_state")
_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days"}
_DURATION = r"(\d{1,5}(?:\.\d+)?) ?(s|min|h|d)[a-z]*"
_SCALAR = {"type": ["string", "number", "boolean"]}


def suggestion(word: str, choices: Any) -> str:
    choices = [str(choice) for choice in choices]
    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lower, n=1):
        return f"did you mean `{by_lower[close[0]]}`?"
    return f"use one of: {', '.join(choices)}"


def _one_of(kind: str, names: tuple[str, ...]) -> Any:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"`{name}` is not {kind}; {suggestion(name, names)}")
        return name

    return AfterValidator(check)


def _duration(text: Any) -> timedelta:
    match = re.fullmatch(_DURATION, text.strip().lower()) if isinstance(text, str) else None
    if not match:
        raise ValueError("write a number and a unit, such as `90 s`, `31 min`, `2 h` or `1 d`")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def _moment(text: Any) -> datetime:
    """A day starts at ten in the morning, in São Paulo."""
    try:
        iso = re.sub(r"^(\d\d)/(\d\d)/(\d{4})", r"\3-\2-\1", text)
        if len(iso) <= 10:
            return datetime.combine(date.fromisoformat(iso), time(10), LOCAL_ZONE)
        moment = datetime.fromisoformat(iso)
    except (TypeError, ValueError):
        raise ValueError("write a date as `2026-03-02` or `2026-03-02 23:50`") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=LOCAL_ZONE)


def _or(short: dict[str, Any] | None = None) -> GetPydanticSchema:
    """Tell editors about the short form: the one given, or else a list's only item."""

    def schema(core: Any, handler: Any) -> Any:
        full = handler(core)
        return {"anyOf": [full, short or full["items"]]}

    return GetPydanticSchema(get_pydantic_json_schema=schema)


def _under(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


Text = Annotated[str, WithJsonSchema(_SCALAR)]
Part = Annotated[str, Field(min_length=1), WithJsonSchema(_SCALAR)]
OneOrMore = Annotated[
    list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value]), _or()
]
Replies = OneOrMore[Annotated[Reply, _or(_SCALAR)]]
_STATES = tuple(str(state.value) for state in TripMachine.states)
StateName = Annotated[str, _one_of("a state", _STATES), WithJsonSchema({"enum": list(_STATES)})]
SlotName = Annotated[str, _one_of("a slot", tuple(SLOTS)), WithJsonSchema({"enum": list(SLOTS)})]
Variables = dict[str, Any]
Table = Annotated[Any, WithJsonSchema({"type": ["string", "array"], "items": {"type": "object"}})]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Claims(Section):
    """A verified login."""

    sub: Part
    name: Text | None = None
    email: Text | None = None
    roles: OneOrMore[Text] = []
    partner_code: Text | None = None


class AnyButton(Section):
    """A button that need not have been offered."""

    action: Action
    value: Text = ""


class Attachment(Section):
    name: Part
    mime: Text | None = None
    """Guessed from the name by default."""


class Push(Section):
    """What the specialist sends unprompted."""

    texts: OneOrMore[Text] = []
    status: Status | None = None
    """Ends the hand-off."""
    outcome: Text = ""
    private: bool = False
    """At the desk: a note for the team."""
    handoff: int | None = Field(None, ge=1)
    """Which of the conversation's hand-offs it belongs to; the latest by default."""


class RemoteReply(Section):
    """A reply of the remote agent. A bare string is one text."""

    texts: OneOrMore[Text] = []
    data: dict[str, Any] | None = None
    """A data part, such as `{status: ESCALATED}`."""
    state: Literal["input_required", "completed", "rejected", "failed", "canceled"] | None = None
    """Reply with a task in this state."""
    status: int = Field(200, ge=200, le=599)
    hang: bool = False


class AgentforceScript(Section):
    """The simulated org's next replies, by endpoint."""

    token: Replies = []
    start: Replies = []
    end: Replies = []


class ModelScript(Section):
    """The model's answers: a mapping is sent as JSON, and text as it is."""

    understand: Any = None
    write: Any = None


class Found(Section):
    """What the next search answers, as ids of the fixture's catalogue."""

    fits: OneOrMore[Text] = []
    alternatives: OneOrMore[Text] = []
    more: bool = False
    elsewhere: bool = False
    unmet: OneOrMore[Aspect] = []


class ExpectedLead(Section):
    """The latest lead, as stored."""

    moment: Moment | None = None
    reason: Reason | None = None
    outcome: Text | None = None
    status: Status | None = None
    error: ErrorCode | None = None


class Expect(Section):
    """Only what is written is checked. `null` means "there is none"."""

    state: StateName | None = None
    path: OneOrMore[StateName] = []
    """Every state that the step was in, from the one where it began."""
    asks: OneOrMore[Ask] = []
    """All that Trip's last message asks for, in order."""
    slots: dict[SlotName, Any] = {}
    """Values that Trip holds after the step."""
    text: OneOrMore[Part] = []
    """Passages that the step's replies contain."""
    no_text: OneOrMore[Part] = []
    """Passages that they do not contain, in any letter case."""
    authors: OneOrMore[Literal["trip", "specialist"]] = []
    """Who wrote each of the step's replies, in order."""
    cards: OneOrMore[Text] = []
    """The ids of all the cards shown, in order."""
    buttons: OneOrMore[Text] = []
    """The labels of all the buttons under the last reply."""
    link: Part | None = None
    """A passage of the link given, after URL decoding."""
    fallback: Cause | None = None
    """Why the step fell back to WhatsApp."""
    calls: OneOrMore[Part] = []
    """All the outside calls, in order, each by its first words: `start`, `end Expiration`."""
    sent: OneOrMore[Part] = []
    """Passages of what the step sent to the specialist."""
    case: dict[str, Any] = Field({}, min_length=1)
    """Fields of the latest Case that the simulated org received."""
    lead: ExpectedLead | None = None
    error: Text | None = None
    """The code of the error that refused the input."""


class Step(Section):
    """One thing that happens, how the outside world behaves meanwhile, and what must follow."""

    say: Part | None = None
    """The customer writes."""
    press: Annotated[AnyButton, _or(_SCALAR)] | Part | None = None
    """An offered button, by its label or as `action value`: `Sim, quero`, `add LIS-01`."""
    attach: Annotated[Attachment, _under("name"), _or(_SCALAR)] | None = None
    together: list[Part] | None = Field(None, min_length=2, max_length=20)
    """Messages sent without waiting for the replies."""
    resend: Literal["last"] | None = None
    """The last input is sent again, with the same id."""
    login: Claims | None = None
    wait: Annotated[timedelta, BeforeValidator(_duration), WithJsonSchema(_SCALAR)] | None = None
    """Time passes: `90 s`, `31 min`, `2 h`, `1 d`."""
    restart: Literal["clean", "crash"] | None = None
    """The server stops and starts."""
    specialist_writes: Annotated[Push, _under("texts"), _or(_SCALAR)] | None = None
    stored_state: Part | None = None
    """The server restarts on a database where another version left this state."""
    connection: Literal["drop", "resume"] | None = None
    """Beside an input, `drop` happens just after it is sent."""

    settings: Variables = {}
    """Beside `restart`: settings that change."""
    crash_during: Literal["start", "message", "end", "model"] | None = None
    """The server dies while this call waits for its reply, and starts again."""
    specialist: Replies = []
    """The simulated org's replies to the step's messages."""
    remote_agent: OneOrMore[Annotated[RemoteReply, _under("texts"), _or(_SCALAR)]] = []
    agentforce: AgentforceScript = AgentforceScript()
    model: ModelScript = ModelScript()
    search: Found | None = None
    caller: Caller | None = None
    """Replaces the fixture's `caller` for this message."""
    understood: Reading | None = None
    """Replaces what Trip makes of the message."""
    fail: OneOrMore[Fault] = []
    """What is broken during this step."""

    expect: Expect = Expect()

    @property
    def action(self) -> str:
        return next((name for name in ACTIONS if getattr(self, name) is not None), "connection")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        given = [name for name in ACTIONS if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"a step does one thing; start a new one with `- {given[1]}:`")
        if not (given or self.connection):
            raise ValueError(f"the step does nothing; give it one of: {', '.join(ACTIONS)}")
        if self.connection and given and (given[0] not in INPUTS or self.connection != "drop"):
            raise ValueError(f"give `connection: {self.connection}` a step of its own")
        if self.settings and not self.restart:
            raise ValueError("settings change only at a restart; add `restart: clean`")
        if "database" in self.fail and self.action not in (*INPUTS, "login"):
            raise ValueError("`fail: database` goes beside an input or a login")
        if self.understood and not (self.say or self.press):
            raise ValueError("`understood` goes beside `say`, or a `press` of a question")
        return self


class Fixture(Section):
    """A conversation with Trip, and what must happen in it."""

    title: Text = ""
    today: Annotated[datetime, BeforeValidator(_moment), WithJsonSchema({"type": "string"})] = (
        Field(default_factory=lambda: _moment("2026-03-02"))
    )
    """When it starts, in São Paulo: `2026-03-02` (the default) or `2026-03-02 23:50`."""
    channel: Channel = Channel.WEBCHAT
    origin: Text | None = None
    """The site that embeds the chat. One named in TRIP_WHITELABELS is a partner's."""
    login: Claims | None = None
    caller: Caller | None = None
    """On the `a2a` channel: what the calling agent says about its customer."""
    settings: Variables = {}
    """Environment variables. `null` unsets one."""
    catalog: Table = "sample"
    """`sample`, `none`, a file beside the fixture, or rows."""
    faq: Table = "none"
    accounts: Table = "sample"
    """`sample`, `none`, a file beside the fixture, or rows."""
    model: bool = False
    """A model is configured. Implied by any step that scripts it or makes it fail."""
    steps: list[Step] = Field(min_length=1)

    @property
    def has_model(self) -> bool:
        return self.model or any(
            step.model.model_fields_set or "model" in (*step.fail, step.crash_during)
            for step in self.steps
        )


def json_schema() -> dict[str, Any]:
    schema = Fixture.model_json_schema()
    for definition in schema["$defs"].values():
        if "properties" in definition:
            definition["additionalProperties"] = False
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
