"""What Dovecot, mbsync and notmuch make of a Maildir that we have sorted."""

import re

import pytest
from imapclient import ANSWERED, FLAGGED, SEEN

from tests.stores.maildir.programs import mbsync_for, notmuch_for
from tests.stores.places import DATE, file_inbox, inbox_of, message, paths_of, plan

ONE, TWO = message("one"), message("two")


def test_dovecot_sees_the_same_flags_keywords_and_dates(served):
    maildir, account = served
    account.put("Bills", message("older"), flags=["Junk"])
    account.put(None, ONE, flags=[SEEN, "Important"])
    account.put(None, TWO, flags=[FLAGGED, "Later", "Junk"])
    account.client.select_folder("Bills")
    file_inbox(maildir.open(), "Bills")
    assert account.contents(None) == []
    assert account.flags("Bills") == [
        {b"Junk"},
        {SEEN, b"Important"},
        {FLAGGED, b"Later", b"Junk"},
    ]
    assert {date.timestamp() for date in account.fetch("Bills", "INTERNALDATE")} == {DATE}


@pytest.mark.parametrize("subscribed", [[], ["Bills"]])
def test_dovecot_lists_a_folder_that_we_made_as_subscribed_and_can_write_to_it(served, subscribed):
    maildir, account = served
    for name in subscribed:
        account.client.subscribe_folder(account.make(name))
    account.put(None, ONE)
    file_inbox(maildir.open(), "Büro/R&D")
    account.client.logout()  # Dovecot looks for new folders once in a session
    account.client = account.server.client(account.user)
    names = [name for _, _, name in account.client.list_sub_folders()]
    assert sorted(names) == [*subscribed, "Büro.R&D"]
    account.put("Büro/R&D", TWO)
    assert account.contents("Büro/R&D") == [ONE, TWO]
    assert paths_of(maildir.open()) == {*subscribed, "Büro/R&D"}


def test_dovecot_shows_further_categories_as_keywords_on_unread_mail(served):
    maildir, account = served
    account.put("Bills", TWO, flags=["Junk"])
    maildir.put(None, ONE)
    account.server.hand_over(maildir.archive)
    store = maildir.open()
    store.also_file(file_inbox(store, "Bills")[0], ["Tax/Year 2020"])
    assert account.flags("Bills") == [{b"Junk"}, {b"Tax/Year_2020"}]


@pytest.mark.parametrize("layout", ["maildir++", "nested maildirs"])
def test_after_mbsync_each_message_is_on_the_server_once_with_its_flags(account, place_of, layout):
    def on_server(path):
        return [re.sub(rb"X-TUID: .*\n", b"", data) for data in account.contents(path)]

    maildir = place_of(layout)
    sync = mbsync_for(account, maildir)
    # A UID that the destination has used before is the one that mbsync takes for a deleted message.
    account.put("Bills", message("deleted"))
    account.put(None, ONE, flags=[SEEN, ANSWERED])
    account.put(None, TWO, flags=[FLAGGED])
    sync()
    account.mark("Bills", "T")
    sync()
    store = maildir.open()
    one, two = sorted(store.entries(inbox_of(store)), key=lambda entry: "F" in entry.name[-2:])
    assert ",U=1" in one.name
    moves = plan(store, [one], store.folder_at("Bills"))
    moved = store.move(moves + plan(store, [two], store.folder_at("Büro/Trips")))
    for _ in range(2):
        sync()
        assert [on_server(None), on_server("Bills"), on_server("Büro/Trips")] == [[], [ONE], [TWO]]
    assert account.flags("Bills") + account.flags("Büro/Trips") == [{SEEN, ANSWERED}, {FLAGGED}]
    assert [store.entries(entry.folder)[0].key for entry in moved] == [e.key for e in moved]


def test_notmuch_tags_survive(maildir):
    notmuch = notmuch_for(maildir)
    maildir.put(None, b"Message-ID: <1@x>\n" + ONE, name="cur/1.host,U=4:2,FS")
    maildir.put(None, b"Message-ID: <2@x>\n" + TWO)
    notmuch("new")
    notmuch("tag", "+mine", "*")
    file_inbox(maildir.open(), "Bills")
    notmuch("new")
    assert notmuch("search", "--output=tags", "id:1@x") == ["flagged", "mine"]
    assert notmuch("search", "--output=tags", "id:2@x") == ["mine", "unread"]
    assert notmuch("count", "folder:.Bills") == ["2"]
