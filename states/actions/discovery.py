"""Searching, building a custom tour or proposal, and offering a specialist."""

from dataclasses import replace

from states import policy
from states.actions import trips
from states.actions.listening import fill, take_values
from states.arrows import calls
from states.buttons import buttons_for
from states.conversation import Channel
from states.effects import MakeProposal, Search, WriteReply
from states.events import Action, ProposalMade, ReplyWritten, Searched, Understood
from states.handoff import IssueKind, Moment, Offer, PendingIssue, Reason
from states.products import MOST_CHOSEN, PAGE_SIZE, Plan, PlanKind, Product, Query
from states.reading import Intent
from states.replies import Button, LinkKind
from states.slots import TRIP_SLOTS, Ask, Slots, Source
from states.turn import Turn

MOST_REMEMBERED = 5 * PAGE_SIZE


def _plan(turn: Turn) -> Plan:
    assert turn.conversation.plan
    return turn.conversation.plan


# Requests and searches


def note_the_request(turn: Turn) -> None:
    """note what is wanted, and start a custom tour or quote if that is it"""
    reading, said, plan = turn.reading, turn.reading.values, turn.conversation.plan
    if plan and plan.delivered and reading.plan:
        trips.forget_trip(turn)
    elif turn.conversation.trip_sent:
        trips.leave_the_sent_trip(turn)
    terms = said.product or (turn.conversation.slots.product if trips.continues(turn) else None)
    take_values(turn, trips.make_room(turn))
    trips.add_to_briefing(turn, turn.said)

    conversation = turn.conversation
    plan, places = conversation.plan, (said.destination, *said.extra_destinations)
    if reading.plan and conversation.channel is not Channel.A2A:
        plan = Plan(reading.plan, plan.products if plan else ())
    if not any(places):
        places = (conversation.slots.destination, *conversation.slots.extra_destinations)
    turn.update(
        plan=plan and Plan(plan.kind, plan.products),
        query=Query(terms, tuple(filter(None, places))),
        request_text=turn.said,
        summary=None,
        offer=None,
    )


def ask_where(turn: Turn) -> None:
    """ask for the destination"""
    turn.update(request_text="")
    turn.say(asks=(Ask.DESTINATION,))


def turn_the_page(turn: Turn) -> None:
    """move on to the next results, unless this is a retry"""
    query = turn.conversation.query
    if query and turn.reading.intent is Intent.MORE and not turn.conversation.search_failed:
        turn.update(query=replace(query, offset=query.offset + query.limit))
    turn.update(offer=None)


@calls(Search)
def search(turn: Turn) -> Search:
    """search the catalogue"""
    turn.update(search_failed=False)
    return Search(turn.conversation.query or Query())


def _show(turn: Turn, products: tuple[Product, ...]) -> None:
    ids = {product.id for product in products}
    earlier = (product for product in turn.conversation.shown if product.id not in ids)
    # Only what a later pick or the Case needs: the conversation is stored on every turn.
    brief = (replace(product, description="", image="") for product in products)
    turn.update(shown=(*brief, *earlier)[:MOST_REMEMBERED])
    turn.draft(cards=products)


def show_what_fits(turn: Turn) -> None:
    """show the cards"""
    matches = turn.event_as(Searched).matches
    _show(turn, matches.fits)
    turn.draft(opening=("found",))
    if matches.more:
        turn.draft(phrases=("there_is_more",), buttons=(Button(Action.MORE),))
    if turn.conversation.plan is None:
        turn.update(empty_search=None)


def note_the_empty_search(turn: Turn) -> None:
    """say that nothing fits, and show alternatives in the same place"""
    query = turn.conversation.query or Query()
    wanted = " — ".join(filter(None, (query.terms, ", ".join(query.destinations))))
    turn.update(empty_search=wanted)
    turn.marks.append(f"missed:{wanted.lower()}")
    alternatives = turn.event_as(Searched).matches.alternatives
    _show(turn, alternatives)
    turn.draft(opening=("nothing_fits",), phrases=("alternatives",) if alternatives else ())


def say_that_is_all(turn: Turn) -> None:
    """say that there are no more options"""
    turn.draft(opening=("no_more",), buttons=(Button(Action.PERSON),))


