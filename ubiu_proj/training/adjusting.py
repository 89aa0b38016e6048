"""Fitting a reader's adjustment to the learned documents. It is kept only if it wins on those that it has not seen."""

from collections.abc import Sequence

import numpy as np

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.reader.stored import KeySpace
from ubiu_proj.scorers.reading.adjustment import (
    AS_ANAPHOR,
    AS_ANTECEDENT,
    AS_MENTION,
    CODES,
    Adjustment,
    MentionTraits,
    pair_codes,
)
from ubiu_proj.scorers.targets import mention_targets, pair_targets
from ubiu_proj.store.learned import ReaderLessons
from ubiu_proj.training.holding_out import held_out_folds, is_clear_gain

#: How strongly weights are drawn to 0. The weaker ones are tried for as long as they do better on held-out documents.
_PENALTIES = (50.0, 20.0)
_ITERATIONS = 30
#: A pair with a lower score teaches nothing unless it is coreferent.
_NEGLIGIBLE = -7.0
#: The bounds on the scale and the shift that calibrate the reader's scores.
_SCALES, _SHIFTS = (0.3, 1.0), (-3.0, 3.0)
#: From a feature's fitted weights to those that it has as an anaphor, an antecedent and a mention. What is seldom a
#: mention is seldom linked, and a document holds many more examples of the first.
_TIES = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.25, 1]])


def reader_lessons(pairs: Pairs, gold: GoldMentions, space: KeySpace) -> list[ReaderLessons]:
    """For each document. `pairs` are all the candidates, with their scores. The order of the text is not kept."""
    mentions, score, targets = pairs.mentions, np.asarray(pairs.score), pair_targets(gold, pairs)
    traits, codes, coreferent = MentionTraits.of(mentions, space), pair_codes(pairs), targets.labels[0]
    is_mention = mention_targets(gold, mentions)
    counts = (targets.weight[0] > 0) & (coreferent | (score > _NEGLIGIBLE))
    lessons = []
    for number in range(len(mentions.batch.documents)):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(mentions.document == number))
        place = np.zeros(len(mentions), np.uint32)
        place[rows] = np.arange(len(rows))
        kept = np.flatnonzero(counts & (mentions.document[pairs.anaphor] == number))
        kept = kept[np.lexsort((place[pairs.antecedent[kept]], place[pairs.anaphor[kept]]))]
        lessons.append(
            ReaderLessons(
                traits[rows],
                np.where(is_mention.weight[0, rows] > 0, is_mention.labels[0, rows], -1).astype(np.int8),
                place[pairs.anaphor[kept]],
                place[pairs.antecedent[kept]],
                codes[kept],
                score[kept].astype(np.float16),
                coreferent[kept],
            )
        )
    return lessons


def fit_adjustment(lessons: Sequence[ReaderLessons]) -> Adjustment | None:
    """It depends on the lessons alone, so forgetting a document gives exactly what there was without it."""
    if not (folds := held_out_folds(len(lessons))):
        return None
    whole = _Problem(lessons)
    unchanged = whole.link_losses(np.zeros(whole.size))
    weights, chosen, best = [np.zeros(whole.size) for _ in folds], None, 0.0
    for penalty in _PENALTIES:
        weights = [whole.fit(penalty, start, ~fold) for start, fold in zip(weights, folds, strict=True)]
        gains = unchanged - sum(whole.link_losses(fitted) * fold for fitted, fold in zip(weights, folds, strict=True))
        if gains.mean() <= best or not is_clear_gain(gains):
            break
        chosen, best = (penalty, np.mean(weights, 0)), gains.mean()
    return chosen and whole.adjustment(whole.fit(*chosen, np.ones(len(lessons), bool)))


