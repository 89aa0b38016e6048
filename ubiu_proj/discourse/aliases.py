"""Which names are people's, and which of them are one person."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Probabilities, Rows, Symbols, as_symbols
from ubiu_proj.discourse.roles import BOOK, GIVEN_CAST, PAGE, Roles
from ubiu_proj.discourse.walks import Walks
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.features.word import word_feature
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.story import spelling
from ubiu_proj.text.words import NOWHERE, UNKNOWN

#: A word that more people share says nothing, and comparing them all would take quadratic time.
_MOST_NAMESAKES = 30
#: Names with fewer links between them are not compared, unless they share a word.
_FEW_LINKS = 0.15
#: A name that is so many times rarer than another says little about that one.
_RARER = 10


@dataclass(eq=False)
class Variant:
    """One way to refer to someone in one document, such as "Miss Eliza Bennet" or "the doctor"."""

    #: In lower case: the last title or "", and the words after it.
    title: str
    words: tuple[str, ...]
    rows: Rows
    #: The title's value of the tag `honorific`, and whether its bearer can have no other such title.
    honorific: str = UNKNOWN
    is_sole_title: bool = False
    #: How much speaks for male, less how much for female.
    sex: float = 0
    #: How many of the model's links join it with each other variant.
    links: dict["Variant", float] = field(default_factory=dict)
    #: The highest chance of a link that joins it with each other variant directly, without a pronoun between.
    best_link: dict["Variant", float] = field(default_factory=dict)


@dataclass(eq=False)
class Person:
    variants: list[Variant]
    given_name: str = ""
    #: Its place among all the people of the batch.
    index: int = NOWHERE
    #: For one who has no name: the rows of the description that mean them.
    described: Array | None = None

    @property
    def rows(self) -> Array:
        return np.sort(np.concatenate([v.rows for v in self.variants]) if self.described is None else self.described)

    @property
    def sex(self) -> int:
        return int(np.sign(sum(variant.sex for variant in self.variants)))


def name_variants(roles: Roles) -> list[Variant]:
    batch, rows = roles.batch, np.flatnonzero(roles.is_named)
    word, name_word, grouped = batch.column("word"), _without_case(batch), defaultdict(list)
    columns = (rows, roles.heads.document[rows], roles.title[rows], roles.core[rows], roles.last[rows])
    names = set(zip(roles.heads.document[rows].tolist(), map(word.at, roles.last[rows]), strict=True))
    is_owner = (batch.flag("possessive") | batch.flag("complement"))[roles.node]
    for row, document, title, core, last in zip(*(column.tolist() for column in columns), strict=True):
        *leading, final = map(name_word.at, range(core, last + 1))
        # As in the Dutch "Eline's moeder", where the ending is no word of its own.
        stem = final.removesuffix("s").rstrip("'’")
        words = (*leading, stem if is_owner[row] and (document, stem) in names else final)
        grouped[document, word.at(title).rstrip(".") if title >= 0 else "", words].append(row)
    variants = [Variant(title, words, np.array(rows)) for (_, title, words), rows in grouped.items()]
    led = link_variants(variants, roles)
    # A title outweighs all else, and the pronouns that lead to a name outweigh the list of first names.
    narrated_sex = roles.sex * (roles.is_pronoun & ~roles.is_quoted)
    pronouns = np.bincount(led.label, led.chance * narrated_sex[led.row], len(variants))
    for variant, by_pronouns in zip(variants, pronouns.tolist(), strict=True):
        row, count = variant.rows[0], len(variant.rows)
        if variant.title:
            variant.honorific = batch.column("honorific").at(roles.title[row])
            variant.is_sole_title = bool(batch.flag("sole_title")[roles.title[row]])
        if variant.title and batch.column("title_sex").at(roles.title[row]) != UNKNOWN:
            variant.sex = roles.sex[row] * count
        else:
            variant.sex = (roles.sex[row] + np.clip(by_pronouns, -count, count)) / 2
    return variants


def _without_case(batch: Batch) -> Symbols:
    """The words, with each name in its base form if the document has that. A parser may make up a name's lemma."""
    word, is_inflected = batch.column("word"), batch.flag("name") & batch.flag("oblique")
    if not is_inflected.any():
        return word
    base = word.where(~is_inflected, as_symbols(word_feature(batch, "base_form")))
    as_written, as_base = (batch.document * len(base.names) + column.codes for column in (word, base))
    return word.where(~np.isin(as_base, as_written), base)


