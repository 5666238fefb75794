"""Checking that a store's folders are there."""

from sorterd.stores.base import Store, StoreError


def unreachable_inboxes(store: Store) -> list[StoreError]:
    """Why each inbox that cannot be listed cannot. Raises if the archive cannot."""
    errors = []
    for folder in store.folders():
        if folder.path is None:
            try:
                store.entries(folder.name)
            except StoreError as error:
                errors.append(error)
    return errors
