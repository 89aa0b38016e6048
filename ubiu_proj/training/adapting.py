"""Carrying corrections over to other documents: a few more trees, fitted to the stored pairs of the learned ones."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Scores
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.boosting.growing import TreeSettings, grow
from ubiu_proj.scorers.targets import Targets, shares
from ubiu_proj.store.learned import Lessons
from ubiu_proj.training.holding_out import held_out_folds, is_clear_gain

_MOST_PAIRS, _MOST_TREES = 60_000, 120
#: One tree for so many links, so that a few documents move the model only a little.
_LINKS_A_TREE = 8


def lessons_of(pairs: Pairs, coreferent: Mask, rng: np.random.Generator) -> Lessons | None:
    if pairs.evidence is None or pairs.score is None:
        return None
    anaphors, place = np.unique(pairs.anaphor, return_inverse=True)
    anaphor = rng.permutation(len(anaphors)).astype(np.uint32)[place]
    order = np.argsort(anaphor, kind="stable")
    evidence = np.ascontiguousarray(pairs.evidence[order].T)
    return Lessons(evidence, pairs.score[order].astype(np.float16), anaphor[order], coreferent[order])


def fit_adapter(lessons: Sequence[Lessons]) -> Forest | None:
    """None unless such trees win on held-out documents, by more than one standard error.

    It depends on the lessons alone, so forgetting a document gives exactly what there was without it.
    """
    gains = []
    for is_held_out in held_out_folds(len(lessons)):
        trees = _grown(list(compress(lessons, ~is_held_out)))
        for lesson in compress(lessons, is_held_out):
            before = lesson.score.astype(np.float32)
            gains += (_losses(lesson, before) - _losses(lesson, before + trees.scores(lesson.evidence))).tolist()
    return _grown(lessons) if is_clear_gain(np.array(gains)) else None


def _losses(lesson: Lessons, scores: Scores) -> Array:
    """By anaphor: minus the log of the chance of a right choice, which is no link where no candidate is coreferent."""
    anaphor = lesson.anaphor.astype(np.int64)
    chance = shares(scores, anaphor, np.ones(len(scores), bool), 1.0)
    of_a_right_link, of_any_link = np.bincount(anaphor, chance * lesson.coreferent), np.bincount(anaphor, chance)
    right = np.where(np.bincount(anaphor, lesson.coreferent) > 0, of_a_right_link, 1 - of_any_link)
    return -np.log(np.maximum(right, 1e-6))


def _grown(lessons: Sequence[Lessons]) -> Forest:
    starts = np.cumsum([0, *(int(lesson.anaphor.max(initial=0)) + 1 for lesson in lessons)])
    anaphor = np.concatenate([lesson.anaphor + start for lesson, start in zip(lessons, starts, strict=False)])
    rows = np.flatnonzero(np.random.default_rng(0).random(starts[-1])[anaphor] * len(anaphor) < _MOST_PAIRS)
    coreferent = np.concatenate([lesson.coreferent for lesson in lessons])[rows]
    targets = Targets(coreferent[None], np.ones((1, len(rows))), anaphor[rows], True, rows)
    trees = min(_MOST_TREES, len(np.unique(anaphor[rows][coreferent])) // _LINKS_A_TREE + 1)
    evidence = np.concatenate([lesson.evidence for lesson in lessons], 1).take(rows, 1)
    margin = np.concatenate([lesson.score for lesson in lessons])[rows].astype(np.float32)
    settings = TreeSettings("corrections", trees, leaves=12, rate=0.08, features=0.25, most_rows=_MOST_PAIRS)
    return grow(evidence, targets, margin, settings, seed=0)
