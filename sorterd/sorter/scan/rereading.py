"""Reads files again after their format's reader has improved."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sorterd.documents import Reading, Trouble
from sorterd.extract.settings import ReadSettings
from sorterd.extract.versions import VERSION, is_outdated
from sorterd.journal import Journal
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Content, Store

if TYPE_CHECKING:
    from sorterd.extract.reader import Reader

_FACT = "reader_version"
_LACKING_OCR = "rereading_lacks_ocr"
"""The signature of the OCR programs that could not read the files which are still outdated."""
_BATCH_FILES = 32
_BATCH_BYTES = 32 * 2**20
_NICENESS = 5


class Rereading:
    """Replaces the archive's outdated readings, a batch at a time, in workers of low priority.

    The old text serves until the new is ready. `wake` is called, from another thread, when a batch
    is ready for `step`.
    """

    def __init__(
        self,
        store: Store,
        journal: Journal,
        settings: ReadSettings,
        heartbeat: Callable[[], None],
        wake: Callable[[], None],
    ) -> None:
        self._store = store
        self._journal = journal
        self._settings = settings
        self._heartbeat = heartbeat
        self._wake = wake
        self._batch: dict[bytes, Future[Reading]] = {}
        self._has_skipped = self._lacks_ocr = self._is_finished = False

    def renew_inboxes(self) -> None:
        """Have the inboxes' outdated items extracted anew, since they are about to be judged."""
        journal = self._journal
        if journal.facts.get(_FACT) == VERSION:
            return
        digests = {item.digest for item in journal.items.in_inboxes()}
        if outdated := journal.readings.matching(is_outdated, digests):
            with journal.lock(), journal.transaction():
                journal.readings.discard(outdated)
        elif journal.readings.is_empty():  # This version will make them all.
            journal.facts.set(_FACT, VERSION)

    def step(self) -> bool:
        """Store the batch if it is ready, and start the next. Return whether work remains."""
        if not self._is_finished and all(job.done() for job in self._batch.values()):
            self._store_finished()
            while self._outdated and not self._batch:
                self._start_batch()
            if not self._batch:
                self._finish()
        return bool(self._batch)

    def run(self, seconds: float = float("inf")) -> None:
        """Work until all is done, or until the time is up and at least one file has been read."""
        deadline = time.monotonic() + seconds
        while self.step():
            self._heartbeat()
            if wait(self._batch.values(), 1).done and time.monotonic() > deadline:
                self._store_finished()
                self.close()
                return

    def close(self) -> None:
        """End the workers. What they have not finished stays outdated."""
        if "_reader" in self.__dict__:
            self._reader.close()
        while self._batch:
            digest, _ = self._batch.popitem()
            self._outdated.append(digest)

    @cached_property
    def _reader(self) -> "Reader":
        from sorterd.extract.reader import Reader

        return Reader(self._settings, self._journal.readings.sample_texts, _NICENESS)

    @cached_property
    def _outdated(self) -> list[bytes]:
        """Return the digests still to read. Mail on a server is not worth a second download."""
        facts = self._journal.facts
        if facts.get(_FACT) == VERSION or not self._store.is_local:
            return []
        if (lacking := facts.get(_LACKING_OCR)) and lacking == self._ocr_signature():
            self._lacks_ocr = True
            return []
        return self._journal.readings.matching(is_outdated)

    def _ocr_signature(self) -> str:
        return f"{VERSION} {self._reader.ocr_signature()}"

    def _finish(self) -> None:
        """Record how far the work has come, so that the next process need not look again."""
        self._is_finished = True
        self.close()
        name, value = (_LACKING_OCR, self._ocr_signature()) if self._lacks_ocr else (_FACT, VERSION)
        if not self._has_skipped and self._journal.facts.get(name) != value:
            self._journal.facts.set(name, value)

    def _start_batch(self) -> None:
        size = 0
        while self._outdated and len(self._batch) < _BATCH_FILES and size < _BATCH_BYTES:
            digest = self._outdated.pop()
            for item in self._journal.items.archived_with_digests([digest])[:1]:
                (content,) = self._store.read([entry_of(item)])
                if isinstance(content, Content) and content.digest == digest:
                    size += len(content.data)
                    name = self._store.file_name(item.key)
                    self._batch[digest] = self._reader.hand_over(content.data, name)
                else:
                    self._has_skipped = True
        jobs = list(self._batch.values())
        for job in jobs:
            job.add_done_callback(lambda _: all(each.done() for each in jobs) and self._wake())

    def _store_finished(self) -> None:
        done = {digest: job.result() for digest, job in self._batch.items() if job.done()}
        if not done:
            return
        journal = self._journal
        with journal.lock(), journal.transaction():
            changed = []
            for digest, old in journal.readings.get(done).items():
                new = done[digest]
                if new.trouble is Trouble.INCOMPLETE and not old.trouble:
                    self._has_skipped = True  # The fault is the machine's, and may pass.
                    continue
                if new.trouble and (old.document.text or old.document.subject):
                    if new.trouble is Trouble.NEEDS_OCR:
                        self._lacks_ocr = True
                        continue
                    new = old
                journal.readings.update(digest, replace(new, version=VERSION))
                if (new.document.text, new.trouble) != (old.document.text, old.trouble):
                    changed.append(digest)
            if changed:
                journal.readings.mark_items(changed)
                journal.items.mark_extracted(changed, journal.facts.revise())
        for digest in done:
            del self._batch[digest]
