"""How much each kind of evidence put one candidate ahead of another.

The two candidates exchange their values of one group of features, and the model scores them again. Half of what the
margin loses is that group's weight: the whole loss would count it twice.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Scores, Symbols
from ubiu_proj.memory.interface import COREFERENT, instance_columns
from ubiu_proj.reader.network import Places, pair_features
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.scorers.boosting import stages
from ubiu_proj.scorers.boosting.booster import Booster
from ubiu_proj.scorers.boosting.scorer import Trees, TreeScorer
from ubiu_proj.scorers.reading.anchors import places_at
from ubiu_proj.scorers.reading.scorer import ReaderScorer, for_repeated_names


class Group(IntEnum):
    AGREEMENT = 0
    BEING = 1
    WORDING = 2
    SPEECH = 3
    ROLE = 4
    NEARNESS = 5
    PROMINENCE = 6
    CONTEXT = 7


#: By a feature's name. The first that fits counts, and a feature that fits none tells of prominence.
_PATTERNS = (
    (Group.CONTEXT, r"(^|\.)context_"),
    (Group.PROMINENCE, r"_(before|after)$|_chance$|length|entity_(names|subjects|pronouns)|pronominality"),
    (Group.SPEECH, r"speech|speaker|voice|quot|turns|talk|participant|entity_(first|second|third)"),
    (Group.ROLE, r"syntax|function|deprel|relation|bound|cataphora|parent|predicate|marker|complement|[cC]ase$"),
    (Group.ROLE, r"is_subject|subject_rank|clause_subject|depth|nested|has_apposition"),
    (
        Group.NEARNESS,
        r"apart|gap|between|_rank|_age|latest|distance|place|position|_left|sentence_number|agreeing_noun",
    ),
    (Group.BEING, r"animacy|human|being|_class$(?<!agreement_class)|type"),
    (Group.AGREEMENT, r"gender|number|person|sex|agree|femininity|plural|singular|masculine|feminine|neuter|traits"),
    (Group.WORDING, r"lemma|word|form|string|content|stem|(?<!is_)name(?!s$)|alias|modifier|shared|match|nominative"),
    (Group.WORDING, r"contrast|possessor|paradigm"),
)


def group_of(feature: str) -> Group | None:
    if feature == "first_pass_score":  # it sums up all groups
        return None
    return next((group for group, pattern in _PATTERNS if re.search(pattern, feature)), Group.PROMINENCE)


@dataclass
class Weights:
    #: By contest: the winner's score less the rival's, and (contests, groups) each group's part in that.
    margin: Scores
    by_group: Array


def _weigh(score: Callable[[Array], Array], features: Sequence[str], winners: Array, rivals: Array) -> Weights:
    """`winners` and `rivals` are (features, contests), and `score` takes such a matrix."""
    groups = list(map(group_of, features))
    margin = score(winners) - score(rivals)
    by_group = np.zeros((len(margin), len(Group)))
    for group in (group for group in Group if group in groups):
        swapped = np.array([[other == group] for other in groups])
        left = score(np.where(swapped, rivals, winners)) - score(np.where(swapped, winners, rivals))
        by_group[:, group] = (margin - left) / 2
    return Weights(margin, by_group)


def _weigh_trees(booster: Booster, winners: Array, rivals: Array) -> Weights:
    return _weigh(booster.forests[0].scores, [binner.feature for binner in booster.binners], winners, rivals)


class Scales:
    """Weighs contests, each a pair of rows among the candidates of one mention, by the stage that decided them."""

    def __init__(self, resolver: Resolver, resolution: Resolution) -> None:
        self._resolver, self._analysis = resolver, resolution.analysis
        # The scorer's trees, unlike the model's, include those that corrections have added.
        scorer = resolver.scorer
        self._scorer = scorer if isinstance(scorer, TreeScorer) else TreeScorer(Trees(), resolver.model.config)
        self._first, self._second = self._scorer.trees.first_pass, self._scorer.trees.second_pass

    def weigh(self, winners: Array, rivals: Array) -> Weights:
        weights = Weights(np.zeros(len(winners)), np.zeros((len(winners), len(Group))))
        if not len(winners):
            return weights
        if self._resolver.model.reader:
            return self._by_reader(winners, rivals)
        if not (self._first and self._second):
            return self._by_memory(winners, rivals)
        place, matrix = self._shortlist
        late = (place[winners] >= 0) & (place[rivals] >= 0)
        second = _weigh_trees(self._second, matrix[:, place[winners[late]]], matrix[:, place[rivals[late]]])
        weights.margin[late], weights.by_group[late] = second.margin, second.by_group
        # With an encoder, the second pass starts from a mix of its opinion and the first trees'. Its network sees
        # gender and distance too, so the context is credited only with what the mix adds to the trees' margin.
        mixed = self._analysis.candidates.score
        early = ~late if mixed is None else np.ones(len(winners), bool)
        first = _weigh_trees(self._first, *self._first_matrices(self._first, winners[early], rivals[early]))
        weights.margin[early] += first.margin
        weights.by_group[early] += first.by_group
        if mixed is not None:
            context = mixed[winners] - mixed[rivals] - first.margin
            weights.margin += context
            weights.by_group[:, Group.CONTEXT] += context
        return weights

    @cached_property
    def _shortlist(self) -> tuple[Array, Array]:
        """Each candidate's column, or -1, in what the second pass saw. The analysis lacks those that got no vote."""
        candidates, probability = self._analysis.candidates, self._analysis.first_pass_probability
        assert self._second and probability is not None
        spared = np.zeros(len(candidates), bool)
        short = stages.shortlist(candidates, probability, spared, self._scorer.settings).pairs
        place = np.full(len(candidates), -1)
        place[candidates.rows_of(short)] = np.arange(len(short))
        return place, self._second.matrix(short)

    def _first_matrices(self, booster: Booster, winners: Array, rivals: Array) -> tuple[Array, Array]:
        """Ranks count closer candidates, so all candidates of these mentions are described."""
        candidates = self._analysis.candidates
        rows = np.flatnonzero(np.isin(candidates.anaphor, candidates.anaphor[winners]))
        matrix = booster.matrix(candidates[rows])
        return matrix[:, rows.searchsorted(winners)], matrix[:, rows.searchsorted(rivals)]

    def _by_reader(self, winners: Array, rivals: Array) -> Weights:
        """Besides each mention's vector, the network knows spelling, speaker and place. These go in turn.

        Advisers and corrections are not weighed. Where they overrule the network, its margin is not positive.
        """
        scorer, candidates = self._resolver.scorer, self._analysis.candidates
        assert isinstance(scorer, ReaderScorer)
        mentions = candidates.mentions
        later, won, lost = candidates.anaphor[winners], candidates.antecedent[winners], candidates.antecedent[rivals]
        rows, benefit = np.arange(len(later)), scorer.benefit_of_doubt(mentions)

        def score(places: Places, standing: Array, meant: Array) -> Array:
            total = benefit[meant].astype(float)
            for share, reader, vectors in scorer.readers(mentions):
                network, described = reader.network, vectors[np.concatenate([later, meant])].astype(np.float32)
                asking, asked, slopes = network.coarse_sides(described)
                affinity = (asking[rows] * asked[len(rows) + rows]).sum(1)
                coarse = network.coarse(affinity, slopes[rows], places, later, standing)
                fine = network.fine(described, rows, len(rows) + rows, pair_features(places, later, standing))
                total += share * reader.stored.calibration[0] * (coarse + fine)
            return total

        whole, distinct = places_at(mentions.batch, np.asarray(mentions.learned["anchor"])), np.arange(len(mentions))
        unspelt = replace(whole, spelling=distinct, first_subword=distinct)
        bare = replace(unspelt, speaker=np.zeros_like(distinct))
        margins = [score(places, won, won) - score(places, lost, lost) for places in (whole, unspelt, bare)]
        repeated = for_repeated_names(candidates)
        margins[0] += repeated[winners] - repeated[rivals]
        exchanged = score(bare, lost, won) - score(bare, won, lost)
        by_group = np.zeros((len(rows), len(Group)))
        by_group[:, Group.WORDING], by_group[:, Group.SPEECH] = -np.diff(margins, axis=0)
        by_group[:, Group.NEARNESS] = (margins[2] - exchanged) / 2
        by_group[:, Group.CONTEXT] = (margins[2] + exchanged) / 2
        return Weights(margins[0], by_group)

    @cached_property
    def _columns(self) -> list[Symbols]:
        return instance_columns(self._analysis.candidates, self._resolver.model.config.learner)

    def _by_memory(self, winners: Array, rivals: Array) -> Weights:
        """Without trees the score is the share of the vote."""
        features, pairs = self._resolver.model.config.learner.features, self._analysis.candidates[winners]

        def score(codes: Array) -> Array:
            columns = (Symbols(row, column.names) for row, column in zip(codes, self._columns, strict=True))
            altered = replace(pairs, learned=dict(zip(features, columns, strict=True)))
            return self._resolver.memory.vote(altered).share(COREFERENT)

        codes = (np.array([column.codes[rows] for column in self._columns]) for rows in (winners, rivals))
        return _weigh(score, features, *codes)
