"""Whom the prices are for. A question may say so, though it gives the Case no value."""

import re
from dataclasses import replace

from orchestrator.understanding.rules.counting import PEOPLE, Count
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.periods import MONTHS
from states.effects import Understand
from states.merging import merge
from states.party import Party, party_of
from states.reading import Intent, Reading
from states.slots import Group, Slots, slots_in

_MOST_TRAVELLERS = 999
_ADULT = 18
_TWO_AGES = re.compile(r"\bsao (1?[0-7]|[89]) e (1?[0-7]|[89])( [,.?]|$)")
# "Os dois" are tours here; "8%", "às 14h" and "dia 3" count nobody either.
_NO_PEOPLE = re.compile(
    r"\b(d?as|dia) \d+\b(?! (adult|crianc|filh|pesso))( (h|horas?)\b| [:/] \d+)?"
    r"|\b\d+ (dias?|noites?|semanas?|horas?|minutos|vezes|x|parcelas|malas?|reais|euros|km|kg)\b"
    rf"|\b\d+ de ({'|'.join(MONTHS)})\b"
    r"|\b(acima|partir|mais|menos|minimo) de \d+ (pax|pessoas)"
    r"|\b(d?os|d?ess[ea]s) \d\b(?! (adult|crianc|filh|pesso))|\b\d+ (%|h\b|[:/] \d+)"
)
_TICKETS = re.compile(r"(?<=\d )(ingressos|vagas)\b(?! (d[eoa]|para) (adult|crianc))")
_SUPPOSED = re.compile(r" se (?:for|formos|forem) (?:so |em |para )?([1-9]\d?) [,.?]")
_BEFORE_AN_AGE = ("de", "tem", "e", ",", "ele", "ela", "com")
_AFTER_AN_AGE = ("anos", "ano", "aninhos", "paga", "pode", "entra", "e", ",", ".", "?")


def known_party(request: Understand) -> Party:
    heard = request.party or Party()
    return heard if heard.adults else party_of(request.known, heard.ages, heard.apart) or heard


def as_heard(request: Understand) -> Understand:
    """So that "minha sogra também vai" adds to a party that only a question gave."""
    heard = request.party
    if not (heard and heard.adults):
        return request
    counts = Slots(adults=heard.adults, children=heard.children)
    others = request.known.without(slots_in(Group.PARTY))
    return replace(
        request, known=merge(others, counts if heard.split else Slots(party_size=heard.size))
    )


def with_the_party(reading: Reading, request: Understand, message: Message) -> Reading:
    known, pair = known_party(request), _TWO_AGES.search(" ".join(message.words))
    if pair and known.children == 2:  # "são 6 e 8" counts nobody
        aged = replace(known, ages=(int(pair[1]), int(pair[2])))
        return replace(reading, party=aged, values=reading.values.without(slots_in(Group.PARTY)))
    party, values = _party_said(message, request, reading), reading.values
    if _are_all_adults(message, known, values):
        return replace(reading, party=Party(known.size, 0), values=replace(values, children=0))
    if message.says("trip.somebody_changes") and party in (None, known) and known.adults:
        return replace(reading, party=Party())  # better asked again than priced as it was
    if known.children and "?" not in message.words and message.says("conditions.no_children"):
        adults = values.adults or known.adults
        return replace(
            reading, party=Party(adults), values=replace(values, adults=adults, children=0)
        )
    if known.ages and values.adults == 2 and message.says("conditions.the_child_and_me"):
        values = replace(values, adults=1, children=1)
        return replace(reading, party=Party(1, 1, ages=known.ages), values=values)
    keeps_them = reading.corrects or message.says("conditions.and_the_child")
    if party and party.children and values.adults and values.children is None and keeps_them:
        values = replace(values, children=party.children)  # perhaps only a question named them
    return replace(reading, party=party, values=values)


def _are_all_adults(message: Message, known: Party, values: Slots) -> bool:
    """After "1 adulto e 1 criança", "somos 2 adultos" counts the same two again."""
    same = values.adults == known.size and values.children is None
    return same and known.children > 0 and not known.ages and message.says("conditions.we_are")


