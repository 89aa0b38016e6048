import shutil
from pathlib import Path

import pytest

import ubiu_proj

from ..cli.test_commands import validate
from ..helpers import STORY, TRAIN, chains_of, worded_chains
from ..needs import needs_module, needs_program

pytestmark = [needs_module("playwright"), needs_program("chromium")]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def show(ubiu, browser, small_model):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))

    def open_page(data, command="resolve"):
        ubiu(command, data, "-m", small_model, "--force", "-o", "page.html")
        page.goto(Path("page.html").resolve().as_uri())
        return page

    yield open_page
    page.close()
    assert problems == []


def saved(page):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as("saved.conllu")
    return ubiu_proj.read("saved.conllu")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_following_a_chain_and_seeing_its_precedents(show):
    page = show(STORY)
    page.locator("#entities button", has_text="Daniel").click()
    assert page.locator("#text .chain").all_inner_texts() == ["Daniel", "He", "he"]
    press(page, "n")
    assert "Linked to “Daniel”" in page.inner_text("#details") and "coreferent distance" in page.inner_text("#details")


def test_saving_unchanged_gives_the_resolved_file(show, ubiu, small_model):
    saved(show(TRAIN))
    assert Path("saved.conllu").read_text() == ubiu("resolve", TRAIN, "-m", small_model).out


def test_correcting_by_keyboard_and_undoing(show):
    page = show(STORY)
    before = chains_of(saved(page)[0])
    page.locator("#entities button", has_text="Daniel").click()
    press(page, "n", "n", "u")
    assert ["Daniel", "He"] in worded_chains(saved(page)[0])
    press(page, "x", "a", "ArrowRight", "Shift+ArrowRight", "Enter")
    assert "cross another mention" in page.inner_text("#status")
    press(page, "ArrowRight", "ArrowRight", "Enter", "l", "ArrowLeft", "Enter")
    assert ["a bicycle", "from", "it", "the bicycle"] in worded_chains(saved(page)[0])
    press(page, "Escape", *"zzzz")
    assert chains_of(saved(page)[0]) == before


def test_adding_and_relinking_by_mouse_then_learning(show, ubiu, small_model):
    page = show(STORY)
    press(page, "a")
    page.locator("[data-node='12']").click()
    page.locator("[data-node='13']").click(modifiers=["Shift"])
    press(page, "Enter", "l")
    page.locator("[data-node='3']").click()
    assert ["a bicycle", "it", "the harbour", "the bicycle"] in worded_chains(saved(page)[0])
    validate("saved.conllu")
    ubiu("learn", small_model, "saved.conllu", "-o", "taught")
    assert any(
        "the harbour" in chain for chain in worded_chains(ubiu_proj.load("taught").resolve_file(STORY)[0].document)
    )


def test_markup_stays_text_and_right_to_left_text_runs_so(show):
    markup = "</script><b>{script}&amp;<!--"
    Path("odd.conllu").write_text(
        STORY.read_text().replace("bicycle", markup).replace("Sarah", "שרה").replace("id = story\n", "id = <i>\n"),
        "utf-8",
    )
    page = show("odd.conllu")
    assert markup in page.inner_text("#text") and page.locator("#text b, i").count() == 0
    assert page.locator("#text p:dir(rtl)").count() == 1


def test_differences_from_the_key_and_dark_mode(show):
    Path("key.conllu").write_text(TRAIN.read_text().replace("(d1.e5--1)", "(d1.e1--1)"))
    page = show("key.conllu", "test")
    assert page.locator(".error").count() > 0
    page.emulate_media(color_scheme="dark")
    page.locator(".error").first.dispatch_event("click")
    assert "✗" in page.inner_text("#details")
    assert page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor") == "rgb(22, 24, 28)"


def test_a_result_displays_in_a_notebook(browser, small_model):
    page = browser.new_page()
    page.set_content(ubiu_proj.load(small_model).resolve_file(STORY)[0]._repr_html_())
    assert "Daniel" in page.frame_locator("iframe").locator("#entities").inner_text()
