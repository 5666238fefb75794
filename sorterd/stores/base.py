"""Defines the one interface to wherever documents are kept.

A store is one archive and its inboxes. A *folder* is an inbox or a place in the archive that can
hold a category; folders that are neither (Trash, `.git`, excluded ones) are never shown. An
*entry* is one file or message in a folder. A store cannot delete, overwrite or alter an entry.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple, Protocol

import msgspec

from sorterd.errors import SorterdError


class StoreError(SorterdError):
    """The store, or a folder of it, cannot be reached: its contents are unknown, not gone."""


class MissingFolderError(StoreError):
    """The archive or an inbox is not where the config says."""


class VanishedFolderError(StoreError):
    """Some other folder was renamed or removed while the folders were being listed."""


class ThrottledError(StoreError):
    """The server has asked to be left alone for a while."""


class Folder(NamedTuple):
    """A folder is an inbox, or a place in the archive that can hold a category."""

    name: str
    """The store's own name for it."""
    path: str | None
    """Where it is below the archive, with `/`; None for an inbox."""
    stamp: str | None
    """A value that changes whenever the listing does. A folder with None is always listed."""


class LeftOut(NamedTuple):
    """This is a folder of the archive that is no category, and neither is anything below it."""

    reason: str
    """What it is instead, such as "a code project"."""
    unreachable: bool = False
    """Whether it may hold documents that the store cannot get at."""
    is_link: bool = False


class Entry(NamedTuple):
    """An entry is one file or message, as its folder's listing shows it."""

    folder: str
    key: str
    """A name that is unique in its folder, and that a change of flags does not alter."""
    name: str
    """What the store needs to reach it now, where that is more than the key."""
    fingerprint: str
    """A value from the listing that a move keeps and an edit changes. It may be empty."""
    seen: bool = False
    """Whether it is a message that the user has read or flagged."""
    flagged: bool = False

    @property
    def place(self) -> tuple[str, str]:
        """Return the folder and the key, which together say where the entry is."""
        return self.folder, self.key


class Content(msgspec.Struct, frozen=True, gc=False):
    """This is an entry's data, with what identifies it."""

    digest: bytes
    """A hash that is equal for two copies of one document in this store."""
    data: bytes
    date: float
    """When the file was modified or the message received."""
    identity: str = ""
    """A value that even an edit keeps, and that no other file ever has. It may be empty."""
    is_known: bool = False
    """Whether the data was left out because it has been read before, under this digest."""
    delivered_to_junk: bool | None = None
    """Whether a message was first put in Junk, if its headers say."""


class Refusal(NamedTuple):
    """A refusal says why one entry was not read or moved. It is where it was, and others go on."""

    reason: str
    waiting: bool = False
    """Nothing is wrong: it is still being written, or has just changed or gone. Try again."""


FOLDER_GONE = Refusal("its folder has just been renamed, removed or unmounted", waiting=True)
NOT_DOWNLOADED = Refusal("it has yet to be downloaded", waiting=True)


class Known(Protocol):
    """The journal tells a store these things, to spare it a download or to keep a digest."""

    def digests_by_identity(self, identities: Iterable[str]) -> dict[str, bytes]:
        """Return the digests of those contents whose text has been read."""

    def digests_of_whole_messages(self, date: float) -> set[bytes]:
        """Return the digests that release 0.1.0 gave to the messages received at this time."""


class Move(NamedTuple):
    """A move takes one entry, whose content has this digest, to its target."""

    source: Entry
    target: Entry
    digest: bytes


class Watch(Protocol):
    """A watch wakes the daemon when a store may have changed."""

    def check(self) -> None:
        """Start the watch again if it has died. The daemon calls this before each pass."""

    def close(self) -> None: ...


