"""Trees that give the reader a second opinion on each pair.

They know what the language module does, and compare words over a whole document, so their errors are other ones.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Scores, row_keys
from ubiu_proj.configuration.settings import Config
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.boosting.scorer import Trees, TreeScorer
from ubiu_proj.text.batch import Batch

#: In a shorter document they do more harm than good.
_FEWEST_WORDS = 50
#: What the trees' log-weights get added, as they know of fewer links.
_SHIFT = 1.0
#: The least log-weight that they give, also to a pair that they have not considered.
_LEAST = -6.0


@dataclass
class Adviser:
    config: Config
    trees: Trees
    #: In a pair's score. This suits trees that know little of the text's own scheme.
    share: float = 0.25

    def pairs(self, batch: Batch, is_advised: Mask) -> Pairs:
        """Those that the trees find likely among their own mentions in these documents, with their scores."""
        scorer, batch = TreeScorer(self.trees, self.config), copy(batch)
        batch.features = {}  # the trees add their own, but what the module's rules have found is shared
        heads = scorer.heads(batch)
        heads = heads[np.flatnonzero(is_advised[heads.document])]
        likely = scorer.mentions(heads).chained >= self.config.markables.min_chance
        candidates = scorer.candidates(heads[np.flatnonzero(likely)])
        return scorer.pairs(candidates, np.zeros(len(candidates), bool)).pairs


def advised(pairs: Pairs, scores: Scores, advisers: Mapping[str, Adviser]) -> Array:
    """`advisers` are by language."""
    batch, scores = pairs.mentions.batch, scores.copy()
    is_long = np.diff(batch.document_start) >= _FEWEST_WORDS
    for code, adviser in advisers.items():
        is_advised = is_long & [language.code == code for language in batch.languages]
        rows = np.flatnonzero(is_advised[pairs.mentions.document[pairs.anaphor]])
        if len(rows):
            opinion = _opinions(adviser.pairs(batch, is_advised), pairs[rows])
            scores[rows] += adviser.share * (opinion + _SHIFT - scores[rows])
    return scores


def _opinions(theirs: Pairs, asked: Pairs) -> Array:
    """The trees' score for each pair that is `asked`."""
    earlier, later = map(np.append, theirs.heads, asked.heads)
    coordinated = [
        np.concatenate([pairs.mentions.coordinated[getattr(pairs, side)] for pairs in (theirs, asked)])
        for side in ("antecedent", "anaphor")
    ]
    distinct, pair = np.unique(row_keys([later, earlier, *coordinated], len(later)), return_inverse=True)
    opinion = np.full(len(distinct), _LEAST)
    opinion[pair[: len(theirs)]] = np.maximum(np.asarray(theirs.score), _LEAST)
    return opinion[pair[len(theirs) :]]
