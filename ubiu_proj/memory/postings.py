"""From a query's tail values to the groups that have them, for the searches that the trie serves badly."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, run_starts, sort_order
from ubiu_proj.memory.index import Layout, pair_keys
from ubiu_proj.memory.space import UNSEEN

#: What a descent spends on a group, against a list.
_EFFORT = 0.3


class Lists(NamedTuple):
    """For each key, the groups with such vectors, and those vectors' class counts."""

    keys: Array
    start: Array
    groups: Array
    counts: Array


#: By both tail values, by the second, by the first and by neither: the bits of an index tell which it ignores.
Postings = tuple[Lists, ...]


def _keys(first: Array, second: Array) -> list[Array]:
    both = np.where(second == UNSEEN, UNSEEN, pair_keys(first, second))
    return [both, second.astype(np.int64), first.astype(np.int64), np.zeros_like(both)]


def build_postings(layout: Layout) -> Postings:
    tails = layout.tails
    assert tails
    group = np.repeat(np.arange(len(layout.index.groups), dtype=np.int32), np.diff(tails.group_start))
    counts = np.diff(layout.index.running, axis=0)
    lists = []
    for keys in _keys(tails.first, tails.second):
        order = sort_order(keys)
        ordered, groups = keys[order], group[order]
        entries = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]) | (groups[1:] != groups[:-1])))
        starts = run_starts(ordered[entries])
        summed = np.add.reduceat(counts.take(order, 0), entries, dtype=np.int32)
        lists.append(Lists(ordered[entries[starts]], np.append(starts, len(entries)), groups[entries], summed))
    return tuple(lists)


def look_up(postings: Postings, queries: Array) -> Array:
    """(lists, queries): the place of each query's key, or -1."""
    found = []
    for lists, keys in zip(postings, _keys(queries[:, -2], queries[:, -1]), strict=True):
        place = np.minimum(np.searchsorted(lists.keys, keys), len(lists.keys) - 1)
        found.append(np.where(lists.keys[place] == keys, place, -1))
    return np.stack(found)


class Listed(NamedTuple):
    """For each query a range of `groups`, which hold all vectors that miss just these of its tail values."""

    misses: int
    #: What missing them adds to a distance.
    floor: float
    groups: Array
    start: Array
    end: Array


class Rest(NamedTuple):
    """For each query, a bit for each value of `misses` that needs no descent, and the least that the others add."""

    done: Array
    floor: Array


def has_heavy_tail(layout: Layout) -> bool:
    """Information gain and chi-square weigh words above all else. A descent would then scour the trie for rare ones."""
    weights = [axis.weight for axis in layout.levels]
    return bool(layout.tails and max(weights[-2:]) > np.median(weights[:-2] or 0))


def divide_search(layout: Layout, postings: Postings | None, queries: Array, k: int) -> tuple[list[Listed], Rest]:
    """With `postings`, a rare value is followed through its list. The descent then need not look for it."""
    first, second = (axis.weight for axis in layout.levels[-2:])
    floors, listed = np.array([0, first, second, first + second]), []
    if postings:
        # A descent meets about k * groups / length groups before it has k with the value.
        longest, done = _EFFORT * np.sqrt(k * len(layout.index.groups)), []
        for misses, (lists, place) in enumerate(zip(postings[:3], look_up(postings, queries), strict=False)):
            start, end = lists.start[place], np.where(place < 0, lists.start[place], lists.start[place + 1])
            done.append(end - start <= longest)
            listed.append(Listed(misses, floors[misses], lists.groups, start, np.where(done[-1], end, start)))
    else:
        pairs, stored = pair_keys(queries[:, -2], queries[:, -1]), layout.tail_pairs
        is_new = stored[np.minimum(np.searchsorted(stored, pairs), len(stored) - 1)] != pairs
        done = [is_new, queries[:, -1] == UNSEEN, queries[:, -2] == UNSEEN]
    is_done = np.column_stack([*done, np.zeros(len(queries), bool)])
    return listed, Rest(is_done @ (1 << np.arange(4)), np.where(is_done, np.inf, floors).min(1))