class Store(ABC):
    """A store is an archive and its inboxes. One thread uses it. It connects only when it must."""

    holds_mail: ClassVar[bool] = False
    """Its inboxes are to-do lists, and its entries have no file names that mean anything."""

    is_local: ClassVar[bool] = True
    """Its entries are on a disk, so reading them again costs no download."""

    @abstractmethod
    def folders(self) -> list[Folder]:
        """Return every inbox and archive folder. Each pass calls this, so it must be cheap."""

    def left_out(self) -> dict[str, LeftOut]:
        """Return the paths of the folders that the last call of `folders` passed over."""
        return {}

    def mount_points(self) -> set[str]:
        """Return the paths below the archive on which a filesystem is mounted."""
        return set()

    def in_use(self) -> dict[Entry, Refusal]:
        """Return the inbox entries that the latest listings showed must stay for now, and why."""
        return {}

    def file_name(self, key: str) -> str:
        """Return the name that the user knows an entry by, which is empty for a message."""
        return "" if self.holds_mail else key

    @abstractmethod
    def entries(self, folder: str) -> list[Entry]:
        """Return what a folder holds now, less what is marked as deleted."""

    @abstractmethod
    def read(self, entries: Sequence[Entry]) -> Iterator[Content | Refusal]:
        """Yield one result for each entry, in order, with little held in memory at a time."""

    def read_whole(self, entry: Entry) -> Content | Refusal:
        """Return all of one entry. `read` may give only the first part of a large message."""
        return next(self.read([entry]))

    def portions(self, entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
        """Divide a long download into parts that are worth recording, the most useful first.

        Each part is read before the next is asked for. What is in none waits for a later pass.
        """
        yield entries

    def consult(self, known: Known) -> None:  # noqa: B027 - only a download is worth sparing
        """Take note of where to ask what has been read before."""

    @abstractmethod
    def folder_at(self, path: str) -> str:
        """Return the name of the folder at this path below the archive, which need not exist yet.

        Raises `UsageError` if no category can be there.
        """

    @abstractmethod
    def target(self, entry: Entry, folder: str, taken: Container[str], original: str = "") -> Entry:
        """Return what the entry would become in a folder, under a free key that is not `taken`.

        This changes nothing. `original` is an earlier key, to go back to if the store can.
        Raises `UsageError` if the entry cannot go to that folder.
        """

    @abstractmethod
    def move(self, moves: Sequence[Move]) -> list[Entry | Refusal]:
        """Move durably, and return each entry as it now is.

        New folders are made as needed, but one that has gone since `folders` is not made again.
        After a `StoreError`, or the death of the process, the same moves go to `resolve`.
        """

    @abstractmethod
    def resolve(self, moves: Sequence[Move]) -> list[Entry | None]:
        """Finish or take back interrupted moves, so that each document exists exactly once.

        Return None for one that is still at its source. Otherwise return the entry at the
        destination or, if the user has since taken it from there, the move's `target`.
        """

    def identity_of(self, entry: Entry) -> str:
        """Return the `Content.identity` of an entry, which changes if a move has to copy it."""
        return ""

    def recover(self) -> bool:
        """Clear up what listings have shown of moves that no intent records.

        Call it with no move under way. Return whether a document has come to light, in which
        case the folders must be listed again.
        """
        return False

    @abstractmethod
    def also_file(self, entry: Entry, paths: Sequence[str]) -> list[str]:
        """Show a filed entry in further categories: as links to a file, as keywords on mail.

        Return what is new: the paths that got a link, or the keywords.
        """

    def unfile(self, entry: Entry, paths: Sequence[str]) -> list[str]:
        """Remove the links of `also_file` that now dangle, and return the paths that held one."""
        return []

    def remove_if_empty(self, path: str) -> bool:
        """Remove the folder at this path below the archive if it is empty. Return whether it went.

        Mail folders stay, since a message could be delivered between the check and the removal.
        """
        return False

    @abstractmethod
    def locate(self, entry: Entry) -> str:
        """Return the absolute path or URL that the user knows an entry by."""

    @abstractmethod
    def find(self, location: str) -> tuple[str, str] | None:
        """Return the `Entry.place` of a path or URL, or None if it is not in this store."""

    @abstractmethod
    def watch(self, wake: Callable[[], None]) -> Watch:
        """Call `wake`, from any thread, when something may have changed."""

    def close(self) -> None:  # noqa: B027 - only some stores hold a connection
        """Let go of any connection. The store may be used again afterwards."""
