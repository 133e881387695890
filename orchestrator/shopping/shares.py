"""A product that only some of the party take: "o mergulho é só pro pai"."""

import re
from dataclasses import replace

from orchestrator.catalog import Catalog, SiteUnavailable
from orchestrator.shopping.mentions import mentions
from orchestrator.shopping.quotes import quote
from orchestrator.shopping.travellers import known_party
from orchestrator.understanding.rules.counting import Count
from orchestrator.understanding.rules.intake import message_of
from orchestrator.understanding.rules.message import Message
from states.effects import Understand
from states.findings import Basis, Finding
from states.party import Party, Share
from states.products import Product
from states.reading import Intent, Reading

_CLAUSE_END = re.compile(r" (?:[.;?!]|mas) | (?:, |e |, e )(?=(?:n?[oa]) (?!pai|mae|filh|m[ei]))")
_MOST_CLAUSES = 4


def shares_said(message: Message, request: Understand) -> dict[Product, Share]:
    known, shares = known_party(request), dict[Product, Share]()
    for text in _CLAUSE_END.split(" ".join(message.words))[:_MOST_CLAUSES]:
        clause = message_of(text, ())
        if (who := _who(clause, known)) is None:
            continue
        meant = mentions(clause.words, request, (), ())
        # Alone in the selection, "esse é só pra 2" may as well say how many travel.
        others = {p.id for p in request.chosen} - {p.id for p in meant.products}
        pointed = others and not {"esse", "essa", "nesse", "nessa"}.isdisjoint(clause.words)
        if meant.clear and (meant.named or pointed):
            shares |= {p: Share(p.id, who.adults, who.children) for p in meant.products}
    return (
        shares
        if any(share.size < known.size for share in shares.values())
        else _lifted(shares, known)
    )


def _lifted(shares: dict[Product, Share], known: Party) -> dict[Product, Share]:
    """That everybody goes is news only where some were not going."""
    apart = {share.product for share in known.apart}
    return {product: share for product, share in shares.items() if product.id in apart}


def _with_the_shares(known: Party, shares: dict[Product, Share]) -> Party:
    apart = {share.product: share for share in (*known.apart, *shares.values())}
    return replace(known, apart=tuple(each for each in apart.values() if each.size < known.size))


async def priced_for_some(
    catalog: Catalog,
    reading: Reading,
    request: Understand,
    message: Message,
    shares: dict[Product, Share],
) -> Reading:
    """The people whom it names take a product. They are not the whole party."""
    party = _with_the_shares(known_party(request), shares)
    said = Reading(party=party, also_notes=True, model_called=reading.model_called)
    chosen = {product.id for product in request.chosen}
    if new := tuple(each for each in reading.add if each not in chosen):
        return replace(said, intent=Intent.PICK, add=new)
    named = tuple(dict.fromkeys((*shares, *mentions(message.words, request, (), ()).products)))
    meant = request.chosen if chosen >= {product.id for product in named} else named
    try:
        products = await catalog.in_full(meant)
    except SiteUnavailable:
        products = meant
    lines = tuple(quote(products, party, together=True))
    finding = Finding(Basis.FACTS, lines, about=named)
    return replace(said, intent=Intent.SIDE_QUESTION, finding=finding)


def _who(clause: Message, known: Party) -> Party | None:
    if known.size < 2:
        return None
    if clause.says("conditions.adults_only"):
        return Party(known.adults) if known.children else None
    if clause.says("conditions.everybody"):
        return known
    adults, children, size = Count(clause.words).party
    said = Party(adults or (0 if children else size) or 0, children or 0)
    if clause.says("conditions.stays_out"):
        said = Party(known.adults - said.adults, known.children - said.children)
    elif not clause.says("conditions.only_for"):
        return None
    # "Só pra 2", of a party with children, does not say which two.
    unclear = size and known.children and not clause.says("conditions.alone")
    fits = 0 <= said.adults <= known.adults and 0 <= said.children <= known.children
    return said if fits and 0 < said.size < known.size and not unclear else None
