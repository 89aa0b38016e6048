"""What is to be learned about each row of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, rank_in_run
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs


@dataclass
class Targets:
    #: One array of labels for each forest. The last one orders the symbols.
    labels: Sequence[Array]
    #: The rows that compete with each other.
    group: Array
    #: The node that each row is about, which tells its document.
    node: Array
    #: The rows to learn from. All are scored.
    sample: Array


def mention_targets(gold: GoldMentions, heads: Mentions) -> Targets:
    """Is it a mention, is it anaphoric, and is it in a chain?"""
    row, order = gold.rows_for(heads), np.argsort(gold.entity, kind="stable")
    anaphoric = np.zeros(len(order), bool)
    anaphoric[order] = rank_in_run(gold.entity[order]) > 0
    labels = [row >= 0, (row >= 0) & anaphoric[row], (row >= 0) & gold.chained[row]]
    return Targets(labels, np.arange(len(heads)), heads.head, np.ones(len(heads), bool))


def pair_targets(gold: GoldMentions, pairs: Pairs) -> Targets:
    return Targets([gold.coreferent(pairs)], pairs.anaphor, pairs.heads[1], np.ones(len(pairs), bool))


def edge_targets(gold: GoldMentions, edges: Edges) -> Targets:
    row = gold.rows_for(edges.mentions)[edges.mention]
    true = (row >= 0) & (edges.node == gold.span[edges.is_right.astype(int), row])
    reachable = np.bincount(edges.group, true)[edges.group] > 0
    return Targets([true], edges.group, edges.node, reachable)
