"""Small operations on the rows and columns of sparse matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Values = NDArray[np.float32]
Columns = NDArray[np.integer[Any]]


def best_in_rows(matrix: sparse.csr_array, limit: int) -> tuple[Columns, Values]:
    """(rows, limit) The columns and values of each row's greatest positive entries, padded with zeros.

    A positive float32 sorts as its bits do, so value and column travel through the sort as one integer.
    """
    rows = len(matrix.indptr) - 1
    kept, starts = _contenders(matrix, limit)
    lengths = starts[1:] - starts[:-1]
    width = max(int(lengths.max()), limit)
    entries = matrix.data.take(kept).astype(np.float32, copy=False).view(np.int32).astype(np.int64) << 32
    entries |= matrix.indices.take(kept)
    padded = np.zeros((rows, width), np.int64)
    padded[np.arange(width) < lengths[:, None]] = entries
    padded.sort(axis=1)
    best = padded[:, : -limit - 1 : -1]
    return best & 0xFFFFFFFF, (best >> 32).astype(np.int32).view(np.float32)


def _contenders(matrix: sparse.csr_array, limit: int) -> tuple[Columns, Columns]:
    """The positions of the positive entries that may be among their row's best, and each row's first.

    A row is cut into spans. `limit` of its entries reach the `limit`-th greatest of the spans' maxima,
    so no entry below that can be among the best.
    """
    starts, spans = matrix.indptr[:-1], 2 * limit
    lengths = matrix.indptr[1:] - starts
    cuts = starts[:, None] + lengths[:, None] * np.arange(spans) // spans
    maxima = np.maximum.reduceat(np.append(matrix.data, np.float32(0)), cuts.ravel()).reshape(cuts.shape)
    maxima.sort(axis=1)
    least = np.maximum(maxima[:, -limit] * (lengths >= spans), np.finfo(np.float32).tiny)
    kept = (matrix.data >= least.repeat(lengths)).nonzero()[0]
    return kept, kept.searchsorted(matrix.indptr)


def renumber(columns: Columns, size: int) -> tuple[Columns, NDArray[np.int32]]:
    """The distinct columns, ascending after column 0, and (size,) each one's place; 0 for all others."""
    wanted = np.zeros(size, np.bool)
    wanted[columns] = wanted[0] = True
    distinct = wanted.nonzero()[0]
    numbers = np.zeros(size, np.int32)
    numbers[distinct] = np.arange(len(distinct))
    return distinct, numbers


def keep_best(matrix: sparse.csr_array, limit: int) -> sparse.csr_array:
    """The matrix, changed in place, with no more than the `limit` greatest entries in a row."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > limit):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[limit:]] = 0
    matrix.eliminate_zeros()
    return matrix


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix, changed in place, with each row at length 1."""
    lengths = matrix.indptr[1:] - matrix.indptr[:-1]
    filled = lengths > 0
    squares = np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1][filled])
    matrix.data /= np.sqrt(np.maximum(squares, 1e-24)).repeat(lengths[filled])
    return matrix
