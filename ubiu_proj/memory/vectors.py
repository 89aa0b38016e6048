"""The memory that compares meanings: an exact search among the pairs' keys, by a matrix product."""

import numpy as np

from ubiu_proj.base.columns import Array, rank_in_run
from ubiu_proj.configuration.settings import Learner
from ubiu_proj.memory.instances import Instances, Verdicts
from ubiu_proj.memory.interface import COREFERENT, Neighbours, instance_columns, pair_labels
from ubiu_proj.memory.voting import vote_weights
from ubiu_proj.mentions.tables import Pairs

#: The length of a key's step that counts as a distance of 1.
_UNIT = 100
#: All of a book's neighbours at once would fill half a gigabyte.
_AT_ONCE = 4096
#: So many distances are computed at a time, which then stay in the processor's cache.
_DISTANCES_AT_ONCE = 1 << 20
#: A kind of example is searched alone if there are so many times k of them.
_ENOUGH = 4


class VectorMemory:
    """Examples are searched apart by the value of their first feature, if enough of them share the query's."""

    def __init__(self, memory: Instances, keys: Array, learner: Learner) -> None:
        self._kinds, self._keys, self._learner = memory.columns[0], keys, learner
        self._k = min(learner.k, max(1, round(learner.k_share * len(keys))))
        self._coreferent = memory.labels.equals(COREFERENT)
        self._indexes: dict[str, tuple[Array, Array]] = {}

    def vote(self, pairs: Pairs) -> Verdicts:
        tally, nearest = np.zeros((len(pairs), 2)), np.zeros(len(pairs))
        for part in (slice(start, start + _AT_ONCE) for start in range(0, len(pairs), _AT_ONCE)):
            rows, distances = self._search(pairs[part])
            weights = vote_weights(distances, self._learner.voting)
            yes = (weights * self._coreferent[rows]).sum(1)
            tally[part], nearest[part] = np.stack([weights.sum(1) - yes, yes], 1), distances.min(1)
        return Verdicts(pair_labels(tally[:, 1] > tally[:, 0]), tally, nearest)

    def neighbours(self, pairs: Pairs) -> list[Neighbours]:
        rows, distances = self._search(pairs)
        order = np.argsort(distances, 1, kind="stable")
        rows, distances = np.take_along_axis(rows, order, 1), np.take_along_axis(distances, order, 1)
        return list(map(Neighbours, rows, distances, vote_weights(distances, self._learner.voting)))

    def _search(self, pairs: Pairs) -> tuple[Array, Array]:
        k, kinds = self._k, instance_columns(pairs, self._learner, first=1)[0]
        rows, distances = np.zeros((len(pairs), k), np.int64), np.zeros((len(pairs), k))
        for code in np.unique(kinds.codes).tolist() if pairs.key is not None else ():
            stored, table = self._index(kinds.names[code])
            asked, step = np.flatnonzero(kinds.codes == code), max(1, _DISTANCES_AT_ONCE // len(stored))
            for part in np.split(asked, range(step, len(asked), step)):
                found, squared = _nearest(self._points(np.asarray(pairs.key)[part]), table, k)
                rows[part], distances[part] = stored[found], np.sqrt(squared) / _UNIT
        return rows, distances

    def _index(self, kind: str) -> tuple[Array, Array]:
        """The examples to search, and the table that `_nearest` takes."""
        stored = np.flatnonzero(self._kinds.equals(kind))
        if len(stored) < _ENOUGH * self._k:
            kind, stored = "", np.arange(len(self._keys))
        if kind not in self._indexes:
            points = self._points(self._keys[stored])
            self._indexes[kind] = stored, np.vstack([-2 * points.T, (points**2).sum(1)])
        return self._indexes[kind]

    def _points(self, keys: Array) -> Array:
        """Under the cosine, keys are put on a sphere. Whole numbers keep every sum exact, however it is ordered."""
        points = keys.astype(np.float32)
        if self._learner.metric == "cosine":
            points = np.round(points * (2 * _UNIT / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1)))
        return points


def _nearest(queries: Array, table: Array, k: int) -> tuple[Array, Array]:
    """For each query, its k nearest examples and their squared distances. Of equals, the earlier are taken.

    They stay in the order in which they are stored, since sorting hundreds would cost more than finding them.

    `table` is (dimensions + 1, examples): the keys times -2, and below them their squared lengths.
    """
    partial = np.pad(queries, ((0, 0), (0, 1)), constant_values=1) @ table
    furthest = np.partition(partial, k - 1, 1)[:, k - 1 : k]
    near = np.flatnonzero(partial <= furthest)
    values, query = partial.ravel()[near], near // table.shape[1]
    ties = np.flatnonzero(values == furthest[query, 0])
    surplus = np.bincount(query) - k
    from_last = rank_in_run(query[ties[::-1]])[::-1]
    chosen = np.delete(near, ties[from_last < surplus[query[ties]]]).reshape(-1, k)
    return chosen % table.shape[1], partial.ravel()[chosen] + (queries**2).sum(1, keepdims=True)
