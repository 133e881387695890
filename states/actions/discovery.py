"""Searching the catalogue, and the questions that Trip puts while the customer looks around."""

from dataclasses import replace

from states.actions import trips
from states.actions.plans import show_the_plan
from states.actions.values import forget_answers, go_where_it_was_asked_about, take_values
from states.arrows import calls
from states.conditions import PASSING, Aspect, Condition, revised
from states.conversation import Channel
from states.effects import Search, WriteReply
from states.events import Action, ReplyWritten, Searched, Understood
from states.products import Plan, Product, Query
from states.reading import Intent, Wanted
from states.replies import Button
from states.slots import AND_ALSO, PERSONAL_SLOTS, SLOTS, TRIP_SLOTS, Ask
from states.turn import Turn

_DONE, _MORE, _PERSON = Button(Action.DONE), Button(Action.MORE), Button(Action.PERSON)


# Requests and searches


def note_the_request(turn: Turn) -> None:
    """note what is wanted, and start a custom tour or quote if that is it"""
    _stay_in_the_place_looked_at(turn)
    reading, said, plan = turn.reading, turn.reading.values, turn.conversation.plan
    wanted, earlier = reading.wanted or Wanted(said.product), turn.conversation.query
    trips.remember_for_undo(turn)
    if plan and plan.delivered and reading.plan:
        trips.forget_trip(turn)
    elif turn.conversation.trip_sent:
        trips.leave_the_sent_trip(turn)
    continues = trips.continues(turn) and not wanted.widens
    goes_on = not said.product and continues and turn.conversation.query is not None
    terms = wanted.terms or (turn.conversation.slots.product if continues else None)
    earlier = (turn.conversation.query and earlier) or Query()
    held = revised(earlier.conditions, (), () if goes_on else PASSING)
    take_values(turn, trips.make_room(turn))
    trips.add_to_briefing(turn, turn.said)
    if reading.detailed:
        trips.add_note(turn)

    conversation = turn.conversation
    plan = conversation.plan
    first, *also = (terms or "").split(AND_ALSO)
    if reading.plan and conversation.channel is not Channel.A2A:
        plan = Plan(reading.plan, plan.products if plan else ())
    turn.update(
        plan=plan and Plan(plan.kind, plan.products),
        query=Query(
            first or None,
            said.places or _places_in_play(turn),
            conditions=revised(held, wanted.conditions, wanted.lifted),
            words=earlier.words if goes_on and earlier.words else wanted.words,
            also=tuple(also),
            place_assumed=not said.places,
            picked=wanted.picked,
        ),
        problem=(),
        request_text=turn.said,
        summary=reading.summary,
        browsed=None,
        offer=None,
    )


def _places_in_play(turn: Turn) -> tuple[str, ...]:
    """The trip's; before it has any, that of the product last spoken of."""
    conversation = turn.conversation
    in_view = [each.destination for each in conversation.shown if each.id in conversation.focus]
    return conversation.slots.places or tuple(in_view[:1])


def _stay_in_the_place_looked_at(turn: Turn) -> None:
    """After "e em Paris, tem o quê?", a request for the Louvre is a request in Paris."""
    reading, place = turn.reading, turn.conversation.browsed
    if reading.plan and not reading.values.places:
        go_where_it_was_asked_about(turn)
    if place and not reading.values.places:
        values = replace(reading.values, destination=place)
        turn.event = Understood(replace(reading, values=values), turn.said)


def look_elsewhere(turn: Turn) -> None:
    """search that place, and leave the trip as it is"""
    places = turn.reading.values.places
    held = revised((turn.conversation.query or Query()).conditions, (), PASSING)
    turn.update(query=Query(None, places, conditions=held), browsed=places[0])


def narrow_the_search(turn: Turn) -> None:
    """set and lift the conditions, and go back to the first page"""
    conversation, wanted = turn.conversation, turn.reading.wanted or Wanted()
    take_values(turn, turn.reading.values)
    query = conversation.query or Query(None, _places_in_play(turn))
    conditions = revised(query.conditions, wanted.conditions, wanted.lifted)
    if wanted.widens:
        places = query.destinations or tuple(p.destination for p in conversation.shown[:1])
        query = Query(None, places)
    if Aspect.PRICE in wanted.lifted:
        trips.keep_only(turn, SLOTS.keys() - {"budget"})
    trips.add_to_briefing(turn, turn.said)
    turn.update(query=replace(query, conditions=conditions, offset=0), offer=None)


