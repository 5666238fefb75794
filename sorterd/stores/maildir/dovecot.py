"""Changes Dovecot's own files in a Maildir, keywords and subscriptions, under its locks."""

import contextlib
import errno
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase

from sorterd.system.files import replacing

LOCK_WAIT_SECONDS = 2
STALE_LOCK_SECONDS = 120  # when Dovecot, too, overrides a lock
_UIDLIST_LINE_BYTES = 1024


class NoLetterLeftError(OSError):
    """A folder's keywords have taken all 26 letters."""

    def __init__(self) -> None:
        super().__init__(errno.ENOSPC, "the folder already has the 26 keywords that it can hold")


class Keywords:
    """A folder's `dovecot-keywords` says what the small letters in its file names stand for."""

    def __init__(self, directory: str) -> None:
        self._path = Path(directory, "dovecot-keywords")
        lines = re.findall(r"^(\d{1,2}) +(\S+)", _read(self._path), re.MULTILINE | re.ASCII)
        self.names = {ascii_lowercase[int(n)]: name for n, name in lines if int(n) < 26}

    def letter(self, keyword: str) -> str:
        """Return a keyword's letter. A new keyword takes the first free one, until `save`."""
        for letter, name in self.names.items():
            if name.lower() == keyword.lower():
                return letter
        free = next((letter for letter in ascii_lowercase if letter not in self.names), None)
        if free is None:
            raise NoLetterLeftError
        self.names[free] = keyword
        return free

    def translate(self, letters: Iterable[str], source: "Keywords") -> list[str]:
        """Return the source's letters as this folder's. One without a name stays, if it is free."""
        letters = list(letters)
        named = {old: self.letter(source.names[old]) for old in letters if old in source.names}
        return [
            named.get(old)
            or (self.letter(f"unknown-{ascii_lowercase.index(old)}") if old in self.names else old)
            for old in letters
        ]

    def save(self) -> None:
        lines = (f"{ascii_lowercase.index(k)} {name}\n" for k, name in sorted(self.names.items()))
        _replace(self._path, "".join(lines))


@contextlib.contextmanager
def changing_keywords(directory: str) -> Iterator[Keywords]:
    with _dotlock(Path(directory, "dovecot-uidlist.lock")):
        keywords = Keywords(directory)
        before = dict(keywords.names)
        yield keywords
        if keywords.names != before:
            keywords.save()


def next_uid(directory: str) -> int:
    """Return the UID that a folder gives next. Dovecot adds lines without mending the header."""
    try:
        with open(f"{directory}/dovecot-uidlist", "rb") as file:
            header = re.findall(rb" N(\d+)", file.readline(_UIDLIST_LINE_BYTES))
            file.seek(max(0, os.fstat(file.fileno()).st_size - _UIDLIST_LINE_BYTES))
            last = re.findall(rb"\n(\d+) ", file.read())
    except OSError:
        return 1
    return max([1, *map(int, header), *(int(uid) + 1 for uid in last)])


def names_from_uid(directory: str, first: int) -> list[str]:
    """Return the file names that Dovecot gave UIDs to, from this one on. Some may have gone."""
    try:
        text = _read(Path(directory, "dovecot-uidlist"))
    except OSError:
        return []
    lines = re.findall(r"\n(\d+) (?:.* )?:(.+)", text, re.ASCII)
    return [name for uid, name in lines if int(uid) >= first]


def serves(archive: str) -> bool:
    names = ("subscriptions", "dovecot-uidlist", "dovecot-uidvalidity")
    return any(os.path.exists(f"{archive}/{name}") for name in names)


def subscribe(archive: str, folder: str, separator: str) -> None:
    """Subscribe to a new folder. Many clients show no others, so its mail would seem lost."""
    if not serves(archive):
        return
    path = Path(archive, "subscriptions")
    with _dotlock(Path(archive, "subscriptions.lock")):
        lines = _read(path).splitlines() or ["V\t2", ""]
        line = folder.replace(separator, "\t") if lines[0] == "V\t2" else folder
        if line not in lines:
            _replace(path, "\n".join([*lines, line, ""]))


def inherit_access(path: str | Path) -> None:
    """Give something new the owner and mode of its directory, or the server could not use it."""
    parent = os.stat(os.path.dirname(path))
    with contextlib.suppress(OSError):  # Only root may give a file away, and shares have no modes.
        os.chmod(path, stat.S_IMODE(parent.st_mode) & (0o7777 if os.path.isdir(path) else 0o666))
        os.chown(path, parent.st_uid if os.geteuid() == 0 else -1, parent.st_gid)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except FileNotFoundError:
        return ""


def _replace(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")
        inherit_access(draft)
        with contextlib.suppress(FileNotFoundError):
            # Dovecot reads the file again only if its time, in whole seconds, has changed.
            later = max(int(time.time()), int(path.stat().st_mtime) + 1)
            os.utime(draft, (later, later))


@contextlib.contextmanager
def _dotlock(path: Path) -> Iterator[None]:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            path.touch(0o644, exist_ok=False)
            break
        except FileExistsError:
            with contextlib.suppress(FileNotFoundError):
                if _is_stale(path):
                    path.unlink()
            if time.monotonic() > deadline:
                raise BlockingIOError(errno.EAGAIN, "Dovecot has locked the folder") from None
            time.sleep(0.01)
    try:
        # With this, Dovecot need not wait for the lock to go stale if we are killed.
        path.write_text(f"{os.getpid()}:{os.uname().nodename}")
        yield
    finally:
        path.unlink(missing_ok=True)


def _is_stale(lock: Path) -> bool:
    """Return whether a lock is old, or held by a dead process of this host, as Dovecot does."""
    process, _, host = _read(lock).strip().partition(":")
    if process.isdecimal() and len(process) < 10 and host == os.uname().nodename:
        try:
            os.kill(int(process), 0)
        except OSError as error:
            if error.errno == errno.ESRCH:
                return True
    return time.time() - lock.stat().st_mtime > STALE_LOCK_SECONDS
