"""A user's view of each kind of store: what they do with a file manager or a mail client.

Folders are given by path; None is the inbox.
"""

import itertools
import os
import time
from datetime import UTC, datetime

from imapclient import DELETED, FLAGGED, SEEN

from sorterd.stores import open_store
from sorterd.stores.base import Move
from sorterd.stores.maildir.dovecot import Keywords, changing_keywords
from sorterd.stores.settings import StoreSettings

DATE = 1_600_000_000
_numbers = itertools.count(1)


def message(subject, body="Some words."):
    return (
        f"From: someone@example.org\nTo: me@example.org\nSubject: {subject}\n"
        f"Date: Sun, 13 Sep 2020 12:26:40 +0000\n\n{body}\n"
    ).encode()


def plan(store, entries, folder):
    """Moves as the sorter makes them."""
    moves, taken = [], set()
    for entry, content in zip(entries, list(store.read(entries)), strict=True):
        target = store.target(entry, folder, taken)
        taken.add(target.key)
        moves.append(Move(entry, target, content.digest))
    return moves


def inbox_of(store):
    return next(folder.name for folder in store.folders() if folder.path is None)


def paths_of(store):
    return {folder.path for folder in store.folders()} - {None}


def file_inbox(store, path):
    return store.move(plan(store, store.entries(inbox_of(store)), store.folder_at(path)))


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Place:
    def __init__(self, **settings):
        self.settings = settings
        self._stores = []

    def open(self, **changes):
        self._stores.append(open_store(StoreSettings(**self.settings | changes)))
        return self._stores[-1]

    def close(self):
        for store in self._stores:
            store.close()


class Files(Place):
    def __init__(self, root):
        self.archive, self.inbox = root / "archive", root / "inbox"
        self.archive.mkdir()
        self.inbox.mkdir()
        super().__init__(archive=str(self.archive), inboxes=(str(self.inbox),), settle_seconds=0)

    def directory(self, path):
        return self.archive / path if path else self.inbox

    def make(self, path):
        self.directory(path).mkdir(parents=True, exist_ok=True)
        return self.directory(path)

    def put(self, path, data, date=DATE):
        return _write(self.make(path) / f"{next(_numbers):06}.eml", data, date)

    def files(self, path):
        return sorted(file for file in self.directory(path).glob("*") if file.is_file())

    def contents(self, path):
        return sorted(file.read_bytes() for file in self.files(path))

    def drag(self, source, destination):
        for file in self.files(source):
            file.rename(self.make(destination) / file.name)


class Maildirs(Files):
    """Maildir++ if `dotted`, otherwise nested beside an INBOX."""

    def __init__(self, root, dotted=True):
        self.dotted = dotted
        self.archive = root
        self.inbox = root if dotted else root / "INBOX"
        self.make(None)
        Place.__init__(self, archive=str(root), inboxes=(str(self.inbox),))

    def directory(self, path):
        return super().directory(f".{path.replace('/', '.')}" if path and self.dotted else path)

    def make(self, path):
        for part in ("cur", "new", "tmp"):
            (self.directory(path) / part).mkdir(parents=True, exist_ok=True)
        return self.directory(path)

    def put(self, path, data, date=DATE, name=None):
        name = name or f"new/{int(date)}.M{next(_numbers):06}.host"
        directory = self.make(path)
        return _write(directory / "tmp" / "delivery", data, date).rename(directory / name)

    def files(self, path):
        return sorted(file for p in ("new", "cur") for file in self.directory(path).glob(f"{p}/*"))

    def names(self, path):
        return [f"{file.parent.name}/{file.name}" for file in self.files(path)]

    def drag(self, source, destination):
        for file in self.files(source):
            file.rename(self.make(destination) / file.parent.name / file.name)

    def mark(self, path, flag):
        for file in self.files(path):
            base, _, flags = file.name.partition(":2,")
            file.rename(file.parents[1] / "cur" / f"{base}:2,{''.join(sorted({*flags, flag}))}")

    def clear_flags(self, path):
        for file in self.files(path):
            file.rename(file.parents[1] / "cur" / f"{file.name.partition(':')[0]}:2,")

    def keywords(self, path):
        names = Keywords(str(self.directory(path))).names
        flags = (file.name.partition(":2,")[2] for file in self.files(path))
        return [{names[letter] for letter in each if letter.islower()} for each in flags]

    def set_keywords(self, path, keyword):
        with changing_keywords(str(self.directory(path))) as keywords:
            letter = keywords.letter(keyword)
        for file in self.files(path):
            file.rename(file.parents[1] / "cur" / f"{file.name.partition(':')[0]}:2,{letter}")

    def rename(self, old, new):
        self.directory(old).rename(self.directory(new))


class Account(Place):
    def __init__(self, server, port=None, prefix="", separator=".", user=None):
        self.server, self.user = server, user or server.new_user()
        self.client = server.client(self.user)
        self._prefix, self._separator = prefix, separator
        super().__init__(
            archive=server.url(self.user, port),
            inboxes=("INBOX",),
            password_file=str(server.password_file),
        )

    def close(self):
        super().close()
        self.client.shutdown()

    def name(self, path):
        return self._prefix + path.replace("/", self._separator) if path else "INBOX"

    def make(self, path):
        if not self.client.folder_exists(self.name(path)):
            self.client.create_folder(self.name(path))
        return self.name(path)

    def copy(self, source, destination):
        self.client.select_folder(self.name(source))
        self.client.copy(self.client.search(), self.make(destination))

    def put(self, path, data, date=DATE, flags=()):
        self.client.append(self.make(path), data, flags, datetime.fromtimestamp(date, UTC))

    def fetch(self, path, item):
        """Of every message, even one that is marked as deleted."""
        if not self.client.folder_exists(self.name(path)):
            return []
        self.client.select_folder(self.name(path), readonly=True)
        replies = self.client.fetch(self.client.search(), [item])
        return [reply[item.replace(".PEEK", "").encode()] for reply in replies.values()]

    def contents(self, path):
        return sorted(data.replace(b"\r\n", b"\n") for data in self.fetch(path, "BODY.PEEK[]"))

    def flags(self, path):
        return [set(flags) - {rb"\Recent"} for flags in self.fetch(path, "FLAGS")]

    def drag(self, source, destination):
        self.client.select_folder(self.name(source))
        uids = self.client.search()
        self.client.copy(uids, self.make(destination))
        self.client.delete_messages(uids)
        self.client.expunge()

    def mark(self, path, flag):
        self.client.select_folder(self.name(path))
        self.client.add_flags(self.client.search(), {"S": SEEN, "F": FLAGGED, "T": DELETED}[flag])

    def clear_flags(self, path):
        self.client.select_folder(self.name(path))
        self.client.set_flags(self.client.search(), [])

    def keywords(self, path):
        return [{flag.decode() for flag in each if flag[:1] != b"\\"} for each in self.flags(path)]

    def set_keywords(self, path, keyword):
        self.client.select_folder(self.name(path))
        self.client.set_flags(self.client.search(), [keyword])

    def rename(self, old, new):
        self.client.select_folder("INBOX")  # Dovecot hangs up if the open folder is renamed
        self.client.rename_folder(self.name(old), self.name(new))


def _write(file, data, date):
    file.write_bytes(data)
    os.utime(file, (date, date))
    return file
