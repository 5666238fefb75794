"""Judges by their documents whether folders that are named like periods are periods.

`Taxes 24` and `Taxes 25` hold one year's papers after the other's. `Flat 24` and `Flat 25`, or
`2019 Honda` and `2021 Honda`, hold papers from the same time.
"""

import datetime
import itertools
import statistics
from collections import defaultdict
from collections.abc import Sequence

from sorterd.dates.terms import Term

_YEARS_BEFORE, _YEARS_AFTER = 1, 2
"""A year's papers may come this early or late, as an estimate and an assessment do."""
_FEWEST_DATES = 4
_FEWEST_PAIRS = 9
_FEWEST_STAMPS = 3
_LEAST_NEAR = 0.6
_LEAST_IN_ORDER = 0.72
_LEAST_IN_SEQUENCE = 0.85


def are_years(dated: Sequence[tuple[int, datetime.date]], *, needs_evidence: bool) -> bool:
    """Return whether folders are years, given the folder's year and the date of each document.

    Most dates must be near their folder's year. And of two documents, the one in the later folder
    must usually be the later, which among flats or cars it is half of the time.
    """
    if len(dated) < _FEWEST_DATES:
        return not needs_evidence
    near = sum(-_YEARS_BEFORE <= day.year - year <= _YEARS_AFTER for year, day in dated)
    in_order = _pairs_in_order([(year, day.toordinal()) for year, day in dated])
    if near < _LEAST_NEAR * len(dated):
        return False
    if len(in_order) < _FEWEST_PAIRS and not needs_evidence:
        return True
    return bool(in_order) and sum(in_order) >= _LEAST_IN_ORDER * len(in_order)


def year_zero(dated: Sequence[tuple[int, datetime.date]]) -> int | None:
    """Return the year in which Year 0 began, given the folder's count and each document's date.

    If the folders are years, then taking the count off each date leaves all within twelve months.
    """
    if len(dated) < _FEWEST_DATES or len({count for count, _ in dated}) < 2:
        return None
    months = [12 * (day.year - count) + day.month - 1 for count, day in dated]
    within, start = max((sum(0 <= month - s < 12 for month in months), s) for s in set(months))
    return start // 12 if within >= _LEAST_IN_SEQUENCE * len(months) else None


def are_stamps(dated: Sequence[tuple[datetime.date, datetime.date]], days: int) -> bool:
    """Return whether folders are spans of so many days, given each document's start and date.

    Taking the start off each date must leave nearly all within one such span, at most two away.
    """
    if len(dated) < _FEWEST_DATES or len({start for start, _ in dated}) < _FEWEST_STAMPS:
        return False
    lags = [(day - start).days for start, day in dated]
    within = max(sum(0 <= lag - late < days for lag in lags) for late in range(-days, 2 * days))
    return within >= _LEAST_IN_SEQUENCE * len(lags)


def are_terms(dated: Sequence[tuple[Term, datetime.date]]) -> bool:
    """Return whether folders take turns through each year, given each document's term and date."""
    days: dict[str, list[int]] = defaultdict(list)
    for term, day in dated:
        days[term.name].append((day - datetime.date(term.year, 1, 1)).days)
    middles = {name: statistics.median_low(each) for name, each in days.items()}
    if len(dated) < _FEWEST_DATES or max(middles.values()) - min(middles.values()) > 365:
        return False
    in_order = _pairs_in_order([(middles[name], day) for name in days for day in days[name]])
    return bool(in_order) and sum(in_order) >= _LEAST_IN_SEQUENCE * len(in_order)


def _pairs_in_order(ranked: Sequence[tuple[int, int]]) -> list[bool]:
    """Return for each two documents whether the one in the later folder is the later."""
    return [
        (rank < other_rank) == (day < other_day)
        for (rank, day), (other_rank, other_day) in itertools.combinations(ranked, 2)
        if rank != other_rank and day != other_day
    ]
