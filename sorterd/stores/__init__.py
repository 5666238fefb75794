"""Where documents are kept: plain folders, a Maildir or an IMAP account."""

from sorterd.stores.base import Store
from sorterd.stores.settings import StoreSettings


def open_store(settings: StoreSettings) -> Store:
    from sorterd.stores.folders import FolderStore

    return FolderStore(settings)
