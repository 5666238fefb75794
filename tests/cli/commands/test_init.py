"""`sorterd init` asks its questions, keeps earlier values, and follows a moved archive."""

import os
import shutil

import pytest

from sorterd.config.drafts import draft_profile
from sorterd.config.file import config_path, load_config
from tests.cli import terminal
from tests.cli.in_process import output_of
from tests.home import Home, json_lines, sorterd

BOLD = ("classifier=knn", "threshold=0.6")


def on_a_terminal(typed, *words, status=0):
    return terminal.on_a_terminal(typed, "init", *words, status=status)


def profiles():
    return load_config(config_path()).profiles


def test_on_a_terminal_it_asks_shows_what_it_would_do_and_offers_the_service(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.root))
    monkeypatch.setenv("PATH", f"{home.root}:{os.environ['PATH']}")
    (home.root / "systemctl").write_text('#!/bin/sh\necho "$@" >> "$HOME/calls"\n')
    (home.root / "systemctl").chmod(0o755)
    config_path().parent.parent.mkdir(parents=True, exist_ok=True)
    (config_path().parent.parent / "user-dirs.dirs").write_text('XDG_DOWNLOAD_DIR="$HOME/inbox"\n')
    bill = home.drop("bill.txt", "Bills")
    shown = on_a_terminal(["~/nowhere", f"'{home.archive}' ", "", "~/My scans", "y", "", "y"])
    assert home.profile.settings.inboxes == (str(home.inbox), f"{home.root}/My scans")
    for words in ("~/nowhere is not a folder", "Categories:", "Now it would file", "is running"):
        assert words in shown
    assert bill.exists()
    assert (config_path().parent.parent / "systemd/user/sorterd.service").exists()
    assert "--user enable --now sorterd" in (home.root / "calls").read_text()


def test_without_a_terminal_it_asks_nothing():
    assert "sorterd init ARCHIVE" in sorterd("init", status=2, input="x\n").stderr


def test_a_missing_inbox_is_asked_for_in_the_words_of_its_store(home):
    assert "--inbox DIR" in output_of("init", home.archive, status=2)
    assert "--inbox INBOX" in output_of("init", "imap://me@localhost", status=2)


def test_a_folder_of_projects_is_not_shown_as_an_empty_category(home):
    (home.archive / "Projects/site/.git").mkdir(parents=True)
    (home.archive / "Projects/site/main.py").write_text("pass")
    said = output_of(*home.init_words("wait=30"))
    assert (said.count("Projects"), "stays there for 30s" in said) == (1, True)


def test_a_value_is_added_to_a_list_and_a_list_replaces_it_aloud(home):
    home.init("exclude=Old", "exclude=[Gmail]")
    (home.root / "more").mkdir()
    said = sorterd("init", "--inbox", home.root / "more", "--set", "exclude=Drafts").stdout
    assert home.profile.settings.exclude == ("Old", "[Gmail]", "Drafts")
    assert home.profile.settings.inboxes == (str(home.inbox), str(home.root / "more"))
    assert "exclude is now Old, [Gmail], Drafts." in said
    said = sorterd("init", "--set", "exclude=", "--set", f'inboxes=["{home.inbox}"]').stdout
    assert (home.profile.settings.exclude, len(home.profile.settings.inboxes)) == ((), 1)
    assert "exclude no longer has Old" in said
    assert "inboxes no longer has" in said


@pytest.mark.parametrize("asked", [False, True])
def test_an_archive_that_has_moved_is_followed_with_its_history(home, asked):
    home.inbox = home.inbox.rename(home.archive / "Inbox")
    home.init(*BOLD)
    home.drop("bill.txt", "Bills")
    sorterd("sort")
    moved = home.archive.rename(home.root / "Papers")
    if asked:
        assert "seems to have moved" in on_a_terminal([""], moved)
    else:
        assert "--profile archive" in sorterd("init", status=2).stderr
        assert f"init {moved} --profile archive" in sorterd("init", moved, status=2).stderr
        sorterd("init", moved, "--profile", "archive")
    assert list(profiles()) == ["archive"]
    assert [line["destination"] for line in json_lines("undo")] == [f"{moved}/Inbox/bill.txt"]


def test_on_a_new_machine_the_inboxes_and_their_waits_follow_the_archive(tmp_path):
    home = Home(tmp_path / "old")
    (downloads := home.root / "downloads").mkdir()
    output_of(*home.init_words(*BOLD, f'wait={{"{downloads}" = "5m"}}'), "--inbox", downloads)
    home.drop("bill.txt", "Bills")
    output_of("sort")
    new = shutil.copytree(home.root, tmp_path / "new")
    shutil.rmtree(home.root)
    output_of("init", new / "archive", "--profile", "archive")
    assert profiles()["archive"].settings.wait == {f"{new}/downloads": "5m"}
    output_of("undo")
    assert (new / "inbox/bill.txt").exists()


def test_the_download_folder_gets_a_wait_and_a_scanners_none(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.root))
    (downloads := home.root / "Downloads").mkdir()
    assert "stays there" not in output_of(*home.init_words())
    assert "Downloads stays there for 1h" in output_of("init", "--inbox", downloads)
    assert home.profile.settings.wait == {str(downloads): "1h"}
    output_of("init", "--set", 'wait={"~/inbox" = "5m"}')
    assert home.profile.settings.wait == {str(downloads): "1h", str(home.inbox): "5m"}
    output_of("init", "--set", f'inboxes=["{home.inbox}"]')
    assert home.profile.settings.wait == {str(home.inbox): "5m"}
    output_of("init", "--inbox", downloads, "--set", "wait=0")
    output_of("init", "--inbox", downloads)
    assert home.profile.settings.wait == 0


def test_a_lost_state_is_not_replaced_without_a_word(home):
    warning = "will now be learned as your own filing"
    assert warning not in output_of(*home.init_words(*BOLD)) + output_of("init")
    for words in (["init"], home.init_words()):
        shutil.rmtree(home.profile.state.root)
        assert warning in output_of(*words)
    shutil.rmtree(home.profile.state.root)
    assert warning in on_a_terminal([""], status=1)
    assert not home.profile.state.root.exists()
    assert warning not in output_of("init", "--fresh")


def test_a_second_archive_with_the_same_inbox_is_refused_by_its_path(home):
    home.init()
    (other := home.root / "other/archive").mkdir(parents=True)
    said = sorterd("init", other, "--inbox", home.inbox, status=2).stderr
    assert ("cannot serve both" in said, "archive-2" in said) == (True, False)


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_a_key_can_be_set_in_a_config_with_any_line_ends(home, line_end):
    text = f'# Mine\n[profiles.a]\narchive = "{home.archive}"\ninboxes = ["{home.inbox}"]\n'
    (path := home.root / "config.toml").write_bytes(text.replace("\n", line_end).encode())
    text, profile = draft_profile(path, None, None, [], ["exclude=Old"])
    assert (profile.settings.exclude, text.startswith("# Mine")) == (("Old",), True)
