"""From the customer's consent to the opening of a session, or to WhatsApp."""

import hashlib
from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.answers import count_failures
from states.actions.listening import take_values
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
from states.replies import Button, LinkKind
from states.slots import AccountType, Ask, Booked
from states.turn import Turn

_CANCEL = Button(Action.CANCEL)


def keep_lead(turn: Turn, outcome: str) -> None:
    """Store the lead as it stands, once there is a way to reach the customer."""
    conversation, handoff = turn.conversation, turn.handoff
    if conversation.slots.email or conversation.slots.phone:
        envelope = policy.envelope_of(conversation, handoff, turn.world.policy)
        turn.lead = Lead(envelope, outcome, handoff.result)


def conclude(turn: Turn, outcome: str, result: Result) -> None:
    turn.update_handoff(result=result, deadline=None, awaiting_answer=False)
    turn.marks.append(f"result:{turn.handoff.offer.moment}:{result.status}:{outcome}")
    keep_lead(turn, outcome)


def give_whatsapp(turn: Turn, cause: Cause, phrase: str, asks: tuple[Ask, ...] = ()) -> None:
    turn.update(trip_sent=True)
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


def take_the_request_as_consent(turn: Turn) -> None:
    """take the request as consent (M2)"""
    _note_the_topic(turn)
    turn.update(offer=_person_offer(turn, turn.conversation.offer))
    turn.draft(opening=("of_course",))
    turn.marks.append(f"offered:{Moment.M2}")


def begin_the_handoff(turn: Turn) -> None:
    """start a hand-off, with a new key"""
    conversation = turn.conversation
    assert conversation.offer
    number = conversation.handoffs + 1
    # Derived, not drawn, so that a step stays deterministic.
    suffix = hashlib.sha256(f"{conversation.id}:{number}".encode()).hexdigest()[:8]
    handoff = Handoff(f"{conversation.id}:{suffix}", conversation.offer)
    turn.update(handoff=handoff, handoffs=number, offer=None, trip_sent=False)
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


def refuse_by_the_access_gate(turn: Turn) -> None:
    """refuse it as `nao_permitido`, and go back to the proposal"""
    result = Result(Status.RETURN_TO_TRIAGE, "nao_permitido", NextAction.RESUME_TRIP)
    conclude(turn, Outcome.ABANDONED, result)
    plan = turn.conversation.plan
    turn.update(plan=plan and replace(plan, finished=False))
    turn.draft(phrases=(f"not_allowed_{turn.handoff.offer.moment.lower()}",))


# Questions


def _ask(turn: Turn, asks: tuple[Ask, ...], question: str | None = None) -> None:
    turn.marks += (f"asked:{ask}" for ask in asks)
    keep_lead(turn, Outcome.COLLECTING)
    turn.say(asks=asks, question=question, buttons=(*buttons_for(asks), _CANCEL))


def ask_who_the_customer_is(turn: Turn) -> None:
    """ask for the next part of the identity, after the privacy notice"""
    if not turn.conversation.privacy_told:
        turn.update(privacy_told=True)
        turn.draft(phrases=("privacy",))
    _ask(turn, policy.identity_question(turn.conversation.slots, turn.handoff))


def ask_about_the_trip(turn: Turn) -> None:
    """ask for destination, date and travellers, then flights and lodging"""
    _ask(turn, policy.case_question(turn.conversation.slots, turn.handoff))


def offer_a_partial_handoff(turn: Turn) -> None:
    """offer to go on without the value"""
    _ask(turn, (Ask.CONFIRM,), "way_out")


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
    turn.update(slots=slots, trip_sent=True)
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


def keep_late_values(turn: Turn) -> None:
    """note the values given, in the lead too if no specialist got it"""
    result = turn.handoff.result
    changed = take_values(turn, turn.reading.values)
    if changed and result and result.error_code is ErrorCode.NOT_ELIGIBLE:
        keep_lead(turn, Outcome.WHATSAPP)


def repeat_the_link(turn: Turn) -> None:
    """repeat the WhatsApp link"""
    asks = turn.conversation.asks
    question = "or_send_it_here" if asks else None
    turn.say(phrases=("whatsapp_again",), link=LinkKind.WHATSAPP, asks=asks, question=question)
