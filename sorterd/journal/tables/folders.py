"""Keeps the folders as they were last listed."""

from collections.abc import Iterable
from typing import NamedTuple

from sorterd.journal.database import Database


class KnownFolder(NamedTuple):
    """This is a store's `Folder`, with the category that it belongs to."""

    name: str
    path: str | None
    category: str | None
    """This is None for an inbox, as `path` is."""
    stamp: str | None


class Folders:
    """Reads and writes the known folders."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, KnownFolder]:
        rows = self._database.rows("SELECT name, path, category, stamp FROM folders")
        return {folder.name: folder for folder in map(KnownFolder._make, rows)}

    def paths(self) -> list[str]:
        """Return the path of each archive folder."""
        return [folder.path for folder in self.all().values() if folder.path]

    def categories(self) -> set[str]:
        return {folder.category for folder in self.all().values() if folder.category}

    def leaf_categories(self) -> set[str]:
        """Return the categories that have none below them. An empty parent only groups others."""
        categories = self.categories()
        return categories - {category.rpartition("/")[0] for category in categories}

    def save(self, folders: Iterable[KnownFolder]) -> None:
        self._database.insert("folders", KnownFolder._fields, folders, "OR REPLACE")

    def remove(self, names: Iterable[str]) -> None:
        self._database.rows_among("DELETE FROM folders WHERE name IN ({})", names)
