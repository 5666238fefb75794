"""Defines array types, and the matrix operations that stages share. Rows are documents."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Sparse: TypeAlias = Any
"""A float32 `scipy.sparse.csr_array`."""
Dense: TypeAlias = NDArray[np.float32]
Half: TypeAlias = NDArray[np.float16]
"""The model's largest arrays are kept in half precision, which changes a score by under 0.001."""
Positions: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

_ENTRIES_AT_A_TIME = 1 << 22
# How many dense multiply-adds cost as much as one sparse one.
_DENSE_ADVANTAGE = 400
# How many places of a table cost as much as sorting one number.
_SORTING_COST = 64
_HALVED_AT_A_TIME = 1 << 16
_LEAST_NORMAL_HALF = 2**-14
# Single precision has the same spacing around this number as half precision has around 0.
_ROUNDER = 0.75


def halved(values: Dense | Half) -> Half:
    """Return the values in half precision.

    numpy takes forty times as long over each number that underflows, so those are rounded first.
    """
    if values.dtype == np.float16:
        return np.asarray(values, np.float16)
    flat, half = values.ravel(), np.empty(values.size, np.float16)
    for start in range(0, len(flat), _HALVED_AT_A_TIME):
        some = flat[start : start + _HALVED_AT_A_TIME]
        rounder = (np.abs(some) < _LEAST_NORMAL_HALF) * np.float32(_ROUNDER)
        half[start : start + len(some)] = some + rounder - rounder
    return half.reshape(values.shape)


def with_values(matrix: Sparse, values: NDArray[Any]) -> Sparse:
    """Return the same pattern of entries, shared and not copied, holding other values."""
    parts = values.astype(np.float32, copy=False), matrix.indices, matrix.indptr
    return sparse.csr_array(parts, shape=matrix.shape)


def widened(matrix: Sparse, width: int) -> Sparse:
    """Return the matrix with empty columns added on the right."""
    parts = matrix.data, matrix.indices, matrix.indptr
    return sparse.csr_array(parts, shape=(matrix.shape[0], width))


def first_rows(matrix: Sparse, count: int) -> Sparse:
    """Return the first rows without a copy, which slicing would make."""
    end = matrix.indptr[count]
    parts = matrix.data[:end], matrix.indices[:end], matrix.indptr[: count + 1]
    return sparse.csr_array(parts, shape=(count, matrix.shape[1]))


def padded(matrix: NDArray[Any], width: int) -> NDArray[Any]:
    """Return the matrix with columns of zeros added on the right."""
    return np.pad(matrix, ((0, 0), (0, width - matrix.shape[1])))


def one_below_another(matrices: Sequence[Sparse], width: int) -> Sparse:
    return sparse.vstack([widened(matrix, width) for matrix in matrices], format="csr")


def column_sums(matrix: Sparse, values: NDArray[Any] | None = None) -> NDArray[np.float64]:
    """Return each column's sum of `values`, one for each entry, or else its number of entries."""
    sums = np.zeros(matrix.shape[1])
    # bincount widens its inputs to 64 bits, which for a whole archive is a lot of memory.
    for start in range(0, matrix.nnz, _ENTRIES_AT_A_TIME):
        part = slice(start, start + _ENTRIES_AT_A_TIME)
        sums += np.bincount(
            matrix.indices[part], None if values is None else values[part], len(sums)
        )
    return sums


def compacted(matrix: Sparse) -> tuple[NDArray[np.int32], Sparse]:
    """Return the columns that have entries, and the matrix of only those.

    A matrix may have millions of columns, and scipy's own selection goes through them all.
    """
    width = matrix.shape[1]
    if matrix.nnz * _SORTING_COST < width:
        columns, places = np.unique(matrix.indices, return_inverse=True)
    else:
        used, table = np.zeros(width, np.bool_), np.empty(width, np.int32)
        used[matrix.indices] = True
        columns = np.flatnonzero(used)
        table[columns] = np.arange(len(columns))
        places = table[matrix.indices]
    parts = matrix.data, places.astype(matrix.indices.dtype, copy=False), matrix.indptr
    return columns.astype(np.int32), sparse.csr_array(parts, shape=(matrix.shape[0], len(columns)))


def sparse_product(left: Sparse, right: Dense | Half) -> Dense:
    """Return left right in single precision, reading only the rows of `right` that it needs."""
    used, left = compacted(left)
    product: Dense = left @ right[used].astype(np.float32, copy=False)
    return product


def squared_lengths(matrix: Sparse | Dense) -> Dense:
    squares: Dense = (
        with_values(matrix, np.square(matrix.data)).sum(axis=1)
        if sparse.issparse(matrix)
        else np.einsum("ij,ij->i", matrix, matrix)
    )
    return squares


def ratio(top: Any, bottom: Any) -> NDArray[Any]:
    """Return top / bottom, and 0 where bottom is 0."""
    quotient: NDArray[Any] = top / np.where(bottom == 0, np.inf, bottom)
    return quotient


def unit_rows(matrix: Any) -> Any:
    """Return each row scaled to length 1. A zero row stays zero."""
    scale = ratio(1, np.sqrt(squared_lengths(matrix)))
    if sparse.issparse(matrix):
        return with_values(matrix, matrix.data * np.repeat(scale, np.diff(matrix.indptr)))
    return matrix * scale[:, None]


def marked(mask: Mask) -> tuple[Positions, Positions]:
    """Return the row and the column of each mark, in a tenth of the time of `np.nonzero`."""
    return np.divmod(np.flatnonzero(mask), max(mask.shape[1], 1))


def spans(starts: Positions, lengths: Positions) -> Positions:
    """Return the ranges with these starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    positions: Positions = np.arange(lengths.sum()) + np.repeat(starts - ends + lengths, lengths)
    return positions


def largest(values: NDArray[Any], count: int) -> Positions:
    """Return the positions of the `count` largest values of each row, largest first."""
    if not values.shape[1]:
        return np.zeros(values.shape, np.intp)
    first = max(values.shape[1] - count, 0)
    chosen = np.sort(np.argpartition(values, first, axis=1)[:, first:], axis=1)
    order = np.argsort(-np.take_along_axis(values, chosen, axis=1), axis=1, kind="stable")
    return np.take_along_axis(chosen, order, axis=1)


def entries(matrix: Sparse, kept: Mask) -> Sparse:
    """Return the matrix with only these of its stored entries."""
    at = np.flatnonzero(kept)
    starts = np.searchsorted(at, matrix.indptr).astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[at], matrix.indices[at], starts), matrix.shape)


def inner_products(left: Sparse, right: Sparse) -> Dense:
    """Return left right', with the columns that many rows share multiplied as dense matrices."""
    shared = np.zeros(max(left.shape[1], right.shape[1]), np.bool_)
    shared[left.indices] = True
    right = entries(right, shared[right.indices])
    _, pair = compacted(one_below_another([left, right], len(shared)))
    left, right = pair[: left.shape[0]], pair[left.shape[0] :]
    meetings = column_sums(left) * column_sums(right)
    crowded = meetings * _DENSE_ADVANTAGE > left.shape[0] * right.shape[0]
    products: Dense = left[:, crowded].toarray() @ right[:, crowded].toarray().T
    rare = ~crowded & (meetings > 0)
    products += (left[:, rare] @ right[:, rare].T).toarray()
    return products
