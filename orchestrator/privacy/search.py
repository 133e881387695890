"""Finding a person's conversations, by reading everything that is stored."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from orchestrator.leads.book import spellings
from orchestrator.privacy import traces
from orchestrator.privacy.traces import Likeness, Trace
from orchestrator.store import codec
from orchestrator.store.tables import ConversationRow, InputRow, JournalRow, LeadRow, table
from orchestrator.text import fold
from states.conversation import Conversation

_conversations, _inputs = table(ConversationRow), table(InputRow)
_journal, _leads = table(JournalRow), table(LeadRow)
# All that comes from outside is in one of these. Messages, effects and proposals only repeat it.
_SOURCES = (
    select(_conversations.c.id, _conversations.c.data),
    select(_conversations.c.id, _conversations.c.pending).where(
        _conversations.c.pending.is_not(None)
    ),
    select(_inputs.c.conversation_id, _inputs.c.event),
    select(_journal.c.conversation_id, _journal.c.event),
    select(_leads.c.conversation_id, _leads.c.envelope),
)


@dataclass
class Found:
    """Conversations' ids, each with the reason."""

    theirs: dict[str, str] = field(default_factory=dict)
    doubtful: dict[str, str] = field(default_factory=dict)  # may be someone else's


@dataclass
class _Identity:
    """What conversations ended up holding of their customer, after any correction."""

    logins: set[str] = field(default_factory=set)
    emails: set[str] = field(default_factory=set)
    phones: set[str] = field(default_factory=set)
    first_names: set[str] = field(default_factory=set)

    def add(self, conversation: Conversation) -> "_Identity":
        slots, login = conversation.slots, conversation.login
        self.logins.update([login.subject] if login else ())
        self.emails.update([slots.email.lower()] if slots.email else ())
        self.phones.update([slots.phone] if slots.phone else ())
        self.first_names.update(fold(slots.name or "").split()[:1])
        return self

    def traces(self) -> list[Trace]:
        made = (
            *map(traces.login, self.logins),
            *map(traces.email, self.emails),
            *(traces.phone(f"+{digits}") for digits in self.phones),
        )
        return [trace for trace in made if trace]

    def covers(self, other: "_Identity") -> bool:
        """Whether nothing marks the other as someone else, such as a colleague on one phone."""
        if other.logins & self.logins:
            return True
        if other.logins and self.logins:
            return False
        if other.emails:
            return other.emails <= self.emails
        return not other.logins and other.first_names <= self.first_names


def _scan(connection: Connection, wanted: Sequence[Trace]) -> dict[str, tuple[Likeness, str]]:
    best: dict[str, tuple[Likeness, str]] = {}
    for source in _SOURCES if wanted else ():
        for id, stored in connection.execute(source.execution_options(yield_per=1000)):
            lowered = stored.lower()
            for trace in wanted:
                if trace.hint.search(lowered):
                    so_far = best[id][0] if id in best else Likeness.NONE
                    if so_far < Likeness.SAME and (likeness := trace.likeness(stored)) > so_far:
                        best[id] = likeness, trace.kind
    return best


def _load(connection: Connection, ids: Iterable[str]) -> Iterator[Conversation]:
    for id in ids:
        data = connection.scalar(select(_conversations.c.data).where(_conversations.c.id == id))
        with suppress(*codec.ERRORS):
            yield codec.load(Conversation, data or "")


def _named(connection: Connection, text: str) -> list[str]:
    names = spellings(text)
    by_id = select(_conversations.c.id).where(_conversations.c.id.in_(names))
    by_key = select(_leads.c.conversation_id).where(_leads.c.key.in_(names))
    return list(connection.scalars(by_id.union(by_key)))


def find_person(connection: Connection, text: str) -> Found:
    """`text` is an e-mail, a phone, a CNPJ, a login's subject, a conversation's id or a key."""
    found, person = Found(), _Identity()
    if named := _named(connection, text):
        found.theirs = dict.fromkeys(named, "named")
        for conversation in _load(connection, named):
            person.add(conversation)
        given = []
    else:
        given = traces.traces_of(text)
        for id, (likeness, kind) in _scan(connection, given).items():
            if likeness is Likeness.SAME:
                found.theirs[id] = f"holds the {kind}"
            else:
                found.doubtful[id] = f"holds a similar {kind}"
    seen = {(trace.kind, trace.value) for trace in given}
    for conversation in _load(connection, found.theirs):
        # A value that was only mentioned, or was corrected, does not say whose the others are.
        if any((t.kind, t.value) in seen for t in _Identity().add(conversation).traces()):
            person.add(conversation)

    others = [trace for trace in person.traces() if (trace.kind, trace.value) not in seen]
    for id, (likeness, kind) in _scan(connection, others).items():
        if id in found.theirs or likeness is not Likeness.SAME:
            continue
        known = (_Identity().add(conversation) for conversation in _load(connection, [id]))
        if not named and all(map(person.covers, known)):
            found.theirs[id] = f"holds the same person's {kind}"
            found.doubtful.pop(id, None)
        else:
            found.doubtful[id] = f"shares the person's {kind}"
    return found
