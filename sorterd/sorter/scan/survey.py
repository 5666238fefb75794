"""Lists the folders that have changed, and sets them against the journal."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sorterd.config.profile import ProfileSettings
from sorterd.journal import Journal
from sorterd.journal.records.tree import TreeRecord
from sorterd.journal.records.year_runs import load_findings
from sorterd.journal.tables.folders import KnownFolder
from sorterd.journal.tables.items import Item
from sorterd.sorter.destinations.categories import categorise
from sorterd.sorter.scan.reachability import unreachable_categories
from sorterd.stores.base import Entry, Store, StoreError, VanishedFolderError
from sorterd.stores.patterns import covers, lies_in

GUESSES_LEFT_OUT = "guesses_left_out"
"""The key of the fact that keeps `Survey.with_guesses` for the next survey."""

_RETRIES = 3
"""A folder that the user removes during a survey is no cause for an alarm, but for another look."""


class Scope(NamedTuple):
    """A scope says which folders a survey lists: by default, the inboxes and those that changed."""

    deep: bool = False
    """All are listed, which also finds the files that were edited in place."""
    closely: Container[str] = ()
    """These are listed in any case."""
    is_narrow: bool = False
    """The others are listed only if something has changed in these, or in an inbox."""

    def is_about(self, folder: KnownFolder) -> bool:
        """Return whether a folder is an inbox, or one of those that are listed in any case."""
        return folder.path is None or folder.name in self.closely

    def order(self, folder: KnownFolder) -> tuple[bool, bool]:
        """Return a sort key that puts the inboxes first, and the other folders it is about next."""
        return folder.path is not None, not self.is_about(folder)


@dataclass
class Survey:
    """A survey holds the differences between the folders and the journal's record of them."""

    before: dict[str, KnownFolder]
    folders: dict[str, KnownFolder]
    tree: TreeRecord = field(default_factory=TreeRecord)
    """What earlier scans made of the tree. Its albums and backups are not among the `folders`."""
    stamps: dict[str, str | None] = field(default_factory=dict)
    """The stamp of each archive folder by its path, with those of albums and backups."""
    found: list[tuple[Item, Entry]] = field(default_factory=list)
    """Known items that are no longer just as the journal has them."""
    missing: list[Item] = field(default_factory=list)
    """Known items that are not at their places."""
    unexplained: list[Entry] = field(default_factory=list)
    """Entries that are no known item, so far."""
    unreachable: dict[str, StoreError] = field(default_factory=dict)
    """Inboxes and categories that are out of reach. Their items are left as they are."""
    with_guesses: list[str] = field(default_factory=list)
    """The folders that are left out, and still hold something that sorterd filed."""
    unmoved: set[str] = field(default_factory=set)
    """The folders in which some item is known to have stayed."""
    is_cut_short: bool = False
    """A narrow survey found no change where it looked, and so has nothing to record."""

    def may_differ(self, folder: KnownFolder) -> bool:
        """Return whether a folder may have changed since the journal recorded it."""
        return folder.stamp is None or folder != self.before.get(folder.name)

    def has_news(self) -> bool:
        differs = self.found or self.missing or self.unexplained or self.unreachable
        return bool(differs) or self.folders.keys() != self.before.keys()

    def in_inboxes(self) -> list[Entry]:
        """Return the unexplained entries that lie in an inbox."""
        return [entry for entry in self.unexplained if self.folders[entry.folder].category is None]

    def match(
        self, of_item: Callable[[Item], Hashable], of_entry: Callable[[Entry], Hashable]
    ) -> None:
        """Pair missing items with unexplained entries that have the same non-empty mark."""
        if not self.missing or not self.unexplained:
            return
        candidates: dict[Hashable, deque[Item]] = defaultdict(deque)
        for item in self.missing:
            candidates[of_item(item)].append(item)
        unexplained = []
        for entry in self.unexplained:
            mark = of_entry(entry)
            if mark and candidates.get(mark):
                self.found.append((candidates[mark].popleft(), entry))
            else:
                unexplained.append(entry)
        self.unexplained = unexplained
        self.missing = [item for items in candidates.values() for item in items]


def take_survey(store: Store, journal: Journal, settings: ProfileSettings, scope: Scope) -> Survey:
    """Return all that can be told without reading a file."""
    for _ in range(_RETRIES):
        with contextlib.suppress(VanishedFolderError):
            survey = _survey_once(store, journal, settings, scope)
            if not any(isinstance(e, VanishedFolderError) for e in survey.unreachable.values()):
                return survey
    return _survey_once(store, journal, settings, scope)


