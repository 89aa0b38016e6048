import pytest

from building import annotating, caching, fast, provenance, teaching
from building.material import Material
from building.sources import PINNED, Sources
from ubiu_proj.formats import read_corpus
from ubiu_proj.store.bundled import bundled_models
from ubiu_proj.store.model_file import load_model

from ..helpers import TRAIN
from ..needs import REPOSITORY, SHARED, needs_shared


def test_the_cache_goes_by_content(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "WORK", tmp_path)
    document, made = read_corpus([TRAIN])[0], []

    def count_entities(maker, given):
        return caching.kept(maker, [given], lambda group: made.append(maker) or [len(group[0].entities)])

    assert count_entities("one", document) == count_entities("one", document) == [len(document.entities)]
    assert count_entities("one", document.with_entities([])) == [0]
    count_entities("other", document)
    assert made == ["one", "one", "other"]


def test_only_the_items_that_the_cache_lacks_are_made(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "WORK", tmp_path)
    made = []

    def capitals(words):
        return caching.kept("capitals", words, lambda group: made.extend(group) or map(str.upper, group))

    assert capitals(["b", "d"]) == ["B", "D"]
    assert capitals(["a", "b", "c", "d"]) == ["A", "B", "C", "D"]
    assert made == ["b", "d", "a", "c"]


def test_a_pipeline_of_another_version_is_refused(monkeypatch):
    monkeypatch.setattr(annotating, "PIPELINE_VERSION", "0.1")
    with pytest.raises(SystemExit, match=r"en_core_web_md, version 0\.1"):
        annotating.spacy_parser("en")


def test_a_clone_without_the_teachers_commit_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "WORK", tmp_path)
    monkeypatch.setattr(teaching, "WORK", tmp_path)
    monkeypatch.setattr(teaching, "TEACHER_COMMIT", "0" * 40)
    with pytest.raises(SystemExit, match="lacks the teacher's commit"):
        teaching.labelled_texts("large", "hu", {"greeting": "Szia."})


def test_a_source_that_is_not_the_pinned_one_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="is missing"):
        Sources(tmp_path).file("reader/spared.json")
    (tmp_path / "reader").mkdir()
    (tmp_path / "reader/spared.json").write_text("{}")
    with pytest.raises(SystemExit, match="not the pinned file"):
        Sources(tmp_path).file("reader/spared.json")


@needs_shared
def test_a_model_credits_what_was_read_for_it():
    sources = Sources(SHARED)
    documents = Material(sources).gum(parsed=False)
    assert provenance.credits(sources)["corpora"] == "en_gum, model-labelled texts"
    assert not any(genre in document.name for document in documents for genre in ("fiction", "whow", "reddit"))


def test_the_notice_names_every_corpus():
    notice = (REPOSITORY / "NOTICE").read_text("utf-8")
    assert [name for name in provenance.CREDITS if f"\n{name}: " not in notice] == []


@pytest.mark.parametrize("name", fast.RECIPES)
def test_no_fast_model_is_made_from_a_dev_set_or_an_unpinned_file(name):
    files = dict(map(str.split, load_model(bundled_models()[name]).about["sources"].split("; ")))
    assert all(PINNED[file].startswith(digest) and "/dev." not in file for file, digest in files.items())
