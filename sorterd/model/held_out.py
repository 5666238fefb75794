"""A held-out set is kept from a model in training, so that the model can be scored on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sorterd.documents import Document
from sorterd.model.classifiers.base import Scores
from sorterd.model.features.embeddings import Embedder
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Mask
from sorterd.model.model import Model

_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 600
_SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class HeldOut:
    """This is how a model scored documents whose words and labels were both kept from it."""

    ids: list[int]
    categories: tuple[str, ...]
    truth: Mask
    scores: Scores

    @property
    def right(self) -> Mask:
        """Return for each document whether it has a first choice that is one of its labels."""
        first = np.arange(len(self.ids)), self.scores.argmax(axis=1)
        right: Mask = self.truth[first] & (self.scores[first] > 0)
        return right

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())


def newest_rows(rows: Rows, eligible: Mask) -> Mask:
    """Return the newer half of each category's eligible documents, up to a fifth of the category.

    It goes folder by folder, because in a copied archive the dates often just follow the folders.
    """
    newest = np.zeros(len(rows), np.bool_)
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / max(int(rows.labelled.sum()), 1))
    order = rows.order_by_date(np.arange(len(rows)))[::-1]
    for members in rows.labels.T:
        candidates = order[(members & eligible)[order]]
        newest[candidates[: min(round(share * members.sum()), (len(candidates) + 1) // 2)]] = True
    return newest


def evaluate(model: Model, held_out: Mapping[int, Document], embedder: Embedder) -> HeldOut:
    documents = list(held_out.values())
    unknown = sorted({label for each in documents for label in each.labels} - {*model.candidates})
    categories = (*model.candidates, *unknown)
    truth = np.array([[name in each.labels for name in categories] for each in documents])
    opinion = model.opinion(model.read(held_out, embedder).without_names())
    scores = np.pad(opinion.scores, ((0, 0), (0, len(unknown))))
    return HeldOut(list(held_out), categories, truth, scores)


def clearly_worse(right: Mask, right_before: Mask) -> bool:
    """Return whether the new model loses by more than chance explains (a one-sided sign test)."""
    lost, won = int((right_before & ~right).sum()), int((right & ~right_before).sum())
    as_bad = sum(math.comb(lost + won, wins) for wins in range(won + 1))
    return bool(as_bad / 2 ** (lost + won) < _SIGNIFICANCE)
