"""Only what the user touched changes in the file."""

import os
import random
import re
from difflib import unified_diff
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.formats import conllu

from ..cli.test_commands import validate
from ..helpers import chains_of, sketch, with_chains, worded_chains
from ..needs import SHARED, needs_module, needs_shared
from .test_editing import CHAINS, OUTPUT, Editor, editor, saved  # noqa: F401

GUM = SHARED / "formats/gum_original"
GROUP = """# newdoc id = group
# global.Entity = GRP-etype-infstat-minspan-identity
1	Old	old	ADJ	_	_	2	amod	_	MSeg=old|Entity=(1-person-new-2-Ann%2C_Lee
2	Ann	Ann	PROPN	_	_	3	nsubj	_	Entity=1)
3	met	meet	VERB	_	_	0	root	_	_
4	Bob	Bob	PROPN	_	_	3	obj	_	Entity=(2-person-new-1)

1	They	they	PRON	_	_	2	nsubj	_	SplitAnte=1<3,2<3|Entity=(3-person-acc-1)
2	knew	know	VERB	_	_	0	root	_	_
3	they	they	PRON	_	_	4	nsubj	_	Entity=(3-person-giv-1)
4	had	have	VERB	_	_	2	ccomp	_	_
5	keys	key	NOUN	_	_	4	obj	_	Bridge=2<4|Entity=(4-object-acc-1)

"""


def changes(before, after=OUTPUT):
    """The new lines by word and MISC, without the editor's comments."""
    lines = [
        [line for line in Path(path).read_text().split("\n") if not re.match("# (checked|confirmed) =", line)]
        for path in (before, after)
    ]
    added = [line[1:].split("\t") for line in unified_diff(*lines, n=0) if re.match(r"\+[^+]", line)]
    return [f"{cells[1]} {cells[9]}" if len(cells) > 1 else cells[0] for cells in added]


def number_of(editor, words):  # noqa: F811
    sheet = editor.session.sheets[0]
    return [sheet.layout.words(mark.words[0], mark.words[-1]) for mark in sheet.draft.marks].index(words)


@pytest.fixture
def group(ubiu, resolver):
    Path("group.conllu").write_text(GROUP)
    return Editor(resolver, "group.conllu")


@needs_shared
def test_a_corpus_in_its_own_entity_format_opens_unchanged_and_stays_so(ubiu, resolver):
    Path("gum.conllu").write_text("".join(path.read_text() for path in sorted(GUM.glob("*.conllu"))))
    Editor(resolver, "gum.conllu")
    Editor(resolver, "gum.conllu").do("check", checked=True)
    assert Path(OUTPUT).read_text().replace("# checked = yes\n", "").replace("# checked = no\n", "") == (
        Path("gum.conllu").read_text()
    )


@needs_shared
def test_each_edit_of_a_corpus_changes_only_the_lines_of_its_mention(ubiu, resolver):
    source, rng = GUM / "GUM_news_iodine.conllu", random.Random(0)
    gum = Editor(resolver, source)
    woman = number_of(gum, "the pregnant woman")
    gum.do("move", mention=woman, target=0, followers=True)
    assert any(line.startswith("the Bridge=1<91|") for line in changes(source))
    gum.post("undo")
    draft = gum.session.sheets[0].draft
    for number in rng.sample([n for n, mark in enumerate(draft.marks) if len(draft.members(mark.entity)) > 1], 25):
        gum.do("move", mention=number)
        words = draft.marks[number].words
        touched = [draft.base.form[node] for node in dict.fromkeys((words[0], words[-1]))]
        assert [line.split()[0] for line in changes(source)] == touched
        assert Path(OUTPUT).read_text().count("Bridge=") == source.read_text().count("Bridge=")
        gum.post("undo")
    assert changes(source) == []


@pytest.mark.parametrize(
    ("action", "fields", "changed"),
    [
        ("move", {"mention": 2}, ["They Entity=(5-person-acc-1)", "they Entity=(3-person-giv-1)|SplitAnte=1<3,2<3"]),
        ("move", {"mention": 3}, ["they Entity=(5-person-giv-1)"]),
        ("remove", {"mention": 2}, ["They _", "they Entity=(3-person-giv-1)|SplitAnte=1<3,2<3"]),
        ("move", {"mention": 4, "target": 0}, ["keys Bridge=2<1|Entity=(1-person-acc-1)"]),
        ("resize", {"mention": 0, "first": 1, "last": 1}, ["Old MSeg=old", "Ann Entity=(1-person-new-1-Ann%2C_Lee)"]),
        ("type", {"mention": 1, "type": "animal"}, ["Bob Entity=(2-animal-new-1)"]),
        ("group", {"mention": 3, "members": [1, 4]}, ["They Entity=(3-person-acc-1)|SplitAnte=2<3,4<3"]),
        ("group", {"mention": 3, "members": []}, ["They Entity=(3-person-acc-1)"]),
        (
            "head",
            {"mention": 0, "word": 0},
            [f"{GROUP.splitlines()[1]}-head", "Old Entity=(1-person-new-2-Ann%2C_Lee-1|MSeg=old"],
        ),
    ],
)
def test_types_fields_and_links_survive(group, resolver, action, fields, changed):
    assert changes("group.conllu") == []
    group.do(action, **fields)
    assert changes("group.conllu") == changed
    shown = group.get("documents/0")
    assert Editor(resolver, OUTPUT).get("documents/0") == shown | {"revision": 0, "undo": None}


def test_a_bridge_follows_the_last_mention_of_its_entity(group):
    group.do("move", mention=1, target=0)
    assert "keys Bridge=1<4|Entity=(4-object-acc-1)" in changes("group.conllu")


