"""Recognises papers that are printed from a template, by the terms that are stable in a folder.

A term here is a word or a pair of words near the start of a document, which is present or absent.
Amounts and dates vary within a folder and count for little. A letterhead, an account number or a
child's name does not vary, and counts for much.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sorterd.model.classifiers.blend.letterheads import Letterheads
from sorterd.model.classifiers.blend.marks import LACKING_BELOW
from sorterd.model.classifiers.blend.profiles import Profile
from sorterd.model.matrices import (
    Dense,
    Positions,
    Sparse,
    column_sums,
    inner_products,
    ratio,
    with_values,
)
from sorterd.model.text.leading import Hashes, distinct_terms, is_identifier, words_and_pairs

# A term whose presence has this variance within its folders loses half of its weight.
_TOLERATED_VARIANCE = 0.02
# The templates explain over 80% of a form, and under 45% of an article or a personal message.
_PROSE_BELOW, _TEMPLATE_ABOVE = 0.45, 0.65
_UNKNOWN_WEIGHT = 0.005
_PENALTY = 0.003
_LEAST_PART = 0.3
_STABLE_SHARE = 0.85
# A word of the folder's name is no chance, so a few misread or unusual papers may lack it.
_NAME_SHARE = 0.65
_ABSENT_SHARE = 0.15
_TWIN_COSINE = 0.5
_MOST_TWINS = 3
_FEW_FOR_NUMBERS = 4
# Of this many papers one may be misfiled or misread, so a term that it lacks is still constant.
_ENOUGH_FOR_A_SLIP = 10
# A number that more of the folders have, such as the owner's postcode, marks none of them.
_FEW_FOLDERS = 0.2
# Among a folder's marks, a word of its own name counts as this many others.
_NAME_EMPHASIS = 20
_ENOUGH_TELLING = 10
# A paper in another wording is held, but its sender's folder stays the first suggestion.
_REWORDED = 0.9 * LACKING_BELOW


class Match(NamedTuple):
    """Says how some documents compare with the folders' templates, with a row for each."""

    scores: Dense
    trust: Dense
    """One column, from 0 for prose to 1 for a document that the templates explain well."""
    presence: Sparse
    """Which of the known terms the document has."""


