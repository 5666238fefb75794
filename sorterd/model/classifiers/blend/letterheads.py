"""Tells whether a paper comes from the one sender that all the papers of a folder come from.

A new employer's payslip has the old one's template, name and tax number, and differs at its top.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sorterd.model.classifiers.blend.profiles import Profile
from sorterd.model.matrices import Mask, Positions, Sparse
from sorterd.model.text.leading import Hashes

# Fewer papers than this may be of one kind by chance, and only their first words name the sender.
_FEW = 5
_WORDS_OF_A_NAME = 2


@dataclass(frozen=True)
class Letterheads:
    """A letterhead is the first words that a folder's papers all have, and few others do."""

    columns: Positions
    """For each folder, the columns of those words in their order, padded with -1."""

    @classmethod
    def fit(cls, profiles: Sequence[Profile], terms: Hashes, own: Sparse) -> "Letterheads":
        """Take from each folder's newest paper the first words that are among its `own` terms."""
        heads = np.stack([profile.head for profile in profiles])
        columns = np.searchsorted(terms, heads)
        columns[(heads == 0) | (np.append(terms, np.uint32(0))[columns] != heads)] = -1
        columns[~_has(own, columns)] = -1
        columns = np.take_along_axis(columns, np.argsort(columns < 0, kind="stable"), axis=1)
        columns[[profile.size < _FEW for profile in profiles], _WORDS_OF_A_NAME:] = -1
        return cls(columns)

    def are_lacking(self, presence: Sparse, folders: Positions) -> Mask:
        """Return which documents lack two words in a row, which is seldom a mere misreading."""
        columns = self.columns[folders]
        lacking = (columns >= 0) & ~_has(presence, columns)
        found: Mask = (lacking[:, :-1] & lacking[:, 1:]).sum(axis=1) > 0
        return found


def _has(matrix: Sparse, columns: Positions) -> Mask:
    """Return for each row which of its columns are not 0. A column of -1 counts as 0."""
    rows, places = np.nonzero(columns >= 0)
    found = np.zeros(columns.shape, np.bool_)
    if len(rows):
        found[rows, places] = matrix[rows, columns[rows, places]]
    return found
