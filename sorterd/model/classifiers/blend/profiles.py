"""Counts the words and word pairs of each folder's newest documents, for its template."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Positions
from sorterd.model.text.leading import Hashes, distinct_terms, words_and_pairs

SAMPLE = 24
"""How many of a folder's newest documents describe it."""

# In a larger sample, a term of one document is chance.
_ALL_TERMS_UP_TO = 3
_HEAD_WORDS = 20


class Profile(NamedTuple):
    """Says how many of a sample of documents have each term."""

    terms: Hashes
    counts: NDArray[np.uint8]
    size: int
    words: Hashes
    """The words of the newest document that nearly all the others have too, in the same phrase."""
    head: int
    """How many of these are among its first words. They come first, in their order."""
    sample: int
    """A hash of the documents' versions."""


def profiles_of(rows: Rows, order: Positions, earlier: list[Profile]) -> list[Profile]:
    """Return a profile for each category, from the last of its documents in this order.

    An earlier profile of the same sample is used again, so a label costs only its own folder's.
    """
    known, profiles = {profile.sample: profile for profile in earlier}, []
    for members in np.ascontiguousarray(rows.labels[order].T):
        sample = order[members][-SAMPLE:]
        key = hash(frozenset(rows.versions[sample].tolist()))
        profiles.append(known.get(key) or _profile(rows.leading[sample], key))
    return profiles


def _profile(leading_words: Hashes, key: int) -> Profile:
    terms, counts = np.unique(distinct_terms(leading_words), return_counts=True)
    kept = (terms != 0) & (counts > (len(leading_words) > _ALL_TERMS_UP_TO))
    terms, counts, size = terms[kept], counts[kept].astype(np.uint8), len(leading_words)
    newest = leading_words[-1:].max(axis=0, initial=0)
    # One or two documents say nothing of what is usual below their first words.
    newest = newest[: None if size >= _ALL_TERMS_UP_TO else _HEAD_WORDS]
    usual = terms[counts >= size - (size > _ALL_TERMS_UP_TO)]
    # Texts on one subject share words too. Only a printed form has them in the same order.
    in_pair = np.isin(words_and_pairs(newest[None])[0, len(newest) :], usual)
    shared = np.append(in_pair, False) | np.append(False, in_pair)
    head = newest[:_HEAD_WORDS][shared[:_HEAD_WORDS]]
    words = np.append(head, np.setdiff1d(newest[shared], head))
    return Profile(terms, counts, size, words, len(head), key)
