"""The same documents as plain files, PDFs, a Maildir or an account on a real Dovecot."""

import contextlib
import itertools
import os

from benchmarks.speed.collection import as_pdf
from tests.dovecot import Dovecot


class Files:
    def __init__(self, place, suffix=".eml", convert=bytes):
        self._place, self._suffix, self._convert = place, suffix, convert
        self._numbers = itertools.count()
        self.init_words = [place.archive, "--inbox", place.inbox, "--set", "settle_seconds=0"]

    def directory(self, folder):
        """None is the inbox."""
        path = self._place.archive / folder if folder else self._place.inbox
        path.mkdir(exist_ok=True)
        return path

    def name(self):
        return f"{next(self._numbers):07d}{self._suffix}"

    def put(self, folder, data):
        draft = self._place.root / "draft"
        draft.write_bytes(self._convert(data))
        return draft.rename(self.directory(folder) / self.name())


class Maildir(Files):
    def __init__(self, place, root, owner=None):
        super().__init__(place, ".M1P1.benchmark")
        self._root, self._owner, self._made = root, owner, set()
        self.init_words = [root, "--inbox", root]
        self.directory(None)

    def directory(self, folder):
        path = self._root / f".{folder}" if folder else self._root
        if path not in self._made:
            self._made.add(path)
            for each in (path.parent, path, path / "cur", path / "new", path / "tmp"):
                each.mkdir(exist_ok=True)
                if self._owner:
                    os.chown(each, self._owner.pw_uid, self._owner.pw_gid)
        return path / "new"


@contextlib.contextmanager
def opened(kind, place):
    if kind == "imap":
        with Dovecot() as server:
            user = server.new_user()
            store = Maildir(place, server.maildir(user), server.owner)
            secret = f"password_file={server.password_file}"
            store.init_words = [server.url(user), "--inbox", "INBOX", "--set", secret]
            yield store
    elif kind == "maildir":
        yield Maildir(place, place.root / "Maildir")
    else:
        yield Files(place, ".pdf", as_pdf) if kind == "pdf" else Files(place)
