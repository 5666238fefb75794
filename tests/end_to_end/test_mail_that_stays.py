"""Mail that the user has dealt with stays in the inbox, and the two other ways of filing."""

import os
import re
import subprocess
import sys
import time

import pytest

from sorterd.sorter import waits
from tests.cli.in_process import run
from tests.end_to_end.mailboxes import (
    actions,
    daemon_passes,
    deliver,
    init_words,
    learn,
    lines,
    mail_about,
    states,
)
from tests.home import text_about
from tests.stores.places import DATE

pytestmark = pytest.mark.parametrize("mailbox", ["maildir++", "imap"], indirect=True)


@pytest.mark.parametrize("flag", "SF")
def test_mail_read_or_flagged_before_sorterd_saw_it_stays(mailbox, flag):
    learn(mailbox)
    touched = deliver(mailbox, "Bills")
    mailbox.mark(None, flag)
    deliver(mailbox, "Bills")
    assert sorted(actions()) == ["held", "moved"]
    assert mailbox.contents(None) == [touched]


def test_mail_that_was_read_and_then_marked_as_unread_stays(mailbox):
    learn(mailbox)
    deliver(mailbox, "Bills")
    mailbox.mark(None, "S")
    assert actions() == ["held"]
    mailbox.clear_flags(None)
    assert actions() == ["held"]


def test_mail_dragged_back_from_archive_or_junk_stays(mailbox):
    mailbox.put("Archive", mail_about("Bills"), date=DATE - 86400)
    learn(mailbox)
    deliver(mailbox, "Travel", "Junk")  # It is the newest message in the whole mailbox.
    assert actions() == []
    mailbox.drag("Archive", None)
    mailbox.drag("Junk", None)
    assert actions() == ["held", "held"]
    deliver(mailbox, "Travel")
    assert actions() == ["held", "held", "moved"]
    assert actions("--backlog") == ["moved", "moved"]


def test_mail_that_is_read_in_junk_and_dragged_back_stays_though_read_mail_is_filed(mailbox):
    learn(mailbox, "file_mail=read")
    deliver(mailbox, "Travel", "Junk")
    mailbox.mark("Junk", "S")
    assert actions() == []
    mailbox.drag("Junk", None)
    assert actions() == ["held"]


def test_mail_that_a_filter_also_put_in_a_topic_stays_and_is_there_once(mailbox):
    learn(mailbox)
    bill = deliver(mailbox, "Bills")
    mailbox.put("Bills", bill)
    assert actions() == actions("--backlog") == ["held"]
    assert (mailbox.contents(None), mailbox.contents("Bills").count(bill)) == ([bill], 1)


def test_held_mail_that_is_archived_and_dragged_back_is_not_filed_later(mailbox):
    learn(mailbox)
    deliver(mailbox, "Music")
    assert actions() == ["held"]
    mailbox.drag(None, "All Mail")
    for _ in range(6):
        deliver(mailbox, "Music", "Music")
    assert actions() == []
    mailbox.drag("All Mail", None)
    assert actions() == ["held"]
    assert actions("--backlog") == ["moved"]


def test_mail_that_a_sync_program_brings_late_or_out_of_order_is_filed(mailbox):
    learn(mailbox)
    for date in (DATE + 10**8, DATE + 10**8 - 600, DATE + 10**8 + 60):
        mailbox.put(None, mail_about("Bills"), date=date)
        assert actions() == ["moved"]


def test_mail_can_wait_until_it_has_been_read_and_flagged_mail_stays_even_then(mailbox):
    learn(mailbox, "file_mail=read")
    flagged = deliver(mailbox, "Bills")
    mailbox.mark(None, "F")
    deliver(mailbox, "Travel")
    assert [line["reason"][:11] for line in lines("sort")] == ["you have re", "it is filed"]
    mailbox.mark(None, "S")
    assert actions() == ["held", "moved"]
    assert mailbox.contents(None) == [flagged]


def test_the_daemon_does_not_take_away_a_message_that_has_just_been_opened(mailbox, monkeypatch):
    learn(mailbox, "file_mail=read")
    deliver(mailbox, "Travel")
    with daemon_passes() as one_pass:
        one_pass()
        mailbox.mark(None, "S")
        one_pass()
        assert len(mailbox.contents(None)) == 1
        monkeypatch.setattr(waits, "_READING_SECONDS", 0)
        one_pass()
    assert mailbox.contents(None) == []


def test_in_the_label_only_mode_a_keyword_is_the_guess_and_changing_it_corrects(mailbox):
    learn(mailbox, "label_only=true")
    bill = deliver(mailbox, "Bills")
    assert actions("--dry-run") == ["moved"]
    assert mailbox.keywords(None) == [set()]
    assert [line["category"] for line in lines("sort")] == ["Bills"]
    assert actions() == []
    assert (mailbox.contents(None), mailbox.keywords(None)) == ([bill], [{"Bills"}])
    assert states() == {"label": 18, "guess": 1, "corrected": 0}

    mailbox.set_keywords(None, "Travel")
    assert actions() == []
    assert states() == {"label": 19, "corrected": 1}
    assert len(mailbox.contents("Travel")) == 6


