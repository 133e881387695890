"""Turning a stored conversation into an anonymised fixture.

The console uses this in production, so it plays nothing and imports no simulator.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import yaml

from orchestrator.privacy.fakes import Fakes, people_in, strangers_in
from orchestrator.replay.history import History, PastTurn, read_history
from orchestrator.store import codec
from orchestrator.store.database import Database
from orchestrator.understanding.rules import Rules
from states import effects as fx
from states import events as ev
from states.conversation import Cause, Channel
from states.handoff import Answer, ErrorCode, Line, Presence, Status
from states.products import Product
from states.reading import Reading
from states.slots import Slots

Data = dict[str, Any]

_PARTNER = "https://parceiro.example"
_DEFAULTS = {
    "ENABLE_AGENTFORCE_HANDOFF": "true",
    "AGENTFORCE_CLIENT_SECRET": "simulated-secret",
    "AGENTFORCE_CHANNELS": "sse,webchat",
    "AGENTFORCE_ALLOW_WHITELABEL": "false",
}
_OBSTACLES: dict[str | None, Data] = {
    Cause.FLAG_OFF: {"ENABLE_AGENTFORCE_HANDOFF": "false"},
    Cause.NO_CREDENTIALS: {"AGENTFORCE_CLIENT_SECRET": None},
    Cause.CHANNEL: {"AGENTFORCE_CHANNELS": "a2a"},
    Cause.WHITELABEL: {"AGENTFORCE_ALLOW_WHITELABEL": "false"},
}
_FAULTS: dict[str | None, str] = {
    Cause.BREAKER_OPEN: "breaker",
    Cause.RATE_LIMITED: "handoff_limit",
}
_FAILURES: dict[ErrorCode, Data] = {
    ErrorCode.TIMEOUT: {"hang": True},
    ErrorCode.UNCONFIRMED: {"drop": True},
    ErrorCode.NOT_AUTHORISED: {"status": 403},
    ErrorCode.REJECTED: {"status": 422},
    ErrorCode.SESSION_GONE: {"status": 404},
    ErrorCode.OVERLOADED: {"status": 429, "times": 4},
    ErrorCode.BAD_REPLY: {"body": "not JSON"},
}


def fixture_text(database: Database, conversation_id: str) -> str:
    """Raises LookupError for an unknown id."""
    fixture = _Export(read_history(database, conversation_id)).fixture()
    return yaml.dump(fixture, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1 << 20)


class _Dumper(yaml.SafeDumper):
    """One value a line, so that a failure points at it; only short lists share one."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        short = all(isinstance(item, str) and " " not in item for item in sequence)
        return super().represent_sequence(tag, sequence, short)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _plain(value: object) -> Data:
    return dict(json.loads(codec.dump(value)))


def _given(**parts: Any) -> Data:
    return {name: part for name, part in parts.items() if part}


