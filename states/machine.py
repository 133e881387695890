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

from states.actions import answers as a
from states.actions import asides as aside
from states.actions import collecting as c
from states.actions import discovery as d
from states.actions import listening as hear
from states.actions import offers as o
from states.actions import plans as p
from states.actions import problems as bought
from states.actions import questions as q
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
from states.guards import discovery as found
from states.guards import handoff as case
from states.guards import meaning as says
from states.guards import relay
from states.guards import shopping as shop

ALL = "M1 M2 M3 M4"
OFFERED = "M1 M3 M4"


class RequestNoted:
    """A request is noted"""


class ResultReady:
    """The search's result is ready to be told"""


class ConditionUnmet:
    """No product meets the conditions"""


class AnswerNoted:
    """An answer is noted"""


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

    # --- every state in which Trip itself listens ---
    listening = (discovering, identifying_account, collecting_case_fields, fallback_whatsapp)
    for state in listening:
        on(state, CustomerWrote, do=[hear.understand])
        on(state, ButtonPressed, shop.presses_a_question,
           do=[hear.take_as_typed], then=CustomerWrote)
        on(state, ButtonPressed, do=[hear.read_the_button], then=Understood)
        on(state, FileAttached, do=[hear.explain_text_only], then=NextStep)
    for state in (*listening, ended):
        asking = state in (identifying_account, collecting_case_fields)
        on(state, LoggedIn, do=[hear.adopt_the_login], then=NextStep if asking else None)
        on(state, SpecialistWrote, do=[hear.show_the_late_reply])
        on(state, Interrupted, do=[hear.apologise])
    for state in (discovering, identifying_account, collecting_case_fields):
        on(state, Understood, says.asks_for_a_moment, do=[hear.note_doubts, aside.wait])
        on(state, Understood, says.announces_a_question, do=[aside.invite_the_question])
        on(state, Understood, says.is_unclear,
           do=[hear.note_doubts, aside.ask_what_was_meant], then=NextStep)
    del asking, listening

    # --- discovering ---
    on(discovering, Understood, says.asks_for_a_person,
       do=[p.take_any_choice, c.note_what_it_is_about, bought.keep_any_problem,
           c.take_the_request_as_consent], then=HandoffWanted, moments="M2")
    on(discovering, Understood, says.would_rather_use_whatsapp,
       to=fallback_whatsapp, do=[c.take_the_request_as_consent, c.begin_the_handoff,
                                 c.give_whatsapp_as_asked])
    on(discovering, Understood, says.accepts_the_offer,
       do=[a.note_the_answer, c.take_the_question_as_the_topic, aside.answer_the_question],
       then=HandoffWanted, moments=OFFERED)
    on(discovering, Understood, says.declines_the_offer,
       do=[o.withdraw_the_offer, q.answer_beside_the_request], then=NextStep)
    on(discovering, Understood, says.passes_over_the_offer,
       do=[o.let_the_offer_lapse], then=Understood)
    on(discovering, Understood, shop.has_a_problem_for_the_desk, to=collecting_case_fields,
       do=[bought.note_the_problem, bought.call_the_desk, c.open_a_session])
    on(discovering, Understood, shop.has_a_problem, to=fallback_whatsapp,
       do=[bought.note_the_problem, bought.give_whatsapp_for_the_problem])
    on(discovering, Understood, says.restarts,
       do=[hear.forget_everything, d.show_the_button_to_undo], then=NextStep)
    on(discovering, Understood, says.says_goodbye, to=ended, do=[d.say_goodbye])
    on(discovering, Understood, shop.cancels_with_nothing_under_way,
       do=[bought.say_that_no_booking_is_cancelled], then=NextStep)
    on(discovering, Understood, says.cancels,
       do=[d.drop_the_request, d.show_the_button_to_undo], then=NextStep)
    on(discovering, Understood, says.undoes_a_change, do=[d.undo_the_last_change], then=NextStep)
    on(discovering, Understood, says.wants_the_menu, do=[d.ask_what_is_wanted])
    on(discovering, Understood, says.calls_a_value_wrong, do=[d.ask_for_the_right_value])
    on(discovering, Understood, says.corrects_what_was_sent, do=[c.correct_the_lead], then=NextStep)
    on(discovering, Understood, says.raises_a_proposal_issue,
       do=[hear.note_values, q.answer_beside_the_request, o.offer_m4_for_the_issue_raised],
       then=NextStep, moments="M4")
    on(discovering, Understood, shop.asks_about_an_unclear_product,
       do=[q.ask_which_product_is_meant])
    on(discovering, Understood, shop.asks_what_is_on_file,
       do=[q.note_the_party, aside.answer_the_question], then=NextStep)
    on(discovering, Understood, shop.asks_what_nothing_answers,
       do=[q.note_the_party, aside.answer_the_question, q.offer_a_person_for_the_question],
       then=NextStep)
    on(discovering, Understood, shop.wants_to_buy_online,
       do=[q.note_the_party, q.give_the_link_to_buy])
    on(discovering, Understood, shop.wants_to_buy,
       do=[q.note_the_party, q.choose_what_has_no_link], then=PlanChanged)
    on(discovering, Understood, shop.narrows_the_search,
       do=[d.narrow_the_search], then=RequestNoted)
    on(discovering, Understood, says.wants_more_or_a_retry, do=[d.turn_the_page, d.search])
    on(discovering, Understood, says.works_on_the_plan,
       do=[p.change_the_plan, aside.answer_the_question], then=PlanChanged, moments="M3 M4")
    on(discovering, Understood, says.means_an_unclear_product,
       do=[p.ask_which_product, p.show_the_plan], then=NextStep)
    on(discovering, Understood, says.wants_to_see_the_plan, do=[p.show_the_plan], then=NextStep)
    on(discovering, Understood, says.looks_at_another_place, do=[d.look_elsewhere, d.search])
    on(discovering, Understood, says.makes_a_request,
       do=[d.note_the_request, q.answer_beside_the_request], then=RequestNoted, moments=OFFERED)
    on(discovering, Understood,
       do=[d.note_details, aside.answer_the_question, aside.offer_a_person_for_it,
           aside.acknowledge], then=NextStep)

    on(discovering, RequestNoted, found.request_is_too_vague, do=[d.ask_where])
    on(discovering, RequestNoted, do=[d.search], moments=OFFERED)

    on(discovering, Searched, shop.fits_in_another_place,
       do=[d.show_what_fits, d.say_where_it_is, d.use_the_template], then=NextStep)
    on(discovering, Searched, found.something_fits,
       do=[d.show_what_fits], then=ResultReady, moments="M3 M4")
    on(discovering, Searched, found.all_were_shown, do=[d.say_that_is_all], then=NextStep)
    on(discovering, Searched, shop.a_condition_leaves_nothing,
       do=[d.say_which_condition, d.use_the_template], then=ConditionUnmet)
    on(discovering, Searched, found.nothing_to_go_by, do=[d.ask_where])
    on(discovering, Searched, found.only_looking, do=[d.say_there_is_nothing_there], then=NextStep)
    on(discovering, Searched, found.caller_is_an_agent,
       do=[d.note_the_empty_search], then=ResultReady)
    on(discovering, Searched, found.nothing_fits_a_plan,
       do=[d.note_the_empty_search, o.offer_m3], then=ResultReady, moments="M3")
    on(discovering, Searched,
       do=[d.note_the_empty_search, o.offer_m1], then=ResultReady, moments="M1")
    on(discovering, ConditionUnmet, found.choosing_goes_on, then=NextStep)
    on(discovering, ConditionUnmet, do=[o.offer_m1], then=NextStep)
    on(discovering, SearchFailed, do=[d.say_the_search_failed])
    on(discovering, ResultReady, found.model_words_the_reply, do=[d.have_the_reply_written])
    on(discovering, ResultReady, do=[d.use_the_template], then=NextStep, moments=OFFERED)
    on(discovering, ReplyWritten, do=[d.use_the_written_reply], then=NextStep)

    on(discovering, PlanChanged, found.proposal_has_an_unpriced_item,
       do=[p.show_the_plan, o.offer_m4_for_the_unpriced_item], then=NextStep, moments="M4")
    on(discovering, PlanChanged, found.still_choosing,
       do=[p.show_the_plan], then=NextStep, moments="M3")
    on(discovering, PlanChanged, found.lacks_proposal_access,
       do=[p.show_what_changed, o.offer_m3], then=NextStep, moments="M3")
    on(discovering, PlanChanged, found.travellers_unknown,
       do=[p.show_what_changed, p.ask_for_travellers])
    on(discovering, PlanChanged, do=[p.show_what_changed, p.make_the_proposal], moments="M4")
    on(discovering, ProposalMade, do=[p.give_the_proposal])
    on(discovering, ProposalFailed,
       do=[o.offer_m4_for_the_failed_proposal], then=NextStep, moments="M4")

    on(discovering, NextStep, found.offer_is_open, do=[o.put_the_offer], moments=OFFERED)
    on(discovering, NextStep, found.proposal_awaits_the_travellers, do=[p.ask_for_travellers])
    on(discovering, NextStep, found.plan_is_finished, do=[d.ask_whether_to_change_the_plan])
    on(discovering, NextStep, found.cards_are_offered_for_a_plan, do=[d.ask_whether_to_add_any])
    on(discovering, NextStep, found.plan_has_products,
       do=[d.keep_more_in_reach, d.ask_whether_to_go_on], moments="M3")
    on(discovering, NextStep, found.plan_has_a_place, do=[d.ask_which_products], moments="M3 M4")
    on(discovering, NextStep, found.plan_is_begun, do=[d.ask_where_the_plan_is])
    on(discovering, NextStep, found.cards_are_being_shown, do=[d.ask_about_the_cards])
    on(discovering, NextStep, found.a_search_was_served,
       do=[d.keep_more_in_reach, d.ask_for_anything_else])
    on(discovering, NextStep, found.a_question_was_answered, do=[d.ask_for_anything_else])
    on(discovering, NextStep, do=[d.ask_what_is_wanted])

    on(discovering, HandoffWanted, found.caller_is_an_agent, do=[o.say_the_caller_decides])
    on(discovering, HandoffWanted, case.not_eligible,
       to=fallback_whatsapp, do=[c.begin_the_handoff, c.give_whatsapp_instead], moments=ALL)
    on(discovering, HandoffWanted,
       to=identifying_account, do=[c.begin_the_handoff], then=NextStep, moments=ALL)

    # --- identifying_account and collecting_case_fields: the ways out of a question ---
    for state in (identifying_account, collecting_case_fields):
        on(state, Understood, says.cancels, to=discovering,
           do=[c.abandon_the_handoff, d.drop_the_request, d.show_the_button_to_undo], then=NextStep)
        on(state, Understood, says.restarts, to=discovering,
           do=[c.abandon_the_handoff, hear.forget_everything, d.show_the_button_to_undo],
           then=NextStep)
        on(state, Understood, says.wants_the_menu,
           to=discovering, do=[c.abandon_the_handoff, d.ask_what_is_wanted])
        on(state, Understood, says.goes_back_a_question,
           do=[a.reopen_the_question_before], then=NextStep)
        on(state, Understood, says.goes_back,
           to=discovering, do=[c.abandon_the_handoff, c.put_the_offer_back], then=NextStep)
        on(state, Understood, says.asks_for_a_person,
           do=[hear.note_values, c.switch_to_m2], then=NextStep)
        on(state, Understood, shop.has_a_problem_beside_a_request,
           do=[bought.add_whatsapp_for_the_problem], then=NextStep)
        on(state, Understood, shop.has_a_problem,
           do=[bought.add_the_problem_to_the_case], then=NextStep)
        on(state, Understood, says.changes_the_request,
           to=discovering, do=[c.abandon_the_handoff, d.note_the_request], then=RequestNoted)
        on(state, Understood, says.picks_products, do=[a.revise_the_choice], then=NextStep)
        on(state, Understood, says.wants_to_see_the_plan, do=[p.show_the_plan], then=NextStep)
        on(state, Understood, says.calls_a_value_wrong,
           do=[a.drop_the_wrong_value, c.ask_for_it_again])
        on(state, Understood, says.says_something_aside,
           do=[hear.note_doubts, aside.answer_the_question,
               aside.keep_the_question_for_the_specialist, aside.acknowledge], then=NextStep)
        on(state, NextStep, case.access_gate_refuses,
           to=discovering, do=[c.refuse_by_the_access_gate], then=NextStep)

    on(identifying_account, Understood, says.refuses_to_identify,
       to=fallback_whatsapp, do=[hear.note_values, c.give_whatsapp_after_refusal])
    on(identifying_account, Understood, says.would_rather_use_whatsapp,
       to=fallback_whatsapp, do=[c.give_whatsapp_as_asked])
    on(collecting_case_fields, Understood, says.confirms_the_values,
       do=[a.take_the_values_as_confirmed, aside.answer_the_question], then=NextStep, moments=ALL)
    on(collecting_case_fields, Understood, says.corrects_a_value_shown,
       do=[hear.note_values, aside.answer_the_question], then=NextStep)
    on(collecting_case_fields, Understood, says.denies_the_values,
       do=[hear.note_values, aside.answer_the_question, c.ask_what_is_wrong])
    on(collecting_case_fields, Understood, says.accepts_a_partial_handoff,
       do=[hear.note_values, c.go_on_without_it], then=NextStep)
    on(collecting_case_fields, Understood, says.was_offered_a_way_out,
       do=[a.note_the_answer, a.forget_the_failed_tries], then=NextStep)

    # --- an answer, and which tries count as failed ---
    for state, moments in ((identifying_account, ALL), (collecting_case_fields, OFFERED)):
        on(state, Understood,
           do=[a.note_the_answer, aside.answer_the_question,
               aside.keep_the_question_for_the_specialist], then=AnswerNoted, moments=moments)
        on(state, AnswerNoted, case.does_not_know,
           do=[a.count_a_failed_try, a.give_up_on_what_was_asked, aside.acknowledge],
           then=NextStep)
        on(state, AnswerNoted, case.gave_an_invalid_value,
           do=[a.count_the_invalid_values], then=NextStep)
        if state is collecting_case_fields:
            on(state, AnswerNoted, case.answered_half, do=[a.count_the_half_left], then=NextStep)
        on(state, AnswerNoted, case.told_something, then=NextStep, moments=moments)
        on(state, AnswerNoted, do=[a.count_a_failed_try, aside.acknowledge], then=NextStep)
    del state, moments

    # --- identifying_account ---
    on(identifying_account, NextStep, case.identity_failed_twice,
       to=fallback_whatsapp, do=[c.give_whatsapp_as_a_way_out])
    on(identifying_account, NextStep, case.identity_incomplete,
       do=[c.ask_who_the_customer_is], moments=ALL)
    on(identifying_account, NextStep, do=[c.look_up_the_account], moments=ALL)
    on(identifying_account, AccountLookedUp,
       to=collecting_case_fields, do=[c.note_the_account], then=NextStep, moments=ALL)

    # --- collecting_case_fields ---
    on(collecting_case_fields, NextStep, case.identity_changed,
       to=identifying_account, then=NextStep)
    on(collecting_case_fields, NextStep, case.required_field_failed_twice,
       do=[c.offer_a_partial_handoff])
    on(collecting_case_fields, NextStep, case.case_fields_missing,
       do=[c.ask_about_the_trip], moments=OFFERED)
    on(collecting_case_fields, NextStep, case.not_eligible,
       to=fallback_whatsapp, do=[c.give_whatsapp_instead])
    on(collecting_case_fields, NextStep, case.confirmation_failed_twice,
       to=fallback_whatsapp, do=[c.give_whatsapp_as_a_way_out])
    on(collecting_case_fields, NextStep, case.a_value_is_unsure,
       do=[c.ask_to_confirm_the_values], moments=ALL)
    on(collecting_case_fields, NextStep, do=[c.complete_the_case, c.open_a_session], moments=ALL)

    on(collecting_case_fields, SessionOpened, to=relaying, do=[r.brief_the_specialist], moments=ALL)
    on(collecting_case_fields, SpecialistFailed,
       to=fallback_whatsapp, do=[r.give_whatsapp_after_a_failed_opening], moments=ALL)

    # --- relaying: the busiest rows come first ---
    on(relaying, CustomerWrote, relay.wants_to_leave,
       to=ended, do=[r.close_as_finished, r.record_that_the_customer_left])
    on(relaying, CustomerWrote, do=[r.forward_the_text], moments=ALL)

    on(relaying, SpecialistAnswered, relay.relay_goes_on, do=[r.pass_the_answer_on], moments=ALL)
    on(relaying, SpecialistAnswered, relay.escalates_to_the_desk,
       do=[r.show_the_last_words, r.close_as_transferred, r.move_to_the_escalation_line,
           c.open_a_session])
    on(relaying, SpecialistAnswered, relay.escalates, to=fallback_whatsapp,
       do=[r.show_the_last_words, r.close_as_transferred, r.give_whatsapp_after_escalation])
    on(relaying, SpecialistAnswered, relay.reports_a_failure, to=fallback_whatsapp,
       do=[r.show_the_last_words, r.close_as_failed, r.give_whatsapp_after_a_reported_failure])
    on(relaying, SpecialistAnswered, relay.ends_the_handoff, to=ended,
       do=[r.show_the_last_words, r.close_as_finished, r.record_the_ending], moments=ALL)
    on(relaying, SpecialistAnswered, relay.silent_at_opening_or_twice,
       to=fallback_whatsapp, do=[r.close_as_failed, r.give_whatsapp_after_silence])
    on(relaying, SpecialistAnswered, do=[r.ask_to_rephrase])
    on(relaying, SpecialistFailed,
       to=fallback_whatsapp, do=[r.close_as_failed, r.give_whatsapp_after_a_failed_call])

    on(relaying, SpecialistWrote, relay.belongs_to_this_handoff,
       do=[r.take_as_the_answer], then=SpecialistAnswered)
    on(relaying, SpecialistWrote, do=[hear.show_the_late_reply])
    on(relaying, SessionOpened, do=[r.brief_the_specialist])

    on(relaying, ButtonPressed, relay.presses_end,
       to=ended, do=[r.close_as_finished, r.record_that_the_customer_left])
    on(relaying, ButtonPressed, do=[r.say_the_button_is_old])
    on(relaying, FileAttached, do=[r.forward_a_file_notice])
    on(relaying, LoggedIn, do=[hear.adopt_the_login])
    on(relaying, Interrupted, do=[r.warn_of_a_lost_message])

    on(relaying, DeadlineReached, relay.nobody_answered,
       to=fallback_whatsapp, do=[r.close_as_idle, r.give_whatsapp_after_the_wait])
    on(relaying, DeadlineReached, to=ended, do=[r.close_as_idle, r.record_the_idle_end])

    # --- fallback_whatsapp ---
    on(fallback_whatsapp, Understood, shop.adds_to_the_problem,
       do=[bought.note_the_problem, bought.give_whatsapp_for_the_problem])
    on(fallback_whatsapp, Understood, says.gives_the_missing_identity,
       to=identifying_account, do=[c.resume_the_handoff, hear.note_values], then=NextStep)
    on(fallback_whatsapp, Understood, says.calls_a_value_wrong, do=[d.ask_for_the_right_value])
    on(fallback_whatsapp, Understood, says.adds_to_what_was_sent,
       do=[c.correct_the_lead, aside.acknowledge], then=NextStep)
    on(fallback_whatsapp, Understood, says.asks_for_something_else, to=discovering, then=Understood)
    on(fallback_whatsapp, Understood, do=[aside.acknowledge], then=NextStep)
    on(fallback_whatsapp, NextStep, shop.link_is_for_a_problem,
       do=[bought.give_whatsapp_for_the_problem])
    on(fallback_whatsapp, NextStep, do=[c.repeat_the_link])

    # --- ended ---
    on(ended, CustomerWrote, to=discovering, then=CustomerWrote)
    on(ended, ButtonPressed, to=discovering, then=ButtonPressed)
    on(ended, FileAttached, to=discovering, then=FileAttached)
    on(ended, StateUnknown, do=[r.close_as_failed, r.end_what_was_under_way])
# fmt: on


def arrows() -> list[Arrow]:
    """The machine's transitions, in the order that it tries them."""
    return [ARROWS[transition] for state in TripMachine.states for transition in state.transitions]
