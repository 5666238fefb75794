"""Keeps the single values that outlive a process: counters, the last retrain, alarms."""

import json
from collections.abc import Iterable
from typing import Any

from sorterd.journal.database import Database


class Facts:
    """Keeps small values by key, as JSON."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        stored = self._database.value("SELECT value FROM facts WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def among(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return the values of those keys that have one."""
        rows = self._database.rows_among("SELECT key, value FROM facts WHERE key IN ({})", keys)
        return {key: json.loads(value) for key, value in rows}

    def set(self, key: str, value: object) -> bool:
        """Store a value, or remove it with None. Return whether that has changed it."""
        encoded = json.dumps(value)
        if self.get(key) == json.loads(encoded):
            return False
        if value is None:
            self._database.rows("DELETE FROM facts WHERE key = ?", key)
        else:
            self._database.insert("facts", ("key", "value"), [(key, encoded)], "OR REPLACE")
        return True

    def holds_mail(self) -> bool:
        """Return whether the items are messages, whose keys are not names that anyone gave."""
        return bool(self.get("holds_mail"))

    def revision(self) -> int:
        """Return a count that goes up with everything that could change a ranking."""
        return int(self.get("revision", 0))

    def revise(self) -> int:
        """Start the next revision and return it. Call this inside a transaction."""
        revision = self.revision() + 1
        self.set("revision", revision)
        return revision

    def set_alarm(self, kind: str, message: str | None) -> bool:
        """Raise or, with None, clear the alarm of one kind. Return whether that is news."""
        return self.set(f"alarm:{kind}", message)

    def alarms(self) -> dict[str, str]:
        rows = self._database.rows("SELECT key, value FROM facts WHERE key GLOB 'alarm:*'")
        return {key.removeprefix("alarm:"): json.loads(value) for key, value in rows}
