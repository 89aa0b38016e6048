import itertools

import numpy as np
import pytest

from ubiu_proj.base.columns import Symbols
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.configuration.learner import Options
from ubiu_proj.memory.counting import suits_counting
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.instances import Instances
from ubiu_proj.memory.postings import has_heavy_tail

from ..needs import needs_timbl


def random_instances(rng, rows, sizes, classes, extra=0):
    """Skewed values, and labels that depend on them. With `extra`, some values are new to the memory."""
    codes = [np.minimum(rng.geometric(min(0.5, 2 / size), rows) - 1, size - 1 + extra) for size in sizes]
    labels = (codes[0] + (codes[1] > 1) + (rng.random(rows) < 0.3) * rng.integers(classes, size=rows)) % classes
    return Instances([Symbols.of(map(str, column)) for column in codes], Symbols.of(f"c {n}" for n in labels))


def assert_same_answers(memory, queries, options):
    ours, theirs = (build_engine(name, memory, options).classify(queries.columns) for name in ("native", "timbl"))
    assert ours.labels.strings() == theirs.labels.strings()
    np.testing.assert_allclose(ours.votes, theirs.votes, rtol=1e-9)
    np.testing.assert_allclose(ours.distance, theirs.distance, rtol=1e-9, atol=1e-15)


SHAPES = [(2, 3, 4, 5, 30), (2, 3, 3, 150, 200), (3, 9, 2, 1, 4, 2, 6, 3)]
GRID = itertools.product(["O", "M", "J", "N", "O:N2:M3", "M:I1:O4-5"], ["none", "gr", "ig", "x2"], SHAPES, [2, 3])


@needs_timbl
@pytest.mark.parametrize(("seed", "case"), list(enumerate(GRID)))
def test_labels_votes_and_distances_are_timbls(seed, case):
    metric, weighting, sizes, classes = case
    rng = np.random.default_rng(seed)
    memory = random_instances(rng, int(rng.choice([40, 1500])), sizes, classes)
    queries = random_instances(rng, 100, sizes, classes, extra=2)
    for k in (1, int(rng.integers(2, 9))):
        assert_same_answers(memory, queries, Options(k, metric, weighting, str(rng.choice(["Z", "ID", "ED:2"]))))


@needs_timbl
def test_inverse_linear_voting_is_timbls_on_a_fresh_object():
    rng = np.random.default_rng(1)
    memory, queries = (random_instances(rng, rows, SHAPES[0], 2) for rows in (200, 20))
    for row in range(len(queries)):
        assert_same_answers(memory, queries[row : row + 1], Options(4, voting="IL"))


@needs_timbl
def test_given_weights_are_used_by_both_engines():
    rng = np.random.default_rng(2)
    memory, queries = (random_instances(rng, rows, SHAPES[0], 2) for rows in (500, 100))
    assert_same_answers(memory, queries, Options(5, "O:N5", voting="ID", weights=(0.5, 2.0, 0.0, 0.125, 8.0)))


@pytest.mark.parametrize("metric", ["O", "M", "J", "O:N2"])
@pytest.mark.parametrize("k", [1, 4])
def test_the_voters_add_up_to_the_votes(metric, k):
    rng = np.random.default_rng(k)
    memory, queries = (random_instances(rng, rows, SHAPES[1], 2) for rows in (1500, 30))
    engine = build_engine("native", memory, Options(k, metric, voting="ID"))
    verdicts = engine.classify(queries.columns)
    for row in range(len(queries)):
        voters = engine.voters(queries[row : row + 1].columns)
        votes = np.bincount(engine.memory.labels.codes[voters.rows], voters.votes, 2)
        np.testing.assert_allclose(votes, verdicts.votes[row])
        np.testing.assert_allclose(voters.distances[0], verdicts.distance[row])


def test_k_counts_distances_and_accents_compare_equal():
    memory = Instances([Symbols.of(["é", "b", "c", "d"])], Symbols.of("xyyy"))
    verdicts = build_engine("native", memory, Options(2, weighting="none")).classify([Symbols.of(["e\u0301"])])
    assert (verdicts.labels.strings(), verdicts.votes.tolist(), verdicts.distance[0]) == (["y"], [[1, 3]], 0)


@pytest.mark.parametrize("settings", [{"k": 0}, {"metric": "Q"}, {"metric": "O:N9"}, {"metric": "I"}, {"metric": "L"}])
def test_bad_options_are_refused(settings):
    with pytest.raises(UsageError):
        build_engine("native", Instances([Symbols.of("ab")], Symbols.of("xy")), Options(**settings))


@needs_timbl
@pytest.mark.parametrize("metric", ["I:O1", "I:N2:M3-4", "I:O1-5:I2"])
def test_ignoring_may_be_the_default_metric(metric):
    rng = np.random.default_rng(3)
    memory, queries = (random_instances(rng, rows, SHAPES[0], 2) for rows in (200, 20))
    assert_same_answers(memory, queries, Options(2, metric))


@needs_timbl
@pytest.mark.parametrize("settings", [{"weighting": "sd"}, {"timbl": "-mI:O1"}])
def test_what_timbl_cannot_do_is_an_error_and_no_crash(settings):
    with pytest.raises(UbiuError, match="TiMBL"):
        build_engine("timbl", Instances([Symbols.of("ab")] * 2, Symbols.of("xy")), Options(**settings))


@needs_timbl
@pytest.mark.parametrize("k", [1, 3, 9])
@pytest.mark.parametrize("classes", [2, 3])
def test_counting_gives_timbls_answers_for_unweighted_overlap(k, classes):
    rng = np.random.default_rng(k)
    sizes = (2, 3, 2, 3, 2, 150, 200)
    memory, queries = random_instances(rng, 2000, sizes, classes), random_instances(rng, 200, sizes, classes, extra=30)
    assert suits_counting(build_engine("native", memory, Options(weighting="none"))._layout, 3)
    assert_same_answers(memory, queries, Options(k, weighting="none", voting="ID"))


@needs_timbl
@pytest.mark.parametrize("k", [1, 3, 9])
@pytest.mark.parametrize("words", [(3.0, 2.0), (0.4, 0.7), (0.1, 0.9), (0.5, 0.5)])
@pytest.mark.parametrize("metric", ["O", "O:M2:N4"])
def test_following_rare_words_gives_timbls_answers(k, words, metric):
    rng = np.random.default_rng(k)
    sizes = (2, 3, 4, 5, 2, 100, 400)
    memory, queries = random_instances(rng, 3000, sizes, 2), random_instances(rng, 200, sizes, 2, extra=30)
    options = Options(k, metric, voting="ID", weights=(0.5, 0.25, 0.13, 0.25, 0.7, *words))
    assert has_heavy_tail(build_engine("native", memory, options)._layout)
    assert_same_answers(memory, queries, options)
