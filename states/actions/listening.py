"""Taking in what the customer sends, in any state before the relay."""

from dataclasses import replace

from states import policy
from states.actions.trips import LINE_LENGTH, apply_corrections, forget_trip
from states.arrows import calls
from states.buttons import reading_of
from states.conversation import Conversation
from states.effects import Understand
from states.events import ButtonPressed, CustomerWrote, LoggedIn, Login, SpecialistWrote, Understood
from states.reading import Intent, Topic
from states.replies import Relayed
from states.slots import IDENTITY_SLOTS, Ask, Rejection, Slots, Source, Why, merge
from states.turn import Turn

_LOOKED_UP_BY = {"has_account", "account_type", "email", "cnpj"}
_SPLIT = ("adults", "children")  # repeated back together, so that neither is misread
_BEYOND_TRIP = (
    Intent.SIDE_QUESTION,
    Intent.COMMERCIAL_DOUBT,
    Intent.PROPOSAL_PROBLEM,
    Intent.UNKNOWN,
)


def fill(turn: Turn, values: Slots, source: Source) -> list[str]:
    """Store values with their source, and return the names of the slots that changed."""
    conversation = turn.conversation
    before, slots = conversation.slots.known(), merge(conversation.slots, values)
    after = slots.known()
    changed = [name for name, value in after.items() if before.get(name) != value]
    sources = {name: was for name, was in conversation.sources.items() if name in after}
    turn.update(slots=slots, sources=sources | dict.fromkeys(changed, source))
    if conversation.summary and _contradicts(conversation.slots, slots):
        turn.update(summary=None)
    if conversation.handoff and _LOOKED_UP_BY.intersection(changed):
        turn.update_handoff(account=None)
    return changed


def _contradicts(before: Slots, now: Slots) -> bool:
    replaced = any(
        name not in IDENTITY_SLOTS and name != "party_size" and getattr(now, name) != value
        for name, value in before.known().items()
    )
    added = now.extra_destinations != before.extra_destinations
    return replaced or added or before.travellers not in (None, now.travellers)


def take_values(turn: Turn, values: Slots) -> list[str]:
    """Store what the customer said, except what the login settles, and plan to repeat it back."""
    reading, before = turn.reading, turn.conversation.slots
    settled, said = policy.slots_of(turn.conversation.login).known(), values.known()
    overruled = tuple(
        Rejection(name, Why.SET_BY_LOGIN)
        for name in ("account_type", "email")
        if name in settled and name in said and str(said[name]).lower() != settled[name].lower()
    )
    changed = fill(turn, values.only(said.keys() - settled.keys()), _source_of_values(turn))
    if by_model := dict.fromkeys(set(changed) & set(reading.from_model), Source.MODEL):
        turn.update(sources=turn.conversation.sources | by_model)
    turn.draft(
        opening=() if reading.language == "pt" else (f"language_{reading.language}",),
        noted=(*changed, *(_SPLIT if _SPLIT[0] in changed or _SPLIT[1] in changed else ())),
        rejected=(*reading.faults, *overruled),
    )
    apply_corrections(turn, before)
    return changed


def _source_of_values(turn: Turn) -> Source:
    return Source.BUTTON if turn.reading.source is Source.BUTTON else Source.RULES


@calls(Understand)
def understand(turn: Turn) -> Understand:
    """read the message"""
    message = turn.event_as(CustomerWrote)
    if message.caller:
        turn.update(caller=message.caller)
        fill(turn, message.caller.values, Source.CALLER)
    conversation, asks = turn.conversation, turn.conversation.asks
    if asks == (Ask.CONFIRM,):  # the customer may answer with the value that was lacking
        asks += policy.missing(conversation.slots, policy.TRIP_REQUIRED)
    return Understand(
        text=message.text,
        asks=asks,
        known=conversation.slots,
        shown=conversation.shown,
        chosen=conversation.plan.products if conversation.plan else (),
        caller_summary=conversation.caller.summary if conversation.caller else "",
    )


def read_the_button(turn: Turn) -> None:
    """take the button's meaning"""
    turn.event = Understood(reading_of(turn.event_as(ButtonPressed)))


def note_values(turn: Turn) -> None:
    """note the values given"""
    take_values(turn, turn.reading.values)


def adopt_the_login(turn: Turn) -> None:
    """take name, e-mail and account type from the login"""
    login = turn.event_as(LoggedIn).login
    turn.conversation = logged_in(turn.conversation, login)


def logged_in(conversation: Conversation, login: Login) -> Conversation:
    settled, handoff = policy.slots_of(login), conversation.handoff
    return replace(
        conversation,
        login=login,
        slots=merge(conversation.slots, settled),
        sources=conversation.sources | dict.fromkeys(settled.known(), Source.LOGIN),
        # A hand-off that has not left yet must look the account up again.
        handoff=replace(handoff, account=None) if handoff and not handoff.session else handoff,
    )


def forget_everything(turn: Turn) -> None:
    """forget all but the login"""
    forget_trip(turn)
    settled = policy.slots_of(turn.conversation.login)
    turn.update(slots=settled, sources=dict.fromkeys(settled.known(), Source.LOGIN))
    turn.draft(opening=("restarted",))


def answer_the_aside(turn: Turn) -> None:
    """answer small talk or a side question"""
    reading, draft = turn.reading, turn.conversation.draft
    if reading.intent in _BEYOND_TRIP and turn.said:
        turn.update(remark=turn.said[:LINE_LENGTH])
    if reading.intent is Intent.SIDE_QUESTION:
        phrase = f"topic_{reading.topic}"
    elif reading.intent in (Intent.COMMERCIAL_DOUBT, Intent.PROPOSAL_PROBLEM):
        phrase = f"topic_{Topic.OTHER}"
    elif reading.intent is Intent.PERSON:
        phrase = "of_course"
    elif reading.intent in (Intent.GREETING, Intent.THANKS):
        phrase = reading.intent
    elif draft and (draft.noted or draft.rejected or draft.opening):
        return
    elif reading.source is Source.BUTTON:
        phrase = "old_button"
    else:
        phrase = "not_understood" if reading.intent is Intent.UNKNOWN else "all_right"
    turn.draft(opening=(phrase,))


def explain_text_only(turn: Turn) -> None:
    """say that files cannot be read"""
    turn.draft(opening=("text_only",))


def apologise(turn: Turn) -> None:
    """apologise, and ask for the message again"""
    asks = turn.conversation.asks
    turn.update(draft=None)
    turn.say(opening=("our_fault",), asks=asks, question="send_again")


def show_the_late_reply(turn: Turn) -> None:
    """show the specialist's late text"""
    turn.messages += map(Relayed, turn.event_as(SpecialistWrote).answer.texts)
