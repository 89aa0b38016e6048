"""The memory that compares meanings: an exact search among the pairs' keys, by Faiss."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.threads import thread_count
from ubiu_proj.configuration.settings import Learner
from ubiu_proj.memory.instances import Instances, Verdicts
from ubiu_proj.memory.interface import COREFERENT, Neighbours, instance_columns, pair_labels
from ubiu_proj.memory.voting import vote_weights
from ubiu_proj.mentions.tables import Pairs

#: The length of a key's step that counts as a distance of 1.
_UNIT = 100
#: All of a book's neighbours at once would fill half a gigabyte.
_AT_ONCE = 16_384


class VectorMemory:
    """Examples are searched apart by the value of their first feature, if enough of them share the query's."""

    def __init__(self, memory: Instances, keys: Array, learner: Learner) -> None:
        self._kinds, self._keys, self._learner = memory.columns[0], keys, learner
        self._coreferent = memory.labels.equals(COREFERENT)
        self._indexes: dict[str, tuple[Array, Any]] = {}

    def vote(self, pairs: Pairs) -> Verdicts:
        return self.vote_with(pairs, [(self._learner.k, self._learner.voting)])[0]

    def vote_with(self, pairs: Pairs, rules: Sequence[tuple[int, str]]) -> list[Verdicts]:
        """Verdicts for each (k, voting), all from one search."""
        votes, nearest = np.zeros((len(rules), len(pairs), 2)), np.zeros(len(pairs))
        for part in (slice(start, start + _AT_ONCE) for start in range(0, len(pairs), _AT_ONCE)):
            rows, distances = self._search(pairs[part], max(k for k, _ in rules))
            nearest[part] = distances[:, 0]
            for own, (k, voting) in zip(votes, rules, strict=True):
                weights = vote_weights(distances[:, :k], voting)
                yes = (weights * self._coreferent[rows[:, :k]]).sum(1)
                own[part] = np.stack([weights.sum(1) - yes, yes], 1)
        return [Verdicts(pair_labels(own[:, 1] > own[:, 0]), own, nearest) for own in votes]

    def neighbours(self, pairs: Pairs) -> list[Neighbours]:
        rows, distances = self._search(pairs, self._learner.k)
        return list(map(Neighbours, rows, distances, vote_weights(distances, self._learner.voting)))

    def _search(self, pairs: Pairs, k: int) -> tuple[Array, Array]:
        import faiss

        faiss.omp_set_num_threads(thread_count())
        k, kinds = min(k, len(self._keys)), instance_columns(pairs, self._learner, first=1)[0]
        rows, distances = np.zeros((len(pairs), k), np.int64), np.zeros((len(pairs), k))
        for code in np.unique(kinds.codes).tolist() if pairs.key is not None else ():
            stored, index = self._index(kinds.names[code], k)
            asked = np.flatnonzero(kinds.codes == code)
            squared, found = index.search(self._points(np.asarray(pairs.key)[asked]), k)
            rows[asked], distances[asked] = stored[found], np.sqrt(np.maximum(squared, 0)) / _UNIT
        return rows, distances

    def _index(self, kind: str, k: int) -> tuple[Array, Any]:
        import faiss

        stored = np.flatnonzero(self._kinds.equals(kind))
        if len(stored) < 4 * k:
            kind, stored = "", np.arange(len(self._keys))
        if kind not in self._indexes:
            index = faiss.IndexFlatL2(self._keys.shape[1])
            index.add(self._points(self._keys[stored]))
            self._indexes[kind] = stored, index
        return self._indexes[kind]

    def _points(self, keys: Array) -> Array:
        """Under the cosine, keys are put on a sphere. Whole numbers keep every sum exact, however it is ordered."""
        points = keys.astype(np.float32)
        if self._learner.metric == "cosine":
            points = np.round(points * (2 * _UNIT / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1)))
        return points
