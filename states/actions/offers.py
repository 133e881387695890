"""Offering a specialist."""

from states.actions import trips
from states.actions.plans import plan_of, unpriced_issue
from states.buttons import buttons_for
from states.handoff import IssueKind, Moment, Offer, PendingIssue, Reason
from states.products import PlanKind
from states.reading import Intent
from states.slots import Ask
from states.turn import Turn


def _offer(turn: Turn, moment: Moment, reason: Reason, issue: PendingIssue | None = None) -> None:
    turn.update(offer=Offer(moment, reason, issue))
    turn.marks.append(f"offered:{moment}")
    if issue:
        turn.draft(phrases=(f"issue_{issue.kind}",))


def offer_m1(turn: Turn) -> None:
    """offer a specialist (M1)"""
    _offer(turn, Moment.M1, Reason.PRODUCT_NOT_FOUND)


def offer_m3(turn: Turn) -> None:
    """offer a specialist (M3)"""
    products, quote = plan_of(turn).products, plan_of(turn).kind is PlanKind.QUOTE
    if products and all(product.sold_online for product in products):
        turn.draft(phrases=("may_buy_online",))
    _offer(turn, Moment.M3, Reason.QUOTE if quote else Reason.CUSTOM_TOUR)


def offer_m4_for_the_unpriced_item(turn: Turn) -> None:
    """offer a specialist to price it (M4)"""
    _offer(turn, Moment.M4, Reason.QUOTE, unpriced_issue(plan_of(turn)))


def offer_m4_for_the_issue_raised(turn: Turn) -> None:
    """offer a specialist for the issue (M4)"""
    doubt = turn.reading.intent is Intent.COMMERCIAL_DOUBT
    kind = IssueKind.COMMERCIAL_DOUBT if doubt else IssueKind.PROPOSAL_ERROR
    words = turn.said[: trips.LINE_LENGTH]
    _offer(turn, Moment.M4, Reason.QUOTE, PendingIssue(kind, words))


def offer_m4_for_the_failed_proposal(turn: Turn) -> None:
    """offer a specialist to finish the proposal (M4)"""
    _offer(turn, Moment.M4, Reason.QUOTE, PendingIssue(IssueKind.PROPOSAL_ERROR))


def put_the_offer(turn: Turn) -> None:
    """ask whether the customer wants the specialist"""
    offer, asks = turn.conversation.offer, (Ask.ACCEPT_OFFER,)
    assert offer
    # After a look at another place, "essa opção" would no longer be clear.
    phrases = (
        ("about_the_request",)
        if turn.conversation.browsed and offer.moment is not Moment.M2
        else ()
    )
    question = f"offer_{offer.moment.lower()}"
    turn.say(phrases=phrases, asks=asks, question=question, buttons=buttons_for(asks))


def withdraw_the_offer(turn: Turn) -> None:
    """withdraw the offer"""
    trips.remember_for_undo(turn)
    plan, offer = turn.conversation.plan, turn.conversation.offer
    for_a_question = offer is not None and offer.moment is Moment.M2
    turn.update(offer=None, plan=plan if plan and (plan.products or for_a_question) else None)
    turn.draft(opening=("all_right",))


def let_the_offer_lapse(turn: Turn) -> None:
    """drop the offer that was made for an earlier question"""
    turn.update(offer=None, asks=(Ask.REQUEST,))


def say_the_caller_decides(turn: Turn) -> None:
    """say that Trip only searches for other agents"""
    turn.update(offer=None)
    turn.say(opening=("caller_decides",))
