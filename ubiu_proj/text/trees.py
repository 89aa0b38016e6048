"""Dependency trees as arrays of parents, and their repair."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.text.passage import ROOT


def depths(parent: Array) -> tuple[Array, Array]:
    """Each node's depth, and whether it reaches a root at all. Pointer doubling keeps deep trees cheap."""
    depth, ancestor = (parent >= 0).astype(np.int64), parent.copy()
    climbing = np.flatnonzero(ancestor >= 0)
    for _ in range(len(parent).bit_length() + 1):
        above = ancestor[climbing]
        depth[climbing] += depth[above]
        ancestor[climbing] = ancestor[above]
        climbing = climbing[ancestor[climbing] >= 0]
    return depth, ancestor < 0


def repair(parent: Array, sentence_start: Array, is_zero: Array) -> tuple[Array, int]:
    """Make each sentence one tree, and count the arcs that this changes.

    Each part of a broken sentence has one root or one cycle. The largest part with a root, or else the largest part,
    becomes the tree, and every other part needs exactly one new arc. So no repair changes fewer.
    """
    sentence = np.repeat(np.arange(len(sentence_start) - 1), np.diff(sentence_start))
    roots = np.bincount(sentence[(parent < 0) & ~is_zero], minlength=len(sentence_start) - 1)
    broken = np.union1d(np.flatnonzero(roots > 1), sentence[~depths(parent)[1] | ((parent < 0) & is_zero)])
    repaired = np.maximum(parent, ROOT)
    for number in broken.tolist():
        _repair_sentence(repaired, range(sentence_start[number], sentence_start[number + 1]), is_zero)
    return repaired, int(np.count_nonzero(repaired != np.maximum(parent, ROOT)))


def _repair_sentence(parent: Array, nodes: range, is_zero: Array) -> None:
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((node, int(parent[node])) for node in nodes if parent[node] >= 0)
    size = {node: len(part) for part in nx.weakly_connected_components(graph) for node in part}
    # Arcs point upward, so what attracts is a part's root or its cycle. A cycle opens at its word with most children.
    tops = [
        min(top, key=lambda node: (is_zero[node], -graph.in_degree(node), node))
        for top in nx.attracting_components(graph)
    ]
    root = min(tops, key=lambda node: (is_zero[node], parent[node] >= 0, -size[node], node))
    parent[tops] = root
    parent[root] = ROOT
