"""This module finds the folders that the model cannot tell apart, and says what would help."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sorterd.model.verdicts import Prediction

_LEAST_MISTAKES = 4
_LEAST_SHARE = 0.2
_FEW_EXAMPLES = 10
_NAMES_SHOWN = 4


class ConfusedFolders(NamedTuple):
    """The documents of these folders are often taken for one another's."""

    categories: list[str]
    mistakes: int
    documents: int
    smallest: int
    """How many documents the smallest of the folders has."""

    def advice(self) -> str:
        *others, last = self.categories[:_NAMES_SHOWN]
        if more := len(self.categories[_NAMES_SHOWN:]):
            others, last = [*others, last], f"{more} more"
        remedy = (
            "File a few more in each"
            if self.smallest < _FEW_EXAMPLES
            else "Merge them, add a rule, or exclude any that is not a category"
        )
        return (
            f"Cannot tell {', '.join(others)} and {last} apart by their contents: "
            f"{self.mistakes} of {self.documents} documents were mixed up. {remedy}."
        )


def confused_folders(predictions: Sequence[Prediction]) -> list[ConfusedFolders]:
    """Return the sets of folders that are linked by frequent mistakes, the worst set first.

    A mistake counts only if the right folder was among the choices, which it is not for a folder's
    first document.
    """
    sizes = Counter(label for each in predictions for label in each.labels)
    pairs = Counter(
        frozenset((label, each.ranking.choice))
        for each in predictions
        if each.ranking.choice and not each.right
        for label, score in each.ranking.scores
        if score > 0 and label in each.labels
    )
    sets: list[frozenset[str]] = []
    for pair, count in pairs.items():
        if count >= max(_LEAST_MISTAKES, _LEAST_SHARE * sum(sizes[name] for name in pair)):
            linked = pair.union(*(each for each in sets if each & pair))
            sets = [*(each for each in sets if not each & pair), linked]
    found = [
        ConfusedFolders(
            categories=sorted(names),
            mistakes=sum(count for pair, count in pairs.items() if pair <= names),
            documents=sum(sizes[name] for name in names),
            smallest=min(sizes[name] for name in names),
        )
        for names in sets
    ]
    return sorted(found, key=lambda each: -each.mistakes)
