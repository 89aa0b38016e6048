"""The exact search for the k nearest distances: branch and bound down the trie of `index`.

The descent adds up distances in the trie's order and prunes with a little slack. Whatever survives is summed again
in TiMBL's order, which makes the distances TiMBL's to the last bit.

The kernels allocate nothing and are compiled without reference counting, which would cost more than their work.
"""

import math
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled
from ubiu_proj.memory.index import CHILDREN_END, FIRST_CHILD, FIRST_GROUP, GROUPS_END, POINT, Index
from ubiu_proj.memory.space import JEFFREY, MVDM, NUMERIC, OVERLAP, UNSEEN, Points
from ubiu_proj.memory.weights import EPSILON

kernel = compiled(error_model="numpy", _nrt=False, forceinline=True)


class Workspace(NamedTuple):
    """One thread's view of the queries' points, and its scratch space."""

    points: Array
    axis_start: Array
    rank: Array
    #: By point: the last query point that it was measured against, and the weighted result.
    measured_from: Array
    measured: Array
    terms: Array
    #: By level of the descent: the node, the distance so far, and the next child on either side.
    node: Array
    reached: Array
    side: Array
    #: The nearest distances so far, sorted; the row of `counts` for each; and a spare row of counts.
    best: Array
    slot: Array
    counts: Array
    found: Array
    #: By row of `counts`, one group that was counted there.
    witness: Array
    #: The groups that the last descent met, for the next queries that differ only in the tail.
    met: Array
    met_distance: Array


def workspace(index: Index, space: Points, k: int) -> Workspace:
    points, axis_start, rank = space
    levels, classes, groups = len(index.kind) + 1, index.running.shape[1], len(index.groups)
    return Workspace(
        *(points, axis_start, rank, np.full(len(points), UNSEEN, np.int32), np.zeros(len(points)), np.zeros(levels)),
        *(np.zeros(levels, np.int64), np.zeros(levels), np.zeros((levels, 2), np.int64)),
        *(np.zeros(k), np.arange(k), np.zeros((k, classes), np.int32), np.zeros(classes, np.int32)),
        np.zeros(k, np.int64),
        *(np.zeros(groups, np.int64), np.zeros(groups)),
    )


@compiled(error_model="numpy", _nrt=False)
def _divergence(kind: int, points: Array, ours: int, theirs: int) -> float:
    forward = backward = 0.0
    for label in range(points.shape[1]):
        p, q = points[ours, label], points[theirs, label]
        if kind == MVDM:
            forward += abs(p - q)
        elif p > 0 and q > 0:
            forward += p * math.log2(p / q)
            backward += q * math.log2(q / p)
        else:
            forward += p
            backward += q
    return (forward + backward) / 2


@kernel
def _term(index: Index, work: Workspace, level: int, ours: int, theirs: int) -> float:
    """One feature's weighted distance. An unseen value gives 0 here: the search counts it once, at its start."""
    if ours == UNSEEN:
        return 0.0
    kind = index.kind[level]
    if kind == OVERLAP:
        return index.weight[level] * (ours != theirs)
    start = work.axis_start[level]
    if work.measured_from[start + theirs] != ours:
        if kind == NUMERIC:
            delta = abs(work.points[start + ours, 0] - work.points[start + theirs, 0]) / index.extent[level]
        else:
            delta = _divergence(kind, work.points, start + ours, start + theirs)
        work.measured_from[start + theirs] = ours
        work.measured[start + theirs] = index.weight[level] * delta
    return work.measured[start + theirs]


@kernel
def _measure(index: Index, work: Workspace, query: Array, group: int) -> None:
    for level in range(index.groups.shape[1]):
        unseen = query[level] == UNSEEN
        term = index.weight[level] if unseen else _term(index, work, level, query[level], index.groups[group, level])
        work.terms[level] = term


@kernel
def _total(index: Index, work: Workspace) -> float:
    distance = 0.0
    for level in index.sum_order:
        distance += work.terms[level]
    return distance


@kernel
def _bound(work: Workspace) -> float:
    return work.best[-1] * (1 + 1e-9) + 1e-12


