"""The three small networks over the encoder's vectors: for mentions, for pairs and for span edges."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.configuration.settings import Scoring
from ubiu_proj.features import Table
from ubiu_proj.features.meaning import phrase_vectors, word_vectors
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs
from ubiu_proj.scorers.neural.attention import STEPS, attention
from ubiu_proj.scorers.neural.network import Arithmetic, Network, Networks, Tensor, feature_codes

Parameters = Mapping[str, Tensor]
#: Among the shapes of weights: the size of the vocabulary, the encoder's width, and twice its attention heads.
VOCABULARY, WIDTH, ATTENTION = -1, -2, -3
#: The vectors have more dimensions than a corpus can pin down. Damped, their weights learn slowly and fit less noise.
_DAMPING = 0.1


class Reader:
    """A table as a network's input."""

    #: The shape of each weight.
    shapes: ClassVar[dict[str, tuple[int, ...]]]
    #: How many rows are scored at once, which is also a step of training.
    block: ClassVar[int]
    network: Network
    #: By row: a block never divides a run of equal values.
    group: Array

    def scores(self, weights: Parameters, rows: Array, do: Arithmetic) -> Tensor:
        """(rows, questions)"""
        raise NotImplementedError

    def blocks(self, rows: Array, size: int) -> Iterator[Array]:
        groups = self.group[rows]
        return (block for block in np.split(rows, np.searchsorted(groups, groups[size::size])) if len(block))


class MentionReader(Reader):
    shapes: ClassVar = {
        "head": (WIDTH, 128), "features": (VOCABULARY, 128), "hidden": (128, 64), "hidden_bias": (64,), "out": (64, 3),
    }  # fmt: skip
    block = 512

    def __init__(self, heads: Mentions, network: Network, settings: Scoring, extend: bool) -> None:
        self.network, self.group = network, np.arange(len(heads))
        self._vectors, self._head = word_vectors(heads.batch), heads.head
        self._codes = feature_codes(heads, settings.head_features, network.vocabulary, extend)

    def scores(self, weights: Parameters, rows: Array, do: Arithmetic) -> Tensor:
        read = do.drop(do.tensor(self._vectors[self._head[rows]]), 0.4) @ weights["head"] * _DAMPING
        read = do.relu(read + do.summed(weights["features"], self._codes[rows], 0.1))
        return do.relu(do.drop(read, 0.2) @ weights["hidden"] + weights["hidden_bias"]) @ weights["out"]


class PairReader(Reader):
    shapes: ClassVar = {
        "head": (WIDTH, 256), "phrase": (WIDTH, 256), "mention_features": (VOCABULARY, 256),
        "earlier": (256, 192), "later": (256, 192), "product": (128, 64), "features": (VOCABULARY, 64),
        "hidden": (64, 32), "hidden_bias": (32,), "out": (32, 1), "direct": (128, 1), "attention": (ATTENTION, 64),
    }  # fmt: skip
    block = 12_000

    def __init__(self, pairs: Pairs, networks: Networks, settings: Scoring, extend: bool) -> None:
        mentions, network = pairs.mentions, networks.pairs
        self._attention = attention(pairs, networks) if len(pairs) else np.zeros((0, 0), np.int8)
        self.network, self.group, self._antecedent = network, pairs.anaphor, pairs.antecedent
        self._vectors, self._head, self._phrases = word_vectors(mentions.batch), mentions.head, phrase_vectors(mentions)
        self._mention_codes = feature_codes(mentions, settings.mention_features, network.vocabulary, extend)
        self._codes = feature_codes(pairs, settings.pair_features, network.vocabulary, extend)
        # A pair's features are a small part of the vocabulary, and training multiplies by that part for every pair.
        self._used = np.flatnonzero([own.partition("=")[0] in settings.pair_features for own in network.vocabulary])
        places = np.full(1 << 15, len(self._used), np.int16)
        places[self._used] = np.arange(len(self._used))
        for start in range(0, len(pairs), self.block):  # indexing makes a copy four times the size
            self._codes[start : start + self.block] = places[self._codes[start : start + self.block]]

    def mentions(self, weights: Parameters, rows: Array, do: Arithmetic) -> Tensor:
        """What the network makes of each mention."""
        read = do.drop(do.tensor(self._vectors[self._head[rows]]), 0.5) @ weights["head"]
        read = read + do.drop(do.tensor(self._phrases[rows]), 0.5) @ weights["phrase"]
        return do.relu(read * _DAMPING + do.summed(weights["mention_features"], self._mention_codes[rows], 0.1))

    def scores(self, weights: Parameters, rows: Array, do: Arithmetic) -> Tensor:
        involved, place = np.unique(np.concatenate([self._antecedent[rows], self.group[rows]]), return_inverse=True)
        mentions = do.drop(self.mentions(weights, involved, do), 0.3)
        earlier, later = place[: len(rows)], place[len(rows) :]

        def side(name: str, columns: slice, places: Array) -> Tensor:
            return do.rows(mentions @ weights[name][:, columns], places)

        product = side("earlier", slice(128), earlier) * side("later", slice(128), later)
        pair = (
            side("earlier", slice(128, None), earlier)
            + side("later", slice(128, None), later)
            + product @ weights["product"]
            + do.tensor(self._attention[rows]) @ (weights["attention"] / STEPS)
        )
        pair = do.relu(pair + do.summed(do.rows(weights["features"], self._used), self._codes[rows]))
        return do.relu(pair @ weights["hidden"] + weights["hidden_bias"]) @ weights["out"] + product @ weights["direct"]