@dataclass(frozen=True)
class Templates:
    """Explains a document as a mixture of the folders' mean vectors, by weighted least squares.

    With the means as rows of M and the terms' weights in W, the scores are x W M' (M W M')^-1.
    What two folders share then cancels out, and the few terms that part them decide.
    """

    terms: Hashes
    """Sorted."""
    weights: Dense
    weighted_means: Sparse
    """M W, with a row for each folder."""
    inverse: Dense
    twin_marks: list[Sparse]
    """For each folder's nearest twin, its second nearest and so on: the terms that are stable in
    the folder and absent from that twin, with weights that sum to 1."""
    sizes: Dense
    required: Sparse
    """For each folder, the terms that its documents all have and a new one must have too: words
    of its path and, if it has no twin to be compared with, numbers that few other folders have."""
    telling: Sparse
    """For each folder without a twin, a 1 for each of its terms that few other folders have."""
    letterheads: Letterheads
    of_files: bool
    """The documents are files. The two rules that ask for this lower the accuracy on mail."""

    @classmethod
    def fit(cls, profiles: Sequence[Profile], names: Hashes, *, of_files: bool) -> "Templates":
        """Fit to each folder's profile and the words of its path."""
        lengths = [len(profile.terms) for profile in profiles]
        terms, columns = np.unique(np.concatenate([p.terms for p in profiles]), return_inverse=True)
        parts = np.concatenate([p.counts for p in profiles]), columns, np.cumsum([0, *lengths])
        counts = sparse.csr_array(parts, (len(profiles), len(terms)), np.float32)
        sizes = np.repeat([profile.size for profile in profiles], lengths)
        means = with_values(counts, counts.data / sizes)
        weights = _weights(counts, sizes).astype(np.float32)
        weighted = with_values(means, means.data * weights[columns])
        gram = inner_products(weighted, means).astype(np.float64)
        inverse = np.linalg.inv(gram + np.diag(_PENALTY * gram.diagonal() + 1e-3))
        named = _matches(terms, distinct_terms(names))
        stable = weighted.multiply(means >= _STABLE_SHARE)
        stable += _NAME_EMPHASIS * weighted.multiply(means >= _NAME_SHARE).multiply(named)
        twin_marks = _twin_marks(stable, means > _ABSENT_SHARE, gram)
        by_folder = np.array([profile.size for profile in profiles], np.float32)
        in_all = (counts.data == sizes) & (sizes > 1)
        constant = in_all | ((counts.data == sizes - 1) & (sizes >= _ENOUGH_FOR_A_SLIP) & of_files)
        few = max(_FEW_FOLDERS * len(profiles), 1)
        own_numbers = (is_identifier(terms) & (column_sums(counts) <= few))[columns]
        has_no_twin = (twin_marks[0].sum(axis=1) == 0).repeat(lengths)
        own_numbers &= constant & (sizes >= _FEW_FOR_NUMBERS) & has_no_twin
        required = with_values(means, in_all).multiply(named) + with_values(means, own_numbers)
        rare = column_sums(counts, means.data)[columns] - means.data <= _FEW_FOLDERS * len(profiles)
        return cls(
            terms,
            weights,
            weighted,
            inverse.astype(np.float32),
            twin_marks,
            by_folder,
            required,
            telling=with_values(means, has_no_twin & rare),
            letterheads=Letterheads.fit(profiles, terms, with_values(means, constant & rare)),
            of_files=of_files,
        )

    def match(self, leading_words: Hashes) -> Match:
        """Return each document's mixture of templates, and how far it can be trusted."""
        terms = distinct_terms(leading_words)
        presence = _matches(self.terms, terms)
        products = (presence @ self.weighted_means.T).toarray()
        mixture = products @ self.inverse
        unknown = np.count_nonzero(terms, axis=1) - np.diff(presence.indptr)
        whole = (
            presence @ self.weights + _UNKNOWN_WEIGHT * np.log(2 * len(self.sizes) + 2) * unknown
        )
        explained = ratio((mixture * products).sum(axis=1), whole).astype(np.float32)
        trust = (explained - _PROSE_BELOW) / (_TEMPLATE_ABOVE - _PROSE_BELOW)
        scores = mixture.clip(0, 1)
        if self.of_files:
            # The mean of a mixed folder is little but small print, and gets a large share of any
            # paper that has it. So a share counts only as far as its terms make up the paper.
            scores *= ratio(products, _LEAST_PART * whole[:, None]).clip(0, 1)
        return Match(scores, trust.clip(0, 1)[:, None], presence)

    def marks(self, match: Match, folders: Positions, *, of_paperwork: bool) -> Dense:
        """Return the share of a folder's own marks that each document has, for one folder each.

        It is the lowest share against any twin, and 0 if a required term is missing. All that the
        papers of a mixed folder share may be the owner's address, which any letter has. So in
        paperwork it is at most a half without some terms that tell of this folder, a little less
        in another wording, and 0 under another letterhead.
        """

        def missing(marks: Sparse) -> Dense:
            wanted = marks[folders]
            weight: Dense = wanted.sum(axis=1) - wanted.multiply(match.presence).sum(axis=1)
            return weight

        # Of what n documents share, about one part in n + 1 is chance.
        expected = (self.sizes[folders] + 0.5) / (self.sizes[folders] + 1.5)
        shares = np.min([1 - missing(marks) for marks in self.twin_marks], axis=0) / expected
        # Folders of prose can be twins too, by their common words, but have no marks to go by.
        lacking = (1 - shares).clip(0, 1) * (match.trust.ravel() > 0)
        marks: Dense = (1 - lacking) * (missing(self.required) == 0)
        if of_paperwork:
            telling = self.telling[folders]
            enough = np.minimum(telling.sum(axis=1) / 2, _ENOUGH_TELLING)
            lack = ratio(enough - telling.multiply(match.presence).sum(axis=1), enough)
            marks = np.minimum(marks, 1 - lack.clip(0, 1 - LACKING_BELOW))
            reworded = self.letterheads.are_reworded(match.presence, folders, self.sizes[folders])
            marks = np.minimum(marks, np.where(reworded, _REWORDED, np.float32(1)))
            marks *= ~self.letterheads.are_lacking(match.presence, folders)
        return marks

    def contributions(self, leading_words: Hashes) -> Dense:
        """Return what each of one document's `words_and_pairs` adds to each folder's score."""
        terms = words_and_pairs(leading_words)[0]
        first = np.zeros(len(terms), np.bool_)
        first[np.unique(terms, return_index=True)[1]] = True
        alone = _matches(self.terms, (terms * first)[:, None])
        added: Dense = (alone @ self.weighted_means.T).toarray() @ self.inverse
        return added


def _weights(counts: Sparse, sizes: Positions) -> NDArray[np.float64]:
    """Return each term's IDF over folders * (its highest share of a folder)^2 * its steadiness.

    Shares and variances are smoothed, so that what a few documents share by chance counts less.
    """
    shares = counts.data / sizes
    idf = np.log((counts.shape[0] + 1) / (column_sums(counts, shares) + 0.5))
    highest = np.zeros(counts.shape[1])
    np.maximum.at(highest, counts.indices, counts.data / (sizes + 1))
    variance = column_sums(counts, counts.data * (1 - shares) + 0.25) / column_sums(
        counts, sizes + 1
    )
    weights: NDArray[np.float64] = idf * highest**2 / (1 + variance / _TOLERATED_VARIANCE)
    return weights


def _twin_marks(stable: Sparse, usual: Sparse, gram: NDArray[np.float64]) -> list[Sparse]:
    lengths = np.sqrt(gram.diagonal())
    cosines = ratio(gram, np.outer(lengths, lengths)) - np.eye(len(gram))
    found = []
    for twins in np.argsort(-cosines, axis=1)[:, :_MOST_TWINS].T:
        own = stable - stable.multiply(usual[twins])
        scale = ratio(cosines[np.arange(len(gram)), twins] > _TWIN_COSINE, own.sum(axis=1))
        found.append(sparse.csr_array(sparse.diags_array(scale) @ own, dtype=np.float32))
    return found


def _matches(known: Hashes, terms: Hashes) -> Sparse:
    """Return a matrix with a 1 for each row's terms that are among the known ones."""
    rows, wanted = terms.nonzero()[0], terms[terms != 0]
    columns = np.searchsorted(known, wanted)
    found = np.append(known, np.uint32(0))[columns] == wanted
    entries = np.ones(found.sum(), np.float32), (rows[found], columns[found])
    return sparse.csr_array(entries, (len(terms), len(known)))
