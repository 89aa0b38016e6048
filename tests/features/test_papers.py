"""Every feature of both papers' Table 1, on a worked example."""

import numpy as np
import pytest

from ubiu_proj.configuration.loading import load_config
from ubiu_proj.features import holds_words
from ubiu_proj.memory.interface import instance_columns
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.pairing.candidates import make_pairs, soon_pairs

from ..helpers import sketch, text_of

SHE = "Gender=Fem|Number=Sing|Person=3"
STORY = sketch(
    "Ann/PROPN/2/nsubj/Gender=Fem|Number=Sing/NER=B-PERSON|Role=arg0 met/VERB/0/root "
    f"her/PRON/4/nmod:poss/{SHE}|Poss=Yes friends/NOUN/2/obj/Number=Plur",
    f"She/PRON/2/nsubj/{SHE} thanked/VERB/0/root Anna/PROPN/2/obj/Gender=Fem|Number=Sing/NER=B-PERSON|Role=arg1",
    f"Friends/NOUN/2/nsubj/Number=Plur told/VERB/0/root her/PRON/2/obj/{SHE} something/PRON/2/obj",
    "United/PROPN/2/compound Nations/PROPN/0/root/Number=Plur/NER=B-ORG UN/PROPN/2/dep/_/NER=B-ORG",
)


def rows(config_name):
    config = load_config(config_name)
    pairs = make_pairs(propose_heads(text_of(STORY, "en"), "head", False), config.pairing)
    values = zip(*(column.strings() for column in instance_columns(pairs, config.learner)), strict=True)
    return {(int(a), int(b)): " ".join(row) for a, b, row in zip(*pairs.heads, values, strict=True)}


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ((0, 2), "Ann her N Y N Sg F Y Y U she I I I I NA C NA NA NA 0 Sg+Sg F+F N+Y N+Y PER+U NA+she"),
        ((2, 4), "her She Y N Y Sg F Y N U she I I I I C C C I NA 1 Sg+Sg F+F Y+Y Y+N U+U she+she"),
        ((0, 6), "Ann Anna N Y N Sg F N N PER NA I C I I NA C I C C 1 Sg+Sg F+F N+N N+N PER+PER NA+NA"),
        ((3, 7), "friends Friends N N N Pl U N N U NA C C I C NA C I I NA 2 Pl+Pl U+U N+N N+N U+U NA+NA"),
        ((2, 9), "her her Y N Y Sg F Y N U she C C C I C C C I NA 2 Sg+Sg F+F Y+Y Y+N U+U she+she"),
        ((9, 10), "her something Y N N U U Y N U something I I I I I NA C I NA 0 Sg+U F+U Y+Y N+N U+U she+something"),
        ((6, 12), "Anna Nations N N N Pl U N N ORG NA I I I I NA I I C I 2 Sg+Pl F+U N+N N+N PER+ORG NA+NA"),
    ],
)
def test_the_27_features_of_ubiu(pair, expected):
    assert rows("ubiu2010")[pair] == expected


def test_the_window_is_three_sentences():
    assert (4, 12) in rows("ubiu2010") and (3, 12) not in rows("ubiu2010")


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ((0, 6), "1 PROPN PROPN+ PER arg1 obj Sg F NA I I C C C C C C I C I I NA ann+anna"),
        ((3, 7), "1 NOUN NOUN+ U _ nsubj Pl U NA I I I C C NA C C I NA NA I NA friends+friends"),
        ((2, 9), "1 PRON PRON+ U _ obj Sg F 3 C C C C C C C C I NA NA I C her+her"),
    ],
)
def test_the_23_features_of_rahman_and_ng(pair, expected):
    assert rows("rahman_ng2012")[pair] == expected


def test_an_acronym_is_an_alias():
    document = sketch("United/PROPN/2/compound Nations/PROPN/0/root", "UN/PROPN/0/root")
    config = load_config("rahman_ng2012")
    pairs = make_pairs(propose_heads(text_of(document), "head", False), config.pairing)
    assert instance_columns(pairs, config.learner)[20].strings() == ["C"]


def test_soons_pairs_reach_back_to_the_closest_antecedent():
    pairs = make_pairs(propose_heads(text_of(STORY), "head", False), load_config("rahman_ng2012").pairing)
    kept = pairs[soon_pairs(pairs, np.isin(pairs.heads[0], [0, 2]) & (pairs.heads[1] == 4))]
    assert [head.tolist() for head in kept.heads] == [[3, 2], [4, 4]]


def test_which_features_hold_words():
    assert all(map(holds_words, ["lemma", "anaphor.parent.word", "deprel+lemma", "both.nominative", "anaphor.context"]))
    assert not any(map(holds_words, ["same.parent.lemma", "lemma_rank", "words_apart", "anaphor.lemma_before"]))
