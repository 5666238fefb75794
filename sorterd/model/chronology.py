"""The order in which an archive's documents came, as far as their dates can be believed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorterd.model.fields import Field
from sorterd.model.matrices import Positions
from sorterd.model.rows import Rows

# Dates this close are those of a copy or an import, which goes folder by folder.
_BURST_SECONDS = 30
_RUNS_PER_FOLDER = 2
# Two texts that share 95% of their terms agree in all of this many hashes four times in five.
_MIN_HASHES = 4


class Chronology(NamedTuple):
    order: Positions
    """The labelled rows, oldest first. Where dates tell nothing: shuffled, a group at a time."""
    groups: NDArray[np.uint64]
    """For each of `order`, a number that it shares with its thread or its near-duplicates."""
    dated: bool
    """Whether most of the order comes from dates."""


def chronology(rows: Rows) -> Chronology:
    labelled = np.flatnonzero(rows.labelled)
    by_date = labelled[np.argsort(np.nan_to_num(rows.dates[labelled]), kind="stable")]
    dates = np.nan_to_num(rows.dates[by_date])
    apart = np.diff(dates, prepend=dates[:1]) > _BURST_SECONDS
    labels = rows.labels[by_date]
    runs = 1 + int((labels[1:] != labels[:-1]).any(axis=1).sum())
    if runs <= _RUNS_PER_FOLDER * len(rows.categories):
        apart[:] = False
    groups = _groups(rows)[by_date]
    order = np.lexsort((groups, np.cumsum(apart)))
    return Chronology(by_date[order], groups[order], dated=2 * int(apart.sum()) > len(apart))


def _groups(rows: Rows) -> NDArray[np.uint64]:
    """A hash of a message's thread or else, so that near-duplicates agree, a MinHash of terms."""
    groups = _scrambled(np.arange(len(rows)), 0)
    counts, filled = rows.counts, np.diff(rows.counts.indptr) > 0
    groups[filled] = 0
    for salt in range(1, _MIN_HASHES + 1):
        hashes = _scrambled(np.arange(counts.shape[1]), salt).astype(np.uint32)[counts.indices]
        groups[filled] += _scrambled(np.minimum.reduceat(hashes, counts.indptr[:-1][filled]), 0)
    # The topic is numbered before the thread's id and is shared by more messages.
    threads = np.flatnonzero(rows.fields.indices % len(Field) == Field.THREAD)[::-1]
    row = np.searchsorted(rows.fields.indptr, threads, side="right") - 1
    groups[row] = _scrambled(rows.fields.indices[threads], 0)
    return groups


def _scrambled(numbers: NDArray[np.integer], salt: int) -> NDArray[np.uint64]:
    """The SplitMix64 finaliser."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1 + (salt << 32))) * 0x9E3779B97F4A7C15
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    scrambled: NDArray[np.uint64] = mixed ^ (mixed >> 31)
    return scrambled