def ask_where(turn: Turn) -> None:
    """ask for the destination"""
    turn.update(request_text="")
    turn.say(asks=(Ask.DESTINATION,))


def turn_the_page(turn: Turn) -> None:
    """move on to the next results, unless this is a retry"""
    query = turn.conversation.query
    if query and turn.reading.intent is Intent.MORE and not turn.conversation.search_failed:
        turn.update(query=replace(query, offset=query.offset + query.limit))
    if not turn.conversation.browsed:
        turn.update(offer=None)


@calls(Search)
def search(turn: Turn) -> Search:
    """search the catalogue"""
    turn.update(search_failed=False)
    return Search(turn.conversation.query or Query())


def _show(turn: Turn, products: tuple[Product, ...]) -> None:
    trips.put_on_screen(turn, products)
    turn.update(more=turn.event_as(Searched).matches.more)
    turn.draft(cards=products)


def _name_the_conditions(turn: Turn, conditions: tuple[Condition, ...]) -> None:
    matches = turn.event_as(Searched).matches
    priced = (
        replace(each, word=matches.currency) if each.aspect is Aspect.PRICE else each
        for each in conditions
    )
    lifts = (Button(Action.LIFT, c.aspect) for c in conditions if c.aspect is not Aspect.ORDER)
    phrases = ("other_currencies",) if matches.other_currencies else ()
    turn.draft(conditions=tuple(priced), phrases=phrases, buttons=tuple(lifts))


def show_what_fits(turn: Turn) -> None:
    """show the cards, and name the conditions that they meet"""
    matches, query = turn.event_as(Searched).matches, turn.conversation.query or Query()
    _show(turn, matches.fits)
    one = "_one" if len(matches.fits) == 1 else ""
    turn.draft(opening=(f"found{one}_that" if query.conditions else f"found{one}",))
    if matches.more:
        turn.draft(phrases=("there_is_more",), buttons=(_MORE,))
    _name_the_conditions(turn, query.conditions)
    if turn.conversation.plan is None and not turn.conversation.browsed:
        turn.update(empty_search=None)


def say_where_it_is(turn: Turn) -> None:
    """say where it is; the trip goes there only if the customer chooses it"""
    turn.update(browsed=turn.event_as(Searched).matches.fits[0].destination)
    turn.draft(phrases=("found_elsewhere",))


def say_which_condition(turn: Turn) -> None:
    """say which condition, with a button that lifts it, and show what fits without it"""
    matches = turn.event_as(Searched).matches
    _show(turn, matches.alternatives)
    turn.draft(opening=("nothing_meets",), phrases=("without_the_condition",))
    _name_the_conditions(turn, matches.unmet)


def note_the_empty_search(turn: Turn) -> None:
    """say that nothing fits, and show alternatives in the same place"""
    query = turn.conversation.query or Query()
    wanted = " — ".join(filter(None, (query.terms, ", ".join(query.destinations))))
    turn.update(empty_search=wanted)
    turn.marks.append(f"missed:{wanted.lower()}")
    alternatives = turn.event_as(Searched).matches.alternatives
    _show(turn, alternatives)
    phrase = "alternatives" if query.destinations else "alternatives_anywhere"
    turn.draft(opening=("nothing_fits",), phrases=(phrase,) if alternatives else ())


def say_there_is_nothing_there(turn: Turn) -> None:
    """say that there is nothing in that place"""
    turn.draft(opening=("nothing_fits",))


def say_that_is_all(turn: Turn) -> None:
    """say that there are no more options"""
    turn.update(more=False)
    turn.draft(opening=("no_more",), buttons=(Button(Action.PERSON),))


def say_the_search_failed(turn: Turn) -> None:
    """say that the search failed, and offer a retry or a person"""
    turn.update(request_text="", search_failed=True)
    buttons = (Button(Action.RETRY), Button(Action.PERSON))
    turn.say(asks=(Ask.REQUEST,), question="search_failed", buttons=buttons)


