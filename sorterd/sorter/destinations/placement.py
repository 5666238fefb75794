"""Chooses the folder and the name with which a document is filed in a category."""

import datetime
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from sorterd.config.profile import ProfileSettings, Rule
from sorterd.conventions import Conventions
from sorterd.conventions.periods import FolderChoice
from sorterd.dates.file_names import may_be_generated
from sorterd.dates.own_date import OwnDate
from sorterd.documents import Document
from sorterd.journal.tables.folders import KnownFolder
from sorterd.naming.rule_templates import name_from, needs_date, with_date
from sorterd.sorter.destinations.categories import categorise
from sorterd.stores.patterns import caseless


class Placement(NamedTuple):
    """A placement says where a document would be filed, and as what."""

    path: str
    """The folder below the archive, which need not exist yet."""
    date: OwnDate
    name: str = ""
    """The file's new name, or nothing if it keeps its own."""
    naming: str = ""
    """Why sorterd gives it that name. This is empty for a name that the user chose."""
    periods: tuple[str, ...] = ()
    """The folders to choose from if the period is in doubt. The first is `path`."""
    doubt: str = ""
    """Why the period is in doubt, if it is."""


class Destinations:
    """Places documents among the folders as they are now. An instance serves one pass."""

    def __init__(
        self, folders: Iterable[KnownFolder], settings: ProfileSettings, conventions: Conventions
    ) -> None:
        conventions.refresh()
        self._settings = settings
        self._conventions = conventions
        self._category_of = {f.path: f.category for f in folders if f.path and f.category}
        self._known = list(self._category_of)
        self._categories = {caseless(category): category for category in self._category_of.values()}
        self._has_periods = {
            category
            for path, category in self._category_of.items()
            if caseless(path) != caseless(category)
        }

    def category_of(self, path: str) -> str:
        """Return the category that a path, as the user typed it, has or would have."""
        if path not in self._category_of:
            established, dated = set(self._categories.values()), self._settings.dated_folders
            paths, findings = [*self._known, path], self._conventions.findings
            self._category_of[path] = categorise(paths, established, dated, findings)[path]
        return self._category_of[path]

    def date_of(self, document: Document, category: str | None) -> OwnDate:
        """Return a document's own date, read as the papers of a category are."""
        return self._conventions.date_of(document, category)

    def place(self, wanted: str, document: Document, day: datetime.date | None = None) -> Placement:
        """Place a document in a category, in one of its folders, or in a folder yet to be made.

        `day` is the user's word for the document's date.
        """
        category = self._categories.get(caseless(wanted))
        if category is None:
            folder = FolderChoice([self._as_spelt(wanted)])
        else:
            folder = FolderChoice([category])
        filed_in = category or self.category_of(folder.paths[0])
        date = OwnDate(day, "you gave it") if day else self.date_of(document, filed_in)
        if category in self._has_periods:
            folder = self._conventions.of(filed_in).periods.folder_for(document, date, bool(day))
            folder = folder._replace(paths=[self._as_spelt(path) for path in folder.paths])
            self._category_of |= dict.fromkeys(folder.paths, filed_in)
        name, naming = self._learned_name(filed_in, document, date)
        periods = tuple(folder.paths) if folder.doubt else ()
        return Placement(folder.paths[0], date, name, naming, periods, folder.doubt)

    def place_by_rule(self, rule: Rule, document: Document) -> Placement:
        """Place a document as a rule says, filling in its templates."""
        wanted = (rule.folder or "").strip("/")
        if needs_date(wanted):
            likely = self.category_of(with_date(wanted, datetime.date.today()))
            date = self.date_of(document, likely)
            if date.day is None:
                paths = tuple(with_date(wanted, day) for day in date.candidates)
                return Placement(likely, date, periods=paths, doubt=date.reason)
            wanted = with_date(wanted, date.day)
        placement = self.place(wanted, document)
        if rule.rename is None or not document.name:
            return placement
        name = name_from(rule.rename, document, placement.date.day) or ""
        return placement._replace(name=name, naming="it is named by that rule" if name else "")

    def _learned_name(self, category: str, document: Document, date: OwnDate) -> tuple[str, str]:
        """Return the name that the owner would give a file and why, or two empty strings."""
        if not self._settings.rename or not document.name:
            return "", ""
        is_stock = self._conventions.is_stock_name(document.name)
        if not is_stock and not may_be_generated(document.name):
            return "", ""
        return self._conventions.of(category).name_for(document, date, is_stock) or ("", "")

    def _as_spelt(self, path: str) -> str:
        """Return the path with each level that already exists in its own spelling."""
        parent, slash, name = path.rpartition("/")
        return (
            self._spellings.get(caseless(path))
            or (parent and self._as_spelt(parent)) + slash + name
        )

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {caseless(path): path for path in self._known}
