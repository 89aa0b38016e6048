"""The exact search for the k nearest distances: branch and bound down the trie of `index`.

The descent adds up distances in the trie's order and prunes with a little slack. Whatever survives is summed again
in TiMBL's order, which makes the distances TiMBL's to the last bit.

The first run compiles all this, so it is shaped for the compiler. Nothing allocates or counts references. Numba
optimises a function again within each caller, so large steps are inlined at their one call, and small ones that are
called often take single arrays. It is one file because Numba's cache sees changes to no other.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled, in_place
from ubiu_proj.memory.index import CHILDREN_END, FIRST_CHILD, FIRST_GROUP, GROUPS_END, Index, Layout, Tails
from ubiu_proj.memory.postings import Listed, Rest
from ubiu_proj.memory.space import JEFFREY, MVDM, NUMERIC, OVERLAP, UNSEEN, Points
from ubiu_proj.memory.weights import EPSILON

small = in_place(no_cpython_wrapper=True, forceinline=True)
step = compiled(inline="always")

_LEVEL = np.dtype(
    [
        *(("kind", "i8"), ("weight", "f8"), ("extent", "f8"), ("first_point", "i8"), ("summed", "i8")),
        # The query's point, and its term against the group in hand.
        *(("ours", "i8"), ("term", "f8")),
        # The descent: the distance so far, the node's children, and the next of them on either side.
        *(("reached", "f8"), ("first", "i8"), ("end", "i8"), ("left", "i8"), ("right", "i8")),
    ]
)
# The columns of `Workspace.points`: the last query point that it was measured against, the weighted result, the
# point's place among the stored ones, and its coordinates.
_MEASURED_FROM, _MEASURED, _RANK, _COORDINATES = range(4)


class Workspace(NamedTuple):
    """One thread's scratch space."""

    levels: Array
    points: Array
    #: The nearest distances so far, sorted, and the row of `counts` for each. The last row is spare.
    best: Array
    slot: Array
    counts: Array
    #: The groups that the last descent met, if they have tails.
    met: Array
    #: For each such group, its vectors' distances by the tail values that they miss, as two bits.
    by_misses: Array


def workspace(layout: Layout, space: Points, k: int) -> Workspace:
    levels = np.zeros(len(layout.levels), _LEVEL)
    for name in ("kind", "weight", "extent"):
        levels[name] = [getattr(axis, name) for axis in layout.levels]
    levels["first_point"], levels["summed"] = space.axis_start[:-1], layout.sum_order
    points = np.column_stack(
        [np.full(len(space.rank), UNSEEN), np.zeros(len(space.rank)), space.rank, space.coordinates]
    )
    met = np.zeros(len(layout.index.groups) if layout.tails else 0, [("group", "i8"), ("distance", "f8")])
    counts = np.zeros((k + 1, layout.index.running.shape[1]), np.int32)
    return Workspace(levels, points, np.zeros(k), np.arange(k), counts, met, np.zeros((len(met), 4)))


@small
def _term(level: Any, points: Array, theirs: int) -> float:
    """One feature's weighted distance. An unseen value gives 0 here: the descent counts it once, at its start."""
    if level.ours == UNSEEN:
        return 0.0
    if level.kind == OVERLAP:
        return level.weight * (level.ours != theirs)
    ours, theirs = level.first_point + level.ours, level.first_point + theirs
    if level.kind == NUMERIC:
        return level.weight * (abs(points[ours, _COORDINATES] - points[theirs, _COORDINATES]) / level.extent)
    if points[theirs, _MEASURED_FROM] != ours:
        points[theirs, _MEASURED_FROM] = ours
        points[theirs, _MEASURED] = level.weight * _divergence(level.kind, points, ours, theirs)
    return points[theirs, _MEASURED]


@in_place(no_cpython_wrapper=True)
def _divergence(kind: int, points: Array, ours: int, theirs: int) -> float:
    forward = backward = 0.0
    for label in range(_COORDINATES, points.shape[1]):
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


