"""Dependency trees as arrays of parents, and their repair."""

from collections import Counter

import numpy as np

from ubiu_proj.base.columns import Array, Mask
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


def repair(parent: Array, sentence_start: Array, is_zero: Mask) -> tuple[Array, int]:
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


def _repair_sentence(parent: Array, nodes: range, is_zero: Mask) -> None:
    above = {node: int(parent[node]) for node in nodes}
    children = Counter(above.values())
    top_of: dict[int, int] = {}
    for node in nodes:
        path: dict[int, None] = {}
        while node != ROOT and node not in top_of and node not in path:
            path[node] = None
            node = above[node]
        climbed = list(path)
        if node in path:  # a cycle opens at its word with most children
            top = min(climbed[climbed.index(node) :], key=lambda word: (is_zero[word], -children[word], word))
        else:
            top = climbed[-1] if node == ROOT else top_of[node]
        top_of |= dict.fromkeys(path, top)
    size = Counter(top_of.values())
    root = min(size, key=lambda top: (is_zero[top], above[top] != ROOT, -size[top], top))
    parent[list(size)] = root
    parent[root] = ROOT
