"""Turns a classifier's scores into rankings, with the signals that the gate needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Positions, largest
from sorterd.model.opinion import Opinion
from sorterd.model.verdicts import Ranking, Signals

RANKED = 5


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
            0 * ones if opinion.by_name is None else opinion.by_name,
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
