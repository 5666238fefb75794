"""Adds to the pass what the daemon needs: the choice of items, retries, the log and alarms."""

import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterator

from sorterd.console.terminal import short_path
from sorterd.daemon.notices import Alarms
from sorterd.daemon.sorting.backoff import Backoff, Polling
from sorterd.daemon.sorting.held import HeldItems
from sorterd.daemon.sorting.waiting import Waiting
from sorterd.journal.tables.items import Item
from sorterd.sorter.plan.planner import files_read_mail
from sorterd.sorter.results import Result
from sorterd.sorter.scan.scanner import Scan
from sorterd.sorter.sorter import BATCH, Sorter
from sorterd.system.iteration import batched

log = logging.getLogger(__name__)

_DEEP_SCAN_SECONDS = 3600
_GRACE_SECONDS = 10
"""The user has this long to mend a slip, before what is held follows the new label."""

_RESTAMP_SECONDS = 0.06
"""A folder that has just been filed into is listed by every scan, until its stamp is old enough to
trust. So one more pass follows a move this much later, and the next arrival does not pay for it.
"""

_HELD_AT_ONCE = 32
"""Held items are ranked again so few at a time that an arrival does not wait behind them."""


class Passes:
    """Runs one pass after another. `woken` returns whether something new may have come since.

    `on_moved` is called with the moves of each batch.
    """

    def __init__(
        self,
        sorter: Sorter,
        alarms: Alarms,
        woken: Callable[[], bool],
        on_moved: Callable[[list[Result]], None] = lambda _: None,
    ) -> None:
        self._on_moved = on_moved
        self._sorter = sorter
        self._alarms = alarms
        self._woken = woken
        self._name = sorter.profile.name
        self._retries = Backoff(sorter.settings.rescan_seconds)
        self._polling = Polling()
        self._failures: dict[str, Result] = {}
        self._deferred: dict[str, Result] = {}
        self._mentioned: set[tuple[str, str]] = set()
        self._deep_due = 0.0
        self._revision = sorter.journal.facts.revision()
        self._grace_ends = self._restamp_due = 0.0
        self._held = HeldItems(sorter.journal, seen=files_read_mail(sorter.settings, sorter.store))
        self._reconsider_under_new_settings()

    def run(self) -> float:
        """Make one pass, and say how many seconds the next can wait if nothing happens."""
        sorter = self._sorter
        started = time.monotonic()
        deep = started >= self._deep_due
        scan = sorter.scan(deep, postpone=True)
        if deep:
            self._deep_due = time.monotonic() + _DEEP_SCAN_SECONDS
        self._mention(scan)
        sorter.learner.catch_up()
        grace = self._grace_left()
        waiting = Waiting(sorter)
        due = self._due(scan, waiting)
        batches = self._batches(due, scan, waiting, with_held=not grace)
        for results in sorter.sort_batches(scan, batches, len(due), follow_mends=not grace):
            for result in results:
                self._note(result)
            if moved := [result for result in results if result.action == "moved"]:
                self._restamp_due = time.monotonic() + _RESTAMP_SECONDS
                self._on_moved(moved)

        for path, result in self._deferred.items():
            waiting.add(path, result.reason)
        for entry, why in scan.unready.items():
            if why.waiting:
                waiting.add(sorter.store.locate(entry), why.reason)
        waiting.record()
        sorter.extraction.rereading.step()
        self._alarms.set("moves", self._describe_failures())
        refused = scan.unready | scan.unlearned
        polled = frozenset(entry for entry, why in refused.items() if why.waiting)
        soonest = min(self._retries.next_in(), self._polling.next_in(polled))
        if self._restamp_due > started:
            soonest = min(soonest, max(0.0, self._restamp_due - time.monotonic()))
        return min(soonest, waiting.seconds_left(), grace or math.inf)

    def _reconsider_under_new_settings(self) -> None:
        """Have what is held decided again, as a new rule or a wider budget may now file it."""
        journal = self._sorter.journal
        digest = hashlib.sha256(ascii(self._sorter.settings).encode()).hexdigest()
        if journal.facts.get("settings_digest") != digest:
            with journal.lock(), journal.transaction():
                held = [item.id for item in journal.items.in_inboxes() if item.ranked_revision > 0]
                journal.items.mark_ranked(held, 0)
                journal.facts.set("settings_digest", digest)

    def _due(self, scan: Scan, waiting: Waiting) -> list[Item]:
        """Return the new arrivals that have their text, and whose wait or back-off is over."""
        sorter = self._sorter
        new = scan.ready(sorter.journal.items.never_ranked())
        paths = {sorter.location_of(item): item for item in new}
        self._retries.keep_only({*paths, *self._deferred})  # A guess may wait to be moved again.
        self._failures = {path: each for path, each in self._failures.items() if path in paths}
        self._deferred = {path: each for path, each in self._deferred.items() if path in paths}
        due = waiting.due(item for path, item in paths.items() if self._retries.is_due(path))
        return [item for item in due if not item.needs_extraction]

    def _batches(
        self, due: list[Item], scan: Scan, waiting: Waiting, with_held: bool
    ) -> Iterator[list[Item]]:
        """Yield the new arrivals, and then what was held before the model last learned."""
        sorter = self._sorter
        yield from batched(due, BATCH)
        for items in sorter.take_in(scan):
            yield [item for item in waiting.due(items) if not item.needs_extraction]
        if not with_held:
            return
        revision = sorter.learner.revision
        for batch in batched(waiting.due(self._held.to_rank(revision)), _HELD_AT_ONCE):
            if self._woken():
                return
            yield batch
        self._held.ranked(revision)

    def _grace_left(self) -> float:
        """Return for how many more seconds nothing that is held may follow the latest label."""
        revision = self._sorter.journal.facts.revision()
        if revision != self._revision:
            self._revision, self._grace_ends = revision, time.monotonic() + _GRACE_SECONDS
        return max(0.0, self._grace_ends - time.monotonic())

    def _note(self, result: Result) -> None:
        """Log a result if it is news, and have a failure tried again later."""
        before = self._failures.pop(result.path, None)
        self._deferred.pop(result.path, None)
        if result.action == "waiting":
            self._deferred[result.path] = result
        if result.action in ("failed", "waiting"):
            self._retries.fail(result.path)
        if result.action == "failed":
            self._failures[result.path] = result
        if not result.repeated and (before is None or before.reason != result.reason):
            self._log(result)

    def _log(self, result: Result) -> None:
        level = {"failed": logging.WARNING, "waiting": logging.DEBUG}.get(result.action)
        line = result.describe(label_only=self._sorter.settings.label_only)
        log.log(level or logging.INFO, "%s: %s", self._name, line)

    def _mention(self, scan: Scan) -> None:
        """Say once what cannot be read, and keep the alarm for inboxes that are away."""
        away = " ".join(map(str, scan.unreachable.values()))
        self._alarms.set("inbox", away or None)
        lasting = {
            (self._sorter.store.locate(entry), why.reason)
            for entry, why in (scan.unready | scan.unlearned).items()
            if not why.waiting
        }
        for path, reason in sorted(lasting - self._mentioned):
            log.warning("%s: left %s: %s", self._name, short_path(path), reason)
        self._mentioned = lasting

    def _describe_failures(self) -> str | None:
        """Return the same words while the same cause lasts, so that the user is told once."""
        if not self._failures:
            return None
        reason = next(iter(self._failures.values())).reason
        return f"something that should be filed is still in its inbox: {reason}"
