"""Turns documents into the blend's vectors: a unit vector for each field, side by side."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.model.features.rows import Rows
from sorterd.model.matrices import (
    Dense,
    Half,
    Mask,
    Positions,
    Sparse,
    column_sums,
    ratio,
    with_values,
)
from sorterd.model.text.fields import Field

# Full inverse document frequency lets rare words drown the rest of a short message.
_IDF_POWER = 0.75
_LEAST_IDF = 0.3
_ROWS_AT_A_TIME = 4096


@dataclass(frozen=True)
class FieldSpace:
    """Computes x = log(1 + count) * idf, and scales each field to the root of its weight.

    So x . y is the weighted sum of the fields' cosines. The columns are the embedding's
    dimensions, if any, and then `term * len(Field) + field`.
    """

    idf: Half
    """(0.3 + log((N + 1) / (df + 1))) ** 0.75 by term and field. The last is for any new term."""
    centre: Dense
    """What all embeddings have in common, which says nothing of a folder."""

    @classmethod
    def fit(cls, rows: Rows) -> "FieldSpace":
        frequencies = np.append(column_sums(rows.fields), 0).astype(np.float32)
        frequencies[Field.BODY : -1 : len(Field)] = column_sums(rows.counts)
        idf = (_LEAST_IDF + np.log((len(rows) + 1) / (frequencies + 1))) ** _IDF_POWER
        return cls(idf.astype(np.float16), rows.embeddings.sum(axis=0) / np.float32(len(rows) + 1))

    def vectors(
        self, rows: Rows, weights: NDArray[np.float64], positions: Positions | None = None
    ) -> Sparse:
        """Return the vectors of the rows at these positions, or else of all."""
        roots = np.sqrt(weights).astype(np.float32)
        at = np.arange(len(rows)) if positions is None else positions
        batches = np.array_split(at, len(at) // _ROWS_AT_A_TIME + 1)
        terms = sparse.vstack(
            [self._terms(rows.counts[some], rows.fields[some], roots) for some in batches], "csr"
        )
        if not len(self.centre):
            return terms
        embeddings = rows.embeddings[at]
        embeddings = (embeddings - self.centre) * embeddings.any(axis=1, keepdims=True)
        return sparse.hstack([sparse.csr_array(embeddings * roots[Field.EMBEDDING]), terms], "csr")

    def idf_in_body(self, terms: NDArray[np.integer]) -> Dense:
        return self.idf.take(terms * len(Field) + Field.BODY.value, mode="clip").astype(np.float32)

    def term_and_field(self, columns: NDArray[np.int32]) -> tuple[NDArray[np.int32], ...]:
        """Return each column's term and field. The term is negative in the embedding's columns."""
        term, field = np.divmod(columns - len(self.centre), len(Field))
        return term, np.where(term < 0, Field.EMBEDDING.value, field)

    def columns_of(self, kept_terms: Mask) -> Mask:
        return np.concatenate([np.ones(len(self.centre), np.bool_), kept_terms.repeat(len(Field))])

    def only(self, kept_terms: Mask) -> "FieldSpace":
        kept = kept_terms.repeat(len(Field))[: len(self.idf) - 1]
        return replace(self, idf=self.idf[np.append(kept, True)])

    def _terms(self, counts: Sparse, fields: Sparse, roots: Dense) -> Sparse:
        columns = counts.indices * len(Field) + Field.BODY.value
        body = sparse.csr_array((counts.data, columns, counts.indptr), fields.shape)
        both = body + fields
        values = np.log1p(both.data) * self.idf.take(both.indices, mode="clip")
        cells = np.arange(both.shape[0]).repeat(np.diff(both.indptr)) * len(Field)
        cells += both.indices % len(Field)
        squares = np.bincount(cells, values * values, both.shape[0] * len(Field))
        scales = ratio(roots, np.sqrt(squares).reshape(-1, len(Field))).astype(np.float32)
        return with_values(both, values * scales.ravel()[cells])
