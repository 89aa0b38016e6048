"""The coreference metrics, as counts that add up over documents.

Counts have the shape (documents, len(COUNTED), 4): recall's numerator and denominator, then precision's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows

COUNTED = ("muc", "bcub", "ceafe", "ceafm", "lea", "mentions", "links", "non_links")
REPORTED = ("muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions")
_RESOLUTION = 2.0**30


@dataclass
class Side:
    """The key's or the response's entities over all documents."""

    size: Array
    document: Array
    #: For each pair of matched mentions, this side's entity.
    matched: Array
    #: For each such pair, False if this side lists the span again in a later entity, which then takes it.
    final: Array


def _overlaps(one: Side, other: Side, pairs: Array | slice) -> tuple[Array, Array, Array]:
    """Each two entities that share mentions, and how many."""
    width = max(1, len(other.size))
    cells, shared = np.unique(one.matched[pairs] * width + other.matched[pairs], return_counts=True)
    return cells // width, cells % width, shared


def _links(sizes: Array) -> Array:
    return sizes * (sizes - 1) / 2


def count(key: Side, response: Side, documents: int) -> Array:
    def total(side: Side, values: Array, entities: Array | slice = slice(None)) -> Array:
        """By document, for values that belong to these entities."""
        return np.bincount(side.document[entities], values, documents)

    # These numerators serve recall and precision alike.
    in_key, in_response, shared = _overlaps(key, response, slice(None))
    dice = 2 * shared / (key.size[in_key] + response.size[in_response])
    ceafe, ceafm = (total(key, score * _best_matching(in_key, in_response, score), in_key) for score in (dice, shared))
    once = key.final & response.final
    in_key, _, shared = _overlaps(key, response, once)
    common, common_links = total(key, shared, in_key), total(key, _links(shared), in_key)
    common_non_links = _links(common) + common_links
    for side in (key, response):
        common_non_links -= total(side, _links(np.bincount(side.matched[once], minlength=len(side.size))))

    def recall(one: Side, other: Side) -> Array:
        """(metrics, 2, documents): the numerators and denominators. With the sides swapped, it is precision."""
        ours, theirs, shared = _overlaps(one, other, other.final)
        size = one.size[ours]
        both_singletons = (size == 1) & (other.size[theirs] == 1)
        mentions, entities, links = (total(one, n) for n in (one.size, np.ones(len(one.size)), _links(one.size)))
        fractions = {
            "muc": (total(one, shared - 1, ours), mentions - entities),
            "bcub": (total(one, shared**2 / size, ours), mentions),
            "ceafe": (ceafe, entities),
            "ceafm": (ceafm, mentions),
            "lea": (total(one, size * _links(shared) / np.maximum(1, _links(size)) + both_singletons, ours), mentions),
            "mentions": (common, mentions),
            "links": (common_links, links),
            "non_links": (common_non_links, _links(mentions) - links),
        }
        return np.array([fractions[name] for name in COUNTED], float)

    return np.concatenate([recall(key, response), recall(response, key)], 1).transpose(2, 0, 1)


def _best_matching(rows: Rows, columns: Array, scores: Array) -> Mask:
    """Which cells make up the one-to-one matching with the highest total score."""
    chosen = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    if chosen.all():  # importing SciPy takes longer than most scoring does
        return chosen
    from scipy import sparse
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver matches every row, so each gets a spare column. It takes no score of zero, so all are raised by one.
    rows, columns = (np.unique(side[~chosen], return_inverse=True)[1] for side in (rows, columns))
    # Whole numbers keep its sums exact; with fractions it may never end.
    weights = sparse.csr_array((1 + np.round(scores[~chosen] * _RESOLUTION), (rows, columns)))
    graph = sparse.hstack([weights, sparse.eye_array(weights.shape[0])], format="csr")
    graph.indices, graph.indptr = graph.indices.astype(np.int32), graph.indptr.astype(np.int32)
    _, partner = min_weight_full_bipartite_matching(graph, maximize=True)
    chosen[~chosen] = partner[rows] == columns
    return chosen


def _recall_precision_f1(counts: Array) -> Array:
    recall = counts[..., 0] / np.maximum(counts[..., 1], 1e-300)
    precision = counts[..., 2] / np.maximum(counts[..., 3], 1e-300)
    return 100 * np.stack([recall, precision, 2 * recall * precision / np.maximum(recall + precision, 1e-300)], -1)


def conll_f1(summed: Array) -> Array:
    """The CoNLL score of counts that were summed over documents. Leading axes are kept."""
    return _recall_precision_f1(summed[..., :3, :])[..., 2].mean(-1)


def summarise(counts: Array) -> dict[str, Any]:
    """Recall, precision and F1 of each metric, and the CoNLL score, in percent."""
    summed = counts.sum(0)
    scores = dict(zip(COUNTED, _recall_precision_f1(summed), strict=True))
    halves = [scores[name] for name in ("links", "non_links") if summed[COUNTED.index(name), [1, 3]].any()]
    scores["blanc"] = np.mean(halves, 0) if halves else np.zeros(3)
    result: dict[str, Any] = {
        name: dict(zip(("recall", "precision", "f1"), scores[name].tolist(), strict=True)) for name in REPORTED
    }
    result["conll"] = float(conll_f1(summed))
    return result
