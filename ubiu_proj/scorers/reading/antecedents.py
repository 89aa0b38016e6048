"""Each mention's candidate antecedents, their scores, and the entities that those scores alone would give."""

from collections import defaultdict

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities, Rows
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.reader.network import KEPT, NEVER, Network, Places, pair_features

#: How many mentions back the network looks, so that time is linear in a book's length.
REACH = 1024
#: A candidate is dropped whose coarse score is so far below the best one, or below having none.
_HOPELESS = 9.0
_ANAPHORS_AT_ONCE, _MENTIONS_AT_ONCE, _PAIRS_AT_ONCE = 128, 4096, 2048
#: A mention joins the draft entity that has this much of its probability. Smaller shares are not counted.
_DRAFT_THRESHOLD, _NEGLIGIBLE = 0.4, 0.005


def best_cells(coarse: Array) -> tuple[Array, Array]:
    """The rows and columns of each row's best few scores."""
    floor = coarse.max(1, initial=0) - _HOPELESS
    if coarse.shape[1] > KEPT:
        floor = np.maximum(floor, np.partition(coarse, -KEPT, 1)[:, -KEPT])
    return np.nonzero(coarse >= floor[:, None])  # type: ignore[return-value]


def likely_pairs(network: Network, vectors: Array, places: Places, rows: range) -> tuple[Array, Array]:
    """The anaphors and antecedents among the `rows` of one document."""
    found = [np.zeros((2, 0), np.int64)]
    for start in rows[::_MENTIONS_AT_ONCE]:
        base, end = max(rows.start, start - REACH), min(rows.stop, start + _MENTIONS_AT_ONCE)
        asking, asked, slopes = network.coarse_sides(vectors[base:end].astype(np.float32))
        for first in range(start, end, _ANAPHORS_AT_ONCE):
            last, earliest = min(end, first + _ANAPHORS_AT_ONCE), max(base, first - REACH)
            later, earlier = np.arange(first, last, dtype=np.int32)[:, None], np.arange(earliest, last, dtype=np.int32)
            affinity = asking[first - base : last - base] @ asked[earliest - base : last - base].T
            coarse = network.coarse(affinity, slopes[later - base], places, later, earlier)
            # A zero that follows its parent would meet the parent's own mention, which training never showed.
            coarse[(earlier >= later) | (places.word[earlier] == places.word[later])] = NEVER
            found.append(np.add(best_cells(coarse), [[first], [earliest]]))
    anaphor, antecedent = np.concatenate(found, 1)
    return anaphor, antecedent


def pair_scores(network: Network, vectors: Array, places: Places, later: Rows, earlier: Rows) -> Array:
    """The log-weights of one document's pairs, where having no antecedent has 0."""
    scores = np.zeros(len(later), np.float32)
    for start in range(0, len(later), _PAIRS_AT_ONCE):
        rows = slice(start, start + _PAIRS_AT_ONCE)
        involved, (anaphor, antecedent) = np.unique([later[rows], earlier[rows]], return_inverse=True)
        mentions = vectors[involved].astype(np.float32)
        asking, asked, slopes = network.coarse_sides(mentions)
        affinity = np.einsum("ij,ij->i", asking[anaphor], asked[antecedent])
        scores[rows] = network.coarse(affinity, slopes[anaphor], places, later[rows], earlier[rows])
        scores[rows] += network.fine(mentions, anaphor, antecedent, pair_features(places, later[rows], earlier[rows]))
    return scores


def draft_entities(pairs: Pairs, probability: Probabilities) -> Array:
    """By mention. From left to right, each joins the entity that holds most of its candidates' probability."""
    entity = list(range(len(pairs.mentions)))
    counted = pairs[np.flatnonzero(probability > _NEGLIGIBLE)]
    shares: dict[int, list[tuple[int, float]]] = defaultdict(list)
    chances = probability[probability > _NEGLIGIBLE].tolist()
    for anaphor, antecedent, chance in zip(counted.anaphor.tolist(), counted.antecedent.tolist(), chances, strict=True):
        shares[anaphor].append((antecedent, chance))
    for anaphor, candidates in shares.items():
        totals: dict[int, float] = defaultdict(float)
        for antecedent, chance in candidates:
            totals[entity[antecedent]] += chance
        winner = max(totals, key=totals.__getitem__)
        if totals[winner] > _DRAFT_THRESHOLD:
            entity[anaphor] = winner
    return np.array(entity, np.int64)
