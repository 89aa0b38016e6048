import numpy as np

from ubiu_proj.configuration.settings import Linking, Pairing
from ubiu_proj.linking.linker import Linker, Outcome, Tuning, untuned
from ubiu_proj.memory.interface import verdicts_from
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.pairing.candidates import make_pairs

from ..helpers import sketch, text_of

SEEN = "Ann/PROPN/2/nsubj saw/VERB/0/root Bea/PROPN/2/obj", "Cy/PROPN/2/obj met/VERB/0/root her/PRON/2/obl"


def link(shares, settings, sentences=SEEN, distances=None, tuning=None, lang="ud"):
    pairs = make_pairs(propose_heads(text_of(sketch(*sentences), lang), "head", False), Pairing())
    keys = list(zip(*(head.tolist() for head in pairs.heads), strict=True))
    verdicts = verdicts_from(np.array([shares.get(key, 0.0) for key in keys]))
    verdicts.distance = np.array([(distances or {}).get(key, 0.0) for key in keys])
    links = Linker(pairs, verdicts, settings).link(tuning or untuned())
    return [keys[row] for row in links.chosen if row >= 0], links


def test_the_most_confident_or_the_closest_antecedent():
    shares = {(2, 5): 0.9, (3, 5): 0.6}
    assert link(shares, Linking())[0] == [(2, 5)]
    assert link(shares, Linking(choose="closest"))[0] == [(3, 5)]


def test_a_rejected_pronoun_takes_the_closest_subject_and_a_noun_stays_new():
    assert link({}, Linking(pronoun_fallback=True))[0] == [(0, 5)]


def test_without_a_subject_it_takes_the_most_distant_rejection():
    sentences = (SEEN[0].replace("nsubj", "obl"), SEEN[1])
    assert link({}, Linking(pronoun_fallback=True), sentences, {(2, 5): 0.7, (3, 5): 0.2})[0] == [(2, 5)]


def test_a_near_certain_second_link_merges_unless_the_entities_cannot_be_one():
    shares, merging = {(0, 5): 0.95, (2, 5): 0.9}, Tuning([0.3] * 3, 0.8, [0.0], [0.0])
    free, bound = (link(shares, Linking(accept="tuned", constraints=c), tuning=merging)[1] for c in (False, True))
    assert free.entity[0] == free.entity[1]
    assert bound.entity[0] != bound.entity[1] and Outcome.BLOCKED in bound.outcome


def test_a_sure_link_overrules_what_a_list_says_of_a_noun_but_not_what_a_pronoun_shows():
    left = "He/PRON/2/nsubj left/VERB/0/root"
    settings = Linking(accept="tuned", grammar=True, overrule=0.85)
    for subject, share, is_linked in (("aunt/NOUN", 0.9, True), ("aunt/NOUN", 0.8, False), ("She/PRON", 0.9, False)):
        assert (
            bool(link({(0, 2): share}, settings, (f"{subject}/2/nsubj ate/VERB/0/root", left), lang="en")[0])
            == is_linked
        )
