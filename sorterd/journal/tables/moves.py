"""Records moves. Each is written down as an intent before it is made."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from sorterd.journal.database import Database

Purpose = Literal["file", "undo", "correct"]
"""sorterd's own guess, the user's undo, or the user's own filing done through sorterd."""


class Endpoint(NamedTuple):
    """An endpoint is where a move starts or ends."""

    folder: str
    key: str
    name: str
    fingerprint: str


class Intent(NamedTuple):
    """An intent is the record of one move, which is open until its result is known."""

    item: int
    at: float
    purpose: Purpose
    category: str | None
    source: Endpoint
    target: Endpoint
    naming: str = ""
    """Why sorterd gave the item a new name, if it did."""


class LastMove(NamedTuple):
    """This says when an item was last moved. The id orders the moves."""

    id: int
    item: int
    at: float


_COLUMNS = [
    "item",
    "at",
    "purpose",
    "category",
    "naming",
    *(f"{end}_{field}" for end in ("source", "target") for field in Endpoint._fields),
]
_SELECT = f"SELECT {', '.join(f'moves.{column}' for column in _COLUMNS)} FROM moves"
_IS_FILING = "done AND source_folder IN (SELECT name FROM folders WHERE path IS NULL)"


class Moves:
    """Reads and writes the intents, open and done."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def intend(self, intents: Iterable[Intent]) -> None:
        rows = (
            (i.item, i.at, i.purpose, i.category, i.naming, *i.source, *i.target) for i in intents
        )
        self._database.insert("moves", _COLUMNS, rows)

    def open(self) -> list[Intent]:
        """Return the intents whose results are not recorded."""
        return self._where("WHERE NOT done ORDER BY id")

    def close(self, failed: Iterable[int]) -> None:
        """Drop the open intents of these items, and mark the rest as done."""
        self._database.rows_among("DELETE FROM moves WHERE NOT done AND item IN ({})", failed)
        self._database.rows("UPDATE moves SET done = 1 WHERE NOT done")

    def filing_of(self, item: int) -> Intent | None:
        """Return the move by which sorterd, or the user through it, last filed this item."""
        found = self._where(f"WHERE item = ? AND {_IS_FILING} ORDER BY id DESC LIMIT 1", item)
        # The inbox that it came from may since have been taken out of the config.
        found = found or self._where("WHERE item = ? AND done AND purpose = 'file'", item)
        return found[0] if found else None

    def key_in_inbox(self, item: int, key: str) -> str:
        """Return the key that a filed item had in its inbox, or "" if the user has renamed it."""
        filing = self.filing_of(item)
        for move in self._where("WHERE item = ? AND done ORDER BY id DESC", item) if filing else ():
            if move.target.key != key:
                break
            key = move.source.key
            if move == filing:
                return key
        return ""

    def to_undo(self, limit: int = -1, since: float = 0) -> list[Intent]:
        """Return the filings that `undo` takes back when it is given no path, newest first.

        They are those of sorterd's guesses, and those that the user made on the review page.
        """
        # CROSS makes SQLite go back from the newest move, and not through every item.
        return self._where(
            "CROSS JOIN items ON items.id = item WHERE items.category IS NOT NULL "
            "AND gone_at IS NULL AND at >= ? "
            "AND moves.id = (SELECT max(id) FROM moves WHERE item = items.id AND "
            f"({_IS_FILING} OR done AND purpose = 'file')) "
            "AND (state = 'guess' OR purpose = 'correct') ORDER BY moves.id DESC LIMIT ?",
            since,
            limit,
        )

    def naming_of(self, item: int, key: str) -> Intent | None:
        """Return the move in which sorterd gave an item the name that it still has."""
        found = self._where(
            "WHERE item = ? AND done AND naming != '' AND target_key = ? ORDER BY id DESC",
            item,
            key,
        )
        return found[0] if found else None

    def last_taken_from(self, folder: str, key: str) -> int | None:
        """Return the item that was last moved away from this place."""
        found = self._where(
            "WHERE done AND source_folder = ? AND source_key = ? ORDER BY id DESC LIMIT 1",
            folder,
            key,
        )
        return found[0].item if found else None

    def of_guesses(self, limit: int = -1, since: float = 0) -> list[Intent]:
        """Return sorterd's own moves that the user has left as they were, newest first."""
        return self._where(
            "JOIN items ON items.id = item WHERE done AND purpose = 'file' AND state = 'guess' "
            "AND gone_at IS NULL AND at >= ? ORDER BY moves.id DESC LIMIT ?",
            since,
            limit,
        )

    def latest(self, before: int, limit: int, only_guesses: bool) -> list[LastMove]:
        """Return each item's last move below an id, newest first."""
        rows = self._database.rows(
            "SELECT moves.id, item, at FROM moves JOIN items ON items.id = item "
            "WHERE moves.id < ? AND gone_at IS NULL AND (state = 'guess' OR NOT ?) AND moves.id = "
            "(SELECT max(id) FROM moves AS own WHERE own.item = moves.item AND own.done) "
            "ORDER BY moves.id DESC LIMIT ?",
            before,
            only_guesses,
            limit,
        )
        return list(map(LastMove._make, rows))

    def remove_done(self, before: float) -> None:
        """Forget old moves, but for those that show a file's name to be sorterd's own."""
        self._database.rows("DELETE FROM moves WHERE done AND at < ? AND naming = ''", before)

    def _where(self, clauses: str, *values: object) -> list[Intent]:
        return [_intent(row) for row in self._database.rows(f"{_SELECT} {clauses}", *values)]


def _intent(row: Any) -> Intent:
    stored = dict(zip(_COLUMNS, row, strict=True))
    for end in ("source", "target"):
        stored[end] = Endpoint(*(stored.pop(f"{end}_{field}") for field in Endpoint._fields))
    return Intent(**stored)
