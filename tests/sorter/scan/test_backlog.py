"""Arrivals that a scan only lists, and that are read while the first of them are filed."""

import os
from itertools import chain

import pytest

from sorterd.sorter.sorter import Sorter


@pytest.fixture
def desk(home, start, monkeypatch):
    monkeypatch.setattr("sorterd.sorter.scan.backlog.BACKLOG", 3)
    monkeypatch.setattr("sorterd.sorter.scan.backlog.LARGEST_PILE", 3)
    monkeypatch.setattr("sorterd.sorter.sorter.BATCH", 2)
    desk = start()
    for number in range(6):
        home.drop(f"{number}.txt", "Bills")
    return desk


def actions(batches):
    return sorted((os.path.basename(each.path), each.action) for each in chain(*batches))


def test_the_first_are_filed_before_the_last_are_read(home, desk):
    batches = desk.sorter.sort(desk.sorter.scan(postpone=True))
    assert actions([next(batches)]) == [("0.txt", "moved"), ("1.txt", "moved")]
    assert not desk.journal.items.in_inboxes()
    assert actions(batches) == [(f"{number}.txt", "moved") for number in range(2, 6)]
    assert not os.listdir(home.inbox)


def test_a_pass_that_is_cut_short_leaves_the_rest_for_the_next(home, desk):
    next(desk.sorter.sort(desk.sorter.scan(postpone=True)))
    assert sorted(desk.sort()) == [f"{number}.txt" for number in range(2, 6)]


def test_a_file_that_changes_after_it_was_listed_waits(home, desk):
    scan = desk.sorter.scan(postpone=True)
    (home.inbox / "4.txt").write_text("half of a")
    assert ("4.txt", "waiting") in actions(desk.sorter.sort(scan))
    assert os.listdir(home.inbox) == ["4.txt"]


def test_a_guess_that_was_dragged_back_as_a_copy_stays_among_a_backlog(home, desk):
    filed = desk.sort()["5.txt"].destination
    for number in range(6, 12):
        home.drop(f"{number}.txt", "Bills")
    with open(filed) as file:
        home.drop("back.txt", text=file.read())
    os.unlink(filed)
    assert ("back.txt", "held") in actions(desk.sorter.sort(desk.sorter.scan(postpone=True)))
    assert desk.state_of(home.inbox / "back.txt") == "kept"


@pytest.mark.parametrize("scan", [Sorter.scan, Sorter.locate_all])
@pytest.mark.parametrize("by_another_process", [False, True])
def test_what_a_later_scan_has_recorded_is_filed_once(home, desk, by_another_process, scan):
    batches = desk.sorter.sort(desk.sorter.scan(postpone=True))
    next(batches)
    with Sorter(desk.sorter.profile) as other:
        scan(other if by_another_process else desk.sorter)
    assert actions(batches) == [(f"{number}.txt", "moved") for number in range(2, 6)]
    assert desk.journal.items.counts() == {"label": 12, "guess": 6}


def test_what_a_later_scan_could_not_read_is_still_reported(home, desk):
    scan = desk.sorter.scan(postpone=True)
    (home.inbox / "4.txt").write_text("")
    desk.sorter.scan()
    assert ("4.txt", "waiting") in actions(desk.sorter.sort(scan))


def test_links_that_stay_in_an_inbox_are_a_backlog_only_once(home, desk):
    for number in range(4):
        (home.inbox / f"link {number}.txt").symlink_to("elsewhere")
    list(desk.sorter.sort(desk.sorter.scan(postpone=True)))
    scan = desk.sorter.scan(postpone=True)
    assert not scan.postponed
    assert len(scan.unready) == 4
