"""Keeps sparse vectors as an inverted index, so that a product reads only the columns it needs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.model.matrices import Half, Mask, Sparse, spans


class Postings(NamedTuple):
    """Lists the entries of a matrix in the order of their columns."""

    columns: NDArray[np.int32]
    rows: NDArray[np.unsignedinteger]
    values: Half
    height: int

    @classmethod
    def of(cls, columns: NDArray[np.int32], by_column: Sparse) -> "Postings":
        """Index a matrix that is given transposed, with a row for each of these sorted columns."""
        height = by_column.shape[1]
        return cls(
            columns.repeat(np.diff(by_column.indptr)),
            by_column.indices.astype(np.min_scalar_type(height)),
            by_column.data.astype(np.float16),
            height,
        )

    def transposed(self, columns: NDArray[np.int32]) -> Sparse:
        """Return a row for each of these columns."""
        starts = np.searchsorted(self.columns, columns)
        lengths = np.searchsorted(self.columns, columns, side="right") - starts
        at, ends = spans(starts, lengths), np.append(0, np.cumsum(lengths)).astype(np.int32)
        parts = self.values[at].astype(np.float32), self.rows[at].astype(np.int32), ends
        return sparse.csr_array(parts, (len(columns), self.height))

    def above(self, other: "Postings") -> "Postings":
        """Return the index of this matrix with the other below it."""
        height, places = self.height + other.height, np.searchsorted(self.columns, other.columns)
        kind = np.min_scalar_type(height)
        return Postings(
            np.insert(self.columns, places, other.columns),
            np.insert(self.rows.astype(kind), places, other.rows.astype(kind) + self.height),
            np.insert(self.values, places, other.values),
            height,
        )

    def only_rows(self, kept: Mask) -> "Postings":
        at, renumbered = kept[self.rows], (np.cumsum(kept) - 1).astype(self.rows.dtype)
        rows = renumbered[self.rows[at]]
        return Postings(self.columns[at], rows, self.values[at], int(kept.sum()))

    def only_columns(self, kept: Mask) -> "Postings":
        at, renumbered = kept[self.columns], np.cumsum(kept, dtype=np.int32) - 1
        return Postings(renumbered[self.columns[at]], self.rows[at], self.values[at], self.height)
