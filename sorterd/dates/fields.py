"""Describes the parts of a date as they are written in the name of a folder or a file."""

import datetime
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sorterd.dates.words import MonthNames

ERA_STARTS = {"令和": 2018, "平成": 1988}
"""A year of a Japanese era plus this number is the Gregorian year."""
ROMAN_QUARTERS = "i", "ii", "iii", "iv"
_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}

Unit = Literal[
    "year",
    "next year",
    "era year",
    "counted year",
    "half",
    "quarter",
    "roman quarter",
    "month",
    "month name",
    "week",
    "day",
    "ordinal ending",
]
Case = Literal["lower", "upper", "title"]


class Field(NamedTuple):
    """A field is one part of a date, and the way in which it is written."""

    unit: Unit
    width: int = 1
    """A year is cut to this many digits, and any other number is padded to it."""
    case: Case = "title"
    later: int = 0
    """A month is written as the one so many months on, as in `Jan-Mar` and in `01 April`. A
    counted year is written as the one so many years on: in `Year 5` it is about -2020."""

    def written(self, day: datetime.date, months: MonthNames = ()) -> str:
        """Return this part of the day. A month name is taken from `months`."""
        month = (day.month - 1 + self.later) % 12 + 1
        if self.unit == "month name":
            return in_case(months[month - 1], self.case)
        if self.unit == "roman quarter":
            return in_case(ROMAN_QUARTERS[(day.month - 1) // 3], self.case)
        if self.unit == "ordinal ending":
            return _ORDINAL_ENDINGS.get(day.day, "th")
        if self.unit in ("year", "next year"):
            return str(day.year + (self.unit == "next year"))[-self.width :]
        numbers = {
            "era year": day.year - ERA_STARTS["令和"],
            "counted year": day.year + self.later,
            "half": (day.month + 5) // 6,
            "quarter": (day.month + 2) // 3,
            "month": month,
            "week": day.isocalendar().week,
            "day": day.day,
        }
        return str(numbers[self.unit]).zfill(self.width)


Pattern = tuple[str | Field, ...]
"""Literal text and fields, in the order in which they are written."""


def write(pattern: Iterable[str | Field], day: datetime.date, months: MonthNames = ()) -> str:
    """Return the pattern with its fields filled in for the day."""
    return "".join(part if isinstance(part, str) else part.written(day, months) for part in pattern)


def case_of(word: str) -> Case:
    """Return the letter case in which a word is written."""
    return "upper" if word.isupper() else "lower" if word.islower() else "title"


def in_case(text: str, case: Case) -> str:
    """Return the text in a letter case."""
    return text.upper() if case == "upper" else text.lower() if case == "lower" else text.title()
