"""Labels mail in place of moving it. On a server without labels, a keyword stands for one.

An inbox message that bears the keyword of a folder is shown as an entry of that folder, and not of
the inbox. So the sorter needs no rules of its own for this mode: filing sets a keyword, changing it
is a correction, and removing it puts the message back.
"""

# mypy: disable-error-code=safe-super
# The abstract methods that this class calls are those of the store that follows it.

import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sorterd.stores.base import Content, Entry, Folder, Move, Refusal
from sorterd.stores.mail.messages import GONE
from sorterd.stores.mail.names import keyword_for
from sorterd.stores.mail.store import MailStore

_IN = "\x1f"
"""Joins a labelled message's own key and its inbox, which make the key that it is shown under."""


class _Inbox(NamedTuple):
    """This is the last listing of an inbox, with its messages' keywords."""

    stamp: str | None
    entries: list[Entry]
    keywords: dict[str, list[str]]


class LabelOnly(MailStore):
    """Makes a mail store label in place of moving. It must come first among a class's bases."""

    _shown: dict[str, list[Entry]] | None = None
    """By folder, the messages of the inboxes as they are shown."""

    @cached_property
    def _inboxes(self) -> dict[str, _Inbox]:
        return {}

    @cached_property
    def _keyword_of(self) -> dict[str, str]:
        """Return the keyword of each archive folder."""
        return {}

    def folders(self) -> list[Folder]:
        folders = super().folders()
        shown: dict[str, list[Entry]] = defaultdict(list)
        if self.folders_are_labels():
            self._shown = {}
            return folders
        keywords = {folder.name: keyword_for(folder.path) for folder in folders if folder.path}
        self._keyword_of.update(keywords)
        labels = {keyword.lower(): name for name, keyword in keywords.items()}
        for inbox in (self._list(folder) for folder in folders if folder.path is None):
            for entry in inbox.entries:
                its = {labels.get(word.lower()) for word in inbox.keywords.get(entry.key, ())}
                for name in set(filter(None, its)) or {entry.folder}:
                    shown[name].append(_shown_in(name, entry))
        self._shown = shown
        return [
            folder._replace(
                stamp=f"{folder.stamp} {zlib.crc32(ascii(shown[folder.name]).encode())}"
            )
            if folder.stamp and folder.name in shown
            else folder
            for folder in folders
        ]

    def entries(self, folder: str) -> list[Entry]:
        shown = self._view().get(folder, [])
        if folder in self._inboxes:
            return shown
        return super().entries(folder) + shown

    def read(self, entries: Sequence[Entry]) -> Iterator[Content | Refusal]:
        return super().read(list(map(_real, entries)))

    def read_whole(self, entry: Entry) -> Content | Refusal:
        return super().read_whole(_real(entry))

    def portions(self, entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
        shown_as = defaultdict(list)
        for entry in entries:
            shown_as[_real(entry)].append(entry)
        for portion in super().portions(list(shown_as)):
            yield [entry for real in portion for entry in shown_as[real]]

    def folder_at(self, path: str) -> str:
        folder = super().folder_at(path)
        self._keyword_of[folder] = keyword_for(path)
        return folder

    def target(self, entry: Entry, folder: str, taken: Container[str], original: str = "") -> Entry:
        if self._is_in_an_inbox(entry):
            real = _real(entry)
            return real if folder in self._inboxes else _shown_in(folder, real)
        return super().target(entry, folder, taken, original)

    def move(self, moves: Sequence[Move]) -> list[Entry | Refusal]:
        """Relabel what is in an inbox. Only the user asks for other moves, and they are made."""
        others = [move for move in moves if not self._is_in_an_inbox(move.source)]
        results = dict(zip(others, super().move(others), strict=True))
        refusals = {move: self._relabel(move) for move in moves if move not in results}
        now = self._now_shown() if refusals else {}
        return [results.get(m) or refusals[m] or now.get(m.target.place, GONE) for m in moves]

    def resolve(self, moves: Sequence[Move]) -> list[Entry | None]:
        others = [move for move in moves if not self._is_in_an_inbox(move.source)]
        resolved = super().resolve(others)
        results = dict(zip(others, resolved, strict=True))
        now = self._now_shown()
        return [results.get(move, now.get(move.target.place)) for move in moves]

    def also_file(self, entry: Entry, paths: Sequence[str]) -> list[str]:
        """Set nothing: a further keyword would look like the user's own label."""
        return []

    def locate(self, entry: Entry) -> str:
        return super().locate(_real(entry))

    def find(self, location: str) -> tuple[str, str] | None:
        place = super().find(location)
        shown = (entry for entries in self._view().values() for entry in entries)
        return next((entry.place for entry in shown if _real(entry).place == place), place)

    def _view(self) -> dict[str, list[Entry]]:
        if self._shown is None:
            self.folders()
        return self._shown or {}

    def _list(self, inbox: Folder) -> _Inbox:
        earlier = self._inboxes.get(inbox.name)
        if not earlier or inbox.stamp is None or inbox.stamp != earlier.stamp:
            entries = super().entries(inbox.name)
            self._inboxes[inbox.name] = _Inbox(inbox.stamp, entries, self.keywords(inbox.name))
        return self._inboxes[inbox.name]

    def _is_in_an_inbox(self, entry: Entry) -> bool:
        self._view()
        return _real(entry).folder in self._inboxes

    def _relabel(self, move: Move) -> Refusal | None:
        new, old = (self._keyword_of.get(entry.folder) for entry in (move.target, move.source))
        if new and (refusal := self.make_folder(move.target.folder)):
            return refusal
        return self.change_keywords(_real(move.source), [new] if new else [], [old] if old else [])

    def _now_shown(self) -> dict[tuple[str, str], Entry]:
        """Look at the inboxes again, and return their messages by the places they are shown at."""
        self._shown = None
        return {entry.place: entry for entries in self._view().values() for entry in entries}


def is_filed_by_keyword(key: str) -> bool:
    """Return whether a key is that of an inbox's message which is shown in another folder."""
    return _IN in key


def _shown_in(folder: str, entry: Entry) -> Entry:
    if folder == entry.folder:
        return entry
    return entry._replace(folder=folder, key=f"{entry.key}{_IN}{entry.folder}")


def _real(entry: Entry) -> Entry:
    key, _, inbox = entry.key.partition(_IN)
    return entry._replace(folder=inbox, key=key) if inbox else entry
