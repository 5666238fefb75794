"""The way in: reads simple files at once and has worker processes read the risky ones."""

import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING

from sorterd.documents import Reading
from sorterd.extract import plain
from sorterd.extract.attempt import Effort, MoreEffortError
from sorterd.extract.formats import read_content
from sorterd.extract.settings import ReadSettings

if TYPE_CHECKING:
    from sorterd.extract.lanes import Lanes


class Reader:
    """May be used from several threads. `name` is only a hint for the format."""

    def __init__(self, settings: ReadSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._lanes: Lanes | None = None

    def warm_up(self) -> None:
        """Load now what would else be loaded by each forked process: the models of encodings."""
        plain.decode("Déjà vu, señor".encode("cp1252"))

    def submit(self, data: bytes, name: str) -> Reading | Future[Reading]:
        """The reading, or its future."""
        return self.read_if_simple(data, name) or self.hand_over(data, name)

    def read_if_simple(self, data: bytes, name: str) -> Reading | None:
        try:
            return read_content(data, name, self._settings, Effort.SIMPLE)
        except MoreEffortError:
            return None

    def hand_over(self, data: bytes, name: str) -> Future[Reading]:
        """To the workers. The future holds no exception, and only `close` cancels it.

        Blocks while much is queued for the parsers, but never behind OCR.
        """
        from sorterd.extract.lanes import Lanes

        with self._lock:
            lanes = self._lanes = self._lanes or Lanes(self._settings)
        return lanes.submit(data, name)

    def read(self, data: bytes, name: str) -> Reading:
        reading = self.submit(data, name)
        return reading.result() if isinstance(reading, Future) else reading

    def ocr_signature(self) -> str:
        """Changes whenever a reading with `Trouble.NEEDS_OCR` is worth another try."""
        from sorterd.extract import ocr

        return ocr.signature(self._settings)

    def close(self) -> None:
        """End the workers and cancel what is pending. A later `submit` starts new ones."""
        with self._lock:
            lanes, self._lanes = self._lanes, None
        if lanes is not None:
            lanes.close()
