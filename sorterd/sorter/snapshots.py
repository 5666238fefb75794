"""Takes an action back: it notes how items stand, and later puts them that way again."""

from collections.abc import Sequence
from typing import NamedTuple

from sorterd.errors import UsageError
from sorterd.journal.tables.decisions import Decision
from sorterd.journal.tables.items import Item
from sorterd.sorter.changes import Changes
from sorterd.sorter.destinations.addresses import Relocation
from sorterd.sorter.entries import entry_of
from sorterd.sorter.plan import leaving
from sorterd.sorter.sorter import Sorter


class Snapshot(NamedTuple):
    """A snapshot says how one item stood before an action."""

    item: Item
    path: str | None
    """Its folder's path below the archive, or None in an inbox."""
    decision: Decision | None


def take(sorter: Sorter, items: Sequence[Item]) -> list[Snapshot]:
    folders = sorter.journal.folders.all()
    decisions = sorter.journal.decisions.get(item.id for item in items)
    return [Snapshot(item, folders[item.folder].path, decisions.get(item.id)) for item in items]


def restore(sorter: Sorter, snapshots: Sequence[Snapshot]) -> dict[int, str]:
    """Give items their former places, names and states. Return why any could not have them.

    An item that comes back to an inbox is not filed again unasked, as after any undo.
    """
    journal = sorter.journal
    addresses = sorter.addresses()
    now = journal.items.get(each.item.id for each in snapshots)
    moves: dict[bool, list[Relocation]] = {True: [], False: []}
    failures = {}
    for snapshot in snapshots:
        before, path = snapshot.item, snapshot.path
        item = now[before.id]
        # A message gets a new key with every move, and only a file can have been renamed.
        if item.folder == before.folder and (sorter.store.holds_mail or item.key == before.key):
            continue
        try:
            folder = addresses.folders.get(before.folder)
            if folder is None and path is None:
                raise UsageError("its inbox is no longer in the config")
            folder = folder or addresses.to_path(item, path or "").folder
            moves[path is None].append(addresses.to_folder(item, folder, before.key))
        except UsageError as error:
            failures[item.id] = str(error)
    for to_inbox, relocations in moves.items():
        results = sorter.carry_out(relocations, "undo" if to_inbox else "correct")
        for relocation, result in zip(relocations, results, strict=True):
            if result.action != "moved":
                failures[relocation.item.id] = result.reason
    restored = [each for each in snapshots if each.item.id not in failures]
    _restore_judgements(sorter, restored)
    returned = {relocation.item.id for relocation in moves[True]}
    for state in {each.item.state for each in restored if each.path is None}:
        alike = [each.item for each in restored if each.item.state == state]
        leaving.set_state(
            journal, [item for item in alike if state == "left" or item.id not in returned], state
        )
    return failures


def _restore_judgements(sorter: Sorter, snapshots: Sequence[Snapshot]) -> None:
    """Make guesses of what were guesses, and forget what the action said of sorterd's choices."""
    journal = sorter.journal
    with sorter.mover.locked(), journal.transaction():
        guesses = (each.item.id for each in snapshots if each.item.state == "guess")
        changes = Changes(journal)
        for item in journal.items.get(guesses).values():
            if item.category and not item.gone_at:
                changes.filed_by_sorterd(item, entry_of(item), item.category)
        changes.commit()
        journal.decisions.save(each.decision for each in snapshots if each.decision)
        journal.facts.revise()
