"""Thresholds and confidences, from verdicts on held-out documents."""

from dataclasses import replace

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities
from ubiu_proj.configuration.settings import Linking
from ubiu_proj.evaluation.metrics import Side, conll_f1, count
from ubiu_proj.linking.linker import FAMILIES, Linker, Links, Tuning, untuned
from ubiu_proj.memory.instances import Verdicts
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.tables import Pairs

_THRESHOLDS = np.arange(0.15, 0.66, 0.05).round(2).tolist()
_MERGES = [0.6, 0.7, 0.8, 0.9, 2.0]
_FEWEST_LINKS = 200
#: Few documents favour a threshold by luck. So moving one from its usual value must gain so many points a unit.
_PRICE_OF_MOVING = 1.5
#: A family's threshold stays within so much of the common one.
_FAMILY_REACH = 0.16
_LINKS_A_BIN, _MOST_BINS = 100, 20


class HeadScorer:
    """Scores links on arrays, by head match without singletons. It skips spans, which makes it fast."""

    def __init__(self, gold: GoldMentions, pairs: Pairs) -> None:
        self._mentions, self._gold = (mentions := pairs.mentions), gold
        self._documents = np.unique(mentions.document[pairs.anaphor])
        row = gold.rows_for(mentions)
        self._true = np.where((row >= 0) & gold.chained[row], gold.entity[row], -1)

    def counts(self, links: Links) -> Array:
        matched = (self._true >= 0) & (np.bincount(links.entity)[links.entity] > 1)
        key = self._side(self._gold.entity, self._gold.mentions.document, self._true[matched])
        response = self._side(links.entity, self._mentions.document, links.entity[matched])
        return count(key, response, len(self._mentions.batch.documents))

    def conll(self, links: Links) -> float:
        return float(conll_f1(self.counts(links)[self._documents].sum(0)))

    @staticmethod
    def _side(entity: Array, document: Array, matched: Array) -> Side:
        size = np.bincount(entity)
        home = np.zeros(len(size), int)
        home[entity] = document
        return Side(size[size > 1], home[size > 1], (np.cumsum(size > 1) - 1)[matched], np.ones(len(matched), bool))


def tune(pairs: Pairs, verdicts: Verdicts, gold: GoldMentions, settings: Linking, start: Tuning | None) -> Tuning:
    """`start` is the tuning of the model that training goes on from."""
    linker, scorer = Linker(pairs, verdicts, settings), HeadScorer(gold, pairs)
    tuning = usual = replace(untuned(), thresholds=(start or untuned()).thresholds)
    if np.count_nonzero(linker.link(tuning).chosen >= 0) < _FEWEST_LINKS:
        return tuning

    def best(options: list[Tuning], smooth: bool = True) -> Tuning:
        scores = np.array([scorer.conll(linker.link(option)) for option in options])
        # A lucky threshold rarely has lucky neighbours.
        smoothed = np.convolve(np.pad(scores, 1, "edge"), [1 / 3] * 3, "valid") if smooth else scores
        moved = np.abs(np.subtract([option.thresholds for option in options], usual.thresholds)).sum(1)
        return options[int((smoothed - _PRICE_OF_MOVING * moved).argmax())]

    tuning = best([replace(tuning, thresholds=[value] * len(FAMILIES)) for value in _THRESHOLDS])
    for family in range(len(FAMILIES)):
        before, now, after = tuning.thresholds[:family], tuning.thresholds[family], tuning.thresholds[family + 1 :]
        near = [value for value in _THRESHOLDS if abs(value - now) < _FAMILY_REACH]
        tuning = best([replace(tuning, thresholds=[*before, value, *after]) for value in near])
    tuning = best([replace(tuning, merge=value) for value in reversed(_MERGES)], smooth=False)
    chosen = linker.link(tuning).chosen
    return _calibrated(tuning, linker.share[chosen[chosen >= 0]], gold.coreferent(pairs)[chosen[chosen >= 0]])


def _calibrated(tuning: Tuning, share: Probabilities, right: Array) -> Tuning:
    from scipy.optimize import isotonic_regression

    bins = np.array_split(np.argsort(share, kind="stable"), int(np.clip(len(share) // _LINKS_A_BIN, 1, _MOST_BINS)))
    rates = isotonic_regression([(right[rows].sum() + 0.5) / (len(rows) + 1) for rows in bins]).x
    votes = [round(float(share[rows].mean()), 4) for rows in bins if len(rows)]
    return replace(tuning, votes=votes, confidences=rates.round(4).tolist()) if votes else tuning
