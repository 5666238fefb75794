"""The SQLite connection: opening, migrating, transactions, and names that are not UTF-8."""

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sorterd.errors import SorterdError
from sorterd.journal.schema import APPLICATION_ID, MIGRATIONS
from sorterd.terminal import short_path

_SURROGATE = re.compile("[\ud800-\udfff]")
_VARIABLES_AT_ONCE = 500
_ROWS_AT_ONCE = 32
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

# SQLite's text must be UTF-8, so any other name goes in as a blob and is converted on the way
# out. The sqlite3 module turns an empty value into None when it converts, hence the stand-in.
_EMPTY = b"\xff"
sqlite3.register_converter(
    "NAME", lambda stored: "" if stored == _EMPTY else stored.decode("utf-8", "surrogatepass")
)


class JournalError(SorterdError):
    """The journal cannot be read or written."""


class JournalDamagedError(JournalError):
    """The journal is missing or is not whole, so guesses cannot be told from labels."""

    def __init__(self, path: Path, what: str) -> None:
        super().__init__(
            f"the journal {short_path(path)} {what}. No file has been touched. Run "
            "`sorterd restore` to go back to its last backup, or `sorterd init --fresh` to take "
            "the archive as it stands, earlier guesses included, for your own filing."
        )


class Database:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        if create:
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        elif not path.is_file() or not path.stat().st_size:
            raise JournalDamagedError(path, "is missing or empty")
        with self._explained():
            self._connection = sqlite3.connect(
                path,
                timeout=60,
                isolation_level=None,
                check_same_thread=False,
                detect_types=sqlite3.PARSE_DECLTYPES,
            )
        self._file = path.stat()
        try:
            self._prepare(create)
        except SorterdError:
            self.close()
            raise

    def check_in_place(self) -> None:
        """SQLite would go on writing to a file that has been deleted or replaced."""
        try:
            replaced = not os.path.samestat(self._file, self.path.stat())
        except FileNotFoundError:
            raise JournalDamagedError(self.path, "is missing") from None
        if replaced:
            raise JournalError(f"the journal {short_path(self.path)} was replaced while in use.")

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, _storable(values)).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def rows_among(self, sql: str, values: Iterable[object]) -> list[Any]:
        """Run a statement whose `IN ({})` takes any number of values."""
        listed = list(values)
        found = []
        for start in range(0, len(listed), _VARIABLES_AT_ONCE):
            some = listed[start : start + _VARIABLES_AT_ONCE]
            found += self.rows(sql.format(",".join("?" * len(some))), *some)
        return found

    def for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explained():
            self._connection.executemany(sql, map(_storable, rows))

    def add_rows(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement that ends with `VALUES`. Each run opens the table and all its indexes."""
        remaining = iter(rows)
        while some := list(islice(remaining, _ROWS_AT_ONCE)):
            places = f"({','.join('?' * len(some[0]))})"
            self.rows(f"{sql} {','.join([places] * len(some))}", *chain.from_iterable(some))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            self._connection.rollback()

    def copy_tables(self, source: Path, leave_out: str) -> None:
        """Fill this empty database from one moment of another."""
        self.rows("ATTACH CAST(? AS TEXT) AS source", os.fsencode(source))
        tables = self.rows(
            "SELECT name FROM main.sqlite_schema WHERE type = 'table' ORDER BY rowid"
        )
        self.rows("BEGIN")  # Not IMMEDIATE, which would lock the source for writing too.
        for (table,) in tables:
            if table not in (leave_out, "sqlite_sequence"):
                self.rows(f"INSERT INTO main.{table} SELECT * FROM source.{table}")
        self.rows("COMMIT")
        self.rows("DETACH source")

    def close(self) -> None:
        self._connection.close()

    def _prepare(self, create: bool) -> None:
        version = self.value("PRAGMA user_version")
        if not create and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise JournalDamagedError(self.path, "is not one of sorterd's")
        if version > len(MIGRATIONS):
            raise JournalError(
                f"the journal {short_path(self.path)} was written by a newer sorterd (format "
                f"{version}; this one reads up to {len(MIGRATIONS)}). Upgrade sorterd."
            )
        self.rows("PRAGMA page_size=8192")  # For a new file. Most texts then fit in one page.
        # At synchronous=NORMAL, a power cut could lose the intent of a move that was made.
        for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            self.rows(f"PRAGMA {setting}")
        self.rows("PRAGMA secure_delete=ON")  # A deleted document's text must not linger.
        self.rows("PRAGMA temp_store=MEMORY")  # Nor reach /tmp, in a statement's own journal.
        self.rows("PRAGMA journal_size_limit=8388608")
        self.rows("PRAGMA cache_size=-8192")  # KiB: enough for the indexes of a large batch.
        if version < len(MIGRATIONS):
            self._migrate()

    def _migrate(self) -> None:
        with self.transaction():
            # Asked again, since another process may have got here first.
            for migration in MIGRATIONS[self.value("PRAGMA user_version") :]:
                for statement in migration.split(";"):
                    self.rows(statement)
            self.rows(f"PRAGMA user_version={len(MIGRATIONS)}")
            self.rows(f"PRAGMA application_id={APPLICATION_ID}")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                raise JournalDamagedError(self.path, f"is damaged ({error})") from error
            if isinstance(error, sqlite3.OperationalError):
                raise JournalError(
                    f"the journal {short_path(self.path)} cannot be used: {error}."
                ) from error
            raise


def _storable(values: Sequence[object]) -> list[object]:
    return [
        value if type(value) is not str or (value and value.isascii()) else _name(value)
        for value in values
    ]


def _name(text: str) -> str | bytes:
    return text.encode("utf-8", "surrogatepass") if _SURROGATE.search(text) else text or _EMPTY
