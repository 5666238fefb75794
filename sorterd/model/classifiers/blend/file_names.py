"""Lets a file's name choose between the folders that its text leaves open.

People rename what they file, so the names in an archive tell the folders apart far better than
those of arrivals will. Nothing is therefore tuned or calibrated on names. A name only lowers the
rivals of a folder whose pattern it follows, so it cannot make a stranger look familiar.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sorterd.dates.file_names import STOCK_WORDS
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Dense, Positions, Sparse, marked, padded, ratio, with_values
from sorterd.model.text.keys import Words
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.model.text.words import spaced_words
from sorterd.model.verdicts import Prediction

# A word that is in fewer of a folder's names than this share is not a whole pattern by itself.
_USUAL_SHARE = 0.5
# A folder gains this much of its score from a name if its texts are never mistaken, and this much
# more if they always are.
_LEAST_GAIN, _GAIN_BY_MISTAKES = 0.5, 10


@dataclass(frozen=True)
class FileNames:
    """Holds each folder's pattern, which is the words that recur in the names of its files."""

    columns: Positions
    """The terms of all the patterns."""
    weights: Sparse
    """For each folder, what each of those terms counts for. They sum to 1 at most."""
    gains: Dense
    """For each folder, how many times its score it gains from a name with its whole pattern."""

    @classmethod
    def fit(cls, rows: Rows, vocabulary: Vocabulary, tested: Sequence[Prediction]) -> "FileNames":
        """Weigh each word by the square of the share of a folder's names that have it, and by IDF.

        Words such as "scan" and "invoice" are left out. They would point to the one folder whose
        files the owner has not renamed.
        """
        names = rows.name_counts
        terms, frequencies = np.unique(names.indices, return_counts=True)
        stock = vocabulary.columns_of(Words([spaced_words(STOCK_WORDS)]))
        kept = (frequencies > 1) & ~np.isin(terms, stock)
        documents, folders = marked(rows.labels)
        ones, shape = np.ones(len(folders), np.float32), rows.labels.T.shape
        members = sparse.csr_array((ones, (folders, documents)), shape)
        having = members @ names[:, terms[kept]].sign()
        lengths, total = np.diff(having.indptr), len(rows) + 1
        # The first name that has a word does not count, since that word has not recurred.
        shares = (having.data - 1) / rows.sizes.repeat(lengths)
        weights = with_values(having, shares**2 * np.log(total / frequencies[kept])[having.indices])
        least = _USUAL_SHARE**2 * np.log(total / rows.sizes.clip(1))
        whole = np.maximum(weights.sum(axis=1), least).repeat(lengths)
        gains = _LEAST_GAIN + _GAIN_BY_MISTAKES * _shares_mistaken(rows.categories, tested)
        return cls(terms[kept], with_values(having, ratio(weights.data, whole)), gains)

    def applied(self, scores: Dense, names: Sparse) -> Dense:
        """Return the scores after a look at the names. Each document's best score stays as high."""
        favoured = scores * (1 + padded(self.gains * self._shares(names) ** 2, scores.shape[1]))
        scale = ratio(scores.max(axis=1, keepdims=True), favoured.max(axis=1, keepdims=True))
        return np.asarray(favoured * scale, np.float32)

    def contributions(self, scores: Dense, terms: Sparse) -> Dense:
        """Return what each term of one name, in a row of its own, has given to the final scores."""
        each = self._shares(terms)
        whole = each.sum(axis=0)
        parts = each * self.gains * whole / (1 + self.gains * whole**2)
        return np.asarray(scores * padded(parts, scores.shape[1]), np.float32)

    def _shares(self, names: Sparse) -> Dense:
        """Return the share that each name has of each folder's pattern."""
        shares: Dense = (names[:, self.columns].sign() @ self.weights.T).toarray()
        return shares


def _shares_mistaken(categories: Sequence[str], tested: Sequence[Prediction]) -> Dense:
    """Return how often the text alone has put each folder's documents in another."""
    tries = Counter(label for each in tested for label in each.labels)
    mistakes = Counter(label for each in tested if not each.right for label in each.labels)
    return np.array([mistakes[name] / (tries[name] + 1) for name in categories], np.float32)
