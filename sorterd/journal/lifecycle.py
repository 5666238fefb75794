"""Making a journal, backing it up and bringing it back. Each appears whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from sorterd.errors import SorterdError
from sorterd.journal import Journal, locks
from sorterd.journal.database import Database, JournalDamagedError
from sorterd.journal.state import StateFolder
from sorterd.terminal import short_path


def create_journal(state: StateFolder) -> None:
    """Start an empty journal. One that is there is set aside, not removed."""
    state.create()
    with _replacing(state) as draft, Journal(state, Database(draft, create=True)) as journal:
        journal.renew_id()


def back_up(journal: Journal) -> None:
    """Copy a sound journal, less its cached text: that can be read again, and must be purgeable."""
    if journal.database.value("PRAGMA quick_check(1)") != "ok":
        raise JournalDamagedError(journal.state.journal, "fails SQLite's own check")
    draft = _fresh(journal.state.backup.with_suffix(".draft"))
    with contextlib.closing(Database(draft, create=True)) as copy:
        copy.copy_tables(journal.state.journal, leave_out="readings")
    _install(draft, journal.state.backup)


def restore_journal(state: StateFolder) -> float:
    """Put the backup in the journal's place, and give the time at which it was made."""
    if not state.backup.is_file():
        raise SorterdError(
            f"there is no backup at {short_path(state.backup)}. `sorterd init --fresh` starts "
            "again, and takes the archive as it stands for your own filing."
        )
    with _replacing(state) as draft, Journal(state, Database(draft, create=True)) as journal:
        Database(state.backup).close()  # Brings a backup of an older format up to date.
        journal.database.copy_tables(state.backup, leave_out="readings")
        journal.database.rows("UPDATE items SET unread = 1")
        journal.facts.set("restored", True)
        journal.renew_id()
    return state.backup.stat().st_mtime


@contextlib.contextmanager
def _replacing(state: StateFolder) -> Iterator[Path]:
    with locks.hold(state.journal_lock):
        draft = _fresh(state.journal.with_suffix(".draft"))
        yield draft
        aside = _fresh(state.journal.with_suffix(".replaced"))
        for old, new in zip(_files(state.journal), _files(aside), strict=True):
            with contextlib.suppress(FileNotFoundError):
                old.rename(new)
        _install(draft, state.journal)


def _files(database: Path) -> list[Path]:
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm")]


def _fresh(database: Path) -> Path:
    for file in _files(database):
        file.unlink(missing_ok=True)
    return database


def _install(draft: Path, database: Path) -> None:
    draft.replace(database)
    folder = os.open(database.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
