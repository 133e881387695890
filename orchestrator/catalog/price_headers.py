"""What a price column holds, going by its header.

A header gives a price only when every word of it is known to be harmless. Shops have endless names
for what they pay and what agencies pay, so a list of forbidden words could never be complete.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from orchestrator.catalog.layout import spaced
from orchestrator.catalog.prices import currencies_in, currency_code
from orchestrator.catalog.units import GROUP, PERSON, Unit, read_unit

INTERNAL = re.compile(
    r"\b(custos?|costs?|costo|net|net[oa]s?|nett|liquid[oa]s?|compra|purchase|buy(ing)?|comiss\w+"
    r"|commission\w*|fornecedor\w*|suppliers?|vendors?|agencias?|agentes?|agency|agencies|agents?"
    r"|operador\w*|operators?|b2b|wholesale|atacado|parceiros?|partners?|revend\w+|resellers?|trade"
    r"|margem|margin|markup|lucro|profit|repasse|intern[oa]s?|internal|confiden[ct]ia\w+)\b"
)
AGES = re.compile(
    r"(?:(?:de|dos|entre|from|ages?|aged) )?\d{1,2}(?: anos)? ?(?:a|aos|at[eé]|e|to|[-–]) ?\d{1,2}"
    r"(?: ?(?:anos|years?(?: old)?|yrs?))?"
    r"|(?:at[eé]|menores de|under|up to) \d{1,2}(?: ?(?:anos|years?(?: old)?|yrs?))?",
    re.IGNORECASE,
)
_PRICE = re.compile(r"prices?|pricing|precos?|precios?|valor(es)?|tarifas?|rates?|fares?")
_ROLES = {
    "child": r"criancas?|infantil|infantis|child(ren)?s?|kids?|chd|ninos?",
    "sale": r"promo|promocao|promocional|promotion(al)?|oferta|offer|sale|special|discounted",
    "full": r"normal|regular|cheio|original|antigo|anterior|old|was|full|list|tabela|compare"
    r"|comparacao|comparativo|usual",
    "selling": r"venda|final|publico|public|cliente|customer|consumidor|balcao|retail|selling|sell"
    r"|pvp|rrp|rack|varejo|site|b2c",
    "adult": r"adultos?|adults?|adt|inteira",
    "cents": r"cents|centavos|minor",
    "harmless": rf"{PERSON}|{GROUP}|\d+|d[aeo]s?|por|per|p|para|em|in|a|o|ao|as|at|of|for|s|e"
    r"|ate|up|to|max|anos|years|unitario|unit|units|base|padrao|standard|atual|current|vigente"
    r"|vista|passeio|produto|servico|experiencia|atividade|pacote|tour|product|activity|variant"
    r"|amount|value|investimento|pesos|chilenos|argentinos|americanos?|us|online|sugerido|ou|or",
}
_WORD = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_PHRASES = {
    r"\b(com|c/) ?desconto|\bdiscount price|^(preco|valor) \W?por\W?$": "preco promo",
    r"\bsem desconto|^(preco|valor) \W?de\W?$": "preco cheio",
    r"^investimento\b": "preco",
    r"\ba partir de \d+ anos|\b(tax(as?|es)|impostos) inclu\w+|\bcom (taxas|impostos)": "",
    r"\b(se houver|opcional|optional|if any)\b": "",
}


@dataclass(frozen=True, slots=True)
class PriceHeader:
    role: str  # a key of the catalogue's layout, or "internal rate" or "doubtful rate"
    currency: str = ""
    cents: bool = False
    unit: Unit | None = None
    ages: str = ""
    bare: bool = False  # as "Promoção" and "Criança" are, which may hold a yes or a no


@lru_cache(maxsize=1024)
def price_header(header: str) -> PriceHeader | None:
    """None when the header is not about a price."""
    text = spaced(header).strip()
    for phrase, meaning in _PHRASES.items():
        text = re.sub(phrase, f" {meaning} ", text)
    currencies = currencies_in(header)
    words = re.findall(r"[a-z]+|\d+", re.sub(r"\b[a-z]{1,2}\$[sd]?", " ", text))
    kinds = {_kind(word, header) for word in words}
    bare = "price" not in kinds and not currencies
    if INTERNAL.search(text):
        return None if bare else PriceHeader("internal rate")
    if None in kinds or len(currencies) > 1:
        return PriceHeader("doubtful rate") if "price" in kinds else None
    if bare and not (kinds & {"child", "sale", "adult"} or {"venda", "pvp"} & set(words)):
        return None
    named = re.search(rf"\b(por |per )?({PERSON}|{GROUP})\b.*", text)
    unit = read_unit(named[0].strip(" )]")) if named else None
    role = _role(kinds, unit)
    if bare and role == "adult price" and {"adultos", "adults"} & set(words) and len(words) > 1:
        return None  # "Max adults" counts them
    ages = AGES.search(header.replace("_", " ")) if "child" in kinds else None
    codes = currencies or [word.upper() for word in words if _kind(word, header) == "currency"]
    return PriceHeader(
        role, "".join(codes[:1]), "cents" in kinds, unit, ages[0] if ages else "", bare
    )


def _kind(word: str, header: str) -> str | None:
    if _PRICE.fullmatch(word):
        return "price"
    if known := _WORD.fullmatch(word):
        return known.lastgroup
    if currencies_in(word) or (currency_code(word) and word.upper() in header):
        return "currency"
    return None


def _role(kinds: set[str | None], unit: Unit | None) -> str:
    if "child" in kinds:
        return "doubtful rate" if kinds & {"sale", "adult"} else "child price"
    for kind in ("sale", "full", "selling"):
        if kind in kinds:
            return f"{kind} price"
    if unit and unit.per_group:
        return "group price"
    return "adult price" if "adult" in kinds or unit else "price"
