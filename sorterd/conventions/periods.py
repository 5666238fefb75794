"""Learns how one category's papers are put in periods, and chooses the folder for a new one."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sorterd.conventions.examples import documents_of
from sorterd.dates.fields import Field, write
from sorterd.dates.layouts import Layout, Period, path_like
from sorterd.dates.mentions import find_mentions, searched_part
from sorterd.dates.own_date import Habits, OwnDate, day_of, own_date
from sorterd.dates.period_rule import COUNTED, PeriodExample, PeriodRule, Statement, find_statements
from sorterd.dates.sequences import counted_years_in
from sorterd.dates.siblings import is_split_year
from sorterd.dates.stamps import thursday_of, weeks_of
from sorterd.dates.terms import Term, terms_of
from sorterd.dates.words import plain, words_in
from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.queries.examples import Example

_OFFERED = 3
_SAME_FORM = 0.5
"""Two papers are printed from one form if they have this share of their words in common."""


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
    terms: list[tuple[datetime.date, Term]]
    """The dates of the papers in each term, if the owner keeps terms now."""
    weeks: list[tuple[datetime.date, datetime.date]]
    """The dates of the papers in each week, with its Monday."""
    by_file_time: bool
    """Most of the papers state no date, and lie in the folders of their files' times."""
    loose: str | None
    """The folder without a period, if the owner keeps the newest papers there."""


