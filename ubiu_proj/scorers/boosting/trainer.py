"""Growing the trees, stage by stage."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features import Table, usable
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.spans import candidate_edges
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.scorers.boosting import stages
from ubiu_proj.scorers.boosting.booster import Booster, fit_booster
from ubiu_proj.scorers.boosting.growing import TreeSettings
from ubiu_proj.scorers.boosting.lexicon import fit_lexicon
from ubiu_proj.scorers.boosting.scorer import Trees
from ubiu_proj.scorers.folds import Folds
from ubiu_proj.scorers.interface import MentionScores, PairScores, Scorer
from ubiu_proj.scorers.targets import Targets, edge_targets, mention_targets, pair_targets

log = logging.getLogger(__name__)
MARKABLES = TreeSettings("mentions", trees=120, leaves=24, rate=0.12, features=0.3, most_rows=400_000)
FIRST_PASS = TreeSettings("the first pass", trees=70, leaves=32, rate=0.3, features=0.5, most_rows=800_000)
SECOND_PASS = TreeSettings("the second pass", trees=300, leaves=32, rate=0.08, features=0.25, most_rows=1_000_000)
SPANS = TreeSettings("spans", trees=80, leaves=32, rate=0.25, features=0.4, most_rows=250_000)


class TreeTrainer(Scorer):
    """Fits each stage as it is asked for its scores, and gives held-out ones, which the next stage learns from.

    It fits the stages for which the configuration lists features, which under `scorer.kind = "none"` are none.
    """

    def __init__(self, config: Config, gold: GoldMentions, folds: Folds) -> None:
        super().__init__(config)
        self.trees, self.gold, self.folds = Trees(), gold, folds

    def mentions(self, heads: Mentions) -> MentionScores:
        features = self.config.markables.features
        if features or self.config.helper.first_pass:
            self.trees.lexicon = fit_lexicon(self.gold, self.folds.part, self.config.learner.words)
        if not features:
            return super().mentions(heads)
        targets = mention_targets(self.gold, heads)
        self.trees.markables, scores = self._fit(heads, features, targets, MARKABLES)
        return stages.rate_mentions(heads, scores)

    def pairs(self, candidates: Pairs, spared: Mask) -> PairScores:
        settings = self.config.helper
        if not settings.first_pass:
            return super().pairs(candidates, spared)
        targets = pair_targets(self.gold, candidates)
        self.trees.first_pass, scores = self._fit(candidates, settings.first_pass, targets, FIRST_PASS)
        short = stages.shortlist(candidates, stages.probabilities(candidates, scores[0]), spared, settings)
        features, targets = settings.first_pass + settings.second_pass, pair_targets(self.gold, short.pairs)
        self.trees.second_pass, scores = self._fit(short.pairs, features, targets, SECOND_PASS)
        return stages.rate_pairs(short, scores[0], settings)

    def fit_spans(self, mentions: Mentions) -> None:
        if features := self.config.markables.span_features:
            edges = candidate_edges(mentions)
            targets = edge_targets(self.gold, edges)
            self.trees.spans, _ = self._fit(edges, features, targets, SPANS)

    def _fit(
        self, table: Table, features: Sequence[str], targets: Targets, settings: TreeSettings
    ) -> tuple[Booster, Array]:
        log.info("learning %s from %s rows", settings.name, f"{len(table):,}")
        # No later stage learns from the spans' scores, so nothing is held out.
        folds = Folds(1, self.folds.part) if settings is SPANS else self.folds
        settings = replace(settings, trees=max(1, round(settings.trees * self.config.helper.effort)))
        return fit_booster(table, usable(features, self.config.learner.words), targets, settings, folds)
