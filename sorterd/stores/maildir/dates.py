"""Tells when the message in a file was received, and when the file was delivered."""

import os

from sorterd.stores.mail.delivery_headers import LONGEST_HEADERS, received_at
from sorterd.stores.mail.store import DELIVERY_SECONDS
from sorterd.stores.maildir.filenames import Filename


def received_date(path: str, mtime: float, data: bytes | None = None) -> float:
    """Return the mtime or, if that is only the time of a sync, the date that the server wrote.

    By default, mbsync and offlineimap make an old message that was moved on the server look new.
    """
    name = Filename.parse(os.path.basename(path)) if ",U=" in path else None
    if not name or not name.synced_uid or mtime < name.written_at - DELIVERY_SECONDS:
        return mtime
    if data is None:
        with open(path, "rb") as file:
            data = file.read(LONGEST_HEADERS)
    return min(mtime, received_at(data) or mtime)


def delivery_time(path: str, mtime: float) -> float:
    """Return when a file was delivered. A sync program may give it the server's date as mtime."""
    name = Filename.parse(os.path.basename(path))
    return max(mtime, name.written_at + 1) if name.synced_uid else mtime
