"""The headers that shops give a product's columns. Any other may be internal, and is not read."""

import re
from functools import lru_cache

from orchestrator.catalog.layout import Layout, plain_header, spaced
from orchestrator.catalog.price_headers import INTERNAL, is_rate, price_header

_THING = (
    "(produto|passeio|servico|experiencia|atividade|atracao|roteiro|pacote|excursao|tour|product"
    "|activity|experience|trip|item)"
)
_OF = f"( (d[oa] )?{_THING})?"
_ITS = f"({_THING} )?"
_ID = "(id|cod|codigo|code|sku|ref|referencia|reference)"
_INCLUDED = "(inclui|inclus[oa]s?|incluid[oa]s?|inclusoes|incluye)"
_ITEMS = "((o que|itens|servicos) (esta |estao |e )?)?"
_IN_PRICE = "( n[oa] (preco|valor|pacote|passeio|tarifa)| in (the )?price)?"
_WHATS = "(what ?(s|is) )?"
_LEAVING = "(saidas?|partida|inicio|embarque|operacao|funcionamento|realizacao)"
_PLACE = "(cidade|destino|regiao|local|localidade|estado|uf|pais|city|destination|region|area)"
_PHOTO = "(images?|imagem|imagens|fotos?|photos?|picture|thumbnail)"

PRICES = ("price", "group_price", "full_price", "sale_price", "child_price")
FACTS = {
    "price_unit": (
        "(price|pricing|rate|charge|billing) (unit|basis|type|per|model|mode)|(priced|charged) "
        "(per|by)|((tipo|forma|unidade|base|modo|modalidade) d[eao] )?cobranca|cobrado( por)?"
        "|(tipo|unidade|base) (d[eao] )?(preco|valor|tarifa|venda)|(preco|valor) (e )?por"
        "|(por )?pessoa (ou )?(por )?grupo|(per )?person (or )?(per )?group|vendido por",
        "unidade|unid|un|unit|per|por|basis|pricing|cobr|cobra por"
        "|tarifacao|precificacao|vendido como",
        "base",
    ),
    "duration": (
        f"{_ITS}(duracao|duration|duracion){_OF}( (total|media|aprox|aproximada|estimada|approx))?"
        "( (em |in )?(h|horas|hours|hrs|min|mins|minutos|minutes|dias|days))?"
        f"|tempo (de duracao|total|estimado|medio|d[eoa] {_THING})|quanto (tempo )?dura",
        f"tempo|{_THING} length|length|how long|carga horaria",
    ),
    "includes": (
        f"{_ITEMS}{_INCLUDED}{_IN_PRICE}|{_WHATS}(includes?|included|inclusions?){_IN_PRICE}"
        f"|(o )?(preco|valor|{_THING}) inclui|(price|{_THING}) includes",
    ),
    "excludes": (
        f"{_ITEMS}nao (esta |estao |e )?{_INCLUDED}{_IN_PRICE}|exclui|exclusoes|excluidos?"
        f"|{_WHATS}(excludes?|excluded|exclusions?|not included|does ?n ?o?t include){_IN_PRICE}"
        "|no incluye|(pago |cobrado )?a parte",
    ),
    "min_age": (
        "idade min(ima)?( (permitida|recomendada|anos|em anos))?|min(imum)? age( years)?"
        "|age min(imum)?|edad minima",
        "idades?|faixa etaria|classificacao (etaria|indicativa)|restric(ao|oes) de idade"
        "|limite de idade|ages?|age (limit|restrictions?|range|requirements?)",
    ),
    "meeting_point": (
        "(pontos?|loca(l|is)|endereco) (d[eo] )?(encontro|saida|partida|embarque|retirada)( .*)?"
        "|(meeting|departure|start|starting|pick ?up) (points?|place|location|spot)( .*)?"
        "|punto de encuentro",
        "encontro|embarque|pick ?up|meet(ing)?( at)?|where to meet|onde encontrar|saida de|sai de"
        "|de onde sai|departs from|busca no hotel|hotel pick ?up",
    ),
    "times": (
        f"horarios?( (d[eao] )?{_LEAVING}| disponiveis)?{_OF}|horas? (d[eao] )?{_LEAVING}"
        "|((start|starting|departure|pick ?up) )?times?|time slots?|dias? (e )?horarios?",
        "saidas?|hora|inicio|schedule|departures?|departs|starts?( at)?|opening hours|turno",
    ),
    "days": (
        f"dias (d[ea] )?(semana|{_LEAVING}|disponiveis|que opera|em que (opera|acontece))"
        "|dia da semana|(operating|operation|departure|available|running|week) ?days"
        "|days (of (the )?week|of operation|available|operating|running)",
        "dias|days",
        "frequencia|frequency|disponibilidade|availability|quando( acontece)?|opera(cao)?"
        "|funcionamento|runs( on)?|operates( on)?",
    ),
    "languages": (
        f"(idiomas?|linguas?)( (d[oa]s? )?(guias?|{_THING}|atendimento)| disponiveis| falad[oa]s)?"
        f"|((guide|spoken|{_THING}) )?languages?( (spoken|offered|available))?|guia (em|fala)",
    ),
    "cancellation": (
        "((politica|regras?|prazo|condicoes) (de |para )?)?cancelamento"
        "( (gratis|gratuito|e reembolso|reembolso))?"
        "|(free )?cancell?ations?( (policy|terms|rules))?|cancel policy|cancelacion",
        "(politica de )?reembolso|refunds?( policy)?",
    ),
    "accessibility": (
        "(acessibilidade|acessivel|acesso|adaptado)( (para |a |p )?(cadeirantes?|pcd|cadeira de "
        "rodas|mobilidade reduzida))|acessibilidade|acessivel|accesibilidad"
        "|(wheelchair )?(accessibility|accessible)|wheelchair( access| friendly)?",
        "cadeirantes?|pcd|mobilidade( reduzida)?|cadeira de rodas",
    ),
    "bring": (
        "(o que |itens para |recomendamos )?(levar|trazer)( e vestir| na (mochila|mala|bolsa))?"
        "|leve( com voce)?"
        "|(what to |things to |to |please )?bring( along)?|what to (wear|pack)|packing list"
        "|que llevar",
    ),
    "tags": (
        "tags?|etiquetas?|palavras? chaves?|key ?words?|marcadores",
        "temas?|themes?|labels?|interesses|ideal para|indicado para|good for|best for",
    ),
}
# The last resort: one of these, among words that change nothing. Most allow an abbreviation.
_STEMS = {
    "price_unit": "cobranca|cobrado",
    "duration": r"dur|dura|durac\w*|duration|tempo",
    "includes": r"incl|inclu[a-z]+",
    "excludes": r"(nao|n|not|non) (esta |ta )?(incl|inclu[a-z]+)|excl|exclu(i|sos?|des?|ded|sions?)"
    "|fora do (pacote|valor|preco)",
    "min_age": r"(id|idade|age) (min|minima|minimum)|(min|minima) (idade|age)|idade|from age",
    "meeting_point": r"((pto|pt|ponto|local) )?(encontro|enc)|meeting|pick ?up( meeting| point)+"
    r"|(pto|pt|ponto|local) (saida|partida|embarque)",
    "times": r"(hor|hr|horarios?|que horas)( (de )?(saida|inicio|partida))?",
    "days": r"dias?( (de )?(op|oper|func|sem|saida))?",
    "languages": r"idiom\w*|linguas?|langs?|languages?",
    "cancellation": r"canc|cancel|cancell?a(m|mentos?|tions?)",
    "accessibility": r"ac?cess?ib\w*|acess|acessivel|cadeirantes?|wheelchairs?",
    "bring": r"levar|trazer|bring",
    "tags": r"tags?|perfil",
}
_FILLER = (
    f"(o|a|s|e|que|d[aeo]s?|n[ao]|em|para|p|the|of|for|what|to|is|esta|ta|{_THING}|itens|items"
    "|politica|pol|policy|regras?|prazo|info|informacoes|detalhes|details|aprox|approx|estimad[oa]"
    "|medi[ao]|total|previst[oa]|disponive(l|is)|resumida|completa|geral|comercial|anos|guia|guide)"
)