def link_variants(variants: Sequence[Variant], roles: Roles) -> Walks:
    """Count the links between them. Returns where the heads lead, with the variants' indices as labels."""
    index = np.full(len(roles.heads), NOWHERE)
    for number, variant in enumerate(variants):
        index[variant.rows], variant.links, variant.best_link = number, defaultdict(float), defaultdict(float)

    def between(later: Rows, earlier: Rows, chances: Probabilities) -> Iterator[tuple[Variant, Variant, float]]:
        for row in np.flatnonzero((later >= 0) & (earlier >= 0) & (later != earlier)).tolist():
            yield variants[later[row]], variants[earlier[row]], chances[row]
            yield variants[earlier[row]], variants[later[row]], chances[row]

    led, options = roles.walk(index), roles.options
    for one, other, chance in between(index[led.row], led.label, led.chance):
        one.links[other] += chance
    for one, other, chance in between(index[options.anaphor], index[options.antecedent], options.chance):
        one.best_link[other] = max(one.best_link[other], chance)
    return led


def of_people(variants: list[Variant], roles: Roles, antecedent: Rows, weights: Weights) -> list[Variant]:
    """Taggers take many a house and ship for a person, so all uses of a name are weighed together."""
    batch, flag, node = roles.batch, roles.batch.flag, roles.node
    rows = np.concatenate([variant.rows for variant in variants])
    index = np.repeat(np.arange(len(variants)), [len(variant.rows) for variant in variants])
    count = np.bincount(index)

    def share(values: Array) -> Array:
        return np.bincount(index, values[rows]) / count

    def pronouns(wanted: Mask) -> Array:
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
    return list(compress(variants, (odds > 0) & (share(roles.is_single) > 0.5)))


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
        self.by_title: dict[str, list[Variant]] = defaultdict(list)

    def given(self, variant: Variant) -> Person | None:
        """Who has this alias, with or without an article, in the user's cast."""
        name = variant.title + "".join(variant.words)
        roles, row = self._roles, variant.rows[0]
        before = roles.batch.column("word").at(roles.first[row] - roles.is_named[row])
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
            whole_words = sum(len(word.rstrip(".")) > 1 for word in variant.words)
            return -whole_words, not is_first_name, not variant.title, -len(variant.rows)

        for variant in sorted(variants, key=order):
            self._add(variant, self._bearer(variant))

    def _words(self, variant: Variant) -> list[str]:
        return [self._nicknames.get(word, word) for word in variant.words]

    def _add(self, variant: Variant, person: Person) -> None:
        if not person.variants:
            self.people.append(person)
        person.variants.append(variant)
        self.person_of[variant] = person
        self.by_title[variant.title].append(variant)
        for word in self._words(variant):
            if len(self.by_word[word]) < _MOST_NAMESAKES:
                self.by_word[word][person] = None

    def _bearer(self, variant: Variant) -> Person:
        others = (other for other, count in variant.links.items() if count > _FEW_LINKS)
        linked = (self.person_of[other] for other in others if other in self.person_of)
        namesakes = (person for word in self._words(variant) for person in self.by_word[word])
        if not (candidates := [*dict.fromkeys([*namesakes, *linked])]):
            return Person([])
        signs = [self._signs(variant, person) for person in candidates]
        evidence = {name: np.array([[sign.get(name, 0) for sign in signs]]) for name in sorted(set().union(*signs))}
        is_namesake = [not sign.get("no shared word") for sign in signs]
        sizes = np.array([[len(person.rows) for person in candidates]]) * is_namesake
        evidence["rarer than a namesake"] = (np.log1p(sizes.max()) - np.log1p(sizes)) * (sizes > 0)
        about = self._roles.node[variant.rows], [self._roles.node[person.rows] for person in candidates]
        odds = self._weights.score("alias", evidence, about)[0]
        return candidates[odds.argmax()] if odds.max() > 0 else Person([])

    def _signs(self, variant: Variant, person: Person) -> dict[str, float]:
        words, names = self._words(variant), [(other, self._words(other)) for other in person.variants]
        nested = [name for _, name in names if len(name) > 1 and (_holds(name, words) or _holds(words, name))]
        if len(words) > 1:
            other_fit = "other first name" if any(words[-1] in name for _, name in names) else "no shared word"
            fit = "full name" if nested else other_fit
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
        narrated = 1 - self._roles.is_quoted[variant.rows].mean()
        titles = [other for other in person.variants if other.title]
        sole_titles = [other for other in titles if other.is_sole_title]
        has_title = any(abbreviates(v.title, variant.title) or abbreviates(variant.title, v.title) for v in titles)
        return compared(variant, person, self._roles) | {
            fit: 1,
            "begins the full name": fit == "full name" and any(name[0] == words[0] for name in nested),
            f"{fit}, {variant.honorific if variant.title else 'no title'}": 1,
            "last name of one who goes by another name": by_first_name * (fit == "last name") * narrated,
            "only by a nickname": fit != "no shared word" and not any({*variant.words} & {*v.words} for v, _ in names),
            "same title": has_title,
            "other title": variant.is_sole_title and any(v.honorific != variant.honorific for v in sole_titles),
            f"{fit}, title dropped": not variant.title and sum(len(v.rows) for v in sole_titles) / (size + _RARER),
            "woman without her title": not variant.title and fit == "last name" and len(titles) > 0 and person.sex < 0,
            "only bearer": fit == "last name" and len(self.by_word[words[0]]) == 1,
            "more often than the person": max(0, np.log(len(variant.rows) / size)),
        }


