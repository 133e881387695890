"""Every state and transition. Nothing else changes a conversation's state.

The machine is flat, synchronous and free of I/O. A transition that needs the outside world names
an effect; the runner performs it, and the result comes back as the next event. So the diagrams,
which are drawn from this table, show every call, and "no model in the relay" can be read off it.

Each `on` is one transition: in a state, on an event, when a guard holds, go `to` a state (the same
one by default) and `do` the actions. The rows of one state and event are tried from the top, and
the last has no guard, so nothing is ever ignored. `then` sends the machine another event in the
same step: that is how one turn crosses several states.

State, event and guard names are stored in the journal. A stored state that is unknown or
unreadable is taken as `ended`, whose `StateUnknown` row winds it up.
"""

from statemachine import State, StateChart

from states import guards as g
from states.actions import answers as a
from states.actions import collecting as c
from states.actions import discovery as d
from states.actions import listening as hear
from states.actions import relay as r
from states.arrows import ARROWS, Arrow, on
from states.engine import FlatEngine
from states.events import (
    AccountLookedUp,
    ButtonPressed,
    CustomerWrote,
    DeadlineReached,
    FileAttached,
    Interrupted,
    LoggedIn,
    ProposalFailed,
    ProposalMade,
    ReplyWritten,
    Searched,
    SearchFailed,
    SessionOpened,
    SpecialistAnswered,
    SpecialistFailed,
    SpecialistWrote,
    Understood,
)

ALL = "M1 M2 M3 M4"
OFFERED = "M1 M3 M4"


class RequestNoted:
    """A request is noted"""


class PlanChanged:
    """The choice of products changes"""


class HandoffWanted:
    """A hand-off is wanted"""


class NextStep:
    """Trip picks the next step"""


class StateUnknown:
    """The stored state is one that this version does not know"""


class Position:
    """Where the machine keeps its state during a step."""

    state: str | None = None