def _survey_once(store: Store, journal: Journal, settings: ProfileSettings, scope: Scope) -> Survey:
    survey = _survey_of_folders(store, journal, settings)
    known = {*survey.before, *journal.facts.get(GUESSES_LEFT_OUT, ())}
    unlisted = known - survey.folders.keys()
    may_stop = scope.is_narrow and not any(name in scope.closely for name in unlisted)
    # Inboxes first: a file dragged back during the survey is then missed, and found by the next,
    # rather than seen twice and taken for a duplicate.
    for folder in sorted(survey.folders.values(), key=scope.order):
        if may_stop and not scope.is_about(folder) and not survey.has_news():
            return replace(survey, is_cut_short=True)
        if folder.path and lies_in(folder.name, survey.unreachable):
            continue
        if scope.deep or folder.name in scope.closely or survey.may_differ(folder):
            _compare(store, journal, folder, survey)
    for name in sorted(unlisted):
        _compare_unlisted(store, journal, name, survey)
    _match_by_fingerprint(store, survey)
    return survey


def _match_by_fingerprint(store: Store, survey: Survey) -> None:
    """Pair the items that were moved or renamed, and leave mere copies to be read.

    A restore that deletes one file and writes its twin elsewhere can give the twin the same inode
    number, size and time.
    """
    in_place, survey.found = survey.found, []
    survey.match(lambda item: item.fingerprint, lambda entry: entry.fingerprint)
    moved, survey.found = survey.found, in_place
    for item, entry in moved:
        identity = store.identity_of(entry)
        if identity and item.identity and identity != item.identity:
            survey.missing.append(item)
            survey.unexplained.append(entry)
        else:
            survey.found.append((item, entry))


def _survey_of_folders(store: Store, journal: Journal, settings: ProfileSettings) -> Survey:
    listed = store.folders()
    before, tree = journal.folders.all(), TreeRecord.load(journal.facts)
    stamps = {folder.path: folder.stamp for folder in listed if folder.path is not None}
    unreachable = unreachable_categories(store, journal, before, stamps, tree.mounts)
    out_of_reach = {
        name: folder._replace(stamp=None)
        for name, folder in before.items()
        if folder.path and lies_in(name, unreachable)
    }
    established = {folder.category for folder in before.values() if folder.category}
    paths = [path for path in stamps if path not in tree.albums and not lies_in(path, tree.backups)]
    categories = categorise(
        paths, established, settings.dated_folders, load_findings(journal.facts)
    )
    folders = {
        f.name: KnownFolder(f.name, f.path, None if f.path is None else categories[f.path], f.stamp)
        for f in listed
        # The store excludes by path, and does not know that `2026/Old` is `Old`.
        if f.path is None
        or (f.path in categories and not covers(settings.exclude, categories[f.path]))
    }
    return Survey(before, folders | out_of_reach, tree, stamps, unreachable=unreachable)


def _compare_unlisted(store: Store, journal: Journal, folder: str, survey: Survey) -> None:
    """Note the items of a folder that has gone, or that is no longer taken for a category.

    What sorterd filed in the latter is remembered for as long as it stays, so it can be undone.
    """
    present = set()
    links = {path for path, it in store.left_out().items() if it.is_link}
    left_out = {*store.left_out(), *survey.tree.albums, *survey.tree.backups} - links
    if lies_in(folder, left_out):
        with contextlib.suppress(StoreError):
            present = {(entry.key, entry.fingerprint) for entry in store.entries(folder)}
    items = journal.items.in_folder(folder)
    missing = [i for i in items if i.state != "guess" or (i.key, i.fingerprint) not in present]
    survey.missing += missing
    if len(missing) < len(items):
        survey.with_guesses.append(folder)


def _compare(store: Store, journal: Journal, folder: KnownFolder, survey: Survey) -> None:
    try:
        entries = store.entries(folder.name)
    except StoreError as error:
        if folder.path is not None and store.holds_mail:
            raise
        survey.unreachable[folder.name] = error
        if folder.name in survey.before:
            survey.folders[folder.name] = folder._replace(stamp=None)
        else:
            del survey.folders[folder.name]
        return
    present = {entry.key: entry for entry in entries}
    for item in journal.items.in_folder(folder.name):
        entry = present.get(item.key)
        if entry is None or entry.fingerprint != item.fingerprint:
            survey.missing.append(item)
            continue
        del present[item.key]
        survey.unmoved.add(folder.name)
        same_flags = entry.seen == item.seen and entry.flagged == item.flagged
        if not same_flags or (entry.name, folder.category) != (item.name, item.category):
            survey.found.append((item, entry))
    survey.unexplained += sorted(present.values())
