"""Playwright cannot drive a stock Firefox, so the main paths are walked once more with Selenium."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import ubiu_proj

from ..helpers import TRAIN, worded_chains
from ..needs import needs_module, needs_program

with suppress(ImportError):
    from selenium import webdriver

pytestmark = [needs_module("selenium"), needs_program("geckodriver")]


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        driver.implicitly_wait(20)
        yield driver


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def sees(firefox, selector, text):
    from selenium.webdriver.support.wait import WebDriverWait

    script = "return document.querySelector(arguments[0])?.textContent ?? ''"
    WebDriverWait(firefox, 20, 0.05).until(lambda _: text in firefox.execute_script(script, selector))


def press(firefox, *keys):
    webdriver.ActionChains(firefox).send_keys(*keys).perform()


def test_reading(ubiu, small_model, firefox):
    ubiu("resolve", TRAIN, "-m", small_model, "-o", "page.html")
    firefox.get(Path("page.html").resolve().as_uri() + "#2")
    find(firefox, "#entities button").click()
    first = find(firefox, ".selected").text
    press(firefox, "n")
    find(firefox, ".choices a")
    assert find(firefox, ".antecedent").text == first
    firefox.refresh()
    sees(firefox, "#details", "mention 2 of")
    firefox.back()
    sees(firefox, "#details", "mention 1 of")


def test_correcting(server, firefox):
    firefox.get(f"http://127.0.0.1:{server.port}/?token=secret")
    first, last = (find(firefox, f"[data-word='{number}']") for number in (12, 13))
    webdriver.ActionChains(firefox).move_to_element(first).click_and_hold().move_to_element(last).release().perform()
    find(firefox, "[data-command=add]").click()
    sees(firefox, "#status", "Added “the harbour”")
    press(firefox, "m", "/", "dan", webdriver.Keys.ENTER)
    sees(firefox, "#status", "Moved")
    assert ["the harbour", "Daniel", "He", "he"] in worded_chains(ubiu_proj.read("out.conllu")[0])
    find(firefox, "#checked").click()
    sees(firefox, "#documents", "✓")
