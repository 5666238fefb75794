"""Learns from a category's period folders which period a document belongs to.

Two kinds of rule are tried on the documents that the owner filed. One goes by a document's own
date, with periods that start on some day: 1 January, 6 April, the first of a school year. The
other goes by the period that a document says it is about: the assessment for 2025 comes in 2026.
Where the rules that fit best disagree about a new document, its period is in doubt.
"""

import copy
import datetime
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sorterd.dates.fields import ERA_STARTS
from sorterd.dates.layouts import Period
from sorterd.dates.mentions import Mention
from sorterd.dates.own_date import OwnDate
from sorterd.dates.period_names import read_period_name
from sorterd.dates.words import words_in

_TOLERATED = 0.25
"""A rule may be wrong about this share of the owner's documents, for people misfile too."""
_FEWEST_TO_DEPART = 2
"""It takes this many documents to show that plain years and months do not follow the calendar."""
_YEAR = re.compile(
    rf"(?:(?<![\d.,/-])(?:(?:0?[1-9]|1[0-2]) ?[/.-] ?)?(?:19|20)\d\d(?: ?[-–/] ?(?:20)?\d\d)?"
    rf"|(?:{'|'.join(ERA_STARTS)})\d\d?|\bfy ?\d\d)(?![.,]?\d)"
)
COUNTED = "(counted)"
"""This is the context of a year that a text names by its count, as in `Year 5`."""
_ANYWHERE = "*"
_SPAN_CONTEXTS = "(from)", "(to)"
_LONGEST_SPAN = 370
_STRIDES = 2, 3, 4, 6, 12


class Statement(NamedTuple):
    """A statement is a period that a text names, and the word before it."""

    context: str
    period: Period


class PeriodExample(NamedTuple):
    """This is a document that the owner filed in a period's folder."""

    period: Period
    day: datetime.date | None
    statements: Sequence[Statement]


class PeriodChoice(NamedTuple):
    """This says which periods a document may belong to, and why."""

    periods: list[Period]
    """The possible periods, the likeliest first."""
    sure: bool
    reason: str