class EdgeReader(Reader):
    shapes: ClassVar = {
        "word": (WIDTH, 96), "head": (96, 128), "edge": (96, 128), "beyond": (96, 128), "features": (VOCABULARY, 64),
        "hidden": (64, 32), "hidden_bias": (32,), "out": (32, 1),
    }  # fmt: skip
    block = 2000

    def __init__(self, edges: Edges, network: Network, settings: Scoring, extend: bool) -> None:
        batch = edges.mentions.batch
        self.network, self.group, self._is_right = network, edges.group, edges.is_right
        beyond = np.where(edges.is_right, batch.step("next", edges.node), batch.step("prev", edges.node))
        self._nodes = np.array(
            [edges.mentions.head[edges.mention], edges.node, np.where(beyond >= 0, beyond, edges.node)]
        )
        self._vectors = word_vectors(batch)
        self._codes = feature_codes(edges, settings.edge_features, network.vocabulary, extend)

    def scores(self, weights: Parameters, rows: Array, do: Arithmetic) -> Tensor:
        involved, places = np.unique(self._nodes[:, rows], return_inverse=True)
        words = do.drop(do.tensor(self._vectors[involved]), 0.3) @ weights["word"] * (2 * _DAMPING)
        # Each word has one half for left edges and one for right edges.
        head, edge, beyond = (
            do.rows((words @ weights[name]).reshape(-1, 64), 2 * own + self._is_right[rows])
            for name, own in zip(("head", "edge", "beyond"), places, strict=True)
        )
        features = do.summed(weights["features"], self._codes[rows])
        read = do.relu(head + edge + beyond + head * (edge + beyond) / 4 + features)
        return do.relu(read @ weights["hidden"] + weights["hidden_bias"]) @ weights["out"]


def reader_for(table: Table, networks: Networks, settings: Scoring, extend: bool = False) -> Reader:
    if isinstance(table, Mentions):
        return MentionReader(table, networks.mentions, settings, extend)
    if isinstance(table, Pairs):
        return PairReader(table, networks, settings, extend)
    return EdgeReader(table, networks.edges, settings, extend)


def read_rows(reader: Reader, members: Sequence[Parameters], rows: Array) -> Array:
    """(questions, rows): the members' mean score."""
    do, questions = Arithmetic(), reader.shapes["out"][1]
    blocks = (
        np.mean([reader.scores(weights, block, do) for weights in members], 0)
        for block in reader.blocks(rows, reader.block)
    )
    return np.concatenate([np.zeros((0, questions), np.float32), *blocks]).T
