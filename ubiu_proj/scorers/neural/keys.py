"""The learned space that the memory searches. A pair's key is its scores, then what its two mentions mean."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.configuration.settings import Scoring
from ubiu_proj.features.meaning import unit, word_vectors
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.neural.network import Arithmetic, Networks, Weights
from ubiu_proj.scorers.neural.readers import PairReader

_DIRECTIONS = 22
_AT_ONCE = 2048
#: Keys are bytes, so that distances are whole numbers and the same on every machine. These scale each part.
_ANAPHOR, _ANTECEDENT, _ENTITY_SCORE, _PAIR_SCORE = 28, 20, 250, 60


def _meanings(pairs: Pairs, reader: PairReader, weights: Weights, rows: Array) -> Array:
    """The encoder's vector for a mention's head, beside what the pair network has learned to make of the mention."""
    head = word_vectors(pairs.mentions.batch)[pairs.mentions.head[rows]]
    return np.concatenate([unit(head), unit(reader.mentions(weights, rows, Arithmetic()))], 1)


def fit_key_space(pairs: Pairs, networks: Networks, weights: Weights, settings: Scoring) -> None:
    """The principal directions among the mentions that get a vote."""
    voted = np.unique(np.concatenate([pairs.antecedent, pairs.anaphor]))
    reader = PairReader(pairs[:0], networks, settings, False)
    sample = _meanings(pairs, reader, weights, voted[:: len(voted) // 20_000 + 1])
    networks.key_centre = sample.sum(0) / max(1, len(sample))
    sample -= networks.key_centre
    networks.key_directions = np.linalg.eigh(sample.T @ sample)[1][:, : -_DIRECTIONS - 1 : -1].astype(np.float32)


def set_keys(pairs: Pairs, networks: Networks, weights: Weights, settings: Scoring) -> None:
    reader = PairReader(pairs[:0], networks, settings, False)
    voted = np.unique(np.concatenate([pairs.antecedent, pairs.anaphor]))
    points = np.zeros((len(pairs.mentions), networks.key_directions.shape[1]), np.float32)
    for start in range(0, len(voted), _AT_ONCE):
        rows = voted[start : start + _AT_ONCE]
        points[rows] = unit((_meanings(pairs, reader, weights, rows) - networks.key_centre) @ networks.key_directions)
    entity, pair = (np.asarray(pairs.learned[name])[:, None] / 100 - 0.5 for name in ("helper_score", "pair_score"))
    # The entity's score stands three times, since one byte could not hold its weight.
    parts = [
        *[_ENTITY_SCORE * entity] * 3,
        _PAIR_SCORE * pair,
        _ANAPHOR * points[pairs.anaphor],
        _ANTECEDENT * points[pairs.antecedent],
    ]
    pairs.key = np.round(np.concatenate(parts, 1)).astype(np.int8)
