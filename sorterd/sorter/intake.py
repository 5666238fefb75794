"""Reading entries and extracting their text, once for each content, and never under the lock."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cached_property
from typing import TYPE_CHECKING

from sorterd.documents import Reading, Trouble
from sorterd.extract.settings import ReadSettings
from sorterd.journal import Journal
from sorterd.progress import track
from sorterd.sorter.survey import entry_of
from sorterd.stores.base import Content, Entry, Refusal, Store

if TYPE_CHECKING:
    from sorterd.extract.reader import Reader

_BATCH_ENTRIES = 1024
_BATCH_BYTES = 16 * 2**20


class Intake:
    """Simple files are read at once. The others are pending until a later `collect`."""

    def __init__(
        self, store: Store, journal: Journal, settings: ReadSettings, pulse: Callable[[], None]
    ) -> None:
        self._store = store
        self._journal = journal
        self._settings = settings
        self._pulse = pulse
        self._pending: dict[bytes, Future[Reading]] = {}
        self.on_done: Callable[[], None] = lambda: None
        """Called, from another thread, when a pending reading is ready."""

    @cached_property
    def reader(self) -> "Reader":
        from sorterd.extract.reader import Reader

        return Reader(self._settings)

    @property
    def pending(self) -> Collection[bytes]:
        return self._pending.keys()

    def read(
        self, entries: Sequence[Entry], extract: bool = True
    ) -> dict[Entry, Content | Refusal]:
        """What each entry holds, less the data itself. Its text goes to the journal."""
        found: dict[Entry, Content | Refusal] = {}
        batch: dict[bytes, tuple[bytes, str]] = {}
        size = 0
        contents = track(self._store.read(entries), "Reading", len(entries)) if entries else ()
        for entry, content in zip(entries, contents, strict=True):
            if isinstance(content, Content):
                if extract:
                    batch[content.digest] = (
                        content.data,
                        "" if self._store.holds_mail else entry.key,
                    )
                    size += len(content.data)
                content = Content(content.digest, b"", content.date, content.identity)
            found[entry] = content
            if len(batch) >= _BATCH_ENTRIES or size >= _BATCH_BYTES:
                self._extract(batch)
                batch, size = {}, 0
        self._extract(batch)
        return found

    def retry_troubled(self, incomplete: bool) -> None:
        """Try scans again if OCR has changed, and what seemed incomplete if asked."""
        readings, facts = self._journal.readings, self._journal.facts
        if incomplete and readings.any_with(Trouble.INCOMPLETE):
            with self._journal.lock(), self._journal.transaction():
                readings.read_again(Trouble.INCOMPLETE)
        limits = [self._settings.read_seconds, self._settings.read_memory_mb]
        if incomplete and facts.get("read_limits") != limits:
            # The reason that a file was held for names these keys, so raising them must help.
            with self._journal.lock(), self._journal.transaction():
                readings.read_again(Trouble.UNREADABLE)
                facts.set("read_limits", limits)
        if readings.any_with(Trouble.NEEDS_OCR):
            signature = self.reader.ocr_signature()
            if signature != facts.get("ocr_signature"):
                with self._journal.lock(), self._journal.transaction():
                    readings.read_again(Trouble.NEEDS_OCR)
                    facts.set("ocr_signature", signature)

    def read_the_unread(self) -> None:
        """Take up items whose extraction was put off or interrupted."""
        self.collect()
        unread = {item.digest: item for item in self._journal.items.unread()}
        entries = [entry_of(item) for digest, item in unread.items() if digest not in self._pending]
        if entries:
            self.read(sorted(entries))
            self.collect()

    def wait_for_any(self) -> None:
        while self._pending and not wait(self._pending.values(), 1, FIRST_COMPLETED).done:
            self._pulse()
        self.collect()

    def wait_for(self, digests: Collection[bytes]) -> None:
        for digest in track([d for d in self._pending if d in digests], "Extracting"):
            while digest in self._pending:
                self.wait_for_any()

    def collect(self) -> None:
        """Store the readings that are ready, and mark their items as read."""
        self._save({})
        journal = self._journal
        waiting = {item.digest for item in journal.items.unread()}.difference(self._pending)
        if ready := journal.readings.known(waiting):
            with journal.lock(), journal.transaction():
                journal.items.mark_read(ready, journal.facts.revise())

    def close(self) -> None:
        if "reader" in self.__dict__:
            self.reader.close()
        self._pending.clear()

    def _extract(self, batch: dict[bytes, tuple[bytes, str]]) -> None:
        known = self._journal.readings.known(batch)
        ready = {}
        for digest, (data, name) in batch.items():
            if digest in known or digest in self._pending:
                continue
            self._pulse()
            reading = self.reader.submit(data, name)
            if isinstance(reading, Reading):
                ready[digest] = reading
            else:
                self._pending[digest] = reading
                reading.add_done_callback(lambda _: self.on_done())
        self._save(ready)

    def _save(self, ready: dict[bytes, Reading]) -> None:
        done = {digest: job.result() for digest, job in self._pending.items() if job.done()}
        ready |= done
        if not ready:
            return
        journal = self._journal
        first_scan = any(r.trouble == Trouble.NEEDS_OCR for r in ready.values()) and (
            not journal.readings.any_with(Trouble.NEEDS_OCR)
        )
        signature = self.reader.ocr_signature() if first_scan else None
        with journal.transaction():
            journal.readings.save(ready)
            if signature is not None:
                journal.facts.set("ocr_signature", signature)
        for digest in done:
            del self._pending[digest]
