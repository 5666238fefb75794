"""Holds what a model keeps of its documents: enough to fit again, but not the texts."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.documents import Document
from sorterd.model.features.embeddings import Embedder
from sorterd.model.matrices import (
    Dense,
    Mask,
    Positions,
    Sparse,
    entries,
    first_rows,
    marked,
    one_below_another,
    widened,
)
from sorterd.model.settings import ModelSettings
from sorterd.model.text.counting import count_terms
from sorterd.model.text.fields import Field
from sorterd.model.text.leading import Hashes
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.system.iteration import batched
from sorterd.system.memory import trim_heap

DOCUMENTS_AT_A_TIME = 256
_WORD_START = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})")  # As in TaxReturns.
_WORDS_OF_A_PATH = 24
_DENSE = ("ids", "versions", "label_versions", "dates", "embeddings", "leading")


@dataclass(frozen=True)
class Rows:
    """There is a row for each document, in the order learned. No array is ever changed in place."""

    ids: NDArray[np.int64]
    versions: NDArray[np.int64]
    """A hash of each document's id and text. Relabelling does not change it."""
    label_versions: NDArray[np.int64]
    """A hash of each document's id, text, name and labels."""
    dates: NDArray[np.float64]
    """NaN where unknown."""
    counts: Sparse
    """Documents by the vocabulary's terms."""
    fields: Sparse
    """Documents by terms and fields, as in `Counted`."""
    leading: Hashes
    """The first words of each text, in order."""
    embeddings: Dense
    """Sentence embeddings; no columns without a semantic model."""
    labels: Mask
    """Documents by categories."""
    categories: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def sizes(self) -> Positions:
        """Return how many documents each category has."""
        return np.bincount(marked(self.labels)[1], minlength=self.labels.shape[1])

    @cached_property
    def labelled(self) -> Mask:
        return np.asarray(self.labels.any(axis=1))

    @cached_property
    def with_several_labels(self) -> Mask:
        return np.bincount(marked(self.labels)[0], minlength=len(self)) > 1

    def last_occurrences(self) -> Mask:
        """Mark the last row of each id, which replaces any earlier one."""
        last = np.zeros(len(self), np.bool_)
        last[len(self) - 1 - np.unique(self.ids[::-1], return_index=True)[1]] = True
        return last

    @cached_property
    def are_files(self) -> bool:
        """Return whether most rows have no sender, which mail always has."""
        with_a_sender = np.count_nonzero(self.fields.indices % len(Field) == Field.SENDER)
        return bool(2 * with_a_sender < len(self))

    @property
    def name_counts(self) -> Sparse:
        """Return the terms of each file's name, in the columns of `counts`."""
        names = entries(self.fields, self.fields.indices % len(Field) == Field.NAME)
        parts = names.data, names.indices // len(Field), names.indptr
        return sparse.csr_array(parts, self.counts.shape)

    @property
    def with_only_a_name(self) -> Mask:
        """Return which rows have nothing but a name and a kind, as a file that is not read has."""
        fields = self.fields.indices % len(Field)
        others = entries(self.fields, (fields != Field.NAME) & (fields != Field.KIND))
        return np.asarray(np.diff(others.indptr) == 0)

    def without_names(self) -> "Rows":
        """Return the rows as they would have arrived from a scanner, before anyone named them.

        The name of a file with hardly any text is among its words, and stays there.
        """
        kept = self.fields.indices % len(Field) != Field.NAME
        return replace(self, fields=entries(self.fields, kept))

    def only(self, kept: Mask) -> "Rows":
        """Return the kept rows, and the categories that they still have."""
        if kept.all():
            return self
        count = int(kept.sum())
        rows = self._first(count) if kept[:count].all() else self.at(np.flatnonzero(kept))
        used = rows.labels.any(axis=0)
        if used.all():
            return rows
        categories = tuple(compress(self.categories, np.asarray(used)))
        return replace(rows, labels=rows.labels[:, used], categories=categories)

    def at(self, positions: Positions) -> "Rows":
        """Return these rows in this order, with every category's column."""
        names = (*_DENSE, "counts", "fields", "labels")
        return replace(self, **{name: getattr(self, name)[positions] for name in names})

    def widened(self, terms: int) -> "Rows":
        """Return the rows for a vocabulary that has grown to this many terms."""
        fields = widened(self.fields, terms * len(Field))
        return replace(self, counts=widened(self.counts, terms), fields=fields)

    def _first(self, count: int) -> "Rows":
        """Return the first rows, which share these rows' memory."""
        return replace(
            self,
            counts=first_rows(self.counts, count),
            fields=first_rows(self.fields, count),
            **{name: getattr(self, name)[:count] for name in (*_DENSE, "labels")},
        )

    def order_by_date(self, positions: Positions) -> Positions:
        """Return the order of these rows, oldest first, with ties decided by their text."""
        return np.lexsort(
            (self.versions[positions] & 0xFFFFFFFF, np.nan_to_num(self.dates[positions]))
        )

    def find(self, label_versions: NDArray[np.int64]) -> Positions:
        """Return the positions of these label versions, and any position for one that is absent."""
        places = np.searchsorted(self.label_versions[self._by_label_version], label_versions)
        return self._by_label_version.take(places, mode="clip")

    @cached_property
    def _by_label_version(self) -> Positions:
        return np.argsort(self.label_versions)

    def embedder(self, model: str | None) -> Embedder:
        """Return an embedder that reuses these rows' embeddings, which that model has made."""
        known = zip(self.versions.tolist(), self.embeddings, strict=True) if model else ()
        return Embedder(model, dict(known))

    def labels_among(self, categories: Sequence[str]) -> Mask:
        """Return the labels with a column for each of these categories, which include its own."""
        if tuple(categories) == self.categories:
            return self.labels
        column = {category: place for place, category in enumerate(categories)}
        labels = np.zeros((len(self), len(categories)), np.bool_)
        labels[:, [column[category] for category in self.categories]] = self.labels
        return labels


