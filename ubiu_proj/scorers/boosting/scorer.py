"""Scoring with trained trees."""

from dataclasses import dataclass

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features import Table
from ubiu_proj.mentions.spans import candidate_edges
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs
from ubiu_proj.scorers.boosting import stages
from ubiu_proj.scorers.boosting.booster import Booster
from ubiu_proj.scorers.boosting.lexicon import Lexicon
from ubiu_proj.scorers.interface import MentionScores, PairScores, Scorer


@dataclass
class Trees:
    """A stage whose configuration lists no features has no trees."""

    lexicon: Lexicon | None = None
    markables: Booster | None = None
    first_pass: Booster | None = None
    second_pass: Booster | None = None
    spans: Booster | None = None


class TreeScorer(Scorer):
    def __init__(self, trees: Trees, config: Config) -> None:
        super().__init__(config)
        self.trees, self.settings = trees, config.helper

    def mentions(self, heads: Mentions) -> MentionScores:
        if self.trees.lexicon:
            self.trees.lexicon.describe(heads.batch)
        if not self.trees.markables:
            return super().mentions(heads)
        return stages.rate_mentions(heads, self._scores(self.trees.markables, heads))

    def pairs(self, candidates: Pairs, spared: Mask) -> PairScores:
        if not (self.trees.first_pass and self.trees.second_pass):
            return super().pairs(candidates, spared)
        scores = stages.with_context(candidates, self.trees.first_pass.scores(candidates)[0], self.context(candidates))
        short = stages.shortlist(candidates, stages.probabilities(candidates, scores), spared, self.settings)
        matrix = self.trees.second_pass.matrix(short.pairs)
        short.pairs.evidence = matrix.T
        scores = stages.head_start(short.pairs) + self.trees.second_pass.forests[0].scores(matrix)
        return stages.rate_pairs(short, scores, self.settings)

    def spans(self, mentions: Mentions) -> Array:
        if not self.trees.spans:
            return super().spans(mentions)
        edges = candidate_edges(mentions)
        return stages.best_edges(edges, self._scores(self.trees.spans, edges)[0])

    def context(self, table: Table) -> Array | None:
        """(questions, rows): a first opinion from what the words mean, which the trees add to."""
        return None

    def _scores(self, booster: Booster, table: Mentions | Edges) -> Array:
        opinion = self.context(table)
        return booster.scores(table) if opinion is None else opinion + booster.scores(table)
