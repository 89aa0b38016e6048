import csv
import itertools
import random

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.evaluation.bootstrap import paired_difference
from ubiu_proj.evaluation.breakdown import error_breakdown
from ubiu_proj.evaluation.matching import assignment
from ubiu_proj.evaluation.metrics import REPORTED
from ubiu_proj.evaluation.scorer import document_counts, score
from ubiu_proj.formats import read_corpus
from ubiu_proj.language.module import load_language

from ..helpers import TRAIN, sketch, with_chains
from ..needs import SHARED, needs_shared

WORDS = sketch(" ".join(f"w{n}/NOUN/{min(n, 1)}/dep" for n in range(9)))


@needs_shared
def test_all_official_cases():
    with open(SHARED / "scoring" / "expected.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 432
    for row in rows:
        key, response = (read_corpus([SHARED / "scoring" / row[side]]) for side in ("key", "response"))
        scores = score(key, response, row["match"], row["singletons"] == "keep")
        for metric, part in itertools.product(REPORTED[:-1], ("recall", "precision", "f1")):
            assert scores[metric][part] == pytest.approx(float(row[f"{metric}_{part[0]}"]), abs=0.005), row


def random_chains(rng):
    labels = [rng.randrange(5) for _ in range(9)]
    return [chain for label in range(4) if (chain := [n for n in range(9) if labels[n] == label])]


@pytest.mark.parametrize("seed", range(40))
def test_metrics_against_their_definitions(seed):
    rng = random.Random(seed)
    key, response = random_chains(rng), random_chains(rng)
    ours, swapped = (
        score([with_chains(WORDS, *a)], [with_chains(WORDS, *b)], "exact", True)
        for a, b in ((key, response), (response, key))
    )
    bcub = sum(len({*k} & {*r}) ** 2 / len(k) for k in key for r in response) / sum(map(len, key))
    padded = response + [[]] * len(key)
    ceafe = max(
        sum(2 * len({*k} & {*r}) / len(k + r) for k, r in zip(key, order, strict=True))
        for order in itertools.permutations(padded, len(key))
    )
    assert ours["bcub"]["recall"] == pytest.approx(100 * bcub)
    assert ours["ceafe"]["recall"] == pytest.approx(100 * ceafe / len(key))
    for metric in REPORTED:
        assert ours[metric]["recall"] == pytest.approx(swapped[metric]["precision"])


def test_match_modes():
    document = sketch("the/DET/3/det old/ADJ/3/amod man/NOUN/0/root there/ADV/3/advmod he/PRON/3/dep")
    key = [with_chains(document, [(0, 2), 4])]
    shorter, longer = ([with_chains(document, [span, 4])] for span in ((1, 2), (0, 3)))
    found = {m: [score(key, r, m)["muc"]["f1"] for r in (shorter, longer)] for m in ("exact", "partial", "head")}
    assert found == {"exact": [0, 0], "partial": [100, 0], "head": [100, 100]}


def test_a_side_without_chains_scores_zero():
    full = [with_chains(WORDS, [0, 1])]
    assert [score(a, b)["conll"] for a, b in (([WORDS], full), (full, [WORDS]), ([WORDS], [WORDS]))] == [0, 0, 0]


def test_different_words_name_the_first_difference():
    with pytest.raises(UbiuError, match=r"'b' is word 2 .*test.conllu:1, but 'c' is word 2"):
        score([sketch("a/X/0/root b/X/1/dep")], [sketch("a/X/0/root c/X/1/dep")])


def test_paired_bootstrap_tells_a_worse_response_from_an_equal_one():
    key = read_corpus([TRAIN])
    perfect, worse = (document_counts(key, [d.with_entities(d.entities[n:]) for d in key]) for n in (0, 1))
    assert paired_difference(perfect, perfect)["p"] == 1
    result = paired_difference(perfect, worse)
    assert result["p"] < 0.01 and result["interval"][0] < result["difference"] < result["interval"][1] < 0


def test_breakdown_has_each_kind_of_error():
    key, response = with_chains(WORDS, [0, 1, 2, 3], [4, 5, 6]), with_chains(WORDS, [0, 1, 5], [2, 3], [4, 7])
    expected = {"right": 4, "missed mention": 1, "spurious mention": 1, "missed link": 1, "wrong link": 1}
    assert error_breakdown([key], [response], load_language("ud"), "head", False) == {"noun": expected}


def test_breakdown_classes_a_mention_by_its_own_head():
    words = sketch("Ann/PROPN/2/nsubj lost/VERB/0/root her/PRON/4/nmod:poss hat/NOUN/2/obj she/PRON/2/dep")
    key = [with_chains(words, [0, 2, 4])]
    table = error_breakdown(key, key, load_language("ud"), "head", False)
    assert {kind: tally["right"] for kind, tally in table.items()} == {"pronoun": 2, "name": 1}


@pytest.mark.parametrize("seed", range(20))
def test_a_file_with_spans_in_several_entities_scores_100_against_itself(seed):
    rng = random.Random(seed)
    chains = [rng.sample(range(9), rng.randint(2, 4)) for _ in range(4)]
    scores = score([with_chains(WORDS, *chains)], [with_chains(WORDS, *chains[::-1])])
    assert [scores[metric]["f1"] for metric in REPORTED] == pytest.approx([100] * len(REPORTED))


def test_the_shortcut_breaks_ties_as_scipy_does():
    rng = np.random.default_rng(0)
    for _ in range(500):
        shape = rng.integers(1, rng.choice([4, 12]), 2)
        scores = rng.integers(0, rng.choice([3, 50]), shape) * (rng.random(shape) < 0.6)
        expected = [cell for cell in zip(*linear_sum_assignment(-scores), strict=True) if scores[cell]]
        assert assignment(scores.tolist()) == expected


def test_a_key_of_singletons_says_why_it_scores_zero(ubiu, tmp_path):
    (tmp_path / "key.jsonl").write_text('{"sentences": [["Ann", "left"]], "clusters": [[[0, 0]]]}')
    assert "add --singletons" in ubiu("score", "key.jsonl", "key.jsonl").err
    assert "add --singletons" not in ubiu("score", "key.jsonl", "key.jsonl", "--singletons").err


def test_the_signature_holds_all_that_a_score_depends_on(ubiu, paper_model):
    options = ("--gold-mentions", "--columns", "predicted", "--match", "exact")
    signature = ubiu("test", TRAIN, "-m", paper_model, *options).out.splitlines()[-1].split("|")
    assert {"match:exact", "singletons:dropped", "mentions:gold", "parser:given", "columns:predicted"} < set(signature)
