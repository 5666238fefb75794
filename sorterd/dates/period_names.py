"""Reads a period out of one name, such as `Taxes 2025`, `FY26`, `Q3 2026` or `03 - March`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from sorterd.dates.fields import ERA_STARTS, ROMAN_QUARTERS, Field, Pattern, case_of
from sorterd.dates.words import LETTER, is_filler, is_quarter_word, month_named, plain, words_in

TOKEN = re.compile(rf"[0-9]+|(?:{LETTER})+")
_YEAR = re.compile(r"(?<![0-9])((?:19|20)[0-9]{2})(?![0-9])")
_FISCAL_WORDS = frozenset({"fy", "ty", "ay", "sy", "gj", "wj", "年度", "년도", "财年"})
_HALF_WORDS = frozenset({"h", "s", "hj", "hy", "half", "halbjahr", "semester", "semestre"})
_UNIT_WORDS = frozenset({"月", "월", "月分", "年分", "年第", "第", "令和"})
_LONGEST_SEPARATOR = 3


class PeriodName(NamedTuple):
    """This is what a name says of a period. Whether it is one depends on its siblings too."""

    pattern: Pattern
    year: int | None
    month: int
    """The first month of the period, counted from the start of its year."""
    length: int
    """The period's length in months."""
    topic: str
    """The rest of the name."""
    fiscal: bool
    """The name shows that its year need not start in January."""
    short_year: bool
    """Its year is a bare number of one or two digits."""
    month_name: str


def read_period_name(name: str, among_months: bool = False) -> PeriodName | None:
    """Return the period that a name holds, if any.

    `2011-12` and `Flat 3 2025` are years, unless their siblings are months.
    """
    reader = _Reader(name)
    reader.read_year(may_split=not among_months)
    reader.read_part_of_year(among_months)
    reader.read_span_of_months()
    return reader.result()


def read_anniversaries(names: Collection[str]) -> dict[str, PeriodName]:
    """Return names such as `Year to 31 March 2026` as years, if only their years ever differ."""
    with_months = [n for n in names if _YEAR.search(n) and any(map(month_named, words_in(n)))]
    if len(with_months) < 2 or len({_YEAR.sub("", name) for name in with_months}) > 1:
        return {}
    found = {}
    for name in with_months:
        parts = _YEAR.split(name)
        years = [int(year) for year in parts[1::2]]
        fields = {str(years[0]): Field("year", 4), str(years[0] + 1): Field("next year", 4)}
        if all(str(year) in fields for year in years):
            pattern = tuple(fields.get(part, part) for part in parts if part)
            found[name] = PeriodName(pattern, years[0], 1, 12, _topic_of(parts[0]), True, False, "")
    return found


def _topic_of(start: str) -> str:
    """Return the start of a name, up to its first number or month."""
    dated = (t for t in TOKEN.finditer(start) if t[0].isdecimal() or month_named(t[0]))
    return start[: next((token.start() for token in dated), None)].strip(" -_.,([")


