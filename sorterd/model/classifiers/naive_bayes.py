"""Multinomial naive Bayes (survey 3.2)."""

import numpy as np
from scipy.special import softmax
from sklearn.naive_bayes import MultinomialNB

from sorterd.measures import is_single_label
from sorterd.model.classifiers.base import Labels, Scores, Vectors
from sorterd.model.classifiers.binary import InParts


class NaiveBayes(InParts):
    """One model of all categories or, on multi-label data, one of each against the rest."""

    def fit(self, vectors: Vectors, labels: Labels) -> None:
        self.category_count = labels.shape[1]
        self.exclusive = is_single_label(labels)
        targets = [labels.argmax(axis=1)] if self.exclusive else labels.T
        self.models = [
            MultinomialNB(alpha=self.settings.bayes_smoothing).fit(vectors, target)
            for target in targets
        ]

    def scores(self, vectors: Vectors) -> Scores:
        scores = np.zeros((vectors.shape[0], self.category_count), np.float32)
        for category, model in enumerate(self.models):
            posterior = _tempered_posterior(model, vectors)
            if self.exclusive:
                scores[:, model.classes_] = posterior
            else:
                scores[:, category] = posterior @ model.classes_
        return scores


def _tempered_posterior(model: MultinomialNB, vectors: Vectors) -> Scores:
    """Equation 3.2 to the power 1/n for a document of n words, scaled to sum to 1.

    The plain posterior is 0 or 1 for nearly every document, which leaves nothing to put a
    threshold on. The root changes no document's ranking.
    """
    words = np.maximum(vectors.sum(axis=1), 1)[:, None]
    posterior: Scores = softmax(model.predict_joint_log_proba(vectors) / words, axis=1)
    return posterior
