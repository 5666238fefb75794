"""The commands against stand-ins for Gmail, Microsoft 365, Proton Bridge, Yahoo and 163.com."""

import time
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from sorterd.sorter.sorter import Sorter
from sorterd.stores.imap import polling, portions
from sorterd.stores.imap.fetching import Fetcher
from tests.cli.in_process import run
from tests.end_to_end.mailboxes import (
    TOPICS,
    actions,
    daemon_passes,
    deliver,
    fill,
    init_words,
    learn,
    lines,
    mail_about,
    only_profile,
    states,
)
from tests.stores.places import DATE
from tests.stores.providers import Exchange, Gmail, NetEase, Proton, Yahoo

BODIES = r"UID FETCH .*BODY"


@pytest.fixture
def small_portions(monkeypatch):
    monkeypatch.setattr(portions, "FIRST_OF_A_FOLDER", 5)
    monkeypatch.setattr(portions, "PORTION", 10)


def fill_heavily(account, folders=TOPICS):
    """Put 30 messages of about 10 kB in each folder, and return how many bytes that is."""
    size = 0
    for folder in folders:
        messages = [mail_about(folder or "Bills") + b"-" * 70 * 140 for _ in range(30)]
        dates = (datetime.fromtimestamp(DATE - 600 + n, UTC) for n in range(30))
        parts = [{"msg": data, "date": date} for data, date in zip(messages, dates, strict=True)]
        account.client.multiappend(account.make(folder), parts)
        size += sum(map(len, messages))
    return size


