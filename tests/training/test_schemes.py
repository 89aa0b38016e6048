"""What a corpus's scheme leaves out, and what a reader then takes for no mention."""

from dataclasses import replace

import numpy as np

from ubiu_proj.language.module import load_language
from ubiu_proj.scorers.reading.excluding import excluded, in_headline
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Entity, Mention
from ubiu_proj.training.answers import answers
from ubiu_proj.training.schemes import having_loose_edges, skipping_headlines

from ..helpers import sketch, with_chains

HEADLINE, FIRST, SECOND = (
    "Ann/PROPN/2/nsubj wins/VERB/0/root",
    "Ann/PROPN/2/nsubj won/VERB/0/root ./PUNCT/2/punct",
    "She/PRON/2/nsubj smiled/VERB/0/root ./PUNCT/2/punct",
)
ENGLISH = load_language("en")


def test_only_an_unpunctuated_opening_with_more_after_it_is_a_headline():
    documents = [sketch(FIRST, SECOND), sketch(HEADLINE), sketch(FIRST, HEADLINE, SECOND), sketch(HEADLINE, FIRST)]
    assert np.flatnonzero(in_headline(Batch(documents, [ENGLISH] * 4))).tolist() == [16, 17]


def test_a_corpus_skips_headlines_if_it_has_many_and_links_none():
    def skipping(chains, copies):
        return skipping_headlines(answers([([with_chains(sketch(HEADLINE, FIRST, SECOND), chains)] * copies, ENGLISH)]))

    assert skipping([2, 5], 60) == ["en"]
    assert not skipping([0, 2, 5], 60) and not skipping([2, 5], 10)


def test_a_trained_reader_follows_its_corpus_and_an_untrained_one_the_module():
    reader, batch = load_model(model_path("accurate")).reader, Batch([sketch(HEADLINE, FIRST)], [load_language("de")])
    assert np.flatnonzero(excluded(batch, reader)).tolist() == [1, 3]
    trained = replace(reader, schemes={"de": 1}, without_headlines=["de"])
    assert np.flatnonzero(excluded(batch, trained)).tolist() == [0, 1]


def test_a_corpus_has_loose_edges_if_its_speakers_names_hold_their_full_stop():
    def loose(label):
        document = sketch("ANN/PROPN/0/root ./PUNCT/1/punct", SECOND)
        chain = Entity([Mention(label, 0), Mention((2,), 2)])
        return having_loose_edges(answers([([document.with_entities([chain])], ENGLISH)]))

    assert (loose((0, 1)), loose((0,))) == (["en"], [])
