"""Makes a journal, backs it up and brings it back. Each appears whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from sorterd.console.terminal import short_path
from sorterd.errors import SorterdError
from sorterd.journal import Journal
from sorterd.journal.database import Database, JournalDamagedError
from sorterd.journal.state import StateFolder
from sorterd.system import locks
from sorterd.system.files import replacing

_LOG_SUFFIXES = ("-wal", "-shm")
_CACHES = ("readings", "search_")
"""The tables that hold documents' text and words, which can be read again."""
_AFRESH = (
    "`sorterd init --fresh` starts again, and takes the archive as it stands for your own filing."
)


def create_journal(state: StateFolder) -> None:
    """Start an empty journal. One that is there is set aside until the next retrain."""
    state.create()
    with _new_journal(state) as journal:
        journal.renew_id()


def back_up(journal: Journal) -> None:
    """Copy the journal, less its caches, so that the copy holds no document's text."""
    if journal.state.backup.exists():  # A damaged journal must not replace a sound backup.
        _check(journal.database)
    with _new_database(journal.state.backup) as copy:
        copy.copy_tables(journal.state.journal, leave_out=_CACHES)


def seems_whole(state: StateFolder) -> bool:
    """Return whether the journal opens and passes SQLite's check, which cannot see all damage."""
    with (
        contextlib.suppress(JournalDamagedError),
        contextlib.closing(Database(state.journal)) as it,
    ):
        return it.is_sound()
    return False


def restore_journal(state: StateFolder) -> float:
    """Put the backup in the journal's place, and give the time at which it was made."""
    if not state.backup.is_file():
        raise SorterdError(f"there is no backup at {short_path(state.backup)}. {_AFRESH}")
    with contextlib.suppress(JournalDamagedError):
        Database(state.journal).close()  # One that a newer version wrote must stay as it is.
    try:
        # Opening it brings a backup of an older format up to date.
        with contextlib.closing(Database(state.backup)) as backup:
            _check(backup)
    except JournalDamagedError as error:
        raise SorterdError(
            f"the backup {short_path(state.backup)} is damaged too. {_AFRESH}"
        ) from error
    with _new_journal(state) as journal:
        journal.database.copy_tables(state.backup, leave_out=_CACHES)
        journal.database.rows("UPDATE items SET needs_extraction = 1")
        journal.mark_outdated()
    return state.backup.stat().st_mtime


def remove_replaced(state: StateFolder) -> None:
    """Remove the journal that was set aside. It may be damaged, so nothing in it can be erased."""
    for suffix in ("", *_LOG_SUFFIXES):
        Path(f"{state.replaced}{suffix}").unlink(missing_ok=True)


def _check(database: Database) -> None:
    if not database.is_sound():
        raise JournalDamagedError(database.path, "fails SQLite's own check")


@contextlib.contextmanager
def _new_journal(state: StateFolder) -> Iterator[Journal]:
    """Yield an empty journal that then replaces the profile's own, which is set aside."""
    with locks.hold(state.journal_lock), _new_database(state.journal) as database:
        yield Journal(state, database)
        remove_replaced(state)
        for suffix in ("", *_LOG_SUFFIXES):
            with contextlib.suppress(FileNotFoundError):
                os.rename(f"{state.journal}{suffix}", f"{state.replaced}{suffix}")


@contextlib.contextmanager
def _new_database(path: Path) -> Iterator[Database]:
    with replacing(path) as draft:
        for suffix in _LOG_SUFFIXES:
            Path(f"{draft}{suffix}").unlink(missing_ok=True)
        with contextlib.closing(Database(draft, create=True)) as database:
            yield database
