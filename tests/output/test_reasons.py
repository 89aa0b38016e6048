import numpy as np
import pytest

import ubiu_proj
from benchmarks.reasons import margins_cut
from ubiu_proj.base.columns import Symbols
from ubiu_proj.memory.examples import ORIGIN
from ubiu_proj.output.reasons.explanation import Explainer
from ubiu_proj.output.reasons.precedents import seems_foreign
from ubiu_proj.output.reasons.sentences import Sentences, bracketed
from ubiu_proj.output.reasons.weighing import Group, group_of
from ubiu_proj.resolve.loading import load_resolver

from ..helpers import STORY, TRAIN, sketch, text_of, with_chains
from ..needs import needs_neural

HE = 20


def explainer_of(model, documents, corpus=()):
    resolver = load_resolver(model, "en", force=True)
    return Explainer(resolver, resolver.run(documents), corpus)


def explanations(explainer):
    return [explainer.explain(row, votes=False) for row in explainer.resolution.chains.written]


def test_taking_away_the_stated_reason_cuts_the_margin_far_more_than_taking_away_another():
    stated, other = margins_cut(explainer_of(None, ubiu_proj.read(TRAIN)))
    assert stated > 0.5 and stated > 3 * other


def test_a_reason_names_the_winner_and_the_runner_up():
    (he,) = explainer_of(None, ubiu_proj.read(STORY)).explain_word(0, HE)
    winner, runner_up = he.entities[:2]
    assert (he.text, winner.text) == ("He", "Daniel")
    assert he.reason.index("“Daniel”") < he.reason.index(runner_up.text.split(",")[0])
    assert max(he.weights.values()) * 0.7 <= he.weights[he.stated[0]]


@pytest.mark.parametrize("model", ["small_model", "paper_model", pytest.param("neural_model", marks=needs_neural)])
def test_each_entity_is_offered_once_and_each_similar_case_is_shown_once(request, model):
    explainer = explainer_of(request.getfixturevalue(model), ubiu_proj.read(STORY), ubiu_proj.read(TRAIN))
    entity, rows = explainer.resolution.chains.entities.entity, list(explainer.resolution.chains.written)
    for account in explainer.reasoner.accounts(rows):
        assert account.reason.endswith(".") and sum(choice.probability for choice in account.choices) < 1.001
        assert len({entity[choice.row] for choice in account.choices}) == len(account.choices)
    shown = [own.similar for own in explanations(explainer) if own.similar]
    assert len(shown) > 5
    for cases in shown:
        assert len({(case.antecedent.lower(), case.anaphor.lower()) for case in cases}) == len(cases)
        assert all(case.passage[1::2] == [case.antecedent, case.anaphor] for case in cases)


def test_similar_cases_have_the_same_pronoun_and_no_verb_is_offered():
    story = ubiu_proj.read(STORY)
    verbs = {form for form, upos in zip(story[0].form, story[0].upos, strict=True) if upos == "VERB"}
    its = [own for own in explanations(explainer_of(None, story)) if own.text == "it"]
    assert {case.anaphor.lower() for own in its for case in own.similar} == {"it"}
    assert not verbs & {option.text for own in its for option in own.entities}


@pytest.mark.parametrize(("coreferent", "shown"), [(True, "[Tom] said he saw [he]"), (False, "[Tom] said [he] saw he")])
def test_of_two_equal_words_the_one_is_marked_that_the_example_meant(small_model, coreferent, shown):
    document = with_chains(sketch("Tom/X/2/dep said/X/0/root he/X/2/dep saw/X/2/dep he/X/2/dep"), [0, 4], [2])
    origin = dict.fromkeys(ORIGIN, "") | {"document": document.name, "antecedent_word": "Tom", "anaphor_word": "he"}
    origin |= dict.fromkeys(["antecedent_sentence", "anaphor_sentence"], document.sentence_id(0))
    assert bracketed(Sentences(load_resolver(small_model), [document]).passage(origin, coreferent)) == shown


def test_a_model_that_kept_its_sentences_shows_them_without_the_corpus(ubiu):
    ubiu("train", TRAIN, "--lang", "en", "--keep-sentences", "--set", "effort=0.1", "-o", "kept.ubiu")
    cases = [case for own in explanations(explainer_of("kept.ubiu", ubiu_proj.read(STORY))) for case in own.similar]
    assert cases and all(case.passage[1::2] == [case.antecedent, case.anaphor] for case in cases)


@needs_neural
def test_where_the_encoder_weighs_most_the_context_is_named(neural_model):
    weighed = [own for own in explanations(explainer_of(neural_model, ubiu_proj.read(TRAIN)[9:])) if own.stated]
    by_context = np.array([max(own.weights, key=own.weights.get) == "context" for own in weighed])
    assert by_context.any() and ["context" in own.reason for own in weighed] == by_context.tolist()
    for own in (own for own in weighed if "The context decided" in own.reason):
        assert sum(own.weights.values()) - own.weights["context"] < max(1, own.weights["context"] / 2)


def test_cases_in_the_texts_language_are_preferred():
    documents, words = Symbols.of(["en", "en", "nl", "nl"]), Symbols.of(["she", "it", "zij", "het"])
    assert seems_foreign(documents, words, text_of(ubiu_proj.read(STORY)[0])).tolist() == [False, False, True, True]


def test_a_learned_link_is_put_down_to_the_correction(small_model):
    corrected = with_chains(ubiu_proj.read(STORY)[0], [0, HE])
    ubiu_proj.load(small_model).learn([corrected]).save(path := small_model.with_name("taught.ubiu"))
    (he,) = explainer_of(path, [corrected]).explain_word(0, HE)
    assert "You corrected" in he.reason and he.similar == []


@pytest.mark.parametrize(
    ("feature", "group"),
    [
        ("entity_gender", Group.AGREEMENT),
        ("same.lemma", Group.WORDING),
        ("sentences_apart", Group.NEARNESS),
        ("antecedent.animacy", Group.BEING),
        ("antecedent.deprel", Group.ROLE),
        ("entity_size", Group.PROMINENCE),
        ("context_score", Group.CONTEXT),
    ],
)
def test_features_count_for_their_kind_of_evidence(feature, group):
    assert group_of(feature) == group
