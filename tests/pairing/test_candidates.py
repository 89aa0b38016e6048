import numpy as np
import pytest

from ubiu_proj.configuration.settings import Pairing, Source
from ubiu_proj.language.module import load_language
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.pairing.candidates import make_pairs
from ubiu_proj.text.batch import Batch

from ..helpers import sketch

WORDS = ["dog/NOUN", "Ann/PROPN", "it/PRON", "cat/NOUN", "Bea/PROPN", "dog/NOUN"]
DOCUMENT = sketch(*(f"{word}/0/root" for word in WORDS))


def candidates(source, related=False):
    """Those of the last word of the second of two equal documents, by their place in it."""
    batch = Batch([DOCUMENT] * 2, [load_language("ud")] * 2)
    batch.vectors = np.tile(np.array([[0, 1], [1, 0.1], [1, 0], [0, 1], [0.1, 1], [1, 0]], np.float16), (2, 1))
    pairs = make_pairs(propose_heads(batch, "head", False), Pairing(-1, (source,), related))
    assert (batch.document[pairs.heads[0]] == batch.document[pairs.heads[1]]).all()
    return (pairs.heads[0][pairs.heads[1] == 11] - 6).tolist()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (Source(count=2), [4, 3]),
        (Source(), [4, 3, 2, 1, 0]),
        (Source(sentences=1), [4]),
        (Source(same="lemma"), [0]),
        (Source(antecedent="is_name"), [4, 1]),
        (Source(antecedent="!is_name & !is_pronoun", count=1), [3]),
        (Source(anaphor="is_pronoun"), []),
        (Source(count=1, similar=True, antecedent="!is_pronoun"), [1]),
    ],
)
def test_each_source(source, expected):
    assert candidates(source) == expected


def test_a_shared_name_is_related_however_far_back():
    document = sketch("Ann/PROPN/0/root Lee/PROPN/1/flat", *["cat/NOUN/0/root"] * 30, "Lee/PROPN/0/root")
    pairs = make_pairs(
        propose_heads(Batch([document], [load_language("ud")]), "head", False), Pairing(-1, related=True)
    )
    assert [head.tolist() for head in pairs.heads] == [[0], [32]]
