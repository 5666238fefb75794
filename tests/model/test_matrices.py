import numpy as np
import pytest
from scipy import sparse

from sorterd.model.matrices import compacted, halved, largest


@pytest.mark.parametrize("count", [1, 5, 30])
@pytest.mark.parametrize("width", [0, 3, 30, 4319, 4320, 50_021])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_the_largest_are_found_in_a_row_of_any_width(width, count, levels):
    values = np.random.default_rng(width).integers(levels, size=(4, width)).astype(np.float32)
    values[1].sort()
    values[2] = values[1, ::-1]
    found = largest(values, count)
    assert np.array_equal(np.take_along_axis(values, found, 1), -np.sort(-values)[:, :count])
    assert all(len(set(row)) == len(row) for row in found.tolist())


def test_halving_rounds_as_numpy_does():
    chance = np.random.default_rng(0)
    values = chance.standard_normal((300, 400)) * 10.0 ** chance.integers(-10, 4, (300, 400))
    values = values.astype(np.float32)
    assert np.array_equal(halved(values), values.astype(np.float16))
    assert np.array_equal(halved(values.T), values.T.astype(np.float16))


@pytest.mark.parametrize("density", [0, 1e-4, 0.02])
def test_a_compacted_matrix_has_just_the_columns_with_entries(density):
    matrix = sparse.random_array((20, 5000), density=density, format="csr", rng=0)
    columns, compact = compacted(matrix)
    assert columns.tolist() == sorted(set(matrix.indices.tolist()))
    assert np.array_equal(compact.toarray(), matrix.toarray()[:, columns])
