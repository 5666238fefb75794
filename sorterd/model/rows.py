"""What a model keeps of its documents: enough to fit again, but not the texts."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.documents import Document
from sorterd.model.matrices import Mask, Sparse, widened
from sorterd.model.vocabulary import TermCounter, Vocabulary

DOCUMENTS_AT_A_TIME = 256


@dataclass(frozen=True)
class Rows:
    """One row for each document, in the order learned. Its arrays are never changed in place."""

    ids: NDArray[np.int64]
    versions: NDArray[np.int64]
    """Tells this document with this text from any other. Relabelling does not change it."""
    dates: NDArray[np.float64]
    """NaN where unknown."""
    counts: Sparse
    """Documents by the vocabulary's terms."""
    labels: Mask
    """Documents by categories."""
    categories: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def labelled(self) -> Mask:
        return np.asarray(self.labels.any(axis=1))

    def only(self, kept: Mask) -> "Rows":
        """The kept rows, and the categories that they still have."""
        if kept.all():
            return self
        labels = self.labels[kept]
        used = labels.any(axis=0)
        return replace(
            self,
            ids=self.ids[kept],
            versions=self.versions[kept],
            dates=self.dates[kept],
            counts=self.counts[kept],
            labels=labels[:, used],
            categories=tuple(compress(self.categories, np.asarray(used))),
        )

    def labels_among(self, categories: Sequence[str]) -> Mask:
        """The labels, with columns for these categories, which must include all of its own."""
        column = {category: place for place, category in enumerate(categories)}
        labels = np.zeros((len(self), len(categories)), np.bool_)
        labels[:, [column[category] for category in self.categories]] = self.labels
        return labels


def read_rows(documents: Iterable[tuple[int, Document]], vocabulary: Vocabulary) -> Rows:
    """Count the documents, a few at a time, adding their new terms to the vocabulary."""
    counter = TermCounter(vocabulary, grow=True)
    parts = []
    remaining = iter(documents)
    while batch := dict(islice(remaining, DOCUMENTS_AT_A_TIME)):
        vocabulary.settle_language(list(batch.values()))
        parts.append(_rows_of(batch, counter))
    return stack(parts or [_rows_of({}, counter)], len(vocabulary))


def stack(parts: Sequence[Rows], width: int) -> Rows:
    """One after another. The first part's categories keep their columns."""
    later = {category for part in parts for category in part.categories} - {*parts[0].categories}
    categories = (*parts[0].categories, *sorted(later))
    return Rows(
        ids=np.concatenate([part.ids for part in parts]),
        versions=np.concatenate([part.versions for part in parts]),
        dates=np.concatenate([part.dates for part in parts]),
        counts=sparse.vstack([widened(part.counts, width) for part in parts], format="csr"),
        labels=np.concatenate([part.labels_among(categories) for part in parts]),
        categories=categories,
    )


def _rows_of(batch: dict[int, Document], counter: TermCounter) -> Rows:
    documents = list(batch.values())
    categories = sorted({label for document in documents for label in document.labels})
    labels = np.zeros((len(batch), len(categories)), np.bool_)
    for row, document in enumerate(documents):
        labels[row, [categories.index(label) for label in document.labels]] = True
    ids = np.array(list(batch), np.int64)
    texts = (f"{each.subject}\n{each.text}".encode(errors="surrogatepass") for each in documents)
    return Rows(
        ids=ids,
        versions=(ids << 32) ^ np.fromiter(map(zlib.crc32, texts), np.int64),
        dates=np.array([document.date for document in documents], np.float64),
        counts=counter.count(documents),
        labels=labels,
        categories=tuple(categories),
    )
