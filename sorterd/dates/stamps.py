"""Reads the month out of a path such as `Bills/2603`, and the week out of `Hours/2026/Week 18`.

`2603` may as well be a job's number, and `W18` a form's. So these folders are periods only once
their documents have shown it, which `year_folders` judges.
"""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sorterd.dates.fields import Field, Pattern
from sorterd.dates.words import LETTER

WEEK, MONTH = 7, 31

_YEAR = re.compile(r"(?<![0-9])((?:19|20)[0-9]{2})(?![0-9])")
_MONTH_CODE = re.compile(r"(?<![0-9])([23][1-9]|30)(0[1-9]|1[0-2])(?![0-9])")
_WEEK_WORDS = "w wk week cw kw woche s sem semaine semana settimana v vecka uke uge viikko tydzień"
_WEEK_NUMBER = re.compile(
    rf"(?<!{LETTER})(?:{'|'.join(_WEEK_WORDS.split())})[ ._-]?([0-9]{{1,2}})(?![0-9])",
    re.IGNORECASE,
)
_TO_THURSDAY = datetime.timedelta(days=3)


class Stamp(NamedTuple):
    """A stamp is a month or a week that a path may name."""

    start: datetime.date
    days: int
    pattern: Pattern
    matches: list[re.Match[str]]
    """The parts of the path that name it."""


def read_stamp(path: str) -> Stamp | None:
    """Return the month or the week that a path may name, if any."""
    years = list(_YEAR.finditer(path))
    if match := _MONTH_CODE.search(path):
        year = 2000 + int(match[1])
        start, days = datetime.date(year, int(match[2]), 1), MONTH
        fields = {match.span(1): Field("year", 2), match.span(2): Field("month", 2)}
    elif years and (match := _WEEK_NUMBER.search(path)):
        year = int(years[-1][1])
        try:
            start, days = datetime.date.fromisocalendar(year, int(match[1]), 1), WEEK
        except ValueError:
            return None
        fields = {match.span(1): Field("week", len(match[1]))}
    else:
        return None
    if any(int(each[1]) != year for each in years):
        return None
    fields |= {each.span(): Field("year", 4) for each in years}
    pattern: list[str | Field] = []
    end = 0
    for span, field in sorted(fields.items()):
        pattern += [path[end : span[0]], field]
        end = span[1]
    return Stamp(start, days, (*pattern, path[end:]), sorted([match, *years], key=re.Match.start))


def thursday_of(monday: datetime.date) -> datetime.date:
    """Return the day whose year and month are those of a week, as in ISO 8601."""
    return monday + _TO_THURSDAY


def weeks_of(
    day: datetime.date, filed: Sequence[tuple[datetime.date, datetime.date]]
) -> list[datetime.date]:
    """Return the Mondays of the weeks that a day may belong to, the likeliest first.

    `filed` has each document's date and the Monday of its folder. A week's papers may come late.
    """
    fitting = Counter(
        late
        for late in sorted(range(-WEEK, 2 * WEEK + 1), key=abs)
        for dated, monday in filed
        if 0 <= (dated - monday).days - late < WEEK
    )
    most = max(fitting.values(), default=0)
    lags = [0] if fitting[0] == most else [late for late in fitting if fitting[late] == most]
    days = [day - datetime.timedelta(late) for late in lags]
    return list(dict.fromkeys(each - datetime.timedelta(each.weekday()) for each in days))
