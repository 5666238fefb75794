"""Does what the user asks of the sorter: undo, file and confirm.

Each takes items as the journal has them, and refuses any that has moved or been edited since. So
call `Sorter.locate_all` first, with the items' folders as those to look at closely.
"""

import datetime
import time
from collections.abc import Iterable, Sequence
from os.path import basename

from msgspec.structs import replace

from sorterd.dates.file_names import split_name
from sorterd.documents import Document
from sorterd.errors import UsageError
from sorterd.journal.tables.items import Item
from sorterd.naming.safe_names import safe_name
from sorterd.sorter.changes import Changes
from sorterd.sorter.destinations.addresses import Addresses
from sorterd.sorter.destinations.placement import Placement
from sorterd.sorter.entries import entry_of
from sorterd.sorter.plan.leaving import set_state
from sorterd.sorter.results import Result
from sorterd.sorter.sorter import Sorter
from sorterd.stores.mail.label_only import is_filed_by_keyword
from sorterd.stores.mail.names import keyword_for
from sorterd.stores.mail.store import MailStore


def undo(sorter: Sorter, items: Sequence[Item]) -> list[Result]:
    """Put items back in the inboxes that they were filed from, where they then stay."""
    addresses = sorter.addresses()
    inboxes = {name: folder for name, folder in addresses.folders.items() if folder.path is None}
    relocations, unmoved = [], []
    for item in items:
        filing = sorter.journal.moves.filing_of(item.id)
        if filing and item.state == "backlog" and is_filed_by_keyword(filing.target.key):
            unmoved.append(_take_keyword_off(sorter, item, filing.category or ""))
            continue
        # A guess outlives the record of its move, which is pruned, or lost with a journal.
        if item.category is None or not (filing or item.state == "guess") or not inboxes:
            why = "sorterd did not file it" if inboxes else "there is no inbox to put it in"
            why = "it is already in an inbox" if item.category is None else why
            unmoved.append(Result(sorter.location_of(item), "failed", why))
            continue
        inbox = inboxes[_inbox_for(filing.source.folder if filing else "", inboxes)]
        # A number that we added comes off again; a name that the user gave stays.
        original = sorter.journal.moves.key_in_inbox(item.id, item.key)
        try:
            relocations.append(addresses.to_folder(item, inbox, original))
        except UsageError as error:
            unmoved.append(Result(sorter.location_of(item), "failed", str(error)))
    results = sorter.carry_out(relocations, "undo")
    undone = (each.item for each, r in zip(relocations, results, strict=True) if r.destination)
    _withdraw_judgements(sorter, [item.id for item in undone if item.state == "label"])
    return unmoved + results


def preview(
    sorter: Sorter, wishes: Sequence[tuple[Item, str]], date: datetime.date | None = None
) -> list[Placement]:
    """Return where `file_in` would put each item, given with its category, and under what name."""
    return _placements(sorter, sorter.addresses(), wishes, date)


def file_in(
    sorter: Sorter,
    items: Sequence[Item],
    category: str,
    name: str | None = None,
    date: datetime.date | None = None,
) -> list[Result]:
    """File items as the user's own choice: in a category, in one of its folders or in a new one.

    A `name` replaces the learned one, and a `date` the document's own. A file's extension stays.
    Where the period is in doubt, the likeliest is taken.
    """
    addresses = sorter.addresses()
    placements = _placements(sorter, addresses, [(item, category) for item in items], date)
    relocations, there = [], []
    for item, placement in zip(items, placements, strict=True):
        if name and not sorter.store.holds_mail:
            extension = split_name(item.key)[1]
            typed = safe_name(name.strip().removesuffix(extension), extension)
            placement = placement._replace(name=typed or item.key, naming="")
        is_renamed = bool(name) and placement.name not in ("", item.key)
        if placement.path == addresses.path_of(item.folder) and not is_renamed:
            there.append(item)
        else:
            path, naming = placement.path, placement.naming
            relocations.append(addresses.to_path(item, path, placement.name, naming))
    return confirm(sorter, there) + sorter.carry_out(relocations, "correct")


def confirm(sorter: Sorter, items: Sequence[Item]) -> list[Result]:
    """Take archived items for labels where they are."""
    journal, results = sorter.journal, []
    with sorter.mover.locked(), journal.transaction():
        now, changes = journal.items.get(item.id for item in items), Changes(journal)
        for item in items:
            location = sorter.location_of(item)
            if item.category and now.get(item.id) == item:
                changes.moved_by_user(item, entry_of(item), item.category)
                results.append(Result(location, "moved", "confirmed", location, item.category))
            else:
                results.append(Result(location, "failed", "it is not where it was filed"))
        changes.commit()
    return results


def _take_keyword_off(sorter: Sorter, item: Item, category: str) -> Result:
    """Undo a filing by `label_only` whose keyword no longer stands for a folder."""
    assert isinstance(sorter.store, MailStore)
    location = sorter.location_of(item)
    if refusal := sorter.store.change_keywords(entry_of(item), remove=[keyword_for(category)]):
        return Result(location, "failed", refusal.reason)
    set_state(sorter.journal, [item], "kept")
    return Result(location, "moved", "undone", location)


def _inbox_for(former: str, inboxes: Iterable[str]) -> str:
    """Return the inbox that an item came from, or one of its name if it has moved, or the first."""
    return min(inboxes, key=lambda i: (i != former, basename(i) != basename(former), i))


def _withdraw_judgements(sorter: Sorter, ids: Sequence[int]) -> None:
    """Count sorterd's own move as wrong once it is undone, and a mere suggestion as not judged."""
    journal, now = sorter.journal, time.time()
    if decisions := journal.decisions.get(ids).values():
        with journal.lock(), journal.transaction():
            journal.decisions.save(
                replace(each, right=False, judged_at=now)
                if each.moved
                else replace(each, right=None, judged_at=None)
                for each in decisions
            )
            journal.facts.revise()


def _placements(
    sorter: Sorter,
    addresses: Addresses,
    wishes: Sequence[tuple[Item, str]],
    date: datetime.date | None,
) -> list[Placement]:
    documents = sorter.journal.documents({item.id: item for item, _ in wishes}.values())
    placements = []
    for item, category in wishes:
        # A name that sorterd gave it in the wrong folder does not come along.
        is_filed_file = item.category and not sorter.store.holds_mail
        former = sorter.journal.moves.key_in_inbox(item.id, item.key) if is_filed_file else ""
        document = documents.get(item.id) or Document(date=item.date)
        document = replace(document, name=sorter.store.file_name(former or item.key))
        placement = addresses.destinations.place(category, document, date)
        placements.append(placement._replace(name=placement.name or former))
    return placements
