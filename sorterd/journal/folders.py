"""The folders as they were last listed."""

from collections.abc import Iterable
from typing import NamedTuple

from sorterd.journal.database import Database


class KnownFolder(NamedTuple):
    name: str
    path: str | None
    category: str | None
    """None, like `path`, for an inbox."""
    stamp: str | None


class Folders:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, KnownFolder]:
        rows = self._database.rows("SELECT name, path, category, stamp FROM folders")
        return {row[0]: KnownFolder(*row) for row in rows}

    def save(self, folders: Iterable[KnownFolder]) -> None:
        self._database.for_each("REPLACE INTO folders VALUES (?, ?, ?, ?)", folders)

    def remove(self, names: Iterable[str]) -> None:
        self._database.rows_among("DELETE FROM folders WHERE name IN ({})", names)
