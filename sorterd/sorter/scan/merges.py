"""Notices, once a folder has gone, that it was renamed or merged one file at a time.

Sync tools and file managers move a folder like that, and each guess that leaves it looks like a
correction. So the departures are remembered for a while. If the folder then goes, and all that left
it went to one other, along with the user's own documents, its guesses become guesses again.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sorterd.journal import Journal
from sorterd.journal.tables.folders import KnownFolder
from sorterd.journal.tables.items import Item
from sorterd.sorter.changes import Changes

_FACT = "departures"
_REMEMBERED_SECONDS = 3600


class _Departure(NamedTuple):
    """A departure is a move, by the user, out of one category and into another."""

    folder: str
    category: str
    to_folder: str
    to_category: str
    guess: int
    """The guess that left, or 0 for any number of labels."""
    arrived_as: int
    """The same item or, if it was moved by copy and delete, its copy."""


def follow_merges(
    journal: Journal, moved: Iterable[tuple[Item, Item]], folders: Mapping[str, KnownFolder]
) -> None:
    """Remember the user's moves, and take back what they taught if they have emptied a folder.

    Each move is an item as it was and as it is. Call this inside a transaction.
    """
    now = time.time()
    recent = {
        _Departure(*fields): at
        for *fields, at in journal.facts.get(_FACT, ())
        if 0 <= now - at < _REMEMBERED_SECONDS
    }
    for old, new in moved:
        if old.category and new.category and old.folder != new.folder:
            ids = (old.id, new.id) if old.state == "guess" else (0, 0)
            recent[_Departure(old.folder, old.category, new.folder, new.category, *ids)] = now
    if merged := _of_merged_folders(list(recent), folders):
        _take_back(journal, merged, folders, since=now - _REMEMBERED_SECONDS)
        for departure in merged:
            # Labels still speak for the folders of their category that have yet to go.
            if departure.guess or not _exists(departure.category, folders):
                del recent[departure]
    journal.facts.set(_FACT, [[*departure, at] for departure, at in recent.items()] or None)


def _of_merged_folders(
    departures: list[_Departure], folders: Mapping[str, KnownFolder]
) -> list[_Departure]:
    """Return the departures from each folder that has gone, and was emptied into one other.

    A period's folder may have held only guesses. It then goes by the rest of its category.
    """
    by_folder = defaultdict(list)
    for each in departures:
        if each.folder not in folders:
            by_folder[each.folder].append(each)
    labels = {(each.category, each.to_category) for each in departures if not each.guess}
    merged = []
    for own in by_folder.values():
        route = own[0].category, own[0].to_category
        went_with_labels = not all(each.guess for each in own) or (
            route in labels and not _exists(own[0].category, folders)
        )
        if went_with_labels and len({each.to_folder for each in own}) == 1:
            merged += own
    return merged


def _take_back(
    journal: Journal, merged: list[_Departure], folders: Mapping[str, KnownFolder], since: float
) -> None:
    changes, guesses = Changes(journal), []
    items = journal.items.get({key for each in merged for key in (each.guess, each.arrived_as)})
    for each in merged:
        guess, there = items.get(each.guess), items.get(each.arrived_as)
        if guess and there and there.folder == each.to_folder and not there.gone_at:
            guesses.append(guess.id)
            changes.guess_again(guess, there)
    routes = {(each.category, each.to_category) for each in merged}
    renamed = {old: new for old, new in routes if not _exists(old, folders)}
    for old, new in renamed.items():
        changes.category_renamed(old, new)
    changes.commit()
    journal.guesses.unjudge(guesses, renamed, since)


def _exists(category: str, folders: Mapping[str, KnownFolder]) -> bool:
    return any(folder.category == category for folder in folders.values())
