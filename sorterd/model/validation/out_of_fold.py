"""Out-of-fold predictions rank archived documents with a model that has not learned from them.

The gate is calibrated on these predictions.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.model.classifiers.base import Opinion
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Mask, Positions, largest, marked
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.model.validation.chronology import chronology
from sorterd.model.verdicts import Prediction, Ranking, Signals

RANKED = 5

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


def rankings(
    opinion: Opinion, categories: Sequence[str], sizes: NDArray[Any], archive: Rows
) -> list[Ranking]:
    """Return each document's best categories, with the signals that the gate judges them by."""
    scores, ones = opinion.scores, np.ones(len(opinion.scores))
    if not categories:
        return [Ranking([], Signals()) for _ in scores]
    columns = largest(scores, RANKED)
    tops = np.take_along_axis(scores, columns, axis=1)
    signals = np.column_stack(
        [
            tops[:, 0],
            (tops * _rivalry(archive, categories, columns)).max(axis=1),
            opinion.likeness,
            np.take_along_axis(np.broadcast_to(sizes, scores.shape), columns[:, :1], axis=1),
            ones if opinion.marks is None else opinion.marks,
            ones if opinion.agreement is None else opinion.agreement,
        ]
    )
    # Single precision has no more digits than these, and the journal would spell out seventeen.
    names, tops = np.array(categories, object)[columns], tops.astype(float).round(7)
    return [
        Ranking(list(zip(named, top, strict=True)), Signals(*row))
        for named, top, row in zip(names.tolist(), tops.tolist(), signals.tolist(), strict=True)
    ]


def _rivalry(archive: Rows, categories: Sequence[str], columns: Positions) -> NDArray[Any]:
    """Return how far each ranked category speaks against the first choice, from 0 to 1.

    A second label, such as a flag or a backup, is no rival. So a category counts by the share of
    its documents whose main label it is, and that are not in the first choice too. A document's
    main label is the one that most often stands alone.
    """
    several = archive.labels[archive.with_several_labels]
    if not len(several):
        return np.asarray(columns != columns[:, :1])
    alone = archive.sizes - several.sum(axis=0)
    main = np.where(several, alone / archive.sizes, -1).argmax(axis=1)
    mains = sparse.csr_array(main[:, None] == np.arange(len(alone)), dtype=np.float32)
    shares = (alone[:, None] + mains.T @ ~several) / archive.sizes[:, None]
    # The extra row and column are for the categories that have no documents.
    shares = np.pad(shares, (0, 1), constant_values=1)
    own = {name: column for column, name in enumerate(archive.categories)}
    places = np.array([own.get(name, -1) for name in categories])[columns]
    return np.where(columns != columns[:, :1], shares[places, places[:, :1]], 0)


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
