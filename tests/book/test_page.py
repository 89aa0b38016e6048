# ruff: noqa: F811
from pathlib import Path

import pytest

from ..browsers import browser, needs_chromium, page, press, sees  # noqa: F401
from ..discourse.stories import needs_english
from .test_cast import CHAPTER

pytestmark = [*needs_chromium, needs_english]
IS_IN_VIEW = """selector => {
    const [box, frame] = [selector, "#text"].map(each => document.querySelector(each).getBoundingClientRect());
    return frame.top <= box.top && box.top < frame.bottom;
}"""


@pytest.fixture
def cast_page(ubiu, page):
    Path("book.txt").write_text("".join(CHAPTER.format(number) for number in range(1, 41)))
    ubiu("cast", "book.txt", "-m", "fast", "--lang", "en", "-o", "out")
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(Path("out/index.html").resolve().as_uri())
    return page


def test_a_character_leads_to_their_words_in_the_text(cast_page):
    page = cast_page
    page.evaluate("document.querySelector('.wide').scrollLeft = 999")
    assert page.locator(".presence tbody th").first.bounding_box()["x"] >= 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator(".presence tr", has_text="Mr. Holt").locator("td a").nth(29).click()
    assert not page.is_visible("main") and page.inner_text("h3:target") == "Chapter 30"
    page.locator("h3:target + ul a").first.click()
    sees(page, "#details", "Said by Mr. Holt")
    assert "".join(page.locator(".pointed").all_inner_texts()) == "“Isthelamplit,Maggie?”"
    page.wait_for_function("() => document.querySelector('#chapters').value in {'Chapter 29': 1, 'Chapter 30': 1}")
    page.click("#home")
    assert page.is_visible("main")


def test_chapters_and_going_on_from_what_is_in_view(cast_page):
    page = cast_page
    page.click("text=Read the text")
    page.locator("#text .mention", has_text="Margaret Holt").first.click()
    page.select_option("#chapters", "Chapter 20")
    press(page, "]", "n")
    sees(page, "#details", "sentence")
    assert page.evaluate(IS_IN_VIEW, ".selected")
    assert page.evaluate("document.querySelector('.selected').closest('div').previousSibling.innerText") == "Chapter 21"
