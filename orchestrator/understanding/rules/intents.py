"""What the customer wants to happen, from the phrases in data/intents.toml."""

from typing import Literal

from orchestrator.text import fold
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.places import names_a_sight
from orchestrator.understanding.rules.vocabulary import THINGS, word_set
from states.products import PlanKind
from states.reading import Intent, Topic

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


def lone_command(draft: Draft) -> Intent | None:
    """A clause that only says "esquece" is a command, even when a name is due."""
    message = draft.message
    for intent in (Intent.RESTART, Intent.CANCEL):
        for hit in message.find(f"intents.{intent}"):
            if message.stands_alone(hit.start, hit.end):
                message.take(hit.start, hit.end)
                return intent
    return None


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
    found = set()
    for kind in PlanKind:
        for hit in message.take_all(f"intents.{kind}"):
            had = message.before(hit.start, "intents.already_has")
            if not (had or message.before(hit.start, "intents.negation")):
                found.add(kind)
    # The days have been taken as a duration, so this phrase is sought in the whole message.
    if draft.browsing and message.says("intents.days_to_plan"):
        found.add(PlanKind.CUSTOM_TOUR)
    if PlanKind.QUOTE in found and not message.says("intents.tailored"):
        return PlanKind.QUOTE
    return next((kind for kind in PlanKind if kind in found), None)


def yes_or_no(draft: Draft) -> Intent | None:
    message = draft.message
    if message.says("intents.hesitant"):
        return None
    if message.take_all("intents.yes_despite_no"):
        message.take_all("intents.yes")
        return Intent.YES
    no = message.find("intents.no")
    denied = {at for hit in no for at in range(hit.start, hit.end + 1)}
    yes = [
        hit
        for hit in message.find("intents.yes")
        if hit.start not in denied or hit.match[0] == " sim"
    ]
    if message.says("intents.asks_back") and not message.says("intents.consent"):
        yes = [hit for hit in yes if message.at(hit.start, "intents.yes_in_full")]
    for hit in (*yes, *no):
        message.take(hit.start, hit.end)
    if yes and no:
        # "Ok, mas agora não" is a no; a plain yes beside a no settles nothing.
        sure = any(message.within(hit.start, hit.end, "intents.plain_yes") for hit in yes)
        return None if sure else Intent.NO
    return Intent.YES if yes else Intent.NO if no else None


def asks_anew(draft: Draft) -> bool:
    """An "ok" or a "pode ser" that leads into another request is no consent."""
    message, known = draft.message, draft.known
    if message.says("intents.consent"):
        return False
    offered = set(fold(known.product or "").split())
    left = {message.words[at] for at in message.unread()} - offered
    place = draft.values.get("destination")
    moved = place not in (None, known.destination)
    only_informs = known.destination is None and message.at(0, "intents.answer_first")
    return bool(
        not THINGS.isdisjoint(left)
        or names_a_sight(" ".join(word for word in message.words if word in left))
        or message.says("intents.browses")
        or (moved and not only_informs)
    )


def leans_to_yes(draft: Draft) -> bool:
    """An answer to an offer that uses no set phrase, but has nothing against it."""
    message = draft.message
    doubts = not message.vocabulary.isdisjoint(
        ("nao", "nem", "nunca", "mas", "?", "antes", "depois", "pensar")
    )
    if doubts or len(message.unread()) > 1 or asks_anew(draft):
        return False
    return message.says("intents.leaning_yes") or message.text.strip() == "🙏"


def topic(draft: Draft) -> Topic | None:
    message = draft.message
    complains = message.says("intents.complaint")
    if not (complains or message.says("intents.question_word")):
        return None
    found = next((topic for topic in _TOPICS if message.take_all(f"intents.{topic}")), None)
    asks_a_fact = message.says("intents.fact") and not message.says("intents.own_wish")
    return found or (Topic.OTHER if complains or asks_a_fact else None)
