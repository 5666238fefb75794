"""Implements `Store` for Maildirs.

A folder's name is its directory. An entry's key is the unique part of its file name, and its
`name` is `new/FILE` or `cur/FILE`. A move's target has two such names, its own and then the
source's as it was when planned, so that an interrupted move can be resolved from the intent alone.
"""

import contextlib
import os
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from itertools import count

from sorterd.console.terminal import short_path
from sorterd.errors import UsageError
from sorterd.stores.base import (
    Content,
    Entry,
    Folder,
    MissingFolderError,
    Move,
    Refusal,
    StoreError,
    Watch,
)
from sorterd.stores.disk.files import refusal_for
from sorterd.stores.disk.moving import move_file
from sorterd.stores.disk.renaming import recover_hidden
from sorterd.stores.mail.delivery_headers import delivered_to_junk
from sorterd.stores.mail.label_only import LabelOnly
from sorterd.stores.mail.messages import GONE, TOO_LARGE, mail_digest
from sorterd.stores.mail.store import Counters, Departures, MailStore
from sorterd.stores.mail.topics import Topics, is_set_aside
from sorterd.stores.maildir import set_aside
from sorterd.stores.maildir.dates import received_date
from sorterd.stores.maildir.dovecot import Keywords, changing_keywords
from sorterd.stores.maildir.filenames import Filename
from sorterd.stores.maildir.layout import Layout, make_maildir
from sorterd.stores.maildir.listing import Listing, Messages, stamp
from sorterd.stores.maildir.transfer import carry_out, planned_paths, resolve_paths, sync
from sorterd.stores.settings import MAX_FILE_BYTES, StoreSettings


