"""Makes every count that sorterd tells its user, so that no two commands or pages can disagree."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sorterd.journal.database import Database
from sorterd.journal.tables.facts import Facts

_WAITING = "category IS NULL AND gone_at IS NULL AND state != 'left'"
_UNJUDGED = f"{_WAITING} AND NOT EXISTS (SELECT 1 FROM decisions WHERE item = id)"
_NOT_LEFT_BY_RULE = "NOT (basis = 'rule' AND decisions.category IS NULL)"
_FIGURES_OF_MOVES = (
    "count(*), count(*) FILTER (WHERE was_right = 0), count(*) FILTER (WHERE was_right = 1)"
)


class Totals(NamedTuple):
    """These counts say how a profile stands now."""

    labels: int
    guesses: int
    folders: int
    """How many categories have a label."""
    held: int
    """How many items were judged, and wait in an inbox. What is left there for good does not."""
    unjudged: int
    """How many items in an inbox no pass has decided about yet."""
    filed: int
    corrected: int
    confirmed: int


class MoveCounts(NamedTuple):
    """Counts some of sorterd's moves, and what has become of those same moves since."""

    filed: int = 0
    corrected: int = 0
    """An undone move counts as corrected."""
    confirmed: int = 0


class Activity(NamedTuple):
    """These counts say what has happened since some time."""

    filed: int
    corrected: int
    confirmed: int
    """These three count the period's own moves, as in `MoveCounts`."""
    corrected_earlier: int
    """How many moves from before the period were corrected during it."""
    held: int
    """How many items were judged for the first time, and not moved."""


class Counts:
    """Counts items and moves."""

    def __init__(self, database: Database, facts: Facts) -> None:
        self._database = database
        self._facts = facts

    def totals(self) -> Totals:
        """Count the items as they stand, and all the moves that are on record."""
        # A message that has several labels is in each of their folders, and counts once.
        each = "DISTINCT digest" if self._facts.holds_mail() else "*"
        ((labels, guesses, folders),) = self._database.rows(
            f"SELECT count({each}) FILTER (WHERE state = 'label'), "
            f"count({each}) FILTER (WHERE state = 'guess'), "
            "count(DISTINCT category) FILTER (WHERE state = 'label') "
            # One pass over the table is quicker than a look-up for each row of an index.
            "FROM items NOT INDEXED WHERE gone_at IS NULL"
        )
        held = self._database.value(
            f"SELECT count(*) FROM items WHERE {_WAITING} AND "
            f"EXISTS (SELECT 1 FROM decisions WHERE item = id AND {_NOT_LEFT_BY_RULE})"
        )
        unjudged = self._database.value(f"SELECT count(*) FROM items WHERE {_UNJUDGED}")
        moves = self._moves("decisions WHERE moved")
        return Totals(labels, guesses, folders, held, unjudged, **moves._asdict())

    def unjudged(self) -> list[int]:
        return [item for (item,) in self._database.rows(f"SELECT id FROM items WHERE {_UNJUDGED}")]

    def model_moves(self, latest: int) -> MoveCounts:
        """Count the latest moves that the model chose. A rule's moves say nothing of the model."""
        return self._moves(
            "(SELECT was_right FROM decisions WHERE moved AND basis = 'model' "
            "ORDER BY decided_at DESC LIMIT ?)",
            latest,
        )

    def activity(self, since: float, unjudged_before: Sequence[int]) -> Activity:
        """Count what has happened since a time, at which these items had not been judged.

        What a wrong clock has dated in the future would otherwise count in every period.
        """
        span = since, time.time()
        earlier = self._moves(
            "decisions WHERE moved AND judged_at BETWEEN ?1 AND ?2 "
            "AND decided_at NOT BETWEEN ?1 AND ?2",
            *span,
        )
        held = self._database.value(
            "SELECT count(*) FROM decisions JOIN items ON id = item WHERE NOT moved "
            f"AND state != 'left' AND {_NOT_LEFT_BY_RULE} "
            "AND (added_at BETWEEN ? AND ? OR id IN (SELECT value FROM json_each(?)))",
            *span,
            str(list(unjudged_before)),
        )
        moves = self._moves("decisions WHERE moved AND decided_at BETWEEN ? AND ?", *span)
        return Activity(**moves._asdict(), corrected_earlier=earlier.corrected, held=held)

    def moves_by_category(self) -> dict[str, MoveCounts]:
        """Count the moves by where sorterd put each item, wherever it is now."""
        sql = f"SELECT category, {_FIGURES_OF_MOVES} FROM decisions WHERE moved GROUP BY category"
        return {category: MoveCounts(*counts) for category, *counts in self._database.rows(sql)}

    def _moves(self, source: str, *values: object) -> MoveCounts:
        (row,) = self._database.rows(f"SELECT {_FIGURES_OF_MOVES} FROM {source}", *values)
        return MoveCounts(*row)
