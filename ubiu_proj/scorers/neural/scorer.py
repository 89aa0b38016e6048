"""Scoring with an encoder: its networks give an opinion, trees correct it, and each pair gets its key in the memory."""

from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, as_symbols
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features import Table
from ubiu_proj.features.word import word_feature
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.scorers.boosting.scorer import Trees, TreeScorer
from ubiu_proj.scorers.interface import MentionScores, PairScores
from ubiu_proj.scorers.neural.encoder import load_encoder
from ubiu_proj.scorers.neural.keys import set_keys
from ubiu_proj.scorers.neural.network import Networks, Weights
from ubiu_proj.scorers.neural.readers import read_rows, reader_for

_AT_ONCE = 4096


def standardise(vectors: Array, networks: Networks) -> Array:
    """In place, and by slices, since a book's vectors are most of its memory."""
    for start in range(0, len(vectors), _AT_ONCE):
        rows = vectors[start : start + _AT_ONCE]
        rows[:] = np.clip((rows.astype(np.float32) - networks.centre) / networks.spread, -6, 6)
    return vectors


def in_full(weights: Weights) -> Weights:
    return {name: own.astype(np.float32) for name, own in weights.items()}


class NeuralScorer(TreeScorer):
    def __init__(self, networks: Networks, trees: Trees, config: Config) -> None:
        super().__init__(trees, config.helper)
        self.networks, self._config = networks, config

    def mentions(self, heads: Mentions) -> MentionScores:
        vectors = load_encoder(self.networks.encoder).encode(heads.batch, self.keeps_vectors)
        heads.batch.vectors = standardise(vectors, self.networks)
        known, scheme = self.networks.schemes, as_symbols(word_feature(heads.batch, "scheme"))
        heads.batch.features["scheme"] = scheme.map(lambda name: name if name in known else known[0])
        return super().mentions(heads)

    def pairs(self, candidates: Pairs, spared: Array) -> PairScores:
        scored = super().pairs(candidates, spared)
        set_keys(scored.pairs, self.networks, self._members[id(self.networks.pairs)][0], self._config.scorer)
        return scored

    def context(self, table: Table) -> Array:
        reader = reader_for(table, self.networks, self._config.scorer)
        return read_rows(reader, self._members[id(reader.network)], np.arange(len(table)))

    @cached_property
    def _members(self) -> dict[int, list[Weights]]:
        networks = (self.networks.mentions, self.networks.pairs, self.networks.edges)
        return {id(network): list(map(in_full, network.members)) for network in networks}
