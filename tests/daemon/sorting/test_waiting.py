"""An inbox's wait holds back the daemon alone, and `status` says what waits."""

import os
import time

import pytest

from sorterd.daemon.notices import Alarms
from sorterd.daemon.sorting.passes import Passes
from sorterd.sorter.sorter import Sorter
from sorterd.system import locks
from tests.cli.in_process import json_of, output_of
from tests.home import text_about


@pytest.fixture
def downloads(home):
    """A second inbox, reached through a link, with a wait of an hour."""
    (home.root / "elsewhere/below").mkdir(parents=True)
    (downloads := home.root / "downloads").symlink_to(home.root / "elsewhere")
    pairs = "classifier=knn", "threshold=0.6", "recursive=true", "rescan_seconds=86400"
    output_of(*home.init_words(*pairs, f'wait={{"{downloads}" = "1h"}}'), "--inbox", downloads)
    return downloads


@pytest.fixture
def one_pass(home, downloads):
    with Sorter(home.profile) as sorter, locks.hold(home.profile.state.daemon_lock):
        yield Passes(sorter, Alarms(home.profile), lambda: False).run


def travel(monkeypatch, seconds, now=time.time):
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_a_download_stays_for_its_wait_and_a_scan_does_not(home, downloads, one_pass, monkeypatch):
    bills = [downloads / "old.txt", downloads / "below/wrong clock.txt"]
    for number, (bill, modified) in enumerate(zip(bills, (1e9, 4e9), strict=True)):
        bill.write_text(text_about("Bills", number))
        os.utime(bill, (modified, modified))
    scan = home.drop("scan.txt", "Bills")
    assert one_pass() <= 3600
    assert [path.exists() for path in (*bills, scan)] == [True, True, False]
    assert f"{bills[0]}: it is left for you to open until" in output_of("status")
    travel(monkeypatch, 3601)
    one_pass()
    assert not any(bill.exists() for bill in bills)
    assert json_of("status")["profiles"][0]["waiting"] == {"count": 0, "first": []}


def test_an_edit_starts_the_wait_again_and_sort_does_not_wait(downloads, one_pass, monkeypatch):
    (form := downloads / "form.txt").write_text(text_about("Bills"))
    one_pass()
    travel(monkeypatch, 3000)
    form.write_text(text_about("Bills") + "signed")
    os.utime(form, (time.time(), time.time()))
    (downloads / "big.pdf.part").write_text("half")
    travel(monkeypatch, 3601)
    one_pass()
    assert form.exists()
    assert "big.pdf.part: its name is that of an unfinished" in output_of("status")
    output_of("sort")
    assert not form.exists()


def test_a_backlog_that_waits_starts_no_worker_process(downloads, one_pass, monkeypatch):
    monkeypatch.setattr("sorterd.sorter.sorter.BACKLOG", 2)
    started = []
    monkeypatch.setattr("sorterd.sorter.plan.worker.worker_process", lambda: started.append(1))
    for number in range(3):
        (downloads / f"{number}.txt").write_text(text_about("Bills", number))
    one_pass()
    assert not started
    travel(monkeypatch, 3601)
    one_pass()
    assert started
    assert not list(downloads.glob("*.txt"))
