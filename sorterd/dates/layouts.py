"""Splits folder paths into a category and a period: `Bills/2025/03` is `Bills` in March 2025.

Each level is judged together with its siblings, and with its cousins under other periods. Where
that is not enough, the documents in the folders decide (see `year_folders` and `sequences`).
"""

import datetime
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from sorterd.dates.fields import Field, Pattern, write
from sorterd.dates.period_names import PeriodName
from sorterd.dates.sequences import Step, sequences_in
from sorterd.dates.siblings import parts_of_years_among, years_among
from sorterd.dates.stamps import WEEK, thursday_of
from sorterd.dates.words import spelling_of

BY_DATE = "(by date)"
"""The category of folders whose whole path is a period, such as `2026/03 - March`."""


class Period(NamedTuple):
    """A period is a year, half, quarter or month as a folder names it, whenever it may start."""

    year: int
    month: int = 1
    """The first month, counted from the start of the year."""
    length: int = 12
    """The length in months."""

    @classmethod
    def around(cls, month_count: int, length: int) -> "Period":
        """Return the period of that length which holds the month `12 * year + month - 1`."""
        year, months_before = divmod(month_count - month_count % length, 12)
        return cls(year, months_before + 1, length)

    @property
    def month_count(self) -> int:
        return 12 * self.year + self.month - 1

    def overlaps(self, other: "Period") -> bool:
        return -other.length < other.month_count - self.month_count < self.length


class Layout(NamedTuple):
    """A layout is what a folder's path says."""

    path: str
    category: str
    period: Period | None = None
    pattern: Pattern = ()
    fiscal: bool = False
    """The path shows that its year need not start in January."""
    month_name: str = ""
    term: str = ""
    """The part of the period's year that it names, if only its documents show when that is."""
    ordinal: int = 0
    """The number by which it names its year, if it is one such as `Year 5`."""
    monday: datetime.date | None = None
    """The first day of the week that it names, if it names one."""


class Findings(NamedTuple):
    """Findings are what the documents have shown of folders whose names cannot tell."""

    not_years: frozenset[str] = frozenset()
    """The paths of the folders that are only named like years."""
    sequences: frozenset[tuple[str, int]] = frozenset()
    """The key of each sequence that is one of time, and the year to which its numbers are added."""


class YearFolder(NamedTuple):
    """A folder whose name may be a plain year, and may as well be a flat's number or a car's."""

    year: int
    path: str
    short_year: bool
    below: list[str]
    """The folder itself, and every folder in it."""


def read_layouts(paths: Iterable[str], findings: Findings | None = None) -> dict[str, Layout]:
    """Return the layout of each of an archive's folders. The result must not be changed."""
    folders, (not_years, sequences) = frozenset(paths), findings or Findings()
    by_name = _read_tree(folders, not_years, datetime.date.today().year)[0]
    steps = {
        step.path: _layout_of(step, year_zero)
        for key, year_zero in sequences
        for step in sequences_in(folders).get(key, ())
    }
    return by_name | steps if steps else by_name


def runs_of_years(paths: Iterable[str]) -> list[list[YearFolder]]:
    """Return each set of folders that their names make one category's plain years, in order."""
    return _read_tree(frozenset(paths), frozenset(), datetime.date.today().year)[1]


def path_like(model: Layout, period: Period, siblings: Collection[Layout]) -> str:
    """Return the path of a period's folder, spelt as the model and its siblings are."""
    unpadded = any(Field("month", 1) in sibling.pattern for sibling in siblings)
    # October to December do not show whether the owner pads a month with a zero.
    undecided = model.period is not None and model.period.month >= 10
    pattern = [
        Field("month", 1) if part == Field("month", 2) and unpadded and undecided else part
        for part in model.pattern
    ]
    names = [sibling.month_name for sibling in siblings if sibling.month_name]
    months = spelling_of(names) if names else ()
    return write(pattern, datetime.date(period.year, period.month, 1), months)