class _Problem:
    """All lessons as two matrices: of the mentions' features, and of the pairs'. Weights are one flat vector."""

    def __init__(self, lessons: Sequence[ReaderLessons]) -> None:
        from scipy import sparse

        def joined(name: str) -> Array:
            return np.concatenate([getattr(lesson, name) for lesson in lessons])

        def one_hot(codes: Array) -> tuple[sparse.csr_array, Array]:
            """Only the codes that occur get a column."""
            used, columns = np.unique(codes.ravel(), return_inverse=True)
            rows = np.arange(0, codes.size + 1, codes.shape[1])
            return sparse.csr_array((np.ones(codes.size), columns, rows), (len(codes), len(used))), used

        sizes = [len(lesson.is_mention) for lesson in lessons]
        start = np.repeat(np.cumsum([0, *sizes[:-1]]), [len(lesson.score) for lesson in lessons])
        self._documents, self._document = len(lessons), np.repeat(np.arange(len(lessons)), sizes)
        self._anaphor, self._antecedent = start + joined("anaphor"), start + joined("antecedent")
        self._score, self._coreferent, self._is_mention = joined("score"), joined("coreferent"), joined("is_mention")
        self._mention_score = np.concatenate([lesson.mentions.score for lesson in lessons])
        self._numbers = np.concatenate([lesson.mentions.numbers() for lesson in lessons]).astype(np.float64)
        self._codes, self._used = one_hot(np.concatenate([lesson.mentions.codes for lesson in lessons]))
        self._pair_codes, self._used_by_pairs = one_hot(joined("codes"))
        self._is_new = np.bincount(self._anaphor, self._coreferent, sum(sizes)) == 0
        self._cuts = 3 * np.cumsum([len(self._used), self._numbers.shape[1]])
        self.size = int(self._cuts[-1]) + len(self._used_by_pairs)
        self._scale = self._calibrate()

    def _calibrate(self) -> float:
        """The reader is too sure of itself on any new text, and the memory allows for that already.

        So the scores are calibrated first, and the weights learn only what remains. Returns the scores' scale.
        """
        from scipy.optimize import minimize

        scores = self._score.astype(np.float64)

        def loss(line: Array) -> float:
            self._score = line[0] * scores + line[1]
            return float(self._links(np.zeros(self.size), np.zeros((len(self._is_new), 3)))[0].sum())

        line = minimize(loss, np.array([1.0, 0.0]), bounds=[_SCALES, _SHIFTS]).x
        loss(line)
        return float(line[0])

    def fit(self, penalty: float, start: Array, documents: Array) -> Array:
        """To the documents for which `documents` is true."""
        from scipy.optimize import minimize

        options = {"maxiter": _ITERATIONS}
        return minimize(self._loss, start, (penalty, documents[self._document]), "L-BFGS-B", True, options=options).x

    def link_losses(self, weights: Array) -> Array:
        """By document, for one mention."""
        losses = self._links(weights, self._sides(weights))[0]
        sums, counts = (np.bincount(self._document, values, self._documents) for values in (losses, None))
        return sums / np.maximum(counts, 1)

    def adjustment(self, weights: Array) -> Adjustment:
        by_code, by_number, by_pair_code = (part.astype(np.float32) for part in self._parts(weights / self._scale))
        fitted = Adjustment(np.zeros((CODES, 3), np.float32), by_number, np.zeros(CODES, np.float32))
        fitted.by_code[self._used], fitted.by_pair_code[self._used_by_pairs] = by_code, by_pair_code
        for table in (fitted.by_code, fitted.by_number):
            table[:, AS_MENTION] *= self._scale
        return fitted

    def _parts(self, weights: Array) -> tuple[Array, Array, Array]:
        """Those of the mentions' codes and numbers, with three columns each, and those of the pairs' codes."""
        by_code, by_number, by_pair_code = np.split(weights, self._cuts)
        return by_code.reshape(-1, 3) @ _TIES, by_number.reshape(-1, 3) @ _TIES, by_pair_code

    def _sides(self, weights: Array) -> Array:
        by_code, by_number, _ = self._parts(weights)
        return self._codes @ by_code + self._numbers @ by_number

    def _links(self, weights: Array, sides: Array) -> tuple[Array, Array]:
        """Each mention's loss, for which any true antecedent will do, and its derivative by each pair's score."""
        added = sides[self._anaphor, AS_ANAPHOR] + sides[self._antecedent, AS_ANTECEDENT]
        odds = np.exp((self._score + added + self._pair_codes @ weights[self._cuts[-1] :]).clip(-30, 30))
        total = 1 + np.bincount(self._anaphor, odds, len(sides))
        right = self._is_new + np.bincount(self._anaphor, odds * self._coreferent, len(sides))
        return np.log(total / right), odds / total[self._anaphor] - odds * self._coreferent / right[self._anaphor]

    def _loss(self, weights: Array, penalty: float, counted: Mask) -> tuple[float, Array]:
        sides = self._sides(weights)
        losses, by_pair = self._links(weights, sides)
        by_pair *= counted[self._anaphor]
        log_odds, is_known = self._mention_score + sides[:, AS_MENTION], counted & (self._is_mention >= 0)
        by_side = np.zeros_like(sides)
        by_side[:, AS_ANAPHOR] = np.bincount(self._anaphor, by_pair, len(sides))
        by_side[:, AS_ANTECEDENT] = np.bincount(self._antecedent, by_pair, len(sides))
        by_side[:, AS_MENTION] = is_known * (0.5 + 0.5 * np.tanh(log_odds / 2) - self._is_mention)
        loss = losses @ counted + (np.logaddexp(0, log_odds) - log_odds * self._is_mention) @ is_known
        by_side = by_side @ _TIES.T
        gradients = [self._codes.T @ by_side, self._numbers.T @ by_side, self._pair_codes.T @ by_pair]
        gradient = np.concatenate([part.ravel() for part in gradients])
        return loss + penalty / 2 * weights @ weights, gradient + penalty * weights
