"""Solves the sparse ridge regression for the older documents, in a few passes over them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from math import isqrt

import numpy as np

from sorterd.model.matrices import (
    Dense,
    Mask,
    Sparse,
    column_sums,
    compacted,
    ratio,
    squared_lengths,
)
from sorterd.system.memory import trim_heap
from sorterd.system.workers import cores

_TOLERANCE = 0.06
_MOST_STEPS = 60
_CATEGORIES_AT_A_TIME = 32
_ROWS_AT_A_TIME = 4096
_MOST_COMMON_COLUMNS = 1280
_MOST_THREADS = 4
# Each thread needs about 2 kB for each document.
_ROWS_IN_ALL_THREADS = 200_000
# A direction this much shorter than the longest, in squared length, is single-precision rounding.
_DEPENDENT = 1e-5

Operator = Callable[[Dense], Dense]


class Ridge:
    """Solves (X X' + diag(penalty)) A = Y by preconditioned block conjugate gradients."""

    def __init__(self, older: Sparse, recent: Sparse, penalty: Dense, labels: Mask) -> None:
        frequencies = column_sums(older)
        shared = np.flatnonzero((frequencies > 0) & (frequencies + column_sums(recent) > 1))
        self._older = older[:, shared]
        self._in_recent, self._recent = compacted(recent[:, shared])
        # A term of one document only adds to that document's own diagonal entry.
        self._penalty = (penalty + squared_lengths(older) - squared_lengths(self._older))[:, None]
        self._preconditioner = _Preconditioner(self._older, self._penalty[:, 0])
        self._heavy_in_recent = recent[:, shared[self._preconditioner.columns]]
        self._labels = labels
        # The same blocks whatever the number of cores, so that the results are the same too.
        size = min(_CATEGORIES_AT_A_TIME, -(-labels.shape[1] // 2))
        self._blocks = [slice(at, at + size) for at in range(0, labels.shape[1], size)]
        self._solved: list[Dense] = []
        """A, with an array for each block."""

    @property
    def duals(self) -> Dense:
        return np.hstack(self._solved)

    def solve_alone(self) -> Dense:
        """Solve as if the recent documents had not come yet, and return the scores they get."""
        self._solve(self._preconditioner.less(0))
        older = self._older[:, self._in_recent]
        return np.hstack([self._recent @ (older.T @ duals) for duals in self._solved])

    def solve_beside(self, solve_recent: Operator, targets: Dense) -> Dense:
        """Solve jointly with the recent documents R, which are eliminated. The Schur complement is

        X (I - R' K^-1 R) X' + diag(penalty), and the right-hand side is Y - X R' K^-1 Y_R.
        """
        heavy = self._heavy_in_recent.toarray()
        precondition = self._preconditioner.less(heavy.T @ solve_recent(heavy))
        self._solve(precondition, solve_recent, targets)
        return self.duals

    def _solve(
        self,
        precondition: Operator,
        solve_recent: Operator | None = None,
        recent_targets: Dense | None = None,
    ) -> None:
        older, recent = self._older, self._recent

        def fitted(duals: Dense, targets: Dense | float = 0) -> Dense:
            """Return X W + penalty A, once the recent documents have been solved for `targets`."""
            weights = older.T @ duals
            if solve_recent:
                left_over = targets - recent @ weights[self._in_recent]
                weights[self._in_recent] += recent.T @ solve_recent(left_over)
            product: Dense = older @ weights
            product += self._penalty * duals
            return product

        def solve(some: slice, guess: Dense | None) -> Dense:
            residual = self._labels[:, some].astype(np.float32)
            enough = np.float32(_TOLERANCE**2) * squared_lengths(residual.T).clip(1)
            duals = np.zeros_like(residual) if guess is None else guess
            if recent_targets is not None:
                residual -= fitted(duals, recent_targets[:, some])
            _conjugate_gradients(fitted, precondition, duals, residual, enough)
            return duals

        guesses = self._solved or repeat(None)
        room = max(_ROWS_IN_ALL_THREADS // len(self._labels), 2)
        with ThreadPoolExecutor(min(cores(), room, _MOST_THREADS)) as threads:
            self._solved = list(threads.map(solve, self._blocks, guesses))
        trim_heap()


class _Preconditioner:
    """Applies (H G H' + D)^-1 by Woodbury: H is the heaviest columns, D the rest's diagonal.

    A column that many documents share gives an eigenvalue as large as their number, which would
    take ever more steps. Cancelling it needs double precision.
    """

    def __init__(self, vectors: Sparse, penalty: Dense) -> None:
        count = min(4 * isqrt(vectors.shape[0]), _MOST_COMMON_COLUMNS)
        self.columns = np.sort(np.argsort(-column_sums(vectors, vectors.data**2))[:count])
        heavy = vectors[:, self.columns]
        self._scale = (penalty + squared_lengths(vectors) - squared_lengths(heavy))[:, None] ** -0.5
        self._heavy = heavy = heavy.astype(np.float64)
        heavy.data *= self._scale.ravel().repeat(np.diff(heavy.indptr))
        self._gram = np.zeros((heavy.shape[1], heavy.shape[1]))
        for start in range(0, heavy.shape[0], _ROWS_AT_A_TIME):
            block = heavy[start : start + _ROWS_AT_A_TIME].toarray()
            self._gram += block.T @ block

    def less(self, explained: Dense | float) -> Operator:
        """Return the preconditioner for G = I - `explained`."""
        heavy, scale, identity = self._heavy, self._scale, np.eye(len(self._gram))
        inner = identity - explained
        inverse = np.linalg.solve(identity + inner @ self._gram, inner)

        def precondition(targets: Dense) -> Dense:
            scaled = np.multiply(targets, scale, dtype=np.float64)
            scaled -= heavy @ (inverse @ (heavy.T @ scaled))
            solved: Dense = scaled.astype(np.float32)
            solved *= scale
            return solved

        return precondition


def _conjugate_gradients(
    times: Operator, precondition: Operator, solution: Dense, residual: Dense, enough: Dense
) -> None:
    """Improve the solution in place, until each column's squared residual is `enough` at most.

    Each step is one pass over the matrix, and every column moves along the directions of all, which
    takes a third fewer steps (O'Leary's block method). The pseudo-inverse drops dependent ones.
    """
    directions = images = residual[:, :0]
    inverse = np.zeros((0, 0), np.float32)
    for _ in range(_MOST_STEPS):
        if (squared_lengths(residual.T) <= enough).all():
            break
        new = precondition(residual)
        new -= directions @ (inverse @ (images.T @ new))
        new *= ratio(1, np.sqrt(squared_lengths(new.T)))
        directions, images = new, times(new)
        inverse = np.linalg.pinv(directions.T @ images, _DEPENDENT, hermitian=True)
        steps = inverse @ (directions.T @ residual)
        solution += directions @ steps
        residual -= images @ steps
