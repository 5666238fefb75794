"""What every classifier offers. Rows are documents; columns of labels and scores are categories."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sorterd.model.classifiers.settings import ClassifierSettings

Vectors: TypeAlias = Any
"""float32 rows in the classifier's space: a `csr_array` of counts or weights, or dense LSI.

In the blend's space, `fields`, they are a `Described`.
"""
Labels: TypeAlias = NDArray[np.bool_]
Scores: TypeAlias = NDArray[np.float32]


class Opinion(NamedTuple):
    scores: Scores
    likeness: NDArray[np.float32]
    """For each document, how much it is like those in its first choice, on any steady scale."""


class Classifier(ABC):
    """Ranks categories. The constructor only stores settings, and an instance can be pickled."""

    def __init__(self, settings: ClassifierSettings) -> None:
        self.settings = settings

    @abstractmethod
    def fit(self, vectors: Vectors, labels: Labels) -> None:
        """Learn from one document or more. Each has a label at least; a category may have none."""

    def warm_up(self) -> None:  # noqa: B027 - most have nothing to do
        """Do now what would wait for the first document, so that it is saved with the rest."""

    def extend(self, vectors: Vectors, labels: Labels, known: int) -> None:
        """Take in new documents: the first `known` rows are those already fitted, unchanged.

        There may be more categories and, in a sparse space, more words than before.
        """
        self.fit(vectors, labels)

    @abstractmethod
    def scores(self, vectors: Vectors) -> Scores:
        """A score from 0 to 1 for each category, comparable across documents and categories."""

    def opinion(self, vectors: Vectors) -> Opinion:
        scores = self.scores(vectors)
        return Opinion(scores, scores.max(axis=1))
