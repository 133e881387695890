"""Runs the rules over one message, in the order that lets no word be read twice."""

from collections.abc import Collection
from datetime import date

from orchestrator.understanding.rules import account, intents, names, party, transfer, wishes
from orchestrator.understanding.rules.bookings import read_bookings
from orchestrator.understanding.rules.dates import read_dates
from orchestrator.understanding.rules.destination import read_destination, take_dropped_places
from orchestrator.understanding.rules.draft import IDENTITY_ASKS, Draft
from orchestrator.understanding.rules.intake import start_draft
from orchestrator.understanding.rules.money import read_budget
from orchestrator.understanding.rules.person import wants_a_person
from orchestrator.understanding.rules.picks import Picks, read_picks
from orchestrator.understanding.rules.places import Places
from orchestrator.understanding.rules.product import names_a_thing, read_product
from orchestrator.understanding.rules.spans import read_span
from states.effects import Understand
from states.products import PlanKind
from states.reading import Intent, Reading, Topic
from states.slots import Ask, Slots

_MOST_UNREAD = 30
_YES_OR_NO = frozenset({Ask.ACCEPT_OFFER, Ask.CONFIRM})


class Rules:
    """Reads Portuguese with no model. `destinations` are the catalogue's place names."""

    def __init__(self, destinations: Collection[str] = ()) -> None:
        self._places = Places(destinations)

    async def understand(self, request: Understand, today: date) -> Reading:
        return self.read(request, today)

    def read(self, request: Understand, today: date) -> Reading:
        return _Turn(request, start_draft(request, today), self._places).read()

    def read_span(self, slot: str, span: str, today: date) -> Reading:
        """Validate the words that the model says hold `slot`, a slot's name or "travellers"."""
        return read_span(slot, span, today, self._places)


