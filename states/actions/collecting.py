"""From the customer's consent to the opening of a session, or to WhatsApp."""

import hashlib
from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.answers import count_failures
from states.actions.values import go_where_it_was_asked_about, take_values
from states.arrows import calls
from states.buttons import buttons_for
from states.conversation import Cause
from states.effects import LookUpAccount, OpenSession
from states.events import AccountLookedUp, Action
from states.handoff import (
    ErrorCode,
    Handoff,
    Lead,
    Match,
    Moment,
    NextAction,
    Offer,
    Outcome,
    Presence,
    Reason,
    Result,
    Status,
)
from states.products import PlanKind
from states.reading import Intent
from states.replies import Button, LinkKind
from states.slots import AccountType, Ask, Booked, asks_for
from states.turn import Turn

_CANCEL = Button(Action.CANCEL)
_MOST_QUESTIONS = 8


def keep_lead(turn: Turn, outcome: str) -> None:
    """Store the lead as it stands, once there is a way to reach the customer."""
    conversation, handoff = turn.conversation, turn.handoff
    reachable = conversation.slots.email or conversation.slots.phone
    if reachable and handoff.offer.reason is not Reason.AFTER_SALES:
        envelope = policy.envelope_of(conversation, handoff, turn.world.policy)
        turn.lead = Lead(envelope, outcome, handoff.result)


def conclude(turn: Turn, outcome: str, result: Result) -> None:
    turn.update_handoff(result=result, outcome=outcome, deadline=None, awaiting_answer=False)
    turn.marks.append(f"result:{turn.handoff.offer.moment}:{result.status}:{outcome}")
    keep_lead(turn, outcome)


def give_whatsapp(turn: Turn, cause: Cause, phrase: str, asks: tuple[Ask, ...] = ()) -> None:
    turn.update(trip_sent=True, undo=None)
    turn.marks.append(f"fallback:{cause}")
    question = "or_send_it_here" if asks else None
    turn.say(phrases=(phrase,), link=LinkKind.WHATSAPP, asks=asks, question=question)


# Consent


def _note_the_topic(turn: Turn) -> None:
    trips.add_to_briefing(turn, turn.conversation.remark)
    trips.add_to_briefing(turn, turn.said)
    turn.update(remark="")


def _person_offer(turn: Turn, earlier: Offer | None) -> Offer:
    plan = turn.conversation.plan
    quoting = PlanKind.QUOTE in (turn.reading.plan, plan and plan.kind)
    issue = earlier.issue if earlier else None
    return Offer(Moment.M2, Reason.QUOTE if quoting or issue else Reason.PERSON_REQUESTED, issue)


def note_what_it_is_about(turn: Turn) -> None:
    """note the values given"""
    conversation = turn.conversation
    result = conversation.handoff.result if conversation.handoff else None
    served = result is not None and result.status is Status.COMPLETED
    if conversation.trip_sent and (served or trips.moves_elsewhere(turn)):
        trips.leave_the_sent_trip(turn)
    take_values(turn, trips.make_room(turn))
    go_where_it_was_asked_about(turn)


def take_the_request_as_consent(turn: Turn) -> None:
    """take the request as consent (M2)"""
    _note_the_topic(turn)
    turn.update(offer=_person_offer(turn, turn.conversation.offer))
    turn.draft(opening=("of_course",))
    turn.marks.append(f"offered:{Moment.M2}")


def take_the_question_as_the_topic(turn: Turn) -> None:
    """if the offer was for a question, make that the topic"""
    conversation = turn.conversation
    if conversation.offer and conversation.offer.moment is Moment.M2:
        earlier = tuple(line for line in conversation.briefing if line != conversation.remark)
        lines = filter(None, (conversation.remark, *earlier[1 - trips.BRIEFING_LINES :]))
        turn.update(briefing=tuple(lines), remark="")


def begin_the_handoff(turn: Turn) -> None:
    """start a hand-off, with a new key"""
    conversation = turn.conversation
    assert conversation.offer
    number = conversation.handoffs + 1
    # Derived, not drawn, so that a step stays deterministic.
    suffix = hashlib.sha256(f"{conversation.id}:{number}".encode()).hexdigest()[:8]
    handoff = Handoff(f"{conversation.id}:{suffix}", conversation.offer)
    turn.update(handoff=handoff, handoffs=number, offer=None, trip_sent=False, browsed=None)
    if handoff.offer.moment is not Moment.M2:
        turn.update(problem=())  # the customer has gone on to buy something
    turn.marks.append(f"consented:{handoff.offer.moment}")


