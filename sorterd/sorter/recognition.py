"""Working out what the user did, from a survey and the contents of what it could not explain."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping

from sorterd.journal import Journal
from sorterd.journal.items import Item, State
from sorterd.sorter.changes import Changes
from sorterd.sorter.survey import Survey
from sorterd.stores.base import Content, Entry

_TWO_STEP_MOVE_SECONDS = 3600


def recognise(survey: Survey, contents: Mapping[Entry, Content], journal: Journal) -> Changes:
    """Entries that could not be read are left for a later pass, as are items at their places."""
    unreadable = {entry[:2] for entry in survey.unexplained if entry not in contents}
    survey.unexplained = [entry for entry in survey.unexplained if entry in contents]
    _match_by_content(survey, contents)
    survey.match(lambda item: item.identity, lambda entry: contents[entry].identity)
    survey.match(lambda item: (item.folder, item.key), lambda entry: entry[:2])
    lost = [item for item in survey.missing if (item.folder, item.key) not in unreadable]
    _match_with_the_gone(survey, contents, journal)

    changes = Changes(journal)
    # What was filed between a backup and its restoring may have been filed by sorterd.
    doubtful = bool(journal.facts.get("restored"))
    _record_found(survey, contents, changes, doubtful)
    holds_mail = journal.facts.get("holds_mail")
    for entry in survey.unexplained:
        category = survey.folders[entry.folder].category
        state: State = "guess" if doubtful else "label"
        if category is None:
            state = "backlog" if holds_mail and entry.folder not in survey.before else "arrival"
        changes.add(entry, contents[entry], category, state)
    _record_lost(lost, journal, changes)
    return changes


def _match_by_content(survey: Survey, contents: Mapping[Entry, Content]) -> None:
    """Among equal copies, the likeliest pairs first."""
    survey.match(lambda i: (i.digest, i.folder, i.key), lambda e: (contents[e].digest, *e[:2]))
    survey.match(lambda i: (i.digest, i.folder), lambda e: (contents[e].digest, e.folder))
    survey.match(lambda i: (i.digest, i.key), lambda e: (contents[e].digest, e.key))
    survey.match(lambda i: i.digest, lambda e: contents[e].digest)


def _match_with_the_gone(
    survey: Survey, contents: Mapping[Entry, Content], journal: Journal
) -> None:
    """An item may come back from the trash, or with a share that was away.

    In an inbox it must be the very same file: a document that is sent again is a new arrival.
    """
    twins = journal.items.with_digests({contents[entry].digest for entry in survey.unexplained})
    survey.missing = sorted((item for item in twins if item.gone_at), reverse=True)
    in_inboxes = [e for e in survey.unexplained if survey.folders[e.folder].category is None]
    survey.unexplained = [e for e in survey.unexplained if survey.folders[e.folder].category]
    _match_by_content(survey, contents)
    in_archive, survey.unexplained = survey.unexplained, in_inboxes
    survey.match(lambda i: (i.digest, i.date), lambda e: (contents[e].digest, contents[e].date))
    survey.unexplained += in_archive


def _record_found(
    survey: Survey, contents: Mapping[Entry, Content], changes: Changes, doubtful: bool
) -> None:
    renamed = _renamed_folders(survey)
    categories = {folder.category for folder in survey.folders.values()}
    for item, entry in survey.found:
        category, content = survey.folders[entry.folder].category, contents.get(entry)
        same_folder = entry.folder in (item.folder, renamed.get(item.folder))
        if same_folder and (category is None) == (item.category is None):
            changes.follow(item, entry, category, content)
            if item.category and category and item.category not in categories:
                changes.category_renamed(item.category, category)
        elif doubtful and category and item.category is None:
            changes.filed_by_sorterd(item, entry, category, content)
        else:
            changes.moved_by_user(item, entry, category, content)


def _renamed_folders(survey: Survey) -> dict[str, str]:
    """A folder was renamed if it has gone and most of what it held is in one that is new."""
    went: dict[str, Counter[str]] = defaultdict(Counter)
    for item, entry in survey.found:
        if item.folder not in survey.folders:
            went[item.folder][entry.folder] += 1
    commonest = {old: places.most_common(1)[0][0] for old, places in went.items()}
    return {old: new for old, new in commonest.items() if new not in survey.before}


def _record_lost(lost: list[Item], journal: Journal, changes: Changes) -> None:
    recently, lost_ids = time.time() - _TWO_STEP_MOVE_SECONDS, {item.id for item in lost}
    copies = {
        twin.digest: twin
        for twin in sorted(journal.items.with_digests({item.digest for item in lost}))
        if twin.id not in lost_ids
        and not twin.gone_at
        and twin.added_at > recently
        and twin.state in ("label", "arrival")
    }
    for item in lost:
        copy = copies.get(item.digest)
        changes.gone(item, copy if copy and copy.id > item.id else None)
