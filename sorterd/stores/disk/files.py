"""Reads one plain file, if it is complete."""

import contextlib
import errno
import hashlib
import os
import stat
import time
from io import FileIO

from sorterd.stores.base import Content, Refusal
from sorterd.stores.disk.inodes import inode_identity
from sorterd.stores.disk.stamps import fingerprint_of
from sorterd.stores.disk.writers import has_writer
from sorterd.stores.settings import MAX_FILE_BYTES

CHANGED = Refusal("it has just changed", waiting=True)
_NOT_PLAIN = Refusal("it is a link or a special file, and those are left where they are")
_PLAIN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class QuietPeriod:
    """An arrival must stay unchanged for this period, `settle_seconds`, before it is read."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._first_seen: dict[str, tuple[str, float]] = {}

    def objection(self, path: str, found: os.stat_result) -> Refusal | None:
        if not found.st_size:
            return Refusal("it is empty", waiting=True)
        if not self.is_over(path, found):
            return Refusal(f"it changed less than {self._seconds:g} s ago", waiting=True)
        return None

    def is_over(self, path: str, found: os.stat_result) -> bool:
        """Return whether a file has stayed unchanged for long enough."""
        if not self._seconds:
            return True
        # We go by ctime, since a copy or a download may set mtime to any time it likes.
        age = time.time() - found.st_ctime
        if age >= 0:
            return age >= self._seconds
        # The file's clock is ahead of ours, so all that we can do is watch it.
        fingerprint, since = self._first_seen.get(path, ("", 0.0))
        if fingerprint != fingerprint_of(found):
            self._first_seen[path] = fingerprint_of(found), time.monotonic()
            return False
        if time.monotonic() - since < self._seconds:
            return False
        del self._first_seen[path]
        return True


def read_file(path: str, fingerprint: str, quiet_period: QuietPeriod | None) -> Content | Refusal:
    """Return the file's content, if it is still the one that was listed and nobody writes it."""
    if not fingerprint:
        return _NOT_PLAIN
    try:
        with open_plain(path) as file:
            found = os.fstat(file.fileno())
            too_early = quiet_period.objection(path, found) if quiet_period else None
            return too_early or _objection(file, found, fingerprint) or _content(file, found)
    except OSError as error:
        return refusal_for(error, "it cannot be read")


def objection_to_moving(path: str, fingerprint: str) -> Refusal | None:
    """Return why the file must stay for now, if it has changed or is open for writing."""
    with open_plain(path) as file:
        return _objection(file, os.fstat(file.fileno()), fingerprint)


def open_plain(path: str) -> FileIO:
    """Open a file for reading, without following a link or waiting on a pipe."""
    descriptor = os.open(path, _PLAIN)
    try:
        return FileIO(descriptor)
    except OSError:  # It is a directory.
        os.close(descriptor)
        raise


def identity_of(path: str) -> str:
    """Return the file's `Content.identity`, which is empty if it cannot be opened."""
    with contextlib.suppress(OSError), open_plain(path) as file:
        return inode_identity(file.fileno(), os.fstat(file.fileno()))
    return ""


def refusal_for(error: OSError, what: str) -> Refusal:
    """Describe an error. One that shows a change since the listing means only "try again"."""
    if error.errno in (errno.ENOENT, errno.ELOOP, errno.EAGAIN, errno.EISDIR):
        return CHANGED
    return Refusal(f"{what}: {error.strerror or error}")


def _objection(file: FileIO, found: os.stat_result, fingerprint: str) -> Refusal | None:
    if fingerprint_of(found) != fingerprint or not stat.S_ISREG(found.st_mode):
        return CHANGED
    if has_writer(file.fileno()):
        return Refusal("it is open for writing", waiting=True)
    return None


def _content(file: FileIO, found: os.stat_result) -> Content | Refusal:
    if found.st_size > MAX_FILE_BYTES:
        return Refusal(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    data = file.readall()
    if fingerprint_of(os.fstat(file.fileno())) != fingerprint_of(found):
        return CHANGED
    digest = hashlib.sha256(data).digest()
    return Content(digest, data, found.st_mtime, inode_identity(file.fileno(), found))
