"""Does the linear algebra of latent semantic indexing (survey 2.3.2), and nothing else.

The survey factors the word-by-document matrix as A = U S V'. Here rows are documents, so the
matrices passed in are A'. V is not stored: V S = A' U.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sorterd.model.matrices import (
    Dense,
    Half,
    Mask,
    Sparse,
    halved,
    sparse_product,
    squared_lengths,
)

_OVERSAMPLING = 20
_POWER_ITERATIONS = 2
_ROWS_AT_A_TIME = 4096
_FIRST_FEW = 16
# An update costs the cube of the number of documents taken in at once.
_UPDATE_BATCH = 700
_EXACT_UP_TO = 600
# Eigenvalues this far below the largest are float32 rounding, not structure.
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Lsi:
    """An LSI is the truncated SVD of the matrix of words by documents, without V."""

    basis: Dense | Half
    """U: words by dimensions."""
    singular_values: Dense
    """S, largest first."""

    @classmethod
    def compute(cls, documents: Sparse, dimensions: int, seed: int = 0) -> "Lsi":
        """Return the truncated SVD, which is randomized unless the matrix is small.

        There are fewer dimensions than asked for if the matrix has a lower rank.
        """
        if documents.shape[0] <= _EXACT_UP_TO or not documents.nnz:
            empty = cls(np.zeros((documents.shape[1], 0), np.float32), np.zeros(0, np.float32))
            return empty.update(documents, dimensions)
        from sklearn.utils.extmath import randomized_svd  # It takes a second to import.

        _, values, basis = randomized_svd(
            documents,
            dimensions,
            n_oversamples=_OVERSAMPLING,
            n_iter=_POWER_ITERATIONS,
            flip_sign=False,
            random_state=seed,
        )
        kept = values**2 > _NEGLIGIBLE * values.max() ** 2
        return cls(np.ascontiguousarray(basis[kept].T), values[kept])

    def in_half_precision(self) -> "Lsi":
        return Lsi(halved(self.basis), self.singular_values)

    def fold_in(self, documents: Sparse) -> Dense:
        """Return d' U for each document, which is the survey's d^ = d' U S^-1 scaled by S."""
        return sparse_product(documents, self.basis)

    def misses(self, documents: Sparse, share: float) -> Mask:
        """Return the documents that keep less than this share of their length when folded in."""
        least, missed = share**2 * squared_lengths(documents), np.ones(documents.shape[0], np.bool_)
        # Nearly all have that much in the first few dimensions, which are far quicker to try.
        for basis in (self.basis[:, :_FIRST_FEW], self.basis):
            lengths = squared_lengths(sparse_product(documents[missed], basis))
            missed[missed] = lengths < least[missed]
        return missed

    def fold_in_words(self, words: Sparse, coordinates: Dense) -> Dense:
        """Return new rows of U, w^ = w' V S^-1, from the words' columns and the documents' V S."""
        rows: Dense = (words.T @ coordinates) / self.singular_values**2
        return rows

    def update(self, documents: Sparse, dimensions: int) -> "Lsi":
        """SVD-updating after Zha and Simon: the truncated SVD of C = [U S, D].

        They factor the residual D - U U' D = Q R, which is dense. C'C is small, needs only
        sparse products and has the same right singular vectors Z, so the new U is C Z / S.
        U need not be orthonormal: a new word is a zero row, and a changed weight scales a row.
        """
        lsi = self
        for start in range(0, max(documents.shape[0], 1), _UPDATE_BATCH):
            old, new = lsi.basis * lsi.singular_values, documents[start : start + _UPDATE_BATCH]
            across, exact = new @ old, new.astype(np.float64)
            gram = np.block([[_gram(old), across.T], [across, (exact @ exact.T).toarray()]])
            # `across` is float32, and its rounding enters the eigenvalues unsquared.
            negligible = 1e-6 if old.size else _NEGLIGIBLE
            singular_values, mixing = _leading(gram, dimensions, negligible)
            basis = old @ mixing[: old.shape[1]]
            basis += new.T @ mixing[old.shape[1] :]
            lsi = Lsi(basis, singular_values)
        return lsi


def _gram(tall: Dense) -> NDArray[np.float64]:
    """Return C'C in double precision, because it has the square of C's condition number."""
    gram = np.zeros((tall.shape[1], tall.shape[1]))
    for start in range(0, len(tall), _ROWS_AT_A_TIME):
        block = tall[start : start + _ROWS_AT_A_TIME].astype(np.float64)
        gram += block.T @ block
    return gram


def _leading(gram: NDArray[np.float64], count: int, negligible: float) -> tuple[Dense, Dense]:
    """Return from C'C the largest singular values S of C, and the Z / S that turns C into U."""
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > negligible * values.max(initial=0))[::-1][:count]
    singular_values = np.sqrt(values[kept])
    return singular_values.astype(np.float32), (vectors[:, kept] / singular_values).astype(
        np.float32, "C"
    )
