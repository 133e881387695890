"""Choosing products for a custom tour or a quote, and making its proposal."""

from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.values import fill, take_values
from states.arrows import calls
from states.effects import MakeProposal
from states.events import Action, ProposalMade
from states.handoff import IssueKind, PendingIssue
from states.party import Party
from states.products import MOST_CHOSEN, Plan, PlanKind, Product
from states.reading import Intent
from states.replies import Button, LinkKind
from states.slots import SLOTS, Ask, Group, Slots, Source, slots_in
from states.turn import Turn


def plan_of(turn: Turn) -> Plan:
    assert turn.conversation.plan
    return turn.conversation.plan


def unpriced_issue(plan: Plan) -> PendingIssue:
    return PendingIssue(IssueKind.UNPRICED_ITEM, ", ".join(p.name for p in plan.unpriced))


def choose(turn: Turn) -> None:
    conversation, reading = turn.conversation, turn.reading
    if reading.add or reading.remove:
        trips.remember_for_undo(turn)
    take_values(turn, replace(reading.values, product=None, destination=None))
    access = policy.has_proposal_access(conversation.login)
    plan = conversation.plan or Plan(PlanKind.QUOTE if access else PlanKind.CUSTOM_TOUR)
    chosen = {p.id: p for p in plan.products if p.id not in reading.remove}
    shown = {product.id: product for product in (*conversation.shown, *reading.unshown)}
    chosen |= {id: shown[id] for id in reading.add if id in shown}
    products = tuple(chosen.values())
    if len(products) > MOST_CHOSEN:
        turn.draft(opening=("plan_full",))
    elif any(id not in chosen for id in reading.add):
        turn.draft(opening=("old_button",))
    turn.update(plan=Plan(plan.kind, products[:MOST_CHOSEN]))
    turn.update(focus=tuple(id for id in conversation.focus if id not in reading.remove))
    _doubt_places_left_empty(turn, plan)
    if added := [product for product in products if product.id in reading.add]:
        turn.update(focus=tuple(product.id for product in added))
        _go_where_it_is(turn, added[0], starts_the_plan=conversation.plan is None)


def _doubt_places_left_empty(turn: Turn, before: Plan) -> None:
    """The customer may no longer be going to a further place whose last product was removed."""
    for place in turn.conversation.slots.extra_destinations:
        had, has = (
            any(p.is_in([place]) for p in each.products) for each in (before, plan_of(turn))
        )
        if had and not has:
            fill(turn, Slots(), Source.PRODUCT, ["extra_destinations"])


def _go_where_it_is(turn: Turn, product: Product, *, starts_the_plan: bool) -> None:
    """A place that was only looked at joins the trip when one of its products is chosen."""
    conversation, there = turn.conversation, product.destination
    if conversation.slots.destination is None:
        fill(turn, Slots(destination=there), Source.PRODUCT)
    elif product in conversation.shown[: conversation.on_screen] and conversation.browsed:
        if not product.is_in(conversation.slots.places):
            place = (
                Slots(destination=there) if starts_the_plan else Slots(extra_destinations=(there,))
            )
            fill(turn, place, Source.PRODUCT)
        if starts_the_plan:
            trips.keep_only(turn, SLOTS.keys() - slots_in(Group.PRODUCT))
            turn.update(briefing=(), empty_search=None)
        turn.update(browsed=None)


def take_any_choice(turn: Turn) -> None:
    """add and remove any products that are named"""
    if turn.reading.add or turn.reading.remove:
        choose(turn)


def change_the_plan(turn: Turn) -> None:
    """add and remove products"""
    reading = turn.reading
    choose(turn)
    finished = reading.intent is Intent.DONE or not (reading.add or reading.remove)
    turn.update(plan=replace(plan_of(turn), finished=finished), offer=None, trip_sent=False)


def show_the_plan(turn: Turn) -> None:
    """list what is chosen"""
    plan = turn.conversation.plan
    if plan and plan.products:
        turn.update(plan_listed=True)
        buttons = tuple(Button(Action.REMOVE, product.id) for product in plan.products)
        turn.draft(phrases=("plan",), buttons=buttons)
    elif turn.reading.intent is Intent.SHOW_PLAN or turn.reading.remove:
        turn.draft(phrases=("plan_is_empty",))


def show_what_changed(turn: Turn) -> None:
    """if this message changed the choice, list it"""
    if turn.reading.add or turn.reading.remove:
        turn.draft(phrases=("plan",) if plan_of(turn).products else ())


def ask_which_product(turn: Turn) -> None:
    """say that it is unclear which product is meant"""
    if turn.reading.detailed or turn.reading.unread:
        trips.add_note(turn)  # it may be something that the catalogue lacks
    turn.draft(opening=("which_product",))


def ask_for_travellers(turn: Turn) -> None:
    """ask how many travel"""
    turn.say(
        asks=(Ask.TRAVELLERS,), question="travellers_for_totals", buttons=(Button(Action.PERSON),)
    )


@calls(MakeProposal)
def make_the_proposal(turn: Turn) -> MakeProposal:
    """make the proposal PDF"""
    conversation = turn.conversation
    products, client = plan_of(turn).products, conversation.slots.client or ""
    party = conversation.party or Party()
    return MakeProposal(
        conversation.slots, products, conversation.whitelabel, client, party.ages, party.apart
    )


def give_the_proposal(turn: Turn) -> None:
    """give the PDF's link"""
    turn.update(plan=replace(plan_of(turn), delivered=True))
    turn.marks.append("proposal")
    turn.say(
        phrases=("proposal_ready",),
        asks=(Ask.REQUEST,),
        question="after_proposal",
        link=LinkKind.PROPOSAL,
        url=turn.event_as(ProposalMade).url,
    )