@pytest.mark.parametrize("action", ["resize", "add"])
def test_the_head_of_misparsed_words_is_no_article(ubiu, resolver, action):
    text = sketch("Take/VERB/0/root the/DET/4/det key/ADJ/4/amod home/NOUN/1/obj")
    Path("key.conllu").write_text(conllu.write(with_chains(text, [(1, 3)]), 1))
    Editor(resolver, "key.conllu").do(action, first=1, last=2, **({"mention": 0} if action == "resize" else {}))
    assert [m.head for m in ubiu_proj.read(OUTPUT)[0].mentions() if m.words == (1, 2)] == [2]


def test_a_zero_is_added_linked_and_removed(editor):  # noqa: F811
    before = Path(OUTPUT).read_text()
    editor.do("confirm", mention=8)
    editor.do("addzero", word=6, relation="nsubj")
    assert "\n6.1\t_\t_\tPRON\t_\tNumber=Sing|PronType=Prs\t_\t_\t7:nsubj\tEntity=" in Path(OUTPUT).read_text()
    editor.do("move", mention=3, target=0)
    assert saved() == [["Sarah", "her", "∅", "She"], *CHAINS[1:]]
    assert editor.get("documents/0")["confirmed"] == [3, 9]
    assert "Only a zero" in editor.do("removezero", word=5, status=400)
    editor.do("removezero", word=6)
    assert re.sub("# confirmed.*\n", "", Path(OUTPUT).read_text()) == before
    assert len(editor.post("undo")["chains"]["steps"]) == 2 * len(ubiu_proj.read(OUTPUT)[0])


@needs_shared
def test_removing_and_adding_zeros_keeps_a_corpus_valid(ubiu, resolver):
    document = next(d for d in ubiu_proj.read(SHARED / "corpora/es_ancora/dev.conllu") if "." in "".join(d.id))
    Path("es.conllu").write_text(conllu.write(document, 1))
    spanish, rng = Editor(resolver, "es.conllu"), random.Random(0)
    sheet = spanish.session.sheets[0]
    for action in rng.choices(["addzero", "removezero"], [2, 1], k=40):
        wanted = [
            n for n, p in enumerate(sheet.layout.pieces) if sheet.base.is_zero(p.nodes[0]) != (action == "addzero")
        ]
        word = rng.choice(wanted[:12] or [0])
        spanish.do(action, word=word, status=None, **({"relation": "obj"} if action == "addzero" else {}))
    after = ubiu_proj.read(OUTPUT)[0]
    assert chains_of(after) == chains_of(sheet.document()) and after.fingerprint() == document.fingerprint()
    assert after.parent == sheet.base.parent and len(after) > len(document)


def test_resolving_takes_back_what_the_user_decided(editor, ubiu, small_model):  # noqa: F811
    editor.do("move", mention=2, target=5)
    editor.do("name", mention=0, name="Ms Lee")
    editor.do("check", checked=True)
    ubiu("resolve", OUTPUT, "-m", small_model, "-o", "again.conllu")
    assert re.findall("# (?:checked|confirmed|entity_name).*", Path("again.conllu").read_text()) == ["# checked = no"]
    assert "no document is marked" in ubiu("learn", small_model, "again.conllu", "-o", "model", status=1).err


@needs_module("spacy", "en_core_web_md")
def test_corrections_outlive_a_fixed_typo_and_namesakes_get_ids_of_their_own(ubiu, resolver):
    texts = {
        "a": "Ann met her cusin. Then the old dog barked at her and ran.\n",
        "b": "Tom bought a hat. He wore it.\n",
    }
    for folder, text in texts.items():
        Path("texts", folder).mkdir(parents=True)
        Path("texts", folder, "notes.txt").write_text(text)
    first = Editor(resolver, "texts")
    first.do("add", first=2, last=3)
    first.do("add", first=6, last=8)
    first.do("move", mention=number_of(first, "the old dog"), target=number_of(first, "her cusin"))
    first.do("addzero", word=13, relation="nsubj")
    first.do("move", mention=number_of(first, "∅"), target=number_of(first, "her cusin"))
    first.do("check", checked=True)
    validate(OUTPUT)
    before = saved()
    Path("texts/a/notes.txt").write_text(texts["a"].replace("cusin", "cousin").replace("Then", "And then"))
    listing = Editor(resolver, "texts").get("documents")
    assert (listing["names"], listing["checked"]) == (["a/notes", "b/notes"], [True, False])
    assert saved() == [[words.replace("cusin", "cousin") for words in chain] for chain in before]
    assert ["her cousin", "the old dog", "∅"] in saved()
    validate(OUTPUT)
    Path("texts/a/notes.txt").write_text(Path("texts/a/notes.txt").read_text() + "Nobody has read this sentence.\n")
    assert Editor(resolver, "texts/a/notes.txt").get("documents")["checked"] == [False, False]
    assert ["her cousin", "the old dog", "∅"] in saved()


def test_of_two_versions_of_an_annotated_text_the_newer_has_its_words(editor, resolver, story):  # noqa: F811
    editor.do("remove", mention=6)
    Path(OUTPUT).write_text(Path(OUTPUT).read_text().replace("Sarah", "Sara"))
    os.utime(story, (0, 0))
    Editor(resolver, story)
    assert [worded_chains(d) for d in ubiu_proj.read(OUTPUT)] == [[["Sara", "her", "She"], CHAINS[1], ["Daniel", "he"]]]
    Path(story).write_text(Path(story).read_text().replace("Sarah", "Zara"))
    os.utime(OUTPUT, (0, 0))
    Editor(resolver, story)
    assert [worded_chains(d) for d in ubiu_proj.read(OUTPUT)] == [[["Zara", "her", "She"], CHAINS[1], ["Daniel", "he"]]]
