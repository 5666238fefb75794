"""Finds a message by its Message-ID, which stays the same wherever the message goes."""

from collections.abc import Iterator, Sequence

from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Content, Store
from sorterd.system.iteration import batched

_AT_ONCE = 500
_MOST_READ_AGAIN = 200
"""Release 0.1.0 kept no headers, so its messages must be read again, which may be a download."""


def is_message_id(text: str) -> bool:
    """Return whether the user has given a Message-ID, with or without its angle brackets."""
    is_bracketed = text.startswith("<") and text.endswith(">")
    is_location = "://" in text or "/" in text.rpartition("@")[-1] or text.startswith("/")
    return is_bracketed or ("@" in text and not is_location)


def item_with_message_id(journal: Journal, store: Store, message_id: str) -> Item | None:
    """Return the item that has this Message-ID. Of several, it is one that sorterd filed."""
    wanted = _bare(message_id)
    found = (item for item, its_id in _message_ids(journal, store) if _bare(its_id) == wanted)
    return next(found, None) if wanted else None


def _message_ids(journal: Journal, store: Store) -> Iterator[tuple[Item, str]]:
    """Yield the items with their ids: guesses first, and then the newest."""
    items = sorted(journal.items.present(), key=lambda i: (i.state != "guess", -i.id))
    without_headers = []
    for some in batched(items, _AT_ONCE):
        readings = journal.readings.get({item.digest for item in some})
        for item in some:
            if item.digest in readings and (headers := readings[item.digest].document.headers):
                yield item, headers.get("message-id", "")
            else:
                without_headers.append(item)
    yield from _read_again(store, without_headers[:_MOST_READ_AGAIN])


def _read_again(store: Store, items: Sequence[Item]) -> Iterator[tuple[Item, str]]:
    from email.parser import BytesHeaderParser

    for item in items:
        (content,) = store.read([entry_of(item)])
        if isinstance(content, Content) and content.is_known:
            content = store.read_whole(entry_of(item))
        if isinstance(content, Content):
            yield item, str(BytesHeaderParser().parsebytes(content.data).get("message-id", ""))


def _bare(message_id: str) -> str:
    return message_id.strip().removeprefix("<").partition(">")[0]