class MaildirStore(MailStore):
    """This store is a tree of Maildirs. A folder's name is the path of its directory."""

    def __init__(self, settings: StoreSettings) -> None:
        self._settings = settings
        self._listings: dict[str, Listing] = {}
        self._planned_keywords: dict[str, Keywords] = {}
        self._listed: Container[str] = ()
        self._hidden: set[str] = set()
        self._set_aside: list[str] = []
        self._dates_set_aside: dict[tuple[str, str | None], list[float]] = {}

    def folders(self) -> list[Folder]:
        self._planned_keywords.clear()
        layout = self._layout()
        topics = Topics(self._settings, layout.paths.values())
        inboxes = self._inboxes_as_walked()
        paths = dict.fromkeys(self._settings.inboxes) | {
            directory: path
            for directory, path in layout.paths.items()
            if directory not in inboxes and path in topics
        }
        self._listed = paths
        self._set_aside = [
            directory
            for directory, path in layout.paths.items()
            if directory not in paths and is_set_aside(path.split("/"))
        ]
        self._listings = {name: kept for name, kept in self._listings.items() if name in paths}
        return [Folder(name, path, _stamp_or_none(name)) for name, path in paths.items()]

    def entries(self, folder: str) -> list[Entry]:
        try:
            return list(filter(None, self._messages(folder).values()))
        except OSError as error:
            role = "inbox" if folder in self._settings.inboxes else "folder"
            raise _unlistable(role, folder, error) from error

    def read(self, entries: Sequence[Entry]) -> Iterator[Content | Refusal]:
        for entry in entries:
            try:
                yield _read(self.locate(entry))
            except FileNotFoundError:
                yield GONE
            except OSError as error:
                yield refusal_for(error, "it cannot be read")

    def folder_at(self, path: str) -> str:
        layout = self._layout()
        Topics(self._settings, layout.paths.values()).require(path)
        directory = layout.directory_at(path)
        if directory in self._inboxes_as_walked():
            raise UsageError(f"{path!r} is an inbox, so it cannot be a category.")
        return directory

    def target(self, entry: Entry, folder: str, taken: Container[str], original: str = "") -> Entry:
        source = self._current(entry).name
        part, name = source.split("/")
        filename = Filename.parse(name).unsynced()
        there = self._messages_if_any(folder)
        keys = (f"{filename.unique}_{n}" if n > 1 else filename.unique for n in count(1))
        key = next(key for key in keys if key not in there and key not in taken)
        filename = filename._replace(unique=key)
        if filename.letters:
            with contextlib.suppress(OSError):  # `move` meets the same trouble, and reports it
                keywords = self._planned_keywords.setdefault(folder, Keywords(folder))
                letters = keywords.translate(filename.letters, Keywords(entry.folder))
                filename = filename.with_letters(letters)
        return Entry(
            folder, key, f"{part}/{filename}/{source}", key, filename.is_seen, filename.is_flagged
        )

    def move(self, moves: Sequence[Move]) -> list[Entry | Refusal]:
        self._planned_keywords.clear()
        refusals = carry_out(self._settings, moves, self._listed)
        return [
            refusal or move.target._replace(name=_own_name(move.target))
            for move, refusal in zip(moves, refusals, strict=True)
        ]

    def resolve(self, moves: Sequence[Move]) -> list[Entry | None]:
        for move in moves:
            resolve_paths(*planned_paths(move))
        try:
            sources = {name: self._messages(name) for name in {m.source.folder for m in moves}}
        except OSError as error:
            raise _unlistable("folder", os.path.dirname(error.filename), error) from error
        results = [self._outcome(move, sources[move.source.folder]) for move in moves]
        sync(os.path.dirname(path) for move in moves for path in planned_paths(move))
        return results

    def recover(self) -> bool:
        hidden = list(self._hidden)
        self._hidden.clear()
        return recover_hidden(hidden)

    def _outcome(self, move: Move, source: Messages) -> Entry | None:
        """Return where a message is, going by key: a client may have renamed either file since."""
        arrived = self._messages_if_any(move.target.folder).get(move.target.key)
        if move.source.key not in source:
            return arrived or move.target._replace(name=_own_name(move.target))
        original = source[move.source.key]
        if original is None:
            return arrived
        # Both exist: take back a copy made across filesystems, but not a different message.
        if arrived and not resolve_paths(self.locate(arrived), self.locate(original)):
            return arrived
        return None

    def make_folder(self, folder: str) -> Refusal | None:
        try:
            sync(make_maildir(self._settings.archive, folder))
        except OSError as error:
            return refusal_for(error, f"{short_path(folder)} cannot be made")
        return None

    def keywords(self, folder: str) -> dict[str, list[str]]:
        names = Keywords(folder).names
        return {
            entry.key: [names[letter] for letter in _filename(entry).letters if letter in names]
            for entry in filter(None, self._messages_if_any(folder).values())
        }

    def keywords_of(self, entry: Entry) -> list[str]:
        names, letters = Keywords(entry.folder).names, _filename(self._current(entry)).letters
        return [names[letter] for letter in letters if letter in names]

    def change_keywords(
        self, entry: Entry, add: Collection[str] = (), remove: Collection[str] = ()
    ) -> Refusal | None:
        entry, unwanted = self._current(entry), {word.lower() for word in remove}
        old = _filename(entry)
        try:
            with changing_keywords(entry.folder) as keywords:
                letters = [*old.letters, *map(keywords.letter, add)]
            new = old.with_letters(
                each for each in letters if keywords.names.get(each, "").lower() not in unwanted
            )
            if new != old:
                # Dovecot reads no flags from a name in `new`.
                move_file(f"{entry.folder}/{entry.name}", f"{entry.folder}/cur/{new}")
        except FileNotFoundError:
            return GONE
        except OSError as error:
            return refusal_for(error, "its keywords cannot be changed")
        return None

    def dates_set_aside(self, since: float) -> list[float]:
        dates, unread_only = {}, self._settings.file_mail == "unread"
        for folder in self._set_aside:
            now = _stamp_or_none(folder)
            earlier = self._dates_set_aside.get((folder, now)) if now else None
            dates[folder, now] = (
                set_aside.recent_dates(folder, since, unread_only) if earlier is None else earlier
            )
        self._dates_set_aside = dates
        return [date for found in dates.values() for date in found if date >= since]

    def counters(self) -> Counters:
        return {folder: set_aside.counters_of(folder) for folder in self._set_aside}

    def departures(self, since: Counters, entries: Collection[Entry]) -> Departures:
        return set_aside.departures(self._set_aside, since, {e: self.locate(e) for e in entries})

    def came_late(self, entries: Collection[Entry]) -> set[Entry]:
        # A file that a sync program has brought shows nothing of what happened on the server.
        return {e for e in entries if self.position(e) or set_aside.came_late(self.locate(e))}

    def position(self, entry: Entry) -> int | None:
        return _filename(entry).synced_uid if ",U=" in entry.name else None

    def locate(self, entry: Entry) -> str:
        return f"{entry.folder}/{self._current(entry).name}"

    def find(self, location: str) -> tuple[str, str] | None:
        directory, name = os.path.split(os.path.abspath(location))
        maildir, part = os.path.split(os.path.realpath(directory))
        if part in ("new", "cur"):
            for folder in self.folders():
                if os.path.realpath(folder.name) == maildir:
                    whole = f"{part}/{name}"
                    is_second = whole in self._messages_if_any(folder.name)
                    return folder.name, whole if is_second else Filename.parse(name).unique
        return None

    def watch(self, wake: Callable[[], None]) -> Watch:
        from sorterd.stores.disk.watching import DirectoryWatch

        archive = self._settings.archive
        outside = [i for i in self._settings.inboxes if not f"{i}/".startswith(f"{archive}/")]
        return DirectoryWatch(dict.fromkeys([archive, *outside], True), wake)

    def _layout(self) -> Layout:
        try:
            return Layout(self._settings.archive)
        except OSError as error:
            role = "archive" if error.filename == self._settings.archive else "folder"
            raise _unlistable(role, error.filename, error) from error

    def _inboxes_as_walked(self) -> set[str]:
        """Return the inboxes as `Layout` spells them, whatever links the config reaches them by."""
        archive = self._settings.archive
        real = os.path.realpath(archive)
        return {
            f"{archive}/{os.path.relpath(os.path.realpath(inbox), real)}"
            for inbox in self._settings.inboxes
        }

    def _messages(self, folder: str) -> Messages:
        if folder not in self._listings:
            self._listings[folder] = Listing(folder, self._hidden)
        return self._listings[folder].messages()

    def _messages_if_any(self, folder: str) -> Messages:
        try:
            return self._messages(folder)
        except OSError:
            return {}

    def _current(self, entry: Entry) -> Entry:
        """Return the entry under the name that it has now, if a client has renamed it."""
        entry = entry._replace(name=_own_name(entry))
        if os.path.lexists(f"{entry.folder}/{entry.name}"):
            return entry
        return self._messages_if_any(entry.folder).get(entry.key) or entry


