import numpy as np
import pytest

from ubiu_proj.configuration.settings import Linking, Pairing
from ubiu_proj.language.module import load_language
from ubiu_proj.memory.interface import verdicts_from
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.pairing.candidates import make_pairs
from ubiu_proj.text.batch import Batch
from ubiu_proj.training.tuning import tune

from ..helpers import sketch, with_chains

TWO = sketch("dog/NOUN/0/root", "cat/NOUN/0/root")


def tuned(share, right):
    documents = [with_chains(TWO, *([[0, 1]] if own else [[0], [1]])) for own in right]
    gold = gold_mentions(Batch(documents, [load_language("ud")] * len(documents)), documents)
    return tune(make_pairs(gold.mentions, Pairing()), verdicts_from(share), gold, Linking(accept="tuned"), None)


@pytest.mark.parametrize("border", [0.25, 0.55])
def test_the_threshold_goes_where_right_links_begin(border):
    share = np.linspace(0, 1, 1000)
    assert tuned(share, share > border).thresholds[2] == pytest.approx(border, abs=0.051)


def test_a_confidence_is_the_share_of_such_links_that_are_right():
    rng = np.random.default_rng(0)
    share = rng.random(6000)
    confidence = tuned(share, rng.random(6000) < share**2).confidence(np.array([0.7, 0.9]))
    assert confidence == pytest.approx([0.49, 0.81], abs=0.07)
