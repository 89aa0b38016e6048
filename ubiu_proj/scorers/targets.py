"""What is to be learned about each row of a table, and the loss that trees and networks share."""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Probabilities, Rows, Scores
from ubiu_proj.base.compiling import in_place
from ubiu_proj.features.mention import numbers, symbols
from ubiu_proj.features.pair import differ
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.labelling import Labelled
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs


@dataclass
class Targets:
    #: (questions, rows). A weight of 0 means that the answer is not known.
    labels: Array
    weight: Array
    #: In rising order: the rows that compete with each other, and whether a group may choose none of its rows.
    group: Array
    optional: bool
    #: The node that each row is about, which tells its document.
    node: Nodes

    def __getitem__(self, rows: Rows) -> "Targets":
        return Targets(self.labels[:, rows], self.weight[:, rows], self.group[rows], self.optional, self.node[rows])

    def question(self, number: int) -> "Targets":
        one = slice(number, number + 1)
        return Targets(self.labels[one], self.weight[one], self.group, self.optional, self.node)

    def gradients(self, scores: Scores) -> tuple[Array, Array]:
        """The loss's two derivatives, for the first question. Choosing any true row of a group counts as right."""
        labels, weight = self.labels[0], self.weight[0]
        chance = shares(scores, self.group, weight > 0, float(self.optional))
        true = np.flatnonzero(labels)
        excess = chance.copy()
        excess[true] -= shares(scores[true], self.group[true], labels[true], 0.0)
        return excess * weight, np.maximum(chance * (1 - chance), 1e-6) * weight


def shares(scores: Scores, group: Array, counted: Mask, nothing: float) -> Probabilities:
    """Softmax within each run of `group`, over the counted rows and an empty choice of weight `nothing`."""
    # Numba's exponential differs from NumPy's in the last bit, and no result may depend on which of them ran.
    result = np.exp(np.clip(scores.astype(np.float64), -30, 30))
    _normalise(result, group, counted, nothing)
    return result


@in_place(from_length=5000)
def _normalise(result: Array, group: Array, counted: Mask, nothing: float) -> None:
    start = 0
    while start < len(result):
        end, total = start, nothing
        while end < len(result) and group[end] == group[start]:
            total += result[end] * counted[end]
            end += 1
        for row in range(start, end):
            result[row] /= max(total + result[row] * (not counted[row]), 1e-300)
        start = end


def _is_settled(gold: GoldMentions, mentions: Mentions) -> Mask:
    """Whether the labels tell if each head has an antecedent."""
    level, row = gold.labelled[mentions.document], gold.rows_for(mentions)
    disputed = symbols(mentions, "kind").test(("relative", "reflexive").__contains__)
    disputed |= numbers(mentions, "is_apposition") | numbers(mentions, "has_copula")
    return np.select(
        [level == Labelled.ALL, level == Labelled.CHAINS, level == Labelled.ENTITIES],
        [True, (row >= 0) | ~disputed, (row >= 0) & ~disputed],
        (row >= 0) & numbers(mentions, "is_pronoun"),
    )


def mention_targets(gold: GoldMentions, heads: Mentions) -> Targets:
    """Is it a mention, is it anaphoric, and is it in a chain?"""
    row = gold.rows_for(heads)
    labels = np.array([row >= 0, (row >= 0) & gold.anaphoric[row], (row >= 0) & gold.chained[row]])
    level = gold.labelled[heads.document]
    # Where only some entities are labelled, their mentions alone would teach that everything is one.
    settled = _is_settled(gold, heads) & (level <= Labelled.CHAINS)
    known = np.array([level == Labelled.ALL, settled, settled])
    return Targets(labels, known * gold.weight[heads.document], np.arange(len(heads)), True, heads.head)


def pair_targets(gold: GoldMentions, pairs: Pairs) -> Targets:
    mentions, coreferent = pairs.mentions, gold.coreferent(pairs)
    known = _is_settled(gold, mentions)[pairs.anaphor]
    rows = np.flatnonzero(known & (gold.labelled[mentions.document] == Labelled.PRONOUNS)[pairs.anaphor])
    if len(rows):
        # Another pronoun or a noun may well be the labelled name's entity too.
        asked = pairs[rows]
        unlabelled = (gold.rows_for(mentions) < 0) & ~numbers(mentions, "is_name") & numbers(mentions, "is_human")
        known[rows] = ~unlabelled[asked.antecedent] | differ(asked, "gender")
        known[rows] &= np.isin(asked.anaphor, asked.anaphor[coreferent[rows]])
    weight = known * gold.weight[mentions.document[pairs.anaphor]]
    return Targets(coreferent[None], weight[None], pairs.anaphor, True, pairs.heads[1])


def edge_targets(gold: GoldMentions, edges: Edges) -> Targets:
    row, document = gold.rows_for(edges.mentions)[edges.mention], edges.mentions.document[edges.mention]
    true = (row >= 0) & (edges.node == gold.span[edges.is_right.astype(int), row])
    known = (np.bincount(edges.group, true)[edges.group] > 0) & (gold.labelled[document] <= Labelled.CHAINS)
    return Targets(true[None], (known * gold.weight[document])[None], edges.group, False, edges.node)
