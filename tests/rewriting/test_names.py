"""Which words make a name."""

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.text.surface import Surface

from ..helpers import sketch, with_chains
from .marked import found, needs_parsers


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("сын/NOUN/0/root Ивана/PROPN/1/nmod", "сын Ивана"),
        ("gente/NOUN/0/root no/ADV/3/advmod armada/ADJ/1/amod", "gente no armada"),
        (
            "líderes/NOUN/0/root de/ADP/3/case Peru/PROPN/1/nmod e/CCONJ/5/cc Chile/PROPN/3/conj",
            "líderes de Peru e Chile",
        ),
        ("líderes/NOUN/0/root de/ADP/3/case Peru/PROPN/1/nmod e/CCONJ/5/cc outros/PRON/3/conj", "líderes"),
    ],
)
def test_a_name_is_no_misleading_piece_of_its_phrase(phrase, name):
    size = len(phrase.split())
    document = with_chains(sketch(phrase, "x/PRON/2/nsubj y/VERB/0/root"), [(0, size - 1), size])
    document.entities[0].type = "person"
    assert Findings(Surface(document, load_language("ud"))).proposals[0].edit.text == f"x [{name}]"


def test_a_name_stays_whole_where_the_tree_breaks_it():
    document = sketch("Acme/PROPN/3/nsubj Tools/PROPN/3/nsubj grew/VERB/0/root", "it/PRON/2/nsubj works/VERB/0/root")
    surface = Surface(with_chains(document, [(0, 1), 3]), load_language("en"))
    assert Findings(surface).proposals[0].edit.text == "Acme Tools"


def test_a_compound_that_would_lose_a_piece_gives_no_name():
    phrase = "text/NOUN/4/compound to/ADP/3/case speech/NOUN/1/obl tool/NOUN/0/root/Number=Sing"
    document = with_chains(sketch(phrase, "it/PRON/2/nsubj works/VERB/0/root"), [(0, 3), 4])
    assert Findings(Surface(document, load_language("en"))).proposals == []


@needs_parsers
@pytest.mark.parametrize(
    ("marked", "type_"),
    [("{1 Marla} bought a lamp. {1 She} liked it.", "person"), ("{1 The dog} barked. {1 He} ate.", "animal")],
)
def test_a_type_trusts_nouns_then_pronouns_then_names(marked, type_):
    assert found(marked).summaries[0].type == type_
