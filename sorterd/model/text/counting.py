"""Counts the terms of documents, as a whole and field by field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.dates.file_names import origin_of
from sorterd.documents import Document
from sorterd.model.matrices import Sparse, spans
from sorterd.model.text.fields import EDGE_WORDS, Field, runs_by_field
from sorterd.model.text.keys import Words
from sorterd.model.text.leading import Hashes, leading_words
from sorterd.model.text.vocabulary import STOP_WORD, Vocabulary

# A name is kept apart from a file's words, since it may have been given after filing. It joins
# them if they are fewer than these, stop words aside. A device's name joins only an empty text.
_FEWEST_WORDS = 5
_RUNS = Field.THREAD + 1
_OWN_COLUMNS = np.array([field for field in Field if field not in (Field.BODY, Field.EMBEDDING)])


class Counted(NamedTuple):
    """Holds the term counts of some documents."""

    counts: Sparse
    """Documents by terms: the words of the subject and the text or name, and a file's kind."""
    fields: Sparse
    """The other fields' counts, in column `term * len(Field) + field`."""
    leading: Hashes
    """The first words of each text."""


def count_terms(documents: Sequence[Document], vocabulary: Vocabulary, *, grow: bool) -> Counted:
    """Count terms. Unless the vocabulary is to grow, unknown ones get columns beyond its own."""
    words = Words([run for document in documents for run in runs_by_field(document)])
    columns = vocabulary.columns_of(words, grow=grow)
    kept = np.flatnonzero(columns != STOP_WORD)
    columns, ends = columns[kept], np.searchsorted(kept, words.run_ends)
    lengths = np.diff(ends, prepend=0).reshape(-1, _RUNS)
    starts = ends.reshape(-1, _RUNS) - lengths
    width = max(len(vocabulary), int(columns.max(initial=-1)) + 1)

    first = starts[:, Field.SUBJECT].copy()
    for row in np.flatnonzero(lengths[:, Field.BODY] < _FEWEST_WORDS).tolist():
        if not lengths[row, Field.BODY] or origin_of(documents[row].name) != "device":
            first[row] = starts[row, Field.NAME]
    body = starts[:, Field.KIND + 1] - first
    counts = _tally(columns[spans(first, body)], body, width)

    edge = np.minimum(lengths[:, Field.BODY], EDGE_WORDS)
    opening, closing = starts[:, Field.BODY], starts[:, Field.BODY + 1] - edge
    starts = np.column_stack([starts, opening, closing])[:, _OWN_COLUMNS]
    lengths = np.column_stack([lengths, edge, edge])[:, _OWN_COLUMNS]
    fields = np.tile(_OWN_COLUMNS, len(documents)).repeat(lengths.ravel())
    cells = columns[spans(starts.ravel(), lengths.ravel())] * len(Field) + fields
    by_field = _tally(cells, lengths.sum(axis=1), width * len(Field))
    texts = words.run_ends[Field.BODY - 1 :: _RUNS], words.run_ends[Field.BODY :: _RUNS]
    return Counted(counts, by_field, leading_words(words, *texts))


def _tally(columns: NDArray[np.integer], in_each_row: NDArray[np.intp], width: int) -> Sparse:
    """Count each column in each row. One sort is far quicker than scipy's row by row."""
    rows = np.arange(len(in_each_row) + 1) << 32
    cells, counts = np.unique(rows[:-1].repeat(in_each_row) | columns, return_counts=True)
    starts = np.searchsorted(cells, rows).astype(np.int32)
    parts = counts.astype(np.float32), cells.astype(np.int32), starts
    return sparse.csr_array(parts, (len(in_each_row), width))
