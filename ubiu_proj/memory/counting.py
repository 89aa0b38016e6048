"""The nearest distances under unweighted overlap, by counting the whole memory.

There a distance is a number of differing features, so a handful of distances cover most of the memory and a search
can prune nothing. Instead all groups are tallied by distance, once for all queries that differ only in the tail. Each
query then corrects that tally by the few vectors that share a tail value with it.
"""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, row_keys, run_starts
from ubiu_proj.base.compiling import compiled
from ubiu_proj.memory.index import Layout
from ubiu_proj.memory.space import OVERLAP, UNSEEN

_MOST_LEVELS = 250


class Lists(NamedTuple):
    """For each key, the groups with such vectors, and those vectors' class counts."""

    keys: Array
    start: Array
    groups: Array
    counts: Array


class Postings(NamedTuple):
    #: (levels of the trie, groups)
    points: Array
    #: By no tail value, by the first, by the second and by both.
    lists: tuple[Lists, ...]


def _keys(first: Array, second: Array) -> list[Array]:
    first, second = first.astype(np.int64), second.astype(np.int64)
    return [np.zeros_like(first), first, second, np.where(second == UNSEEN, UNSEEN, (first << 32) + second)]


def build_postings(layout: Layout) -> Postings | None:
    """None unless the metric is unweighted overlap and the memory has a tail."""
    tails, levels = layout.tails, layout.levels
    if not tails or len(levels) > _MOST_LEVELS or any((axis.kind, axis.weight) != (OVERLAP, 1) for axis in levels):
        return None
    group = np.repeat(np.arange(len(layout.index.groups), dtype=np.int32), np.diff(tails.group_start))
    counts = np.diff(layout.index.running, axis=0)
    lists = []
    for keys in _keys(tails.first, tails.second):
        order = np.argsort(keys, kind="stable")
        own, groups = keys[order], group[order]
        entries = np.flatnonzero(np.append(True, (own[1:] != own[:-1]) | (groups[1:] != groups[:-1])))
        starts = run_starts(own[entries])
        summed = np.add.reduceat(counts.take(order, 0), entries, dtype=np.int32)
        lists.append(Lists(own[entries[starts]], np.append(starts, len(entries)), groups[entries], summed))
    return Postings(np.ascontiguousarray(layout.index.groups.T), tuple(lists))


def nearest_by_counting(postings: Postings, queries: Array, k: int) -> tuple[Array, Array]:
    """For sorted queries, the k nearest distances and their class counts."""
    width, classes = len(postings.points), postings.lists[0].counts.shape[1]
    core = row_keys(queries[:, :width].T + 1, len(queries))
    keys = _keys(queries[:, width], queries[:, width + 1])
    by_distance = np.zeros((len(queries), max(k, width + 3), classes), np.int32)
    starts = run_starts(core)
    places = [
        np.minimum(np.searchsorted(own.keys, key), len(own.keys) - 1)
        for own, key in zip(postings.lists, keys, strict=True)
    ]
    wanted = np.stack(
        [np.where(own.keys[p] == key, p, -1) for own, p, key in zip(postings.lists, places, keys, strict=True)]
    )
    _tally(postings.points, postings.lists, queries, np.append(starts, len(queries)), wanted, by_distance)
    is_absent = ~by_distance.any(2)
    nearest = np.argsort(is_absent, 1, kind="stable")[:, :k]
    distances = np.where(np.take_along_axis(is_absent, nearest, 1), np.inf, nearest)
    return distances, np.take_along_axis(by_distance, nearest[..., None], 1)


#: What a list's tally at a distance d adds at d, d + 1 and d + 2. A vector that has both values is in all four lists.
_SHIFTS = np.array([[0, 0, 1], [0, 1, -1], [0, 1, -1], [1, -2, 1]])


@compiled()
def _tally(points: Array, lists: tuple[Lists, ...], queries: Array, cores: Array, wanted: Array, out: Array) -> None:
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
            own = lists[kind]
            for query in range(first, end):
                key = wanted[kind, query]
                if key < 0:
                    continue
                if query == first or key != wanted[kind, query - 1]:
                    tally[:] = 0
                    for label in range(classes):
                        for entry in range(own.start[key], own.start[key + 1]):
                            tally[apart[own.groups[entry]], label] += own.counts[entry, label]
                for shift in range(3):
                    for distance in range(width + 1):
                        for label in range(classes):
                            out[query, distance + shift, label] += _SHIFTS[kind, shift] * tally[distance, label]