def pass_time(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_an_interrupted_first_download_is_kept_and_resumed(hosted, small_portions):
    account, wire = hosted(Exchange)
    size = fill_heavily(account, [*TOPICS, None])
    wire.cut_after_bytes = size * 0.7
    run(*init_words(account), status=1)
    assert states()["label"] + states()["backlog"] > 60
    wire.cut_after_bytes = None
    assert "90 documents in 3 folders" in run("init").stdout
    assert wire.downloaded < size * 1.25
    assert actions() == ["held"] * 30
    assert states() == {"label": 90, "backlog": 30, "corrected": 0}


def test_a_download_of_many_small_folders_outlives_the_process(hosted, small_portions, monkeypatch):
    def die_at_the_tenth_folder(self, client, uids, most_bytes):
        if len(wire.sent(BODIES)) == 9:
            raise SystemExit(137)
        return fetch_some(self, client, uids, most_bytes)

    account, wire = hosted(Exchange)
    for number in range(48):
        deliver(account, "Music", f"Band{number % 12}")
    fetch_some = Fetcher.fetch_some
    monkeypatch.setattr(Fetcher, "fetch_some", die_at_the_tenth_folder)
    run(*init_words(account), status=137)
    assert states()["label"] == 36


def test_old_mail_waits_for_the_next_days_allowance_and_new_mail_does_not(
    hosted, small_portions, monkeypatch
):
    account, wire = hosted(Gmail)
    fill_heavily(account)
    said = run(*init_words(account, "imap_daily_mb=0.4")).stdout
    assert "in 3 folders" in said
    assert f"Yet to be downloaded: {90 - states()['label']} older" in said
    assert 400_000 < wire.downloaded < 450_000
    assert wire.sent(BODIES)[0].startswith("UID FETCH 30,29,28,27,26 ")
    with daemon_passes() as one_pass:
        one_pass()
        wire.commands.clear()
        deliver(account, "Bills")
        one_pass()
        assert (account.contents(None), len(wire.sent(BODIES))) == ([], 1)
        one_pass()
        wire.commands.clear()
        one_pass()
        assert not wire.sent('EXAMINE "(?!INBOX)')
        for _ in range(2):
            pass_time(monkeypatch, 26 * 3600)
            one_pass()
    assert states() == {"label": 90, "guess": 1, "corrected": 0}


def test_a_renamed_folder_keeps_its_guesses_though_it_is_downloaded_in_portions(
    hosted, small_portions
):
    account, _ = hosted(Exchange)
    learn(account)
    deliver(account, "Bills")
    assert actions() == ["moved"]
    fill_heavily(account, ["Bills"])
    run("sort")
    account.drag("Bills", "Invoices")
    account.client.select_folder("INBOX")
    account.client.delete_folder("Bills")
    with Sorter(only_profile()) as sorter:
        for _ in range(5):
            sorter.scan(download_seconds=0)
    assert states() == {"label": 48, "guess": 1, "corrected": 0}


def test_the_old_inbox_stays_though_its_download_failed_at_init(hosted):
    class Failing(Exchange):
        def command(self, line, command):
            if line.folder == "INBOX" and "BODY" in command and self.fails:
                return line.answer("NO Some of the requested messages could not be read.")
            return command

    account, wire = hosted(Failing)
    wire.fails = True
    fill(account)
    for _ in range(30):
        deliver(account, "Bills")
    run(*init_words(account))
    assert len(wire.sent(BODIES)) < 20
    wire.fails = False
    account.put(None, mail_about("Travel"), date=time.time() + 1)
    assert sorted(actions()) == ["held"] * 30 + ["moved"]


def test_gmail_sends_a_message_once_however_it_is_labelled_and_moved(hosted):
    account, wire = hosted(Gmail)
    fill(account)
    account.copy("Travel", "Holidays")
    run(*init_words(account))
    assert len(wire.sent(BODIES)) == 3
    deliver(account, "Bills")
    assert actions() == ["moved"]
    wire.commands.clear()
    account.drag("Bills", "Recipes")
    assert actions() == []
    assert (states(), wire.sent(BODIES)) == ({"label": 25, "corrected": 1}, [])


def test_a_message_with_two_labels_is_counted_and_found_once(hosted):
    account, _ = hosted(Gmail)
    fill(account)
    run(*init_words(account))
    (before,) = lines("status")
    account.copy("Travel", "Holidays")
    run("sort")
    (after,) = lines("status")
    old, new = (each["profiles"][0]["counts"] for each in (before, after))
    assert (new["labels"], new["folders"]) == (old["labels"], old["folders"] + 1)
    found = lines("find", "travel@example.org", "--limit=8")
    assert [line["match"] for line in found].count("exact") == 6


def test_gmail_undoes_a_move_though_the_message_is_already_back_in_the_inbox(hosted):
    account, _ = hosted(Gmail)
    learn(account)
    bill = deliver(account, "Bills")
    run("sort")
    account.client.select_folder("Bills")
    account.client.copy(max(account.client.search()), "INBOX")
    run("undo")
    assert set(actions()) == {"held"}
    assert (account.contents(None), bill in account.contents("Bills")) == ([bill], False)


def test_gmail_can_be_only_labelled_and_changing_the_label_corrects(hosted):
    account, _ = hosted(Gmail)
    learn(account, "label_only=true")
    bill, trip = deliver(account, "Bills"), deliver(account, "Travel")
    assert actions() == ["moved", "moved"]
    assert actions() == []
    assert set(account.contents(None)) == {bill, trip}
    assert bill in account.contents("Bills")
    account.client.select_folder("Bills")
    account.client.move(max(account.client.search()), "Recipes")
    run("undo")
    assert actions() == ["held"]
    assert states() == {"label": 19, "kept": 1, "corrected": 2}
    assert (len(account.contents(None)), trip in account.contents("Travel")) == (2, False)


@pytest.mark.parametrize("has_archive", [True, False])
def test_on_proton_a_labelled_message_leaves_the_inbox_and_is_filed_once(hosted, has_archive):
    account, _ = hosted(Proton)
    for topic in TOPICS * 6:
        deliver(account, topic, f"Labels/{topic}")
    if has_archive:
        account.make("Archive")
    run(*init_words(account))
    bill = deliver(account, "Bills")
    assert [actions(), actions()] == [["moved"], []]
    assert (account.contents(None), account.contents("Archive")) == ([], [bill] * has_archive)
    assert account.contents("Labels/Bills").count(bill) == 1
    assert states() == {"label": 18, "guess": 1, "corrected": 0}
    run("undo")
    assert (account.contents(None), account.contents("Archive")) == ([bill], [])


def test_proton_can_be_only_labelled_but_not_with_one_of_its_folders(hosted):
    account, _ = hosted(Proton)
    for _ in range(6):
        deliver(account, "Bills", "Labels/Bills")
        deliver(account, "Travel", "Labels/Travel")
        deliver(account, "Recipes", "Folders/Recipes")
    run(*init_words(account, "label_only=true"))
    mail = [deliver(account, topic) for topic in ("Bills", "Travel", "Recipes")]
    with daemon_passes() as one_pass:
        one_pass()
        one_pass()
    assert states() == {"label": 18, "guess": 2, "arrival": 1, "corrected": 0}
    (line,) = lines("sort")
    assert "label_only moves nothing" in line["reason"]
    account.client.select_folder("Labels/Bills")
    account.client.move(max(account.client.search()), "Labels/Travel")
    run("undo", mail[1].split()[1].decode())
    assert actions() == ["held", "held"]
    assert states() == {"label": 19, "kept": 1, "arrival": 1, "corrected": 2}
    assert account.contents(None) == sorted(mail)


def test_microsofts_back_off_is_kept_by_every_process(hosted, small_portions, monkeypatch):
    account, wire = hosted(Exchange)
    fill_heavily(account)
    wire.fetches_allowed = 8
    result = run(*init_words(account))
    assert "has asked for a pause" in result.stderr
    assert "Yet to be downloaded" in result.stdout
    assert (len(wire.sent("UID FETCH")), wire.commands[-1][:9]) == (9, "UID FETCH")
    wire.fetches_allowed = 1000
    wire.commands.clear()
    pass_time(monkeypatch, 280)
    assert "has asked for a pause" in run("sort", status=1).stderr
    assert wire.commands == []
    pass_time(monkeypatch, 20)
    run("sort")
    assert states()["label"] == 90


def test_gmails_lockout_is_left_alone(hosted):
    account, wire = hosted(Gmail)
    learn(account)
    wire.download_limit = 0
    wire.commands.clear()
    for _ in range(2):
        assert "has asked for a pause" in run("sort", status=1).stderr
    assert len(wire.sent("AUTHENTICATE|LOGIN|LIST")) == 1


def test_an_idle_daemon_looks_at_quiet_folders_only_now_and_then(hosted, monkeypatch):
    account, wire = hosted(Exchange)
    for number in range(20):
        deliver(account, "Music", f"Old{number}")
    learn(account)
    with daemon_passes() as one_pass:
        one_pass()
        account.drag("Recipes", "Travel")
        wire.commands.clear()
        one_pass()
        assert len(wire.sent("STATUS")) == 1
        assert len(wire.commands) < 15
        later = polling.monotonic() + 601
        monkeypatch.setattr(polling, "monotonic", lambda: later)
        one_pass()
    assert len(wire.sent(BODIES)) == 1


def test_the_daemons_own_move_is_no_reason_to_look_at_every_folder(hosted):
    account, wire = hosted(Exchange)
    learn(account)
    with daemon_passes() as one_pass:
        deliver(account, "Bills")
        one_pass()
        wire.commands.clear()
        one_pass()
    assert [command.split('"')[1] for command in wire.sent("STATUS")] == ["INBOX", "Bills"]
    assert states() == {"label": 18, "guess": 1, "corrected": 0}


@pytest.mark.parametrize("provider", [Exchange, Gmail])
def test_undo_lists_no_other_folder_than_the_one_it_takes_from(hosted, provider):
    account, wire = hosted(provider)
    learn(account)
    deliver(account, "Travel")
    bill = deliver(account, "Bills")
    run("sort")
    wire.commands.clear()
    run("undo", bill.split()[1].decode())
    commands = wire.sent("EXAMINE|UID SEARCH UNDELETED")
    listed = [opened for opened, then in pairwise(commands) if then.startswith("UID")]
    assert listed == ['EXAMINE "Bills"']
    assert (actions(), account.contents(None)) == (["held"], [bill])


def test_exchanges_own_folders_are_no_topics_in_any_language(hosted):
    account, _ = hosted(Exchange)
    own = "Synchronisierungsprobleme/Konflikte Kalender/Feiertage Kontakte Aufgaben Notizen"
    for folder in [*own.split(), "Problèmes de synchronisation/Conflits", "同期の問題"]:
        deliver(account, "Music", folder)
    for child in "abc":
        deliver(account, "Music", f"Проблеми із синхронізацією/{child}")
    deliver(account, "Music", "Synchronised swimming/Club")
    assert "19 documents in 4 folders" in learn(account).stdout


def test_a_server_that_keeps_no_keywords_cannot_be_only_labelled(hosted):
    account, _ = hosted(Exchange)
    learn(account, "label_only=true")
    deliver(account, "Bills")
    (line,) = lines("sort", status=1)
    assert (line["action"], line["reason"]) == ("failed", "the server keeps no keywords")


def test_old_mail_that_slides_into_yahoos_view_stays(hosted):
    account, wire = hosted(Yahoo)
    wire.view = 15
    for _ in range(25):
        deliver(account, "Bills")
    learn(account)
    assert states()["backlog"] == 15
    account.client.select_folder("INBOX")
    account.client.move(list(range(16, 26)), account.make("Trash"))
    assert actions() == ["held"] * 15


def test_undo_takes_the_right_message_back_from_yahoo(hosted):
    account, _ = hosted(Yahoo)
    learn(account)
    first = deliver(account, "Bills")
    deliver(account, "Bills")
    line, _ = lines("sort")
    run("undo", line["destination"])
    assert account.contents(None) == [first]


def test_163_gets_a_plain_login_and_the_clients_name(hosted):
    account, _ = hosted(NetEase)
    learn(account)
    deliver(account, "Bills")
    assert actions() == ["moved"]
