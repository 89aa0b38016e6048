import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.base.columns import as_symbols
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.configuration.settings import Pairing
from ubiu_proj.language.module import load_language
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.pairing.candidates import make_pairs
from ubiu_proj.scorers.boosting.binning import fit_binner
from ubiu_proj.scorers.boosting.booster import fit_booster
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.boosting.growing import TreeSettings, grow
from ubiu_proj.scorers.folds import make_folds
from ubiu_proj.scorers.targets import Targets, mention_targets, pair_targets
from ubiu_proj.text.batch import Batch

from ..helpers import TRAIN, sketch, text_of, with_chains


def test_a_real_valued_feature_keeps_its_order_for_trees_and_its_value_for_the_memory():
    column = np.array([0.5, 0.1, 0.93])
    binner, codes = fit_binner("x", column, column > 0.3, np.ones(3, bool), np.arange(3))
    assert codes[1] < codes[0] < codes[2] and binner(np.array([0.05, 0.95])).tolist() == [codes[1], codes[2] + 1]
    assert as_symbols(column).strings() == ["0.5", "0.1", "0.93"]


def test_a_fold_is_scored_by_trees_that_never_saw_its_labels():
    documents = ubiu_proj.read(TRAIN)
    batch = Batch(documents, [load_language("en")] * len(documents))
    heads, folds = propose_heads(batch, "candidate", True), make_folds(batch, load_config("default"))
    targets, scores = mention_targets(gold_mentions(batch, documents), heads), []
    held_out = folds.of(targets.node) == 0
    for _ in range(2):
        settings = TreeSettings("test", 10, 8, 0.3, 1.0, 10_000)
        scores.append(fit_booster(heads, ["position", "depth", "is_pronoun"], targets, settings, folds)[1])
        targets.labels[:, held_out] ^= True
    assert (scores[0] == scores[1])[:, held_out].all() and (scores[0] != scores[1])[:, ~held_out].any()


@pytest.mark.parametrize("kind", ["trees", "neural"])
def test_two_parses_of_a_text_and_its_stretches_are_held_out_together(kind):
    documents = ubiu_proj.read(TRAIN) * 2
    stretch = sketch("a/X/0/root")
    stretch.sentences[0].comments.append(f"# part_of = {documents[3].fingerprint()}")
    batch = Batch([*documents, stretch], [load_language("en")] * 25)
    fold = make_folds(batch, with_values(load_config("default"), {"scorer.kind": kind})).of(batch.document_start[:-1])
    assert fold[:12].tolist() == fold[12:24].tolist() and fold[24] == fold[3] and len(set(fold)) > 2


@pytest.mark.parametrize(
    ("level", "mentions", "anaphors"),
    [("all", 3, {2, 3}), ("chains", 0, {2, 3}), ("entities", 0, {3}), ("pronouns", 0, {3})],
)
def test_nothing_is_learned_from_what_a_document_leaves_open(level, mentions, anaphors):
    document = with_chains(sketch("Ann/PROPN/2/nsubj saw/VERB/0/root cats/NOUN/2/obj", "She/PRON/0/root"), [0, 3])
    document.sentences[0].comments.append(f"# labelled = {level}")
    heads = propose_heads(batch := text_of(document), "head", False)
    gold, pairs = gold_mentions(batch, [document]), make_pairs(heads, Pairing())
    assert mention_targets(gold, heads).weight[0].sum() == mentions
    assert set(pairs.heads[1][pair_targets(gold, pairs).weight[0] > 0]) == anaphors


def test_trees_learn_the_chances_of_an_interaction_with_a_feature_of_many_values():
    random, count = np.random.default_rng(0), 20_000
    matrix = np.array([random.integers(0, limit, count) for limit in (2, 256, 7)], np.uint8)
    chance = np.where((matrix[0] == 1) & (matrix[1] >= 128), 0.8, 0.05)
    rows = np.arange(count)
    targets = Targets((random.random(count) < chance)[None], np.ones((1, count)), rows, True, rows)
    forest = grow(matrix, targets, np.zeros(count), TreeSettings("test", 40, 4, 0.3, 1.0, count), seed=0)
    assert np.abs(1 / (1 + np.exp(-forest.scores(matrix))) - chance).mean() < 0.02


@pytest.mark.parametrize("trees", [1, 4, 7])
def test_a_forest_adds_its_trees_leaves_in_their_order(trees):
    random = np.random.default_rng(trees)
    matrix = random.integers(0, 256, (3, 5000), np.uint8)
    forest = Forest.empty(trees, 6)
    forest.feature[:], forest.threshold[:] = random.integers(0, 3, (trees, 6)), random.integers(0, 256, (trees, 6))
    forest.left[:, 0], forest.left[::2, 2], forest.value[:] = 1, 3, random.normal(size=(trees, 6))
    expected = np.zeros(matrix.shape[1], np.float32)
    for feature, threshold, left, value in zip(*vars(forest).values(), strict=True):
        nodes = np.zeros(len(expected), int)
        while left[nodes].any():
            goes_right = matrix[feature[nodes], np.arange(len(nodes))] >= threshold[nodes]
            nodes = np.where(left[nodes], left[nodes] + goes_right, nodes)
        expected += value[nodes]
    assert forest.scores(matrix).tolist() == expected.tolist()
