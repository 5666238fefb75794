"""What a report is made from. A `Sorter` whose model has caught up is one."""

from typing import Any, Protocol

from sorterd.config.profile import Profile
from sorterd.journal import Journal
from sorterd.journal.items import Item
from sorterd.model.gate import Gate
from sorterd.model.model import Model
from sorterd.reports.naming import title_of


class Learned(Protocol):
    model: Model
    gate: Gate


class Source(Protocol):
    profile: Profile
    journal: Journal

    @property
    def learner(self) -> Learned: ...

    def location_of(self, item: Item) -> str: ...


def quote(source: Source, items: list[Item]) -> dict[str, Any]:
    """Name some documents. The digests let the shelf withdraw the names when one is deleted."""
    documents = source.journal.documents(items)
    named = [
        {
            "title": title_of(item, documents.get(item.id)),
            "folder": item.category,
            "path": source.location_of(item),
        }
        for item in items
    ]
    return {"documents": named, "digests": sorted({item.digest.hex() for item in items})}
