"""Learns the owner's conventions for dates, periods and names from what the journal holds.

Each is learned for one category when it is first needed, from a bounded number of documents, and
is kept until those documents change. Nothing here is stored.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from sorterd.conventions.category import CategoryConventions
from sorterd.conventions.examples import dated_example, documents_of
from sorterd.conventions.periods import PeriodConventions
from sorterd.dates.file_names import origin_of, shape_of_name, stock_form
from sorterd.dates.habits import DateHabits
from sorterd.dates.layouts import Findings, Layout, read_layouts
from sorterd.dates.own_date import Habits, OwnDate, own_date
from sorterd.dates.words import plain, words_in
from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.queries.examples import Example
from sorterd.journal.records.year_runs import load_findings

NEWEST = 40
"""A category's conventions are learned from this many of its newest documents."""

_NAMES_LOOKED_AT = 300
_NAMED = 100
_OF_ONE_SHAPE = 12
_SPREAD = 60
_OF_THE_ARCHIVE = 200
_RECENT_NAMES = 1000
_FEWEST_OF_ONE_WORD = 3
_KEPT_CATEGORIES = 32
_NEAREST_CATEGORIES = 6
_ARCHIVE_SECONDS = 3600
"""A full sample of the whole archive changes little, and is used for this long."""
_NO_HABITS = DateHabits()


class Conventions:
    """Gives each category's conventions. Call `refresh` whenever the journal may have changed."""

    def __init__(self, journal: Journal, dated_folders: bool = True) -> None:
        self._journal = journal
        self._dated_folders = dated_folders
        self._categories: dict[str, CategoryConventions] = {}
        self._checked: set[str] = set()
        self._archive = _NO_HABITS
        self._archive_revision, self._archive_expires = -1, 0.0
        self._archive_checked = False

    def refresh(self) -> None:
        """Have each convention checked against the journal before it is next used."""
        self.__dict__.pop("layouts", None)
        self.__dict__.pop("_stock_names", None)
        self._checked.clear()
        self._archive_checked = False
        self._categories = dict(list(self._categories.items())[-_KEPT_CATEGORIES:])

    @property
    def findings(self) -> Findings:
        """Return what the documents have shown of folders that are named like periods."""
        return load_findings(self._journal.facts)

    @cached_property
    def layouts(self) -> dict[str, dict[str, Layout]]:
        """Return for each category the layouts of its folders, by the folders' names."""
        folders = self._journal.folders.all().values()
        paths = [folder.path for folder in folders if folder.path is not None]
        read = read_layouts(paths, self.findings) if self._dated_folders else {}
        found: dict[str, dict[str, Layout]] = defaultdict(dict)
        for folder in folders:
            if folder.path is not None and folder.category is not None:
                plain = Layout(folder.path, folder.category)
                found[folder.category][folder.name] = read.get(folder.path, plain)
        return dict(found)

    def of(self, category: str) -> CategoryConventions:
        """Return the conventions of a category, which need not exist."""
        if category not in self._checked:
            self._checked.add(category)
            layouts, examples = self.layouts.get(category, {}), self._journal.examples
            chosen = examples.newest(layouts, NEWEST)
            if len(chosen) == NEWEST:
                chosen = list(dict.fromkeys(chosen + self._further_examples(layouts)))
            known = self._categories.pop(category, None)
            if known is None or (known.examples, known.layouts) != (chosen, layouts):
                known = self.learned_from(category, chosen)
            self._categories[category] = known
        return self._categories[category]

    def learned_from(self, category: str, examples: Sequence[Example]) -> CategoryConventions:
        """Return what just these examples of a category show. The newest come first."""
        layouts = self.layouts.get(category, {})
        others = partial(self._other_fiscal_categories, category)
        return CategoryConventions(self._journal, layouts, examples, self._archive_habits, others)

    def date_of(self, document: Document, category: str | None) -> OwnDate:
        """Return a document's own date, read as the papers of a category are."""
        if category is None:
            return own_date(document, lambda: Habits(_NO_HABITS, self._archive_habits()))
        return own_date(document, lambda: self.of(category).date_habits())

    def is_stock_name(self, name: str) -> bool:
        """Return whether the archive shows that a name such as `bijlage.pdf` says nothing.

        In any language, such a name stands in several categories, or is one word that stands on
        several files, or is of a shape that the owner has replaced more than once.
        """
        kept, replaced = self._stock_names
        return kept[stock_form(name)] + replaced[plain(shape_of_name(name))] > 1

    @cached_property
    def _stock_names(self) -> tuple[Counter[str], Counter[str]]:
        """Return the evidence against each name that is kept, and each shape that was replaced."""
        examples = self._journal.examples
        recent = examples.recent_names(_RECENT_NAMES)
        files = Counter((form, where) for name, where in recent if (form := stock_form(name)))
        kept: Counter[str] = Counter()
        for (form, _), count in files.items():
            kept[form] += 1 + (count >= _FEWEST_OF_ONE_WORD and len(words_in(form)) == 1)
        shapes = (map(shape_of_name, pair) for pair in examples.replaced_names(_RECENT_NAMES))
        return kept, Counter(plain(old) for old, new in shapes if old != new)

    def _further_examples(self, layouts: dict[str, Layout]) -> list[Example]:
        """Return older examples that show the rarer series' names, and where periods start."""
        examples, further = self._journal.examples, []
        if not self._journal.holds_mail:
            shapes: Counter[str] = Counter()
            for each in examples.newest_named_by_others(layouts, _NAMES_LOOKED_AT):
                shapes[shape := shape_of_name(each.key)] += 1
                if shapes[shape] <= _OF_ONE_SHAPE and origin_of(each.key) != "device":
                    further.append(each)
            del further[_NAMED:]
        if any(layout.period for layout in layouts.values()):
            further += examples.spread(layouts, _SPREAD)
        return further

    def _other_fiscal_categories(self, category: str) -> Iterator[PeriodConventions]:
        """Yield the nearest categories in the tree whose years need not start in January."""
        others = [
            other
            for other, layouts in self.layouts.items()
            if other != category and any(layout.fiscal for layout in layouts.values())
        ]
        others.sort(key=lambda other: -len(os.path.commonpath([category, other])))
        return (self.of(other).periods for other in others[:_NEAREST_CATEGORIES])

    def _archive_habits(self) -> DateHabits:
        if not self._archive_checked and time.monotonic() >= self._archive_expires:
            self._archive_checked = True
            revision = self._journal.facts.revision()
            if revision != self._archive_revision:
                examples = self._journal.examples.of_the_archive(_OF_THE_ARCHIVE)
                documents = documents_of(self._journal, examples).values()
                self._archive = DateHabits(dated_example(each, None) for each in documents)
                self._archive_revision = revision
                if len(examples) == _OF_THE_ARCHIVE:
                    self._archive_expires = time.monotonic() + _ARCHIVE_SECONDS
        return self._archive