class _Export:
    def __init__(self, history: History) -> None:
        self._history, self._conversation = history, history.conversation
        turns = self._turns = history.turns
        found = [searched.matches for turn in turns for searched in turn.all(ev.Searched)]
        self._products = {p.id: p for each in found for p in (*each.fits, *each.alternatives)}
        readings = (each.reading for turn in turns for each in turn.all(ev.Understood))
        asked_about = (p for each in readings if each.finding for p in each.finding.about)
        self._products = {p.id: p for p in asked_about} | self._products
        self._rules = Rules({product.destination for product in self._products.values()})
        keep = (f"{product.name} {product.destination}" for product in self._products.values())
        happened = (item for turn in turns for item in (turn.input, *turn.happened))
        people = people_in(history.conversation, happened)
        self._fakes = Fakes(people, keep, strangers_in(history.steps))
        self._accounts: list[Data] = []
        self._has_accounts = False
        self._keys: list[str] = []  # of the hand-offs so far
        self._desk = self._lines_of_the_desk()

    def fixture(self) -> Data:
        conversation, turns = self._conversation, self._turns
        wanted = [self._settings_for(turn) for turn in turns]
        settings = next(filter(None, wanted), _DEFAULTS)
        steps = list(self._steps(wanted, settings)) or [{"connection": "resume"}]
        changed = {name: value for name, value in settings.items() if value != _DEFAULTS[name]}
        if conversation.whitelabel:
            changed["TRIP_WHITELABELS"] = {_PARTNER: "5511911111111"}
        for line in self._desk:
            changed["TRIP_SPECIALIST" if line is Line.FIRST else "TRIP_ESCALATION"] = "chatwoot"
        logs_in_later = any(isinstance(turn.input, ev.LoggedIn) for turn in turns)
        return _given(
            title="An exported conversation, with made-up personal details",
            today=turns and turns[0].day,
            channel=conversation.channel is not Channel.WEBCHAT and conversation.channel.value,
            origin=conversation.whitelabel and _PARTNER,
            login=conversation.login and not logs_in_later and self._claims(conversation.login),
            settings=changed,
            model=any(turn.all(fx.WriteReply) for turn in turns),
            catalog=list(map(_row, self._products.values())) or "none",
            accounts=self._accounts or ("sample" if self._has_accounts else "none"),
            steps=steps,
        )

    def _lines_of_the_desk(self) -> set[Line]:
        """Only a desk takes escalations, or leaves an answer for later."""
        lines, line = set(), Line.FIRST
        for item in (item for turn in self._turns for item in turn.happened):
            if isinstance(item, fx.OpenSession):
                line = item.line
            awaiting = isinstance(item, ev.SpecialistAnswered) and item.answer.awaiting
            if awaiting or line is Line.ESCALATION:
                lines.add(line)
        return lines

    def _settings_for(self, turn: PastTurn) -> Data | None:
        """What the settings were, if this turn depended on them."""
        if not (turn.took("handoff_wanted") or turn.took("not_eligible")):
            return None
        allowed = {"AGENTFORCE_ALLOW_WHITELABEL": "true"} if self._conversation.whitelabel else {}
        return _DEFAULTS | allowed | _OBSTACLES.get(turn.fallback, {})

    def _steps(self, wanted: list[Data | None], settings: Data) -> Iterator[Data]:
        turns, slots, state = self._turns, Slots(), ""
        day = turns[0].day if turns else None
        for index, turn in enumerate(turns):
            if (needed := wanted[index]) and needed != settings:
                changes = {name: value for name, value in needed.items() if value != settings[name]}
                yield {"restart": "clean", "settings": changes}
                settings = needed
            # In a relay the date plays no part, and a wait could end it.
            if day and turn.day > day and state != "relaying":
                yield {"wait": f"{(turn.day - day).days} d"}
                day = turn.day
            if turn.took("state_unknown"):
                yield {"stored_state": "unknown"}
            after = self._slots_after(index)
            expect = self._expect(turn, slots, after)
            yield self._action(turn.input) | self._outside(turn) | {"expect": expect}
            slots, state = after or slots, turn.state
            if turn.fallback == Cause.BREAKER_OPEN:
                yield {"wait": "2 min"}

    def _action(self, sent: ev.Input) -> Data:
        text = self._fakes.text
        match sent:
            case ev.CustomerWrote(said, None):
                return {"say": text(said)}
            case ev.CustomerWrote(said, ev.Caller(summary, values)):
                caller = ev.Caller(text(summary), self._fakes.slots(values))
                return {"say": text(said), "caller": _plain(caller)}
            case ev.ButtonPressed():
                return {"press": _plain(sent)}
            case ev.FileAttached(name, mime):
                return {"attach": {"name": text(name), "mime": mime}}
            case ev.LoggedIn(login):
                return {"login": self._claims(login)}
            case ev.SpecialistWrote(key, answer):
                push = _given(
                    texts=list(map(text, answer.texts)),
                    status=answer.status and answer.status.value,
                    outcome=text(answer.outcome),
                    handoff=key in self._keys[:-1] and self._keys.index(key) + 1,
                )
                return {"specialist_writes": push}
        return {"wait": "31 min"}

    def _claims(self, login: ev.Login) -> Data:
        return _given(
            sub=f"conta-{self._fakes.number('account', login.subject)}",
            name=login.name and self._fakes.text(login.name),
            email=login.email and self._fakes.text(login.email),
            roles=list(login.roles),
            partner_code=login.partner_code and "parceiro",
        )

    def _outside(self, turn: PastTurn) -> Data:
        """How the catalogue, the model and the specialist behaved."""
        script: Data = {}
        faults = [_FAULTS[turn.fallback]] if turn.fallback in _FAULTS else []
        for cause, result in pairwise([None, *turn.happened]):
            match cause, result:
                case fx.Understand(), ev.Understood(reading):
                    script |= self._reading(cause, reading, turn)
                case _, ev.Searched(matches):
                    script["search"] = _given(
                        fits=[product.id for product in matches.fits],
                        alternatives=[product.id for product in matches.alternatives],
                        more=matches.more,
                        elsewhere=matches.elsewhere,
                        unmet=[each.aspect.value for each in matches.unmet],
                    ) or {"fits": []}
                case _, ev.SearchFailed():
                    faults.append("catalog")
                case _, ev.ProposalFailed():
                    faults.append("pdf")
                case _, ev.ReplyWritten(reply) if reply:
                    script["model"] = {"write": {"reply": self._fakes.text(reply)}}
                case fx.LookUpAccount(), ev.AccountLookedUp():
                    self._note_accounts(cause, result)
                case fx.OpenSession(_, line), ev.SpecialistFailed(code):
                    if line in self._desk:
                        faults.append("desk")
                    else:
                        script["agentforce"] = {"start": _failure(code)}
                case fx.Brief(session) | fx.Forward(session), _ if session.line in self._desk:
                    faults += ["desk"] if isinstance(result, ev.SpecialistFailed) else []
                case fx.Brief() | fx.Forward(), ev.SpecialistFailed(code):
                    script["specialist"] = _failure(code)
                case fx.Brief() | fx.Forward(), ev.SpecialistAnswered(answer):
                    script["specialist"] = self._reply(answer)
                case fx.Forward(), ev.Interrupted():
                    script["crash_during"] = "message"
                case _, ev.Interrupted():
                    return {"fail": "bug"}
        if turn.took("handoff_wanted") or turn.took("has_a_problem_for_the_desk"):
            self._keys.append("")
        for opening in turn.all(fx.OpenSession):
            self._keys[-1] = opening.envelope.key
        return script | _given(fail=faults)

    def _reading(self, request: fx.Understand, reading: Reading, turn: PastTurn) -> Data:
        """The stored reading, where the rules alone would not arrive at it."""
        fakes = self._fakes
        request = replace(
            request,
            text=fakes.text(request.text),
            known=fakes.slots(request.known),
            recent=tuple(replace(each, text=fakes.text(each.text)) for each in request.recent),
        )
        wanted, finding = reading.wanted, reading.finding
        stored = replace(
            reading,
            values=fakes.slots(reading.values),
            unread=(),
            model_called=False,
            summary=reading.summary and fakes.text(reading.summary),
            asked="",
            rest="",
            pointers=None,
            # Its words have lost the capitals by which a name is recognised.
            wanted=wanted
            and replace(wanted, terms=wanted.terms and fakes.text(wanted.terms), words=""),
            finding=finding and replace(finding, question=fakes.text(finding.question)),
        )
        by_rules = self._rules.read(request, turn.day)
        if (
            replace(
                by_rules, unread=(), asked="", rest="", wanted=stored.wanted, party=stored.party
            )
            == stored
        ):
            return {}
        return {"understood": _plain(stored)}

    def _note_accounts(self, request: fx.LookUpAccount, result: ev.AccountLookedUp) -> None:
        user, agency = result.account.user, result.account.agency
        by_login = request.user is not None and request.user.presence is Presence.EXISTING
        looked_up = {"email": None if by_login else user, "cnpj": agency}
        for column, match in looked_up.items():
            if match is None or match.presence is Presence.UNKNOWN:
                continue
            self._has_accounts = True
            row = {
                "id": f"conta-{self._fakes.number('account', match.id or '')}",
                column: self._fakes.text(getattr(request, column)),
            }
            if match.presence is Presence.EXISTING and row not in self._accounts:
                self._accounts.append(row)

    def _reply(self, answer: Answer) -> Data:
        texts, messages = list(map(self._fakes.text, answer.texts)), []
        if answer.status is Status.ESCALATED:
            messages.append({"type": "Escalate"})
        elif answer.status is Status.FAILED:
            messages.append({"type": "Error"})
        elif answer.status:
            texts.append(f"SessionEnded:{self._fakes.text(answer.outcome)}")
        if answer.session_closed:
            messages.append({"type": "SessionEnded"})
        return {"texts": texts} | _given(messages=messages)

    def _slots_after(self, index: int) -> Slots | None:
        """The journal has them only as the next message found them."""
        if index + 1 == len(self._turns):
            return self._conversation.slots if self._history.at_rest else None
        following = self._turns[index + 1]
        if getattr(following.input, "caller", None):
            return None
        return next((request.known for request in following.all(fx.Understand)), None)

    def _expect(self, turn: PastTurn, before: Slots, after: Slots | None) -> Data:
        expect: Data = {"state": turn.state}
        if turn.asks is not None:
            expect["asks"] = turn.asks
        old, new = (_spelt(self._fakes.slots(slots)) for slots in (before, after or before))
        changed = {name: new.get(name) for name in new | old if new.get(name) != old.get(name)}
        relayed = (reply["text"] for reply in turn.replies if reply["author"] == "specialist")
        openings = [o for o in turn.all(fx.OpenSession) if o.line is Line.FIRST]
        envelope = openings[0].envelope if openings else None
        return expect | _given(
            slots=changed,
            cards=[card["id"] for reply in turn.replies for card in reply.get("cards", ())],
            text=list(map(self._fakes.text, relayed)),
            fallback=turn.fallback,
            lead=envelope and {"moment": envelope.moment.value, "reason": envelope.reason.value},
        )


def _failure(code: ErrorCode) -> Data:
    return dict(_FAILURES.get(code, {"status": 503}))


def _spelt(slots: Slots) -> Data:
    """As `expect.slots` writes them."""
    values = _plain(slots)
    for name, value in values.items():
        if name == "budget":
            values[name] = value["text"]
        elif name.endswith("_time"):
            values[name] = value[:5]
    return values


def _row(product: Product) -> Data:
    price = product.price is not None and f"{product.price:.2f}"
    return _given(
        id=product.id,
        name=product.name,
        destination=product.destination,
        type=product.type,
        price=price,
        currency=product.currency,
        url=product.url,
    )
