"""What one product's cells say about a question. Trip quotes them, and adds no yes or no."""

import re
from collections.abc import Collection, Iterable

from orchestrator.catalog.meanings import root
from orchestrator.catalog.words import vocabulary
from orchestrator.shopping.topics import TOPICS, keys_of
from orchestrator.shopping.words import TEXT, cell, has_a_season
from states.products import Product

_TEXT = TEXT["answers"]
_SEARCHED = ("includes", "excludes", "bring", "meeting_point", "accessibility", "cancellation")
_OVERVIEW = ("price", "duration", "times", "days", "includes", "meeting_point", "min_age")
_COMPARED = ("price", "duration", "times", "includes", "min_age")
_VERB = re.compile(r"([aei]r|[aei]ndo|[aei]mos)$")
_SENTENCE_END = re.compile(r"(?<=[\w)]{3}[.!?])\s+")
# Where a cell is empty, a sentence of the description may say the same.
_DESCRIBED = {
    "duration": re.compile(
        r"(?i)\b(\d+|uma|duas|três|quatro|cinco|seis|meia) ?(h\b|horas?|minutos)"
    ),
    "languages": re.compile(r"(?i)\bem (portugu[eê]s|ingl[eê]s|espanhol)"),
    "includes": re.compile(r"(?i)\binclu"),
    "excludes": re.compile(r"(?i)não inclu|à parte"),
    "meeting_point": re.compile(r"(?i)\b(sa[ií]da|saindo|partida|encontro) (d[aeo]|em|n[ao])"),
    "accessibility": re.compile(r"(?i)cadeira de rodas|cadeirante|acessibilidade"),
    "cancellation": re.compile(r"(?i)cancel|reembols"),
    "min_age": re.compile(r"(?i)(partir de|maiores de|idade mínima:?( de)?) \d+ anos"),
}


def sentences(pieces: Iterable[str]) -> str:
    return " ".join(each if each[-1] in ".!?”" else f"{each}." for each in pieces)


def quoted(product: Product, facts: Iterable[str]) -> list[str]:
    cells = ((TEXT["labels"][fact], cell(product, fact)) for fact in facts)
    return [_TEXT["fact"].format(label=label, cell=text) for label, text in cells if text]


def is_a_round_trip(product: Product) -> bool:
    return "e volta" in f"{product.name} {product.description} {product.facts.includes}".lower()


def about_the_topic(product: Product, topic: str, items: Collection[str]) -> list[str]:
    """Empty when the product's data does not say. `items` are the question's own words, as keys."""
    known = TOPICS[topic]
    match topic:
        case "price" | "total":
            return quoted(product, ("price", "child_price")) if product.price is not None else []
        case "child_price":
            own = quoted(product, ("child_price",))
            return own + quoted(product, ("price",)) if own or product.per_group else []
        case "about":
            return [*filter(None, [product.description]), *quoted(product, _OVERVIEW)]
        case "compare":
            return quoted(product, _COMPARED) + _described(product, re.compile("."))[:1]
        case "season" if has_a_season(product):
            return quoted(product, ("days",))
        case "group_size" | "private" if product.per_group:
            return quoted(product, ("price",))
        case "includes" | "excludes" if items:  # "tem toalha?"
            return mentioning(product, items)
    if topic == "body_limit":
        return mentioning(product, known.keys) or [
            q for q in quoted(product, ("min_age",)) if "kg" in q
        ]
    if known.facts:
        stated = quoted(product, known.facts)
        if not stated and (pattern := _DESCRIBED.get(known.facts[0])):
            stated = _described(product, pattern)
        return stated or [_TEXT["no_min_age"]] * (topic == "min_age")
    # "Tem almoço?" is not answered by a snack, though "tem comida?" is.
    named = [key for key in items if key in known.keys]
    wider = {key for each in named for key in (each, *vocabulary().counts_as.get(each, ()))}
    found = mentioning(product, wider or known.keys)
    if not found and named and topic in ("pickup", "lodging"):
        found = mentioning(product, known.keys)
    elif not found and named and topic in ("meals", "equipment", "fees"):
        found = mentioning(product, known.keys & {*keys_of("alimentação refeição equipamento")})
    if topic == "pickup":
        found = list(dict.fromkeys((*found, *quoted(product, ("meeting_point",)))))
    return found


def mentioning(product: Product, keys: Collection[str]) -> list[str]:
    """The cells that speak of any of these things or, failing that, the sentences."""
    roots = {root(key) for key in keys}
    verbs = {root(key) for key in keys if _VERB.search(key)}

    def speaks(text: str) -> bool:
        """A verb shares its root with its noun. Two nouns may not: "banho", "banheiro"."""
        return any(
            key in keys or root(key) in (roots if _VERB.search(key) else verbs)
            for key in keys_of(text)
        )

    found = quoted(product, (fact for fact in _SEARCHED if speaks(cell(product, fact))))
    said = [each for each in _SENTENCE_END.split(product.description) if speaks(each)]
    return found or [_TEXT["described"].format(cell=" ".join(said[:2]))] * bool(said)


def _described(product: Product, pattern: re.Pattern[str]) -> list[str]:
    said = filter(pattern.search, _SENTENCE_END.split(product.description))
    return [_TEXT["described"].format(cell=each) for each in said][:2]