def _loosely(stems: str) -> str:
    return f"({_FILLER} )*({stems})( {_FILLER})*"


# Every one of these that a row has must allow the sale.
SWITCHES = {
    "active": (f"(is |esta )?(ativ[oa]|active|activo|habilitado|enabled)( no site)?{_OF}",),
    "status": (f"{_ITS}(status|situacao|sit){_OF}",),
    "published": (
        "(is )?(publicad[oa]|published|publicar|live|listed|no ar|no site)"
        "( no site| on online store)?",
    ),
    "visible": (
        "(is )?(visivel|visible|exibir|mostrar|visibilidade|visibility)"
        "( (no|na|in|on) (site|loja|catalogo|catalog|website))?",
    ),
    "available": (
        "(is )?(disponivel|available)( (para venda|for sale))?|[ae]m? venda|bookable|vendendo",
    ),
    "in_stock": ("(em|in) (estoque|stock)|stock status|(status|situacao) do estoque",),
    "stock": ("((qtd|quantidade) (em |de )?)?estoque|stock( quantity| qty)?|inventory",),
    "hidden": ("(is )?(inativ[oa]|inactive|desativad[oa]|disabled|ocult[oa]|hidden|archived)",),
    "draft": ("(is )?(rascunho|draft)",),
    "sold_out": ("(is )?(esgotad[oa]|sold ?out|out of stock|indisponivel|sem estoque)",),
}
_EXTRAS = {
    "capacity": (
        "(capacidade|lotacao|capacity)( max| maxima)?|group size|tamanho do grupo"
        "|max(imo|imum)? (de )?(pessoas|pax|passageiros|people|guests|group size)",
    ),
    "sale_starts": (
        "date sale price starts|sale (starts?|from)( date)?|inicio da promocao"
        "|data de preco promocional comeca em",
    ),
    "sale_ends": (
        "date sale price ends|sale (ends?|until)( date)?|(fim|validade) da promocao"
        "|promocao (valida )?ate|data de preco promocional termina em",
    ),
}
_ABOUT_PRICES = (FACTS["price_unit"][0], *_EXTRAS["sale_starts"], *_EXTRAS["sale_ends"])


