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
# The same in running text, where "agência" may be the shop itself and "sem custo" is free.
NET_RATE = re.compile(
    r"\b(net|nett|neto|(?<!sem )(?<!sem nenhum )custo|(?<!no )(?<!no extra )cost|comiss\w+"
    r"|commission\w*|fornecedor\w*|supplier|b2b|wholesale|atacado)\b"
)
_YEARS = r"(?: ?(?:anos|years?(?: old)?|yrs?)|a\b|y\b)?"
AGES = re.compile(
    r"(?:(?:de|dos|entre|from|ages?|aged) )?(?<![\d.,])[01]?\d(?: anos)? ?"
    rf"(?:a|aos|at[eé]|e|to|[-–]) ?\d{{1,2}}(?!\d){_YEARS}"
    rf"|(?:at[eé]|menores de|under|up to) \d{{1,2}}(?!\d){_YEARS}",
    re.IGNORECASE,
)
_PRICE = re.compile(r"prices?|precos?|precios?|valor(es)?|tarifas?|rates?|fares?")
_ROLES = {
    "child": r"criancas?|infantil|infantis|child(ren)?s?|kids?|chd|ninos?",
    "sale": r"promo|promocao|promocional|promotion(al)?|oferta|offer|sale|special|discounted|deal",
    "full": r"normal|regular|cheio|original|antigo|anterior|old|was|full|list|tabela|compare"
    r"|comparacao|comparativo|usual",
    "selling": r"venda|final|selling|sell",
    "public": r"public[oa]|public|cliente|customer|consumidor|balcao|retail|pvp|rrp|rack"
    r"|varejo|b2c",
    "adult": r"adultos?|adults?|adt|ad|inteira",
    "cents": r"cents|centavos|minor",
    "group": GROUP,
    "qualified": rf"{PERSON}|\d+|unitario|unit|units|base|padrao|standard|atual|current|vigente"
    r"|vista|pix|cartao|passeio|produto|servico|experiencia|atividade|pacote|tour|product|activity"
    r"|variant|site|online|sugerido|partir|from|starting|compartilhado|shared",
    "filler": r"d[aeo]s?|n[ao]|por|per|p|para|em|in|a|o|ao|as|at|of|for|s|e|ate|up|to|max|anos"
    r"|years|ages?|yrs|amount|values?|pesos|chilenos|argentinos|americanos?|us|ou|or",
}
_UNIT = re.compile(
    rf"((\bpor |\bper |\bp?/ ?)({PERSON}|{GROUP})|\b(pessoa|person|pax|pp|grupo|group|casal))\b.*"
)
_WORD = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_PHRASES = {
    r"\b(com|c/) ?desconto|\bdiscount price|^(preco|valor) \W?por\W?$": "preco promo",
    r"\bsem desconto|^(preco|valor) \W?de\W?$": "preco cheio",
    r"^(investimento|quanto custa|vlr?|val)\b": "preco",
    r"\bcriancas? pagam?\b|\bpolitica (infantil|(de|para) criancas?)|\bchild policy": "crianca",
    r"\b(crian|cr[ci])\b|\binf\.": "crianca",  # with no dot, INF is a baby's fare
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
    named = _UNIT.search(text)
    unit = read_unit(_closed(named[0])) if named else None
    if INTERNAL.search(text):
        return None if bare else PriceHeader("internal rate")
    # "Valor da reserva" may be a deposit, and "Preço privativo" may be for each person.
    if None in kinds or len(currencies) > 1 or ("group" in kinds and not unit):
        return PriceHeader("doubtful rate") if "price" in kinds and "id" not in words else None
    if "price" not in kinds and {"real", "libra", "bob", "pen", "cad", "cop"} & set(words):
        return None
    alone = kinds & {"child", "sale", "adult"} or {"venda", "pvp"} & set(words)
    if bare and not (alone or (unit and words[0] in ("por", "per"))):
        return None
    role = _role(kinds, unit)
    if bare and role == "adult price" and {"adultos", "adults"} & set(words) and len(words) > 1:
        return None  # "Max adults" counts them
    ages = AGES.search(header.replace("_", " ")) if "child" in kinds else None
    codes = currencies or [word.upper() for word in words if _kind(word, header) == "currency"]
    return PriceHeader(
        role, "".join(codes[:1]), "cents" in kinds, unit, ages[0] if ages else "", bare
    )


def is_rate(header: str) -> bool:
    """Whether it names an amount of money, for a customer or not."""
    if len(header) > 60:
        return False
    return bool(price_header(header) or INTERNAL.fullmatch(spaced(header).strip()))


def _closed(text: str) -> str:
    return text.strip() if "(" in text else text.strip(" )]")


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
    for kind in ("sale", "full", "selling", "public"):
        if kind in kinds:
            return f"{kind} price"
    if unit and unit.per_group:
        return "group price"
    if "adult" in kinds or unit:
        return "adult price"
    return "qualified price" if "qualified" in kinds else "price"
