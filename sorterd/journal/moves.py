"""Moves: each is written down as an intent before it is made."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from sorterd.journal.database import Database

Purpose = Literal["file", "undo", "correct"]
"""sorterd's own guess, the user's undo, or the user's own filing done through sorterd."""


class Spot(NamedTuple):
    folder: str
    key: str
    name: str
    fingerprint: str


class Intent(NamedTuple):
    item: int
    at: float
    purpose: Purpose
    category: str | None
    source: Spot
    target: Spot


_SELECT = (
    "SELECT item, at, purpose, moves.category, source_folder, source_key, source_name, "
    "source_fingerprint, target_folder, target_key, target_name, target_fingerprint FROM moves"
)


class Moves:
    def __init__(self, database: Database) -> None:
        self._database = database

    def intend(self, intents: Iterable[Intent]) -> None:
        self._database.add_rows(
            "INSERT INTO moves VALUES",
            ((None, *intent[:4], *intent.source, *intent.target, 0) for intent in intents),
        )

    def open(self) -> list[Intent]:
        return self._where("WHERE NOT done ORDER BY id")

    def close(self, failed: Iterable[int]) -> None:
        """Drop the open intents of these items, and mark the rest as done."""
        self._database.rows_among("DELETE FROM moves WHERE NOT done AND item IN ({})", failed)
        self._database.rows("UPDATE moves SET done = 1 WHERE NOT done")

    def filing_of(self, item: int) -> Intent | None:
        """The move by which sorterd last filed this item."""
        found = self._where(
            "WHERE item = ? AND done AND purpose = 'file' ORDER BY id DESC LIMIT 1", item
        )
        return found[0] if found else None

    def last_taken_from(self, folder: str, key: str) -> int | None:
        """The item that was last moved away from this place."""
        found = self._where(
            "WHERE done AND source_folder = ? AND source_key = ? ORDER BY id DESC LIMIT 1",
            folder,
            key,
        )
        return found[0].item if found else None

    def standing(self, limit: int = -1, since: float = 0, or_gone: bool = False) -> list[Intent]:
        """sorterd's own moves that the user has left as they were, newest first."""
        return self._where(
            "JOIN items ON items.id = item WHERE done AND purpose = 'file' AND state = 'guess' "
            "AND (gone_at IS NULL OR ?) AND at >= ? ORDER BY moves.id DESC LIMIT ?",
            or_gone,
            since,
            limit,
        )

    def latest(self, before: int, limit: int, only_guesses: bool) -> list[tuple[int, int, float]]:
        """(move, item, time) of each item's last move, newest first, from below a move's id."""
        return self._database.rows(
            "SELECT moves.id, item, at FROM moves JOIN items ON items.id = item "
            "WHERE moves.id < ? AND gone_at IS NULL AND (state = 'guess' OR NOT ?) AND moves.id = "
            "(SELECT max(id) FROM moves AS own WHERE own.item = moves.item AND own.done) "
            "ORDER BY moves.id DESC LIMIT ?",
            before,
            only_guesses,
            limit,
        )

    def remove_done(self, before: float) -> None:
        self._database.rows("DELETE FROM moves WHERE done AND at < ?", before)

    def _where(self, clauses: str, *values: object) -> list[Intent]:
        return [_intent(row) for row in self._database.rows(f"{_SELECT} {clauses}", *values)]


def _intent(row: Any) -> Intent:
    return Intent._make((*row[:4], Spot(*row[4:8]), Spot(*row[8:])))
