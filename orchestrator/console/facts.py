"""The details of an event or a call, as labelled texts with personal data masked or not."""

from collections.abc import Iterator

from orchestrator.console.masks import HIDDEN, Masks
from states import effects as fx
from states import events as ev
from states.handoff import Answer
from states.products import Product
from states.reading import Reading
from states.slots import PERSONAL_SLOTS, Budget, Slots, Why

Fact = tuple[str, str]

_WHY = {
    Why.INVALID: "it is not valid",
    Why.PAST: "the date has passed",
    Why.NEEDS_DAY: "it names no day",
    Why.NEEDS_AREA_CODE: "it has no area code",
    Why.NEEDS_NUMBER: "it is only an area code",
    Why.AMBIGUOUS: "it is ambiguous",
    Why.TOO_LONG: "it is too long",
    Why.NOT_IN_MESSAGE: "it is not in the message",
    Why.SET_BY_LOGIN: "the login sets it",
}


def _names(products: tuple[Product, ...]) -> str:
    return "; ".join(product.name for product in products)


class Facts:
    """Whatever a person may have written passes through `text` or `secret`."""

    def __init__(self, masks: Masks | None) -> None:
        self._masks = masks

    def text(self, text: str | None) -> str:
        return self._masks.text(text) if self._masks and text else text or ""

    def secret(self, value: str | None) -> str:
        return HIDDEN if self._masks and value else value or ""

    def slots(self, slots: Slots) -> Iterator[Fact]:
        for name, value in slots.known().items():
            if name in PERSONAL_SLOTS:
                yield name, self.secret(value)
            elif isinstance(value, bool):
                yield name, "yes" if value else "no"
            elif name != "destination_preposition":
                value = value.text if isinstance(value, Budget) else value
                yield name, self.text(", ".join(value) if isinstance(value, tuple) else str(value))

    def of(self, item: object) -> list[Fact]:
        return [(label, text) for label, text in self._of(item) if text]

    def _of(self, item: object) -> Iterator[Fact]:
        match item:
            case ev.Understood(reading):
                yield from self._reading(reading)
            case ev.ButtonPressed(action, value):
                yield "Button", f"{action} {self.text(value)}".strip()
            case ev.CustomerWrote(caller=ev.Caller(values=values)):
                yield from ((name, f"{text} (by the caller)") for name, text in self.slots(values))
            case ev.LoggedIn(login):
                yield "Name", self.secret(login.name)
                yield "Roles", ", ".join(login.roles)
            case ev.Searched(matches):
                yield "Fits", _names(matches.fits) or "nothing"
                yield "Alternatives", _names(matches.alternatives)
            case ev.ReplyWritten(reply, summary):
                yield "Reply", "the model's" if reply else "the template stands"
                yield "Summary", self.text(summary)
            case ev.AccountLookedUp(account):
                for label, found in (("User", account.user), ("Agency", account.agency)):
                    yield label, f"{found.presence} {self.secret(found.id)}" if found else ""
            case ev.SpecialistAnswered(answer) | ev.SpecialistWrote(answer=answer):
                yield from self._answer(answer)
            case ev.SpecialistFailed(code):
                yield "Error", code
            case fx.Search(query):
                yield "For", self.text(query.terms)
                yield "In", self.text(", ".join(query.destinations))
                yield "Conditions", ", ".join(each.aspect for each in query.conditions)
            case fx.MakeProposal(products=products):
                yield "Products", _names(products)
            case fx.OpenSession(envelope, line):
                yield "Key", envelope.key
                yield "Reason", f"{envelope.moment}, {envelope.reason}"
                yield "Line", line
                yield "Pending", ", ".join(envelope.pending)
            case fx.Forward(session):
                yield "Sequence", str(session.sequence)
            case fx.CloseSession(why=why):
                yield "Reason", why

    def _reading(self, reading: Reading) -> Iterator[Fact]:
        yield "Intent", f"{reading.intent} (by {reading.source})"
        for name, text in self.slots(reading.values):
            yield name, f"{text} (by {'model' if name in reading.from_model else reading.source})"
        yield "Answer from", reading.finding.basis if reading.finding else ""
        yield "Plan", reading.plan or ""
        yield "Adds", ", ".join(reading.add)
        yield "Removes", ", ".join(reading.remove)
        for fault in reading.rejected:
            yield "Rejected", f"{fault.slot} (by {fault.source}): {_WHY.get(fault.why, fault.why)}"
        yield "Unsure", ", ".join(filter(None, (*reading.unsure, reading.doubt)))
        # These words have lost the capitals and neighbours by which a name is recognised.
        yield "Not read", self.secret(" ".join(reading.unread))
        yield "Model", "called" if reading.model_called else ""

    def _answer(self, answer: Answer) -> Iterator[Fact]:
        yield "Status", answer.status or ("a reply will follow" if answer.awaiting else "")
        yield "Outcome", self.text(answer.outcome)
