"""Judges by their names which sibling folders are periods.

A name cannot tell by itself: `2024` may be a client's number, and `2019 Honda` is a car.
"""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable

from sorterd.dates.fields import Field, Pattern
from sorterd.dates.period_names import PeriodName, read_anniversaries, read_period_name
from sorterd.dates.words import plain, words_in

_FIRST_YEAR = 1950
_WIDEST_GAP = 5
"""Bare numbers that lie further apart than this are not taken for a run of years."""
_WIDEST_GAP_WITH_WORDS = 2


def _read_all(names: Iterable[str]) -> dict[str, PeriodName]:
    """Read sibling names. `2011-12` is a month if any sibling is one."""
    found = {name: period for name in names if (period := read_period_name(name))}
    if any(period.length == 1 and period.year for period in found.values()):
        found = {name: read_period_name(name, among_months=True) or found[name] for name in found}
    return found | _semesters(found)


def _semesters(found: dict[str, PeriodName]) -> dict[str, PeriodName]:
    """Return `2025.1`, `2025.2` and `2026.1` as halves: months would go on after the second."""
    months = {name: period for name, period in found.items() if period.length == 1 and period.year}
    are_halves = all(p.month <= 2 and Field("month", 1) in p.pattern for p in months.values())
    if not are_halves or len({period.year for period in months.values()}) < 2:
        return {}
    return {
        name: period._replace(
            pattern=tuple(Field("half") if p == Field("month", 1) else p for p in period.pattern),
            month=6 * period.month - 5,
            length=6,
        )
        for name, period in months.items()
    }


def parts_of_years_among(names: Collection[str]) -> dict[str, PeriodName]:
    """Return the names below a period that narrow it or repeat it."""
    found = {name: period for name, period in _read_all(names).items() if not period.short_year}
    # `01 Taxes` is a topic, `Jan` beside `Anna` is a person, and `03` beside `17` is a number.
    months = {name: p for name, p in found.items() if not p.year and not p.topic and p.length == 1}
    several = len({period.month for period in months.values()}) > 1
    numbered = any(name.isdecimal() and len(name) == 2 and name > "12" for name in names)
    # `01 April` and `02 May` count from one start, and `05 June` and `09 July` are days.
    counted = {name: _months_later(period) for name, period in months.items()}
    one_start = several and len(set(counted.values())) == 1
    for name in months:
        # Some language has a month for most initials, such as a bank's.
        is_a_name = name.isalpha() and not several and (len(names) > 1 or name.isupper())
        if (counted[name] and not one_start) or is_a_name or (numbered and name.isdecimal()):
            del found[name]
    return {
        name: period
        for name, period in found.items()
        if period.year or period.length > 1 or not period.topic
    }


def _months_later(period: PeriodName) -> int:
    return max(part.later for part in period.pattern if isinstance(part, Field))


def is_split_year(pattern: Pattern) -> bool:
    """Return whether a name holds two years, as `2025-26` does."""
    return any(isinstance(part, Field) and part.unit == "next year" for part in pattern)


def years_among(names: Collection[str], parent: str, this_year: int) -> dict[str, PeriodName]:
    """Return the siblings that are periods, each with the topic that it shares with its series."""
    series: dict[str, dict[str, PeriodName]] = defaultdict(dict)
    found = _read_all(sorted(name for name in names if _has_digit(name)))
    found |= read_anniversaries(sorted(names))
    for name, period in (found | _years_with_own_words(found)).items():
        # `Job 9` is no year, and speaks against its sibling `Job 25`.
        if period.year or (period.topic and period.length == 1):
            repeats = all(_akin(word, parent) for word in words_in(period.topic))
            topic = "" if repeats and not _has_digit(period.topic) else period.topic
            series[plain(topic)][name] = period._replace(topic=topic)
    accepted: list[dict[str, PeriodName]] = []
    for members in sorted(
        series.values(), key=lambda members: (-len(members), _are_remarks(members))
    ):
        years = {
            name: period
            for name, period in members.items()
            if _FIRST_YEAR <= (period.year or 0) <= this_year + 1 + period.fiscal
        }
        if not years:
            continue
        if host := next((host for host in accepted if _continues(years, host, parent)), None):
            topic = next(iter(host.values())).topic
            host.update({name: period._replace(topic=topic) for name, period in years.items()})
        elif _is_series(list(years.values()), len(members) - len(years), parent, this_year):
            accepted.append(years)
    return {name: period for members in accepted for name, period in members.items()}


def _years_with_own_words(found: dict[str, PeriodName]) -> dict[str, PeriodName]:
    """Return a run of split years that each have other words, as `2025-26 Year 4`, without them."""
    split = {name: period for name, period in found.items() if is_split_year(period.pattern)}
    years = sorted(period.year or 0 for period in split.values())
    topics = {plain(period.topic) for period in split.values() if period.topic}
    is_a_run = all(later - earlier == 1 for earlier, later in itertools.pairwise(years))
    if not is_a_run or len(topics) < max(2, len(split) - 1):
        return {}
    return {
        name: period._replace(topic="", pattern=_from_first_field_to_last(period.pattern))
        for name, period in split.items()
    }


def _from_first_field_to_last(pattern: Pattern) -> Pattern:
    places = [place for place, part in enumerate(pattern) if isinstance(part, Field)]
    return pattern[places[0] : places[-1] + 1]


def _is_series(periods: list[PeriodName], others: int, parent: str, this_year: int) -> bool:
    """Return whether names with one topic are periods. `others` like them are not years."""
    years = sorted({period.year or 0 for period in periods})
    gaps = [later - earlier for earlier, later in itertools.pairwise(years)]
    gap, topic = statistics.median(gaps or [1]), periods[0].topic
    if others and (others >= len(periods) or gap > 1):
        return False
    if all(period.short_year for period in periods):
        named = bool(topic) or all(p.length < 12 or Field("era year") in p.pattern for p in periods)
        recent = years[-1] >= this_year - 2 and gap <= _WIDEST_GAP_WITH_WORDS and len(periods) > 1
        return recent and not others and (named or len(years) > 2)
    if not topic:
        return gap <= _WIDEST_GAP
    if len(periods) > 1:
        return gap <= _WIDEST_GAP_WITH_WORDS
    return periods[0].fiscal or periods[0].length in (3, 6) or _akin(topic, parent)


def _continues(members: dict[str, PeriodName], host: dict[str, PeriodName], parent: str) -> bool:
    """Return whether these are a series' other years in other words: `2023 Tax return`."""
    years, taken = ({period.year or 0 for period in each.values()} for each in (members, host))
    topic, host_topic = (next(iter(each.values())).topic for each in (members, host))
    nearest = min(abs(year - other) for year in years for other in taken)
    is_remark = nearest == 1 and not host_topic and _are_remarks(members)
    return 0 < nearest <= _WIDEST_GAP_WITH_WORDS and (
        is_remark or _akin(topic, host_topic or parent)
    )


def _are_remarks(members: dict[str, PeriodName]) -> bool:
    """Return whether the names' words are all in brackets, as in `2024 (filed)`."""
    return all(
        period.topic and name.endswith((f"({period.topic})", f"[{period.topic}]"))
        for name, period in members.items()
    )


def _akin(text: str, other: str) -> bool:
    """Return whether a word of one begins a word of the other, as "tax" and "taxes" do."""
    for pair in itertools.product(words_in(plain(text)), words_in(plain(other))):
        shorter, longer = sorted(pair, key=len)
        if shorter == longer or (len(shorter) >= 3 and longer.startswith(shorter)):
            return True
    return False


def _has_digit(name: str) -> bool:
    return any(map(str.isdecimal, name))
