"""Learns the conventions of one category: how its papers are dated, put in periods and named."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sorterd.dates.file_names import origin_of, shape_of_name
from sorterd.dates.habits import DatedExample, DateHabits
from sorterd.dates.layouts import Layout, Period, path_like
from sorterd.dates.mentions import find_mentions, searched_part
from sorterd.dates.own_date import Habits, OwnDate, day_of, own_date
from sorterd.dates.period_rule import PeriodExample, PeriodRule, Statement, find_statements
from sorterd.dates.siblings import is_split_year
from sorterd.dates.words import words_in
from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.queries.examples import Example
from sorterd.journal.tables.readings import placed

if TYPE_CHECKING:
    from sorterd.naming.habits import Naming, NamingHabits

_OFFERED = 3


class FolderChoice(NamedTuple):
    """This is the folder of a category in which a document belongs."""

    paths: list[str]
    """The likeliest comes first. There is always at least one."""
    doubt: str = ""
    """Why the period is in doubt, if it is."""


class _Periods(NamedTuple):
    """This is what a category's period folders show of the owner's habits."""

    layouts: list[Layout]
    """The folders of the length that the owner uses now, the latest last."""
    rule: PeriodRule
    by_file_time: bool
    """Most of the papers state no date, and lie in the folders of their files' times."""
    loose: str | None
    """The folder without a period, if the owner keeps the newest papers there."""


class CategoryConventions:
    """Holds what some examples of a category show. The newest examples come first."""

    def __init__(
        self,
        journal: Journal,
        layouts: Mapping[str, Layout],
        examples: Sequence[Example],
        archive_habits: Callable[[], DateHabits],
    ) -> None:
        self.layouts, self.examples = layouts, examples
        self._journal = journal
        self._archive_habits = archive_habits

    def date_habits(self) -> Habits:
        return Habits(self._date_habits, self._archive_habits())

    def folder_for(self, document: Document, date: OwnDate, by_date_alone: bool) -> FolderChoice:
        """Return the folder for a document. The category must have folders with periods."""
        periods, today = self._periods, datetime.date.today()
        if not date.day and (periods.by_file_time or document.kind == "mail"):
            date = date._replace(day=day_of(document.date, today))
        choice = periods.rule.choose(date, () if by_date_alone else _statements(document))
        paths = list(dict.fromkeys(self._path_of(period) for period in choice.periods))
        if choice.sure and self._lacks_its_words(paths[0]):
            choice = choice._replace(sure=False, reason="you give each new one words of its own")
        if choice.sure or (periods.loose and paths in ([], [periods.loose])):
            return FolderChoice(paths or [periods.loose or ""])
        if len(paths) < 2:
            paths += [layout.path for layout in reversed(periods.layouts)]
        return FolderChoice(list(dict.fromkeys(paths))[:_OFFERED], choice.reason)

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
    def _periods(self) -> _Periods:
        today = datetime.date.today()
        filed, loose = [], []
        labels = [example for example in self.examples if example.is_label]
        undated = by_file_time = 0
        for example, document in documents_of(self._journal, labels).items():
            layout, date = self.layouts[example.folder], own_date(document, self.date_habits)
            if layout.period is None:
                loose.append((layout.path, date.day or day_of(document.date, today)))
                continue
            filed.append((example, PeriodExample(layout.period, date.day, _statements(document))))
            if not date.day and (saved := day_of(document.date, today)):
                undated += 1
                by_file_time += layout.period.overlaps(Period(saved.year, saved.month, 1))
        filed.sort(key=lambda pair: -pair[0].moved_at)
        examples = [example for _, example in filed]
        layouts = self._layouts_in_use([example.period for example in examples])
        latest = layouts[-1].period or Period(today.year)
        rule = PeriodRule(
            examples, latest.length, layouts[-1].fiscal, is_split_year(layouts[-1].pattern)
        )
        end = latest.month_count + latest.length
        newer = [path for path, day in loose if day and 12 * day.year + day.month > end]
        return _Periods(
            layouts,
            rule,
            by_file_time=2 * undated > len(filed) and by_file_time >= 0.9 * undated,
            loose=newer[0] if len(newer) > 1 else None,
        )

    def _layouts_in_use(self, filled: Sequence[Period]) -> list[Layout]:
        """Return the folders whose periods are as long as those that the owner filled last."""
        dated = sorted((each.period, each) for each in self.layouts.values() if each.period)
        if filled:
            year = max(period.year for period in filled)
            lengths = [period.length for period in filled if period.year == year]
            length = max(sorted(lengths), key=lengths.count)
        else:
            length = min(period.length for period, _ in dated)
        return [layout for period, layout in dated if period.length == length]

    def _lacks_its_words(self, path: str) -> bool:
        """Return whether a folder is new, and the latest has words such as `Year 4` to itself."""
        layouts = self._periods.layouts
        if any(layout.path == path for layout in self.layouts.values()):
            return False
        latest = layouts[-1]
        spelt = path_like(latest, latest.period, layouts) if latest.period else latest.path
        return latest.fiscal and len(words_in(spelt)) < len(words_in(latest.path))

    def _path_of(self, period: Period) -> str:
        """Return the period's folder, or the path that the owner would give it."""
        layouts = self._periods.layouts
        filled = {self.layouts[example.folder].path for example in self.examples}
        # The owner may have kept that year in longer or shorter periods than the present ones.
        existing = [
            (each.period.length, each.path not in filled, each.path)
            for each in self.layouts.values()
            if each.period == period
            or (each.period and each.period.length > period.length and each.path in filled)
            if each.period and each.period.overlaps(period)
        ]
        of_the_year = [each for each in layouts if each.period and each.period.year == period.year]
        if existing and (min(existing)[0] == period.length or not of_the_year):
            return min(existing)[-1]
        latest = layouts[-1].period
        if self._periods.loose and latest and period > latest:
            return self._periods.loose
        return path_like((of_the_year or layouts)[-1], period, layouts)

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


def documents_of(journal: Journal, examples: Sequence[Example]) -> dict[Example, Document]:
    """Return the examples' documents, each with its name only if the owner may have chosen it."""
    readings = journal.readings.get({example.digest for example in examples})
    named = not journal.holds_mail
    return {
        each: placed(reading.document, each.key * (named and not each.has_learned_name), each.date)
        for each in examples
        if (reading := readings.get(each.digest))
    }


def dated_example(document: Document, layout: Layout | None) -> DatedExample:
    """Return what a filed document can teach about dates."""
    mentions = find_mentions(searched_part(document.text)) if document.kind != "mail" else []
    period = layout.period if layout and not layout.fiscal else None
    return DatedExample(mentions, document.name, period)


def _statements(document: Document) -> list[Statement]:
    text = searched_part(f"{document.subject}\n{document.text}")
    return find_statements(text, find_mentions(text))
