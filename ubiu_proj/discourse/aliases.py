"""Which names are people's, and which of them are one person."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.relinking import inherited, looked_up
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.text.story import spelling
from ubiu_proj.text.words import NOWHERE, UNKNOWN

#: The comment of a document's first sentence that gives characters, as JSON: {"Mrs Riordan": ["Dante"]}.
GIVEN_CAST = "characters"
#: A word that more people share says nothing, and comparing them all would take quadratic time.
_MOST_NAMESAKES = 30
#: In words.
PAGE, CHAPTER, BOOK = 400, 6000, 18_000
#: Each mention of a name decides for itself among the people who are at least this likely to bear it.
_PLAUSIBLE = 0.15
#: A name that is so many times rarer than another says little about that one.
_RARER = 10
_MOSTLY = 0.75


@dataclass(eq=False)
class Variant:
    """One way to refer to someone in one document, such as "Miss Eliza Bennet" or "the doctor"."""

    #: In lower case: the last title or "", and the words after it.
    title: str
    words: tuple[str, ...]
    rows: Array
    #: The title's value of the tag `honorific`, and whether its bearer can have no other such title.
    honorific: str = UNKNOWN
    is_sole_title: bool = False
    #: How much speaks for male, less how much for female.
    sex: float = 0
    #: How many of the model's links join it with each other variant.
    links: Counter["Variant"] = field(default_factory=Counter)


@dataclass(eq=False)
class Person:
    variants: list[Variant]
    given_name: str = ""
    #: Its place among all the people of the batch.
    index: int = NOWHERE

    @property
    def rows(self) -> Array:
        return np.sort(np.concatenate([variant.rows for variant in self.variants]))

    @property
    def sex(self) -> int:
        return int(np.sign(sum(variant.sex for variant in self.variants)))


def name_variants(roles: Roles, antecedent: Array) -> list[Variant]:
    batch, rows = roles.batch, np.flatnonzero(roles.is_named)
    word, grouped = batch.column("word"), defaultdict(list)
    columns = (rows, roles.heads.document[rows], roles.title[rows], roles.core[rows], roles.last[rows])
    for row, document, title, core, last in zip(*(column.tolist() for column in columns), strict=True):
        words = tuple(map(word.at, range(core, last + 1)))
        grouped[document, word.at(title).rstrip(".") if title >= 0 else "", words].append(row)
    variants = [Variant(title, words, np.array(rows)) for (_, title, words), rows in grouped.items()]
    source = link_variants(variants, antecedent)
    # A title outweighs all else, and the pronouns that lead to a name outweigh the list of first names.
    pronouns = np.bincount(source + 1, roles.sex * (roles.is_pronoun & ~roles.is_quoted), len(variants) + 1)[1:]
    for variant, by_pronouns in zip(variants, pronouns.tolist(), strict=True):
        row, count = variant.rows[0], len(variant.rows)
        if variant.title:
            variant.honorific = batch.column("honorific").at(roles.title[row])
            variant.is_sole_title = bool(batch.flag("sole_title")[roles.title[row]])
        is_titled = bool(variant.title) and batch.column("title_sex").at(roles.title[row]) != UNKNOWN
        variant.sex = (
            roles.sex[row] * count if is_titled else (roles.sex[row] + np.clip(by_pronouns, -count, count)) / 2
        )
    return variants


def link_variants(variants: Sequence[Variant], antecedent: Array) -> Array:
    """Count the links between them. Returns, by head, the index of the variant to which its links lead."""
    index = np.full(len(antecedent), NOWHERE)
    for number, variant in enumerate(variants):
        index[variant.rows], variant.links = number, Counter()
    source = inherited(antecedent, index)
    earlier = looked_up(source, antecedent)
    for row in np.flatnonzero((index >= 0) & (earlier >= 0) & (earlier != index)).tolist():
        variants[index[row]].links[variants[earlier[row]]] += 1
        variants[earlier[row]].links[variants[index[row]]] += 1
    return source


def of_people(variants: list[Variant], roles: Roles, antecedent: Array, weights: Weights) -> list[Variant]:
    """Taggers take many a house and ship for a person, so all uses of a name are weighed together."""
    batch, flag, node = roles.batch, roles.batch.flag, roles.node
    rows = np.concatenate([variant.rows for variant in variants])
    index = np.repeat(np.arange(len(variants)), [len(variant.rows) for variant in variants])
    count = np.bincount(index)

    def share(values: Array) -> Array:
        return np.bincount(index, values[rows]) / count

    def pronouns(wanted: Array) -> Array:
        return np.sqrt(share(np.bincount(antecedent + 1, roles.is_pronoun & wanted, len(node) + 1)[1:]))

    has_marker = batch.first_child(flag("marker") & (batch.parent > np.arange(len(batch)))) >= 0
    keys = [(roles.heads.document[variant.rows[0]], variant.words[-1]) for variant in variants]
    known = set(compress(keys, share(roles.is_tag | (roles.title >= 0))))
    evidence = {
        "any": np.ones(len(count)),
        "often": np.log(count),
        "speaks": np.log1p(share(roles.is_tag | roles.is_label) * count),
        "tagged as a person": share(roles.is_person),
        "tagged as something else": share(~roles.is_person & ~batch.column("entity_class").equals(UNKNOWN)[node]),
        "no mention": share(~roles.is_mention),
        "title": np.array([bool(v.title) and v.honorific != "epithet" for v in variants]),
        "first name": share(roles.sex != 0),
        "word of a known name": np.array([key in known for key in keys]),
        "article": share(flag("article")[roles.first - 1] & ~flag("takes_article")[node]),
        "after a preposition": share(has_marker[node]),
        "subject": share(roles.is_subject),
        "owner": share(flag("possessive")[node]),
        "called": share(roles.is_call & roles.is_quoted),
        "invoked": share(flag("invoked")[roles.first] | flag("invoked")[roles.last]),
        "he or she": pronouns((roles.sex != 0) | roles.is_participant),
        "it or they": pronouns((roles.sex == 0) & ~roles.is_participant),
    }
    odds = weights.score("person", evidence, [node[variant.rows] for variant in variants])
    return [
        variant
        for variant, is_person in zip(variants, (odds > 0) & (share(roles.is_single) > 0.5), strict=True)
        if is_person
    ]


class People:
    """The people of one document. Full names found them, and shorter ones join them."""

    def __init__(self, roles: Roles, weights: Weights, document: int) -> None:
        self._roles, self._weights = roles, weights
        self.is_short = len(roles.batch.documents[document]) < BOOK
        groups = map(str.split, roles.batch.languages[document].text.get("nicknames", "").split(","))
        self._nicknames = {name: group[0] for group in groups for name in group}
        cast = json.loads(roles.batch.documents[document].sentences[0].comment(GIVEN_CAST) or "{}")
        people = {name: Person([], name) for name in cast}
        self._given = {spelling(alias): people[name] for name in cast for alias in (name, *cast[name])}
        self.people: list[Person] = []
        self.person_of: dict[Variant, Person] = {}
        self.by_word: dict[str, dict[Person, None]] = defaultdict(dict)
        self._by_chain: dict[int, dict[Person, None]] = defaultdict(dict)
        self.by_title: dict[str, list[Variant]] = defaultdict(list)
        #: The names that may mean several people, with the odds of each.
        self.shared: list[tuple[Variant, list[Person], Array]] = []

    def given(self, variant: Variant) -> Person | None:
        """Who has this alias, with or without an article, in the user's cast."""
        name = variant.title + "".join(variant.words)
        before = self._roles.batch.column("word").at(
            self._roles.first[variant.rows[0]] - self._roles.is_named[variant.rows[0]]
        )
        return self._given.get(spelling(name)) or self._given.get(spelling(before + name))

    def place(self, variants: list[Variant], personal: Container[Variant]) -> None:
        for variant in variants if self._given else ():
            if person := self.given(variant):
                self._add(variant, person)
        variants = [variant for variant in variants if variant in personal and variant not in self.person_of]
        alone = Counter({variant.words: len(variant.rows) for variant in variants if not variant.title})
        for variant in variants:
            # In "On Sundays Stephen walked", a word has stuck to a well-known name.
            is_rare = alone[variant.words[-1:]] > _RARER * len(variant.rows) and not alone[variant.words[:1]]
            if is_rare and len(variant.words) == 2 and not variant.title and not self._roles.sex[variant.rows[0]]:
                variant.words = variant.words[-1:]
        first_names = {self._words(variant)[0] for variant in variants if len(variant.words) > 1}

        def order(variant: Variant) -> tuple[int, ...]:
            """Once first names have their bearers, it shows whom the narrator sets beside "Mrs. Bennet"."""
            is_first_name = not variant.title and self._words(variant)[0] in first_names
            return -len(variant.words), not is_first_name, not variant.title, -len(variant.rows)

        for variant in sorted(variants, key=order):
            self._add(variant, self._bearer(variant))

    def _words(self, variant: Variant) -> list[str]:
        return [self._nicknames.get(word, word) for word in variant.words]

    def _chains(self, variant: Variant) -> list[int]:
        """The model's chains that hold it. In a book they hold too many names to say much."""
        return np.unique(self._roles.chain[variant.rows]).tolist() if self.is_short else []

    def is_claimed(self, rows: Array) -> Array:
        """Whether the model's chain has the name of just one person."""
        return np.array([len(self._by_chain[chain]) == 1 for chain in self._roles.chain[rows].tolist()], bool)

    def _add(self, variant: Variant, person: Person) -> None:
        if not person.variants:
            self.people.append(person)
        person.variants.append(variant)
        self.person_of[variant] = person
        self.by_title[variant.title].append(variant)
        for chain in self._chains(variant):
            self._by_chain[chain][person] = None
        for word in self._words(variant):
            if len(self.by_word[word]) < _MOST_NAMESAKES:
                self.by_word[word][person] = None

    def _bearer(self, variant: Variant) -> Person:
        linked = (self.person_of[other] for other in variant.links if other in self.person_of)
        chained = (person for chain in self._chains(variant) for person in self._by_chain[chain])
        if not (candidates := [*dict.fromkeys([*self.by_word[self._words(variant)[-1]], *linked, *chained])]):
            return Person([])
        signs = [self._signs(variant, person) for person in candidates]
        evidence = {name: np.array([[sign.get(name, 0) for sign in signs]]) for name in sorted(set().union(*signs))}
        about = self._roles.node[variant.rows], [self._roles.node[person.rows] for person in candidates]
        odds = np.exp(self._weights.score("alias", evidence, about)[0])
        if odds.sum() < 1:
            return Person([])
        is_known = np.array([len(person.rows) for person in candidates]) * _RARER >= len(variant.rows)
        if (
            len(plausible := np.flatnonzero(is_known & (odds > _PLAUSIBLE * odds.sum()))) > 1
            and is_known[odds.argmax()]
        ):
            self.shared.append((variant, [candidates[number] for number in plausible], odds[plausible]))
        return candidates[odds.argmax()]

    def _signs(self, variant: Variant, person: Person) -> dict[str, float]:
        words, names = self._words(variant), [(other, self._words(other)) for other in person.variants]
        if len(words) > 1:
            fit = "full name" if any(_holds(name, words) for _, name in names) else "other first name"
            fit = fit if any(words[-1] in name for _, name in names) else "no shared word"
        else:
            places = {
                "first name": any(name[0] == words[0] and len(name) > 1 for _, name in names),
                "only name": all(name == words and not other.title for other, name in names),
                "last name": any(name[-1] == words[0] for _, name in names),
                "middle name": any(words[0] in name for _, name in names),
            }
            fit = next((place for place, is_there in places.items() if is_there), "no shared word")
        size = len(person.rows)
        by_first_name = sum(len(v.rows) for v, name in names if len(name) == 1 and not v.title and name != words) / size
        chains = [Counter(self._roles.chain[rows].tolist()) for rows in (variant.rows, person.rows)]
        in_one_chain = sum(
            min(count / len(variant.rows), chains[1][chain] / size) for chain, count in chains[0].items()
        )
        titles = [other for other in person.variants if other.title]
        signs = compared(variant, person, self._roles)
        is_plausible = not (signs["in one sentence"] or signs["speak in turn"] or signs["other sex"])
        return signs | {
            fit: 1,
            "begins the full name": fit == "full name" and any(name[0] == words[0] for _, name in names),
            f"{fit}, {variant.honorific if variant.title else 'no title'}": 1,
            "last name of one who goes by another name": by_first_name * (fit == "last name"),
            "only by a nickname": fit != "no shared word" and not any(variant.words[-1] in v.words for v, _ in names),
            "same title": any(
                abbreviates(v.title, variant.title) or abbreviates(variant.title, v.title) for v in titles
            ),
            "other title": variant.is_sole_title
            and any(v.is_sole_title and v.honorific != variant.honorific for v in titles),
            f"{fit}, title dropped": not variant.title
            and sum(len(v.rows) for v in titles if v.is_sole_title) / (size + _RARER),
            "woman without her title": not variant.title and fit == "last name" and len(titles) > 0 and person.sex < 0,
            "linked in one chain": in_one_chain,
            "linked in one chain, no shared word": in_one_chain * (fit == "no shared word"),
            "mostly linked, in a short text": in_one_chain > _MOSTLY and self.is_short and is_plausible,
            "more often than the person": max(0, np.log(len(variant.rows) / size)),
        }


