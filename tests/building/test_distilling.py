"""Distilling at a small size, between two readers on the tiny encoder."""

import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from building.distilling.drawing import draw_steps
from building.distilling.material import Source, with_words, without_words
from ubiu_proj.encoding.checkpoint import pin
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.formats import read_corpus
from ubiu_proj.language.module import load_language
from ubiu_proj.reader.reading import Reader
from ubiu_proj.store.model_file import load_model

from ..helpers import TRAIN
from ..needs import needs_neural

pytestmark = needs_neural
STEP_SIZE = 300


@pytest.fixture
def teacher(neural_model, tiny_encoder, tmp_path, monkeypatch):
    """Its encoder gets what rewording needs: a mask, and the layer that guesses subwords."""
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    tensors = load_file(folder / "model.safetensors")
    subwords, width = tensors["embeddings.word_embeddings.weight"].shape
    head = {"dense.weight": np.eye(width), "layer_norm.weight": np.ones(width), "bias": np.zeros(subwords)}
    head |= {"dense.bias": np.zeros(width), "layer_norm.bias": np.zeros(width)}
    save_file(tensors | {f"lm_head.{name}": values for name, values in head.items()}, folder / "model.safetensors")
    checkpoint = pin(str(folder), 8)
    monkeypatch.setattr(load_vocabulary(checkpoint), "mask", subwords - 1)
    return replace(load_model(neural_model).reader, encoder=checkpoint)


@pytest.fixture
def material(teacher):
    documents, reader = read_corpus([TRAIN]), Reader(teacher, load_language("en"))
    texts = [" ".join(sentence.comment("text") for sentence in document.sentences) for document in documents]
    return [Source("given", with_words(documents, reader)), Source("plain", without_words(texts, reader))]


@pytest.fixture
def distil(teacher, material, tmp_path, monkeypatch):
    """Gives the function of a number of steps, and the reader that it starts from, which has lost its pair scores."""
    from building.distilling import drawing, fitting, student

    monkeypatch.setattr(fitting, "WORK", tmp_path)
    monkeypatch.setattr(student, "_RATE", 0.001)
    monkeypatch.setattr(student, "_KEPT_CHANGE", 1)
    for share in ("_IN_OWN_SCHEME", "_IN_ANY_SCHEME"):  # it has none of the bundled readers' schemes
        monkeypatch.setattr(drawing, share, 0)
    damaged = replace(teacher, weights=teacher.weights | {"coarse.weight": teacher.weights["coarse.weight"] / 4})
    return lambda steps: fitting.distil(teacher, damaged, material, steps, STEP_SIZE), damaged


def test_a_stretch_holds_whole_words_and_sentences(material):
    for step in islice(draw_steps(material[:1], STEP_SIZE, np.random.default_rng(0)), 30):
        for stretch in np.split(step.subwords, np.cumsum(step.lengths)[:-1]):
            assert stretch["opens_sentence"][0] and stretch["begun"].sum() == stretch["ended"].sum() > 0


def test_the_student_comes_nearer_to_its_teacher(teacher, material, distil):
    from building.distilling.student import Student
    from building.distilling.teacher import Teacher

    run, start = distil
    judge = Teacher(teacher, start)
    lesson = judge.lesson(next(draw_steps(material, 3 * STEP_SIZE, np.random.default_rng(1))))
    before, after = (Student(own, judge.network).loss(lesson).item() for own in (start, run(40)))
    assert after < 0.7 * before


def test_an_interrupted_run_ends_as_a_whole_one(distil, tmp_path, monkeypatch):
    from building.distilling import fitting

    monkeypatch.setattr(fitting, "_STEPS_BETWEEN_SAVES", 3)
    run, _ = distil
    whole, steps_taken, learn = run(5), [], fitting.Student.learn
    monkeypatch.setattr(fitting.Student, "learn", lambda *given: steps_taken.append(learn(*given)))
    resumed = run(5)
    assert len(steps_taken) == 2
    assert all(resumed.weights[name] == pytest.approx(values, abs=1e-3) for name, values in whole.weights.items())


def test_a_repeated_subword_is_reworded_alike(teacher):
    import torch

    from building.distilling.teacher import Teacher

    torch.manual_seed(0)
    ids = torch.arange(5, 105).repeat(2)
    first, second = Teacher(teacher, teacher).reworded(ids, [len(ids)]).split(100)
    assert (first == second).all() and 0 < (first != ids[:100]).sum() < 40
