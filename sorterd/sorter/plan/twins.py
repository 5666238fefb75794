"""Finds the archived items of which arrivals are exact copies."""

from collections.abc import Iterable
from typing import NamedTuple

from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Store, StoreError


class Twin(NamedTuple):
    """A twin is an archived item with the very same content as an arrival."""

    location: str
    category: str | None


class Twins:
    """Serves one pass, and counts that pass's own moves alike whether they are made or not."""

    def __init__(self, store: Store, journal: Journal) -> None:
        self._store = store
        self._journal = journal
        self._filed: dict[bytes, Twin] = {}
        self._listings: dict[str, set[str]] = {}

    def archived(self, digests: Iterable[bytes]) -> dict[bytes, Twin]:
        """Return where each content lies in the archive, preferring the user's own filing."""
        items = self._journal.items.archived_with_digests(digests)
        return {
            item.digest: Twin(self._store.locate(entry_of(item)), item.category)
            for item in sorted(items, key=lambda item: (item.state == "label", item.id))
            if self._is_still_there(item)
        }

    def add(self, digest: bytes, twin: Twin) -> None:
        """Take note of where this pass files a content."""
        self._filed[digest] = twin

    def filed(self, digest: bytes) -> Twin | None:
        """Return where this pass files a content, if it does."""
        return self._filed.get(digest)

    def _is_still_there(self, item: Item) -> bool:
        """Return whether an item is still archived. If not, it may itself be the arrival."""
        if item.folder not in self._listings:
            try:
                entries = self._store.entries(item.folder)
            except StoreError:
                return True  # The survey reports a folder that is out of reach.
            self._listings[item.folder] = {entry.key for entry in entries}
        return item.key in self._listings[item.folder]
