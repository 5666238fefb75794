"""Finds the folders whose names count time off the calendar: `Year 5`, `Autumn 2025`, `Nov-Jan`.

No name says when Year 5 or the autumn term was. So these folders are periods only once their
documents have shown it, which `year_folders` judges.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sorterd.dates.fields import ERA_STARTS, Field, Pattern
from sorterd.dates.period_names import TOKEN, read_period_name
from sorterd.dates.stamps import Stamp, read_stamp
from sorterd.dates.words import is_filler, month_named, plain, word_set

_COUNTED_YEARS = word_set("""
    year yr y grade class form klasse klassenstufe schuljahr jahr lehrjahr groep klas leerjaar jaar
    année classe año curso grado anno ano série årskurs åk klass år trinn klasa luokka ročník
    osztály sınıf класс 年 年生 年级 학년
""")
_COUNTED_TERMS = word_set("""
    term termin block blok periode bimestre cuatrimestre quadrimestre 学期 학기
""")
_NAMED_TERMS = word_set("""
    spring summer autumn fall winter michaelmas lent hilary trinity easter frühling frühjahr sommer
    herbst ws ss wise sose wintersemester sommersemester printemps été automne hiver primavera
    verano otoño invierno estate autunno inverno verão outono lente voorjaar zomer herfst najaar
    vår höst vt ht 春 夏 秋 冬 春学期 秋学期 前期 後期
""")
_MOST_COUNTED = 13
_YEARS = re.compile(r"(?<![0-9])((?:19|20)[0-9]{2})(?:([-–_])([0-9]{2}))?(?![0-9])")
_PUNCTUATION = " -_.,–—()[]ºª°"


class Step(NamedTuple):
    """A step is what the path of a folder would say, if its sequence proved to be one of time."""

    path: str
    category: str
    pattern: Pattern
    number: int
    """The year of a term, the count of a year, or the ordinal of the first day of a stamp."""
    term: str
    """The plain words that name a term, such as `autumn`. A counted year has none."""
    stamp: Stamp | None = None


@lru_cache(maxsize=8)
def sequences_in(paths: frozenset[str]) -> dict[str, list[Step]]:
    """Return the steps of each possible sequence, under a key that a new step does not change."""
    found: dict[str, list[Step]] = defaultdict(list)
    for path in sorted(paths):
        if re.search("[0-9]", path) and (read := _term(path) or _counted_year(path)):
            found[read[0]].append(read[1])
        elif stamp := read_stamp(path):
            rest = _joined(
                *(x.strip(_PUNCTUATION) for x in _without(path, stamp.matches).split("/"))
            )
            step = Step(path, rest, stamp.pattern, stamp.start.toordinal(), "", stamp)
            found[f"{stamp.days} days of {rest}"].append(step)
    return {key: steps for key, steps in found.items() if _is_a_sequence(steps)}


def counted_years_in(text: str) -> Iterator[int]:
    """Yield the numbers of the counted years that a plain text names."""
    for line in text.splitlines():
        words = TOKEN.findall(line)
        yield from (int(words[number]) for number, _ in _counts(words, _COUNTED_YEARS))


def _is_a_sequence(steps: Sequence[Step]) -> bool:
    """Return whether there are several steps, and not just quarters that the names alone give."""
    terms = {step.term for step in steps}
    if terms == {""}:
        return len({step.number for step in steps}) > 1
    return len(terms) > 1 and not all(
        (name := read_period_name(term)) and name.length in (3, 6) for term in terms
    )


def _counted_year(path: str) -> tuple[str, Step] | None:
    if _YEARS.search(path):
        return None
    levels = path.split("/")
    for depth, level in enumerate(levels):
        tokens = list(TOKEN.finditer(level))
        for number, word in _counts([plain(token[0]) for token in tokens], _COUNTED_YEARS):
            digits, above, below = tokens[number], levels[:depth], levels[depth + 1 :]
            topic = _without(level, tokens[min(number, word) : max(number, word) + 1])
            pattern = (
                "/".join([*above, level[: digits.start()]]),
                Field("counted year", 1 + digits[0].startswith("0")),
                "/".join([level[digits.end() :], *below]),
            )
            step = Step(path, _joined(*above, topic, *below), pattern, int(digits[0]), "")
            return f"years of {_joined(*above, topic)}", step
    return None


def _term(path: str) -> tuple[str, Step] | None:
    levels = path.split("/")
    years = [(depth, int(m[1])) for depth, x in enumerate(levels) for m in _YEARS.finditer(x)]
    for depth, level in enumerate(levels if years else ()):
        if tokens := _words_of_a_term(level):
            # The year is the nearest, or the first of two that belong together: `2025-26`.
            last, nearest = min(years, key=lambda pair: abs(pair[0] - depth))
            year = next(each for _, each in years if abs(each - nearest) <= 1)
            rest = [*levels[:depth], _without(level, tokens), *levels[depth + 1 :]]
            rest = [_without(each, _own_years(each, year)) for each in rest]
            term = " ".join(plain(token[0]) for token in tokens)
            step = Step(path, _joined(*rest), _with_years(path, year), year, term)
            return f"terms of {_joined(*rest[: max(depth, last) + 1])}", step
    return None


def _words_of_a_term(name: str) -> list[re.Match[str]]:
    """Return the tokens of a name that make it a term's: a season, a count or two months."""
    tokens = list(TOKEN.finditer(name))
    words = [plain(token[0]) for token in tokens]
    for places in _counts(words, _COUNTED_TERMS):
        return tokens[min(places) : max(places) + 1]
    if not _NAMED_TERMS.isdisjoint(words):
        return [t for t in tokens if plain(t[0]) in _NAMED_TERMS or plain(t[0]) in _COUNTED_TERMS]
    long = [token for token in tokens if len(token[0]) > 2 and token[0].isalpha()]
    months = [token for token in long if month_named(token[0])] if long[1:] else []
    return months if len(months) == 2 else []


