"""The native engine: TiMBL's IB1, with the same answers."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Rows, Symbols, distinct_rows
from ubiu_proj.base.progress import progress
from ubiu_proj.base.threads import thread_count
from ubiu_proj.configuration.learner import Options
from ubiu_proj.memory.counting import nearest_by_counting, suits_counting
from ubiu_proj.memory.index import build_layout
from ubiu_proj.memory.instances import Instances, Neighbours, Verdicts
from ubiu_proj.memory.postings import Postings, build_postings, divide_search, has_heavy_tail
from ubiu_proj.memory.search import level_terms, search, search_listed, search_with_tails, workspace
from ubiu_proj.memory.space import build_axes, locate_queries
from ubiu_proj.memory.voting import Neighbourhoods, vote, vote_weights
from ubiu_proj.memory.weights import EPSILON

_CHUNK = 4096
_CELLS_AT_ONCE = 1 << 21


class NativeEngine:
    def __init__(self, memory: Instances, options: Options) -> None:
        self.memory, self.options = memory.compact(), options
        self.axes = build_axes(self.memory, options)
        self._layout = build_layout(self.memory, self.axes)
        self._frequency = np.bincount(self.memory.labels.codes)

    def classify(self, columns: Sequence[Symbols]) -> Verdicts:
        return self.classify_with(columns, [(self.options.k, self.options.voting)])[0]

    def classify_with(self, columns: Sequence[Symbols], rules: Sequence[tuple[int, str]]) -> list[Verdicts]:
        """Verdicts for each (k, voting), all from one search."""
        ks = [k for k, _ in rules]
        step = max(1, _CELLS_AT_ONCE // ((max(ks) + 1) * len(self._frequency)))
        parts: list[list[tuple[Array, ...]]] = [[] for _ in rules]
        for start in range(0, max(1, len(columns[0])), step):
            near, which = self._search([column[start : start + step] for column in columns], ks)
            for found, (k, voting) in zip(parts, rules, strict=True):
                labels, votes, _ = vote(near, k, voting, self._frequency)
                found.append((labels[which], votes.take(which, 0), near.distances[which, 0]))
        verdicts = []
        for found in parts:
            labels, votes, nearest = map(np.concatenate, zip(*found, strict=True))
            verdicts.append(Verdicts(Symbols(labels, self.memory.labels.names), votes, nearest))
        return verdicts

    def _search(self, columns: Sequence[Symbols], ks: Sequence[int]) -> tuple[Neighbourhoods, Rows]:
        """The distinct queries' neighbourhoods, which serve each of these k; and which of them is each query's."""
        layout, size = self._layout, len(columns[0])
        located, space = locate_queries(layout.levels, columns, len(self._frequency))
        identical = self._identical(columns) if 1 in ks else None
        which, rows = distinct_rows([*located + 1, *(() if identical is None else identical.T)], size)
        queries = np.ascontiguousarray(located.take(rows, 1).T)
        k = max(ks) + 1
        distances = np.full((len(queries), k), np.inf)
        counts = np.zeros((*distances.shape, len(self._frequency)), np.int32)
        is_counting = suits_counting(layout, max(ks))
        postings = self._postings if is_counting or has_heavy_tail(layout) else None

        def run(part: slice) -> None:
            asked, results = queries[part], (distances[part], counts[part])
            if postings and is_counting:
                distances[part], counts[part] = nearest_by_counting(layout, postings, asked, k)
            elif layout.tails:
                work, (lists, rest) = workspace(layout, space, k), divide_search(layout, postings, asked, k)
                for listed in lists:
                    search_listed(layout.index, layout.tails, work, asked, listed, *results)
                search_with_tails(layout.index, layout.tails, work, asked, rest, *results)
            else:
                search(layout.index, workspace(layout, space, k), asked, *results)

        parts = [slice(start, start + _CHUNK) for start in range(0, len(queries), _CHUNK)]
        with ThreadPoolExecutor(thread_count()) as pool:
            list(progress(pool.map(run, parts), "searching the memory", len(parts)))
        return Neighbourhoods(distances, counts, None if identical is None else identical[rows]), which

    def voters(self, columns: Sequence[Symbols]) -> Neighbours:
        """The examples behind the verdict on a single query."""
        near, voting = self._search(columns, [self.options.k])[0], self.options.voting
        _, _, (used,) = vote(near, self.options.k, voting, self._frequency)
        distances, weights = self._distances_from(columns), vote_weights(near.distances[:, :used], voting)[0]
        place = np.searchsorted(near.distances[0, :used], distances - EPSILON / 2)
        votes = place < used
        if near.identical is not None and near.identical.any():
            # An identical example hides the others at its distance.
            votes &= (place > 0) | (self._stored_hashes == self._query_hashes(columns))
            weights = np.ones(1) if used == 1 else weights
        rows = np.flatnonzero(votes)
        rows = rows[np.argsort(distances[rows], kind="stable")]
        return Neighbours(rows, distances[rows], weights[place[rows]])

    def _distances_from(self, columns: Sequence[Symbols]) -> Array:
        """Of all stored examples from a single query, summed in TiMBL's order."""
        located, space = locate_queries(self._layout.levels, columns, len(self._frequency))
        terms = np.zeros(self._stored_points.shape)
        level_terms(workspace(self._layout, space, 1), located[:, 0].copy(), self._stored_points, terms)
        return sum((terms[:, level] for level in self._layout.sum_order), np.zeros(len(terms)))

    @cached_property
    def _postings(self) -> Postings:
        return build_postings(self._layout)

    @cached_property
    def _stored_points(self) -> Array:
        points = [axis.point_of_value[self.memory.columns[axis.feature].codes] for axis in self._layout.levels]
        return np.ascontiguousarray(np.array(points, np.int32).reshape(-1, len(self.memory)).T)

    def _hashes(self, values: Sequence[Array]) -> Array:
        factors = np.random.default_rng(0).integers(1 << 63, size=len(values), dtype=np.uint64) * 2 + 1
        return np.sum([column.astype(np.uint64) * factor for column, factor in zip(values, factors, strict=True)], 0)

    def _query_hashes(self, columns: Sequence[Symbols]) -> Array:
        return self._hashes([axis.values(columns[axis.feature]) for axis in self.axes])

    @cached_property
    def _stored_hashes(self) -> Array:
        return self._hashes([self.memory.columns[axis.feature].codes for axis in self.axes])

    @cached_property
    def _vector_counts(self) -> tuple[Array, Array]:
        hashes, vector = np.unique(self._stored_hashes, return_inverse=True)
        classes = len(self._frequency)
        counts = np.bincount(vector * classes + self.memory.labels.codes, minlength=len(hashes) * classes)
        return hashes, counts.reshape(-1, classes)

    def _identical(self, columns: Sequence[Symbols]) -> Array:
        (stored, counts), hashes = self._vector_counts, self._query_hashes(columns)
        place = np.minimum(np.searchsorted(stored, hashes), len(stored) - 1)
        return counts[place] * (stored[place] == hashes)[:, None]
