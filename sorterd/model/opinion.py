"""Defines what a classifier says of some documents, from which their rankings are made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorterd.model.matrices import Dense


class Opinion(NamedTuple):
    """An opinion is a classifier's scores for some documents, with grounds for trusting them."""

    scores: Dense
    likeness: NDArray[np.float32]
    """For each document, how much it is like those in its first choice, on any steady scale."""
    marks: NDArray[np.float32] | None = None
    """For each document, the share that it has of what sets its first choice apart from its twins.

    None stands for 1 throughout.
    """
    agreement: NDArray[np.float32] | None = None
    """For each document, the share of its nearest neighbours that are in its first choice."""
    by_name: NDArray[np.float32] | None = None
    """For each document, how far its name favours its first choice, where the text leaves doubt.

    None stands for 0 throughout.
    """
