"""Training a reader, at a small size."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.base.columns import run_starts
from ubiu_proj.encoding.checkpoint import pin
from ubiu_proj.encoding.encoder import Encoder
from ubiu_proj.formats import write_documents
from ubiu_proj.language.module import load_language
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import Entity
from ubiu_proj.training.schemes import starting_rows

from ..helpers import STORY, TRAIN, chains_of, with_chains, worded_chains
from ..needs import needs_encoder, needs_neural

pytestmark = needs_neural


def worded_sentences(documents):
    return {tuple(document.form[s.start : s.end]) for document in documents for s in document.sentences}


def test_from_nothing_it_learns_words_trees_and_chains(neural_model):
    model, known = ubiu_proj.load(neural_model), ubiu_proj.read(TRAIN)[:9]
    assert ubiu_proj.score(known, [result.document for result in model.stream(known)])["conll"] > 60
    parsed = [result.document for result in ubiu_proj.load(neural_model, parser="reader").stream(known)]
    same = [
        a == b for key, ours in zip(known, parsed, strict=True) for a, b in zip(key.parent, ours.parent, strict=True)
    ]
    assert np.mean(same) > 0.6
    # Rounding differs by processor, and so does what so small a reader makes of any one sentence.
    typed = [" ".join(sentence.comment("text") for sentence in document.sentences) for document in known]
    found = worded_sentences(model.resolve(text).document for text in typed)
    assert len(found & worded_sentences(known)) > 0.5 * len(worded_sentences(known))


def test_the_tuned_encoder_runs_under_onnx_as_it_was_trained(neural_model):
    from ubiu_proj.training.reader.losses import Training
    from ubiu_proj.training.reader.tunable import TunableEncoder

    reader, ids = load_model(neural_model).reader, np.arange(4, 104) % 90 + 4
    do = Training("cpu", None)
    tunable = TunableEncoder(reader.encoder, reader.changes, do, np.random.default_rng(0))
    trained = do.numbers(tunable.read(do.indices(ids), [len(ids)]))
    assert Encoder(reader.encoder, reader.changes, exact=True).read([ids])[0] == pytest.approx(trained, abs=0.02)
    assert np.abs(Encoder(pin(reader.encoder.name, 8), {}, exact=True).read([ids])[0] - trained).max() > 0.5


def test_windows_that_are_padded_as_on_a_gpu_give_the_same_states(neural_model, monkeypatch):
    from ubiu_proj.training.reader import tunable
    from ubiu_proj.training.reader.losses import Training

    reader, do, lengths = load_model(neural_model).reader, Training("cpu", None), [3, 70, 11, 1, 15]
    encoder, ids = tunable.FixedEncoder(reader.encoder, reader.changes, do), do.indices(np.arange(100) + 4)
    alone = [do.numbers(encoder.read(text, [len(text)])) for text in ids.split(lengths)]
    monkeypatch.setitem(tunable._PADDING, "cpu", 16)
    assert do.numbers(encoder.read(ids, lengths)) == pytest.approx(np.concatenate(alone), abs=1e-4)


def test_training_goes_on_from_a_model_and_a_sweep_compares_metrics(ubiu, neural_model):
    for name, documents in (("train", slice(6, 11)), ("dev", slice(3))):
        write_documents(ubiu_proj.read(TRAIN)[documents], f"en_small/{name}.conllu", "conllu")
    options = ["--config", "accurate", "--set", f"start_from={neural_model}"]
    for name in ("next", "again"):
        assert "trained on 3 of these" in ubiu("train", "en_small", "--lang", "en", *options, "-o", name).err
    assert Path("next").read_bytes() == Path("again").read_bytes()
    before, after = (load_model(path).reader.weights for path in (neural_model, "next"))
    assert 0.9 < np.corrcoef(before["fine.weight"].ravel(), after["fine.weight"].ravel())[0, 1] < 1
    assert (before["arcs.weight"] == after["arcs.weight"]).all()
    swept = ubiu("sweep", "en_small", *options, "-k", "3,9", "--metric", "cosine,euclidean", "--json")
    average = {tuple(row["setting"].values()): row["average"] for row in json.loads(swept.out)["results"]}
    assert set(average) == {(k, metric) for k in (3, 9) for metric in ("cosine", "euclidean")}
    assert min(average.values()) > 50


def test_explaining_learning_and_forgetting(ubiu, neural_model):
    explained = json.loads(ubiu("explain", TRAIN, "she", "-m", neural_model, "--json").out)
    assert any(mention["entities"] for mention in explained)
    corrected = with_chains(ubiu_proj.read(STORY)[0], [(5, 6), (12, 13)])
    taught = ubiu_proj.load(neural_model).learn([corrected])
    assert chains_of(taught.resolve(corrected).document) == chains_of(corrected)
    taught.forget("story").save("again")
    assert Path("again").read_bytes() == neural_model.read_bytes()


def without_possessives(document):
    kept = ([m for m in entity.mentions if "Poss=Yes" not in document.feats[m.head]] for entity in document.entities)
    return replace(document, entities=[Entity(mentions) for mentions in kept if mentions])


def links_possessives(model):
    return any("her" in chain for chain in worded_chains(model.resolve("Vera lost her key. She cried.").document))


@needs_encoder
def test_the_bundled_reader_learns_a_scheme_from_bare_words(ubiu):
    write_documents(map(without_possessives, ubiu_proj.read(TRAIN)), "bare.jsonl", "jsonl")
    many_small_steps = ["--set", "epochs=30", "--set", "step_size=200"]
    ubiu("train", "bare.jsonl", "--lang", "en", "--config", "accurate", *many_small_steps, "-o", "mine")
    assert links_possessives(ubiu_proj.load("accurate")) and not links_possessives(ubiu_proj.load("mine"))
    others = ["Tom lost his keys, and he was late.", "Rosa said that her flight was late. She waited."]
    found = [worded_chains(result.document) for result in ubiu_proj.load("mine").stream(others)]
    assert found == [[["Tom", "he"]], [["Rosa", "She"]]]
    assert load_model("mine").reader.encoder == load_model(model_path("accurate")).reader.encoder


@needs_encoder
def test_corrections_teach_a_scheme_but_only_one_that_holds_on_other_documents(tmp_path):
    model, documents = ubiu_proj.load("accurate", lang="en"), ubiu_proj.read(TRAIN)
    model.learn(list(map(without_possessives, documents))).save(taught := tmp_path / "taught")
    assert load_model(taught).adjustments
    model.learn([without_possessives(documents[0])]).save(taught)
    assert not load_model(taught).adjustments


def test_an_adviser_is_grown_from_enough_words_and_heard_on_long_documents(neural_model, monkeypatch, tmp_path):
    monkeypatch.setattr("ubiu_proj.training.advising._ENOUGH_WORDS", 100)
    known, settings = ubiu_proj.read(TRAIN), {"start_from": str(neural_model), "epochs": 1}
    ubiu_proj.train(known, "en", config="accurate", settings=settings).save(tmp_path / "advised.ubiu")
    model = load_model(tmp_path / "advised.ubiu")
    assert list(model.advisers) == ["en"]

    def scores(model, documents):
        candidates = Resolver(model, load_language("en")).analyse(documents).candidates
        return np.split(candidates.score, run_starts(candidates.mentions.document[candidates.anaphor])[1:])

    short, long = min(known, key=len), max(known, key=len)
    monkeypatch.setattr("ubiu_proj.scorers.reading.adviser._FEWEST_WORDS", len(long))
    advised, alone = (scores(either, [short, long]) for either in (model, replace(model, advisers={})))
    assert (advised[0] == alone[0]).all() and (advised[1] != alone[1]).all()
    assert advised[1] == pytest.approx(scores(model, [long])[0], abs=1e-4)
    with pytest.raises(ubiu_proj.UbiuError, match="grows no trees"):
        ubiu_proj.train(known, "en", config="accurate", settings=settings | {"adviser": "ubiu2010"})


def test_a_few_new_documents_among_known_ones_leave_the_weights_alone(neural_model, monkeypatch, tmp_path):
    def weights_after(documents):
        settings = {"start_from": str(neural_model)}
        ubiu_proj.train(documents, "en", config="accurate", settings=settings).save(tmp_path / "next.ubiu")
        return load_model(tmp_path / "next.ubiu").reader.weights["fine.weight"]

    documents, before = ubiu_proj.read(TRAIN), load_model(neural_model).reader.weights["fine.weight"]
    assert (weights_after(documents) != before).any()
    monkeypatch.setattr("ubiu_proj.training.reader.fitting._LEAST_NEW", 0.6)
    assert (weights_after(documents) == before).all()


def test_a_small_corpus_is_learned_whole_after_its_spared_documents_have_given_examples(neural_model, tmp_path):
    documents = ubiu_proj.read(TRAIN)
    ubiu_proj.train(documents, "en", config="accurate", settings={"start_from": str(neural_model)}).save(tmp_path / "m")
    fingerprints = {document.fingerprint() for document in documents}
    assert fingerprints - load_model(neural_model).reader.seen.keys()
    assert fingerprints <= load_model(tmp_path / "m").reader.seen.keys()


def test_a_scheme_starts_from_the_generic_row_unless_another_is_clearly_better(neural_model):
    model, corpora = load_model(neural_model), [(ubiu_proj.read(TRAIN)[:9], load_language("en"))]
    trained = model.reader.weights["scheme"][model.reader.schemes["en"]]

    def start(*rows):
        reader = replace(model.reader, weights=model.reader.weights | {"scheme": np.array(rows)})
        return starting_rows(corpora, reader, model.config, None)

    assert start(trained, trained) == {"en": 0}
    assert start(np.full_like(trained, -100), trained) == {"en": 1}


def test_a_second_reader_has_its_share_in_each_score(neural_model):
    model, documents = load_model(neural_model), ubiu_proj.read(TRAIN)[:3]

    def scores(second):
        changed = replace(model, reader=replace(model.reader, second=second))
        return Resolver(changed, load_language("en")).analyse(documents).candidates.score

    assert scores(replace(model.reader, calibration=(1.0, 1.0))) == pytest.approx(scores(None) + 0.4, abs=0.05)


def test_a_variant_serves_its_language_alone_and_training_goes_on_from_it(neural_model, monkeypatch, tmp_path):
    model, documents = load_model(neural_model), ubiu_proj.read(TRAIN)
    own = {"pair.4.bias": model.reader.weights["pair.4.bias"] + 1}

    def with_variant(code):
        return replace(model, reader=replace(model.reader, variants={code: own}))

    def scores(changed):
        return Resolver(changed, load_language("en")).analyse(documents).candidates.score

    assert scores(with_variant("en")) == pytest.approx(scores(model) + 1, abs=0.01)
    assert (scores(with_variant("de")) == scores(model)).all()
    monkeypatch.setattr("ubiu_proj.training.reader.fitting._LEAST_NEW", 1)  # so that no weight moves
    save_model(with_variant("en"), start := tmp_path / "start.ubiu")
    ubiu_proj.train(documents, "en", config="accurate", settings={"start_from": str(start)}).save(tmp_path / "m")
    assert load_model(tmp_path / "m").reader.weights["pair.4.bias"] == own["pair.4.bias"]


def test_only_doubtful_mentions_of_its_language_get_the_benefit_of_the_doubt(neural_model):
    model, documents = load_model(neural_model), ubiu_proj.read(TRAIN)

    def candidates(benefit):
        changed = replace(model, reader=replace(model.reader, benefit_of_doubt=benefit))
        return Resolver(changed, load_language("en")).analyse(documents).candidates

    plain = candidates({})
    is_doubtful = plain.mentions.learned["mention_score"] < 4
    gains = candidates({"en": 1.0}).score > plain.score + 1e-4
    assert gains.any() and not gains[~is_doubtful[plain.anaphor] & ~is_doubtful[plain.antecedent]].any()
    assert (candidates({"de": 1.0}).score == plain.score).all()
