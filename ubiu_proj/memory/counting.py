"""The nearest distances under unweighted overlap, by counting the whole memory.

There a distance is a number of differing features, so a handful of distances cover most of the memory and a search
can prune nothing. Instead all groups are tallied by distance, once for all queries that differ only in the tail. Each
query then corrects that tally by the few vectors that share a tail value with it.
"""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, row_keys, run_starts
from ubiu_proj.base.compiling import compiled
from ubiu_proj.memory.index import Layout
from ubiu_proj.memory.postings import Postings, look_up
from ubiu_proj.memory.space import OVERLAP

_MOST_LEVELS = 250
#: The k from which counting beats the descent.
_COUNTING_FROM = 3


def suits_counting(layout: Layout, k: int) -> bool:
    is_unweighted = all((axis.kind, axis.weight) == (OVERLAP, 1) for axis in layout.levels)
    return bool(layout.tails) and is_unweighted and len(layout.levels) <= _MOST_LEVELS and k >= _COUNTING_FROM


def nearest_by_counting(layout: Layout, postings: Postings, queries: Array, k: int) -> tuple[Array, Array]:
    """For sorted queries, the k nearest distances and their class counts."""
    points, classes = np.ascontiguousarray(layout.index.groups.T), layout.index.running.shape[1]
    cores = np.append(run_starts(row_keys(queries[:, :-2].T + 1, len(queries))), len(queries))
    by_distance = np.zeros((len(queries), max(k, len(points) + 3), classes), np.int32)
    _tally(points, postings, queries, cores, look_up(postings, queries), by_distance)
    is_absent = ~by_distance.any(2)
    nearest = np.argsort(is_absent, 1, kind="stable")[:, :k]
    distances = np.where(np.take_along_axis(is_absent, nearest, 1), np.inf, nearest)
    return distances, np.take_along_axis(by_distance, nearest[..., None], 1)


#: What a list's tally at a distance d adds at d, d + 1 and d + 2. A vector that has both values is in all four lists.
_SHIFTS = np.array([[1, -2, 1], [0, 1, -1], [0, 1, -1], [0, 0, 1]])


@compiled()
def _tally(points: Array, lists: Postings, queries: Array, cores: Array, wanted: Mask, out: Array) -> None:
    width, classes = len(points), out.shape[2]
    apart, tally = np.zeros(points.shape[1], np.uint8), np.zeros((width + 1, classes), np.int64)
    for core in range(len(cores) - 1):
        first, end = cores[core], cores[core + 1]
        apart[:] = 0
        for level in range(width):
            ours, theirs = queries[first, level], points[level]
            for group in range(len(apart)):
                apart[group] += theirs[group] != ours
        for kind in range(len(lists)):
            listed = lists[kind]
            for query in range(first, end):
                key = wanted[kind, query]
                if key < 0:
                    continue
                if query == first or key != wanted[kind, query - 1]:
                    tally[:] = 0
                    for label in range(classes):
                        for entry in range(listed.start[key], listed.start[key + 1]):
                            tally[apart[listed.groups[entry]], label] += listed.counts[entry, label]
                for shift in range(3):
                    for distance in range(width + 1):
                        for label in range(classes):
                            out[query, distance + shift, label] += _SHIFTS[kind, shift] * tally[distance, label]
