"""Lets a file's name break a tie between the folders that its text leaves open.

People rename what they file, so the names in an archive tell the folders apart far better than
those of arrivals will. Nor can an archive show whether a pattern belongs to a folder, or to a
scanner whose names only that folder has kept. So a pattern never widens a margin. It is a signal
of its own, which the gate comes to trust only from what happens to real arrivals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sorterd.dates.file_names import STOCK_WORDS
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Dense, Positions, Sparse, marked, padded, ratio, with_values
from sorterd.model.opinion import Opinion
from sorterd.model.text.keys import Words
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.model.text.words import spaced_words
from sorterd.model.verdicts import Prediction

# A word that is in fewer of a folder's names than this share is not a whole pattern by itself.
_USUAL_SHARE = 0.5
# Two folders are tied if the weaker one's score, raised by this share of itself, would win. The
# second share is added as far as their texts are mistaken for each other's.
_LEAST_REACH, _REACH_BY_CONFUSION = 0.5, 20
_JUST_AHEAD = 1.0001
_PARTS_OF_DATES = " ".join(f"{number:02}" for number in (*range(32), *range(1970, 2100)))


@dataclass(frozen=True)
class FileNames:
    """Holds each folder's pattern, which is the words that recur in the names of its files."""

    columns: Positions
    """The terms of all the patterns."""
    weights: Sparse
    """For each folder, what each of those terms counts for. They sum to 1 at most."""
    usual_shares: Dense
    """For each folder, the mean share that its own files' names have of its pattern."""
    confusion: Sparse
    """For each pair of folders, how much the text alone mixes up their documents."""

    @classmethod
    def fit(cls, rows: Rows, vocabulary: Vocabulary, tested: Sequence[Prediction]) -> "FileNames":
        """Weigh each word by the square of the share of a folder's names that have it, and by IDF.

        Dates, and words such as "scan" and "invoice", are left out. They would point to the one
        folder whose files the owner has not renamed.
        """
        names = rows.name_counts
        terms, frequencies = np.unique(names.indices, return_counts=True)
        stock = vocabulary.columns_of(Words([spaced_words(STOCK_WORDS), _PARTS_OF_DATES]))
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
        patterns = with_values(having, ratio(weights.data, whole))
        usual = ratio((patterns * having).sum(axis=1), rows.sizes)
        return cls(terms[kept], patterns, usual, _confusion(rows.categories, tested))

    def applied(self, opinion: Opinion, rows: Rows) -> Opinion:
        """Return the opinion after a look at the names. A new first choice leads by a hair.

        A file that has nothing but a name is like a folder only as far as it has as much of the
        pattern as that folder's files do. The same type, or one word in common, is not enough.
        """
        scores, by_name = opinion.scores.copy(), np.zeros(len(rows), np.float32)
        shares = padded(self._shares(rows.name_counts), scores.shape[1])
        at = np.flatnonzero(shares.any(axis=1) & (scores.argmax(axis=1) < self.weights.shape[0]))
        choices, by_name[at] = self._chosen(scores[at], shares[at])
        changed = choices != scores[at].argmax(axis=1)
        scores[at[changed], choices[changed]] = scores[at[changed]].max(axis=1) * _JUST_AHEAD
        first = scores.argmax(axis=1)
        usual = padded(self.usual_shares[None], scores.shape[1])[0, first]
        lacking = ratio(usual - shares[np.arange(len(rows)), first], usual).clip(0)
        likeness = opinion.likeness * (1 - lacking * rows.with_only_a_name)
        return opinion._replace(scores=scores, likeness=likeness, by_name=by_name)

    def contributions(self, opinion: Opinion, terms: Sparse) -> Dense:
        """Return what each term of one name, in a row of its own, did for the first choice."""
        added = padded(self._shares(terms), opinion.scores.shape[1]) * opinion.scores
        return np.asarray(added * (0 if opinion.by_name is None else opinion.by_name), np.float32)

    def _chosen(self, scores: Dense, shares: Dense) -> tuple[Positions, Dense]:
        """Return each first choice, and how much more of its pattern the name has than a rival's.

        A rival is a folder that is tied with the text's first choice. With none, the lead is 0.
        """
        rows, first = np.arange(len(scores)), scores.argmax(axis=1)
        confusion = padded(self.confusion[first].toarray(), scores.shape[1])
        reach = _LEAST_REACH + _REACH_BY_CONFUSION * confusion
        gains = (shares - shares[rows, first, None]).clip(0)
        choices = (scores * (1 + reach * gains**2)).argmax(axis=1)
        rivals = scores * (1 + reach) > scores[rows, first, None]
        rivals[rows, choices] = False
        leads = shares[rows, choices] - (shares * rivals).max(axis=1)
        return choices, leads.clip(0) * rivals.any(axis=1)

    def _shares(self, names: Sparse) -> Dense:
        """Return the share that each name has of each folder's pattern."""
        shares: Dense = (names[:, self.columns].sign() @ self.weights.T).toarray()
        return shares


def _confusion(categories: Sequence[str], tested: Sequence[Prediction]) -> Sparse:
    """Return how much each pair of folders is confused, from 0 to 1.

    Two folders are twins if each has been mistaken for the other. A folder's doubt is the share of
    its documents that went to a twin, and a pair that was mixed up gets the product of its doubts.
    So a folder of odds and ends, whose documents go anywhere but which draws none, gets 0.
    """
    places = {name: place for place, name in enumerate(categories)}
    pairs = [
        (places[label], places.get(each.ranking.choice or "", -1), not each.right)
        for each in tested
        for label in each.labels
    ]
    own, chosen, wrong = np.array(pairs, np.intp).reshape(-1, 3).T
    tries, mistaken = np.bincount(own, minlength=len(places)), (wrong > 0) & (chosen >= 0)
    cells = own[mistaken], chosen[mistaken]
    shares = sparse.csr_array((1 / (tries[cells[0]] + 1), cells), (len(places), len(places)))
    doubts = sparse.diags_array((shares * shares.T.sign()).sum(axis=1))
    mixed_up = (shares + shares.T).sign()
    return sparse.csr_array(doubts @ mixed_up @ doubts, dtype=np.float32)
