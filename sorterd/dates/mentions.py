"""Finds the dates that a text mentions, with every way in which each can be read."""

import datetime
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sorterd.dates.fields import ERA_STARTS
from sorterd.dates.labels import meaning_of, names_a_date
from sorterd.dates.words import LETTER, is_filler, month_misread, month_named, plain, words_in

Order = Literal["dmy", "mdy", "ymd", "named"]
"""The order of day, month and year in a date of numbers alone."""

FIRST_YEAR = 1950
_OPENING = 4000
_CLOSING = 1000
_LABEL_LENGTH = 40
_BUDDHIST_ERA = 543
_BUDDHIST_YEAR = re.compile(r"(?:พ\.ศ\. ?)?(?<!\d)(25\d\d)(?!\d)")
_THAI = re.compile("[\u0e00-\u0e7f]")
_KANA = re.compile("[\u3040-\u30ff]")

_GAP = r"[^\d\n]"
_END = r"(?![0-9]|[.,:/][0-9]{2}(?![.:]))"
# Each form begins with a digit, which lets the search skip quickly over everything else.
_FORMS = re.compile(
    rf"""\d(?<!\d\d)(?:
      (?P<numbers>\d{{0,3}}\ ?[-/._]\ ?\d\d?\ ?[-/._]\ ?(?:\d{{4}}|\d\d?(?![-/.]\d{{4}}\b)))(?!\d)
    | (?P<spaced>\d\ [0-3]\d\ (?:19|20)\d\d)(?![-/.,:]?\d)
    | (?P<units>\d{{0,3}}\ ?[年년]\ ?\d\d?\ ?[月월]\ ?\d\d?)(?!\d)
    | (?P<compact>\d{{7}})(?!\d)
    | (?P<words>(?=(?:\d|\d{{3}})?{_GAP}{{1,26}}\d\d|\d{{3}}{_GAP}{{3,20}}\d))
    )""",
    re.VERBOSE,
)
_DAY_MONTH_YEAR = re.compile(rf"(\d\d?)({_GAP}{{3,26}}?)(\d{{4}}|\d\d){_END}")
_DAY_YEAR = re.compile(rf"(\d\d?)(?:st|nd|rd|th)?(?:, ?|[ ./-])(\d{{4}}){_END}")
_DAY_SHORT_YEAR = re.compile(rf"(\d\d?)(?:st|nd|rd|th)?(?:,? ?['’]|, ?)(\d\d){_END}(?! ?[a-z,])")
_YEAR_MONTH_DAY = re.compile(rf"(\d{{4}})({_GAP}{{3,20}}?)(\d\d?){_END}")
_MONTH_BEFORE = re.compile(rf"({LETTER}{{3,}})\.?[ /-]?\Z")
_TIME = re.compile(r"[ ,t@_-]{0,4}(?:[a-z]{2,4}:? {1,2})?[0-2]?\d:[0-5]\d")
_CELL_BORDER = re.compile(r" *[|\t] *| {2,}")
_NUMBER = re.compile(r"\d+")


class Interpretation(NamedTuple):
    """An interpretation is the day that a date means if its numbers are read in one order."""

    day: datetime.date
    order: Order


class Mention(NamedTuple):
    """A mention is a date in a text."""

    start: int
    end: int
    interpretations: tuple[Interpretation, ...]
    written: str
    label: str = ""
    """The text before it, back to the start of the line or to the last date."""
    has_time: bool = False
    short_year: bool = False
    irregular: bool = False
    """It could as well be a version, an account number or a part of a longer number."""
    in_range: bool = False
    opens_range: bool = False

    @property
    def context(self) -> str:
        """Return the last two words before it, by which a sender's dates are told apart."""
        return " ".join(words_in(self.label)[-2:])


def searched_part(text: str) -> str:
    """Return the plain text of the parts of a document in which its date may stand."""
    if len(text) > _OPENING + _CLOSING:
        text = f"{text[:_OPENING].rstrip('0123456789')}\n{text[-_CLOSING:].lstrip('0123456789')}"
    if not text.isascii() and _THAI.search(text):
        text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_ERA), text)
    return plain(text)


def find_mentions(text: str) -> list[Mention]:
    """Return the dates in a plain text, in order."""
    found: list[Mention] = []
    for match in _FORMS.finditer(text):
        previous_end = found[-1].end if found else 0
        if match.start() < previous_end:
            continue
        mention = _with_words(text, match) if match.lastgroup == "words" else _numeric(text, match)
        if mention is None or not mention.interpretations:
            continue
        between = text[previous_end : mention.start]
        in_range = bool(found) and _joins_a_range(between) and not _same_days(found[-1], mention)
        if in_range:
            found[-1] = found[-1]._replace(in_range=True, opens_range=True)
        found.append(
            mention._replace(
                label=f"{found[-1].label} to"
                if in_range
                else _label(text, previous_end, mention.start),
                has_time=_TIME.match(text, mention.end) is not None,
                in_range=in_range,
            )
        )
    return found


