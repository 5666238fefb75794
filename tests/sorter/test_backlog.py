"""Enough files for a command to fork. It must do just what it does on one core."""

import os
import shutil

import pytest

from sorterd.journal import Journal
from tests.home import Home, json_lines, sorterd, text_about
from tests.needs import missing

TOPICS = ("Bills", "Recipes", "Travel")


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@pytest.fixture
def home(tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        missing("there is only one core")
    return Home(tmp_path / "home", each=400)


def test_the_same_archive_is_learned_in_the_same_order(home):
    def learned(**options):
        sorterd(*home.init_words(), **options)
        with Journal(home.profile.state) as journal:
            items = journal.readings.in_content_order(journal.items.present())
        shutil.rmtree(home.profile.state.root)
        return [item.key for item in items]

    assert learned() == learned(preexec_fn=on_one_core)


def test_a_backlog_is_filed_as_on_one_core(home):
    home.init()
    for number in range(1500):
        text = text_about((*TOPICS, "Music")[number % 4], f"new {number}")
        (home.inbox / f"new-{number}.txt").write_text(text)
    (home.inbox / "empty.txt").touch()
    (home.inbox / "broken.pdf").write_bytes(b"%PDF-1.4\nnothing\n%%EOF\n")
    forked = json_lines("sort", "--dry-run")
    alone = sorterd("sort", "--dry-run", preexec_fn=on_one_core).stdout
    assert sorterd("sort", "--dry-run").stdout == alone
    moved = {each["path"]: each["destination"] for each in forked if each["action"] == "moved"}
    assert len(forked) == 1502
    assert len(moved) > 1000
    done = json_lines("sort")
    assert {each["path"]: each["destination"] for each in done if each["destination"]} == moved
    for source, target in moved.items():
        number = int(os.path.basename(source).removeprefix("new-").removesuffix(".txt"))
        assert target == str(home.archive / TOPICS[number % 4] / f"new-{number}.txt")
        assert os.path.exists(target)
        assert not os.path.exists(source)
