"""Selects the filed items from which the owner's dates, periods and names are learned."""

from collections.abc import Collection
from typing import NamedTuple

from sorterd.journal.database import Database


class Example(NamedTuple):
    """An example is a label, or a guess that the user has renamed."""

    folder: str
    key: str
    digest: bytes
    date: float
    is_label: bool
    has_learned_name: bool
    """Its name is one that sorterd gave it, and so is no evidence of the owner's habits."""
    moved_at: float
    """When sorterd last moved it, or 0 if it never has."""


_MOVES = "FROM moves WHERE item = items.id AND done"
_HAS_LEARNED_NAME = f"EXISTS (SELECT 1 {_MOVES} AND naming != '' AND target_key = key)"
_SELECT = f"""
SELECT folder, key, digest, date, state = 'label', {_HAS_LEARNED_NAME},
    (SELECT coalesce(max(at), 0) {_MOVES})
FROM items WHERE id IN (
    SELECT id FROM items WHERE gone_at IS NULL AND NOT needs_extraction AND {{where}} AND (
        state = 'label'
        OR state = 'guess' AND key != (SELECT target_key {_MOVES} ORDER BY id DESC LIMIT 1)
    ) ORDER BY {{order}} LIMIT {{limit:d}}
) ORDER BY {{order}}
"""
_NEWEST = "added_at DESC, date DESC, id DESC"
_MOST_FOLDERS = 400


class Examples:
    """Selects the newest examples, or an even sample of them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def newest(self, folders: Collection[str], limit: int) -> list[Example]:
        """Return the examples that came into these folders last, the newest first."""
        return self._in_folders(folders, _NEWEST, limit)

    def newest_named_by_others(self, folders: Collection[str], limit: int) -> list[Example]:
        """Return the newest examples in these folders whose names sorterd did not give."""
        return self._in_folders(folders, _NEWEST, limit, f"NOT {_HAS_LEARNED_NAME}")

    def spread(self, folders: Collection[str], limit: int) -> list[Example]:
        """Return a sample of the examples in these folders, which is the same each time."""
        return self._in_folders(folders, "digest", limit)

    def count(self, folders: Collection[str], limit: int) -> int:
        """Return how many labels in these folders have been read, and count no more than this."""
        names = sorted(folders)[-_MOST_FOLDERS:]
        sql = (
            f"SELECT count(*) FROM (SELECT 1 FROM items WHERE folder IN ({_marks(names)}) AND "
            "gone_at IS NULL AND NOT needs_extraction AND state = 'label' LIMIT ?)"
        )
        return int(self._database.value(sql, *names, limit))

    def recent_names(self, limit: int) -> list[tuple[str, str]]:
        """Return the name and the category of the items that were archived last."""
        return self._database.rows(
            "SELECT key, category FROM items WHERE category IS NOT NULL AND gone_at IS NULL "
            "ORDER BY id DESC LIMIT ?",
            limit,
        )

    def replaced_names(self, limit: int) -> list[tuple[str, str]]:
        """Return a name that each of the newest renamed items used to have, and its name now."""
        return self._database.rows(
            "SELECT former_names.name, key FROM former_names JOIN items ON id = item "
            "ORDER BY item DESC LIMIT ?",
            limit,
        )

    def of_the_archive(self, limit: int) -> list[Example]:
        """Return a sample of all the examples."""
        return self._selected(_SELECT.format(where="1", order="digest", limit=limit))

    def _in_folders(
        self, folders: Collection[str], order: str, limit: int, condition: str = "1"
    ) -> list[Example]:
        names = sorted(folders)[-_MOST_FOLDERS:]
        where = f"folder IN ({_marks(names)}) AND {condition}"
        return self._selected(_SELECT.format(where=where, order=order, limit=limit), *names)

    def _selected(self, sql: str, *values: object) -> list[Example]:
        return list(map(Example._make, self._database.rows(sql, *values)))


def _marks(values: Collection[str]) -> str:
    return ",".join("?" * len(values))
