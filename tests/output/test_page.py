# ruff: noqa: F811
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.formats import conllu
from ubiu_proj.language.module import load_language
from ubiu_proj.page.building import annotated_page

from ..browsers import browser, needs_chromium, page, press, sees, word  # noqa: F401
from ..helpers import STORY, TRAIN, sketch, with_chains

pytestmark = needs_chromium
WORD_BOXES = "words => words.map(word => JSON.stringify(word.getBoundingClientRect()))"
OFF_CENTRE = """() => {
    const [own, frame] = [".selected [data-word]", "#text"].map(s => document.querySelector(s).getBoundingClientRect());
    return Math.abs(own.top + own.bottom - frame.top - frame.bottom) / 2;
}"""


@pytest.fixture
def show(ubiu, page, small_model):
    def open_page(data, command="resolve"):
        if isinstance(data, list):
            Path("page.html").write_text(annotated_page(data, load_language("en")), "utf-8")
        else:
            ubiu(command, data, "-m", small_model, "--force", "-o", "page.html")
        page.goto(Path("page.html").resolve().as_uri())
        page.wait_for_selector("#text:focus")
        return page

    return open_page


def long_document(sentences):
    document = sketch(*["Ann/PROPN/2/nsubj met/VERB/0/root her/PRON/4/nmod cat/NOUN/2/obj"] * sentences)
    return with_chains(document, list(range(0, 4 * sentences, 2)))


def test_following_a_chain_to_its_reasons_and_back(show):
    page = show(STORY)
    page.locator("#entities button", has_text="Daniel").click()
    assert page.locator("#text .chain").all_inner_texts() == ["Daniel", "He", "he"]
    press(page, "n")
    sees(page, "#details", "Linked to “Daniel”")
    assert page.inner_text(".antecedent") == "Daniel"
    page.locator(".choices a").first.click()
    assert page.inner_text(".selected") == "Daniel"
    page.go_back()
    sees(page, ".selected", "He")


def test_the_address_keeps_the_document_and_the_mention(show):
    page = show(TRAIN)
    page.focus("#documents")
    page.select_option("#documents", index=2)
    press(page, "ArrowRight", "n")
    selected, title = page.inner_text("#details h2"), page.title()
    assert re.search(r"#3/\d+-\d+$", page.url)
    page.reload()
    sees(page, "#details h2", selected)
    press(page, ".")
    assert page.title() != title
    page.go_back()
    sees(page, "#details h2", selected)


def test_the_filter_looks_at_all_mentions(show):
    page = show(STORY)
    press(page, "/", *"DANI")
    assert page.locator("#entities bdi").all_inner_texts() == ["Daniel", "the harbour, where Daniel was waiting"]
    press(page, "Enter")
    assert page.inner_text(".selected") == "Daniel"
    page.fill("#filter", "the bicy")
    assert page.locator("#entities bdi").all_inner_texts() == ["a bicycle"]


@pytest.mark.parametrize("size", [(1280, 720), (390, 800), (640, 360)], ids=["desktop", "phone", "zoomed"])
def test_a_click_moves_nothing_and_a_step_centres(show, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    show([long_document(60)])
    before = page.locator("[data-word]").evaluate_all(WORD_BOXES)
    word(page, 6).click()
    assert page.locator("[data-word]").evaluate_all(WORD_BOXES) == before
    press(page, *"n" * 30)
    assert page.evaluate(OFF_CENTRE) < 3
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert page.locator("#text").bounding_box()["height"] > 0.45 * size[1]


def test_every_error_is_reached_and_says_what_was_expected(show, ubiu, small_model):
    first = TRAIN.read_text().split("# newdoc")[1].replace("(d1.e5--1)", "(d1.e1--1)")
    Path("key.conllu").write_text("# newdoc" + re.sub(r"(?m)(\troot\t_\t)_$", r"\1Entity=(d1.e2--1)", first))
    tally = json.loads(ubiu("test", "key.conllu", "-m", small_model, "--force", "--json", "--errors").out)["errors"]
    total = sum(count for own in tally.values() for verdict, count in own.items() if verdict != "right")
    page, seen = show("key.conllu", "test"), []
    for number in range(1, total + 1):
        press(page, "e")
        assert f"Error {number} of {total}" in page.inner_text("#errors")
        seen.append(page.inner_text(".verdict"))
    assert all("Expected" in verdict for verdict in seen)
    assert any("Missed mention" in verdict for verdict in seen) and any("link." in verdict for verdict in seen)
    press(page, "Shift+E")
    assert page.inner_text(".verdict") == seen[-2]


def test_a_missed_mention_is_shown_at_the_keys_own_words(show):
    key = with_chains(ubiu_proj.read(STORY)[0], [1, (9, 10)])
    Path("key.conllu").write_text(conllu.write(key, 1))
    page = show("key.conllu", "test")
    assert page.locator("#text .missed").first.inner_text() == "borrowed"


def test_markup_stays_text_and_right_to_left_text_runs_so(show):
    markup = "</script><b>{script}&amp;<!--😀"
    Path("odd.conllu").write_text(
        STORY.read_text().replace("bicycle", markup).replace("Sarah", "שרה").replace("id = story\n", "id = <i>\n"),
        "utf-8",
    )
    page = show("odd.conllu")
    assert f"a {markup} from" in page.inner_text("#text") and page.locator("#text b, i").count() == 0
    assert page.locator("#text > :dir(rtl)").count() > 0


def test_crossing_mentions_and_line_breaks_are_drawn_as_they_are(show):
    document = with_chains(sketch("a/X/0/root b/X/1/dep c/X/1/dep d/X/1/dep"), [(0, 1), 3], [(1, 2)])
    page = show([replace(document, text="a b\n  c d", offsets=[(0, 1), (2, 3), (6, 7), (8, 9)])])
    word(page, 2).click()
    assert page.inner_text("#text") == "a b\n  c d"
    assert page.locator(".selected").all_inner_texts() == ["b", "c"]


def test_a_result_displays_in_a_notebook(page, small_model):
    page.set_content(ubiu_proj.load(small_model).resolve_file(STORY)[0]._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#text .chained", has_text="She").click()
    assert "Sarah" in frame.locator(".choices").inner_text()
