"""Which of the cards the customer adds to a tour or takes out of it."""

from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.numbers import number
from orchestrator.understanding.rules.places import key
from orchestrator.understanding.rules.vocabulary import FILLER, VAGUE
from states.products import PAGE_SIZE, Product
from states.slots import Ask


class Picks(NamedTuple):
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


def read_picks(draft: Draft, shown: Sequence[Product], chosen: Sequence[Product]) -> Picks:
    message = draft.message
    if not (shown or chosen) or not (draft.browsing or message.says("intents.pick_verb")):
        return Picks()
    choosing = Ask.PRODUCTS in draft.asks
    if message.says("intents.asks_about"):
        return Picks()
    if len(shown) == 1 and message.take_all("intents.will_book"):
        return Picks(add=(shown[0].id,))
    picked: dict[str, bool] = {}
    verbs = [(hit, True) for hit in message.find("intents.remove")]
    inside = {at for hit, _ in verbs for at in range(hit.start, hit.end)}
    verbs += [(hit, False) for hit in message.find("intents.add") if hit.start not in inside]
    verbs = sorted(verbs, key=lambda verb: verb[0].start)[:10]
    ends = [hit.start for hit, _ in verbs] + [len(message.words)]
    stretches = [(Span(0, ends[0]), False, 0)]
    stretches += [
        (Span(hit.end, end), removes, hit.start)
        for (hit, removes), end in zip(verbs, ends[1:], strict=True)
    ]
    for span, removes, verb_start in stretches:
        if span.start >= span.end:
            continue
        # A number counts in the cards on screen, unless that card was never chosen.
        found = _by_position(message, span, shown[:PAGE_SIZE] if shown else chosen, shown)
        if (
            removes
            and not all(product in chosen for product in found)
            and not message.says("intents.all_but")
        ):
            found = _by_position(message, span, chosen, chosen)
        plainly = (
            choosing
            or removes
            or message.says("intents.pick_verb")
            or message.says("intents.that_one")
        )
        if plainly:
            found += _by_name(message, span, chosen if removes and not picked else shown)
        if found:
            message.take(verb_start, span.start)
            for hit in message.find("intents.position"):
                if span.start <= hit.start < span.end:
                    message.take(hit.start, hit.end)
        for product in found:
            picked[product.id] = not removes
    return Picks(
        add=tuple(id_ for id_, wanted in picked.items() if wanted),
        remove=tuple(
            id_ for id_, wanted in picked.items() if not wanted and any(p.id == id_ for p in chosen)
        ),
    )


def _by_position(
    message: Message, span: Span, page: Sequence[Product], listed: Sequence[Product]
) -> list[Product]:
    found: list[Product] = []
    for hit in message.find("intents.position"):
        if not span.start <= hit.start < span.end:
            continue
        match = hit.match
        if match["end"]:
            count = int(match["count"])
            found += page[:count] if match["end"].startswith("prim") else page[-count:]
        elif match["all"]:
            found += page
        elif match["pair"]:
            found += (
                page
                if len(page) == int(match["pair"].replace("ambos", "2").replace("ambas", "2"))
                else ()
            )
        elif match["last"]:
            found += page[-2:-1] if match["last"].startswith("pen") else page[-1:]
        elif match["price"]:
            priced = sorted((p for p in page if p.price is not None), key=lambda p: p.price or 0)
            if len({p.currency for p in priced}) == 1:
                found.append(priced[0 if match["price"].startswith("barat") else -1])
        elif match["this"]:
            found += page if len(page) == 1 else ()
        elif 0 < (position := number(match["nth"])) <= len(listed):
            found.append(listed[position - 1])
    return found


def _by_name(message: Message, span: Span, products: Sequence[Product]) -> list[Product]:
    """The product whose name holds all the telling words of a phrase, if only one does."""
    names = [
        {_stem(word) for word in key(f"{p.name} {p.destination} {p.type}").split()}
        for p in products
    ]
    found = []

    def match(places: list[int]) -> bool:
        stems = {_stem(message.plain[at]) for at in places}
        fits = [product for product, name in zip(products, names, strict=True) if stems <= name]
        if len(fits) != 1 or stems <= set(map(_stem, key(fits[0].destination).split())):
            return False
        found.append(fits[0])
        message.take(places[0], places[-1] + 1)
        return True

    for run in list(message.runs())[:10]:
        start, end = max(run.start, span.start), min(run.end, span.end)
        groups: list[list[int]] = [[]]
        for at in range(start, end):
            word = message.words[at]
            if word == "e":
                groups.append([])
            elif (
                word not in FILLER and word not in VAGUE and not message.at(at, "intents.position")
            ):
                groups[-1].append(at)
        telling = [at for group in groups for at in group]
        if telling and not match(telling):
            for group in filter(None, groups[:10]):
                match(group)
    return found


def _stem(word: str) -> str:
    return word.removesuffix("s")[:7]