def switch_to_m2(turn: Turn) -> None:
    """switch to M2, which asks for the identity only"""
    handoff = turn.handoff
    if handoff.offer.moment is Moment.M2:
        # Insisting counts as a failed try, so that it soon leads to WhatsApp.
        count_failures(turn, policy.missing(turn.conversation.slots, turn.conversation.asks))
    else:
        turn.update_handoff(offer=_person_offer(turn, handoff.offer))
        turn.marks += (f"offered:{Moment.M2}", f"consented:{Moment.M2}")
        _note_the_topic(turn)
    turn.draft(opening=("of_course",))


def abandon_the_handoff(turn: Turn) -> None:
    """keep the lead as abandoned"""
    result = Result(Status.RETURN_TO_TRIAGE, "cancelled", NextAction.RESUME_TRIP)
    conclude(turn, Outcome.ABANDONED, result)


def put_the_offer_back(turn: Turn) -> None:
    """go back to the offer"""
    offer = turn.handoff.offer
    turn.update(offer=None if offer.moment is Moment.M2 else offer)
    turn.draft(opening=("going_back",))


def refuse_by_the_access_gate(turn: Turn) -> None:
    """refuse it as `nao_permitido`, and go back to the proposal"""
    result = Result(Status.RETURN_TO_TRIAGE, "nao_permitido", NextAction.RESUME_TRIP)
    conclude(turn, Outcome.ABANDONED, result)
    plan = turn.conversation.plan
    turn.update(plan=plan and replace(plan, finished=False))
    turn.draft(phrases=(f"not_allowed_{turn.handoff.offer.moment.lower()}",))


# Questions


def _say(
    turn: Turn, asks: tuple[Ask, ...], buttons: tuple[Button, ...], question: str | None = None
) -> None:
    turn.marks += (f"asked:{ask}" for ask in asks)
    keep_lead(turn, Outcome.COLLECTING)
    turn.say(asks=asks, question=question, buttons=(*buttons, _CANCEL))


def _ask(turn: Turn, asks: tuple[Ask, ...], question: str | None = None) -> None:
    questions = _remember(turn, asks)
    back = (Button(Action.BACK),) if len(questions) > 1 else ()
    _say(turn, asks, (*buttons_for(asks), *back), question)


def _remember(turn: Turn, asks: tuple[Ask, ...]) -> tuple[tuple[Ask, ...], ...]:
    """The rest of a question is no new question, and one that is put again ends the list."""
    questions = turn.handoff.questions
    same = (at for at, earlier in enumerate(questions) if set(asks) <= set(earlier))
    at = next(same, None)
    if at is not None and at == len(questions) - 1:
        return questions
    questions = (*questions[:at], asks)[-_MOST_QUESTIONS:]
    turn.update_handoff(questions=questions)
    return questions


def ask_who_the_customer_is(turn: Turn) -> None:
    """ask for the next part of the identity, after the privacy notice"""
    if not turn.conversation.privacy_told:
        turn.update(privacy_told=True)
        turn.draft(phrases=("privacy",))
    _ask(turn, policy.identity_question(turn.conversation.slots, turn.handoff))


def ask_about_the_trip(turn: Turn) -> None:
    """ask for destination, date and travellers, then flights and lodging"""
    _ask(turn, policy.case_question(turn.conversation.slots, turn.handoff))


def ask_for_it_again(turn: Turn) -> None:
    """ask for it again"""
    _ask(turn, turn.reading.disowned)


def offer_a_partial_handoff(turn: Turn) -> None:
    """offer to go on without the value"""
    _ask(turn, (Ask.CONFIRM,), "way_out")


def ask_to_confirm_the_values(turn: Turn) -> None:
    """show the values, and ask whether they are right"""
    draft = turn.conversation.draft
    turn.update(draft=draft and replace(draft, noted=draft.corrected))  # the list has the rest
    _remember(turn, (Ask.CONFIRM,))
    buttons = (Button(Action.ACCEPT, "values"), Button(Action.DECLINE, "values"))
    _say(turn, (Ask.CONFIRM,), buttons, "confirm_values")


def ask_what_is_wrong(turn: Turn) -> None:
    """ask which value is wrong, with a button for each"""
    conversation = turn.conversation
    given = conversation.slots.known().keys() - policy.slots_of(conversation.login).known().keys()
    fixable = asks_for(given - {"has_account"})
    buttons = tuple(Button(Action.FIX, ask) for ask in fixable)
    _say(turn, asks_for(conversation.unsure) or fixable, buttons, "what_is_wrong")


def go_on_without_it(turn: Turn) -> None:
    """go on without the value"""
    lacking = policy.missing(turn.conversation.slots, policy.TRIP_REQUIRED)
    turn.update_handoff(partial=bool(lacking))


@calls(LookUpAccount)
def look_up_the_account(turn: Turn) -> LookUpAccount:
    """look up the account and the agency, read-only"""
    login, slots = turn.conversation.login, turn.conversation.slots
    user = None
    if login:
        user = Match(Presence.EXISTING, login.subject)
    elif slots.has_account is False:
        user = Match(Presence.NEW)
    cnpj = slots.cnpj if slots.account_type is AccountType.AGENCY else None
    return LookUpAccount(user, slots.email or "", cnpj)


