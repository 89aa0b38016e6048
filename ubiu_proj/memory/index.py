"""The memory, laid out for search.

Stored vectors are sorted and merged. Those that differ only in the *tail*, up to two overlap features with very many
values (the words), form a *group*. A trie leads to the groups, and class counts are kept as running sums, so that
any range of vectors is counted by one subtraction.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, distinct, row_keys, run_starts, sort_order
from ubiu_proj.base.compiling import in_place
from ubiu_proj.memory.instances import Instances
from ubiu_proj.memory.space import NUMERIC, OVERLAP, Axis

_MANY_VALUES = 64
_BUCKET = 4
# The columns of `Index.nodes`.
FIRST_CHILD, CHILDREN_END, FIRST_GROUP, GROUPS_END = range(4)


class Index(NamedTuple):
    nodes: Array
    node_points: Array
    #: (groups, levels of the trie)
    groups: Array
    #: (vectors + 1, classes). Without a tail, each vector is a group.
    running: Array


class Tails(NamedTuple):
    group_start: Array
    #: The two tail values of each vector, sorted within its group.
    first: Array
    second: Array
    #: The second values sorted on their own within each group, and running class counts in that order.
    by_second: Array
    running_by_second: Array


@dataclass
class Layout:
    index: Index
    tails: Tails | None
    #: The trie's axes, then the tail's.
    levels: list[Axis]
    #: The levels in the order in which TiMBL sums them.
    sum_order: list[int]

    @cached_property
    def tail_pairs(self) -> Array:
        """The pairs of tail values that occur anywhere in the memory, as sorted keys."""
        return np.sort(pair_keys(self.tails.first, self.tails.second)) if self.tails else np.zeros(0, int)


def build_layout(memory: Instances, axes: list[Axis]) -> Layout:
    axes = [axis for axis in axes if axis.weight > 0]

    def priority(axis: Axis) -> tuple[bool, int, float, float]:
        has_many = axis.kind != NUMERIC and len(axis.points) > _MANY_VALUES
        return has_many, len(axis.points) * (has_many and axis.kind == OVERLAP), -axis.weight, -axis.gain_ratio

    levels = sorted(axes, key=priority)
    stored = [axis.points_of(memory.columns[axis.feature].codes) for axis in levels]
    depth = len(levels)
    if depth >= 2 and levels[-1].kind == levels[-2].kind == OVERLAP and priority(levels[-1])[0]:
        depth -= 2
    group_of = distinct(row_keys(stored[:depth], len(memory)))[1]
    keys = row_keys([group_of, *stored[depth:]], len(memory))
    if group_of.max() > len(memory) // 4:  # with such small groups a tail saves nothing
        depth, group_of = len(levels), keys
    order = sort_order(keys)
    vector_start = run_starts(keys[order])
    vectors = order[vector_start]
    group_start = run_starts(group_of[vectors])
    groups = np.array([column[vectors[group_start]] for column in stored[:depth]], np.int32)
    groups = np.ascontiguousarray(groups.reshape(depth, len(group_start)).T)

    classes = len(memory.labels.names)
    vector_of = np.repeat(np.arange(len(vectors)), np.diff(vector_start, append=len(memory)))
    counts = np.bincount(vector_of * classes + memory.labels.codes[order], minlength=len(vectors) * classes)
    counts = counts.reshape(-1, classes)
    tails = None
    if depth < len(levels):
        first, second = (column[vectors].astype(np.int32) for column in stored[depth:])
        by_second = sort_order(row_keys([group_of[vectors], second], len(vectors)))
        starts = np.append(group_start, len(vectors))
        tails = Tails(starts, first, second, second[by_second], _running(counts.take(by_second, 0)))
    position = {axis.feature: level for level, axis in enumerate(levels)}
    index = Index(*_trie(groups), groups, _running(counts))
    return Layout(index, tails, levels, [position[axis.feature] for axis in axes])


def pair_keys(first: Array, second: Array) -> Array:
    return (first.astype(np.int64) << 32) + second


def _running(counts: Array) -> Array:
    running = np.zeros((len(counts) + 1, counts.shape[1]), np.int32)
    running[1:] = counts
    np.cumsum(running, 0, out=running)
    return running


def _trie(groups: Array) -> tuple[Array, Array]:
    # Leaves share no group, nor do the inner nodes of one level.
    most = 1 + len(groups) + groups.size // _BUCKET
    nodes, points = np.zeros((most, 4), np.int32), np.zeros(most, np.int32)
    size = _fill_trie(groups, nodes, points)
    return nodes[:size], points[:size]


@in_place()
def _fill_trie(groups: Array, nodes: Array, points: Array) -> int:
    """Level by level, so that siblings stand together. A node with few groups gets no children."""
    nodes[0, GROUPS_END] = len(groups)
    level_start, size = 0, 1
    for level in range(groups.shape[1]):
        level_end = size
        for node in range(level_start, level_end):
            first, end = nodes[node, FIRST_GROUP], nodes[node, GROUPS_END]
            if end - first <= _BUCKET:
                continue
            nodes[node, FIRST_CHILD] = size
            for group in range(first, end):
                if group == first or groups[group, level] != groups[group - 1, level]:
                    points[size], nodes[size, FIRST_GROUP] = groups[group, level], group
                    size += 1
                nodes[size - 1, GROUPS_END] = group + 1
            nodes[node, CHILDREN_END] = size
        level_start = level_end
    return size
