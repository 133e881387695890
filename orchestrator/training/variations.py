"""More examples from the written ones: other names, other questions, and several in a row."""

from collections.abc import Iterator, Sequence
from random import Random

from orchestrator.catalog.places import gazetteer
from orchestrator.text import fold
from orchestrator.training.format import Example, Said, Stretch
from orchestrator.understanding.parts import ASIDES, REQUESTS, Act, Mark
from orchestrator.understanding.rules.learned.features import Context
from orchestrator.understanding.rules.names import capitalised
from orchestrator.understanding.rules.vocabulary import FIRST_NAMES, SUBJECTS, SURNAMES

_CONTEXTS = list(Context)
# These mean the same after any question.
_FREE = {*ASIDES, *REQUESTS, Act.INFORM, Act.CORRECT, Act.NOTE, Act.WAIT, Act.THANKS, Act.GREETING}
# And these do when the words name their subject.
_NAMED = {
    Act.HAS_ACCOUNT: "account", Act.NO_ACCOUNT: "account",
    Act.PERSONAL: "private", Act.AGENCY: "business",
    Act.FLIGHTS_YES: "flights", Act.FLIGHTS_NO: "flights",
    Act.LODGING_YES: "lodging", Act.LODGING_NO: "lodging",
}  # fmt: skip
_PLACES = (Mark.PLACE, Mark.EXTRA)
_GLUES = (", ", ", ", ", ", " ", ". ")


def _marks(parts: Sequence[Said]) -> set[Mark]:
    return {mark for part in parts for _, mark in part.stretches if mark}


class Variations:
    def __init__(self, examples: Sequence[Example], seed: int = 0) -> None:
        self._examples, self._random = examples, Random(seed)
        known = gazetteer()
        self._towns = sorted(known.towns)
        self._places = sorted({place.name for place in known.named.values()})
        self._first_names, self._surnames = sorted(FIRST_NAMES), sorted(SURNAMES)
        self._marked: dict[Mark | None, list[str]] = {}
        for example in examples:
            for part in example.parts:
                for text, mark in part.stretches:
                    self._marked.setdefault(mark, []).append(text)

    def singles(self) -> Iterator[Example]:
        """Each example as written, then after other questions and with other values."""
        for example in self._examples:
            contexts = self._random.sample(_CONTEXTS, 3)
            if example.context:
                contexts = [example.context, *contexts[:1] * self._is_free(example)]
            yield example._replace(context=contexts[0])
            marked = bool(_marks(example.parts))
            for context in (*contexts[1:], *contexts[:1] * marked):
                yield self._varied(example._replace(context=context))

    def joined(self, count: int) -> Iterator[Example]:
        """Two to four examples in one message, as a customer answers several things at once."""
        pools = {
            context: [e for e in self._examples if e.context is context and len(e.text) < 60]
            for context in (None, *_CONTEXTS)
        }
        answers = {
            context: [e for e in pool if e.parts[0].act not in ASIDES]
            for context, pool in pools.items()
        }
        for _ in range(count):
            context = self._random.choice(
                (*_CONTEXTS, Context.IDENTITY, Context.TRIP, Context.BOOKINGS)
            )
            lists = context in (Context.IDENTITY, Context.TRIP, Context.BOOKINGS)
            sources = [answers[context]] * self._random.choice((1, 2, 2, 3) if lists else (1,))
            if len(sources) == 1:
                sources.insert(
                    self._random.randrange(2), pools[self._random.choice((None, context))]
                )
            glue, parts = self._random.choice(_GLUES), list[Said]()
            for source in sources:
                example = self._varied(self._random.choice(source))
                if _marks(example.parts) & _marks(parts):
                    continue  # nobody gives two names
                if parts:
                    ended = parts[-1].stretches[-1].text.rstrip().endswith(tuple(".,?!"))
                    stretches = (*parts[-1].stretches, Stretch(" " if ended else glue))
                    parts[-1] = parts[-1]._replace(stretches=stretches)
                parts += example.parts
            yield Example(context, tuple(parts))

    def _is_free(self, example: Example) -> bool:
        subjects = {SUBJECTS.get(word) for word in fold(example.text).split()}
        bare = all(mark for part in example.parts for _, mark in part.stretches)
        return not bare and all(
            part.act in _FREE or _NAMED.get(part.act, "") in subjects for part in example.parts
        )

    def _varied(self, example: Example) -> Example:
        style = self._random.choice((str, str, str, str.lower, fold))
        drops_the_mark = self._random.random() < 0.25

        def varied(stretch: Stretch) -> Stretch:
            text = self._another(stretch) if stretch.mark else stretch.text
            return Stretch(style(text.replace("?", "") if drops_the_mark else text), stretch.mark)

        parts = (Said(act, tuple(map(varied, stretches))) for act, stretches in example.parts)
        return example._replace(parts=tuple(parts))

    def _another(self, stretch: Stretch) -> str:
        choice, draw = self._random.choice, self._random.random()
        if stretch.mark is Mark.NAME:
            words = [choice(self._first_names), *self._random.sample(self._surnames, 3)]
            words = [self._unheard_of(w) if self._random.random() < 0.2 else w for w in words]
            words[1] = choice(self._first_names) if draw < 0.2 else words[1]
            words = words[: choice((2, 2, 3, 3, 4)) if " " in stretch.text else 1]
            if len(words) > 1 and self._random.random() < 0.25:
                words.insert(-1, choice(("de", "da", "do", "dos")))
            text = " ".join(words)
        elif stretch.mark in _PLACES:
            text = choice(self._towns if draw < 0.5 else self._places)
            text = self._unheard_of(text) if draw > 0.85 else text
        elif stretch.mark in (Mark.COMPANY, Mark.PRODUCT, Mark.DATE, Mark.PARTY) and draw < 0.6:
            return choice(self._marked[stretch.mark])
        else:
            return stretch.text
        return text.lower() if stretch.text.islower() else capitalised(text)

    def _unheard_of(self, name: str) -> str:
        """A name that is on no list."""
        other = self._random.choice(self._towns).split()[0]
        return name[: max(2, len(name) - 3)] + other[-4:]