def note_the_account(turn: Turn) -> None:
    """note the match for the specialist only"""
    turn.update_handoff(account=turn.event_as(AccountLookedUp).account)
    turn.marks.append(f"identified:{turn.handoff.offer.moment}")


def complete_the_case(turn: Turn) -> None:
    """mark unanswered flights and lodging, keep the lead, and say that a specialist is coming"""
    slots = turn.conversation.slots
    if turn.handoff.offer.moment is not Moment.M2:
        flights, lodging = slots.flights_bought, slots.lodging_booked
        slots = replace(
            slots,
            flights_bought=flights or Booked.UNANSWERED,
            lodging_booked=lodging or Booked.UNANSWERED,
        )
    turn.update(slots=slots, trip_sent=True, recent=(), undo=None)
    keep_lead(turn, Outcome.RELAYING)
    turn.say(phrases=("connecting",))


@calls(OpenSession)
def open_a_session(turn: Turn) -> OpenSession:
    """open a session with the specialist"""
    envelope = policy.envelope_of(turn.conversation, turn.handoff, turn.world.policy)
    return OpenSession(envelope, turn.handoff.line)


# WhatsApp without a session


def _leave_for_whatsapp(turn: Turn, cause: Cause) -> None:
    result = Result(Status.FAILED, cause, NextAction.WHATSAPP, ErrorCode.NOT_ELIGIBLE)
    conclude(turn, Outcome.WHATSAPP, result)


def give_whatsapp_instead(turn: Turn) -> None:
    """give the WhatsApp link"""
    cause = policy.obstacle(turn.conversation, turn.world)
    assert cause
    _leave_for_whatsapp(turn, cause)
    give_whatsapp(turn, cause, "whatsapp")


def give_whatsapp_after_refusal(turn: Turn) -> None:
    """give the WhatsApp link"""
    _leave_for_whatsapp(turn, Cause.NOT_IDENTIFIED)
    give_whatsapp(turn, Cause.NOT_IDENTIFIED, "whatsapp_refused")


def give_whatsapp_as_asked(turn: Turn) -> None:
    """give the WhatsApp link"""
    _leave_for_whatsapp(turn, Cause.NOT_IDENTIFIED)
    turn.draft(opening=("of_course",))
    give_whatsapp(turn, Cause.NOT_IDENTIFIED, "whatsapp")


def give_whatsapp_as_a_way_out(turn: Turn) -> None:
    """give the WhatsApp link; the value is still welcome"""
    slots = turn.conversation.slots
    _leave_for_whatsapp(turn, Cause.NOT_IDENTIFIED)
    asks = policy.missing(slots, policy.identity_required(slots))
    give_whatsapp(turn, Cause.NOT_IDENTIFIED, "whatsapp_way_out", asks)


def resume_the_handoff(turn: Turn) -> None:
    """take the hand-off up again"""
    turn.update_handoff(result=None, failed_tries=())
    turn.update(trip_sent=False)


def correct_the_lead(turn: Turn) -> None:
    """correct the stored lead, and say who has the change"""
    before, handoff = turn.conversation, turn.handoff
    take_values(turn, turn.reading.values)
    if turn.reading.intent is Intent.NOTE and not trips.add_note(turn):
        turn.draft(phrases=("notes_full",))
    now, result = turn.conversation, handoff.result
    if (now.slots, now.notes) == (before.slots, before.notes) or result is None:
        return
    # No confirmation will follow: the reply repeats the new value instead.
    turn.update(unsure=tuple(name for name in now.unsure if name in before.unsure))
    keep_lead(turn, handoff.outcome or _outcome_of(result))
    if turn.lead and result.error_code is ErrorCode.NOT_ELIGIBLE:
        turn.draft(phrases=("lead_corrected",))
    elif turn.lead:
        turn.draft(phrases=("lead_corrected", "specialist_has_the_old_value"))


def _outcome_of(result: Result) -> str:
    """For a hand-off stored in format 1, which kept its outcome only in the lead."""
    if result.error_code:
        return Outcome.WHATSAPP if result.error_code is ErrorCode.NOT_ELIGIBLE else Outcome.UNKNOWN
    return Outcome.ABANDONED if result.summary in ("idle", "customer_left") else result.summary


def repeat_the_link(turn: Turn) -> None:
    """repeat the WhatsApp link"""
    asks = policy.unanswered(turn.conversation)
    question = "or_send_it_here" if asks else None
    turn.say(phrases=("whatsapp_again",), link=LinkKind.WHATSAPP, asks=asks, question=question)
