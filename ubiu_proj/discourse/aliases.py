"""Which names of one document are one person."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ubiu_proj.discourse.names import Variant
from ubiu_proj.text.words import UNKNOWN

#: Nobody bears two of these honorifics.
_EXCLUSIVE = frozenset(("mr", "mrs", "miss", "lord", "lady"))
#: A name that more people share says nothing, and comparing them all would take quadratic time.
_MOST_NAMESAKES = 30
#: In heads: about a page.
_NEAR = 120


@dataclass(eq=False)
class Person:
    variants: list[Variant] = field(default_factory=list)
    #: Its name in the user's cast, if it comes from there.
    given: str = ""
    size: int = 0
    narrated: set[int] = field(default_factory=set)
    exchanges: set[int] = field(default_factory=set)

    def add(self, variant: Variant) -> None:
        self.variants.append(variant)
        self.size += len(variant.rows)
        self.narrated |= variant.narrated
        self.exchanges |= variant.exchanges

    def honorifics(self) -> set[str]:
        return {variant.honorific for variant in self.variants} & _EXCLUSIVE

    def sex(self) -> str:
        """By its titles and first names, or else by a clear majority of its pronouns."""
        titles = Counter[str]()
        for variant in self.variants:
            titles[variant.sex] += len(variant.rows)
        del titles[UNKNOWN]
        return majority(titles) if titles else majority(sum((v.pronouns for v in self.variants), Counter()), 3)


def majority(votes: Counter[str], least: int = 1) -> str:
    value, count = max(votes.items(), key=lambda item: item[1], default=(UNKNOWN, 0))
    return value if count >= max(least, 0.7 * votes.total()) else UNKNOWN


class People:
    """Full names found people, and shorter ones join them. A short name that fits several stays open."""

    def __init__(self, variants: Sequence[Variant], nicknames: Mapping[str, str], given: Iterable[Person] = ()) -> None:
        self._nicknames = nicknames
        self.people: list[Person] = []
        #: The names that each mention must decide for itself, with the people whom they may mean.
        self.open: list[tuple[Variant, list[Person]]] = []
        self._by_word: dict[str, list[Person]] = defaultdict(list)
        self._surnames = Counter(variant.words[-1] for variant in variants for _ in variant.rows)
        for person in given:
            self.people.append(person)
            for variant in person.variants:
                self._index(variant, person)
        placed = {variant for person in self.people for variant in person.variants}
        waiting = sorted((v for v in variants if v not in placed), key=lambda variant: -len(variant.rows))
        alone = {variant.words: len(variant.rows) for variant in waiting if not variant.title}
        for variant in waiting:
            # In "On Sundays Stephen walked", a word has stuck to a well-known name.
            if (
                variant.sex == UNKNOWN
                and len(variant.rows) <= 2
                and alone.get(variant.words[-1:], 0) >= 20 * len(variant.rows)
            ):
                variant.words = variant.words[-1:]
        full = [variant for variant in waiting if len(variant.words) > 1]
        single = [variant for variant in waiting if len(variant.words) == 1]
        for variant in sorted(full, key=lambda variant: -len(variant.words)):
            self._place(variant, [p for p in self._namesakes(variant) if self._holds(p, variant)][:1])
        in_full = Counter(self._word(variant.words[0]) for variant in full for _ in variant.rows)
        first_names = in_full.keys() - {
            v.words[0]
            for v in single
            if v.honorific in ("mr", "mrs") or (v.honorific == "rank" and len(v.rows) > 4 * in_full[v.words[0]])
        }
        # Once first names are counted, it shows whom the narrator sets beside "Mrs. Bennet", and who she is not.
        for variant in sorted(
            single, key=lambda v: 1 if v.title else 0 if self._word(v.words[0]) in first_names else 2
        ):
            self._place(variant, self._bearers(variant))

    def _word(self, word: str) -> str:
        return self._nicknames.get(word, word)

    def _index(self, variant: Variant, person: Person) -> None:
        for word in map(self._word, variant.words):
            if person not in self._by_word[word][: _MOST_NAMESAKES + 1]:
                self._by_word[word].append(person)

    def _place(self, variant: Variant, people: list[Person]) -> None:
        if len(people) > 1:
            self.open.append((variant, people))
            return
        if not people:
            self.people.append(Person())
        person = people[0] if people else self.people[-1]
        person.add(variant)
        self._index(variant, person)

    def _namesakes(self, variant: Variant) -> list[Person]:
        """Those who share its last word and may be the same person, the most mentioned first."""
        people = self._by_word[self._word(variant.words[-1])][:_MOST_NAMESAKES]
        return sorted((p for p in people if _may_be(p, variant)), key=lambda person: -person.size)

    def _holds(self, person: Person, variant: Variant) -> bool:
        """Whether one of its names has the variant's words in order. An initial stands for any word."""
        own = list(map(self._word, variant.words))
        for other in person.variants:
            rest = map(self._word, other.words)
            # "Mrs. John Dashwood" bears her husband's name.
            fits = (variant.honorific == "mrs") == (other.honorific == "mrs") or person.sex() == variant.sex != UNKNOWN
            if fits and all(any(_stands_for(word, its) or _stands_for(its, word) for its in rest) for word in own):
                return True
        return False

    def _bearers(self, variant: Variant) -> list[Person]:
        """Whom a single name may mean."""
        (spelled,) = variant.words
        people = namesakes = self._namesakes(variant)
        by_last = [p for p in people if any(v.words[-1] == spelled for v in p.variants)]
        by_first = [p for p in people if self._has_first_name(p, variant)]
        if variant.title and variant.honorific != "epithet":
            return self._titled(variant, by_last, [p for p in by_first if any(spelled in v.words for v in p.variants)])[
                :1
            ]
        # Someone who always has a lord's or lady's title is not called by a first name alone.
        by_first = [p for p in by_first if p.size < 5 or not all(v.honorific in ("lord", "lady") for v in p.variants)]
        by_last = [p for p in by_last if p.size < 5 or not all(v.honorific == "lady" for v in p.variants)]
        if variant.pronouns["F"] <= variant.pronouns["M"]:
            by_last = [p for p in by_last if p.sex() != "F"] or [p for p in by_last if "mrs" not in p.honorifics()]
        people = [p for p in people if p in by_first or p in by_last]
        is_full_name = any(v.words[0] == spelled for p in namesakes for v in p.variants)
        people = [p for p in people if any(spelled in v.words for v in p.variants)] or people[: not is_full_name]
        # A word that is mostly one man's surname is seldom another's first name.
        borne = {p: sum(len(v.rows) for v in p.variants if spelled in v.words) for p in people}
        people = [p for p in people if p in by_last or borne[p] >= 0.15 * max(borne.values())]
        # One who is hardly ever named in full is not the one who is so often named for short.
        return [p for p in people if p is people[0] or p.size >= 0.1 * len(variant.rows)]

    def _has_first_name(self, person: Person, variant: Variant) -> bool:
        """Many share one. So a rare name and a frequent one must stand close by, unless the family is well known."""
        word = self._word(variant.words[0])
        names = [v for v in person.variants if self._word(v.words[0]) == word and (len(v.words) > 1 or not v.title)]
        rare, common = sorted((variant.rows, sorted(row for name in names for row in name.rows)), key=len)
        if not rare or len(common) < 4 * len(rare) + 4:
            return bool(rare)
        full = next((v for v in person.variants if len(v.words) == 2), None)
        if common is variant.rows and full and full in names and 2 * self._surnames[full.words[-1]] > len(common):
            return True
        return any(bisect_left(common, row + _NEAR) > bisect_left(common, row - _NEAR) for row in rare)

    def _titled(self, variant: Variant, by_last: list[Person], by_first: list[Person]) -> list[Person]:
        alike = [p for p in by_last + by_first if any(_same_title(v, variant) for v in p.variants)]
        known = [p for p in by_last if p.sex() == variant.sex]
        if variant.honorific in ("mrs", "lady") and not alike:
            # A wife's first name is seldom told, and any other woman of that name is as likely her daughter.
            is_only = len(self._by_word[self._word(variant.words[0])]) == 1
            return (known or by_first) if is_only else []
        if variant.honorific == "miss" and known:
            # The eldest is Miss Bennet. Her sisters need their first names.
            return sorted(
                known,
                key=lambda p: (p.size < 0.1 * known[0].size, sum(len(v.rows) for v in p.variants if v.title) / p.size),
            )
        return alike or known or by_last or (by_first if variant.honorific != "mr" or len(by_first) == 1 else [])


