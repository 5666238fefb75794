"""Holds everything learned from one archive, and ranks new documents by it."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sorterd.documents import Document
from sorterd.model.classifiers import make_classifier
from sorterd.model.classifiers.base import Classifier, Scores, Vectors
from sorterd.model.features.corpus import Corpus
from sorterd.model.features.embeddings import Embedder
from sorterd.model.features.folded import Folded
from sorterd.model.features.known_terms import known_share, novel_terms, recognised
from sorterd.model.features.rows import Rows, read_archive, read_names, read_rows, rows_of, stack
from sorterd.model.features.space import Features
from sorterd.model.fitting import Fitting
from sorterd.model.matrices import Dense, Sparse, column_sums, halved, widened
from sorterd.model.opinion import Opinion
from sorterd.model.rankings import rankings
from sorterd.model.settings import ModelSettings
from sorterd.model.text.counting import count_terms
from sorterd.model.text.fields import Field
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.model.validation.out_of_fold import Fold, folds, predictions, relabelled
from sorterd.model.verdicts import Prediction, Ranking
from sorterd.system.workers import in_background

CHEAP_TO_REFIT = 200
"""Up to this many documents, fitting afresh takes a few milliseconds."""
_FEW_EXAMPLES = 20
_SMALLEST_PILE = 50
# A larger archive is tuned again only by a retrain, so that no correction has to wait for that.
_QUICK_TO_TUNE = 5000
# More rows than this have their coordinates saved, which spares `why` and `similar` the wait.
_QUICK_TO_FOLD_IN = 5000


class Model:
    """A model ranks documents. `learn` and `forget` leave their work to the next question."""

    def __init__(self, vocabulary: Vocabulary, rows: Rows, features: Features) -> None:
        self.settings = features.settings
        self.revision = 0
        self.owner = ""
        """The journal that the model was made for. `revision` is how far it has read in it."""
        self._vocabulary = vocabulary
        self._rows = rows
        self._features = features
        self._folded = Folded()
        self._fitting = Fitting(int(rows.labelled.sum()))
        self._folders: frozenset[str] = frozenset()
        self._names: Rows | None = None
        self._learned: list[Rows] = []
        self._forgotten: set[int] = set()

    @classmethod
    def fit(cls, settings: ModelSettings, documents: Mapping[int, Document]) -> "Model":
        """Read each document once. One without labels counts in the LSI but does not vote."""
        vocabulary, rows = read_archive(settings, documents, Embedder(settings.semantic_model))
        return cls(vocabulary, rows, Features.fit(settings.for_model(), rows))

    @classmethod
    def with_classifier(
        cls, settings: ModelSettings, vocabulary: Vocabulary, rows: Rows
    ) -> "Model":
        """Fit the features and the classifier now, side by side as far as they are independent."""
        classifier = make_classifier(settings)
        with in_background(lambda: Features.fit(settings, rows)) as features:
            classifier.begin(rows, vocabulary)
        model = cls(vocabulary, rows, features.result())
        model._update_classifier(classifier)
        return model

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
        """Return the categories that have a document, in the order of the columns of `scores`."""
        return self.rows.categories

    @property
    def candidates(self) -> tuple[str, ...]:
        """Return the categories that a ranking may name: `categories`, and then the empty ones."""
        return (*self.categories, *sorted(self._folders.difference(self.categories)))

    @property
    def ids(self) -> list[int]:
        return list(self.rows.ids.tolist())

    @property
    def coordinates(self) -> Dense:
        """Return each row's place in the LSI."""
        rows = self.rows
        self._folded = self._folded.at(rows, np.arange(len(rows)), self._features)
        return np.asarray(self._folded.coordinates, np.float32)

    @property
    def out_of_fold(self) -> list[Prediction]:
        """Return the rankings of documents that were hidden from the classifier, oldest first."""
        self._catch_up()
        fitting = self._fitting
        if fitting.out_of_fold is None:
            classifier = self.classifier()
            fitting.out_of_fold = classifier.out_of_fold if classifier else []
        if fitting.out_of_fold is None:
            tested = map(self._cross_validate, folds(self._rows, self._vocabulary))
            fitting.out_of_fold = [prediction for fold in tested for prediction in fold]
        return relabelled(fitting.out_of_fold, self._rows)

    @property
    def is_paperwork(self) -> bool:
        """Return whether most documents are files that were printed from templates."""
        classifier = self._fitting.classifier or self.classifier()
        return classifier is not None and classifier.sees_forms and self._rows.are_files

    def wants_unlabelled(self, available: int) -> bool:
        """Return whether that many more documents without labels are worth a new LSI now.

        With few labels they teach it which words go together. Otherwise they wait for a retrain.
        """
        rows = self.rows
        few_labels = rows.labelled.sum() <= _FEW_EXAMPLES * len(rows.categories)
        large_pile = available >= max(len(rows), _SMALLEST_PILE)
        return bool(self.settings.space == "fields" and few_labels and large_pile)

    def learn(self, documents: Mapping[int, Document]) -> None:
        """Fold the documents in, each in place of any with the same id."""
        if documents:
            embedder = self._rows.embedder(self.settings.semantic_model)
            self._learned.append(read_rows(documents.items(), self._vocabulary, embedder))
            self._forgotten.difference_update(self._learned[-1].ids.tolist())

    def forget(self, ids: Iterable[int]) -> None:
        """Drop the documents. Their terms go at the next retrain. Unknown ids are ignored."""
        self._forgotten.update(ids)

    def set_folders(self, categories: Iterable[str]) -> None:
        """Take note of all the archive's categories, so that an empty one can be suggested too."""
        folders = frozenset(categories)
        # The papers' classifiers take no names, and until there is a text there is no language.
        usable = self.settings.space == "fields" and self.vocabulary.language != "auto"
        if usable and folders != self._folders:
            read_names(sorted(folders), self._vocabulary, grow=True)
            self._rows = self._rows.widened(len(self._vocabulary))
            self._folders, self._names, self._fitting.behind = folders, None, True

    def copy(self) -> "Model":
        """Return a model that learns and forgets without changing this one."""
        other = copy.copy(self)
        other._vocabulary = copy.copy(self._vocabulary)
        other._learned, other._forgotten = list(self._learned), set(self._forgotten)
        other._fitting = self._fitting.copy()
        return other

    def reuse_classifier_of(self, earlier: "Model") -> None:
        """Keep what does not depend on the SVD, from a model whose terms have the same columns."""
        earlier._catch_up()
        self._fitting = earlier._fitting.copy()
        self._fitting.behind = True
        self._fitting.drop_stale_tuning(int(self._rows.labelled.sum()))

    def read(
        self,
        documents: Sequence[Document] | Mapping[int, Document],
        embedder: Embedder | None = None,
    ) -> Rows:
        """Return the documents as rows, with columns beyond the vocabulary's for unknown terms."""
        by_id = dict(documents.items() if isinstance(documents, Mapping) else enumerate(documents))
        return rows_of(by_id, self.vocabulary, embedder or Embedder(self.settings.semantic_model))

    def count(self, documents: Sequence[Document]) -> Sparse:
        """Return the documents' known terms, in the columns of `rows.counts`."""
        counted = count_terms(documents, self.vocabulary, grow=False)
        return counted.counts[:, : len(self._vocabulary)]

    def scores(self, documents: Sequence[Document]) -> Scores:
        """Return a score for each document and category, all 0 if it has no known words."""
        return self.opinion(self.read(documents)).scores[:, : len(self.categories)]

    def rank(self, documents: Sequence[Document], *, by_name: bool = True) -> list[Ranking]:
        """Rank the documents. Without `by_name`, those that have text are ranked by that alone."""
        rows = self.read(documents)
        opinion = self.opinion(rows if by_name else rows.without_names())
        candidates, sizes = self.candidates, self._rows.sizes
        sizes = np.pad(sizes, (0, len(candidates) - len(sizes)))
        return rankings(opinion, candidates, sizes, self._rows)

    def opinion(self, rows: Rows) -> Opinion:
        """Return the classifier's opinion of the rows, with a score for each of `candidates`."""
        classifier = self.classifier()
        scores = np.zeros((len(rows), len(self.candidates)), np.float32)
        likeness, marks = np.zeros(len(rows), np.float32), np.ones(len(rows), np.float32)
        agreement, by_name = marks.copy(), likeness.copy()
        known = recognised(rows, self._features, len(self._vocabulary))
        if classifier and known.any():
            given = classifier.opinion(self.vectors(rows.only(known)))
            scores[known], likeness[known] = given.scores, given.likeness
            marks[known] = 1 if given.marks is None else given.marks
            agreement[known] = 1 if given.agreement is None else given.agreement
            by_name[known] = 0 if given.by_name is None else given.by_name
        if len(self.categories) == 1 and self.settings.space != "fields":
            # Entropy gives no weight to what one folder's documents share, so scores tell nothing.
            # Squared, since any text in the same language has most of its words in common.
            likeness = known * known_share(rows.counts, self._rows) ** 2
        return Opinion(scores, likeness, marks, agreement, by_name)

    def classifier(self) -> Classifier | None:
        """Return the classifier, fitted to every label, or None if there is nothing to fit."""
        self._catch_up()
        if self._fitting.classifier is None or self._fitting.behind:
            self._update_classifier()
        return self._fitting.classifier

    def prepare_to_save(self) -> None:
        """Compute all that would wait for the first question, so that loading is all it takes."""
        self.drop_unused_terms()
        if (lsi := self._features.lsi) and lsi.basis.dtype != np.float16:
            self._features = replace(self._features, lsi=lsi.in_half_precision())
            self._folded, self._fitting.behind = Folded(), True
        with in_background(self._folded_to_save) as folded:
            _ = self.out_of_fold
            if classifier := self.classifier():
                classifier.warm_up()
        self._folded = folded.result()

    def drop_unused_terms(self) -> None:
        """Leave no trace of the words that only forgotten documents had."""
        rows = self.rows
        used = column_sums(rows.counts) > 0
        used[rows.fields.indices // len(Field)] = True
        if self._folders:
            used[self._name_rows().counts.indices] = True
        if used.all():
            return
        self._fitting.refit_unless_incremental()
        classifier = self._fitting.classifier and self.classifier()
        self._vocabulary = self._vocabulary.only(used)
        fields = rows.fields[:, used.repeat(len(Field))]
        self._rows = replace(rows, counts=rows.counts[:, used], fields=fields)
        self._features, self._names = self._features.only(used), None
        if classifier:
            classifier.drop_terms(used, self.vectors(self._rows))

    def vectors(self, rows: Rows) -> Vectors:
        """Return the rows in the space that the classifier works in."""
        if self.settings.space == "fields":
            return Corpus(rows, self._features, self._vocabulary, self._name_rows(), self._folded)
        if self.settings.space == "counts":
            return self._features.counts(rows.counts)
        if self.settings.space == "weighted":
            return self._features.weighted(rows.counts)
        return self._features.coordinates(rows.counts)

    def _update_classifier(self, begun: Classifier | None = None) -> None:
        rows, labelled = self._rows, self._rows.labelled
        if not self.candidates or not self._features.weights.any():
            self._fitting.classifier = None
            return
        # A corpus shares the model's rows, and its classifier picks out the labelled ones.
        vectors = self.vectors(rows if self.settings.space == "fields" else rows.only(labelled))
        self._fitting.update(self.settings, vectors, rows.labels[labelled], begun)

    def _folded_to_save(self) -> Folded:
        positions = np.arange(len(self._rows) if len(self._rows) > _QUICK_TO_FOLD_IN else 0)
        versions, coordinates = self._folded.at(self._rows, positions, self._features)
        return Folded(versions, halved(coordinates))

    def _name_rows(self) -> Rows:
        """Return the candidates' names. Those of `set_folders` have all their terms for good."""
        names, candidates = self._names, self.candidates
        if names is None or names.categories != candidates:
            names = read_names(candidates, self._vocabulary)
        self._names = replace(names, counts=widened(names.counts, len(self._vocabulary)))
        return self._names

    def _cross_validate(self, fold: Fold) -> list[Prediction]:
        rows, rest = self._rows, self._rows.only(fold.train)
        model = Model(self._vocabulary, rest, Features.fit(self.settings, rest))
        opinion = model.opinion(rows.at(fold.test))
        return predictions(
            rows, fold.test, opinion, rest.categories, rest.sizes, in_time_order=fold.in_time_order
        )

    def _catch_up(self) -> None:
        """Apply what was learned and forgotten since the last question."""
        if not self._learned and not self._forgotten:
            return
        before = len(self._rows)
        merged = stack([self._rows, *self._learned], len(self._vocabulary))
        kept = merged.last_occurrences() & ~np.isin(merged.ids, list(self._forgotten))
        fitting = self._fitting
        if self._rows.labelled[~kept[:before]].any():
            fitting.refit_unless_incremental()
        self._rows, first_new = merged.only(kept), int(kept[:before].sum())
        self._learned, self._forgotten, fitting.behind = [], set(), True
        if not self._folders.issuperset(self._rows.categories):
            self._names = None
        if len(self._rows) <= _QUICK_TO_TUNE or self._outgrown():
            fitting.drop_stale_tuning(int(self._rows.labelled.sum()))
        if len(self._rows) >= 2 * len(self._features.seen):
            fitting.out_of_fold = None
        if self._outgrown():
            self._features = Features.fit(self.settings, self._rows)
            self._folded, fitting.classifier = Folded(), None
        elif len(columns := novel_terms(self._rows, first_new, self._features)):
            self._features = self._features.admitting(columns, self._rows)
            fitting.refit_unless_incremental()

    def _outgrown(self) -> bool:
        """Return whether to fit afresh. Doing so at each doubling costs a constant a document."""
        fitted_on = len(self._features.seen)
        return len(self._rows) <= CHEAP_TO_REFIT or len(self._rows) >= 2 * fitted_on