class _Start(NamedTuple):
    """Periods start so many months after the calendar's, on this day of the month."""

    months: int
    day: int = 1
    year_months: int = 0
    """For months that are kept under a fiscal year, that year starts so many months later."""
    every: int = 1
    phase: int = 0
    """Only the months whose count leaves `phase` when divided by `every` have a folder, which
    holds the months up to the next: `QE May` may be followed by `QE Aug`."""

    def period_of(self, day: datetime.date, length: int) -> Period:
        count = 12 * day.year + day.month - 1 - (day.day < self.day) - self.months
        count -= (count - self.phase) % self.every
        period = Period.around(count, length)
        return period._replace(year=(count - self.year_months) // 12) if length == 1 else period


_CALENDAR = _Start(0)


def find_statements(text: str, mentions: Sequence[Mention]) -> list[Statement]:
    """Return the years, quarters and months that a plain text names, or spans with two dates."""
    found = []
    for match in _YEAR.finditer(text):
        if any(mention.start <= match.start() < mention.end for mention in mentions):
            continue
        before = text[max(0, match.start() - 40) : match.start()].rpartition("\n")[2].split()
        after = text[match.end() : match.end() + 6].partition("\n")[0]
        written = match[0] + (after if after.startswith("年") else "")
        # The words before a year may be its month or its quarter.
        for taken in (3, 2, 1, 0):
            lead = before[len(before) - taken :] if taken <= len(before) else []
            name = read_period_name(" ".join([*lead, written]))
            if name and name.year and (not lead or (name.length < 12 and not name.topic)):
                context = words_in(" ".join(before[: len(before) - len(lead)]))[-1:]
                period = Period(name.year, name.month, name.length)
                found.append(Statement("".join(context)[-12:], period))
                break
    return found + list(_spans(mentions))


def _spans(mentions: Sequence[Mention]) -> Iterator[Statement]:
    """Yield the months in which each span such as `01/09/2026 - 30/09/2026` starts and ends."""
    for opening, closing in itertools.pairwise(mentions):
        spans = {
            (first.day, last.day)
            for first, last in itertools.product(opening.interpretations, closing.interpretations)
            if first.order == last.order and 0 < (last.day - first.day).days <= _LONGEST_SPAN
        }
        if opening.opens_range and len(spans) == 1:
            for context, day in zip(_SPAN_CONTEXTS, spans.pop(), strict=True):
                yield Statement(context, Period(day.year, day.month, 1))


class PeriodRule:
    """Chooses periods as the owner did for the examples, which come newest first.

    A `fiscal` year need not start in January. A `split` one, such as `2025-26`, starts in 2025.
    """

    def __init__(
        self, examples: Sequence[PeriodExample], length: int, fiscal: bool, split: bool = False
    ) -> None:
        self._length = length
        self._examples = [each for each in examples if each.period.length == length]
        self._dated = [(each.day, each.period) for each in self._examples if each.day]
        self._starts, self._date_errors = self._fit_starts(fiscal)
        if split:
            plausible = [each for each in self._starts if each.months + each.year_months > 0]
            self._starts = plausible or self._starts
        self._contexts = self._fit_contexts()
        stated = [(self._stated(each.statements, each.day), each) for each in self._examples]
        self._stated_right = sum(period == each.period for period, each in stated)
        self._stated_errors = sum(period not in (None, each.period) for period, each in stated)
        self._fiscal = fiscal
        self._stated_decides = not fiscal or length < 12 or self._states_fiscal_years()

    @property
    def fits(self) -> bool:
        """Return whether the documents agree with their folders under any rule."""
        return self._dates_fit or bool(self._contexts)

    @property
    def _dates_fit(self) -> bool:
        return self._date_errors <= max(_TOLERATED * len(self._dated), len(self._dated) > 2)

    def agreeing_with(self, other: "PeriodRule") -> "PeriodRule":
        """Return the rule with only those starts that the other allows too, if there are any."""
        rule = copy.copy(self)
        if other._length == self._length and other._dates_fit:
            rule._starts = [each for each in self._starts if each in other._starts] or self._starts
        return rule

    def choose(self, date: OwnDate, statements: Sequence[Statement]) -> PeriodChoice:
        """Return the period of a new document."""
        days = [date.day] if date.day else date.candidates
        by_date = list(
            dict.fromkeys(s.period_of(day, self._length) for day in days for s in self._starts)
        )
        stated = self._stated(statements, date.day)
        goes_by_subject = self._goes_by_subject()
        decides = self._stated_decides and stated in by_date and len(by_date) > 1
        if stated and (goes_by_subject or not by_date or decides):
            return PeriodChoice([stated], True, "it names that period")
        if not by_date:
            return PeriodChoice([], False, date.reason)
        if not self._dates_fit:
            return PeriodChoice(by_date, False, "the folders do not follow their papers' dates")
        if goes_by_subject:
            calendar = [_CALENDAR.period_of(day, self._length) for day in days]
            choices = list(dict.fromkeys(by_date + calendar))
            return PeriodChoice(choices, False, "it does not name the period that it is about")
        if len(by_date) > 1:
            reason = "its date is near the start of a period" if date.day else date.reason
            return PeriodChoice(by_date, False, reason)
        if stated and stated not in by_date and self._stated_errors <= self._date_errors:
            return PeriodChoice(
                [*by_date, stated], False, "it names another period than its date's"
            )
        if date.day and (other := self._by_precedent(date.day)) not in (None, *by_date):
            choices = [*by_date, other] if other else by_date
            return PeriodChoice(choices, False, "you filed the last one of that month otherwise")
        return PeriodChoice(by_date, True, "its date is in that period")

    def _goes_by_subject(self) -> bool:
        """Return whether what papers say of their period explains the folders better than dates."""
        if not self._contexts or 2 * self._stated_right < len(self._examples):
            return False
        # Papers that always come after the period in their folder's name are about that period.
        late = not self._fiscal and _CALENDAR not in self._starts
        return self._stated_errors < self._date_errors + late

    def _states_fiscal_years(self) -> bool:
        """Return whether papers name more than the year of their date, as `May 2026` would."""
        return (COUNTED, 0) in self._contexts or any(
            each.day.year != each.period.year - shift // 12
            for _, shift in self._contexts[:1]
            for each in self._examples
            if each.day and self._stated(each.statements, each.day) == each.period
        )

    def _by_precedent(self, day: datetime.date) -> Period | None:
        """Return the period if the owner's last paper from this time of year broke the rule.

        It was a slip if most of that month's other papers kept to the rule.
        """
        start = self._starts[0]
        shifts = [
            (earlier.year, period.month_count - start.period_of(earlier, self._length).month_count)
            for earlier, period in self._dated
            if earlier.month == day.month
        ]
        latest = [shift for year, shift in shifts if year == shifts[0][0]]
        if not latest or not 0 < abs(latest[0]) <= self._length:
            return None
        if 2 * latest.count(0) > len(latest):
            return None
        usual = start.period_of(day, self._length)
        return Period.around(usual.month_count + latest[0], self._length)

    def _fit_starts(self, fiscal: bool) -> tuple[list[_Start], int]:
        """Return the starts that explain the most examples, and how many they do not."""
        calendar_errors = self._errors(_CALENDAR)
        if not fiscal and calendar_errors < _FEWEST_TO_DEPART:
            return [_CALENDAR], calendar_errors
        best, fewest = [_CALENDAR], calendar_errors
        # A start on an odd day must do clearly better than those on the first of a month.
        for starts, handicap in ((self._usual_starts(fiscal), 0), (self._odd_starts(), 1)):
            if handicap and fewest <= handicap:
                break
            errors = {start: self._errors(start) for start in starts}
            least = min(errors.values())
            if least + handicap < fewest or (fiscal and not handicap):
                best, fewest = [start for start in errors if errors[start] == least], least
        return ([_CALENDAR] if _CALENDAR in best and not fiscal else best), fewest

    def _usual_starts(self, fiscal: bool) -> Iterator[_Start]:
        if self._length == 1:
            years = range(-11, 12) if fiscal else [0]
            yield from (_Start(months, 1, year) for months in (0, 1, -1, 2) for year in years)
            counts = {each.period.month_count for each in self._examples}
            every = math.gcd(*(count - min(counts) for count in counts))
            for months in range(1 - every, every + 1) if every in _STRIDES and not fiscal else ():
                yield _Start(months, every=every, phase=min(counts) % every)
            return
        for months in sorted(range(-11, 19), key=abs):
            yield _Start(months)
        yield from (_Start(3, 6), _Start(-9, 6))  # The British tax year starts on 6 April.

    def _odd_starts(self) -> Iterator[_Start]:
        months = range(-1, 2) if self._length == 1 else range(-12, 13)
        return (_Start(month, day) for month in months for day in range(2, 29))

    def _errors(self, start: _Start) -> int:
        return sum(start.period_of(day, self._length) != period for day, period in self._dated)

    def _fit_contexts(self) -> list[tuple[str, int]]:
        """Return the words after which papers name their period, best first.

        Each comes with the months by which the folder is later: `2024-25` may be kept in `FY25`.
        """
        hits: Counter[tuple[str, int]] = Counter()
        seen: Counter[str] = Counter()
        for example in self._examples:
            for context, period in self._first_by_context(example.statements, example.day).items():
                seen[context] += 1
                hits[context, example.period.month_count - period.month_count] += 1
        reliable = [
            (context, shift)
            for (context, shift), count in hits.most_common()
            if shift in (0, 12) and count >= max(2, 0.85 * seen[context])
        ]
        if len({each.period for each in self._examples}) < 2:
            reliable = [(context, shift) for context, shift in reliable if not shift]
        return sorted(reliable, key=lambda pair: pair[0] == _ANYWHERE)

    def _stated(self, statements: Sequence[Statement], day: datetime.date | None) -> Period | None:
        named = self._first_by_context(statements, day)
        for context, shift in self._contexts:
            if context in named:
                return Period.around(named[context].month_count + shift, self._length)
        return None

    def _first_by_context(
        self, statements: Sequence[Statement], day: datetime.date | None
    ) -> dict[str, Period]:
        """Return the first period after each word, and under `*` the only one if all agree."""
        found: dict[str, Period] = {}
        year = (day or datetime.date.today()).year
        for context, period in statements:
            if period.length <= self._length and year - 6 <= period.year <= year + 1:
                found.setdefault(context, Period.around(period.month_count, self._length))
        named = {period for context, period in found.items() if context not in _SPAN_CONTEXTS}
        if len(named) == 1:
            found[_ANYWHERE] = named.pop()
        return found
