"""Learns the conventions of one category: how its papers are dated, put in periods and named."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sorterd.conventions.examples import dated_example, documents_of
from sorterd.conventions.periods import PeriodConventions
from sorterd.dates.file_names import origin_of, shape_of_name
from sorterd.dates.habits import DateHabits
from sorterd.dates.layouts import Layout
from sorterd.dates.own_date import Habits, OwnDate, day_of, own_date
from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.queries.examples import Example
from sorterd.journal.tables.readings import placed

if TYPE_CHECKING:
    from sorterd.naming.habits import Naming, NamingHabits


class CategoryConventions:
    """Holds what some examples of a category show. The newest examples come first."""

    def __init__(
        self,
        journal: Journal,
        layouts: Mapping[str, Layout],
        examples: Sequence[Example],
        archive_habits: Callable[[], DateHabits],
        others: Callable[[], Iterable[PeriodConventions]],
    ) -> None:
        self.layouts, self.examples = layouts, examples
        self._journal = journal
        self._archive_habits = archive_habits
        self.periods = PeriodConventions(journal, layouts, examples, self.date_habits, others)

    def date_habits(self) -> Habits:
        return Habits(self._date_habits, self._archive_habits())

    def name_for(
        self, document: Document, date: OwnDate, is_stock: bool = False
    ) -> "Naming | None":
        """Return the name that the owner would give a file, if that can be told."""
        # Names that look like its own came from the same source, and show no habit of the owner's.
        if self._name_shapes <= {shape_of_name(document.name)}:
            return None
        from sorterd.naming.paper import Paper

        return self._naming.name_for(document.name, Paper(document.text, date.day), is_stock)

    @cached_property
    def _date_habits(self) -> DateHabits:
        return DateHabits(
            dated_example(document, self.layouts[example.folder] if example.is_label else None)
            for example, document in documents_of(self._journal, self.examples).items()
        )

    @cached_property
    def _named(self) -> list[Example]:
        """Return the examples whose names the owner may have chosen."""
        return [
            example
            for example in self.examples
            if not example.has_learned_name and origin_of(example.key) != "device"
        ]

    @cached_property
    def _name_shapes(self) -> set[str]:
        return {shape_of_name(example.key) for example in self._named}

    @cached_property
    def _naming(self) -> "NamingHabits":
        from sorterd.naming.habits import NamedExample, NamingHabits
        from sorterd.naming.paper import Paper

        today, examples = datetime.date.today(), []
        for example, document in documents_of(self._journal, self._named).items():
            # The date must come from the page, as it will for a paper that has no such name yet.
            day = own_date(placed(document, "", example.date), self.date_habits).day
            times = day or day_of(example.date, today), day_of(example.moved_at, today)
            recency = max(time or datetime.date.min for time in times), times[0] or today
            examples.append((recency, NamedExample(example.key, Paper(document.text, day))))
        examples.sort(key=lambda pair: pair[0], reverse=True)
        return NamingHabits(example for _, example in examples)
