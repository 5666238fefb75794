"""Reading one plain file, if it is complete."""

import ctypes
import errno
import fcntl
import hashlib
import os
import stat
import time
from functools import partial

from sorterd.stores.base import Content, Refusal
from sorterd.stores.settings import MAX_FILE_BYTES
from sorterd.stores.stamps import fingerprint_of
from sorterd.stores.writers import has_writer

CHANGED = Refusal("it has just changed", waiting=True)
_NOT_PLAIN = Refusal("it is a link or a special file, and those are left where they are")
_LEAST_READ = 4096
_FS_IOC_GETVERSION = 0x80087601
_AT_EMPTY_PATH = 0x1000
_STATX_BTIME = 0x800
_statx = getattr(ctypes.CDLL(None), "statx", None)
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class Settling:
    """Tells when an arrival has been quiet for long enough."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._first_seen: dict[str, tuple[str, float]] = {}

    def objection(self, path: str, found: os.stat_result) -> Refusal | None:
        if not found.st_size:
            return Refusal("it is empty", waiting=True)
        if self._seconds and not self._is_quiet(path, found):
            return Refusal(f"it changed less than {self._seconds:g} s ago", waiting=True)
        return None

    def _is_quiet(self, path: str, found: os.stat_result) -> bool:
        # ctime, since a copy or a download may set mtime to any time it likes.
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


def read_file(path: str, fingerprint: str, settling: Settling | None) -> Content | Refusal:
    """The file's content, if it is still the one that was listed and nobody is writing it."""
    if not fingerprint:
        return _NOT_PLAIN
    try:
        descriptor = os.open(path, _READ)
        try:
            found = os.fstat(descriptor)
            objection = (settling and settling.objection(path, found)) or _objection(
                descriptor, found, fingerprint
            )
            return objection or _content(descriptor, found, fingerprint)
        finally:
            os.close(descriptor)
    except OSError as error:
        return refusal_for(error, "it cannot be read")


def objection_to_moving(path: str, fingerprint: str) -> Refusal | None:
    descriptor = os.open(path, _READ)
    try:
        return _objection(descriptor, os.fstat(descriptor), fingerprint)
    finally:
        os.close(descriptor)


def identity_of(path: str) -> str:
    try:
        descriptor = os.open(path, _READ)
    except OSError:
        return ""
    try:
        return _identity(descriptor, os.fstat(descriptor))
    finally:
        os.close(descriptor)


def refusal_for(error: OSError, what: str) -> Refusal:
    if error.errno in (errno.ENOENT, errno.ELOOP, errno.EAGAIN):
        return CHANGED
    return Refusal(f"{what}: {error.strerror or error}")


def _objection(descriptor: int, found: os.stat_result, fingerprint: str) -> Refusal | None:
    if fingerprint_of(found) != fingerprint or not stat.S_ISREG(found.st_mode):
        return CHANGED
    if has_writer(descriptor):
        return Refusal("it is open for writing", waiting=True)
    return None


def _content(descriptor: int, found: os.stat_result, fingerprint: str) -> Content | Refusal:
    if found.st_size > MAX_FILE_BYTES:
        return Refusal(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    # A file object would make three more system calls, and most files are small.
    data = b"".join(iter(partial(os.read, descriptor, max(found.st_size, _LEAST_READ)), b""))
    if fingerprint_of(os.fstat(descriptor)) != fingerprint:
        return CHANGED
    digest = hashlib.sha256(data).digest()
    return Content(digest, data, found.st_mtime, _identity(descriptor, found))


def _identity(descriptor: int, found: os.stat_result) -> str:
    """The inode with its generation or birth: a deleted file's number goes to the very next."""
    try:
        generation = fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8))[:4].hex()
    except OSError:
        generation = _birth(descriptor)
    return generation and f"{found.st_dev}:{found.st_ino}:{generation}"


def _birth(descriptor: int) -> str:
    """`stx_btime` of statx(2), if `stx_mask` says that the filesystem keeps it."""
    answer = (ctypes.c_uint32 * 64)()
    if _statx is None or _statx(descriptor, b"", _AT_EMPTY_PATH, _STATX_BTIME, answer):
        return ""
    return bytes(answer)[80:92].hex() if answer[0] & _STATX_BTIME else ""
