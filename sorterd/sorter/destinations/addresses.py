"""Turns a planned folder and name into a place in the store that is free."""

from collections import defaultdict
from typing import NamedTuple

from sorterd.config.profile import ProfileSettings
from sorterd.conventions import Conventions
from sorterd.errors import UsageError
from sorterd.journal import Journal
from sorterd.journal.records.tree import TreeRecord
from sorterd.journal.tables.folders import KnownFolder
from sorterd.journal.tables.items import Item
from sorterd.sorter.destinations.placement import Destinations
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Entry, Store
from sorterd.stores.patterns import lies_in


class Relocation(NamedTuple):
    """A relocation is a planned move of one item."""

    item: Item
    folder: KnownFolder
    target: Entry
    naming: str = ""
    """Why sorterd gives the item a new name, if it does."""


class Addresses:
    """Plans the targets of one pass's moves, and never gives one name out twice."""

    def __init__(
        self, store: Store, journal: Journal, settings: ProfileSettings, conventions: Conventions
    ) -> None:
        self._store = store
        self.folders = journal.folders.all()
        self.destinations = Destinations(self.folders.values(), settings, conventions)
        self._by_path = {folder.path: folder for folder in self.folders.values()}
        self._unreachable = TreeRecord.load(journal.facts).unreachable
        self._taken: dict[str, set[str]] = defaultdict(set)

    def path_of(self, folder: str) -> str | None:
        """Return the path below the archive of a folder that the store knows by this name."""
        return self.folders[folder].path if folder in self.folders else None

    def to_path(
        self, item: Item, path: str, name: str = "", naming: str = "", category: str | None = None
    ) -> Relocation:
        """Plan a move to an archive folder, which need not exist yet, perhaps under a new name.

        `naming` says why, if the name is sorterd's choice and not the user's.
        """
        for folder, trouble in self._unreachable.items():
            if lies_in(path, {folder}):
                raise UsageError(trouble)
        if path not in self._by_path:
            category = category or self.destinations.category_of(path)
            self._by_path[path] = KnownFolder(self._store.folder_at(path), path, category, None)
        return self.to_folder(item, self._by_path[path], name, naming)

    def to_folder(
        self, item: Item, folder: KnownFolder, name: str = "", naming: str = ""
    ) -> Relocation:
        """Plan a move to a known folder. A name that is taken there gets a number."""
        taken = self._taken[folder.name]
        target = self._store.target(entry_of(item), folder.name, taken, name)
        taken.add(target.key)
        return Relocation(item, folder, target, naming if target.key != item.key else "")
