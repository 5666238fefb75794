"""Keeps what was read from each file by its content, so that nothing is extracted twice."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from zlib import crc32

import msgspec
from msgspec.structs import replace

from sorterd.documents import Document, Reading, Trouble
from sorterd.journal.database import Database, JournalDamagedError
from sorterd.journal.tables.items import Item
from sorterd.system.iteration import batched

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Reading).decode
_UNUSED = "NOT EXISTS (SELECT 1 FROM items WHERE digest = readings.digest AND gone_at IS NULL)"
_NOTHING = Reading(Document())
_READ_AHEAD = 256


class Readings:
    """Reads and writes the readings, by digest."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, readings: Mapping[bytes, Reading]) -> None:
        """Store readings by digest. Those that are already known stay as they are."""
        rows = ((digest, each.trouble, _packed(each)) for digest, each in readings.items())
        self._database.insert("readings", ("digest", "trouble", "reading"), rows, "OR IGNORE")

    def get(self, digests: Iterable[bytes]) -> dict[bytes, Reading]:
        sql = "SELECT digest, reading FROM readings WHERE digest IN ({})"
        rows = self._database.rows_among(sql, digests)
        try:
            return {digest: _decode(blob) for digest, blob in rows}
        except (msgspec.DecodeError, UnicodeError) as error:
            # SQLite has no checksums, and most of the journal's pages hold these.
            raise JournalDamagedError(self._database.path, "holds damaged text") from error

    def known(self, digests: Iterable[bytes]) -> set[bytes]:
        sql = "SELECT digest FROM readings WHERE digest IN ({})"
        return {digest for (digest,) in self._database.rows_among(sql, digests)}

    def in_content_order(self, items: Sequence[Item]) -> list[Item]:
        """Shuffle items by their text, so that the same documents get one order in any store."""
        sql = "SELECT digest, reading FROM readings WHERE digest IN ({})"
        checksums: dict[bytes, int] = {}
        for digests in batched((item.digest for item in items), _READ_AHEAD):
            checksums |= {key: crc32(blob) for key, blob in self._database.rows_among(sql, digests)}
        return sorted(items, key=lambda item: (checksums.get(item.digest, 0), item.category or ""))

    def sample_texts(self) -> list[str]:
        """Return the texts of some documents, which the order of digests picks as if at random."""
        rows = self._database.rows("SELECT digest FROM readings ORDER BY digest LIMIT 60")
        return [each.document.text for each in self.get(digest for (digest,) in rows).values()]

    def is_empty(self) -> bool:
        return not self._database.value("SELECT 1 FROM readings LIMIT 1")

    def any_with(self, trouble: Trouble) -> bool:
        return bool(self._database.value("SELECT 1 FROM readings WHERE trouble = ?", trouble))

    def troubled(self) -> list[bytes]:
        sql = "SELECT digest FROM readings WHERE trouble IS NOT NULL"
        return [digest for (digest,) in self._database.rows(sql)]

    def matching(
        self, condition: Callable[[Reading], bool], among: Iterable[bytes] | None = None
    ) -> list[bytes]:
        """Return the digests of the readings that meet a condition, by default out of all."""
        if among is None:
            among = (digest for (digest,) in self._database.rows("SELECT digest FROM readings"))
        return [
            digest
            for digests in batched(among, _READ_AHEAD)
            for digest, reading in self.get(digests).items()
            if condition(reading)
        ]

    def update(self, digest: bytes, reading: Reading) -> None:
        """Replace a stored reading."""
        sql = "UPDATE readings SET trouble = ?, reading = ? WHERE digest = ?"
        self._database.rows(sql, reading.trouble, _packed(reading), digest)

    def read_again(self, trouble: Trouble) -> None:
        """Discard the readings that had this trouble."""
        rows = self._database.rows("SELECT digest FROM readings WHERE trouble = ?", trouble)
        self.discard([digest for (digest,) in rows])

    def discard(self, digests: Sequence[bytes]) -> None:
        """Drop these readings, and have their items extracted again."""
        self.mark_items(digests)
        self._database.rows_among("DELETE FROM readings WHERE digest IN ({})", digests)

    def mark_items(self, digests: Iterable[bytes]) -> None:
        """Mark the items that have these contents as needing extraction."""
        sql = "UPDATE items SET needs_extraction = 1 WHERE gone_at IS NULL AND digest IN ({})"
        self._database.rows_among(sql, digests)

    def purge(self, digests: Iterable[bytes]) -> None:
        """Remove the text of those that no item has any more."""
        self._database.rows_among(
            f"DELETE FROM readings WHERE digest IN ({{}}) AND {_UNUSED}", digests
        )

    def purge_all(self) -> None:
        self._database.rows(f"DELETE FROM readings WHERE {_UNUSED}")


def _packed(reading: Reading) -> bytes:
    """Encode a reading alike in any process. msgspec omits a default only if it is that object."""
    kind = sys.intern(reading.document.kind)
    if kind is not reading.document.kind:
        reading = replace(reading, document=replace(reading.document, kind=kind))
    return _encode(reading)


def placed(document: Document, name: str, date: float, labels: tuple[str, ...] = ()) -> Document:
    """Add to a document what only its item tells. Mail in a mailbox has no name."""
    date = date if document.date is None else document.date
    return replace(document, name=name, date=date, labels=labels)


class Documents(Mapping[int, Document]):
    """Maps item ids to documents, which load as they are asked for, and quickest in order."""

    def __init__(self, readings: Readings, items: Iterable[Item], named: bool) -> None:
        self._readings = readings
        self._items = [item for item in items if not item.needs_extraction and item.gone_at is None]
        self._positions = {item.id: position for position, item in enumerate(self._items)}
        self._named = named
        self._loaded: dict[bytes, Reading] = {}
        self._next = 0

    def __getitem__(self, item_id: int) -> Document:
        position = self._positions[item_id]
        item = self._items[position]
        if item.digest not in self._loaded:
            ahead = _READ_AHEAD if position == self._next else 1
            coming = self._items[position : position + ahead]
            self._loaded = self._readings.get(each.digest for each in coming)
        self._next = position + 1
        # It may have been deleted, and its text purged, since the items were listed.
        document = self._loaded.get(item.digest, _NOTHING).document
        labels = (item.category,) if item.category and item.state == "label" else ()
        return placed(document, item.key if self._named else "", item.date, labels)

    def __contains__(self, item_id: object) -> bool:
        return item_id in self._positions

    def __iter__(self) -> Iterator[int]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._items)
