"""Growing the trees, stage by stage."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features import Table, usable
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.spans import candidate_edges
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.scorers.boosting import stages
from ubiu_proj.scorers.boosting.booster import Booster, fit_booster
from ubiu_proj.scorers.boosting.forest import TreeSettings
from ubiu_proj.scorers.boosting.lexicon import fit_lexicon
from ubiu_proj.scorers.boosting.scorer import Trees
from ubiu_proj.scorers.folds import Folds
from ubiu_proj.scorers.interface import MentionScores, NoScorer, PairScores, Trainer
from ubiu_proj.scorers.targets import Targets, edge_targets, mention_targets, pair_targets

log = logging.getLogger(__name__)
MARKABLES = TreeSettings("mentions", 120, 24, 0.12, 0.3, 400_000)
FIRST_PASS = TreeSettings("the first pass", 70, 32, 0.3, 0.5, 800_000)
SECOND_PASS = TreeSettings("the second pass", 300, 32, 0.08, 0.25, 1_000_000)
SPANS = TreeSettings("spans", 80, 32, 0.25, 0.4, 250_000)
#: Trees that start from a context's opinion have less to learn.
_AFTER_CONTEXT = 0.35


class TreeTrainer(Trainer):
    """Fits the stages for which the configuration lists features, which under `scorer.kind = "none"` are none."""

    def __init__(self, config: Config, gold: GoldMentions, folds: Folds) -> None:
        self.trees = Trees()
        self.config, self.gold, self.folds = config, gold, folds

    def fit_mentions(self, heads: Mentions) -> MentionScores:
        features = self.config.markables.features
        if features or self.config.helper.first_pass:
            self.trees.lexicon = fit_lexicon(self.gold, self.folds.part, self.config.learner.words)
        if not features:
            return NoScorer().mentions(heads)
        targets = mention_targets(self.gold, heads)
        self.trees.markables, scores = self._fit(heads, features, targets, self.fit_context(heads, targets), MARKABLES)
        return stages.rate_mentions(heads, scores)

    def fit_pairs(self, candidates: Pairs, spared: Array) -> PairScores:
        settings = self.config.helper
        if not settings.first_pass:
            return NoScorer().pairs(candidates, spared)
        targets = pair_targets(self.gold, candidates)
        opinion = self.fit_context(candidates, targets)
        self.trees.first_pass, scores = self._fit(candidates, settings.first_pass, targets, None, FIRST_PASS)
        mixed = stages.with_context(candidates, scores[0], opinion)
        short = stages.shortlist(candidates, stages.probabilities(candidates, mixed), spared, settings)
        features, targets = settings.first_pass + settings.second_pass, pair_targets(self.gold, short.pairs)
        margin = None if opinion is None else stages.head_start(short.pairs)[None]
        self.trees.second_pass, scores = self._fit(short.pairs, features, targets, margin, SECOND_PASS)
        return stages.rate_pairs(short, scores[0], settings)

    def fit_spans(self, mentions: Mentions) -> None:
        if features := self.config.markables.span_features:
            edges = candidate_edges(mentions)
            targets = edge_targets(self.gold, edges)
            self.trees.spans, _ = self._fit(edges, features, targets, self.fit_context(edges, targets), SPANS)

    def fit_context(self, table: Table, targets: Targets) -> Array | None:
        """Fit what `TreeScorer.context` reads, and give its held-out opinion."""
        return None

    def _fit(
        self, table: Table, features: Sequence[str], targets: Targets, margin: Array | None, settings: TreeSettings
    ) -> tuple[Booster, Array]:
        log.info("learning %s from %s rows", settings.name, f"{len(table):,}")
        # No later stage learns from the spans' scores, so nothing is held out.
        folds = Folds(1, self.folds.part) if settings is SPANS else self.folds
        trees = settings.trees * self.config.helper.effort * (1 if margin is None else _AFTER_CONTEXT)
        return fit_booster(
            table,
            usable(features, self.config.learner.words),
            targets,
            np.zeros(targets.labels.shape, np.float32) if margin is None else margin,
            replace(settings, trees=max(1, round(trees))),
            folds,
        )
