"""Knows the words that dates are written with: months, quarters, and the fillers between them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from sorterd.dates.cldr import languages

LETTER = r"[^\s\d!-@\[-`{-¿‐-‧　-。]"
"""This matches letters and also the vowel marks of Indic scripts, which `\\w` leaves out."""

# CLDR gives no ordinal endings, and no "of" as in "the 3rd of May".
_ORDINAL_WORDS = frozenset({"st", "nd", "rd", "th", "of", "er", "e", "o", "a", "ste", "de"})
_WORD = re.compile(f"{LETTER}+")
_ACCENTS = re.compile("[\u0300-\u036f\u200e\u200f]")
_NOT_ASCII = re.compile("[^\x00-\x7f]")

MonthNames = tuple[str, ...]
"""The twelve months in one language and width."""


class _Vocabulary(NamedTuple):
    """Holds the words for dates in all the listed languages."""

    spellings: list[MonthNames]
    months: dict[str, int]
    accented: dict[str, int]
    """The months whose names have one accented letter, with `?` in its place."""
    fillers: frozenset[str]
    quarter_words: frozenset[str]


def plain(text: str) -> str:
    """Return the text in lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))


def word_set(words: str) -> frozenset[str]:
    """Return the plain forms of some words, which white space parts."""
    return frozenset(plain(words).split())


def words_in(text: str) -> list[str]:
    """Return the runs of letters in the text."""
    return _WORD.findall(text)


@lru_cache(maxsize=4096)
def month_named(text: str) -> int | None:
    """Return the number of the month that the text names, ignoring fillers such as "de"."""
    words = words_in(plain(text))
    if not words:
        return None
    vocabulary = _vocabulary()
    essential = [word for word in words if word not in vocabulary.fillers]
    return vocabulary.months.get("".join(words)) or vocabulary.months.get("".join(essential))


def month_misread(word: str) -> int | None:
    """Return the month that a plain word names but for an accented letter in it, as "aodt" does.

    OCR that is set to another language puts some other letter there.
    """
    guesses = (f"{word[:place]}?{word[place + 1 :]}" for place in range(1, len(word) - 1))
    return next(filter(None, map(_vocabulary().accented.get, guesses)), None)


def is_filler(word: str) -> bool:
    """Return whether a plain word only joins the parts of a date, as "de" and "年" do."""
    return word in _vocabulary().fillers


def is_quarter_word(word: str) -> bool:
    """Return whether a plain word means a quarter of a year, as "q" and "trimestre" do."""
    return word in _vocabulary().quarter_words


def spelling_of(names: Iterable[str]) -> MonthNames:
    """Return the set of month names that holds the most of these names."""
    wanted = {_key(name) for name in names}
    return max(_vocabulary().spellings, key=lambda each: len(wanted.intersection(_keys(each))))


@cache
def _keys(spelling: MonthNames) -> list[str]:
    return [_key(name) for name in spelling]


def _key(name: str) -> str:
    return "".join(words_in(plain(name)))


def _with_unknown_accents(names: MonthNames) -> dict[str, int]:
    forms = (_NOT_ASCII.sub("?", name.lower()) for name in names)
    return {f: n for n, f in enumerate(forms, 1) if f.count("?") == 1 and len(f) > 3}


@cache
def _vocabulary() -> _Vocabulary:
    spellings: dict[MonthNames, None] = {}
    months: dict[str, int] = {}
    accented: dict[str, int] = {}
    fillers, quarter_words = set(_ORDINAL_WORDS), set()
    for language in languages():
        pattern = language.long_date
        fillers.update(words_in(plain(re.sub(r"('.*?')|[A-Za-z]", r" \1", pattern))))
        ending = re.search(r"MMMM'(\w+)'", pattern)  # Basque declines the month in a date.
        for names in language.months:
            if not any(character.isdigit() for character in names[0]):
                spellings[names] = None
                accented |= _with_unknown_accents(names)
                for number, key in enumerate(_keys(names), 1):
                    months.setdefault(key, number)
                    months.setdefault(key + (ending[1] if ending else ""), number)
        for first, second in language.quarters:
            quarter_words.update(set(words_in(plain(first))) & set(words_in(plain(second))))
    # People also cut a name to three letters where CLDR keeps more: "Okt", "avr", "Mrz".
    for names in list(spellings):
        short = tuple(name[:3] for name in names)
        if names[0].isascii() and len(set(short)) == len(names):
            spellings[short] = None
    months |= {"mrz": 3, "maerz": 3, "fev": 2, "setiembre": 9}
    quarter_words = (quarter_words | {"qtr", "trim", "kvartal"}) - fillers - {"kw", "n", "al"}
    return _Vocabulary(
        list(spellings), months, accented, frozenset(fillers), frozenset(quarter_words)
    )
