"""Enough files for a command to fork. It must do just what it does on one core."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from sorterd.journal import Journal
from tests.home import PROGRAM, Home, children, json_lines, sorterd, text_about, until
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


def let_pile_up(home):
    home.init()
    for number in range(1500):
        text = text_about((*TOPICS, "Music")[number % 4], f"new {number}")
        (home.inbox / f"new-{number}.txt").write_text(text)


def test_a_backlog_is_filed_as_on_one_core(home):
    let_pile_up(home)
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


@pytest.mark.parametrize(("cores", "deciders"), [(2, 1), (4, 3)])
def test_every_core_but_one_decides_and_the_result_is_the_same(home, cores, deciders):
    let_pile_up(home)
    program = (
        f"import os, sorterd.forking as f; f.cores = lambda: {cores};"
        "os.register_at_fork(after_in_child=lambda: os.write(2, b'forked '));"
        "from sorterd.cli.main import main; main()"
    )
    words = [sys.executable, "-c", program, "sort", "--dry-run"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    readers = cores - 1
    assert done.stderr == "forked " * (readers + deciders)
    assert done.stdout == sorterd("sort", "--dry-run", preexec_fn=on_one_core).stdout


def test_a_lesson_that_comes_with_the_backlog_counts_for_all_of_it(home):
    let_pile_up(home)
    home.fill("Music", "Music", 50)
    results = json_lines("sort", "--dry-run")
    assert sum(each["category"] == "Music" for each in results) == 1500 // 4
    assert results == json_lines("sort", "--dry-run")


def test_a_damaged_model_is_built_again_under_a_backlog(home):
    let_pile_up(home)
    os.truncate(home.profile.state.model, 1000)
    assert "building it again" in sorterd("sort").stderr
    assert len(os.listdir(home.inbox)) < 500
    assert not list(home.profile.state.root.glob("*-wal"))


def test_a_killed_decider_stops_the_pass_and_the_next_goes_on(home):
    let_pile_up(home)
    with Journal(home.profile.state) as journal, journal.lock():
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([PROGRAM, "sort"], **pipes)
        os.kill(until(lambda: children(process.pid)).pop(), signal.SIGKILL)
    assert "worker process was killed" in process.communicate(timeout=60)[1]
    assert (process.returncode, len(os.listdir(home.inbox))) == (1, 1500)
    sorterd("sort")
    assert len(os.listdir(home.inbox)) < 500


def test_an_arrival_is_filed_where_no_process_can_be_started(home):
    home.init()
    home.drop("bill.txt", "Bills")
    program = (
        "import os, unittest.mock; os.fork = unittest.mock.Mock(side_effect=BlockingIOError);"
        "from sorterd.cli.main import main; main()"
    )
    subprocess.run([sys.executable, "-c", program, "sort"], check=True)
    assert (home.archive / "Bills/bill.txt").exists()