def say_the_search_failed(turn: Turn) -> None:
    """say that the search failed, and offer a retry or a person"""
    turn.update(request_text="", search_failed=True)
    buttons = (Button(Action.RETRY), Button(Action.PERSON))
    turn.say(asks=(Ask.REQUEST,), question="search_failed", buttons=buttons)


@calls(WriteReply)
def reply(turn: Turn) -> WriteReply | None:
    """reply; a configured model words the reply to a typed request"""
    conversation, matches = turn.conversation, turn.event_as(Searched).matches
    turn.update(request_text="")
    if not (turn.world.policy.model_writes and conversation.request_text):
        ask_what_is_pending(turn)
        return None
    return WriteReply(
        situation="found" if matches.fits else "nothing_fits",
        text=conversation.request_text,
        trip=conversation.slots.only(TRIP_SLOTS),
        products=matches.fits or matches.alternatives,
        caller_summary=conversation.caller.summary if conversation.caller else "",
    )


def use_the_written_reply(turn: Turn) -> None:
    """use the model's words where they passed the check"""
    written = turn.event_as(ReplyWritten)
    turn.update(summary=written.summary)
    turn.draft(written=written.reply)


def ask_what_is_pending(turn: Turn) -> None:
    """put the pending question"""
    conversation = turn.conversation
    offer, draft = conversation.offer, conversation.draft
    plan = None if conversation.trip_sent else conversation.plan
    done, person = Button(Action.DONE), Button(Action.PERSON)
    if offer:
        asks = (Ask.ACCEPT_OFFER,)
        turn.say(asks=asks, question=f"offer_{offer.moment.lower()}", buttons=buttons_for(asks))
    elif plan and conversation.asks == (Ask.TRAVELLERS,) and not conversation.slots.travellers:
        ask_for_travellers(turn)
    elif plan and plan.finished and plan.products:
        turn.say(asks=(Ask.REQUEST,), question="plan_kept", buttons=(done, person))
    elif plan and (plan.products or conversation.slots.destination):
        question = "plan_ready" if plan.products else "plan_empty"
        turn.say(asks=(Ask.PRODUCTS,), question=question, buttons=(done,))
    elif plan:
        turn.say(asks=(Ask.DESTINATION,), buttons=(person,))
    elif draft and draft.cards:
        turn.say(asks=(Ask.REQUEST,), question="after_cards")
    else:
        wants_more = isinstance(turn.event, Understood) and turn.reading.intent is Intent.YES
        closing = "anything_else" if conversation.query and not wants_more else None
        turn.say(asks=(Ask.REQUEST,), question=closing, buttons=(Button(Action.PLAN), person))


def note_details(turn: Turn) -> None:
    """note the values given"""
    reading = turn.reading
    about_a_trip = reading.values.known().keys() & TRIP_SLOTS
    if about_a_trip and turn.conversation.trip_sent and not reading.corrects:
        trips.forget_trip(turn)
    take_values(turn, reading.values)
    wish = reading.intent is Intent.UNKNOWN and reading.unread
    if turn.conversation.plan and not turn.conversation.trip_sent and (wish or about_a_trip):
        trips.add_to_briefing(turn, turn.said)
        turn.draft(opening=("added_to_briefing",) if wish else ())


def drop_the_request(turn: Turn) -> None:
    """drop the request"""
    trips.forget_trip(turn)
    turn.draft(opening=("cancelled",))


def say_goodbye(turn: Turn) -> None:
    """say goodbye"""
    trips.forget_trip(turn)
    turn.marks.append("goodbye")
    turn.say(opening=("goodbye",))


# Plans


def choose(turn: Turn) -> None:
    conversation, reading = turn.conversation, turn.reading
    take_values(turn, replace(reading.values, product=None, destination=None))
    access = policy.has_proposal_access(conversation.login)
    plan = conversation.plan or Plan(PlanKind.QUOTE if access else PlanKind.CUSTOM_TOUR)
    chosen = {p.id: p for p in plan.products if p.id not in reading.remove}
    shown = {product.id: product for product in conversation.shown}
    chosen |= {id: shown[id] for id in reading.add if id in shown}
    products = tuple(chosen.values())
    if len(products) > MOST_CHOSEN:
        turn.draft(opening=("plan_full",))
    elif any(id not in chosen for id in reading.add):
        turn.draft(opening=("old_button",))
    if products and conversation.slots.destination is None:
        fill(turn, Slots(destination=products[0].destination), Source.PRODUCT)
    turn.update(plan=Plan(plan.kind, products[:MOST_CHOSEN]))


