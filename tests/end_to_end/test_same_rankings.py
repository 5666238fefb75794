"""One person's real mail, kept as plain files, in a Maildir and on an IMAP server."""

import re
from contextlib import closing

import pytest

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
    choices = [(line["action"], [each["category"] for each in line["ranking"]]) for line in found]
    return choices, [each["score"] for line in found for each in line["ranking"]]


def test_every_store_gives_the_same_rankings(corpora, dovecot, tmp_path, monkeypatch):
    mail = sorted((corpora / "enron/farmer-d").glob("*/*"), key=lambda f: (f.stat().st_mtime, f))
    archived, arrivals = mail[1000:1600], mail[1600:1700]
    with closing(Account(dovecot)) as account:
        files, maildir, imap = (
            rankings(place, archived, arrivals, tmp_path / f"state {number}", monkeypatch)
            for number, place in enumerate([Files(tmp_path), Maildirs(tmp_path / "mail"), account])
        )
    choices, scores = files
    assert len(choices) == 100
    assert len({ranking[0] for _, ranking in choices}) > 3
    # BLAS rounds a row by its place in the batch.
    assert [maildir, imap] == [(choices, pytest.approx(scores, abs=1e-6))] * 2