def _stands_for(short: str, word: str) -> bool:
    return short == word or (len(short.rstrip(".")) == 1 and word.startswith(short[0]))


def _same_title(first: Variant, second: Variant) -> bool:
    if first.honorific in _EXCLUSIVE:
        return first.honorific == second.honorific
    return abbreviates(first.title, second.title) or abbreviates(second.title, first.title)


def abbreviates(short: str, title: str) -> bool:
    """As "dr" does "doctor", and "cap'n" "captain". A title abbreviates itself."""
    rest = iter(title)
    return bool(short) and short[0] == title[:1] and all(letter in rest for letter in short if letter.isalpha())


def _may_be(person: Person, variant: Variant) -> bool:
    sex = variant.sex if variant.sex != UNKNOWN else majority(variant.pronouns, 5)
    if {sex, person.sex()} == {"M", "F"}:
        return False
    if variant.honorific in _EXCLUSIVE and person.honorifics() - {variant.honorific}:
        return False
    # A narrator seldom uses two names for one person in one sentence, or in two tags in a row.
    # That holds above all of a man's first name and "Mr.", whereas "Jane" and "Miss Bennet" take turns.
    share = 0.02 if variant.honorific == "mr" else 0.08
    evidence = ((variant.narrated, person.narrated), (variant.exchanges, person.exchanges))
    least = 1 if variant.honorific == "mrs" else 3
    return all(len(own & its) < max(least, share * min(len(own), len(its))) for own, its in evidence)


def nicknames_of(text: str) -> dict[str, str]:
    """From groups such as "elizabeth lizzy eliza, james jim", each name's first of its group."""
    return {name: group[0] for group in map(str.split, text.split(",")) for name in group}
