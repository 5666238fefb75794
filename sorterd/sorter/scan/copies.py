"""Tells the copies that programs make from the user's own filing.

Sync tools rename a folder by copying and deleting it, and leave conflict copies beside a file.
Editors leave backups. None of that says where the user wants a document.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.sorter.scan.survey import Survey
from sorterd.stores.base import Content, Entry

_VERSION_MARK = re.compile(
    r"""[ ._-].*(?i:[ck]onfli).*         # "conflict", in most languages of the Latin alphabet
      | [ ]?\(.*\d{4}-\d\d-\d\d.*\)    # The same in any language, with its date
      | [ ]?\(\d\d?\) | [ ]\d         # The numbers of Google Drive and iCloud
      | -[A-Z][A-Z0-9]+-[A-Z0-9-]+     # OneDrive's name of the computer
    """,
    re.VERBOSE,
)
"""What a sync tool puts between the stem and the suffix, in the name of a conflicting version."""

_BACKUP_SUFFIXES = (".bak", ".old", ".orig")


class Copies:
    """Answers for one scan, from the journal as it was before the scan and from the new entries."""

    def __init__(self, survey: Survey, contents: Mapping[Entry, Content], journal: Journal) -> None:
        self._items_in = cache(journal.items.in_folder)
        self._guess_names: dict[str, dict[str, str]] = {}
        self._mirrors: dict[tuple[str, str], bool] = {}
        self._new: dict[str, set[bytes]] = defaultdict(set)
        for entry, content in contents.items():
            if survey.folders[entry.folder].category:
                self._new[entry.folder].add(content.digest)
        archived = set[bytes]().union(*self._new.values())
        self._filed = journal.guesses.among(archived)
        self._originals = journal.items.archived_with_digests(archived)
        self._mirrored = {
            (folder, item.digest)
            for folder, source in self._copied_folders()
            for item in self._items_in(source)
            if item.state == "guess"
        }

    def was_filed(self, digest: bytes, category: str) -> bool:
        """Return whether sorterd has ever filed this content in this category."""
        return (digest, category) in self._filed

    def is_of_a_guess(self, entry: Entry, digest: bytes, category: str) -> bool:
        """Return whether a new entry in the archive is only a copy or a version of a guess."""
        return (
            self.was_filed(digest, category)
            or (entry.folder, digest) in self._mirrored
            or self._is_named_after_a_guess(entry)
        )

    def taken_for_labels(self) -> list[Item]:
        """Return the copies of guesses that an earlier scan saw before their folder was whole."""
        return [
            item
            for folder in {folder for folder, _ in self._mirrored}
            for item in self._items_in(folder)
            if item.state == "label" and (folder, item.digest) in self._mirrored
        ]

    def is_mirror(self, folder: str, source: str) -> bool:
        """Return whether a folder is a later copy of the whole of another.

        It must hold all the labels of its source or, if there is none, all the guesses.
        """
        if (folder, source) not in self._mirrors:
            own, theirs = self._items_in(folder), self._items_in(source)
            held = {item.digest for item in own} | self._new.get(folder, set())
            needed = [item for item in theirs if item.state == "label"] or theirs
            has_all = bool(needed) and all(item.digest in held for item in needed)
            self._mirrors[folder, source] = folder != source and has_all
        return self._mirrors[folder, source]

    def _copied_folders(self) -> Iterable[tuple[str, str]]:
        """Yield each folder with new entries that is, for the most part, a copy of another."""
        sources: dict[bytes, set[str]] = defaultdict(set)
        for item in self._originals:
            sources[item.digest].add(item.folder)
        for folder, new in self._new.items():
            held = new | {item.digest for item in self._items_in(folder)}
            for source in {name for digest in new & sources.keys() for name in sources[digest]}:
                shared = held.intersection(item.digest for item in self._items_in(source))
                if len(shared) > len(held) / 2 and self.is_mirror(folder, source):
                    yield folder, source

    def _is_named_after_a_guess(self, entry: Entry) -> bool:
        """Return whether the name is that of a backup or a conflict copy of a guess beside it."""
        guesses = self._guess_names_in(entry.folder)
        if not guesses:
            return False
        stem, suffix = os.path.splitext(entry.key)
        if stem in guesses or (suffix.lower() in _BACKUP_SUFFIXES and stem in guesses.values()):
            return True
        cuts = (cut for cut in range(1, len(stem)) if stem[:cut] + suffix in guesses)
        return any(_VERSION_MARK.fullmatch(stem, cut) for cut in cuts)

    def _guess_names_in(self, folder: str) -> dict[str, str]:
        """Return the name of each guess in a folder, with its stem."""
        if folder not in self._guess_names:
            names = (item.key for item in self._items_in(folder) if item.state == "guess")
            self._guess_names[folder] = {name: os.path.splitext(name)[0] for name in names}
        return self._guess_names[folder]
