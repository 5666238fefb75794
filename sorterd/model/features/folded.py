"""Remembers where rows lie in the LSI, so that a change folds in only the rows that are new."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorterd.model.features.rows import Rows
from sorterd.model.features.space import Features
from sorterd.model.matrices import Dense, Half, Positions


class Folded(NamedTuple):
    """Holds coordinates by the versions of their rows. They are good until the SVD changes."""

    versions: NDArray[np.int64] = np.zeros(0, np.int64)
    coordinates: Dense | Half = np.zeros((0, 0), np.float32)

    def at(self, rows: Rows, positions: Positions, features: Features) -> "Folded":
        """Return the coordinates of these rows, in this order."""
        versions = rows.versions[positions]
        if len(versions) and np.array_equal(versions, self.versions):
            return self
        _, known, places = np.intersect1d(versions, self.versions, True, return_indices=True)
        new = np.delete(np.arange(len(versions)), known)
        folded = features.coordinates(rows.counts[positions[new]])
        if not len(known):
            return Folded(versions, folded)
        coordinates = np.empty((len(versions), folded.shape[1]), np.float32)
        coordinates[known], coordinates[new] = self.coordinates[places], folded
        return Folded(versions, coordinates)
