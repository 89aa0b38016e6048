"""Features of a candidate edge of a span.

`mention.` gives a feature of the mention. These give a feature of a word: `edge.` of the edge word, `beyond.` of the
first word outside, and `branch.` and `next_branch.` of the head's dependents that hold those two.
"""

import numpy as np

from ubiu_proj.base.columns import Array, Column, Mask, Nodes, rank_in_run
from ubiu_proj.base.errors import UsageError
from ubiu_proj.features.mention import mention_feature
from ubiu_proj.features.registry import EDGE, banded
from ubiu_proj.features.word import feature_at
from ubiu_proj.mentions.tables import Edges
from ubiu_proj.text.words import NOWHERE

_DEEPEST = 16


def edge_feature(edges: Edges, name: str) -> Column:
    if name in EDGE:
        return EDGE[name](edges)
    anchor, _, rest = name.partition(".")
    if anchor == "mention":
        return mention_feature(edges.mentions, rest)[edges.mention]
    if anchor not in ("edge", "beyond", "branch", "next_branch"):
        raise UsageError(f"unknown span feature '{name}'; docs/features.md lists them")
    return feature_at(edges.mentions.batch, _anchor(edges, anchor), rest)


def _anchor(edges: Edges, name: str) -> Array:
    if name not in edges.anchors:
        batch = edges.mentions.batch
        if name == "edge":
            nodes = edges.node
        elif name == "beyond":
            nodes = np.where(edges.is_right, batch.step("next", edges.node), batch.step("prev", edges.node))
        elif name == "branch":
            nodes = _branch(edges, edges.node)
        else:
            beyond = _anchor(edges, "beyond")
            further = np.where(edges.is_right, batch.step("next", beyond), batch.step("prev", beyond))
            nodes = _branch(edges, np.where(batch.flag("punctuation")[beyond], further, beyond))
        edges.anchors[name] = nodes
    return edges.anchors[name]


def _branch(edges: Edges, nodes: Nodes) -> Array:
    batch, head = edges.mentions.batch, edges.mentions.head[edges.mention]
    branch = np.full(len(edges), NOWHERE)
    rows = np.flatnonzero(nodes >= 0)
    nodes = nodes[rows]
    for _ in range(_DEEPEST):
        parent = batch.parent[nodes]
        found = parent == head[rows]
        branch[rows[found]] = nodes[found]
        deeper = batch.depth[nodes] > batch.depth[head[rows]] + 1
        rows, nodes = rows[deeper], parent[deeper]
    return branch


def _signed(edges: Edges, extent: Array) -> Array:
    """How far the edge lies beyond the extent's, in words."""
    limit = extent[edges.is_right.astype(int), edges.mention]
    return np.clip(np.where(edges.is_right, edges.node - limit, limit - edges.node), -4, 4)


@EDGE.add
def side(edges: Edges) -> Mask:
    """is the right edge"""
    return edges.is_right


@EDGE.add
def reach(edges: Edges) -> Array:
    """words from the head"""
    return banded(np.abs(edges.node - edges.mentions.head[edges.mention]))


@EDGE.add
def past_phrase(edges: Edges) -> Array:
    """words beyond the noun phrase"""
    return _signed(edges, edges.mentions.span)


@EDGE.add
def past_core(edges: Edges) -> Array:
    """words beyond the phrase without its appositions and clauses"""
    return _signed(edges, edges.mentions.batch.phrases.core[:, edges.mentions.head])


@EDGE.add
def past_subtree(edges: Edges) -> Array:
    """words beyond all dependents"""
    return _signed(edges, edges.mentions.batch.phrases.subtree[:, edges.mentions.head])


@EDGE.add
def splits_branch(edges: Edges) -> Mask:
    """cuts through a dependent"""
    branch = _anchor(edges, "branch")
    return (branch >= 0) & (branch == _anchor(edges, "next_branch"))


def _passed(edges: Edges, marked: Mask) -> Array:
    """How many marked words lie between the head and the edge."""
    running, head = np.cumsum(marked), edges.mentions.head[edges.mention]
    inward = running[head] - marked[head] - running[edges.node] + marked[edges.node]
    return np.minimum(np.where(edges.is_right, running[edges.node] - running[head], inward), 3)


@EDGE.add
def punctuation_inside(edges: Edges) -> Array:
    """punctuation marks on the way"""
    return _passed(edges, edges.mentions.batch.flag("punctuation"))


@EDGE.add
def verbs_inside(edges: Edges) -> Array:
    """verbs on the way"""
    return _passed(edges, edges.mentions.batch.flag("verb"))


@EDGE.add
def markers_inside(edges: Edges) -> Array:
    """adpositions on the way"""
    return _passed(edges, edges.mentions.batch.flag("marker"))


def _branches_inside(edges: Edges, flag: str) -> Mask:
    branch = _anchor(edges, "branch")
    marked = (branch >= 0) & edges.mentions.batch.flag(flag)[branch]
    running, rows = np.cumsum(marked), np.arange(len(edges))
    first, last = rows - rank_in_run(edges.group), rows + rank_in_run(edges.group[::-1])[::-1]
    return np.where(edges.is_right, running - running[first], running[last] - running + marked) > 0


@EDGE.add
def holds_conjunct(edges: Edges) -> Mask:
    """takes in a conjunct"""
    return _branches_inside(edges, "conjunct")


@EDGE.add
def holds_apposition(edges: Edges) -> Mask:
    """takes in an apposition"""
    return _branches_inside(edges, "apposition")


@EDGE.add
def holds_clause(edges: Edges) -> Mask:
    """takes in a relative clause"""
    return _branches_inside(edges, "relative_clause")


@EDGE.add
def holds_outsider(edges: Edges) -> Mask:
    """takes in a word of the surrounding clause"""
    return _branches_inside(edges, "outside")
