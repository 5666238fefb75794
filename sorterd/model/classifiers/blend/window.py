"""Fits exact kernel ridge regression on the newest documents, to what the older leave over."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sorterd.model.classifiers.blend.weights import Weights, toeplitz
from sorterd.model.matrices import (
    Dense,
    Half,
    Mask,
    Positions,
    Sparse,
    halved,
    inner_products,
    one_below_another,
    padded,
)

# When a document is ranked, the user has filed nothing of the last few arrivals yet.
ARRIVING_TOGETHER = 25
_ROWS_AT_A_TIME = 128


@dataclass(frozen=True)
class Window:
    """Holds the newest labelled documents, oldest first."""

    label_versions: NDArray[np.int64]
    vectors: Sparse
    products: Half
    """X X'."""
    explained: Half
    """The older model's scores for these. It may lack the columns of later categories."""

    @classmethod
    def of(cls, label_versions: NDArray[np.int64], vectors: Sparse) -> "Window":
        nothing = np.zeros((len(label_versions), 0), np.float16)
        return cls(label_versions, vectors, halved(inner_products(vectors, vectors)), nothing)

    def __len__(self) -> int:
        return len(self.label_versions)

    def at(self, positions: Positions) -> "Window":
        if np.array_equal(positions, np.arange(len(self))):
            return self
        products = self.products[positions].take(positions, axis=1)
        label_versions, explained = self.label_versions[positions], self.explained[positions]
        return Window(label_versions, self.vectors[positions], products, explained)

    def plus(
        self, label_versions: NDArray[np.int64], vectors: Sparse, explained: Dense
    ) -> "Window":
        """Return a window that has these newer documents too."""
        both = one_below_another([self.vectors, vectors], vectors.shape[1])
        new = halved(inner_products(vectors, both))
        products = np.block([[self.products, new[:, : len(self)].T], [new]])
        scores = [padded(self.explained, explained.shape[1]), halved(explained)]
        return Window(
            np.concatenate([self.label_versions, label_versions]), both, products, np.vstack(scores)
        )


class Cholesky:
    """Factors the kernel K = X X' * time_kernel + penalty I as L L'."""

    def __init__(self, products: Dense | Half, weights: Weights) -> None:
        from scipy import linalg  # Slow to import, and ranking does not need it.

        self._linalg: Any = linalg
        in_time = toeplitz(weights.time_kernel(len(products)))
        kernel = np.zeros(products.shape, np.float32)
        for start in range(0, len(kernel), _ROWS_AT_A_TIME):
            upper = np.s_[start : start + _ROWS_AT_A_TIME, start:]  # LAPACK reads no more.
            np.multiply(products[upper], in_time[upper], out=kernel[upper])
        kernel.flat[:: len(kernel) + 1] += weights.recent_penalty
        self.lower: Dense = linalg.cholesky(kernel.T, True, overwrite_a=True, check_finite=False)

    def solve(self, targets: Dense) -> Dense:
        duals: Dense = self._linalg.cho_solve((self.lower, True), targets, check_finite=False)
        return duals

    def inverse_of_lower(self) -> Dense:
        inverse: Dense = self._linalg.lapack.strtri(self.lower, lower=True)[0]
        return inverse

    def predict_from_earlier(self, targets: Dense) -> tuple[Dense, Mask]:
        """Return each target as predicted from earlier batches alone, and which rows those were.

        With z = L^-1 y, the prediction for row i from the first n rows is L[i, :n] z[:n].
        """
        batch = np.arange(len(targets)) // ARRIVING_TOGETHER
        visible = batch[:, None] > batch
        innovations = self._linalg.solve_triangular(self.lower, targets, lower=True)
        return (self.lower * visible) @ innovations, visible

    def predict_from_other_groups(
        self, targets: Dense, groups: NDArray[np.uint64]
    ) -> tuple[Dense, Mask]:
        """Return each target as predicted from the other groups alone, and which rows those were.

        With P = K^-1, the prediction for group g is y[g] - P[g, g]^-1 (P y)[g].
        """
        duals, half = self.solve(targets), self.inverse_of_lower()
        predictions = targets.copy()
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            predictions[rows] -= np.linalg.solve(half[:, rows].T @ half[:, rows], duals[rows])
        return predictions, groups[:, None] != groups
