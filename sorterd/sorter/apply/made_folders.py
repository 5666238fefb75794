"""Removes the folders that sorterd made for the user's own filing, if that was a slip."""

import contextlib
from collections.abc import Iterator, Sequence

from sorterd.journal import Journal
from sorterd.sorter.destinations.addresses import Relocation
from sorterd.stores.base import Store
from sorterd.stores.patterns import levels_of

_FACT = "made_folders"
_REMEMBERED = 200


@contextlib.contextmanager
def tidying(store: Store, journal: Journal, relocations: Sequence[Relocation]) -> Iterator[None]:
    """Note the folders that these moves make, and remove noted ones that they leave empty."""
    folders = journal.folders.all()
    names = {folder.path: name for name, folder in folders.items()}
    targets = {level for each in relocations for level in levels_of(each.folder.path)}
    # A guess can be undone from a folder that has since been left out.
    sources = {folders[name].path for name in folders.keys() & {r.item.folder for r in relocations}}
    yield
    noted: list[str] = journal.facts.get(_FACT, [])
    made = [*(path for path in noted if path in names), *sorted(targets - names.keys())]
    vacated = {level for path in sources for level in levels_of(path)}.intersection(made)
    with journal.lock():
        # In reverse order, a folder comes before the one that holds it.
        removed = [path for path in sorted(vacated, reverse=True) if store.remove_if_empty(path)]
        with journal.transaction():
            journal.folders.remove(names[path] for path in removed if path in names)
            journal.facts.set(_FACT, [p for p in made if p not in removed][-_REMEMBERED:] or None)
