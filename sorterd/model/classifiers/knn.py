"""Implements k nearest neighbours (survey 3.3), ranking categories by equation 6.2."""

import numpy as np
from scipy import sparse

from sorterd.model.classifiers.base import Classifier, Labels, Scores, Vectors
from sorterd.model.matrices import (
    Dense,
    Mask,
    Positions,
    largest,
    ratio,
    squared_lengths,
    unit_rows,
)
from sorterd.model.opinion import Opinion

_SIMILARITIES_AT_A_TIME = 1 << 21
_LEAST_BATCH = 64
# Below this a cosine is rounding error, and the documents have nothing in common.
_UNRELATED = 1e-4
_SHARPNESS = 6


class NearestNeighbours(Classifier):
    """Scores rank(c) = (the similarity of the neighbours in c) / (that sum over all categories).

    Similarity is the cosine, or 1 / (1 + distance). With `adapt_neighbours`, a neighbour's vote
    is (its similarity / the nearest one's) ** 6: k is then only an upper limit, and a few close
    documents outvote the many loose ones that fill up k in a small archive or beside a large
    folder.
    """

    def fit(self, vectors: Vectors, labels: Labels) -> None:
        if self.settings.distance == "cosine":
            vectors = unit_rows(vectors)
        self._squares = squared_lengths(vectors)
        # Sparse rows by word are an inverted index: a product visits only shared words.
        self._index = vectors.T.tocsr() if sparse.issparse(vectors) else vectors.T
        self._labels = sparse.csr_array(labels, dtype=np.float32)

    def scores(self, vectors: Vectors) -> Scores:
        return self.opinion(vectors).scores

    def opinion(self, vectors: Vectors, visible: Mask | None = None) -> Opinion:
        """The neighbours of a stranger can agree too, so their nearness counts in the likeness."""
        nearest, similarities = self.neighbours(vectors, visible)
        votes = similarities
        if self.settings.adapt_neighbours:
            votes = ratio(votes, votes[:, :1]) ** _SHARPNESS
        starts = np.arange(len(votes) + 1) * votes.shape[1]
        ballots = sparse.csr_array(
            (votes.ravel(), nearest.ravel(), starts), shape=(len(votes), len(self._squares))
        )
        ranks = (ballots @ self._labels).toarray()
        ranks = ratio(ranks, ranks.sum(axis=1, keepdims=True))
        return Opinion(ranks, ranks.max(axis=1) * similarities[:, 0])

    def neighbours(self, vectors: Vectors, visible: Mask | None = None) -> tuple[Positions, Dense]:
        """Return each vector's k nearest fitted rows and their similarities, best first.

        `visible` says which of the rows each vector may see.
        """
        known = len(self._squares)
        shape = vectors.shape[0], min(self.settings.neighbours, known)
        nearest, similarities = np.zeros(shape, np.intp), np.zeros(shape, np.float32)
        step = max(_SIMILARITIES_AT_A_TIME // known, _LEAST_BATCH)
        for start in range(0, shape[0], step):
            batch = slice(start, start + step)
            to_all = self._similarities(vectors[batch])
            if visible is not None:
                to_all *= visible[batch]
            nearest[batch] = largest(to_all, shape[1])
            similarities[batch] = np.take_along_axis(to_all, nearest[batch], axis=1)
        if self.settings.distance == "cosine":
            similarities[similarities < _UNRELATED] = 0
        return nearest, similarities

    def _similarities(self, vectors: Vectors) -> Dense:
        cosine = self.settings.distance == "cosine"
        found = (unit_rows(vectors) if cosine else vectors) @ self._index
        products: Dense = found.toarray() if sparse.issparse(found) else found
        if cosine:
            return products
        squares = squared_lengths(vectors)[:, None] + self._squares - 2 * products
        closeness: Dense = 1 / (1 + np.sqrt(np.maximum(squares, 0)))
        return closeness
