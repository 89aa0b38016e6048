"""Whom a standing description means, such as "the doctor" or "her father"."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.aliases import CHAPTER, PAGE, People, Person, Variant, abbreviates, compared, count_near
from ubiu_proj.discourse.relinking import looked_up
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.text.words import NOWHERE, UNKNOWN

_MOST_CANDIDATES = 8


class Descriptions:
    """The descriptions in the narration that some tag uses, that are ranks, or that mean close relatives."""

    def __init__(self, roles: Roles, linked: Array, people: Sequence[Person], weights: Weights) -> None:
        """`linked` has, by head, the index among `people` to which the model's links lead."""
        self._roles, self._linked, self._people, self._weights = roles, linked, people, weights
        batch, flag, node = roles.batch, roles.batch.flag, roles.node
        owner = roles.row_of(batch.first_child(flag("possessive"))[node])
        is_mine = looked_up(roles.says_i, owner) > 0
        self._owner = np.where(is_mine, NOWHERE, looked_up(linked, owner))
        is_definite = flag("article")[roles.first] | (owner >= 0)
        rows = np.flatnonzero(roles.is_noun & roles.is_whole & roles.is_single & ~roles.is_quoted & is_definite)
        is_standing = roles.is_tag | (flag("rank") | ~batch.column("relative_title").equals(UNKNOWN))[node]
        word, grouped = batch.column("word"), defaultdict(list)
        for row in rows[np.isin(word.codes[node[rows]], word.codes[node[rows[is_standing[rows]]]])].tolist():
            determiner = max(roles.first[row], node[owner[row]] if 0 <= owner[row] < row else 0)
            words = tuple(map(word.at, range(min(determiner + 1, node[row]), node[row] + 1)))
            grouped[roles.heads.document[row], words, owner[row] >= 0, is_mine[row]].append(row)
        self.variants = [
            Variant("", words, np.array(rows), sex=roles.sex[rows].sum())
            for (_, words, *_), rows in grouped.items()
            if is_standing[rows].any()
        ]

    def meant(self, variant: Variant, people: People) -> Iterator[tuple[Person, Array]]:
        """Each person with the rows that mean them. One who often speaks and is nobody else is a new person."""
        roles, rows = self._roles, variant.rows
        if person := people.given(variant):
            person.variants.append(variant)
            yield person, rows
            return
        titled, is_rank = defaultdict[Person, list[int]](list), roles.batch.flag("rank")[roles.node[rows[0]]]
        for title in (title for title in people.by_title if is_rank and abbreviates(title, variant.words[-1])):
            for name in people.by_title[title]:
                titled[people.person_of[name]] += name.rows.tolist()
        owners, place = np.unique(self._owner[rows], return_inverse=True)
        relative = np.array([self._relative(variant, owner, people) for owner in owners.tolist()])[place]
        support = Counter({person: len(uses) for person, uses in titled.items()})
        support.update(self._people[index] for index in np.append(relative, self._linked[rows]).tolist() if index >= 0)
        support.update(
            {people.person_of[name]: count for name, count in variant.links.items() if name in people.person_of}
        )
        if candidates := [person for person, _ in support.most_common(_MOST_CANDIDATES)]:
            signs = [self._signs(variant, person, sorted(titled[person]), relative) for person in candidates]
            evidence = {name: np.stack([sign[name] + np.zeros(len(rows)) for sign in signs], 1) for name in signs[0]}
            about = roles.node[rows], [roles.node[person.rows] for person in candidates]
            odds = self._weights.score("description", evidence, about)
            chosen = np.where(odds.max(1) > 0, odds.argmax(1), NOWHERE)
            yield from ((person, rows[chosen == number]) for number, person in enumerate(candidates))
            rows = rows[chosen < 0]
        rows = rows[~people.is_claimed(rows)]
        # After a chapter of silence, "the landlord" is another man, unlike "the King".
        rows = rows[np.argsort(self._owner[rows], kind="stable")]
        is_other = (np.diff(roles.node[rows]) > CHAPTER) & ~roles.dialogue.printed.is_title[roles.node[rows[1:]]]
        is_other |= np.diff(self._owner[rows]) > 0
        for run in np.split(rows, np.flatnonzero(is_other) + 1):
            if roles.is_tag[run].sum() > 1:
                yield Person([Variant("", variant.words, run, sex=variant.sex)]), run

    def _signs(self, variant: Variant, person: Person, titled: list[int], relative: Array) -> dict[str, Array | float]:
        roles, names = self._roles, person.rows
        nodes, is_linked = roles.node[variant.rows], self._linked[variant.rows] == person.index

        def narrated_near(rows: Array | list[int], reach: int) -> Array:
            return count_near(roles.node[rows][~roles.is_quoted[rows]], nodes, reach)

        def share_near(wanted: Array) -> Array:
            return count_near(nodes[wanted], nodes, CHAPTER) / count_near(nodes, nodes, CHAPTER)

        return compared(variant, person, roles) | {
            "this one is linked": is_linked,
            "others nearby are linked": share_near(is_linked),
            "bears the title": len(titled) > 0,
            "bears the title nearby": np.log1p(narrated_near(titled, CHAPTER)),
            "is that relative": relative == person.index,
            "is that relative nearby": np.sqrt(share_near(relative == person.index)),
            "is its owner": self._owner[variant.rows] == person.index,
            "on this page": narrated_near(names, PAGE) > 0,
            "in this chapter": narrated_near(names, CHAPTER) > 0,
            "speaks": roles.is_tag[names].any(),
        }

    def _relative(self, variant: Variant, owner: int, people: People) -> int:
        """Who bears the owner's surname with the title that the language module gives such a relative."""
        title = self._roles.batch.column("relative_title").at(self._roles.node[variant.rows[0]])
        names = self._people[owner].variants if owner >= 0 and title != UNKNOWN else []
        for name in sorted(names, key=lambda name: (len(name.words) == 1, -len(name.rows))):
            for person in people.by_word.get(name.words[-1], ()):
                if person.index != owner and any(
                    v.honorific == title and v.words == name.words[-1:] for v in person.variants
                ):
                    return person.index
        return NOWHERE
