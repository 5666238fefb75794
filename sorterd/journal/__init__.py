"""The journal records what is where in a profile, who put it there, and what was read from it."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Self

from sorterd.errors import UsageError
from sorterd.journal.database import Database
from sorterd.journal.queries.counts import Counts
from sorterd.journal.queries.downloads import Downloads
from sorterd.journal.queries.examples import Examples
from sorterd.journal.records.announcements import Announcements
from sorterd.journal.records.further_filings import FurtherFilings
from sorterd.journal.records.rollback_guard import RollbackGuard
from sorterd.journal.records.unconfirmed import UnconfirmedMoves
from sorterd.journal.state import StateFolder
from sorterd.journal.tables.decisions import Decisions
from sorterd.journal.tables.facts import Facts
from sorterd.journal.tables.folders import Folders
from sorterd.journal.tables.guesses import Guesses
from sorterd.journal.tables.items import Item, Items
from sorterd.journal.tables.moves import Moves
from sorterd.journal.tables.readings import Documents, Readings
from sorterd.journal.tables.search_index import SearchIndex
from sorterd.system import locks


class Journal:
    """A journal is one connection to the database, for one thread at a time.

    Anyone may read. Whoever changes items or moves files holds `lock`, and never holds it while
    extracting text or training.
    """

    def __init__(self, state: StateFolder, database: Database | None = None) -> None:
        if database is None and not state.root.is_dir():
            raise UsageError(
                f"nothing has been learned for profile {state.root.name} yet. Run `sorterd init`."
            )
        self.state = state
        self.database = database or Database(state.journal)
        self.facts = Facts(self.database)
        self.folders = Folders(self.database)
        self.items = Items(self.database)
        self.readings = Readings(self.database)
        self.decisions = Decisions(self.database)
        self.downloads = Downloads(self.database, self.facts)
        self.moves = Moves(self.database)
        self.examples = Examples(self.database)
        self.guesses = Guesses(self.database, self.facts)
        self.counts = Counts(self.database, self.facts)
        self.search = SearchIndex(self.database)
        self.unconfirmed = UnconfirmedMoves(self.facts)
        self.announcements = Announcements(self.facts)
        self.further_filings = FurtherFilings(self.facts)
        self.rollback_guard = RollbackGuard(self.facts, state.journal_lock)

    @property
    def id(self) -> str:
        """Return the random name that ties a model, and its item ids, to this journal."""
        return str(self.facts.get("id"))

    @property
    def holds_mail(self) -> bool:
        return self.facts.holds_mail()

    def lock(self) -> AbstractContextManager[None]:
        self.database.check_in_place()
        return locks.hold(self.state.journal_lock)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def version(self) -> int:
        """Return a number that changes whenever another connection commits."""
        return int(self.database.value("PRAGMA data_version"))

    def documents(self, items: Iterable[Item]) -> Documents:
        return Documents(self.readings, items, named=not self.holds_mail)

    def unreadable(self) -> list[tuple[Item, str]]:
        """Return the archived items whose text could not be read, each with the cause."""
        readings = self.readings.get(self.readings.troubled())
        items = sorted(self.items.with_digests(readings))
        return [(i, readings[i.digest].note) for i in items if i.category and not i.gone_at]

    def renew_id(self) -> None:
        self.facts.set("id", os.urandom(16).hex())

    def mark_outdated(self) -> None:
        """Record that the journal has gone back in time, so later moves are unknown to it."""
        with self.transaction():
            self.unconfirmed.add((), everything=True)
            self.renew_id()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