@pytest.mark.parametrize("change", ["rename", "mode"])
def test_a_keyword_that_stands_for_no_folder_any_more_is_no_correction(mailbox, change):
    learn(mailbox, "label_only=true")
    bill = deliver(mailbox, "Bills")
    assert re.search("labelled .* as Bills: .*1 labelled", run("sort").stdout, re.DOTALL)
    if change == "rename":
        mailbox.rename("Bills", "Invoices")
    else:
        run(*init_words(mailbox, "label_only=false"))
    assert (actions(), mailbox.contents(None)) == (["held"], [bill])
    assert states() == {"label": 18, "backlog": 1, "corrected": 0}
    assert actions("--backlog") == ["moved"]


def test_in_the_label_only_mode_undo_removes_the_keyword_for_good(mailbox):
    learn(mailbox, "label_only=true")
    deliver(mailbox, "Bills")
    (line,) = lines("sort")
    run("undo", line["destination"])
    assert actions("--backlog") == ["held"]
    assert mailbox.keywords(None) == [set()]


def test_undo_removes_the_keyword_after_the_label_only_mode_is_turned_off(mailbox):
    learn(mailbox, "label_only=true")
    bill = deliver(mailbox, "Bills")
    run("sort")
    run(*init_words(mailbox, "label_only=false"))
    run("undo", bill.split()[1].decode())
    assert (actions("--backlog"), mailbox.keywords(None)) == (["held"], [set()])


def test_why_and_undo_take_a_message_id(mailbox):
    learn(mailbox)
    bill = mail_about("Bills").replace(b"<", b"<project/issues/", 1)
    mailbox.put(None, bill, time.time())
    mailbox.put(None, mail_about("Travel"), time.time())
    message_id = bill.split()[1].decode()
    run("sort")
    assert "Filed in Bills" in run("why", message_id.strip("<>")).stdout
    run("undo", message_id)
    assert mailbox.contents(None) == [bill]
    run("undo", "<other@example.org>", status=1)


def test_only_a_terminal_is_shown_senders_and_subjects(mailbox):
    def on_a_terminal(*words):
        reader, writer = os.openpty()
        subprocess.run([sys.executable, "-m", "sorterd", *words], stdout=writer, check=True)
        os.close(writer)
        with open(reader, "rb", buffering=0) as screen:
            return screen.read(10_000).decode()

    is_imap = "password_file" in mailbox.settings
    learn(mailbox, f"label_only={is_imap}")
    headers, _, body = mail_about("Bills").partition(b"\n\n")
    slow_to_read = (
        b"Subject: Overdue =?utf-8?q?=1B[2J?=\nContent-Type: multipart/mixed; boundary=b\n%s\n\n"
        b"--b\n\n%s\n--b\nContent-Type: application/pdf\n\n%%PDF-1.4\n--b--\n" % (headers, body)
    )
    mailbox.put(None, slow_to_read, time.time())
    shown = on_a_terminal("sort")
    filed = "labelled {} as Bills: " if is_imap else "moved {} to Bills: "
    assert re.match(filed.format('"Overdue .*" from bills@example.org'), shown)
    assert "\x1b" not in shown
    undone = "took the label off .* from bills@" if is_imap else "moved .* to the inbox"
    assert re.match(undone, on_a_terminal("undo"))
    assert "Overdue" not in run("sort", "--dry-run").output
    if is_imap:
        mailbox.put("Travel", trip := mail_about("Travel"))
        mailbox.put(None, trip, time.time())
        assert "a duplicate of a message in Travel." in on_a_terminal("sort")


def test_a_topic_that_is_moved_below_archive_is_reported(mailbox):
    learn(mailbox)
    mailbox.make("Archive")
    mailbox.rename("Travel", "Archive/Travel")
    assert "Travel is no longer among the topics, so what its 6 messages" in run("sort").stderr


def two_topics(mailbox):
    mailbox.put(None, mail_about("Bills") + 2 * text_about("Travel").encode(), date=time.time())


@pytest.mark.parametrize("setting", ["also_file=false", "label_only=true"])
def test_undo_takes_back_a_keyword_whatever_has_changed_since(mailbox, setting):
    learn(mailbox, "also_file=true", "threshold=0.1")
    two_topics(mailbox)
    (line,) = lines("sort")
    assert set(line["also"]) in mailbox.keywords(line["category"])
    mailbox.rename(line["also"][0], "Renamed")
    run(*init_words(mailbox, setting))
    run("undo")
    assert mailbox.keywords(None) == [set()]


@pytest.mark.parametrize("also_file", ["true", "false"])
def test_undo_leaves_a_keyword_that_the_user_set(mailbox, also_file):
    learn(mailbox, f"also_file={also_file}", "threshold=0.1")
    two_topics(mailbox)
    (other,) = lines("sort", "--dry-run")[0]["also"]
    mailbox.set_keywords(None, other)
    assert actions() == ["moved"]
    run("undo")
    assert mailbox.keywords(None) == [{other}]
