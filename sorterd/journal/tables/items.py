"""Keeps each file or message that sorterd knows, where it is, and who put it there."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from operator import attrgetter, ne
from typing import Any, Literal, NamedTuple

from sorterd.journal.database import Database

State = Literal["label", "guess", "arrival", "backlog", "kept", "left"]
"""In the archive: a `label` was filed by the user, a `guess` by sorterd.

In an inbox: an `arrival` is to be filed, `backlog` is mail that was not just delivered,
a `kept` item was undone or dragged back, and a `left` one is to stay there for good.
"""


class Item(NamedTuple):
    """An item is one file or message. `Entry` and `Content` explain the fields that they share."""

    id: int = 0
    folder: str = ""
    key: str = ""
    name: str = ""
    fingerprint: str = ""
    seen: bool = False
    flagged: bool = False
    seen_at: float = 0
    """When a message was first found to be read or flagged."""
    digest: bytes = b""
    identity: str = ""
    date: float = 0
    state: State = "arrival"
    category: str | None = None
    """The category of its folder, or None in an inbox."""
    added_at: float = 0
    gone_at: float | None = None
    """A row outlives its file for a while, so that a guess that comes back is still a guess."""
    needs_extraction: bool = False
    """Its text has yet to be extracted."""
    label_revision: int = 0
    """The revision at which its label or text last changed."""
    ranked_revision: int = -1
    """The revision at which it was last ranked in an inbox; -1 for never."""

    @property
    def place(self) -> tuple[str, str]:
        """Return the folder and the key, which together say where the item is."""
        return self.folder, self.key


_SELECT = f"SELECT {', '.join(f'items.{column}' for column in Item._fields)} FROM items"
_IN_INBOX = "category IS NULL AND gone_at IS NULL"


class Items:
    """Reads and writes the items."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, items: Iterable[Item]) -> None:
        """Insert items under new ids."""
        columns = [name for name in Item._fields if name != "id"]
        self._database.insert("items", columns, map(attrgetter(*columns), items))

    def update(self, changes: Iterable[tuple[Item, Item]]) -> None:
        """Set what differs from old to new. SQLite rewrites the index of any column that is set."""
        alike: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        for old, new in changes:
            alike[tuple(compress(Item._fields, map(ne, old, new)))].append(new)
        alike.pop((), None)
        for columns, items in alike.items():
            sql = f"UPDATE items SET {' = ?, '.join(columns)} = ? WHERE id = ?"
            self._database.for_each(sql, map(attrgetter(*columns, "id"), items))

    def get(self, ids: Iterable[int]) -> dict[int, Item]:
        return {item.id: item for item in self._among("id IN ({})", ids)}

    def at(self, folder: str, key: str) -> Item | None:
        return next(
            iter(self._where("gone_at IS NULL AND folder = ? AND key = ?", folder, key)), None
        )

    def in_folder(self, folder: str) -> list[Item]:
        return self._where("gone_at IS NULL AND folder = ?", folder)

    def with_digests(self, digests: Iterable[bytes]) -> list[Item]:
        """Return the items that have any of these contents, whether present or gone."""
        return self._among("digest IN ({})", digests)

    def archived_with_digests(self, digests: Iterable[bytes]) -> list[Item]:
        return self._among("digest IN ({}) AND category IS NOT NULL AND gone_at IS NULL", digests)

    def present(self) -> list[Item]:
        return self._where("gone_at IS NULL ORDER BY id")

    def added_after(self, last_id: int) -> list[Item]:
        return self._where("id > ? ORDER BY id", last_id)

    def gone_between(self, start: float, end: float) -> list[Item]:
        return self._where("gone_at BETWEEN ? AND ?", start, end)

    def gone_with_identities(self, identities: Iterable[str], since: float) -> list[Item]:
        return self._among(f"gone_at >= {since:f} AND identity IN ({{}})", identities)

    def needing_extraction(self) -> list[Item]:
        return self._where("needs_extraction AND gone_at IS NULL")

    def in_inboxes(self) -> list[Item]:
        return sorted(self._where(_IN_INBOX))

    def never_ranked(self) -> list[Item]:
        return sorted(self._where(f"{_IN_INBOX} AND ranked_revision = -1"))

    def ranked_before(self, revision: int, seen: bool = False) -> list[Item]:
        """Return the held arrivals that were ranked before a revision, longest ago first.

        Of mail, these are the unflagged messages that have been `seen`, or that have not.
        """
        return self._where(
            f"{_IN_INBOX} AND ranked_revision BETWEEN 0 AND ? AND state = 'arrival' AND seen = ? "
            "AND NOT flagged AND NOT needs_extraction ORDER BY ranked_revision",
            revision - 1,
            seen,
        )

    def mark_ranked(self, ids: Iterable[int], revision: int) -> None:
        self._database.rows_among(
            f"UPDATE items SET ranked_revision = {revision:d} WHERE id IN ({{}})", ids
        )

    def mark_extracted(self, digests: Iterable[bytes], revision: int) -> None:
        self._database.rows_among(
            "UPDATE items SET needs_extraction = 0, "
            f"label_revision = iif(state = 'label', {revision:d}, label_revision), "
            "ranked_revision = iif(seen, ranked_revision, -1) "
            "WHERE needs_extraction AND digest IN ({})",
            digests,
        )

    def relabelled_since(self, revision: int) -> list[Item]:
        return self._where(
            "label_revision > 0 AND label_revision > ? ORDER BY label_revision, date, id", revision
        )

    def last_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM items"))

    def counts(self) -> dict[State, int]:
        sql = "SELECT state, count(*) FROM items WHERE gone_at IS NULL GROUP BY state"
        return dict(self._database.rows(sql))

    def newest_date(self, until: float, with_labels: bool = True) -> float:
        """Return the latest date of any item, leaving out those that are after `until`."""
        sql = "SELECT max(date) FROM items WHERE date <= ? AND (? OR state != 'label')"
        return float(self._database.value(sql, until, with_labels) or 0)

    def any_archived(self) -> bool:
        sql = "SELECT 1 FROM items WHERE gone_at IS NULL AND category IS NOT NULL LIMIT 1"
        return bool(self._database.value(sql))

    def count_by_folder(self) -> dict[str, int]:
        sql = "SELECT folder, count(*) FROM items WHERE gone_at IS NULL GROUP BY folder"
        return dict(self._database.rows(sql))

    def labels_by_category(self) -> dict[str, int]:
        sql = "SELECT category, count(*) FROM items WHERE gone_at IS NULL AND state = 'label'"
        return dict(self._database.rows(sql + " GROUP BY category"))

    def remove_gone(self, before: float) -> None:
        self._database.rows("DELETE FROM items WHERE gone_at < ?", before)

    def _where(self, condition: str, *values: object) -> list[Item]:
        return _items(self._database.rows(f"{_SELECT} WHERE {condition}", *values))

    def _among(self, condition: str, values: Iterable[object]) -> list[Item]:
        return _items(self._database.rows_among(f"{_SELECT} WHERE {condition}", values))


def _items(rows: list[Any]) -> list[Item]:
    return list(map(Item._make, rows))
