"""Bagging (survey 3.6.1) and AdaBoost (3.6.2) of decision trees."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from sorterd.model.classifiers.base import Labels
from sorterd.model.classifiers.binary import Chances, Judge, OneAgainstRest


@dataclass(frozen=True)
class Vote:
    """Equations 3.23 and 3.26, as the share of the trees' weight that says yes."""

    trees: list[DecisionTreeClassifier]
    weights: Chances

    def __call__(self, columns: sparse.csc_array) -> Chances:
        rows = columns.tocsr()
        votes = [tree.predict(rows, check_input=False) for tree in self.trees]
        shares: Chances = np.average(votes, axis=0, weights=self.weights)
        return shares


class Bagging(OneAgainstRest):
    default_dictionary = 100

    def learn_judge(self, columns: sparse.csc_array, members: Labels) -> Judge:
        tree = DecisionTreeClassifier(criterion="entropy", max_features="sqrt")
        bag = BaggingClassifier(tree, self.settings.rounds or 50, random_state=self.settings.seed)
        trees = bag.fit(columns, members).estimators_
        return Vote(trees, np.ones(len(trees)))


class AdaBoost(OneAgainstRest):
    default_dictionary = 100

    def learn_judge(self, columns: sparse.csc_array, members: Labels) -> Judge:
        tree = DecisionTreeClassifier(
            criterion="entropy", max_features="sqrt", max_depth=10, min_samples_leaf=2
        )
        boost = AdaBoostClassifier(
            tree, n_estimators=self.settings.rounds or 50, random_state=self.settings.seed
        )
        trees = boost.fit(columns, members).estimators_
        return Vote(trees, boost.estimator_weights_[: len(trees)])
