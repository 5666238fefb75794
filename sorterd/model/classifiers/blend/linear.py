"""Holds the linear model that a set of documents and their dual coefficients make."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sorterd.model.classifiers.blend.postings import Postings
from sorterd.model.matrices import (
    Dense,
    Half,
    Mask,
    Positions,
    Sparse,
    compacted,
    halved,
    padded,
    sparse_product,
)

LEAST_WEIGHTS = 2**17
"""A model may always keep this many weights, and otherwise one for each entry of its vectors."""

_ROWS_AT_A_TIME = 16384


@dataclass(frozen=True)
class Linear:
    """Scores x . X' A, as x . (X' A) in the common columns and (x . X') A in the rare ones.

    Most columns are rare, and a weight for each of them in each folder would make the model grow
    as terms times folders.
    """

    duals: Half
    """A, with a row for each document and a column for each category."""
    common: NDArray[np.int32]
    weights: Dense
    """X' A, with a row for each of the common columns."""
    rare: Postings
    """X without its common columns."""

    @classmethod
    def of(cls, vectors: Sparse, duals: Dense) -> "Linear":
        columns, by_column = _by_column(vectors)
        allowed = max(LEAST_WEIGHTS, vectors.nnz) // max(duals.shape[1], 1)
        common = np.zeros(len(columns), np.bool_)
        # numpy sorts 16-bit numbers by radix, which is many times as quick.
        frequencies = np.diff(by_column.indptr).clip(max=np.iinfo(np.int16).max).astype(np.int16)
        common[np.argsort(-frequencies, kind="stable")[:allowed]] = True
        half, rare = halved(duals), Postings.of(columns[~common], by_column[~common])
        return cls(half, columns[common], _weights(by_column[common], half), rare)

    def scores(self, vectors: Sparse, categories: int) -> Dense:
        """Return a score for each vector and category, with 0 for categories that came later."""
        columns, vectors = compacted(vectors)
        common, places = self._find(columns)
        scores = vectors[:, common] @ self.weights[places]
        scores += sparse_product(vectors @ self.rare.transposed(columns), self.duals)
        return padded(scores, categories)

    def plus(self, vectors: Sparse, duals: Dense) -> "Linear":
        """Return the model with more documents, which may have more columns and categories."""
        columns, by_column = _by_column(vectors)
        (common, places), half = self._find(columns), halved(duals)
        weights = padded(self.weights, duals.shape[1])
        weights[places] += _weights(by_column[common], half)
        both = np.pad(self.duals, ((0, len(half)), (0, half.shape[1] - self.duals.shape[1])))
        both[len(self.duals) :] = half
        return replace(
            self,
            duals=both,
            weights=weights,
            rare=self.rare.above(Postings.of(columns[~common], by_column[~common])),
        )

    def minus(self, gone: Mask, vectors: Sparse) -> "Linear":
        """Return the model without the documents that are gone, whose vectors are given."""
        columns, by_column = _by_column(vectors)
        (common, places), weights = self._find(columns), self.weights.copy()
        weights[places] -= _weights(by_column[common], self.duals[gone])
        rare = self.rare.only_rows(~gone)
        return replace(self, duals=self.duals[~gone], weights=weights, rare=rare)

    def only(self, kept_columns: Mask) -> "Linear":
        kept = kept_columns[self.common]
        return replace(
            self,
            common=(np.cumsum(kept_columns, dtype=np.int32) - 1)[self.common[kept]],
            weights=self.weights[kept],
            rare=self.rare.only_columns(kept_columns),
        )

    def _find(self, columns: NDArray[np.int32]) -> tuple[Mask, Positions]:
        """Return which of the columns are common, and the rows of their weights."""
        places = np.searchsorted(self.common, columns)
        common = np.searchsorted(self.common, columns, side="right") > places
        return common, places[common]


def _by_column(vectors: Sparse) -> tuple[NDArray[np.int32], Sparse]:
    """Return the columns that have entries, and X' with a row for each of them."""
    columns, vectors = compacted(vectors)
    return columns, vectors.T.tocsr()


def _weights(by_column: Sparse, duals: Half) -> Dense:
    """Return X' A, without a whole copy of A in single precision."""
    weights = np.zeros((by_column.shape[0], duals.shape[1]), np.float32)
    for start in range(0, len(duals), _ROWS_AT_A_TIME):
        some = slice(start, start + _ROWS_AT_A_TIME)
        weights += by_column[:, some] @ duals[some].astype(np.float32)
    return weights
