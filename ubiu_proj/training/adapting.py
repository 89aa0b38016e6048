"""Carrying corrections over to other documents: a few more trees, fitted to the stored pairs of the learned ones."""

from collections.abc import Sequence

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.boosting.growing import TreeSettings, grow
from ubiu_proj.scorers.targets import Targets
from ubiu_proj.store.learned import Lessons

_MOST_PAIRS, _MOST_TREES = 60_000, 120
#: One tree for so many links, so that a single document moves the model only a little.
_LINKS_A_TREE = 8


def lessons_of(pairs: Pairs, coreferent: Array, rng: np.random.Generator) -> Lessons | None:
    if pairs.evidence is None or pairs.score is None:
        return None
    anaphors, place = np.unique(pairs.anaphor, return_inverse=True)
    anaphor = rng.permutation(len(anaphors)).astype(np.uint32)[place]
    order = np.argsort(anaphor, kind="stable")
    evidence = np.ascontiguousarray(pairs.evidence[order].T)
    return Lessons(evidence, pairs.score[order].astype(np.float16), anaphor[order], coreferent[order])


def fit_adapter(lessons: Sequence[Lessons]) -> Forest:
    """It depends on the lessons alone, so forgetting a document gives exactly what there was without it."""
    starts = np.cumsum([0, *(int(own.anaphor.max(initial=0)) + 1 for own in lessons)])
    anaphor = np.concatenate([own.anaphor + start for own, start in zip(lessons, starts, strict=False)])
    rows = np.flatnonzero(np.random.default_rng(0).random(starts[-1])[anaphor] * len(anaphor) < _MOST_PAIRS)
    coreferent = np.concatenate([own.coreferent for own in lessons])[rows]
    targets = Targets(coreferent[None], np.ones((1, len(rows))), anaphor[rows], True, rows)
    trees = min(_MOST_TREES, len(np.unique(anaphor[rows][coreferent])) // _LINKS_A_TREE + 1)
    evidence = np.concatenate([own.evidence for own in lessons], 1).take(rows, 1)
    margin = np.concatenate([own.score for own in lessons])[rows].astype(np.float32)
    return grow(evidence, targets, margin, TreeSettings("corrections", trees, 12, 0.08, 0.25, _MOST_PAIRS), 0)
