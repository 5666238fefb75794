"""The older documents: a sparse ridge regression, fitted in time linear in their number."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sorterd.model.blend.linear import Linear
from sorterd.model.matrices import Dense, Mask, Sparse, ratio, squared_lengths

_TOLERANCE = 0.06
_MOST_STEPS = 40
_CATEGORIES_AT_A_TIME = 64


@dataclass(frozen=True)
class Settled:
    """W = X' A. The duals A are kept so that a document's share can be taken out again."""

    lessons: NDArray[np.int64]
    duals: Dense
    linear: Linear

    @classmethod
    def empty(cls, categories: int) -> "Settled":
        duals = np.zeros((0, categories), np.float32)
        return cls(np.zeros(0, np.int64), duals, Linear.empty(categories))

    def scores(self, vectors: Sparse, categories: int) -> Dense:
        return _padded(self.linear.scores(vectors), categories)

    def plus(self, lessons: NDArray[np.int64], vectors: Sparse, duals: Dense) -> "Settled":
        return Settled(
            np.concatenate([self.lessons, lessons]),
            np.concatenate([_padded(self.duals, duals.shape[1]), duals]),
            self.linear.plus(vectors, duals),
        )

    def minus(self, gone: Mask, vectors: Sparse) -> "Settled":
        linear = self.linear.plus(vectors, -self.duals[gone])
        return Settled(self.lessons[~gone], self.duals[~gone], linear)


class Ridge:
    """Solves (X X' + diag(noise)) A = Y for the older documents, by conjugate gradients."""

    def __init__(self, older: Sparse, recent: Sparse, noise: Dense, labels: Mask) -> None:
        shared = Linear.empty(labels.shape[1]).with_room_for(older, labels.shape[1], least=2)
        self._older, self._recent = (shared.compact(each)[:, 1:] for each in (older, recent))
        # A term of one document only adds to that document's own diagonal entry.
        self._noise = (noise + squared_lengths(older) - squared_lengths(self._older))[:, None]
        self._labels = labels
        self.duals: Dense = np.zeros(labels.shape, np.float32)

    def solve_alone(self) -> None:
        """As if the recent documents had not come yet."""
        self._solve(lambda weights: weights, np.zeros((self._older.shape[1], 1), np.float32))

    def solve_beside(self, solve_recent: Callable[[Dense], Dense], targets: Dense) -> None:
        """Jointly with the recent documents R, which are eliminated: the Schur complement is

        X (I - R' K^-1 R) X' + diag(noise), and the right-hand side is Y - X R' K^-1 Y_R.
        """
        recent = self._recent
        self._solve(
            lambda weights: weights - recent.T @ solve_recent(recent @ weights),
            recent.T @ solve_recent(targets),
        )

    def _solve(self, unexplained: Callable[[Dense], Dense], explained: Dense) -> None:
        older = self._older
        explained = np.broadcast_to(explained, (len(explained), self.duals.shape[1]))

        def times(duals: Dense) -> Dense:
            product: Dense = older @ unexplained(older.T @ duals) + self._noise * duals
            return product

        for start in range(0, self.duals.shape[1], _CATEGORIES_AT_A_TIME):
            some = slice(start, start + _CATEGORIES_AT_A_TIME)
            targets = self._labels[:, some] - older @ explained[:, some]
            self.duals[:, some] = _conjugate_gradients(times, targets, self.duals[:, some].copy())


def _conjugate_gradients(times: Callable[[Dense], Dense], targets: Dense, guess: Dense) -> Dense:
    """Every column at once, so that each step is one pass over the matrix."""
    residual = targets - times(guess) if guess.any() else targets.copy()
    direction, left = residual.copy(), squared_lengths(residual.T)
    enough = _TOLERANCE**2 * np.maximum(squared_lengths(targets.T), 1)
    for _ in range(_MOST_STEPS):
        if (left <= enough).all():
            break
        image = times(direction)
        step = ratio(left, np.einsum("ij,ij->j", direction, image))
        guess += step * direction
        residual -= step * image
        before, left = left, squared_lengths(residual.T)
        direction = residual + ratio(left, before) * direction
    return guess


def _padded(matrix: Dense, width: int) -> Dense:
    return np.pad(matrix, ((0, 0), (0, width - matrix.shape[1])))