@lru_cache(maxsize=1024)
def _plain(header: str) -> str:
    plain = plain_header(header)
    if re.fullmatch(f"{_ID}( intern[oa])?|internal {_ID}", plain):
        return plain
    if re.fullmatch("(link|url) (de |para )?compra|(buy|purchase) (link|url)", plain):
        return plain
    if INTERNAL.search(spaced(header)) or re.search(r"\((cm|mm|m|km|in|yd)\)", header):
        return ""
    price = price_header(header)
    if price is None or price.role == "doubtful rate" or plain in ("a venda", "em venda"):
        return plain
    if not price.currency and any(re.fullmatch(each, plain) for each in _ABOUT_PRICES):
        return plain
    return f"={price.role}"


LAYOUT = Layout(
    headers={
        "id": (
            "id",
            f"{_ID}{_OF}|{_THING} {_ID}|{_ID} {_ID}",
            f"{_ID} intern[oa]|internal {_ID}",
            "n|no|num|numero|slug",
        ),
        "name": (
            "name|nome",
            f"(nome|titulo|title){_OF}|{_THING} (name|title)|nombre|nome comercial",
            _THING,
            f"({_THING}|nome) (ou )?({_THING}|titulo)",
        ),
        "destination": (
            "destination|destino",
            f"destinos|destinations|{_THING} destination|destino (principal|d[oa] {_THING})",
            "place|lugar|onde|where|dest",
        ),
        "city": (
            "cidade( (de )?destino)?|city",
            "localidade|local|localizacao|location",
            f"{_PLACE}( (ou |e |or )?{_PLACE})+|(cidade|local) (base|d[oa] {_THING})",
            "municipio|town|ciudad|cidade sede",
        ),
        "region": ("region|regiao", "estado|uf|state", "area"),
        "country": ("country|pais",),
        "type": (
            f"(type|tipo)( d[eoa] {_THING})?",
            "categoria|category",
            f"{_THING} (type|category)|categorias|categories|tipo categoria|modalidade|kind",
            "segmento|estilo",
        ),
        "price": tuple(
            f"={kind}price" for kind in ("selling ", "public ", "", "adult ", "qualified ")
        ),
        "group_price": ("=group price",),
        "sale_price": ("=sale price",),
        "full_price": ("=full price",),
        "child_price": ("=child price",),
        "currency": (
            "currency|moeda|moneda",
            "(price )?currency( (code|iso|id|symbol))?|(codigo|cod|sigla) (da )?moeda|curr|ccy"
            "|moeda (d[eoa] )?(preco|valor|venda|tarifa)|divisa",
        ),
        "description": (
            f"{_ITS}(description|descricao|descripcion){_OF}",
            "descricao (curta|breve)|short description",
            "detalhes|resumo",
            "descricao (completa|longa)|(long|full) description|summary|details|overview|sobre",
            _loosely("descri[a-z]*|descr|resumo|sobre|about|blurb|apresentacao"),
        ),
        "url": (
            f"(url|link){_OF}",
            f"(booking|{_THING}) (url|link|page)|(url|link) (de|para|da) (reserva|reservar|pagina)",
            "pagina|site|permalink",
            "(link|url|pagina|page|website)( (d[aeo]|para|no))?"
            f"( ({_THING}|site|web|loja|comprar?|vendas?))?|(book|buy|purchase|web) (url|link)",
        ),
        "image": (
            "image|imagem|foto",
            f"(url|link) (da )?{_PHOTO}|{_PHOTO} (url|src|link)",
            _PHOTO,
        ),
        **{name: (*patterns, _loosely(_STEMS[name])) for name, patterns in FACTS.items()},
        **SWITCHES,
        **_EXTRAS,
    },
    required=(("id",), ("name",), ("destination", "city", "region")),
    plain=_plain,
    lenient={*FACTS, *_EXTRAS, "child_price", "description", "type", "url", "image"},
    nests=is_rate,
    amounts=PRICES,
    numbers={*PRICES, *SWITCHES, "id", "duration", "min_age", "times", "days", "capacity"},
)
