"""Holds the words that a model attends to, their weights and the LSI over them."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.model.features.lsi import Lsi
from sorterd.model.features.rows import Rows
from sorterd.model.features.selection import select_features
from sorterd.model.features.weighting import global_weights, weigh
from sorterd.model.matrices import (
    Dense,
    Mask,
    Positions,
    Sparse,
    column_sums,
    ratio,
    unit_rows,
)
from sorterd.model.settings import Maintenance, ModelSettings

SMALL_ARCHIVE = 50
"""With fewer documents, a word seen once is evidence, and so is a word that they all share."""

# Enough for a few words of a new folder to outweigh the known words beside them.
_PROVISIONAL_LENGTH = 0.3
_INVISIBLE_BELOW = 0.03
_ROWS_AT_A_TIME = 4096


@dataclass(frozen=True)
class Features:
    """Turns term counts into vectors. Every change makes a new one."""

    settings: ModelSettings
    columns: Positions
    """Each feature's column in the vocabulary."""
    weights: Dense
    lsi: Lsi | None
    provisional: Mask
    """The features that have no place in the SVD yet, and a random direction instead."""
    seen: NDArray[np.int64]
    """The versions of the documents that it was fitted or updated with."""
    categories: frozenset[str]
    """Those documents' categories."""
    computed_from: int
    """How many documents there were at the last full computation."""
    added: int = 0
    """How many have been added since."""
    removed: int = 0
    """How many have been deleted or edited since. Their trace stays in the SVD."""

    @classmethod
    def fit(cls, settings: ModelSettings, rows: Rows) -> "Features":
        features = cls._selected(settings, rows)
        if not settings.uses_lsi:
            return features
        return features._with_lsi(features.decompose(rows), rows)

    def decompose(self, rows: Rows) -> Lsi:
        settings = self.settings
        return Lsi.compute(self._lsi_input(rows.counts), settings.dimensions, settings.seed)

    @property
    def informative(self) -> Positions:
        """Return the vocabulary columns of the features that carry weight."""
        return self.columns[self.weights > 0]

    def counts(self, counts: Sparse) -> Sparse:
        """Return the features' columns of counts over the whole vocabulary."""
        selected = counts[:, self.columns]
        selected.sort_indices()
        return selected

    def weighted(self, counts: Sparse) -> Sparse:
        return weigh(self.counts(counts), self.weights, self.settings.weighting)

    def coordinates(self, counts: Sparse) -> Dense:
        """Return the documents folded into the LSI, or rows of no columns if there is none."""
        if self.lsi is None:
            return np.zeros((counts.shape[0], 0), np.float32)
        return np.vstack([self.lsi.fold_in(batch) for batch in self._lsi_batches(counts)])

    def changes(self, rows: Rows) -> tuple[Mask, int]:
        """Return which rows it has not seen, and how many of those that it has seen are gone."""
        unseen = ~np.isin(rows.versions, self.seen)
        return unseen, len(self.seen) - int((~unseen).sum())

    def maintained(self, rows: Rows, method: Maintenance | None = None) -> "Features":
        """Return the features brought up to date, by this method or else by `lsi_maintenance`."""
        method = method or self.settings.lsi_maintenance
        if self.lsi is None or method == "recompute":
            return Features.fit(self.settings, rows)
        unseen, gone = self.changes(rows)
        if method == "fold_documents":
            current = replace(self, seen=rows.versions)
        else:
            current = self._selected(self.settings, rows)
            carried, basis = self._carried_over(self.lsi, current)
            lsi = Lsi(basis, self.lsi.singular_values)
            if method == "update":
                added = current._lsi_input(rows.counts[unseen])
                lsi = lsi.update(added, self.settings.dimensions)
            else:
                documents = current._lsi_input(rows.counts)
                basis[~carried] = lsi.fold_in_words(documents[:, ~carried], lsi.fold_in(documents))
            current = current._with_lsi(lsi, rows)
        return replace(
            current,
            computed_from=self.computed_from,
            added=self.added + int(unseen.sum()),
            removed=self.removed + gone,
        )

    def admitting(self, columns: Positions, rows: Rows) -> "Features":
        """Return the features with these words added as provisional ones."""
        lsi = self.lsi
        if lsi is not None:
            added: Any = _provisional_rows(columns, rows, lsi).astype(lsi.basis.dtype)
            lsi = Lsi(np.vstack([lsi.basis, added]), lsi.singular_values)
        weights = global_weights(rows.counts[:, columns], self.settings.weighting)
        return replace(
            self,
            columns=np.concatenate([self.columns, columns]),
            weights=np.concatenate([self.weights, weights]),
            provisional=np.concatenate([self.provisional, np.ones(len(columns), np.bool_)]),
            lsi=lsi,
        )

    def only(self, kept_terms: Mask) -> "Features":
        """Return the features for a vocabulary of only these terms."""
        kept = kept_terms[self.columns]
        return replace(
            self,
            columns=(np.cumsum(kept_terms) - 1)[self.columns[kept]],
            weights=self.weights[kept],
            provisional=self.provisional[kept],
            lsi=self.lsi and Lsi(self.lsi.basis[kept], self.lsi.singular_values),
        )

    @classmethod
    def _selected(cls, settings: ModelSettings, rows: Rows) -> "Features":
        small = len(rows) < SMALL_ARCHIVE
        least = settings.min_document_frequency or (1 if small else 2)
        columns = select_features(rows.counts, rows.labels, settings, least)
        return cls(
            settings,
            columns,
            weights=global_weights(rows.counts, settings.weighting, smooth=small)[columns],
            lsi=None,
            provisional=np.zeros(len(columns), np.bool_),
            seen=rows.versions,
            categories=frozenset(rows.categories),
            computed_from=len(rows),
        )

    def _with_lsi(self, lsi: Lsi, rows: Rows) -> "Features":
        """Truncation cuts off a small topic that shares no words: its words stay provisional."""
        invisible = [lsi.misses(some, _INVISIBLE_BELOW) for some in self._lsi_batches(rows.counts)]
        lost = rows.counts[rows.labelled & np.concatenate(invisible)]
        provisional = (column_sums(lost) == column_sums(rows.counts))[self.columns]
        lsi.basis[provisional] = _provisional_rows(self.columns[provisional], rows, lsi)
        return replace(self, lsi=lsi, provisional=provisional)

    def _lsi_input(self, counts: Sparse) -> Sparse:
        return sparse.vstack(list(self._lsi_batches(counts)), format="csr")

    def _lsi_batches(self, counts: Sparse) -> Iterator[Sparse]:
        """Yield the weighted rows in batches, since weighting makes several copies of them."""
        for start in range(0, max(counts.shape[0], 1), _ROWS_AT_A_TIME):
            weighted = self.weighted(counts[start : start + _ROWS_AT_A_TIME])
            yield unit_rows(weighted) if self.settings.lsi_unit_length else weighted

    def _carried_over(self, lsi: Lsi, current: "Features") -> tuple[Mask, Dense]:
        """Return which current features the SVD has, and diag(new weight / old weight) U."""
        _, old, new = np.intersect1d(self.columns, current.columns, True, return_indices=True)
        old, new = old[~self.provisional[old]], new[~self.provisional[old]]
        carried = np.zeros(len(current.columns), np.bool_)
        carried[new] = True
        basis = np.zeros((len(carried), len(lsi.singular_values)), np.float32)
        scales = np.zeros(len(carried), np.float32)
        basis[new], scales[new] = lsi.basis[old], ratio(current.weights[new], self.weights[old])
        basis *= scales[:, None]
        return carried, basis


def _provisional_rows(columns: Positions, rows: Rows, lsi: Lsi) -> Dense:
    """Return stand-ins for rows of U: each word points in a random direction of its folder's.

    Folding a word in would place it by the known words beside it, and a new topic has few.
    """
    folders = np.zeros((len(rows.categories), len(lsi.singular_values)), np.float32)
    counts = rows.counts[:, columns]
    users = np.flatnonzero(np.diff(counts.indptr))
    uses = counts[users].T @ sparse.csr_array(rows.labels[users])
    for folder in np.unique(uses.nonzero()[1]):
        seed = zlib.crc32(ascii(rows.categories[folder]).encode())
        folders[folder] = np.random.default_rng(seed).standard_normal(folders.shape[1])
    directions: Dense = _PROVISIONAL_LENGTH * unit_rows(uses @ folders)
    return directions
