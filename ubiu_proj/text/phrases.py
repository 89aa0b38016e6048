"""Where each word's phrase begins and ends."""

from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, sort_order
from ubiu_proj.base.compiling import in_place
from ubiu_proj.text.words import Words


@in_place(from_length=8000)
def _widen(parent: Array, deepest_first: Nodes, joins: Mask, of_children: Array, edges: Array) -> None:
    """Each node that `joins` widens its parent's `edges` to its own."""
    for node in deepest_first:
        if parent[node] >= 0 and joins[node]:
            edges[0, parent[node]] = min(edges[0, parent[node]], of_children[0, node])
            edges[1, parent[node]] = max(edges[1, parent[node]], of_children[1, node])


class Phrases:
    """Each extent is an array (first, last) by node. Punctuation and zeros never stand at an edge."""

    def __init__(self, words: Words) -> None:
        # The text holds its phrases, so holding it in turn would keep each batch until a full garbage collection.
        self._parent = words.parent
        names = ("outside", "conjunct", "apposition", "name_part", "relative_clause")
        self._flag = {name: words.flag(name) for name in names}.__getitem__
        self._order = sort_order(words.depth.max(initial=0) - words.depth)
        nodes, counts = np.arange(len(words)), ~words.flag("punctuation") & ~words.is_zero
        self._whole = np.array([np.where(counts, nodes, len(words)), np.where(counts, nodes, -1)])
        _widen(words.parent, self._order, np.ones(len(words), bool), self._whole, self._whole)

    def _extent(self, joins: Mask) -> Array:
        """Each word with the whole phrases of those children that join it."""
        edges = np.array([np.arange(len(joins))] * 2)
        _widen(self._parent, self._order, joins, self._whole, edges)
        return edges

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