class _Reader:
    """Claims the numbers and words of a name, one field at a time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._tokens = list(TOKEN.finditer(name))
        self._texts = [plain(token[0]) for token in self._tokens]
        self._claimed: dict[int, Pattern] = {}
        self._year: int | None = None
        self._month, self._length, self._month_name = 1, 12, ""
        self._fiscal = self._is_split = self._short_year = False

    def read_year(self, may_split: bool) -> None:
        """Claim the number that is a year, if there is one."""
        numbers = [index for index, text in enumerate(self._texts) if text.isdecimal()]
        numbers.sort(key=lambda index: not self._texts[index].startswith(("19", "20")))
        for index in sorted(numbers, key=lambda index: -len(self._texts[index])):
            text, number = self._texts[index], int(self._texts[index][:9])
            before, after = self._text_beside(index, -1), self._text_beside(index, 1)
            if before.endswith("令和") and len(text) <= 2:
                self._year, self._claimed[index] = ERA_STARTS["令和"] + number, (Field("era year"),)
            elif before == "r" and len(text) <= 2:  # `R7` may be short for 令和7年.
                self._year, self._short_year = ERA_STARTS["令和"] + number, True
                self._claimed[index - 1] = (self._tokens[index - 1][0],)
                self._claimed[index] = (Field("era year", len(text)),)
            elif len(text) == 6 and text.startswith(("19", "20")) and 1 <= number % 100 <= 12:
                self._year, self._month, self._length = number // 100, number % 100, 1
                self._claimed[index] = Field("year", 4), Field("month", 2)
            elif len(text) == 4 and number > 2100 and number // 100 + 1 == number % 100:
                self._year, self._fiscal, self._is_split = 2000 + number // 100, True, True
                self._claimed[index] = Field("year", 2), Field("next year", 2)  # FY2526
            elif len(text) == 4 or (len(text) == 2 and number > 12):
                self._year = number if len(text) == 4 else 2000 + number
                self._claimed[index] = (Field("year", len(text)),)
                following = str(self._year + 1)
                if after == following or (after == following[2:] and (may_split or after > "12")):
                    self._claimed[index + 1] = (Field("next year", len(after)),)
                    self._fiscal = self._is_split = True
                elif following in self._texts[index + 2 : index + 3] and after.isalpha():
                    self._claimed[index + 2] = (Field("next year", 4),)  # Apr 2025 - Mar 2026
                    if not month_named(after):  # 2025 to 2026
                        self._claimed[index + 1] = (self._tokens[index + 1][0],)
                    self._fiscal = self._is_split = True
                elif str(self._year - 1) in self._texts:  # Return 2026 (income of 2025)
                    self._year -= 1
                    self._claimed[index] = (Field("next year", len(text)),)
                    self._claimed[self._texts.index(str(self._year))] = (Field("year", 4),)
                self._short_year = len(text) == 2 and not self._fiscal
            else:
                continue
            if not _FISCAL_WORDS.isdisjoint((before, after)):
                self._fiscal, self._short_year = True, False
            return

    def read_part_of_year(self, among_months: bool) -> None:
        """Claim what names a half, a quarter or a month, if anything does."""
        if self._length < 12:
            return
        free = [index for index in range(len(self._texts)) if index not in self._claimed]
        small = {
            i: int(text) for i in free if (text := self._texts[i]).isdecimal() and not text[2:]
        }
        for index in free:
            text, word = self._texts[index], self._text_beside(index, 1)
            if text in ROMAN_QUARTERS and is_quarter_word(word):
                self._month, self._length = 3 * ROMAN_QUARTERS.index(text) + 1, 3
                case = case_of(self._tokens[index][0])
                self._claimed[index] = (Field("roman quarter", case=case),)
                self._claimed[index + 1] = (self._tokens[index + 1][0],)
                return
        for index, number in small.items():
            for step in (-1, 1, 2):  # The second word on allows for "1st quarter".
                word = self._text_beside(index, step)
                if not word or word.isdecimal() or not 1 <= number <= 4:
                    continue
                half = word in _HALF_WORDS and number <= 2
                if half or is_quarter_word(word):
                    self._length = 6 if half else 3
                    self._month = (number - 1) * self._length + 1
                    self._claimed[index] = (Field("half" if half else "quarter"),)
                    for other in range(index + min(step, 1), index + step + 1):
                        self._claimed[other] = (self._tokens[other][0],)
                    return
        if self._is_split or self._span_of_months():
            return  # The 3 in `Year 3 (2025-26)` is no month.
        for index, number in small.items():
            if self._year and not among_months and self._numbers_a_word(index):
                continue
            if 1 <= number <= 12 and (self._year is None or self._touches_the_period(index)):
                self._month, self._length = number, 1
                self._claimed[index] = (Field("month", len(self._texts[index])),)
                break
        for index in free:
            if self._claimed and not self._touches_the_period(index):
                continue
            month = None if index in self._claimed else month_named(self._texts[index])
            if month and self._length == 1 and month != self._month and self._year is None:
                # `01 April` counts the months of a year that starts in April.
                number = next(iter(self._claimed))
                later = (self._month - month) % 12
                self._claimed[number] = (Field("month", len(self._texts[number]), later=later),)
                self._month = month
            if month and (self._length == 12 or month == self._month):
                self._month, self._length, self._month_name = month, 1, self._tokens[index][0]
                self._claimed[index] = (Field("month name", case=case_of(self._month_name)),)
                break
        for index, number in small.items():  # The number in `03 March 2025` is the month again.
            if index not in self._claimed and self._month_name and number == self._month:
                self._claimed[index] = (Field("month", len(self._texts[index])),)

    def read_span_of_months(self) -> None:
        """Read `Jan-Mar` as a quarter, or as a gloss on the quarter or split year beside it."""
        span = self._span_of_months()
        if not span:
            return
        first, last = span.values()
        length = (last - first) % 12 + 1
        if length == 12:
            self._fiscal = self._fiscal or first > 1
            self._claimed |= {index: (self._tokens[index][0],) for index in span}
            return
        if self._length == 12 and (first - 1) % length == 0:
            self._month, self._length = first, length
        if self._length == length:
            self._month_name = self._tokens[min(span)][0]
            for index, month in span.items():
                case, later = case_of(self._tokens[index][0]), month - self._month
                self._claimed[index] = (Field("month name", case=case, later=later),)

    def _span_of_months(self) -> dict[int, int]:
        """Return the months by their places, if the name has two that span a whole period."""
        words = {index: text for index, text in enumerate(self._texts) if len(text) > 2}
        if sum(map(str.isalpha, words.values())) < 2:
            return {}
        months = {index: month for index, word in words.items() if (month := month_named(word))}
        if len(months) != 2:
            return {}
        first, last = months.values()
        return months if (last - first) % 12 + 1 in (3, 6, 12) else {}

    def result(self) -> PeriodName | None:
        """Return what was read, or None if the name is not that of a period."""
        if not self._claimed:
            return None
        pattern: list[str | Field] = []
        topic, end = "", 0
        for index, token in enumerate(self._tokens):
            text, separator, end = self._texts[index], self._name[end : token.start()], token.end()
            pattern += [separator, *self._claimed.get(index, (token[0],))]
            if index in self._claimed:
                continue
            if self._touches_the_period(index):
                if text.isdecimal() and self._length == 1:
                    return None  # A name with a whole date in it is an event.
                if text in _FISCAL_WORDS or text in _UNIT_WORDS or is_filler(text):
                    continue
            joined = not separator and index - 1 not in self._claimed
            topic += ("" if joined else separator or " ") + _without_units(token[0])
        pattern.append(self._name[end:])
        return PeriodName(
            pattern=tuple(part for part in pattern if part),
            year=self._year,
            month=self._month,
            length=self._length,
            topic=topic.lstrip(" -_.,–—()[]") + ")" * (topic[2:].count("(") > topic.count(")")),
            fiscal=self._fiscal or any(word.startswith("年度") for word in words_in(self._name)),
            short_year=self._short_year,
            month_name=self._month_name,
        )

    def _text_beside(self, index: int, step: int) -> str:
        """Return the token that many places on, unless much punctuation lies between."""
        other = index + step
        if not 0 <= other < len(self._tokens):
            return ""
        last = max(index, other)
        gap = self._tokens[last].start() - self._tokens[last - 1].end()
        return self._texts[other] if gap <= _LONGEST_SEPARATOR else ""

    def _numbers_a_word(self, index: int) -> bool:
        """Return whether an unpadded number follows a word, and a space follows it."""
        word, end = self._text_beside(index, -1), self._tokens[index].end()
        is_a_topic = word.isalpha() and not is_filler(word) and not month_named(word)
        return is_a_topic and self._texts[index][0] != "0" and self._name[end : end + 1] == " "

    def _touches_the_period(self, index: int) -> bool:
        """Return whether a field is next to this token, or has only a filler between."""
        for step in (-1, 1):
            word = self._text_beside(index, step)
            if word and index + step in self._claimed:
                return True
            if word and index + 2 * step in self._claimed and is_filler(word):
                return True
        return False


def _without_units(word: str) -> str:
    """Return a word without the units that scripts with no spaces join to it: `年度確定申告`."""
    return re.sub("^(年[度分]?|月分?)|令和$", "", word)
