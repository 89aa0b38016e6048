"""Fixtures for tests in a real browser. Test modules import those that they use."""

import shutil

import pytest

from .needs import needs_module, needs_program

needs_chromium = [needs_module("playwright"), needs_program("chromium")]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails on a script error, and on any request that leaves the machine."""
    page, problems = browser.new_page(), []
    local = ("file:", "data:", "http://127.0.0.1:")
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    page.close()
    assert problems == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def word(page, number):
    return page.locator(f"[data-word='{number}']")


def sees(page, selector, text):
    from playwright.sync_api import expect

    expect(page.locator(selector)).to_contain_text(text)
