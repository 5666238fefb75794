"""Turns the journal's items into the entries by which a store knows them."""

from sorterd.journal.tables.items import Item
from sorterd.stores.base import Entry


def entry_of(item: Item) -> Entry:
    """Return the entry under which the store last showed an item."""
    seen, flagged = bool(item.seen), bool(item.flagged)
    return Entry(item.folder, item.key, item.name, item.fingerprint, seen, flagged)
