"""Unread mail that enters Archive or Junk and is dragged back with no pass in between stays.

The mail is dated some seconds or minutes ago, as it would be by the time that someone drags it.
"""

import os
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from tests.cli.in_process import run
from tests.end_to_end.mailboxes import actions, init_words, learn, mail_about
from tests.stores.maildir.programs import mbsync_for
from tests.stores.places import Maildirs
from tests.stores.providers import Exchange, Gmail

EVERY_KIND = pytest.mark.parametrize(
    "mailbox", ["maildir++", "imap", "old imap", "cyrus"], indirect=True
)


def arrives(place, folder=None, seconds_ago=0, header=b""):
    data = header + mail_about("Bills")
    time.sleep(0.02)  # A file's times must differ from those of the step before.
    place.put(folder, data, date=time.time() - seconds_ago)
    time.sleep(0.02)
    return data


def staying(place):
    run("sort")
    return place.contents(None)


@EVERY_KIND
def test_it_stays_and_the_next_delivery_is_filed(mailbox):
    folder = "Archive/2026"
    learn(mailbox)
    dragged = arrives(mailbox, folder, seconds_ago=60)
    mailbox.drag(folder, None)
    arrives(mailbox, folder)
    assert staying(mailbox) == [dragged]
    arrives(mailbox, seconds_ago=30)
    assert actions() == ["held", "moved"]


@pytest.mark.parametrize("mailbox", ["maildir++", "imap", "cyrus"], indirect=True)
def test_what_was_delivered_before_and_after_it_is_filed(mailbox):
    learn(mailbox)
    arrives(mailbox)
    dragged = arrives(mailbox, "Junk", seconds_ago=60)
    mailbox.drag("Junk", None)
    arrives(mailbox)
    assert staying(mailbox) == [dragged]


@pytest.mark.parametrize("mailbox", ["maildir++", "cyrus"], indirect=True)
def test_deleting_spam_holds_no_delivery(mailbox):
    learn(mailbox)
    arrives(mailbox)
    arrives(mailbox, "Junk", seconds_ago=60)
    mailbox.drag("Junk", "Trash")
    assert staying(mailbox) == []


@EVERY_KIND
def test_mail_that_a_client_has_seen_is_filed_though_spam_has_come_since(mailbox):
    mailbox.make("Junk")
    learn(mailbox)
    arrives(mailbox, seconds_ago=60)
    mailbox.clear_flags(None)
    arrives(mailbox, "Junk")
    mailbox.clear_flags("Junk")
    assert staying(mailbox) == []


@pytest.mark.parametrize("mailbox", ["maildir++", "imap"], indirect=True)
def test_it_stays_though_a_client_has_seen_it(mailbox):
    learn(mailbox)
    dragged = arrives(mailbox, "Junk", seconds_ago=60)
    mailbox.clear_flags("Junk")
    mailbox.drag("Junk", None)
    arrives(mailbox, "Junk")
    assert staying(mailbox) == [dragged]


def test_it_stays_in_a_maildir_that_dovecot_serves_though_junk_was_opened_again(served):
    maildir, account = served
    account.make("Junk")
    learn(maildir)
    account.server.hand_over(maildir.archive)
    dragged = arrives(account, "Junk", seconds_ago=2)
    time.sleep(1)
    account.drag("Junk", None)
    account.clear_flags(None)
    arrives(account, "Junk")
    account.clear_flags("Junk")
    assert [file.parent.name for file in maildir.files(None)] == ["cur"]
    assert staying(maildir) == [dragged]


def test_a_copy_stays_while_the_client_has_yet_to_remove_the_original(account):
    learn(account)
    copied = arrives(account, "Junk", seconds_ago=60)
    run("sort")
    account.copy("Junk", None)
    assert staying(account) == [copied]


def test_held_mail_is_not_filed_later(account):
    learn(account, "file_mail=read")
    held = arrives(account, seconds_ago=60)
    assert actions() == ["held"]
    account.drag(None, "Archive")
    account.drag("Archive", None)
    run(*init_words(account, "file_mail=unread"))
    assert staying(account) == [held]
    assert actions("--backlog") == ["moved"]


def test_on_gmail_the_order_singles_it_out_or_else_all_that_came_with_it_stays(hosted):
    account, _ = hosted(Gmail)
    learn(account)
    first = arrives(account, "[Gmail]/Spam", seconds_ago=90)
    arrives(account, seconds_ago=80)
    account.drag("[Gmail]/Spam", None)
    arrives(account, seconds_ago=70)
    assert staying(account) == [first]
    second = arrives(account, "[Gmail]/Spam", seconds_ago=60)
    account.drag("[Gmail]/Spam", None)
    delivered = arrives(account, seconds_ago=50)
    assert staying(account) == sorted([first, second, delivered])


def test_microsoft_says_where_it_delivered_each_message(hosted):
    account, _ = hosted(Exchange)
    learn(account)
    header = b"X-Microsoft-Antispam-Mailbox-Delivery:\n\tucf:0;jmr:0;auth:0;dest:%s;ENG:(1);\n"
    dragged = arrives(account, "Junk Email", 60, header % b"J")
    account.drag("Junk Email", None)
    arrives(account, "Junk Email", 55, header % b"J")
    account.drag("Junk Email", "Deleted Items")
    arrives(account, None, 50, header % b"I")
    assert staying(account) == [dragged]


def test_it_stays_if_it_was_dragged_on_the_server_between_two_syncs(account, tmp_path):
    with closing(Maildirs(tmp_path / "Maildir")) as maildir:
        sync = mbsync_for(account, maildir)
        learn(maildir)
        arrives(account, "Junk", 9000)
        sync()
        run("sort")
        by_its_header = arrives(account, "Spam", 8000, b"X-Spam-Flag: YES\n")
        account.drag("Spam", None)
        by_its_order = arrives(account, "Spam", 7900)
        arrives(account, None, 60)
        account.drag("Spam", None)
        account.drag("Junk", "Trash")
        sync()
        ids = [message.split(b"<")[1].split(b">")[0] for message in staying(maildir)]
    assert sorted(ids) == sorted(
        m.split(b"<")[1].split(b">")[0] for m in (by_its_header, by_its_order)
    )


@pytest.mark.parametrize("copies_dates", ["yes", "no"])
def test_a_drag_on_the_server_stays_though_the_inbox_is_synced_first(
    account, tmp_path, copies_dates
):
    def received(folder, seconds_ago):
        date = formatdate(time.time() - seconds_ago).encode()
        arrives(account, folder, seconds_ago, b"Received: by server;\n\t%s\n" % date)

    with closing(Maildirs(tmp_path / "Maildir")) as maildir:
        sync = mbsync_for(account, maildir, copies_dates)
        learn(maildir)
        received("Archive", 10**7)
        received(None, 600)
        received("Junk", 300)
        sync()
        assert actions() == ["moved"]
        account.drag("Archive", None)
        account.drag("Junk", None)
        received(None, 60)
        sync("mail:INBOX")
        assert sorted(actions()) == ["held", "held", "moved"]


def test_a_rule_for_a_spam_header_still_applies(maildir):
    learn(maildir)
    with open(os.path.expandvars("$XDG_CONFIG_HOME/sorterd/config.toml"), "a") as config:
        config.write('rules = [{header = "X-Spam-Flag: yes", folder = "Doubtful"}]\n')
    tagged = arrives(maildir, header=b"X-Spam-Flag: YES\n")
    run("sort")
    assert maildir.contents("Doubtful") == [tagged]
