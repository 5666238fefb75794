"""Out-of-fold predictions rank archived documents with a model that has not learned from them.

The gate is calibrated on these predictions.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Mask, Positions, marked
from sorterd.model.opinion import Opinion
from sorterd.model.rankings import rankings
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.model.validation.chronology import chronology
from sorterd.model.verdicts import Prediction, Ranking

_FOLDS = 5
_FOLD_SIZE = 400
# Each fold is one more fit, so a large archive gets fewer, down to one.
_DOCUMENTS_TO_FIT = 10_000


class Fold(NamedTuple):
    """A fold is one split of the archive's rows for cross-validation."""

    test: Positions
    train: Mask
    in_time_order: bool


def predictions(
    rows: Rows,
    positions: Positions,
    opinion: Opinion,
    categories: Sequence[str],
    sizes: NDArray[Any],
    *,
    in_time_order: bool,
) -> list[Prediction]:
    """Return the predictions that `opinion` makes for the rows at `positions`.

    `sizes` counts the training documents of each category, for all rows or for each row. A document
    whose folder had none counts as a mistake, as the first of the next new folder will be.
    """
    sizes = np.broadcast_to(sizes, opinion.scores.shape)
    names, ranked = np.array(rows.categories, object), rankings(opinion, categories, sizes, rows)
    return [
        Prediction(int(rows.ids[row]), tuple(names[rows.labels[row]]), ranking, in_time_order)
        for row, ranking, known in zip(positions, ranked, sizes, strict=True)
        if known.any()
    ]


def relabelled(made: Sequence[Prediction], rows: Rows) -> list[Prediction]:
    """Return the predictions with the labels that their documents have now, if they have any.

    A folder that has been renamed or merged goes by the name that most of its documents now have.
    """
    now: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    tested = np.flatnonzero(np.isin(rows.ids, [each.item for each in made], assume_unique=True))
    places, columns = marked(rows.labels[tested])
    for item, column in zip(rows.ids[tested[places]].tolist(), columns.tolist(), strict=True):
        now[item] += (rows.categories[column],)
    changes = Counter(
        (old, new)
        for each in made
        if each.labels != now[each.item]
        for old in set(each.labels).difference(rows.categories)
        for new in now[each.item]
    )
    renamed = dict(change for change, _ in reversed(changes.most_common()))

    def follow(ranking: Ranking) -> Ranking:
        scores = [(renamed.get(name, name), score) for name, score in ranking.scores]
        return ranking._replace(scores=scores)

    return [
        each._replace(labels=labels, ranking=follow(each.ranking))
        if renamed or labels != each.labels
        else each
        for each in made
        if (labels := now[each.item])
    ]


def folds(rows: Rows, vocabulary: Vocabulary) -> Iterator[Fold]:
    """Yield the folds, oldest first, for a classifier that must be fitted again for each."""
    past = chronology(rows, vocabulary)
    order, groups, in_time_order = past.order, past.groups, past.supports_time_order
    size = min(_FOLD_SIZE, -(-len(order) // (_FOLDS * (1 + in_time_order))))
    count = min(_FOLDS, max(_DOCUMENTS_TO_FIT // max(len(order), 1), 1))
    if not in_time_order:
        shuffled = np.argsort(groups, kind="stable")
        order, groups = order[shuffled], groups[shuffled]
    # Folds are counted from the end. In a shuffle, a group goes where its first document does.
    places = np.arange(len(order)) if in_time_order else np.searchsorted(groups, groups)
    fold = (len(order) - 1 - places) // max(size, 1)
    for number in reversed(range(count)):
        train = np.zeros(len(rows), np.bool_)
        train[order[fold > number if in_time_order else fold != number]] = True
        if train.any() and (fold == number).any():
            yield Fold(order[fold == number], train, in_time_order)
