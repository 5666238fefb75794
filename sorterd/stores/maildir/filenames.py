"""Parses a message's file name: `unique,FIELD=value:2,FLAGS`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Where a filesystem forbids the colon, programs write `;` or `!` in its place.
_NAME = re.compile(r"(.[^,:;!]*)(.*?)(?:([:;!]2,)([A-Za-z]*)(.*))?", re.DOTALL)
_SYNC_FIELDS = re.compile(r",(?:U|FMD5)=[^,:]*")


class Filename(NamedTuple):
    """Holds the parts of a message's file name."""

    unique: str
    """What stays when a client sets a flag or a sync program adds its fields."""
    fields: str
    marker: str
    flags: str
    """Capitals are the standard flags; small letters are Dovecot's keywords."""
    rest: str

    @classmethod
    def parse(cls, name: str) -> "Filename":
        found = _NAME.fullmatch(name)
        assert found, "only the empty name does not match"
        return cls._make(found.groups(""))

    def __str__(self) -> str:
        return "".join(self)

    @property
    def letters(self) -> list[str]:
        return [flag for flag in self.flags if flag.islower()]

    @property
    def written_at(self) -> int:
        """Return the time with which the name starts by convention, or 0."""
        found = re.match(r"[0-9]{9,10}(?![0-9])", self.unique)
        return int(found[0]) if found else 0

    @property
    def synced_uid(self) -> int | None:
        """Return the UID that mbsync or offlineimap gave the file."""
        found = re.search(r",U=([0-9]+)", self.fields)
        return int(found[1]) if found else None

    @property
    def is_seen(self) -> bool:
        """Return whether the user has read or flagged the message."""
        return "S" in self.flags or "F" in self.flags

    @property
    def is_flagged(self) -> bool:
        return "F" in self.flags

    def with_letters(self, letters: Iterable[str]) -> "Filename":
        flags = "".join(sorted({*filter(str.isupper, self.flags), *letters}))
        return self._replace(flags=flags, marker=self.marker or (":2," if flags else ""))

    def unsynced(self) -> "Filename":
        """Return the name without mbsync's and offlineimap's fields, which tie it to one folder.

        Kept in another folder, they make the next sync delete the message altogether.
        """
        return self._replace(fields=_SYNC_FIELDS.sub("", self.fields))