class _Turn:
    def __init__(self, request: Understand, draft: Draft, places: Places) -> None:
        self._request = request
        self._draft = draft
        self._message = draft.message
        self._places = places
        self._picks = Picks()
        self._plan: PlanKind | None = None
        self._topic: Topic | None = None
        self._dropped: tuple[str, ...] = ()

    def read(self) -> Reading:
        draft, message = self._draft, self._message
        draft.corrects = bool(message.take_all("intents.correction"))
        greets = bool(message.take_all("intents.greeting"))
        self._dropped = take_dropped_places(draft, self._places)
        command = intents.lone_command(draft) if draft.asks & IDENTITY_ASKS else None
        self._identity()
        person = wants_a_person(draft)
        command = command or intents.command(draft)
        self._topic = intents.topic(draft)
        self._trip()
        if draft.browsing:
            message.take_all("intents.on_behalf")
        self._plan = intents.plan(draft)
        answer = self._answer(person)
        self._picks = read_picks(draft, self._request.shown, self._request.chosen)
        if not self._asks_for_facts():
            self._destination()
        if message.says("trip.transfer_service") or "outbound_time" in draft.values:
            transfer.read_route(draft)
        if answer is Intent.YES and Ask.ACCEPT_OFFER in draft.asks and not person:
            answer = None if intents.asks_anew(draft) else answer
        intent = self._intent(person, command, answer) or self._small_talk(greets)
        message.take_all("intents.politeness")
        unread = sorted({*message.unread(), *draft.guessed})[:_MOST_UNREAD]
        return Reading(
            intent=intent,
            values=Slots(**draft.values),
            rejected=tuple(draft.rejected),
            corrects=draft.corrects,
            follows_on=message.says("intents.follow_up"),
            dropped_places=self._dropped,
            plan=self._plan,
            add=self._picks.add,
            remove=self._picks.remove,
            topic=self._topic or Topic.OTHER,
            language=intents.language(message),
            unread=tuple(message.typed(at, at + 1) for at in unread),
        )

    def _identity(self) -> None:
        draft = self._draft
        names.read_labelled_names(draft, self._places)
        account.read_has_account(draft)
        names.read_bare_names(draft, self._places)
        account.read_account_type(draft)
        if "#" in self._message.vocabulary:
            self._message.take_all("identity.contact_label")

    def _trip(self) -> None:
        draft = self._draft
        is_transfer = transfer.is_about_a_transfer(draft)
        transfer.read_times_and_bags(draft, transfer=is_transfer)
        read_budget(draft)
        wishes.read_wishes(draft)
        party.read_party(draft)
        days = read_dates(draft)
        party.read_bare_count(draft)
        if is_transfer:
            transfer.read_days(draft, days)
        read_bookings(draft)

    def _destination(self) -> None:
        """A place named beside a dropped one takes its place in the trip."""
        draft = self._draft
        replaces_first = draft.known.destination in self._dropped
        draft.corrects |= bool(self._dropped)
        read_destination(draft, self._places, adds=bool(self._dropped) and not replaces_first)
        if replaces_first and "destination" in draft.values:
            self._dropped = tuple(p for p in self._dropped if p != draft.known.destination)

    def _answer(self, person: bool) -> Intent | None:
        """The reply to what was asked, when that is no value."""
        draft, message = self._draft, self._message
        if message.take_all("intents.retry"):
            return Intent.RETRY
        if message.take_all("intents.more"):
            return Intent.MORE
        choosing = Ask.PRODUCTS in draft.asks
        if (choosing or self._request.chosen) and message.take_all("intents.done"):
            return Intent.DONE if not draft.asks & _YES_OR_NO else Intent.YES
        if choosing and message.take_all("intents.done_choosing"):
            return Intent.DONE
        several = len(self._request.shown) > 1 and not draft.asks & _YES_OR_NO
        if several and draft.browsing and message.take_all("intents.will_book"):
            return Intent.DONE
        if not draft.browsing and message.take_all("intents.refuse"):
            return Intent.REFUSE
        if message.take_all("intents.dont_know"):
            return Intent.DONT_KNOW
        if draft.asks & _YES_OR_NO:
            if person and Ask.ACCEPT_OFFER in draft.asks and message.says("intents.takes_offer"):
                intents.yes_or_no(draft)
                return Intent.YES
            if message.says("intents.person_declined") and not person:
                return Intent.NO
            return intents.yes_or_no(draft)
        return None

    def _intent(self, person: bool, command: Intent | None, answer: Intent | None) -> Intent | None:
        draft, message = self._draft, self._message
        picked = any(self._picks)
        settled = person or command or picked or answer not in (None, Intent.NO, Intent.DONT_KNOW)
        asking = message.says("trip.request")
        question = self._topic not in (None, Topic.PRICE) and "destination" not in draft.values
        searching = False
        if (draft.browsing or asking or Ask.DESTINATION in draft.asks) and not question:
            known_thing = names_a_thing(message) or message.says("trip.something")
            open_ended = (
                draft.browsing
                and (asking or Ask.ACCEPT_OFFER not in draft.asks)
                and not (settled or answer or self._plan or self._topic)
                and not self._is_off_topic()
            )
            if (
                known_thing
                and (not settled or person or command is Intent.RESTART or answer is Intent.MORE)
            ) or open_ended:
                searching = read_product(draft, unknown_words=open_ended)
        if searching or self._plan or (person and draft.browsing):
            wishes.read_services(draft, searching="product" in draft.values)
        if person and not (answer is Intent.YES and Ask.ACCEPT_OFFER in draft.asks):
            return Intent.PERSON
        if command and not (command is Intent.COMMERCIAL_DOUBT and self._answers_an_ask()):
            return command
        if picked:
            return Intent.DONE if answer is Intent.DONE else Intent.PICK
        if answer in (Intent.YES, Intent.DONE, Intent.MORE, Intent.RETRY):
            return answer
        if self._plan and not question and (draft.browsing or not self._answers_an_ask()):
            return Intent.PLAN
        placed = "destination" in draft.values and draft.browsing
        if "product" in draft.values and (draft.browsing or not self._answers_an_ask()):
            return Intent.SEARCH
        declines = answer is Intent.NO and not message.says("intents.browses")
        browses = searching and draft.browsing and not (self._topic or declines)
        if (placed or browses) and not question:
            return Intent.SEARCH
        if self._topic and answer is not Intent.REFUSE:
            return Intent.SIDE_QUESTION
        if answer is Intent.REFUSE and self._withholds_a_contact():
            return answer
        if answer is Intent.NO or (answer and not self._answers_an_ask()):
            return answer
        return Intent.INFORM if draft.values or draft.rejected or self._dropped else None

    def _answers_an_ask(self) -> bool:
        given = {*self._draft.values, *(rejection.slot for rejection in self._draft.rejected)}
        if not given.isdisjoint(("adults", "party_size")):
            given.add("travellers")
        return not given.isdisjoint(self._draft.asks)

    def _withholds_a_contact(self) -> bool:
        """Whether a refusal names a value that is due, although another one is given."""
        draft = self._draft
        return any(
            ask in draft.asks
            and ask not in draft.values
            and draft.message.says(f"intents.no_{ask}")
            for ask in (Ask.PHONE, Ask.EMAIL, Ask.CNPJ)
        )

    def _asks_for_facts(self) -> bool:
        """A question such as "qual a moeda do Peru?" says nothing of where the customer goes."""
        message = self._message
        if self._topic and message.says("intents.complaint"):
            return True
        if self._topic is Topic.OTHER:
            stated = message.says("intents.going") or Ask.DESTINATION in self._draft.asks
            return not stated
        wish = names_a_thing(message) or self._plan or message.says("trip.something")
        going = message.says("trip.going_to") or Ask.DESTINATION in self._draft.asks
        return not (wish or going or self._topic) and message.says("intents.question")

    def _is_off_topic(self) -> bool:
        """Whether the leftover words are chat, or a question about anything but what is on sale."""
        message = self._message
        if message.says("intents.goodbye") and not message.says("trip.request"):
            return True
        if message.says("intents.question") and not message.says("trip.something"):
            return True
        if names_a_thing(message):
            return False
        informs = self._draft.values.keys() - {"destination", "destination_preposition"}
        chat = informs or message.says("intents.thanks") or message.says("intents.statement")
        return (
            bool(chat)
            and not message.says("trip.request")
            and "destination" not in self._draft.values
        )

    def _small_talk(self, greets: bool) -> Intent:
        draft, message = self._draft, self._message
        if message.take_all("intents.goodbye"):
            return Intent.GOODBYE
        if message.find("intents.question") or ("?" in message.vocabulary and message.unread()):
            return Intent.SIDE_QUESTION
        if draft.asks & IDENTITY_ASKS and message.take_all("intents.lacks"):
            return Intent.REFUSE
        if message.take_all("intents.thanks"):
            return Intent.THANKS
        if draft.asks & _YES_OR_NO and not greets and intents.leans_to_yes(draft):
            return Intent.YES
        if greets:
            return Intent.GREETING
        if draft.asks <= {Ask.REQUEST} and message.take_all("intents.acknowledgement"):
            return Intent.THANKS
        if draft.browsing and (answer := intents.yes_or_no(draft)):
            return Intent.DONE if answer is Intent.NO and Ask.PRODUCTS in draft.asks else answer
        return Intent.UNKNOWN
