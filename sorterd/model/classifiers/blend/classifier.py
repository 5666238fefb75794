"""Joins the regression, the LSI, the templates and the names into one classifier."""

import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sorterd.model.classifiers.base import Classifier, Contributions, Labels, Scores
from sorterd.model.classifiers.blend.file_names import FileNames
from sorterd.model.classifiers.blend.marks import LACKING_BELOW, by_marks, weight_of_marks
from sorterd.model.classifiers.blend.names import Names
from sorterd.model.classifiers.blend.profiles import Profile, profiles_of
from sorterd.model.classifiers.blend.regression import OutOfFold, Regression
from sorterd.model.classifiers.blend.template_folds import TemplateFolds
from sorterd.model.classifiers.blend.templates import Templates
from sorterd.model.classifiers.blend.topics import Topics, weight_of_means
from sorterd.model.classifiers.blend.tuning import tune, weigh_neighbours, weigh_templates
from sorterd.model.classifiers.blend.vectors import FieldSpace
from sorterd.model.classifiers.blend.weights import Weights
from sorterd.model.features.corpus import Corpus
from sorterd.model.features.folded import Folded
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Dense, Mask, Positions, Sparse, padded
from sorterd.model.opinion import Opinion
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.model.validation.chronology import Chronology, chronology
from sorterd.model.validation.out_of_fold import predictions, relabelled

_CACHES = ("_topics", "_templates", "_names", "_file_names")
_TYPICAL_ROWS = 256
_MARKS_OF_FORMS = 0.5


class _Parts(NamedTuple):
    """Holds each part's scores for some documents. A part that is not in use is 0."""

    linear: Dense
    paths: Dense
    ranks: Dense | float = 0.0
    mean_cosines: Dense | float = 0.0
    templates: Dense | float = 0.0
    trust_in_templates: Dense | float = 0.0


