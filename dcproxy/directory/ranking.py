"""The greatest entries in each row of a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Values = NDArray[np.float32]
Columns = NDArray[np.integer[Any]]


def best_in_rows(matrix: sparse.csr_array, limit: int) -> tuple[Columns, Values]:
    """(rows, limit) The columns and values of each row's greatest positive entries, padded with zeros.

    A positive float32 sorts as its bits do, so value and column travel through the selection as one integer.
    """
    lengths = matrix.indptr[1:] - matrix.indptr[:-1]
    width = max(int(lengths.max()), limit)
    entries = np.empty((matrix.nnz, 2), "<i4")
    entries[:, 0], entries[:, 1] = matrix.indices, matrix.data.astype(np.float32, copy=False).view(np.int32)
    padded = np.zeros((len(lengths), width), "<i8")
    padded[np.arange(width, dtype=lengths.dtype) < lengths[:, None]] = entries.view("<i8").ravel()
    padded.partition(width - limit, axis=1)
    best = np.sort(padded[:, width - limit :], axis=1)[:, ::-1]
    best = np.where(best >> 32 > 0, best, 0)
    return best & 0xFFFFFFFF, (best >> 32).astype(np.int32).view(np.float32)


def keep_best(matrix: sparse.csr_array, limit: int) -> sparse.csr_array:
    """The matrix, changed in place, with no more than the `limit` greatest entries in a row."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > limit):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[limit:]] = 0
    matrix.eliminate_zeros()
    return matrix


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix, changed in place, with each row at length 1."""
    lengths = np.diff(matrix.indptr)
    filled = lengths > 0
    squares = np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1][filled])
    matrix.data /= np.sqrt(np.maximum(squares, 1e-24)).repeat(lengths[filled])
    return matrix
