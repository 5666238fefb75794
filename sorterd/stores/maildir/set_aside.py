"""Tells from the times of files and directories what has been taken out of Archive, Junk or Trash.

A move keeps a file's mtime and sets its ctime, and it sets the mtime of the directory that it
leaves. A client that only sees a message sets its ctime too, by renaming it from `new` to `cur`.
"""

import contextlib
import math
import os
from collections.abc import Collection, Iterator, Mapping

from sorterd.stores.base import Entry
from sorterd.stores.mail.store import DELIVERY_SECONDS, Counters, Departures
from sorterd.stores.maildir.dates import delivery_time, received_date
from sorterd.stores.maildir.dovecot import names_from_uid, next_uid
from sorterd.stores.maildir.filenames import Filename

_PARTS = ("new", "cur")
_TICK_SECONDS = 0.01
"""The times that one system call sets differ by no more than a tick of the kernel's clock."""


def recent_dates(folder: str, since: float, unread_only: bool) -> list[float]:
    """Return when a folder's messages were received, from `since` on."""
    dates = []
    for part in (part for part in _PARTS if _changed_at(folder, part) >= since):
        for path, found in _stats(f"{folder}/{part}", unread_only):
            if found.st_mtime >= since:
                with contextlib.suppress(OSError):
                    dates.append(received_date(path, found.st_mtime))
    return dates


def counters_of(folder: str) -> list[float]:
    """Return when `new` and `cur` last changed, and Dovecot's next UID."""
    return [*(_changed_at(folder, part) for part in _PARTS), next_uid(folder)]


def came_late(path: str) -> bool:
    """Return whether a message was renamed or copied some time after its delivery."""
    try:
        found = os.stat(path)
    except OSError:
        return True
    return found.st_ctime - delivery_time(path, found.st_mtime) > DELIVERY_SECONDS


def departures(folders: Collection[str], since: Counters, paths: Mapping[Entry, str]) -> Departures:
    """Return which of the inbox messages at these paths may have come out of the folders."""
    changed = {
        folder: before
        for folder in folders
        if (before := since.get(folder, [0, 0, 1])) != counters_of(folder)
    }
    times = [_changed_at(folder, part) for folder in changed for part in _PARTS]
    suspects, certain = set[Entry](), set[Entry]()
    for entry, path in paths.items() if changed else ():
        with contextlib.suppress(OSError):
            found = os.stat(path)
            if came_late(path) and found.st_ctime <= max(times) + _TICK_SECONDS:
                (certain if _is_no_mere_renaming(path, found) else suspects).add(entry)
            elif found.st_ctime in times:
                suspects.add(entry)
    if suspects and any(_has_lost_mail(folder, before) for folder, before in changed.items()):
        return Departures(math.inf, certain | suspects)
    return Departures(math.inf, certain)


def _is_no_mere_renaming(path: str, found: os.stat_result) -> bool:
    """Return whether a late file is still in `new`, or is a copy under a name of a later time."""
    directory, name = os.path.split(path)
    is_copy = (
        Filename.parse(name).written_at - delivery_time(path, found.st_mtime) > DELIVERY_SECONDS
    )
    return is_copy or os.path.basename(directory) == "new"


def _has_lost_mail(folder: str, before: list[float]) -> bool:
    """Return whether a UID has come and gone, or no file accounts for a directory's last change."""
    new_at, cur_at, next_now = counters_of(folder)
    new_before, cur_before, next_before = before
    if next_now > next_before:
        names = (name for part in _PARTS for name in _names(f"{folder}/{part}"))
        present = {Filename.parse(name).unique for name in names}
        added = names_from_uid(folder, int(next_before))
        if sum(Filename.parse(name).unique in present for name in added) < next_now - next_before:
            return True
    in_new, in_cur = (
        max((found.st_ctime for _, found in _stats(f"{folder}/{part}")), default=0)
        for part in _PARTS
    )
    return (cur_at != cur_before and in_cur < cur_at - _TICK_SECONDS) or (
        new_at != new_before and max(in_new, in_cur) < new_at - _TICK_SECONDS
    )


def _changed_at(folder: str, part: str) -> float:
    try:
        return os.stat(f"{folder}/{part}").st_mtime
    except OSError:
        return 0


def _names(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except OSError:
        return []


def _stats(directory: str, unread_only: bool = False) -> Iterator[tuple[str, os.stat_result]]:
    for name in _names(directory):
        if not (unread_only and Filename.parse(name).is_seen):
            with contextlib.suppress(OSError):  # A client has just renamed it.
                yield f"{directory}/{name}", os.stat(f"{directory}/{name}")
