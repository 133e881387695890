"""The grammar of a party: counts of adults and children, relatives, ages, or only a total."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from orchestrator.understanding.rules.message import BREAKS
from orchestrator.understanding.rules.vocabulary import groups, table

PEOPLE = groups("party", "people")
WORDS = {name: frozenset(words.split()) for name, words in table("party")["words"].items()}
GRAMMAR = BREAKS.union(*WORDS.values())
_ALWAYS_GROWN = ("speaker", "adult", "grown", "pair")
_ADULT_AGE = 18
_A_CROWD = 10
_SIZES = {"gemeos": 2, "gemeas": 2, "trigemeos": 3}
_TICKET_CODE = re.compile(r"\b([0-9]+) a (?:(?:e|mais|,|/) )?([0-9]+) com(?= [,.]|$)")
_VOCATIVE = re.compile(r"\b(meu filho|minha filha)(?= , (somos|vamos so|sou so) | eu (?!e ))")
_ONE_OF = re.compile(r"\b(uma?|[0-9]+) d[oa]s (casais|adultos|criancas|amig[oa]s)\b")
_I_WILL = re.compile(r"(?<!minha )(?<!meu )(?<!\b[ao] )\bvo\b")  # "vou", not a grandparent
_WE_GIRLS = re.compile(r"\b(somos [0-9]+) (gurias|guris|meninas|garotas)(?! (de|e|com) )")
GAP = ";"  # stands for words that something else has taken


class Party(NamedTuple):
    adults: int | None = None
    children: int | None = None
    party_size: int | None = None


@dataclass(slots=True)
class _Group:
    kind: str  # a key of party.toml's [people]
    count: int | None
    word: str
    added: bool  # joined to the group before by "e", "mais" or "com"
    ages: list[int] = field(default_factory=list)


class Count:
    """Goes through the words once. `doubtful` is set wherever a person might count otherwise."""

    def __init__(self, words: Sequence[str]) -> None:
        text = _TICKET_CODE.sub(r"\1 adultos \2 criancas", " ".join(words))
        text = text.replace("meia duzia de", "6").replace("uma duzia de", "12")
        text = _ONE_OF.sub(
            lambda found: f"{found[1]} {'casal' if found[2] == 'casais' else found[2]}", text
        )
        text = _WE_GIRLS.sub(r"\1 adultas", _I_WILL.sub(GAP, text))
        text = _VOCATIVE.sub(f"{GAP} {GAP}", text)
        self._words = text.replace("nossa senhora", f"{GAP} {GAP}").split()
        self._own_words = set(self._words) - GRAMMAR
        self._groups: list[_Group] = []
        self._total: int | None = None
        self._no_children = self._all_adults = False
        self._last_age = -9
        self._implied = False  # somebody is counted with no figure
        self._used: set[int] = set()
        self.doubtful = not WORDS["doubt"].isdisjoint(words)
        self.uncounted = False
        for at, word in enumerate(self._words):
            if at in self._used:
                continue
            if word in PEOPLE:
                self._people(at, None, at)
            elif word.isdecimal() or word in ("um", "uma"):
                self._number(at)
            elif word in WORDS["owner"]:
                self._somebodys(at)
        self.party = self._sum()
        unused = (word for at, word in enumerate(self._words) if at not in self._used)
        self.doubtful |= not WORDS["none"].isdisjoint(unused)
        # Only figures beside "adultos", "crianças" or "pessoas": right wherever they stand.
        self.explicit = bool(self._groups) and all(
            group.kind in ("adult", "child", "anyone") for group in self._groups
        )
        self.explicit &= not self._implied

    def _word(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else "."

    def _counted(self, at: int) -> int | None:
        """Where the people are whom the word at `at` counts or owns."""
        for ahead in range(at + 1, at + 4):
            word = self._word(ahead)
            if word in PEOPLE and PEOPLE[word] != "speaker" and word not in ("ele", "ela"):
                return ahead
            if word not in WORDS["quality"] or (word == "e" and self._word(at) not in ("1", "um")):
                break
        return None

    def _is_added(self, at: int) -> bool:
        while self._word(at - 1) in WORDS["owner"] or self._word(at - 1) in ("o", "a", "os", "as"):
            at -= 1
        return self._word(at - 1) in WORDS["adds"]

    def _somebodys(self, at: int) -> None:
        """In "eu e meu xodó" somebody goes for whom there is no word here."""
        word = self._word(at + 1)
        listed = self._groups and (self._is_added(at) or self._word(at - 1) in (",", "eu"))
        if listed and self._counted(at) is None and word.isalpha() and word not in GRAMMAR:
            self._groups.append(_Group("peer", None if word.endswith("s") else 1, word, True))
            self.doubtful = True

    def _people(self, at: int, count: int | None, first: int) -> None:
        word, before = self._words[at], self._word(first - 1)
        kind, self._used = PEOPLE[word], self._used | {at}
        after, last = self._word(at + 1), self._groups[-1] if self._groups else None
        if count is None and self._word(at - 2) in ("do", "da") and before in WORDS["owner"]:
            return  # "aniversário do meu filho"
        if count is None and kind == "anyone":
            return  # "os pax chegam dia 2"
        if kind == "speaker":
            if all(group.kind != kind for group in self._groups) and before not in WORDS["among"]:
                self._groups.append(_Group(kind, 1, word, self._is_added(at)))
        elif count is None and kind in ("child", "young") and self._is_denied(at):
            self._no_children = True
        elif count is None and last and before in PEOPLE and kind in ("adult", "child"):
            last.kind = kind if last.kind in ("young", "peer", "anyone") else last.kind
        elif count is None and last and kind == "adult" and "ja" in (before, self._word(at - 2)):
            last.kind = "grown"  # "meus filhos, que já são adultos"
        elif kind == "adult" and before in WORDS["among"] and word.startswith("idos"):
            return  # "todos adultos, sendo 6 idosos"
        elif self._is_nobody_new(at):
            return
        elif count is None and kind == "adult" and self._says_all(at):
            self._all_adults = True
        elif word in ("casal", "casais") and after == "de" and self._word(at + 2) in PEOPLE:
            self._people(at + 2, 2 * (count or 1), first)
        elif kind == "crowd":
            self.uncounted |= self._is_added(at) and after != "de"
        else:
            label = at + 1 + (after in (":", "-"))
            if count is None and kind in ("adult", "child") and self._is_a_label(label):
                count, self._used = int(self._words[label]), self._used | {label}
            self._implied |= count is None and word != "casal"
            self.doubtful |= word in ("ele", "ela")
            in_a_list = kind == "adult" and (before, after) == (",", "e") and word[:4] == "idos"
            added = self._is_added(first) or in_a_list  # "2 adultos, 1 idosa e 2 crianças"
            self._add(_Group(kind, _size(word, count), word, added), before)

    def _add(self, group: _Group, before: str) -> None:
        """Some groups only describe those before them: "5 adultos (2 idosos)", "as duas viúvas"."""
        several = (group.count or 0) > 1 and group.kind in ("grown", "peer") and not self._groups
        if group.word in ("casal", "casais") or (several and "eu" in self._words):
            group.kind = "adult"  # "duas senhoras, eu e minha irmã"
        same = [each for each in self._groups if each.kind == group.kind in ("adult", "child")]
        so_far = sum(each.count or 0 for each in self._groups)
        again = any(each.word == group.word for each in self._groups)
        if again and group.count == 1 and group.kind == "grown":
            self.doubtful |= group.added and self._groups[-1].kind != "speaker"  # named twice
        elif same and not group.added and group.kind == "adult":
            self.doubtful = True
            if same[-1].word[:5] == group.word[:5]:
                same[-1].count = group.count
        elif not (before in ("os", "as") and not group.added and group.count == so_far):
            self.doubtful |= bool(same) and not group.added
            self._groups.append(group)

    def _is_nobody_new(self, at: int) -> bool:
        """The "ela" of "minha filha, ela tem 9", or the "velho" of "meu filho mais velho"."""
        word, earlier = self._words[at], self._word(at - 2)
        if word in ("ele", "ela"):
            listed = self._word(at - 1) in ",." and self._word(at + 1) in ("e", ",")
            aged = self._word(at + 1).isdecimal() or self._word(at + 1) == "tem"
            kinds = [group.kind for group in self._groups]
            told_of = kinds in (["young", "speaker"], ["child", "speaker"])  # "...só eu e ele"
            return aged or told_of or not (listed or self._is_added(at) or earlier == "eu")
        elder = word in ("velho", "velha") and self._word(at - 1) == "mais"
        return elder and earlier in PEOPLE and earlier != "eu"

    def _is_a_label(self, at: int) -> bool:
        """The number of "adultos: 2"."""
        word, labelled = self._word(at), self._word(at - 1) in (":", "-")
        aged = self._word(at + 1) in WORDS["age"] | WORDS["months"]
        return word.isdecimal() and not aged and (labelled or at == len(self._words) - 1 or at == 1)

    def _is_denied(self, at: int) -> bool:
        near = range(at - 1, max(-1, at - 4), -1)
        for place in (*near, at + 1, at + 2):
            word = self._word(place)
            if word in WORDS["none"] or (word == "no" and place == at - 1):
                self._used |= {place, place - 1}
                return True
            if word in PEOPLE or (word in BREAKS and place < at) or word in ("e", "mais"):
                break
        ends = self._word(at + 2) in (".", ",", GAP, "vai", "vao", "tem", "temos")
        if self._word(at + 1) in WORDS["none"] and ends:
            self._used.add(at + 1)
            return True
        return False

    def _says_all(self, at: int) -> bool:
        before = self._words[max(0, at - 3) : at]
        counted = self._word(at - 1) in ("sao", "somos", ",") and bool(self._groups or self._total)
        return counted or not WORDS["all"].isdisjoint(before)

    def _number(self, at: int) -> None:
        word, before, after = self._words[at], self._word(at - 1), self._word(at + 1)
        value, who = int(word) if word.isdecimal() else 1, self._counted(at)
        if after in WORDS["age"] or after in WORDS["months"]:
            self._age(at, 0 if after in WORDS["months"] else value)
        elif who is not None and not (who > at + 1 and before == "de" and self._is_an_age(at)):
            self._people(who, value, at)
        elif word.isdecimal() and self._is_an_age(at):
            self._age(at, value)
        elif after in ("de", "com") and self._word(at + 2).isdecimal():
            if value > 1 and self._last_age >= 0:  # "um de 5 e dois de 8"
                self._groups.append(_Group("young", value, word, self._is_added(at)))
                self.doubtful = True
        elif value == 2 and before in ("nos", "gente", "os", "as") and not self._groups:
            self._groups.append(_Group("adult", 2, before, False))
        elif before == "mais":
            self._groups.append(_Group("pupil", value, word, True))
            self.doubtful |= after.isalpha()
        elif word.isdecimal() or len(self._words) <= 2:
            alone = self._own_words <= {word, "adultos"}
            stated = WORDS["total"] & {before, self._word(at - 2)} or self._word(at + 2) == "total"
            stated = stated or (value > 4 and after == "com" and self._word(at + 2) in ("o", "a"))
            self.doubtful |= self._total not in (None, value) or not (alone or stated)
            self.doubtful |= after.isalpha() and after not in GRAMMAR and after not in PEOPLE
            self._total = value if alone or stated else self._total

    def _is_an_age(self, at: int) -> bool:
        """In "grupo de 10" and "sozinha, 1" the number is no age."""
        before, earlier = self._word(at - 1), self._word(at - 2)
        if not self._groups or PEOPLE.get(earlier) == "crowd" or earlier == "grupo":
            return False
        young = self._groups[-1].kind in ("young", "child") and before not in WORDS["total"]
        return young or before in WORDS["aged"] or (self._last_age >= at - 2 and before in "e,")

    def _age(self, at: int, age: int) -> None:
        self._last_age = at
        last = self._groups[-1] if self._groups else None
        another = any(word.startswith("outr") for word in self._words[max(0, at - 3) : at])
        if last is None and age >= _ADULT_AGE and self._word(at - 1) == "tenho":
            self._groups.append(_Group("speaker", 1, "eu", False))
        elif last is None or (last.kind in _ALWAYS_GROWN and age < _ADULT_AGE):
            self._groups.append(_Group("young", None, "", True, [age]))  # "eu e o Davi, de 7 anos"
            self.doubtful = True
        else:
            self.doubtful |= len(last.ages) == last.count and not another
            last.ages.append(age)

    def _sum(self) -> Party:
        stated, named, others = [0, 0], [0, 0], 0
        last = {group.kind: at for at, group in enumerate(self._groups)}
        counted_from = min(last.get("adult", 0), last.get("child", 0))
        for at, group in enumerate(self._groups):
            if group.word in ("ele", "ela") and at < counted_from:
                continue  # "eu e ela, 1 adulto e 1 criança"
            if group.kind == "pupil" and group.count is None:
                group.ages.clear()  # "os alunos têm 15 e 16 anos" are not two
            size = max(group.count or 0, len(group.ages))
            self.uncounted |= group.count is None and not group.ages
            self.doubtful |= group.count is None and len(group.ages) == 1
            if group.kind in ("anyone", "pupil") and not group.ages and not self._all_adults:
                if group.kind == "anyone" and not group.added:
                    self._total = size or self._total
                else:
                    others += size
                continue
            young = self._children_in(group, size)
            tally = stated if group.kind in ("adult", "child", "anyone") else named
            tally[0] += size - young
            tally[1] += young
        if self._groups and all(group.kind not in ("speaker", "adult") for group in self._groups):
            before = self._words[: min(self._used, default=0)][-3:]
            # Whoever takes a crowd somewhere may only be its organiser.
            named[0] += named[0] < _A_CROWD and not WORDS["goes_with"].isdisjoint(before)
            self.doubtful |= named[0] > 0
        adults = self._joined(stated[0], named[0], "adult")
        children = self._joined(stated[1], named[1], "child")
        return self._against_the_total(adults, children, others)

    def _children_in(self, group: _Group, size: int) -> int:
        if group.kind in _ALWAYS_GROWN:
            return 0
        if not group.ages:
            if group.word.startswith("filh") and any(
                g.word[:4] in ("genr", "nora") or g.word[:3] == "net" for g in self._groups
            ):
                self.doubtful = True
                return 0  # a parent, too
            self.doubtful |= group.kind == "young" and not self._all_adults
            return size if group.kind in ("child", "young") and not self._all_adults else 0
        minors = sum(age < _ADULT_AGE for age in group.ages)
        self.doubtful |= len(group.ages) < size and 0 < minors < len(group.ages)
        return minors if len(group.ages) == size else size * (minors > 0)

    def _joined(self, stated: int, named: int, kind: str) -> int:
        """Relatives add to a count ("eu e 2 adultos") or explain it ("2 adultos, eu e mamãe")."""
        if not (stated and named):
            return stated + named
        alike = ("child", "young") if kind == "child" else (*_ALWAYS_GROWN, "peer", "young")
        row = [group for group in self._groups if group.kind in alike]
        added = any(b.added for a, b in pairwise(row) if (a.kind == kind) != (b.kind == kind))
        if kind == "adult" and not added and all(group.kind != "speaker" for group in row):
            self.doubtful, added = True, stated != named or any(g.word == "casal" for g in row)
        self.doubtful |= stated != named and not added
        return stated + named if added else max(stated, named)

    def _against_the_total(self, adults: int, children: int, others: int) -> Party:
        total, counted = self._total, adults + children
        only_adults = self._no_children or self._all_adults
        if others:
            size = total or counted + others
            return Party(size, 0) if only_adults else Party(party_size=size)
        if total is not None and total != counted:
            if children and not adults and total > children:
                among = not WORDS["among"].isdisjoint(self._words)
                self.doubtful |= not among
                added = self._groups[-1].added and not among
                return Party(total if added else total - children, children)
            self.doubtful |= counted > 0 or self.uncounted
            if counted and self._groups[0].added:
                return Party(party_size=total + counted)  # "os 35 mais 2 diretores"
            if total > counted:
                plain = only_adults or total == 1
                return Party(total, 0) if plain and not children else Party(party_size=total)
        if self.uncounted and total is None:
            return Party()
        if any(group.kind == "adult" and group.count == 0 for group in self._groups):
            return Party(0, children)
        return Party(adults or None, 0 if only_adults and not children else children or None)


def _size(word: str, count: int | None) -> int | None:
    if word in ("casal", "casais"):
        return 2 * count if count else 2 if word == "casal" else None
    if count is not None:
        return count
    plural = word.endswith(("s", "x"))
    return _SIZES.get(word, 2 if PEOPLE[word] == "pair" else None if plural else 1)
