import os
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.formats import write_documents
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.store.model_file import load_model
from ubiu_proj.training.learning import learned_documents

from ..helpers import TRAIN
from .test_editing import OUTPUT, Editor

LEARNED = Path("corrected.learned.ubiu")
FIRST, SECOND = (document.name for document in ubiu_proj.read(TRAIN)[:2])


@pytest.fixture
def taught(ubiu, resolver):
    write_documents(ubiu_proj.read(TRAIN)[:3], "three.conllu", "conllu")
    editor = Editor(resolver, "three.conllu")
    for document in (0, 1):
        editor.do("check", document=document, checked=True)
        editor.post("learn")
    return editor


def known(editor):
    return learned_documents(editor.session.resolver.model)


def test_an_unticked_document_leaves_the_learned_model(taught):
    assert known(taught) == learned_documents(load_model(LEARNED)) == [FIRST, SECOND]
    taught.do("check", checked=False)
    assert known(taught) == learned_documents(load_model(LEARNED)) == [SECOND]
    taught.post("undo", document=1)
    assert known(taught) == [] and not LEARNED.exists()


def test_so_does_one_that_was_unticked_between_sittings(taught, resolver):
    Path(OUTPUT).write_text(Path(OUTPUT).read_text().replace("checked = yes", "checked = no", 1))
    assert known(Editor(resolver, "three.conllu")) == learned_documents(load_model(LEARNED)) == [SECOND]


def test_a_revised_document_is_learned_again_at_the_next_sitting(taught, resolver):
    Path("three.conllu").write_text(Path("three.conllu").read_text().replace("\tthe\t", "\tthat\t", 1))
    os.utime(OUTPUT, (0, 0))
    Editor(resolver, "three.conllu")
    revised = {document.fingerprint() for document in ubiu_proj.read("three.conllu")[:2]}
    assert {document.fingerprint for document in load_model(LEARNED).learned} == revised


def test_an_edited_document_is_learned_again(taught):
    taught.do("remove", mention=0)
    taught.post("learn")
    corrected = ubiu_proj.read(OUTPUT)[0]
    assert len(list(next(taught.session.resolver.resolve([corrected])).mentions())) == len(list(corrected.mentions()))


def test_the_learned_model_does_not_override_another(taught, paper_model):
    other = load_resolver(paper_model, "en", force=True)
    editor = Editor(other, "three.conllu")
    assert editor.session.resolver is other
    editor.post("learn")
    assert load_model(LEARNED).config == other.model.config and known(editor) == [FIRST, SECOND]


def test_the_learned_model_does_not_outlive_its_output(taught, resolver):
    Path(OUTPUT).unlink()
    for _ in range(2):
        assert Editor(resolver, "three.conllu").session.resolver is resolver
    assert not LEARNED.exists() and Path("corrected.learned.old.ubiu").exists()


def test_doubtful_links_are_offered_before_anything_is_learned(ubiu, resolver):
    editor = Editor(resolver, TRAIN)
    while (answer := editor.get("doubts"))["unread"]:
        pass
    confidences = [doubt["confidence"] for doubt in answer["doubts"]]
    assert confidences and confidences == sorted(confidences)
    editor.do("check", document=(first := answer["doubts"][0]["document"]), checked=True)
    assert first not in [doubt["document"] for doubt in editor.get("doubts")["doubts"]]
