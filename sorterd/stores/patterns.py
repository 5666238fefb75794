"""Folder patterns as the user writes them in the config."""

import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase


def fold(name: str) -> str:
    """One spelling for names that differ only by case or Unicode form."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def covers(patterns: Iterable[str], path: str) -> bool:
    """Whether a pattern names this folder or one above it, literally or as a glob, in any case."""
    below = fold(path) + "/"
    return any(
        below.startswith(pattern + "/") or fnmatchcase(below, pattern + "/*")
        for pattern in (fold(written).strip("/") for written in patterns)
    )
