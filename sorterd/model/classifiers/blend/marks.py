"""Corrects the blend's scores by the folders' marks: the terms that part each from its twins."""

from collections.abc import Callable

import numpy as np

from sorterd.model.matrices import Dense, Positions, largest
from sorterd.model.opinion import Opinion

LACKING_BELOW = 0.5
"""A document with less than this share of a folder's marks lacks them."""

_ALL_ABOVE = 0.9
_FOLDERS_CHECKED = 4
_LIKENESS_GAINED = 0.9
_MOSTLY_FORMS = 0.4


def weight_of_marks(trust: Dense) -> float:
    """Return how far an archive is one of forms, from the templates' trust in each document.

    In prose, the words that a few documents have in common are chance, and mark nothing.
    """
    return min(float(trust.mean()) / _MOSTLY_FORMS, 1)


def by_marks(
    scores: Dense, likenesses: Dense, marks_of: Callable[[Positions], Dense], weight: float
) -> Opinion:
    """Return the opinion after a look at the marks of each document's best few folders.

    A twin scores for the template that it shares, but is no rival if the document lacks its marks.
    And a document that has them all is no stranger, though its folder be small or of mixed kinds.
    `likenesses` has columns only for the folders with documents, which come first in `scores`.
    """
    rows, filled = np.arange(len(scores)), likenesses.shape[1]
    best = largest(scores[:, :filled], _FOLDERS_CHECKED)
    marks = np.column_stack([marks_of(folders) for folders in best.T])
    factors = 1 - weight * (1 - marks / LACKING_BELOW).clip(0, 1)
    lowered = scores.copy()
    # The folders that were not checked stay behind those that were.
    lowered[:, :filled] *= factors.min(axis=1, keepdims=True)
    lowered[rows[:, None], best] = scores[rows[:, None], best] * factors
    first = lowered[rows[:, None], best].argmax(axis=1)
    own, likeness = marks[rows, first], likenesses[rows, best[rows, first]]
    complete = ((own - LACKING_BELOW) / (_ALL_ABOVE - LACKING_BELOW)).clip(0, 1)
    raised = likeness * (1 + _LIKENESS_GAINED * weight * complete)
    likeness = np.maximum(likeness, np.minimum(raised, 1))
    by_name_alone = lowered.argmax(axis=1) >= filled
    return Opinion(lowered, likeness * ~by_name_alone, np.where(by_name_alone, 1, own))
