"""Whom "her father" and "his wife" mean, where a family shares its name."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.aliases import Person
from ubiu_proj.discourse.relinking import inherited, nearest
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

_HUSBAND, _WIFE = frozenset(("mr", "lord")), frozenset(("mrs", "lady"))
#: For each value of the tag `kin`: the honorifics of that relative, and whether the owner is married to them.
_RELATIVES = {"father": (_HUSBAND, False), "mother": (_WIFE, False), "husband": (_HUSBAND, True), "wife": (_WIFE, True)}
#: In words: how far "their father" looks for a father who is known.
_REACH = 6000


def find_relatives(entities: Entities, named: Array, people: Sequence[Person], is_narrated: Array) -> Array:
    """By head: the index of the person whom it means, or NOWHERE. `named` has that index for names."""
    heads, batch = entities.heads, entities.heads.batch
    kin, owner = batch.column("kin")[heads.head], batch.first_child(batch.flag("possessive"))[heads.head]
    is_open = kin.test(_RELATIVES.__contains__) & (owner >= 0) & is_narrated & (named < 0) & ~heads.coordinated
    is_open &= ~batch.column("number").equals("Pl")[heads.head] & ~batch.flag("speaker_word")[owner]
    found, rows = np.full(len(heads), NOWHERE), np.flatnonzero(is_open)
    if not len(rows):
        return found
    surnames = [_surname(person) for person in people]
    parents: dict[tuple[int, str, bool], int] = {}
    for index, person in sorted(enumerate(people), key=lambda pair: pair[1].size):
        for honorifics in (_HUSBAND, _WIFE):
            if surnames[index] and person.honorifics() & honorifics:
                parents[int(heads.document[person.variants[0].rows[0]]), surnames[index], honorifics == _WIFE] = index
    owners = np.append(inherited(entities.antecedent, named), NOWHERE)[heads.at(owner[rows])]
    for row, index in zip(rows.tolist(), owners.tolist(), strict=True):
        if index >= 0 and surnames[index]:
            is_open[row] = False
            honorifics, is_spouse = _RELATIVES[kin.at(row)]
            own = people[index].honorifics() & (_HUSBAND | _WIFE)
            if bool(own) == is_spouse and not own & honorifics:
                found[row] = parents.get((int(heads.document[row]), surnames[index], honorifics == _WIFE), NOWHERE)
    source = nearest(heads.document * len(kin.names) + kin.codes, found >= 0)
    return np.where(is_open & (source >= 0) & (heads.head - heads.head[source] < _REACH), found[source], found)


def _surname(person: Person) -> str:
    names = Counter[str]()
    for variant in person.variants:
        if len(variant.words) > 1 or variant.honorific in ("mr", "mrs", "miss", "lady"):
            names[variant.words[-1]] += len(variant.rows) * (10 if len(variant.words) > 1 else 1)
    return max(names, key=names.__getitem__, default="")
