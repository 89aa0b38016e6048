"""Which words make a name."""

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.rewriting.meanings import Kind
from ubiu_proj.text.surface import Surface

from ..helpers import sketch, with_chains
from .marked import found, needs_parsers, rewritten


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


def edits_of(sentences, *mentions, lang="ud", type_="person"):
    document = with_chains(sketch(*sentences), mentions)
    document.entities[0].type = type_
    return [proposal.edit.text for proposal in Findings(Surface(document, load_language(lang))).proposals]


@pytest.mark.parametrize(
    ("first_word", "last_word", "name"),
    [
        ("Ali/PROPN/3/obl/Case=Nom", "Kaya'ya/PROPN/1/flat/Case=Dat", "Ali Kaya"),
        # Half of it would keep its ending.
        ("Jana/PROPN/3/obl/Case=Gen", "Blake'a/PROPN/1/flat/Case=Gen", "Jana Blake'a"),
    ],
)
def test_a_name_loses_a_case_ending_that_follows_an_apostrophe(first_word, last_word, name):
    sentences = f"{first_word} {last_word} z/VERB/0/root", "x/PRON/2/nsubj y/VERB/0/root"
    assert edits_of(sentences, (0, 1), 3) == [f"x [{name}]"]


@pytest.mark.parametrize(
    ("written", "name"), [("하멜은", "하멜"), ("농부가", "농부"), ("소년의", "소년"), ("메이", "메이")]
)
def test_a_korean_name_loses_its_particle(written, name):
    sentences = f"{written}/NOUN/2/nsubj z/VERB/0/root", "x/PRON/2/nsubj y/VERB/0/root"
    assert edits_of(sentences, 0, 2) == [f"x [{name}]"]


def test_a_country_before_a_person_is_no_part_of_the_name():
    name = "США/PROPN/2/nmod/_/NER=B-place Майк/PROPN/0/root/_/NER=B-person Помпео/PROPN/2/flat/_/NER=I-person"
    assert edits_of([name, "он/PRON/2/nsubj y/VERB/0/root"], (0, 2), 3) == ["он [Майк Помпео]"]


def test_a_name_does_not_begin_with_a_particle():
    assert edits_of(["的/PART/2/det 管理员/NOUN/0/root", "x/PRON/2/nsubj y/VERB/0/root"], (0, 1), 2) == ["x [管理员]"]


@pytest.mark.parametrize(("verb", "edits"), [("AUX/2/cop", []), ("VERB/2/dep", ["Knud Rasmussen"])])
def test_a_name_that_is_a_predicate_does_not_grow(verb, edits):
    sentences = "Knud/PROPN/0/root Rasmussen/PROPN/1/flat", f"was/{verb} Knud/PROPN/0/root"
    assert edits_of(sentences, (0, 1), 3) == edits


def test_a_name_is_not_put_beside_itself_with_an_ending():
    sentences = "Kaya/PROPN/2/nsubj z/VERB/0/root", "Kayalar/NOUN/2/nsubj y/VERB/0/root"
    assert edits_of(sentences, 0, 2) == []


def test_brackets_hold_the_base_form_of_a_name_if_the_text_has_it():
    sentences = [f"{word} y/VERB/0/root" for word in ("Иван/PROPN/2/nsubj/Case=Nom", "Ивану/PROPN/2/iobj/Case=Dat")]
    assert edits_of([*sentences, "он/PRON/2/nsubj y/VERB/0/root"], 0, 2, 4) == ["он [Иван]"]


def test_a_noun_gets_the_name_that_it_introduced():
    river = "the/DET/2/det river/NOUN/{}/nsubj"
    sentences = river.format(4) + " Elbe/PROPN/2/appos rose/VERB/0/root", river.format(3) + " fell/VERB/0/root"
    document = with_chains(sketch(*sentences), [(0, 2), (4, 5)])
    proposal = Findings(Surface(document, load_language("en"))).proposals[0]
    assert (proposal.kind, proposal.edit.text) == (Kind.DESCRIPTION, "the river Elbe")


def test_the_end_of_an_office_is_no_part_of_a_name():
    office = "Secretary/PROPN/6/nsubj of/ADP/3/case State/PROPN/5/compound Mike/PROPN/5/compound Reed/PROPN/1/appos"
    sentences = f"{office} left/VERB/0/root ./PUNCT/6/punct", "he/PRON/2/nsubj slept/VERB/0/root"
    assert edits_of(sentences, (2, 4), 7, lang="en") == ["Mike Reed"]


@needs_parsers
@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("We saw {1 Lake Balaton}. {1 It} is the largest lake there.", "Lake Balaton is the largest lake there."),
        ("We like {1 Norvik}. {1 It} is one of the best firms.", "Norvik is one of the best firms."),
        ("We like {1 Norvik}. {1 Its} name means nothing.", "Norvik's name means nothing."),
        (
            "{1 Labor Board} backs the tax\n\nNobody expected that {1 the agency} would.",
            "the agency [Labor Board] would.",
        ),
    ],
)
def test_a_name_is_given_where_it_adds_something_and_fits(marked, ending):
    assert rewritten(marked).text.endswith(ending)


@pytest.mark.parametrize(
    ("first", "second", "type_", "edits"),
    [
        ("Sunday/PROPN/2/obl y/VERB/0/root", "morning/NOUN/2/obl y/VERB/0/root", "time", []),
        ("Lund/PROPN/2/obl y/VERB/0/root", "town/NOUN/2/obl y/VERB/0/root", "place", ["town [Lund]"]),
    ],
)
def test_a_time_gets_no_day_or_month_for_a_name(first, second, type_, edits):
    assert edits_of([first, second], 0, 2, type_=type_) == edits


@pytest.mark.parametrize(("type_", "edits"), [("abstract", []), ("place", ["地震[龙目岛 地震]"])])
def test_a_bare_noun_for_an_event_may_be_another_of_its_kind(type_, edits):
    sentences = "龙目岛/PROPN/2/nmod 地震/NOUN/3/nsubj y/VERB/0/root", "地震/NOUN/2/nsubj y/VERB/0/root"
    assert edits_of(sentences, (0, 1), 3, type_=type_) == edits


def test_a_phrase_comes_back_without_the_preposition_in_its_article():
    first = "na/ADP/2/case porta/NOUN/0/root do/ADP/4/case quarto/NOUN/2/nmod ./PUNCT/2/punct"
    second = "a/DET/2/det porta/NOUN/3/nsubj abriu/VERB/0/root ./PUNCT/3/punct"
    assert edits_of([first, second], (0, 3), (5, 6), type_="thing") == ["a porta do quarto"]


@needs_parsers
def test_an_entity_is_not_named_by_a_pronoun_if_it_has_other_words():
    assert found("Ann called {1 her cousin}. {1 The cousin} was out.").summaries[0].name == "the cousin"
