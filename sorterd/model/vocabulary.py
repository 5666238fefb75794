"""Numbers every term of an archive, and counts the terms of documents."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress, count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.documents import Document
from sorterd.model.fields import EDGE_WORDS, Field, terms_by_field
from sorterd.model.languages import Analyser, detect_language
from sorterd.model.matrices import Mask, Sparse


class Counted(NamedTuple):
    counts: Sparse
    """Documents by terms: the words of the subject, name and text, and a file's kind."""
    fields: Sparse
    """The other fields' counts, in column `term * len(Field) + field`."""


class Vocabulary:
    """Terms by column, rare ones included: the next document may make one a feature."""

    def __init__(self, language: str, stemmer: str) -> None:
        self.language = language
        """Stays "auto" until there are documents to judge by."""
        self.judged_on = 0
        """How many documents the language was detected from."""
        self.stemmer = stemmer
        self.columns: dict[str, int] = {}
        self.spellings: list[str] = []
        """For each term, the first word that gave it: people do not recognise stems."""

    def __len__(self) -> int:
        return len(self.columns)

    def __getstate__(self) -> dict[str, Any]:
        # One long string loads many times faster than a great many short ones.
        joined = {key: "\0".join(getattr(self, key)) for key in ("columns", "spellings")}
        return vars(self) | joined

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.spellings = state["spellings"].split("\0") if state["spellings"] else []
        self.columns = dict(zip(state["columns"].split("\0"), range(len(self.spellings))))  # noqa: B905

    def only(self, kept: Mask) -> "Vocabulary":
        """A vocabulary of the kept terms, in the same order."""
        smaller = Vocabulary(self.language, self.stemmer)
        smaller.judged_on = self.judged_on
        flags = kept.tolist()
        smaller.columns = dict(zip(compress(self.columns, flags), count()))
        smaller.spellings = list(compress(self.spellings, flags))
        return smaller

    def settle_language(self, documents: Sequence[Document]) -> None:
        if self.language == "auto":
            self.language = detect_language(f"{each.subject}\n{each.text}" for each in documents)
            self.judged_on = len(documents)

    def terms(self, distinct_words: Sequence[str]) -> list[str | None]:
        """Each word's stem, or None for a stop word. Addresses and the like stay as they are."""
        if self.language == "auto":
            return [None] * len(distinct_words)
        stems = Analyser(self.language, self.stemmer).terms(distinct_words)
        pairs = zip(distinct_words, stems, strict=True)
        return [word if ":" in word else stem for word, stem in pairs]


class TermCounter:
    """Counts batch after batch, stemming each distinct word only the first time it is met.

    Unless it may grow the vocabulary, it gives unknown terms columns of its own beyond the
    vocabulary's, because a document that is mostly unknown words is unlike anything filed.
    """

    def __init__(self, vocabulary: Vocabulary, *, grow: bool) -> None:
        self._vocabulary = vocabulary
        self._grow = grow
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._columns = array("i")
        self._unknown: dict[str, int] = {}

    def __len__(self) -> int:
        """How many distinct words it remembers."""
        return len(self._numbers)

    def count(self, documents: Sequence[Document]) -> Counted:
        runs = [run for document in documents for run in terms_by_field(document)]
        lengths = np.fromiter(map(len, runs), np.intp, len(runs))
        numbered = map(self._numbers.__getitem__, chain.from_iterable(runs))
        numbers = np.fromiter(numbered, np.int32, lengths.sum())
        fresh = list(islice(reversed(self._numbers), len(self._numbers) - len(self._columns)))
        self._columns.fromlist(self._look_up(fresh[::-1]))

        columns = np.asarray(self._columns)[numbers]
        kept = np.flatnonzero(columns >= 0)
        columns, ends = columns[kept], np.searchsorted(kept, np.cumsum(lengths))
        lengths = np.diff(ends, prepend=0)
        row, field = (
            np.repeat(part.astype(np.int32), lengths)
            for part in np.divmod(np.arange(len(runs)), Field.THREAD + 1)
        )
        text, place = field == Field.BODY, np.arange(len(columns))
        opening = text & (place < np.repeat(ends - lengths + EDGE_WORDS, lengths))
        closing = text & (place >= np.repeat(ends - EDGE_WORDS, lengths))
        first = columns * len(Field)
        others = [
            (row[~text], first[~text] + field[~text]),
            (row[opening], first[opening] + Field.OPENING.value),
            (row[closing], first[closing] + Field.CLOSING.value),
        ]
        other_rows, other_columns = np.concatenate(others, axis=1)
        body, width = field <= Field.KIND, len(self._vocabulary) + len(self._unknown)
        return Counted(
            _tally(row[body], columns[body], (len(documents), width)),
            _tally(other_rows, other_columns, (len(documents), width * len(Field))),
        )

    def _look_up(self, distinct_words: list[str]) -> list[int]:
        """Each word's column; -1 for a stop word."""
        known, spellings, found = self._vocabulary.columns, self._vocabulary.spellings, []
        for word, term in zip(distinct_words, self._vocabulary.terms(distinct_words), strict=True):
            column = known.get(term) if term else -1
            if term and column is None and self._grow:
                column = known[term] = len(spellings)
                spellings.append(word)
            elif column is None:
                column = self._unknown.setdefault(term or "", len(known) + len(self._unknown))
            found.append(column)
        return found


def _tally(rows: NDArray[np.int32], columns: NDArray[np.int32], shape: tuple[int, int]) -> Sparse:
    """How often each (row, column) occurs. One sort is far quicker than scipy's row by row."""
    cells, counts = np.unique((rows.astype(np.int64) << 32) | columns, return_counts=True)
    starts = np.searchsorted(cells, np.arange(shape[0] + 1) << 32).astype(np.int32)
    return sparse.csr_array((counts.astype(np.float32), cells.astype(np.int32), starts), shape)