def _counts(words: Sequence[str], units: frozenset[str]) -> Iterator[tuple[int, int]]:
    """Yield the places of each small number and of the unit beside it, as in `3rd grade`."""
    for place, word in enumerate(words):
        if word.isdecimal() and len(word) <= 2 and 0 < int(word) <= _MOST_COUNTED:
            before, after = "".join(words[place - 1 : place]), words[place + 1 : place + 3]
            if before in ("r", "年") or before.endswith(tuple(ERA_STARTS)):
                continue  # It is the year of an era, or the month after a year.
            if before in units:
                yield place, place - 1
            elif after and after[0] in units:
                yield place, place + 1
            elif after[1:] and after[1] in units and is_filler(after[0]):
                yield place, place + 2


def _own_years(text: str, year: int) -> list[re.Match[str]]:
    return [match for match in _YEARS.finditer(text) if abs(int(match[1]) - year) <= 1]


def _with_years(path: str, year: int) -> Pattern:
    """Return a path's pattern, in which only its years vary."""
    pattern: list[str | Field] = []
    end = 0
    for match in _own_years(path, year):
        later = int(match[1]) - year
        pattern += [path[end : match.start()], Field("counted year", later=later)]
        end = match.end(1)
        if not later and match[3] == str(year + 1)[2:]:
            pattern += [match[2], Field("next year", 2)]
            end = match.end()
    return (*pattern, path[end:])


def _without(name: str, matches: Sequence[re.Match[str]]) -> str:
    for match in reversed(matches):
        name = f"{name[: match.start()].rstrip(_PUNCTUATION)} {name[match.end() :]}"
    return " ".join(name.split()).strip(_PUNCTUATION) if matches else name


def _joined(*levels: str) -> str:
    return "/".join(filter(None, levels))
