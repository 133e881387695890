"""Taking in what the customer sends, in any state before the relay."""

from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.values import fill, take_values
from states.arrows import calls
from states.buttons import reading_of
from states.conversation import Conversation, Exchange
from states.effects import Understand
from states.events import ButtonPressed, CustomerWrote, LoggedIn, Login, SpecialistWrote, Understood
from states.merging import merge
from states.replies import Relayed
from states.slots import Ask, Slots, Source
from states.turn import Turn

MOST_RECENT = 4
RECENT_LENGTH = 200


@calls(Understand)
def understand(turn: Turn) -> Understand:
    """read the message"""
    message = turn.event_as(CustomerWrote)
    if message.caller:
        turn.update(caller=message.caller)
        fill(turn, message.caller.values, Source.CALLER)
    conversation, asks = turn.conversation, turn.conversation.asks
    if asks == (Ask.CONFIRM,) and not policy.confirms_values(conversation):
        # The customer may answer with the value that was lacking.
        asks += policy.missing(conversation.slots, policy.TRIP_REQUIRED)
    exchange = Exchange(asks, message.text[:RECENT_LENGTH])
    turn.update(recent=(*conversation.recent, exchange)[-MOST_RECENT:], question="")
    return Understand(
        text=message.text,
        asks=asks,
        known=conversation.slots,
        shown=conversation.shown,
        chosen=conversation.plan.products if conversation.plan else (),
        caller_summary=conversation.caller.summary if conversation.caller else "",
        on_screen=conversation.on_screen,
        plan_listed=conversation.plan_listed,
        recent=conversation.recent,
        summary=conversation.summary,
        focus=conversation.focus,
        question=conversation.question,
        query=conversation.query,
        party=conversation.party,
        has_a_problem=bool(conversation.problem),
    )


def take_as_typed(turn: Turn) -> None:
    """take its words as typed"""
    turn.event = CustomerWrote(turn.event_as(ButtonPressed).value)


def read_the_button(turn: Turn) -> None:
    """take the button's meaning"""
    turn.event = Understood(reading_of(turn.event_as(ButtonPressed)))
    turn.update(recent=(), question="")


def note_values(turn: Turn) -> None:
    """note the values given"""
    take_values(turn, turn.reading.values)


def note_doubts(turn: Turn) -> None:
    """if it may have been a correction, mark the last values as unsure"""
    reading = turn.reading
    fill(turn, Slots(), reading.source, set(reading.unsure) - reading.values.known().keys())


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
        unsure=tuple(name for name in conversation.unsure if name not in settled.known()),
        # A hand-off that has not left yet must look the account up again.
        handoff=replace(handoff, account=None) if handoff and not handoff.session else handoff,
    )


def forget_everything(turn: Turn) -> None:
    """forget all but the login; the trip can be brought back"""
    trips.set_aside(turn)
    settled = policy.slots_of(turn.conversation.login)
    sources = dict.fromkeys(settled.known(), Source.LOGIN)
    turn.update(slots=settled, sources=sources, unsure=(), recent=(), problem=())
    turn.draft(opening=("restarted",))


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
