"""Headless Chromium. A page fails its test if it logs an error, as a broken CSP would."""

import pytest

from tests import needs

HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;\x1b[31m\u202e"
HOSTILE_AS_TEXT = "<img src=x onerror=alert(1)>\"'&amp;\\x1b[31m\\u202e"


@pytest.fixture(scope="module")
def browser():
    needs.module("playwright")
    from playwright.sync_api import sync_playwright

    chromium = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    page = browser.new_page()
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("dialog", lambda dialog: (page.errors.append(dialog.message), dialog.accept()))
    page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
    yield page
    page.close()
    assert page.errors == []


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")
