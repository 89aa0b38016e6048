"""Cuts between words and sentences that the network cannot make, or makes in the wrong place."""

import pytest

import ubiu_proj
from ubiu_proj.reader.words import _beside_marks

from ..needs import needs_encoder


@needs_encoder
@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("fr", "Il est parti en 2005, puis il est revenu en 2006. Cela explique tout.", "2005 , puis"),
        ("fr", "Il est parti en 2005, puis il est revenu en 2006. Cela explique tout.", "2006 . Cela"),
        ("de", "Sie kam am 3. Mai und zahlte 2,50 Euro.", "3. Mai und zahlte 2,50"),
        ("zh", "这是国家的未来，也是我们的目的。", "这 是 国家 的"),
        ("zh", "这是国家的未来，也是我们的目的。", "目的 。"),
        ("ja", "シンガポールでの会談は終わった。", "シンガポール での"),
    ],
)
def test_marks_and_endings_come_off_a_word(lang, text, words):
    document = ubiu_proj.load("accurate", lang=lang).resolve(text).document
    assert words in " ".join(document.form[node] for node in document.overt_nodes())


@pytest.mark.parametrize(
    ("before", "after", "sentence"),
    [
        ("他来了", "。《书》很好", "《书》很好"),
        ("他来了。《", "书》很好", "《书》很好"),
        ("He left. ", "She came", "She came"),
    ],
)
def test_a_sentence_begins_after_a_stop_and_with_its_opening_bracket(before, after, sentence):
    text = before + after
    assert text[_beside_marks(text, len(before)) :] == sentence
