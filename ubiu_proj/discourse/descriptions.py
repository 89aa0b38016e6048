"""Whom a description means, such as "the doctor" or "her father"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ubiu_proj.base.columns import Array, Rows
from ubiu_proj.discourse.aliases import People, Person, Variant, abbreviates, compared, count_near
from ubiu_proj.discourse.relinking import looked_up
from ubiu_proj.discourse.roles import CHAPTER, PAGE, Roles
from ubiu_proj.discourse.walks import Walks
from ubiu_proj.discourse.weights import Weights, chances_of
from ubiu_proj.text.words import NOWHERE, UNKNOWN

_MOST_CANDIDATES, _FEWEST_USES = 8, 3
#: In a short story a description serves as well as a name, while a wrong merge spoils a whole conversation.
#: So it does in a book for "her sister", who may be anyone.
_SURE, _LIKELY = 0.75, 0.5


class Descriptions:
    """The descriptions in the narration that some tag uses, that are ranks, or that mean close relatives."""

    def __init__(self, roles: Roles, led: Walks, people: Sequence[Person], weights: Weights) -> None:
        """`led` has the indices among `people` as its labels."""
        self._roles, self._led, self._people, self._weights = roles, led, people, weights
        batch, flag, node = roles.batch, roles.batch.flag, roles.node
        owner = roles.row_of(batch.first_child(flag("possessive"))[node])
        self._has_owner, is_mine = owner >= 0, looked_up(roles.says_i, owner) > 0
        self._linked = led.likeliest(len(node))
        for person in people:
            self._linked[person.rows] = person.index
        #: By row: the person whom it is taken for so far.
        self._taken_for = self._linked.copy()
        self._owner = np.where(is_mine, NOWHERE, looked_up(self._linked, owner))
        is_definite = flag("article")[roles.first] | (owner >= 0) | roles.is_tag
        rows = np.flatnonzero(roles.is_noun & roles.is_whole & roles.is_single & ~roles.is_quoted & is_definite)
        is_standing = roles.is_tag | (flag("rank") | ~batch.column("relative_title").equals(UNKNOWN))[node]
        word, grouped = batch.column("word"), defaultdict(list)
        for row in rows[np.isin(word.codes[node[rows]], word.codes[node[rows[is_standing[rows]]]])].tolist():
            determiner = max(roles.first[row], node[owner[row]] if 0 <= owner[row] < row else 0)
            words = tuple(map(word.at, range(min(determiner + 1, node[row]), node[row] + 1)))
            words = words[-1:] if words[-2:-1] == ("-",) else words  # the sea-cook is the cook
            grouped[roles.heads.document[row], words, owner[row] >= 0, is_mine[row]].append(row)
        self.variants = [
            Variant("", words, np.array(rows), sex=roles.sex[rows].sum())
            for (_, words, *_), rows in sorted(grouped.items(), key=lambda pair: -len(pair[1]))
            if is_standing[rows].any()
        ]

    def meant(self, variant: Variant, people: People) -> Iterator[tuple[Person, Array]]:
        """Each person with the rows that mean them. One who speaks and is nobody else is a new person."""
        roles, rows = self._roles, variant.rows
        if person := people.given(variant):
            person.variants.append(variant)
            yield person, rows
            return
        titled, relative = self._bearers_of_title(variant, people), self._relatives(variant, people)
        if candidates := self._candidates(variant, people, titled, relative):
            signs = [self._signs(variant, person, sorted(titled[person]), relative) for person in candidates]
            evidence = {name: np.stack([sign[name] + np.zeros(len(rows)) for sign in signs], 1) for name in signs[0]}
            evidence |= {f"{name}, in a short text": values * people.is_short for name, values in evidence.items()}
            about = roles.node[rows], [roles.node[person.rows] for person in candidates]
            chances = chances_of(self._weights.score("description", evidence, about))
            is_risky = (people.is_short and not any(titled.values())) | (self._owner[rows] >= 0)
            is_sure = (chances.max(1) > np.where(is_risky, _SURE, _LIKELY)) & ~roles.is_indefinite[rows]
            chosen = np.where(is_sure, chances.argmax(1), NOWHERE)
            # "The blind man" of the chapter before is the one who is now called Pew.
            if len(variant.words) > 1 and not people.is_short and len({*chosen} - {NOWHERE}) == 1:
                chosen[count_near(roles.node[rows[chosen >= 0]], roles.node[rows], CHAPTER) > 0] = chosen.max()
            for number, person in enumerate(candidates):
                self._taken_for[rows[chosen == number]] = person.index
                yield person, rows[chosen == number]
            rows = rows[chosen < 0]
        for run in self._unnamed_speakers(rows):
            if bearer := None if people.is_short else self._usual_bearer(run):
                yield bearer, run
            else:
                people.person_of[variant] = Person([variant], described=run)
                yield people.person_of[variant], run

    def _usual_bearer(self, run: Rows) -> Person | None:
        """Whom a book mostly means by "the cook", if they are on the scene. "The man" or "a cook" may be anyone."""
        roles, first = self._roles, run[0]
        is_trade = roles.batch.flag("job")[roles.node[first]] and not roles.sex[first]
        if not is_trade or roles.is_indefinite[first] or self._has_owner[first]:
            return None
        word, document = roles.batch.column("word").codes[roles.node], roles.heads.document
        is_alike = (word == word[first]) & (document == document[first])
        # Only links count, as guesses about the same noun would confirm each other.
        sure = np.where(is_alike, self._linked, self._taken_for)
        taken_for = np.where(sure >= 0, sure, roles.walk(sure).likeliest(len(word)))
        known = taken_for[is_alike & (taken_for >= 0)]
        uses = np.bincount(known, minlength=1)
        if uses.max() < max(_FEWEST_USES, _SURE * len(known)):
            return None
        bearer = int(uses.argmax())
        narrated = roles.node[(taken_for == bearer) & ~roles.is_quoted]
        is_on_scene = count_near(narrated, roles.node[run], PAGE) > 0
        return self._people[bearer] if is_on_scene.mean() > _LIKELY else None

    def _bearers_of_title(self, variant: Variant, people: People) -> defaultdict[Person, list[int]]:
        """For a rank such as "the captain", the rows at which each person is named with it."""
        titled = defaultdict[Person, list[int]](list)
        if self._roles.batch.flag("rank")[self._roles.node[variant.rows[0]]]:
            for title in (title for title in people.by_title if abbreviates(title, variant.words[-1])):
                for name in people.by_title[title]:
                    titled[people.person_of[name]] += name.rows.tolist()
        return titled

    def _relatives(self, variant: Variant, people: People) -> Array:
        """By row of the variant: the person that is its owner's relative of that kind, or NOWHERE."""
        owners, place = np.unique(self._owner[variant.rows], return_inverse=True)
        return np.array([self._relative(variant, owner, people) for owner in owners.tolist()])[place]

    def _candidates(
        self, variant: Variant, people: People, titled: dict[Person, list[int]], relative: Array
    ) -> list[Person]:
        """Those for whom most titles, kinship and links speak."""
        support = defaultdict[Person, float](float, {person: len(uses) for person, uses in titled.items()})
        for index in np.append(relative, self._linked[variant.rows]).tolist():
            if index >= 0:
                support[self._people[index]] += 1
        for other, count in variant.links.items():
            if other in people.person_of:
                support[people.person_of[other]] += count
        return sorted(support, key=lambda person: (-support[person], person.index))[:_MOST_CANDIDATES]

    def _unnamed_speakers(self, rows: Rows) -> Iterator[Array]:
        """The rows of each person among these descriptions who speaks."""
        roles = self._roles
        # After a chapter of silence, "the landlord" is another man, unlike "the King". "A sailor" is always new.
        rows = rows[np.argsort(self._owner[rows], kind="stable")]
        is_other = (np.diff(roles.node[rows]) > CHAPTER) & ~roles.dialogue.printed.is_title[roles.node[rows[1:]]]
        is_other |= (np.diff(self._owner[rows]) > 0) | roles.is_indefinite[rows[1:]]
        for run in np.split(rows, np.flatnonzero(is_other) + 1):
            if (roles.is_tag[run] & (roles.in_story[run] | roles.is_indefinite[run])).any():
                yield run

    def _signs(self, variant: Variant, person: Person, titled: list[int], relative: Array) -> dict[str, Array | float]:
        roles, names = self._roles, person.rows
        nodes, linked = roles.node[variant.rows], self._led.to(variant.rows, person.index)
        is_rank = roles.batch.flag("rank")[nodes[0]]

        def narrated_near(rows: Rows | list[int], reach: int) -> Array:
            return count_near(roles.node[rows][~roles.is_quoted[rows]], nodes, reach)

        def mean_near(values: Array) -> Array:
            low, high = np.searchsorted(nodes, [nodes - CHAPTER, nodes + CHAPTER])
            total = np.append(0, np.cumsum(values))
            return (total[high] - total[low]) / (high - low)

        return compared(variant, person, roles) | {
            "this one is linked": linked,
            "linked in one chain": np.isin(roles.chain[variant.rows], roles.chain[names]),
            "others nearby are linked": mean_near(linked),
            "bears the title": len(titled) > 0,
            "bears the title nearby": np.log1p(narrated_near(titled, CHAPTER)),
            "is that relative": relative == person.index,
            "is that relative nearby": np.sqrt(mean_near(relative == person.index)),
            "is its owner": self._owner[variant.rows] == person.index,
            "on this page": narrated_near(names, PAGE) > 0,
            "in this chapter": narrated_near(names, CHAPTER) > 0,
            "speaks": roles.is_tag[names].any(),
            "has no name": not roles.is_named[names].any(),
            "bears another title": not titled and is_rank and any(name.title for name in person.variants),
            "has an owner": self._has_owner[variant.rows],
            "named later": np.sqrt((nodes < roles.node[names[0]]).mean()),
        }

    def _relative(self, variant: Variant, owner: int, people: People) -> int:
        """Who bears the owner's surname with the title that the language module gives such a relative."""
        title = self._roles.batch.column("relative_title").at(self._roles.node[variant.rows[0]])
        names = self._people[owner].variants if owner >= 0 and title != UNKNOWN else []
        for name in sorted(names, key=lambda name: (len(name.words) == 1, -len(name.rows))):
            for person in people.by_word.get(name.words[-1], ()):
                bears_it = any(v.honorific == title and v.words == name.words[-1:] for v in person.variants)
                if bears_it and person.index != owner:
                    return person.index
        return NOWHERE
