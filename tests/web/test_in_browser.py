# ruff: noqa: F811
import pytest

import ubiu_proj

from ..browsers import browser, needs_chromium, page, press, sees, word  # noqa: F401
from ..helpers import worded_chains

pytestmark = needs_chromium


@pytest.fixture(autouse=True)
def opened(server, page):
    page.goto(f"http://127.0.0.1:{server.port}/?token=secret")
    page.wait_for_selector("#text:focus")


def saved(page, message):
    sees(page, "#status", message)
    return worded_chains(ubiu_proj.read("out.conllu")[0])


def test_correcting_by_keyboard(page):
    press(page, "/", *"dan", "Enter", "f")
    sees(page, "#status", "Move “Daniel” and 2 followers")
    assert page.locator(".moving").all_inner_texts() == ["Daniel", "He", "he"]
    press(page, "/", *"sar", "Enter")
    assert saved(page, "Moved")[0] == ["Sarah", "her", "She", "Daniel", "He", "he"]
    press(page, "z")
    sees(page, "#status", "Undone")
    press(page, "n", "a", "ArrowRight", "Shift+ArrowRight", "Enter")
    sees(page, "#status", "would cross")
    press(page, "a", "ArrowRight", "Enter", "g", "ArrowLeft", "Enter")
    assert saved(page, "Merged")[2] == ["Daniel", "He", "admired", "he"]
    press(page, "r", *"Dan", "Enter")
    sees(page, "#status", "Named the entity “Dan”")
    press(page, "k", "l")
    sees(page, "#details", "Learned 1 document")
    page.reload()
    sees(page, "#documents", "✓ story")


def test_correcting_by_mouse(page):
    word(page, 12).hover(position={"x": 1, "y": 8})
    page.mouse.down()
    word(page, 13).hover()
    page.mouse.up()
    page.click("[data-command=add]")
    sees(page, "#status", "Added “the harbour”. Saved.")
    page.click("[data-command=move]")
    word(page, 3).click()
    assert saved(page, "Moved")[1] == ["a bicycle", "it", "the harbour", "the bicycle"]
    page.click("[data-command=resize]")
    word(page, 13).click()
    word(page, 13).click()
    assert saved(page, "Changed")[1] == ["a bicycle", "it", "harbour", "the bicycle"]
    page.click("#checked")
    sees(page, "#status", "as checked")
    assert page.is_checked("#checked")


def test_a_click_on_an_unmarked_word_offers_to_add_it(page):
    word(page, 0).click()
    word(page, 1).click()
    press(page, "x")
    sees(page, "#status", "Select a mention first")
    page.click("#details [data-command=add]")
    press(page, "Enter")
    sees(page, "#status", "Added “borrowed”")


def test_nothing_is_called_saved_when_the_editor_has_stopped(server, page):
    word(page, 0).click()
    sees(page, "#details", "Sarah")
    server.shutdown()
    server.server_close()
    press(page, "x")
    assert saved(page, "not saved")[0][0] == "Sarah"
