"""Finds out which folders have changed, with as few commands as the server allows."""

import zlib
from collections import Counter
from collections.abc import Collection
from time import monotonic

from sorterd.stores.imap.client import Client, Status

POLLS_BETWEEN_SWEEPS = 10


class Poller:
    """Gives each folder a stamp, which changes when its listing does.

    A command looks at every folder. The daemon does so only now and then, in a *sweep*. In
    between it looks at the inboxes, and at the others only if an inbox has changed: so it always
    knows of the user's latest corrections before it files anything.
    """

    def __init__(self) -> None:
        self.statuses: dict[str, Status | None] = {}
        self.stamps: dict[str, str | None] = {}
        self.seconds_between_sweeps = 0.0
        self._next_sweep = 0.0
        self._own_removals: Counter[str] = Counter()
        self._touched: set[str] = set()

    def note_move(self, source: str, destination: str) -> None:
        """Take note of one of sorterd's own moves, which is no reason to look at every folder."""
        self._own_removals[source] += 1
        self._touched |= {source, destination}

    def poll(self, client: Client, inboxes: Collection[str], others: Collection[str]) -> None:
        """Bring `statuses` and `stamps` up to date."""
        is_sweep = monotonic() >= self._next_sweep
        listed = client.list_status()
        statuses = {name: listed.get(name) or client.status(name) for name in inboxes}
        is_quiet = not is_sweep and all(statuses[name] == self._expected(name) for name in inboxes)
        is_quiet = is_quiet and self.statuses.keys() == {*inboxes, *others}
        stamps = {name: _inbox_stamp(status) for name, status in statuses.items()}
        for name in others:
            earlier = self.statuses.get(name)
            is_skipped = is_quiet and name not in self._touched
            status = listed.get(name) or (earlier if is_skipped else client.status(name))
            is_unchanged = not is_sweep and status is not None and status == earlier
            statuses[name] = status
            stamps[name] = self.stamps[name] if is_unchanged else _stamp(client, name, status)
        self.statuses, self.stamps = statuses, stamps
        self._own_removals.clear()
        self._touched.clear()
        if is_sweep:
            self._next_sweep = monotonic() + self.seconds_between_sweeps

    def _expected(self, inbox: str) -> Status | None:
        earlier = self.statuses.get(inbox)
        return earlier and earlier._replace(messages=earlier.messages - self._own_removals[inbox])


def _inbox_stamp(status: Status | None) -> str | None:
    """Return None without CONDSTORE, where nothing shows that a message was read or flagged."""
    return _join(status, status.modseq) if status and status.modseq else None


def _stamp(client: Client, folder: str, status: Status | None) -> str | None:
    if status is None:
        return None
    if client.is_gmail:
        # Gmail has one modseq for the whole account, and it expunges deleted mail at once.
        return _join(status, 0)
    if status.modseq:
        return _join(status, status.modseq)
    # Some clients move by copying and marking as deleted, which STATUS alone does not show.
    if status.messages and not client.opens_as(folder, status.validity):
        return None
    deleted = client.uids("DELETED") if status.messages else []
    return _join(status, zlib.crc32(repr(deleted).encode()))


def _join(status: Status, flags: int) -> str:
    return f"{status.validity} {status.next_uid} {status.messages} {flags}"
