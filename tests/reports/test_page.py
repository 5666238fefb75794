"""The report in a browser."""

import os
import re

import pytest

from tests.browser import HOSTILE, HOSTILE_AS_TEXT, scrolls_sideways
from tests.home import text_about


@pytest.fixture
def opened(home, start, report_on, tab):
    home.fill(HOSTILE, "Garden", 6)
    home.fill(os.fsdecode(b"Caf\xe9"), "Music", 3)
    for number in range(25):
        home.fill(f"{'Long' * 20} {number}", "Bills", 1)
    (home.archive / "Recipes" / HOSTILE).write_text(text_about("Garden"))
    url, fetched = report_on(start(base=()))["path"].as_uri(), []
    tab.on("request", lambda request: fetched.append(request.url))
    tab.goto(url)
    assert fetched == [url]
    return tab


def background(tab):
    colour = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    return int(re.findall(r"\d+", colour)[0])


def test_it_has_every_part_and_shows_names_as_text(opened):
    assert opened.locator("h2").all_inner_texts()[2:] == [
        "Quality across retrains",
        "Misfile rate by share filed",
        "Precision by recall",
        "Folders",
        "Confused pairs",
        "Map of the archive",
        "What the retrain did",
        "Advice",
    ]
    assert opened.locator("img, script").count() == 0
    assert f"{HOSTILE_AS_TEXT} is in Recipes" in opened.inner_text(".advice")
    assert "Caf\\xe9" in opened.inner_text("table")
    for chart in opened.locator(".charts svg").all():
        assert chart.evaluate("svg => svg.getBBox().height") == pytest.approx(250, abs=10)


def test_it_suits_a_phone_the_dark_paper_and_the_keyboard(opened):
    opened.set_viewport_size({"width": 360, "height": 700})
    assert not scrolls_sideways(opened)
    opened.emulate_media(color_scheme="dark")
    assert background(opened) < 50

    last_row = opened.locator("details tr").last
    opened.emulate_media(media="print")
    assert background(opened) == 255
    assert last_row.evaluate("row => row.checkVisibility()")

    opened.emulate_media(media="screen")
    assert not last_row.evaluate("row => row.checkVisibility()")
    for key in ("Tab", "Tab", "Enter"):
        opened.keyboard.press(key)
    assert last_row.evaluate("row => row.checkVisibility()")
