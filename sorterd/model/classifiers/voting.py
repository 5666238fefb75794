"""Bagging (survey 3.6.1) and AdaBoost (3.6.2) of decision trees."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.ensemble import BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from sorterd.model.classifiers.base import Labels
from sorterd.model.classifiers.binary import Chances, Judge, OneAgainstRest

ROUNDS = 50


@dataclass(frozen=True)
class Vote:
    """Equations 3.23 and 3.26, as the share of the trees' weight that says yes."""

    trees: list[DecisionTreeClassifier]
    weights: list[float]

    def __call__(self, columns: sparse.csc_array) -> Chances:
        rows = columns.tocsr()
        for_yes = np.zeros(rows.shape[0])
        for tree, weight in zip(self.trees, self.weights, strict=True):
            for_yes += weight * tree.predict(rows)
        return for_yes / (sum(self.weights) or 1)


class Bagging(OneAgainstRest):
    default_dictionary = 200

    def learn_judge(self, columns: sparse.csc_array, members: Labels) -> Judge:
        rounds = self.settings.rounds or ROUNDS
        bag = BaggingClassifier(_voter(), rounds, random_state=self.settings.seed)
        return Vote(bag.fit(columns, members).estimators_, [1.0] * rounds)


class AdaBoost(OneAgainstRest):
    """Each tree learns from a sample drawn by weight, as the survey has it.

    scikit-learn's AdaBoost hands the tree the weights instead. On text a tree then often makes no
    error, which ends the boosting at one tree.
    """

    default_dictionary = 200

    def learn_judge(self, columns: sparse.csc_array, members: Labels) -> Judge:
        random, count = np.random.RandomState(self.settings.seed), len(members)
        rows, even = columns.tocsr(), np.full(count, 1 / count)
        vote, weights = Vote([], []), even
        for _ in range(self.settings.rounds or ROUNDS):
            drawn = random.multinomial(count, weights)
            tree = _voter(random).fit(columns, members, sample_weight=drawn)
            wrong = tree.predict(rows) != members
            # Half a document's worth of error keeps a faultless tree's vote finite.
            error = max(weights[wrong].sum(), 0.5 / count)
            if error >= 0.5:
                weights = even
                continue
            alpha = np.log((1 - error) / error) / 2
            vote.trees.append(tree)
            vote.weights.append(alpha)
            weights = weights * np.exp(np.where(wrong, alpha, -alpha))
            weights /= weights.sum()
        return vote


def _voter(random: np.random.RandomState | None = None) -> DecisionTreeClassifier:
    """An unpruned tree. Random cuts of random words make the voters differ, and are quick."""
    return DecisionTreeClassifier(
        criterion="entropy", splitter="random", max_features=0.3, random_state=random
    )
