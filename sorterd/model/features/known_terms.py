"""Tells whether a model knows anything of a document at all. If not, it ranks nothing."""

import numpy as np

from sorterd.model.features.rows import Rows
from sorterd.model.features.space import Features
from sorterd.model.matrices import Dense, Mask, Positions, Sparse, ratio
from sorterd.model.text.fields import Field

_NOVEL_BELOW = 0.25


def informative_terms(counts: Sparse, features: Features) -> Positions:
    """Return for each document how many of its terms are features that carry weight."""
    known: Positions = np.diff(counts[:, features.informative].indptr)
    return known


def novel_terms(rows: Rows, first_new: int, features: Features) -> Positions:
    """Return the terms that are no features yet, of the new labelled rows that are on a new topic.

    Such a row is in a new folder, or has few known words.
    """
    counts, labels = rows.counts[first_new:], rows.labels[first_new:]
    young = np.array([name not in features.categories for name in rows.categories], np.bool_)
    mostly_unknown = informative_terms(counts, features) < _NOVEL_BELOW * np.diff(counts.indptr)
    novel = (labels & (young | mostly_unknown[:, None])).any(axis=1)
    columns: Positions = np.unique(counts[novel].indices)
    return columns[~np.isin(columns, features.columns, kind="table")]


def known_share(counts: Sparse, archive: Rows) -> Dense:
    """Return for each document the share of its words that some labelled document has too."""
    columns = np.unique(archive.counts[archive.labelled].indices)
    shares: Dense = ratio(counts[:, columns].sum(axis=1), counts.sum(axis=1))
    return shares


def recognised(rows: Rows, features: Features, vocabulary_size: int) -> Mask:
    """Return which rows have a known term. A file's kind counts only if it has no text."""
    terms, fields = np.divmod(rows.fields.indices, len(Field))

    def entries(counted: Mask) -> Positions:
        found: Positions = np.diff(np.append(0, np.cumsum(counted))[rows.fields.indptr])
        return found

    if features.settings.space == "fields":
        usable = terms < vocabulary_size
        known = np.diff(rows.counts[:, :vocabulary_size].indptr)
        known += entries(usable & ((fields > Field.KIND) | (fields == Field.NAME)))
    else:
        usable = np.isin(terms, features.informative)
        known = informative_terms(rows.counts, features)
    has_text = entries(fields == Field.OPENING) > 0
    by_terms: Mask = known > entries(usable & (fields == Field.KIND)) * has_text
    return by_terms | np.asarray(rows.embeddings.any(axis=1))
