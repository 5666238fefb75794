"""Two pools, so that OCR never holds up the files behind it."""

import os
import tempfile
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from sorterd.documents import Reading
from sorterd.extract.attempt import Effort
from sorterd.extract.formats import read_content
from sorterd.extract.pool import Call, Pool, postponed
from sorterd.extract.settings import ReadSettings

_QUEUED_BYTES = 128 * 2**20
_OCR_NICENESS = 10


class Spool:
    """Scans that wait for OCR, in a file without a name: a backlog must not fill the memory."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None
        self._waiting = 0

    def put(self, data: bytes) -> tuple[int, int]:
        with self._lock:
            if self._file is None:
                # /tmp is often in memory.
                on_disk = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
                self._file = tempfile.TemporaryFile(dir="/var/tmp" if on_disk else None)  # noqa: SIM115
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(data)
            self._file.flush()
            self._waiting += 1
            return offset, len(data)

    def take(self, offset: int, size: int) -> bytes:
        with self._lock:
            assert self._file is not None
            data = os.pread(self._file.fileno(), size, offset)
            self._waiting -= 1
            if not self._waiting:
                self.close()
            return data

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError):  # what a full disk left in the buffer
                file.close()


class Lanes:
    """Every file is tried in the quick lane, which passes scans on to the OCR lane."""

    def __init__(self, settings: ReadSettings) -> None:
        self.settings = settings
        seconds, memory_mb = settings.read_seconds, settings.read_memory_mb
        self.quick = Pool(seconds, memory_mb)
        self.ocr = Pool(seconds * (1 + settings.ocr_pages), memory_mb, _OCR_NICENESS)
        self.spool = Spool()
        self._room = threading.Condition()
        self._queued_bytes = 0
        self._pending: set[Future[Reading]] = set()
        self._closed = False

    def submit(self, data: bytes, name: str) -> Future[Reading]:
        future: Future[Reading] = Future()
        future.add_done_callback(self._forget)
        with self._room:
            self._room.wait_for(lambda: self._queued_bytes < _QUEUED_BYTES or self._closed)
            self._queued_bytes += len(data)
            self._pending.add(future)
            self.quick.put(_Parse(self, future, name, data))
        if self._closed:
            future.cancel()
        return future

    def release(self, size: int) -> None:
        with self._room:
            self._queued_bytes -= size
            self._room.notify_all()

    def close(self) -> None:
        with self._room:
            self._closed = True
            self._room.notify_all()
        self.quick.close()
        self.ocr.close()
        self.spool.close()
        for future in self._pending.copy():
            future.cancel()

    def _forget(self, future: Future[Reading]) -> None:
        self._pending.discard(future)
        if future.cancelled():
            future.set_running_or_notify_cancel()  # or `wait` and `as_completed` never hear


@dataclass
class _Parse:
    lanes: Lanes
    future: Future[Reading]
    name: str
    data: bytes

    def call(self) -> Call:
        return read_content, (self.data, self.name, self.lanes.settings, Effort.COMPLEX)

    def finish(self, reading: Reading | None) -> None:
        if reading is None:
            try:
                place = self.lanes.spool.put(self.data)
            except OSError as error:
                reading = postponed(error)
            else:
                self.lanes.ocr.put(_Recognise(self.lanes, self.future, self.name, place))
        self.lanes.release(len(self.data))
        _deliver(self.future, reading)


@dataclass
class _Recognise:
    lanes: Lanes
    future: Future[Reading]
    name: str
    place: tuple[int, int]

    def call(self) -> Call:
        return read_content, (self.lanes.spool.take(*self.place), self.name, self.lanes.settings)

    def finish(self, reading: Reading | None) -> None:
        _deliver(self.future, reading)


def _deliver(future: Future[Reading], reading: Reading | None) -> None:
    if reading is not None:
        with suppress(InvalidStateError):  # the caller cancelled it
            future.set_result(reading)