def _numeric(text: str, match: re.Match[str]) -> Mention | None:
    written, (start, end) = match[0], match.span()
    if match.lastgroup == "compact":
        year_first = _interpreted(written[:4], written[4:6], written[6:], "ymd")
        year_last = _year_last(written[:2], written[2:4], written[4:])
        return Mention(start, end, (*year_first, *year_last), written, irregular=True)
    first, second, third = _NUMBER.findall(written)
    before = text[max(0, start - 3) : start].rstrip()
    era = next((start for name, start in ERA_STARTS.items() if before.endswith(name)), 0)
    if re.search(r"(?<![a-z\d])r\Z", text[max(0, start - 2) : start]) and _KANA.search(text):
        era = ERA_STARTS["令和"]
    if era and len(first) <= 2:
        first = str(era + int(first))
    marks = set(re.findall("[-/._]", written))
    # With the same mark and more digits beside it, it is part of a longer number.
    neighbours = text[max(0, start - 2) : start][::-1], text[end : end + 2]
    irregular = len(marks) > 1 or any(n[:1] in marks and n[1:].isdecimal() for n in neighbours)
    if len(first) == 4 or match.lastgroup == "units":
        found = tuple(_interpreted(first, second, third, "ymd"))
        return Mention(start, end, found, written, irregular=irregular)
    if len(first) > 2 or len(third) == 1:
        return None
    found = (*_year_last(first, second, third), *_interpreted(first, second, third, "ymd"))
    short = len(third) == 2
    if match.lastgroup == "spaced":  # `02 10 2026` may be three cells of a table.
        label = text[max(0, start - _LABEL_LENGTH) : start].rpartition("\n")[2]
        irregular = not names_a_date(label)
    irregular = irregular or (short and (" " in written or ("." in marks and len(written) < 8)))
    return Mention(start, end, found, written, short_year=short, irregular=irregular)


def _with_words(text: str, match: re.Match[str]) -> Mention | None:
    """Return the date with a month's name in which this number stands first."""
    start = match.start()
    found = _DAY_MONTH_YEAR.match(text, start)
    if found and (month := _month_between(found[2]) or _misread_month(found[2], found[3])):
        days = tuple(_interpreted(found[3], month, found[1], "named"))
        # In "12 march 14, 2025", the first number is no day.
        if len(found[3]) == 4 or not _DAY_YEAR.match(text, found.start(3)):
            return Mention(start, found.end(), days, found[0], short_year=len(found[3]) == 2)
    if found := _DAY_YEAR.match(text, start) or _DAY_SHORT_YEAR.match(text, start):
        name = _MONTH_BEFORE.search(text, max(0, start - 14), start)
        if name and (month := month_named(name[1])):
            days = tuple(_interpreted(found[2], month, found[1], "named"))
            written, short = text[name.start() : found.end()], len(found[2]) == 2
            return Mention(name.start(), found.end(), days, written, short_year=short)
    if (found := _YEAR_MONTH_DAY.match(text, start)) and (month := _month_between(found[2])):
        following = _DAY_YEAR.match(text, found.start(3))
        if not following:
            days = tuple(_interpreted(found[1], month, found[3], "named"))
            return Mention(start, found.end(), days, found[0])
    return None


def _month_between(gap: str) -> int | None:
    gap = gap.replace(" day of ", " ")
    return month_named(gap) if "   " not in gap and len(words_in(gap)) <= 4 else None


def _misread_month(gap: str, year: str) -> int | None:
    words = [word for word in words_in(gap) if not is_filler(word)] if len(year) == 4 else []
    return month_misread(words[0]) if len(words) == 1 else None


def _year_last(first: str, second: str, year: str) -> Iterator[Interpretation]:
    yield from _interpreted(year, second, first, "dmy")
    yield from _interpreted(year, first, second, "mdy")


def _interpreted(year: str, month: str | int, day: str, order: Order) -> Iterator[Interpretation]:
    """Yield the date if there is such a day."""
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < FIRST_YEAR % 100 + 20 else 1900
    if FIRST_YEAR <= number < 2100 and len(day) <= 2:
        try:
            yield Interpretation(datetime.date(number, int(month), int(day)), order)
        except ValueError:
            return


def _label(text: str, previous_end: int, start: int) -> str:
    """Return the words before a date or, if it has a table's cell to itself, those above it."""
    before = text[max(previous_end, start - 3 * _LABEL_LENGTH) : start].rpartition("\n")[2]
    if not words_in(before) or before.endswith(("  ", "\t", "| ")):
        above, _, line = text[max(0, start - 400) : start].rpartition("\n")
        *earlier_cells, cell = _CELL_BORDER.split(line.lstrip(" |"))
        headings = _CELL_BORDER.split(above.rstrip().rpartition("\n")[2].strip(" |"))
        heading = "".join(headings[len(earlier_cells) : len(earlier_cells) + 1])
        is_heading = len(heading) <= _LABEL_LENGTH and not _NUMBER.search("".join(headings))
        if not cell and is_heading and meaning_of(before) == "unknown" != meaning_of(heading):
            return heading
    return " ".join(before.split())[-_LABEL_LENGTH:]


def _joins_a_range(between: str) -> bool:
    words = words_in(between)
    if len(between) > 12 or "\n" in between or ":" in between or _NUMBER.search(between):
        return False
    if not words:
        return any(mark in between for mark in "-–—~〜")
    if names_a_date(between):
        return False
    return len(words) <= 2 and "," not in between and not all(map(_is_unit, words))


def _is_unit(word: str) -> bool:
    return word in "日일" or (word != "a" and is_filler(word))


def _same_days(one: Mention, other: Mention) -> bool:
    return one.interpretations == other.interpretations
