"""Says how much each part of the blend counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sorterd.model.matrices import Dense
from sorterd.model.text.fields import Field

SPANS = (500, 50)
"""The documents over which a folder's topic drifts, and over which a conversation lasts."""

_DEFAULT = {
    Field.BODY: 1.0,
    Field.SUBJECT: 0.3,
    Field.NAME: 0.0,  # It may have been given after filing, so it is left to `FileNames`.
    Field.KIND: 0.03,
    Field.SENDER: 0.12,
    Field.DOMAIN: 0.05,
    Field.PEOPLE: 0.25,
    Field.LIST: 0.3,
    Field.THREAD: 0.06,
    Field.OPENING: 0.08,
    Field.CLOSING: 0.05,
    Field.EMBEDDING: 1.0,
}
_DEFAULT_PENALTY = 0.4
_DEFAULT_RECENCY = (1.5, 0.8)
_DEFAULT_SIZE_POWER = 0.22
# To the older documents, which have no clock, part of the drift is just more noise.
_DRIFT_AS_PENALTY = 0.3


@dataclass(frozen=True)
class Weights:
    """These are the weights that tuning chooses for an archive."""

    fields: NDArray[np.float64]
    penalty: float
    """The ridge penalty."""
    recency: NDArray[np.float64]
    """One for each of `SPANS`; zeros if the dates tell nothing."""
    size_power: float
    neighbours: float = 0.0
    """The weight of the LSI kNN rank, where the linear model's is 1."""
    templates: float = 0.0
    """The share of the score that comes from templates."""
    marks: float = 0.0
    """How much of its score a folder loses for a document that lacks its marks."""

    @classmethod
    def default(cls, *, dated: bool, single_label: bool) -> "Weights":
        """Return the weights that tuning starts from, and that a small archive keeps."""
        return cls(
            np.array([_DEFAULT[field] for field in Field]),
            _DEFAULT_PENALTY,
            np.array(_DEFAULT_RECENCY) * dated,
            _DEFAULT_SIZE_POWER * single_label,
        )

    def time_kernel(self, count: int) -> Dense:
        """Return 1 + sum(recency * exp(-distance / span)) for each distance below `count`."""
        return (1 + self.recency @ decays(count)).astype(np.float32)

    @property
    def recent_penalty(self) -> float:
        return self.penalty * (1 + float(self.recency.sum()))

    @property
    def older_penalty(self) -> float:
        return self.recent_penalty + _DRIFT_AS_PENALTY * float(self.recency.sum())

    def size_correction(self, sizes: NDArray[Any]) -> Dense:
        """Return (size + 1) ** -power with a mean of 1, since ridge shrinks small folders."""
        factors = (sizes + 1.0) ** -self.size_power
        mean = ((sizes * factors).sum(-1, keepdims=True) + 1) / (sizes.sum(-1, keepdims=True) + 1)
        scaled: Dense = (factors / mean).astype(np.float32)
        return scaled


def decays(count: int) -> NDArray[np.float64]:
    """Return exp(-distance / span), with a row for each span."""
    faded: NDArray[np.float64] = np.exp(-np.arange(count) / np.array(SPANS)[:, None])
    return faded


def toeplitz(values: Dense) -> Dense:
    """Return the square matrix of values[|i - j|], as a view."""
    mirrored = np.concatenate([values[:0:-1], values])
    return np.lib.stride_tricks.sliding_window_view(mirrored, len(values))[::-1]
