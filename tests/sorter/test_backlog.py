"""A backlog of several batches, which a worker process ranks while the pass reads and moves."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from sorterd.system.workers import cores
from tests.home import PROGRAM, Daemon, Home, children, json_lines, sorterd, text_about, until
from tests.needs import missing

TOPICS = ("Bills", "Recipes", "Travel")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home", each=1001)


def let_pile_up(home):
    home.init()
    for number in range(1500):
        text = text_about((*TOPICS, "Music")[number % 4], f"new {number}")
        (home.inbox / f"new-{number}.txt").write_text(text)


def test_a_backlog_is_filed_as_its_dry_run_says(home):
    let_pile_up(home)
    (home.inbox / "empty.txt").touch()
    (home.inbox / "broken.pdf").write_bytes(b"%PDF-1.4\nnothing\n%%EOF\n")
    planned = json_lines("sort", "--dry-run")
    moved = {each["path"]: each["destination"] for each in planned if each["action"] == "moved"}
    assert len(planned) == 1502
    assert len(moved) > 1000
    done = json_lines("sort")
    assert {each["path"]: each["destination"] for each in done if each["destination"]} == moved
    for source, target in moved.items():
        number = int(os.path.basename(source).removeprefix("new-").removesuffix(".txt"))
        assert target == str(home.archive / TOPICS[number % 4] / f"new-{number}.txt")
        assert os.path.exists(target)
        assert not os.path.exists(source)


def test_a_label_that_comes_with_the_backlog_counts_for_all_of_it(home):
    let_pile_up(home)
    home.fill("Music", "Music", 50)
    results = json_lines("sort", "--dry-run")
    assert sum(each["category"] == "Music" for each in results) == 1500 // 4
    assert results == json_lines("sort", "--dry-run")


@pytest.mark.parametrize("most_cores", [1, 2])
def test_a_damaged_model_is_built_again_with_the_whole_backlog(home, most_cores):
    let_pile_up(home)
    os.truncate(home.profile.state.model, 1000)
    allowed = sorted(os.sched_getaffinity(0))[:most_cores]
    done = sorterd("sort", preexec_fn=lambda: os.sched_setaffinity(0, allowed))
    assert "building it again" in done.stderr
    assert len(os.listdir(home.inbox)) < 500
    assert not list(home.profile.state.root.glob("*-wal"))
    *_, rebuilt = home.profile.state.history.read_text().splitlines()
    assert json.loads(rebuilt)["documents"] == 3 * 1001 + 1500


def test_nothing_in_the_working_directory_is_imported(home):
    let_pile_up(home)
    for name in ("multiprocessing", "signal", "numpy"):
        (home.root / f"{name}.py").write_text("open('was run', 'w')")
    sorterd("sort", cwd=home.root)
    assert len(os.listdir(home.inbox)) < 500
    assert not (home.root / "was run").exists()


def test_the_daemon_files_a_backlog_and_keeps_no_worker(home):
    let_pile_up(home)
    with Daemon(home.root / "log") as daemon:
        until(lambda: len(os.listdir(home.inbox)) < 500)
        until(lambda: not rankers(daemon.process.pid))
        assert daemon.stop() == 0
        assert "Traceback" not in daemon.log


def test_a_worker_that_is_killed_ends_the_pass_with_a_message_and_the_next_goes_on(home):
    if cores() == 1:
        missing("one core leaves none for a worker")
    let_pile_up(home)
    with subprocess.Popen(
        [PROGRAM, "sort"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as sort:
        os.kill(until(lambda: rankers(sort.pid))[0], signal.SIGKILL)
        assert sort.stderr.read().decode().endswith("was killed. Is memory short?\n")
    assert sort.returncode == 1
    sorterd("sort")
    assert len(os.listdir(home.inbox)) < 500


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_the_worker_starts_leaves_no_noise_and_no_semaphore(tmp_path, number):
    if cores() == 1:
        missing("one core leaves none for a worker")
    let_pile_up(Home(tmp_path / "home"))
    with subprocess.Popen(
        [PROGRAM, "sort"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, process_group=0
    ) as sort:
        until(lambda: rankers(sort.pid))
        maps = Path(f"/proc/{sort.pid}/maps").read_text().splitlines()
        semaphores = {int(line.split()[4]) for line in maps if "/dev/shm/" in line}
        os.killpg(sort.pid, number)
        said = sort.stderr.read().decode()
    assert said in ("", "sorterd: interrupted. Nothing is lost: run it again to go on.\n")
    assert semaphores
    assert semaphores.isdisjoint(each.inode() for each in os.scandir("/dev/shm"))


def rankers(parent):
    found = []
    for child in children(parent):
        with contextlib.suppress(OSError):
            found += [child] * (b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes())
    return found
