"""A value that comes in several messages: "Lia", "Prado"; "21", "98765-4321"."""

import re
from collections.abc import Callable, Iterator

from orchestrator.catalog.words import split
from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.names import TRADE_WORDS
from orchestrator.understanding.rules.periods import MONTH_WORDS
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import SURNAMES
from states.effects import Understand
from states.merging import merge
from states.slots import Ask, Slots, slots_asked_by

_MOST_WORDS = 16
_LOCAL_NUMBER = re.compile(r"9? ?[0-9]{4}[ -]?[0-9]{4}")
_LONGEST = 200
_CHECKED = (Ask.PHONE, Ask.CNPJ, Ask.EMAIL)
_JOINED = (*_CHECKED, Ask.NAME, Ask.COMPANY, Ask.START_DATE, Ask.TRAVELLERS)

Reader = Callable[[Understand], Draft]


def join_pieces(draft: Draft, read: Reader) -> None:
    """Reads the message again after the ones before it, where it may be the rest of an answer."""
    recent, words = draft.request.recent, draft.message.words
    if not recent or len(words) > _MOST_WORDS or "?" in words or Ask.CONFIRM in draft.asks:
        return
    for ask in filter(lambda ask: _may_go_on(draft, ask), _JOINED):
        slots = slots_asked_by((ask,))
        for text in (text for text in _joined_texts(draft, ask) if len(text) <= _LONGEST):
            if _take(draft, read(Understand(text, (ask,), draft.known.without(slots))), ask):
                return


def _may_go_on(draft: Draft, ask: Ask) -> bool:
    words, given = draft.message.words, draft.values.keys() & slots_asked_by((ask,))
    figures = any(word[0].isdigit() or word == "#" for word in words)
    others = draft.values.keys() - given - draft.unsure - {"destination_preposition"}
    if ask in _CHECKED:
        fits = figures if ask is not Ask.EMAIL else not {"#", "arroba", "com"}.isdisjoint(words)
        return fits and ask in draft.due and (not given or ask in draft.unsure)
    if others or draft.corrects:
        return False
    if ask in (Ask.NAME, Ask.COMPANY):
        odd = any(word not in KNOWN or word in SURNAMES or word in TRADE_WORDS for word in words)
        bare = len(words) <= 4 and all(map(str.isalpha, words)) and odd
        return (
            bare
            and any(ask in each.asks for each in draft.request.recent[-2:])
            and draft.known.answers(ask)
        )
    if ask is Ask.START_DATE:
        has_no_day = not {"sei", "nao", "sem"}.isdisjoint(words)
        timely = figures or not (MONTH_WORDS.isdisjoint(words) or has_no_day)
        return timely and ("start_date" not in given or "start_date" in draft.unsure)
    ages = figures and len(words) > 1 and bool(draft.known.travellers) and not draft.rejected
    whole = ask in draft.due and "adults" in given
    return not whole and (not PEOPLE.keys().isdisjoint(words) or ages)


def _joined_texts(draft: Draft, ask: Ask) -> Iterator[str]:
    """From each earlier message at which the answer may have begun, the latest first."""
    recent = draft.request.recent
    asked = [at for at, exchange in enumerate(recent) if ask in exchange.asks][::-1]
    for first in asked if ask in _CHECKED else asked[: 1 + (ask is Ask.START_DATE)]:
        texts = [*(exchange.text for exchange in recent[first:]), draft.request.text]
        yield (", " if ask is Ask.TRAVELLERS else " ").join(texts)
        if ask in (Ask.EMAIL, Ask.CNPJ):
            yield "".join(texts)
        elif ask is Ask.PHONE and len(texts) == 2:
            area_code = [word for word in draft.message.words if len(word) == 2 and word.isdigit()]
            yield _LOCAL_NUMBER.sub(f"{''.join(area_code[:1])} \\g<0>", texts[0], 1)


def _take(draft: Draft, joined: Draft, ask: Ask) -> bool:
    slots = slots_asked_by((ask,))
    values = {slot: joined.values[slot] for slot in slots if slot in joined.values}
    own = {slot: draft.values[slot] for slot in slots if slot in draft.values}
    whole, known = Slots(**values), draft.known.only(slots)
    if not whole.answers(ask) or merge(known, whole) in (known, merge(known, Slots(**own))):
        return False
    if ask in (Ask.NAME, Ask.COMPANY):
        if split(values[ask]) != split(f"{getattr(known, ask)} {draft.request.text}"):
            return False
        if ask is Ask.NAME and Ask.COMPANY in draft.due and not SURNAMES & {*draft.message.plain}:
            return False
    if ask in (*_CHECKED, Ask.NAME, Ask.COMPANY):
        for slot in draft.unsure & draft.values.keys():  # what the piece looked like by itself
            del draft.values[slot]
        draft.unsure.clear()
    for slot in slots:
        draft.values.pop(slot, None)
        sure = slot not in joined.unsure and ask in (*_CHECKED, Ask.START_DATE, Ask.NAME)
        draft.give(slot, values.get(slot), sure=sure)
    draft.rejected = [fault for fault in draft.rejected if fault.slot not in (ask, *_CHECKED)]
    draft.joined.append(ask)
    draft.disowned, draft.corrects = [], False
    return True
