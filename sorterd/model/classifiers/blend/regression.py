"""The blend's linear part is a ridge regression in which documents close in time are more alike."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sorterd.model.classifiers.blend.linear import Linear
from sorterd.model.classifiers.blend.ridge import Ridge
from sorterd.model.classifiers.blend.vectors import FieldSpace
from sorterd.model.classifiers.blend.weights import Weights
from sorterd.model.classifiers.blend.window import Cholesky, Window
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Dense, Mask, Positions, Sparse, halved, marked, padded
from sorterd.model.validation.chronology import Chronology

WINDOW = 1536
"""How many of the newest documents are solved exactly. The cost is the cube of this."""
_SLACK = 256


class OutOfFold(NamedTuple):
    """Holds the scores of the newest rows, each from a regression that had not seen it."""

    positions: Positions
    scores: Dense
    visible: Mask
    """For each of those rows, which of the others the regression had."""
    sizes: Dense
    """For each of those rows, how many documents of each category the regression had."""


class Regression:
    """Scores a category as size_correction * x . W, with the kernel x . y * time_kernel(distance).

    Only the newest documents are close in time to anything, so they are solved exactly, and the
    older ones keep fixed coefficients. Learning solves the window again, whatever the size of the
    archive. Methods replace its parts and change none in place, so a shallow copy is independent.
    """

    _older: Linear
    _recent: Linear

    def __init__(self, space: FieldSpace, weights: Weights) -> None:
        self.space = space
        self.weights = weights

    def fit(self, rows: Rows, past: Chronology) -> OutOfFold:
        self._rows, self._categories = rows, rows.categories
        older, recent = past.order[:-WINDOW], past.order[-WINDOW:]
        self._older_versions = rows.label_versions[older]
        self._window = Window.of(rows.label_versions[recent], self.vectors(rows, recent))
        cholesky = Cholesky(self._window.products, self.weights)
        duals = np.zeros((0, len(self._categories)), np.float32)
        if len(older):
            penalty = np.full(len(older), self.weights.older_penalty, np.float32)
            ridge = Ridge(
                self.vectors(rows, older), self._window.vectors, penalty, rows.labels[older]
            )
            self._window = replace(self._window, explained=halved(ridge.solve_alone()))
        # Until here, the older documents' coefficients owe nothing to the window's labels.
        out_of_fold = self._out_of_fold(cholesky, past)
        if len(older):
            duals = ridge.solve_beside(cholesky.solve, rows.labels[recent].astype(np.float32))
            del ridge  # The vectors are quick to make again, and too large to hold twice.
        self._set_older(Linear.of(self.vectors(rows, older), duals))
        self._set_recent(cholesky.solve(self._residuals()))
        return out_of_fold

    def follow(self, rows: Rows) -> None:
        """Take in the rows, whichever of them have come, gone or been relabelled."""
        before, self._rows = self._rows, rows
        self._categories = tuple(dict.fromkeys((*self._categories, *rows.categories)))
        learned = np.concatenate([self._older_versions, self._window.label_versions])
        places = rows.find(learned)
        present = rows.label_versions[places] == learned
        gone, kept = ~present[: len(self._older_versions)], present[len(self._older_versions) :]
        unlearned = rows.labelled.copy()
        unlearned[places[present]] = False
        new = np.flatnonzero(unlearned)
        self._window = self._window.at(np.flatnonzero(kept))
        if gone.any():
            withdrawn = self.vectors(before, before.find(self._older_versions[gone]))
            self._older_versions = self._older_versions[~gone]
            self._set_older(self._older.minus(gone, withdrawn))
        if len(new) or gone.any() or not kept.all():
            new = new[rows.order_by_date(new)]
            for start in range(0, max(len(new), 1), _SLACK):
                duals = self._admit(new[start : start + _SLACK])
            self._set_recent(duals)

    def drop_terms(self, kept_terms: Mask, rows: Rows) -> None:
        kept, window = self.space.columns_of(kept_terms), self._window
        self.space, self._rows = self.space.only(kept_terms), rows
        self._older, self._recent = self._older.only(kept), self._recent.only(kept)
        self._window = replace(window, vectors=window.vectors[:, kept[: window.vectors.shape[1]]])

    @property
    def newest(self) -> Positions:
        """Return the positions of the window's rows, oldest first."""
        return self._rows.find(self._window.label_versions)

    def vectors(self, rows: Rows, positions: Positions | None = None) -> Sparse:
        return self.space.vectors(rows, self.weights.fields, positions)

    def scores(self, vectors: Sparse) -> Dense:
        categories = len(self._categories)
        scores = self._older.scores(vectors, categories) + self._recent.scores(vectors, categories)
        return scores[:, self._columns] * self.weights.size_correction(self._rows.sizes)

    @property
    def _columns(self) -> list[int]:
        """Return the place of each of the rows' categories among its own, which only ever grow."""
        column = {category: place for place, category in enumerate(self._categories)}
        return [column[category] for category in self._rows.categories]

    def _set_older(self, older: Linear) -> None:
        explained = older.scores(self._window.vectors, len(self._categories))
        self._older = older
        self._window = replace(self._window, explained=halved(explained))

    def _set_recent(self, duals: Dense) -> None:
        """Make the window's share of W, for a document that comes next."""
        weights = self.weights.time_kernel(len(self._window) + 1)[:0:-1, None]
        self._recent = Linear.of(self._window.vectors, weights * duals)

    def _residuals(self) -> Dense:
        """Return the window's labels, less what the older documents predict."""
        targets = -padded(self._window.explained, len(self._categories)).astype(np.float32)
        rows, columns = marked(self._rows.labels[self.newest])
        targets[rows, np.array(self._columns, np.intp)[columns]] += 1
        return targets

    def _admit(self, new: Positions) -> Dense:
        """Return the window's duals with these rows in it. The oldest leave once it overflows."""
        rows, vectors = self._rows, self.vectors(self._rows, new)
        explained = self._older.scores(vectors, len(self._categories))
        window = self._window.plus(rows.label_versions[new], vectors, explained)
        if self.weights.recency.any():
            window = window.at(rows.order_by_date(rows.find(window.label_versions)))
        self._window = window
        duals = Cholesky(window.products, self.weights).solve(self._residuals())
        if len(window) >= WINDOW + _SLACK:
            count = len(window) - WINDOW
            leaving, duals = np.split(duals, [count])
            self._older_versions = np.append(self._older_versions, window.label_versions[:count])
            self._window = window.at(np.arange(count, len(window)))
            self._set_older(self._older.plus(window.vectors[:count], leaving))
        return duals

    def _out_of_fold(self, cholesky: Cholesky, past: Chronology) -> OutOfFold:
        targets, in_time_order = self._residuals(), past.supports_time_order
        predicted, visible = (
            cholesky.predict_from_earlier(targets)
            if in_time_order or not len(targets)
            else cholesky.predict_from_other_groups(targets, past.groups[-WINDOW:])
        )
        labels = self._rows.labels[self.newest].astype(np.float32)
        sizes = (self._rows.sizes - (~visible).astype(np.float32) @ labels).astype(np.float32)
        # With its own folder one short, the correction would give a left-out document away.
        correction = self.weights.size_correction(sizes if in_time_order else self._rows.sizes)
        scores = (labels - targets + predicted) * correction * (sizes > 0)
        return OutOfFold(self.newest, scores, visible, sizes)
