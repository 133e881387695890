"""Answering from the catalogue and the FAQ, and what Trip does when they have no answer."""

from states.actions import trips
from states.actions.values import fill, go_where_it_was_asked_about, take_values
from states.buttons import buttons_for
from states.events import Action
from states.findings import Basis, Finding
from states.handoff import Moment, Offer, Reason
from states.products import MOST_REMEMBERED, Plan, PlanKind, Product
from states.replies import Button, LinkKind
from states.slots import Ask, Group, Slots, Source, slots_in
from states.turn import Turn


def finding_of(turn: Turn) -> Finding:
    return turn.reading.finding or Finding()


def tell(turn: Turn, finding: Finding) -> None:
    turn.draft(told=finding.lines)
    _remember(turn, finding.about)
    turn.update(question=finding.question, party=turn.reading.party or turn.conversation.party)
    turn.marks.append(f"question:{finding.basis}")
    if finding.basis is Basis.WHICH_ENTRY:
        turn.draft(phrases=("which_entry",), buttons=_choices(finding))


def _choices(finding: Finding) -> tuple[Button, ...]:
    return tuple(Button(Action.ASK, choice) for choice in finding.choices)


def _remember(turn: Turn, products: tuple[Product, ...]) -> None:
    """These can now be chosen, as "esse". The cards on screen keep their positions."""
    shown, on_screen = turn.conversation.shown, turn.conversation.on_screen
    if products:
        ids = {product.id for product in shown}
        new = tuple(product.in_brief() for product in products if product.id not in ids)
        turn.update(
            shown=(*shown[:on_screen], *new, *shown[on_screen:])[:MOST_REMEMBERED],
            on_screen=min(on_screen, len(shown)) or len(new),
            focus=tuple(product.id for product in products),
        )


def answer_beside_the_request(turn: Turn) -> None:
    """answer a question that came with it, if the answer is on file"""
    if finding_of(turn).answers:
        tell(turn, finding_of(turn))


def ask_which_product_is_meant(turn: Turn) -> None:
    """ask which product is meant"""
    finding, asks = finding_of(turn), turn.conversation.asks
    turn.update(question=finding.question, party=turn.reading.party or turn.conversation.party)
    question = "which_of_these" if finding.choices else "which_tour"
    buttons = (*_choices(finding), *(buttons_for(asks) or (Button(Action.PERSON),)))
    turn.say(asks=asks, question=question, buttons=buttons)


def offer_a_person_for_the_question(turn: Turn) -> None:
    """offer a specialist, with the question as the topic (M2)"""
    turn.update(offer=Offer(Moment.M2, Reason.PERSON_REQUESTED))
    turn.marks.append(f"offered:{Moment.M2}")
    if finding_of(turn).about:
        go_where_it_was_asked_about(turn)


def note_the_party(turn: Turn) -> None:
    """note who travels, and when"""
    party, plan = turn.reading.party, turn.conversation.plan
    if party and plan and plan.delivered and party != turn.conversation.party:
        turn.draft(phrases=("proposal_is_stale",))
    place = () if turn.conversation.slots.destination else (Group.PLACE,)
    take_values(turn, turn.reading.values.only(slots_in(Group.PARTY, Group.DATES, *place)))


def give_the_link_to_buy(turn: Turn) -> None:
    """give the product's link and the total, and say that Trip cannot see availability"""
    finding = finding_of(turn)
    tell(turn, finding)
    turn.marks.append("link_to_buy")
    if len(finding.about) == 1:
        turn.draft(phrases=("buy_here",), link=LinkKind.PRODUCT, url=finding.about[0].url)
    else:
        turn.draft(phrases=("buy_each",), cards=finding.about)
        trips.put_on_screen(turn, finding.about)
    offer = turn.conversation.offer
    if offer and not turn.conversation.empty_search:  # that offer would be for another product
        turn.update(offer=None, asks=(Ask.REQUEST,))
    conversation = turn.conversation
    buttons = buttons_for(conversation.asks) or (Button(Action.PERSON),)
    question = "about_the_offer" if conversation.offer else "after_the_link"
    turn.say(asks=conversation.asks, question=question, buttons=buttons)


def choose_what_has_no_link(turn: Turn) -> None:
    """give the total, and make a quote of it"""
    finding, plan = finding_of(turn), turn.conversation.plan
    tell(turn, finding)
    chosen = {p.id: p.in_brief() for p in (*(plan.products if plan else ()), *finding.about)}
    kind = plan.kind if plan else PlanKind.QUOTE
    turn.update(plan=Plan(kind, tuple(chosen.values()), finished=True), offer=None, trip_sent=False)
    if turn.conversation.slots.destination is None and finding.about:
        fill(turn, Slots(destination=finding.about[0].destination), Source.PRODUCT)
    turn.draft(phrases=("no_link",))