# fmt: off
class TripMachine(StateChart[Position]):
    allow_event_without_transition = False
    atomic_configuration_update = True
    catch_errors_as_events = False

    def _get_engine(self) -> FlatEngine:
        return FlatEngine(self)

    discovering = State("Finding a product", "discovering", initial=True)
    identifying_account = State("Finding out who the customer is", "identifying_account")
    collecting_case_fields = State("Completing the Case", "collecting_case_fields")
    relaying = State("Talking to the specialist", "relaying")
    fallback_whatsapp = State("WhatsApp link given", "fallback_whatsapp")
    ended = State("Finished, with an outcome", "ended")

    # --- discovering ---
    on(discovering, CustomerWrote, do=[hear.understand])
    on(discovering, ButtonPressed, do=[hear.read_the_button], then=Understood)
    on(discovering, FileAttached, do=[hear.explain_text_only, d.ask_what_is_pending])
    on(discovering, LoggedIn, do=[hear.adopt_the_login])
    on(discovering, SpecialistWrote, do=[hear.show_the_late_reply])
    on(discovering, Interrupted, do=[hear.apologise])

    on(discovering, Understood, g.asks_for_a_person,
       do=[c.note_what_it_is_about, c.take_the_request_as_consent], then=HandoffWanted,
       moments="M2")
    on(discovering, Understood, g.accepts_the_offer,
       do=[hear.note_values], then=HandoffWanted, moments=OFFERED)
    on(discovering, Understood, g.declines_the_offer,
       do=[d.withdraw_the_offer, d.ask_what_is_pending])
    on(discovering, Understood, g.restarts, do=[hear.forget_everything, d.ask_what_is_pending])
    on(discovering, Understood, g.says_goodbye, to=ended, do=[d.say_goodbye])
    on(discovering, Understood, g.cancels, do=[d.drop_the_request, d.ask_what_is_pending])
    on(discovering, Understood, g.raises_a_proposal_issue,
       do=[hear.note_values, d.offer_m4_for_the_issue_raised, d.ask_what_is_pending], moments="M4")
    on(discovering, Understood, g.wants_more_or_a_retry, do=[d.turn_the_page, d.search])
    on(discovering, Understood, g.works_on_the_plan,
       do=[d.change_the_plan], then=PlanChanged, moments="M3 M4")
    on(discovering, Understood, g.makes_a_request,
       do=[d.note_the_request], then=RequestNoted, moments=OFFERED)
    on(discovering, Understood, do=[d.note_details, hear.answer_the_aside, d.ask_what_is_pending])

    on(discovering, RequestNoted, g.request_is_too_vague, do=[d.ask_where])
    on(discovering, RequestNoted, do=[d.search], moments=OFFERED)

    on(discovering, Searched, g.something_fits, do=[d.show_what_fits, d.reply], moments="M3 M4")
    on(discovering, Searched, g.all_were_shown, do=[d.say_that_is_all, d.ask_what_is_pending])
    on(discovering, Searched, g.caller_is_an_agent, do=[d.note_the_empty_search, d.reply])
    on(discovering, Searched, g.nothing_fits_a_plan,
       do=[d.note_the_empty_search, d.offer_m3, d.reply], moments="M3")
    on(discovering, Searched, do=[d.note_the_empty_search, d.offer_m1, d.reply], moments="M1")
    on(discovering, SearchFailed, do=[d.say_the_search_failed])
    on(discovering, ReplyWritten, do=[d.use_the_written_reply, d.ask_what_is_pending])

    on(discovering, PlanChanged, g.proposal_has_an_unpriced_item,
       do=[d.show_the_plan, d.offer_m4_for_the_unpriced_item, d.ask_what_is_pending], moments="M4")
    on(discovering, PlanChanged, g.still_choosing,
       do=[d.show_the_plan, d.ask_what_is_pending], moments="M3")
    on(discovering, PlanChanged, g.lacks_proposal_access,
       do=[d.offer_m3, d.ask_what_is_pending], moments="M3")
    on(discovering, PlanChanged, g.travellers_unknown, do=[d.ask_for_travellers])
    on(discovering, PlanChanged, do=[d.make_the_proposal], moments="M4")
    on(discovering, ProposalMade, do=[d.give_the_proposal])
    on(discovering, ProposalFailed,
       do=[d.offer_m4_for_the_failed_proposal, d.ask_what_is_pending], moments="M4")

    on(discovering, HandoffWanted, g.caller_is_an_agent, do=[d.say_the_caller_decides])
    on(discovering, HandoffWanted, g.not_eligible,
       to=fallback_whatsapp, do=[c.begin_the_handoff, c.give_whatsapp_instead], moments=ALL)
    on(discovering, HandoffWanted,
       to=identifying_account, do=[c.begin_the_handoff], then=NextStep, moments=ALL)

    # --- identifying_account and collecting_case_fields listen alike ---
    for state in (identifying_account, collecting_case_fields):
        on(state, CustomerWrote, do=[hear.understand])
        on(state, ButtonPressed, do=[hear.read_the_button], then=Understood)
        on(state, FileAttached, do=[hear.explain_text_only], then=NextStep)
        on(state, LoggedIn, do=[hear.adopt_the_login], then=NextStep)
        on(state, SpecialistWrote, do=[hear.show_the_late_reply])
        on(state, Interrupted, do=[hear.apologise])

        on(state, Understood, g.cancels, to=discovering,
           do=[c.abandon_the_handoff, d.drop_the_request, d.ask_what_is_pending])
        on(state, Understood, g.restarts, to=discovering,
           do=[c.abandon_the_handoff, hear.forget_everything, d.ask_what_is_pending])
        on(state, Understood, g.asks_for_a_person,
           do=[hear.note_values, c.switch_to_m2], then=NextStep)
        on(state, Understood, g.changes_the_request,
           to=discovering, do=[c.abandon_the_handoff, d.note_the_request], then=RequestNoted)
        on(state, Understood, g.picks_products, do=[a.revise_the_choice], then=NextStep)
        on(state, Understood, g.says_something_aside, do=[a.deal_with_the_aside], then=NextStep)
        on(state, NextStep, g.access_gate_refuses,
           to=discovering, do=[c.refuse_by_the_access_gate, d.ask_what_is_pending])
    del state

    # --- identifying_account ---
    on(identifying_account, Understood, g.refuses_to_identify,
       to=fallback_whatsapp, do=[hear.note_values, c.give_whatsapp_after_refusal])
    on(identifying_account, Understood, do=[a.note_the_answer], then=NextStep, moments=ALL)

    on(identifying_account, NextStep, g.identity_failed_twice,
       to=fallback_whatsapp, do=[c.give_whatsapp_as_a_way_out])
    on(identifying_account, NextStep, g.identity_incomplete,
       do=[c.ask_who_the_customer_is], moments=ALL)
    on(identifying_account, NextStep, do=[c.look_up_the_account], moments=ALL)
    on(identifying_account, AccountLookedUp,
       to=collecting_case_fields, do=[c.note_the_account], then=NextStep, moments=ALL)

    # --- collecting_case_fields ---
    on(collecting_case_fields, Understood, g.accepts_a_partial_handoff,
       do=[hear.note_values, c.go_on_without_it], then=NextStep)
    on(collecting_case_fields, Understood, do=[a.note_the_answer], then=NextStep, moments=OFFERED)

    on(collecting_case_fields, NextStep, g.identity_changed, to=identifying_account, then=NextStep)
    on(collecting_case_fields, NextStep, g.required_field_failed_twice,
       do=[c.offer_a_partial_handoff])
    on(collecting_case_fields, NextStep, g.case_fields_missing,
       do=[c.ask_about_the_trip], moments=OFFERED)
    on(collecting_case_fields, NextStep, g.not_eligible,
       to=fallback_whatsapp, do=[c.give_whatsapp_instead])
    on(collecting_case_fields, NextStep, do=[c.complete_the_case, c.open_a_session], moments=ALL)

    on(collecting_case_fields, SessionOpened, to=relaying, do=[r.brief_the_specialist], moments=ALL)
    on(collecting_case_fields, SpecialistFailed,
       to=fallback_whatsapp, do=[r.give_whatsapp_after_a_failed_opening], moments=ALL)

    # --- relaying: the busiest rows come first ---
    on(relaying, CustomerWrote, g.wants_to_leave,
       to=ended, do=[r.close_as_finished, r.record_that_the_customer_left])
    on(relaying, CustomerWrote, do=[r.forward_the_text], moments=ALL)

    on(relaying, SpecialistAnswered, g.relay_goes_on, do=[r.pass_the_answer_on], moments=ALL)
    on(relaying, SpecialistAnswered, g.escalates_to_the_desk,
       do=[r.show_the_last_words, r.close_as_transferred, r.move_to_the_escalation_line,
           c.open_a_session])
    on(relaying, SpecialistAnswered, g.escalates, to=fallback_whatsapp,
       do=[r.show_the_last_words, r.close_as_transferred, r.give_whatsapp_after_escalation])
    on(relaying, SpecialistAnswered, g.reports_a_failure, to=fallback_whatsapp,
       do=[r.show_the_last_words, r.close_as_failed, r.give_whatsapp_after_a_reported_failure])
    on(relaying, SpecialistAnswered, g.ends_the_handoff, to=ended,
       do=[r.show_the_last_words, r.close_as_finished, r.record_the_ending], moments=ALL)
    on(relaying, SpecialistAnswered, g.silent_at_opening_or_twice,
       to=fallback_whatsapp, do=[r.close_as_failed, r.give_whatsapp_after_silence])
    on(relaying, SpecialistAnswered, do=[r.ask_to_rephrase])
    on(relaying, SpecialistFailed,
       to=fallback_whatsapp, do=[r.close_as_failed, r.give_whatsapp_after_a_failed_call])

    on(relaying, SpecialistWrote, g.belongs_to_this_handoff,
       do=[r.take_as_the_answer], then=SpecialistAnswered)
    on(relaying, SpecialistWrote, do=[hear.show_the_late_reply])
    on(relaying, SessionOpened, do=[r.brief_the_specialist])

    on(relaying, ButtonPressed, g.presses_end,
       to=ended, do=[r.close_as_finished, r.record_that_the_customer_left])
    on(relaying, ButtonPressed, do=[r.say_the_button_is_old])
    on(relaying, FileAttached, do=[r.forward_a_file_notice])
    on(relaying, LoggedIn, do=[hear.adopt_the_login])
    on(relaying, Interrupted, do=[r.warn_of_a_lost_message])

    on(relaying, DeadlineReached, g.nobody_answered,
       to=fallback_whatsapp, do=[r.close_as_idle, r.give_whatsapp_after_the_wait])
    on(relaying, DeadlineReached, to=ended, do=[r.close_as_idle, r.record_the_idle_end])

    # --- fallback_whatsapp ---
    on(fallback_whatsapp, CustomerWrote, do=[hear.understand])
    on(fallback_whatsapp, ButtonPressed, do=[hear.read_the_button], then=Understood)
    on(fallback_whatsapp, FileAttached, do=[hear.explain_text_only, c.repeat_the_link])
    on(fallback_whatsapp, LoggedIn, do=[hear.adopt_the_login])
    on(fallback_whatsapp, SpecialistWrote, do=[hear.show_the_late_reply])
    on(fallback_whatsapp, Interrupted, do=[hear.apologise])

    on(fallback_whatsapp, Understood, g.gives_the_missing_identity,
       to=identifying_account, do=[c.resume_the_handoff, hear.note_values], then=NextStep)
    on(fallback_whatsapp, Understood, g.asks_for_something_else, to=discovering, then=Understood)
    on(fallback_whatsapp, Understood,
       do=[c.keep_late_values, hear.answer_the_aside, c.repeat_the_link])

    # --- ended ---
    on(ended, CustomerWrote, to=discovering, then=CustomerWrote)
    on(ended, ButtonPressed, to=discovering, then=ButtonPressed)
    on(ended, FileAttached, to=discovering, then=FileAttached)
    on(ended, LoggedIn, do=[hear.adopt_the_login])
    on(ended, SpecialistWrote, do=[hear.show_the_late_reply])
    on(ended, Interrupted, do=[hear.apologise])
    on(ended, StateUnknown, do=[r.close_as_failed, r.end_what_was_under_way])
# fmt: on


def arrows() -> list[Arrow]:
    """The machine's transitions, in the order that it tries them."""
    return [ARROWS[transition] for state in TripMachine.states for transition in state.transitions]
