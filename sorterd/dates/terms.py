"""Chooses a document's term by the time of year at which the owner's documents came in each."""

import bisect
import datetime
from collections.abc import Iterable
from typing import NamedTuple

_SAME_WEEK = datetime.timedelta(days=7)
_CLEARLY_NEARER = 3


class Term(NamedTuple):
    """A term is a part of a year whose name does not say when it starts."""

    year: int
    name: str


def terms_of(day: datetime.date, filed: Iterable[tuple[datetime.date, Term]]) -> list[Term]:
    """Return the term of a day or, if it falls between two, both with the nearer first.

    Each filed document stands for the same day in every year. There must be at least one.
    """
    precedents = sorted(
        (earlier.replace(year=earlier.year + years), Term(term.year + years, term.name))
        for dated, term in filed
        for earlier in [dated.replace(day=28) if (dated.month, dated.day) == (2, 29) else dated]
        for years in range(day.year - dated.year - 1, day.year - dated.year + 2)
    )
    place = bisect.bisect(precedents, day, key=lambda pair: pair[0])
    neighbours = sorted(precedents[place - 1 : place + 1], key=lambda pair: abs(pair[0] - day))
    (near, nearer), (far, further) = neighbours
    is_beside = near.month == day.month and abs(near - day) <= _SAME_WEEK
    if nearer == further or (is_beside and _CLEARLY_NEARER * abs(near - day) <= abs(far - day)):
        return [nearer]
    return [nearer, further]
