"""Everything learned from one archive, and the ranking of new documents by it."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sorterd.documents import Document
from sorterd.model.classifiers import make_classifier
from sorterd.model.classifiers.base import Classifier, Scores, Vectors
from sorterd.model.features import Features
from sorterd.model.matrices import Dense, Mask, Positions, Sparse, column_sums, largest
from sorterd.model.rows import Rows, read_rows, stack
from sorterd.model.settings import ModelSettings
from sorterd.model.trials import Trial
from sorterd.model.verdicts import Ranking
from sorterd.model.vocabulary import TermCounter, Vocabulary, kind_term

RANKED = 5
CHEAP_TO_REFIT = 200
"""Up to this many documents, fitting afresh takes a few milliseconds."""
_STRANGE_BELOW = 0.25


class Model:
    """`learn` and `forget` only take note. The next question to the model does the work, once."""

    def __init__(self, vocabulary: Vocabulary, rows: Rows, features: Features) -> None:
        self.settings = features.settings
        self.revision = 0
        self.owner = ""
        """The caller's bookmarks, saved with the model: how far it has read, and in what."""
        self.trials: list[Trial] = []
        self._vocabulary = vocabulary
        self._rows = rows
        self._features = features
        self._coordinates: Dense | None = None
        self._classifier: Classifier | None = None
        self._classified = 0
        """How many of the labelled rows the classifier has taken in."""
        self._learned: list[Rows] = []
        self._forgotten: set[int] = set()

    @classmethod
    def fit(cls, settings: ModelSettings, documents: Mapping[int, Document]) -> "Model":
        """Read each document once. One without labels counts in the LSI but does not vote."""
        vocabulary = Vocabulary(settings.language, settings.stemmer)
        rows = read_rows(documents.items(), vocabulary)
        return cls(vocabulary, rows, Features.fit(settings.for_model(), rows))

    @property
    def vocabulary(self) -> Vocabulary:
        self._catch_up()
        return self._vocabulary

    @property
    def rows(self) -> Rows:
        self._catch_up()
        return self._rows

    @property
    def features(self) -> Features:
        self._catch_up()
        return self._features

    @property
    def categories(self) -> tuple[str, ...]:
        """Those that have a document, in the order of the columns of `scores`."""
        return self.rows.categories

    @property
    def ids(self) -> list[int]:
        return list(self.rows.ids.tolist())

    @property
    def coordinates(self) -> Dense:
        """Each row's place in the LSI."""
        self._catch_up()
        if self._coordinates is None:
            self._coordinates = self._features.coordinates(self._rows.counts)
        return self._coordinates

    def learn(self, documents: Mapping[int, Document]) -> None:
        """Fold the documents in, each in place of any with the same id."""
        if documents:
            self._learned.append(read_rows(documents.items(), self._vocabulary))
            self._forgotten.difference_update(self._learned[-1].ids.tolist())

    def forget(self, ids: Iterable[int]) -> None:
        """Drop the documents, and the terms that only they had. Unknown ids are ignored."""
        self._forgotten.update(ids)

    def copy(self) -> "Model":
        """A model that learns and forgets without changing this one."""
        twin = copy.copy(self)
        twin.trials = list(self.trials)
        twin._vocabulary = copy.copy(self._vocabulary)
        twin._learned, twin._forgotten = list(self._learned), set(self._forgotten)
        twin._classifier = None
        return twin

    def count(self, documents: Sequence[Document]) -> Sparse:
        """The documents' known terms, in the columns of `rows.counts`."""
        return TermCounter(self.vocabulary, grow=False).count(documents)

    def scores(self, documents: Sequence[Document]) -> Scores:
        """Documents by categories. A document with no known words scores 0 for all."""
        counts = self.count(documents)
        scores = np.zeros((len(documents), len(self.categories)), np.float32)
        known = self._has_known_words(documents, counts)
        if known.any() and (classifier := self.classifier()):
            scores[known] = classifier.scores(self._vectors(counts[known]))
        return scores

    def rank(self, documents: Sequence[Document]) -> list[Ranking]:
        """The best categories of each, with the best score and its lead as the signals."""
        scores, categories = self.scores(documents), self.categories
        if not categories:
            return [Ranking([], (0.0, 0.0)) for _ in documents]
        best = largest(scores, RANKED)
        rankings = []
        for columns, top in zip(
            best.tolist(), np.take_along_axis(scores, best, axis=1).tolist(), strict=True
        ):
            named = [(categories[at], score) for at, score in zip(columns, top, strict=True)]
            rankings.append(Ranking(named, (top[0], top[0] - sum(top[1:2]))))
        return rankings

    def classifier(self) -> Classifier | None:
        """The classifier, fitted to every label; None while there is nothing to fit it to."""
        rows, features = self.rows, self.features
        labelled = rows.labelled
        if not labelled.any() or not features.weights.any():
            return None
        if self._classifier is None or self._classified < labelled.sum():
            in_lsi = self.settings.space == "lsi"
            vectors = self.coordinates[labelled] if in_lsi else self._vectors(rows.counts[labelled])
            classifier = self._classifier or make_classifier(self.settings)
            if self._classifier is None:
                classifier.fit(vectors, rows.labels[labelled])
            else:
                classifier.extend(vectors, rows.labels[labelled], self._classified)
            self._classifier, self._classified = classifier, vectors.shape[0]
        return self._classifier

    def _vectors(self, counts: Sparse) -> Vectors:
        if self.settings.space == "counts":
            return self._features.counts(counts)
        if self.settings.space == "weighted":
            return self._features.weighted(counts)
        return self._features.coordinates(counts)

    def _known_terms(self, counts: Sparse) -> Positions:
        """For each document, how many of its terms are features that carry weight."""
        known: Positions = np.diff(counts[:, self._features.telling].indptr)
        return known

    def _has_known_words(self, documents: Sequence[Document], counts: Sparse) -> Mask:
        """Its kind can place a photo or a zip file, but not a text whose words are all new."""
        known = self._known_terms(counts)
        for row in np.flatnonzero(known == 1).tolist():
            document = documents[row]
            kind = self._vocabulary.columns.get(kind_term(document), -1)
            if document.name and document.text.strip() and kind in self._features.telling:
                known[row] = 0
        return known > 0

    def _catch_up(self) -> None:
        """Apply what was learned and forgotten since the last question."""
        if not self._learned and not self._forgotten:
            return
        before = len(self._rows)
        merged = stack([self._rows, *self._learned], len(self._vocabulary))
        kept = _last_occurrences(merged) & ~np.isin(merged.ids, list(self._forgotten))
        if self._rows.labelled[~kept[:before]].any():
            self._classifier = None
        self._rows, first_new = merged.only(kept), int(kept[:before].sum())
        if self._outgrown():
            self._features = Features.fit(self.settings, self._rows)
            self._coordinates = self._classifier = None
        else:
            self._admit_new_topics(first_new)
            if self._coordinates is not None:
                folded = self._features.coordinates(self._rows.counts[first_new:])
                self._coordinates = np.vstack([self._coordinates[kept[:before]], folded])
        if self._forgotten:
            self.drop_unused_terms()
        self._learned, self._forgotten = [], set()

    def drop_unused_terms(self) -> None:
        used = column_sums(self._rows.counts) > 0
        if not used.all():
            self._vocabulary = self._vocabulary.only(used)
            self._rows = replace(self._rows, counts=self._rows.counts[:, used])
            self._features = self._features.only(used)
            self._classifier = None

    def _outgrown(self) -> bool:
        """Refitting whenever the labels have doubled costs a constant for each document."""
        fitted_on = len(self._features.seen)
        return len(self._rows) <= CHEAP_TO_REFIT or self._rows.labelled.sum() >= 2 * fitted_on

    def _admit_new_topics(self, first_new: int) -> None:
        """Admit the words of a new folder, or of a labelled document with few known ones."""
        rows, features = self._rows, self._features
        counts, labels = rows.counts[first_new:], rows.labels[first_new:]
        young = np.array([name not in features.categories for name in rows.categories], np.bool_)
        strange = self._known_terms(counts) < _STRANGE_BELOW * np.diff(counts.indptr)
        novel = (labels & (young | strange[:, None])).any(axis=1)
        columns = np.setdiff1d(counts[novel].indices, features.columns)
        if len(columns):
            self._features = features.admitting(columns, rows)
            self._classifier = None


def _last_occurrences(rows: Rows) -> Mask:
    last = np.zeros(len(rows), np.bool_)
    last[len(rows) - 1 - np.unique(rows.ids[::-1], return_index=True)[1]] = True
    return last
