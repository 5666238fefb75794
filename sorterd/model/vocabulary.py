"""Numbers every term of an archive, and counts the terms of documents."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, count, islice
from os.path import splitext
from typing import Any

import numpy as np
from scipy import sparse

from sorterd.documents import Document
from sorterd.model.languages import Analyser, detect_language
from sorterd.model.matrices import Mask, Sparse
from sorterd.model.words import words

# No word has a colon in it, so a kind is never taken for one.
KIND_PREFIX = "kind:"


def kind_term(document: Document) -> str:
    return KIND_PREFIX + document.kind


def words_of(document: Document) -> list[str]:
    """The words of the subject and the text and, for a file, those of its name and its kind."""
    found = words(f"{document.subject}\n\n{splitext(document.name)[0]}\n\n{document.text}")
    if document.name:
        found.append(kind_term(document))
    return found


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

    def look_up(self, distinct_words: Sequence[str], *, grow: bool) -> list[int]:
        """Each word's column; -1 for a stop word and, unless it may grow, for an unknown one."""
        if self.language == "auto":
            return [-1] * len(distinct_words)
        terms = Analyser(self.language, self.stemmer).terms(distinct_words)
        found = []
        for word, stem in zip(distinct_words, terms, strict=True):
            term = word if word.startswith(KIND_PREFIX) else stem
            if grow and term and term not in self.columns:
                self.columns[term] = len(self.spellings)
                self.spellings.append(word)
            found.append(self.columns.get(term or "", -1))
        return found


class TermCounter:
    """Counts batch after batch, stemming each distinct word only the first time it is met."""

    def __init__(self, vocabulary: Vocabulary, *, grow: bool) -> None:
        self._vocabulary = vocabulary
        self._grow = grow
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._columns = array("i")

    def count(self, documents: Sequence[Document]) -> Sparse:
        """How often each term is in each document, as wide as the vocabulary now is."""
        numbers, ends = array("i"), [0]
        for document in documents:
            numbers.fromlist(list(map(self._numbers.__getitem__, words_of(document))))
            ends.append(len(numbers))
        fresh = list(islice(reversed(self._numbers), len(self._numbers) - len(self._columns)))
        self._columns.fromlist(self._vocabulary.look_up(fresh[::-1], grow=self._grow))

        columns = np.asarray(self._columns)[np.asarray(numbers)]
        kept = np.flatnonzero(columns >= 0)
        starts = np.searchsorted(kept, ends).astype(np.int32)
        counts = sparse.csr_array(
            (np.ones(len(kept), np.float32), columns[kept], starts),
            shape=(len(documents), len(self._vocabulary)),
        )
        counts.sum_duplicates()
        # Summing leaves views of the arrays that held every occurrence.
        return counts.copy()
