"""Works out what the user did, from a survey and the contents of what it could not explain."""

import time
from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping

from sorterd.journal import Journal
from sorterd.journal.records.unconfirmed import Unconfirmed
from sorterd.journal.tables.items import Item, State
from sorterd.sorter.changes import Changes
from sorterd.sorter.entries import entry_of
from sorterd.sorter.scan.copies import Copies
from sorterd.sorter.scan.survey import Survey
from sorterd.stores.base import Content, Entry

_TWO_STEP_MOVE_SECONDS = 3600
_SAVING_SECONDS = 60
_DAY = 86400


def recognise(
    survey: Survey,
    contents: Mapping[Entry, Content],
    journal: Journal,
    old_mail: Container[Entry] = (),
    lapsed: Container[int] = (),
) -> Changes:
    """Pair the missing items with the unexplained entries, and return what that means.

    Entries that could not be read are left for a later pass, as are the items at their places.
    `old_mail` has turned up in an inbox without being delivered to it, and so is to stay there.
    The items in `lapsed` were filed by a keyword that no longer stands for a folder.
    """
    unreadable = {entry.place for entry in survey.unexplained if entry not in contents}
    survey.unexplained = [entry for entry in survey.unexplained if entry in contents]
    survey.match(lambda item: item.identity, lambda entry: contents[entry].identity)
    # Copied and then saved anew, an item is two files, and there is no telling which is it.
    vacated = {_place_of(item, survey.folders): item.state for item in survey.missing}
    _match_by_content(survey, contents)
    survey.match(lambda item: item.place, lambda entry: entry.place)
    survey.match(lambda i: _place_of(i, survey.folders), lambda e: _place_of(e, survey.before))
    lost = [item for item in survey.missing if item.place not in unreadable]
    _match_with_the_gone(survey, contents, journal)
    _match_with_the_replaced(survey, contents, journal)

    changes = Changes(journal)
    unconfirmed, copies = journal.unconfirmed.get(), Copies(survey, contents, journal)
    holds_mail = journal.holds_mail
    for item in copies.taken_for_labels():
        changes.filed_by_sorterd(item, entry_of(item), item.category)
    _record_lapsed(survey, contents, changes, lapsed)
    _record_found(survey, contents, changes, unconfirmed, old_mail, None if holds_mail else copies)
    for entry in survey.unexplained:
        category, digest = survey.folders[entry.folder].category, contents[entry].digest
        state: State = "label"
        if category is None:
            state = "backlog" if entry in old_mail else "arrival"
        elif copies.is_of_a_guess(entry, digest, category) or _may_be_ours(
            unconfirmed, digest, entry, survey
        ):
            state = "guess"
        former = None if holds_mail else vacated.get(_place_of(entry, survey.before))
        if former and former in (("guess",) if category else ("kept", "left")):
            state = former
        changes.add(entry, contents[entry], category, state)
    _record_lost(lost, survey, copies, journal, changes)
    return changes


def _place_of(thing: Item | Entry, lasting: Container[str]) -> tuple[str | None, str]:
    """Return a place, without its folder if that has come or gone and so may have been renamed."""
    return thing.folder if thing.folder in lasting else None, thing.key


def _match_by_content(survey: Survey, contents: Mapping[Entry, Content]) -> None:
    """Pair by digest. Among equal copies, those that share a folder or a name go first."""
    survey.match(lambda i: (i.digest, i.place), lambda e: (contents[e].digest, e.place))
    survey.match(lambda i: (i.digest, i.folder), lambda e: (contents[e].digest, e.folder))
    survey.match(lambda i: (i.digest, i.key), lambda e: (contents[e].digest, e.key))
    survey.match(lambda i: i.digest, lambda e: contents[e].digest)


def _match_with_the_gone(
    survey: Survey, contents: Mapping[Entry, Content], journal: Journal
) -> None:
    """Pair entries with items that had gone, and are back from the trash or with their share.

    In an inbox it must be the very same file: a document that is sent again is a new arrival.
    """
    twins = journal.items.with_digests({contents[entry].digest for entry in survey.unexplained})
    survey.missing = sorted((item for item in twins if item.gone_at), key=lambda i: -i.id)
    in_inboxes = survey.in_inboxes()
    survey.unexplained = [e for e in survey.unexplained if survey.folders[e.folder].category]
    _match_by_content(survey, contents)
    in_archive, survey.unexplained = survey.unexplained, in_inboxes
    survey.match(lambda i: (i.digest, i.date), lambda e: (contents[e].digest, contents[e].date))
    survey.unexplained += in_archive


def _match_with_the_replaced(
    survey: Survey, contents: Mapping[Entry, Content], journal: Journal
) -> None:
    """Pair a file with a guess or a kept item that went just as the file was written.

    An editor takes the old file away before it writes the new, and a pass can come in between.
    """
    if not survey.unexplained:
        return
    matched = {item.id for item, _ in survey.found}
    new, yesterday = [contents[entry] for entry in survey.unexplained], time.time() - _DAY
    start, end = (
        min(c.date for c in new) - _SAVING_SECONDS,
        max(c.date for c in new) + _SAVING_SECONDS,
    )
    recent = journal.items.gone_between(max(start, yesterday), end)
    recent += journal.items.gone_with_identities((c.identity for c in new if c.identity), yesterday)
    recent.sort(key=lambda item: item.gone_at or 0)
    marks: list[tuple[Callable[[Item], Hashable], Callable[[Entry], Hashable]]] = [
        (lambda item: item.identity, lambda entry: contents[entry].identity),
        (lambda item: item.place, lambda entry: entry.place),
        (lambda item: item.digest, lambda entry: contents[entry].digest),
    ]
    for of_item, of_entry in marks:
        went = {
            of_item(item): item
            for item in recent
            if item.state in ("guess", "kept", "left") and item.id not in matched and of_item(item)
        }
        unexplained = []
        for entry in survey.unexplained:
            item = went.pop(of_entry(entry), None) if went else None
            if item and _took_its_place(contents[entry], item):
                survey.found.append((item, entry))
                matched.add(item.id)
            else:
                unexplained.append(entry)
        survey.unexplained = unexplained


