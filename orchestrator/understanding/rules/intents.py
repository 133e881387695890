"""What the customer wants to happen, from the phrases in data/intents.toml."""

from typing import Literal

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.product import names_a_thing
from orchestrator.understanding.rules.vocabulary import FILLER, word_set
from states.products import PlanKind
from states.reading import Intent, Topic
from states.slots import Ask

_PORTUGUESE, _ENGLISH, _SPANISH = map(word_set, ("portuguese", "english", "spanish"))
_TOPICS = [topic for topic in Topic if topic is not Topic.OTHER]


def language(message: Message) -> Literal["pt", "en", "es"]:
    words = set(message.plain)
    english, spanish = len(words & _ENGLISH), len(words & _SPANISH)
    needed = 1 if len(words) <= 2 else 2
    if max(english, spanish) < needed or max(english, spanish) <= len(
        message.vocabulary & _PORTUGUESE
    ):
        return "pt"
    if len(words) <= 2 and not message.says("intents.foreign_word"):
        return "pt"
    return "en" if english >= spanish else "es"


def wants_a_person(draft: Draft) -> bool:
    message = draft.message
    wanted = False
    if message.says("intents.person_word"):
        for hit in message.find("intents.person"):
            denial = message.before(hit.start, "intents.person_denied")
            wanted |= not denial and not message.before(hit.start, "intents.person_reported")
            tail = message.at(hit.end, "intents.person_tail")
            message.take(denial.start if denial else hit.start, tail.end if tail else hit.end)
        wanted |= bool(message.take_all("intents.no_robot"))
        if Ask.PHONE not in draft.asks:
            calls = message.take_all("intents.call_me")
            wanted |= any(not message.before(hit.start, "intents.person_denied") for hit in calls)
        wanted = wanted or _only_names_one(draft) or _turns_to_the_staff(draft)
        message.take_all("intents.person_declined")
    return wanted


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
        if message.stands_alone(hit.start, hit.end) and message.word(hit.end) != "nao":
            message.take(hit.start, hit.end)
            return True
    return False


def _turns_to_the_staff(draft: Draft) -> bool:
    message = draft.message
    if not draft.browsing or names_a_thing(message) or message.says("intents.staff_described"):
        return False
    return bool(message.take_all("intents.staff_named"))


def command(draft: Draft) -> Intent | None:
    """An intent that overrides whatever was asked."""
    message = draft.message
    for intent in (Intent.RESTART, Intent.CANCEL, Intent.PROPOSAL_PROBLEM, Intent.COMMERCIAL_DOUBT):
        hits = message.take_all(f"intents.{intent}")
        if any(not message.before(hit.start, "intents.negation") for hit in hits):
            return intent
    return None


def plan(draft: Draft) -> PlanKind | None:
    message = draft.message
    found = {}
    for kind in PlanKind:
        for hit in message.take_all(f"intents.{kind}"):
            if not message.before(hit.start, "intents.negation"):
                found[kind] = hit.start
    return next(iter(found), None)


def yes_or_no(draft: Draft) -> Intent | None:
    message = draft.message
    if message.says("intents.hesitant"):
        return None
    no = message.find("intents.no")
    denied = {at for hit in no for at in range(hit.start, hit.end + 1)}
    yes = [
        hit
        for hit in message.find("intents.yes")
        if hit.start not in denied or hit.match[0] == " sim"
    ]
    if message.take_all("intents.yes_despite_no"):
        return Intent.YES
    for hit in (*yes, *no):
        message.take(hit.start, hit.end)
    if yes and no:
        # "Ok, mas agora não" is a no; a plain yes beside a no settles nothing.
        sure = any(message.within(hit.start, hit.end, "intents.plain_yes") for hit in yes)
        return None if sure else Intent.NO
    return Intent.YES if yes else Intent.NO if no else None


def leans_to_yes(message: Message) -> bool:
    """An answer to an offer that uses no set phrase, but has nothing against it."""
    doubts = not message.vocabulary.isdisjoint(
        ("nao", "nem", "nunca", "mas", "?", "antes", "depois", "pensar")
    )
    return not doubts and len(message.unread()) <= 1 and message.says("intents.leaning_yes")


def topic(draft: Draft) -> Topic | None:
    message = draft.message
    if not message.says("intents.question_word"):
        return None
    return next((topic for topic in _TOPICS if message.take_all(f"intents.{topic}")), None)
