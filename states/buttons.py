"""What each button means, and which buttons go with each question."""

from states.conditions import Aspect
from states.events import Action, ButtonPressed
from states.products import PlanKind
from states.reading import Intent, Reading, Wanted
from states.replies import Button
from states.slots import AccountType, Ask, Booked, Slots, Source

ANSWERS = {
    "has_account": Slots(has_account=True),
    "no_account": Slots(has_account=False),
    "personal": Slots(account_type=AccountType.TRAVELLER),
    "agency": Slots(account_type=AccountType.AGENCY),
    "both_booked": Slots(flights_bought=Booked.YES, lodging_booked=Booked.YES),
    "only_flights": Slots(flights_bought=Booked.YES, lodging_booked=Booked.NO),
    "only_lodging": Slots(flights_bought=Booked.NO, lodging_booked=Booked.YES),
    "none_booked": Slots(flights_bought=Booked.NO, lodging_booked=Booked.NO),
    "flights_yes": Slots(flights_bought=Booked.YES),
    "flights_no": Slots(flights_bought=Booked.NO),
    "lodging_yes": Slots(lodging_booked=Booked.YES),
    "lodging_no": Slots(lodging_booked=Booked.NO),
}

_INTENTS = {
    Action.ACCEPT: Intent.YES,
    Action.DECLINE: Intent.NO,
    Action.PERSON: Intent.PERSON,
    Action.CANCEL: Intent.CANCEL,
    Action.MORE: Intent.MORE,
    Action.RETRY: Intent.RETRY,
    Action.ADD: Intent.PICK,
    Action.REMOVE: Intent.PICK,
    Action.DONE: Intent.DONE,
    Action.PLAN: Intent.PLAN,
    Action.ANSWER: Intent.INFORM,
    Action.END: Intent.GOODBYE,
    Action.BACK: Intent.BACK,
    Action.FIX: Intent.INFORM,
    Action.LIFT: Intent.NARROW,
    Action.ASK: Intent.UNKNOWN,  # only with no words; the others count as typed
}


def reading_of(button: ButtonPressed) -> Reading:
    action, value = button.action, button.value
    lifted = tuple(aspect for aspect in Aspect if aspect == value)
    return Reading(
        intent=_INTENTS[action],
        values=ANSWERS.get(value, Slots()) if action is Action.ANSWER else Slots(),
        plan=PlanKind.CUSTOM_TOUR if action is Action.PLAN else None,
        add=(value,) if action is Action.ADD else (),
        remove=(value,) if action is Action.REMOVE else (),
        disowned=tuple(ask for ask in Ask if action is Action.FIX and ask == value),
        wanted=Wanted(lifted=lifted) if action is Action.LIFT else None,
        source=Source.BUTTON,
    )


def buttons_for(asks: tuple[Ask, ...]) -> tuple[Button, ...]:
    """The quick answers to a question."""
    if asks in ((Ask.ACCEPT_OFFER,), (Ask.CONFIRM,)):
        return (Button(Action.ACCEPT), Button(Action.DECLINE))
    wanted = set(asks) - {Ask.EMAIL}
    return tuple(
        Button(Action.ANSWER, name)
        for name, values in ANSWERS.items()
        if values.known().keys() == wanted
    )