@calls(WriteReply)
def have_the_reply_written(turn: Turn) -> WriteReply:
    """have the model word the reply"""
    conversation, matches = turn.conversation, turn.event_as(Searched).matches
    turn.update(request_text="")
    return WriteReply(
        situation="found" if matches.fits else "nothing_fits",
        text=conversation.request_text,
        trip=conversation.slots.only(TRIP_SLOTS).without(PERSONAL_SLOTS),
        products=matches.fits or matches.alternatives,
        caller_summary=conversation.caller.summary if conversation.caller else "",
    )


def use_the_template(turn: Turn) -> None:
    """use Trip's own words"""
    turn.update(request_text="")


def use_the_written_reply(turn: Turn) -> None:
    """use the model's words where they passed the check"""
    turn.draft(written=turn.event_as(ReplyWritten).reply)


# Changes to the request


def note_details(turn: Turn) -> None:
    """note the values given"""
    reading = turn.reading
    if turn.conversation.trip_sent and reading.values.known().keys() & TRIP_SLOTS:
        trips.forget_trip(turn)
    changed, plan = take_values(turn, reading.values), turn.conversation.plan
    if plan and not set(changed).isdisjoint(TRIP_SLOTS):
        trips.add_to_briefing(turn, turn.said)
        turn.draft(phrases=("proposal_is_stale",) if plan.delivered else ())


def ask_for_the_right_value(turn: Turn) -> None:
    """ask for the right value"""
    asks = turn.reading.disowned
    if not turn.conversation.trip_sent:
        forget_answers(turn, asks)
    turn.say(opening=("lets_fix_it",), asks=asks)


def drop_the_request(turn: Turn) -> None:
    """drop the request; that can be undone"""
    trips.set_aside(turn)
    turn.draft(opening=("cancelled_but_no_booking" if turn.conversation.problem else "cancelled",))


def show_the_button_to_undo(turn: Turn) -> None:
    """if products were chosen, show the button that brings them back"""
    earlier = turn.conversation.undo
    if earlier and earlier.plan and earlier.plan.products:
        turn.draft(phrases=("can_undo",), buttons=(Button(Action.BACK, "undo"),))


def undo_the_last_change(turn: Turn) -> None:
    """undo the last change to the request"""
    trips.bring_back(turn)
    turn.draft(opening=("undone",), noted=("destination",))
    show_the_plan(turn)


def say_goodbye(turn: Turn) -> None:
    """say goodbye"""
    trips.set_aside(turn)
    turn.marks.append("goodbye")
    turn.say(opening=("goodbye",))


# Questions


def keep_more_in_reach(turn: Turn) -> None:
    """if the search has more results, show the button for them"""
    turn.draft(buttons=(_MORE,) if turn.conversation.more else ())


def ask_about_the_cards(turn: Turn) -> None:
    """ask whether any pleases"""
    one = "_one" if turn.conversation.on_screen == 1 else ""
    turn.say(asks=(Ask.REQUEST,), question=f"after_cards{one}")


def ask_whether_to_change_the_plan(turn: Turn) -> None:
    """say that the selection is kept, and ask whether to change it"""
    turn.say(asks=(Ask.REQUEST,), question="plan_kept", buttons=(_DONE, _PERSON))


def ask_whether_to_go_on(turn: Turn) -> None:
    """ask whether the selection is complete"""
    turn.say(asks=(Ask.PRODUCTS,), question="plan_ready", buttons=(_DONE,))


def ask_whether_to_add_any(turn: Turn) -> None:
    """ask whether to add any of them"""
    turn.say(asks=(Ask.PRODUCTS,), question="plan_more", buttons=(_DONE,))


def ask_which_products(turn: Turn) -> None:
    """ask which products to include"""
    plan = turn.conversation.plan
    button = _PERSON if plan and plan.finished else _DONE  # a proposal of nothing cannot be made
    turn.say(asks=(Ask.PRODUCTS,), question="plan_empty", buttons=(button,))


def ask_where_the_plan_is(turn: Turn) -> None:
    """ask for the destination"""
    turn.say(asks=(Ask.DESTINATION,), buttons=(_PERSON,))


def ask_for_anything_else(turn: Turn) -> None:
    """ask whether Trip can help with anything else"""
    turn.say(asks=(Ask.REQUEST,), question="anything_else", buttons=(Button(Action.PLAN), _PERSON))


def ask_what_is_wanted(turn: Turn) -> None:
    """ask what the customer is looking for"""
    turn.say(asks=(Ask.REQUEST,), buttons=(Button(Action.PLAN), _PERSON))