def read_rows(
    documents: Iterable[tuple[int, Document]], vocabulary: Vocabulary, embedder: Embedder
) -> Rows:
    """Count the documents, a few at a time, adding their new terms to the vocabulary."""
    parts = []
    for batch in map(dict, batched(documents, DOCUMENTS_AT_A_TIME)):
        vocabulary.choose_language(list(batch.values()))
        parts.append(rows_of(batch, vocabulary, embedder, grow=True))
    return stack(parts or [rows_of({}, vocabulary, embedder)], len(vocabulary))


def read_archive(
    settings: ModelSettings, documents: Mapping[int, Document], embedder: Embedder
) -> tuple[Vocabulary, Rows]:
    """Count a whole archive, in the language of a sample from all over it."""
    vocabulary = Vocabulary(settings.language, settings.stemmer)
    if settings.language == "auto" and len(documents) > DOCUMENTS_AT_A_TIME:
        sample = list(documents)[:: len(documents) // DOCUMENTS_AT_A_TIME]
        vocabulary.choose_language([documents[key] for key in sample])
    rows = read_rows(documents.items(), vocabulary, embedder)
    trim_heap()  # The batches took as much again.
    return vocabulary, rows


def read_names(categories: Sequence[str], vocabulary: Vocabulary, *, grow: bool = False) -> Rows:
    """Return a row for each category, in their order, whose text is the words of its path."""
    texts = (Document(_WORD_START.sub(" ", category)) for category in categories)
    rows = rows_of(dict(enumerate(texts)), vocabulary, Embedder(None), grow=grow)
    counts, leading = rows.counts[:, : len(vocabulary)], rows.leading[:, :_WORDS_OF_A_PATH].copy()
    return replace(rows, counts=counts, leading=leading, categories=tuple(categories))


def stack(parts: Sequence[Rows], width: int) -> Rows:
    """Join the parts, one below another. The first part's categories keep their columns."""
    later = {category for part in parts for category in part.categories} - {*parts[0].categories}
    categories = (*parts[0].categories, *sorted(later))
    filled = [part for part in parts if len(part)] or parts
    return Rows(
        counts=one_below_another([part.counts for part in parts], width),
        fields=one_below_another([part.fields for part in parts], width * len(Field)),
        labels=np.concatenate([part.labels_among(categories) for part in parts]),
        categories=categories,
        **{name: np.concatenate([getattr(part, name) for part in filled]) for name in _DENSE},
    )


def rows_of(
    batch: dict[int, Document], vocabulary: Vocabulary, embedder: Embedder, *, grow: bool = False
) -> Rows:
    """Count a batch of documents by id. With `grow`, the vocabulary takes in their new terms."""
    documents = list(batch.values())
    categories = sorted({label for document in documents for label in document.labels})
    labels = np.zeros((len(batch), len(categories)), np.bool_)
    for row, document in enumerate(documents):
        for label in document.labels:
            labels[row, categories.index(label)] = True
    ids = np.array(list(batch), np.int64)
    versions = (ids << 32) ^ _checksums(f"{each.subject}\n{each.text}" for each in documents)
    counted = count_terms(documents, vocabulary, grow=grow)
    return Rows(
        ids=ids,
        versions=versions,
        label_versions=versions
        ^ _checksums("\0".join((each.name, *each.labels)) for each in documents),
        dates=np.array([document.date for document in documents], np.float64),
        counts=counted.counts,
        fields=counted.fields,
        leading=counted.leading,
        embeddings=embedder.embed(documents, versions),
        labels=labels,
        categories=tuple(categories),
    )


def _checksums(texts: Iterable[str]) -> NDArray[np.int64]:
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    return np.fromiter(map(zlib.crc32, encoded), np.int64)
