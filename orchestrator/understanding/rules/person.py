"""Whether the customer asks for a person: set phrases, then the role of any word for one.

A mention is a request unless its clause denies it, puts it off, or only tells of somebody.
"""

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import BREAKS, Hit, Message, Span
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, THINGS
from states.slots import Ask

_CLAUSE_ENDS = BREAKS | {"mas", "porem"}
_REACH = 12  # words on either side of a mention
_LONGEST_LEAD = 4
_MOST_MENTIONS = 20


def wants_a_person(draft: Draft) -> bool:
    message = draft.message
    if not message.says("intents.person_word"):
        return False
    wanted = False
    for hit in message.find("intents.person"):
        offered = message.within(max(0, hit.start - 1), hit.start + 1, "intents.is_there")
        on_site = offered and message.at(hit.end, "intents.person_on_site")
        wanted |= _is_meant(message, hit) and not on_site
        _take(message, hit)
    wanted |= bool(message.take_all("intents.no_robot"))
    if Ask.PHONE not in draft.asks:
        # The words may already have served as a phone number's label.
        for hit in message.find("intents.call_me", taken_too=draft.browsing):
            wanted |= _is_meant(message, hit) and not _is_on_the_trip(message, hit)
            message.take(hit.start, hit.end)
    wanted = wanted or _only_names_one(draft) or _turns_to_somebody(draft)
    message.take_all("intents.person_declined")
    return wanted


def _take(message: Message, hit: Hit) -> None:
    start = _verbs_before(message, hit.start)
    denial = message.before(start, "intents.person_denied")
    tail = message.at(hit.end, "intents.person_tail")
    message.take(denial.start if denial else start, tail.end if tail else hit.end)


def _clause(message: Message, hit: Hit) -> Span:
    start, end = hit.start, hit.end
    while hit.start - start < _REACH and message.word(start - 1) not in _CLAUSE_ENDS:
        start -= 1
    while end - hit.end < _REACH and message.word(end) not in _CLAUSE_ENDS:
        end += 1
    return Span(start, end)


def _verbs_before(message: Message, end: int) -> int:
    """Where "precisa me passar para nenhum" begins: a "não" reaches across such words only."""
    start = end
    while start > max(0, end - _REACH) and message.at(start - 1, "intents.person_chain"):
        start -= 1
    return start


def _is_meant(message: Message, hit: Hit) -> bool:
    start = _verbs_before(message, hit.start)
    if _is_led_by(message, start, "intents.person_insisted"):
        return True
    return not (
        message.before(start, "intents.person_denied")
        or _is_led_by(message, start, "intents.person_reported")
        or _is_led_by(message, hit.start, "intents.person_reported")
        or message.at(hit.end, "intents.person_put_off")
        or message.at(hit.end, "intents.person_elsewhere")
    )


def _is_led_by(message: Message, start: int, name: str) -> bool:
    """Like `Message.before`, for a phrase that also looks at the words from `start` on."""
    leads = (message.at(at, name) for at in range(max(0, start - _LONGEST_LEAD), start))
    return any(lead and lead.end == start for lead in leads) or bool(message.before(start, name))


def _is_on_the_trip(message: Message, hit: Hit) -> bool:
    """In "o motorista me liga?", the person is met on the way."""
    return message.within(*_clause(message, hit), "intents.on_the_trip") is not None


def _only_names_one(draft: Draft) -> bool:
    """The whole of a clause is "atendente", or "humano, por favor"."""
    message = draft.message
    others = [word for word in message.words if word.isalnum() and word not in FILLER]
    for hit in message.find("intents.person_alone"):
        vague = message.at(hit.start, "intents.person_if_browsing")
        if vague and (
            not draft.browsing or len(others) > hit.end - hit.start or "phone" in draft.values
        ):
            continue
        if message.stands_alone(hit.start, hit.end) and not message.at(hit.end, "intents.spurned"):
            message.take(hit.start, hit.end)
            return True
    return False


def _turns_to_somebody(draft: Draft) -> bool:
    """Outside the set phrases. The rest of the clause stays unread, as this is a guess."""
    message = draft.message
    for hit in message.find("intents.anybody")[:_MOST_MENTIONS]:
        if not _is_meant(message, hit) or _is_described(message, hit):
            continue
        if _is_addressed(message, hit) or (
            draft.browsing and (_is_our_staff(message, hit) or _is_all_that_is_asked(message, hit))
        ):
            _take(message, hit)
            return True
    for hit in message.find("intents.person_unnamed")[:_MOST_MENTIONS]:
        later = message.within(*_clause(message, hit), "intents.consulting")
        if _is_meant(message, hit) and not (later or _is_on_the_trip(message, hit)):
            message.take(hit.start, hit.end)
            return True
    return False


def _is_described(message: Message, hit: Hit) -> bool:
    asks_if_any = message.within(_clause(message, hit).start, hit.start, "intents.is_there")
    return bool(
        message.before(hit.start, "intents.person_described")
        or message.at(hit.start, "intents.self_introduced")
        or message.at(hit.end, "intents.person_did")
        or (message.at(hit.end, "intents.person_of_a_kind") and not _is_talked_to(message, hit))
        or (message.at(hit.end, "intents.spurned") and not asks_if_any)
        or message.word(hit.start - 1) in THINGS
        or _is_an_adjective(message, hit)
    )


def _is_an_adjective(message: Message, hit: Hit) -> bool:
    """As in "patrimônio humano" or "biólogo especialista"."""
    noun = hit.start - 1
    return (
        message.words[hit.start].startswith(("human", "especialista"))
        and message.is_word(noun)
        and message.words[noun] not in KNOWN
    )


def _is_talked_to(message: Message, hit: Hit) -> bool:
    return message.within(hit.end, _clause(message, hit).end, "intents.to_talk_to") is not None


def _is_addressed(message: Message, hit: Hit) -> bool:
    """Somebody is to be reached, or is to attend to the customer."""
    if _is_on_the_trip(message, hit):
        return False
    clause = _clause(message, hit)
    resumes = message.words[clause.start] == "e"  # "quero falar, é com um funcionário"
    first = max(0, clause.start - 3) if resumes else clause.start
    talks = message.within(first, hit.start, "intents.talking") or message.within(
        hit.end, clause.end, "intents.talking"
    )
    return bool(
        (talks and not message.before(hit.start, "intents.the_subject"))
        or message.within(_verbs_before(message, hit.start), hit.start, "intents.reaching")
        or message.at(hit.end, "intents.attending")
    )


def _is_our_staff(message: Message, hit: Hit) -> bool:
    """Naming our staff is enough, in a clause that is about nothing else."""
    clause = _clause(message, hit)
    several = message.words[hit.end - 1].endswith("s")
    return bool(
        message.at(hit.start, "intents.our_staff")
        and (not several or message.within(*clause, "intents.calling_for"))
        and THINGS.isdisjoint(message.words[slice(*clause)])
        and not message.within(*clause, "intents.about_the_staff")
        and not (message.before(hit.start, "intents.the_subject") and message.is_word(hit.end + 1))
    )


def _is_all_that_is_asked(message: Message, hit: Hit) -> bool:
    """A wish whose only object is somebody: "aguardo contato da equipe", "preciso de alguém"."""
    clause = _clause(message, hit)
    return bool(
        message.within(*clause, "intents.calling_for")
        and not message.within(*clause, "intents.bringing")
        and not message.before(hit.end, "intents.head_count")
        and all(
            message.words[at] in FILLER or message.at(at, "intents.desk_word")
            for at in range(*clause)
            if not hit.start <= at < hit.end
        )
    )
