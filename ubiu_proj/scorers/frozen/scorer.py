"""The networks give an opinion, trees correct it, and each pair gets its key in the memory."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows, as_symbols
from ubiu_proj.configuration.settings import Config
from ubiu_proj.encoding.encoder import load_encoder
from ubiu_proj.features import Table
from ubiu_proj.features.meaning import unit, word_vectors
from ubiu_proj.features.word import word_feature
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.reader.stored import KeySpace
from ubiu_proj.scorers.boosting.scorer import Trees, TreeScorer
from ubiu_proj.scorers.frozen.networks import edge_scores, in_full, mention_reader, mention_scores, pair_scores
from ubiu_proj.scorers.frozen.stored import Networks
from ubiu_proj.scorers.frozen.vectors import node_vectors
from ubiu_proj.scorers.interface import MentionScores, PairScores
from ubiu_proj.scorers.keys import keys_of
from ubiu_proj.text.batch import Batch

_AT_ONCE, _MOST_DEVIATIONS = 4096, 6


class FrozenScorer(TreeScorer):
    def __init__(self, networks: Networks, trees: Trees, config: Config, device: str | None) -> None:
        super().__init__(trees, config)
        self._networks, self._device = networks, device

    def encode(self, batch: Batch) -> tuple[Array, None]:
        vectors = node_vectors(batch, load_encoder(self._networks.encoder, {}, self._device))
        for start in range(0, len(vectors), _AT_ONCE):  # a book's vectors are most of its memory
            rows = vectors[start : start + _AT_ONCE]
            standard = (rows.astype(np.float32) - self._networks.centre) / self._networks.spread
            rows[:] = standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        return vectors, None

    def mentions(self, heads: Mentions) -> MentionScores:
        known, scheme = self._networks.schemes, as_symbols(word_feature(heads.batch, "scheme"))
        heads.batch.features["scheme"] = scheme.map(lambda name: name if name in known else known[0])
        return super().mentions(heads)

    def pairs(self, candidates: Pairs, spared: Mask) -> PairScores:
        scored, networks, mentions = super().pairs(candidates, spared), self._networks, candidates.mentions
        read, weights = mention_reader(mentions, networks, self.config.scorer), in_full(networks.pairs.members[0])

        def meanings(rows: Rows) -> Array:
            head = word_vectors(mentions.batch)[mentions.head[rows]]
            return np.concatenate([unit(head), unit(read(weights, rows))], 1)

        scored.pairs.key = keys_of(scored.pairs, meanings, KeySpace(networks.key_centre, networks.key_directions))
        return scored

    def context(self, table: Table) -> Array:
        if isinstance(table, Mentions):
            return mention_scores(table, self._networks, self.config.scorer)
        if isinstance(table, Pairs):
            return pair_scores(table, self._networks, self.config.scorer)
        return edge_scores(table, self._networks, self.config.scorer)
