"""Whether a price is for one person or for a group, and for how many."""

import re
from dataclasses import dataclass
from functools import lru_cache

from orchestrator.text import fold

PERSON = (
    r"pessoas?|pax|pp|adultos?|adults?|persons?|personas?|people|passageiros?|passengers?|cabeca"
    r"|participantes?|participants?|individual|guests?|hospedes?|travell?ers?|viajantes?|head"
    r"|ingressos?|tickets?|bilhetes?|alunos?|visitantes?|mergulhador|divers?|assento|seat|vaga"
)
_PAIR = r"casal|dupla|couple|pair"
GROUP = (
    rf"{_PAIR}|grupos?|groups?|familia|family|turma|party|privativ[oa]|private|fechado|flat"
    r"|reserva|booking|fretamento|charter|barco|boat|lancha|embarcacao|veleiro|escuna|iate|yacht"
    r"|catamara|jangada|canoa|caiaque|kayak|vessel|veiculo|vehiculo|vehicle|carro|car|van|onibus"
    r"|bus|bugg?y|bugue|jipe|jeep|4x4|quadriciclo|quad|atv|utv|jet ?ski|tuk[ -]?tuk|helicoptero"
    r"|helicopter|aeronave|aircraft|cabine|cabin|quarto|room|mesa|table"
)
_NOUN = re.compile(rf"\b(?:(?P<person>{PERSON}|p\.p)|(?P<pair>{_PAIR})|{GROUP})\b")
_EACH = re.compile(r"(por |per )?(cada|each|un|und|unid|unidade|unit|unitario)\.?")
_NUMBERS = {
    word: number
    for words in (
        "duas tres quatro cinco seis sete oito nove dez onze doze",
        "dois",
        "two three four five six seven eight nine ten eleven twelve",
    )
    for number, word in enumerate(words.split(), 2)
}
_COUNT = rf"([1-9]\d{{0,2}}|{'|'.join(_NUMBERS)})"
_HEADS = r"(?:pessoas|pax|passageiros|lugares|ocupantes|adultos|participantes|convidados|people"
_HEADS += r"|persons|passengers|guests|seats|adults|personas)\b"
_MOST = r"(?:ate|up to|max(?:imo|imum|\.)?(?: de| of)?:?|capacidade(?: para| de|:)?|hasta)"
_MINIMUM = re.compile(rf"\b(?:min(?:imo|imum|\.)?|a partir|acima)(?: de| of)?:? \d+(?: {_HEADS})?")
_CAPACITY = re.compile(
    rf"\b(?:{_MOST} |\d+ ?(?:a|to|[-–]) ?){_COUNT}(?: ?{_HEADS}|(?= ?(?:$|[);]|[.,](?!\d))))"
)
_HEAD_COUNT = re.compile(rf"\b{_COUNT} ?{_HEADS}|\b(?:grupo de|group of) {_COUNT}\b")


@dataclass(frozen=True, slots=True)
class Unit:
    text: str
    per_group: bool
    size: int | None = None
    more_figures: bool = False  # such as a second price


@lru_cache(maxsize=1024)
def read_unit(text: str) -> Unit | None:
    """None when the text names no known unit. In "por pessoa, em grupo" the first noun decides."""
    plain = _MINIMUM.sub("", fold(text).replace("_", " "))
    size = _size(_CAPACITY.search(plain) or _HEAD_COUNT.search(plain))
    rest = _HEAD_COUNT.sub(" grupo ", _CAPACITY.sub(" grupo ", plain))
    figures = re.search(r"\d", rest.replace("4x4", "")) is not None
    # "Privativo, por pessoa" is per person, so a noun after "por" comes first.
    per = re.search(r"(\bpor|\bper|/) ?(.*)", rest)
    noun = (per and _NOUN.match(per[2])) or _NOUN.search(rest)
    if (noun and noun["person"]) or _EACH.fullmatch(rest):
        return Unit(text, per_group=False, more_figures=figures)
    if not noun or re.match(r"(por |per |/ ?)(hora|hour|dia|day|noite|night)\b", rest):
        return None
    return Unit(text, True, size or (2 if noun["pair"] else None), figures)


def capacity_in(text: str) -> int | None:
    """From a name or a description, where a number counts only when it counts people."""
    plain = _MINIMUM.sub("", fold(text))
    limits = [found for found in _CAPACITY.finditer(plain) if re.search(_HEADS, found[0])]
    sizes = {_size(found) for found in limits or _HEAD_COUNT.finditer(plain)}
    return sizes.pop() if len(sizes) == 1 else None


def _size(found: re.Match[str] | None) -> int | None:
    if not found:
        return None
    count = next(filter(None, found.groups()))
    return _NUMBERS.get(count) or int(count)
