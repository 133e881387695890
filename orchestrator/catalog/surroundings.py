"""What a table's title, notes, sheet name and unread columns say about its rows."""

import re

from orchestrator.catalog.cells import cell_text
from orchestrator.catalog.labels import is_place
from orchestrator.catalog.price_headers import INTERNAL, price_header
from orchestrator.catalog.prices import currencies_in, currency_code
from orchestrator.catalog.product_columns import LAYOUT
from orchestrator.catalog.tables import BadFile, Table
from orchestrator.catalog.units import read_unit
from orchestrator.text import fold

_LONGEST_NOTE = 500
_RATES = r"(?:valor(?:es)?|precos?|tarifas?|tarifario|tabela|prices?|rates?|amounts|fares)"
_PRICED_IN = re.compile(
    rf"\b(?:{_RATES}\b[^.;]{{0,40}}?\b(?:em|in)|(?:moeda|currency)(?:[ _]?code)?:?) (\S+(?: \S+)?)"
)
_EXCHANGE = re.compile(r"\b(cambio|cotacao|exchange|conversao)\b.*|\S+ ?[\d.,]* ?=.*")
# Words that are no currency in a shop's name: "Estrada Real", "Euro Tour".
_NAMES = re.compile(r"(?<!em )(?<!in )\b(real|euro|libra|bob|pen|cad|cop|dollar|dolar)\b")
_NET = re.compile(
    rf"\b{_RATES} \(?(de |do |para |p/ ?)?(net|nett|net[oa]s?|custos?|compra|liquid[oa]s?|b2b"
    r"|fornecedor(es)?|agencias|agentes|operadoras|revenda|confidencia\w+|comission\w+)\b"
    rf"|\b(net|nett|cost|wholesale|supplier|agent|trade|b2b) {_RATES}\b|^(net|custos?|costs?)$"
)
_NO_PLACE = re.compile(
    r"(sheet|planilha|plan|folha|pagina|hoja|aba|tabela|table|dados|data|lista|catalogo|catalog"
    r"|produtos?|products?|precos?|prices?|tarif\w+|passeios?|tours?|transfers?|traslados?|geral"
    r"|ingressos?|tickets?|pacotes?|servicos?|atividades?|experiencias?|outros|extras|opcionais"
    r"|promocoes|resumo|copia.*|(alta|baixa)( temporada)?|verao|inverno|privativos?|regulares)?"
)
_BEFORE_PLACE = re.compile(r"(?i)^(passeios|tours|produtos|tarifas)( em| de| in)?[ :–-]+|^\d+\W+")


def stated_currency(table: Table) -> str:
    """That of bare prices. Several give a text that no price can be read in."""
    notes = [*table.title, *_lone_cells(table)]
    signs = (
        currencies_in(_NAMES.sub("", _EXCHANGE.sub("", fold(text[:_LONGEST_NOTE]))))
        for text in table.title
        if not re.search(r"[$€£] ?\d|\d ?[€£]", text)  # "Ofertas desde € 10" prices no other row
    )
    found = (
        _priced_in(notes) or [sign for each in signs for sign in each] or _priced_in(table.cover)
    )
    codes = {currency_code(sign) or sign: sign for sign in found}
    return " or ".join(codes.values())


def _priced_in(texts: list[str]) -> list[str]:
    return [
        sign
        for text in texts
        for phrase in _PRICED_IN.findall(fold(text[:_LONGEST_NOTE]))
        for sign in currencies_in(phrase)[:1]
    ]


def _lone_cells(table: Table) -> list[str]:
    """Notes between or under the rows. Those about prices are taken out of the rows."""
    notes = {}
    for number, row in table.rows if table.headers else ():
        cells = filter(None, row.values())
        if (only := next(cells, None)) and next(cells, None) is None:
            notes[number] = cell_text(only)
    read = {number for number, text in notes.items() if _priced_in([text])}
    if read:
        table.rows = [line for line in table.rows if line[0] not in read]
    return list(notes.values())


def check_public(table: Table) -> None:
    """Under "Tarifas NET", only a column that says so holds a customer's price."""
    title = next((text for text in table.title if _NET.search(fold(text[:_LONGEST_NOTE]))), None)
    roles = {about.role for header in table.headers if (about := price_header(header))}
    public = roles & {"selling price", "public price"}
    if title and not public and roles - {"internal rate", "doubtful rate"}:
        raise BadFile(
            f"the title {title!r} says that the prices are internal; "
            "name the customers' column 'Preço de venda'"
        )


def check_units(table: Table) -> None:
    """A column that is not read may still show that a row's price is not for one person."""
    if table.layout is not LAYOUT or "price_unit" in LAYOUT.fields(table.headers):
        return
    for header in table.headers:
        if LAYOUT.claim(header) or INTERNAL.search(fold(header)):
            continue
        texts = {cell_text(row.get(header)) for _, row in table.rows} - {""}
        if not all(len(text) < 60 and read_unit(text) for text in texts):
            continue
        groups = {text for text in texts if (unit := read_unit(text)) and unit.per_group}
        if not any(re.search(r"\b(por|per|pessoa|person|pp)\b", fold(text)) for text in texts):
            continue  # such as a column of vehicles
        kept = []
        for number, row in table.rows:
            if (text := cell_text(row.get(header))) in groups:
                table.report(number, f"{header!r} says {text!r}; name the price's unit Cobrança")
            else:
                kept.append((number, row))
        table.rows = kept


def is_internal_sheet(table: Table) -> bool:
    return INTERNAL.search(fold(table.sheet)) is not None


def place_by_sheet(table: Table, needed: bool) -> bool:
    """Give a sheet's name to rows with no destination column. False for a sheet to leave out.

    Unless it is `needed`, since no sheet has the column, the name must be a place that is known.
    """
    if table.layout is not LAYOUT or not table.sheet:
        return True
    if LAYOUT.fields(table.headers) & {"destination", "city"}:
        return True
    place = re.sub(r"\(.*\)|\b20\d\d\b", "", _BEFORE_PLACE.sub("", table.sheet)).strip(" -–_")
    if not needed and not is_place(place):
        return False
    if _NO_PLACE.fullmatch(fold(place).strip("0123456789 ")):
        raise BadFile(f"sheet {table.sheet!r} has no destination column, and its name is no place")
    header = "Destino (sheet name)"
    table.headers += (header,)
    table.rows = [(number, {**row, header: place}) for number, row in table.rows]
    return True
