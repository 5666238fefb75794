"""The gate's evidence is one table of out-of-fold predictions and the outcomes of decisions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sorterd.model.matrices import Mask, Positions
from sorterd.model.verdicts import Outcome, Prediction, Signals

Reals = NDArray[np.float64]
SignalTable = NDArray[np.void]
"""A structured array with a row for each ranking, and the fields of `Signals`."""

MOST_ROWS = 3000
_MEMORY = 500
_UNCHECKED_AGE = 0.5
FOLDER_RECORD = 30
_RECORD_WEIGHT = 0.5
DECIDED_BY_NAME = 0.25
"""From this value of the signal `by_name`, a choice counts as one that the file's name made."""
_NAMES_TO_TRUST = 5


def signal_table(signals: Sequence[Signals]) -> SignalTable:
    return np.array(signals, [(name, np.float64) for name in Signals._fields])


class Evidence:
    """Each array has a row for each past first choice, oldest first.

    An item with an outcome is not counted again as a prediction. Later labels are mostly held
    items and corrections, so their predictions alone would show every mistake and none of the
    moves that were right.
    """

    def __init__(self, predictions: Sequence[Prediction], outcomes: Sequence[Outcome]) -> None:
        ranked = [each for each in outcomes if _has_examples(each.signals)]
        later = sorted(ranked, key=lambda each: (each.decided_at, each.item))[-MOST_ROWS:]
        decided = {each.item for each in ranked}
        earlier = [
            each
            for each in predictions
            if each.item not in decided and _has_examples(each.ranking.signals)
        ]
        earlier = earlier[max(len(earlier) + len(later) - MOST_ROWS, 0) :]
        choices = [each.ranking.choice or "" for each in earlier] + [e.category for e in later]
        unmoved = [False] * len(earlier)

        self.categories = {name: number for number, name in enumerate(dict.fromkeys(choices))}
        self.folders = self.find(choices)
        """The number of each first choice among `categories`."""
        self.signals = signal_table(
            [e.ranking.signals for e in earlier] + [e.signals for e in later]
        )
        self.right = np.array(
            [e.right for e in earlier] + [e.right is not False for e in later], bool
        )
        """An unchecked move counts as right here."""
        self.moved = np.array(unmoved + [each.moved for each in later], bool)
        self.unchecked = np.array(unmoved + [each.right is None for each in later], bool)
        """The moves that the user has neither corrected nor confirmed."""
        self.ages = np.arange(len(choices), dtype=np.float64)[::-1]
        """How many decisions have come since. Predictions from a shuffle are all of one age."""
        self.predicted = len(earlier)
        """How many of the rows are predictions. They come before the outcomes."""
        self.shuffled = sum(not each.in_time_order for each in earlier)
        """How many of the rows are predictions from a shuffle."""
        if self.shuffled:
            self.ages[: len(earlier)] = len(later) + min(len(earlier), _MEMORY) / 5

    def find(self, categories: Sequence[str]) -> Positions:
        """Return the number of each category, or -1 for one that has never been chosen."""
        return np.array([self.categories.get(name, -1) for name in categories], np.intp)

    @cached_property
    def weights(self) -> Reals:
        """Return exp(-age / memory) for each row, so that recent decisions count most.

        An unchecked move tells less than an answer, so it does less to outdate what came before.
        """
        unchecked_since = self.unchecked.sum() - np.cumsum(self.unchecked)
        weights: Reals = np.exp(((1 - _UNCHECKED_AGE) * unchecked_since - self.ages) / _MEMORY)
        return weights

    @cached_property
    def folder_weights(self) -> Reals:
        """Return what each row counts for its own folder.

        A folder's newest rows never fade away, so a quiet folder in a busy archive keeps a record.
        """
        places = np.argsort(np.argsort(self.folders, kind="stable"))
        places_from_end = np.cumsum(np.bincount(self.folders))[self.folders] - places
        least = _RECORD_WEIGHT * (places_from_end <= FOLDER_RECORD)
        weights: Reals = np.maximum(np.exp(-self.ages / _MEMORY), least)
        return weights

    @cached_property
    def clean_records(self) -> set[str]:
        """Return the folders whose last thirty checked choices were all right."""
        runs = self._runs(~self.unchecked)
        return {name for name, folder in self.categories.items() if runs[folder] >= FOLDER_RECORD}

    @cached_property
    def trusts_names(self) -> Mask:
        """Return for each folder whether its last five checked choices by name were all right.

        One folder's pattern says nothing of another's, which may be a name that all arrivals have.
        """
        by_name = self.signals["by_name"] >= DECIDED_BY_NAME
        return self._runs(by_name & ~self.unchecked) >= _NAMES_TO_TRUST

    @cached_property
    def usual_similarity(self) -> float:
        """Return the median similarity of the recent right choices, or 0 if there are none."""
        similarities = self.signals["similarity"][self.right][-_MEMORY:]
        return float(np.median(similarities)) if len(similarities) else 0.0

    def _runs(self, counted: Mask) -> Positions:
        """Return how many of the counted choices each folder has had right since its last mistake.

        The last entry, which is 0, stands for any folder that has never been chosen.
        """
        runs = np.zeros(len(self.categories) + 1, np.intp)
        for folder, right in zip(self.folders[counted], self.right[counted], strict=True):
            runs[folder] = runs[folder] + 1 if right else 0
        return runs


def _has_examples(signals: Signals) -> bool:
    """Return whether there was a first choice, and one with documents to go by."""
    return signals.best > 0 and signals.examples > 0
