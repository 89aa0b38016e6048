"""Scoring with trained trees."""

from dataclasses import dataclass

from ubiu_proj.base.columns import Array
from ubiu_proj.configuration.settings import Boosting
from ubiu_proj.mentions.spans import candidate_edges
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.scorers.boosting import stages
from ubiu_proj.scorers.boosting.booster import Booster
from ubiu_proj.scorers.boosting.lexicon import Lexicon
from ubiu_proj.scorers.interface import MentionScores, NoScorer, PairScores


@dataclass
class Trees:
    """A stage whose configuration lists no features has no trees."""

    lexicon: Lexicon | None = None
    markables: Booster | None = None
    first_pass: Booster | None = None
    second_pass: Booster | None = None
    spans: Booster | None = None


class TreeScorer(NoScorer):
    def __init__(self, trees: Trees, settings: Boosting) -> None:
        self.trees, self.settings = trees, settings

    def mentions(self, heads: Mentions) -> MentionScores:
        if self.trees.lexicon:
            self.trees.lexicon.describe(heads.batch)
        if not self.trees.markables:
            return super().mentions(heads)
        return stages.rate_mentions(heads, self.trees.markables.scores(heads))

    def pairs(self, candidates: Pairs, spared: Array) -> PairScores:
        if not (self.trees.first_pass and self.trees.second_pass):
            return super().pairs(candidates, spared)
        probability = stages.probabilities(candidates, self.trees.first_pass.scores(candidates)[0])
        short = stages.shortlist(candidates, probability, spared, self.settings)
        matrix = self.trees.second_pass.matrix(short.pairs)
        short.pairs.evidence = matrix.T
        return stages.rate_pairs(short, self.trees.second_pass.forests[0].scores(matrix), self.settings)

    def spans(self, mentions: Mentions) -> Array:
        if not self.trees.spans:
            return super().spans(mentions)
        edges = candidate_edges(mentions)
        return stages.best_edges(edges, self.trees.spans.scores(edges)[0])
