"""The three small networks over the encoder's vectors: for mentions, for pairs and for span edges."""

from collections.abc import Callable, Sequence

import numpy as np

from ubiu_proj.base.columns import Array, Rows, as_symbols
from ubiu_proj.configuration.settings import Scoring
from ubiu_proj.features import Table, feature
from ubiu_proj.features.meaning import phrase_vectors, word_vectors
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs
from ubiu_proj.scorers.frozen.attention import STEPS, attention
from ubiu_proj.scorers.frozen.stored import Network, Networks, Weights

#: The vectors' weights were trained at this scale.
_DAMPING = 0.1
_ROWS_AT_ONCE = 4096


class _Features:
    """Each row's values, as rows of the weights that read features."""

    def __init__(self, table: Table, names: Sequence[str], network: Network) -> None:
        index = {name: place for place, name in enumerate(network.vocabulary)}
        self._codes = []
        for name in names:
            column = as_symbols(feature(table, name))
            places = [index.get(f"{name}={value}", len(index)) for value in column.names]
            self._codes.append(np.array(places, np.int16)[column.codes])

    def summed(self, table: Array, rows: Rows) -> Array:
        """A value that training never saw counts for nothing."""
        table, sums = np.pad(table, ((0, 1), (0, 0))), np.zeros((len(rows), table.shape[1]), np.float32)
        for codes in self._codes:
            sums += table[codes[rows]]
        return sums


def _relu(values: Array) -> Array:
    return np.maximum(values, 0, out=values)


def _output(weights: Weights, hidden: Array) -> Array:
    return _relu(_relu(hidden) @ weights["hidden"] + weights["hidden_bias"]) @ weights["out"]


def _mean_scores(network: Network, rows: int, score: Callable[[Weights, Array], Array]) -> Array:
    """(questions, rows)"""
    members = list(map(in_full, network.members))
    blocks = np.split(np.arange(rows), range(_ROWS_AT_ONCE, rows, _ROWS_AT_ONCE))
    return np.concatenate([np.mean([score(weights, block) for weights in members], 0) for block in blocks]).T


def in_full(weights: Weights) -> Weights:
    return {name: values.astype(np.float32) for name, values in weights.items()}


def mention_scores(heads: Mentions, networks: Networks, settings: Scoring) -> Array:
    vectors, features = word_vectors(heads.batch), _Features(heads, settings.head_features, networks.mentions)

    def score(weights: Weights, rows: Rows) -> Array:
        read = vectors[heads.head[rows]].astype(np.float32) @ weights["head"] * _DAMPING
        return _output(weights, read + features.summed(weights["features"], rows))

    return _mean_scores(networks.mentions, len(heads), score)


def mention_reader(mentions: Mentions, networks: Networks, settings: Scoring) -> Callable[[Weights, Array], Array]:
    """What a member of the pair network makes of some of the mentions."""
    vectors, phrases = word_vectors(mentions.batch), phrase_vectors(mentions)
    features = _Features(mentions, settings.mention_features, networks.pairs)

    def read(weights: Weights, rows: Rows) -> Array:
        head, phrase = vectors[mentions.head[rows]].astype(np.float32), phrases[rows].astype(np.float32)
        meaning = (head @ weights["head"] + phrase @ weights["phrase"]) * _DAMPING
        return _relu(meaning + features.summed(weights["mention_features"], rows))

    return read


def pair_scores(pairs: Pairs, networks: Networks, settings: Scoring) -> Array:
    read, attended = mention_reader(pairs.mentions, networks, settings), attention(pairs, networks)
    features = _Features(pairs, settings.pair_features, networks.pairs)
    factors = len(networks.pairs.members[0]["direct"])

    def score(weights: Weights, rows: Rows) -> Array:
        involved, places = np.unique([pairs.antecedent[rows], pairs.anaphor[rows]], return_inverse=True)
        mentions = read(weights, involved)
        earlier, later = ((mentions @ weights[side])[at] for side, at in zip(("earlier", "later"), places, strict=True))
        product = earlier[:, :factors] * later[:, :factors]
        hidden = earlier[:, factors:] + later[:, factors:] + product @ weights["product"]
        hidden += attended[rows].astype(np.float32) @ (weights["attention"] / STEPS)
        return _output(weights, hidden + features.summed(weights["features"], rows)) + product @ weights["direct"]

    return _mean_scores(networks.pairs, len(pairs), score)


def edge_scores(edges: Edges, networks: Networks, settings: Scoring) -> Array:
    batch, features = edges.mentions.batch, _Features(edges, settings.edge_features, networks.edges)
    beyond = np.where(edges.is_right, batch.step("next", edges.node), batch.step("prev", edges.node))
    nodes = np.array([edges.mentions.head[edges.mention], edges.node, np.where(beyond >= 0, beyond, edges.node)])

    def score(weights: Weights, rows: Rows) -> Array:
        involved, places = np.unique(nodes[:, rows], return_inverse=True)
        words = word_vectors(batch)[involved].astype(np.float32) @ weights["word"] * (2 * _DAMPING)
        # Each word has one half for left edges and one for right edges.
        head, edge, after = (
            (words @ weights[name]).reshape(-1, len(weights["hidden"]))[2 * at + edges.is_right[rows]]
            for name, at in zip(("head", "edge", "beyond"), places, strict=True)
        )
        hidden = head + edge + after + head * (edge + after) / 4
        return _output(weights, hidden + features.summed(weights["features"], rows))

    return _mean_scores(networks.edges, len(edges), score)