def _layout_of(step: Step, year_zero: int) -> Layout:
    if step.stamp:
        day, is_week = thursday_of(step.stamp.start), step.stamp.days == WEEK
        period, monday = Period(day.year, day.month, 1), step.stamp.start if is_week else None
        return Layout(step.path, step.category or BY_DATE, period, step.pattern, monday=monday)
    pattern = tuple(
        part._replace(later=part.later - year_zero) if isinstance(part, Field) else part
        for part in step.pattern
    )
    period, count = Period(year_zero + step.number), 0 if step.term else step.number
    return Layout(step.path, step.category or BY_DATE, period, pattern, True, "", step.term, count)


@lru_cache(maxsize=8)
def _read_tree(
    paths: frozenset[str], not_years: frozenset[str], this_year: int
) -> tuple[dict[str, Layout], list[list[YearFolder]]]:
    levels = {path: path.split("/") for path in sorted(paths)}
    runs: dict[str, dict[str, YearFolder]] = defaultdict(dict)
    layouts = {path: Layout(path, "") for path in levels}
    for depth in range(max(map(len, levels.values()), default=0)):
        families: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for path, layout in layouts.items():
            if depth < len(levels[path]):
                families[layout.category, layout.period is None].append(path)
        for (parent, undated), members in families.items():
            names = {levels[path][depth] for path in members}
            if undated:
                periods = years_among(names, parent.rpartition("/")[2], this_year)
            else:
                periods = parts_of_years_among(names)
            for path in members:
                name, top = levels[path][depth], "/".join(levels[path][: depth + 1])
                found = None if top in not_years else periods.get(name)
                layouts[path] = _extended(layouts[path], name, found)
                if undated and found and found.year and found.length == 12 and not found.fiscal:
                    folder = YearFolder(found.year, top, found.short_year, [])
                    runs[layouts[path].category].setdefault(top, folder).below.append(path)
    named = {p: each._replace(category=each.category or BY_DATE) for p, each in layouts.items()}
    return _with_earlier_years(named), [sorted(run.values()) for run in runs.values()]


def _with_earlier_years(layouts: dict[str, Layout]) -> dict[str, Layout]:
    """Return the layouts, with years that were put away in the category that continues them.

    `Tax/Old/2023`, `Old/Tax/2023` and `Tax/2023 done` all belong with `Tax/2024`, provided that
    the years of the one end just where those of the other begin.
    """
    dated: dict[str, list[Layout]] = defaultdict(list)
    years: dict[str, set[int]] = defaultdict(set)
    for layout in layouts.values():
        if layout.period:
            dated[layout.category].append(layout)
            years[layout.category].add(layout.period.year)
    hosts: dict[str, str] = {}
    for category, members in sorted(dated.items(), key=lambda pair: -max(years[pair[0]])):
        levels = category.split("/")
        for place, level in enumerate(levels):
            host = "/".join(levels[:place] + levels[place + 1 :])
            follows = host in years and min(years[host]) == max(years[category]) + 1
            if follows and all(_shelves(level, each, len(years[category])) for each in members):
                hosts[category] = hosts.get(host, host)
                years[host] |= years[category]
    return {
        path: each._replace(category=hosts.get(each.category, each.category))
        if each.period
        else each
        for path, each in layouts.items()
    }


def _shelves(level: str, layout: Layout, years: int) -> bool:
    """Return whether a level of a category stands above its period, or is a remark on it."""
    if level not in layout.path.split("/"):
        return years > 1 or layout.fiscal
    return level in itertools.takewhile(lambda part: isinstance(part, str), layout.pattern)


def _extended(layout: Layout, name: str, found: PeriodName | None) -> Layout:
    """Return the layout with one more level."""
    above, slash = layout.period, ("/",) if layout.pattern else ()
    year = found and (found.year or (above and above.year))
    period = Period(year, found.month, found.length) if found and year else None
    if not found or not period or (above and not above.overlaps(period)):
        pattern = (*layout.pattern, *slash, name)
        return layout._replace(category=_joined(layout.category, name), pattern=pattern)
    return layout._replace(
        category=_joined(layout.category, found.topic),
        period=above if above and above.length <= period.length else period,
        pattern=(*layout.pattern, *slash, *found.pattern),
        fiscal=layout.fiscal or found.fiscal,
        month_name=layout.month_name or found.month_name,
    )


def _joined(category: str, name: str) -> str:
    return f"{category}/{name}" if category and name else category or name