class PeriodConventions:
    """Holds what some examples of a category show of its periods. The newest examples come first.

    `others` gives those of nearby categories, which are asked if the start of a year is in doubt.
    """

    def __init__(
        self,
        journal: Journal,
        layouts: Mapping[str, Layout],
        examples: Sequence[Example],
        date_habits: Callable[[], Habits],
        others: Callable[[], Iterable["PeriodConventions"]],
    ) -> None:
        self._journal = journal
        self._layouts, self._examples = layouts, examples
        self._date_habits = date_habits
        self._others = others

    def folder_for(self, document: Document, date: OwnDate, by_date_alone: bool) -> FolderChoice:
        """Return the folder for a document. The category must have folders with periods."""
        periods, today = self._periods, datetime.date.today()
        if not date.day and (periods.by_file_time or document.kind == "mail"):
            date = date._replace(day=day_of(document.date, today))
        if periods.layouts[-1].monday:
            return self._week_for(date)
        if periods.terms:
            return self._term_for(date)
        statements = [] if by_date_alone else self._statements(document)
        choice = periods.rule.choose(date, statements)
        if not choice.sure and date.day and periods.layouts[-1].fiscal:
            choice = self._borrowing_rule().choose(date, statements)
        paths = list(dict.fromkeys(self._path_of(period) for period in choice.periods))
        if choice.sure and (doubt := self._doubt_of_new(paths[0], choice.periods[0], statements)):
            choice = choice._replace(sure=False, reason=doubt)
        if choice.sure or (periods.loose and paths in ([], [periods.loose])):
            return FolderChoice(paths or [periods.loose or ""])
        if len(paths) < 2:
            paths += [layout.path for layout in reversed(periods.layouts)]
        return FolderChoice(list(dict.fromkeys(paths))[:_OFFERED], choice.reason)

    @cached_property
    def _periods(self) -> _Periods:
        today = datetime.date.today()
        filed, loose, terms, weeks = [], [], [], []
        labels = [example for example in self._examples if example.is_label]
        undated = by_file_time = 0
        for example, document in documents_of(self._journal, labels).items():
            layout, date = self._layouts[example.folder], own_date(document, self._date_habits)
            if layout.period is None:
                loose.append((layout.path, date.day or day_of(document.date, today)))
                continue
            statements = self._statements(document)
            filed.append((example, PeriodExample(layout.period, date.day, statements)))
            if layout.term and date.day:
                terms.append((date.day, Term(layout.period.year, layout.term)))
            if layout.monday and date.day:
                weeks.append((date.day, layout.monday))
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
            terms if any(each.term for each in layouts if each.period == latest) else [],
            weeks,
            by_file_time=2 * undated > len(filed) and by_file_time >= 0.9 * undated,
            loose=newer[0] if len(newer) > 1 else None,
        )

    def _layouts_in_use(self, filled: Sequence[Period]) -> list[Layout]:
        """Return the folders whose periods are as long as those that the owner filled last."""
        dated = sorted((each.period, each) for each in self._layouts.values() if each.period)
        if filled:
            year = max(period.year for period in filled)
            lengths = [period.length for period in filled if period.year == year]
            length = max(sorted(lengths), key=lengths.count)
        else:
            length = min(period.length for period, _ in dated)
        return [layout for period, layout in dated if period.length == length]

    def _term_for(self, date: OwnDate) -> FolderChoice:
        """Return the folder of a date's term. A new one is spelt as that term was the last time."""
        layouts, paths = self._periods.layouts, []
        if not date.day:
            return FolderChoice([each.path for each in layouts[::-1][:_OFFERED]], date.reason)
        for year, name in terms_of(date.day, self._periods.terms):
            same = [layout for layout in layouts if layout.term == name]
            existing = [layout.path for layout in same if layout.period == Period(year)]
            paths += existing[:1] or [path_like(same[-1], Period(year), same)]
        return FolderChoice(paths, "its date is near the start of a term" if paths[1:] else "")

    def _week_for(self, date: OwnDate) -> FolderChoice:
        """Return the folder of a date's week. A new one has a leading zero unless one lacks it."""
        layouts = self._periods.layouts[::-1]
        if not date.day:
            return FolderChoice([each.path for each in layouts[:_OFFERED]], date.reason)
        existing = {each.monday: each.path for each in layouts}
        model = min(layouts, key=lambda each: Field("week", 2) in each.pattern)
        paths = [
            existing.get(monday) or write(model.pattern, thursday_of(monday))
            for monday in weeks_of(date.day, self._periods.weeks)
        ]
        return FolderChoice(paths, "its date is near the start of a week" if paths[1:] else "")

    def _borrowing_rule(self) -> PeriodRule:
        """Return the rule, with what categories on the same calendar show of where years start."""
        rule = self._periods.rule
        for other in self._others():
            in_common, either = self._words & other._words, self._words | other._words
            if self._calendar & other._calendar or len(in_common) > _SAME_FORM * len(either):
                rule = rule.agreeing_with(other._periods.rule)
        return rule

    @cached_property
    def _calendar(self) -> set[str]:
        """Return the paths of its years' folders, their words such as `FY`, and its own name."""
        found = set()
        for layout in self._layouts.values():
            levels, topics = layout.path.split("/"), layout.category.split("/")
            for depth, level in enumerate(levels, 1):
                if layout.fiscal and level not in topics:
                    found |= {"/".join(levels[:depth]), *words_in(plain(level)), f"/{topics[-1]}"}
                    break
        return found

    @cached_property
    def _words(self) -> set[str]:
        """Return the words of its newest paper."""
        newest = documents_of(self._journal, self._examples[:1]).values()
        return {word for document in newest for word in words_in(searched_part(document.text))}

    def _statements(self, document: Document) -> list[Statement]:
        text = searched_part(f"{document.subject}\n{document.text}")
        found = find_statements(text, find_mentions(text))
        counted = (each for each in self._layouts.values() if each.ordinal)
        for zero in {each.period.year - each.ordinal for each in counted if each.period}:
            found += [Statement(COUNTED, Period(zero + count)) for count in counted_years_in(text)]
        return found

    def _doubt_of_new(self, path: str, period: Period, statements: Sequence[Statement]) -> str:
        """Say why a folder that does not exist yet may have another name, if it may."""
        if any(layout.path == path for layout in self._layouts.values()):
            return ""
        layouts = self._periods.layouts
        latest = layouts[-1]
        if latest.ordinal and Statement(COUNTED, period) not in statements:
            return "it does not show that the count of years goes on"
        spelt = path_like(latest, latest.period, layouts) if latest.period else latest.path
        has_own_words = latest.fiscal and len(words_in(spelt)) < len(words_in(latest.path))
        has_own_words |= not _remarks(latest) <= _remarks(layouts[-2:][0])
        return "you give each new one words of its own" if has_own_words else ""

    def _path_of(self, period: Period) -> str:
        """Return the period's folder, or the path that the owner would give it."""
        layouts = self._periods.layouts
        filled = {self._layouts[example.folder].path for example in self._examples}
        # The owner may have kept that year in longer or shorter periods than the present ones.
        existing = [
            (each.period.length, each.path not in filled, each.path)
            for each in self._layouts.values()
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


def _remarks(layout: Layout) -> set[str]:
    """Return what a path has in brackets or in other numbers: `2026 (current)`, `04 Tax 2025`."""
    text = "".join(part for part in layout.pattern if isinstance(part, str))
    return set(re.findall(r"[0-9]+|\([^\W\d].*?\)", text))
