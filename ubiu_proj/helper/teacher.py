"""The judge during training: it fits each stage as the pipeline reaches it, and answers with held-out scores."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..columns import Array, rank_in_run
from ..config import Config
from ..features import Table, usable
from ..markables.heads import Annotation
from ..mentions import Edges, Mentions, Pairs, Text
from .booster import Lesson, fit_booster
from .forest import Growth
from .lexicon import fit_lexicon
from .stages import Helper

log = logging.getLogger(__name__)
GROWTH = {
    "markables": Growth(120, 24, 0.12, "flag", 0.3),
    "first_pass": Growth(70, 32, 0.3, "optional choice", 0.5),
    "second_pass": Growth(300, 32, 0.08, "optional choice", 0.25),
    "spans": Growth(80, 32, 0.25, "choice", 0.4),
}
#: Rows beyond these add much time and little accuracy.
_MOST_ROWS = {"markables": 400_000, "first_pass": 800_000, "second_pass": 1_000_000, "spans": 250_000}
_SMALL_CORPUS = 60_000


def fold_count(config: Config, words: int) -> int:
    """A small corpus can spare fewer documents, and can afford more folds."""
    return config.helper.folds * (2 if words < _SMALL_CORPUS and config.helper.first_pass else 1)


class Teacher:
    def __init__(self, config: Config, annotation: Annotation, part: Array) -> None:
        """`part` gives each word the number of its document, or of its piece of one."""
        self.helper = Helper()
        self._config, self._annotation, self._part = config, annotation, part

    def describe(self, text: Text) -> None:
        self.helper.lexicon = fit_lexicon(self._annotation, self._part, self._config.learner.words)

    def scores(self, stage: str, table: Table) -> Sequence[Array]:
        config = self._config
        names = {
            "markables": config.markables.features,
            "first_pass": config.helper.first_pass,
            "second_pass": config.helper.first_pass + config.helper.second_pass,
            "spans": config.markables.span_features,
        }[stage]
        log.info("learning %s from %s rows", stage.replace("_", " "), f"{len(table):,}")
        lesson = self._lesson(table)
        share = _MOST_ROWS[stage] / max(1, int(lesson.sample.sum()))
        lesson.sample &= np.random.default_rng(0).random(lesson.group.max(initial=0) + 1)[lesson.group] < share
        growth = replace(GROWTH[stage], trees=max(1, round(GROWTH[stage].trees * config.helper.effort)))
        folds = 1 if stage == "spans" else fold_count(config, len(self._part))
        self.helper.boosters[stage], scores = fit_booster(
            table, usable(names, config.learner.words), lesson, growth, folds
        )
        return scores

    def _lesson(self, table: Table) -> Lesson:
        annotation, everything = self._annotation, np.ones(len(table), bool)
        if isinstance(table, Mentions):
            row = annotation.rows_for(table)
            order = np.argsort(annotation.entity, kind="stable")
            anaphoric = np.zeros(len(order), bool)
            anaphoric[order] = rank_in_run(annotation.entity[order]) > 0
            targets = [row >= 0, (row >= 0) & anaphoric[row], (row >= 0) & annotation.chained[row]]
            return Lesson(targets, np.arange(len(table)), self._part[table.head], everything)
        if isinstance(table, Pairs):
            return Lesson([annotation.coreferent(table)], table.anaphor, self._part[table.heads[1]], everything)
        return self._span_lesson(table)

    def _span_lesson(self, edges: Edges) -> Lesson:
        row = self._annotation.rows_for(edges.mentions)[edges.mention]
        true = (row >= 0) & (edges.node == self._annotation.span[edges.is_right.astype(int), row])
        reachable = np.bincount(edges.group, true)[edges.group] > 0
        return Lesson([true], edges.group, self._part[edges.node], reachable)
