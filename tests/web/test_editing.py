import json
import random
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.formats import conllu
from ubiu_proj.text.layout import Layout
from ubiu_proj.web.app import create_app
from ubiu_proj.web.opening import read_sources
from ubiu_proj.web.opinion import Standing, with_followers
from ubiu_proj.web.session import Session

from ..cli.test_commands import validate
from ..helpers import STORY, TRAIN, chains_of, random_document, worded_chains
from ..needs import REPOSITORY, needs_module

OUTPUT = "corrected.conllu"
#: The marks of `story`: 0 Sarah, 1 a bicycle, 2 her, 3 She, 4 it, 5 Daniel, 6 He, 7 the bicycle, 8 he.
CHAINS = [["Sarah", "her", "She"], ["a bicycle", "it", "the bicycle"], ["Daniel", "He", "he"]]


class Editor:
    """Makes the requests that the page's script makes."""

    def __init__(self, resolver, input):
        self.session = Session(resolver, read_sources(str(input), OUTPUT))
        self.client = create_app(self.session, "secret").test_client()

    def get(self, path):
        return self.client.get(f"/{path}", query_string={"token": "secret"}).json

    def post(self, path, body=None, document=0, status=200):
        query = {"token": "secret", "revision": self.session.sheets[document].revision}
        path = path if path == "learn" else f"documents/{document}/{path}"
        response = self.client.post(f"/{path}", query_string=query, json=body)
        assert status is None or response.status_code == status, response.text
        return response.json or response.text

    def do(self, action, document=0, status=200, **fields):
        return self.post("edits", {"action": action, **fields}, document, status)


@pytest.fixture
def editor(resolver, story):
    return Editor(resolver, story)


def saved(document=0):
    return worded_chains(ubiu_proj.read(OUTPUT)[document])


def test_an_annotated_file_opens_as_it_is(ubiu, resolver):
    Editor(resolver, TRAIN)
    assert Path(OUTPUT).read_text().replace("# checked = no\n", "") == TRAIN.read_text()


def test_a_file_without_mentions_is_resolved(ubiu, resolver):
    Editor(resolver, STORY)
    assert saved() == worded_chains(next(resolver.resolve(ubiu_proj.read(STORY))))


@pytest.mark.parametrize(
    ("action", "fields", "changed"),
    [
        ("move", {"mention": 2, "target": 5}, [["Sarah", "She"], CHAINS[1], ["her", "Daniel", "He", "he"]]),
        ("move", {"mention": 0}, [CHAINS[1], ["her", "She"], CHAINS[2]]),
        ("move", {"mention": 5, "target": 0, "followers": True}, [CHAINS[0] + CHAINS[2], CHAINS[1]]),
        ("merge", {"mention": 8, "target": 3}, [CHAINS[0] + CHAINS[2], CHAINS[1]]),
        ("split", {"mention": 4}, [CHAINS[0], ["it", "the bicycle"], CHAINS[2]]),
        ("resize", {"mention": 1, "first": 3, "last": 3}, [CHAINS[0], ["bicycle", "it", "the bicycle"], CHAINS[2]]),
        ("remove", {"mention": 6}, [*CHAINS[:2], ["Daniel", "he"]]),
    ],
)
def test_each_edit_is_saved_at_once_and_can_be_undone_and_redone(editor, action, fields, changed):
    before = Path(OUTPUT).read_text()
    editor.do(action, **fields)
    assert saved() == changed
    editor.post("undo")
    assert Path(OUTPUT).read_text() == before
    editor.post("redo")
    assert saved() == changed
    validate(OUTPUT)


@pytest.mark.parametrize(
    ("action", "fields", "reason"),
    [
        ("split", {"mention": 0}, "first mention"),
        ("move", {"mention": 0, "followers": True}, "Nothing changed"),
        ("merge", {"mention": 0, "target": 2}, "one entity already"),
        ("add", {"first": 3, "last": 4}, "cross the mention “a bicycle”"),
        ("add", {"first": 6, "last": 8}, "within one sentence"),
        ("add", {"first": 3, "last": 999}, "no such words"),
        ("remove", {"mention": 99}, "no such mention"),
        ("remove", {"mention": -1}, "mention"),
        ("paint", {}, "paint"),
    ],
)
def test_an_edit_that_does_nothing_says_so(editor, action, fields, reason):
    assert reason in editor.do(action, status=400, **fields)
    assert saved() == CHAINS and "nothing to undo" in editor.post("undo", status=400)


def test_followers_are_the_mentions_that_hang_on_one():
    hanging = [Standing(antecedent) for antecedent in (None, 0, 1, 0, 2, 3)]
    assert with_followers(hanging, 1) == {1, 2, 4}


def test_an_added_mention_takes_its_head_from_the_tree(editor):
    editor.do("add", first=5, last=6)
    assert [m.head for m in ubiu_proj.read(OUTPUT)[0].mentions() if m.words == (5, 6)] == [6]


def test_a_second_sitting_goes_on_from_the_first(editor, resolver, story):
    editor.do("move", mention=2, target=5)
    editor.do("name", mention=0, name="Sarah\nLee = (a|b)")
    editor.do("check", checked=True)
    first = editor.get("documents/0")
    for input in (story, OUTPUT):
        again = Editor(resolver, input).get("documents/0")
        assert again == first | {"revision": 0, "undo": None}
    assert first["checked"] and first["names"][0] == "Sarah Lee = (a|b)"


