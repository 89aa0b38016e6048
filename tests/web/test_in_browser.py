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


def test_letters_go_to_the_prompt_wherever_the_focus_is(page):
    word(page, 0).click()
    press(page, "r")
    page.click("#status")
    press(page, *"Ma")
    word(page, 3).click()
    press(page, "x", "Enter")
    assert saved(page, "Named the entity “Max”")[0] == ["Sarah", "her", "She"]
    press(page, "m", "x", "k", "Escape", "z")
    assert saved(page, "Undone: Named")[0] == ["Sarah", "her", "She"]


def test_letters_that_are_typed_while_an_edit_is_saved_reach_the_prompt(page):
    held = []
    page.route("**/edits?*", lambda route: held.append(route), times=1)
    word(page, 0).click()
    press(page, "k", "r", *"Max", "Enter")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    assert saved(page, "Named the entity “Max”")[0] == ["Sarah", "her", "She"]


def test_space_after_ticking_ticks_nothing(page):
    page.click("#checked")
    sees(page, "#status", "as checked")
    press(page, "Space", "z")
    sees(page, "#status", "Undone: Marked the document as checked")


def test_no_double_click_changes_a_boundary(page):
    word(page, 3).dblclick()
    page.dblclick("[data-command=resize]")
    sees(page, "#status", "Enter takes “a bicycle”")
    word(page, 3).dblclick()
    assert saved(page, "Now click the last word")[1][0] == "a bicycle"


def test_a_keyboard_move_names_its_target(page):
    word(page, 20).click()
    press(page, "m", "ArrowLeft", "ArrowLeft")
    sees(page, "#status", "Enter takes “it”: entity 2, a bicycle")


def test_heads_types_members_and_zeros(page):
    word(page, 3).click()
    press(page, "h", "ArrowLeft", "ArrowLeft", "Enter")
    sees(page, "#status", "The head of “a bicycle” is “a”")
    press(page, "t", *"object", "Enter")
    sees(page, ".traits", "object")
    press(page, "w", "ArrowLeft", "Space")
    word(page, 16).click()
    press(page, "Enter")
    sees(page, ".traits", "Sarah + Daniel")
    word(page, 9).click()
    press(page, "o", "2", "Enter")
    sees(page, "#status", "Added a zero")
    press(page, "m", "ArrowLeft", "Enter")
    assert saved(page, "Moved")[0] == ["Sarah", "her", "She", "∅"]
    document = ubiu_proj.read("out.conllu")[0]
    bicycle = document.entities[1]
    assert (bicycle.type, bicycle.mentions[0].head, len(bicycle.parts)) == ("object", 2, 2)
    assert document.deps[9] == "2:obj"
    press(page, "o")
    assert saved(page, "Removed the zero")[0] == ["Sarah", "her", "She"] and not page.locator(".zero").count()


def test_the_doubtful_links_are_there_after_a_reload(page):
    word(page, 0).click()
    press(page, "u")
    sees(page, "#queue", "“her”")
    page.reload()
    sees(page, "#queue", "“her”")
    press(page, "q")
    sees(page, "#queue .done", "story")


def test_the_words_that_decided_are_marked_until_the_selection_moves(page):
    word(page, 20).click()
    page.click("[data-command=deciding]")
    sees(page, "#status", "model's choice")
    named = page.inner_text("#status")
    assert all(f"“{text}”" in named for text in page.locator(".deciding").all_inner_texts())
    assert page.locator(".deciding").count() == named.count("“")
    press(page, "ArrowRight")
    assert not page.locator(".deciding").count()
