"""Fills the journal's cache of text from a cluster. The scan that follows finds it there."""

import functools
from collections.abc import Iterator

from joblib import Parallel, delayed

from sorterd.config.values import part_of
from sorterd.console.progress import track
from sorterd.documents import Reading, Trouble
from sorterd.extract.reader import Reader
from sorterd.extract.settings import ReadSettings
from sorterd.journal.tables.items import Item
from sorterd.sorter.entries import entry_of
from sorterd.sorter.sorter import Sorter
from sorterd.stores.base import Content

_ROUND_BYTES = 256 * 2**20
_ROUND_FILES = 10_000
_OF_THE_MACHINE = (Trouble.NEEDS_OCR, Trouble.INCOMPLETE)


def read_on_cluster(sorter: Sorter) -> None:
    """Extract text inside `joined`. Each reading is saved as it comes, so a rerun goes on."""
    sorter.locate_all()
    unextracted = {item.digest: item for item in sorter.journal.items.needing_extraction()}
    known = sorter.journal.readings.known(unextracted)
    items = [item for digest, item in unextracted.items() if digest not in known]
    for done in track(_readings(sorter, sorted(items, key=entry_of)), "Reading", len(items)):
        # What a worker lacks the means for may yet be read here.
        sorter.journal.readings.save(
            {digest: each for digest, each in done.items() if each.trouble not in _OF_THE_MACHINE}
        )


def _readings(sorter: Sorter, items: list[Item]) -> Iterator[dict[bytes, Reading]]:
    """Yield each file's reading by digest, or nothing for one that is quicker to read than send."""
    settings, store = part_of(sorter.settings, ReadSettings), sorter.store
    reader = sorter.extraction.reader
    work, size = [], 0
    for item, content in zip(items, store.read([entry_of(i) for i in items]), strict=True):
        name = store.file_name(item.key)
        if isinstance(content, Content) and not reader.read_if_simple(content.data, name):
            work.append(delayed(read_remotely)(content.digest, content.data, name, settings))
            size += len(content.data)
        else:
            yield {}
        if work and (size >= _ROUND_BYTES or len(work) >= _ROUND_FILES or item is items[-1]):
            yield from Parallel(return_as="generator_unordered", batch_size=1)(work)
            work, size = [], 0


_reader = functools.cache(Reader)


def read_remotely(
    digest: bytes, data: bytes, name: str, settings: ReadSettings
) -> dict[bytes, Reading]:
    """Read a file on a Dask worker, with the same parsers, deadline and memory cap as here."""
    return {digest: _reader(settings).read(data, name)}