@needs_module("spacy", "en_core_web_md")
def test_a_plain_text_keeps_its_lines_and_is_known_again(ubiu, resolver):
    text = "Ann met\nher cat.\n\n  It  purred at her.\n"
    Path("ann.txt").write_text(text)
    Editor(resolver, "ann.txt").do("remove", mention=0)
    again = Editor(resolver, "ann.txt").get("documents/0")
    assert again["text"] == text and again["mentions"][0][0] > 0
    assert Layout(ubiu_proj.read(OUTPUT)[0]).text == text


def test_no_other_work_is_overwritten(ubiu, story, small_model):
    Path("notes").write_text("My notes.\n")
    Path(OUTPUT).write_text(TRAIN.read_text())
    for output in ("notes", OUTPUT, story, "out.jsonl"):
        assert "; give " in ubiu("edit", story, "-m", small_model, "-o", output, status=2).err
    assert Path("notes").read_text() == "My notes.\n" and Path(OUTPUT).read_text() == TRAIN.read_text()


def test_an_edit_that_cannot_be_saved_is_not_made(editor, resolver, story):
    Editor(resolver, story).do("remove", mention=6)
    assert "Not saved" in editor.do("remove", mention=0, status=400)
    assert saved()[0] == CHAINS[0] and len(editor.get("documents/0")["mentions"]) == 9


def test_a_tab_that_missed_an_edit_is_refused(editor):
    editor.do("remove", mention=0)
    stale = editor.client.post("/documents/0/edits?token=secret&revision=0", json={"action": "remove", "mention": 0})
    assert stale.status_code == 409 and saved()[1] == ["her", "She"]


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {}),
        ("sécret", {}),
        ("secret", {"Host": "other.test"}),
        ("secret", {"Origin": "http://localhost:1"}),
        ("secret", {"Sec-Fetch-Site": "cross-site"}),
    ],
)
def test_requests_without_the_token_or_from_other_sites_are_refused(editor, token, headers):
    sent = {"query_string": {"token": token, "revision": 0}, "headers": headers}
    assert editor.client.get("/", **sent).status_code == editor.client.get("/documents/0", **sent).status_code == 403
    assert editor.client.post("/documents/0/edits", json={"action": "remove", "mention": 0}, **sent).status_code == 403


def test_links_between_entities_follow_a_merge_and_a_removal(resolver, story):
    text = Path(story).read_text().replace("Entity=(d1.e3--1)", "Bridge=d1.e2<d1.e3:part|Entity=(d1.e3--1)", 1)
    Path(story).write_text(text)
    editor = Editor(resolver, story)
    editor.do("merge", mention=1, target=0)
    assert "Bridge=d1.e1<d1.e3:part|" in Path(OUTPUT).read_text()
    editor.do("merge", mention=0, target=5)
    assert "Bridge" not in Path(OUTPUT).read_text()


def test_learning_takes_checked_documents_and_spares_edited_ones(ubiu, resolver):
    text = STORY.read_text()
    Path("three.conllu").write_text("".join(text.replace("story", name) for name in ("one", "two", "three")))
    editor = Editor(resolver, "three.conllu")
    assert "Only checked" in editor.post("learn", status=400)
    spans = [mention[:2] for mention in editor.get("documents/0")["mentions"]]
    editor.do("move", mention=spans.index([10, 10]), target=0, followers=True)
    editor.do("check", checked=True)
    editor.do("remove", document=2, mention=0)
    before = saved(2)
    assert "Learned 1 document," in editor.post("learn")["message"]
    assert "it" in saved(1)[0] and saved(2) == before
    again = Editor(resolver, "three.conllu")
    assert "it" in worded_chains(next(again.session.resolver.resolve(ubiu_proj.read(STORY))))[0]
    assert again.get("documents")["checked"] == [True, False, False]


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_done_the_file_holds_what_is_shown(ubiu, resolver, seed):
    rng = random.Random(seed)
    document = random_document(rng)
    Path("random.conllu").write_text(conllu.write(document, 1))
    editor = Editor(resolver, "random.conllu")
    opened = chains_of(ubiu_proj.read(OUTPUT)[0])
    fields = {"move": ["mention", "target"], "merge": ["mention", "target"], "split": ["mention"]}
    fields |= {"add": ["first", "last"], "resize": ["mention", "first", "last"], "remove": ["mention"]}
    for action in rng.choices(list(fields), k=30):
        editor.do(action, status=None, **{name: rng.randrange(6) for name in fields[action]})
        assert chains_of(ubiu_proj.read(OUTPUT)[0]) == chains_of(editor.session.sheets[0].document())
    while editor.session.sheets[0].past:
        editor.post("undo")
    assert chains_of(ubiu_proj.read(OUTPUT)[0]) == opened


def test_the_command_prints_its_address_and_a_kill_loses_nothing(story, small_model):
    input, output = Path(story).resolve(), Path(OUTPUT).resolve()
    command = [sys.executable, "-m", "ubiu_proj", "edit", input, "-m", small_model, "-o", output]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=REPOSITORY) as process:
        try:
            address, _, query = process.stdout.readline().strip().partition("?")
            assert address.startswith("http://127.0.0.1:")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            body = json.dumps({"action": "remove", "mention": 6}).encode()
            direct.open(f"{address}documents/0/edits?{query}&revision=0", body)
        finally:
            process.kill()
    assert saved()[2] == ["Daniel", "he"]
