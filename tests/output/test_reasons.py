import json
from dataclasses import replace

import pytest

import ubiu_proj
from benchmarks.reasons import margins_cut
from benchmarks.truth import Phrase, Text, checked, verdicts
from ubiu_proj.language.module import load_language
from ubiu_proj.memory.examples import ORIGIN
from ubiu_proj.reasons.explanation import Explainer
from ubiu_proj.reasons.precedents import foreign_documents
from ubiu_proj.reasons.sentences import Sentences, bracketed
from ubiu_proj.reasons.weighing import Group, group_of
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.text.surface import Surface

from ..helpers import STORY, TRAIN, sketch, text_of, with_chains
from ..needs import SHARED, needs_encoder, needs_neural, needs_shared

HE = 20


def explainer_of(model, documents, corpus=()):
    resolver = load_resolver(model, "en", force=True)
    return Explainer(resolver, resolver.run(documents), corpus)


def explanations(explainer):
    return [explainer.explain(row, votes=False) for row in explainer.resolution.chains.written]


def test_taking_away_the_stated_reason_cuts_the_margin_far_more_than_taking_away_another():
    stated, other = margins_cut(explainer_of(None, ubiu_proj.read(TRAIN)))
    assert stated > 0.5 and stated > 3 * other


@pytest.mark.parametrize(
    ("model", "lang", "corpus"),
    [
        ("fast", "en", TRAIN),
        pytest.param("accurate", "en", TRAIN, marks=needs_encoder),
        pytest.param("fast", "en", SHARED / "corpora/en_gum/dev.conllu", marks=needs_shared),
        pytest.param("fast", "es", SHARED / "corpora/es_ancora/dev.conllu", marks=needs_shared),
        pytest.param("accurate", "hu", SHARED / "corpora/hu_korkor/dev.conllu", marks=[needs_shared, needs_encoder]),
    ],
)
def test_every_fact_that_is_stated_about_a_corpus_is_true(model, lang, corpus):
    resolver = load_resolver(model, lang)
    found = list(verdicts(Explainer(resolver, resolver.run(ubiu_proj.read(corpus)))))
    assert [(reason, facts) for reason, facts in found if not all(is_true for _, is_true in facts)] == []
    assert sum(bool(facts) for _, facts in found) > len(found) / 2 > 50


@pytest.mark.parametrize(
    ("reason", "is_true"),
    [
        ("W is nearer than R.", False),
        ("R has been mentioned twice.", True),
        ("W has been mentioned twice; R is feminine.", False),
        ("W is masculine, and a subject; R is feminine.", True),
        ("W is a subject, unlike R.", False),
        ("W goes better with it in gender than R does.", False),
    ],
)
def test_the_check_of_facts_notices_false_ones(reason, is_true):
    words = "Ann/PROPN/2/nsubj/Gender=Fem saw/VERB/0/root Tom/PROPN/4/nsubj/Gender=Masc leave/VERB/2/ccomp"
    document = with_chains(sketch(f"{words} her/PRON/4/obj him/PRON/2/obl"), [0, 4], [2, 5])
    (ann, _), (tom, him) = (entity.mentions for entity in document.entities)
    text = Text(document, Surface(document, load_language("en")))
    facts = list(checked(reason, ["W", "R"], *(Phrase(text, mention, him.head) for mention in (him, tom, ann))))
    assert facts and all(verdict for _, verdict in facts) == is_true


@needs_encoder
def test_the_words_that_decided_are_marked_on_request(ubiu, tmp_path):
    (tmp_path / "a.txt").write_text(
        "Tom met Paul at the station. The older of the two, Paul, said that he was tired.\n"
    )
    assert "rests most on" not in ubiu("explain", "a.txt", "he", "--lang", "en").out
    (he,) = json.loads(ubiu("explain", "a.txt", "he", "--lang", "en", "--words", "--json").out)
    assert he["deciding"] and all(f"[{word['text']}]" in he["marked"] for word in he["deciding"])


def test_hiding_the_name_that_tells_a_rivals_sex_costs_the_winner_its_lead():
    (her,) = explainer_of(None, ubiu_proj.read(STORY)).explain_word(0, 28, words=True)
    assert her.deciding[0].text == "Daniel" and "where [Daniel] was" in her.marked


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
    assert shown
    for cases in shown:
        assert len({(case.antecedent.lower(), case.anaphor.lower()) for case in cases}) == len(cases)
        assert all(case.passage[1::2] == [case.antecedent, case.anaphor] for case in cases)


def test_similar_cases_have_the_same_pronoun_and_no_verb_is_offered(small_model):
    story = ubiu_proj.read(STORY)
    verbs = {form for form, upos in zip(story[0].form, story[0].upos, strict=True) if upos == "VERB"}
    its = [own for own in explanations(explainer_of(small_model, story, ubiu_proj.read(TRAIN))) if own.text == "it"]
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


@needs_encoder
def test_the_context_is_named_only_where_it_weighs_most():
    explainer = explainer_of("accurate", ubiu_proj.read(TRAIN))
    accounts = [a for a in explainer.reasoner.accounts(list(explainer.resolution.chains.written)) if a.weights]
    named = [account for account in accounts if "context" in account.reason]
    assert named and all(max(account.weights, key=account.weights.get) == Group.CONTEXT for account in named)
    candidates = explainer.resolution.analysis.candidates
    unadvised = explainer.resolver.with_model(replace(explainer.resolver.model, advisers={}))
    scores = unadvised.scorer.pair_scores(candidates)
    for account in accounts:
        won, lost = (scores[choice.candidate] for choice in account.choices[:2])
        assert sum(account.weights.values()) == pytest.approx(won - lost, abs=0.01)


def test_a_case_is_shown_in_its_sentence_and_with_its_credit_or_not_at_all(small_model):
    story, kept = ubiu_proj.read(STORY), ubiu_proj.read(TRAIN)[1]
    assert not any(explanation.similar for explanation in explanations(explainer_of(None, story)))
    sentences = {kept.sentence_id(n): kept.form[s.start : s.end] for n, s in enumerate(kept.sentences)}
    model = replace(load_resolver(small_model).model, sentences={kept.name: sentences}, credits={kept.name: "CC0"})
    cases = [case for explanation in explanations(explainer_of(model, story)) for case in explanation.similar]
    assert cases and {(case.document, case.source()) for case in cases} == {(kept.name, "CC0")}


def test_a_correction_is_a_precedent_where_its_text_is_at_hand(tmp_path):
    story, corrected = ubiu_proj.read(STORY), ubiu_proj.read(TRAIN)[:4]
    ubiu_proj.load("fast", lang="en").learn(corrected).save(tmp_path / "taught")
    assert not any(explanation.similar for explanation in explanations(explainer_of(tmp_path / "taught", story)))
    cases = [
        case for found in explanations(explainer_of(tmp_path / "taught", story, corrected)) for case in found.similar
    ]
    assert cases and all(case.is_correction and "…" not in case.passage[1::2] for case in cases)


def test_bundled_cases_in_another_language_are_not_shown(small_model):
    texts = {
        "english": "She said that the old house was too small for them",
        "dutch": "Zij zei dat het oude huis te klein was",
    }
    sentences = {name: {"1": text.split()} for name, text in texts.items()}
    model = replace(load_resolver(small_model).model, sentences=sentences, credits=dict.fromkeys(texts, "CC0"))
    assert foreign_documents(model, text_of(ubiu_proj.read(STORY)[0], "en")) == {"dutch"}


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
