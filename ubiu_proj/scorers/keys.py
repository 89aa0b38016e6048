"""The space that a memory of vectors searches. A pair's key is its scores, then what its two mentions mean."""

from collections.abc import Callable

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.features.meaning import unit
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.reader.stored import KeySpace

#: A space has so many directions, and a key takes the first of them.
_DIRECTIONS, _IN_A_KEY = 64, 22
_AT_ONCE = 2048
#: Keys are bytes, so that distances are whole numbers and the same on every machine. These scale each part.
_ANAPHOR, _ANTECEDENT, _ENTITY_SCORE, _PAIR_SCORE = 28, 20, 250, 60
#: Examples come from several schemes. With more weight on meaning, the vote follows whichever has the most like ones.
_MEANING = 0.5


def fit_key_space(meanings: Array) -> KeySpace:
    """The principal directions of a (mentions, size) sample."""
    centre = meanings.sum(0) / max(1, len(meanings))
    directions = np.linalg.eigh((meanings - centre).T @ (meanings - centre))[1]
    return KeySpace(centre.astype(np.float32), directions[:, ::-1][:, :_DIRECTIONS].astype(np.float32), _MEANING)


def keys_of(pairs: Pairs, meanings: Callable[[Array], Array], space: KeySpace) -> Array:
    """(pairs, dimensions). `meanings` gives the vectors of some rows of the mentions."""
    voted = np.unique(np.concatenate([pairs.antecedent, pairs.anaphor]))
    directions = space.directions[:, :_IN_A_KEY]
    points = np.zeros((len(pairs.mentions), directions.shape[1]), np.float32)
    for start in range(0, len(voted), _AT_ONCE):
        rows = voted[start : start + _AT_ONCE]
        points[rows] = space.weight * unit((meanings(rows) - space.centre) @ directions)
    entity, pair = (np.asarray(pairs.learned[name])[:, None] / 100 - 0.5 for name in ("helper_score", "pair_score"))
    # The entity's score stands three times, since one byte could not hold its weight.
    parts = [
        *[_ENTITY_SCORE * entity] * 3,
        _PAIR_SCORE * pair,
        _ANAPHOR * points[pairs.anaphor],
        _ANTECEDENT * points[pairs.antecedent],
    ]
    return np.round(np.concatenate(parts, 1)).astype(np.int8)