def _took_its_place(content: Content, gone: Item) -> bool:
    same_file = bool(content.identity) and content.identity == gone.identity
    return same_file or abs(content.date - (gone.gone_at or 0)) <= _SAVING_SECONDS


def _may_be_ours(unconfirmed: Unconfirmed, digest: bytes, entry: Entry, survey: Survey) -> bool:
    meant_for = unconfirmed.folders.get(digest.hex())
    perhaps_renamed = entry.folder not in survey.before and (
        meant_for is not None or any(key == entry.key for _, key in unconfirmed.places)
    )
    return unconfirmed.covers(entry.place) or meant_for == entry.folder or perhaps_renamed


def _record_lapsed(
    survey: Survey, contents: Mapping[Entry, Content], changes: Changes, lapsed: Container[int]
) -> None:
    """Take these for old mail of their inbox. The user has not moved them, so nothing is judged."""
    found, survey.found = survey.found, []
    for item, entry in found:
        if item.id in lapsed and survey.folders[entry.folder].category is None:
            changes.came_back(item, entry, contents.get(entry))
        else:
            survey.found.append((item, entry))


def _record_found(
    survey: Survey,
    contents: Mapping[Entry, Content],
    changes: Changes,
    unconfirmed: Unconfirmed,
    old_mail: Container[Entry],
    copies: Copies | None,
) -> None:
    renamed = _renamed_folders(survey)
    categories = {folder.category for folder in survey.folders.values()}
    for item, entry in survey.found:
        category, content = survey.folders[entry.folder].category, contents.get(entry)
        same_folder = entry.folder == item.folder or (item.folder, entry.folder) in renamed
        if item.state == "arrival" and entry in old_mail:
            changes.came_back(item, entry, content)
        elif same_folder and (category is None) == (item.category is None):
            changes.follow(item, entry, category, content)
            if item.category and category and item.category not in categories:
                changes.category_renamed(item.category, category)
        elif (
            category
            and item.category is None
            and _may_be_ours(unconfirmed, item.digest, entry, survey)
        ) or (category and copies and _is_restored(item, entry, content, category, copies)):
            changes.filed_by_sorterd(item, entry, category, content)
        else:
            changes.moved_by_user(item, entry, category, content)


def _renamed_folders(survey: Survey) -> set[tuple[str, str]]:
    """Return the old and new names of folders whose items have all moved to one new to them.

    A new folder may have taken the old name since, but then a single move proves nothing.
    """
    went = Counter((item.folder, entry.folder) for item, entry in survey.found)
    unmoved = survey.unmoved | {old for old, new in went if old == new}
    return {
        (old, new)
        for (old, new), count in went.items()
        if unmoved.isdisjoint((old, new)) and (old not in survey.folders or count > 1)
    }


def _is_restored(
    item: Item, entry: Entry, content: Content | None, category: str, copies: Copies
) -> bool:
    """Return whether an item has come back, as a new file, to where sorterd once filed it.

    Putting back a backup does that, and so does copying a whole folder. The user's own move keeps
    the file, or starts in an inbox.
    """
    if content is None or (content.identity and content.identity == item.identity):
        return False
    if item.gone_at:
        return copies.is_of_a_guess(entry, content.digest, category)
    return bool(item.category) and copies.was_filed(content.digest, category)


def _record_lost(
    lost: list[Item], survey: Survey, copies: Copies, journal: Journal, changes: Changes
) -> None:
    """Record what has gone. An item that has a later copy was moved by copy and delete."""
    changed = {item.id for item in lost} | {item.id for item, _ in survey.found}
    twins = sorted(journal.items.with_digests({item.digest for item in lost}))
    latest = {twin.digest: twin for twin in twins if not twin.gone_at and twin.id not in changed}
    recently = time.time() - _TWO_STEP_MOVE_SECONDS
    for item in lost:
        copy = latest.get(item.digest)
        if copy is None or copy.id < item.id:
            changes.gone(item)
        elif _is_renamed_by_copy(item, copy, copies):
            changes.replaced_by_copy(item, latest.pop(item.digest))
            is_last = item.folder not in survey.unmoved and copies.is_mirror(
                copy.folder, item.folder
            )
            if is_last and item.category and copy.category:
                changes.category_renamed(item.category, copy.category)
        elif copy.added_at > recently and copy.state in ("label", "arrival", "backlog"):
            changes.gone(item, copy)
        else:
            changes.gone(item)


def _is_renamed_by_copy(item: Item, copy: Item, copies: Copies) -> bool:
    """Return whether a lost item's copy carries it on unchanged, as after a folder's renaming."""
    if item.state != copy.state or item.category is None:
        return False
    return item.state == "guess" or copies.is_mirror(copy.folder, item.folder)
