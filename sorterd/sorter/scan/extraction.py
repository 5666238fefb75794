"""Reads entries and extracts their text, once for each content and never under the lock."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sorterd.console.progress import track
from sorterd.documents import Reading, Trouble
from sorterd.extract.settings import ReadSettings
from sorterd.journal import Journal
from sorterd.sorter.entries import entry_of
from sorterd.sorter.scan.rereading import Rereading
from sorterd.stores.base import Content, Entry, Refusal, Store, StoreError

if TYPE_CHECKING:
    from sorterd.extract.reader import Reader

_BATCH_ENTRIES = 1024
_BATCH_CHARACTERS = 16 * 2**20


class Extraction:
    """Simple formats are read at once. The others are pending until a worker process is done."""

    def __init__(
        self, store: Store, journal: Journal, settings: ReadSettings, heartbeat: Callable[[], None]
    ) -> None:
        self._store = store
        self._journal = journal
        self._settings = settings
        self._heartbeat = heartbeat
        self._pending: dict[bytes, Future[Reading]] = {}
        self.on_done: Callable[[], None] = lambda: None
        """This is called, from another thread, when a pending reading is ready."""
        self.rereading = Rereading(store, journal, settings, heartbeat, lambda: self.on_done())

    @cached_property
    def reader(self) -> "Reader":
        from sorterd.extract.reader import Reader

        return Reader(self._settings, self._journal.readings.sample_texts)

    @property
    def pending(self) -> Collection[bytes]:
        """Return the digests of the contents that workers are reading."""
        return self._pending.keys()

    def read(
        self,
        entries: Sequence[Entry],
        extract: bool = True,
        into: dict[Entry, Content | Refusal] | None = None,
    ) -> dict[Entry, Content | Refusal]:
        """Return each entry's content without its data. The text goes to the journal.

        If the store fails halfway, the contents read so far are in `into`, and their text is kept.
        """
        found = {} if into is None else into
        ready: dict[bytes, Reading] = {}
        size = 0
        contents = track(self._store.read(entries), "Reading", len(entries))
        try:
            for entry, content in zip(entries, contents, strict=True):
                self._heartbeat()
                if isinstance(content, Content):
                    if extract and (reading := self._extract(entry, content)):
                        ready[content.digest] = reading
                        size += len(reading.document.text)
                    content = replace(content, data=b"")
                found[entry] = content
                if len(found) % _BATCH_ENTRIES == 0 or size >= _BATCH_CHARACTERS:
                    self._save(ready)
                    ready, size = {}, 0
        except StoreError:
            self._save(ready)
            raise
        self._save(ready)
        return found

    def retry_failures(self, thorough: bool) -> None:
        """Have failed readings made again where the OCR or the limits have changed since.

        A thorough retry also takes up the files that seemed incomplete, and the arrivals that an
        earlier release has read.
        """
        if thorough:
            self.rereading.renew_inboxes()
        readings, facts = self._journal.readings, self._journal.facts
        if thorough and readings.any_with(Trouble.INCOMPLETE):
            with self._journal.lock(), self._journal.transaction():
                readings.read_again(Trouble.INCOMPLETE)
        limits = [self._settings.read_seconds, self._settings.read_memory_mb]
        if thorough and facts.get("read_limits") != limits:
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

    def resume(self) -> None:
        """Take up the items whose extraction was deferred or interrupted."""
        self._collect()
        items = {item.digest: item for item in self._journal.items.needing_extraction()}
        entries = [entry_of(item) for digest, item in items.items() if digest not in self._pending]
        if entries:
            self.read(sorted(entries))
            self._collect()

    def wait_for_any(self) -> None:
        """Wait until some pending reading is in the journal."""
        while self._pending and not wait(self._pending.values(), 1, FIRST_COMPLETED).done:
            self._heartbeat()
        self._collect()

    def wait_for(self, digests: Collection[bytes]) -> None:
        """Wait until none of these contents is pending."""
        for digest in track([d for d in self._pending if d in digests], "Extracting"):
            while digest in self._pending:
                self.wait_for_any()

    def close(self) -> None:
        self.rereading.close()
        if "reader" in self.__dict__:
            self.reader.close()
        self._pending.clear()

    def _extract(self, entry: Entry, content: Content) -> Reading | None:
        """Return the reading of a simple format. Hand any other to the workers, if it is new."""
        if content.is_known:
            return None
        name, digest = self._store.file_name(entry.key), content.digest
        reading = self.reader.read_if_simple(content.data, name)
        if not (reading or digest in self._pending or self._journal.readings.known([digest])):
            self._pending[digest] = self.reader.hand_over(content.data, name)
            self._pending[digest].add_done_callback(lambda _: self.on_done())
        return reading

    def _collect(self) -> None:
        """Store the readings that workers have finished, and mark their items as extracted."""
        self._save({})
        journal = self._journal
        waiting = {item.digest for item in journal.items.needing_extraction()}
        if ready := journal.readings.known(waiting.difference(self._pending)):
            with journal.lock(), journal.transaction():
                has_label = any(item.state == "label" for item in journal.items.with_digests(ready))
                journal.items.mark_extracted(ready, journal.facts.revise() if has_label else 0)

    def _save(self, ready: dict[bytes, Reading]) -> None:
        done = {digest: job.result() for digest, job in self._pending.items() if job.done()}
        ready |= done
        if not ready:
            return
        journal = self._journal
        needs_ocr = any(reading.trouble == Trouble.NEEDS_OCR for reading in ready.values())
        is_first = needs_ocr and not journal.readings.any_with(Trouble.NEEDS_OCR)
        signature = self.reader.ocr_signature() if is_first else None
        with journal.transaction():
            journal.readings.save(ready)
            if signature is not None:
                journal.facts.set("ocr_signature", signature)
        for digest in done:
            del self._pending[digest]