@step
def _measure(levels: Array, points: Array, groups: Array, group: int) -> None:
    for depth in range(groups.shape[1]):
        level = levels[depth]
        level.term = level.weight if level.ours == UNSEEN else _term(level, points, groups[group, depth])


@small
def _bound(best: Array) -> float:
    return best[len(best) - 1] * (1 + 1e-9) + 1e-12


@step
def _admit(distance: float, best: Array, slot: Array, counts: Array) -> None:
    """Add the spare row of counts at this distance, if that is among the nearest."""
    place = spare = len(best)
    while place > 0 and best[place - 1] - distance > -EPSILON:
        place -= 1
    if place < spare:
        is_known = abs(best[place] - distance) < EPSILON
        if not is_known:
            freed = slot[spare - 1]
            for shifted in range(spare - 1, place, -1):
                best[shifted], slot[shifted] = best[shifted - 1], slot[shifted - 1]
            best[place], slot[place] = distance, freed
        for label in range(counts.shape[1]):
            counts[slot[place], label] = counts[slot[place], label] * is_known + counts[spare, label]


@small
def _lower_bound(values: Array, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        below = values[middle] < wanted
        low, high = (middle + 1 if below else low), (high if below else middle)
    return low


@step
def _start(levels: Array, best: Array, query: Array, depth: int) -> tuple[float, int]:
    """What the unseen values add on the trie's levels, and the depth below which all values are unseen."""
    for place in range(len(best)):
        best[place] = np.inf
    reached, decided_at = 0.0, 0
    for place in range(depth):
        levels[place].ours = query[place]
        if query[place] == UNSEEN:
            reached += levels[place].weight
        else:
            decided_at = place + 1
    return reached, decided_at


@step
def _next_child(level: Any, points: Array, node_points: Array, room: float) -> tuple[int, float]:
    """The nearest child not yet entered whose term is at most `room`, working outward from the query's point."""
    has_two_classes = points.shape[1] == _COORDINATES + 2
    while True:
        left_term = _term(level, points, node_points[level.left]) if level.left >= level.first else np.inf
        right_term = _term(level, points, node_points[level.right]) if level.right < level.end else np.inf
        goes_right = right_term <= left_term
        if goes_right:
            child, term, level.right = level.right, right_term, level.right + 1
        else:
            child, term, level.left = level.left, left_term, level.left - 1
        if term == np.inf:
            return -1, term
        if term <= room:
            return child, term
        if level.kind in (OVERLAP, NUMERIC) or (level.kind == MVDM and has_two_classes):
            return -1, term
        if level.kind == JEFFREY and has_two_classes:
            # Only values of a single class break the order, and they stand at the two ends.
            if goes_right and level.right < level.end:
                level.right = level.end - 1
            elif not goes_right and level.left > level.first:
                level.left = level.first


@step
def _next_leaf(
    index: Index, work: Workspace, node: int, depth: int, reached: float, limit: float, decided_at: int
) -> tuple[int, int, float]:
    """The next leaf within `limit`, its depth and its distance; -1 at the end. Give node 0 to begin, -1 to go on."""
    while node >= 0 or depth > 0:
        if node >= 0:
            first, end = index.nodes[node, FIRST_CHILD] + 0, index.nodes[node, CHILDREN_END] + 0
            if depth >= decided_at or end == 0:
                break
            level = work.levels[depth]
            rank = 0 if level.ours == UNSEEN else int(work.points[level.first_point + level.ours, _RANK])
            level.right = _lower_bound(index.node_points, first, end, rank)
            level.reached, level.first, level.end, level.left = reached, first, end, level.right - 1
            depth += 1
        level = work.levels[depth - 1]
        node, term = _next_child(level, work.points, index.node_points, limit - level.reached)
        reached = level.reached + term
        depth -= node < 0
    return node, depth, reached


@step
def _distance(work: Workspace, groups: Array, group: int, depth: int, reached: float, limit: float) -> float:
    """The distance of a group whose leaf is at `depth`, or as much of it as exceeds `limit`."""
    while depth < groups.shape[1] and reached <= limit:
        reached += _term(work.levels[depth], work.points, groups[group, depth])
        depth += 1
    return reached


@step
def _resume(work: Workspace, distances: Array, counts: Array, number: int) -> None:
    for place in range(len(work.best)):
        work.best[place] = distances[number, place]
        for label in range(counts.shape[2]):
            work.counts[work.slot[place], label] = counts[number, place, label]


@step
def _report(work: Workspace, distances: Array, counts: Array, number: int) -> None:
    for place in range(len(work.best)):
        distances[number, place] = work.best[place]
        for label in range(counts.shape[2]):
            counts[number, place, label] = work.counts[work.slot[place], label] * (work.best[place] < np.inf)


@in_place()
def search(index: Index, work: Workspace, queries: Array, distances: Array, counts: Array) -> None:
    """Fill in each query's nearest distances and their class counts. Distances that do not exist stay infinite."""
    nodes, groups, running, spare = index.nodes, index.groups, index.running, len(work.best)
    for number in range(len(queries)):
        reached, decided_at = _start(work.levels, work.best, queries[number], groups.shape[1])
        node = depth = 0
        while True:
            node, depth, reached = _next_leaf(index, work, node, depth, reached, _bound(work.best), decided_at)
            if node < 0:
                break
            group, end = nodes[node, FIRST_GROUP] + 0, nodes[node, GROUPS_END] + 0
            stride = end - group if depth >= decided_at else 1
            while group < end:
                limit = _bound(work.best)
                if _distance(work, groups, group, depth, reached, limit) <= limit:
                    for label in range(running.shape[1]):
                        work.counts[spare, label] = running[group + stride, label] - running[group, label]
                    _measure(work.levels, work.points, groups, group)
                    distance = 0.0
                    for level in work.levels:
                        distance += work.levels[level.summed].term
                    _admit(distance, work.best, work.slot, work.counts)
                group += stride
            node = -1
        _report(work, distances, counts, number)


@small
def _equal_range(values: Array, low: int, high: int, wanted: int) -> tuple[int, int]:
    first = high if wanted == UNSEEN else _lower_bound(values, low, high, wanted + 0)
    if first == high or values[first] != wanted:
        return first, first
    return first, _lower_bound(values, first, high, wanted + 1)


@step
def _measure_with_tail(work: Workspace, groups: Array, group: int) -> None:
    """Fill in the group's row of `by_misses`, which holds for all queries that differ only in the tail."""
    levels, first = work.levels, groups.shape[1]
    _measure(levels, work.points, groups, group)
    for depth in range(first, len(levels)):
        levels[depth].term = levels[depth].weight
    none_missed = first_missed = second_missed = both_missed = 0.0
    for place in range(len(levels)):
        depth = levels[place].summed
        term = levels[depth].term
        none_missed += term * (depth < first)
        first_missed += term * (depth <= first)
        second_missed += term * (depth != first)
        both_missed += term
    for misses, distance in enumerate((none_missed, first_missed, second_missed, both_missed)):
        work.by_misses[group, misses] = distance


@step
def _visit(index: Index, tails: Tails, work: Workspace, query: Array, group: int, done: int) -> None:
    """Count a measured group's vectors by the tail values that they miss. Bit n of `done` leaves out case n."""
    low, high, running = tails.group_start[group], tails.group_start[group + 1], index.running
    depth: int = index.groups.shape[1]
    first_low, first_high = _equal_range(tails.first, low, high, query[depth])
    second_low, second_high = _equal_range(tails.by_second, low, high, query[depth + 1])
    both_low = both_high = 0
    if second_low < second_high:
        both_low, both_high = _equal_range(tails.second, first_low, first_high, query[depth + 1])
    for misses in range(4):
        if done >> misses & 1 or work.by_misses[group, misses] > _bound(work.best):
            continue
        total = 0
        for label in range(running.shape[1]):
            both = running[both_high, label] - running[both_low, label]
            first = running[first_high, label] - running[first_low, label] - both
            second = tails.running_by_second[second_high, label] - tails.running_by_second[second_low, label] - both
            neither = running[high, label] - running[low, label] - both - first - second
            found = both if misses == 0 else second if misses == 1 else first if misses == 2 else neither
            work.counts[len(work.best), label] = found
            total += found
        if total:
            _admit(work.by_misses[group, misses], work.best, work.slot, work.counts)


@in_place()
def search_listed(
    index: Index, tails: Tails, work: Workspace, queries: Array, listed: Listed, distances: Array, counts: Array
) -> None:
    """Add to the results so far the vectors of each query's listed groups."""
    for number in range(len(queries)):
        reached, _ = _start(work.levels, work.best, queries[number], index.groups.shape[1])
        _resume(work, distances, counts, number)
        for group in listed.groups[listed.start[number] : listed.end[number]]:
            limit = _bound(work.best) - listed.floor
            if _distance(work, index.groups, group, 0, reached, limit) <= limit:
                _measure_with_tail(work, index.groups, group)
                _visit(index, tails, work, queries[number], group, ~(1 << listed.misses))
        _report(work, distances, counts, number)


@in_place()
def search_with_tails(
    index: Index, tails: Tails, work: Workspace, queries: Array, rest: Rest, distances: Array, counts: Array
) -> None:
    """Add the rest to the results so far, for sorted queries.

    The groups that a descent meets serve the next queries that differ only in the tail, as far as they reach.
    """
    nodes, groups, met, width = index.nodes, index.groups, work.met, index.groups.shape[1]
    size, radius = 0, -1.0
    for number in range(len(queries)):
        query, floor = queries[number], rest.floor[number]
        is_reusing = number > 0
        for place in range(width):
            is_reusing = is_reusing and query[place] == queries[number - 1, place]
        for descends in range(0 if is_reusing else 1, 2):
            reached, _ = _start(work.levels, work.best, query, width)
            _resume(work, distances, counts, number)
            node = depth = place = end = 0
            size *= not descends
            while True:
                limit = _bound(work.best) - floor
                if not descends:
                    if place == size or met[place].distance > limit:
                        break
                    group, distance = met[place].group, met[place].distance
                elif place < end:
                    group, distance = place, _distance(work, groups, place, depth, reached, limit)
                else:
                    node, depth, reached = _next_leaf(index, work, node, depth, reached, limit, width)
                    if node < 0:
                        break
                    place, end, node = nodes[node, FIRST_GROUP] + 0, nodes[node, GROUPS_END] + 0, -1
                    continue
                place += 1
                if distance <= limit:
                    if descends:
                        _measure_with_tail(work, groups, group)
                        met[size].group, met[size].distance = group, distance
                        size += 1
                    _visit(index, tails, work, query, group, rest.done[number])
            if descends:
                radius = limit
                _sort_by_distance(met, size)
            elif limit <= radius:
                break
        _report(work, distances, counts, number)


@small
def _sort_by_distance(met: Array, size: int) -> None:
    """Shell's sort. Numba's own takes seconds to compile."""
    gap = size
    while gap > 1:
        gap = gap // 3 | 1
        for place in range(gap, size):
            group, distance, hole = met[place].group, met[place].distance, place
            while hole >= gap and met[hole - gap].distance > distance:
                met[hole] = met[hole - gap]
                hole -= gap
            met[hole].group, met[hole].distance = group, distance


@in_place()
def level_terms(work: Workspace, query: Array, vectors: Array, terms: Array) -> None:
    """Fill in each level's weighted distance from the query to these vectors, for showing why they are near."""
    _start(work.levels, work.best, query, len(query))
    for row in range(len(vectors)):
        _measure(work.levels, work.points, vectors, row)
        for depth in range(len(query)):
            terms[row, depth] = work.levels[depth].term
