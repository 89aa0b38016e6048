"""Where each word's phrase begins and ends."""

from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled
from ubiu_proj.text.words import Words


@compiled(from_length=8000)
def _edges(parent: Array, deepest_first: Array, counts: Array, joins: Array, whole: Array) -> Array:
    """Each node's first and last word. A child that `joins` brings its extent in `whole`, or else its own."""
    edges = np.empty((2, len(parent)), np.int64)
    for node in range(len(parent)):
        edges[0, node], edges[1, node] = (node, node) if counts[node] else (len(parent), -1)
    source = whole if whole.size else edges
    for node in deepest_first:
        if parent[node] >= 0 and joins[node]:
            edges[0, parent[node]] = min(edges[0, parent[node]], source[0, node])
            edges[1, parent[node]] = max(edges[1, parent[node]], source[1, node])
    return edges


class Phrases:
    """Each extent is an array (first, last) by node. Punctuation and zeros never stand at an edge."""

    def __init__(self, words: Words) -> None:
        # The text holds its phrases, so holding it in turn would keep each batch until a full garbage collection.
        self._parent = words.parent
        names = ("outside", "conjunct", "apposition", "name_part", "relative_clause")
        self._flag = {name: words.flag(name) for name in names}.__getitem__
        self._order = np.argsort(-words.depth, kind="stable")
        self._counts = ~words.flag("punctuation") & ~words.is_zero
        self._raw = _edges(words.parent, self._order, self._counts, np.ones(len(words), bool), np.zeros((0, 0), int))

    def _extent(self, joins: Array) -> Array:
        edges, nodes = _edges(self._parent, self._order, self._counts, joins, self._raw), np.arange(len(joins))
        return np.array([np.minimum(edges[0], nodes), np.maximum(edges[1], nodes)])

    @cached_property
    def subtree(self) -> Array:
        return self._extent(np.ones(len(self._parent), bool))

    @cached_property
    def dependency_yield(self) -> Array:
        """The head with all its dependents, but for those of a clause or preposition that UD hangs from it."""
        return self._extent(~self._flag("outside"))

    @cached_property
    def without_conjuncts(self) -> Array:
        return self._extent(~self._flag("outside") & ~self._flag("conjunct"))

    @cached_property
    def core(self) -> Array:
        """Without conjuncts, appositions and clauses: the words that a repeated mention repeats."""
        flag = self._flag
        loose = flag("apposition") & ~flag("name_part")
        return self._extent(~(flag("outside") | flag("conjunct") | loose | flag("relative_clause")))
