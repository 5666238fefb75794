"""Mends the links and keywords of `also_file` after an item has left its place."""

import logging
from collections.abc import Iterable

from sorterd.errors import SorterdError
from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Store
from sorterd.stores.mail.names import keyword_for
from sorterd.stores.mail.store import MailStore

log = logging.getLogger(__name__)


def mend_links(store: Store, journal: Journal, displaced: Iterable[Item], also_file: bool) -> None:
    """Have the links follow a file that was only renamed, and remove the others.

    A message that is back in an inbox loses the keywords that stand for such links.
    """
    before = {item.id: item for item in displaced}
    added = journal.further_filings.get(before)
    decisions = journal.decisions.get(before if also_file else added)
    # Release 0.1.0 kept no record of what it added.
    earlier = {
        key: [*map(keyword_for, d.also)] for key, d in decisions.items() if d.moved and d.also
    }
    added = earlier | added if also_file else added
    paths = journal.folders.paths() if added else []
    for key, new in journal.items.get(added).items():
        stays = bool(new.category) and not new.gone_at
        try:
            if isinstance(store, MailStore):
                if not new.category and not new.gone_at:
                    store.remove_keywords(entry_of(new), added[key])
            else:
                unlinked = store.unfile(entry_of(before[key]), paths)
                stays = stays and (key not in decisions or decisions[key].right is not False)
                if unlinked and stays:
                    store.also_file(entry_of(new), unlinked)
            if not stays:
                journal.further_filings.remove(key)
        except (OSError, SorterdError) as error:
            log.warning("a link to a moved file could not be mended: %s", error)
