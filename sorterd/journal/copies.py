"""The same content in several folders is one document, with a label for each folder."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.tables.items import Item


class MergedDocuments(Mapping[int, Document]):
    """Maps item ids to the documents that a model should learn from.

    Of the copies that the user keeps in different folders, the first has all their labels, and the
    others have none. The items must include every copy: see `with_copies`.
    """

    def __init__(self, journal: Journal, items: Sequence[Item]) -> None:
        self._documents = journal.documents(items)
        self._labels: dict[int, tuple[str, ...]] = {}
        for copies in _in_several_folders(item for item in items if item.id in self._documents):
            self._labels |= {item.id: () for item in copies}
            self._labels[min(item.id for item in copies)] = tuple(sorted(_categories(copies)))

    def __getitem__(self, item_id: int) -> Document:
        document, labels = self._documents[item_id], self._labels.get(item_id)
        return document if labels is None else replace(document, labels=labels)

    def __contains__(self, item_id: object) -> bool:
        return item_id in self._documents

    def __iter__(self) -> Iterator[int]:
        return iter(self._documents)

    def __len__(self) -> int:
        return len(self._documents)


def with_copies(journal: Journal, items: Sequence[Item]) -> list[Item]:
    """Return the items, and then the other labelled items that have the same content."""
    ids = {item.id for item in items}
    copies = journal.items.archived_with_digests({item.digest for item in items if item.digest})
    return [*items, *(copy for copy in copies if copy.state == "label" and copy.id not in ids)]


def folders_of_content(journal: Journal, ids: Iterable[int]) -> dict[int, set[str]]:
    """Return for each item the categories that the user keeps its content in, if several."""
    items = with_copies(journal, list(journal.items.get(ids).values()))
    return {
        item.id: _categories(copies) for copies in _in_several_folders(items) for item in copies
    }


def _in_several_folders(items: Iterable[Item]) -> list[list[Item]]:
    by_digest: defaultdict[bytes, list[Item]] = defaultdict(list)
    for item in items:
        if item.state == "label" and item.gone_at is None:
            by_digest[item.digest].append(item)
    return [copies for copies in by_digest.values() if copies[1:] and len(_categories(copies)) > 1]


def _categories(items: Iterable[Item]) -> set[str]:
    return {item.category for item in items if item.category}