class LabelOnlyMaildirStore(LabelOnly, MaildirStore):
    """This store is a Maildir in which nothing leaves the inbox."""


def _filename(entry: Entry) -> Filename:
    return Filename.parse(os.path.basename(entry.name))


def _own_name(entry: Entry) -> str:
    """Return `new/FILE` or `cur/FILE`, without the source's name that a move's target carries."""
    part, name, *_ = entry.name.split("/")
    return f"{part}/{name}"


def _read(path: str) -> Content | Refusal:
    with open(path, "rb", buffering=0) as file:
        found = os.fstat(file.fileno())
        if found.st_size > MAX_FILE_BYTES:
            return TOO_LARGE
        data = file.readall()
    date = received_date(path, found.st_mtime, data)
    return Content(mail_digest(data), data, date, delivered_to_junk=delivered_to_junk(data))


def _stamp_or_none(folder: str) -> str | None:
    try:
        return stamp(folder)
    except OSError:
        return None  # so it is listed, and `entries` says what is wrong


def _unlistable(role: str, directory: str, error: OSError) -> StoreError:
    thing = f"{role} {short_path(directory)}"
    if isinstance(error, FileNotFoundError):
        missing = StoreError if role == "folder" else MissingFolderError
        return missing(f"{thing} does not exist, or is no Maildir. Is the share mounted?")
    return StoreError(f"{thing} cannot be listed: {error.strerror}.")
