"""Reads a few categories' scores from a sparse table of weights by feature."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.method import Ids, Scores
from dcproxy.directory.ranking import renumber


def scores_at(rows: sparse.csr_array, table: sparse.csr_array, categories: Ids) -> Scores:
    """(rows × table)[i, categories[i, …]], in the shape of `categories`. The root scores 0.

    Adding the entries into a dense block of the wanted columns is several times faster than a sparse product.
    """
    wanted, numbers = renumber(categories, table.shape[1])
    width = len(wanted)
    entries = table[rows.indices]
    values = entries.data * rows.data.repeat(entries.indptr[1:] - entries.indptr[:-1])
    parts = values, numbers.take(entries.indices), entries.indptr.take(rows.indptr)
    dense = sparse.csr_array(parts, shape=(len(categories), width)).toarray()
    dense[:, 0] = 0
    starts = np.arange(0, dense.size, width, dtype=np.int32).reshape(-1, *[1] * (categories.ndim - 1))
    scores: Scores = dense.take(numbers.take(categories) + starts)
    return scores
