"""Keeps a classifier in step with a model's labels, and knows when to fit or tune it afresh."""

import copy
from typing import Any

from sorterd.model.classifiers import make_classifier
from sorterd.model.classifiers.base import Classifier, Labels, Vectors
from sorterd.model.settings import ModelSettings
from sorterd.model.verdicts import Prediction

# Tuning and cross-validation are done again once the labels have grown or shrunk by this factor.
_STALE_AFTER = 1.5


class Fitting:
    """Holds a classifier with its tuning and its out-of-fold predictions, which outlast a refit."""

    def __init__(self, labels: int) -> None:
        self.classifier: Classifier | None = None
        """None if it has to be fitted afresh."""
        self.behind = False
        """Whether the rows or features have changed since the classifier last saw them."""
        self.out_of_fold: list[Prediction] | None = None
        self._tuning: Any = None
        self._labels_fitted = 0
        """How many of the labelled rows the classifier has taken in."""
        self._labels_at_tuning = labels
        """How many labels there were for the tuning and the out-of-fold predictions."""

    def copy(self) -> "Fitting":
        """Return one that can follow other rows without changing this one."""
        other = copy.copy(self)
        other.classifier = copy.copy(self.classifier)
        other.refit_unless_incremental()
        return other

    def update(
        self,
        settings: ModelSettings,
        vectors: Vectors,
        labels: Labels,
        begun: Classifier | None = None,
    ) -> None:
        """Fit the classifier or extend it. `begun` is one that has begun to fit these rows."""
        if (classifier := self.classifier) is None:
            classifier = begun or make_classifier(settings)
            classifier.tuning = self._tuning
            classifier.fit(vectors, labels)
            self._tuning = classifier.tuning
        elif classifier.incremental or self._labels_fitted < len(labels):
            classifier.extend(vectors, labels, self._labels_fitted)
        self.classifier, self.behind, self._labels_fitted = classifier, False, len(labels)

    def refit_unless_incremental(self) -> None:
        """Take note of a change that is more than some new rows."""
        if self.classifier and not self.classifier.incremental:
            self.classifier = None

    def drop_stale_tuning(self, labels: int) -> None:
        tuned_with = self._labels_at_tuning
        if not tuned_with / _STALE_AFTER < labels < tuned_with * _STALE_AFTER:
            self._tuning = self.out_of_fold = self.classifier = None
            self._labels_at_tuning = labels
