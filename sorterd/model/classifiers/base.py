"""Defines the interface of classifiers. Rows are documents, and scores have a column a category."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sorterd.model.classifiers.settings import ClassifierSettings
from sorterd.model.matrices import Dense, Mask, Positions
from sorterd.model.opinion import Opinion
from sorterd.model.verdicts import Prediction

Vectors: TypeAlias = Any
"""float32 rows in the classifier's space: a `csr_array` of counts or weights, or dense LSI.

In the blend's space, `fields`, they are a `Corpus`.
"""
Labels: TypeAlias = NDArray[np.bool_]
Scores: TypeAlias = NDArray[np.float32]


class Contributions(NamedTuple):
    """This says what each term of one document adds to each category's score."""

    terms: Positions
    """Columns of the vocabulary. A term may come several times, and an embedding's are negative."""
    added: Dense
    by_leading_terms: Dense | None = None
    """What the document's `words_and_pairs` add besides, with a row for each."""


class Classifier(ABC):
    """Ranks categories. Its attributes are plain data, since they are saved with the model."""

    incremental: ClassVar[bool] = False
    """Whether `extend` also follows deletions, new labels for old rows and new features.

    Such a classifier must change no part of itself in place, so that a shallow copy is independent.
    """
    tuning: Any = None
    """What `fit` tuned to the archive. If it is set beforehand, `fit` tunes nothing."""
    out_of_fold: list[Prediction] | None = None
    """The out-of-fold predictions, if `fit` gives them. Otherwise the model cross-validates."""

    def __init__(self, settings: ClassifierSettings) -> None:
        self.settings = settings

    @property
    def sees_forms(self) -> bool:
        """Return whether it has found that most documents are printed from templates."""
        return False

    def begin(self, rows: Any, vocabulary: Any) -> None:  # noqa: B027 - most need their vectors
        """Do the part of `fit` that needs only the `Rows`, while their features are computed."""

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
        """Return scores from 0 to 1, which are comparable across documents and categories."""

    def opinion(self, vectors: Vectors) -> Opinion:
        scores = self.scores(vectors)
        return Opinion(scores, scores.max(axis=1))

    def contributions(self, vector: Vectors) -> Contributions | None:
        """Return the parts of one document's scores, if those are sums over its terms."""
        return None

    def drop_terms(self, kept_terms: Mask, vectors: Vectors) -> None:
        """Follow a vocabulary that now has only these terms. Only an incremental one is asked."""
        raise NotImplementedError