class Blend(Classifier):
    """Adds up the scores of its parts, with weights that are tuned to the archive.

    The regression takes in each label as it comes. The other parts are quick to make, and are made
    again when they are first needed after a change.
    """

    incremental = True
    tuning: Weights
    _begun: tuple[OutOfFold, Chronology] | None = None
    """What `begin` leaves for `fit`."""
    _profiles: list[Profile]
    _folded: Folded
    """The window's rows in the LSI."""

    def begin(self, rows: Rows, vocabulary: Vocabulary) -> None:
        past, space = chronology(rows, vocabulary), FieldSpace.fit(rows)
        self._regression = Regression(space, self.tuning or tune(rows, past, space))
        self._begun = self._regression.fit(rows, past), past

    def fit(self, vectors: Corpus, labels: Labels) -> None:
        if self._begun is None:
            self.begin(vectors.rows, vectors.vocabulary)
        linear, past = vars(self).pop("_begun")
        was_tuned, self.tuning = self.tuning is not None, self._regression.weights
        self._profiles, self._folded, self.out_of_fold = [], Folded(), []
        self._use(vectors)
        if len(linear.positions):
            self._predict_out_of_fold(linear, past, weigh=not was_tuned)

    def extend(self, vectors: Corpus, labels: Labels, known: int) -> None:
        if vectors.features is not self._features or not len(self._folded.versions):
            self._folded = vectors.folded
        self._regression = copy.copy(self._regression)
        self._regression.follow(vectors.rows)
        self._use(vectors)

    def scores(self, vectors: Corpus) -> Scores:
        return self.opinion(vectors).scores

    def opinion(self, vectors: Corpus) -> Opinion:
        rows, folders = vectors.rows, len(self._name_rows)
        linear = self._regression.scores(self._regression.vectors(rows))
        paths = self._names.scores(rows.counts + rows.name_counts, self._sizes)
        parts = _Parts(padded(linear, folders), paths)
        if self._uses_lsi:
            coordinates = vectors.features.coordinates(rows.counts)
        if self.tuning.neighbours:
            parts = parts._replace(ranks=padded(self._topics.ranks(coordinates), folders))
        if weight_of_means(self._rows):
            parts = parts._replace(mean_cosines=self._topics.mean_cosines(coordinates))
        if self._uses_templates:
            opinion = self._with_templates(parts, rows)
        else:
            opinion = self._with_file_names(_opinion(*self._blended(parts)), rows)
        if self._asks_for_agreement:
            agreement = self._topics.agreement(coordinates, opinion.scores.argmax(axis=1))
            opinion = opinion._replace(agreement=agreement)
        return opinion

    def warm_up(self) -> None:
        _ = self._names, self._file_names
        _ = self._uses_lsi and self._topics, self._uses_templates and self._templates
        self._folded = Folded()
        if not self._uses_lsi:
            vars(self).pop("_topics", None)

    def contributions(self, vector: Corpus) -> Contributions:
        """Return what each term adds by the linear part, both kinds of names and the templates."""
        row, share, folders = vector.rows, 0.0, len(self._name_rows)
        by_templates = None
        if self._uses_templates:
            trust = self._templates.match(row.leading).trust
            share = self.tuning.templates * trust.item()
            by_templates = padded(self._templates.contributions(row.leading), folders) * share
        whole = self._regression.vectors(row)
        linear = padded(self._regression.scores(_entry_by_entry(whole)), folders) * (1 - share)
        name = row.name_counts
        words = row.counts + name
        by_paths = self._names.scores(_entry_by_entry(words), self._sizes)
        by_name = self._file_names.contributions(self.opinion(vector), _entry_by_entry(name))
        terms = self._regression.space.term_and_field(whole.indices)[0], words.indices, name.indices
        added = np.vstack([linear, by_paths, by_name])
        return Contributions(np.concatenate(terms, dtype=np.intp), added, by_templates)

    def drop_terms(self, kept_terms: Mask, vectors: Corpus) -> None:
        self._regression = copy.copy(self._regression)
        self._regression.drop_terms(kept_terms, vectors.rows)
        self._use(vectors)

    @property
    def sees_forms(self) -> bool:
        return self.tuning.marks >= _MARKS_OF_FORMS

    @property
    def _is_paperwork(self) -> bool:
        return self.sees_forms and self._rows.are_files

    @property
    def _uses_lsi(self) -> bool:
        return bool(
            self.tuning.neighbours or weight_of_means(self._rows) or self._asks_for_agreement
        )

    @property
    def _asks_for_agreement(self) -> bool:
        """Return whether recency is in use, which lets one recent document decide a score."""
        return bool(self.tuning.recency.any() and len(self._regression.newest))

    @property
    def _uses_templates(self) -> bool:
        return bool(self.tuning.templates and self._rows.categories)

    @property
    def _sizes(self) -> Positions:
        """Return how many documents each category has, the empty ones included."""
        return np.pad(self._rows.sizes, (0, len(self._name_rows) - len(self._rows.categories)))

    @cached_property
    def _topics(self) -> Topics:
        rows, newest = self._rows, self._regression.newest
        sample = examples = self._coordinates_of(newest)
        if weight_of_means(rows):
            sample = self._features.coordinates(rows.counts[:: len(rows) // _TYPICAL_ROWS + 1])
        names = self._features.coordinates(self._name_rows.counts)
        return Topics(self.settings, examples, rows.labels[newest], names, sample)

    @cached_property
    def _templates(self) -> Templates:
        rows, labelled = self._rows, np.flatnonzero(self._rows.labelled)
        self._profiles = profiles_of(rows, labelled[rows.order_by_date(labelled)], self._profiles)
        names = self._name_rows.leading[: len(rows.categories)]
        return Templates.fit(self._profiles, names, of_files=rows.are_files)

    @cached_property
    def _names(self) -> Names:
        return Names.fit(self._name_rows, self._regression.space)

    @cached_property
    def _file_names(self) -> FileNames:
        tested = relabelled(self.out_of_fold or (), self._rows)
        return FileNames.fit(self._rows, self._vocabulary, tested)

    def _use(self, archive: Corpus) -> None:
        self._rows, self._features = archive.rows, archive.features
        self._name_rows, self._vocabulary = archive.names, archive.vocabulary
        for cache in _CACHES:
            vars(self).pop(cache, None)

    def _coordinates_of(self, positions: Positions) -> Dense:
        self._folded = self._folded.at(self._rows, positions, self._features)
        return np.asarray(self._folded.coordinates, np.float32)

    def _with_file_names(self, opinion: Opinion, rows: Rows) -> Opinion:
        """Let the names break ties. Mail has none, and need not wait for the patterns."""
        are_named = rows.name_counts.nnz or rows.with_only_a_name.any()
        return self._file_names.applied(opinion, rows) if are_named else opinion

    def _with_templates(self, parts: _Parts, rows: Rows) -> Opinion:
        """Blend the parts with the templates' scores, and check the best folders' marks.

        A paper that lacks them may be for an empty folder that is named after what it has instead.
        """
        match, empty = self._templates.match(rows.leading), self._sizes == 0
        parts = parts._replace(
            templates=padded(match.scores, len(empty)), trust_in_templates=match.trust
        )
        scores, likenesses = self._blended(parts)
        marks_of = partial(self._templates.marks, match, of_paperwork=self._is_paperwork)
        if empty.any():
            choices, words = scores[:, ~empty].argmax(axis=1), rows.counts + rows.name_counts
            for row in np.flatnonzero(marks_of(choices) < LACKING_BELOW):
                other = self._names.counterpart(words[[row]], choices[row], empty)
                if other is not None:
                    pair = [choices[row], other]
                    scores[row, pair] = np.sort(scores[row, pair])
        filled = len(self._rows.categories)
        by_text = by_marks(scores, likenesses[:, :filled], marks_of, self.tuning.marks)
        opinion = self._with_file_names(by_text, rows)
        choices = opinion.scores.argmax(axis=1)
        if (changed := choices != by_text.scores.argmax(axis=1)).any():
            marks = np.array(by_text.marks)
            marks[changed] = marks_of(choices * changed)[changed]
            opinion = opinion._replace(marks=marks)
        return opinion

    def _predict_out_of_fold(self, linear: OutOfFold, past: Chronology, *, weigh: bool) -> None:
        """Blend the parts' out-of-fold scores and, if asked, choose the parts' weights by them."""
        rows, tested, sizes = self._rows, linear.positions, linear.sizes
        labels, filled = rows.labels[tested], len(rows.categories)
        coordinates = self._coordinates_of(tested)
        ranks = self._topics.ranks(coordinates, linear.visible)
        names = self._names.scores(rows.counts[tested], padded(sizes, len(self._name_rows)))
        means = self._topics.mean_cosines(coordinates, linear.visible)
        names, means = (scores[:, :filled] * (sizes > 0) for scores in (names, means))
        parts = _Parts(linear.scores, names, ranks, means)
        if weigh or self.tuning.templates:
            folds = TemplateFolds(rows, self._name_rows.leading[:filled], past, len(tested))
            parts = parts._replace(templates=folds.scores, trust_in_templates=folds.trust)
        if weigh:
            weight = weigh_neighbours(linear.scores, ranks, labels)
            self.tuning = replace(self.tuning, neighbours=weight)
            fair = (labels & (sizes > 0)).any(axis=1)
            others = self._blended(parts)[0][fair]
            share = weigh_templates(others, folds.scores[fair], folds.trust[fair], labels[fair])
            marks = share * weight_of_marks(folds.trust)
            self.tuning = replace(self.tuning, templates=share, marks=marks)
        if self.tuning.templates:
            marks_of = partial(folds.marks, of_paperwork=self._is_paperwork)
            opinion = by_marks(*self._blended(parts), marks_of, self.tuning.marks)
        else:
            opinion = _opinion(*self._blended(parts))
        if self._asks_for_agreement:
            choices = opinion.scores.argmax(axis=1)
            agreement = self._topics.agreement(coordinates, choices, linear.visible)
            opinion = opinion._replace(agreement=agreement)
        self.out_of_fold = predictions(
            rows, tested, opinion, rows.categories, sizes, in_time_order=past.supports_time_order
        )

    def _blended(self, parts: _Parts) -> tuple[Dense, Dense]:
        """Return the scores, and as likenesses what each folder's documents gave to its score.

        Names and the folders' means can be had with no example, so they are no sign of likeness.
        s / (1 + s^4)^(1/4) is nearly s when small, and keeps the order of the scores over 1.
        """
        weights = self.tuning
        words = (parts.linear + weights.neighbours * parts.ranks) / (1 + weights.neighbours)
        share = weights.templates * parts.trust_in_templates
        learned = (1 - share) * words + share * parts.templates
        scores = learned + (1 - share) * weight_of_means(self._rows) * parts.mean_cosines
        unexplained = (1 - learned.max(axis=1, keepdims=True)).clip(0, 1)
        scores = np.maximum(scores + unexplained * parts.paths, 0, dtype=np.float32)
        return scores / (1 + scores**4) ** 0.25, np.maximum(learned, 0)


def _opinion(scores: Dense, likenesses: Dense) -> Opinion:
    return Opinion(scores, likenesses[np.arange(len(scores)), scores.argmax(axis=1)])


def _entry_by_entry(vector: Sparse) -> Sparse:
    """Return a row for each of the vector's entries."""
    parts = vector.data, vector.indices, np.arange(vector.nnz + 1)
    return sparse.csr_array(parts, (vector.nnz, vector.shape[1]))