@kernel
def _admit(work: Workspace, distance: float, group: int) -> None:
    """Add the class counts in `found` at this distance, if it is among the nearest."""
    last = len(work.best) - 1
    place = last + 1
    while place > 0 and work.best[place - 1] - distance > -EPSILON:
        place -= 1
    if place > last:
        return
    if not abs(work.best[place] - distance) < EPSILON:
        freed = work.slot[last]
        for shifted in range(last, place, -1):
            work.best[shifted], work.slot[shifted] = work.best[shifted - 1], work.slot[shifted - 1]
        work.best[place], work.slot[place], work.witness[freed] = distance, freed, group
        for label in range(len(work.found)):
            work.counts[freed, label] = 0
    for label in range(len(work.found)):
        work.counts[work.slot[place], label] += work.found[label]


@kernel
def _lower_bound(values: Array, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        below = values[middle] < wanted
        low, high = (middle + 1 if below else low), (high if below else middle)
    return low


@kernel
def _equal_range(values: Array, low: int, high: int, wanted: int) -> tuple[int, int]:
    first = high if wanted == UNSEEN else _lower_bound(values, low, high, wanted)
    if first == high or values[first] != wanted:
        return first, first
    return first, _lower_bound(values, first, high, wanted + 1)


@compiled(error_model="numpy", _nrt=False)
def _visit(index: Index, work: Workspace, query: Array, group: int, groups_end: int, reached: float) -> None:
    """Count groups that are equally far apart from their tails."""
    low, high, running = index.group_start[group], index.group_start[groups_end], index.running
    depth: int = index.groups.shape[1]
    if depth == len(query):
        for label in range(len(work.found)):
            work.found[label] = running[high, label] - running[low, label]
        _measure(index, work, query, group)
        _admit(work, _total(index, work), group)
        return
    first_low, first_high = _equal_range(index.tail_first, low, high, query[depth])
    both_low, both_high = _equal_range(index.tail_second, first_low, first_high, query[depth + 1])
    second_low, second_high = _equal_range(index.by_second, low, high, query[depth + 1])
    measured = False
    for misses in range(4):
        first_term, second_term = index.weight[depth] * (misses & 1), index.weight[depth + 1] * (misses >> 1)
        if reached + first_term + second_term > _bound(work):
            continue
        total = 0
        for label in range(len(work.found)):
            both = running[both_high, label] - running[both_low, label]
            first = running[first_high, label] - running[first_low, label] - both
            second = index.running_by_second[second_high, label] - index.running_by_second[second_low, label] - both
            neither = running[high, label] - running[low, label] - both - first - second
            work.found[label] = both if misses == 0 else second if misses == 1 else first if misses == 2 else neither
            total += work.found[label]
        if total:
            if not measured:
                _measure(index, work, query, group)
                measured = True
            work.terms[depth], work.terms[depth + 1] = first_term, second_term
            _admit(work, _total(index, work), group)


@kernel
def _next_child(index: Index, work: Workspace, level: int, ours: int, room: float) -> tuple[int, float]:
    """The nearest child not yet entered whose term is at most `room`, working outward from the query's point."""
    nodes, kind = index.nodes, index.kind[level]
    first, end = nodes[work.node[level], FIRST_CHILD], nodes[work.node[level], CHILDREN_END]
    while True:
        left, right = work.side[level, 0], work.side[level, 1]
        left_term = _term(index, work, level, ours, nodes[left, POINT]) if left >= first else np.inf
        right_term = _term(index, work, level, ours, nodes[right, POINT]) if right < end else np.inf
        side = 1 if right_term <= left_term else 0
        child, term = (right, right_term) if side else (left, left_term)
        if term == np.inf:
            return -1, term
        work.side[level, side] += 2 * side - 1
        if term <= room:
            return child, term
        if kind in (OVERLAP, NUMERIC) or (kind == MVDM and len(work.found) == 2):
            return -1, term
        if kind == JEFFREY and len(work.found) == 2:
            # Only values of a single class break the order, and they stand at the two ends.
            work.side[level, side] = max(right + 1, end - 1) if side else min(left - 1, first)


@kernel
def _descend(index: Index, work: Workspace, query: Array, floor: float) -> int:
    """Search the whole trie. `floor` is the least that the tail adds. Returns the number of groups met."""
    nodes, depth = index.nodes, index.groups.shape[1]
    has_tail = depth < len(query)
    reached, decided_at = 0.0, depth if has_tail else 0
    for level in range(depth):
        if query[level] == UNSEEN:
            reached += index.weight[level]
        elif not has_tail:
            decided_at = level + 1
    level, node, met = 0, 0, 0
    while True:
        if level >= decided_at and not has_tail:
            _visit(index, work, query, nodes[node, FIRST_GROUP], nodes[node, GROUPS_END], reached)
            level -= 1
        elif nodes[node, CHILDREN_END] == 0:
            for group in range(nodes[node, FIRST_GROUP], nodes[node, GROUPS_END]):
                distance, room = reached, _bound(work) - floor
                for deeper in range(level, depth):
                    distance += _term(index, work, deeper, query[deeper], index.groups[group, deeper])
                    if distance > room:
                        break
                if distance <= room:
                    work.met[met], work.met_distance[met] = group, distance
                    met += 1
                    _visit(index, work, query, group, group + 1, distance)
            level -= 1
        else:
            rank = 0 if query[level] == UNSEEN else work.rank[work.axis_start[level] + query[level]]
            right = _lower_bound(nodes[:, POINT], nodes[node, FIRST_CHILD], nodes[node, CHILDREN_END], rank)
            work.node[level], work.reached[level] = node, reached
            work.side[level, 0], work.side[level, 1] = right - 1, right
        while level >= 0:
            node, term = _next_child(index, work, level, query[level], _bound(work) - floor - work.reached[level])
            if node >= 0:
                reached = work.reached[level] + term
                break
            level -= 1
        if level < 0:
            return met
        level += 1


@compiled(error_model="numpy")
def search(
    index: Index, work: Workspace, queries: Array, same_group: Array, floors: Array, out: tuple[Array, Array, Array]
) -> None:
    """Fill in each query's nearest distances and their class counts. Distances that do not exist stay infinite."""
    distances, counts, witnesses = out
    met, radius, ranked = 0, -1.0, False
    for number in range(len(queries)):
        query, floor = queries[number], floors[number]
        work.best[:] = np.inf
        reusable = number > 0 and same_group[number]
        if reusable:
            if not ranked:
                order = np.argsort(work.met_distance[:met])
                groups, group_distances = work.met[:met][order], work.met_distance[:met][order]
                for place in range(met):
                    work.met[place], work.met_distance[place] = groups[place], group_distances[place]
                ranked = True
            for place in range(met):
                if work.met_distance[place] + floor > _bound(work):
                    break
                _visit(index, work, query, work.met[place], work.met[place] + 1, work.met_distance[place])
        if not reusable or _bound(work) - floor > radius:
            work.best[:] = np.inf
            met, ranked = _descend(index, work, query, floor), False
            radius = _bound(work) - floor
        for place in range(len(work.best)):
            distances[number, place], witnesses[number, place] = work.best[place], work.witness[work.slot[place]]
            for label in range(len(work.found)):
                counts[number, place, label] = work.counts[work.slot[place], label] * (work.best[place] < np.inf)


@compiled(error_model="numpy")
def vectors_at(index: Index, work: Workspace, queries: Array, groups: Array, distances: Array) -> Array:
    """In each group that the search named, a vector at the distance that it named, or -1."""
    vectors, depth = np.full(groups.shape, -1), index.groups.shape[1]
    for cell in range(groups.size):
        number, place = divmod(cell, groups.shape[1])
        query, group = queries[number], groups[number, place]
        _measure(index, work, query, group)
        for vector in range(index.group_start[group], index.group_start[group + 1]):
            if depth < len(query):
                work.terms[depth] = index.weight[depth] * (index.tail_first[vector] != query[depth])
                work.terms[depth + 1] = index.weight[depth + 1] * (index.tail_second[vector] != query[depth + 1])
            if abs(_total(index, work) - distances[number, place]) < EPSILON:
                vectors[number, place] = vector
                break
    return vectors


@compiled(error_model="numpy")
def level_terms(index: Index, work: Workspace, query: Array, groups: Array) -> Array:
    """Each level's weighted distance from the query to these vectors, for showing why they are near."""
    terms = np.zeros(groups.shape)
    for row in range(len(groups)):
        for level in range(groups.shape[1]):
            unseen = query[level] == UNSEEN
            terms[row, level] = (
                index.weight[level] if unseen else _term(index, work, level, query[level], groups[row, level])
            )
    return terms
