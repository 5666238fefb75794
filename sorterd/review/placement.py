"""Gives the folder, date and name that filing an item would use, and checks typed ones."""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple

from sorterd.console.terminal import as_sentence, printable
from sorterd.errors import UsageError
from sorterd.journal.tables.items import Item
from sorterd.sorter import requests
from sorterd.sorter.sorter import Sorter
from sorterd.stores.patterns import caseless

_NAME_BYTES = 255


class Offer(NamedTuple):
    """An offer is one place where a key would file an item."""

    category: str
    path: str
    """The folder below the archive, with its period."""
    name: str
    """The file's new name, or nothing if it keeps its own."""


def categories_of(sorter: Sorter) -> list[str]:
    return sorted(sorter.journal.folders.categories(), key=caseless)


def offers(sorter: Sorter, wishes: Sequence[tuple[Item, str]]) -> dict[int, list[Offer]]:
    """Return each item's offers for its categories. A period in doubt gives one for each choice."""
    found: dict[int, list[Offer]] = {}
    for (item, category), placed in zip(wishes, requests.preview(sorter, wishes), strict=True):
        paths = (item.id not in found and placed.periods) or [placed.path]
        found.setdefault(item.id, []).extend(Offer(category, path, placed.name) for path in paths)
    return found


def proposal(sorter: Sorter, item: Item, typed: str, date: datetime.date | None) -> dict[str, Any]:
    """Return the values for the dialog in which the user edits an item before filing it."""
    category = checked_folder(sorter, typed)
    (placed,) = requests.preview(sorter, [(item, category)], date)
    siblings = (f.path for f in sorter.journal.folders.all().values() if f.category == category)
    note = placed.doubt or placed.naming or ("" if placed.date.day else placed.date.reason)
    return {
        "category": category,
        "path": placed.path,
        "periods": list(dict.fromkeys([*placed.periods, *sorted(filter(None, siblings))[::-1]])),
        "date": placed.date.day and placed.date.day.isoformat(),
        "name": placed.name or sorter.store.file_name(item.key),
        "note": printable(as_sentence(note)),
    }


def checked_folder(sorter: Sorter, typed: str) -> str:
    """Return a known folder as it is, and a new one without stray spaces and slashes."""
    if any(typed in (f.path, f.category) for f in sorter.journal.folders.all().values()):
        return typed
    parts = [part.strip() for part in typed.strip().removesuffix("/").split("/")]
    if printable(typed) != typed or any(len(part.encode()) > _NAME_BYTES for part in parts):
        raise UsageError(
            f"a new folder's name can have up to {_NAME_BYTES} bytes, and no control characters."
        )
    sorter.store.folder_at(path := "/".join(parts))  # It raises if no category can be there.
    return path