def _party_said(message: Message, request: Understand, reading: Reading) -> Party | None:
    """The whole party, if this message says anything of it."""
    values, corrects = reading.values, reading.corrects
    known, ages = known_party(request), _ages(message)
    said = _counted(message, known)
    if reading.intent is Intent.PERSON and said and not (said.split and said.size > 1):
        said = None  # "uma pessoa" is who answers, not who travels
    is_new = not set(ages).intersection(known.ages)
    if known.adults and is_new and (joining := _who_comes_too(message)):
        counts = known.adults + joining.adults, known.children + joining.children
        return Party(*counts, known.split, (*known.ages, *ages), known.apart)
    given = values.adults is not None or values.children is not None or values.party_size
    # In a question the reader may have marked only some of the people.
    if given and not (said and said.split and "?" in message.words and not corrects):
        adults, children = (known.adults, known.children) if known.split else (None, None)
        slots = merge(Slots(adults=adults or None, children=children or None), values)
        said = (
            party_of(slots) if slots.adults or slots.party_size else Party(0, slots.children or 0)
        )
    if said and known.ages and not said.children and message.says("conditions.and_the_child"):
        said = replace(said, children=1) if said.split else said
    if said is None and not ages:
        return None
    said = said or known
    only_a_total = not said.split or message.says("conditions.the_two_of_us")
    if only_a_total and said.size == known.size and known.split:
        said = known  # "pra nós três"
    if len(ages) < said.children:
        ages = tuple(dict.fromkeys((*known.ages, *ages)))
    ages = ages or known.ages
    one_of_them = not said.children and message.says("conditions.is_a_child")
    if (one_of_them or not said.split) and 0 < len(ages) < said.size:
        said = Party(said.size - len(ages), len(ages))
    return replace(said, ages=ages, apart=known.apart)


def _who_comes_too(message: Message) -> Party | None:
    """ "Minha sobrinha pode ir junto?" adds to the party, and sends nobody home."""
    counts = {"eu", "mim", "so", "somos", "adulto", "adultos", "pessoas", "nos", "entao"}
    if not (counts.isdisjoint(message.words) and message.says("conditions.comes_too")):
        return None
    adults, children, _ = Count([word for word in message.words if word != "com"]).party
    return Party(adults or 0, children or 0) if adults or children else None


def _counted(message: Message, known: Party) -> Party | None:
    text = " ".join(message.words)
    if young := known.children or len(known.ages):  # "eu, meu marido e as duas"
        text = re.sub(rf"(?<= e )[ao]s {young}(?= [,.?]|$)", f"{young} criancas", text)
    words = _NO_PEOPLE.sub("", _TICKETS.sub("pessoas", text)).split()
    if supposed := _SUPPOSED.search(message.whole):
        return Party(int(supposed[1]), split=False)
    if message.says("conditions.the_child_and_i"):
        return Party(1, 1)
    if PEOPLE.keys().isdisjoint(words) and not message.says("conditions.how_many_go"):
        return None
    count = Count(words)
    adults, children, size = count.party
    total = size or (adults or 0) + (children or 0)
    if not 0 < total <= _MOST_TRAVELLERS or not (adults or size):
        return None
    if message.says("conditions.may_they_go") and not count.explicit:
        return None  # "ela pode ir sozinha?"
    if total == 1 and not (count.explicit or message.says("conditions.alone")):
        return None  # "reserva pra mim", "minha mãe vai gostar"
    if (
        children
        and not count.explicit
        and not {"eu", "mim", "somos", "com", "nos", "adulto", "adultos"}.intersection(words)
    ):
        return None  # somebody is spoken of, which is not to say who goes
    if adults == 1 and "gente" in words and {"eu", "adulto", "adulta"}.isdisjoint(words):
        return None  # "a gente vai com um bebê" does not say how many adults
    if size or (count.doubtful and not (children or count.explicit)):
        return Party(total - (children or 0), children or 0, split=bool(children))
    return Party(adults or 0, children or 0)


def _ages(message: Message) -> tuple[int, ...]:
    words = message.words
    speaks_of_one = (
        PEOPLE.get(word) in ("child", "young") or word in ("ele", "ela") for word in words
    )
    first = next((at for at, does in enumerate(speaks_of_one) if does), len(words))
    first = min(
        (first, *(hit.start for hit in message.find("conditions.one_aged", taken_too=True)))
    )
    return tuple(
        int(words[at])
        for at in range(first + 1, len(words))
        if words[at].isdecimal() and len(words[at]) <= 2 and int(words[at]) < _ADULT
        if words[at - 1] in _BEFORE_AN_AGE and message.word(at + 1) in _AFTER_AN_AGE
    )