def change_the_plan(turn: Turn) -> None:
    """add and remove products"""
    reading = turn.reading
    choose(turn)
    finished = reading.intent is Intent.DONE or not (reading.add or reading.remove)
    turn.update(plan=replace(_plan(turn), finished=finished), offer=None, trip_sent=False)


def show_the_plan(turn: Turn) -> None:
    """list what is chosen"""
    products = _plan(turn).products
    turn.draft(
        phrases=("plan",) if products else (),
        buttons=tuple(Button(Action.REMOVE, product.id) for product in products),
    )


def ask_for_travellers(turn: Turn) -> None:
    """ask how many travel"""
    turn.say(
        asks=(Ask.TRAVELLERS,), question="travellers_for_totals", buttons=(Button(Action.PERSON),)
    )


@calls(MakeProposal)
def make_the_proposal(turn: Turn) -> MakeProposal:
    """make the proposal PDF"""
    conversation = turn.conversation
    return MakeProposal(
        conversation.slots, _plan(turn).products, conversation.briefing, conversation.whitelabel
    )


def give_the_proposal(turn: Turn) -> None:
    """give the PDF's link"""
    turn.update(plan=replace(_plan(turn), delivered=True))
    turn.marks.append("proposal")
    turn.say(
        phrases=("proposal_ready",),
        asks=(Ask.REQUEST,),
        question="after_proposal",
        link=LinkKind.PROPOSAL,
        url=turn.event_as(ProposalMade).url,
    )


# Offers


def _offer(turn: Turn, moment: Moment, reason: Reason, issue: PendingIssue | None = None) -> None:
    turn.update(offer=Offer(moment, reason, issue))
    turn.marks.append(f"offered:{moment}")
    if issue:
        turn.draft(phrases=(f"issue_{issue.kind}",))


def unpriced_issue(plan: Plan) -> PendingIssue:
    return PendingIssue(IssueKind.UNPRICED_ITEM, ", ".join(p.name for p in plan.unpriced))


def offer_m1(turn: Turn) -> None:
    """offer a specialist (M1)"""
    _offer(turn, Moment.M1, Reason.PRODUCT_NOT_FOUND)


def offer_m3(turn: Turn) -> None:
    """offer a specialist (M3)"""
    quote = _plan(turn).kind is PlanKind.QUOTE
    _offer(turn, Moment.M3, Reason.QUOTE if quote else Reason.CUSTOM_TOUR)


def offer_m4_for_the_unpriced_item(turn: Turn) -> None:
    """offer a specialist to price it (M4)"""
    _offer(turn, Moment.M4, Reason.QUOTE, unpriced_issue(_plan(turn)))


def offer_m4_for_the_issue_raised(turn: Turn) -> None:
    """offer a specialist for the issue (M4)"""
    doubt = turn.reading.intent is Intent.COMMERCIAL_DOUBT
    kind = IssueKind.COMMERCIAL_DOUBT if doubt else IssueKind.PROPOSAL_ERROR
    words = turn.said[: trips.LINE_LENGTH]
    _offer(turn, Moment.M4, Reason.QUOTE, PendingIssue(kind, words))


def offer_m4_for_the_failed_proposal(turn: Turn) -> None:
    """offer a specialist to finish the proposal (M4)"""
    _offer(turn, Moment.M4, Reason.QUOTE, PendingIssue(IssueKind.PROPOSAL_ERROR))


def withdraw_the_offer(turn: Turn) -> None:
    """withdraw the offer"""
    plan = turn.conversation.plan
    turn.update(offer=None, plan=plan if plan and plan.products else None)
    turn.draft(opening=("all_right",))


def say_the_caller_decides(turn: Turn) -> None:
    """say that Trip only searches for other agents"""
    turn.update(offer=None)
    turn.say(opening=("caller_decides",))