def compared(variant: Variant, person: Person, roles: Roles) -> dict[str, float]:
    """Signs that do not depend on the words. A narrator seldom has two names for one person in a sentence."""
    rows, other_rows = variant.rows, person.rows
    rarer, commoner = sorted((roles.node[rows], roles.node[other_rows]), key=len)
    sentences = [roles.heads.sentence[each[~roles.is_quoted[each]]] for each in (rows, other_rows)]
    turns, other_turns = (roles.tagged_turn[each[roles.is_tag[each]]] for each in (rows, other_rows))
    exchanges = np.isin(turns, np.add.outer(other_turns, (-1, 1))).sum()
    links = sum(variant.links.get(other, 0) for other in person.variants)
    direct = max(variant.best_link.get(other, 0) for other in person.variants)
    parents = [roles.batch.parent[roles.node[each]] for each in (rows, other_rows)]
    in_turns = (other_rows, turns), (rows, other_turns)
    said = max(np.isin(roles.turn[each], tagged).sum() / (len(tagged) + 1) for each, tagged in in_turns)
    calls = roles.turn[other_rows[roles.is_call[other_rows] & roles.is_quoted[other_rows]]]
    answered = np.isin(calls, np.setdiff1d(np.add.outer(turns, (-1, 1)), turns)).sum()
    return {
        "any": 1,
        "best direct link": direct,
        "in one clause": np.sqrt(len(np.intersect1d(parents[0], parents[1])) / len(rarer)),
        "says the other's name": np.sqrt(min(said, 1)),
        "is answered by that name": np.sqrt(min(answered / (len(turns) + 1), 1)),
        "size of the person": np.log(len(other_rows)),
        "same sex": variant.sex * person.sex > 0,
        "other sex": min(max(-variant.sex * person.sex, 0), 1),
        "share of its links": min(links / len(rows), 1),
        "share of the person's links": min(links / (len(other_rows) + 2), 1),
        "share of its links to others": links / (sum(variant.links.values()) + 1),
        "close by": (count_near(commoner, rarer, PAGE) > 0).mean(),
        "in one sentence": np.sqrt(len(np.intersect1d(sentences[0], sentences[1])) / (min(map(len, sentences)) + 1)),
        "speak in turn": np.sqrt(exchanges / (len(turns) + 1)),
    }


def count_near(nodes: Nodes, places: Array, reach: int) -> Array:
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
