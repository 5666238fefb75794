"""Tells mail that has just been delivered from mail that only turns up in an inbox.

Old mail turns up when the user drags it back, when a server's limited view slides, and when the
first download is spread over time. So a message is judged by when it was received. The clock is the
mailbox's own, since a sync program may bring mail hours after the server received it.

Mail can also enter Junk and be dragged back between two scans, and is then as new as any. The store
can tell that something has left Junk, and which messages it may be. All of those stay, unless
their headers or their order single out the ones that were moved.
"""

import time
from collections import Counter
from collections.abc import Iterable, Mapping

import msgspec

from sorterd.config.profile import Rule
from sorterd.journal import Journal
from sorterd.sorter.scan.survey import Survey
from sorterd.stores.base import Content, Entry
from sorterd.stores.mail.store import DELIVERY_SECONDS, Counters, MailStore

_FACT = "deliveries"
_OUT_OF_ORDER_SECONDS = 3600
"""How much older than the last delivery the next one may be."""


class _Record(msgspec.Struct):
    """This is what the journal keeps of deliveries from one scan to the next."""

    horizons: dict[str, float] = {}
    """For each inbox, the time before which a message was not delivered to it just now."""
    unfinished: list[str] = []
    """The inboxes of whose first contents some are yet to be read."""
    set_aside: list[float] = []
    """When the newer messages in Archive, Junk and Trash were received."""
    counters: Counters | None = None


class Deliveries:
    """Judges the new entries of each survey of a mailbox."""

    def __init__(self, journal: Journal, store: MailStore, rules: Iterable[Rule]) -> None:
        self._journal = journal
        self._store = store
        self._set_aside: list[float] = []
        self._counters: Counters = {}
        # Whoever has a rule for a spam filter's header gets such mail delivered to the inbox.
        self._spam_goes_to_junk = not any("spam" in (r.header or "").lower() for r in rules)

    def look_at_what_is_set_aside(self) -> None:
        """Note what Archive, Junk and Trash hold now. Call this with each survey."""
        since = min(self._load().horizons.values(), default=0)
        self._set_aside = self._store.dates_set_aside(since)
        self._counters = self._store.counters()

    def old_mail(self, survey: Survey, contents: Mapping[Entry, Content]) -> set[Entry]:
        """Return the entries of the inboxes that are no deliveries."""
        record = self._load()
        new = {e: content for e, content in contents.items() if not survey.folders[e.folder].path}
        if not new:
            return set()
        horizons = {name: self._horizon(record, name) for name in {e.folder for e in new}}
        were_set_aside = Counter(record.set_aside)
        taken_out = were_set_aside - Counter(self._set_aside)
        twins = self._journal.items.with_digests({content.digest for content in new.values()})
        seen_before = {item.digest for item in twins if item.gone_at}
        old = self._out_of_order(new, _OUT_OF_ORDER_SECONDS) | {
            entry
            for entry, content in new.items()
            if entry.folder not in survey.before
            or content.date < horizons[entry.folder]
            or content.date in taken_out
            or content.digest in seen_before
            or (content.delivered_to_junk and self._spam_goes_to_junk)
        }
        # Some clients move by copying, and remove the original much later.
        copies = [e for e, c in new.items() if c.date in were_set_aside and e not in old]
        # Held mail that is back under a new key has only been renumbered, unless it was set aside.
        held = {item.digest for item in survey.missing if item.state == "arrival"}
        old = {e for e in old | self._store.came_late(copies) if new[e].digest not in held}
        return old | self._passed_through(record, new, {item.digest for item in twins})

    def _passed_through(
        self, record: _Record, new: Mapping[Entry, Content], known: set[bytes]
    ) -> set[Entry]:
        """Return the entries that may have been in Archive, Junk or Trash since the last scan."""
        if record.counters is None or record.counters == self._counters:
            return set()
        at_most, suspects = self._store.departures(record.counters, new)
        late = self._out_of_order(new, DELIVERY_SECONDS)
        moved = {e for e in suspects if e in late or new[e].digest in known}
        moved |= {entry for entry in suspects if new[entry].delivered_to_junk}
        if len(moved) >= at_most:
            return moved
        return moved | {entry for entry in suspects if new[entry].delivered_to_junk is None}

    def record(
        self, survey: Survey, contents: Mapping[Entry, Content], unfetched: set[str]
    ) -> None:
        """Move the horizons on, except in the inboxes that still hold something `unfetched`."""
        before, now = self._load(), time.time()
        after = _Record(counters=self._counters)
        for inbox in (name for name, folder in survey.folders.items() if not folder.path):
            is_first = inbox not in survey.before or inbox in before.unfinished
            horizon = self._horizon(before, inbox) if inbox in survey.before else now
            if inbox in unfetched or inbox in survey.unreachable:
                after.unfinished += [inbox] * is_first
            elif is_first:
                horizon = self._journal.items.newest_date(until=now)
            else:
                dates = (c.date for e, c in contents.items() if e.folder == inbox and c.date <= now)
                horizon = max(horizon, max(dates, default=0) - _OUT_OF_ORDER_SECONDS)
            after.horizons[inbox] = horizon
        dates_now = Counter(self._set_aside)
        if unfetched & after.horizons.keys():  # One that was taken out may be among those.
            dates_now |= Counter(before.set_aside)
            if not any(entry.folder in after.horizons for entry in contents):
                after.counters = before.counters
        since = min(after.horizons.values(), default=0)
        after.set_aside = sorted(date for date in dates_now.elements() if date >= since)
        self._journal.facts.set(_FACT, msgspec.to_builtins(after))

    def _out_of_order(self, new: Mapping[Entry, Content], seconds: float) -> set[Entry]:
        """Return the entries that came into an inbox after mail that is so much newer."""
        placed = ((position, e) for e in new if (position := self._store.position(e)) is not None)
        newest: dict[str, float] = {}
        late, now = set(), time.time()
        for _, entry in sorted(placed):
            date, before = new[entry].date, newest.get(entry.folder, 0)
            if date < before - seconds:
                late.add(entry)
            elif date <= now:
                newest[entry.folder] = max(before, date)
        return late

    def _horizon(self, record: _Record, inbox: str) -> float:
        if inbox in record.horizons:
            return record.horizons[inbox]
        # Release 0.1.0 kept none. A sync program may have given the user's own moves later dates.
        newest = self._journal.items.newest_date(until=time.time(), with_labels=False)
        return newest - _OUT_OF_ORDER_SECONDS

    def _load(self) -> _Record:
        return msgspec.convert(self._journal.facts.get(_FACT, {}), _Record)
