"""Files that are not finished yet, and editors at work on those that are."""

import os
import shutil
import time
from unittest.mock import patch

import pytest

from sorterd.stores.disk.files import identity_of
from tests.home import until


def action(bench, name="scan.txt"):
    return bench.sort()[name].action


def later(seconds):
    return patch("time.time", return_value=time.time() + seconds)


def test_a_slow_writer_is_waited_for_however_long_it_pauses(bench):
    data = bench.text("Bills")
    with open(bench.inbox / "scan.txt", "wb", buffering=0) as writer:
        for half in (data[:200], data[200:]):
            writer.write(half)
            with later(3600):
                assert action(bench) == "waiting"
    assert action(bench) == "moved"
    assert (bench.archive / "Bills/scan.txt").read_bytes() == data


def test_a_writer_that_reopens_for_each_page_is_waited_for(bench_with):
    bench, pages = bench_with(settle_seconds=600), []
    for _ in range(3):
        pages.append(bench.text("Bills"))
        with open(bench.inbox / "scan.txt", "ab") as writer:
            writer.write(pages[-1])
        os.utime(bench.inbox / "scan.txt", (0, 0))  # As a copy does: its time proves nothing.
        assert action(bench) == "waiting"
    with later(601):
        assert action(bench) == "moved"
    assert (bench.archive / "Bills/scan.txt").read_bytes() == b"".join(pages)


def test_of_two_writers_the_last_to_close_is_waited_for(bench):
    path = bench.drop("scan.txt")
    with path.open("ab"):
        path.open("ab").close()
        assert action(bench) == "waiting"
    assert action(bench) == "moved"


def test_an_empty_file_waits_until_it_is_filled(bench):
    (bench.inbox / "scan.txt").touch()
    with later(60):
        assert action(bench) == "waiting"
    bench.drop("scan.txt")
    assert action(bench) == "moved"
    bench.audit()


@pytest.mark.parametrize("name", ["scan.txt.part", "scan.txt.crdownload", "scan.TMP"])
def test_a_download_is_filed_under_the_name_that_it_ends_with(bench, name):
    download = bench.drop(name)
    assert action(bench, name) == "waiting"
    download.rename(bench.inbox / "scan.txt")
    assert action(bench) == "moved"
    bench.audit()


@pytest.mark.parametrize("across", [False, True])
def test_a_scanner_that_reuses_one_name_has_every_scan_kept(bench_with, across):
    bench = bench_with(across)
    names = [bench.filed("scan.txt").name for _ in range(3)]
    assert names == ["scan.txt", "scan (2).txt", "scan (3).txt"]
    bench.audit()
    assert bench.labels() == 9


@pytest.mark.parametrize("anew", [False, True])
def test_a_file_replaced_after_it_was_classified_is_classified_again(bench, anew):
    path, sorter = bench.drop("scan.txt"), bench.sorter
    sorter.scan()
    plan = sorter.planner().plan(sorter.journal.items.in_inboxes())
    if anew:
        path.unlink()
    path.write_bytes(bench.text("Travel") + b"and more")
    assert [result.action for result in sorter.apply(plan)] == ["waiting"]
    assert bench.sort()["scan.txt"].category == "Travel"


@pytest.mark.parametrize("state", ["guess", "kept"])
def test_a_pass_in_the_middle_of_an_editors_save_changes_nothing(bench, state):
    path = bench.filed("bill.txt")
    if state == "kept":
        path = path.rename(bench.inbox / path.name)
    bench.sort()
    backup = path.rename(f"{path}~")
    bench.sort()
    path.write_bytes(backup.read_bytes() + b"paid")
    bench.sort()
    assert bench.state_of(path) == state


@pytest.mark.parametrize("across", [False, True])
def test_a_guess_renamed_while_it_is_being_edited_stays_a_guess(bench_with, across):
    bench = bench_with(across)
    path = bench.filed("bill.txt")
    with path.open("ab", buffering=0) as writer:
        writer.write(b"paid")
        path = path.rename(path.with_name("paid.txt"))
        bench.sort()
    assert bench.state_of(path) == "guess"


@pytest.mark.parametrize("anew", [False, True])
def test_a_guess_that_is_copied_and_then_edited_stays_a_guess(bench, anew):
    path = bench.filed("bill.txt")
    shutil.copy(path, bench.archive / "Travel")
    if anew:
        path.unlink()
    path.write_bytes(b"paid")
    assert bench.state_of(path) == "guess"


def test_a_guess_copied_back_to_the_inbox_and_deleted_stays_there(bench_with):
    bench = bench_with(settle_seconds=30)
    bench.drop("bill.txt")
    with later(31):
        bench.sort()
    shutil.copy(bench.archive / "Bills/bill.txt", bench.inbox)
    (bench.archive / "Bills/bill.txt").unlink()
    assert action(bench, "bill.txt") == "waiting"
    with later(31):
        assert action(bench, "bill.txt") == "held"


def test_a_guess_that_was_edited_in_place_can_be_undone(bench):
    path = bench.filed("bill.txt")
    until(lambda: all(folder.stamp for folder in bench.sorter.store.folders() if folder.path))
    bench.sort()
    path.write_bytes(b"paid")
    assert bench.undo(path).action == "moved"
    assert (bench.inbox / "bill.txt").read_bytes() == b"paid"


def test_a_new_file_is_not_taken_for_a_deleted_one_whose_inode_number_it_has(bench):
    old = bench.drop()
    time.sleep(0.02)  # A tick of the filesystem's clock.
    new, same_number = bench.drop(), old.stat()
    # As on overlayfs, which reuses numbers and shows no generations.
    with patch("fcntl.ioctl", side_effect=OSError), patch("os.fstat", return_value=same_number):
        first, second = identity_of(str(old)), identity_of(str(new))
    assert not first or first != second
