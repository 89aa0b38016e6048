import itertools

import numpy as np
import pytest

from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.mentions.spans import spanned_mentions, with_clean_edges
from ubiu_proj.mentions.tables import Mentions

from ..helpers import parse, sketch, text_of, with_chains

COUPLE = sketch("with/ADP/3/case old/ADJ/3/amod Ann/PROPN/0/root and/CCONJ/5/cc Bob/PROPN/3/conj ./PUNCT/3/punct")


def test_a_yield_leaves_out_the_preposition_and_edge_punctuation():
    assert text_of(COUPLE).phrases.dependency_yield[:, 2].tolist() == [1, 4]


def test_a_coordination_and_its_first_conjunct_are_two_mentions_with_one_head():
    text = text_of(document := with_chains(COUPLE, [(1, 4)], [(1, 2)]))
    heads, annotation = propose_heads(text, "head", coordinations=True), gold_mentions(text, [document])
    assert heads.head.tolist() == [2, 2, 4]
    assert annotation.span[:, annotation.rows_for(heads)[:2]].T.tolist() == [[1, 4], [1, 2]]


@pytest.mark.parametrize("seed", range(100))
def test_spans_end_up_nested_distinct_and_around_their_heads(seed):
    rng, text = np.random.default_rng(seed), text_of(COUPLE)
    head = np.sort(rng.integers(0, 6, 6))
    found = spanned_mentions(
        Mentions(text, head, head < 0), np.array([rng.integers(0, head + 1), rng.integers(head, 6)])
    )
    assert found and all(mention.head in mention.words for mention in found.values())
    for a, b in itertools.combinations(({*mention.words} for mention in found.values()), 2):
        assert a < b or b < a or not a & b


def test_a_quotation_gets_the_subject_of_its_tag():
    speech = text_of(
        sketch('"/PUNCT/3/punct I/PRON/3/nsubj go/VERB/5/ccomp "/PUNCT/3/punct said/VERB/0/root Ann/PROPN/5/nsubj')
    ).speech
    assert speech.quotation.tolist() == [1, 1, 1, 1, 0, 0] and speech.quoted_by[1] == 5


def test_stage_directions_take_no_turn():
    turn = "# speaker = {}\n1\tw\t_\t{}\t_\tPerson=1\t0\troot\t_\t_\n\n"
    speech = text_of(parse(turn.format("A", "PRON") + turn.format("stage", "NOUN") + turn.format("B", "PRON"))).speech
    assert (speech.addressee.at(2), speech.next_speaker.at(0)) == ("A", "B")


@pytest.mark.parametrize(
    ("sentence", "span", "head", "expected"),
    [
        ("club « Rapid » won", (0, 2), 0, "club « Rapid »"),
        ("saw « Rapid » club", (2, 4), 4, "« Rapid » club"),
        ("saw « Rapid » win", (2, 2), 2, "Rapid"),
        ("は その 変更 を", (0, 3), 2, "その 変更"),
        ("Ann who left .", (0, 3), 0, "Ann who left"),
        ("Acme Inc . grew", (0, 2), 0, "Acme Inc ."),
    ],
)
def test_a_span_has_no_loose_word_at_an_edge_and_no_half_of_a_pair_of_marks(sentence, span, head, expected):
    forms = sentence.split()
    text = text_of(sketch(" ".join(f"{form}/X/{min(n, 1)}/dep" for n, form in enumerate(forms))))
    (first,), (last,) = with_clean_edges(text, np.array(span)[:, None], np.full((2, 1), head))
    assert " ".join(forms[first : last + 1]) == expected
