import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.output.rewriting.rewriter import rewrite
from ubiu_proj.text.surface import Surface

from ..helpers import sketch, with_chains

DOGS = "The/DET/2/det dogs/NOUN/3/nsubj/Number=Plur ran/VERB/0/root"
ANN = "Ann/PROPN/2/nsubj saw/VERB/0/root her/PRON/4/nmod:poss/Poss=Yes brother/NOUN/2/obj"


@pytest.mark.parametrize(
    ("lang", "sentences", "chains", "expected"),
    [
        ("en", [DOGS, "I/PRON/2/nsubj fed/VERB/0/root them/PRON/2/obj"], [[(0, 1), 5]], "I fed the dogs"),
        ("en", [DOGS, "Their/PRON/2/nmod:poss/Poss=Yes tails/NOUN/0/root"], [[(0, 1), 3]], "The dogs' tails"),
        (
            "en",
            [DOGS, "They/PRON/3/nsubj/_/SpaceAfter=No 're/AUX/3/cop fast/ADJ/0/root"],
            [[(0, 1), 3]],
            "They're fast",
        ),
        ("en", [ANN, "He/PRON/2/nsubj left/VERB/0/root"], [[0, 2], [(2, 3), 4]], "Ann's brother left"),
        (
            "en",
            [ANN, "She/PRON/2/nsubj hurt/VERB/0/root herself/PRON/2/obj/Reflex=Yes"],
            [[0, 4, 6]],
            "Ann hurt herself",
        ),
        ("en", ["He/PRON/0/root", "He/PRON/0/root"], [[0, 1]], "He"),
        ("de", ["Maria/PROPN/0/root", "sie/PRON/2/nsubj lacht/VERB/0/root"], [[0, 1]], "sie [Maria] lacht"),
    ],
)
def test_the_last_sentence(lang, sentences, chains, expected):
    assert rewrite(Surface(with_chains(sketch(*sentences), *chains), load_language(lang))).splitlines()[-1] == expected
