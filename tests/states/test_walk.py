"""Hypothesis walks the machine with any customer, any catalogue and any specialist."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from hypothesis import HealthCheck, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from orchestrator.settings import Settings
from orchestrator.store import codec
from orchestrator.wording import Wording
from states import effects as fx
from states import events as ev
from states import policy
from states.buttons import ANSWERS
from states.conditions import Aspect, Condition
from states.conversation import Channel, Conversation
from states.findings import Basis, Finding
from states.handoff import Account, Answer, ErrorCode, Line, Moment, Status
from states.products import Matches, PlanKind, Product
from states.reading import Intent, Reading, Topic, Wanted
from states.replies import LinkKind, Reply
from states.slots import AccountType, Ask, Booked, Rejection, Slots, Why
from states.step import begin, step

PARTNER = "https://partner.example"
WORDS = Wording(
    Settings.load(
        {
            "TRIP_WHATSAPP_NUMBER": "5511900000000",
            "TRIP_WHITELABELS": f'{{"{PARTNER}": "5521900000000"}}',
        }
    )
)
PRODUCTS = (Product("1", "Tuk-tuk", "Lisboa", price=Decimal(90)), Product("2", "Iate", "Lisboa"))
LOGINS = (
    ev.Login("u1", "Bia", "bia@example.com"),
    ev.Login("u1", "Bia", "bia@example.com", ("ROLE_AFFILIATED",)),
    ev.Login("u1", "Bia", "bia@example.com", ("ROLE_AFFILIATED_PARENT",)),
)
VALUES = {
    "has_account": st.booleans(),
    "account_type": st.sampled_from(AccountType),
    "name": st.just("Ana"),
    "email": st.sampled_from(["ana@example.com", "ana2@example.com"]),
    "phone": st.just("5511999990000"),
    "company": st.just("Viaje Bem"),
    "cnpj": st.just("11222333000181"),
    "destination": st.sampled_from(["Lisboa", "Roma"]),
    "start_date": st.just(date(2027, 5, 10)),
    "adults": st.integers(1, 4),
    "flights_bought": st.sampled_from([Booked.YES, Booked.NO]),
    "lodging_booked": st.sampled_from([Booked.YES, Booked.NO]),
    "product": st.just("balão"),
    "extra_destinations": st.just(("Paris",)),
    "party_size": st.integers(1, 4),
}


def rarely(unusual, usual):
    return st.sampled_from([usual] * 7 + [unusual])


SLOTS = st.sets(st.sampled_from(list(VALUES)), max_size=2).flatmap(
    lambda names: st.builds(Slots, **{name: VALUES[name] for name in sorted(names)})
)
REJECTIONS = st.builds(
    Rejection,
    st.sampled_from(["email", "phone", "cnpj", "start_date", "travellers"]),
    st.sampled_from([why for why in Why if why is not Why.NOT_IN_MESSAGE]),
)
FINDINGS = st.none() | st.sampled_from(
    [
        Finding(),
        Finding(Basis.FAQ, ("Aceitamos Pix.",)),
        Finding(Basis.FACTS, ("Dura 2 horas.",), about=PRODUCTS[:1], question="quanto dura?"),
        Finding(Basis.FACTS, ("R$ 10",), about=(replace(PRODUCTS[0], url="https://a.example"),)),
        Finding(Basis.WHICH_PRODUCT, choices=("Barco", "Trilha")),
        Finding(Basis.WHICH_ENTRY, choices=("Aceitam Pix?",)),
    ]
)
MORNING = (Condition(Aspect.DAY_PART, "morning"),)
READINGS = st.builds(
    Reading,
    intent=st.sampled_from(Intent),
    values=SLOTS,
    rejected=st.lists(REJECTIONS, max_size=1).map(tuple),
    corrects=st.booleans(),
    plan=st.none() | st.sampled_from(PlanKind),
    add=rarely(("2",), ()),
    topic=st.sampled_from(Topic),
    unsure=rarely(("name", "start_date"), ()),
    disowned=st.sampled_from([(Ask.PHONE,), (Ask.START_DATE,), *[()] * 12]),
    doubt=rarely(Intent.CANCEL, None),
    browses=rarely(True, False),
    language=rarely("en", "pt"),
    finding=FINDINGS,
    wanted=st.sampled_from([None, Wanted(conditions=MORNING), Wanted(lifted=tuple(Aspect))]),
)
SPECIALIST_ANSWERS = st.builds(
    Answer,
    texts=rarely((), ("Olá!",)),
    status=st.one_of(st.none(), st.none(), st.sampled_from(Status)),
    session_closed=st.booleans(),
    awaiting=rarely(True, False),
).map(lambda answer: answer if answer.status else replace(answer, session_closed=False))
MATCHES = st.sampled_from(
    [
        Matches(PRODUCTS, more=True),
        Matches(),
        Matches((), PRODUCTS),
        Matches(PRODUCTS, elsewhere=True),
        Matches((), PRODUCTS, unmet=MORNING),
    ]
)
POLICIES = st.builds(
    policy.Policy,
    desk=rarely(Line.FIRST, None),
    enabled=rarely(False, True),
    has_escalation_line=st.booleans(),
    model_writes=st.booleans(),
    # Even a careless operator who lists it cannot make Trip hand another agent off.
    channels=st.just(("webchat", "a2a")),
)


class Walk(RuleBasedStateMachine):
    @initialize(
        rules=POLICIES,
        login=st.none() | st.sampled_from(LOGINS),
        channel=rarely(Channel.A2A, Channel.WEBCHAT),
        whitelabel=rarely(PARTNER, None),
        data=st.data(),
    )
    def start(self, rules, login, channel, whitelabel, data):
        self.draw = data.draw
        self.world = policy.World(datetime(2027, 1, 2, tzinfo=UTC), rules)
        self.conversation = begin("c", channel, login=login, whitelabel=whitelabel)
        self.open_session = None
        self.sessions = 0
        self.sent = 0
        self.consented = False

    # What the outside world does

    @rule(reading=READINGS)
    def customer_says_anything(self, reading):
        self.feed(ev.CustomerWrote("..."), reading)

    @rule(turns=st.integers(1, 7), plan=st.none() | st.sampled_from(PlanKind))
    def customer_cooperates(self, turns, plan):
        for _ in range(turns):
            self.feed(ev.CustomerWrote("..."), self.helpful_reading(plan))

    @rule(action=st.sampled_from(ev.Action), value=st.sampled_from(["", "1", "2", *ANSWERS]))
    def customer_presses_any_button(self, action, value):
        self.feed(ev.ButtonPressed(action, value), Reading(Intent.SIDE_QUESTION))

    @rule(
        happening=st.sampled_from([ev.FileAttached("a.pdf", "application/pdf"), ev.Interrupted()])
    )
    def something_odd_happens(self, happening):
        self.feed(happening)

    @rule(login=st.sampled_from(LOGINS))
    def customer_logs_in(self, login):
        self.feed(ev.LoggedIn(login))

    @precondition(lambda self: self.conversation.handoff)
    @rule(answer=SPECIALIST_ANSWERS, current=st.booleans())
    def specialist_writes(self, answer, current):
        if current and answer.session_closed:
            self.open_session = None
        self.feed(ev.SpecialistWrote(self.conversation.handoff.key if current else "old", answer))

    @precondition(lambda self: self.conversation.handoff and self.conversation.handoff.deadline)
    @rule()
    def time_runs_out(self):
        self.world = replace(self.world, now=self.conversation.handoff.deadline + timedelta(1))
        self.feed(ev.DeadlineReached())

    @rule(is_open=rarely(True, False))
    def breaker_changes(self, is_open):
        self.world = replace(self.world, breaker_open=is_open)

    def helpful_reading(self, plan):
        asks = self.conversation.asks
        if Ask.ACCEPT_OFFER in asks or Ask.CONFIRM in asks:
            return Reading(Intent.YES)
        if Ask.PRODUCTS in asks:
            return Reading(Intent.DONE, add=(self.draw(st.sampled_from("12")),))
        if Ask.REQUEST in asks:
            return Reading(Intent.SEARCH, Slots(destination="Lisboa"), plan=plan)
        names = ["adults" if ask is Ask.TRAVELLERS else str(ask) for ask in asks]
        return Reading(Intent.INFORM, Slots(**{name: self.draw(VALUES[name]) for name in names}))

    # One turn, as the runner would run it

    def feed(self, first, reading=None):
        agenda, messages = [first], []
        for _ in range(30):
            if not agenda:
                break
            item = agenda.pop(0)
            if isinstance(item, fx.Effect):
                agenda[:0] = filter(None, [self.perform(item, reading)])
                continue
            turn = step(self.conversation, item, self.world)
            self.observe(item, turn)
            messages += turn.messages
            agenda[:0] = turn.effects
        assert not agenda, "the turn never ends"
        if isinstance(first, ev.CustomerInput):
            handoff = self.conversation.handoff
            assert messages or handoff.awaiting_answer, "an input went unanswered"

    def observe(self, cause, turn):
        before, self.conversation = self.conversation, turn.conversation
        if before.state == self.conversation.state == "relaying":
            assert not any(isinstance(e, fx.Understand | fx.WriteReply) for e in turn.effects)
        if isinstance(turn.event, ev.Understood):
            intent = turn.event.reading.intent
            self.consented |= intent is Intent.PERSON or bool(intent is Intent.YES and before.offer)
            self.consented |= turn.event.reading.topic is Topic.AFTER_SALES
        if self.conversation.state in ("discovering", "ended") and not turn.effects:
            self.consented = False
        for message in turn.messages:
            fields = WORDS.message(self.conversation, message)
            assert fields["text"]
            assert not any(name in str(fields) for name in ("Agentforce", "Salesforce", "SDR"))
            if isinstance(message, Reply) and message.link is LinkKind.WHATSAPP:
                assert self.conversation.channel is not Channel.A2A
                ours = "/5511900000000?" in fields["link"]["url"]
                assert ours == (self.conversation.whitelabel is None)
        assert codec.load_items(codec.dump_items([cause, *turn.effects])) == [cause, *turn.effects]

    def perform(self, effect, reading):
        fails = self.draw(rarely(True, False))
        failure = ev.SpecialistFailed(ErrorCode.TIMEOUT)
        match effect:
            case fx.Understand():
                return ev.Understood(reading, effect.text)
            case fx.Search():
                return ev.SearchFailed() if fails else ev.Searched(self.draw(MATCHES))
            case fx.WriteReply():
                return ev.ReplyWritten() if fails else ev.ReplyWritten("Veja só.", "Quer viajar.")
            case fx.MakeProposal():
                assert policy.has_proposal_access(self.conversation.login)
                assert effect.products
                assert all(product.price is not None for product in effect.products)
                return ev.ProposalFailed() if fails else ev.ProposalMade("/p.pdf")
            case fx.LookUpAccount():
                return ev.AccountLookedUp(Account())
            case fx.OpenSession():
                self.check_the_handoff(effect)
                if fails:
                    return failure
                self.sessions += 1
                self.open_session, self.sent = f"s{self.sessions}", 0
                return ev.SessionOpened(self.open_session, effect.line)
            case fx.CloseSession():
                assert effect.session.id == self.open_session
                self.open_session = None
                return None
        self.sent += 1
        assert (effect.session.id, effect.session.sequence) == (self.open_session, self.sent)
        if fails:
            return failure
        answer = self.draw(SPECIALIST_ANSWERS)
        if answer.session_closed:
            self.open_session = None
        return ev.SpecialistAnswered(answer)

    def check_the_handoff(self, effect):
        envelope, slots = effect.envelope, effect.envelope.slots
        event(f"hand-off in {envelope.moment}")
        assert self.open_session is None, "two remote sessions at once"
        assert self.consented
        assert slots.name and slots.email and slots.phone and slots.account_type
        assert slots.account_type is AccountType.TRAVELLER or (slots.company and slots.cnpj)
        assert self.world.policy.enabled and not envelope.whitelabel
        assert envelope.channel is not Channel.A2A
        if effect.line == "first":
            access = policy.has_proposal_access(self.conversation.login)
            assert not (envelope.moment is Moment.M3 and access)
            assert envelope.moment is not Moment.M4 or (access and envelope.issue)
        if envelope.moment is not Moment.M2 and not self.conversation.handoff.partial:
            assert slots.destination and slots.start_date
            assert slots.flights_bought and slots.lodging_booked

    # What holds between turns

    @invariant()
    def a_session_is_open_only_in_the_relay_and_has_a_timer(self):
        handoff, relaying = self.conversation.handoff, self.conversation.state == "relaying"
        assert (self.open_session is not None) == relaying
        assert bool(handoff and handoff.deadline) == relaying

    @invariant()
    def the_conversation_survives_storage_and_stays_small(self):
        stored = codec.dump(self.conversation)
        assert codec.load(Conversation, stored) == self.conversation
        assert len(stored) < 4000

    @invariant()
    def a_person_or_whatsapp_is_within_reach(self):
        """Whoever keeps asking for a person, and gives nothing else, gets one or the link."""
        conversation = self.conversation
        if conversation.channel is Channel.A2A or conversation.state == "relaying":
            return
        for _ in range(6):
            turn = step(conversation, ev.CustomerWrote("atendente"), self.world)
            turn = step(turn.conversation, ev.Understood(Reading(Intent.PERSON)), self.world)
            if any(isinstance(effect, fx.LookUpAccount) for effect in turn.effects):
                turn = step(turn.conversation, ev.AccountLookedUp(Account()), self.world)
            conversation = turn.conversation
            if turn.effects or conversation.state == "fallback_whatsapp":
                return
        raise AssertionError(f"stuck in {conversation.state}, asking {conversation.asks}")


TestWalk = Walk.TestCase
TestWalk.settings = settings(
    max_examples=150,
    stateful_step_count=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
