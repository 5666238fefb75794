"""Tells whether a paper has the letterhead and the wording that all the papers of a folder have.

A new employer's payslip has the old one's template, name and tax number, and differs at its top.
An insurer's advertisement has the letterhead and small print of its policies, and differs between.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sorterd.model.classifiers.blend.profiles import Profile
from sorterd.model.matrices import Dense, Mask, Positions, Sparse
from sorterd.model.text.leading import Hashes

# Fewer papers than this may be of one kind by chance, and only their first words name the sender.
_FEW = 5
_WORDS_OF_A_NAME = 2
_FEWEST_FOR_A_WORDING = 3
# Besides one word, this share of a wording may be misread, and this over n be common by chance.
_MISREAD, _BY_CHANCE = 0.15, 0.5


@dataclass(frozen=True)
class Letterheads:
    """A wording is the words that a folder's papers all have, and few others do.

    Its start is the letterhead.
    """

    columns: Positions
    """For each folder, the columns of its letterhead in their order, padded with -1."""
    wordings: Sparse
    """For each folder, a 1 in the column of each word of its wording."""

    @classmethod
    def fit(cls, profiles: Sequence[Profile], terms: Hashes, own: Sparse) -> "Letterheads":
        """Take from each folder's newest paper the words that are among its `own` terms."""
        lengths, heads, sizes = np.array([(len(p.words), p.head, p.size) for p in profiles]).T
        places = np.arange(lengths.max())
        columns = np.full((len(profiles), len(places)), -1)
        words = np.concatenate([profile.words for profile in profiles])
        columns[places < lengths[:, None]] = np.searchsorted(terms, words)
        columns[~_has(own, columns)] = -1
        worded = (columns >= 0) & (sizes[:, None] >= _FEWEST_FOR_A_WORDING)
        entries = np.ones(worded.sum(), np.bool_), (worded.nonzero()[0], columns[worded])
        columns = np.where(places < heads[:, None], columns, -1)[:, : heads.max()]
        columns = np.take_along_axis(columns, np.argsort(columns < 0, kind="stable"), axis=1)
        columns[sizes < _FEW, _WORDS_OF_A_NAME:] = -1
        return cls(columns, sparse.csr_array(entries, own.shape))

    def are_lacking(self, presence: Sparse, folders: Positions) -> Mask:
        """Return which documents lack two words in a row, which is seldom a mere misreading."""
        columns = self.columns[folders]
        lacking = (columns >= 0) & ~_has(presence, columns)
        found: Mask = (lacking[:, :-1] & lacking[:, 1:]).sum(axis=1) > 0
        return found

    def are_reworded(self, presence: Sparse, folders: Positions, sizes: Dense) -> Mask:
        """Return which documents lack so much of a wording that they are of another kind."""
        wordings = self.wordings[folders]
        wanted = wordings.sum(axis=1)
        spare = 1 + wanted * (_MISREAD + _BY_CHANCE / sizes.clip(1))
        found: Mask = wanted - wordings.multiply(presence).sum(axis=1) >= spare
        return found


def _has(matrix: Sparse, columns: Positions) -> Mask:
    """Return for each row which of its columns are not 0. A column of -1 counts as 0."""
    rows, places = np.nonzero(columns >= 0)
    found = np.zeros(columns.shape, np.bool_)
    if len(rows):
        found[rows, places] = matrix[rows, columns[rows, places]]
    return found
