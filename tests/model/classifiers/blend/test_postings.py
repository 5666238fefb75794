import numpy as np
import pytest
from scipy import sparse

from sorterd.model.classifiers.blend.postings import Postings

COLUMNS = np.arange(40, dtype=np.int32)
MATRIX = sparse.random_array((300, 40), density=0.1, format="csr", dtype=np.float32, rng=0)


def indexed(matrix):
    return Postings.of(COLUMNS, matrix.T.tocsr())


def holds(postings, matrix):
    found = postings.transposed(COLUMNS[: matrix.shape[1]]).T.toarray()
    return found == pytest.approx(matrix.toarray(), abs=1e-3)


@pytest.mark.parametrize("first", [0, 100, 255, 256, 300])
def test_rows_can_be_added_beyond_what_a_byte_can_number(first):
    assert holds(indexed(MATRIX[:first]).above(indexed(MATRIX[first:])), MATRIX)


def test_rows_and_columns_can_be_dropped():
    rows, columns = np.arange(300) % 3 > 0, COLUMNS % 4 > 0
    assert holds(indexed(MATRIX).only_rows(rows).only_columns(columns), MATRIX[rows][:, columns])
