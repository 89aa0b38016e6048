import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.formats import write_documents
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.store.learned import Lessons
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import Entity
from ubiu_proj.training.adapting import fit_adapter
from ubiu_proj.training.learning import learn
from ubiu_proj.training.withholding import WITHHELD

from ..helpers import STORY, TRAIN, chains_of, with_chains
from ..needs import SHARED, needs_shared


@pytest.mark.parametrize("name", ["small_model", "paper_model"])
def test_a_corrected_document_resolves_exactly_so_and_can_be_forgotten(name, request, tmp_path, caplog):
    caplog.set_level("INFO", "ubiu_proj")
    path, story = request.getfixturevalue(name), ubiu_proj.read(STORY)[0]
    corrected = with_chains(story, [(5, 6), (12, 13)], [0, 8], [4, len(story) - 1], [(2, 3)])
    corrected.entities[-1].parts = corrected.entities[:2]
    taught = ubiu_proj.load(path).learn([corrected])
    result = taught.resolve(story)
    assert chains_of(result.document) == chains_of(corrected) and len(result.document.entities[-1].parts) == 2
    assert "never considers them" in caplog.text and "'.' in story" in caplog.text
    taught.learn([corrected]).forget("story").save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == path.read_bytes()


def test_forgetting_one_of_two_gives_the_model_that_learned_the_other(small_model, tmp_path):
    model, (first, second) = ubiu_proj.load(small_model), ubiu_proj.read(TRAIN)[:2]
    model.learn([second]).save(tmp_path / "one")
    model.learn([first]).learn([second]).forget(first.name).save(tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def test_only_checked_documents_are_learned(ubiu, small_model):
    documents = ubiu_proj.read(TRAIN)[:3]
    for document, answer in zip(documents, ("no", "yes", "no"), strict=True):
        document.sentences[0].comments.append(f"# checked = {answer}")
    write_documents(documents, "some.conllu", "conllu")
    assert f"not marked as checked: {documents[0].name}" in ubiu("learn", small_model, "some.conllu", "-o", "model").err
    assert json.loads(ubiu("info", "model", "--json").out)["learned"] == documents[1].name
    assert "no document 'other'" in ubiu("learn", "model", "--forget", "other", "-o", "model", status=1).err


@pytest.mark.parametrize("words", [True, False])
def test_no_phrase_can_be_read_back(words, tmp_path):
    documents = ubiu_proj.read(TRAIN)
    model = ubiu_proj.train(documents[:8], "en", settings={"words": words, "effort": 0.1})
    model.learn(documents[8:]).save(tmp_path / "model")
    stored = load_model(tmp_path / "model")
    origin = stored.memory.origin
    assert not stored.corrections and not stored.sentences
    if words:
        sentences = origin["anaphor_sentence"][origin["document"].equals(documents[8].name)].strings()
        assert (origin["anaphor_id"].equals("") != origin["anaphor_word"].equals(WITHHELD)).all()
        assert sentences != sorted(sentences)
    else:
        forms = {form for document in documents for form in document.form if form.isalpha() and len(form) > 3}
        columns = [*stored.memory.instances.columns, origin["anaphor_word"], origin["antecedent_word"]]
        assert not forms & {name for column in columns for name in column.names} - {"name", "other"}


FORMAT_1 = Path(__file__).parents[1] / "store/format1/default.ubiu"
FIRST = ubiu_proj.read(TRAIN)[0].name
SECRETS = ["hunter2xyz", "4929123456781234", "ann@example.org", "Zbigniewa", "xylophonist"]


def notes(number=0, secrets=SECRETS, name="notes"):
    """A training document whose mentions are headed by the secrets, in turn."""
    document = ubiu_proj.read(TRAIN)[number]
    heads = [mention.head for mention in document.mentions() if document.upos[mention.head] != "PRON"]
    for head, secret in zip(heads, secrets, strict=False):
        document.form[head] = document.lemma[head] = secret
    return replace(document, name=name)


def readable(path):
    with zipfile.ZipFile(path) as archive:
        stored = b"".join(map(archive.read, archive.namelist())).lower()
    return [secret for secret in SECRETS if secret.lower().encode() in stored]


@pytest.mark.parametrize("name", ["small_model", "paper_model", "format_1"])
def test_rare_words_numbers_and_addresses_are_stored_only_on_request(name, request, ubiu):
    model = FORMAT_1 if name == "format_1" else request.getfixturevalue(name)
    write_documents([notes()], "notes.conllu", "conllu")
    ubiu("learn", model, "notes.conllu", "-o", "discreet")
    ubiu("learn", model, "notes.conllu", "--keep-sentences", "-o", "open")
    assert readable("discreet") == [] and readable("open") == SECRETS


@pytest.mark.parametrize(("name", "sketched"), [("notes", True), ("notes_redacted", True), ("notes", False)])
def test_a_redacted_copy_replaces_the_original(ubiu, small_model, name, sketched):
    write_documents([notes(secrets=SECRETS[:2])], "notes.conllu", "conllu")
    write_documents([notes(secrets=["X", "X"])], "copy.conllu", "conllu")
    Path("copy.conllu").write_text(Path("copy.conllu").read_text().replace(f"id = {FIRST}\n", f"id = {name}\n", 1))
    Path("notes.conllu").write_text(Path("notes.conllu").read_text().replace(f"id = {FIRST}\n", "id = notes\n", 1))
    ubiu("learn", small_model, "notes.conllu", "--keep-sentences", "-o", "model")
    if not sketched:  # as the first releases stored it
        model = load_model("model")
        save_model(replace(model, learned=[replace(model.learned[0], sketch=b"")]), "model")
    assert "replaces an earlier version" in ubiu("learn", "model", "copy.conllu", "-o", "model").err
    ubiu("learn", small_model, "copy.conllu", "-o", "direct")
    assert Path("model").read_bytes() == Path("direct").read_bytes()


def test_two_documents_of_one_name_are_kept_and_forgotten_apart(small_model, tmp_path):
    model, first, second = ubiu_proj.load(small_model), notes(0), notes(1)
    both = model.learn([first]).learn([second])
    with pytest.raises(
        ubiu_proj.UbiuError, match=f"several documents 'notes'.*notes@{first.fingerprint()[:6]}, notes@"
    ):
        both.forget("notes")
    both.forget(f"notes@{first.fingerprint()[:6]}").save(tmp_path / "one")
    model.learn([second]).save(tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def test_sentences_are_kept_on_request(ubiu):
    ubiu("train", TRAIN, "--lang", "en", "--set", "effort=0.1", "--keep-sentences", "-o", "model")
    document = ubiu_proj.read(TRAIN)[1]
    kept = load_model(Path("model")).sentences[document.name]
    assert kept[document.sentence_id(1)] == document.form[document.sentences[1].start : document.sentences[1].end]


@needs_shared
def test_corrections_carry_over_to_their_language_and_leave_others_alone(tmp_path):
    def conll(model, key):
        return ubiu_proj.score(key, [result.document for result in model.stream(key)])["conll"]

    hungarian = ubiu_proj.read(SHARED / "corpora/hu_korkor/train.conllu")
    ubiu_proj.train(TRAIN, "en", settings={"words": False}).save(tmp_path / "before")
    model = ubiu_proj.load(tmp_path / "before", lang="hu", force=True)
    taught = model.learn(hungarian[:20])
    assert conll(taught, hungarian[60:]) > conll(model, hungarian[60:]) + 4
    taught.save(tmp_path / "after")
    before, after = (ubiu_proj.load(tmp_path / name, lang="en") for name in ("before", "after"))
    assert abs(conll(before, ubiu_proj.read(TRAIN)) - conll(after, ubiu_proj.read(TRAIN))) < 3


@pytest.mark.parametrize("is_telling", [True, False])
def test_trees_are_added_only_if_they_win_on_held_out_documents(is_telling):
    random, rows = np.random.default_rng(0), np.arange(300, dtype=np.uint32)

    def lesson():
        evidence = random.integers(0, 2, (8, len(rows)), np.uint8)
        coreferent = evidence[0] == 1 if is_telling else random.random(len(rows)) < 0.5
        return Lessons(evidence, np.zeros(len(rows), np.float16), rows, coreferent)

    assert fit_adapter([lesson()]) is None
    assert (fit_adapter([lesson() for _ in range(6)]) is not None) == is_telling


def test_a_learned_pair_that_would_get_no_vote_is_not_stored(small_model):
    model = load_model(small_model)
    story = ubiu_proj.read(TRAIN)[0]
    one_chain = story.with_entities([Entity(sorted(story.mentions(), key=lambda mention: mention.words))])
    memory = learn(load_resolver(model), [one_chain]).memory
    scores = memory.instances.columns[model.config.learner.features.index("pair_score")]
    stored = scores[~memory.origin["learned"].equals("")].strings()
    assert stored and "0" not in stored
