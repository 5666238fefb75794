"""Lists what a Maildir holds, from its file names alone, while clients go on renaming them."""

import os
from typing import NamedTuple

from sorterd.stores.base import Entry
from sorterd.stores.disk.renaming import HIDDEN_PREFIX
from sorterd.stores.disk.stamps import stamp_of
from sorterd.stores.maildir.filenames import Filename

Messages = dict[str, Entry | None]
"""A folder's entries by key. None stands for a message that is marked as deleted."""


class _Part(NamedTuple):
    """This is the last listing of `new` or `cur`."""

    stamp: str | None
    messages: Messages


_ATTEMPTS = 3
_PARTS = ("new", "cur")  # the way that messages travel, so that none slips past


def stamp(folder: str) -> str | None:
    stamps = [_stamp(found) for found in _stat_parts(folder)]
    return None if None in stamps else " ".join(map(str, stamps))


class Listing:
    """Keeps `new` and `cur` apart, so that a delivery does not cost a listing of `cur`."""

    def __init__(self, folder: str, hidden: set[str]) -> None:
        """The paths of any hidden files that a move has left are added to `hidden`."""
        self._folder = folder
        self._hidden = hidden
        self._parts = {part: _Part(None, {}) for part in _PARTS}
        self._messages: Messages = {}

    def messages(self) -> Messages:
        """List the folder, again if it changes meanwhile: a listing may skip a renamed file."""
        glimpsed: Messages = {}
        before = _stat_parts(self._folder)
        for _ in range(_ATTEMPTS):
            self._refresh(before)
            after = _stat_parts(self._folder)
            if _times(before) == _times(after):
                return self._messages
            glimpsed |= self._messages
            before = after
        return glimpsed

    def _refresh(self, stats: list[os.stat_result | None]) -> None:
        changed = False
        for part, found in zip(_PARTS, stats, strict=True):
            now = _stamp(found)
            if now is None or now != self._parts[part].stamp:
                self._parts[part] = _Part(now, self._list(part) if found else {})
                changed = True
        if changed:
            self._messages = dict(self._parts["cur"].messages)
            for key, entry in self._parts["new"].messages.items():
                self._add(self._messages, key, entry)

    def _list(self, part: str) -> Messages:
        with os.scandir(f"{self._folder}/{part}") as found:
            files = [f for f in found if f.is_file(follow_symlinks=False)]
        self._hidden.update(f.path for f in files if f.name.startswith(HIDDEN_PREFIX))
        names = [f.name for f in files if f.name[0] != "."]
        known = {entry.name: entry for entry in self._parts[part].messages.values() if entry}
        messages: Messages = {}
        for name in sorted(names):
            entry = known.get(f"{part}/{name}")
            if entry and entry.key == entry.fingerprint:
                self._add(messages, entry.key, entry)
            else:
                filename = Filename.parse(name)
                key = filename.unique
                entry = Entry(
                    self._folder, key, f"{part}/{name}", key, filename.is_seen, filename.is_flagged
                )
                self._add(messages, key, None if "T" in filename.flags else entry)
        return messages

    def _add(self, messages: Messages, key: str, entry: Entry | None) -> None:
        """Add an entry. If a restore left two with one key, the second goes by its whole name."""
        if messages.get(key) is None:
            messages[key] = entry
        elif entry and os.path.lexists(f"{self._folder}/{entry.name}"):
            messages[entry.name] = entry._replace(key=entry.name, fingerprint="")


def _stat_parts(folder: str) -> list[os.stat_result | None]:
    try:
        new = os.stat(f"{folder}/new")
    except FileNotFoundError:
        new = None
    return [new, os.stat(f"{folder}/cur")]


def _stamp(found: os.stat_result | None) -> str | None:
    return stamp_of(found) if found else "-"


def _times(stats: list[os.stat_result | None]) -> list[int]:
    return [found.st_mtime_ns for found in stats if found]
