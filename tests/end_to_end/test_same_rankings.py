"""One person's real mail, kept as plain files, in a Maildir and on an IMAP server."""

import re
from contextlib import closing

from tests.cli.in_process import run
from tests.end_to_end.mailboxes import init_words, lines
from tests.stores.places import Account, Files, Maildirs


def rankings(place, archived, arrivals, state, monkeypatch):
    """Of the arrivals, in order. Each store numbers, names and lists mail in its own way."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(state))
    monkeypatch.setenv("XDG_STATE_HOME", str(state))
    for file in archived:
        place.put(re.sub(r"\W", "_", file.parent.name), file.read_bytes(), file.stat().st_mtime)
    run(*init_words(place, "settle_seconds=0"))
    for number, file in enumerate(arrivals):
        place.put(None, file.read_bytes(), arrivals[-1].stat().st_mtime + number)
    found = sorted(lines("sort"), key=lambda line: list(map(int, re.findall(r"\d+", line["path"]))))
    return [(line["category"], line["action"], line["ranking"]) for line in found]


def test_every_store_gives_the_same_rankings(corpora, dovecot, tmp_path, monkeypatch):
    mail = sorted((corpora / "enron/farmer-d").glob("*/*"), key=lambda f: (f.stat().st_mtime, f))
    archived, arrivals = mail[1000:1600], mail[1600:1700]
    with closing(Account(dovecot)) as account:
        files, maildir, imap = (
            rankings(place, archived, arrivals, tmp_path / f"state {number}", monkeypatch)
            for number, place in enumerate([Files(tmp_path), Maildirs(tmp_path / "mail"), account])
        )
    assert len(files) == 100
    assert len({category for category, _, _ in files}) > 3
    assert files == maildir == imap