def compared(variant: Variant, person: Person, roles: Roles) -> dict[str, float]:
    """Signs that do not depend on the words. A narrator seldom has two names for one person in a sentence."""
    rows, other_rows = variant.rows, person.rows
    rarer, commoner = sorted((roles.node[rows], roles.node[other_rows]), key=len)
    sentences = [roles.heads.sentence[each[~roles.is_quoted[each]]] for each in (rows, other_rows)]
    turns, other_turns = (roles.tagged_turn[each[roles.is_tag[each]]] for each in (rows, other_rows))
    exchanges = np.isin(turns, np.add.outer(other_turns, (-1, 1))).sum()
    links = sum(variant.links[other] for other in person.variants)
    return {
        "any": 1,
        "size of the person": np.log(len(other_rows)),
        "same sex": variant.sex * person.sex > 0,
        "other sex": min(max(-variant.sex * person.sex, 0), 1),
        "share of its links": min(links / len(rows), 1),
        "share of the person's links": min(links / len(other_rows), 1),
        "close by": (count_near(commoner, rarer, PAGE) > 0).mean(),
        "in one sentence": np.sqrt(len(np.intersect1d(sentences[0], sentences[1])) / (min(map(len, sentences)) + 1)),
        "speak in turn": np.sqrt(exchanges / (len(turns) + 1)),
    }


def count_near(nodes: Array, places: Array, reach: int) -> Array:
    """How many of the sorted nodes lie within reach of each place."""
    return np.searchsorted(nodes, places + reach) - np.searchsorted(nodes, places - reach)


def _holds(name: list[str], words: list[str]) -> bool:
    """Whether the name has these words in order. An initial stands for any word."""
    rest = iter(name)
    return all(any(word == part or part[0] + "." == word or word[0] + "." == part for part in rest) for word in words)


def abbreviates(short: str, title: str) -> bool:
    """As "dr" does "doctor", and "cap'n" "captain". A title abbreviates itself."""
    rest = iter(title)
    return bool(short) and short[0] == title[:1] and all(letter in rest for letter in short if letter.isalpha())
